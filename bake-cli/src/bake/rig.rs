//! The rig that is baked: the source's, less the nodes that are stripped.

use animbake::{Matrix, Transform, write};
use glam::DAffine3;

use super::names::Names;
use super::pose::{self, Pose, Value};
use super::{Measure, Settings};
use crate::Error;
use crate::error::refuse;
use crate::import::{self, Scene, Target, limits};

/// All the nodes of the source, and how their tracks are numbered.
pub struct SourceRig {
    pub names: Vec<String>,
    pub parents: Vec<Option<usize>>,
    pub rest: Pose,
    /// The track of each node's first morph weight, then of each named track's first component.
    first_floats: Vec<usize>,
}

impl SourceRig {
    fn new(scene: &Scene, names: Vec<String>) -> Self {
        let mut rest: Pose = scene.nodes.iter().flat_map(|n| pose::values_of(n.rest)).collect();
        let morphs = scene.nodes.iter().map(|node| &node.morph_rest);
        let mut first_floats = Vec::new();
        for floats in morphs.chain(scene.tracks.iter().map(|track| &track.rest)) {
            first_floats.push(rest.len());
            rest.extend(floats.iter().map(|&float| [float, 0.0, 0.0, 0.0]));
        }
        first_floats.push(rest.len());
        Self { names, parents: scene.nodes.iter().map(|n| n.parent).collect(), rest, first_floats }
    }

    pub fn track(&self, target: Target) -> usize {
        match target {
            Target::Node { node, part } => 3 * node + part as usize,
            Target::Weight { node, morph } => self.first_floats[node] + morph,
            Target::Named { track, component } => {
                self.first_floats[self.names.len() + track] + component
            }
        }
    }

    /// The descendants of `node`, which come straight after it.
    pub fn below(&self, node: usize) -> impl Iterator<Item = usize> {
        (node + 1..self.parents.len()).take_while(move |&own| self.parents[own] >= Some(node))
    }

    pub fn node_names(&self) -> Names<'_> {
        Names { kind: "node", all: self.names.iter().map(String::as_str).collect() }
    }
}

pub struct Rig {
    pub source: SourceRig,
    pub stored: write::Rig,
    /// Each node's place among the source's.
    pub kept: Vec<usize>,
    pub parents: Vec<Option<usize>>,
    /// Each track's place among the source's.
    pub tracks: Vec<usize>,
    /// The nodes whose parents were stripped.
    pub orphans: Vec<usize>,
    pub rest: Pose,
    pub measure: Measure,
    /// Each source node's place in this rig.
    places: Vec<Option<usize>>,
}

impl Rig {
    pub fn new(scene: &Scene, settings: &Settings) -> Result<Self, Error> {
        let written = Names { kind: "node", all: scene.nodes.iter().map(|n| &*n.name).collect() };
        let source = SourceRig::new(scene, written.renamed(&settings.rename_nodes)?);
        let floats = source.rest.len() - 3 * scene.nodes.len();
        limits::check("float tracks", floats as u64, limits::FLOATS, "export fewer")?;
        let kept = kept_nodes(&source, settings)?;
        let mut places = vec![None; scene.nodes.len()];
        kept.iter().enumerate().for_each(|(place, &node)| places[node] = Some(place));
        let mut nearest_kept: Vec<Option<usize>> = Vec::new();
        for (place, parent) in places.iter().zip(&source.parents) {
            nearest_kept.push(place.or_else(|| nearest_kept[(*parent)?]));
        }

        let floats = |node: &usize| source.first_floats[*node]..source.first_floats[node + 1];
        let tracks = (kept.iter().flat_map(|node| 3 * node..3 * node + 3))
            .chain(kept.iter().flat_map(floats))
            .chain(source.first_floats[scene.nodes.len()]..source.rest.len())
            .collect();
        let orphaned =
            |node: &usize| source.parents[kept[*node]].is_some_and(|p| places[p].is_none());
        let mut rig = Self {
            parents: kept.iter().map(|&node| nearest_kept[source.parents[node]?]).collect(),
            orphans: (0..kept.len()).filter(orphaned).collect(),
            stored: write::Rig::default(),
            rest: Pose::new(),
            measure: Measure::default(),
            source,
            kept,
            tracks,
            places,
        };
        let (mut rest, mut matrices) = (Pose::new(), Vec::new());
        rig.adopt(&rig.source.rest, &mut rest);
        pose::to_model(&rest, &rig.parents, &mut matrices);
        let size = size(&matrices);
        if !size.is_finite()
            || !matrices.iter().all(|m| m.rows.as_flattened().iter().all(|n| n.is_finite()))
        {
            refuse!(
                "the rest pose overflows 32-bit floats; check the nodes' scales and translations"
            );
        }
        (rig.rest, rig.measure) = (rest, Measure::new(size, &matrices));
        rig.stored = rig.store(scene, size, &nearest_kept);
        Ok(rig)
    }

    pub fn name(&self, node: usize) -> &str {
        &self.source.names[self.kept[node]]
    }

