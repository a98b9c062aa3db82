//! Keeps the clips of a blend space in step, and starts a gait on the foot that another is on.
//!
//! A cycle is cut into segments at the sync markers. Each segment lasts the weighted mean of the
//! clips' own, and all the clips go through it together. So a clip at full weight plays unchanged.

use super::member::{Member, Mix};
use crate::asset::Clip;

/// Where each member's segments begin and end.
pub(super) struct SyncTrack(Vec<MemberSegments>);

struct MemberSegments {
    /// The clip's own ticks at the bounds of the segments. In a loop they may lie outside the clip.
    ticks: Vec<i64>,
    /// How long one of those ticks lasts at the member's speed.
    tick_length: f64,
    /// Whether it has a say in the cycle's length when others play too.
    sets_length: bool,
}

/// A place in a cycle that means the same at any weights.
#[derive(Clone, Copy)]
pub(super) struct Phase {
    segment: usize,
    share: f64,
}

/// A member's sync markers, in the order and at the times that it plays them.
struct Gait<'a> {
    names: Vec<&'a str>,
    /// The start, the markers and the end.
    bounds: Vec<i64>,
    length: i64,
}

impl<'a> Gait<'a> {
    fn of(member: &'a Member) -> Self {
        let (markers, length) = (member.clip.sync_markers(), member.clip.duration().ticks());
        let mut names: Vec<_> = markers.iter().map(|marker| marker.name()).collect();
        let times = markers.iter().map(|marker| marker.time().ticks());
        let mut bounds: Vec<_> = [0].into_iter().chain(times).chain([length]).collect();
        if member.is_backwards() {
            names.reverse();
            bounds = bounds.iter().rev().map(|time| length - time).collect();
        }
        Self { names, bounds, length }
    }
}

impl SyncTrack {
    /// For one pass from start to end: markers match only in the same order.
    pub fn straight(members: &[Member]) -> Self {
        Self::new(members, |gait, guide| (gait.names == guide.names).then(|| gait.bounds.clone()))
    }

    /// For a loop, where a clip may start at any of the markers.
    pub fn looped(members: &[Member]) -> Self {
        Self::new(members, |gait, guide| {
            let count = guide.names.len();
            let matches =
                |&skip: &usize| gait.names.iter().cycle().skip(skip).take(count).eq(&guide.names);
            let skip = (0..count).find(matches).filter(|_| gait.names.len() == count)?;
            let times = gait.bounds[1..=count].iter().copied();
            let twice = times.clone().chain(times.map(|time| time + gait.length));
            let markers: Vec<i64> = twice.skip(skip).take(count).collect();
            // The cycle starts where the guide does: part of the way from its last marker to its first.
            let guide = &guide.bounds;
            let before_first =
                guide[1] as f64 / (guide[1] + guide[count + 1] - guide[count]).max(1) as f64;
            let gap = markers[0] + gait.length - markers[count - 1];
            let start = markers[0] - (gap as f64 * before_first).round() as i64;
            Some([start].into_iter().chain(markers).chain([start + gait.length]).collect())
        })
    }

    /// The guide is the first clip with markers. A clip that `align` cannot match with it is cut
    /// at the same shares of its length.
    fn new(members: &[Member], align: impl Fn(&Gait, &Gait) -> Option<Vec<i64>>) -> Self {
        let gaits: Vec<Gait> = members.iter().map(Gait::of).collect();
        let has_length = || gaits.iter().zip(members).filter(|(gait, _)| gait.length > 0);
        let guide =
            has_length().find(|(gait, member)| !gait.names.is_empty() && member.is_in_cycle);
        let guide = guide.or(has_length().next()).map_or(&gaits[0], |(gait, _)| gait);
        let segments = gaits.iter().zip(members).map(|(gait, member)| {
            let mut ticks = align(gait, guide).unwrap_or_else(|| {
                let stretch = gait.length as f64 / guide.length.max(1) as f64;
                guide.bounds.iter().map(|&time| (time as f64 * stretch).round() as i64).collect()
            });
            if member.is_backwards() {
                ticks.iter_mut().for_each(|time| *time = gait.length - *time);
            }
            // A still pose has no pace of its own, and should not hurry the others.
            let sets_length = member.is_in_cycle && gait.length > 0;
            MemberSegments { ticks, tick_length: 1.0 / f64::from(member.speed.abs()), sets_length }
        });
        Self(segments.collect())
    }

