//! A graph file that is saved while the game runs.

use std::sync::Arc;

use animbake::hecs::Entity;
use animbake::*;
use animbake_tests::graphs::bake;
use animbake_tests::{Game, assert_near};

use crate::graphs::{spawn, state};

const FIRST: &str = "
start = 'a'
parameters = { go = false, x = 0 }
states = { a.clip = 'one', b = { clip = 'go', loop = true } }
transitions = [{ from = 'a', to = 'b', when = 'go', fade = 0 }]
";

struct Running {
    game: Game,
    entity: Entity,
    library: Library,
}

impl Running {
    /// A quarter of a second into the state `b`.
    fn new(text: &str) -> Self {
        let library = bake(text);
        let (mut game, entity) = spawn(&library);
        game.get::<Player>(entity).set_flag("go", true).unwrap();
        game.step(0.25);
        Self { game, entity, library }
    }

    fn save(&mut self, text: &str) {
        let old = std::mem::replace(&mut self.library, bake(text));
        Reload::new(&old, &self.library).unwrap().world(&mut self.game.world);
    }

    #[track_caller]
    fn expect(&mut self, seconds: f64, name: &str, hand: [f32; 3]) {
        self.game.step(seconds);
        assert_eq!(state(&mut self.game, self.entity), name);
        assert_near(self.game.at(self.entity, "hand"), hand, 2e-3);
    }
}

#[test]
fn a_character_stays_in_its_state_and_takes_the_new_transitions() {
    let mut running = Running::new(FIRST);
    running.game.get::<Player>(running.entity).set_number("x", 3.0).unwrap();
    running.save(
        "start = 'a'\nparameters = { limit = 7, ready = true, x = 0, go = false }
        states = { c = { clip = 'four', holds = true }, b = { clip = 'go', loop = true }, a.clip = 'one' }
        transitions = [
            { from = 'a', to = 'b', when = 'go' },
            { from = 'b', to = 'c', when = 'go and ready and x == 3 and limit == 7', phase = 0.75 },
        ]",
    );
    assert!(running.game.step(0.0).is_empty());
    running.expect(0.25, "b", [0.5, 1.0, 0.0]);
    running.expect(0.5, "c", [4.0, 1.0, 0.0]);
}

#[test]
fn a_state_that_changed_fades_over_at_its_phase_and_one_that_has_gone_gives_way_to_the_start() {
    let mut running = Running::new(FIRST);
    running.save(&FIRST.replace("loop = true", "loop = true, speed = 0"));
    running.expect(1.0, "b", [0.25, 1.0, 0.0]);
    running.save("start = 'z'\nstates.z.clip = 'two'");
    running.expect(0.1, "z", [1.125, 1.0, 0.0]);
    running.expect(0.1, "z", [2.0, 1.0, 0.0]);
}

#[test]
fn layers_and_modifiers_come_change_and_go() {
    let arm = "layers.arm = { start = 'w', states.w.clip = 'wave', weight = 0.5 }\n";
    let lift = "layers.lift = { start = 'l', states.l.clip = 'lift' }\n";
    let push =
        |z| format!("modifiers.push.edit = {{ node = 'hand', translation = [0, 0, {z}] }}\n");
    let mut running = Running::new(FIRST);
    running.save(&format!("{FIRST}{lift}{}", push(1)));
    running.expect(1.0, "b", [0.25, 2.0, 1.0]);

    // It keeps the weight that the game gave it.
    running.game.get::<Modifiers>(running.entity).get_mut::<NodeEdit>("push").unwrap().weight = 0.5;
    running.save(&format!("{FIRST}{arm}{lift}{}", push(1)));
    running.expect(1.0, "b", [4.25, 2.0, 0.5]);
    running.save(&format!("{FIRST}{}{}", arm.replace("0.5", "0.25"), push(3)));
    running.expect(1.0, "b", [2.25, 1.0, 1.5]);
    running.save(FIRST);
    running.expect(1.0, "b", [0.25, 1.0, 0.0]);
}

