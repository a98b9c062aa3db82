//! Finds when feet land on level ground, whether a clip travels or walks in place.

use animbake::Time;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::curves::Sampler;
use super::pose;
use super::rig::Rig;
use super::take::Take;
use crate::Error;
use crate::import::limits;

const RATE: u32 = 60;
/// A foot that rises less than this share of the rig's size never leaves the ground.
const LEAST_LIFT: f64 = 0.005;
/// Shares of a foot's lift. It is down below the first, and stays down until above the second.
const DOWN: f64 = 0.25;
const UP: f64 = 0.5;
/// A planted foot slips over the ground at less than this share of its greatest speed.
const PLANTED: f64 = 0.3;

/// The name of a foot and the time, for each landing of the nodes that `feet` names.
pub fn find<'a>(
    rig: &'a Rig,
    take: &Take,
    feet: Option<&[String]>,
) -> Result<Vec<(&'a str, Time)>, Error> {
    let Some(feet) = feet else { return Ok(Vec::new()) };
    let chosen = rig.source.node_names().chosen_by(feet)?;
    let step = Time::hz(RATE);
    let samples = take.length.ticks() / step.ticks() + 1;
    limits::check("frames", samples as u64, limits::FRAMES, "split the clip")?;
    let size = f64::from(rig.stored.size);
    let mut sampler = Sampler::new(rig, &take.clip);
    let mut landings = Vec::new();
    for foot in (0..chosen.len()).filter(|&node| chosen[node]) {
        let place = |sample| {
            let pose = sampler.at(take.start + step * sample);
            pose::model_affine(pose, &rig.source.parents, Some(foot)).translation
        };
        let path: Vec<DVec3> = (0..samples).map(place).collect();
        let found = landings_on(&path, size, take.looping).into_iter();
        landings.extend(found.map(|sample| (&*rig.source.names[foot], step * sample as i64)));
    }
    Ok(landings)
}

/// The samples at which a foot that follows `path` lands.
fn landings_on(path: &[DVec3], rig_size: f64, looping: bool) -> Vec<usize> {
    let heights = path.iter().map(|place| place.y);
    let ground = heights.clone().fold(f64::INFINITY, f64::min);
    let lift = heights.fold(ground, f64::max) - ground;
    if !lift.is_finite() || lift < LEAST_LIFT * rig_size {
        return Vec::new();
    }
    let count = path.len() - 1;
    let height = |sample: usize| (path[sample].y - ground) / lift;
    let velocity = |sample: usize| (path[sample + 1] - path[sample]).xz();

    // In place, the ground slides back under the figure at the speed of a foot that is down.
    let low: Vec<DVec2> = (0..count).filter(|&s| height(s) < DOWN / 2.0).map(velocity).collect();
    let median = |axis: usize| {
        let mut speeds: Vec<f64> = low.iter().map(|velocity| velocity[axis]).collect();
        speeds.sort_by(f64::total_cmp);
        speeds.get(speeds.len() / 2).copied().unwrap_or(0.0)
    };
    let ground_velocity = DVec2::new(median(0), median(1));
    let slip = |sample: usize| velocity(sample).distance(ground_velocity);
    let planted = PLANTED * (0..count).map(slip).fold(0.0, f64::max) + 1e-5 * rig_size;

    // A cycle is followed from the top of a step, so that a landing on its seam counts once.
    let cyclic = looping || (height(0) - height(count)).abs() < DOWN / 2.0;
    let top = (0..count).max_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or(0);
    let first = if cyclic { top } else { 0 };
    let samples: Vec<usize> = (first..count).chain(0..first).collect();
    let starts_down = !cyclic && height(0) < DOWN;
    let landing = |stretch: &[usize]| {
        let down = stretch.iter().copied().filter(|&sample| height(sample) < DOWN);
        let lowest = down.clone().min_by(|&a, &b| height(a).total_cmp(&height(b)));
        down.clone().find(|&sample| slip(sample) <= planted).or(lowest)
    };
    let stretches = samples.split(|&sample| height(sample) > UP);
    stretches.skip(usize::from(starts_down)).filter_map(landing).collect()
}
