//! Which events a playback reports. Of a blend space, one member is heard at a time.

use super::blend_space::BlendSpace;
use super::event::{ClipEvent, ClipEventKind};
use super::event_source::{EventSource, stays_between_edges};
use super::playback::Subject;
use super::source::{LOOPED, Source, sync_track};
use crate::asset::{Clip, Marker};
use crate::time::{Clock, Move, Time};

impl Source {
    /// The clip whose events are heard, and its position.
    pub fn heard_clip(&self) -> (&Clip, Time) {
        let position = self.clock.playhead.position;
        match &self.subject {
            Subject::Clip(clip) => (clip, position),
            Subject::Space(space) => {
                let (member, _) = self.leader(space);
                (space.clip(member), self.heard_at(space, member, position))
            }
        }
    }

    /// Whether a move of its clock may have crossed anything.
    #[inline(always)]
    pub fn may_report(&self, moved: Move) -> bool {
        moved.finished
            || match &self.subject {
                Subject::Clip(clip) => {
                    !clip.events().is_empty() && !stays_between_edges(clip, self.clock, moved)
                }
                Subject::Space(space) => space.0.has_events,
            }
    }

    /// Reports the events of `layer` that it crossed as it `moved` from `before`, each with a way to learn how long that took.
    pub fn sweep(
        &mut self,
        before: Clock,
        mut moved: Move,
        layer: usize,
        emit: &mut dyn FnMut(ClipEvent, &dyn Fn() -> Time),
    ) {
        let ends = [moved.from, moved.to];
        let mut clock = self.clock;
        let (clip, share) = match &self.subject {
            Subject::Clip(clip) => (clip, 1.0),
            Subject::Space(space) => {
                let (member, share) = self.leader(space);
                if space.clip(member).events().is_empty() && !moved.finished {
                    self.heard = None;
                    return;
                }
                moved.forward ^= space.member(member).is_backwards();
                if !space.member(member).is_in_cycle {
                    clock = LOOPED;
                }
                moved.from = match self.heard {
                    Some(heard) if heard.0 != member => self.take_over(space, heard, member, moved),
                    _ => self.heard_at(space, member, moved.from),
                };
                let to = self.member_position(space, member, moved.to);
                moved.to = if moved.forward { to.max(moved.from) } else { to.min(moved.from) };
                self.heard = Some((member, moved.to));
                (space.clip(member), share)
            }
        };
        EventSource { clip, layer, weight: share }.sweep(clock, moved, &mut |event| {
            let own = position_of(&event, clock, moved.forward);
            emit(event, &|| {
                let position =
                    own.map_or(ends[1], |own| self.position_at(own, moved.forward, ends));
                before.playhead.span_to(position).unwrap_or_default()
            });
        });
    }

    /// Its position between two `ends` as the clip that is heard comes to `position`, going `forward` or not.
    fn position_at(&self, position: Time, forward: bool, mut ends: [Time; 2]) -> Time {
        /// This only weighs an event, so a thousandth of a step is near enough.
        const HALVINGS: usize = 10;
        let (Subject::Space(space), Some((member, _))) = (&self.subject, self.heard) else {
            return position;
        };
        for _ in 0..HALVINGS {
            let middle = Time::from_ticks(ends[0].ticks().midpoint(ends[1].ticks()));
            let is_past = (self.member_position(space, member, middle) >= position) == forward;
            ends[usize::from(is_past)] = middle;
        }
        ends[1]
    }

