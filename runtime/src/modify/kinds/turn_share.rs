//! Takes a share of a turn, as a weight or a spread look does.
//!
//! That has a seam at a half turn: half of 179° to the left is far from half of 179° to the right, and no
//! formula avoids it. So near the seam a share remembers what it showed, and swings across.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use arrayvec::ArrayVec;

use crate::math::{Quad, Quat, Real, quat};
use crate::modify::kernel::of_each_lane;
use crate::modify::lane_pose::LanePose;
use crate::simd::{Lanes, MOST_LANES, Values};
use crate::time::Time;

/// How fast it swings across: 240° a second, as a distance between quaternions.
const SWING_SPEED: f32 = 2.1;
/// A larger share crosses by the back, where its gap is small, and a smaller one by the front.
const NEARLY_WHOLE: f32 = 0.8;

/// What one share of a turn was at its last run. Its turns are of unit length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Seam {
    whole: Quat,
    shown: Quat,
    share: f32,
}

impl Seam {
    /// A share that has no past.
    pub fn new(turn: Quat, share: f32) -> Self {
        let whole = short_way(turn);
        Self { whole, shown: share_of(whole, share), share }
    }

    pub fn shown(&self) -> Quat {
        self.shown
    }

    /// Whether a run could have left it, and so whether it is safe to load.
    pub fn is_sound(&self) -> bool {
        [self.whole, self.shown].into_iter().all(is_unit) && (0.0..=1.0).contains(&self.share)
    }

    /// Goes on to `share` of `turn` as far as their change and the time allow. It tells whether it lags.
    pub fn follow(&mut self, turn: Quat, share: f32, seconds: f32) -> bool {
        let last = std::mem::replace(self, Self::new(turn, share));
        let turned = distance(last.whole, beside(self.whole, last.whole));
        let allowed = (1.5 * turned).max(SWING_SPEED * seconds) + 2.0 * (share - last.share).abs();
        let wanted = if share > NEARLY_WHOLE { beside(self.shown, last.shown) } else { self.shown };
        self.approach(last.shown, wanted, allowed)
    }

    /// Goes on to a turn that points `from` where `turn` does, and rolls towards that one as far as the
    /// change in aim and the time allow. It tells whether it lags.
    fn steady(&mut self, turn: Quat, from: [f32; 3], seconds: f32) -> bool {
        let last = std::mem::replace(self, Self::new(turn, 1.0)).shown;
        let aim = quat::towards(quat::rotate(last, from), quat::rotate(self.shown, from));
        let aimed = quat::mul(quat::unit(aim), last);
        let allowed = (1.5 * distance(last, aimed)).max(SWING_SPEED * seconds);
        self.approach(aimed, beside(self.shown, aimed), allowed)
    }

    fn approach(&mut self, last: Quat, wanted: Quat, allowed: f32) -> bool {
        let gap = distance(last, wanted);
        let lags = gap > allowed + 1e-6;
        if lags {
            // Along the arc. The straight line to a far turn runs inwards at first, and would start slowly.
            let ahead = quat::unit(quat::sub(wanted, quat::scale(last, quat::dot(last, wanted))));
            let cos = 1.0 - 0.5 * allowed * allowed;
            let sin = allowed * (1.0 - 0.25 * allowed * allowed).sqrt();
            let next = quat::add(quat::scale(last, cos), quat::scale(ahead, sin));
            // Turns that differ only by a rounding have no arc.
            self.shown = short_way(if next[3].is_finite() { next } else { last });
        }
        lags
    }
}

#[inline(always)]
pub(super) fn short_way<R: Real>(turn: [R; 4]) -> [R; 4] {
    quat::scale(turn, quat::dot(turn, turn).sqrt().recip().copysign(turn[3]))
}

#[inline(always)]
pub(super) fn share_of<R: Real>([x, y, z, w]: [R; 4], share: R) -> [R; 4] {
    quat::unit([x * share, y * share, z * share, (w - 1.0) * share + 1.0])
}

pub(super) fn is_unit(turn: Quat) -> bool {
    (quat::dot(turn, turn) - 1.0).abs() < 1e-2
}

/// The same rotation as `turn`, on the side of `other`.
fn beside(turn: Quat, other: Quat) -> Quat {
    quat::scale(turn, 1f32.copysign(quat::dot(turn, other)))
}

fn distance(a: Quat, b: Quat) -> f32 {
    let gap = quat::sub(a, b);
    quat::dot(gap, gap).sqrt()
}

/// The seams of one modifier, 32 at most. Its list is read only near one.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Seams {
    /// A bit for each that is near its seam or lags.
    near: u32,
    /// The seconds since the last run, while any is.
    waited: f32,
    seams: Vec<Seam>,
}

impl Seams {
    /// With a `count` of 0 it remembers nothing.
    pub fn new(count: usize) -> Self {
        Self { seams: vec![Seam::default(); count], ..Self::default() }
    }

    #[inline]
    pub fn wait(&mut self, span: Time) {
        if self.near != 0 {
            self.waited += span.as_secs().max(0.0) as f32;
        }
    }

    /// Whether its next run depends on its last.
    #[inline]
    pub fn remembers(&self) -> bool {
        self.near != 0
    }

