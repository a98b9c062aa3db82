//! Makes one type of all the kinds of modifier, so that nothing else has to name them.

macro_rules! kinds {
    ($($file:ident::$kind:ident,)*) => {
        use $crate::asset::{BlockSet, Rig};
        use $crate::modify::batch::{self, Posed};
        use $crate::modify::kernel::LaneModifier;
        use $crate::modify::trail::Carry;
        use $crate::simd::{MOST_LANES, Simd};
        use $crate::time::Time;

        pub(crate) mod public {
            $(pub use super::$file::$kind;)*
        }
        use public::*;

        /// What [`Modifiers`](crate::Modifiers) can hold:
        $(#[doc = concat!("- [`", stringify!($kind), "`]")])*
        pub trait Modifier: Sealed {}

        /// It cannot be named outside the crate.
        pub trait Sealed: Sized + 'static {
            fn wrap(self) -> AnyModifier;
            fn peek(any: &AnyModifier) -> Option<&Self>;
            fn peek_mut(any: &mut AnyModifier) -> Option<&mut Self>;
        }

        #[derive(Debug)]
        pub enum AnyModifier {
            $($kind($kind),)*
        }

        impl Clone for AnyModifier {
            fn clone(&self) -> Self {
                match self {
                    $(Self::$kind(own) => Self::$kind(own.clone()),)*
                }
            }

            /// Keeps its lists' room, so that a reused snapshot allocates nothing.
            fn clone_from(&mut self, other: &Self) {
                match (self, other) {
                    $((Self::$kind(own), Self::$kind(other)) => own.clone_from(other),)*
                    (own, other) => *own = other.clone(),
                }
            }
        }

        $(
            impl Modifier for $kind {}

            impl Sealed for $kind {
                fn wrap(self) -> AnyModifier {
                    AnyModifier::$kind(self)
                }

                fn peek(any: &AnyModifier) -> Option<&Self> {
                    if let AnyModifier::$kind(own) = any { Some(own) } else { None }
                }

                fn peek_mut(any: &mut AnyModifier) -> Option<&mut Self> {
                    if let AnyModifier::$kind(own) = any { Some(own) } else { None }
                }
            }
        )*

        enum Kind {
            $($kind,)*
        }

        /// Each call is that of [`LaneModifier`].
        impl AnyModifier {
            #[inline]
            pub(crate) fn kind_and_node(&self, rig: &Rig) -> Option<(u8, u32)> {
                match self {
                    $(Self::$kind(own) => Some((Kind::$kind as u8, own.node(rig)? as u32)),)*
                }
            }

            #[inline]
            pub(crate) fn is_simulated(&self) -> bool {
                match self {
                    $(Self::$kind(_) => $kind::IS_SIMULATED,)*
                }
            }

            #[inline]
            pub(crate) fn batches_with(&self, other: &Self) -> bool {
                match (self, other) {
                    $((Self::$kind(own), Self::$kind(other)) => own.batches_with(other),)*
                    _ => false,
                }
            }

            #[inline]
            pub(crate) fn wait(&mut self, span: Time) {
                match self {
                    $(Self::$kind(own) => own.wait(span),)*
                }
            }

            #[inline]
            pub(in crate::modify) fn prefetch(&self) {
                match self {
                    $(Self::$kind(own) => own.prefetch(),)*
                }
            }

            pub(in crate::modify) fn weight(&self) -> f32 {
                match self {
                    $(Self::$kind(own) => own.weight,)*
                }
            }

            #[inline]
            pub(in crate::modify) fn set_weight(&mut self, weight: f32) {
                match self {
                    $(Self::$kind(own) => own.weight = weight,)*
                }
            }

            pub(in crate::modify) fn carry(&mut self, carry: &Carry) {
                match self {
                    $(Self::$kind(own) => own.carry(carry),)*
                }
            }

            pub(crate) fn apply(
                simd: Simd,
                modifiers: &mut [&mut Self],
                posed: &mut Posed,
            ) -> BlockSet {
                match modifiers[0] {
                    $(Self::$kind(_) => {
                        let mut own = arrayvec::ArrayVec::<_, MOST_LANES>::new();
                        own.extend(modifiers.iter_mut().filter_map(|any| $kind::peek_mut(any)));
                        batch::apply(simd, &mut own, posed)
                    })*
                }
            }
        }
    };
}
pub(super) use kinds;
