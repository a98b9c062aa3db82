//! Makes a span of a clip faster, slower or backwards, by moving its keys.

use std::collections::BTreeMap;
use std::sync::Arc;

use animbake::Time;
use animbake::write::{Mark, Marks};

use super::timeline::Timeline;
use crate::import::{Clip, Curve, Interpolation};

/// The span of `clip` from `start`, as a clip that begins at 0.
pub fn retimed(clip: &Clip, start: Time, timeline: &Timeline) -> Clip {
    let moved = |time: Time| timeline.baked(time - start);
    let backwards = timeline.speed < 0.0;
    // Curves that shared their times go on sharing them.
    let mut shared = BTreeMap::new();
    let curve = |curve: &Curve| {
        let holds_back = backwards && curve.interpolation == Interpolation::Step;
        let times = shared.entry((curve.times.as_ptr(), holds_back)).or_insert_with(|| {
            let mut times: Vec<Time> = curve.times.iter().copied().map(moved).collect();
            if backwards {
                times.reverse();
            }
            // Each value now holds up to its key, so it starts at the one before.
            if holds_back {
                times.insert(0, times[0].min(Time::ZERO) - Time::from_ticks(1));
                times.pop();
            }
            Arc::new(times)
        });
        let numbers = Arc::new(numbers(curve, timeline.speed));
        let stride = curve.target.components();
        Curve { times: times.clone(), numbers, stride, offset: 0, ..curve.clone() }
    };
    let mark = |mark: &Mark| {
        let ends = [mark.start, mark.end.unwrap_or(mark.start)];
        let [from, to] = ends.map(|ticks| moved(Time::from_ticks(ticks)).ticks());
        Mark { start: from.min(to), end: mark.end.map(|_| from.max(to)), ..mark.clone() }
    };
    let marks = |list: &[Mark]| list.iter().map(mark).collect();
    Clip {
        curves: clip.curves.iter().map(curve).collect(),
        first_key: Time::ZERO,
        duration: timeline.baked(Time::ZERO).max(timeline.baked(timeline.length)),
        marks: Marks { events: marks(&clip.marks.events), sync: marks(&clip.marks.sync) },
        ..clip.clone()
    }
}

/// Backwards, a key's two tangents change places, as its neighbours do.
fn numbers(curve: &Curve, speed: f64) -> Vec<f32> {
    let is_cubic = curve.interpolation == Interpolation::Cubic;
    let count = curve.times.len() * if is_cubic { 3 } else { 1 };
    let element = |index: usize| {
        let index = if speed < 0.0 { count - 1 - index } else { index };
        let factor = if is_cubic && index % 3 != 1 { speed as f32 } else { 1.0 };
        curve.element(index).map(|number| number * factor)
    };
    (0..count)
        .flat_map(|index| element(index).into_iter().take(curve.target.components()))
        .collect()
}
