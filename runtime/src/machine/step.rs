//! Advances a machine and its player together.

use arrayvec::ArrayVec;

use super::graph::Transition;
use super::notes::Cause;
use super::when::Progress;
use super::{Machine, MachineEvent, State, StateEvent, StateEventKind};
use crate::asset::RootDelta;
use crate::panics;
use crate::player::{ClipEvent, ClipEventKind, Fade, Look, Player, RootMotionSum, Subject};
use crate::time::Time;

/// How often one step may stop to change state. The rest of its time goes to the last state.
const MOST_STOPS: usize = 64;
/// Through how many states it may pass at one moment.
const MOST_LINKS: usize = 8;
/// How many beats of motion matching one step may take, which last over two minutes.
const MOST_BEATS: usize = 4096;
const TICK: Time = Time::from_ticks(1);

type Emit<'a> = &'a mut dyn FnMut(MachineEvent);

fn bit(index: usize) -> u64 {
    1 << index.min(63)
}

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
        let mut root_motion = RootMotionSum::default();
        let emit = &mut |event| _ = panics::guard(|| on_event(event));
        panics::hold(|| self.advance(player, span, Some(&mut root_motion), emit));
        root_motion.total.into()
    }

    /// Stops at each moment where a state could change, so that the time left over carries on.
    pub(crate) fn advance(
        &mut self,
        player: &mut Player,
        span: Time,
        root_motion: Option<&mut RootMotionSum>,
        emit: Emit,
    ) {
        if let Some(names) = &self.graph.names {
            player.take_names(names);
        }
        if self.player_bake.is_some() {
            self.update_player(player);
        }
        let is_running = span > Time::ZERO && !player.is_paused();
        self.for_each_layer(|machine| {
            machine.show_entered(player, emit);
            if is_running {
                machine.settle(player, Look::Ahead, emit);
            }
        });
        self.weigh_layers(player);
        if !is_running {
            return player.advance(span, root_motion, &mut |event| emit(MachineEvent::Clip(event)));
        }

        let mut left = span;
        let mut stops = 0;
        let mut beats = 0;
        // Matching follows root motion, whether the game does or not.
        let mut own_sum = RootMotionSum::default();
        let mut root_motion = root_motion.or(self.matcher.as_ref().map(|_| &mut own_sum));
        while left > Time::ZERO {
            // The machines that stop first, as a bit each. Any past the 64th stops when that one does.
            let mut stopping = 0u64;
            // Those of them that stop for their clips' time, and not for a parameter.
            let mut timed = 0u64;
            let until_beat = self.match_motion(player).filter(|_| beats < MOST_BEATS);
            beats += 1;
            let free = until_beat.map_or(left, |until| left.min(until));
            let is_gradual = player.is_gradual();
            let mut part = if is_gradual { player.begin_piece(free) } else { free };
            for (index, machine) in self.layers().enumerate().filter(|_| stops < MOST_STOPS) {
                let stop = machine.next_stop(player, part);
                let entry = is_gradual.then(|| machine.next_entry(player, stop.unwrap_or(part)));
                let Some(first) = entry.flatten().or(stop) else { continue };
                if first < part {
                    (stopping, timed, part) = (0, 0, first);
                }
                stopping |= bit(index);
                timed |= if stop == Some(first) { bit(index) } else { 0 };
            }
            self.let_triggers_wait(player, part);
            let before = root_motion.as_ref().map(|sum| sum.total);
            let emit_clip = &mut |event| emit(MachineEvent::Clip(event));
            self.advance_player(player, part, timed, root_motion.as_deref_mut(), emit_clip);
            if let (Some(before), Some(sum)) = (before, &root_motion) {
                self.follow_motion(player, part, [before, sum.total]);
            }
            self.advance_weight_fades(player, part);
            let mut index = 0;
            self.for_each_layer(|machine| {
                machine.buffered = machine.buffered.map(|(next, patience)| (next, patience - part));
                machine.buffered.take_if(|(_, patience)| *patience < Time::ZERO);
                if stopping & bit(index) != 0 {
                    let look = if timed & bit(index) != 0 { Look::Behind } else { Look::Ahead };
                    machine.settle(player, look, emit);
                }
                index += 1;
            });
            left -= part;
            stops += usize::from(stopping != 0);
        }
        if player.is_gradual() {
            player.end_pieces();
        }
        self.weigh_layers(player);
    }

    #[inline]
    fn let_triggers_wait(&self, player: &mut Player, span: Time) {
        let triggers = self.graph.triggers;
        if self.graph.names.is_some() && player.flags().is_some_and(|own| own.has_waiting(triggers))
        {
            let awaited = self.layers().fold(0, |bits, own| bits | own.awaited_triggers(player));
            player.flags_mut().wait(span, triggers, awaited);
        }
    }

    /// The triggers of the transitions that are only waiting for a time that will come.
    fn awaited_triggers(&self, player: &Player) -> u64 {
        let Some(progress @ Progress { clock, length, .. }) = self.progress(player) else {
            return 0;
        };
        let will_come = |goal: Time| {
            let is_played = clock.is_endless() || (Time::ZERO..=clock.end(length)).contains(&goal);
            is_played && !clock.has_reached(goal) && clock.playhead.span_to(goal).is_some()
        };
        let mut awaited = 0;
        for transition @ Transition { when, .. } in self.transitions() {
            let triggers = when.flags(true);
            if triggers != 0
                && self.may_take(transition).is_ok()
                && when.parameters_allow(player, self.graph.bit())
            {
                when.moments(player, self.graph.bit(), &progress, |goal| {
                    awaited |= if will_come(goal) { triggers } else { 0 };
                });
            }
        }
        awaited
    }

    /// How long until a parameter that is easing meets a condition, if that is within `span`.
    fn next_entry(&self, player: &Player, span: Time) -> Option<Time> {
        self.transitions().filter_map(|transition| transition.when.next_entry(player, span)).min()
    }

    /// A state that is about to be left at the very end of a pass must not start the next one, so what
    /// its last tick meets there is dropped.
    #[inline(always)]
    fn advance_player(
        &self,
        player: &mut Player,
        span: Time,
        stopping: u64,
        mut root_motion: Option<&mut RootMotionSum>,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        let mut stopping =
            self.layers().enumerate().filter(|&(index, _)| stopping & bit(index) != 0);
        let Some((layer, pass)) =
            stopping.find_map(|(_, machine)| machine.pass_not_to_start(player, span))
        else {
            return player.advance_part(span, root_motion, emit);
        };
        player.advance_part(span - TICK, root_motion.as_deref_mut(), emit);
        player.advance_part(TICK, root_motion, &mut |event: ClipEvent| {
            if (event.layer, event.pass) != (layer, pass) || event.kind == ClipEventKind::Finished {
                emit(event);
            }
        });
        player.forget_windows(layer, pass);
    }

    /// The layer and the pass that `span` will just enter, if a transition is then taken.
    fn pass_not_to_start(&self, player: &Player, span: Time) -> Option<(usize, i64)> {
        let mut later = self.progress(player)?;
        let pass = |at: &Progress| at.clock.pass_ahead(at.length);
        later.clock.advance(span - TICK, later.length);
        let before = pass(&later);
        later.clock.advance(TICK, later.length);
        let is_leaving =
            pass(&later) != before && self.due_transition(player, || Some(later)).is_some();
        is_leaving.then_some((self.layer_of(self.current(), player)?, pass(&later)))
    }

    #[inline(always)]
    fn current(&self) -> &State {
        &self.node().state
    }

    /// The number of the player's layer that `state` plays on.
    #[inline(always)]
    pub(super) fn layer_of(&self, state: &State, player: &Player) -> Option<usize> {
        player.machine_layer(self.graph.base_layer + state.layer)
    }

    /// Where the current state's layer stands, if anything plays on it.
    #[inline(always)]
    pub(super) fn progress(&self, player: &Player) -> Option<Progress<'_>> {
        if let Some((clock, length)) = self.matched_clock() {
            return Some(Progress { clock, length, clip: None });
        }
        let state = self.current();
        let (clock, length) = player.clock(self.layer_of(state, player)?)?;
        let clip = match state.chosen(self.dice).map(|playback| &playback.subject) {
            Some(Subject::Clip(clip)) if clip.length().time == length.time => Some(clip),
            _ => None,
        };
        Some(Progress { clock, length, clip })
    }

    /// How long until the current state ends or a transition's time comes, if that is within `span`.
    #[inline]
    fn next_stop(&self, player: &Player, span: Time) -> Option<Time> {
        let progress = self.progress(player)?;
        let Progress { clock, length, .. } = progress;
        // Looking at where the span leads spares nearly every step the long division in `span_to`.
        let mut later = clock;
        later.playhead.advance(span);
        let mut soonest: Option<Time> = None;
        let mut consider = |goal: Time| {
            if let Some(until) =
                later.has_reached(goal).then(|| clock.playhead.span_to(goal)).flatten()
            {
                soonest = Some(soonest.map_or(until, |soonest| soonest.min(until)));
            }
        };
        if let Some(finish) =
            clock.finish(length).filter(|_| clock.fresh || !clock.is_finished(length))
        {
            consider(finish);
        }
        for transition in self.transitions() {
            transition.when.moments(player, self.graph.bit(), &progress, |goal| {
                if !clock.has_reached(goal) {
                    consider(goal);
                }
            });
        }
        // A tick at least, so that even a clip of no length is played and finishes.
        soonest.map(|until| until.max(TICK)).filter(|&until| until <= span)
    }

    /// Makes the changes that are due at this moment: a one-shot's end, and those that follow.
    #[inline]
    fn settle(&mut self, player: &mut Player, look: Look, emit: Emit) {
        let progress = self.progress(player);
        let has_finished =
            progress.is_some_and(|at| at.clock.is_finished(at.length) && !at.clock.fresh);
        if self.take_requests_and_transitions(player, look, emit)
            || self.current().database.is_some()
        {
            return;
        }
        let state = self.current();
        let (Some(playback), Some(layer)) = (state.chosen(self.dice), self.layer_of(state, player))
        else {
            return;
        };
        // The game may have played something of its own over the state.
        let is_replaced = !state.playbacks().any(|own| player.is_playing(layer, own));
        let ends = !playback.is_endless() && !state.holds;
        if ends && (has_finished || is_replaced) {
            let may_enter = |&next: &u32| self.all_hold(&self.graph.node(next).can_enter, next);
            let successor = self.node().successor.filter(may_enter);
            let next = successor.unwrap_or(self.graph.keys.default);
            let plays_on = is_replaced && !has_finished && player.clock(layer).is_some();
            // A default state that has ended holds its last frame, unless it names itself.
            if next != self.current || successor.is_some() && !plays_on {
                self.note(next, Cause::Ended);
                self.current = next;
                self.show(next, None, plays_on.then_some(layer), player, look, emit);
                self.take_requests_and_transitions(player, Look::Ahead, emit);
                return;
            }
        }
        if is_replaced && has_finished {
            let _ = player.start(layer, Some(playback), state.fade);
        }
    }

    /// Goes on from state to state while it may, so that none lasts for a step of whatever size. It stops
    /// short of going round in a circle, and tells whether it made any change.
    #[inline]
    fn take_requests_and_transitions(
        &mut self,
        player: &mut Player,
        mut look: Look,
        emit: Emit,
    ) -> bool {
        let mut has_changed = false;
        // Those that it has left since it last used up a trigger or a request.
        let mut left = ArrayVec::<u32, MOST_LINKS>::new();
        for link in 0..MOST_LINKS {
            let is_new = |next: u32| link == 0 || next != self.current && !left.contains(&next);
            let (next, fade, is_used_up, cause) = match self.buffered {
                Some((next, _)) if self.allows(next).is_ok() => {
                    self.buffered = None;
                    (next, None, true, Cause::Buffered)
                }
                _ if self.node().transitions.is_empty() && self.graph.from_any.is_empty() => break,
                _ => {
                    let due = self.due_transition(player, || self.progress(player));
                    let Some(transition) =
                        due.filter(|due| due.when.flags(true) != 0 || is_new(due.to))
                    else {
                        break;
                    };
                    transition.when.take_triggers(player, self.graph.bit());
                    let cause = Cause::Transition(transition.order);
                    (transition.to, transition.when.fade, transition.when.flags(true) != 0, cause)
                }
            };
            match is_used_up {
                true => left.clear(),
                false => left.push(self.current),
            }
            self.note(next, cause);
            self.current = next;
            has_changed = true;
            self.show(next, fade, None, player, std::mem::replace(&mut look, Look::Ahead), emit);
        }
        has_changed
    }

    #[inline]
    fn due_transition<'a>(
        &self,
        player: &Player,
        progress: impl Fn() -> Option<Progress<'a>>,
    ) -> Option<&Transition> {
        let is_due = |transition: &&Transition| {
            transition.when.parameters_allow(player, self.graph.bit())
                && transition.when.time_allows(progress().as_ref())
                && self.may_take(transition).is_ok()
        };
        let own = self.node().transitions.iter().find(is_due);
        let is_earlier = |any: &&Transition| own.is_none_or(|own| any.order < own.order);
        self.transitions_from_any().take_while(is_earlier).find(is_due).or(own)
    }

    /// Those that leave the current state.
    #[inline(always)]
    fn transitions(&self) -> impl Iterator<Item = &Transition> {
        self.node().transitions.iter().chain(self.transitions_from_any())
    }

    #[inline(always)]
    fn transitions_from_any(&self) -> impl Iterator<Item = &Transition> {
        self.graph.from_any.iter().filter(|transition| transition.to != self.current)
    }

    /// Gives the player each state that was entered since the last step.
    #[inline]
    fn show_entered(&mut self, player: &mut Player, emit: Emit) {
        if !self.entered.is_empty() {
            self.entered
                .take()
                .into_iter()
                .for_each(|next| self.show(next, None, None, player, Look::Ahead, emit));
        }
    }

    /// Reports the change to `next` and gives it to the player, but leaves the layer `spared` alone.
    fn show(
        &mut self,
        next: u32,
        fade: Option<Fade>,
        spared: Option<usize>,
        player: &mut Player,
        look: Look,
        emit: Emit,
    ) {
        let previous = self.shown.replace(next);
        // The first draw is made already, since a new player starts with it.
        if previous.is_some() && !self.graph.node(next).state.others.is_empty() {
            self.dice = self.dice.wrapping_add(1);
        }
        let event = |kind, state| {
            MachineEvent::State(StateEvent { kind, keys: self.graph.keys.clone(), state })
        };
        previous.into_iter().for_each(|state| emit(event(StateEventKind::Exit, state)));
        emit(event(StateEventKind::Enter, next));

        player.add_machine_layers(&self.graph.layers);
        let state = &self.graph.node(next).state;
        let previous = previous.map(|previous| self.graph.node(previous));
        let between = previous.and_then(|node| node.fades.iter().rfind(|(to, _)| *to == next));
        let fade = fade.or(between.map(|(_, fade)| *fade)).unwrap_or(state.fade);
        let previous = previous.map(|node| &node.state);
        let layer_of = |state| self.layer_of(state, player).filter(|&layer| Some(layer) != spared);
        let left = previous.filter(|previous| previous.layer != 0 && previous.layer != state.layer);
        let left = left.and_then(layer_of);
        let layer = layer_of(state);
        // The builder checked layers and clips, so only a player of another rig is refused.
        if let Some(left) = left {
            let _ = player.start_looking(look, left, None, fade);
        }
        if state.database.is_some() {
            let was_beneath = previous.is_some_and(|previous| previous.layer != 0);
            // A new character has nothing to fade from.
            let fade = if previous.is_some() { fade } else { Time::ZERO.into() };
            let goes_on =
                was_beneath && self.matched == Some(next) && player.matched_clip().is_some();
            if !goes_on {
                self.start_matching(next, player, layer.map(|_| fade), look);
            }
            return;
        }
        self.matched.take_if(|_| state.layer == 0);
        let Some(layer) = layer else { return };
        // A loop that played on beneath another layer goes on, as does a new player's first state.
        let playback = state.chosen(self.dice);
        let goes_on = playback.is_some_and(|playback| {
            let may_go_on =
                previous.is_none_or(|previous| previous.layer != 0 && playback.is_endless());
            let has_speed =
                player.clock(layer).is_some_and(|(clock, _)| playback.has_speed_of(&clock));
            may_go_on && state.layer == 0 && has_speed && player.is_playing_exactly(layer, playback)
        });
        if !goes_on {
            let _ = player.start_looking(look, layer, playback, fade);
        }
    }
}
