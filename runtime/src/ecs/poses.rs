//! The stage after sampling and motions: IK, and the matrices of poses that were changed.

use hecs::World;

use super::columns::{borrow, column, cut, has};
use super::shares::Rows;
use super::workers::Workers;
use crate::{IkGoal, Matrix, Player, Pose, Skin, Transform};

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

/// About how long a pose takes to bend or to bring up to date.
const NANOSECONDS: usize = 500;

/// `settled` says that each pose with a player was just sampled, and that nothing has run since.
pub(super) fn finish(world: &World, settled: bool, workers: &Workers) {
    for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
        // Looking for edits would draw every pose out of the cache of the thread that wrote it.
        if settled && has::<Player>(archetype) && !has::<Ik>(archetype) {
            continue;
        }
        let Some(mut poses) = borrow::<Pose>(archetype) else { continue };
        let mut iks = borrow::<Ik>(archetype);
        let changed = poses.iter().filter(|pose| iks.is_some() || pose.edited).count();
        if changed == 0 {
            continue;
        }
        let mut transforms = borrow::<Transform>(archetype);
        let mut skins = borrow::<Skin>(archetype);

        let threads = workers.worth(changed * NANOSECONDS);
        let (iks, skins) = (column(&mut iks), column(&mut skins));
        let all = Posed { poses: &mut poses, iks, transforms: column(&mut transforms), skins };
        workers.share_rows(&mut vec![(); threads], all, NANOSECONDS, |(), chunk| chunk.finish());
    }
}

/// Some entities of one archetype. A column that it lacks is empty.
struct Posed<'a> {
    poses: &'a mut [Pose],
    iks: &'a mut [Ik],
    transforms: &'a mut [Transform],
    skins: &'a mut [Skin],
}

impl Posed<'_> {
    fn finish(self) {
        let Self { poses, iks, transforms, skins } = self;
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
    }
}

impl Rows for Posed<'_> {
    fn count(&self) -> usize {
        self.poses.len()
    }

    fn cut(&mut self, count: usize) -> Self {
        Self {
            poses: cut(&mut self.poses, count),
            iks: cut(&mut self.iks, count),
            transforms: cut(&mut self.transforms, count),
            skins: cut(&mut self.skins, count),
        }
    }
}
