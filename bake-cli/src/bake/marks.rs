//! Gathers a take's events and sync markers, from its source, its settings and its feet.

use animbake::Time;
use animbake::write::{Mark, Marks};

use super::ClipSettings;
use super::take::Take;
use crate::{Error, ErrorKind};

/// `landings` are the names of feet, each with a time in the cycle.
pub fn gather(
    take: &Take,
    settings: &ClipSettings,
    landings: &[(&str, Time)],
) -> Result<Marks, Error> {
    let start = take.start.ticks();
    let length = take.length.ticks();
    let moved = |mark: &Mark| {
        let from = mark.start - start;
        let to = mark.end.unwrap_or(mark.start) - start;
        let overlaps = (0..=length).contains(&from) || from < 0 && to > 0;
        let end = mark.end.map(|_| to.min(length));
        overlaps.then(|| Mark { start: from.max(0), end, ..mark.clone() })
    };
    let written = &take.clip.marks;
    let mut events: Vec<Mark> = written.events.iter().filter_map(moved).collect();
    let mut sync: Vec<Mark> = written.sync.iter().filter_map(moved).collect();

    let place = |name: &str, time| {
        let placed = take.timeline.place(&format!("{name:?}"), time, take.closing);
        placed.map(Time::ticks).map_err(|error| error.about(name))
    };
    let point = |name: &str, start| Mark { name: name.to_owned(), start, ..Mark::default() };
    for event in settings.events.iter().flatten() {
        let name = &event.name;
        let mut start = place(name, event.time)?;
        let mut end = event.end.map(|end| place(name, end)).transpose()?;
        if let Some(end) = end.as_mut().filter(|_| take.timeline.speed < 0.0) {
            std::mem::swap(&mut start, end);
        }
        if end.is_some_and(|end| end < start) {
            let message = format!("{name:?} ends before it starts; swap `time` and `end`");
            return Err(Error::new(ErrorKind::Input, message).about(name));
        }
        events.push(Mark { payload: event.payload.clone(), end, ..point(name, start) });
    }
    for marker in settings.sync_markers.iter().flatten() {
        sync.push(point(&marker.name, place(&marker.name, marker.time)?));
    }
    for &(foot, time) in landings {
        events.push(Mark { payload: foot.to_owned(), ..point("footstep", time.ticks()) });
        sync.push(point(foot, time.ticks()));
    }
    Ok(Marks { events: in_order(take, events), sync: in_order(take, sync) })
}

/// The marks as the baked clip meets them. A window that its start falls in becomes two.
fn in_order(take: &Take, marks: Vec<Mark>) -> Vec<Mark> {
    let offset = take.offset.map_or(0, |offset| offset.time.ticks());
    let duration = take.duration().ticks();
    let mut shifted = Vec::with_capacity(marks.len());
    for mark in marks {
        let shift = if mark.start < offset { duration - offset } else { -offset };
        let end = mark.end.map(|end| end + shift);
        if let Some(end) = end.filter(|&end| end > duration) {
            shifted.push(Mark { start: 0, end: Some(end - duration), ..mark.clone() });
        }
        let end = end.map(|end| end.min(duration));
        shifted.push(Mark { start: mark.start + shift, end, ..mark });
    }
    shifted.sort_by_key(|mark| mark.start);
    shifted
}
