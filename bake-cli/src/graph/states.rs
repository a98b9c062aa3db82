//! Checks a graph's states and fades, and puts them in their stored form.

use animbake::stored_graph::{self as stored, Curve, ParameterKind, Repeat, Subject};
use animbake::{Clip, Ease};

use super::forms::{At, Form, Number, Speed, Word};
use super::scope::Scope;
use super::{matching, written};
use crate::Error;
use crate::toml_text::unknown;

/// The `successor` is left for the machine to check.
pub fn state(
    scope: &Scope,
    name: &Word,
    state: &written::State,
    usual_fade: &stored::Fade,
) -> Result<stored::State, Error> {
    let refuse =
        |why: &str| Err(scope.error(name, format_args!("the state {:?} {why}", name.value)));
    let subject = match (&state.clip, &state.random, &state.blend) {
        (None, None, None) if state.matches.is_some() && !state.empty => {
            matching::check_tags(scope, state)?;
            Subject::Matched(matching::database_name(scope.name, name))
        }
        _ if state.matches.is_some() => {
            return refuse("has `match` and also plays something else; remove one");
        }
        (None, None, None) => Subject::Nothing,
        (Some(_), ..) | (_, Some(_), _) | (.., Some(_)) if state.empty => {
            return refuse("is `empty` and also plays something; remove one");
        }
        (Some(clip), None, None) => Subject::Clips(vec![(scope.clip(clip)?.name().into(), 1.0)]),
        (None, Some(choices), None) => Subject::Clips(chances(scope, choices)?),
        (None, None, Some(_)) if state.ping_pong => {
            return refuse("is a blend, which cannot `ping-pong`");
        }
        (None, None, Some(own)) => Subject::Blend(blend(scope, own)?),
        _ => return refuse("may have only one of `clip`, `random` and `blend`"),
    };
    let there_and_back = 1 + u32::from(state.ping_pong);
    let repeat = match (state.looping, state.repeat.as_deref()) {
        (Some(true), Some(_)) => return refuse("has both `loop` and `repeat`; remove one"),
        (_, Some(0)) => return refuse("has `repeat = 0`; it must play once at least"),
        (_, Some(&times)) => Repeat::Times(times.saturating_mul(there_and_back)),
        (Some(true), None) => Repeat::Forever,
        (Some(false), None) => Repeat::Times(there_and_back),
        (None, None) => Repeat::AsBaked,
    };
    if state.holds && state.next.is_some() {
        return refuse("both `holds` and has a `next`; remove one");
    }
    let play = stored::Play {
        subject,
        repeat,
        ping_pong: state.ping_pong,
        speed: state.speed.map_or(1.0, Speed::get),
        start: state.start_at.map(|start| start.ticks()),
        held_on_frames: state.stop_motion,
    };
    // A crossfade would leave a matched character's feet half in each pose.
    let inertial = stored::Fade { curve: Curve::Inertial, ..usual_fade.clone() };
    let usual_fade = if state.matches.is_some() { &inertial } else { usual_fade };
    let stored = stored::State {
        name: name.value.clone(),
        play,
        layer: state.layer.as_deref().cloned(),
        fade: fade_or(scope, state.fade.as_ref(), usual_fade)?,
        priority: state.priority,
        interrupts_itself: state.interrupts_itself,
        holds: state.holds,
        successor: None,
    };
    match stored::check_state(scope.library, &stored) {
        Ok(()) => Ok(stored),
        Err(cause) => {
            Err(scope.error(name, format_args!("in the state {:?}, {cause}", name.value)))
        }
    }
}

fn chances(scope: &Scope, choices: &written::Choices) -> Result<Vec<(String, f32)>, Error> {
    let choice = |word, chance| Ok((scope.clip(word)?.name().to_owned(), chance));
    match &choices.value {
        Form::Short(clips) => clips.iter().map(|clip| choice(clip, 1.0)).collect(),
        Form::Long(table) => {
            table.0.iter().map(|(clip, chance)| choice(clip, chance.get())).collect()
        }
    }
}

fn blend(scope: &Scope, blend: &At<written::Blend>) -> Result<stored::Blend, Error> {
    let by = &blend.by.0;
    if !matches!(&by[..], [_]) && !matches!(&by[..], [x, y] if x.value != y.value) {
        return Err(scope.error(blend, "a blend goes by one number, or by a list of two"));
    }
    for name in by {
        let kind = scope.parameter(name).map_err(|why| scope.error(name, why))?;
        if !matches!(kind, ParameterKind::Number { .. }) {
            let cause = format_args!("{:?} is no number, so nothing can blend by it", name.value);
            return Err(scope.error(name, cause));
        }
    }
    let members: Result<Vec<_>, Error> = match &blend.clips {
        Form::Short(_) if by.len() > 1 => {
            return Err(
                scope.error(blend, "give each clip a place, as in `clips = { walk = [0, 1] }`")
            );
        }
        Form::Short(gaits) => by_ground_speed(scope, gaits),
        Form::Long(table) => {
            table.0.iter().map(|(key, own)| member(scope, key, own, by.len())).collect()
        }
    };
    let members = members?;
    // A long idle in the cycle would slow the feet of a walk.
    let has_gaits = members.iter().any(|own| own.clip.ground_speed() > 0.0);
    let stored = members.iter().map(|Member { clip, place, speed, in_cycle }| stored::Member {
        clip: clip.name().into(),
        place: *place,
        speed: *speed,
        in_cycle: in_cycle.unwrap_or(!has_gaits || clip.ground_speed() > 0.0 || *place != [0.0; 2]),
    });
    Ok(stored::Blend {
        by: by.iter().map(|name| name.value.clone()).collect(),
        members: stored.collect(),
        paced: blend.paced.unwrap_or(matches!(blend.clips, Form::Short(_))),
    })
}

