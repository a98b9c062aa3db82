//! A host of the game's own, on threads of its own.

use std::any::{Any, TypeId};

use animbake::host::{self, ComponentType, Entity, Host, Table, Threads};
use animbake::motion::{Motion, TRANSLATION_X, tween};
use animbake::{Animator, Attachment, BoundNode, Error, Machine, Modifiers, Player, Pose};
use animbake::{Reload, RootMotion, RootWarp, Skin, TimeScale, Transform, secs};

struct Game {
    places: Vec<Transform>,
}

/// It has the three methods that a host needs, and no others.
impl Host for Game {
    fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>)) {
        let mut table = Table::new(self.places.len(), &|row| host::entity(row as u32, 0));
        table.transforms = &mut self.places;
        let _: (&[Player], &[Machine], &[TimeScale]) =
            (table.players, table.machines, table.time_scales);
        let _: (&[RootMotion], &[RootWarp]) = (table.root_motions, table.root_warps);
        let _: (&[Pose], &[Skin], &[Modifiers]) = (table.poses, table.skins, table.modifiers);
        let _: (&[Attachment], &[BoundNode]) = (table.attachments, table.bound_nodes);
        visit(table);
    }

    fn contains(&self, entity: Entity) -> bool {
        (entity.id() as usize) < self.places.len()
    }

    fn component(&mut self, entity: Entity, kind: &ComponentType) -> Option<&mut dyn Any> {
        kind.pick(&mut self.places, entity.id() as usize)
    }
}

struct InTurn;

impl Threads for InTurn {
    fn count(&self) -> usize {
        2
    }

    fn run(&self, times: usize, work: &(dyn Fn() + Sync)) {
        (0..times).for_each(|_| work());
    }
}

#[test]
fn motions_drive_a_host_that_is_no_ecs() -> Result<(), Error> {
    typed! {
        host::entity => fn(u32, u32) -> Entity;
        host::call => fn(fn(&mut Animator<Game>, &mut Game, Option<Entity>)) -> Motion;
        ComponentType::of::<Transform> => fn() -> ComponentType;
        ComponentType::is::<Transform> => fn(&ComponentType) -> bool;
        ComponentType::id => fn(&ComponentType) -> TypeId;
        ComponentType::name => fn(&ComponentType) -> &'static str;
        Reload::host => fn(&mut Reload, &mut Game);
    }
    implement!(Entity => Send + Sync);

    let mut game = Game { places: vec![Transform::IDENTITY; 2] };
    let mut animator = Animator::for_host().on_threads(InTurn);
    animator.play(host::entity(1, 0), tween(TRANSLATION_X).to(8.0, secs(1)))?;
    animator.step(&mut game, secs(0.25));
    assert_eq!(game.places, [Transform::IDENTITY, Transform::at([2.0, 0.0, 0.0])]);
    Ok(())
}
