//! A stored graph's states, conditions and layers, as the builder takes them.

use std::ops::Bound;

use crate::asset::{Clip, Library, Rig};
use crate::blob::graph::{self as stored, Condition, Curve, Limit, Mode, Repeat, Subject};
use crate::error::Error;
use crate::machine::{State, When};
use crate::player::{BlendSpace, Fade, Layer, Playback};
use crate::pose::Mask;
use crate::time::{self, Ease, Time, secs};

/// What the runtime finds wrong with one state, for the baker to report at its line.
#[cfg(feature = "writer")]
pub fn check_state(library: &Library, stored: &stored::State) -> Result<(), Error> {
    state(library, stored).map(drop)
}

/// The same for a layer.
#[cfg(feature = "writer")]
pub fn check_layer(rig: &Rig, stored: &stored::Layer) -> Result<(), Error> {
    layer(rig, stored).map(drop)
}

pub(super) fn state(library: &Library, stored: &stored::State) -> Result<State, Error> {
    let play = &stored.play;
    let mut state = match &play.subject {
        Subject::Nothing => State::empty(),
        Subject::Clips(clips) => {
            let choice = |(name, chance): &(String, f32)| {
                Ok((*chance, with_options(of_clip(&library.clip(name)?, play), play)))
            };
            State::random(clips.iter().map(choice).collect::<Result<Vec<_>, Error>>()?)?
        }
        Subject::Matched(name) => State::matching(library.motion_database(name)?),
        Subject::Blend(blend) => State::new(with_options(space(library, blend)?.looped(), play)),
    };
    state.interrupts_itself = stored.interrupts_itself;
    state.holds = stored.holds;
    state.layer_name.clone_from(&stored.layer);
    Ok(state.fade(fade(&stored.fade)?).priority(stored.priority))
}

fn of_clip(clip: &Clip, play: &stored::Play) -> Playback {
    if play.ping_pong { clip.ping_pong() } else { clip.into() }
}

fn with_options(playback: Playback, play: &stored::Play) -> Playback {
    let mut playback = match play.repeat {
        Repeat::AsBaked => playback,
        Repeat::Times(times) => playback.repeat(times),
        Repeat::Forever => playback.repeat(time::Repeat::Forever),
    };
    if let Some(start) = play.start {
        playback = playback.starting_at(duration(start));
    }
    if play.held_on_frames {
        playback = playback.held_on_frames();
    }
    playback.speed(play.speed)
}

fn space(library: &Library, blend: &stored::Blend) -> Result<BlendSpace, Error> {
    let placed = |member: &stored::Member| Ok((member.place, library.clip(&member.clip)?));
    let placed: Vec<_> = blend.members.iter().map(placed).collect::<Result<_, Error>>()?;
    let mut space = match &blend.by[..] {
        [x] => BlendSpace::line(x.as_str(), placed.into_iter().map(|([x, _], clip)| (x, clip)))?,
        [x, y] => BlendSpace::plane([x.as_str(), y.as_str()], placed)?,
        _ => return Err(Error::Invalid("a blend goes by one parameter or by two".into())),
    };
    for (index, member) in blend.members.iter().enumerate() {
        if member.speed != 1.0 {
            space = space.with_speed(index, member.speed)?;
        }
        if !member.in_cycle {
            space = space.outside_cycle(index)?;
        }
    }
    Ok(if blend.paced { space.paced() } else { space })
}

pub(super) fn duration(ticks: i64) -> Time {
    Time::from_ticks(ticks).clamp(Time::ZERO, secs(stored::Graph::LONGEST))
}

pub(super) fn fade(stored: &stored::Fade) -> Result<Fade, Error> {
    let duration = duration(stored.duration);
    let fade = match &stored.curve {
        Curve::Inertial => Fade::inertial(duration),
        Curve::Named(name) => Fade::new(duration, Ease::by_name(name)?),
        Curve::Steps(steps) => Fade::new(duration, Ease::Steps(*steps)),
        &Curve::Bezier([x1, y1, x2, y2]) => Fade::new(duration, Ease::CubicBezier(x1, y1, x2, y2)),
    };
    Ok(if stored.synced { fade.synced() } else { fade })
}

pub(super) fn when(conditions: &[Condition]) -> When {
    let bound = |limit: &Option<Limit>| match *limit {
        Some(Limit { value, is_included: true }) => Bound::Included(value),
        Some(Limit { value, .. }) => Bound::Excluded(value),
        None => Bound::Unbounded,
    };
    let each = conditions.iter().map(|condition| match condition {
        Condition::Number { name, low, high } => When::number(name, (bound(low), bound(high))),
        Condition::Flag { name, on } => When::flag(name, *on),
        Condition::Trigger(name) => When::trigger(name),
        Condition::ExitTime(passes) => When::exit_time(*passes),
        Condition::Phase(share) => When::phase(*share),
        Condition::Window(name) => When::window(name),
    });
    each.fold(When::default(), When::and)
}

pub(super) fn layer(rig: &Rig, stored: &stored::Layer) -> Result<Layer, Error> {
    let mut layer = match stored.mode {
        Mode::Local => Layer::local(),
        Mode::ModelSpace => Layer::model_space(),
        Mode::Additive => Layer::additive(),
    };
    if let Some(stored) = &stored.mask {
        layer = layer.masked(&mask(rig, stored)?);
    }
    Ok(layer.named(&stored.name).weight(stored.weight.value))
}

pub(super) fn mask(rig: &Rig, stored: &stored::Mask) -> Result<Mask, Error> {
    let mut mask = match &stored.root {
        Some(root) => Mask::subtree(rig, root, stored.falloff)?,
        None => Mask::new(rig, 1.0),
    };
    for (root, weight) in &stored.subtrees {
        mask = mask.with_subtree(root, *weight)?;
    }
    for (node, weight) in &stored.nodes {
        mask = mask.with_node(node, *weight)?;
    }
    mask.with_tracks(stored.tracks.iter().map(|(track, weight)| (track.as_str(), *weight)))
}
