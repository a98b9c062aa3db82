//! Everything that a command line, a manifest or a build script can ask of a bake.
//!
//! Where a field takes patterns, `*` stands for any text and `?` for any one character. A name or
//! a pattern that matches nothing is an error.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::units::{ClipTime, CycleOffset, Degrees, Height, Speed};
use super::{Factor, Length, Rate};
use crate::import::Fps;
use crate::retarget::{PoseOffsets, ReferencePose};

/// The settings of one asset. Renames come first: every other field uses the new names.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Settings {
    /// More files whose clips are put on the source's rig.
    pub clip_files: Vec<PathBuf>,
    /// Matches the clip files' bodies to the source's, where binding goes by name. `None`
    /// decides file by file.
    pub retarget: Option<bool>,
    /// A file that says which node plays which part of the body.
    pub bone_map: Option<PathBuf>,
    pub reference_pose: Option<ReferencePose>,
    pub pose_offsets: Option<PoseOffsets>,
    pub scale: Option<Factor>,
    /// The source's axis that becomes +Y.
    pub up: Option<Axis>,
    /// Folders that buffers may lie in, besides the source's own and the working directory.
    pub buffer_roots: Vec<PathBuf>,
    /// New names of clips, by their old ones.
    pub rename: BTreeMap<String, String>,
    /// New names of nodes, by their old ones.
    pub rename_nodes: BTreeMap<String, String>,
    /// Patterns of the clips to bake; all of them if empty.
    pub include: Vec<String>,
    /// Patterns of the clips not to bake, whatever else names them.
    pub exclude: Vec<String>,
    /// Patterns of nodes to keep. Without `strip`, all other nodes go.
    pub keep: Vec<String>,
    /// Patterns of nodes to remove, unless `keep` names them.
    pub strip: Vec<String>,
    /// Graph files to store in the blob.
    pub graphs: Vec<PathBuf>,
    /// What holds for every clip, unless `clips` says otherwise.
    pub all_clips: ClipSettings,
    /// Settings by clip name or pattern. A name beats a pattern, and a later pattern an earlier.
    pub clips: Vec<(String, ClipSettings)>,
}

impl Settings {
    /// The graphs, and the files that say how to retarget.
    pub fn side_files(&self) -> impl Iterator<Item = &PathBuf> {
        let poses = self.reference_pose.iter().flat_map(ReferencePose::files);
        self.bone_map.iter().chain(poses).chain(&self.graphs)
    }

    pub fn side_files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let poses = self.reference_pose.iter_mut().flat_map(ReferencePose::files_mut);
        self.bone_map.iter_mut().chain(poses).chain(&mut self.graphs)
    }
}

/// The settings of one clip. What is `None` comes from a wider scope, or is the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ClipSettings {
    pub fps: Option<Rate>,
    pub tolerance: Option<Length>,
    pub max_error: Option<Length>,
    /// The most that a loop may jump from its last pose to its first.
    pub max_seam: Option<Length>,
    /// The rate of times that are given as frames, where the source does not tell it.
    pub source_fps: Option<Fps>,
    /// Makes this a new clip, cut from the named one, which is then baked only if `include` or
    /// `clips` names it.
    pub from: Option<String>,
    /// Where the clip starts on the source's timeline.
    pub start: Option<ClipTime>,
    /// Where the clip ends on the source's timeline.
    pub end: Option<ClipTime>,
    /// Starts the clip at its first key, unless `start` is given. A loop does so by default.
    pub trim: Option<bool>,
    /// Moves and turns the clip so that it starts at the origin, facing as the rig does at rest.
    pub start_at_origin: Option<bool>,
    /// How many times as fast as its source the clip is baked. Below 0, it runs backwards.
    pub speed: Option<Speed>,
    /// Lifts the whole clip.
    pub root_height: Option<Height>,
    /// Turns the whole clip about +Y.
    pub root_heading: Option<Degrees>,
    /// Throws the clip's travel away. `false` leaves a loop's travel in its pose.
    pub in_place: Option<bool>,
    /// Patterns of source clips whose curves are added to this one's.
    pub merge: Option<Vec<String>>,
    /// Exchanges left and right.
    pub mirror: Option<bool>,
    /// Bends the legs of a retargeted clip, so that a planted foot stays planted.
    pub plant_feet: Option<bool>,
    /// Marks the clip as a loop, and reports its seam.
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
    /// Adds one frame that returns to the first pose, if the last differs. Implies `loop`.
    pub close_loop: Option<bool>,
    /// Shares the jump from the last pose to the first among all frames. Implies `loop`.
    pub spread_seam: Option<bool>,
    /// Where in its cycle the baked loop begins. Implies `loop`.
    pub cycle_offset: Option<CycleOffset>,
    pub additive: Option<Additive>,
    /// Added to the events in the glTF's `extras`, and timed from the start of the cut.
    pub events: Option<Vec<Event>>,
    /// Timed from the start of the cut.
    pub sync_markers: Option<Vec<SyncMarker>>,
    /// Nodes whose landings become `footstep` events and sync markers.
    pub foot_contacts: Option<Vec<String>>,
    pub root_motion: Option<RootMotion>,
}

