//! Finds when the source's feet are planted, and how far to move the character's to match.

use super::geometry::{DQuat, DVec3};
use super::legs::{Sole, height};

/// Heights in leg lengths. A foot under the first may be planted. Its correction is whole within the
/// second of the floor, and fades to nothing at the third.
const DOWN: f64 = 0.03;
const NEAR: f64 = 0.1;
const FAR: f64 = 0.4;
/// A planted foot slips over the ground at less than this many leg lengths a second.
const SLIP: f64 = 0.6;
/// Seconds. A foot that is still for less than this only passes the floor.
const BRIEFEST: f64 = 0.06;

/// One foot at one frame, in the character's units, with heights from where it stands.
#[derive(Clone, Copy)]
pub struct Sample {
    pub own: Sole,
    pub source: Sole,
}

/// How far a foot is moved at one frame, and how much of a grip it has.
#[derive(Clone, Copy, Default)]
pub struct Correction {
    pub offset: DVec3,
    pub grip: f64,
}

/// How far root motion has carried the character, in body space.
#[derive(Clone, Copy)]
pub struct Travel {
    pub offset: DVec3,
    pub turn: DQuat,
}

/// Both feet, over a whole clip.
pub struct Walk<'a> {
    pub feet: [Vec<Sample>; 2],
    /// Those between frames.
    pub seconds: &'a [f64],
    /// For each frame, or empty if the poses hold the travel themselves.
    pub travel: &'a [Travel],
    /// The length of the character's legs.
    pub leg: f64,
}