    /// Where `member` is to be heard from, as it takes over from one that was `heard` so far.
    ///
    /// Their footsteps may fall at other phases. The last that was heard is not to come again, and the next
    /// is not to be missed.
    #[cold]
    fn take_over(&self, space: &BlendSpace, heard: (u8, Time), member: u8, moved: Move) -> Time {
        let (old, new) = (space.member(heard.0), space.member(member));
        let now = self.member_position(space, member, moved.from);
        if !old.is_in_cycle || !new.is_in_cycle {
            return now;
        }
        let way = if moved.forward { 1 } else { -1 };
        let old_way = if old.is_backwards() == new.is_backwards() { way } else { -way };
        let olds = || points_around(&old.clip, self.clock, heard.1, old_way);
        let news = || points_around(&new.clip, self.clock, now, way);
        let twins = |of| {
            news().filter(move |&(_, marker)| is_twin(marker, of, &new.clip)).map(|(at, _)| at)
        };
        let shared = || olds().filter(|&(_, marker)| twins(marker).next().is_some());
        let scale = new.clip.duration().as_secs() / old.clip.duration().as_secs();
        let nearest = |ahead: i64| move |at: &i64| at.abs_diff((ahead as f64 * scale) as i64);

        let next = shared().filter(|&(at, _)| at > 0).min_by_key(|&(at, _)| at);
        let next = next.and_then(|(at, marker)| twins(marker).min_by_key(nearest(at)));
        let last = shared().filter(|&(at, _)| at <= 0).max_by_key(|&(at, _)| at);
        let last = last.and_then(|(_, marker)| {
            twins(marker).filter(|&at| next.is_none_or(|next| at < next)).max()
        });
        let ahead = last.unwrap_or(0).max(0).min(next.map_or(i64::MAX, |next| next - 1));
        now + Time::from_ticks(ahead * way)
    }

    /// The heaviest member that has events, or else the heaviest; and the weight of all like it.
    fn leader(&self, space: &BlendSpace) -> (u8, f32) {
        let (mut leader, mut total) = ((0, 0.0), 0.0);
        let mut any_speaks = false;
        for &(member, weight) in &self.mix.weights {
            let speaks = !space.clip(member).events().is_empty();
            if speaks && !any_speaks {
                (leader, total) = ((member, weight), weight);
                any_speaks = true;
            } else if speaks == any_speaks {
                leader = if weight > leader.1 { (member, weight) } else { leader };
                total += weight;
            }
        }
        (leader.0, total)
    }

    fn heard_at(&self, space: &BlendSpace, member: u8, position: Time) -> Time {
        match self.heard {
            Some((heard, position)) if heard == member => position,
            _ => self.member_position(space, member, position),
        }
    }

    /// Where a member's own clock would stand when the space's stands at `position`.
    fn member_position(&self, space: &BlendSpace, member: u8, position: Time) -> Time {
        if !space.member(member).is_in_cycle {
            return self.free_position(space.member(member), position);
        }
        let (track, (pass, ticks)) =
            (sync_track(space, &self.clock), self.clock.fold(position, self.length));
        let ticks =
            track.member_ticks(member, track.phase(&self.mix, self.length.time.ticks(), ticks));
        let last = if self.clock.is_endless() { 0 } else { i64::from(self.clock.passes) - 1 };
        let pass = if space.member(member).is_backwards() { last - pass } else { pass };
        self.clock.unfold(pass, ticks, space.clip(member).length())
    }
}

/// The points of `clip` in the passes near `position`, each with how far ahead it lies on that `way`.
fn points_around(
    clip: &Clip,
    clock: Clock,
    position: Time,
    way: i64,
) -> impl Iterator<Item = (i64, &Marker)> {
    let (pass, _) = clock.fold(position, clip.length());
    let is_played = move |pass: &i64| clock.is_endless() || (0..clock.passes.into()).contains(pass);
    (pass - 2..=pass + 2).filter(is_played).flat_map(move |pass| {
        clip.events().iter().filter(|marker| marker.end().is_none()).map(move |marker| {
            let at = clock.unfold(pass, marker.time().ticks(), clip.length());
            ((at - position).ticks() * way, marker)
        })
    })
}

/// Whether `marker`, of `clip`, stands for `other`. A payload may name the foot, or else the gait.
fn is_twin(marker: &Marker, other: &Marker, clip: &Clip) -> bool {
    let is_same = |own: &Marker| own.name() == other.name() && own.payload() == other.payload();
    is_same(marker) || marker.name() == other.name() && !clip.events().iter().any(is_same)
}

/// Where the `clock` of its clip stands at `event`, unless that is the finish.
fn position_of(event: &ClipEvent, clock: Clock, forward: bool) -> Option<Time> {
    let marker = event.marker()?;
    let [a, b] = [marker.time(), marker.end().unwrap_or(marker.time())]
        .map(|time| clock.unfold(event.pass, time.ticks(), event.clip.length()));
    Some(if (event.kind == ClipEventKind::End) == forward { a.max(b) } else { a.min(b) })
}
