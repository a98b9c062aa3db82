//! Turns what ufbx evaluates into plain keys, with as many between the file's own as hold its shape.

use glam::{Quat, Vec4};

use super::drivers::Drivers;
use super::knots::{self, INSTANT, WIDEST_TURN};
use super::span::Span;
use crate::import::{Fps, limits};

/// Seconds. Keys are added no closer, or no rate could hold them. Only a rotor's may be.
const FINEST: f64 = 1.0 / Fps::MAX as f64;
const FINEST_OF_ROTOR: f64 = FINEST / 64.0;

#[derive(Clone, Copy)]
pub struct Key {
    /// In the file's seconds.
    pub time: f64,
    /// Whether the value holds only from just after that time.
    pub is_late: bool,
    pub value: Vec4,
}

pub struct Sampler<'a> {
    pub drivers: &'a Drivers<'a>,
    pub evaluate: &'a dyn Fn(f64) -> [f32; 4],
    pub is_rotation: bool,
    /// How far a line between two keys may stray: in radians, or in the value's own unit.
    pub tolerance: f32,
    pub span: Span,
    /// What bends gets a key on each frame of this rate, and then on halves of frames, and so on.
    pub rate: f64,
}

impl Sampler<'_> {
    /// A jump is two keys at one time.
    pub fn keys(&self) -> Vec<Key> {
        let knots = knots::of(self.drivers, self.span);
        let mut keys: Vec<Key> = Vec::with_capacity(knots.len());
        for (index, knot) in knots.iter().enumerate() {
            let beside = |offset: f64| Key { time: knot.time, ..self.key(knot.time + offset) };
            let on = beside(if knot.jumps && !knot.is_exact { INSTANT } else { 0.0 });
            if index > 0 {
                let before = if knot.jumps { beside(-INSTANT) } else { on };
                if knots[index - 1].bends() {
                    self.fill(&mut keys, before);
                }
                keys.extend(Some(before).filter(|before| before.value != on.value));
            }
            keys.push(on);
            if knot.jumps && index + 1 < knots.len() {
                let after = Key { is_late: true, ..beside(INSTANT) };
                keys.extend(Some(after).filter(|after| after.value != on.value));
            }
        }
        keys
    }

    fn key(&self, time: f64) -> Key {
        Key { time, is_late: false, value: Vec4::from_array((self.evaluate)(time)) }
    }

    /// Adds the keys that lie between the last of `keys` and `end`.
    fn fill(&self, keys: &mut Vec<Key>, end: Key) {
        let frame_at = |time: f64| (time - self.span.start) * self.rate;
        let mut last = keys[keys.len() - 1];
        // A frame that is all but on a key is that key.
        let frames =
            (frame_at(last.time) + 0.02).ceil() as u64..(frame_at(end.time) - 0.02).ceil() as u64;
        for frame in frames {
            let next = self.key(self.span.start + frame as f64 / self.rate);
            self.halve(keys, last, next);
            keys.push(next);
            last = next;
        }
        self.halve(keys, last, end);
    }

    fn halve(&self, keys: &mut Vec<Key>, from: Key, to: Key) {
        let half = (to.time - from.time) / 2.0;
        let is_needed = half >= FINEST_OF_ROTOR && self.turns_far(from.time, to.time)
            || half >= FINEST && self.strays(from, to);
        // The caller refuses so many.
        if is_needed && keys.len() as u64 <= limits::FRAMES {
            let middle = self.key(from.time + half);
            self.halve(keys, from, middle);
            keys.push(middle);
            self.halve(keys, middle, to);
        }
    }

    fn turns_far(&self, from: f64, to: f64) -> bool {
        self.drivers.all.iter().filter(|driver| driver.is_angle).any(|driver| {
            let at = |time| ufbx::evaluate_curve(driver.curve, time, 0.0);
            (at(to - INSTANT) - at(from + INSTANT)).abs() > WIDEST_TURN
        })
    }

    /// An S-shaped curve meets the line in its middle, so this looks at the thirds.
    fn strays(&self, from: Key, to: Key) -> bool {
        [1.0 / 3.0, 2.0 / 3.0].into_iter().any(|share: f64| {
            let value = self.key(from.time + share * (to.time - from.time)).value;
            if !self.is_rotation {
                let noise = 4.0 * f32::EPSILON * value.length();
                return value.distance(from.value.lerp(to.value, share as f32))
                    > self.tolerance + noise;
            }
            let line = Quat::from_vec4(from.value).slerp(Quat::from_vec4(to.value), share as f32);
            let line = Vec4::from(line);
            2.0 * value.distance(line).min(value.distance(-line)) > self.tolerance
        })
    }
}
