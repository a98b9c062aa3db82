//! Makes a file of the rings, with all that is needed to play them.

use std::collections::HashMap;
use std::sync::Arc;

use super::container::{Tag, Writer};
use super::definition::Definition;
use super::ring::Chunk;
use super::schema;
use super::track::Track;
use crate::asset::{Block, ClipData, Rig};
use crate::blob::Blob;
use crate::blob::write::{self, Section};
use crate::time::Time;

#[derive(Default)]
struct File {
    writer: Writer,
    /// The sections that have been written, by their definitions' addresses and by their rigs.
    definitions: HashMap<usize, u32>,
    rigs: Vec<(Rig, u32)>,
}

pub(crate) fn to_bytes<'a>(tracks: impl Iterator<Item = &'a Track>) -> Vec<u8> {
    let kept: Vec<(&Track, Time, Vec<&Chunk>)> = tracks.map(kept).collect();
    let mut file = File::default();
    let chunks = kept.iter().flat_map(|(.., chunks)| chunks);
    file.write_clips(chunks.flat_map(|chunk| &chunk.definitions.list));
    for (track, start, chunks) in &kept {
        // An entity that changes its rig becomes another character.
        for chunks in chunks.chunk_by(|a, b| a.rig == b.rig) {
            let Some(rig) = &chunks[0].rig else { continue };
            let character = schema::Character {
                name: track.name.clone(),
                rig: file.rig(rig),
                start: start.ticks(),
                chunks: chunks.iter().map(|chunk| file.chunk(chunk, rig)).collect(),
            };
            file.push(schema::CHARACTER, &character);
        }
    }
    file.writer.finish()
}

/// The first time that a track is to show, and its chunks from there on.
fn kept(track: &Track) -> (&Track, Time, Vec<&Chunk>) {
    let latest = track.ring.latest().unwrap_or_default().time;
    let start = (latest - track.ring.keep + Time::from_ticks(1)).min(latest);
    let is_kept = |chunk: &&Chunk| chunk.ends.last().is_some_and(|(end, _)| end.time >= start);
    (track, start, track.ring.chunks.iter().filter(is_kept).collect())
}

impl File {
    fn push(&mut self, tag: Tag, section: &impl Section) -> u32 {
        self.writer.push(tag, &write::archive(section).unwrap_or_default())
    }

    /// Writes a blob of the played clips for each library, so that no later bake can spoil the recording.
    fn write_clips<'a>(&mut self, definitions: impl Iterator<Item = &'a Definition>) {
        let mut libraries: Vec<(&Arc<Blob>, Vec<&Arc<ClipData>>)> = Vec::new();
        let mut sources = Vec::new();
        for definition in definitions {
            let Definition::Clip(clip) = definition else { continue };
            if self.definitions.insert(Arc::as_ptr(clip).addr(), 0).is_some() {
                continue;
            }
            let (blob, _) = clip.stored_in();
            match libraries.iter_mut().find(|(own, _)| Arc::ptr_eq(own, blob)) {
                Some((_, clips)) => clips.push(clip),
                None => libraries.push((blob, vec![clip])),
            }
            // After a reload, it is the latest version of a file that should still be there.
            if let Some((path, checksum)) = clip.source() {
                let path = path.to_string_lossy().into_owned();
                sources.retain(|own: &schema::Source| own.path != path);
                sources.push(schema::Source { path, checksum });
            }
        }
        sources.iter().for_each(|source| _ = self.push(schema::SOURCE, source));
        for (blob, clips) in libraries {
            let mut indices: Vec<usize> = clips.iter().map(|clip| clip.stored_in().1).collect();
            indices.sort_unstable();
            indices.dedup();
            let section = self.writer.push(schema::BLOB, &write::excerpt(blob, &indices));
            let own = clips.iter().find(|clip| clip.routes().is_none());
            self.rigs.extend(own.map(|clip| (clip.rig().clone(), section)));
            for clip in clips {
                let routes = clip.routes().map(|routes| {
                    let stored = routes
                        .iter()
                        .map(|route| route.map(|own| (own.cell as u32, own.scale, own.offset)));
                    (self.rig(clip.rig()), stored.collect())
                });
                let index = indices.partition_point(|&index| index < clip.stored_in().1) as u32;
                let number =
                    self.push(schema::CLIP, &schema::Clip { blob: section, index, routes });
                self.definitions.insert(Arc::as_ptr(clip).addr(), number);
            }
        }
    }

    fn rig(&mut self, rig: &Rig) -> u32 {
        if let Some((_, number)) = self.rigs.iter().find(|(own, _)| own == rig) {
            return *number;
        }
        let number =
            self.writer.push(schema::BLOB, &write::blob(rig.stored(), &[]).unwrap_or_default());
        self.rigs.push((rig.clone(), number));
        number
    }

    fn chunk(&mut self, Chunk { definitions, records, ends, .. }: &Chunk, rig: &Rig) -> u32 {
        let each = definitions.addresses.iter().zip(&definitions.list);
        let chunk = schema::Chunk {
            definitions: each.map(|(&address, own)| self.definition(address, own, rig)).collect(),
            steps: ends.len() as u32,
            records: records.bytes[..ends.last().map_or(0, |(_, used)| *used)].to_vec(),
        };
        self.push(schema::CHUNK, &chunk)
    }

    fn definition(&mut self, address: usize, definition: &Definition, rig: &Rig) -> u32 {
        if let Some(&number) = self.definitions.get(&address) {
            return number;
        }
        let number = match definition {
            Definition::Clip(_) => unreachable!("the clips were written first"),
            Definition::Mask(mask) => {
                self.push(schema::MASK, &Block::quads(mask.weights()).to_vec())
            }
            Definition::Detail(detail) => {
                let dropped = (0..rig.node_count()).map(|node| detail.anchor(node).is_some());
                self.push(schema::DETAIL, &dropped.collect::<Vec<_>>())
            }
            Definition::Graph(graph) => {
                let outline = graph.outline();
                let number = self.push(schema::GRAPH, &outline);
                if !outline.fades.is_empty() {
                    self.push(schema::FADES, &outline.fades);
                }
                number
            }
            Definition::Names(names) => {
                let numbers =
                    names.numbers.iter().map(|(name, index)| (name.clone(), *index as u32));
                let names =
                    schema::Names { numbers: numbers.collect(), flags: names.flags.clone() };
                self.push(schema::NAMES, &names)
            }
        };
        self.definitions.insert(address, number);
        number
    }
}
