//! Takes the channels of `KHR_animation_pointer` out of a glTF file, since Bevy refuses it for them.
//!
//! The blob has those channels as named tracks.

use std::borrow::Cow;
use std::collections::BTreeMap;

use gltf::Glb;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

const POINTER: &str = "KHR_animation_pointer";
/// What Bevy's loader does not know, and tracks carry out.
const PLAYED_BY_TRACKS: [&str; 2] = [POINTER, "KHR_node_visibility"];

/// What is not edited keeps its text, so extras reach the game as they were written.
type Object = BTreeMap<String, Box<RawValue>>;

/// The JSON of a glTF or GLB file. Of a damaged file, it may be anything.
pub(super) fn json_of(file: &[u8]) -> Cow<'_, [u8]> {
    glb(file).map_or(file.into(), |glb| glb.json)
}

/// `None` if it has no such channels, or is damaged, which Bevy's loader then says.
pub(super) fn without_pointers(file: &[u8]) -> Option<Vec<u8>> {
    let json = json_of(file);
    memchr::memmem::find(&json, POINTER.as_bytes())?;
    let mut root: Object = serde_json::from_slice(&json).ok()?;
    let mut animations: Vec<Object> = list(&root, "animations")?;
    let mut required: Vec<String> = list(&root, "extensionsRequired")?;

    let mut is_refused = required.iter().any(|name| name == POINTER);
    for animation in &mut animations {
        let mut channels: Vec<Value> = list(animation, "channels")?;
        is_refused |= channels.extract_if(.., |own| own["target"]["path"] == "pointer").count() > 0;
        animation.insert("channels".into(), to_raw_value(&channels).ok()?);
    }
    if !is_refused {
        return None;
    }
    required.retain(|name| !PLAYED_BY_TRACKS.contains(&name.as_str()));
    root.insert("animations".into(), to_raw_value(&animations).ok()?);
    root.insert("extensionsRequired".into(), to_raw_value(&required).ok()?);

    let json = serde_json::to_vec(&root).ok()?;
    match glb(file) {
        Some(glb) => Glb { json: json.into(), ..glb }.to_vec().ok(),
        None => Some(json),
    }
}

fn glb(file: &[u8]) -> Option<Glb<'_>> {
    // The `gltf` crate panics on a length that is less than the header's.
    let length = u32::from_le_bytes(*file.get(8..)?.first_chunk()?);
    (length >= 12).then(|| Glb::from_slice(file).ok())?
}

fn list<T: serde::de::DeserializeOwned>(object: &Object, key: &str) -> Option<Vec<T>> {
    serde_json::from_str(object.get(key).map_or("[]", |list| list.get())).ok()
}
