//! A manifest's tables as settings, with a line and a nearest match for every fault.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::text::items;
use crate::Error;
use crate::bake::Factor;
use crate::bake::settings::{Axis, ClipSettings, Settings};
use crate::import::has_source_extension;
use crate::retarget::{PoseOffsets, ReferencePose};
use crate::run::Script;
use crate::toml_text::{Text, unknown, unknown_key};

type Value<'i> = Spanned<DeValue<'i>>;

/// One `[[asset]]`, with the defaults filled in. Its paths are as they were written.
pub struct Entry {
    pub line: usize,
    pub source: String,
    pub output: String,
    pub clip_files: Vec<String>,
    pub settings: Settings,
    /// Each with its line.
    pub runs: Vec<(usize, Script)>,
    /// Every key and string of the table, and then of the defaults, with its line.
    words: Vec<(String, usize)>,
}

impl Entry {
    pub fn line_of(&self, word: &str) -> usize {
        self.words.iter().find(|known| known.0 == word).map_or(self.line, |known| known.1)
    }
}

/// The keys of an asset, besides those of a clip.
const ASSET_KEYS: [&str; 19] = [
    "source",
    "output",
    "clip-files",
    "retarget",
    "bone-map",
    "reference-pose",
    "pose-offsets",
    "scale",
    "up",
    "buffer-roots",
    "rename",
    "rename-nodes",
    "include",
    "exclude",
    "keep",
    "strip",
    "clips",
    "graphs",
    "runs",
];
/// Keys whose list of one may be written without brackets.
pub const LIST_KEYS: [&str; 14] = [
    "clip-files",
    "buffer-roots",
    "include",
    "keep",
    "strip",
    "exclude",
    "merge",
    "events",
    "sync-markers",
    "foot-contacts",
    "axes",
    "graphs",
    "runs",
    "set",
];

/// `[defaults]` or an `[[asset]]`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(
    feature = "cli",
    derive(schemars::JsonSchema),
    schemars(rename = "Asset", deny_unknown_fields)
)]
pub struct Table {
    /// A glTF, FBX or BVH file, or a glob.
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
    source: Option<Spanned<String>>,
    /// The blob. It may have {name} or {path} in it.
    #[cfg_attr(feature = "cli", schemars(with = "Option<String>"))]
    output: Option<Spanned<String>>,
    /// Files or globs whose clips are added.
    clip_files: Option<Vec<String>>,
    /// Retargets the clip files, or binds them by name, whatever their skeletons.
    retarget: Option<bool>,
    /// A file that says which node plays which part of the body.
    bone_map: Option<PathBuf>,
    /// The neutral pose of a clip file's skeleton.
    reference_pose: Option<ReferencePose>,
    /// Turns that are added to retargeted poses.
    pose_offsets: Option<PoseOffsets>,
    /// A factor for the source's lengths.
    scale: Option<Factor>,
    /// The axis that is up in the source.
    up: Option<Axis>,
    /// More folders that a .gltf's buffers may lie in.
    buffer_roots: Option<Vec<PathBuf>>,
    /// New names of clips, by their old ones.
    rename: Option<BTreeMap<String, String>>,
    /// New names of nodes, by their old ones.
    rename_nodes: Option<BTreeMap<String, String>>,
    /// Patterns of the clips to bake.
    include: Option<Vec<String>>,
    /// Patterns of the clips not to bake.
    exclude: Option<Vec<String>>,
    /// Patterns of nodes to spare from `strip`. Without that, all other nodes go.
    keep: Option<Vec<String>>,
    /// Patterns of nodes to remove.
    strip: Option<Vec<String>>,
    /// Graph files to check and store in the blob.
    graphs: Option<Vec<PathBuf>>,
    /// Scripted runs of those graphs, which `check` plays.
    #[cfg_attr(feature = "cli", schemars(with = "Option<Vec<Script>>"))]
    runs: Option<Vec<Spanned<Script>>>,
    /// The settings of one clip, or of those that a pattern matches.
    #[cfg_attr(feature = "cli", schemars(with = "Option<BTreeMap<String, ClipSettings>>"))]
    clips: Option<BTreeMap<Spanned<String>, ClipSettings>>,
    #[serde(skip)]
    #[cfg_attr(feature = "cli", schemars(!skip, flatten))]
    all_clips: ClipSettings,
    #[serde(skip)]
    words: Vec<(String, usize)>,
}

