//! Evaluates a take: its source's pose with the edits made.

use animbake::{Matrix, Time};

use super::curves::{Sampler, Slerp, between};
use super::pose::{self, Pose, Value, weighted_sum};
use super::rig::Rig;
use super::root_motion;
use super::take::Take;

/// Times must increase in steps of less than half a turn, for the yaw to count whole turns.
pub struct Poser<'a> {
    rig: &'a Rig,
    take: &'a Take,
    sampler: Sampler<'a>,
    pose: Pose,
    /// The root motion at the last time asked for.
    pub travel: Value,
    /// The same, from the start of the cycle and not from its offset.
    cycle_travel: Value,
    /// Whether the last time asked for lay past the seam of a loop that has an offset.
    has_wrapped: bool,
}

impl<'a> Poser<'a> {
    pub fn new(rig: &'a Rig, take: &'a Take) -> Self {
        Self {
            rig,
            take,
            sampler: Sampler::new(rig, &take.clip),
            pose: Pose::new(),
            travel: [0.0; 4],
            cycle_travel: take.offset.map_or([0.0; 4], |offset| offset.travel),
            has_wrapped: false,
        }
    }

    /// The pose at `time` in the baked clip, or its deltas if the clip is additive.
    pub fn at(&mut self, time: Time) -> &Pose {
        self.whole_pose(time);
        for (track, &reference) in self.take.reference.iter().flatten().enumerate() {
            let part = pose::part_of(track, self.rig.kept.len());
            self.pose[track] = pose::delta(part, reference, self.pose[track]);
        }
        &self.pose
    }

    /// The pose at `time` in the baked clip, whether that is additive or not.
    pub fn whole_pose(&mut self, time: Time) -> &Pose {
        let Some(offset) = self.take.offset else {
            self.in_cycle(time);
            self.travel = self.cycle_travel;
            return &self.pose;
        };
        let past_the_seam = time + offset.time - self.take.duration();
        let wraps = past_the_seam >= Time::ZERO;
        if wraps != std::mem::replace(&mut self.has_wrapped, wraps) {
            self.cycle_travel = if wraps { [0.0; 4] } else { offset.travel };
        }
        self.in_cycle(if wraps { past_the_seam } else { time + offset.time });
        let before = if wraps { offset.cycle_travel } else { [0.0; 4] };
        self.travel =
            root_motion::since(offset.travel, root_motion::then(before, self.cycle_travel));
        &self.pose
    }

    /// The whole pose, and in `matrices` where a game that applies its root motion sees each node.
    pub fn placed(&mut self, time: Time, matrices: &mut Vec<Matrix>) -> &Pose {
        self.whole_pose(time);
        pose::to_model(&self.pose, &self.rig.parents, matrices);
        if let Some(motion) = self.take.stored_root_motion() {
            motion.put_back(self.rig, self.travel, matrices);
        }
        &self.pose
    }

    fn in_cycle(&mut self, time: Time) {
        if time <= self.take.length { self.follow_source(time) } else { self.close_loop(time) }
    }

    fn follow_source(&mut self, time: Time) {
        self.rig.adopt(self.sampler.at(self.take.start + time), &mut self.pose);
        if let Some(motion) = &self.take.root_motion {
            let travel = motion.extract(self.rig, &mut self.pose, time, self.cycle_travel[3]);
            self.cycle_travel = if time == Time::ZERO { [0.0; 4] } else { travel };
        }
        if !self.take.spread.is_empty() {
            let share = Slerp::new((time.as_secs() / self.take.length.as_secs()) as f32);
            for &(track, change) in &self.take.spread {
                let part = pose::part_of(track, self.rig.kept.len());
                let so_far = between(part, pose::no_change(part), change, &share);
                self.pose[track] = pose::with_delta(part, self.pose[track], so_far);
            }
        }
    }

    /// The pose returns to the first one, while the root keeps its last speed.
    fn close_loop(&mut self, time: Time) {
        let Take { length, closing, .. } = *self.take;
        let before = length - closing.min(length).min(Time::hz(30));
        self.follow_source(before);
        let travel_before = self.cycle_travel;
        self.follow_source(length);
        let onward = ((time - length).as_secs() / (length - before).as_secs()) as f32;
        let travel = weighted_sum(self.cycle_travel, 1.0 + onward, travel_before, -onward);

        let last = self.pose.clone();
        self.follow_source(Time::ZERO);
        self.cycle_travel = travel;
        if time >= length + closing {
            return;
        }
        let share = Slerp::new(((time - length).as_secs() / closing.as_secs()) as f32);
        for (track, (first, last)) in self.pose.iter_mut().zip(last).enumerate() {
            if *first != last {
                *first = between(pose::part_of(track, self.rig.kept.len()), last, *first, &share);
            }
        }
    }
}
