//! Finds the states that nothing reaches, and the transitions that can never be taken.

use std::collections::HashMap;

use animbake::stored_graph::{self as stored, Condition, Subject};
use animbake::{Clip, Marker, Time};

use super::logic::implies;
use super::machines::{Written, passes, yields};
use super::scope::Scope;

/// A transition is compared with so many of a state's first ones, which keeps the work linear.
const MOST_RIVALS: usize = 128;

/// Each warning names its line.
pub fn warnings(scope: &Scope, written: &Written, machine: &stored::Machine) -> Vec<String> {
    let names = machine.states.iter().enumerate();
    let mut lint = Lint {
        scope,
        written,
        machine,
        index: names.map(|(index, state)| (state.name.as_str(), index)).collect(),
        own: vec![Vec::new(); machine.states.len()],
        from_any: Vec::new(),
    };
    let mut warnings = Vec::new();
    for (number, at) in written.transitions.iter().enumerate() {
        if let Err(why) = lint.add(number) {
            let remark = format!("the transition to {:?} can never be taken: {why}", at.to.value);
            warnings.push(scope.text.at(at.span.clone(), remark));
        }
    }
    let reached = lint.reached();
    for (((name, own), state), is_reached) in
        written.states.0.iter().zip(&machine.states).zip(reached)
    {
        let mut warn = |what: &str| {
            warnings.push(
                scope.text.at(name.span.clone(), format_args!("the state {:?} {what}", name.value)),
            );
        };
        if !is_reached {
            warn(
                "is never reached; add a transition to it, or `from-code = true` if the game requests it",
            );
        }
        if (own.next.is_some() || own.holds) && passes(scope.library, &state.play).is_none() {
            warn("never ends, so its `next` or `holds` does nothing; add `loop = false`");
        }
    }
    warnings
}

struct Lint<'a> {
    scope: &'a Scope<'a>,
    written: &'a Written<'a>,
    machine: &'a stored::Machine,
    index: HashMap<&'a str, usize>,
    /// The transitions so far that can be taken: out of each state, and out of any.
    own: Vec<Vec<usize>>,
    from_any: Vec<usize>,
}

impl Lint<'_> {
    fn state(&self, name: &str) -> &stored::State {
        &self.machine.states[self.index[name]]
    }

    /// Lists a transition under each state that it can leave, or tells why there is none.
    fn add(&mut self, number: usize) -> Result<(), String> {
        let transition = &self.machine.transitions[number];
        if transition.when.is_empty() {
            return Err("its condition contradicts itself".into());
        }
        if transition.from.is_empty() {
            let next = self.state(&transition.to);
            let mut outcome = Err("no other state yields to it; raise its `priority`".into());
            for state in self
                .machine
                .states
                .iter()
                .filter(|own| yields(own, next))
                .take(MOST_RIVALS + 1)
                .enumerate()
            {
                outcome = if state.0 == MOST_RIVALS {
                    Ok(())
                } else {
                    self.can_leave(state.1, transition)
                };
                if outcome.is_ok() {
                    self.from_any.push(number);
                    break;
                }
            }
            return outcome;
        }
        let mut outcome = None;
        for name in &transition.from {
            let own = self.can_leave(self.state(name), transition);
            self.own[self.index[name.as_str()]].extend(own.is_ok().then_some(number));
            if !matches!(outcome, Some(Ok(()))) {
                outcome = Some(own);
            }
        }
        outcome.unwrap_or(Ok(()))
    }

    fn can_leave(
        &self,
        state: &stored::State,
        transition: &stored::Transition,
    ) -> Result<(), String> {
        let is_late = |condition: &Condition| match condition {
            Condition::ExitTime(exit) => {
                passes(self.scope.library, &state.play).is_some_and(|most| *exit > most as f32)
            }
            _ => false,
        };
        if transition.when[0].iter().any(is_late) {
            return Err(format!("the state {:?} ends before its `exit-time`", state.name));
        }
        if let Some(window) =
            transition.when[0].iter().find_map(|own| self.missed_window(state, own))
        {
            return Err(format!("the state {:?} starts after its window {window:?}", state.name));
        }
        let transitions = &self.machine.transitions;
        let own = self.own[self.index[state.name.as_str()]].iter().take(MOST_RIVALS);
        let any = self.from_any.iter().take(MOST_RIVALS);
        let mut rival = 0;
        for all in &transition.when {
            let wins =
                |earlier: &&usize| transitions[**earlier].when.iter().any(|own| implies(all, own));
            let may_leave =
                |earlier: &&usize| yields(state, self.state(&transitions[**earlier].to));
            match own.clone().find(wins).or_else(|| any.clone().filter(wins).find(may_leave)) {
                Some(earlier) => rival = *earlier,
                None => return Ok(()),
            }
        }
        let line = self.scope.text.line(self.written.transitions[rival].span.clone());
        Err(format!("the one at line {line} always wins; move this above it"))
    }

    /// The window that `condition` waits for, if `state` plays once from beyond it.
    fn missed_window<'c>(
        &self,
        state: &stored::State,
        condition: &'c Condition,
    ) -> Option<&'c str> {
        let (Condition::Window(window), Subject::Clips(clips)) = (condition, &state.play.subject)
        else {
            return None;
        };
        let (library, start) = (self.scope.library, Time::from_ticks(state.play.start?));
        let is_past = |clip: Clip| {
            let windows = clip.events().iter().filter(|own| own.name() == window);
            windows.filter_map(Marker::end).all(|end| end < start)
        };
        let plays_once = state.play.speed > 0.0 && passes(library, &state.play) == Some(1);
        (plays_once && clips.iter().filter_map(|own| library.find_clip(&own.0)).all(is_past))
            .then_some(window)
    }

    fn reached(&self) -> Vec<bool> {
        let machine = self.machine;
        let target = |&number: &usize| self.index[machine.transitions[number].to.as_str()];
        let requested =
            self.written.states.0.iter().enumerate().filter(|(_, (_, own))| own.from_code);
        let mut next: Vec<usize> = requested.map(|(index, _)| index).collect();
        next.push(self.index[machine.start.as_str()]);
        next.extend(self.from_any.iter().map(target));
        let mut reached = vec![false; machine.states.len()];
        while let Some(index) = next.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                let state = &machine.states[index];
                let ends = passes(self.scope.library, &state.play).is_some();
                next.extend(
                    state.successor.as_deref().filter(|_| ends).map(|name| self.index[name]),
                );
                next.extend(self.own[index].iter().map(target));
            }
        }
        reached
    }
}
