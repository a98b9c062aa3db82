//! Tweens that do not go straight: punch, shake, jump, turns and angles, scale by a factor, and springs.

use std::f32::consts::{PI, TAU};

use super::curve::{Settings, Shape, Space, line};
use super::spring::{Spring, SpringValue};
use super::tween::{Pace, Tween, TweenBuilder};
use crate::entity::Entity;
use crate::math::{Transform, vec3};
use crate::motions::convert::Takes;
use crate::motions::property::{Rotation, Value};
use crate::time::{Ease, Time, secs};

impl<C, V: Value + Default> TweenBuilder<C, V> {
    /// Kicks the value by `strength`, and lets it swing to rest where it was.
    ///
    /// Out and back is one swing. It lies on top of any other motion's value, and ignores the default ease.
    pub fn punch<T, TE, D, DE>(self, strength: T, swings: u32, duration: D) -> Tween<C, V>
    where
        V: Takes<T, TE>,
        Time: Takes<D, DE>,
    {
        let settings = Settings { count: swings, ..Settings::default() };
        self.wobble(V::take(strength), Shape::Wobble(punch, settings), Time::take(duration))
            .require(swings > 0, "a punch needs at least one swing")
    }

    /// Shakes each axis within `strength`, less and less, and ends where it began.
    ///
    /// It changes course `swings` times, in a way that `seed` fixes. It lies on top of any other
    /// motion's value, and ignores the default ease.
    pub fn shake<T, TE, D, DE>(
        self,
        strength: T,
        swings: u32,
        seed: u32,
        duration: D,
    ) -> Tween<C, V>
    where
        V: Takes<T, TE>,
        Time: Takes<D, DE>,
    {
        let settings = Settings { vector: [swings as f32; 3], count: seed, ..Settings::default() };
        self.wobble(V::take(strength), Shape::Wobble(shake, settings), Time::take(duration))
            .require(swings > 0, "a shake needs at least one swing")
    }

    fn wobble(self, strength: V, shape: Shape<V>, duration: Time) -> Tween<C, V> {
        self.build(None, strength, shape, duration.into(), V::distance)
            .relative()
            .ease(Ease::Linear)
    }
}

fn punch<V: Value>(rest: &V, strength: &V, settings: Settings, progress: f32) -> V {
    let swings = settings.count as f32;
    // The first crest is at full strength.
    let fade = ((1.0 - progress) / (1.0 - 0.5 / swings)).min(1.0);
    line(rest, strength, libm::sinf(progress * swings * PI) * fade)
}

fn shake<V: Value>(rest: &V, strength: &V, settings: Settings, progress: f32) -> V {
    if progress <= 0.0 || progress >= 1.0 {
        return rest.clone();
    }
    let intervals = settings.vector[0] + 1.0;
    let knot = (progress * intervals) as u32;
    let between = (progress * intervals).fract();
    let smooth = between * between * (3.0 - 2.0 * between);
    rest.towards_each(strength, |axis| {
        let offset = |knot: u32| match knot {
            0 => 0.0,
            _ => noise(settings.count, knot, axis) * (1.0 - knot as f32 / intervals),
        };
        offset(knot).towards(&offset(knot.saturating_add(1)), smooth)
    })
}

/// A number from -1 to 1, by SplitMix64's finaliser.
fn noise(seed: u32, knot: u32, axis: usize) -> f32 {
    let stream = (axis as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut bits = (u64::from(seed) << 32 | u64::from(knot)).wrapping_add(stream);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 40) as f32 / (1 << 23) as f32 - 1.0
}

impl<C, const N: usize> TweenBuilder<C, [f32; N]> {
    /// To `end` in `hops` parabolas, each `height` above the straight line, along y.
    ///
    /// Add [`relative`](Tween::relative) to jump by `end`.
    pub fn jump<T, E>(
        self,
        end: T,
        height: f32,
        hops: u32,
        pace: impl Into<Pace>,
    ) -> Tween<C, [f32; N]>
    where
        [f32; N]: Takes<T, E>,
    {
        let mut tween = self.to(end, pace);
        let settings = Settings { vector: [height; 3], count: hops, ..Settings::default() };
        tween.curve.shape = Shape::Formula(jump, settings);
        tween
            .require(N >= 2, "a jump needs a value with a y axis")
            .require(height.is_finite(), "a jump's height is not finite")
    }

    /// Multiplies each axis by its `factor`. It is relative, so several of them multiply.
    pub fn scale_by<T, TE, D, DE>(self, factor: T, duration: D) -> Tween<C, [f32; N]>
    where
        [f32; N]: Takes<T, TE>,
        Time: Takes<D, DE>,
    {
        let factor = <[f32; N]>::take(factor);
        let duration = Time::take(duration);
        let mut tween =
            self.build(Some([1.0; N]), factor, Shape::Line, duration.into(), Value::distance);
        tween.curve.relative = Some(|value, from, to| {
            // Scaling by zero cannot be undone.
            std::array::from_fn(
                |i| if from[i] == 0.0 { value[i] } else { value[i] * to[i] / from[i] },
            )
        });
        tween
    }
}

fn jump<const N: usize>(
    start: &[f32; N],
    end: &[f32; N],
    settings: Settings,
    progress: f32,
) -> [f32; N] {
    let mut value = line(start, end, progress);
    let hop = (progress.clamp(0.0, 1.0) * settings.count as f32).fract();
    if let Some(y) = value.get_mut(1) {
        *y += 4.0 * settings.vector[0] * hop * (1.0 - hop);
    }
    value
}

