//! Computes on the CPU what the GPU shows of one character.

use crate::asset::BlockSet;
use crate::math::Transform;
use crate::modify::{Modifiers, Posed};
use crate::player::Player;
use crate::pose::{Pose, Stage};
use crate::sampler::SCRATCH;

/// All that a character's picture follows from.
#[derive(Clone, Copy)]
pub(crate) struct Drawn<'a> {
    pub pose: &'a Pose,
    pub player: Option<&'a Player>,
    /// The lock on a matched character's feet, and its own.
    pub modifiers: [Option<&'a Modifiers>; 2],
    /// Its entity's transform.
    pub place: &'a Transform,
}

impl Drawn<'_> {
    /// Its own pose, or else `spare` as that would be.
    pub fn pose<'a>(&'a self, spare: &'a mut Option<Pose>) -> &'a Pose {
        let Some(player) = self.player.filter(|_| self.pose.lacks_numbers()) else {
            return self.pose;
        };
        let spare = spare.get_or_insert_with(|| Pose::new(&self.pose.rig));
        spare.show(self.pose, player, self.modifiers, self.place);
        spare
    }
}

/// For `bevy_animbake` alone, and outside the compatibility promise.
#[doc(hidden)]
impl Pose {
    /// Becomes what the GPU shows for the character that has the `empty` pose, `player`, `modifiers` in their
    /// order, and the transform `place`.
    pub fn show(
        &mut self,
        empty: &Self,
        player: &Player,
        modifiers: [Option<&Modifiers>; 2],
        place: &Transform,
    ) {
        self.sample_like(empty, player);
        for modifiers in modifiers.into_iter().flatten() {
            self.modify_as_gpu(modifiers, place);
        }
    }

    /// The first half of [`show`](Self::show), which stops short of the modifiers.
    pub fn sample_like(&mut self, empty: &Self, player: &Player) {
        self.sample_blocks(empty, player, BlockSet::ALL);
    }

    /// The same for its morph weights and named tracks alone.
    pub fn sample_floats_like(&mut self, empty: &Self, player: &Player) {
        let layout = empty.rig.layout();
        self.sample_blocks(
            empty,
            player,
            BlockSet::of_quads(layout.float_cell(0) / 4..layout.quads()),
        );
    }

    fn sample_blocks(&mut self, empty: &Self, player: &Player, blocks: BlockSet) {
        self.take_settings(empty);
        self.stage = Stage::Sampled;
        if *player.own_rig() != self.rig {
            return self.locals.reset(&self.rig);
        }
        SCRATCH.with_borrow_mut(|(evaluator, chain)| {
            chain.sample(evaluator, player, self.detail.as_ref(), blocks);
            self.locals.copy_from(&chain.locals);
        });
    }
}

impl Pose {
    pub(crate) fn modify_as_gpu(&mut self, modifiers: &Modifiers, place: &Transform) {
        let place = modifiers.aim_from(|| place.turned(self.is_turned));
        let characters = [(&mut self.locals, &place)].into_iter().collect();
        let posed = &mut Posed { rig: &self.rig, detail: self.detail.as_ref(), characters };
        modifiers.preview_gpu(Default::default(), posed);
        self.stage = Stage::Modified;
    }

    /// Takes the rig and the detail of `other`, and has room for its numbers.
    pub(crate) fn take_settings(&mut self, other: &Self) {
        if self.rig != other.rig || self.is_empty() {
            *self = Self::new(&other.rig);
        }
        self.detail.clone_from(&other.detail);
        self.is_turned = other.is_turned;
        self.is_blank = false;
        self.note_edit();
    }
}
