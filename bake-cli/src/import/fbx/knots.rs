//! The times at which a take's curves have keys, with their cycles unrolled, and what lies between.

use ufbx::{ExtrapolationMode, Interpolation, Keyframe};

use super::drivers::{Driver, Drivers};
use super::span::Span;

/// Seconds. Times that are closer are one time.
pub const INSTANT: f64 = 1e-8;
/// Seconds. Keys that are closer are on adjacent frames, at any usual rate.
const ADJACENT: f64 = 1.0 / 19.5;
/// Degrees. Two rotations that are further apart do not tell which way the turn went.
pub const WIDEST_TURN: f64 = 90.0;

#[derive(Clone, Copy, Default)]
pub struct Knot {
    pub time: f64,
    /// Whether the value may jump here.
    pub jumps: bool,
    /// Whether the time is the file's own, and not worked out and so rounded.
    pub is_exact: bool,
    /// How many curves bend between this knot and the next, and how many flip.
    bending: i32,
    flipping: i32,
}

impl Knot {
    /// Whether a straight line to the next knot would not do.
    pub fn bends(&self) -> bool {
        self.bending > 0 && self.flipping == 0
    }
}

/// What a curve does from one key to the next.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Straight,
    Step,
    Bent,
    /// An angle wraps round, or swaps for another that gives much the same rotation.
    Flip,
}

/// In order, from the span's start to its end.
pub fn of(drivers: &Drivers, span: Span) -> Vec<Knot> {
    let end = |time| Knot { time, is_exact: true, ..Knot::default() };
    let mut knots = vec![end(span.start), end(span.end)];
    for &driver in &drivers.all {
        Unroller { driver, is_linear: drivers.is_linear, span, knots: &mut knots }.run();
    }
    knots.sort_by(|a, b| a.time.total_cmp(&b.time));
    knots.dedup_by(|next, kept| {
        let is_same = next.time - kept.time < INSTANT / 2.0;
        if is_same {
            kept.time = if next.is_exact { next.time } else { kept.time };
            kept.jumps |= next.jumps;
            kept.is_exact |= next.is_exact;
            kept.bending += next.bending;
            kept.flipping += next.flipping;
        }
        is_same
    });
    // So far each holds the change in the counts.
    for index in 1..knots.len() {
        knots[index].bending += knots[index - 1].bending;
        knots[index].flipping += knots[index - 1].flipping;
    }
    knots
}

/// About how many keys will hold the curves, with `rate` a second where they bend. It is quick.
pub fn count(drivers: &Drivers, span: Span, rate: f64) -> u64 {
    let of_one = |&Driver { curve, is_angle }: &Driver| {
        let keys = &curve.keyframes;
        let is_held = |side: &ufbx::Extrapolation| side.mode == ExtrapolationMode::Constant;
        let start = if is_held(&curve.pre_extrapolation) { curve.min_time } else { span.start };
        let end = if is_held(&curve.post_extrapolation) { curve.max_time } else { span.end };
        let seconds = (end.min(span.end) - start.max(span.start)).max(0.0);
        let passes = seconds / (curve.max_time - curve.min_time).max(INSTANT);
        let may_bend = |key: &Keyframe| match key.interpolation {
            Interpolation::Linear => !drivers.is_linear,
            other => other == Interpolation::Cubic,
        };
        let frames = if keys.iter().any(may_bend) { seconds * rate } else { 0.0 };
        let turns = if is_angle { (curve.max_value - curve.min_value) / WIDEST_TURN } else { 0.0 };
        frames.max(passes * turns.max(keys.len() as f64)) as u64
    };
    drivers.all.iter().map(of_one).max().unwrap_or(0).max(1)
}

struct Unroller<'a> {
    driver: Driver<'a>,
    is_linear: bool,
    span: Span,
    knots: &'a mut Vec<Knot>,
}

