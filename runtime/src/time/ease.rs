//! Curves that reshape progress.

use std::f32::consts::{FRAC_PI_2, TAU};

use crate::error::{self, Error};
use crate::panics;

/// Declares the enum and, from the same list, the function behind each named curve.
macro_rules! eases {
    ($($name:ident: $doc:literal = $curve:expr;)*) => {
        /// Maps even progress to eased progress. Every ease gives exactly 0 at 0 and 1 at 1.
        ///
        /// The named curves are Robert Penner's. `In` starts slowly, `Out` ends slowly and `InOut`
        /// does both.
        ///
        /// ```
        /// use animbake::Ease;
        ///
        /// assert_eq!(Ease::InQuad.apply(0.5), 0.25);
        /// ```
        #[derive(Clone, Copy, Debug, Default)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub enum Ease {
            /// No change.
            #[default]
            Linear,
            /// So many equal jumps, each at the end of its interval, as CSS's `steps()`.
            Steps(u32),
            /// CSS's `cubic-bezier(x1, y1, x2, y2)`. The two x are clamped to 0..=1.
            CubicBezier(f32, f32, f32, f32),
            /// Your own pure function, called only between the ends. It cannot be saved with serde.
            #[cfg_attr(feature = "serde", serde(with = "unsaveable"))]
            Custom(fn(f32) -> f32),
            // Binary saves number the variants, so a new one goes at the end of the list below.
            $(#[doc = $doc] $name,)*
            /// As [`Custom`](Self::Custom), for a function that takes this number after the progress.
            #[cfg_attr(feature = "serde", serde(skip))]
            CustomWith(fn(f32, f32) -> f32, f32),
        }

        /// An ease with no numbers or function of its own, in one byte.
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum NamedEase {
            Linear,
            $($name,)*
        }

        impl Ease {
            /// For `animbake-cli`, and outside the compatibility promise.
            #[doc(hidden)]
            pub const BY_NAME: &[(&str, Self)] = &[("Linear", Self::Linear), $((stringify!($name), Self::$name),)*];

            pub(crate) fn by_name(name: &str) -> Result<Self, Error> {
                let names = Self::BY_NAME.iter().map(|(name, _)| *name);
                error::find("ease", name, names).map(|index| Self::BY_NAME[index].1)
            }

            #[inline]
            pub(crate) fn named(self) -> Option<NamedEase> {
                match self {
                    Self::Linear => Some(NamedEase::Linear),
                    $(Self::$name => Some(NamedEase::$name),)*
                    Self::Steps(_) | Self::CubicBezier(..) | Self::Custom(_) | Self::CustomWith(..) => None,
                }
            }
        }

        impl NamedEase {
            #[inline(always)]
            pub(crate) fn between_ends(self, t: f32) -> f32 {
                match self {
                    Self::Linear => t,
                    $(Self::$name => apply($curve, t),)*
                }
            }
        }
    };
}

eases! {
    InSine: "A quarter of a sine wave." = sine;
    OutSine: "A quarter of a sine wave." = |t| out(sine, t);
    InOutSine: "Half of a sine wave." = |t| in_out(sine, t);
    InQuad: "The second power." = quad;
    OutQuad: "The second power." = |t| out(quad, t);
    InOutQuad: "The second power." = |t| in_out(quad, t);
    InCubic: "The third power." = cubic;
    OutCubic: "The third power." = |t| out(cubic, t);
    InOutCubic: "The third power." = |t| in_out(cubic, t);
    InQuart: "The fourth power." = quart;
    OutQuart: "The fourth power." = |t| out(quart, t);
    InOutQuart: "The fourth power." = |t| in_out(quart, t);
    InQuint: "The fifth power." = quint;
    OutQuint: "The fifth power." = |t| out(quint, t);
    InOutQuint: "The fifth power." = |t| in_out(quint, t);
    InExpo: "Doubles ten times." = expo;
    OutExpo: "Halves what is left ten times." = |t| out(expo, t);
    InOutExpo: "Doubles, then halves." = |t| in_out(expo, t);
    InCirc: "A quarter of a circle." = circ;
    OutCirc: "A quarter of a circle." = |t| out(circ, t);
    InOutCirc: "Two quarters of a circle." = |t| in_out(circ, t);
    InBack: "Pulls back by a tenth first." = |t| back(t, PULL);
    OutBack: "Overshoots by a tenth." = |t| out(|t| back(t, PULL), t);
    InOutBack: "Pulls back, then overshoots." = |t| in_out(|t| back(t, PULL * 1.525), t);
    InElastic: "Winds up like a spring." = |t| elastic(t, 0.3);
    OutElastic: "Settles like a spring." = |t| out(|t| elastic(t, 0.3), t);
    InOutElastic: "Winds up, then settles." = |t| in_out(|t| elastic(t, 0.45), t);
    InBounce: "Bounces off the start." = |t| out(bounce, t);
    OutBounce: "Bounces on the end." = bounce;
    InOutBounce: "Bounces on both ends." = |t| in_out(|t| out(bounce, t), t);
}