    pub fn node_names(&self) -> Names<'_> {
        Names { kind: "node", all: (0..self.kept.len()).map(|node| self.name(node)).collect() }
    }

    /// The stripped source nodes between `node` and its parent in this rig, nearest first.
    pub fn stripped_above(&self, node: usize) -> impl Iterator<Item = usize> {
        let parents = &self.source.parents;
        std::iter::successors(parents[self.kept[node]], |&above| parents[above])
            .take_while(|&above| self.places[above].is_none())
    }

    /// Replaces `pose` with the pose of this rig that puts each node where `source` does.
    pub fn adopt(&self, source: &[Value], pose: &mut Pose) {
        pose.clear();
        pose.extend(self.tracks.iter().map(|&track| source[track]));
        for &node in &self.orphans {
            let above = self.stripped_above(node).map(|above| pose::node(source, above));
            let local = above.fold(pose::node(pose, node), |below, above| combine(above, below));
            pose[3 * node..][..3].copy_from_slice(&local);
        }
    }

    fn store(&self, scene: &Scene, size: f32, nearest_kept: &[Option<usize>]) -> write::Rig {
        let mut stored = write::Rig { size, tracks: scene.tracks.clone(), ..Default::default() };
        for (node, original) in self.kept.iter().map(|&node| &scene.nodes[node]).enumerate() {
            let [[tx, ty, tz, _], [x, y, z, w], [sx, sy, sz, _]] = pose::node(&self.rest, node);
            stored.nodes.push(write::Node {
                name: self.name(node).to_owned(),
                parent: self.parents[node].map_or(write::NO_PARENT, |parent| parent as u32),
                source: original.source as u32,
                rest: [tx, ty, tz, x, y, z, w, sx, sy, sz],
            });
            if !original.morph_rest.is_empty() {
                let (names, rest) = (original.morph_names.clone(), original.morph_rest.clone());
                stored.morphs.push(write::Morphs { node: node as u32, names, rest });
            }
        }
        stored.skins = scene.skins.clone();
        for skin in &mut stored.skins {
            for (joint, bind) in skin.joints.iter_mut().zip(&mut skin.inverse_binds) {
                // Meshes index joints by position, so a stripped one stays, fixed to another node.
                let (original, stand_in) = (*joint as usize, nearest_kept[*joint as usize]);
                let stand_in = stand_in.unwrap_or(0);
                if self.places[original].is_none() {
                    let offset = self.rest_offset(self.kept[stand_in], original);
                    *bind = pose::product(&offset, &Matrix { rows: *bind }).rows;
                }
                *joint = stand_in as u32;
            }
        }
        stored
    }

    /// The rest matrix of source node `to`, in the space of source node `from`.
    fn rest_offset(&self, from: usize, to: usize) -> Matrix {
        let model = |node| pose::model_affine(&self.source.rest, &self.source.parents, Some(node));
        let offset = Some(model(from).inverse() * model(to)).filter(DAffine3::is_finite);
        let columns = offset.unwrap_or_default().to_cols_array_2d();
        Matrix { rows: [0, 1, 2].map(|row| columns.map(|column| column[row] as f32)) }
    }
}

fn kept_nodes(source: &SourceRig, settings: &Settings) -> Result<Vec<usize>, Error> {
    let names = source.node_names();
    let (keep, strip) = (names.chosen_by(&settings.keep)?, names.chosen_by(&settings.strip)?);
    let only_keep = settings.strip.is_empty() && !settings.keep.is_empty();
    let kept: Vec<_> = (0..keep.len()).filter(|&n| keep[n] || !(only_keep || strip[n])).collect();
    if let ([], [pattern, ..]) = (&kept[..], &settings.strip[..]) {
        let message = "`strip` removes every node; name some in `keep`";
        return Err(Error::new(crate::ErrorKind::Input, message).about(pattern));
    }
    Ok(kept)
}

/// Whether a scale is the same along each axis, but for an exporter's roundings.
pub fn is_uniform([x, y, z, _]: Value) -> bool {
    (x - y).abs().max((x - z).abs()) <= 1e-5 * x.abs()
}

/// One transform for `below`, then `above`. Shear, which none can hold, is dropped.
fn combine(above: [Value; 3], below: [Value; 3]) -> [Value; 3] {
    if !is_uniform(above[2]) {
        return pose::values_of(import::decompose(pose::affine(above) * pose::affine(below)));
    }
    let translation = pose::affine(above).transform_point3(pose::vector(below[0]));
    pose::values_of(Transform::new(
        translation.to_array().map(|c| c as f32),
        import::unit(pose::turn(above[1], below[1])),
        [0, 1, 2].map(|axis| above[2][axis] * below[2][axis]),
    ))
}

/// The diagonal of the box round the origins, or 1 where that is next to nothing.
fn size(matrices: &[Matrix]) -> f32 {
    let extent = |axis: usize| {
        let along = matrices.iter().map(|matrix| f64::from(matrix.rows[axis][3]));
        along.clone().reduce(f64::max).unwrap_or(0.0) - along.reduce(f64::min).unwrap_or(0.0)
    };
    let diagonal = glam::DVec3::from_array([0, 1, 2].map(extent)).length();
    if diagonal < 1e-3 { 1.0 } else { diagonal as f32 }
}
