//! `animbake inspect`.

use std::fmt;
use std::path::PathBuf;

use animbake::{Library, Marker, Rig, Time};
use serde::Serialize;

use super::graph_summary::GraphSummary;
use super::{Output, input};
use crate::Error;
use crate::bake::{Millimetres, Rate};
use crate::import::Importer;
use crate::retarget::{BoneMap, Summary};
use crate::table::{count, printable, section};

/// List a file's nodes, skins, tracks, clips, graphs and body parts
#[derive(clap::Args)]
pub struct Args {
    /// A blob, or a glTF, FBX or BVH file
    input: PathBuf,
    /// Show the body parts as this bone map gives them
    #[arg(long, value_name = "FILE")]
    bone_map: Option<PathBuf>,
}

/// Nodes go by their index in the source, as in `sample`.
#[derive(Serialize)]
struct Contents {
    bytes: usize,
    size: f32,
    nodes: Vec<Node>,
    skins: Vec<Skin>,
    tracks: Vec<Track>,
    clips: Vec<Clip>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    spring_chains: Vec<SpringChain>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    graphs: Vec<GraphSummary>,
    /// Left out for a rig in which no limb was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    humanoid: Option<Summary>,
}

#[derive(Serialize)]
struct Node {
    node: usize,
    name: String,
    parent: Option<usize>,
    morph_targets: Vec<String>,
    #[serde(skip)]
    depth: usize,
}

#[derive(Serialize)]
struct Skin {
    joints: Vec<usize>,
}

#[derive(Serialize)]
struct SpringChain {
    name: String,
    bones: usize,
    colliders: usize,
}

#[derive(Serialize)]
struct Track {
    name: String,
    components: usize,
}

#[derive(Serialize)]
struct Clip {
    index: usize,
    name: String,
    duration: f64,
    fps: f64,
    frames: usize,
    bytes: usize,
    tolerance: f32,
    error: f32,
    #[serde(rename = "loop")]
    looping: bool,
    additive: bool,
    events: Vec<Mark>,
    sync_markers: Vec<Mark>,
    root_motion: Option<RootMotion>,
    /// In the rig's units a second.
    ground_speed: f32,
}

#[derive(Serialize)]
struct Mark {
    name: String,
    time: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<f64>,
    #[serde(skip_serializing_if = "String::is_empty")]
    payload: String,
}

#[derive(Serialize)]
struct RootMotion {
    node: String,
    axes: Vec<&'static str>,
    /// Over the whole clip.
    translation: [f32; 3],
    yaw: f32,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    let bone_map =
        BoneMap::read(&mut Importer::new(&[], &mut Vec::new()), args.bone_map.as_deref())?;
    let (body, library) = match input::read_source(&args.input)? {
        Some(scene) => {
            (Summary::of_scene(&scene, &bone_map)?, input::bake(&args.input, scene, Rate::Auto)?)
        }
        None => {
            let library = Library::open(&args.input)?;
            let clips: Vec<_> = library.clips().collect();
            (Summary::of_rig(&library.rig(), &Vec::from_iter(&clips), &bone_map)?, library)
        }
    };
    let rig = library.rig();
    let joints = |skin| rig.joints(skin).map(|node| rig.source_index(node)).collect();
    let spring_chains = library.springs().chains.iter().map(|chain| SpringChain {
        name: rig.name(chain.bones[0].node as usize).into(),
        bones: chain.bones.len(),
        colliders: chain.colliders.len(),
    });
    out.print(&Contents {
        bytes: library.as_bytes().len(),
        size: rig.size(),
        nodes: nodes(&rig),
        skins: (0..rig.skin_count()).map(|skin| Skin { joints: joints(skin) }).collect(),
        tracks: rig
            .tracks()
            .map(|(name, components)| Track { name: name.into(), components })
            .collect(),
        clips: library.clips().map(|each| clip(&each)).collect(),
        spring_chains: spring_chains.collect(),
        graphs: library.stored_graphs().iter().map(|graph| GraphSummary::of(graph)).collect(),
        humanoid: Some(body).filter(|body| body.parts.iter().any(|it| it.part.contains('-'))),
    })
}

fn nodes(rig: &Rig) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    for node in 0..rig.node_count() {
        nodes.push(Node {
            node: rig.source_index(node),
            name: rig.name(node).into(),
            parent: rig.parent(node).map(|parent| rig.source_index(parent)),
            morph_targets: rig.morph_targets(node).map(String::from).collect(),
            depth: rig.parent(node).map_or(0, |parent| nodes[parent].depth + 1),
        });
    }
    nodes
}

