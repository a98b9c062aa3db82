//! Advances a machine and its player together.

use super::graph::Transition;
use super::{Machine, MachineEvent, StateEvent, StateEventKind};
use crate::asset::Stride;
use crate::time::{Clock, Length};
use crate::{Player, RootDelta, Time};

/// How often one step may stop to change state. The rest of its time goes to the last state.
const MOST_STOPS: usize = 64;

impl Machine {
    /// Advances this machine and `player` by `span` with no ECS, as [`Player::step`] does.
    ///
    /// A player of another rig plays on unchanged.
    pub fn step(
        &mut self,
        player: &mut Player,
        span: Time,
        mut on_event: impl FnMut(MachineEvent),
    ) -> RootDelta {
        self.advance(player, span, true, &mut on_event).into()
    }

    /// Stops at each moment where the state could change, so that the time left over carries on.
    #[inline]
    pub(crate) fn advance(
        &mut self,
        player: &mut Player,
        span: Time,
        travels: bool,
        emit: &mut impl FnMut(MachineEvent),
    ) -> Stride {
        self.show(player, emit);
        if span <= Time::ZERO || player.is_paused() {
            return player.advance(span, travels, &mut |event| emit(MachineEvent::Clip(event)));
        }
        self.settle(player, emit);
        let (mut left, mut stride, mut stops) = (span, Stride::default(), 0);
        while left > Time::ZERO {
            let stop =
                self.next_stop(player, left).filter(|&stop| stop <= left && stops < MOST_STOPS);
            let part = stop.unwrap_or(left);
            let moved = match !travels && player.glide(part) {
                true => Stride::default(),
                false => {
                    player.advance(part, travels, &mut |event| emit(MachineEvent::Clip(event)))
                }
            };
            stride = if stops == 0 { moved } else { stride.then(moved) };
            self.buffered = self.buffered.map(|(next, patience)| (next, patience - part));
            self.buffered.take_if(|(_, patience)| *patience < Time::ZERO);
            if stop.is_some() {
                self.settle(player, emit);
            }
            (left, stops) = (left - part, stops + 1);
        }
        stride
    }

    #[inline]
    fn clock<'a>(&self, player: &'a Player) -> Option<(&'a Clock, Length)> {
        player.clock(self.graph.nodes[self.current].state.layer)
    }

    /// How long until the current state ends or comes to an exit time, if that is within `span`.
    #[inline]
    fn next_stop(&self, player: &Player, span: Time) -> Option<Time> {
        let (clock, length) = self.clock(player)?;
        let exit_times =
            self.graph.nodes[self.current].transitions.iter().filter_map(|t| t.when.exit_time);
        let exits = exit_times.map(|passes| clock.after(passes, length));
        let finish = clock.finish(length).filter(|_| clock.fresh || !clock.is_finished(length));
        let goals = exits.filter(|&goal| !clock.has_reached(goal)).chain(finish);
        // Looking at where the span leads spares nearly every step the long division in `span_to`.
        let mut later = *clock;
        later.playhead.advance(span);
        // A tick at least, so that even a clip of no length is played and finishes.
        goals
            .filter(|&goal| later.has_reached(goal))
            .filter_map(|goal| clock.playhead.span_to(goal))
            .min()
            .map(|span| span.max(Time::from_ticks(1)))
    }

    /// Makes the changes that are due at this moment: a one-shot's end, and one other at most.
    #[inline]
    fn settle(&mut self, player: &mut Player, emit: &mut impl FnMut(MachineEvent)) {
        if self.take_request_or_transition(player, emit) {
            return;
        }
        if self
            .clock(player)
            .is_some_and(|(clock, length)| clock.is_finished(length) && !clock.fresh)
        {
            let nodes = &self.graph.nodes;
            let successor = nodes[self.current]
                .successor
                .filter(|&next| self.all_hold(&nodes[next].can_enter, next));
            let next = successor.unwrap_or(self.graph.keys.default);
            // A default state that has ended holds its last frame, unless it names itself.
            if successor.is_some() || next != self.current {
                self.enter(next);
                self.show(player, emit);
                self.take_request_or_transition(player, emit);
            }
        }
    }

    #[inline]
    fn take_request_or_transition(
        &mut self,
        player: &mut Player,
        emit: &mut impl FnMut(MachineEvent),
    ) -> bool {
        let next = match self.buffered {
            Some((next, _)) if self.allows(next).is_ok() => self.buffered.take().map(|_| next),
            _ => self.graph.nodes[self.current]
                .transitions
                .iter()
                .find(|t| self.is_due(t, player))
                .map(|t| t.to),
        };
        if let Some(next) = next {
            self.enter(next);
            self.show(player, emit);
        }
        next.is_some()
    }

    #[inline]
    fn is_due(&self, Transition { to, when, from_any }: &Transition, player: &Player) -> bool {
        let holds = |&(parameter, above, limit): &(usize, bool, f32)| match above {
            true => player.parameter(parameter) > limit,
            false => player.parameter(parameter) < limit,
        };
        let played = |passes| {
            self.clock(player)
                .is_none_or(|(clock, length)| clock.has_reached(clock.after(passes, length)))
        };
        when.limits.iter().all(holds)
            && when.exit_time.is_none_or(played)
            && if *from_any { self.allows(*to) } else { self.rules_allow(*to) }.is_ok()
    }

    /// Gives the player each state that was entered, and reports it.
    #[inline]
    fn show(&mut self, player: &mut Player, emit: &mut impl FnMut(MachineEvent)) {
        if !self.entered.is_empty() {
            self.entered
                .take()
                .into_iter()
                .for_each(|next| self.show_one(next as usize, player, emit));
        }
    }

    fn show_one(&mut self, next: usize, player: &mut Player, emit: &mut impl FnMut(MachineEvent)) {
        let event = |kind, state| {
            MachineEvent::State(StateEvent { kind, keys: self.graph.keys.clone(), state })
        };
        let (state, previous) = (&self.graph.nodes[next].state, self.shown.replace(next));
        let previous_layer = previous.map(|previous| self.graph.nodes[previous].state.layer);
        previous.into_iter().for_each(|state| emit(event(StateEventKind::Exit, state)));
        emit(event(StateEventKind::Enter, next));

        self.add_layers(player);
        // The builder checked layers and clips, so only a player of another rig is refused.
        if let Some(layer) = previous_layer.filter(|&layer| layer != 0 && layer != state.layer) {
            let _ = player.stop_layer(layer, state.fade);
        }
        // A loop that played on beneath another layer goes on, as does a new player's first state.
        let goes_on = previous_layer.is_none_or(|layer| layer != 0 && state.playback.is_endless());
        if !(goes_on && state.layer == 0 && player.is_on(&state.playback)) {
            let _ = player.fade_layer(state.layer, state.playback.clone(), state.fade);
        }
    }

    pub(super) fn add_layers(&self, player: &mut Player) {
        for layer in self.graph.layers.iter().skip(player.upper_layers()) {
            let _ = player.add_layer(layer.clone());
        }
    }
}
