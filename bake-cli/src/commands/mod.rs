//! The command line: one file a subcommand.

mod allocator;
mod bake;
mod build;
mod check;
mod completions;
mod diff;
mod graph_summary;
mod init;
mod input;
mod inspect;
mod mesh_source;
mod play;
mod preview;
mod replay;
mod run;
mod sample;
mod schema;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use serde::Serialize;

pub use allocator::Allocator;

use crate::{Error, ErrorKind};

/// Bakes glTF, FBX and BVH animation into blobs for the animbake runtime, and checks them in CI.
#[derive(Parser)]
#[command(name = "animbake", version)]
#[command(after_help = "Exit codes: 0 done; 1 a check, diff or error budget failed; \
    2 wrong usage; 3 unusable input; 4 could not read or write.")]
struct CommandLine {
    /// Print one JSON value on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Bake(bake::Args),
    Inspect(inspect::Args),
    Sample(sample::Args),
    Play(play::Args),
    Run(run::Args),
    Init(init::Args),
    Build(build::Args),
    Check(check::Args),
    Diff(diff::Args),
    Preview(preview::Args),
    Schema(schema::Args),
    Replay(replay::Args),
    Completions(completions::Args),
}

/// Standard output, which takes a command's one result as text or as JSON.
struct Output {
    json: bool,
    printed: bool,
}

impl Output {
    /// The text of `result` should end its own last line.
    fn print(&mut self, result: &(impl Serialize + Display)) -> Result<(), Error> {
        self.printed = true;
        let mut out = io::BufWriter::new(io::stdout().lock());
        let written = match self.json {
            true => (serde_json::to_writer(&mut out, result).map_err(io::Error::from))
                .and_then(|()| writeln!(out)),
            false => write!(out, "{result}"),
        };
        match written.and_then(|()| out.flush()) {
            // A reader such as `head` may stop early.
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::new(ErrorKind::Io, format_args!("could not write the output: {cause}")))
            }
            _ => Ok(()),
        }
    }
}

/// Writes a line on standard error. Unlike `eprintln!`, this does not panic when nobody is reading.
fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    warnings.into_iter().for_each(|warning| tell(format_args!("warning: {warning}")));
}

/// Runs the command that the process's arguments name.
pub fn run_command_line() -> ExitCode {
    let CommandLine { json, command } = CommandLine::parse();
    let out = &mut Output { json, printed: false };
    let result = match command {
        Command::Bake(args) => bake::run(args, out),
        Command::Inspect(args) => inspect::run(args, out),
        Command::Sample(args) => sample::run(args, out),
        Command::Play(args) => play::run(args, out),
        Command::Run(args) => run::run(args, out),
        Command::Init(args) => init::run(args, out),
        Command::Build(args) => build::run(args, out),
        Command::Check(args) => check::run(args, out),
        Command::Diff(args) => diff::run(args, out),
        Command::Preview(args) => preview::run(args, out),
        Command::Schema(args) => schema::run(args, out),
        Command::Replay(args) => replay::run(args, out),
        Command::Completions(args) => completions::run(args, out),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    let code = error.kind() as u8;
    // The exit code still tells of the failure if neither stream can be written.
    tell(format_args!("error: {error}"));
    if json && !out.printed {
        let _ = out.print(&serde_json::json!({ "error": error.to_string(), "exit_code": code }));
    }
    ExitCode::from(code)
}
