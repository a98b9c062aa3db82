//! animbake's side of the workloads that play clips.

use std::path::Path;

use animbake::hecs::{Entity, World};
use animbake::{Animator, BlendSpace, Clip, Library, Player, Pose, Transform, secs};
use anyhow::Result;

use crate::{FRAME, phase};

/// Bakes a glTF file in memory, each clip at the rate of its own keys.
pub fn bake(source: &Path) -> Result<Library> {
    Ok(Library::from_bytes(animbake_cli::Bake::new(source).auto_fps().to_bytes()?)?)
}

/// Entities that loop clips, each from its own phase: `phase(index)` of the way through.
pub struct Scene {
    pub world: World,
    pub animator: Animator,
    /// In order of index.
    pub entities: Vec<Entity>,
    seeks: usize,
}

impl Scene {
    /// Entities that play `clip` into their `Transform`.
    pub fn props(clip: &Clip, count: usize) -> Self {
        Self::of(count, |index| (at_phase(Player::new(clip.looped()), index), Transform::IDENTITY))
    }

    /// Characters that play `clip` to model-space matrices.
    pub fn crowd(clip: &Clip, count: usize) -> Self {
        Self::of(count, |index| {
            (at_phase(Player::new(clip.looped()), index), Pose::new(&clip.rig()))
        })
    }

    /// Characters that blend two clips evenly, in step with each other.
    pub fn blend([first, second]: &[Clip; 2], count: usize) -> Result<Self> {
        let space = BlendSpace::line(0, [(0.0, first.clone()), (1.0, second.clone())])?;
        Ok(Self::of(count, |index| {
            let mut player = Player::new(space.looped());
            player.set_parameter(0, 0.5);
            (at_phase(player, index), Pose::new(&first.rig()))
        }))
    }

    /// Entities with whatever components `entity` gives for each index.
    pub fn of<B: animbake::hecs::DynamicBundle>(
        count: usize,
        mut entity: impl FnMut(usize) -> B,
    ) -> Self {
        let mut world = World::new();
        let entities = (0..count).map(|index| world.spawn(entity(index))).collect();
        Self { world, animator: Animator::new(), entities, seeks: 0 }
    }

    pub fn step(&mut self) {
        self.animator.step(&mut self.world, FRAME);
    }

    /// Sends every player to a new phase, then steps. The phases go on from call to call.
    pub fn seek_and_step(&mut self) {
        for player in self.world.query_mut::<&mut Player>() {
            player
                .seek(secs(player.duration().as_secs() * phase(self.entities.len() + self.seeks)));
            self.seeks += 1;
        }
        self.step();
    }
}

/// `player`, `phase(index)` of the way through its clip.
pub fn at_phase(mut player: Player, index: usize) -> Player {
    player.seek(secs(player.duration().as_secs() * phase(index)));
    player
}
