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
    modifiers: [Option<animbake::Modifiers>; 2],
    place: animbake::Transform,
}

type Spare = Option<animbake::Pose>;

impl PoseSource {
    #[cfg(feature = "gpu")]
    pub fn new(player: &Player) -> Self {
        Self { player: player.0.clone(), modifiers: default(), place: default() }
    }

    /// `pose` or, if that is empty, `spare` as the GPU shows it.
    pub fn whole<'a>(&self, pose: &'a Pose, spare: &'a mut Spare) -> &'a animbake::Pose {
        let modifiers = self.modifiers.each_ref().map(Option::as_ref);
        computed(pose, spare, |spare| spare.show(pose, &self.player, modifiers, &self.place))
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

/// The lock on a matched character's feet comes before its own modifiers.
fn in_order<'a>(
    machine: Option<&'a Machine>,
    own: Option<&'a Modifiers>,
) -> [Option<&'a animbake::Modifiers>; 2] {
    [machine.and_then(|machine| machine.feet()), own.map(|own| &own.0)]
}

pub(crate) fn copy_sources(
    mut characters: Query<(&mut PoseSource, &Player, Modifying, Option<&Transform>)>,
) {
    for (source, player, (machine, modifiers), place) in &mut characters {
        let source = source.into_inner();
        source.player.clone_from(player);
        for (copy, modifiers) in source.modifiers.iter_mut().zip(in_order(machine, modifiers)) {
            match modifiers {
                Some(modifiers) => copy.get_or_insert_default().clone_from(modifiers),
                None => *copy = None,
            }
        }
        source.place = place.map(runtime_transform).unwrap_or_default();
    }
}

/// A node's model-space matrix as it is now, for those who have the whole world but not the animator.
pub(crate) fn node_matrix(character: EntityRef, node: usize) -> Option<animbake::Matrix> {
    thread_local!(static SPARE: RefCell<Spare> = RefCell::default());
    let (pose, player) = (character.get::<Pose>()?, character.get::<Player>()?);
    let place = character.get().map(runtime_transform).unwrap_or_default();
    let modifiers = in_order(character.get(), character.get());
    SPARE.with_borrow_mut(|spare| {
        computed(pose, spare, |spare| spare.show(pose, player, modifiers, &place))
            .model_matrix(node)
    })
}
