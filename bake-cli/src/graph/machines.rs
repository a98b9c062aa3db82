//! Checks one layer's machine, and puts it in its stored form.

use std::collections::{HashMap, HashSet};

use animbake::Library;
use animbake::stored_graph::{self as stored, Condition, Repeat, Subject};

use super::forms::{At, Named, Word, Words};
use super::scope::{ANY, Scope, unknown};
use super::{condition, states, written};
use crate::Error;

/// The keys that the top of a file and a layer have in common.
pub struct Written<'a> {
    pub layer: Option<&'a str>,
    pub start: &'a Word,
    pub states: &'a Named<written::State>,
    pub transitions: &'a [At<written::Transition>],
    pub fades: &'a [At<written::PairFade>],
}

/// `links` counts those of all the graph's machines.
pub fn machine(
    scope: &Scope,
    written: &Written,
    usual_fade: &stored::Fade,
    links: &mut usize,
) -> Result<stored::Machine, Error> {
    let layer = written.layer;
    let start = scope.state(layer, written.start)?;
    let state = |(name, own): &(Word, written::State)| {
        let mut state = states::state(scope, name, own, usual_fade)?;
        state.successor = own.next.as_ref().map(|next| scope.state(layer, next)).transpose()?;
        let is_start = state.name == start;
        if state.play.subject == Subject::Nothing && layer.is_none() && (is_start || !own.empty) {
            let cause = "plays nothing; give it a `clip`, a `blend` or a `random`";
            return Err(scope.error(name, format_args!("the state {:?} {cause}", name.value)));
        }
        if let Some(word) = own.layer.as_ref().filter(|_| is_start || layer.is_some()) {
            let cause = "a start state, and a layer's own states, cannot play on another layer";
            return Err(scope.error(word, cause));
        }
        if is_start {
            return_to_itself(&mut state);
        }
        Ok(state)
    };
    let states: Vec<_> = written.states.0.iter().map(state).collect::<Result<_, _>>()?;
    let by_name = states.iter().map(|state| (state.name.as_str(), state)).collect();
    let machine = Machine { scope, layer, states: &states, by_name };

    let mut count = |span: &std::ops::Range<usize>, more: usize| {
        *links = links.saturating_add(more);
        let at = At { value: (), span: span.clone() };
        let what = "conditions and fades, counted for each state that has them";
        scope.limit(&at, what, *links, stored::Graph::MOST_LINKS)
    };
    let mut transitions = Vec::new();
    for own in written.transitions {
        let transition = machine.transition(own)?;
        // One that can never hold has no links, but its list of states took as long to make.
        count(&own.span, transition.links().max(transition.from.len()))?;
        transitions.push(transition);
    }
    let mut fades = Vec::new();
    for own in written.fades {
        let fade = machine.pair_fade(own)?;
        count(&own.span, fade.links())?;
        fades.push(fade);
    }
    Ok(stored::Machine { layer: layer.map(String::from), start, states, transitions, fades })
}

/// A one-shot returns to the start state. So that state plays on, unless the file says how it ends.
fn return_to_itself(state: &mut stored::State) {
    let is_silent =
        state.play.repeat == Repeat::AsBaked && !state.holds && state.successor.is_none();
    match &state.play.subject {
        Subject::Clips(clips) if is_silent && clips.len() == 1 => {
            state.play.repeat = Repeat::Forever
        }
        Subject::Clips(_) if is_silent => {
            state.play.repeat = Repeat::Times(1 + u32::from(state.play.ping_pong));
            state.successor = Some(state.name.clone());
        }
        _ => {}
    }
}

struct Machine<'a> {
    scope: &'a Scope<'a>,
    layer: Option<&'a str>,
    states: &'a [stored::State],
    by_name: HashMap<&'a str, &'a stored::State>,
}

