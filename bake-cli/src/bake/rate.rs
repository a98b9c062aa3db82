//! Picks the rate of a clip from its keys and its measured error.

use animbake::Time;

use super::measure::{FLOAT_TOLERANCE, NOTICEABLE};
use super::probe::{Cost, Probe};
use super::resample::Frames;
use super::rig::Rig;
use super::stored::Stored;
use super::take::Take;
use super::{Length, Rate, size};
use crate::Error;
use crate::import::{Fps, Interpolation, USUAL_RATES};

/// The rate that is kept wherever it holds a clip.
pub const PLAIN: Fps = Fps::whole(30);
/// The share of the rig's size that a clip is held to, if no modest rate makes its error unnoticeable.
const TOLERABLE: f32 = 0.005;
const MULTIPLES: [u32; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
/// For keys that lie on no grid.
const OTHER_RATES: [u32; 10] = [30, 24, 25, 48, 50, 60, 120, 240, 480, 960];
const ANY: Cost = Cost { distance: f32::INFINITY, floats: f32::INFINITY };

/// The rate of a take that needs no measuring to tell it.
pub fn settled(take: &Take) -> Option<Fps> {
    match take.rate? {
        Rate::Fixed(fps) => Some(fps),
        Rate::Auto => grid(take, &corners(take)).filter(|_| take.budget.is_none()),
    }
}

/// The take, baked at the first likely rate that holds it. None is tried above `highest`.
pub fn bake(rig: &Rig, take: &Take, highest: f64) -> Result<Stored, Error> {
    if let Some(fps) = settled(take) {
        return Stored::new(rig, take, fps);
    }
    let keys = corners(take);
    let own = grid(take, &keys);
    let mut rates = likely_rates(take, own);
    let least = own.filter(|_| take.rate == Some(Rate::Auto)).unwrap_or(PLAIN);
    rates.retain(|&fps| fps <= least || per_second(fps) <= highest.round());
    if size::is_vast(take, highest) {
        rates.splice(..0, size::SPARSE_RATES);
    }
    let store = |fps| {
        size::check_memory(rig, &[(take, fps)])?;
        Stored::new(rig, take, fps)
    };
    let mut probe = Probe::new(rig, take, &keys);
    let mut tried: Vec<Tried> = Vec::new();
    // Only the latest bake is kept, since it is nearly always the one that is chosen.
    let mut latest: Option<Stored> = None;
    // No rate follows a jump. The rest of such a clip still wants a frame at each key.
    let mut chosen = own.filter(|own| rates.contains(own)).unwrap_or(PLAIN);
    'search: for (goal, modest) in goals(rig, take, own) {
        for &fps in rates.iter().filter(|&&fps| per_second(fps) <= modest) {
            if !tried.iter().any(|it| it.fps == fps) && probe.cost(fps, goal).is_within(goal) {
                drop(latest.take());
                tried.push(Tried::of(latest.insert(store(fps)?), take, &mut probe));
            }
            if tried.iter().any(|it| it.fps == fps && it.is_within(goal)) {
                chosen = fps;
                break 'search;
            }
        }
    }
    latest.filter(|it| it.fps == chosen).map_or_else(|| store(chosen), Ok)
}

/// What a bake at one rate came to.
struct Tried {
    fps: Fps,
    cost: Cost,
    /// What the frames have no part in: a loose tolerance, shear that `strip` lost, or roundings.
    unavoidable: Cost,
}

impl Tried {
    /// Also tells `probe` where the bake was worst, so that it sees through the next rate sooner.
    fn of(stored: &Stored, take: &Take, probe: &mut Probe) -> Self {
        let measured = &stored.measured;
        let frames = Frames::new(take.duration(), stored.fps);
        let of_frames = probe.cost_at(frames, measured.worst.time).distance;
        let is_of_frames = of_frames > 0.25 * measured.worst.distance;
        probe.suspects.insert(0, measured.worst.time);
        probe
            .suspects
            .extend((measured.float_error > FLOAT_TOLERANCE).then_some(measured.float_time));
        Self {
            fps: stored.fps,
            cost: Cost { distance: measured.worst.distance, floats: measured.float_error },
            unavoidable: Cost {
                distance: if is_of_frames { 0.0 } else { measured.worst.distance },
                floats: FLOAT_TOLERANCE,
            },
        }
    }

