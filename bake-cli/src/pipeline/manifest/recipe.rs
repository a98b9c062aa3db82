//! A recipe: a file with the keys of one `[[asset]]`, which stands for its blob among a game's assets.

use std::path::{Path, PathBuf};

use super::tables::{self, Entry};
use super::text;
use crate::Error;
use crate::bake::Settings;

/// Its paths lead from the same place as its own.
pub(crate) struct Recipe {
    pub source: PathBuf,
    pub settings: Settings,
    path: PathBuf,
    entry: Entry,
}

impl Recipe {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let entry = tables::parse_one(&text::decode(path, bytes)?)?;
        let beside = |written: &String| super::folder_of(path).join(written);
        let clip_files = entry.clip_files.iter().map(beside).collect();
        let mut settings = Settings { clip_files, ..entry.settings.clone() };
        settings.side_files_mut().for_each(|file| *file = super::folder_of(path).join(&file));
        Ok(Self { source: beside(&entry.source), settings, path: path.to_owned(), entry })
    }

    /// Adds the recipe's line to an error that is about one of its names.
    pub fn place(&self, error: Error) -> Error {
        match error.name().map(|name| self.entry.line_of(name)) {
            Some(line) => error.within(format_args!("{}:{line}", self.path.display())),
            None => error,
        }
    }
}
