//! The component that moves a character to the GPU, and what a step does about it.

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
/// The `feet` of a matched character stand in for its modifiers. One that has both is posed on the CPU.
#[inline(always)]
pub(crate) fn settle(
    pose: &mut Pose,
    skin: Option<&mut Skin>,
    player: Option<&Player>,
    [feet, modifiers]: [Option<&Modifiers>; 2],
    is_step: bool,
) -> bool {
    let needs_pose = pose.is_tweened
        || player.is_none_or(|player| *player.own_rig() != pose.rig)
        || modifiers.is_some_and(|modifiers| modifiers.need_a_pose(&pose.rig))
        || feet.is_some() && modifiers.is_some_and(|modifiers| modifiers.act_on(&pose.rig));
    let modifiers = feet.or(modifiers);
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
    if modifiers.is_some() {
        // The GPU poses it in every frame, so what the CPU solves for it cannot wait for a turn.
        pose.is_overdue |= is_step;
    } else if pose.is_overdue || pose.stage != Stage::Finished {
        pose.is_overdue = false;
        pose.stage = Stage::Finished;
    }
    modifiers.is_some()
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
