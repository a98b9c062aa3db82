//! Reads a JSON list that may be far past its limit, without the memory that all of it would take.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, IgnoredAny, SeqAccess, Visitor};

/// Keeps one item more than `LIMIT`, so that a check of the length still fails.
pub fn up_to<'de, D: Deserializer<'de>, T: Deserialize<'de>, const LIMIT: u64>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    from.deserialize_seq(UpTo(LIMIT, PhantomData))
}

struct UpTo<T>(u64, PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for UpTo<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let mut items = Vec::new();
        while items.len() as u64 <= self.0 {
            let Some(item) = list.next_element()? else { return Ok(items) };
            items.push(item);
        }
        while list.next_element::<IgnoredAny>()?.is_some() {}
        Ok(items)
    }
}
