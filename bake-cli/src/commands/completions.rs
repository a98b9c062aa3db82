//! `animbake completions`.

use clap::CommandFactory;
use serde::Serialize;

use super::{CommandLine, Output};
use crate::Error;

/// Print a script that makes a shell complete animbake's commands and options
#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

#[derive(Serialize)]
struct Completions {
    script: String,
}

impl std::fmt::Display for Completions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.script)
    }
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut CommandLine::command(), "animbake", &mut script);
    out.print(&Completions { script: String::from_utf8_lossy(&script).into_owned() })
}
