//! Saves whose later versions each have a field more.

/// Implements `Deserialize` for a struct whose `version` comes first, and whose last fields are there
/// only from version 2 on, from version 3 on, and so on. Formats that go by position cannot tell that a field is missing.
macro_rules! deserialize_versioned {
    ($name:ident { version, $($field:ident: $type:ty),* ; $($added:ident: $added_type:ty);+ }) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                use serde::de::{Error, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer};

                #[derive(serde::Deserialize)]
                struct ByName {
                    version: u32,
                    $($field: $type,)*
                    $(#[serde(default)] $added: $added_type,)+
                }

                struct Fields;

                impl<'de> Visitor<'de> for Fields {
                    type Value = $name;

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str(concat!("struct ", stringify!($name)))
                    }

                    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<$name, A::Error> {
                        let ByName { version, $($field,)* $($added,)+ } =
                            serde::Deserialize::deserialize(MapAccessDeserializer::new(map))?;
                        Ok($name { version, $($field,)* $($added,)+ })
                    }

                    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<$name, A::Error> {
                        let version: u32 = seq.next_element()?.ok_or(Error::missing_field("version"))?;
                        $(let $field = seq.next_element()?.ok_or(Error::missing_field(stringify!($field)))?;)*
                        let mut later = 1..version;
                        $(let $added = if later.next().is_some() { seq.next_element()? } else { None };)+
                        Ok($name { version, $($field,)* $($added: $added.unwrap_or_default(),)+ })
                    }
                }

                let fields = &["version", $(stringify!($field),)* $(stringify!($added),)+];
                deserializer.deserialize_struct(stringify!($name), fields, Fields)
            }
        }
    };
}
pub(crate) use deserialize_versioned;

/// A save that was read from an older version is written with all the fields of the `NEWEST`.
pub(crate) fn write_version<const NEWEST: u32, S: serde::Serializer>(
    version: &u32,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_u32(NEWEST.max(*version))
}