impl Walk<'_> {
    /// Whether the feet end as they began, so that their corrections must too.
    pub fn is_cycle(&self) -> bool {
        let shape =
            |s: Sample| [s.own[0] - s.source[0], s.own[1] - s.own[0], DVec3::Y * s.source[0].y];
        self.feet.iter().all(|foot| {
            let mut ends = shape(foot[0]).into_iter().zip(shape(foot[foot.len() - 1]));
            ends.all(|(first, last)| first.distance(last) < 0.01 * self.leg)
        })
    }

    /// For each side and frame. `None` if no foot is ever near the floor, as in a swim or a fall.
    pub fn corrections(&self) -> Option<[Vec<Correction>; 2]> {
        let mut samples = self.feet.iter().flatten();
        let ground = self.ground_velocity();
        let touches = samples.any(|sample| self.is_down(sample));
        touches.then(|| self.feet.each_ref().map(|foot| self.of_foot(foot, ground)))
    }

    fn is_down(&self, sample: &Sample) -> bool {
        (-NEAR..DOWN).contains(&(height(sample.source) / self.leg))
    }

    fn turn(&self, frame: usize) -> DQuat {
        self.travel.get(frame).map_or(DQuat::IDENTITY, |travel| travel.turn)
    }

    /// How a foot's lower end, the ankle or the toes, moves over the ground after `frame`: its own,
    /// and the source's.
    fn step(&self, foot: &[Sample], frame: usize) -> [DVec3; 2] {
        let (from, to) = (foot[frame], foot[frame + 1]);
        let end =
            usize::from(from.source[1].y + to.source[1].y < from.source[0].y + to.source[0].y);
        let on_ground = |frame: usize, point: DVec3| {
            let offset = self.travel.get(frame).map_or(DVec3::ZERO, |travel| travel.offset);
            (self.turn(frame) * point + offset).with_y(0.0)
        };
        [(from.own, to.own), (from.source, to.source)]
            .map(|(from, to)| on_ground(frame + 1, to[end]) - on_ground(frame, from[end]))
    }

    /// The source's velocity after `frame`, if the foot is down throughout.
    fn slide(&self, foot: &[Sample], frame: usize) -> Option<DVec3> {
        let is_down = foot[frame..=frame + 1].iter().all(|sample| self.is_down(sample));
        is_down.then(|| self.step(foot, frame)[1] / self.seconds[frame])
    }

    /// In a clip that was made in place, the ground slides back as the feet that are down do.
    fn ground_velocity(&self) -> DVec3 {
        let frames = || 0..self.seconds.len();
        let of_foot = |foot| frames().filter_map(move |frame| self.slide(foot, frame));
        let slides: Vec<DVec3> = self.feet.iter().map(Vec::as_slice).flat_map(of_foot).collect();
        DVec3::new(median(slides.iter().map(|v| v.x)), 0.0, median(slides.iter().map(|v| v.z)))
    }

    /// The frames at which a foot is planted, over `passes` plays of the clip, each with its offset.
    fn held(&self, foot: &[Sample], ground: DVec3, passes: usize) -> Vec<(usize, DVec3)> {
        let count = self.seconds.len();
        let is_planted = |frame: usize| {
            let slip =
                (self.step(foot, frame)[1] / self.seconds[frame]).distance(ground) / self.leg;
            // A capture's floor may slope, so a foot that is a little higher counts if it is stiller.
            let is_near = (height(foot[frame].source) / self.leg).abs() < NEAR;
            self.slide(foot, frame).is_some() && slip < SLIP || is_near && slip < SLIP / 2.0
        };
        let steps: Vec<_> = (0..passes * count).map(|at| (at, is_planted(at % count))).collect();
        let mut held = Vec::new();
        for contact in steps.split(|step| !step.1) {
            let frames = || contact.iter().map(|(at, _)| at % count);
            if frames().map(|frame| self.seconds[frame]).sum::<f64>() < BRIEFEST {
                continue;
            }
            // The foot moves only as the source's does, about its mean place.
            let mut offsets = vec![DVec3::ZERO];
            for frame in frames() {
                let [own, source] = self.step(foot, frame);
                let last = self.turn(frame) * offsets[offsets.len() - 1];
                offsets.push(self.turn(frame + 1).conjugate() * (last + source - own));
            }
            let turns = || frames().chain([(contact[contact.len() - 1].0 % count) + 1]);
            let on_ground = turns().zip(&offsets).map(|(frame, &it)| self.turn(frame) * it);
            let mean = on_ground.sum::<DVec3>() / offsets.len() as f64;
            // A capture's floor drifts, so each contact has its own.
            let floor = median(frames().map(|frame| height(foot[frame].source)));
            let floor = floor.min(DOWN * self.leg);
            let centred = turns().zip(&offsets).map(|(frame, &offset)| {
                (offset - self.turn(frame).conjugate() * mean).with_y(-floor)
            });
            held.extend((contact[0].0..).zip(centred));
        }
        held
    }

    fn of_foot(&self, foot: &[Sample], ground: DVec3) -> Vec<Correction> {
        let count = self.seconds.len();
        // A cycle is followed three times and its middle pass kept, so that its ends agree.
        let is_cycle = self.is_cycle();
        let held = self.held(foot, ground, if is_cycle { 3 } else { 1 });
        // Between contacts, the offset passes evenly from one to the next.
        let at = |frame: usize| {
            let next = held.partition_point(|held| held.0 < frame);
            match (next.checked_sub(1).map(|before| held[before]), held.get(next)) {
                (Some(a), Some(b)) => a.1.lerp(b.1, (frame - a.0) as f64 / (b.0 - a.0) as f64),
                (before, after) => before.or(after.copied()).map_or(DVec3::ZERO, |held| held.1),
            }
        };
        let start = if is_cycle { count } else { 0 };
        let drift = if is_cycle { at(start + count) - at(start) } else { DVec3::ZERO };
        let correction = |(frame, sample): (usize, &Sample)| {
            let offset = at(start + frame) - drift * (frame as f64 / count.max(1) as f64);
            // A toe that dips under the floor is lifted to it. A foot that is far under is meant to be.
            let lift = height(sample.source) + offset.y;
            let lift = lift + (-lift).clamp(0.0, DOWN * self.leg);
            let grip = ((FAR - lift.abs() / self.leg) / (FAR - NEAR)).clamp(0.0, 1.0);
            let grip = grip * grip * (3.0 - 2.0 * grip);
            Correction { offset: offset.with_y(lift - height(sample.own)) * grip, grip }
        };
        foot.iter().enumerate().map(correction).collect()
    }
}

pub fn median(numbers: impl Iterator<Item = f64>) -> f64 {
    let mut numbers: Vec<f64> = numbers.collect();
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len() / 2).copied().unwrap_or(0.0)
}
