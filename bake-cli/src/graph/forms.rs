//! The forms that values take in a graph file: where each was written, and its short and long spellings.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use animbake::secs;
use animbake::stored_graph::Graph;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

/// A value, and its place in the text.
#[derive(Clone, Debug)]
pub struct At<T> {
    pub value: T,
    pub span: Range<usize>,
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> From<Spanned<T>> for At<T> {
    fn from(spanned: Spanned<T>) -> Self {
        Self { span: spanned.span(), value: spanned.into_inner() }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Spanned::deserialize(deserializer).map(Self::from)
    }
}

pub type Word = At<String>;

impl<T> At<T> {
    /// A word that was written in its place.
    pub fn word(&self, text: &str) -> Word {
        At { value: text.to_owned(), span: self.span.clone() }
    }
}

/// A table whose keys are the user's names, in the order that they were written.
pub struct Named<T>(pub Vec<(Word, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let table = BTreeMap::<Spanned<String>, T>::deserialize(deserializer)?;
        let mut entries: Vec<(Word, T)> =
            table.into_iter().map(|(name, value)| (name.into(), value)).collect();
        entries.sort_by_key(|(name, _)| name.span.start);
        Ok(Self(entries))
    }
}

/// One name, or a list of them.
#[derive(Default)]
pub struct Words(pub Vec<Word>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let At { value, span } = At::<OrList<String, Vec<Word>>>::deserialize(deserializer)?;
        Ok(Self(match value {
            Form::Short(value) => vec![At { value, span }],
            Form::Long(words) => words,
        }))
    }
}

/// Serde's untagged enums would lose the places of values, and the reasons for errors.
pub enum Form<S, L, const LONG: u8> {
    Short(S),
    Long(L),
}

const TABLE: u8 = 0;
const LIST: u8 = 1;
const NAME: u8 = 2;
const FLAG: u8 = 3;

/// An `L` if it is written as a table, and else an `S`.
pub type OrTable<S, L> = Form<S, L, TABLE>;
pub type OrList<S, L> = Form<S, L, LIST>;
pub type OrName<S, L = String> = Form<S, L, NAME>;
pub type OrFlag<S> = Form<S, bool, FLAG>;

impl<'de, S: Deserialize<'de>, L: Deserialize<'de>, const LONG: u8> Form<S, L, LONG> {
    fn read<D: Deserializer<'de>>(is_long: bool, value: D) -> Result<Self, D::Error> {
        match is_long {
            true => L::deserialize(value).map(Self::Long),
            false => S::deserialize(value).map(Self::Short),
        }
    }
}

struct FormVisitor<F>(PhantomData<F>);

impl<'de, S: Deserialize<'de>, L: Deserialize<'de>, const LONG: u8> Visitor<'de>
    for FormVisitor<Form<S, L, LONG>>
{
    type Value = Form<S, L, LONG>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value of a usual size")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Self::Value, E> {
        Form::read(LONG == FLAG, value.into_deserializer())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
        Form::read(false, value.into_deserializer())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self::Value, E> {
        Form::read(false, value.into_deserializer())
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Self::Value, E> {
        Form::read(LONG == NAME, value.into_deserializer())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        Form::read(LONG == LIST, SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        Form::read(LONG == TABLE, MapAccessDeserializer::new(table))
    }
}

impl<'de, S: Deserialize<'de>, L: Deserialize<'de>, const LONG: u8> Deserialize<'de>
    for Form<S, L, LONG>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FormVisitor::<Self>(PhantomData))
    }
}

/// Takes a number within a range, and says what is expected of any other.
struct Within(f64, f64, &'static str);

impl Visitor<'_> for Within {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.2)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<f64, E> {
        match (self.0..=self.1).contains(&number) {
            true => Ok(number),
            false => Err(E::custom(format_args!("{number:?} is out of range; write {}", self.2))),
        }
    }
}

macro_rules! numbers {
    ($($name:ident from $low:literal to $high:expr, $expected:literal;)*) => {$(
        #[derive(Clone, Copy, Default)]
        #[cfg_attr(feature = "cli", derive(schemars::JsonSchema), schemars(inline))]
        pub struct $name(#[cfg_attr(feature = "cli", schemars(range(min = $low, max = $high)))] pub f64);

        impl $name {
            #[allow(dead_code, reason = "some are used only in other units")]
            pub fn get(self) -> f32 {
                self.0 as f32
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_f64(Within($low, $high, $expected)).map(Self)
            }
        }
    )*};
}

numbers! {
    Number from -1e9 to 1e9, "a number, a billion at most";
    Size from 0.0 to 1e9, "a number from 0 up";
    Share from 0.0 to 1.0, "a number from 0 to 1";
    Importance from 0.0 to 10.0, "a weight from 0 to 10";
    Speed from -100.0 to 100.0, "a speed from -100 to 100";
    Degrees from -360.0 to 360.0, "degrees from -360 to 360";
    Seconds from 0.0 to Graph::LONGEST, "seconds from 0 to 3600, such as 0.2";
}

impl Seconds {
    pub fn ticks(self) -> i64 {
        secs(self.0).ticks()
    }
}

impl Degrees {
    pub fn radians(self) -> f32 {
        self.0.to_radians() as f32
    }
}

pub type Point = [Number; 3];

#[cfg(feature = "cli")]
mod schema {
    use std::borrow::Cow;

    use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

    use super::*;

    macro_rules! inline {
        ($([$($generics:tt)*] $form:ty = |$generator:ident| $schema:expr;)*) => {$(
            impl<$($generics)*> JsonSchema for $form {
                fn schema_name() -> Cow<'static, str> {
                    std::any::type_name::<Self>().into()
                }

                fn inline_schema() -> bool {
                    true
                }

                fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                    $schema
                }
            }
        )*};
    }

    inline! {
        [T: JsonSchema] At<T> = |generator| generator.subschema_for::<T>();
        [T: JsonSchema] Named<T> = |generator| generator.subschema_for::<BTreeMap<String, T>>();
        [] Words = |generator| generator.subschema_for::<OrList<String, Vec<String>>>();
        [S: JsonSchema, L: JsonSchema, const LONG: u8] Form<S, L, LONG> = |generator| {
            json_schema!({ "anyOf": [generator.subschema_for::<S>(), generator.subschema_for::<L>()] })
        };
    }
}
