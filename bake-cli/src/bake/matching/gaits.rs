//! Finds the velocities that the takes keep up, and where they stand stillest.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::FRAC_PI_4;

use animbake::write::Database;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::features::Stretch;

/// In legs' lengths a second. Anything slower is not going anywhere.
pub const SLOWEST: f64 = 0.3;
/// A frame is steady if, over the next so many, its velocity keeps within a share of itself and its
/// turn under so many radians a second.
const KEPT_UP: usize = 20;
const WAVERING: f64 = 0.15;
const STRAIGHT: f64 = 0.6;
/// Speeds are told apart if one is this many times the other.
const FASTER: f64 = 1.15;
/// A gait has this share of the steady frames of the commonest near it, so that one odd moment makes none.
const COMMON: f64 = 0.2;

/// The stillest frame, and then one of each gait. Frames are numbered through all the `stretches`.
///
/// Only frames of one set of `tags` play at a time, so each set has gaits of its own.
pub fn find(stretches: &[&Stretch], leg: f64, tags: usize) -> Vec<u32> {
    let tags_of = |features: &[f64]| -> Vec<bool> {
        features[Database::TAGS..][..2 * tags].iter().map(|&own| own > 0.0).collect()
    };
    let targets = stretches.iter().flat_map(|own| &own.features[..own.targets()]);
    let sets: BTreeSet<_> = targets.map(|own| tags_of(own)).collect();
    let mut found: Vec<_> =
        sets.iter().map(|set| find_among(stretches, leg, &|own| tags_of(own) == *set)).collect();
    found.sort_by(|a, b| a.unrest.total_cmp(&b.unrest));
    let still = found.iter().enumerate().filter(|(rank, own)| *rank == 0 || own.stands);
    let going = found.iter().flat_map(|own| &own.going);
    still.map(|(_, own)| &own.stillest).chain(going).map(|&frame| frame as u32).collect()
}

/// Tells by its features whether a frame counts.
type Counts<'a> = &'a dyn Fn(&[f64]) -> bool;

struct Gaits {
    stillest: usize,
    /// How much that frame moves, and whether it is little enough to stand on.
    unrest: f64,
    stands: bool,
    going: Vec<usize>,
}

fn find_among(stretches: &[&Stretch], leg: f64, counts: Counts) -> Gaits {
    let mut kinds: BTreeMap<[i32; 2], Vec<(f64, usize)>> = BTreeMap::new();
    let (mut stillest, mut fastest) = ((f64::INFINITY, 0, 0.0), (0.0, 0));
    let mut first = 0;
    for stretch in stretches {
        for frame in (0..stretch.targets()).filter(|&frame| counts(&stretch.features[frame])) {
            let coming = stretch.paces.iter().cycle().skip(frame);
            let left = if stretch.loops { usize::MAX } else { stretch.paces.len() - frame };
            let velocity = stretch.paces[frame].xy();
            let (speed, number) = (velocity.length(), first + frame);
            let unrest = coming.clone().take(left.min(3 * KEPT_UP)).map(|pace| pace.length());
            let unrest = (unrest.fold(0.0, f64::max) + 0.01 * leg) / left.min(3 * KEPT_UP) as f64;
            stillest = if unrest < stillest.0 { (unrest, number, speed) } else { stillest };
            fastest = if speed > fastest.0 { (speed, number) } else { fastest };
            let is_steady = coming.take(left.min(KEPT_UP)).all(|pace| {
                pace.xy().distance(velocity) < WAVERING * speed && pace.z.abs() < STRAIGHT
            });
            if is_steady && left > KEPT_UP * 3 / 4 && speed > SLOWEST * leg {
                kinds.entry(kind(velocity / leg)).or_default().push((speed, number));
            }
        }
        first += stretch.frames.len();
    }

    let count = |kind: [i32; 2]| kinds.get(&kind).map_or(0, Vec::len);
    let gaits = kinds.iter().filter_map(|(&[way, speed], frames)| {
        let commonest = (speed - 2..=speed + 2).map(|speed| count([way, speed])).max()?;
        let mut frames = frames.clone();
        frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        (frames.len() as f64 >= COMMON * commonest as f64).then(|| frames[frames.len() / 2].1)
    });
    let mut gaits: Vec<usize> = gaits.collect();
    for side in [DVec2::X, -DVec2::X] {
        if !kinds.keys().any(|[way, _]| *way == kind(side)[0]) {
            gaits.extend(side_step(stretches, side, leg, counts));
        }
    }
    if gaits.is_empty() && fastest.0 > SLOWEST * leg {
        gaits.push(fastest.1);
    }
    let (unrest, stillest, speed) = stillest;
    Gaits { stillest, unrest, stands: speed < f64::from(Database::STANDS) * leg, going: gaits }
}

/// A frame at the usual speed of the steps towards `side`. They come one by one, so only their mean is steady.
fn side_step(stretches: &[&Stretch], side: DVec2, leg: f64, counts: Counts) -> Option<usize> {
    let mut found = Vec::new();
    let mut first = 0;
    for stretch in stretches {
        for (frame, paces) in stretch.paces.windows(KEPT_UP).enumerate() {
            let mean = paces.iter().sum::<DVec3>() / KEPT_UP as f64;
            let speed = mean.xy().dot(side);
            let is_usual = paces[KEPT_UP / 2].xy().distance(side * speed) < 2.0 * WAVERING * speed;
            let is_straight = mean.z.abs() < STRAIGHT / 2.0;
            if is_usual
                && is_straight
                && speed > SLOWEST * leg
                && counts(&stretch.features[frame + KEPT_UP / 2])
            {
                found.push((speed, first + frame + KEPT_UP / 2));
            }
        }
        first += stretch.frames.len();
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.get(found.len() / 2).map(|(_, frame)| *frame)
}

/// One of eight ways, and a step of speed.
fn kind(velocity: DVec2) -> [i32; 2] {
    let way = (libm::atan2(velocity.x, velocity.y) / FRAC_PI_4).round() as i32;
    [way.rem_euclid(8), (libm::log(velocity.length()) / libm::log(FASTER)).round() as i32]
}
