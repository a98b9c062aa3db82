//! Moves a playhead over a motion, crossing everything on the way in order of time.
//!
//! Positions count half ticks: `2t` is just before whatever happens at tick `t`, and `2t + 1` just
//! after. So a node of duration `d` is untouched at 0 and done at `2d + 1`, even an instant has two
//! sides, and mirroring a position reverses a node exactly.
//!
//! A sweep stops on both sides of every start and end in the tree. Between two stops the order of
//! the leaves does not matter, which is why one large step equals many small ones.

use std::any::Any;
use std::sync::Arc;

use smallvec::SmallVec;

use super::round_trips::RoundTrips;
use crate::entity::Entity;
use crate::motions::memory::Memory;
use crate::motions::property::{Effects, Target};
use crate::player::{ClipEvent, Fade, Playback};
use crate::time::{Ease, Time};

/// The stops that a sweep makes, beyond those that its node's weight accounts for, before it leaps
/// the rest of the way. It bounds the work of a step over very many passes.
const SPARE_STOPS: u64 = 1 << 14;

/// The position at which a node of this duration is done.
#[inline]
pub(crate) fn end(duration: Time) -> i64 {
    duration.ticks() * 2 + 1
}

/// The first stop of a part with nothing inside it.
#[inline]
pub(crate) fn leaf_stop(duration: Time, from: i64, to: i64) -> i64 {
    let end = end(duration);
    match from < to {
        true => to.min([1, end - 1].into_iter().find(|&at| at > from).unwrap_or(end)).max(from),
        false => to.max([end - 1, 1].into_iter().find(|&at| at < from).unwrap_or(0)).min(from),
    }
}

/// A move of the playhead, in one node's own positions.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub from: i64,
    pub to: i64,
    pub flags: Flags,
}

/// What the nodes above ask of a crossing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Flags {
    /// Values are written, but nothing is reported.
    pub silent: bool,
    /// A reversed node is being taken to its end, where relative tweens will find their own base.
    pub priming: bool,
    /// This is a later pass of an incremental repeat, in which every tween is relative.
    pub incremented: bool,
    /// Playing backwards ends here, so tweens stay at their start and are not undone.
    pub keep_start: bool,
    /// Some node above repeats, and reports the loops.
    pub repeated: bool,
    /// Some node above plays there and back, and so ends where it began.
    pub returns: bool,
    /// There is known to be no stop on the way.
    pub direct: bool,
    /// If above 1, the crossing stands for so many incremental passes.
    pub passes: u64,
}

impl Flags {
    /// For moves that the tree makes on its own, such as a rewind.
    pub fn unseen(self) -> Self {
        Self { silent: true, keep_start: false, direct: false, ..self }
    }
}

/// A node of a tree, or a piece of a single tween, which has no tree but is delayed and repeated by the
/// same code.
pub(crate) trait Part {
    /// [`Time::MAX`] if it is endless.
    fn duration(&self) -> Time;

    /// The most leaves that one leap from end to end can cross.
    fn weight(&self) -> u64;

    /// The first stop after `from` on the way to `to`, which is another position; or else `to`.
    fn stop(&self, from: i64, to: i64, stops: Stops) -> i64;

    /// Goes straight to the far side. An empty crossing makes running tweens write again.
    fn cross(&self, sweep: &mut Sweep<'_>, slot: usize, crossing: Crossing);
}

/// Which stops are asked for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Stops {
    /// A large group may keep those of its children to itself.
    #[default]
    Outer,
    /// Every start and end, since something else writes the same values meanwhile.
    All,
}

/// Why a motion is swept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Its playhead moves. For all the rest it stands still, and nothing is reported.
    Move,
    /// A clip has overwritten what its last move wrote.
    OverClips,
    /// Punches and shakes lie on top of whatever else writes their values. They are lifted off, from the
    /// newest, before any motion moves, and are added again afterwards.
    LiftWobbles,
    AddWobbles,
    /// They are lifted for a restore, but not off a value that the game has rewound already.
    RewindWobbles,
    /// Tweens that would have ended where they began are being replaced, and go there at once.
    EndRoundTrips,
    /// They only tell later motions where that is.
    NoteRoundTrips,
}

impl Purpose {
    pub fn is_for_round_trips(self) -> bool {
        matches!(self, Self::EndRoundTrips | Self::NoteRoundTrips)
    }

