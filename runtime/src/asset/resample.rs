//! Bakes a clip again, frame by frame, for the rig that a transfer leads to.

use super::blocks::Block;
use super::decode::baked_frame;
use super::probes::{self, animates};
use super::routes::Route;
use super::{Clip, Rig};
use crate::blob::schema::{Gait, Marks, Report, Steps, Travel};
use crate::blob::write::{self, Channel, Track};
use crate::blob::{Blob, Storage, owned};
use crate::error::Error;
use crate::math::{Transform, quat, vec3};
use crate::retarget::{self, BodyPart, DVec3, Feet, Local, NodeTracks, Transfer};
use crate::time::Time;

/// Values that differ by less than this share of their size differ only by rounding.
const ROUNDING: f32 = 1e-5;
/// Two components of a rotation share a word, each within 0.004° of its value.
const ROTATION_LEVELS: f32 = ((1 << 15) - 1) as f32;

/// A blob of the rig `to`, with `clip` as its one clip. `cells` say where its floats go.
pub(super) fn blob(
    clip: &Clip,
    to: &Rig,
    transfer: &Transfer,
    cells: &[Option<Route>],
) -> Result<Blob, Error> {
    let overflow = || {
        let name = clip.name();
        Error::Invalid(format!("the clip {name:?} overflows on the other rig; check its scales"))
    };
    let mut tracks = node_tracks(clip, to, transfer).ok_or_else(overflow)?;
    tracks.extend(float_tracks(clip, to, cells));

    let carried = |vector| (transfer.facing() * DVec3::from(vector) * transfer.scale).to_f32();
    let (sections, index) = (clip.blob().sections(), clip.index());
    let mut travel = sections.travels.get(index).map(owned::<Travel>).unwrap_or_default();
    travel.node = carrier(transfer, travel.node as usize) as u32;
    for frame in &mut travel.frames {
        let moved = carried(vec3::xyz(*frame));
        frame[..3].copy_from_slice(&moved);
    }
    let [x, z] = sections.gaits.get(index).map(owned::<Gait>).unwrap_or_default().velocity;
    let [x, _, z] = carried([x, 0.0, z]);

    let resampled = write::Clip {
        name: clip.name().into(),
        duration: clip.duration(),
        interval: Time::from_ticks(clip.timing().interval as i64),
        frames: clip.frame_count() as u32,
        looping: clip.is_looping(),
        additive: clip.is_additive(),
        tracks,
        marks: sections.marks.get(index).map(owned::<Marks>).unwrap_or_default(),
        travel,
        report: Report {
            tolerance: clip.tolerance() * transfer.scale as f32,
            error: clip.error() * transfer.scale as f32,
        },
        gait: Gait { velocity: [x, z] },
    };
    let bytes = write::blob(to.stored(), &[resampled])?;
    // Nothing else can be wrong with what was just written.
    Blob::load(Storage::new(bytes)).map_err(|_| overflow())
}

/// The character's node that root motion is said to come from, when the source's is `node`.
fn carrier(transfer: &Transfer, node: usize) -> usize {
    let follower = transfer.links.iter().find(|link| link.follows.is_some_and(|it| it.to == node));
    let hips = transfer.character.humanoid.node(BodyPart::Hips);
    follower.map(|link| link.node).or(hips).unwrap_or(0)
}

