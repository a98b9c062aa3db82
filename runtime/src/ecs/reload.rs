//! Hot reload for a whole world.

use hecs::World;

use crate::{Machine, Player, Reload};

impl Reload {
    /// Moves over every player and machine in `world`.
    pub fn world(&mut self, world: &mut World) {
        world.query_mut::<&mut Player>().into_iter().for_each(|player| self.player(player));
        world.query_mut::<&mut Machine>().into_iter().for_each(|machine| self.machine(machine));
    }
}
