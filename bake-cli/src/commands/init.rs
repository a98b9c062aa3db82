//! `animbake init`.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Output, warn};
use crate::pipeline::{DEFAULT_NAME, FirstManifest};
use crate::table::{count, printable};
use crate::{Error, ErrorKind};

/// Write a first manifest, and first graphs, from the characters and clips in a folder
#[derive(clap::Args)]
pub struct Args {
    /// The folder to look in, and to write animbake.toml in
    #[arg(default_value = ".")]
    folder: PathBuf,
}

#[derive(Serialize)]
struct Written {
    manifest: String,
    #[serde(flatten)]
    draft: FirstManifest,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    let path = args.folder.join(DEFAULT_NAME);
    if path.symlink_metadata().is_ok() {
        let why = "exists already; edit it, or move it away to start again";
        return Err(Error::new(ErrorKind::Usage, format_args!("{} {why}", path.display())));
    }
    let draft = FirstManifest::of(&args.folder)?;
    warn(&draft.warnings);
    for asset in &draft.assets {
        asset
            .graph
            .iter()
            .try_for_each(|file| create(&args.folder.join(file), &asset.graph_text))?;
    }
    create(&path, &draft.text)?;
    out.print(&Written { manifest: path.display().to_string(), draft })
}

fn create(path: &Path, text: &str) -> Result<(), Error> {
    let written =
        std::fs::File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|cause| Error::io("write", path, cause))
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for asset in &self.draft.assets {
            let (clips, loops) =
                (count(asset.clips.len(), "clip"), count(asset.loops.len(), "loop"));
            let files = count(asset.clip_files.len() + 1, "file");
            let how = if asset.retarget { ", retargeted" } else { "" };
            writeln!(f, "{}: {clips} from {files}{how}; {loops}", printable(&asset.source))?;
            asset.graph.iter().try_for_each(|graph| writeln!(f, "wrote {}", printable(graph)))?;
        }
        writeln!(f, "wrote {}; read it, and then run `animbake build`", self.manifest)
    }
}