impl Machine<'_> {
    fn transition(&self, written: &At<written::Transition>) -> Result<stored::Transition, Error> {
        let scope = self.scope;
        let to = scope.state(self.layer, &written.to)?;
        let mut when = match &written.when {
            Some(text) => condition::parse(text, &|name| scope.parameter(name))
                .map_err(|why| scope.error(text, why))?,
            None => vec![Vec::new()],
        };
        let mut of_time = Vec::new();
        of_time.extend(written.exit_time.map(|passes| Condition::ExitTime(passes.get())));
        of_time.extend(written.phase.map(|share| Condition::Phase(share.get())));
        of_time.extend(written.window.as_deref().cloned().map(Condition::Window));
        let from = self.sources(written, &to)?;
        if of_time.is_empty() && written.when.is_none() {
            of_time.push(Condition::ExitTime(self.passes_to_end(written, &from, &to)? as f32));
        }
        when.iter_mut().for_each(|all| all.extend_from_slice(&of_time));
        let fade = written.fade.as_ref().map(|own| states::fade(scope, own)).transpose()?;
        Ok(stored::Transition { from, to, when, fade })
    }

    /// A loop ends after each pass.
    fn passes_to_end(
        &self,
        written: &At<written::Transition>,
        from: &[String],
        to: &str,
    ) -> Result<u32, Error> {
        let any = self.states.iter().filter(|own| from.is_empty() && own.name != to);
        let states = from.iter().map(|name| self.by_name[name.as_str()]).chain(any);
        let mut ends =
            states.map(|own| (&own.name, passes(self.scope.library, &own.play).unwrap_or(1)));
        let Some((first, count)) = ends.next() else { return Ok(1) };
        ends.find(|other| other.1 != count).map_or(Ok(count), |(other, _)| {
            let cause = "play a different number of times; give each a transition of its own";
            Err(self.scope.error(written, format_args!("{first:?} and {other:?} {cause}")))
        })
    }

    /// Empty for any state.
    fn sources(&self, written: &At<written::Transition>, to: &str) -> Result<Vec<String>, Error> {
        let scope = self.scope;
        let window = written.window.as_ref();
        let is_any = |word: &Word| [ANY, "*"].contains(&word.as_str());
        let named = Words(written.from.0.iter().filter(|word| !is_any(word)).cloned().collect());
        let is_any = named.0.len() < written.from.0.len();
        let named = scope.states_of(self.layer, &named)?;
        let except: HashSet<&str> =
            scope.states_of(self.layer, &written.except)?.into_iter().collect();
        let mut states: Vec<&stored::State>;
        if is_any {
            let has_window = |state: &&stored::State| {
                window.is_none_or(|own| self.check_window(state, own).is_ok())
            };
            if let Some(window) = window.filter(|_| !self.states.iter().any(|own| has_window(&own)))
            {
                let clips: Vec<_> = scope.library.clips().collect();
                let names = clips.iter().flat_map(windows).filter(|name| *name != window.value);
                return Err(scope.error(window, unknown("window of a state's clip", window, names)));
            }
            if except.is_empty() {
                return Ok(Vec::new());
            }
            let next = self.by_name[to];
            states =
                self.states.iter().filter(|own| yields(own, next)).filter(has_window).collect();
        } else {
            states = named.iter().map(|own| self.by_name[own]).collect();
            // A group shares a way to one of its members, which need not restart that one.
            if written.from.0.iter().all(|word| word.value != to) {
                states.retain(|state| state.name != to);
            }
        }
        states.retain(|state| !except.contains(state.name.as_str()));
        if states.is_empty() {
            return Err(scope.error(
                written,
                "this transition leaves no state; see to its `from` and `except`",
            ));
        }
        if let Some(window) = window {
            states.iter().try_for_each(|state| {
                self.check_window(state, window).map_err(|clip| self.no_window(state, window, clip))
            })?;
        }
        Ok(states.iter().map(|state| state.name.clone()).collect())
    }

    /// The error is the clip that lacks it, if the state plays any alone.
    fn check_window(
        &self,
        state: &stored::State,
        window: &Word,
    ) -> Result<(), Option<animbake::Clip>> {
        let Subject::Clips(clips) = &state.play.subject else { return Err(None) };
        let mut clips = clips.iter().filter_map(|(name, _)| self.scope.library.find_clip(name));
        clips
            .find(|clip| windows(clip).all(|name| name != window.value))
            .map_or(Ok(()), |clip| Err(Some(clip)))
    }

    fn no_window(
        &self,
        state: &stored::State,
        window: &Word,
        clip: Option<animbake::Clip>,
    ) -> Error {
        let cause = match &clip {
            Some(clip) => format!(
                "in the clip {:?}, {}",
                clip.name(),
                unknown("window", window, windows(clip))
            ),
            None => format!(
                "the state {:?} plays no single clip, so it has no window {:?}",
                state.name, window.value
            ),
        };
        self.scope.error(window, cause)
    }

    fn pair_fade(&self, written: &written::PairFade) -> Result<stored::PairFade, Error> {
        let listed = |words| {
            Ok::<_, Error>(
                self.scope.states_of(self.layer, words)?.into_iter().map(String::from).collect(),
            )
        };
        let fade = states::fade(self.scope, &written.fade)?;
        Ok(stored::PairFade { from: listed(&written.from)?, to: listed(&written.to)?, fade })
    }
}

fn windows(clip: &animbake::Clip) -> impl Iterator<Item = &str> {
    clip.events().iter().filter(|marker| marker.end().is_some()).map(|marker| marker.name())
}

/// Whether a transition from any state may lead from `state` to `next`.
pub fn yields(state: &stored::State, next: &stored::State) -> bool {
    state.name != next.name && (state.priority == 0 || next.priority > state.priority)
}

/// The most passes that it plays, or `None` if it never ends.
pub fn passes(library: &Library, play: &stored::Play) -> Option<u32> {
    let Subject::Clips(clips) = &play.subject else {
        return if let (Subject::Blend(_), Repeat::Times(times)) = (&play.subject, &play.repeat) {
            Some(*times)
        } else {
            None
        };
    };
    let loops =
        |(name, _): &(String, f32)| library.find_clip(name).is_some_and(|own| own.is_looping());
    match play.repeat {
        Repeat::Times(times) => Some(times),
        Repeat::AsBaked if !play.ping_pong && !clips.iter().all(loops) => Some(1),
        _ => None,
    }
}
