//! The JSON Schemas of manifests and recipes.

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::tables::{LIST_KEYS, Table};

/// An animbake manifest: what to bake, and how.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[allow(dead_code, reason = "it only describes what `tables::parse` reads")]
struct Manifest {
    /// What holds for every asset that does not say otherwise.
    defaults: Option<Table>,
    /// Each makes one blob, or one for each file that its glob matches.
    asset: Vec<Table>,
}

pub(crate) fn manifest_schema(generator: SchemaGenerator) -> Schema {
    with_lists_of_one(generator.into_root_schema_for::<Manifest>())
}

pub(crate) fn recipe_schema(generator: SchemaGenerator) -> Schema {
    with_lists_of_one(generator.into_root_schema_for::<Table>())
}

/// A list of one needs no brackets.
fn with_lists_of_one(mut schema: Schema) -> Schema {
    let loosen = |table: &mut Schema| {
        let keys = table.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
        for (_, list) in keys.filter(|(key, _)| LIST_KEYS.contains(&key.as_str())) {
            let description = list["description"].as_str().unwrap_or_default();
            *list = json!({ "description": description, "anyOf": [list, list["items"]] });
        }
    };
    RecursiveTransform(loosen).transform(&mut schema);
    schema
}