pub fn parse(text: &Text) -> Result<Vec<Entry>, Error> {
    let document = DeTable::parse(&text.toml).map_err(|error| fault(text, &error, &[]))?;
    let (mut defaults, mut assets) = (Table::default(), &[][..]);
    for (key, value) in document.get_ref() {
        match &**key.get_ref() {
            "defaults" => defaults = table(text, value)?,
            "asset" => assets = items(value),
            "clips" => {
                let cause =
                    "clips belong to an asset; write [asset.clips.NAME] under its [[asset]]";
                return Err(text.error(key.span(), cause));
            }
            key_name if value.get_ref().is_table() || value.get_ref().is_array() => {
                let cause = unknown("table", key_name, ["defaults", "asset"].into_iter());
                return Err(text.error(key.span(), cause));
            }
            key_name => {
                let cause = format!("`{key_name}` must stand under [defaults] or an [[asset]]");
                return Err(text.error(key.span(), cause));
            }
        }
    }
    if let Some(source) = &defaults.source {
        return Err(text.error(source.span(), "`source` must stand under an [[asset]]"));
    }
    if assets.is_empty() {
        let cause = "the manifest lists nothing; add an [[asset]] with a `source` and an `output`";
        return Err(text.error(0..0, cause));
    }
    assets.iter().map(|asset| entry(text, asset, &defaults)).collect()
}

/// A file that is one asset's table, and needs no `output`.
pub fn parse_one(text: &Text) -> Result<Entry, Error> {
    let document = DeTable::parse(&text.toml).map_err(|error| fault(text, &error, &[]))?;
    let asset = Spanned::new(document.span(), DeValue::Table(document.into_inner()));
    let defaults = Table { output: Some(Spanned::new(0..0, String::new())), ..Table::default() };
    let entry = entry(text, &asset, &defaults)?;
    match asset.get_ref().get("runs") {
        Some(runs) => {
            Err(text.error(runs.span(), "`check` plays only a manifest's runs; move these there"))
        }
        None => Ok(entry),
    }
}

fn entry(text: &Text, value: &Value, defaults: &Table) -> Result<Entry, Error> {
    let own = table(text, value)?;
    let missing = |example| text.error(value.span(), format!("this asset needs `{example}`"));
    let source = own.source.ok_or_else(|| missing("source = \"art/name.glb\""))?;
    let output = own.output.or(defaults.output.clone());
    let output = output.ok_or_else(|| missing("output = \"baked/name.animblob\""))?;

    let mut clips: Vec<(String, ClipSettings)> = Vec::new();
    for scope in [&defaults.clips, &own.clips].into_iter().flatten() {
        let mut in_order: Vec<_> = scope.iter().collect();
        in_order.sort_by_key(|(name, _)| name.span().start);
        for (name, settings) in in_order {
            let shared = clips.iter().position(|(known, _)| known == name.get_ref());
            let shared = shared.map(|index| clips.remove(index).1).unwrap_or_default();
            clips.push((name.get_ref().clone(), settings.or(&shared)));
        }
    }
    fn or<T: Clone + Default>(own: Option<T>, default: &Option<T>) -> T {
        own.or_else(|| default.clone()).unwrap_or_default()
    }
    Ok(Entry {
        line: text.line(value.span()),
        source: source.into_inner(),
        output: template(text, output)?,
        clip_files: or(own.clip_files, &defaults.clip_files),
        settings: Settings {
            clip_files: Vec::new(),
            retarget: own.retarget.or(defaults.retarget),
            bone_map: own.bone_map.or(defaults.bone_map.clone()),
            reference_pose: own.reference_pose.or(defaults.reference_pose.clone()),
            pose_offsets: own.pose_offsets.or(defaults.pose_offsets.clone()),
            scale: own.scale.or(defaults.scale),
            up: own.up.or(defaults.up),
            buffer_roots: or(own.buffer_roots, &defaults.buffer_roots),
            rename: or(own.rename, &defaults.rename),
            rename_nodes: or(own.rename_nodes, &defaults.rename_nodes),
            include: or(own.include, &defaults.include),
            exclude: or(own.exclude, &defaults.exclude),
            keep: or(own.keep, &defaults.keep),
            strip: or(own.strip, &defaults.strip),
            graphs: or(own.graphs, &defaults.graphs),
            all_clips: own.all_clips.or(&defaults.all_clips),
            clips,
        },
        runs: or(own.runs, &defaults.runs)
            .into_iter()
            .map(|run| (text.line(run.span()), run.into_inner()))
            .collect(),
        words: [own.words, defaults.words.clone()].concat(),
    })
}

