//! Tells the recorder where a machine stands, and why it takes none of its transitions.

use std::sync::Arc;

use super::graph::{Graph, Transition};
use super::notes::{Cause, Note, Notes};
use super::when::Progress;
use super::{Machine, Refusal};
use crate::panics;
use crate::player::Player;

/// Why a transition was not taken: a bit for each condition that failed, and above those a refusal's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict(pub(crate) u32);

#[cfg_attr(not(feature = "writer"), allow(dead_code, reason = "the command reads them"))]
impl Verdict {
    /// Later conditions share the last bit.
    const CONDITIONS: usize = 24;

    /// Whether the transition's condition of this index held.
    pub fn holds(self, condition: usize) -> bool {
        self.0 & Self::bit(condition) == 0
    }

    /// What stood in the way, though every condition held.
    pub fn refusal(self) -> Option<Refusal> {
        Refusal::of_code(self.0 >> Self::CONDITIONS)
    }

    #[inline(always)]
    fn bit(condition: usize) -> u32 {
        1 << condition.min(Self::CONDITIONS - 1)
    }
}

/// One layer's machine at the end of a step.
pub(crate) struct Standing<'a> {
    pub graph: &'a Arc<Graph>,
    pub state: u32,
    pub buffered: Option<u32>,
    pub passes: f32,
    pub verdicts: &'a [[u32; 4]],
}

impl Machine {
    /// Has it keep notes from now on, with none so far.
    pub(crate) fn start_notes(&mut self) {
        self.for_each_layer(|machine| {
            let own = machine.graph.nodes.iter().map(|node| node.transitions.len()).max();
            let count = own.unwrap_or(0) + machine.graph.from_any.len();
            let verdicts = Vec::with_capacity(count.div_ceil(4));
            machine.notes = Some(Box::new(Notes { verdicts, ..Notes::default() }));
        });
    }

    pub(crate) fn stop_notes(&mut self) {
        self.for_each_layer(|machine| machine.notes = None);
    }

    /// Notes how each transition stands after a step, if it keeps notes.
    #[inline(always)]
    pub(crate) fn explain(&mut self, player: &Player) {
        if self.notes.is_some() {
            self.for_each_layer(|machine| machine.explain_layer(player));
        }
    }

    #[inline(never)]
    fn explain_layer(&mut self, player: &Player) {
        let Some(mut notes) = self.notes.take() else { return };
        let progress = self.progress(player);
        notes.passes = progress.map_or(0.0, |Progress { clock, length, .. }| {
            let played = clock.playhead.position - clock.after(0.0, length);
            played.ticks().abs() as f32 / length.time.ticks().max(1) as f32
        });
        let (own, any) = (&self.node().transitions, &self.graph.from_any);
        notes.verdicts.clear();
        notes.verdicts.resize((own.len() + any.len()).div_ceil(4), [0; 4]);
        for (transition, word) in own.iter().chain(any).zip(notes.verdicts.as_flattened_mut()) {
            *word = self.verdict(transition, player, progress.as_ref());
        }
        self.notes = Some(notes);
    }

    #[inline(always)]
    fn verdict(
        &self,
        transition: &Transition,
        player: &Player,
        progress: Option<&Progress>,
    ) -> u32 {
        let mut failed = 0;
        for (index, condition) in transition.when.conditions.iter().enumerate() {
            let holds = condition.parameter_allows(player, self.graph.bit())
                && condition.time_allows(progress);
            failed |= if holds { 0 } else { Verdict::bit(index) };
        }
        // As in a step, the game's rules are asked only about a transition that is due.
        let ask = || panics::guard(|| self.may_take(transition).err()).flatten();
        let refusal = if failed == 0 { ask() } else { None };
        failed | refusal.map_or(0, Refusal::code) << Verdict::CONDITIONS
    }

    #[inline(always)]
    pub(crate) fn standings(&self) -> impl Iterator<Item = Standing<'_>> {
        self.layers().map(|machine| Standing {
            graph: &machine.graph,
            state: machine.current,
            buffered: machine.buffered.map(|(state, _)| state),
            passes: machine.notes.as_ref().map_or(0.0, |notes| notes.passes),
            verdicts: machine.notes.as_ref().map_or(&[], |notes| &notes.verdicts),
        })
    }

    /// Gives `visit` each note since the last call, with its graph and the name of any unknown state.
    #[inline(always)]
    pub(crate) fn take_notes(&mut self, mut visit: impl FnMut(&Arc<Graph>, Note, &str)) {
        let mut is_new = false;
        self.for_each_layer(|Self { graph, notes, .. }| {
            let Some(notes) = notes else { return is_new = true };
            let unknown = Cause::Refused(Refusal::UnknownState.code());
            let mut names = notes.unknown.iter().map(|name| name.0.as_str());
            for &note in &notes.list {
                visit(
                    graph,
                    note,
                    if note.cause == unknown { names.next().unwrap_or("…") } else { "" },
                );
            }
            notes.clear();
        });
        if is_new {
            self.start_notes();
        }
    }
}
