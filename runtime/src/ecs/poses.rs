//! The stage after sampling and motions: IK, and the matrices of poses that were changed.

use hecs::World;

use super::columns::{chunk_size, chunks};
use super::workers::Workers;
use crate::{IkGoal, Matrix, Pose, Skin, Transform};

/// Goals that bend an entity's [`Pose`] each time that it is sampled, in order.
///
/// Targets and poles are in world space if the entity has a `Transform`, and else in model space.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ik {
    /// The goals. Change their targets and weights between steps.
    pub goals: Vec<IkGoal>,
}

impl Ik {
    /// A component of these goals.
    pub fn new(goals: impl IntoIterator<Item = IkGoal>) -> Self {
        Self { goals: goals.into_iter().collect() }
    }
}

pub(super) fn finish(world: &mut World, workers: &Workers) {
    let mut poses = world.query_mut::<(&Pose, Option<&Ik>)>().into_iter();
    if !poses.any(|(pose, ik)| ik.is_some() || pose.edited) {
        return;
    }
    for archetype in world.archetypes() {
        let Some(mut poses) = archetype.get::<&mut Pose>() else { continue };
        let mut iks = archetype.get::<&mut Ik>();
        let changed = poses.iter().filter(|pose| iks.is_some() || pose.edited).count();
        if changed == 0 {
            continue;
        }
        let mut transforms = archetype.get::<&mut Transform>();
        let mut skins = archetype.get::<&mut Skin>();

        let threads = workers.worth(changed * 500);
        let size = chunk_size(poses.len(), threads);
        let (mut iks, mut skins) = (chunks(&mut iks, size), chunks(&mut skins, size));
        let mut transforms = chunks(&mut transforms, size);
        let jobs = poses.chunks_mut(size).map(|poses| (poses, iks(), transforms(), skins()));
        workers.share(&mut vec![(); threads], jobs, |(), (poses, iks, transforms, skins)| {
            for (row, pose) in poses.iter_mut().enumerate() {
                let goals =
                    iks.get(row).filter(|_| std::mem::take(&mut pose.unbent)).map(|ik| &ik.goals);
                if goals.is_none() && !pose.edited {
                    continue;
                }
                let place = transforms.get(row).map_or(Matrix::IDENTITY, Transform::to_matrix);
                goals.into_iter().flatten().for_each(|goal| goal.solve_from(&place, pose));
                pose.update_matrices();
                pose.edited = false;
                skins.get_mut(row).into_iter().for_each(|skin| skin.update(pose));
            }
        });
    }
}
