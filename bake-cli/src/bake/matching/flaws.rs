//! Finds the frames of a take that cannot be played: a calibration pose, and glitches of the capture.

use animbake::Matrix;
use glam::DVec3;

use super::walker::{Walker, place};
use crate::bake::ground_path::{Flaw, RATE};

/// These are in legs' lengths a second. No actor's trunk changes its velocity by more than the first from one
/// frame to the next, and no hand or foot by more than the second.
const TRUNK_JOLT: f64 = 3.0;
const LIMB_JOLT: f64 = 9.0;
/// A jolt of this share of those is a glitch too, if it is so many times the usual round it.
const LESSER: f64 = 0.4;
const UNUSUAL: f64 = 8.0;
const ROUND: usize = 8;
/// An arm is held out if the sine of its slope is under this.
const LEVEL: f64 = 0.35;
/// The frames that arms take to come down from that.
const LOWERING: usize = 20;
/// One who holds that pose moves slower than this.
const STILL: f64 = 0.3;

pub fn find(walker: &Walker, poses: &[Vec<Matrix>]) -> Vec<Option<Flaw>> {
    let mut flaws = vec![None; poses.len()];
    let trunk = [walker.hips].into_iter().chain(walker.head).map(|node| (node, TRUNK_JOLT));
    let ends = walker.feet.iter().map(|foot| foot.leg[2]).chain(walker.arms.iter().map(|it| it[1]));
    for (node, most) in trunk.chain(ends.map(|node| (node, LIMB_JOLT))) {
        let jolt = |three: &[Vec<Matrix>]| {
            let [a, b, c] = [0, 1, 2].map(|frame| place(&three[frame], node));
            (a - 2.0 * b + c).length() * RATE / (most * walker.leg_length)
        };
        let jolts: Vec<f64> = poses.windows(3).map(jolt).collect();
        for (frame, &jolt) in jolts.iter().enumerate() {
            if jolt > 1.0 || jolt > LESSER && jolt > UNUSUAL * usual(&jolts, frame) {
                flaws[frame..frame + 3].fill(Some(Flaw::Glitch));
            }
        }
    }
    for frame in (0..poses.len()).filter(|&frame| is_calibrating(walker, poses, frame)) {
        let round = frame.saturating_sub(LOWERING)..poses.len().min(frame + LOWERING + 1);
        flaws[round].fill(Some(Flaw::Calibration));
    }
    flaws
}

fn usual(jolts: &[f64], frame: usize) -> f64 {
    let mut round = jolts[frame.saturating_sub(ROUND)..jolts.len().min(frame + ROUND + 1)].to_vec();
    round.sort_by(f64::total_cmp);
    round[round.len() / 2]
}

/// Whether it stands still with both arms out to the sides, as capture sessions begin and end.
fn is_calibrating(walker: &Walker, poses: &[Vec<Matrix>], frame: usize) -> bool {
    let ([left, right], Some(next)) = (&walker.arms[..], poses.get(frame + 1)) else {
        return false;
    };
    let pose = &poses[frame];
    let outwards = (place(pose, left[0]) - place(pose, right[0])).normalize_or_zero();
    let is_out = |[shoulder, hand]: [usize; 2], outwards: DVec3| {
        let arm = (place(pose, hand) - place(pose, shoulder)).normalize_or_zero();
        arm.y.abs() < LEVEL && arm.dot(outwards) > 0.8
    };
    let speed = place(pose, walker.hips).distance(place(next, walker.hips)) * RATE;
    is_out(*left, outwards) && is_out(*right, -outwards) && speed < STILL * walker.leg_length
}
