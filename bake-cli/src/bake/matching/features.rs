//! Works out the features of a take's frames.
//!
//! Each is divided by a difference that is about as easy to see as those of the others. Those are in legs'
//! lengths, so they suit a character of any size, and do not change as takes are added.

use std::ops::Range;

use animbake::write::Database;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::settings::Weights;
use super::walker::{Walker, place};
use crate::bake::ground_path::{INTERVAL, RATE};
use crate::bake::pose;
use crate::bake::poser::Poser;
use crate::bake::rig::Rig;
use crate::bake::take::Take;

/// Of the path at each horizon, and of the turn in radians.
const PATH: [f64; 3] = [0.25, 0.4, 0.65];
const TURN: f64 = 0.45;
/// Of a foot or another node, and of its velocity.
const PLACE: f64 = 0.2;
const SPEED: f64 = 1.3;
const HIPS_SPEED: f64 = 0.6;
/// No jump leads to the last so many frames of a span.
pub const LAST_FRAMES: usize = 10;
/// What a jump to the frame before those costs, for the next jump that it will soon need. That falls as a frame has
/// longer to play, to nothing at the second number of frames.
const ENDING: f64 = 4.0;
const LONG_ENOUGH: usize = 75;

/// Which features there are.
pub struct Layout<'a> {
    pub walker: &'a Walker,
    pub nodes: Vec<usize>,
    pub tags: usize,
}

/// A take at one frame.
struct Sample {
    /// Where its root is, as x and z, and how far that has turned.
    root: DVec2,
    yaw: f64,
    /// The hips, the feet and the other nodes, from the root.
    points: Vec<DVec3>,
}

/// Frames of a take that can be played through.
pub struct Stretch {
    pub frames: Range<usize>,
    pub loops: bool,
    /// For each: its velocity along x and z, and its turn a second.
    pub paces: Vec<DVec3>,
    /// For each, with none of its tags.
    pub features: Vec<Vec<f64>>,
}

fn turned(DVec2 { x, y: z }: DVec2, yaw: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(yaw);
    DVec2::new(x * cos + z * sin, z * cos - x * sin)
}

/// From 0 to 1, for a frame that has so many `left`. Its square goes with the jumps that a second would take.
fn nearness_of_end(left: usize) -> f64 {
    let jumps = |left: usize| 1.0 / left as f64 - 1.0 / LONG_ENOUGH as f64;
    (jumps(left.clamp(LAST_FRAMES, LONG_ENOUGH)) / jumps(LAST_FRAMES)).sqrt()
}

