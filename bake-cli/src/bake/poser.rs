//! Evaluates a take: its source's pose with the edits made.

use animbake::Time;

use super::curves::{Sampler, Slerp, lerp};
use super::pose::{self, Pose, Value, weighted_sum};
use super::rig::Rig;
use super::take::Take;
use crate::import::Part;

/// Times must increase in steps of less than half a turn, for the yaw to count whole turns.
pub struct Poser<'a> {
    rig: &'a Rig,
    take: &'a Take,
    sampler: Sampler<'a>,
    pose: Pose,
    /// The root motion at the last time asked for.
    pub travel: Value,
}

impl<'a> Poser<'a> {
    pub fn new(rig: &'a Rig, take: &'a Take) -> Self {
        let sampler = Sampler::new(rig, &take.clip);
        Self { rig, take, sampler, pose: Pose::new(), travel: [0.0; 4] }
    }

    /// The pose at `time` in the baked clip, or its deltas if the clip is additive.
    pub fn at(&mut self, time: Time) -> &Pose {
        if time <= self.take.length {
            self.follow_source(time)
        } else {
            self.close_loop(time)
        }
        for (track, &reference) in self.take.reference.iter().flatten().enumerate() {
            let part = pose::part_of(track, self.rig.kept.len());
            self.pose[track] = pose::delta(part, reference, self.pose[track]);
        }
        &self.pose
    }

    fn follow_source(&mut self, time: Time) {
        self.rig.adopt(self.sampler.at(self.take.start + time), &mut self.pose);
        if let Some(root_motion) = &self.take.root_motion {
            let travel = root_motion.extract(self.rig, &mut self.pose, self.travel[3]);
            self.travel = if time == Time::ZERO { [0.0; 4] } else { travel };
        }
    }

    /// The pose returns to the first one, while the root keeps its last speed.
    fn close_loop(&mut self, time: Time) {
        let (length, closing) = (self.take.length, self.take.closing);
        let before = length - closing.min(length).min(Time::hz(30));
        self.follow_source(before);
        let travel_before = self.travel;
        self.follow_source(length);
        let onward = ((time - length).as_secs() / (length - before).as_secs()) as f32;
        self.travel = weighted_sum(self.travel, 1.0 + onward, travel_before, -onward);

        let (last, travel) = (self.pose.clone(), std::mem::take(&mut self.travel));
        self.follow_source(Time::ZERO);
        self.travel = travel;
        let share = ((time - length).as_secs() / closing.as_secs()) as f32;
        for (track, (first, last)) in self.pose.iter_mut().zip(last).enumerate() {
            *first = match pose::part_of(track, self.rig.kept.len()) {
                _ if share >= 1.0 || *first == last => *first,
                Some(Part::Rotation) => Slerp::new(share).between(last, *first),
                _ => lerp(last, *first, share),
            };
        }
    }
}