struct Member {
    clip: Clip,
    place: [f32; 2],
    speed: f32,
    in_cycle: Option<bool>,
}

fn by_ground_speed(scope: &Scope, gaits: &[Word]) -> Result<Vec<Member>, Error> {
    let mut standing = None;
    let member = |word| {
        let clip = scope.clip(word)?;
        if let Some(other) = (clip.ground_speed() == 0.0).then(|| standing.replace(word)).flatten()
        {
            return Err(scope.error(word, format_args!(
                "neither {:?} nor {:?} has a ground speed; bake the gaits with `root-motion` or \
                 `foot-contacts`, or give each its place, as in `clips = {{ idle = 0, walk = 1.2 }}`",
                other.value, word.value
            )));
        }
        Ok(Member { place: [clip.ground_speed(), 0.0], clip, speed: 1.0, in_cycle: None })
    };
    gaits.iter().map(member).collect()
}

fn member(
    scope: &Scope,
    key: &Word,
    member: &written::AnyMember,
    axes: usize,
) -> Result<Member, Error> {
    let (at, table) = match member {
        Form::Short(at) => (at, None),
        Form::Long(table) => (&table.at, Some(table)),
    };
    let numbers: &[Number] = match at {
        Form::Short(number) => std::slice::from_ref(number),
        Form::Long(numbers) => numbers,
    };
    if numbers.len() != axes {
        let cause =
            format_args!("the place of {:?} needs a number for each parameter in `by`", key.value);
        return Err(scope.error(key, cause));
    }
    Ok(Member {
        clip: scope.clip(table.and_then(|own| own.clip.as_ref()).unwrap_or(key))?,
        place: [0, 1].map(|axis| numbers.get(axis).map_or(0.0, |own| own.get())),
        speed: table.and_then(|own| own.speed).map_or(1.0, Speed::get),
        in_cycle: table.and_then(|own| own.in_cycle),
    })
}

pub fn crossfade(duration: i64) -> stored::Fade {
    stored::Fade { duration, curve: Curve::Named("Linear".into()), synced: false }
}

pub fn fade_or(
    scope: &Scope,
    own: Option<&written::AnyFade>,
    usual: &stored::Fade,
) -> Result<stored::Fade, Error> {
    own.map_or_else(|| Ok(usual.clone()), |own| fade(scope, own))
}

pub fn fade(scope: &Scope, fade: &written::AnyFade) -> Result<stored::Fade, Error> {
    let table = match &fade.value {
        Form::Short(seconds) => return Ok(crossfade(seconds.ticks())),
        Form::Long(table) => table,
    };
    let plain = stored::Fade { synced: table.sync, ..crossfade(table.time.ticks()) };
    let curve = match &table.ease {
        None if table.inertial => Curve::Inertial,
        None => return Ok(plain),
        Some(ease) if table.inertial => {
            return Err(scope.error(ease, "an inertial fade takes no `ease`"));
        }
        Some(ease) => match &ease.value {
            Form::Long(own) => Curve::Steps(own.steps),
            Form::Short(Form::Long(numbers)) => Curve::Bezier(numbers.map(Number::get)),
            Form::Short(Form::Short(name)) => {
                named_ease(name).map_err(|why| scope.error(ease, why))?
            }
        },
    };
    Ok(stored::Fade { curve, ..plain })
}

/// "in-out-sine", "InOutSine" and "easeInOutSine" are all one.
fn named_ease(written: &str) -> Result<Curve, String> {
    let letters: String = written.chars().filter(char::is_ascii_alphabetic).collect();
    let letters = letters.to_lowercase();
    let wanted = letters.strip_prefix("ease").unwrap_or(&letters);
    let names = || Ease::BY_NAME.iter().map(|(name, _)| *name);
    let found = names().find(|name| name.eq_ignore_ascii_case(wanted));
    found.map(|name| Curve::Named(name.into())).ok_or_else(|| {
        let spelt: Vec<String> = names().map(hyphenated).collect();
        unknown("ease", written, spelt.iter().map(String::as_str))
    })
}

pub fn hyphenated(name: &str) -> String {
    let apart = |letter: char| {
        letter.is_uppercase().then_some('-').into_iter().chain(letter.to_lowercase())
    };
    name.chars().flat_map(apart).skip(1).collect()
}