/// `None` if a pose overflows.
fn node_tracks(clip: &Clip, to: &Rig, transfer: &Transfer) -> Option<Vec<Track>> {
    let from = clip.own_rig();
    let times = key_times(clip);
    let place = |frame| times.partition_point(|&time| time < clip.frame_time(frame));
    let frames: Vec<usize> = (0..clip.frame_count()).map(place).collect();
    let travel = times.iter().map(|time| clip.root_motion_at(time.ticks()));
    let travel =
        travel.map(|at| [at.offset[0], at.offset[1], at.offset[2], at.yaw].map(|v| v as f32));
    let travel: Vec<[f32; 4]> = travel.collect();

    // An additive clip is played on the rest pose, and what that pose becomes is taken away again.
    let is_additive = clip.is_additive();
    let feet = if is_additive { Feet::Free } else { Feet::Planted(&travel) };
    let source_at = |key: usize| {
        let locals = probes::locals(clip, times[key]).into_iter().enumerate();
        let on_rest =
            |(node, local)| if is_additive { added(&from.rest(node), &local) } else { local };
        locals.map(on_rest).map(Local::from).collect()
    };
    let mut tracks = retarget::tracks(transfer, &times, feet, source_at)?;
    if is_additive {
        let at_rest = |_| transfer.source.skeleton.rest.clone();
        let bases = retarget::tracks(transfer, &[Time::ZERO], Feet::Free, at_rest)?;
        let pairs = tracks.into_iter().zip(&bases).enumerate();
        tracks = pairs.map(|(node, (own, base))| deltas(own, base, to.rest(node))).collect();
    }

    // A layer must still show what is below it wherever the clip moves nothing.
    let is_driven = transfer.source.skeleton.subtrees(|node| animates(clip, node).contains(&true));
    let mut keyed: Vec<Option<[bool; 3]>> = vec![None; to.node_count()];
    for link in &transfer.links {
        let is_carried = link.parent.is_some_and(|it| keyed[transfer.links[it].node].is_some());
        let partner = link.follows.map(|blend| blend.to);
        let is_moved = is_carried || partner.is_some_and(|partner| is_driven[partner]);
        keyed[link.node] = is_moved.then(|| partner.map_or([false; 3], |it| animates(clip, it)));
    }
    // What follows nothing may still be turned from how it rests to its neutral pose.
    let mut is_link = vec![false; to.node_count()];
    transfer.links.iter().for_each(|link| is_link[link.node] = true);
    let is_under_moved = transfer.character.skeleton.subtrees(|node| keyed[node].is_some());

    let of_node = |(node, own): (usize, NodeTracks)| {
        let is_held = !is_link[node] && is_under_moved[node];
        let Some([turns, slides, grows]) = keyed[node].or(is_held.then_some([false; 3])) else {
            return [Track::Absent, Track::Absent, Track::Absent];
        };
        let neutral = if is_additive { Transform::IDENTITY } else { to.rest(node) };
        let first = own.rotation.first().unwrap_or(neutral.rotation);
        let sign = quat::dot(first, neutral.rotation).signum();
        let rotation = own.rotation.map(|rotation| quat::scale(rotation, sign));
        [
            stored(own.translation, &frames, neutral.translation, slides, Channel::Raw),
            stored(rotation, &frames, neutral.rotation, turns, quantised),
            stored(own.scale, &frames, neutral.scale, grows, Channel::Raw),
        ]
    };
    Some(tracks.into_iter().enumerate().flat_map(of_node).collect())
}

/// The frames, and each jump of a node with the tick before it.
fn key_times(clip: &Clip) -> Vec<Time> {
    let first_float = clip.own_rig().layout().float_cell(0);
    let stepped = clip.plan().stepped.iter().filter(|track| track.cell < first_float);
    let jumps = stepped.flat_map(|track| &track.steps.times);
    let jumps = jumps.filter(|ticks| (1..=clip.duration().ticks()).contains(ticks));
    let mut times: Vec<Time> = jumps.flat_map(|&at| [at - 1, at]).map(Time::from_ticks).collect();
    times.extend((0..clip.frame_count()).map(|frame| clip.frame_time(frame)));
    times.sort();
    times.dedup();
    times
}

