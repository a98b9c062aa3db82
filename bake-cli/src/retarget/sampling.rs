//! Poses a skeleton by a clip, and chooses the times at which to do so.

use animbake::retargeting::{DQuat, Local, Match, Placed, Skeleton, probe_times};
use animbake::{Time, Transform};

use crate::Error;
use crate::bake::Sampler;
use crate::import::{Clip, Curve, Interpolation, Target, USUAL_RATES, limits};

pub struct Poser<'a> {
    skeleton: &'a Skeleton,
    sampler: Sampler<'a>,
}

impl<'a> Poser<'a> {
    pub fn new(skeleton: &'a Skeleton, clip: &'a Clip) -> Self {
        let rest = skeleton.rest.iter().flat_map(|local| {
            let padded = |[x, y, z]: [f32; 3]| [x, y, z, 0.0];
            [
                padded(local.translation.to_f32()),
                local.rotation.to_f32(),
                padded(local.scale.to_f32()),
            ]
        });
        Self { skeleton, sampler: Sampler::of_nodes(rest.collect(), clip) }
    }

    pub fn locals(&mut self, time: Time) -> Vec<Local> {
        let local = |&[[tx, ty, tz, _], rotation, [sx, sy, sz, _]]: &[[f32; 4]; 3]| {
            Local::from(Transform::new([tx, ty, tz], rotation, [sx, sy, sz]))
        };
        self.sampler.at(time).as_chunks().0.iter().map(local).collect()
    }

    /// The pose in model space.
    pub fn place(&mut self, time: Time) -> Vec<Placed> {
        self.skeleton.place(&self.locals(time), DQuat::IDENTITY)
    }
}

pub fn node_curves(clip: &Clip) -> impl Iterator<Item = (usize, &Curve)> {
    clip.curves.iter().filter_map(|curve| match curve.target {
        Target::Node { node, .. } => Some((node, curve)),
        _ => None,
    })
}

/// About `count` poses from all over `clips`, each of which comes with its own file's skeleton.
pub fn probes<'a>(
    clips: impl Iterator<Item = (&'a Skeleton, &'a Clip)>,
    count: usize,
) -> Vec<Vec<Placed>> {
    let mut clips: Vec<_> = clips.filter(|(_, clip)| node_curves(clip).next().is_some()).collect();
    let nodes = clips.first().map_or(0, |(skeleton, _)| skeleton.nodes().len());
    clips.truncate(Match::probed_clips(nodes));
    let poses = clips.iter().flat_map(|&(skeleton, clip)| {
        let mut poser = Poser::new(skeleton, clip);
        probe_times(count, clips.len(), nodes, clip.duration).map(move |time| poser.place(time))
    });
    poses.collect()
}

/// Whether each of the clip's nodes only ever jumps from one pose to the next.
fn only_steps(clip: &Clip) -> bool {
    node_curves(clip).all(|(_, curve)| !curve.moves || curve.interpolation == Interpolation::Step)
}

/// The times of a retargeted clip's keys: those of the source, and frames between any far apart.
pub fn key_times(clip: &Clip) -> Result<Vec<Time>, Error> {
    let mut moving: Vec<&Curve> = node_curves(clip).map(|(_, c)| c).filter(|c| c.moves).collect();
    // Most curves share their times.
    moving.sort_by_key(|curve| curve.times.as_ptr());
    moving.dedup_by_key(|curve| (curve.times.as_ptr(), curve.interpolation));
    let span = clip.first_key.min(clip.duration)..=clip.duration;
    let mut times = vec![*span.start(), *span.end()];
    times.extend(moving.iter().flat_map(|curve| curve.times.iter()).filter(|t| span.contains(t)));
    times.sort();
    times.dedup();

    // Frames on the keys' own grid leave their rate for the bake to find.
    let fits = |frame: &i64| times.iter().all(|time| time.ticks() % frame == 0);
    let own = clip.fps.map(|fps| fps.interval()).filter(|&frame| frame <= Time::hz(20));
    let usual = USUAL_RATES.into_iter().map(Time::hz);
    let frame = usual.chain(own).map(Time::ticks).find(fits);
    let frame = frame.or(own.map(Time::ticks)).unwrap_or(Time::hz(60).ticks());
    let frames = (*span.end() - *span.start()).ticks() / frame;
    limits::check("frames", frames as u64, limits::FRAMES, "split the clip")?;
    let only_steps = only_steps(clip);
    let gaps = times.windows(2).filter(|gap| gap[1] - gap[0] > Time::hz(20) && !only_steps);
    let between = gaps.flat_map(|gap| {
        let [from, to] = [gap[0], gap[1]].map(Time::ticks);
        (from.div_euclid(frame) + 1..=to.div_euclid(frame))
            .map(move |n| Time::from_ticks(n * frame))
    });
    // A jump stays a jump if the moment before it has a key too.
    let jumps = moving.iter().flat_map(|curve| {
        let steps = curve.interpolation == Interpolation::Step;
        let jumps = curve.times.windows(2).filter(move |pair| steps || pair[0] == pair[1]);
        jumps.map(|pair| pair[1] - Time::from_ticks(1))
    });
    let more: Vec<Time> = between.chain(jumps).filter(|time| span.contains(time)).collect();
    times.extend(more);
    times.sort();
    times.dedup();
    Ok(times)
}
