//! `animbake build`.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use super::Output;
use crate::Error;
use crate::pipeline::{Build, DEFAULT_NAME, Manifest, Watch};

/// Bake every asset of a manifest, skipping what has not changed
#[derive(clap::Args)]
pub struct Args {
    /// The manifest, or its folder
    #[arg(default_value = DEFAULT_NAME)]
    manifest: PathBuf,
    /// Keep running, and build again whenever a file changes
    #[arg(long)]
    watch: bool,
    /// Bake unchanged assets too
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    if !args.watch {
        return build(&Manifest::read(&args.manifest)?, args.force, out)?.verdict();
    }
    // A manifest that is not there at the start is a mistyped path, not a bad save.
    let path = Manifest::locate(&args.manifest);
    path.metadata().map_err(|cause| Error::io("read the manifest", &path, cause))?;
    let mut force = args.force;
    loop {
        let mut watch = Watch::start(&path);
        let verdict = match Manifest::read(&path) {
            Ok(manifest) => {
                let build = build(&manifest, std::mem::take(&mut force), out)?;
                watch.add(&build);
                build.verdict()
            }
            Err(error) => Err(error),
        };
        if let Err(error) = verdict {
            tell(format_args!("error: {error}"));
        }
        tell(format_args!("watching for changes; Ctrl-C stops"));
        watch.wait();
    }
}

fn build(manifest: &Manifest, force: bool, out: &mut Output) -> Result<Build, Error> {
    let bar = progress(manifest);
    let build = Build::run(manifest, force, |output| advance(&bar, output));
    bar.finish_and_clear();
    build.warnings().for_each(|warning| tell(format_args!("warning: {warning}")));
    out.print(&build)?;
    Ok(build)
}

/// A bar on standard error, which is drawn only on a terminal.
pub fn progress(manifest: &Manifest) -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len} {wide_msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    ProgressBar::new(manifest.assets.len() as u64).with_style(style)
}

pub fn advance(bar: &ProgressBar, output: &Path) {
    bar.set_message(output.display().to_string());
    bar.inc(1);
}

/// Unlike `eprintln!`, this does not panic when nobody is reading.
fn tell(line: std::fmt::Arguments) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{line}");
}
