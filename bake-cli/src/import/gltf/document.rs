//! The parts of a glTF's JSON that concern animation.
//!
//! The gltf crate's own root would refuse a file for its materials or extensions, and has no place
//! for a channel without a node. So this root holds that crate's types for the parts that matter.

use gltf::json;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::container::VERSION_1;
use super::long_list::up_to;
use crate::error::refuse;
use crate::import::limits;
use crate::{Error, ErrorKind};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    asset: Option<Asset>,
    #[serde(deserialize_with = "up_to::<_, _, { limits::NODES }>")]
    pub nodes: Vec<json::Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<json::Skin>,
    #[serde(deserialize_with = "up_to::<_, _, { limits::CLIPS }>")]
    pub animations: Vec<Animation>,
    pub accessors: Vec<json::Accessor>,
    pub buffer_views: Vec<json::buffer::View>,
    pub buffers: Vec<json::Buffer>,
    pub extensions: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Asset {
    version: Value,
    min_version: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f32>,
    pub extras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub targets: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
    pub samplers: Vec<Sampler>,
    pub extensions: Value,
    pub extras: Value,
}

#[derive(Deserialize)]
pub struct Sampler {
    pub input: usize,
    pub output: usize,
    /// Some exporters write their own enum's number here.
    #[serde(default)]
    pub interpolation: Value,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: usize,
    pub target: ChannelTarget,
}

#[derive(Deserialize)]
pub struct ChannelTarget {
    pub node: Option<usize>,
    pub path: String,
    pub extensions: Option<TargetExtensions>,
}

#[derive(Deserialize)]
pub struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pub pointer: Option<Pointer>,
    #[serde(flatten)]
    pub others: serde_json::Map<String, Value>,
}

#[derive(Deserialize)]
pub struct Pointer {
    pub pointer: String,
}

impl ChannelTarget {
    /// Whether it has an extension that is not read.
    pub fn is_extended(&self) -> bool {
        self.extensions.as_ref().is_some_and(|all| !all.others.is_empty())
    }
}

impl Mesh {
    pub fn morph_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
    }
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let document: Self = serde_json::from_str(text).or_else(|_| Self::parse_loosely(text))?;
        check_version(document.asset.as_ref().map(|asset| &asset.version))?;
        document.asset.iter().try_for_each(|asset| check_min_version(&asset.min_version))?;
        Ok(document)
    }

    /// The slow way, which takes `3.0` for an index and `null` for nothing, or says what is wrong.
    fn parse_loosely(text: &str) -> Result<Self, Error> {
        let mut root: Value = match serde_json::from_str(text) {
            Ok(root) => root,
            Err(cause) if cause.is_eof() => {
                refuse!("the file is truncated ({cause}); export or copy it again")
            }
            Err(cause) => refuse!("the JSON is broken ({cause}); mend it there, or export again"),
        };
        if root["nodes"].is_object() && root["asset"]["version"].is_null() {
            refuse!("{VERSION_1}");
        }
        check_version(root.get("asset").map(|asset| &asset["version"]))?;
        tidy(&mut root);
        serde_path_to_error::deserialize(root).map_err(|error| {
            let message =
                format_args!("{}: {}; export the file again", error.path(), error.inner());
            Error::new(ErrorKind::Input, message)
        })
    }
}

fn check_version(version: Option<&Value>) -> Result<(), Error> {
    let version = match version {
        None => refuse!("JSON, but not glTF: it has no `asset`; export it as glTF 2.0"),
        Some(Value::Null) => return Ok(()),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    };
    match version.trim().split('.').next() {
        Some("2") => Ok(()),
        Some("1") => refuse!("{VERSION_1}"),
        _ => refuse!("asset.version is {version:?}; export it as glTF 2.0"),
    }
}

/// A file may say that a reader of glTF 2.0 would get it wrong.
fn check_min_version(version: &Value) -> Result<(), Error> {
    let text = version.as_str().map_or_else(|| version.to_string(), str::to_owned);
    let mut numbers = text.trim().split('.').map(|number| number.parse::<u64>().unwrap_or(0));
    if (numbers.next(), numbers.next().unwrap_or(0)) > (Some(2), 0) {
        refuse!("asset.minVersion is {text:?}, and animbake reads 2.0; export it as glTF 2.0");
    }
    Ok(())
}

/// The parser has bounded the depth.
fn tidy(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(tidy);
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Number(number) => {
            let whole = |n: &f64| n.fract() == 0.0 && n.is_sign_positive() && *n < 1e15;
            if let Some(whole) = number.as_f64().filter(whole) {
                *value = (whole as u64).into();
            }
        }
        _ => {}
    }
}

/// Item `index` of the list that the glTF calls `list`.
pub fn item<'a, T>(items: &'a [T], list: &str, index: usize) -> Result<&'a T, Error> {
    match items.get(index) {
        Some(item) => Ok(item),
        None => refuse!(
            "{list}[{index}] is out of range, as there are {}; export the file again",
            items.len()
        ),
    }
}
