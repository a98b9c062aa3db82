//! Random trees of motions, and what arithmetic says about them.

use animbake::motion::*;
use animbake::{Ease, Time};
use proptest::prelude::*;

use crate::scene::Scene;

const QUARTER: Time = Time::hz(4);

/// Enough properties that no two absolute writers need share one at the same time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channels(pub [f32; 32]);

impl Channels {
    pub const START: Self = Self([0.3; 32]);

    pub fn of(scene: &Scene) -> Self {
        *scene.world.get::<&Self>(scene.entity).unwrap()
    }

    pub fn both(a: &Scene, b: &Scene) -> [Self; 2] {
        [a, b].map(Self::of)
    }

    pub fn near(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).all(|(a, b)| (a - b).abs() <= 1e-3 + 1e-5 * b.abs())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writers {
    Mixed,
    /// With no incremental repeats either.
    Absolute,
    /// All on one property, and none instant.
    Relative,
    /// A marker at a yoyo's turn counts for two passes, which makes counting hard.
    WithoutYoyo,
}

/// Lengths are in quarters of a second.
#[derive(Clone, Debug)]
pub enum Tree {
    To(f32, i64, Ease),
    FromTo(f32, f32, i64),
    By(f32, i64, Ease),
    Wait(i64),
    Marker(u8),
    Sequence(Vec<Tree>),
    /// Whether the second drives another property, and how late it is.
    Together(Box<Tree>, Box<Tree>, bool, i64),
    /// A sequence in effect, but with its later part first in the tree.
    Handover(Box<Tree>, Box<Tree>),
    Restart(Box<Tree>, u32),
    Yoyo(Box<Tree>, u32),
    Incremental(Box<Tree>, u32),
    Speed(Box<Tree>, f32),
    Eased(Box<Tree>, Ease),
    Reverse(Box<Tree>),
}

impl Tree {
    pub fn any(writers: Writers) -> impl Strategy<Value = Self> {
        let eases = [
            Ease::Linear,
            Ease::InQuad,
            Ease::InOutBack,
            Ease::OutBounce,
            Ease::OutElastic,
            Ease::Steps(3),
        ];
        // Arithmetic cannot say which side of a jump a rounding falls on.
        let eases = eases[..if writers == Writers::Relative { 5 } else { 6 }].to_vec();
        let (ease, value) = (prop::sample::select(eases), -9.0..9.0_f32);
        let leaf = (0..6, value.clone(), value, 0..4_i64, ease.clone(), any::<u8>());
        let leaf = leaf.prop_map(move |(kind, a, b, length, ease, name)| match (kind, writers) {
            (0, _) => Self::Wait(length),
            (1 | 2, _) => Self::Marker(name),
            (_, Writers::Relative) => Self::By(a, length + 1, ease),
            (3, _) => Self::FromTo(a, b, length),
            (4, _) | (_, Writers::Absolute) => Self::To(a, length, ease),
            _ => Self::By(a, length, ease),
        });
        leaf.prop_recursive(5, 24, 2, move |tree| {
            let speed = prop::sample::select(vec![0.5, 0.7, 1.0, 3.0]);
            let parts = (0..11, tree.clone(), tree.clone(), tree, 1..4_u32, speed, ease.clone());
            parts.prop_map(move |(kind, a, b, c, count, speed, ease)| {
                let (first, apart) = (Box::new(a.clone()), writers != Writers::Relative);
                match kind {
                    0 | 1 => Self::Together(first, Box::new(b), apart, i64::from(count) - 1),
                    2 => Self::Handover(first, Box::new(b)),
                    3 => Self::Restart(first, count),
                    4 if writers != Writers::WithoutYoyo => Self::Yoyo(first, count + 1),
                    5 if writers != Writers::Absolute => Self::Incremental(first, count),
                    6 => Self::Speed(first, speed),
                    7 => Self::Eased(first, ease),
                    8 => Self::Reverse(first),
                    _ => Self::Sequence(vec![a, b, c]),
                }
            })
        })
    }

    pub fn motion(&self) -> Motion {
        self.on_channel(0, 16)
    }