    /// Whether a motion with these effects has anything to do for it.
    #[inline]
    pub fn concerns(self, effects: Effects) -> bool {
        match self {
            Self::Move | Self::OverClips => true,
            Self::LiftWobbles | Self::AddWobbles | Self::RewindWobbles => {
                effects.has(Effects::WOBBLES)
            }
            Self::EndRoundTrips | Self::NoteRoundTrips => effects.has(Effects::ROUND_TRIP),
        }
    }
}

/// What all the leaves of one sweep share.
pub(crate) struct SweepParams<'a> {
    pub purpose: Purpose,
    /// For tweens that have none.
    pub ease: Ease,
    /// The position of the whole motion at which the sweep ends.
    pub goal: i64,
    /// Only if another motion on the same entity makes a round trip too.
    pub round_trips: Option<&'a mut RoundTrips>,
    /// Whether its punches and shakes have been lifted. One that is alone on its entity need not be.
    pub is_lifted: bool,
}

impl SweepParams<'_> {
    #[inline]
    pub fn new(purpose: Purpose, goal: i64) -> Self {
        Self { purpose, ease: Ease::Linear, goal, round_trips: None, is_lifted: true }
    }
}

/// A callback for after the step. It takes the animator and the world, whose types only the step knows.
pub(crate) type Cue = Arc<dyn Fn(&mut dyn Any, &mut dyn Any, Option<Entity>) + Send + Sync>;

/// Something that a sweep passed.
#[derive(Clone)]
pub(crate) enum Signal {
    /// The playhead went into this pass.
    Looped(u64),
    Marker(Arc<str>),
    Cue(Cue),
    Clip(ClipEvent),
    PlayClip(Arc<(Playback, Fade)>),
}

/// Hears each signal, with the entity that it concerns and the position of the whole motion.
///
/// The tracks of a large group are swept one after another, so signals must be sorted by position.
pub(crate) type Listener<'a> = &'a mut dyn FnMut(Signal, Option<Entity>, i64);

/// How much of an entity's pose is taken by clips that show over those that are being crossed.
pub(crate) type Covers = SmallVec<[(Option<Entity>, f32); 4]>;

pub(crate) struct Sweep<'a> {
    pub target: Target<'a>,
    pub memory: &'a mut Memory,
    pub params: SweepParams<'a>,
    pub stops: Stops,
    pub listener: Listener<'a>,
    pub covers: Covers,
    /// The first type of component that a leaf did not find.
    pub missing: Option<&'static str>,
    /// The positions of the whole motion that the crossing under way goes between.
    positions: [i64; 2],
    /// Shared by nested sweeps, whose own allowances would otherwise multiply.
    stops_left: u64,
}

impl<'a> Sweep<'a> {
    #[inline]
    pub fn new(
        target: Target<'a>,
        memory: &'a mut Memory,
        params: SweepParams<'a>,
        listener: Listener<'a>,
    ) -> Self {
        let stops = Stops::Outer;
        Self {
            target,
            memory,
            params,
            stops,
            listener,
            covers: Covers::new(),
            missing: None,
            positions: [0; 2],
            stops_left: 0,
        }
    }

    /// Sweeps a whole motion. If that takes it back to its start, its tweens stay at theirs.
    #[inline]
    pub fn run(&mut self, root: &impl Part, crossing: Crossing) {
        self.stops_left = 64 * allowance(root);
        self.stop_by_stop_keeping_start(root, 0, crossing, Some);
    }

    /// Has the leaves of a whole motion that stands at its goal write again, for any purpose but a move.
    ///
    /// Over a clip, that is all those since the position `from`. Otherwise only those under way matter.
    pub fn rewrite(&mut self, root: &impl Part, from: i64) {
        let SweepParams { purpose, goal: to, .. } = self.params;
        let from = if purpose == Purpose::OverClips { from } else { to };
        let flags = Flags::default().unseen();
        self.cross(root, 0, Crossing { from, to, flags });
    }

    /// The same for the tweens `from` a value that are yet to end, since they all show already.
    pub fn rewrite_ahead(&mut self, root: &impl Part) {
        let from = self.params.goal;
        let flags = Flags::default().unseen();
        self.cross(root, 0, Crossing { from, to: end(root.duration()), flags });
    }

    /// The most weight that a clip on the target can have.
    pub fn room(&self) -> f32 {
        let covers = self.covers.iter().filter(|(entity, _)| *entity == self.target.entity);
        (1.0 - covers.map(|(_, weight)| weight).sum::<f32>()).max(0.0)
    }

