//! `animbake schema`.

use std::fmt;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use serde::Serialize;

use super::Output;
use crate::{Error, graph, pipeline};

/// Print a JSON Schema, from which an editor completes and checks a file's keys
#[derive(clap::Args)]
pub struct Args {
    of: File,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    Graph,
    Manifest,
    Recipe,
}

#[derive(Serialize)]
struct Printed(Schema);

impl fmt::Display for Printed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:#}", self.0.as_value())
    }
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    // The TOML plugins of editors read no later draft.
    let generator = SchemaSettings::draft07().into_generator();
    out.print(&Printed(match args.of {
        File::Graph => generator.into_root_schema_for::<graph::written::Graph>(),
        File::Manifest => pipeline::manifest_schema(generator),
        File::Recipe => pipeline::recipe_schema(generator),
    }))
}
