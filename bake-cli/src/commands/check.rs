//! `animbake check`.

use std::path::PathBuf;

use super::Output;
use super::build::{advance, progress};
use crate::bake::write_atomically;
use crate::pipeline::{Check, DEFAULT_NAME, Manifest, junit};
use crate::{Error, picture};

/// Compare a manifest's committed blobs with their sources, and enforce the budgets
#[derive(clap::Args)]
pub struct Args {
    /// The manifest, or its folder
    #[arg(default_value = DEFAULT_NAME)]
    manifest: PathBuf,
    /// Also write the result as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a page that shows what moved
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    let manifest = Manifest::read(&args.manifest)?;
    args.junit.iter().chain(&args.html).try_for_each(|path| super::diff::admit_report(path))?;
    let bar = progress(&manifest);
    let check = Check::run(&manifest, args.html.is_some(), |output| advance(&bar, output));
    bar.finish_and_clear();
    out.print(&check)?;
    if let Some(path) = &args.junit {
        write_atomically(path, junit(&check).as_bytes())?;
    }
    if let Some(path) = &args.html {
        write_atomically(path, picture::check_page(&check).as_bytes())?;
    }
    check.verdict().map(drop)
}