    /// The turn to show, and whether that lags.
    fn follow(&mut self, index: usize, turn: Quat, share: f32) -> Option<(Quat, bool)> {
        let seam = self.seams.get_mut(index)?;
        let lags = self.near & 1 << index != 0 && seam.follow(turn, share, self.waited);
        if !lags {
            *seam = Seam::new(turn, share);
        }
        let is_near = lags || share > 0.0 && share < 1.0 && seam.whole[3] < FRAC_1_SQRT_2;
        self.near = self.near & !(1 << index) | u32::from(is_near) << index;
        Some((seam.shown, lags))
    }

    /// The turn to show, for one that may roll at any speed where it `is_near` the vertical.
    fn steady(&mut self, index: usize, turn: Quat, [x, y, z, is_near]: Quad) -> Quat {
        let Some(seam) = self.seams.get_mut(index) else { return turn };
        let lags = self.near & 1 << index != 0 && seam.steady(turn, [x, y, z], self.waited);
        if !lags {
            *seam = Seam::new(turn, 1.0);
        }
        self.near = self.near & !(1 << index) | u32::from(lags || is_near > 0.0) << index;
        if lags { seam.shown } else { turn }
    }
}

impl Clone for Seams {
    fn clone(&self) -> Self {
        Self { seams: self.seams.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &Self) {
        self.near = other.near;
        self.waited = other.waited;
        self.seams.clone_from(&other.seams);
    }
}

/// The seams of each lane's modifier, for one run.
#[derive(Default)]
pub(super) struct Shares<'a> {
    each: ArrayVec<&'a mut Seams, MOST_LANES>,
    /// The bits that any of them had before this run.
    near: u32,
}

impl<'a> Shares<'a> {
    #[inline(always)]
    pub fn push(&mut self, seams: &'a mut Seams) {
        self.near |= seams.near;
        self.each.push(seams);
    }

    #[inline(always)]
    pub fn is_near(&self, seams: Range<usize>) -> bool {
        self.near >> seams.start & ((1 << seams.len()) - 1) != 0
    }

    /// Whether [`weigh`](Self::weigh) may change anything.
    #[inline(always)]
    pub fn is_needed(&self, seams: Range<usize>, weight: impl Real) -> bool {
        (-weight + 1.0).any_positive() || self.is_near(seams)
    }

    /// A `share` of `turn`, which may be of any length, and 1 in each lane where that lags.
    #[inline(always)]
    pub fn of<L: Lanes>(
        &mut self,
        lanes: L,
        seam: usize,
        turn: Values<L>,
        share: L::Value,
    ) -> (Values<L>, L::Value) {
        let whole = short_way(turn);
        if !(-whole[3] + FRAC_1_SQRT_2).any_positive() && !self.is_near(seam..seam + 1) {
            return (share_of(whole, share), lanes.splat(0.0));
        }
        let mut turns = of_each_lane(lanes, turn);
        let lags = self.follow(seam, &mut turns, L::numbers(&mut lanes.store(share)));
        let shown = lanes.gather(
            #[inline(always)]
            |lane| turns[lane],
        );
        (shown, lanes.each(|lane| lags[lane]))
    }

    /// Few turns are so wide, so they go one by one.
    #[inline(never)]
    fn follow(&mut self, seam: usize, turns: &mut [Quat], shares: &[f32]) -> [f32; MOST_LANES] {
        let mut lags = [0.0; MOST_LANES];
        for (lane, own) in self.each.iter_mut().enumerate() {
            let followed = own.follow(seam, turns[lane], shares[lane]);
            let (shown, is_behind) =
                followed.unwrap_or((Seam::new(turns[lane], shares[lane]).shown, false));
            turns[lane] = shown;
            lags[lane] = is_behind.into();
        }
        // Spare lanes write to the first one's pose.
        for lane in self.each.len()..MOST_LANES {
            turns[lane] = turns[0];
            lags[lane] = lags[0];
        }
        lags
    }

    /// No turn that aims `from` everywhere is continuous. This keeps `turn` from rolling quickly where
    /// `is_near` the one place that it is not.
    #[inline(always)]
    pub fn steady<L: Lanes>(
        &mut self,
        lanes: L,
        seam: usize,
        turn: Values<L>,
        [x, y, z]: [L::Value; 3],
        is_near: L::Value,
    ) -> Values<L> {
        let mut turns = of_each_lane(lanes, turn);
        let aims = of_each_lane(lanes, [x, y, z, is_near]);
        for (lane, own) in self.each.iter_mut().enumerate() {
            turns[lane] = own.steady(seam, turns[lane], aims[lane]);
        }
        lanes.gather(
            #[inline(always)]
            |lane| turns[if lane < self.each.len() { lane } else { 0 }],
        )
    }

    /// Keeps `weight` of the turn that `node` has taken since it was `before`.
    #[inline(always)]
    pub fn weigh<L: Lanes>(
        &mut self,
        seam: usize,
        pose: &mut LanePose<L>,
        node: usize,
        before: Values<L>,
        weight: L::Value,
    ) {
        if self.is_needed(seam..seam + 1, weight) {
            let whole = pose.rotation(node);
            let turn = quat::mul(whole, quat::inverse(before));
            let (turn, lags) = self.of(pose.lanes, seam, turn, weight);
            // At full weight it has the bits that it would have among others of full weight.
            let is_partial = (-weight + 1.0) + lags;
            let partial = quat::mul(turn, before);
            let skipped = pose.lanes.splat_quad([f32::NAN; 4]);
            pose.set_rotation(node, quat::select(is_partial, partial, skipped));
        }
    }

    #[inline(always)]
    pub fn finish(mut self) {
        if self.near != 0 {
            self.each.iter_mut().for_each(|seams| seams.waited = 0.0);
        }
    }
}
