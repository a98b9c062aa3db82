//! Makes named tracks of a VRMA file's expressions and gaze, which it keys on stand-in nodes.

use std::sync::Arc;

use animbake::Time;
use animbake::write::NamedTrack;
use glam::{EulerRot, Quat, Vec4};
use serde_json::Value;

use crate::Error;
use crate::import::{Clip, Curve, Fps, Interpolation, Part, Scene, Target, limits, unit};

/// The rate that the specification suggests.
const USUAL_FPS: Fps = Fps::whole(30);

/// A track, and the part of a node that holds its values.
struct StandIn {
    name: String,
    node: usize,
    part: Part,
    read: fn(Vec4) -> f32,
}

/// `extensions` are the root's, and `places` those of the file's nodes in the scene.
pub fn name_tracks(scene: &mut Scene, extensions: &Value, places: &[usize]) -> Result<(), Error> {
    let stand_ins = stand_ins(&extensions["VRMC_vrm_animation"], places);
    let mut keys = 0;
    for stand_in in &stand_ins {
        let rest = scene.nodes[stand_in.node].rest;
        let rest = match stand_in.part {
            Part::Rotation => Vec4::from_array(rest.rotation),
            _ => Vec4::splat(rest.translation[0]),
        };
        let target = Target::Named { track: scene.tracks.len(), component: 0 };
        let rest = vec![(stand_in.read)(rest)];
        scene.tracks.push(NamedTrack { name: stand_in.name.clone(), rest });
        for clip in &mut scene.clips {
            let Some(curve) = stand_in.curve(clip) else { continue };
            let frame = clip.fps.unwrap_or(USUAL_FPS).interval();
            keys += curve.times.len() as u64
                + (clip.duration - curve.times[0]).ticks() as u64 / frame.ticks() as u64;
            limits::check("keys", keys, limits::MADE_KEYS, "split the file")?;
            clip.curves.push(stand_in.convert(curve, target, frame));
        }
    }
    // A bone may stand in too, and then it still moves.
    let is_used_up = |curve: &Curve| {
        let is_bone = |it: &StandIn| scene.human_bones.values().any(|&bone| bone == it.node);
        stand_ins.iter().any(|it| it.target() == curve.target && !is_bone(it))
    };
    for clip in &mut scene.clips {
        clip.curves.retain(|curve| !is_used_up(curve));
    }
    Ok(())
}

fn stand_ins(extension: &Value, places: &[usize]) -> Vec<StandIn> {
    let stand_in = |name: String, entry: &Value, part, read| {
        let node = *places.get(entry["node"].as_f64()? as usize)?;
        Some(StandIn { name, node, part, read })
    };
    let mut all = Vec::new();
    let groups = ["preset", "custom"].map(|group| extension["expressions"][group].as_object());
    for (name, entry) in groups.into_iter().flatten().flatten() {
        let name = format!("expressions.{name}");
        if all.iter().all(|known: &StandIn| known.name != name) {
            all.extend(stand_in(name, entry, Part::Translation, |at| at.x.clamp(0.0, 1.0)));
        }
    }
    let gaze = &extension["lookAt"];
    all.extend(stand_in("lookAt.yaw".into(), gaze, Part::Rotation, |turn| degrees(turn)[0]));
    all.extend(stand_in("lookAt.pitch".into(), gaze, Part::Rotation, |turn| degrees(turn)[1]));
    all
}

/// About Y and about X, of a rotation that is extrinsic ZXY.
fn degrees(rotation: Vec4) -> [f32; 2] {
    let (yaw, pitch, _) = Quat::from_array(unit(rotation.to_array())).to_euler(EulerRot::YXZ);
    [yaw, pitch].map(f32::to_degrees)
}

impl StandIn {
    fn target(&self) -> Target {
        Target::Node { node: self.node, part: self.part }
    }

    fn curve<'a>(&self, clip: &'a Clip) -> Option<&'a Curve> {
        clip.curves.iter().find(|curve| curve.target == self.target())
    }

    /// Clamping and Euler angles bend a line, so there is a key on each frame where they would.
    fn convert(&self, curve: &Curve, target: Target, frame: Time) -> Curve {
        let mut times = Vec::new();
        let mut numbers = Vec::new();
        for (key, &time) in curve.times.iter().enumerate() {
            times.push(time);
            numbers.push((self.read)(curve.value(key).into()));
            let Some(&next) = curve.times.get(key + 1).filter(|_| self.bends(curve, key)) else {
                continue;
            };
            let frames = std::iter::successors(Some(time + frame), |&at| Some(at + frame));
            for at in frames.take_while(|&at| (next - at) * 2 > frame) {
                times.push(at);
                numbers.push((self.read)(self.between(curve, key, at)));
            }
        }
        let mut converted = Curve::linear(target, Arc::new(times), numbers);
        if curve.interpolation == Interpolation::Step {
            converted.interpolation = Interpolation::Step;
        }
        converted
    }

    fn bends(&self, curve: &Curve, key: usize) -> bool {
        let ends = [key, key + 1].map(|key| curve.value(key));
        let is_clamped = ends.iter().any(|end| !(0.0..=1.0).contains(&end[0]));
        match curve.interpolation {
            Interpolation::Step => false,
            Interpolation::Linear => {
                ends[0] != ends[1] && (self.part == Part::Rotation || is_clamped)
            }
            Interpolation::Cubic => true,
        }
    }

    /// The curve's value at a `time` between `key` and the next, as glTF defines it.
    fn between(&self, curve: &Curve, key: usize, time: Time) -> Vec4 {
        let seconds = (curve.times[key + 1] - curve.times[key]).as_secs() as f32;
        let share = (time - curve.times[key]).as_secs() as f32 / seconds;
        let [from, to] = [key, key + 1].map(|key| Vec4::from(curve.value(key)));
        if curve.interpolation == Interpolation::Cubic {
            let [leaving, arriving] = [2, 3].map(|at| Vec4::from(curve.element(3 * key + at)));
            let bend = (leaving * (1.0 - share) - arriving * share) * share * (1.0 - share);
            from.lerp(to, share * share * (3.0 - 2.0 * share)) + bend * seconds
        } else if self.part == Part::Rotation {
            Quat::from_vec4(from).slerp(Quat::from_vec4(to), share).into()
        } else {
            from.lerp(to, share)
        }
    }
}
