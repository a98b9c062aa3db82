//! What the manual shows, and what users have stored. `docs/compatibility.md` has the rules.

/// Compiles only while each item has exactly that type.
macro_rules! typed {
    ($($item:expr => $type:ty;)*) => { $(let _: $type = $item;)* };
}

/// Compiles only while each of the types has all of the traits.
macro_rules! implement {
    ($($type:ty),* => $($traits:tt)*) => {{
        fn has<T: $($traits)*>() {}
        $(has::<$type>();)*
    }};
}

#[allow(clippy::type_complexity, reason = "signatures are spelt out on purpose")]
mod api {
    mod assets;
    mod baking;
    mod characters;
    mod hosts;
    mod machines;
    mod modifiers;
    mod motions;
    mod springs;
    mod values;
}
mod commands;
mod frozen;
mod graphs;
mod json;
mod matching;
mod recordings;
mod retargeting;
mod saves_2;
mod saves_3;
mod saves_4;
mod springs;
mod support;
mod timing;
