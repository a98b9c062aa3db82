//! A glTF file's JSON, and the bytes of its buffer views.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use meshoptimizer_rs::{Workspace, codec};
use serde_json::Value;

/// The JSON stays untyped, as the gltf crate refuses quantised meshes and other valid files.
pub struct File {
    pub json: Value,
    folder: PathBuf,
    /// Read on first use, since a meshopt file's fallback buffers need not exist.
    buffers: Vec<OnceCell<Vec<u8>>>,
}

impl File {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = read(path)?;
        let (text, binary) = match bytes.starts_with(b"glTF") {
            true => split_glb(&bytes).context("it is cut short; export it again")?,
            false => (bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes), None),
        };
        let json: Value = serde_json::from_slice(text).context("it is not glTF")?;
        let buffers = vec![OnceCell::new(); list(&json["buffers"]).len()];
        if let (Some(first), Some(binary)) = (buffers.first(), binary)
            && json["buffers"][0]["uri"].is_null()
        {
            first.get_or_init(|| binary.to_vec());
        }
        Ok(Self { json, folder: path.parent().unwrap_or(path).to_owned(), buffers })
    }

    /// The item of a top-level array, such as `meshes`, that `index` refers to.
    pub fn item(&self, array: &str, index: &Value) -> Result<&Value> {
        let item = number(index).and_then(|index| self.json[array].get(index));
        item.with_context(|| format!("it refers to {array}[{index}], which is not there"))
    }

    /// A view's bytes, decoded if they are compressed.
    pub fn view(&self, index: &Value) -> Result<Cow<'_, [u8]>> {
        let view = self.item("bufferViews", index)?;
        let mut meshopt = ["KHR_meshopt_compression", "EXT_meshopt_compression"].iter();
        match meshopt.find_map(|name| view["extensions"].get(name)) {
            Some(packed) => Ok(decode_meshopt(packed, self.range(packed)?)?.into()),
            None => Ok(self.range(view)?.into()),
        }
    }

    /// The bytes of a data URI, or of a file named relative to this one.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            return BASE64_STANDARD.decode(data).context("a data URI is damaged");
        }
        let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        read(&self.folder.join(&*path)).with_context(|| format!("cannot read {path:?}"))
    }

    fn range(&self, view: &Value) -> Result<&[u8]> {
        let uri = &self.item("buffers", &view["buffer"])?["uri"];
        let cell = &self.buffers[number(&view["buffer"]).unwrap_or(0)];
        let buffer = match cell.get() {
            Some(buffer) => buffer,
            None => {
                let bytes = self.fetch(uri.as_str().context("a buffer has no data")?)?;
                cell.get_or_init(|| bytes)
            }
        };
        let rest = buffer.get(number(&view["byteOffset"]).unwrap_or(0)..);
        let range = rest.and_then(|rest| rest.get(..number(&view["byteLength"])?));
        range.context("a view runs past its buffer; export it again")
    }
}

/// An index, a count or an offset.
pub fn number(value: &Value) -> Option<usize> {
    u32::try_from(value.as_u64()?).ok().map(|number| number as usize)
}

/// An array's items, or none if it is left out.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// An array of numbers, with `default` for what is left out.
pub fn floats<const N: usize>(value: &Value, default: f32) -> [f32; N] {
    std::array::from_fn(|index| value[index].as_f64().map_or(default, |value| value as f32))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    // A device or a pipe might never end.
    ensure!(std::fs::metadata(path)?.is_file(), "it is not a file");
    Ok(std::fs::read(path)?)
}

/// The JSON chunk, and the binary one if there is one.
fn split_glb(bytes: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let length = u32::from_le_bytes(*bytes.first_chunk()?);
        bytes.get(8..)?.split_at_checked(length as usize)
    }
    let (text, rest) = chunk(bytes.get(12..)?)?;
    Some((text, chunk(rest).map(|(binary, _)| binary)))
}

fn decode_meshopt(view: &Value, packed: &[u8]) -> Result<Vec<u8>> {
    let [count, stride] = ["count", "byteStride"].map(|key| number(&view[key]).unwrap_or(0));
    // The codec does no better than 1,024 to 1.
    ensure!(count.saturating_mul(stride) / 2048 <= packed.len(), "its meshopt data is cut short");
    let work = &mut Workspace::default();
    let mut bytes = match view["mode"].as_str() {
        Some("ATTRIBUTES") => codec::decode_vertex_buffer(count, stride, packed, work)?,
        Some("TRIANGLES") => codec::decode_index_buffer(count, stride, packed, work)?,
        Some("INDICES") => codec::decode_index_sequence(count, stride, packed, work)?,
        _ => bail!("meshopt has no mode {}", view["mode"]),
    };
    match view["filter"].as_str() {
        None | Some("NONE") => {}
        Some("OCTAHEDRAL") => codec::decode_filter_oct(&mut bytes, count, stride, work)?,
        Some("QUATERNION") => codec::decode_filter_quat(&mut bytes, count, stride, work)?,
        Some("EXPONENTIAL") => codec::decode_filter_exp(&mut bytes, count, stride, work)?,
        Some("COLOR") => codec::decode_filter_color(&mut bytes, count, stride, work)?,
        Some(other) => bail!("meshopt has no filter {other:?}"),
    }
    Ok(bytes)
}
