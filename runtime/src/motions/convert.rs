//! Lets an engine's own vectors, colours, times, eases and entities stand for ours.

/// Says that a `T` may be given where a motion takes a `Self`. Every type takes itself.
///
/// `Engine` is any type of your own. It lets you join two types that are not yours, and is always inferred.
///
/// ```
/// use animbake::motion::{TRANSLATION, Takes, tween};
/// use animbake::secs;
///
/// struct MyEngine;
///
/// impl Takes<(f32, f32), MyEngine> for [f32; 3] {
///     fn take((x, z): (f32, f32)) -> Self {
///         [x, 0.0, z]
///     }
/// }
///
/// let walk = tween(TRANSLATION).to((4.0, 2.0), secs(1.0));
/// ```
#[diagnostic::on_unimplemented(message = "a motion takes a `{Self}` here, and not a `{T}`")]
pub trait Takes<T, Engine> {
    /// Converts it.
    fn take(given: T) -> Self;
}

impl<T> Takes<T, ()> for T {
    #[inline(always)]
    fn take(given: T) -> T {
        given
    }
}