    /// Whether children that run together are crossed from the first to the last.
    #[inline]
    pub fn goes_in_order(&self, crossing: Crossing) -> bool {
        crossing.from <= crossing.to
            && !matches!(self.params.purpose, Purpose::LiftWobbles | Purpose::RewindWobbles)
    }

    pub fn sweep(&mut self, part: &impl Part, slot: usize, crossing: Crossing) {
        self.stop_by_stop(part, slot, crossing, |_| None);
    }

    /// Sweeps a part whose stops the whole motion does not make, so their times are worked out here.
    pub fn sweep_apart(&mut self, part: &impl Part, slot: usize, crossing: Crossing) {
        let outer @ [start, end] = self.positions;
        let from = crossing.from;
        let length = i128::from(crossing.to - crossing.from);
        let in_whole = |position: i64| {
            let done =
                (i128::from(position - from) * i128::from(end - start)).checked_div(length)?;
            Some(start + done as i64)
        };
        let flags = Flags { direct: false, ..crossing.flags };
        self.stop_by_stop(part, slot, Crossing { flags, ..crossing }, in_whole);
        self.positions = outer;
    }

    /// Sweeps a node that is played backwards, so that reaching its start is a way of ending.
    pub fn sweep_keeping_start(&mut self, part: &impl Part, slot: usize, crossing: Crossing) {
        self.stop_by_stop_keeping_start(part, slot, crossing, |_| None);
    }

    /// Only the last half tick of a way back to the start keeps it.
    #[inline]
    fn stop_by_stop_keeping_start(
        &mut self,
        part: &impl Part,
        slot: usize,
        Crossing { from, to, flags }: Crossing,
        in_whole: impl Fn(i64) -> Option<i64>,
    ) {
        let plain = Flags { keep_start: false, ..flags };
        if to > 0 || from == 0 {
            return self.stop_by_stop(part, slot, Crossing { from, to, flags: plain }, in_whole);
        }
        if from > 1 {
            self.stop_by_stop(part, slot, Crossing { from, to: 1, flags: plain }, &in_whole);
        }
        let flags = Flags { keep_start: true, ..flags };
        self.stop_by_stop(part, slot, Crossing { from: 1, to: 0, flags }, in_whole);
    }

    /// `in_whole` gives the whole motion's position for one of the part's, if that is to be kept up.
    #[inline]
    fn stop_by_stop(
        &mut self,
        part: &impl Part,
        slot: usize,
        crossing: Crossing,
        in_whole: impl Fn(i64) -> Option<i64>,
    ) {
        let Crossing { mut from, to, flags } = crossing;
        let mut allowed = if flags.direct { 0 } else { allowance(part) };
        loop {
            let mut stop = to;
            let mut direct = flags.direct;
            if allowed > 0 && self.stops_left > 0 && from.abs_diff(to) > 1 {
                allowed -= 1;
                self.stops_left -= 1;
                stop = part.stop(from, to, self.stops);
                // In a single half tick, a time warp may leap over stops of its own.
                direct = from.abs_diff(stop) > 1;
            }
            if let (Some(from), Some(stop)) = (in_whole(from), in_whole(stop)) {
                self.positions = [from, stop];
            }
            let flags = Flags { direct, ..flags };
            self.cross(part, slot, Crossing { from, to: stop, flags });
            if stop == to || self.missing.is_some() {
                return;
            }
            from = stop;
        }
    }

    /// Crosses `part`, unless the playhead only stands at one of its ends.
    #[inline]
    pub fn cross(&mut self, part: &impl Part, slot: usize, crossing: Crossing) {
        let Crossing { from, to, .. } = crossing;
        if from != to || (to != 0 && to != end(part.duration())) {
            part.cross(self, slot, crossing);
        }
    }

    /// Notes that a leaf did not find a component of this type.
    pub fn note_missing(&mut self, component: &'static str) {
        self.missing.get_or_insert(component);
    }

    pub fn report(&mut self, signal: Signal, flags: Flags) {
        if !flags.silent {
            (self.listener)(signal, self.target.entity, self.positions[1]);
        }
    }

    /// The same, for what happens a `share` of the way through the crossing.
    pub fn report_at(&mut self, signal: Signal, flags: Flags, share: f64) {
        let [start, end] = self.positions;
        self.positions[1] = start + ((end - start) as f64 * share).round() as i64;
        self.report(signal, flags);
        self.positions[1] = end;
    }
}

fn allowance(part: &impl Part) -> u64 {
    SPARE_STOPS + 8 * part.weight()
}