#[test]
fn modifiers_run_in_the_order_of_the_new_file_and_keep_their_handles() {
    let put = "modifiers.put.edit = { node = 'hand', translation = [0, 1, 5], replace = true }\n";
    let push = "modifiers.push.edit = { node = 'hand', translation = [0, 0, 1] }\n";
    let mut running = Running::new(&format!("{FIRST}{push}"));
    let modifiers = running.game.get::<Modifiers>(running.entity);
    let handle = modifiers.handle::<NodeEdit>("push").unwrap();
    let hand = running.library.rig().node("hand").unwrap();
    modifiers.push(NodeEdit::offset(hand).translation([2.0, 0.0, 0.0]));

    running.save(&format!("{FIRST}{put}{push}"));
    running.expect(1.0, "b", [2.25, 1.0, 6.0]);
    running.game.get::<Modifiers>(running.entity).get_mut(handle).unwrap().weight = 0.5;
    running.expect(1.0, "b", [2.25, 1.0, 5.5]);
    running.save(&format!("{FIRST}{push}{put}"));
    running.expect(1.0, "b", [2.25, 1.0, 5.0]);
}

#[test]
fn a_restore_goes_back_in_time_and_stays_on_the_new_graph() {
    let mut running = Running::new(FIRST);
    let snapshot = running.game.capture();
    running.game.step(0.5);
    let moved = FIRST.replace(
        "a.clip = 'one', b = { clip = 'go'",
        "new.clip = 'one', a.clip = 'one', b = { clip = 'four'",
    );
    running.save(&format!(
        "{moved}modifiers.push.edit = {{ node = 'hand', translation = [0, 0, 1] }}"
    ));
    for _ in 0..2 {
        running.expect(1.0, "b", [4.0, 1.0, 1.0]);
        running.game.restore(&snapshot);
        assert_eq!(running.game.get::<Player>(running.entity).position(), secs(0.25));
    }
}

#[test]
fn rules_and_their_data_outlast_a_version_that_lacks_their_state() {
    let mut running = Running::new(FIRST);
    let machine = running.game.get::<Machine>(running.entity);
    machine.add_enter_rule("b", 5_u32, |_, _, stamina| *stamina > 5).unwrap();
    running.save("start = 'a'\nstates.a.clip = 'one'");
    running.save(FIRST);
    let machine = running.game.get::<Machine>(running.entity);
    assert_eq!(machine.try_set("b"), Err(Refusal::EnterRule));
    *machine.data_mut::<u32>().unwrap() += 1;
    assert_eq!(machine.try_set("b"), Ok(()));
}

#[test]
fn the_old_blob_is_freed() {
    let bytes: Arc<[u8]> = bake(FIRST).as_bytes().into();
    let library = Library::from_bytes(bytes.clone()).unwrap();
    let (game, entity) = spawn(&library);
    let mut running = Running { game, entity, library };
    running.game.step(0.1);
    running.save(&FIRST.replace("'one'", "'two'"));
    assert_eq!(Arc::strong_count(&bytes), 1);
}

#[test]
fn a_layer_plays_on_when_others_come_or_go_beneath_it_by_a_reload_or_since_a_save() {
    let upper = "layers.upper = { start = 'u', states.u = { clip = 'go', speed = 0.25 } }\n";
    let lower = "layers.lower = { start = 'l', states.l.clip = 'lift', weight = 0 }\n";
    let (alone, above) = (format!("{FIRST}{upper}"), format!("{FIRST}{lower}{upper}"));
    for (before, after) in [(&alone, &above), (&above, &alone)] {
        let mut running = Running::new(before);
        running.expect(0.75, "b", [0.25, 1.0, 0.0]);
        let Running { game, entity, .. } = &mut running;
        let saved = (game.get::<Machine>(*entity).save(), game.get::<Player>(*entity).save());
        running.save(after);
        running.expect(1.0, "b", [0.5, 1.0, 0.0]);

        let Running { game, entity, library } = &mut running;
        *game.get(*entity) = saved.0.load(&library.graph("a").unwrap()).unwrap();
        *game.get(*entity) = saved.1.load(library).unwrap();
        running.expect(2.0, "b", [0.75, 1.0, 0.0]);
    }
}

#[test]
fn a_character_that_is_spawned_again_from_before_a_reload_is_restored_to_the_new_graph() {
    let mut running = Running::new(FIRST);
    let stale = running.library.graph("a").unwrap().components();
    running.save(&FIRST.replace("a.clip = 'one'", "a.clip = 'four'"));
    running.game.step(0.1);
    let snapshot = running.game.capture();
    running.game.world.insert(running.entity, stale).unwrap();
    running.game.restore(&snapshot);
    running.game.get::<Player>(running.entity).set_flag("go", false).unwrap();
    running.game.get::<Machine>(running.entity).force("a").unwrap();
    running.expect(0.5, "a", [4.0, 1.0, 0.0]);
}
