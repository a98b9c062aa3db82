//! Evaluates source curves as the glTF specification defines them.

use animbake::Time;

use super::pose::{Pose, Value, dot, weighted_sum};
use super::rig::Rig;
use crate::import::{self, Curve, Interpolation, Part, Target};

/// Poses the source's nodes by one clip. It is quickest when times increase.
pub struct Sampler<'a> {
    moving: Vec<Cursor<'a>>,
    pose: Pose,
}

struct Cursor<'a> {
    curve: &'a Curve,
    track: usize,
    /// The last key at or before the time, or the first.
    key: usize,
}

impl<'a> Sampler<'a> {
    pub fn new(rig: &Rig, clip: &'a import::Clip) -> Self {
        let (mut pose, mut moving) = (rig.source.rest.clone(), Vec::new());
        for curve in &clip.curves {
            let mut cursor = Cursor { curve, track: rig.source.track(curve.target), key: 0 };
            pose[cursor.track] = cursor.at(curve.times[0]);
            moving.extend(curve.moves.then_some(cursor));
        }
        Self { moving, pose }
    }

    pub fn at(&mut self, time: Time) -> &Pose {
        for cursor in &mut self.moving {
            self.pose[cursor.track] = cursor.at(time);
        }
        &self.pose
    }
}

impl Cursor<'_> {
    #[inline]
    fn at(&mut self, time: Time) -> Value {
        let (curve, times) = (self.curve, &self.curve.times[..]);
        let reached = |key: usize| times.get(key).is_some_and(|&at| at <= time);
        self.key += usize::from(reached(self.key + 1));
        if !reached(self.key) || reached(self.key + 1) {
            self.key = times.partition_point(|&at| at <= time).saturating_sub(1);
        }
        let key = self.key;
        let rotation = matches!(curve.target, Target::Node { part: Part::Rotation, .. });
        let between = time > times[key] && key + 1 < times.len();
        let span = || (times[key + 1].ticks() - times[key].ticks()) as f32;
        let share = || (time.ticks() - times[key].ticks()) as f32 / span();
        match curve.interpolation {
            Interpolation::Linear if between && rotation => {
                slerp(curve.value(key), curve.value(key + 1), share())
            }
            Interpolation::Linear if between => {
                lerp(curve.value(key), curve.value(key + 1), share())
            }
            Interpolation::Cubic => {
                let seconds = || span() / Time::TICKS_PER_SECOND as f32;
                let value = if between {
                    hermite(curve, key, share(), seconds())
                } else {
                    curve.value(key)
                };
                if rotation { import::unit(value) } else { value }
            }
            _ => curve.value(key),
        }
    }
}

#[inline]
pub fn lerp(a: Value, b: Value, share: f32) -> Value {
    std::array::from_fn(|i| a[i] + (b[i] - a[i]) * share)
}

/// Along the shorter arc between two unit quaternions.
#[inline]
pub fn slerp(a: Value, b: Value, share: f32) -> Value {
    let cos = dot(a, b);
    let (sign, cos) = (if cos < 0.0 { -1.0 } else { 1.0 }, cos.abs());
    let [of_a, of_b] = if cos > 0.95 {
        // sin(tθ) / sin θ as a series in cos θ − 1. The next term is under 1e-8.
        [1.0 - share, share].map(|t| {
            let term = |n: f32| (t * t - n * n) * (1.0 / (n * (2.0 * n + 1.0))) * (cos - 1.0);
            t * (1.0 + term(1.0) * (1.0 + term(2.0) * (1.0 + term(3.0) * (1.0 + term(4.0)))))
        })
    } else {
        let (angle, sin) = (libm::acosf(cos), (1.0 - cos * cos).sqrt());
        [1.0 - share, share].map(|t| libm::sinf(t * angle) / sin)
    };
    weighted_sum(a, of_a, b, of_b * sign)
}

fn hermite(curve: &Curve, key: usize, t: f32, seconds: f32) -> Value {
    let (from, to) = (curve.value(key), curve.value(key + 1));
    let (leaving, arriving) = (curve.element(3 * key + 2), curve.element(3 * key + 3));
    let eased = lerp(from, to, t * t * (3.0 - 2.0 * t));
    let bend = weighted_sum(leaving, t * (1.0 - t) * (1.0 - t), arriving, t * t * (t - 1.0));
    weighted_sum(eased, 1.0, bend, seconds)
}
