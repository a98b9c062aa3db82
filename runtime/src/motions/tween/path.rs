//! A route as cubic Bézier segments, measured so that it can be followed at even speed.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::curve::{PathShape, line};
use crate::motions::property::Value;

/// How many chords measure each segment. One that depends on where the tween starts is measured at
/// every step, so that starting allocates nothing, and has fewer.
const CHORDS: usize = 128;
const FEWER_CHORDS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PathForm {
    Lines,
    Spline,
    Bezier,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Waypoints<const N: usize> {
    pub form: PathForm,
    pub points: Vec<[f32; N]>,
    pub starts_here: bool,
    pub is_closed: bool,
}

/// A cubic Bézier curve's four points.
type Cubic<const N: usize> = [[f32; N]; 4];

pub(crate) struct Path<const N: usize> {
    /// If it starts where the tween does, its first point only holds that place. So does its last, if it is closed.
    route: Waypoints<N>,
    count: usize,
    /// The segments that do not depend on the start.
    fixed: Range<usize>,
    segments: Vec<Cubic<N>>,
    /// The distance along those to the start of each chord, and to their end.
    distances: Vec<f64>,
}

impl<const N: usize> Path<N> {
    pub fn new(mut route: Waypoints<N>) -> Result<Self, &'static str> {
        let given = route.points.len() + usize::from(route.starts_here);
        match route.form {
            PathForm::Bezier if given != 3 && (given < 4 || given % 3 != 1) => {
                return Err("a Bézier path needs 3 points, or 4, 7, 10 and so on");
            }
            PathForm::Bezier => {}
            PathForm::Spline if given < 2 => {
                return Err("a Catmull-Rom path needs at least two points");
            }
            PathForm::Lines if given < 2 => {
                return Err("a path of lines needs at least two points");
            }
            PathForm::Lines | PathForm::Spline => route.points.dedup(),
        }
        let first = route.points[0];
        if route.starts_here || route.points.len() == 1 {
            route.points.insert(0, first);
        }
        route.is_closed &= route.starts_here || route.points.last() != Some(&first);
        let open = if route.form == PathForm::Bezier {
            route.points.len() / 3
        } else {
            route.points.len() - 1
        };
        let count = open + usize::from(route.is_closed);
        route.points.extend(route.is_closed.then_some(first));

        // A spline's segment also depends on the points on either side of it.
        let loose =
            usize::from(route.starts_here) * if route.form == PathForm::Spline { 2 } else { 1 };
        let first_fixed = loose.min(count);
        let fixed = first_fixed
            ..count.saturating_sub(loose * usize::from(route.is_closed)).max(first_fixed);
        let mut path = Self { route, count, fixed, segments: Vec::new(), distances: vec![0.0] };
        path.segments = path.fixed.clone().map(|index| path.segment(index, &first)).collect();
        let chords = path.segments.iter().flat_map(|segment| chord_lengths(segment, CHORDS));
        path.distances.extend(chords.scan(0.0, |total, length| {
            *total += length;
            Some(*total)
        }));
        Ok(path)
    }

    /// Its start, unless that is where the tween finds itself, and its end as far as that is known.
    pub fn ends(&self) -> (Option<[f32; N]>, [f32; N]) {
        let points = &self.route.points;
        (Some(points[0]).filter(|_| !self.route.starts_here), points[points.len() - 1])
    }

    fn segment(&self, index: usize, start: &[f32; N]) -> Cubic<N> {
        let Waypoints { form, points, starts_here, is_closed } = &self.route;
        let last = points.len() - 1;
        let point = |at: usize| {
            if *starts_here && (at == 0 || at == last && *is_closed) { *start } else { points[at] }
        };
        let straight = |at: usize| {
            let (a, b) = (point(at), point(at + 1));
            [a, a.towards(&b, 1.0 / 3.0), a.towards(&b, 2.0 / 3.0), b]
        };
        match form {
            PathForm::Lines => straight(index),
            PathForm::Bezier if *is_closed && index + 1 == self.count => straight(last - 1),
            PathForm::Bezier if last - usize::from(*is_closed) == 2 => {
                let [a, b, c] = [0, 1, 2].map(point);
                [a, a.towards(&b, 2.0 / 3.0), c.towards(&b, 2.0 / 3.0), c]
            }
            PathForm::Bezier => [0, 1, 2, 3].map(|at| point(3 * index + at)),
            PathForm::Spline => {
                let wraps =
                    last > 2 && if *starts_here { *is_closed } else { points[0] == points[last] };
                let (a, b) = (point(index), point(index + 1));
                let before = index
                    .checked_sub(1)
                    .or(wraps.then(|| last - 1))
                    .map_or_else(|| b.towards(&a, 2.0), point);
                let after = (index + 2 <= last)
                    .then_some(index + 2)
                    .or(wraps.then_some(1))
                    .map_or_else(|| a.towards(&b, 2.0), point);
                [a, handle(&before, &a, &b), handle(&after, &b, &a), b]
            }
        }
    }

    /// The segments that depend on the start, each with its chords' lengths: those before the fixed ones, and those after.
    fn loose(&self, start: &[f32; N]) -> [ArrayVec<(Cubic<N>, ArrayVec<f64, FEWER_CHORDS>), 2>; 2] {
        [0..self.fixed.start, self.fixed.end..self.count].map(|indices| {
            let segments = indices.map(|index| self.segment(index, start));
            segments
                .map(|segment| (segment, chord_lengths(&segment, FEWER_CHORDS).collect()))
                .collect()
        })
    }

    /// The point at `progress` of the way, and the direction of travel there. It stops at its ends.
    pub fn locate(&self, start: &[f32; N], progress: f32) -> ([f32; N], [f32; N]) {
        let (segment, t) = match progress {
            1.0.. => (self.segment(self.count - 1, start), 1.0),
            _ if progress > 0.0 => self.find(start, progress),
            _ => (self.segment(0, start), 0.0),
        };
        let [behind, ahead] =
            [t - 1e-2, t + 1e-2].map(|t| point(&relative(&segment), t.clamp(0.0, 1.0)));
        let at = if t == 0.0 {
            segment[0]
        } else if t == 1.0 {
            segment[3]
        } else {
            point(&segment, t)
        };
        (at, std::array::from_fn(|i| ahead[i] - behind[i]))
    }

    /// The segment that holds the point at `progress`, which is between 0 and 1, and its parameter there.
    fn find(&self, start: &[f32; N], progress: f32) -> (Cubic<N>, f32) {
        let loose = self.loose(start);
        let [before, after] =
            loose.each_ref().map(|part| part.iter().flat_map(|(_, chords)| chords).sum::<f64>());
        let fixed = self.distances[self.distances.len() - 1];
        let wanted = (before + fixed + after) * f64::from(progress);
        let share =
            |along: f64, length: f64| if length > 0.0 { (along / length) as f32 } else { 0.0 };
        if !self.segments.is_empty() && (0.0..=fixed).contains(&(wanted - before)) {
            let chord = self.distances[1..].partition_point(|&distance| distance < wanted - before);
            let (start, end) = (self.distances[chord], self.distances[chord + 1]);
            return (
                self.segments[chord / CHORDS],
                ((chord % CHORDS) as f32 + share(wanted - before - start, end - start))
                    / CHORDS as f32,
            );
        }
        let (part, mut left) = if wanted <= before {
            (&loose[0], wanted)
        } else {
            (&loose[1], wanted - before - fixed)
        };
        for (segment, chords) in part {
            for (chord, &length) in chords.iter().enumerate() {
                if left <= length {
                    return (*segment, (chord as f32 + share(left, length)) / FEWER_CHORDS as f32);
                }
                left -= length;
            }
        }
        part.last()
            .map_or((self.segment(self.count - 1, start), 1.0), |(segment, _)| (*segment, 1.0))
    }
}

