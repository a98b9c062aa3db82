//! Finds the path that a take follows over the ground, the way that it faces, and the height of its floor.

use std::f64::consts::TAU;

use animbake::Matrix;
use glam::{DVec4, Vec3Swizzles};

use super::flaws;
use super::smoothing::{mean_of_known, smoothed};
use super::walker::{Walker, place};
use crate::Error;
use crate::bake::ground_path::{GroundPath, INTERVAL, RATE};
use crate::bake::pose;
use crate::bake::poser::Poser;
use crate::bake::rig::Rig;
use crate::bake::root_motion::RootMotion;
use crate::bake::take::Take;
use crate::import::limits;

/// The widths that each is smoothed over, in frames.
const PATH: f64 = 6.0;
const FACING: f64 = 7.0;
const FLOOR: f64 = 9.0;
/// In legs' lengths. A foot is planted if it is slower than this a second, and this near to the floor.
const PLANTED: f64 = 0.5;
const NEAR: f64 = 0.12;

/// Gives `take` that path as its root motion.
pub fn follow_ground(rig: &Rig, walker: &Walker, take: &mut Take) -> Result<(), Error> {
    let count = take.length.ticks() / INTERVAL.ticks() + 1;
    limits::check("frames", count as u64, limits::FRAMES, "split the clip")?;
    let mut poser = Poser::new(rig, take);
    let at = |frame| {
        let mut matrices = Vec::new();
        pose::to_model(poser.whole_pose(INTERVAL * frame), &rig.parents, &mut matrices);
        matrices
    };
    let poses: Vec<_> = (0..count).map(at).collect();
    let flaws = flaws::find(walker, &poses);

    let mut yaw = 0.0;
    let mut frames = Vec::new();
    // Nothing is smoothed across a glitch, where the actor may be somewhere else.
    for run in flaws.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let poses = &poses[frames.len()..][..run.len()];
        let along = |axis: usize| {
            smoothed(&Vec::from_iter(poses.iter().map(|it| place(it, walker.hips)[axis])), PATH)
        };
        let headings = poses.iter().map(|pose| {
            let heading = walker.heading(pose);
            yaw = heading + TAU * ((yaw - heading) / TAU).round();
            yaw
        });
        let headings = smoothed(&Vec::from_iter(headings), FACING);
        let floor = (0..poses.len()).map(|frame| floor_under(walker, poses, frame));
        let (x, floor, z) = (along(0), mean_of_known(&Vec::from_iter(floor), FLOOR), along(2));
        frames.extend((0..poses.len()).map(|at| DVec4::new(x[at], floor[at], z[at], headings[at])));
    }

    let axes = [true, false, true, true];
    let mut motion = RootMotion::new(rig, &take.clip, take.start, walker.hips, axes)?;
    motion.path = Some(GroundPath::new(rig, &take.clip, walker.hips, frames, flaws).into());
    take.root_motion = Some(motion);
    Ok(())
}

/// The height that a planted foot shows the floor to have. That of a capture is seldom level.
fn floor_under(walker: &Walker, poses: &[Vec<Matrix>], frame: usize) -> Option<f64> {
    let (pose, next) = (&poses[frame], poses.get(frame + 1)?);
    let points = walker.feet.iter().flat_map(|foot| &foot.sole);
    let lifts = points.map(|&(node, standing)| (place(pose, node).y - standing, node));
    let (lift, node) = lifts.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let speed = (place(next, node) - place(pose, node)).xz().length() * RATE;
    (speed < PLANTED * walker.leg_length && lift.abs() < NEAR * walker.leg_length).then_some(lift)
}
