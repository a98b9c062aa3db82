//! Refuses a file that is past a limit from its JSON alone, before anything is decoded.

use std::collections::BTreeSet;

use gltf::json::validation::Checked::Valid;

use super::document::{Animation, ChannelTarget, Document};
use crate::Error;
use crate::import::limits;

/// `allowance` is the number of bytes that may still be decoded.
pub fn check(document: &Document, allowance: u64) -> Result<(), Error> {
    limits::check("nodes", document.nodes.len() as u64, limits::NODES, "export the rig alone")?;
    limits::check("clips", document.animations.len() as u64, limits::CLIPS, "split the file")?;
    let counts = Vec::from_iter(document.meshes.iter().map(|mesh| mesh.morph_count() as u64));
    let count_of = |node: &gltf::json::Node| counts.get(node.mesh?.value()).copied();
    let morphs = Vec::from_iter(document.nodes.iter().map(|node| count_of(node).unwrap_or(0)));
    let floats = morphs.iter().sum();
    limits::check("morph weights", floats, limits::FLOATS, "export fewer morph targets")?;

    let bytes = limits::DECODED_BYTES - allowance;
    let mut tally = Tally { morphs, floats, bytes, ..Tally::default() };
    for (index, animation) in document.animations.iter().enumerate() {
        let counted = tally.add(document, animation);
        counted.map_err(|error| error.within(format_args!("animations[{index}]")))?;
    }
    Ok(())
}

#[derive(Default)]
struct Tally<'a> {
    /// For each node.
    morphs: Vec<u64>,
    pointers: BTreeSet<&'a str>,
    inputs: BTreeSet<usize>,
    floats: u64,
    bytes: u64,
    tracks: u64,
}

impl<'a> Tally<'a> {
    fn add(&mut self, document: &Document, animation: &'a Animation) -> Result<(), Error> {
        for channel in &animation.channels {
            let Some(sampler) = animation.samplers.get(channel.sampler) else { continue };
            let keys = numbers(document, sampler.input)?;
            let values = numbers(document, sampler.output)?;
            // A time is an f32, and then ticks.
            let time_bytes = if self.inputs.insert(sampler.input) { 12 * keys } else { 0 };
            self.bytes += time_bytes + 4 * values;
            limits::check("decoded bytes", self.bytes, limits::DECODED_BYTES, "split the file")?;

            let interpolation = sampler.interpolation.as_str().unwrap_or_default();
            let is_cubic = interpolation.eq_ignore_ascii_case("CUBICSPLINE");
            let width = values / (if is_cubic { 3 * keys } else { keys }).max(1);
            self.add_target(&channel.target, width);
            limits::check("float tracks", self.floats, limits::FLOATS, "export fewer")?;
            limits::check_clip_tracks(self.tracks)?;
        }
        Ok(())
    }

    fn add_target(&mut self, target: &'a ChannelTarget, width: u64) {
        let pointer = target.extensions.as_ref().and_then(|all| all.pointer.as_ref());
        let pointer = pointer.map(|extension| &*extension.pointer);
        let to_node = pointer.and_then(|it| it.strip_prefix("/nodes/")?.split_once('/'));
        let (node, path) = match to_node {
            Some((node, path)) => (node.parse().ok(), path),
            None => (target.node, pointer.unwrap_or(&target.path)),
        };
        let is_of_transform = ["translation", "rotation", "scale"].contains(&path);
        self.tracks += if is_of_transform { 1 } else { width };
        if path.starts_with("weights") {
            // A file of clips alone may have lost its meshes.
            if let Some(unknown @ 0) = node.and_then(|node| self.morphs.get_mut(node)) {
                *unknown = width;
                self.floats += width;
            }
        } else if !is_of_transform && pointer.is_some_and(|it| self.pointers.insert(it)) {
            self.floats += width;
        }
    }
}

/// How many an accessor holds. One that is missing is refused when it is read.
fn numbers(document: &Document, index: usize) -> Result<u64, Error> {
    let Some(accessor) = document.accessors.get(index) else { return Ok(0) };
    let width = if let Valid(shape) = accessor.type_ { shape.multiplicity() } else { 1 };
    let count = accessor.count.0.saturating_mul(width as u64);
    let here = |error: Error| error.within(format_args!("accessors[{index}]"));
    let bytes = count.saturating_mul(4);
    limits::check("decoded bytes", bytes, limits::DECODED_BYTES, "split the file").map_err(here)?;
    if accessor.buffer_view.is_none() {
        let what = "numbers without a buffer view";
        limits::check(what, count, limits::VIEWLESS_NUMBERS, "give it a view").map_err(here)?;
    }
    Ok(count)
}
