//! Evaluates source curves as the glTF specification defines them.

use std::collections::BTreeMap;

use animbake::Time;

use super::pose::{Pose, Value, dot, weighted_sum};
use super::rig::Rig;
use crate::import::{self, Curve, Interpolation, Part, Target};

/// Poses the source's nodes by one clip. It is quickest when times increase.
pub struct Sampler<'a> {
    groups: Vec<Group<'a>>,
    pose: Pose,
}

/// Moving curves that have the same times, so that one search serves them all.
struct Group<'a> {
    times: &'a [Time],
    /// The last key at or before the time, or the first.
    key: usize,
    /// Each with its track.
    curves: Vec<(&'a Curve, usize)>,
}

/// A time on a curve.
#[derive(Default)]
struct Place {
    key: usize,
    /// Of the way to the next key. It is 0 on a key, and outside the curve.
    share: f32,
    /// From this key to the next.
    seconds: f32,
}

impl<'a> Sampler<'a> {
    pub fn new(rig: &Rig, clip: &'a import::Clip) -> Self {
        let curves = clip.curves.iter().map(|curve| (curve, rig.source.track(curve.target)));
        Self::of_tracks(rig.source.rest.clone(), curves)
    }

    /// Leaves out the floats. `rest` holds three tracks for each node.
    pub fn of_nodes(rest: Pose, clip: &'a import::Clip) -> Self {
        let curves = clip.curves.iter().filter_map(|curve| match curve.target {
            Target::Node { node, part } => Some((curve, 3 * node + part as usize)),
            _ => None,
        });
        Self::of_tracks(rest, curves)
    }

    fn of_tracks(mut pose: Pose, curves: impl Iterator<Item = (&'a Curve, usize)>) -> Self {
        let mut groups = BTreeMap::new();
        for (curve, track) in curves {
            let times = &curve.times[..];
            evaluate(curve, &Place::default(), &Slerp::new(0.0), &mut pose[track]);
            if curve.moves {
                let group = Group { times, key: 0, curves: Vec::new() };
                groups.entry(times.as_ptr()).or_insert(group).curves.push((curve, track));
            }
        }
        Self { groups: groups.into_values().collect(), pose }
    }

    pub fn at(&mut self, time: Time) -> &Pose {
        for group in &mut self.groups {
            let place = group.find(time);
            let slerp = Slerp::new(place.share);
            for &(curve, track) in &group.curves {
                evaluate(curve, &place, &slerp, &mut self.pose[track]);
            }
        }
        &self.pose
    }
}

impl Group<'_> {
    fn find(&mut self, time: Time) -> Place {
        let times = self.times;
        let reached = |key: usize| times.get(key).is_some_and(|&at| at <= time);
        self.key += usize::from(reached(self.key + 1));
        if !reached(self.key) || reached(self.key + 1) {
            self.key = times.partition_point(|&at| at <= time).saturating_sub(1);
        }
        match times[self.key..] {
            [from, to, ..] if time > from => {
                let (past, span) = ((time - from).as_secs(), (to - from).as_secs());
                Place { key: self.key, share: (past / span) as f32, seconds: span as f32 }
            }
            _ => Place { key: self.key, ..Place::default() },
        }
    }
}

#[inline(always)]
fn evaluate(curve: &Curve, place: &Place, slerp: &Slerp, value: &mut Value) {
    let rotation = matches!(curve.target, Target::Node { part: Part::Rotation, .. });
    match curve.interpolation {
        Interpolation::Linear if place.share > 0.0 => {
            let (from, to) = (curve.element(place.key), curve.element(place.key + 1));
            *value = if rotation { slerp.between(from, to) } else { lerp(from, to, place.share) };
        }
        Interpolation::Cubic if rotation => *value = import::unit(hermite(curve, place)),
        Interpolation::Cubic => *value = hermite(curve, place),
        _ => *value = curve.element(place.key),
    }
}

/// A track's value at `share` of the way from `a` to `b`.
pub fn between(part: Option<Part>, a: Value, b: Value, share: &Slerp) -> Value {
    if part == Some(Part::Rotation) { share.between(a, b) } else { lerp(a, b, share.shares[1]) }
}

#[inline]
pub fn lerp(a: Value, b: Value, share: f32) -> Value {
    std::array::from_fn(|i| a[i] + (b[i] - a[i]) * share)
}

/// One share of the way along the shorter arc between any two unit quaternions.
pub struct Slerp {
    shares: [f32; 2],
    /// The factors of sin(tθ) / sin θ as a series in cos θ − 1, for each of the two shares t.
    series: [[f32; 2]; 4],
}

impl Slerp {
    #[inline]
    pub fn new(share: f32) -> Self {
        let shares = [1.0 - share, share];
        let factors = |n: f32| shares.map(|t| (t * t - n * n) * (1.0 / (n * (2.0 * n + 1.0))));
        Self { shares, series: [factors(4.0), factors(3.0), factors(2.0), factors(1.0)] }
    }

    #[inline(always)]
    pub fn between(&self, a: Value, b: Value) -> Value {
        let cos = dot(a, b);
        let (sign, cos) = (if cos < 0.0 { -1.0 } else { 1.0 }, cos.abs());
        // Above this, the series' next term is under 1e-8.
        let [of_a, of_b] = if cos > 0.95 {
            let mut sums = [1.0; 2];
            for [for_a, for_b] in self.series {
                sums = [1.0 + for_a * (cos - 1.0) * sums[0], 1.0 + for_b * (cos - 1.0) * sums[1]];
            }
            [self.shares[0] * sums[0], self.shares[1] * sums[1]]
        } else {
            self.wide(cos)
        };
        weighted_sum(a, of_a, b, of_b * sign)
    }

    #[cold]
    fn wide(&self, cos: f32) -> [f32; 2] {
        let (angle, sin) = (libm::acosf(cos), (1.0 - cos * cos).sqrt());
        self.shares.map(|t| libm::sinf(t * angle) / sin)
    }
}

fn hermite(curve: &Curve, &Place { key, share: t, seconds }: &Place) -> Value {
    if t == 0.0 {
        return curve.value(key);
    }
    let (from, to) = (curve.value(key), curve.value(key + 1));
    let (leaving, arriving) = (curve.element(3 * key + 2), curve.element(3 * key + 3));
    let eased = lerp(from, to, t * t * (3.0 - 2.0 * t));
    let bend = weighted_sum(leaving, t * (1.0 - t) * (1.0 - t), arriving, t * t * (t - 1.0));
    weighted_sum(eased, 1.0, bend, seconds)
}
