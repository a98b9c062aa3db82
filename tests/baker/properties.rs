//! Random rigs and curves, against a direct evaluation of the specification in f64.

use animbake::{Clip, Library, Pose, Time, secs};
use animbake_cli::Bake;
use animbake_fixtures::Gltf;
use animbake_fixtures::Interpolation::{self, Cubic, Linear, Step};
use animbake_tests::seeded;
use glam::{DMat4, DQuat, DVec3, DVec4, Vec4};
use proptest::prelude::*;
use proptest::{collection::vec, option, sample::select};

use crate::support::Folder;

#[derive(Clone, Debug)]
struct Curve {
    interpolation: Interpolation,
    /// The time in milliseconds, then the in-tangent, the value and the out-tangent.
    keys: Vec<(u32, [Vec4; 3])>,
}

#[derive(Clone, Debug)]
struct Node {
    /// How many nodes back its parent is. It is a root if there is none there.
    back: usize,
    rest: [Vec4; 3],
    curves: [Option<Curve>; 3],
}

fn value(part: usize) -> impl Strategy<Value = Vec4> {
    let numbers = [-1f32..1.0, -1.0..1.0, -1.0..1.0, -1.0..1.0].prop_map(Vec4::from_array);
    numbers.prop_map(move |numbers| match part {
        0 => numbers,
        1 => (numbers + 0.01).normalize(),
        _ => (1.0 + numbers / 4.0) * Vec4::new((numbers.w + 0.8).signum(), 1.0, 1.0, 1.0),
    })
}

fn curve(part: usize) -> impl Strategy<Value = Option<Curve>> {
    let key = (150u32..400, [value(0), value(part), value(0)]);
    let curve =
        (select(&[Step, Linear, Cubic]), vec(key, 1..5)).prop_map(|(interpolation, mut keys)| {
            (1..keys.len()).for_each(|key| keys[key].0 += keys[key - 1].0);
            Curve { interpolation, keys }
        });
    option::of(curve)
}

fn rig() -> impl Strategy<Value = Vec<Node>> {
    let node = (1usize..4, [value(0), value(1), value(2)], [curve(0), curve(1), curve(2)]);
    vec(node.prop_map(|(back, rest, curves)| Node { back, rest, curves }), 1..14)
}

impl Curve {
    fn at(&self, time: f64, rotation: bool) -> DVec4 {
        let key = |index: usize| {
            let (milliseconds, parts) = self.keys[index];
            (f64::from(milliseconds) / 1000.0, parts.map(|part| part.as_dvec4()))
        };
        let next = (0..self.keys.len()).find(|&index| key(index).0 > time);
        let Some(next @ 1..) = next else { return key(next.unwrap_or(self.keys.len() - 1)).1[1] };
        let ((start, [_, a, leaving]), (end, [arriving, b, _])) = (key(next - 1), key(next));
        let (span, t) = (end - start, (time - start) / (end - start));
        match self.interpolation {
            Step => a,
            Linear if rotation => {
                let (angle, sign) = (a.dot(b).abs().acos(), a.dot(b).signum());
                (a * (angle * (1.0 - t)).sin() + sign * b * (angle * t).sin()) / angle.sin()
            }
            Linear => a * (1.0 - t) + b * t,
            Cubic => {
                let (t2, t3) = (t * t, t * t * t);
                (2.0 * t3 - 3.0 * t2 + 1.0) * a
                    + span * (t3 - 2.0 * t2 + t) * leaving
                    + (-2.0 * t3 + 3.0 * t2) * b
                    + span * (t3 - t2) * arriving
            }
        }
    }
}

/// The model-space matrices at `time`, or at rest.
fn evaluate(nodes: &[Node], time: Option<f64>) -> Vec<DMat4> {
    let mut matrices: Vec<DMat4> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let [t, r, s] = [0, 1, 2].map(|part| match node.curves[part].as_ref().zip(time) {
            Some((curve, time)) => curve.at(time, part == 1),
            None => node.rest[part].as_dvec4(),
        });
        let turn = DQuat::from_vec4(r.normalize());
        let local = DMat4::from_scale_rotation_translation(s.truncate(), turn, t.truncate());
        matrices
            .push(index.checked_sub(node.back).map_or(local, |parent| matrices[parent] * local));
    }
    matrices
}

