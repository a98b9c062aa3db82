//! Reads an FBX file, binary or ASCII, in metres with Y up.

mod meshes;
mod nodes;
mod takes;

use ufbx::{AllocatorOpts, ErrorType, LoadOpts};

use super::model::Model;
use super::{Scene, limits};
use crate::error::refuse;
use crate::{Error, ErrorKind};

const TRUNCATED: &str = "the file is truncated; export or copy it again";

/// The scene in `bytes`. No other file is opened.
pub fn read(bytes: &[u8], warnings: &mut Vec<String>) -> Result<Scene, Error> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let memory = memory_for(bytes);
    let file = ufbx::load_memory(bytes, options(memory))
        .map_err(|cause| refusal(&cause, memory).within(place_of_fault(bytes, memory)))?;
    if file.metadata.ascii && ends_inside_a_block(bytes) {
        let line = bytes.split(|&byte| byte == b'\n').count();
        refuse!("line {line}: {TRUNCATED}");
    }
    for warning in file.metadata.warnings.iter() {
        use ufbx::WarningType::{DuplicateObjectId, TruncatedArray, UnsupportedVersion};
        if matches!(warning.type_, DuplicateObjectId | TruncatedArray | UnsupportedVersion) {
            warnings.push(format!("it may be damaged: {:?}", &*warning.description));
        }
    }
    let (mut scene, places) = nodes::read(&file)?;
    scene.skins = nodes::skins(&file, &places)?;
    scene.clips = takes::read(&file, &places, memory)?;
    Ok(scene)
}

/// The meshes in `bytes`.
pub fn read_model(bytes: &[u8]) -> Result<Model, Error> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let memory = memory_for(bytes);
    let options = LoadOpts { ignore_geometry: false, ..options(memory) };
    let file = ufbx::load_memory(bytes, options).map_err(|cause| refusal(&cause, memory))?;
    let (scene, places) = nodes::read(&file)?;
    let mut model = Model::new(scene.nodes);
    meshes::read(&file, &places, &mut model)?;
    Ok(model)
}

fn memory_for(bytes: &[u8]) -> usize {
    let memory = limits::FBX_MEMORY + limits::FBX_MEMORY_A_BYTE * bytes.len() as u64;
    usize::try_from(memory).unwrap_or(usize::MAX)
}

/// ufbx takes the end of an ASCII file as closing every block, so a cut file would lose curves in silence.
fn ends_inside_a_block(text: &[u8]) -> bool {
    let (mut depth, mut in_quotes, mut in_comment) = (0_i64, false, false);
    for byte in text {
        match byte {
            b'\n' | b'\r' => in_comment = false,
            _ if in_comment => {}
            b'"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            b';' => in_comment = true,
            b'{' => depth += 1,
            b'}' => depth -= 1,
            _ => {}
        }
    }
    depth > 0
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

fn refusal(cause: &ufbx::Error, memory: usize) -> Error {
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
    Error::new(ErrorKind::Input, message)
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
    if bytes.starts_with(b"Kaydara") {
        return format!("near byte {reached}");
    }
    let line_ends = bytes.iter().take(reached).filter(|&&byte| byte == b'\n').count();
    format!("near line {}", line_ends + 1)
}