/// Morph weights and named tracks, whose values stay as they are.
fn float_tracks(clip: &Clip, to: &Rig, cells: &[Option<Route>]) -> Vec<Track> {
    let from = clip.own_rig().layout();
    let floats = from.float_cell(0)..from.float_cell(from.floats);
    let at_frame = |frame: usize| {
        let pose = baked_frame(clip, frame, clip.frame_time(frame).ticks());
        Block::quads(&pose).as_flattened()[floats.clone()].to_vec()
    };
    let frames = if floats.is_empty() { 0 } else { clip.frame_count() };
    let frames: Vec<Vec<f32>> = (0..frames).map(at_frame).collect();

    let mut tracks = vec![Track::Absent; to.layout().floats];
    for (float, cell) in floats.clone().enumerate() {
        let is_animated = clip.plan().animated.contains(cell);
        let Some(route) = cells[cell].filter(|_| is_animated) else { continue };
        let values = frames.iter().map(|frame| frame[float]).collect();
        tracks[route.cell - to.layout().float_cell(0)] =
            match clip.plan().stepped.iter().find(|track| track.cell == cell) {
                Some(track) => Track::Stepped(Steps::clone(&track.steps)),
                None => Track::Channels(vec![channel(values, 0.0, Channel::Raw)]),
            };
    }
    tracks
}

/// `frames` has the index of each frame's value.
fn stored<const N: usize>(
    track: retarget::Track<N>,
    frames: &[usize],
    neutral: [f32; N],
    is_animated: bool,
    moving: fn(Vec<f32>) -> Channel,
) -> Track {
    let values: Vec<[f32; N]> = match track {
        retarget::Track::Absent => vec![neutral],
        retarget::Track::Constant(value) => vec![value],
        retarget::Track::Moving(values) => frames.iter().map(|&key| values[key]).collect(),
        retarget::Track::Steps(steps) => {
            let times = steps.iter().map(|(time, _)| time.ticks()).collect();
            let values = steps.iter().flat_map(|(_, value)| *value).collect();
            return Track::Stepped(Steps { times, values });
        }
    };
    let noise = ROUNDING * values.as_flattened().iter().fold(0.0, |most, v| v.abs().max(most));
    let is_neutral = |value: &[f32; N]| (0..N).all(|i| (value[i] - neutral[i]).abs() <= noise);
    if values.iter().all(is_neutral) {
        return if is_animated { Track::Neutral } else { Track::Absent };
    }
    let component =
        |i: usize| channel(values.iter().map(|value| value[i]).collect(), noise, moving);
    Track::Channels((0..N).map(component).collect())
}

fn channel(values: Vec<f32>, noise: f32, moving: fn(Vec<f32>) -> Channel) -> Channel {
    match values.iter().all(|value| (value - values[0]).abs() <= noise) {
        true => Channel::Constant(values[0]),
        false => moving(values),
    }
}

fn quantised(values: Vec<f32>) -> Channel {
    let base = values.iter().copied().fold(f32::INFINITY, f32::min);
    let step = (values.iter().copied().fold(base, f32::max) - base) / ROTATION_LEVELS;
    let levels = values.iter().map(|value| ((value - base) / step + 0.5) as u32).collect();
    Channel::Packed { base, step, levels }
}

/// What an additive layer makes of `base`.
fn added(base: &Transform, delta: &Transform) -> Transform {
    Transform {
        translation: vec3::add(base.translation, delta.translation),
        rotation: quat::mul(base.rotation, delta.rotation),
        scale: vec3::mul(base.scale, delta.scale),
    }
}

/// The deltas that an additive layer needs to make `own` of `base`.
fn deltas(own: NodeTracks, base: &NodeTracks, rest: Transform) -> NodeTracks {
    let translation = base.translation.first().unwrap_or(rest.translation);
    let back = quat::inverse(base.rotation.first().unwrap_or(rest.rotation));
    let scale = base.scale.first().unwrap_or(rest.scale);
    let ratio = |own: [f32; 3], i: usize| if scale[i] == 0.0 { 1.0 } else { own[i] / scale[i] };
    NodeTracks {
        translation: own.translation.map(|own| vec3::sub(own, translation)),
        rotation: own.rotation.map(|own| quat::mul(back, own)),
        scale: own.scale.map(|own| [0, 1, 2].map(|i| ratio(own, i))),
    }
}