fn gltf(nodes: &[Node]) -> Gltf {
    let mut file = Gltf::new();
    file.clip("clip");
    for (index, Node { back, rest: [t, r, s], curves }) in nodes.iter().enumerate() {
        let node = file.node("").t(t.truncate().into()).r(r.to_array()).s(s.truncate().into());
        if let Some(parent) = index.checked_sub(*back) {
            node.parent(parent);
        }
        for (path, curve) in ["translation", "rotation", "scale"].into_iter().zip(curves) {
            let Some(Curve { interpolation, keys }) = curve else { continue };
            let times: Vec<f32> = keys.iter().map(|key| key.0 as f32 / 1000.0).collect();
            let parts = if *interpolation == Cubic { 0..3 } else { 1..2 };
            let values = keys.iter().flat_map(|key| &key.1[parts.clone()]);
            if path == "rotation" {
                let values: Vec<_> = values.map(Vec4::to_array).collect();
                file.channel("clip", index, path, *interpolation, &times, &values);
            } else {
                let values: Vec<_> = values.map(|value| value.truncate().to_array()).collect();
                file.channel("clip", index, path, *interpolation, &times, &values);
            }
        }
    }
    file
}

fn size(nodes: &[Node]) -> f64 {
    let origins = evaluate(nodes, None).into_iter().map(|matrix| matrix.w_axis.truncate());
    let size =
        origins.clone().reduce(DVec3::max).unwrap().distance(origins.reduce(DVec3::min).unwrap());
    if size < 1e-3 { 1.0 } else { size }
}

/// The greatest displacement of a shell point at any of `times`.
fn error(nodes: &[Node], clip: &Clip, times: impl Iterator<Item = Time>) -> f64 {
    let (rig, rest, shell) = (clip.rig(), evaluate(nodes, None), 0.02 * size(nodes));
    let (mut pose, mut worst) = (Pose::new(&rig), 0f64);
    for time in times {
        pose.sample(clip, time).unwrap();
        let want = evaluate(nodes, Some(time.as_secs()));
        for (node, got) in pose.matrices().iter().enumerate() {
            let (got, node) = (
                DMat4::from_cols_array(&got.to_cols_array().map(f64::from)),
                rig.source_index(node),
            );
            for axis in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let point = axis * shell / rest[node].transform_vector3(axis).length();
                worst = worst
                    .max(got.transform_point3(point).distance(want[node].transform_point3(point)));
            }
        }
    }
    worst
}

fn baked(nodes: &[Node], fps: u32, percent: f64) -> Clip {
    let folder = Folder::with(&gltf(nodes));
    let bake = Bake::new(folder.path("a.glb")).fps(fps).tolerance(&format!("{percent}%"));
    Library::from_bytes(bake.to_bytes().unwrap()).unwrap().clip("clip").unwrap()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn every_frame_is_within_the_tolerance(
        nodes in rig(),
        fps in select(&[11, 24, 30, 60]),
        percent in select(&[0.0, 0.001, 0.01, 1.0]),
    ) {
        let clip = baked(&nodes, fps, percent);
        let error = error(&nodes, &clip, (0..clip.frame_count()).map(|frame| clip.frame_time(frame)));
        let (tolerance, rounding) = (percent / 100.0 * size(&nodes), 1e-5);
        prop_assert!(error <= tolerance + rounding, "{error} is over {tolerance}");
    }

    #[test]
    fn the_reported_error_is_what_a_dense_search_finds(nodes in rig()) {
        let clip = baked(&nodes, 30, 0.01);
        let times = (0..=3 * 1600).map(|step| secs(f64::from(step) / 3000.0).min(clip.duration()));
        let (found, reported) = (error(&nodes, &clip, times), f64::from(clip.error()));
        prop_assert!((found - reported).abs() <= 0.05 * found + 1e-5, "{found}, not {reported}");
    }
}
