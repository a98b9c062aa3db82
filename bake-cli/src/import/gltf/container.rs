//! Tells what a file is by its contents, and finds its JSON and its binary chunk.

use std::borrow::Cow;

use crate::Error;
use crate::error::refuse;
use crate::import::text::{decode_text, opening};

pub struct Parts<'a> {
    pub json: Cow<'a, str>,
    pub binary: Option<&'a [u8]>,
}

pub fn split(bytes: &[u8]) -> Result<Parts<'_>, Error> {
    if bytes.starts_with(b"glTF") {
        let (json, binary) = split_glb(bytes)?;
        // Some exporters pad the chunk with zeros, not spaces.
        let end = json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        return Ok(Parts { json: decode_text(&json[..end])?, binary });
    }
    if !opening(bytes).trim_start().starts_with('{') {
        refuse!("{}", what_else(bytes));
    }
    Ok(Parts { json: decode_text(bytes)?, binary: None })
}

pub const LFS_POINTER: &str = "a Git LFS pointer, not the file itself; run `git lfs pull`";

pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    opening(bytes).starts_with("version https://git-lfs")
}

fn what_else(bytes: &[u8]) -> &'static str {
    let starts = |magic: &[u8]| bytes.starts_with(magic);
    if opening(bytes).trim().is_empty() {
        "the file is empty; export or copy it again"
    } else if is_lfs_pointer(bytes) {
        LFS_POINTER
    } else if starts(b"BLENDER") {
        "a Blender file, not glTF; in Blender, use File > Export > glTF 2.0"
    } else if starts(b"PK\x03\x04") || starts(b"\x1f\x8b") {
        "an archive, not glTF; unpack it first"
    } else if bytes.get(..8).is_some_and(|magic| magic.eq_ignore_ascii_case(b"animblob")) {
        "a baked blob, not glTF; name the file that it was baked from"
    } else {
        "not a glTF, FBX or BVH file; export it as one of those"
    }
}

pub const VERSION_1: &str = "glTF 1.0, which has another animation model; \
    convert it with `gltf-pipeline -i FILE -o NEW.glb`, or export it as glTF 2.0";

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Error> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (Some(version), Some(length), Some(json_length)) = (word(4), word(8), word(12)) else {
        refuse!("the file is truncated within its header; export or copy it again");
    };
    match version {
        1 => refuse!("{VERSION_1}"),
        2 => {}
        _ => refuse!("the GLB header gives version {version}; export it as glTF 2.0"),
    }
    if length > bytes.len() {
        let size = bytes.len();
        refuse!("the file is truncated: it has {size} of {length} bytes; export or copy it again");
    }
    // The gltf crate panics on this.
    if length < 20 {
        refuse!("the GLB header gives a length of only {length} bytes; export the file again");
    }
    // Readers must ignore chunks that they do not know, and the gltf crate does not.
    let json_end = json_length.saturating_add(20).min(length);
    let has_binary = bytes[json_end..length].get(4..8) == Some(b"BIN\0");
    match gltf::Glb::from_slice(bytes) {
        Ok(gltf::Glb { json: Cow::Borrowed(json), bin: Some(Cow::Borrowed(binary)), .. }) => {
            Ok((json, Some(binary)))
        }
        _ if !has_binary && json_end - 20 == json_length && &bytes[16..20] == b"JSON" => {
            Ok((&bytes[20..json_end], None))
        }
        _ => refuse!("the GLB's chunks are truncated or damaged; export or copy it again"),
    }
}