    fn is_within(&self, goal: Cost) -> bool {
        let distance = self.cost.distance - self.unavoidable.distance;
        Cost { distance, floats: self.cost.floats - self.unavoidable.floats }.is_within(goal)
    }
}

fn per_second(fps: Fps) -> f64 {
    fps.seconds(1.0).recip().round()
}

/// What to aim for, the best first, each with the highest rate that it is worth.
fn goals(rig: &Rig, take: &Take, own: Option<Fps>) -> Vec<(Cost, f64)> {
    let size = rig.stored.size;
    // Whoever loosens the tolerance wants fewer bytes, and not more frames.
    let looser = 2.0 * (take.tolerance - Length::DEFAULT_TOLERANCE.metres(size)).max(0.0);
    let within = |share: f32| {
        let distance = (share * size + looser).min(take.budget.unwrap_or(f32::INFINITY));
        Cost { distance, floats: share }
    };
    let modest = own.map_or(0.0, |own| 4.0 * per_second(own)).max(240.0);
    let budget = take.budget.map(|distance| (Cost { distance, ..ANY }, f64::INFINITY));
    if take.rate == Some(Rate::Auto) && budget.is_some() {
        return Vec::from_iter(budget);
    }
    let mut goals = vec![(within(NOTICEABLE), modest), (within(TOLERABLE), f64::INFINITY)];
    // A float that jumps must not leave the nodes at a rate that fails them.
    goals.push((Cost { floats: f32::INFINITY, ..within(NOTICEABLE) }, modest));
    goals.extend(budget);
    goals
}

fn likely_rates(take: &Take, own: Option<Fps>) -> Vec<Fps> {
    let Some(own) = own else { return OTHER_RATES.map(Fps::whole).to_vec() };
    let plain = (take.rate.is_none() && own != PLAIN).then_some(PLAIN);
    plain.into_iter().chain(MULTIPLES.into_iter().filter_map(|factor| own.times(factor))).collect()
}

/// The keys that frames have to meet. A step keeps its own time, and any rate has a frame at the end.
fn corners(take: &Take) -> Vec<Time> {
    let mut keys = take.key_times(|curve| curve.interpolation != Interpolation::Step);
    keys.retain(|&key| key < take.duration());
    keys
}

/// A rate of about 24 or more that has a frame at each of `keys`.
fn grid(take: &Take, keys: &[Time]) -> Option<Fps> {
    let fits_within = |fps: Fps, slack: Time| {
        let interval = fps.interval().ticks();
        let slack = (interval / 50).min(slack.ticks());
        keys.iter().all(|key| (key.ticks() + slack) % interval <= 2 * slack)
    };
    let usual = USUAL_RATES.into_iter().filter(|&fps| fps <= 60).map(Fps::whole);
    // This is how television's rates are found, and those that `speed` makes.
    let keyed = take.keyed_fps().into_iter().flat_map(|fps| MULTIPLES.map(|it| fps.times(it)));
    let keyed = keyed.flatten().find(|&fps| per_second(fps) >= 24.0);
    let mut likely = usual.chain(keyed);
    let mut all = likely.clone().chain((26..=240).map(Fps::whole));
    let exact = likely.find(|&fps| fits_within(fps, Time::hz(50_000)));
    // Some exporters round times to the millisecond.
    exact.or_else(|| all.find(|&fps| fits_within(fps, Time::hz(2000))))
}

/// The rate of the take's keys, if they have one.
pub fn of_keys(take: &Take) -> Option<Fps> {
    grid(take, &corners(take))
}