impl Unroller<'_> {
    fn run(&mut self) {
        let curve = self.driver.curve;
        self.pass(|time| time, true);
        self.extrapolate(&curve.pre_extrapolation, curve.min_time, self.span.start, -1.0);
        self.extrapolate(&curve.post_extrapolation, curve.max_time, self.span.end, 1.0);
    }

    /// From the outermost key at `edge` to `limit`, in the `direction` of time.
    fn extrapolate(&mut self, how: &ufbx::Extrapolation, edge: f64, limit: f64, direction: f64) {
        let curve = self.driver.curve;
        let period = curve.max_time - curve.min_time;
        if (limit - edge) * direction <= 0.0 || period < INSTANT {
            return;
        }
        match how.mode {
            ExtrapolationMode::Constant => return,
            ExtrapolationMode::Slope => return self.add([edge, limit], self.line(), true),
            _ => {}
        }
        let near = if direction > 0.0 { self.span.start } else { self.span.end };
        let cycles = |time: f64| ((time - edge) * direction / period).max(0.0) as u64 + 1;
        let most = u64::try_from(how.repeat_count).unwrap_or(u64::MAX);
        let ends_apart =
            curve.keyframes[0].value != curve.keyframes[curve.keyframes.len() - 1].value;
        for cycle in cycles(near)..=cycles(limit).min(most) {
            let shift = direction * period * cycle as f64;
            match how.mode == ExtrapolationMode::Mirror && cycle % 2 == 1 {
                true => self.pass(|time| curve.min_time + curve.max_time - time + shift, false),
                false => self.pass(|time| time + shift, false),
            }
            if how.mode == ExtrapolationMode::Repeat && ends_apart {
                self.add([curve.min_time + shift, curve.max_time + shift], Shape::Step, false);
            }
        }
    }

    /// Goes through the keys once. `place` gives the time at which each is played.
    fn pass(&mut self, place: impl Fn(f64) -> f64, is_exact: bool) {
        let keys = &self.driver.curve.keyframes;
        for (key, pair) in keys.windows(2).enumerate() {
            self.add([pair[0].time, pair[1].time].map(&place), self.shape(key), is_exact);
        }
    }

    fn add(&mut self, [a, b]: [f64; 2], shape: Shape, is_exact: bool) {
        let Span { start, end } = self.span;
        if a.max(b) < start || a.min(b) > end {
            return;
        }
        for (time, change) in [(a.min(b).max(start), 1), (a.max(b).min(end), -1)] {
            let count = |counted| if shape == counted { change } else { 0 };
            let (bending, flipping) = (count(Shape::Bent), count(Shape::Flip));
            self.knots.push(Knot {
                time,
                jumps: shape == Shape::Step,
                is_exact,
                bending,
                flipping,
            });
        }
    }

    /// From `key` to the next.
    fn shape(&self, key: usize) -> Shape {
        let curve = self.driver.curve;
        let (from, to) = (&curve.keyframes[key], &curve.keyframes[key + 1]);
        let is_cubic = from.interpolation == Interpolation::Cubic;
        let is_adjacent = to.time - from.time <= ADJACENT;
        // With a key on every frame, what lies between frames is the exporter's and not the animator's.
        let count = curve.keyframes.len();
        let is_baked = count >= 8 && curve.max_time - curve.min_time <= count as f64 * ADJACENT;
        if from.value == to.value && !(is_cubic && (from.right.dy != 0.0 || to.left.dy != 0.0)) {
            Shape::Straight
        } else if to.time - from.time < INSTANT
            || !is_cubic && from.interpolation != Interpolation::Linear
        {
            Shape::Step
        } else if is_adjacent && self.driver.is_angle && (to.value - from.value).abs() > WIDEST_TURN
        {
            if self.spins_steadily(key) { Shape::Bent } else { Shape::Flip }
        } else if is_adjacent && is_baked {
            Shape::Straight
        } else if is_cubic {
            Shape::Bent
        } else {
            self.line()
        }
    }

    fn line(&self) -> Shape {
        if self.is_linear { Shape::Straight } else { Shape::Bent }
    }

    /// Whether an angle changes about as fast just before or after, as a rotor's does.
    fn spins_steadily(&self, key: usize) -> bool {
        let keys = &self.driver.curve.keyframes;
        let speed = |key: usize| {
            let [from, to] = keys.get(key..)?.first_chunk()?;
            Some((to.value - from.value) / (to.time - from.time))
        };
        let own = speed(key).unwrap_or_default();
        let mut others = [key.checked_sub(1).and_then(speed), speed(key + 1)].into_iter().flatten();
        keys.len() == 2 || others.any(|other| (0.67..1.5).contains(&(other / own)))
    }
}
