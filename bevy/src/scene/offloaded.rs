//! What the rest of the plugin sees of a character that is posed on the GPU.

use std::cell::RefCell;

use bevy::prelude::*;
use bytemuck::TransparentWrapper;

use crate::control::components::{Machine, Modifiers, Player, Pose};
use crate::convert::runtime_transform;

/// The runtime's marker. A character has it while it asks for the GPU, and its scene can do without a pose.
#[derive(Component, TransparentWrapper)]
#[repr(transparent)]
pub(crate) struct Offloaded(pub animbake::OnGpu);

/// A copy of what such a character's pose follows from, as the last step left that.
///
/// Ray casts and `Feet` compute from it. If they read the player itself, no system could use them and play a clip.
#[derive(Component)]
pub(crate) struct PoseSource {
    player: animbake::Player,
    modifiers: Option<(animbake::Modifiers, animbake::Transform)>,
}

type Spare = Option<animbake::Pose>;

impl PoseSource {
    #[cfg(feature = "gpu")]
    pub fn new(player: &Player) -> Self {
        Self { player: player.0.clone(), modifiers: None }
    }

    /// `pose` or, if that is empty, `spare` as the GPU shows it.
    pub fn whole<'a>(&self, pose: &'a Pose, spare: &'a mut Spare) -> &'a animbake::Pose {
        let modifiers = self.modifiers.as_ref().map(|(modifiers, place)| (modifiers, place));
        computed(pose, spare, |spare| spare.show(pose, &self.player, modifiers))
    }

    /// The same, as its clips leave it.
    pub fn before_modifiers<'a>(&self, pose: &'a Pose, spare: &'a mut Spare) -> &'a animbake::Pose {
        computed(pose, spare, |spare| spare.sample_like(pose, &self.player))
    }

    /// The same, where only its morph weights count.
    pub fn weights<'a>(&self, pose: &'a Pose, spare: &'a mut Spare) -> &'a animbake::Pose {
        computed(pose, spare, |spare| spare.sample_floats_like(pose, &self.player))
    }
}

fn computed<'a>(
    pose: &'a Pose,
    spare: &'a mut Spare,
    compute: impl FnOnce(&mut animbake::Pose),
) -> &'a animbake::Pose {
    if !pose.is_empty() {
        return pose;
    }
    let spare = spare.get_or_insert_with(|| animbake::Pose::new(&pose.rig()));
    compute(spare);
    spare
}

type Modifying = (Option<&'static Machine>, Option<&'static Modifiers>);

/// A matched character is on the GPU only while its feet are all that modify it.
fn on_gpu<'a>(
    machine: Option<&'a Machine>,
    own: Option<&'a Modifiers>,
) -> Option<&'a animbake::Modifiers> {
    machine.and_then(|machine| machine.feet()).or(own.map(|own| &own.0))
}

pub(crate) fn copy_sources(
    mut characters: Query<(&mut PoseSource, &Player, Modifying, Option<&Transform>)>,
) {
    for (source, player, (machine, modifiers), place) in &mut characters {
        let source = source.into_inner();
        source.player.clone_from(player);
        let Some(modifiers) = on_gpu(machine, modifiers) else {
            source.modifiers = None;
            continue;
        };
        let (copy, own_place) = source.modifiers.get_or_insert_default();
        copy.clone_from(modifiers);
        *own_place = place.map(runtime_transform).unwrap_or_default();
    }
}

/// A node's model-space matrix as it is now, for those who have the whole world but not the animator.
pub(crate) fn node_matrix(character: EntityRef, node: usize) -> Option<animbake::Matrix> {
    thread_local!(static SPARE: RefCell<Spare> = RefCell::default());
    let (pose, player) = (character.get::<Pose>()?, character.get::<Player>()?);
    let place = character.get().map(runtime_transform).unwrap_or_default();
    let modifiers = on_gpu(character.get(), character.get()).map(|own| (own, &place));
    SPARE.with_borrow_mut(|spare| {
        computed(pose, spare, |spare| spare.show(pose, player, modifiers)).model_matrix(node)
    })
}