impl Layout<'_> {
    /// What each feature is multiplied by, for its square to be a cost. Tags have none.
    pub fn factors(&self, weights: Weights) -> Vec<f64> {
        let leg = self.walker.leg_length;
        let mut factors: Vec<f64> =
            PATH.iter().flat_map(|it| [weights.path / (it * leg); 2]).collect();
        factors.extend([weights.facing / TURN; 3]);
        factors.push(ENDING.sqrt());
        factors.extend(vec![0.0; 2 * self.tags]);
        factors.extend([weights.hips / (HIPS_SPEED * leg); 4]);
        let feet = self.walker.feet.iter().map(|_| weights.feet);
        for weight in feet.chain(self.nodes.iter().map(|_| weights.nodes)) {
            factors.extend([PLACE, SPEED].into_iter().flat_map(|it| [weight / (it * leg); 3]));
        }
        factors
    }

    /// Those that are long enough to jump to.
    pub fn stretches(&self, rig: &Rig, take: &Take) -> Vec<Stretch> {
        let last = (take.duration().ticks() / INTERVAL.ticks()) as usize;
        if take.looping {
            let count = (take.duration().ticks() as u64).div_ceil(INTERVAL.ticks() as u64).max(1);
            // The cycle goes on as far as its last frame looks, and begins a pass early.
            let count = count as usize;
            let samples = self.samples(rig, take, 2 * count + Database::HORIZONS[2] + 1, count);
            return vec![self.stretch(&samples, count..2 * count, 0..count, true)];
        }
        let samples = self.samples(rig, take, last + 1, last + 1);
        let path = take.root_motion.as_ref().and_then(|motion| motion.path.as_ref());
        let is_sound = |frame: usize| path.is_none_or(|path| path.flaws[frame].is_none());
        let frames: Vec<usize> = (0..=last).collect();
        let runs =
            frames.split(|&frame| !is_sound(frame)).filter(|run| run.len() > LAST_FRAMES + 2);
        let runs = runs.map(|run| run[0]..run[0] + run.len());
        runs.map(|run| self.stretch(&samples[run.clone()], 0..run.len(), run, false)).collect()
    }

    /// So many frames of a take that starts again after each `cycle` of them.
    fn samples(&self, rig: &Rig, take: &Take, count: usize, cycle: usize) -> Vec<Sample> {
        let mut poser = Poser::new(rig, take);
        let mut matrices = Vec::new();
        let feet = self.walker.feet.iter().map(|foot| foot.leg[2]);
        let nodes = [self.walker.hips].into_iter().chain(feet).chain(self.nodes.iter().copied());
        let mut at = |time: animbake::Time| {
            pose::to_model(poser.whole_pose(time), &rig.parents, &mut matrices);
            // A gait that plays in place goes as fast as its feet tell.
            let [x, z] = take.gait.velocity.map(|speed| f64::from(speed) * time.as_secs());
            let travel = take.stored_root_motion().map(|_| poser.travel.map(f64::from));
            let [x, _, z, yaw] = travel.unwrap_or([x, 0.0, z, 0.0]);
            let points = nodes.clone().map(|node| place(&matrices, node)).collect();
            Sample { root: DVec2::new(x, z), yaw, points }
        };
        // A cycle's frames are spread evenly over it, so that its seam is a frame like any other.
        let span =
            if take.looping { take.duration().ticks() } else { INTERVAL.ticks() * cycle as i64 };
        let time = |frame: usize| animbake::Time::from_ticks(span / cycle as i64 * frame as i64);
        let mut samples: Vec<Sample> = (0..cycle).map(|frame| at(time(frame))).collect();
        let whole = at(take.duration());
        for frame in cycle..count {
            let Sample { root, yaw, points } = &samples[frame - cycle];
            let root = whole.root + turned(*root, whole.yaw);
            samples.push(Sample { root, yaw: whole.yaw + yaw, points: points.clone() });
        }
        samples
    }

    fn stretch(
        &self,
        all: &[Sample],
        own: Range<usize>,
        frames: Range<usize>,
        loops: bool,
    ) -> Stretch {
        let front = libm::atan2(self.walker.front.x, self.walker.front.y);
        let last = all.len() - 1;
        let (mut paces, mut features) = (Vec::new(), Vec::new());
        for frame in own {
            let now = &all[frame];
            let seen = |vector: DVec2| turned(vector, -now.yaw - front);
            let seen_point = |sample: &Sample, point: usize| {
                let at = sample.points[point];
                seen(sample.root - now.root + turned(at.xz(), sample.yaw)).extend(at.y).xzy()
            };
            let (before, after) = (frame.saturating_sub(1), (frame + 1).min(last));
            let rate = RATE / (after - before) as f64;
            let (before, after) = (&all[before], &all[after]);
            let velocity = |point| (seen_point(after, point) - seen_point(before, point)) * rate;
            paces.push(seen(after.root - before.root).extend(after.yaw - before.yaw) * rate);

            // Past its end, a take is taken to go straight on.
            let ahead = Database::HORIZONS.map(|horizon| {
                let beyond = (frame + horizon).saturating_sub(last) as f64;
                let then = &all[(frame + horizon).min(last)];
                let place = then.root + (all[last].root - all[last - 1].root) * beyond;
                (seen(place - now.root), then.yaw - now.yaw)
            });
            let mut own: Vec<f64> = ahead.iter().flat_map(|(place, _)| place.to_array()).collect();
            own.extend(ahead.map(|(_, turn)| turn));
            own.push(if loops { 0.0 } else { nearness_of_end(last - frame) });
            own.extend(vec![0.0; 2 * self.tags]);
            own.extend(velocity(0).extend(0.0).to_array());
            for point in 1..now.points.len() {
                own.extend(
                    [seen_point(now, point), velocity(point)].iter().flat_map(DVec3::to_array),
                );
            }
            features.push(own);
        }
        Stretch { frames, loops, paces, features }
    }
}

impl Stretch {
    /// How many of its frames may be jumped to.
    pub fn targets(&self) -> usize {
        self.frames.len() - if self.loops { 0 } else { LAST_FRAMES }
    }
}