    /// How long each segment lasts at these weights.
    fn segments(&self, mix: &Mix) -> impl Iterator<Item = i64> {
        let members = || {
            mix.weights
                .iter()
                .map(|&(member, weight)| (&self.0[usize::from(member)], f64::from(weight)))
        };
        let any_sets_length = members().any(|(own, _)| own.sets_length);
        let counted = move || members().filter(move |(own, _)| own.sets_length || !any_sets_length);
        let total = counted().map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
        (1..self.0[0].ticks.len()).map(move |end| {
            let length = |own: &MemberSegments| {
                (own.ticks[end] - own.ticks[end - 1]).abs() as f64 * own.tick_length
            };
            let sum: f64 = counted().map(|(own, weight)| length(own) * weight).sum();
            (sum / total * f64::from(mix.stretch) + 0.5) as i64
        })
    }

    /// How long a cycle lasts at these weights.
    pub fn cycle(&self, mix: &Mix) -> i64 {
        self.segments(mix).sum()
    }

    /// The phase at `ticks` into a cycle of `cycle` ticks.
    #[inline]
    pub fn phase(&self, mix: &Mix, mut cycle: i64, mut ticks: i64) -> Phase {
        // The last segment is what the others leave, so clips with no markers need no sums.
        let last = self.0[0].ticks.len() - 2;
        if last > 0 {
            for (segment, length) in self.segments(mix).take(last).enumerate() {
                if ticks < length {
                    return Phase { segment, share: ticks as f64 / length as f64 };
                }
                (cycle, ticks) = (cycle - length, ticks - length);
            }
        }
        Phase {
            segment: last,
            share: if ticks < cycle { ticks as f64 / cycle as f64 } else { 1.0 },
        }
    }

    /// Undoes [`phase`](Self::phase).
    pub fn ticks(&self, mix: &Mix, phase: Phase) -> i64 {
        let lengths = self.segments(mix).enumerate().take(phase.segment + 1);
        lengths
            .map(|(at, length)| if at < phase.segment { length } else { part(length, phase) })
            .sum()
    }

    /// A clip's own ticks at `phase`, not wrapped.
    #[inline]
    pub fn member_ticks(&self, member: u8, phase: Phase) -> i64 {
        let bounds = &self.0[usize::from(member)].ticks[phase.segment..];
        bounds[0] + part(bounds[1] - bounds[0], phase)
    }

    /// Undoes [`member_ticks`](Self::member_ticks), for `ticks` within a clip of `length`.
    pub fn member_phase(&self, member: u8, ticks: i64, length: i64) -> Option<Phase> {
        let segments = self.0[usize::from(member)].ticks.windows(2).enumerate();
        let mut phases = [0, 1, -1].into_iter().flat_map(|pass| {
            segments.clone().map(move |(segment, ends)| Phase {
                segment,
                share: (ticks + pass * length - ends[0]) as f64 / (ends[1] - ends[0]) as f64,
            })
        });
        phases.find(|phase| (0.0..=1.0).contains(&phase.share))
    }

    /// A clip's own ticks as a cycle starts, not wrapped.
    pub fn member_start(&self, member: u8) -> i64 {
        self.0[usize::from(member)].ticks[0]
    }
}

#[inline]
fn part(length: i64, phase: Phase) -> i64 {
    (length as f64 * phase.share + 0.5f64.copysign(length as f64)) as i64
}

/// The ticks at which `to` is as far past a sync marker of the same name as `from` is at `ticks`.
pub(super) fn same_footing(from: &Clip, ticks: i64, to: &Clip) -> Option<i64> {
    let (name, past, from_length) = footing(from, ticks)?;
    let (_, start, length) = strides(to).find(|stride| stride.0 == name)?;
    let past = length as f64 * (past as f64 / from_length as f64);
    (start + past as i64).checked_rem(to.duration().ticks())
}

/// The name of the last sync marker before `ticks`, the ticks since, and the ticks from it to the next.
pub(super) fn footing(clip: &Clip, ticks: i64) -> Option<(&str, i64, i64)> {
    strides(clip).find_map(|(name, start, length)| {
        let past = (ticks - start).checked_rem_euclid(clip.duration().ticks())?;
        (past < length).then_some((name, past, length))
    })
}

/// Each marker's name and ticks, with the ticks until the next.
fn strides(clip: &Clip) -> impl Iterator<Item = (&str, i64, i64)> {
    let markers = clip.sync_markers();
    let last_end = markers.first().map(|first| first.time() + clip.duration());
    let ends = markers.iter().skip(1).map(|next| next.time()).chain(last_end);
    markers
        .iter()
        .zip(ends)
        .map(|(marker, end)| (marker.name(), marker.time().ticks(), (end - marker.time()).ticks()))
}