    /// `spare` is how far off the next unused channel is.
    fn on_channel(&self, channel: usize, spare: usize) -> Motion {
        let property = Property::indexed(channel, |c: &Channels, i| c.0[i], |c, i, v| c.0[i] = v);
        let same = |tree: &Self| tree.on_channel(channel, spare);
        match *self {
            Self::To(end, length, ease) => {
                tween(property).to(end, QUARTER * length).ease(ease).into()
            }
            Self::FromTo(start, end, length) => {
                tween(property).from_to(start, end, QUARTER * length).into()
            }
            Self::By(change, length, ease) => {
                tween(property).by(change, QUARTER * length).ease(ease).into()
            }
            Self::Wait(length) => wait(QUARTER * length),
            Self::Marker(name) => marker(name.to_string()),
            Self::Sequence(ref parts) => Motion::sequence(parts.iter().map(same)),
            Self::Together(ref a, ref b, apart, late) => {
                let b = b.on_channel(channel + if apart { spare } else { 0 }, spare / 2);
                a.on_channel(channel, spare / 2).insert(QUARTER * late, b)
            }
            Self::Handover(ref a, ref b) => {
                // The speed keeps the delay from being folded into the group. The tick keeps the
                // two from writing at the same instant.
                let gap = same(a).duration().unwrap().unwrap() + Time::from_ticks(1);
                together![same(b).delay(gap).speed(1.0), same(a)]
            }
            Self::Restart(ref tree, passes) => same(tree).repeat(passes),
            Self::Yoyo(ref tree, passes) => same(tree).repeat_yoyo(passes),
            Self::Incremental(ref tree, passes) => same(tree).repeat_incremental(passes),
            Self::Speed(ref tree, factor) => same(tree).speed(factor),
            Self::Eased(ref tree, ease) => same(tree).ease(ease),
            Self::Reverse(ref tree) => same(tree).reverse(),
        }
    }

    pub fn seconds(&self) -> f64 {
        match self {
            Self::To(_, length, _)
            | Self::FromTo(_, _, length)
            | Self::By(_, length, _)
            | Self::Wait(length) => *length as f64 / 4.0,
            Self::Marker(_) => 0.0,
            Self::Sequence(parts) => parts.iter().map(Self::seconds).sum(),
            Self::Together(a, b, _, late) => a.seconds().max(*late as f64 / 4.0 + b.seconds()),
            Self::Handover(a, b) => a.seconds() + b.seconds(),
            Self::Restart(tree, n) | Self::Yoyo(tree, n) | Self::Incremental(tree, n) => {
                tree.seconds() * f64::from(*n)
            }
            Self::Speed(tree, factor) => tree.seconds() / f64::from(*factor),
            Self::Eased(tree, _) | Self::Reverse(tree) => tree.seconds(),
        }
    }

    /// What a tree of relative tweens has added by `time`.
    pub fn change(&self, time: f64) -> f64 {
        let whole = self.seconds();
        if whole == 0.0 {
            return 0.0;
        }
        let time = time.clamp(0.0, whole);
        let eased = |ease: &Ease| f64::from(ease.apply((time / whole) as f32));
        match self {
            Self::By(change, _, ease) => f64::from(*change) * eased(ease),
            Self::To(..) | Self::FromTo(..) | Self::Wait(_) | Self::Marker(_) => 0.0,
            Self::Sequence(parts) => {
                let add = |(sum, start), part: &Self| {
                    (sum + part.change(time - start), start + part.seconds())
                };
                parts.iter().fold((0.0, 0.0), add).0
            }
            Self::Together(a, b, _, late) => a.change(time) + b.change(time - *late as f64 / 4.0),
            Self::Handover(a, b) => a.change(time) + b.change(time - a.seconds()),
            Self::Restart(tree, n) | Self::Yoyo(tree, n) | Self::Incremental(tree, n) => {
                let length = tree.seconds();
                let pass = (time / length).floor().min(f64::from(n - 1));
                let within = time - pass * length;
                match self {
                    Self::Yoyo(..) if pass % 2.0 == 1.0 => tree.change(length - within),
                    Self::Incremental(..) => pass * tree.change(length) + tree.change(within),
                    _ => tree.change(within),
                }
            }
            Self::Speed(tree, factor) => tree.change(time * f64::from(*factor)),
            Self::Eased(tree, ease) => tree.change(whole * eased(ease)),
            Self::Reverse(tree) => tree.change(whole - time) - tree.change(whole),
        }
    }

    /// How many markers there are, over all passes.
    pub fn markers(&self) -> usize {
        match self {
            Self::Marker(_) => 1,
            Self::To(..) | Self::FromTo(..) | Self::By(..) | Self::Wait(_) => 0,
            Self::Sequence(parts) => parts.iter().map(Self::markers).sum(),
            Self::Together(a, b, ..) | Self::Handover(a, b) => a.markers() + b.markers(),
            Self::Restart(tree, n) | Self::Yoyo(tree, n) | Self::Incremental(tree, n) => {
                tree.markers() * *n as usize
            }
            Self::Speed(tree, _) | Self::Eased(tree, _) | Self::Reverse(tree) => tree.markers(),
        }
    }
}
