//! The component that moves a character to the GPU, and what a step does about it.

use crate::math::Transform;
use crate::modify::Modifiers;
use crate::player::Player;
use crate::pose::{Pose, Skin, Stage};

/// Has the crate `animbake-gpu` pose a character, in compute shaders. Add it or remove it at any step.
///
/// The next step [empties](Pose::is_empty) its [`Pose`] and its [`Skin`]. Clocks, events, states, root motion and
/// attachments go on as before. While it has a modifier that the GPU lacks, or the game edits its pose, it is
/// posed on the CPU and uploaded.
///
/// ```
/// # #[cfg(feature = "ecs")] {
/// use animbake::{Animator, OnGpu, Player, Pose, Time, hecs::World};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
/// # let (rig, mut world, mut animator) = (library.rig(), World::new(), Animator::new());
///
/// let extra = world.spawn((Player::new(library.clip("walk")?), Pose::empty(&rig), OnGpu));
/// animator.step(&mut world, Time::hz(60));
/// let hand = animator.node_matrix(&mut world, extra, rig.node("hand_r")?);
/// # assert!(hand.is_some());
/// # }
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OnGpu;

/// Empties or fills the pose of a character that has the marker. It tells whether the pass has more to do for it.
///
/// The CPU solves one list of modifiers at most, so beside a matched character's `feet` the others must remember nothing.
#[inline(always)]
pub(crate) fn settle(
    pose: &mut Pose,
    skin: Option<&mut Skin>,
    player: Option<&Player>,
    [feet, modifiers]: [Option<&Modifiers>; 2],
    place: &Transform,
    is_step: bool,
) -> bool {
    let needs_pose = pose.is_tweened
        || player.is_none_or(|player| *player.own_rig() != pose.rig)
        || modifiers.is_some_and(|modifiers| modifiers.need_a_pose(&pose.rig))
        || feet.is_some() && modifiers.is_some_and(|own| own.count_for_cpu(&pose.rig, place) > 0);
    let has_modifiers = feet.or(modifiers).is_some();
    if needs_pose {
        pose.keep();
        return true;
    }
    let is_released = pose.is_empty() || is_step && release_if_due(pose);
    if !is_released {
        return true;
    }
    if let Some(skin) = skin.filter(|skin| !skin.matrices().is_empty()) {
        skin.release();
    }
    if has_modifiers {
        // The GPU poses it in every frame, so what the CPU solves for it cannot wait for a turn.
        pose.is_overdue |= is_step;
    } else if pose.is_overdue || pose.stage != Stage::Finished {
        pose.is_overdue = false;
        pose.stage = Stage::Finished;
    }
    has_modifiers
}

#[inline(never)]
fn release_if_due(pose: &mut Pose) -> bool {
    if pose.kept_for > 0 {
        pose.kept_for -= 1;
        return false;
    }
    pose.release();
    true
}
