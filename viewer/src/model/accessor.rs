//! Reads an accessor of any component type as floats.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::file::{File, number};

/// The most elements in an accessor. A float holds every index up to this exactly.
pub const MOST_ELEMENTS: usize = 1 << 24;

/// An accessor's elements. Components that it lacks are 1, as an RGB colour's alpha must be.
pub fn read(file: &File, index: &Value) -> Result<Vec<[f32; 4]>> {
    let accessor = file.item("accessors", index)?;
    elements(file, accessor).with_context(|| format!("accessor {index}"))
}

fn elements(file: &File, accessor: &Value) -> Result<Vec<[f32; 4]>> {
    let format = Format::of(accessor, accessor["type"].as_str().unwrap_or_default())?;
    let count = number(&accessor["count"]).unwrap_or(0);
    ensure!(count <= MOST_ELEMENTS, "it has over {MOST_ELEMENTS} elements; simplify the mesh");
    let mut elements = match accessor.get("bufferView") {
        Some(_) => format.read(file, accessor, count)?,
        None => vec![[0.0; 4]; count],
    };
    if let Some(sparse) = accessor.get("sparse") {
        let (indices, count) = (&sparse["indices"], number(&sparse["count"]).unwrap_or(0));
        let indices = Format::of(indices, "SCALAR")?.read(file, indices, count)?;
        for (index, value) in indices.iter().zip(format.read(file, &sparse["values"], count)?) {
            *elements.get_mut(index[0] as usize).context("a sparse index is out of range")? = value;
        }
    }
    Ok(elements)
}

struct Format {
    components: usize,
    component_bytes: usize,
    decode: fn(&[u8]) -> f32,
    /// The stored value that stands for 1, if the values are normalised.
    one: Option<f32>,
}

impl Format {
    fn of(json: &Value, shape: &str) -> Result<Self> {
        let components = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|name| *name == shape);
        let components = components.with_context(|| format!("a mesh cannot use {shape:?}"))? + 1;
        let (component_bytes, one, decode): (_, _, fn(&[u8]) -> f32) =
            match json["componentType"].as_u64() {
                Some(5120) => (1, 127.0, |b| f32::from(b[0] as i8)),
                Some(5121) => (1, 255.0, |b| f32::from(b[0])),
                Some(5122) => (2, 32767.0, |b| f32::from(i16::from_le_bytes([b[0], b[1]]))),
                Some(5123) => (2, 65535.0, |b| f32::from(u16::from_le_bytes([b[0], b[1]]))),
                Some(5125) => (4, 1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as f32),
                Some(5126) => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]])),
                _ => bail!("glTF has no component type {}", json["componentType"]),
            };
        let one = (json["normalized"] == true).then_some(one);
        Ok(Self { components, component_bytes, decode, one })
    }

    /// `place` has a `bufferView`, and perhaps a `byteOffset`.
    fn read(&self, file: &File, place: &Value, count: usize) -> Result<Vec<[f32; 4]>> {
        let (view, size) = (&place["bufferView"], self.components * self.component_bytes);
        let stride = number(&file.item("bufferViews", view)?["byteStride"]).unwrap_or(0).max(size);
        let (bytes, offset) = (file.view(view)?, number(&place["byteOffset"]).unwrap_or(0));
        let element = |index: usize| {
            let stored = bytes.get(offset + index * stride..)?.get(..size)?;
            let mut element = [1.0; 4];
            for (component, bytes) in element.iter_mut().zip(stored.chunks(self.component_bytes)) {
                let value = (self.decode)(bytes);
                *component = self.one.map_or(value, |one| (value / one).max(-1.0));
            }
            Some(element)
        };
        let elements: Option<_> = (0..count).map(element).collect();
        elements.context("it runs past its view; export the file again")
    }
}
