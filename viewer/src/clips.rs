//! Where a model's clips come from.

use std::path::{Path, PathBuf};

use animbake::hecs::World;
use animbake::{Library, LibraryFile};
use anyhow::Result;

pub enum Clips {
    File(LibraryFile),
    Memory(Library),
}

impl Clips {
    pub fn follow(blob: PathBuf) -> Result<Self> {
        Ok(Self::File(LibraryFile::open(blob)?))
    }

    pub fn bake(model: &Path) -> Result<Self> {
        let blob = animbake_cli::Bake::new(model).auto_fps().to_bytes()?;
        Ok(Self::Memory(Library::from_bytes(blob)?))
    }

    pub fn library(&self) -> &Library {
        match self {
            Self::File(file) => file.library(),
            Self::Memory(library) => library,
        }
    }

    /// Moves those who play them over to the blob if it has changed. A bad blob leaves the old one playing.
    pub fn reload(&mut self, world: &mut World) {
        let Self::File(file) = self else { return };
        match file.poll() {
            Ok(None) => {}
            Ok(Some(mut reload)) => {
                reload.world(world);
                eprintln!("reloaded the blob");
                for clip in reload.missing_clips() {
                    eprintln!("warning: the new blob lacks {clip:?}, which plays on as it was");
                }
            }
            Err(error) => eprintln!("warning: keeping the old blob: {error}"),
        }
    }
}
