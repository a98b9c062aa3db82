//! Retargets a clip's curves.

use std::sync::Arc;

use animbake::Time;
use animbake::retargeting::{Feet, Track, Transfer, tracks};

use super::sampling::{self, Poser};
use crate::Error;
use crate::error::refuse;
use crate::import::{Clip, Curve, Interpolation, Part, Target, limits};

/// The curves that move the character's nodes as `clip` moves the source's.
pub fn retarget(transfer: &Transfer, clip: &Clip, plants_feet: bool) -> Result<Vec<Curve>, Error> {
    if sampling::node_curves(clip).next().is_none() {
        return Ok(Vec::new());
    }
    let times = Arc::new(sampling::key_times(clip)?);
    let mut poser = Poser::new(&transfer.source.skeleton, clip);
    let feet = if plants_feet { Feet::Planted(&[]) } else { Feet::Free };
    let Some(tracks) = tracks(transfer, &times, feet, |key| poser.locals(times[key])) else {
        refuse!("its poses overflow; check the nodes' scales and translations");
    };
    let curves = tracks.into_iter().enumerate().flat_map(|(node, tracks)| {
        let target = |part| Target::Node { node, part };
        [
            curve(target(Part::Translation), tracks.translation, &times),
            curve(target(Part::Rotation), tracks.rotation, &times),
            curve(target(Part::Scale), tracks.scale, &times),
        ]
    });
    Ok(curves.flatten().collect())
}

/// Refuses clips that would take too long to retarget, or too much memory.
pub fn check_limits(transfer: &Transfer, clips: &[Clip]) -> Result<(), Error> {
    let nodes = transfer.character.skeleton.nodes().len() + transfer.source.skeleton.nodes().len();
    let mut frames = 0;
    for clip in clips {
        frames += sampling::key_times(clip)?.len() as u64;
        let keys = frames * transfer.links.len() as u64;
        limits::check("retargeted keys", keys, limits::MADE_KEYS, "split the file")?;
        let tracks = 3 * frames * nodes as u64;
        limits::check("tracks times frames", tracks, limits::TRACK_FRAMES, "split the file")?;
    }
    Ok(())
}

fn curve<const N: usize>(target: Target, track: Track<N>, times: &Arc<Vec<Time>>) -> Option<Curve> {
    Some(match track {
        Track::Absent => return None,
        Track::Constant(value) => Curve::linear(target, Arc::new(vec![times[0]]), value.to_vec()),
        Track::Moving(values) => Curve::linear(target, times.clone(), values.into_flattened()),
        Track::Steps(steps) => {
            let (times, values): (Vec<Time>, Vec<[f32; N]>) = steps.into_iter().unzip();
            let curve = Curve::linear(target, Arc::new(times), values.into_flattened());
            Curve { interpolation: Interpolation::Step, ..curve }
        }
    })
}
