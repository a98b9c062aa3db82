//! Tweens along Bézier and Catmull-Rom paths, at even speed.

use std::sync::Arc;

use super::curve::{Shape, line};
use super::{Pace, Tween, TweenBuilder, Value};

/// How many chords measure each segment.
const CHORDS: usize = 128;

impl<C, const N: usize> TweenBuilder<C, [f32; N]> {
    /// Along cubic Bézier segments at even speed: a start, then two handles and an end for each.
    /// Three points make one quadratic segment.
    ///
    /// Add [`relative`](Tween::relative) to start from wherever the value is.
    pub fn bezier(
        self,
        points: impl IntoIterator<Item = impl Into<[f32; N]>>,
        pace: impl Into<Pace>,
    ) -> Tween<C, [f32; N]> {
        let points: Vec<[f32; N]> = points.into_iter().map(Into::into).collect();
        let segments = match points[..] {
            [a, b, c] => vec![[a, a.towards(&b, 2.0 / 3.0), c.towards(&b, 2.0 / 3.0), c]],
            _ if points.len() % 3 != 1 => Vec::new(),
            _ => points.windows(4).step_by(3).map(|p| [p[0], p[1], p[2], p[3]]).collect(),
        };
        self.along(segments, pace.into(), "a Bézier path needs 3 points, or 4, 7, 10 and so on")
    }

    /// Through `points` at even speed, on a centripetal Catmull-Rom spline, which makes no loops
    /// or cusps between them. If the last point is the first, the seam is smooth too.
    ///
    /// Add [`relative`](Tween::relative) to start from wherever the value is.
    pub fn catmull_rom(
        self,
        points: impl IntoIterator<Item = impl Into<[f32; N]>>,
        pace: impl Into<Pace>,
    ) -> Tween<C, [f32; N]> {
        let mut points: Vec<[f32; N]> = points.into_iter().map(Into::into).collect();
        let enough = points.len() >= 2;
        points.dedup();
        let segments = match points[..] {
            [only] if enough => vec![[only; 4]],
            [] | [_] => Vec::new(),
            _ => spline(&points),
        };
        self.along(segments, pace.into(), "a Catmull-Rom path needs at least two points")
    }

    fn along(
        self,
        segments: Vec<Segment<N>>,
        pace: Pace,
        if_none: &'static str,
    ) -> Tween<C, [f32; N]> {
        let (Some(&[start, ..]), Some(&[.., end])) = (segments.first(), segments.last()) else {
            return self.to([0.0; N], pace).require(false, if_none);
        };
        let path = Path::new(segments);
        let length = path.length() as f32;
        let shape = Shape::Path(Arc::new(move |progress| match progress {
            ..=0.0 => start,
            1.0.. => end,
            _ => path.at(progress),
        }));
        self.build(Some(start), end, shape, pace, |_, _| Some(length))
            .require(length.is_finite(), "a path's points are not all finite")
    }
}

/// A cubic Bézier curve's four points.
type Segment<const N: usize> = [[f32; N]; 4];

fn distance<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    a.distance(b).unwrap_or(0.0)
}

/// `points` are at least two, and no neighbours are equal.
fn spline<const N: usize>(points: &[[f32; N]]) -> Vec<Segment<N>> {
    let last = points.len() - 1;
    let (before, after) = if last > 2 && points[0] == points[last] {
        (points[last - 1], points[1])
    } else {
        (points[1].towards(&points[0], 2.0), points[last - 1].towards(&points[last], 2.0))
    };
    // The handle at `point` that leads to `next`, when the spline came from `previous`.
    let handle = |previous: &[f32; N], point: &[f32; N], next: &[f32; N]| {
        let [behind, ahead] = [previous, next].map(|p| distance(point, p).sqrt().max(1e-12));
        std::array::from_fn(|i| {
            let slopes =
                (point[i] - previous[i]) / behind * ahead + (next[i] - point[i]) / ahead * behind;
            point[i] + slopes / (behind + ahead) * ahead / 3.0
        })
    };
    let padded = [&[before], points, &[after]].concat();
    let segment =
        |p: &[[f32; N]]| [p[1], handle(&p[0], &p[1], &p[2]), handle(&p[3], &p[2], &p[1]), p[2]];
    padded.windows(4).map(segment).collect()
}

fn point<const N: usize>([a, b, c, d]: &Segment<N>, t: f32) -> [f32; N] {
    let middle = b.towards(c, t);
    line(&a.towards(b, t).towards(&middle, t), &middle.towards(&c.towards(d, t), t), t)
}

struct Path<const N: usize> {
    segments: Vec<Segment<N>>,
    /// The distance along the path to the start of each chord, and to its end.
    distances: Vec<f64>,
}

impl<const N: usize> Path<N> {
    fn new(segments: Vec<Segment<N>>) -> Self {
        let mut distances = vec![0.0];
        let mut total = 0.0;
        for segment in &segments {
            for chord in 0..CHORDS {
                let [a, b] = [chord, chord + 1].map(|i| point(segment, i as f32 / CHORDS as f32));
                total += f64::from(distance(&a, &b));
                distances.push(total);
            }
        }
        Self { segments, distances }
    }

    fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// `progress` is between 0 and 1.
    fn at(&self, progress: f32) -> [f32; N] {
        let wanted = self.length() * f64::from(progress);
        let chord = self.distances[1..].partition_point(|&distance| distance < wanted);
        let (start, end) = (self.distances[chord], self.distances[chord + 1]);
        let within = if end > start { ((wanted - start) / (end - start)) as f32 } else { 0.0 };
        point(&self.segments[chord / CHORDS], ((chord % CHORDS) as f32 + within) / CHORDS as f32)
    }
}