impl<const N: usize> PathShape<[f32; N]> for Path<N> {
    fn at(&self, start: &[f32; N], progress: f32) -> [f32; N] {
        self.locate(start, progress).0
    }

    fn length(&self, start: &[f32; N]) -> f32 {
        let loose: f64 = self.loose(start).iter().flatten().flat_map(|(_, chords)| chords).sum();
        (loose + self.distances[self.distances.len() - 1]) as f32
    }
}

fn distance<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    a.distance(b).unwrap_or(0.0)
}

/// A centripetal spline's handle at `point` that leads to `next`, when it came from `previous`.
fn handle<const N: usize>(previous: &[f32; N], point: &[f32; N], next: &[f32; N]) -> [f32; N] {
    let [behind, ahead] = [previous, next].map(|p| distance(point, p).sqrt().max(1e-12));
    std::array::from_fn(|i| {
        let slopes =
            (point[i] - previous[i]) / behind * ahead + (next[i] - point[i]) / ahead * behind;
        point[i] + slopes / (behind + ahead) * ahead / 3.0
    })
}

fn point<const N: usize>([a, b, c, d]: &Cubic<N>, t: f32) -> [f32; N] {
    let middle = b.towards(c, t);
    line(&a.towards(b, t).towards(&middle, t), &middle.towards(&c.towards(d, t), t), t)
}

/// From its own start, so that a direction is as precise far from the origin.
fn relative<const N: usize>(segment: &Cubic<N>) -> Cubic<N> {
    segment.map(|point| std::array::from_fn(|i| point[i] - segment[0][i]))
}

fn chord_lengths<const N: usize>(segment: &Cubic<N>, chords: usize) -> impl Iterator<Item = f64> {
    (1..=chords).scan(point(segment, 0.0), move |from, chord| {
        let to = point(segment, chord as f32 / chords as f32);
        Some(distance(&std::mem::replace(from, to), &to).into())
    })
}
