//! What a manifest says of the poses that retargeting starts from and adds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use animbake::retargeting::{BodyPart, DQuat, DVec3, Limb, Side, Transfer};
use animbake::write::nearest;
use serde::{Deserialize, Serialize};

use super::bone_map::part_named;
use crate::bake::ClipTime;
#[cfg(feature = "cli")]
use crate::graph::forms::{OrList, OrTable};

/// Where the neutral poses of the clip files' skeletons are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value")]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(!try_from, with = "OrList<OrTable<String, Reference>, Vec<OrTable<String, Reference>>>"))]
pub(crate) struct ReferencePose(pub Vec<Reference>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub(crate) struct Reference {
    /// It serves the clip files of this one's skeleton. With none, each clip file is its own.
    pub file: Option<PathBuf>,
    pub clip: Option<String>,
    pub time: Option<ClipTime>,
}

/// Turns that are added to every retargeted pose, in degrees.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Table")]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(!try_from, with = "BTreeMap<String, OrList<f64, [f64; 3]>>"))]
pub(crate) struct PoseOffsets {
    arm_spacing: f64,
    leg_spacing: f64,
    /// By each part's key: about the body's left, up and forward axes.
    parts: BTreeMap<String, [f64; 3]>,
}

impl ReferencePose {
    /// The files that it names.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().flat_map(|reference| &reference.file)
    }

    /// The same, for a manifest to make them lead from its folder.
    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.0.iter_mut().flat_map(|reference| &mut reference.file)
    }
}

impl TryFrom<toml::Value> for ReferencePose {
    type Error = String;

    fn try_from(written: toml::Value) -> Result<Self, String> {
        const FORM: &str = "write `reference-pose` as a file's name, as in \"t-pose.fbx\", or as \
                            { file = \"stand.bvh\", clip = \"stand\", time = 0.5 }, or as a list of those";
        let one = |value: toml::Value| match value {
            toml::Value::String(file) => {
                Ok(Reference { file: Some(file.into()), ..Reference::default() })
            }
            toml::Value::Table(table) => {
                table.try_into().map_err(|why| format!("{}; {FORM}", why.message()))
            }
            _ => Err(FORM.to_owned()),
        };
        match written {
            toml::Value::Array(list) => {
                list.into_iter().map(one).collect::<Result<_, _>>().map(Self)
            }
            value => Ok(Self(vec![one(value)?])),
        }
    }
}

impl TryFrom<toml::Table> for PoseOffsets {
    type Error = String;

    fn try_from(table: toml::Table) -> Result<Self, String> {
        let degrees = |value: &toml::Value| {
            let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
            number.filter(|number| number.abs() <= 180.0)
        };
        let mut offsets = Self::default();
        for (key, value) in &table {
            let spacing =
                || degrees(value).ok_or(format!("`{key}` needs degrees, from -180 to 180"));
            match (key.as_str(), part_named(key)) {
                ("arm-spacing", _) => offsets.arm_spacing = spacing()?,
                ("leg-spacing", _) => offsets.leg_spacing = spacing()?,
                (_, Some(part)) if part != BodyPart::Root => {
                    let list = value.as_array().and_then(|list| list.iter().map(degrees).collect());
                    let Some(Ok(three)) = list.map(|list: Vec<f64>| list.try_into()) else {
                        return Err(format!(
                            "`{key}` needs three numbers from -180 to 180, as in [10, 0, 0]: \
                             degrees about the body's left, up and forward axes"
                        ));
                    };
                    offsets.parts.insert(part.key(), three);
                }
                _ => {
                    let parts = BodyPart::all().filter(|&part| part != BodyPart::Root);
                    let keys: Vec<String> = parts.map(BodyPart::key).collect();
                    let keys = keys.iter().map(String::as_str);
                    let near = nearest(key, keys).unwrap_or_default();
                    return Err(format!(
                        "`{key}` is no pose offset; give `arm-spacing`, `leg-spacing` or a body part \
                         such as `{near}`"
                    ));
                }
            }
        }
        Ok(offsets)
    }
}

impl PoseOffsets {
    pub fn add_to(&self, transfer: &mut Transfer) {
        let about = |axis, degrees: f64| DQuat::from_axis_angle(axis, degrees.to_radians());
        for side in Side::BOTH {
            // The foot turns back, so that it stays flat.
            let spacings = [
                (Limb::UpperArm, self.arm_spacing),
                (Limb::UpperLeg, self.leg_spacing),
                (Limb::Foot, -self.leg_spacing),
            ];
            for (limb, degrees) in spacings {
                transfer
                    .add_offset(BodyPart::Limb(side, limb), about(DVec3::Z, side.sign() * degrees));
            }
        }
        for part in BodyPart::all() {
            if let Some(&[x, y, z]) = self.parts.get(&part.key()) {
                transfer
                    .add_offset(part, about(DVec3::Z, z) * about(DVec3::Y, y) * about(DVec3::X, x));
            }
        }
    }
}