impl Ease {
    /// The eased value of `progress`, which is clamped to 0..=1. NaN counts as 0.
    #[inline]
    pub fn apply(self, progress: f32) -> f32 {
        if progress >= 1.0 {
            1.0
        } else if progress > 0.0 {
            self.between_ends(progress)
        } else {
            0.0
        }
    }

    fn between_ends(self, t: f32) -> f32 {
        let eased = match self {
            Self::Steps(count) => (t * count as f32).floor() / count.max(1) as f32,
            Self::CubicBezier(x1, y1, x2, y2) => cubic_bezier([x1, x2], [y1, y2], t),
            Self::Custom(curve) => panics::guard(|| curve(t)).unwrap_or(t),
            Self::CustomWith(curve, number) => panics::guard(|| curve(t, number)).unwrap_or(t),
            named => named.named().map_or(t, |named| named.between_ends(t)),
        };
        // A NaN would stay in whatever it was written to.
        if eased.is_finite() { eased } else { t }
    }
}

/// The strength at which `back` strays by a tenth.
const PULL: f32 = 1.70158;

#[inline]
fn apply(curve: impl Fn(f32) -> f32, t: f32) -> f32 {
    curve(t)
}

#[inline]
fn out(curve: impl Fn(f32) -> f32, t: f32) -> f32 {
    1.0 - curve(1.0 - t)
}

#[inline]
fn in_out(curve: impl Fn(f32) -> f32, t: f32) -> f32 {
    // Without a branch, which a crowd at mixed phases would mispredict half of the time.
    let from_middle = t - 0.5;
    let rest = 1.0 - t;
    let half = 0.5 * curve(2.0 * if t < rest { t } else { rest });
    let second_half = 0.5 + 0.5_f32.copysign(from_middle);
    second_half - half * 1.0_f32.copysign(from_middle)
}

fn sine(t: f32) -> f32 {
    1.0 - libm::sinf((1.0 - t) * FRAC_PI_2)
}

#[inline]
fn quad(t: f32) -> f32 {
    t * t
}

#[inline]
fn cubic(t: f32) -> f32 {
    t * t * t
}

#[inline]
fn quart(t: f32) -> f32 {
    quad(quad(t))
}

#[inline]
fn quint(t: f32) -> f32 {
    quart(t) * t
}

fn expo(t: f32) -> f32 {
    libm::exp2f(10.0 * t - 10.0)
}

#[inline]
fn circ(t: f32) -> f32 {
    1.0 - (1.0 - t * t).sqrt()
}

#[inline]
fn back(t: f32, pull: f32) -> f32 {
    t * t * (t + pull * (t - 1.0))
}

fn elastic(t: f32, period: f32) -> f32 {
    expo(t) * libm::cosf((t - 1.0) * TAU / period)
}

/// Four parabolas, each falling a quarter as far as the last.
fn bounce(t: f32) -> f32 {
    let x = t * 2.75;
    let (middle, height) = match x {
        ..1.0 => (0.0, 0.0),
        ..2.0 => (1.5, 0.75),
        ..2.5 => (2.25, 0.9375),
        _ => (2.625, 0.984375),
    };
    quad(x - middle) + height
}

fn cubic_bezier(x: [f32; 2], y: [f32; 2], t: f32) -> f32 {
    let along = |[first, second]: [f32; 2], s: f64| {
        let rest = 1.0 - s;
        3.0 * rest * s * (rest * f64::from(first) + s * f64::from(second)) + s * s * s
    };
    // Bisection, because Newton's method stalls where the curve is upright.
    let x = x.map(|x| x.clamp(0.0, 1.0));
    let (mut s, mut stride) = (0.5, 0.25);
    for _ in 0..24 {
        s += f64::copysign(stride, f64::from(t) - along(x, s));
        stride *= 0.5;
    }
    along(y, s) as f32
}

#[cfg(feature = "serde")]
mod unsaveable {
    const WHY: &str = "Ease::Custom holds a function, which cannot be saved; \
                       use a named ease or Ease::CubicBezier";

    pub fn serialize<S: serde::Serializer, T>(_: &T, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom(WHY))
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>, T>(_: D) -> Result<T, D::Error> {
        Err(serde::de::Error::custom(WHY))
    }
}