/// Checks an output, and gives one that names only a folder its file name.
fn template(text: &Text, output: Spanned<String>) -> Result<String, Error> {
    let written = output.get_ref();
    if written.replace("{name}", "").replace("{path}", "").contains(['{', '*']) {
        let cause = "an output takes no wildcard, and no placeholder but {name} and {path}";
        return Err(text.error(output.span(), cause));
    }
    if written.is_empty() || written.ends_with('/') {
        return Ok(format!("{written}{{path}}.animblob"));
    }
    // No slip of the pen can then overwrite a source, a buffer or the manifest.
    let lower = written.to_lowercase();
    if has_source_extension(lower.as_ref()) || lower.ends_with(".bin") || lower.ends_with(".toml") {
        let cause = format!("the output {written:?} is named like an input; end it in .animblob");
        return Err(text.error(output.span(), cause));
    }
    Ok(output.into_inner())
}

fn table(text: &Text, value: &Value) -> Result<Table, Error> {
    let mut value = value.clone();
    bracket_lists(&mut value);
    let DeValue::Table(keys) = value.get_ref() else {
        return Err(text.error(value.span(), "expected a table such as [defaults] or [[asset]]"));
    };
    let part = |of_asset: bool| {
        let keys =
            keys.iter().filter(|(key, _)| ASSET_KEYS.contains(&&**key.get_ref()) == of_asset);
        let keys = keys.map(|(key, value)| (key.clone(), value.clone())).collect();
        Spanned::new(value.span(), DeValue::Table(keys)).into_deserializer()
    };
    let mut table = Table::deserialize(part(true)).map_err(|error| fault(text, &error, &[]))?;
    let all_clips = ClipSettings::deserialize(part(false));
    table.all_clips = all_clips.map_err(|error| fault(text, &error, &ASSET_KEYS))?;
    collect_words(text, &value, &mut table.words);
    table.words.sort_by_key(|word| word.1);
    Ok(table)
}

fn bracket_lists(value: &mut Value) {
    let table = match value.get_mut() {
        DeValue::Table(table) => table,
        DeValue::Array(list) => return list.iter_mut().for_each(bracket_lists),
        _ => return,
    };
    for (key, value) in table.iter_mut() {
        match &**key.get_ref() {
            "rename" | "rename-nodes" | "reference-pose" | "pose-offsets" => {}
            // These keys are users' names, whatever they look like.
            "clips" => {
                if let DeValue::Table(clips) = value.get_mut() {
                    clips.iter_mut().for_each(|(_, clip)| bracket_lists(clip));
                }
            }
            key if LIST_KEYS.contains(&key) && !value.get_ref().is_array() => {
                bracket_lists(value);
                let list = DeValue::Array([value.clone()].into_iter().collect());
                *value = Spanned::new(value.span(), list);
            }
            _ => bracket_lists(value),
        }
    }
}

fn collect_words(text: &Text, value: &Value, words: &mut Vec<(String, usize)>) {
    match value.get_ref() {
        DeValue::String(word) => words.push((word.to_string(), text.line(value.span()))),
        DeValue::Array(array) => array.iter().for_each(|item| collect_words(text, item, words)),
        DeValue::Table(table) => table.iter().for_each(|(key, value)| {
            words.push((key.get_ref().to_string(), text.line(key.span())));
            collect_words(text, value, words);
        }),
        _ => {}
    }
}

/// Rewords a parser's error. `more_keys` are also allowed where it arose.
fn fault(text: &Text, error: &toml::de::Error, more_keys: &[&str]) -> Error {
    let (span, message) = (error.span().unwrap_or_default(), error.message());
    match unknown_key(message) {
        // A run has a `graph`, and its mistakes are its own.
        Some((key, expected)) if ASSET_KEYS.contains(&key) && !expected.contains("`graph`") => {
            let cause =
                format!("`{key}` is a key of the asset; move it up, straight under [[asset]]");
            text.error(span, cause)
        }
        // A table within the asset has other keys than `fps`, and none of the asset's.
        Some((_, expected)) if expected.contains("`fps`") => text.fault(span, message, more_keys),
        Some(_) => text.fault(span, message, &[]),
        None => {
            let message = (message.replace("f64", "a number"))
                .replace("struct RootMotion", "a table such as { node = \"hips\" }");
            text.fault(span, &message, &[])
        }
    }
}
