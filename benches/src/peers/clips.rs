//! Props, crowds, blends and seeks, beside bevy_animation.

use std::path::Path;

use animbake::{Clip, Library, Pose, Transform};
use anyhow::{Context, Result, ensure};
use bevy_math::{Quat, Vec3};
use bevy_transform::components::GlobalTransform;

use super::bevy_clips;
use super::bevy_scene::BevyScene;
use crate::table::{print_row, thousands};
use crate::timing::{in_turn, timed};
use crate::workload::Scene;

const PEER: &str = "bevy_animation 0.19";

/// Each clip is at the rate of its own keys, since Bevy plays those.
fn bake(source: &Path) -> Result<Library> {
    Ok(Library::from_bytes(animbake_cli::Bake::new(source).auto_fps().to_bytes()?)?)
}

/// Fewer for larger scenes, of which Bevy takes up to a second a frame.
fn rounds(units: usize) -> usize {
    (2_000_000 / units).clamp(3, 30)
}

pub fn props(path: &Path, clip: &str, counts: &[usize]) -> Result<()> {
    let clip = bake(path)?.clip(clip)?;
    let rig = clip.rig();
    let source = bevy_clips::read(path, std::slice::from_ref(&clip))?;
    let moves = |&node: &usize| clip.animates(node)[..3].contains(&true);
    let node = (0..rig.node_count()).find(moves).context("the prop's clip moves no node")?;
    for &count in counts {
        let scenes = (Scene::props(&clip, count), BevyScene::props(&rig, &source, node, count));
        let compare = |ours: &Scene, theirs: &BevyScene| {
            let theirs = theirs.nodes::<bevy_transform::components::Transform>();
            let mut gaps = Vec::new();
            for (&entity, theirs) in ours.entities.iter().zip(theirs) {
                let ours = *ours.world.get::<&Transform>(entity)?;
                let place = |point: Vec3| {
                    Quat::from_array(ours.rotation) * (point * Vec3::from(ours.scale))
                        + Vec3::from(ours.translation)
                };
                gaps.push(gap(&clip, place, |point| theirs.transform_point(point)));
            }
            Ok(gaps)
        };
        let workload = Workload {
            name: format!("props, {}", thousands(count)),
            units: count,
            clips: std::slice::from_ref(&clip),
        };
        workload.run(scenes, (Scene::step, BevyScene::step), compare)?;
    }
    Ok(())
}

pub fn characters(path: &Path, names: [&str; 2], counts: &[usize]) -> Result<()> {
    let library = bake(path)?;
    let rig = library.rig();
    let both = [library.clip(names[0])?, library.clip(names[1])?];
    let file = path.file_stem().unwrap_or_default().display();
    for kind in ["crowd", "blend", "seek"] {
        let clips = if kind == "blend" { &both[..] } else { &both[..1] };
        let sources = bevy_clips::read(path, clips)?;
        for &count in counts {
            let ours = if kind == "blend" {
                Scene::blend(&both, count)?
            } else {
                Scene::crowd(&both[0], count)
            };
            let steps: Steps = match kind {
                "seek" => (Scene::seek_and_step, BevyScene::seek_and_step),
                _ => (Scene::step, BevyScene::step),
            };
            let compare = |ours: &Scene, theirs: &BevyScene| {
                let (mut theirs, mut gaps) = (theirs.nodes::<GlobalTransform>(), Vec::new());
                for &entity in &ours.entities {
                    for (ours, theirs) in
                        ours.world.get::<&Pose>(entity)?.matrices().iter().zip(&mut theirs)
                    {
                        gaps.push(theirs.translation().distance(ours.translation().into()));
                    }
                }
                Ok(gaps)
            };
            let name =
                format!("{kind}, {} × {file} ({} nodes)", thousands(count), rig.node_count());
            let workload = Workload { name, units: count * rig.node_count(), clips };
            workload.run((ours, BevyScene::crowd(&rig, &sources, count)), steps, compare)?;
        }
    }
    Ok(())
}

/// How far apart two transforms put a node's origin, or a point near it on one of its axes.
fn gap(clip: &Clip, ours: impl Fn(Vec3) -> Vec3, theirs: impl Fn(Vec3) -> Vec3) -> f32 {
    let points =
        [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|axis| axis * 0.02 * clip.rig().size());
    points
        .map(|point| ours(point).distance(theirs(point)))
        .into_iter()
        .max_by(f32::total_cmp)
        .unwrap_or(0.0)
}

type Steps = (fn(&mut Scene), fn(&mut BevyScene));

struct Workload<'a> {
    name: String,
    /// Entities, or joints.
    units: usize,
    clips: &'a [Clip],
}

impl Workload<'_> {
    /// `compare` gives the distance between the two sides for each unit.
    fn run(
        &self,
        (mut ours, mut theirs): (Scene, BevyScene),
        (our_step, their_step): Steps,
        compare: impl Fn(&Scene, &BevyScene) -> Result<Vec<f32>>,
    ) -> Result<()> {
        our_step(&mut ours);
        their_step(&mut theirs);
        self.check(&compare(&ours, &theirs)?)?;
        let timings = in_turn(
            rounds(self.units),
            self.units,
            [&mut || timed(|| our_step(&mut ours)), &mut || timed(|| their_step(&mut theirs))],
        );
        self.check(&compare(&ours, &theirs)?)?;
        print_row(&self.name, PEER, timings);
        Ok(())
    }

    fn check(&self, gaps: &[f32]) -> Result<()> {
        // Bevy plays the source curves, so the two may differ by the error that the bake measured.
        let allowed =
            self.clips.iter().map(Clip::error).sum::<f32>() + 1e-3 * self.clips[0].rig().size();
        let apart = gaps.iter().filter(|gap| gap.is_nan() || **gap > allowed).count();
        // Bevy's clock is a float, so a few stand on the other side of a loop's seam.
        ensure!(
            gaps.len() == self.units && apart <= self.units / 2000,
            "{}: {apart} of {} differ from {PEER} by more than {allowed}",
            self.name,
            gaps.len(),
        );
        Ok(())
    }
}