fn clip(clip: &animbake::Clip) -> Clip {
    let mark = |marker: &Marker| Mark {
        name: marker.name().into(),
        time: marker.time().as_secs(),
        end: marker.end().map(Time::as_secs),
        payload: marker.payload().into(),
    };
    let root_motion = clip.root_motion_source().map(|(node, taken)| {
        let whole = clip.root_motion(clip.duration());
        let axes = ["x", "y", "z", "yaw"].into_iter().zip(taken).filter(|axis| axis.1);
        let (node, axes) = (clip.rig().name(node).into(), axes.map(|axis| axis.0).collect());
        RootMotion { node, axes, translation: whole.translation, yaw: whole.yaw }
    });
    Clip {
        index: clip.index(),
        name: clip.name().into(),
        duration: clip.duration().as_secs(),
        fps: clip.fps(),
        frames: clip.frame_count(),
        bytes: clip.stored_bytes(),
        tolerance: clip.tolerance(),
        error: clip.error(),
        looping: clip.is_looping(),
        additive: clip.is_additive(),
        events: clip.events().iter().map(mark).collect(),
        sync_markers: clip.sync_markers().iter().map(mark).collect(),
        root_motion,
        ground_speed: clip.ground_speed(),
    }
}

impl Clip {
    fn row(&self) -> [String; 10] {
        let kinds = [("loop", self.looping), ("additive", self.additive)];
        let kinds: Vec<&str> = kinds.into_iter().filter(|kind| kind.1).map(|kind| kind.0).collect();
        [
            self.index.to_string(),
            printable(&self.name),
            format!("{:.3}", self.duration),
            self.fps.to_string(),
            self.frames.to_string(),
            self.bytes.to_string(),
            Millimetres(self.tolerance).to_string(),
            Millimetres(self.error).to_string(),
            if self.ground_speed > 0.0 {
                format!("{:.2} m/s", self.ground_speed)
            } else {
                String::new()
            },
            kinds.join(", "),
        ]
    }

    fn mark_rows(&self) -> impl Iterator<Item = [String; 6]> {
        let events = self.events.iter().map(|mark| ("event", mark));
        events.chain(self.sync_markers.iter().map(|mark| ("sync", mark))).map(|(kind, mark)| {
            let [clip, name, payload] =
                [&self.name, &mark.name, &mark.payload].map(|t| printable(t));
            let end = mark.end.map(|end| format!("{end:.3}")).unwrap_or_default();
            [clip, kind.into(), name, format!("{:.3}", mark.time), end, payload]
        })
    }

    fn root_motion_row(&self) -> Option<[String; 5]> {
        let RootMotion { node, axes, translation: [x, y, z], yaw } = self.root_motion.as_ref()?;
        let (moves, turns) = (format!("{x:.3} {y:.3} {z:.3}"), format!("{:.1}°", yaw.to_degrees()));
        Some([printable(&self.name), printable(node), axes.join(" "), moves, turns])
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bytes, size, nodes, skins, tracks, clips, spring_chains, graphs, humanoid } =
            self;
        let [node_count, clip_count] = [count(nodes.len(), "node"), count(clips.len(), "clip")];
        writeln!(f, "{bytes} bytes: {node_count}, {size:.3} m across, {clip_count}")?;
        let node = |node: &Node| {
            let name = "  ".repeat(node.depth.min(32)) + &printable(&node.name);
            [node.node.to_string(), name, printable(&node.morph_targets.join(", "))]
        };
        section(f, [">node", "name", "morph targets"], nodes.iter().map(node))?;
        let skin =
            |(index, skin): (usize, &Skin)| [index, skin.joints.len()].map(|n| n.to_string());
        section(f, [">skin", ">joints"], skins.iter().enumerate().map(skin))?;
        let track = |track: &Track| [printable(&track.name), track.components.to_string()];
        section(f, ["track", ">components"], tracks.iter().map(track))?;
        let chain = |own: &SpringChain| {
            [printable(&own.name), own.bones.to_string(), own.colliders.to_string()]
        };
        section(f, ["spring chain", ">bones", ">colliders"], spring_chains.iter().map(chain))?;
        let heads = [
            ">clip",
            "name",
            ">seconds",
            ">fps",
            ">frames",
            ">bytes",
            ">tolerance",
            ">error",
            ">speed",
            "kind",
        ];
        section(f, heads, clips.iter().map(Clip::row))?;
        let heads = ["clip", "mark", "name", ">time", ">end", "payload"];
        section(f, heads, clips.iter().flat_map(Clip::mark_rows))?;
        let heads = ["clip", "root motion of", "axes", ">moves", ">turns"];
        section(f, heads, clips.iter().filter_map(Clip::root_motion_row))?;
        graphs.iter().try_for_each(|graph| write!(f, "{graph}"))?;
        let Some(Summary { parts, missing, .. }) = humanoid else { return Ok(()) };
        let found = parts.iter().map(|it| [it.part.clone(), printable(&it.nodes.join(", "))]);
        let missing = missing.iter().map(|part| [part.clone(), "(not found)".into()]);
        section(f, ["body part", "nodes"], found.chain(missing))
    }
}
