//! What can be tweened: the trait, and numbers, vectors and colours.

/// A type that can be tweened.
///
/// ```
/// #[derive(Clone, PartialEq)]
/// struct Decibels(f32);
///
/// impl animbake::motion::Value for Decibels {
///     fn towards(&self, to: &Self, amount: f32) -> Self {
///         Self(self.0.towards(&to.0, amount))
///     }
/// }
/// ```
pub trait Value: Clone + PartialEq + Send + Sync + 'static {
    /// The value `amount` of the way to `to`. Eases that overshoot go outside 0..1.
    ///
    /// It need not be exact at 0 and 1, where a tween uses the ends themselves.
    fn towards(&self, to: &Self, amount: f32) -> Self;

    /// This value, changed as `from` changes into `to`: for numbers, `self + (to - from)`.
    ///
    /// Relative tweens are refused without it, and incremental repeats start over.
    fn shifted(&self, _from: &Self, to: &Self) -> Self {
        to.clone()
    }

    /// How far away `to` is. A duration given as a speed is refused without it.
    fn distance(&self, _to: &Self) -> Option<f32> {
        None
    }

    /// As [`towards`](Self::towards), with its own amount for each axis. Shakes use it.
    fn towards_each(&self, to: &Self, amount: impl Fn(usize) -> f32) -> Self {
        self.towards(to, amount(0))
    }
}

/// A type that is tweened as some [`Value`], as an engine's vector is as an array. Every value is tweened as itself.
///
/// It lets [`field!`](crate::motion::field) name a field of that type. `Engine` is any type of your own, as in
/// [`Takes`](crate::motion::Takes).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be tweened",
    note = "implement `Value` for it, or convert it with `field!(Component, field as Type)`"
)]
pub trait AsValue<Engine> {
    /// What is tweened.
    type Value: Value;

    /// Reads it.
    fn to_value(&self) -> Self::Value;

    /// Writes it.
    fn set_value(&mut self, value: Self::Value);
}

// A value is its own `Engine`, so that `set_target::<f32>(1.0)` names its type.
impl<V: Value> AsValue<V> for V {
    type Value = V;

    #[inline(always)]
    fn to_value(&self) -> V {
        self.clone()
    }

    #[inline(always)]
    fn set_value(&mut self, value: V) {
        *self = value;
    }
}

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Value for $float {
            #[inline]
            fn towards(&self, to: &Self, amount: f32) -> Self {
                self + (to - self) * Self::from(amount)
            }

            #[inline]
            fn shifted(&self, from: &Self, to: &Self) -> Self {
                self + (to - from)
            }

            fn distance(&self, to: &Self) -> Option<f32> {
                Some((to - self).abs() as f32)
            }
        }
    )*};
}
floats!(f32, f64);

macro_rules! integers {
    ($($integer:ty),*) => {$(
        /// Rounds to the nearest, and stops at the type's limits.
        impl Value for $integer {
            fn towards(&self, to: &Self, amount: f32) -> Self {
                let change = (*to as i128 - *self as i128) as f64 * f64::from(amount);
                let value = (*self as i128).saturating_add(change.round() as i128);
                value.clamp(Self::MIN as i128, Self::MAX as i128) as Self
            }

            fn shifted(&self, from: &Self, to: &Self) -> Self {
                let value = *self as i128 + (*to as i128 - *from as i128);
                value.clamp(Self::MIN as i128, Self::MAX as i128) as Self
            }

            fn distance(&self, to: &Self) -> Option<f32> {
                Some(self.abs_diff(*to) as f32)
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

/// Switches at the end.
impl Value for bool {
    fn towards(&self, to: &Self, amount: f32) -> Self {
        if amount < 1.0 { *self } else { *to }
    }
}

impl<V: Value, const N: usize> Value for [V; N] {
    #[inline]
    fn towards(&self, to: &Self, amount: f32) -> Self {
        self.towards_each(to, |_| amount)
    }

    #[inline]
    fn shifted(&self, from: &Self, to: &Self) -> Self {
        std::array::from_fn(|i| self[i].shifted(&from[i], &to[i]))
    }

    fn distance(&self, to: &Self) -> Option<f32> {
        let squares = self.iter().zip(to).map(|(a, b)| a.distance(b).map(|d| d * d));
        squares.sum::<Option<f32>>().map(f32::sqrt)
    }

    #[inline]
    fn towards_each(&self, to: &Self, amount: impl Fn(usize) -> f32) -> Self {
        std::array::from_fn(|i| self[i].towards(&to[i], amount(i)))
    }
}

/// Red, green, blue and alpha: a value, and a component for those who have none of their own.
///
/// Each channel is tweened on its own, in whichever colour space it is given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Color(pub [f32; 4]);

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self([1.0; 4]);

    /// An opaque colour.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self([red, green, blue, 1.0])
    }
}

impl Value for Color {
    #[inline]
    fn towards(&self, to: &Self, amount: f32) -> Self {
        Self(self.0.towards(&to.0, amount))
    }

    fn shifted(&self, from: &Self, to: &Self) -> Self {
        Self(self.0.shifted(&from.0, &to.0))
    }

    fn distance(&self, to: &Self) -> Option<f32> {
        self.0.distance(&to.0)
    }

    fn towards_each(&self, to: &Self, amount: impl Fn(usize) -> f32) -> Self {
        Self(self.0.towards_each(&to.0, amount))
    }
}