impl ClipSettings {
    pub fn loops(&self) -> bool {
        [self.looping, self.close_loop, self.spread_seam].contains(&Some(true))
            || self.cycle_offset.is_some()
    }

    /// Without what only adds to the poses, or stores them another way.
    pub fn of_poses_alone(&self) -> Self {
        Self {
            in_place: self.in_place.or(self.additive.as_ref().map(|_| false)),
            additive: None,
            events: None,
            sync_markers: None,
            ..self.clone()
        }
    }

    /// These settings, with `wider` filling the gaps.
    pub fn or(&self, wider: &Self) -> Self {
        let (this, wider) = (self.clone(), wider.clone());
        Self {
            fps: this.fps.or(wider.fps),
            tolerance: this.tolerance.or(wider.tolerance),
            max_error: this.max_error.or(wider.max_error),
            max_seam: this.max_seam.or(wider.max_seam),
            source_fps: this.source_fps.or(wider.source_fps),
            from: this.from.or(wider.from),
            start: this.start.or(wider.start),
            end: this.end.or(wider.end),
            trim: this.trim.or(wider.trim),
            start_at_origin: this.start_at_origin.or(wider.start_at_origin),
            speed: this.speed.or(wider.speed),
            root_height: this.root_height.or(wider.root_height),
            root_heading: this.root_heading.or(wider.root_heading),
            in_place: this.in_place.or(wider.in_place),
            merge: this.merge.or(wider.merge),
            mirror: this.mirror.or(wider.mirror),
            plant_feet: this.plant_feet.or(wider.plant_feet),
            looping: this.looping.or(wider.looping),
            close_loop: this.close_loop.or(wider.close_loop),
            spread_seam: this.spread_seam.or(wider.spread_seam),
            cycle_offset: this.cycle_offset.or(wider.cycle_offset),
            additive: this.additive.or(wider.additive),
            events: this.events.or(wider.events),
            sync_markers: this.sync_markers.or(wider.sync_markers),
            foot_contacts: this.foot_contacts.or(wider.foot_contacts),
            root_motion: this.root_motion.or(wider.root_motion),
        }
    }
}

/// The reference pose of an additive clip. With no field set, it is the clip's own first frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Additive {
    /// The clip that holds the reference pose, if it is another one.
    pub clip: Option<String>,
    /// When that clip holds it, if not at its start.
    pub time: Option<ClipTime>,
    /// Takes the rig's rest pose as the reference.
    pub rest: bool,
}

/// A named point on a clip, or a window if it has an `end`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Event {
    pub name: String,
    pub time: ClipTime,
    pub end: Option<ClipTime>,
    #[serde(default)]
    pub payload: String,
}

/// A moment that blended clips keep in phase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct SyncMarker {
    pub name: String,
    pub time: ClipTime,
}

/// Which of a node's model-space motion is taken out of the pose and given to the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct RootMotion {
    pub node: String,
    #[serde(default = "Axis::ground")]
    pub axes: Vec<Axis>,
    /// Also takes the turn about +Y.
    #[serde(default)]
    pub yaw: bool,
}

/// An axis of model space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Axis {
    #[serde(alias = "X")]
    X,
    #[serde(alias = "Y")]
    Y,
    #[serde(alias = "Z")]
    Z,
}

impl std::str::FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match &*text.trim().to_lowercase() {
            "x" => Ok(Self::X),
            "y" => Ok(Self::Y),
            "z" => Ok(Self::Z),
            _ => Err(format!("{text:?} is not an axis; write x, y or z")),
        }
    }
}

impl Axis {
    fn ground() -> Vec<Self> {
        vec![Self::X, Self::Z]
    }
}
