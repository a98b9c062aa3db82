//! Has ufbx parse a file within the limits, and says where and why it could not.

use std::borrow::Cow;

use memchr::memmem;
use ufbx::{AllocatorOpts, ErrorType, LoadOpts};

use super::ending;
use crate::error::refuse;
use crate::import::limits;
use crate::import::text::decode_lossily;
use crate::{Error, ErrorKind};

const TRUNCATED: &str = "the file is truncated; export or copy it again";

pub fn load(bytes: &[u8], with_geometry: bool) -> Result<ufbx::SceneRoot, Error> {
    let memory = memory_for(bytes);
    // Exporters write comments and the paths of textures in their own code page, which harms nothing.
    let text = (!is_binary(bytes)).then(|| with_line_feeds(decode_lossily(bytes)));
    let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
    limits::check("nodes", count_nodes(bytes), limits::NODES, "export the rig alone")?;
    let options = LoadOpts { ignore_geometry: !with_geometry, ..options(memory) };
    let file = ufbx::load_memory(bytes, options).map_err(|cause| refusal(&cause, bytes, memory))?;
    if let Some(missing) = ending::missing(bytes, &file) {
        let place = place_of(bytes, bytes.len());
        refuse!("{place}: the file is truncated before {missing}; export or copy it again");
    }
    Ok(file)
}

/// Far quicker than reading them. It finds none in a file from before FBX 7, which gives them no ids.
fn count_nodes(bytes: &[u8]) -> u64 {
    if is_binary(bytes) {
        return memmem::find_iter(bytes, b"\x05ModelL").count() as u64;
    }
    memmem::find_iter(bytes, b", \"Model::")
        .filter(|&at| bytes[..at].last().is_some_and(u8::is_ascii_digit))
        .count() as u64
}

/// To ufbx only a line feed ends a comment, and the first line is one.
fn with_line_feeds(text: Cow<str>) -> Cow<str> {
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Kaydara")
}

fn memory_for(bytes: &[u8]) -> usize {
    let memory = limits::FBX_MEMORY + limits::FBX_MEMORY_A_BYTE * bytes.len() as u64;
    usize::try_from(memory).unwrap_or(usize::MAX)
}

fn options<'a>(memory: usize) -> LoadOpts<'a> {
    LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        ignore_geometry: true,
        ignore_embedded: true,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // The root takes the change of unit and axes, as the armature does in Blender's exports.
        // Meshes and bind matrices then stay as the file has them.
        space_conversion: ufbx::SpaceConversion::TransformRoot,
        // Maya and 3ds Max inherit scale in ways that plain matrices do not.
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        node_depth_limit: limits::DEPTH as u32,
        temp_allocator: allocator(memory),
        result_allocator: allocator(memory),
        ..LoadOpts::default()
    }
}

fn allocator(memory_limit: usize) -> AllocatorOpts {
    AllocatorOpts { memory_limit, ..AllocatorOpts::default() }
}

fn refusal(cause: &ufbx::Error, bytes: &[u8], memory: usize) -> Error {
    let message = match cause.type_ {
        ErrorType::TruncatedFile => TRUNCATED.to_owned(),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            format!("reading it passes the limit of {memory} bytes of memory; split the file")
        }
        ErrorType::NodeDepthLimit => {
            format!("its depth passes the limit of {}; flatten the hierarchy", limits::DEPTH)
        }
        ErrorType::UnsupportedVersion => {
            "its version of FBX is unknown; export it as FBX 2020 or earlier".to_owned()
        }
        _ => format!(
            "the FBX is damaged or truncated ({}); export or copy it again",
            &*cause.description
        ),
    };
    let error = Error::new(ErrorKind::Input, message);
    match cause.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory | ErrorType::NodeDepthLimit => error,
        _ => error.within(place_of_fault(bytes, memory)),
    }
}

/// ufbx does not say where it failed, so this reads the file again and watches how far it gets.
fn place_of_fault(bytes: &[u8], memory: usize) -> String {
    let mut reached = 0;
    let mut watch = |progress: &ufbx::Progress| {
        reached = progress.bytes_read as usize;
        ufbx::ProgressResult::Continue
    };
    let progress_cb = ufbx::ProgressCb::Mut(&mut watch);
    let watching = LoadOpts { progress_cb, progress_interval_hint: 16, ..options(memory) };
    drop(ufbx::load_memory(bytes, watching));
    format!("near {}", place_of(bytes, reached))
}

fn place_of(bytes: &[u8], offset: usize) -> String {
    if is_binary(bytes) {
        return format!("byte {offset}");
    }
    format!("line {}", 1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count())
}
