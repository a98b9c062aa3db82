//! Opens a recording, and checks all that its steps may name.

use std::sync::Arc;

use rkyv::api::high::{HighDeserializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::Failure;
use rkyv::util::AlignedVec;

use super::container::{self, RecordingProblem, Tag};
use super::ring::CHUNK_STEPS;
use super::schema;
use crate::asset::{Block, Clip, Library, Rig, Route};
use crate::machine::outline::Outline;
use crate::math::Quad;
use crate::pose::{Detail, Mask};
use crate::time::Time;

/// A file that [`Animator::save_recording`](crate::Animator::save_recording) wrote.
pub struct Recording {
    /// Each entity, once for each rig that it had.
    pub characters: Vec<Character>,
    /// The blobs that were opened from files.
    pub sources: Vec<Source>,
}

/// A blob's file, as it was when its clips were played.
pub struct Source {
    /// As the game gave it.
    pub path: String,
    checksum: u32,
}

impl Source {
    /// Whether `library` is the blob that was played.
    pub fn is(&self, library: &Library) -> bool {
        library.checksum() == self.checksum
    }
}

/// One entity's steps.
pub struct Character {
    /// What the game called it.
    pub name: String,
    /// Its rig.
    pub rig: Rig,
    pub(super) start: Time,
    pub(super) chunks: Vec<schema::Chunk>,
    sections: Arc<[Section]>,
}

enum Section {
    Blob(Library),
    Clip(Clip),
    Mask(Vec<Quad>),
    Detail(Vec<bool>),
    Graph(Outline),
    Names(schema::Names),
    /// It is taken by the character that names it, so that no file can have it played twice.
    Chunk(Option<schema::Chunk>),
    Other,
}

/// A definition that fits its character's rig.
pub(super) enum Named<'a> {
    Clip(&'a Clip),
    Mask(Mask),
    Detail(Detail),
    /// With a number that no other of the recording has.
    Graph(usize, &'a Outline),
    Names(&'a schema::Names),
    Other,
}

const BROKEN: RecordingProblem = RecordingProblem::Malformed("a section is not valid");

impl Recording {
    /// Reads all but the steps themselves.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, RecordingProblem> {
        let mut sections = Vec::new();
        let mut sources = Vec::new();
        let mut characters = Vec::new();
        for (tag, bytes) in container::sections(bytes)? {
            match tag {
                schema::SOURCE => {
                    let schema::Source { path, checksum } = unarchive(bytes).ok_or(BROKEN)?;
                    sources.push(Source { path, checksum });
                }
                schema::CHARACTER => {
                    characters.push(character(bytes, &mut sections).ok_or(BROKEN)?)
                }
                schema::FADES => {
                    let Some(Section::Graph(outline)) = sections.last_mut() else {
                        return Err(BROKEN);
                    };
                    outline.fades = unarchive(bytes).ok_or(BROKEN)?;
                }
                _ => {}
            }
            sections.push(section(tag, bytes, &sections).ok_or(BROKEN)?);
        }
        let sections: Arc<[Section]> = sections.into();
        characters.iter_mut().for_each(|own| own.sections = sections.clone());
        Ok(Self { characters, sources })
    }
}

impl Character {
    /// The clips that the recording holds for its rig.
    pub fn clips(&self) -> impl Iterator<Item = &Clip> {
        self.sections.iter().filter_map(|section| match section {
            Section::Clip(clip) if *clip.own_rig() == self.rig => Some(clip),
            _ => None,
        })
    }

    pub(super) fn named(&self, number: u32) -> Named<'_> {
        let rig = &self.rig;
        match self.sections.get(number as usize) {
            Some(Section::Clip(clip)) if clip.own_rig() == rig => Named::Clip(clip),
            Some(Section::Mask(weights)) if weights.len() == rig.layout().quads() => {
                Named::Mask(Mask::from_weights(rig, Block::list(weights)))
            }
            Some(Section::Detail(dropped)) if dropped.len() == rig.node_count() => {
                Named::Detail(Detail::dropping(rig, |node| dropped[node]))
            }
            Some(Section::Graph(outline)) => Named::Graph(number as usize, outline),
            Some(Section::Names(names)) => Named::Names(names),
            _ => Named::Other,
        }
    }
}

fn section(tag: Tag, bytes: &[u8], earlier: &[Section]) -> Option<Section> {
    Some(match tag {
        schema::BLOB => Section::Blob(Library::from_bytes(bytes.to_vec()).ok()?),
        schema::CLIP => Section::Clip(clip(unarchive(bytes)?, earlier)?),
        schema::MASK => Section::Mask(unarchive(bytes)?),
        schema::DETAIL => Section::Detail(unarchive(bytes)?),
        schema::GRAPH => Section::Graph(unarchive(bytes).filter(Outline::is_sound)?),
        schema::NAMES => Section::Names(unarchive(bytes)?),
        schema::CHUNK => {
            let fits = |chunk: &schema::Chunk| chunk.steps as usize <= CHUNK_STEPS;
            Section::Chunk(Some(unarchive(bytes).filter(fits)?))
        }
        _ => Section::Other,
    })
}

fn library(sections: &[Section], number: u32) -> Option<&Library> {
    if let Section::Blob(library) = sections.get(number as usize)? { Some(library) } else { None }
}

fn clip(stored: schema::Clip, sections: &[Section]) -> Option<Clip> {
    let source = library(sections, stored.blob)?;
    let index = Some(stored.index as usize).filter(|&index| index < source.clips().len())?;
    let clip = source.clip_at(index);
    let Some((rig, routes)) = stored.routes else { return Some(clip) };
    let route = |(cell, scale, offset)| Route { cell: cell as usize, scale, offset };
    let routes: Vec<_> = routes.into_iter().map(|own| own.map(route)).collect();
    clip.routed(&library(sections, rig)?.rig(), &routes)
}

fn character(bytes: &[u8], sections: &mut [Section]) -> Option<Character> {
    let schema::Character { name, rig, start, chunks } = unarchive(bytes)?;
    let chunks = chunks.iter().map(|&number| match sections.get_mut(number as usize)? {
        Section::Chunk(chunk) => chunk.take(),
        _ => None,
    });
    let chunks = chunks.collect::<Option<_>>()?;
    let rig = library(sections, rig)?.rig();
    Some(Character { name, rig, start: Time::from_ticks(start), chunks, sections: Arc::new([]) })
}

fn unarchive<T: rkyv::Archive>(bytes: &[u8]) -> Option<T>
where
    T::Archived: for<'a> CheckBytes<HighValidator<'a, Failure>>
        + rkyv::Deserialize<T, HighDeserializer<Failure>>,
{
    let mut aligned = AlignedVec::<16>::with_capacity(bytes.len());
    aligned.extend_from_slice(bytes);
    rkyv::from_bytes::<T, Failure>(&aligned).ok()
}