impl<C> TweenBuilder<C, Rotation> {
    /// Turns by `radians` about `axis`, in the parent's space. It is relative, and may go round
    /// any number of times.
    pub fn turn(
        self,
        axis: impl Into<[f32; 3]>,
        radians: f32,
        pace: impl Into<Pace>,
    ) -> Tween<C, Rotation> {
        let axis = vec3::direction(axis.into());
        let settings = Settings {
            vector: vec3::scale(axis.unwrap_or_default(), radians),
            ..Settings::default()
        };
        let shape = Shape::Formula(turn, settings);
        let still = Rotation::default();
        self.build(Some(still), still, shape, pace.into(), |_, _| Some(radians.abs()))
            .relative()
            .require(axis.is_some(), "a turn's axis has no direction")
            .require(radians.is_finite(), "a turn's angle is not finite")
    }
}

fn turn(_: &Rotation, _: &Rotation, settings: Settings, progress: f32) -> Rotation {
    Rotation::about(settings.vector, vec3::length(settings.vector) * progress)
}

impl<C> TweenBuilder<C, f32> {
    /// To an angle in radians, the short way round.
    pub fn to_angle(self, radians: f32, pace: impl Into<Pace>) -> Tween<C, f32> {
        self.angle(radians, pace.into(), |&start, &end, _, progress| match progress {
            1.0 => end,
            _ => start + ((end - start) - TAU * ((end - start) / TAU).round()) * progress,
        })
    }

    /// To an angle in radians that may lie past a full turn. The angle found counts as from 0 to 2π.
    ///
    /// So from a quarter turn, `spin_to(2.0 * TAU, ..)` makes one turn and three quarters.
    pub fn spin_to(self, radians: f32, pace: impl Into<Pace>) -> Tween<C, f32> {
        self.angle(radians, pace.into(), |&start, end, _, progress| {
            // An angle that has been rounded to just under none is not nearly a full turn.
            line(&(start - TAU * (start / TAU + 1e-5).floor()), end, progress)
        })
    }

    /// Springs to an angle in radians, the short way round, and so to each new target that it is given.
    pub fn spring_to_angle(self, radians: f32, spring: Spring) -> Tween<C, f32> {
        self.spring(radians, spring, None, Space::Angle)
            .require(radians.is_finite(), "an angle is not finite")
    }

    /// [Follows](Self::follow) an angle of your own the short way round. A transform's angles always go that way.
    pub fn follow_angle<L, E>(self, leader: L, offset: f32, spring: Spring) -> Tween<C, f32>
    where
        Entity: Takes<L, E>,
    {
        self.following(Entity::take(leader), offset, spring, Space::Angle)
    }

    fn angle(
        self,
        radians: f32,
        pace: Pace,
        formula: fn(&f32, &f32, Settings, f32) -> f32,
    ) -> Tween<C, f32> {
        let shape = Shape::Formula(formula, Settings { is_angle: true, ..Settings::default() });
        self.build(None, radians, shape, pace, f32::distance)
            .require(radians.is_finite(), "an angle is not finite")
    }
}

impl TweenBuilder<Transform, [f32; 3]> {
    /// [Follows](Self::follow) `leader` at an `offset` that turns with it: for a camera that stays behind the hero.
    pub fn follow_local<L, E>(
        self,
        leader: L,
        offset: impl Into<[f32; 3]>,
        spring: Spring,
    ) -> Tween<Transform, [f32; 3]>
    where
        Entity: Takes<L, E>,
    {
        self.following(Entity::take(leader), offset.into(), spring, Space::Leader)
    }
}

impl<C, V: SpringValue> TweenBuilder<C, V> {
    /// Springs to `target`, from the value found. It ignores the default ease, and lasts until it has settled.
    ///
    /// Played alone, it can be given a [new target](crate::MotionControl::set_target), and keeps its speed.
    pub fn spring_to<T, E>(self, target: T, spring: Spring) -> Tween<C, V>
    where
        V: Takes<T, E>,
    {
        self.spring(V::take(target), spring, None, Space::Plain)
    }

    /// Springs for ever after the same property of `leader`, plus `offset`. It can only be played alone.
    ///
    /// It is cancelled if the leader is despawned, or lacks the component.
    pub fn follow<L, LE, T, TE>(self, leader: L, offset: T, spring: Spring) -> Tween<C, V>
    where
        Entity: Takes<L, LE>,
        V: Takes<T, TE>,
    {
        self.following(Entity::take(leader), V::take(offset), spring, Space::Plain)
    }

    fn following(self, leader: Entity, offset: V, spring: Spring, space: Space) -> Tween<C, V> {
        let tween = self.spring(offset, spring, Some(leader), space);
        let is_bound = tween.is_bound();
        tween.require(
            is_bound,
            "a spring that follows needs a property to read; start it with `tween`",
        )
    }

    fn spring(
        self,
        target: V,
        spring: Spring,
        leader: Option<Entity>,
        space: Space,
    ) -> Tween<C, V> {
        let shape = Shape::Spring { spring, zero: V::default, leader, space };
        self.build(None, target, shape, secs(spring.settles).into(), V::distance).ease(Ease::Linear).require(
            !spring.settles.is_nan(),
            "a spring must come to rest: give it a duration, stiffness and damping above zero, and a bounce between -1 and 1",
        )
    }
}
