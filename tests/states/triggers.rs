//! Triggers lapse, and each layer's machine has its turn at them.

use animbake::*;
use animbake_tests::blobs::Blob;

fn state(name: &str) -> State {
    let blob =
        Blob::prop().clip("loop", 1.0).looping().clip("swing", 2.0).window("combo", 1.0, 1.2);
    State::new(blob.load().clip(name).unwrap())
}

fn run(machine: &mut Machine, player: &mut Player, seconds: f64, rate: u32) {
    for _ in 0..(seconds * f64::from(rate)).round() as usize {
        machine.step(player, Time::hz(rate), drop);
    }
}

#[test]
fn a_trigger_that_no_transition_wants_lapses_when_it_is_told_to_or_after_a_fifth_of_a_second() {
    let machine = Machine::builder("fall")
        .state("fall", state("loop"))
        .state("jump", state("loop"))
        .transition("fall", "jump", When::trigger("jump").and(When::flag("grounded", true)))
        .build()
        .unwrap();
    for (patience, waited, jumps) in [
        (None, 0.1, true),
        (None, 0.3, false),
        (None, 5.0, false),
        (Some(1.0), 0.9, true),
        (Some(1.0), 1.1, false),
        (Some(0.0), 0.0, true),
        (Some(0.0), 0.1, false),
    ] {
        for rate in [10, 240] {
            let mut machine = machine.clone();
            let mut player = machine.player();
            match patience {
                Some(patience) => player.set_trigger("jump", secs(patience)).unwrap(),
                None => player.set_flag("jump", true).unwrap(),
            }
            run(&mut machine, &mut player, waited, rate);
            assert_eq!(player.flag("jump").unwrap(), jumps);
            player.set_flag("grounded", true).unwrap();
            run(&mut machine, &mut player, 1.0, rate);
            assert_eq!(machine.is_in("jump"), jumps, "after {waited}");
            assert!(player.flag("grounded").unwrap());
        }
    }
}

#[test]
fn a_press_waits_for_a_window_that_is_coming_but_not_for_the_next_swing() {
    let machine = Machine::builder("idle")
        .state("idle", state("loop"))
        .state("first", state("swing"))
        .state("second", state("loop"))
        .transition("idle", "first", When::trigger("attack"))
        .transition("first", "second", When::trigger("attack").and(When::window("combo")))
        .build()
        .unwrap();
    for (pressed, expected) in [(0.1, "second"), (1.3, "idle"), (1.9, "first")] {
        let mut machine = machine.clone();
        let mut player = machine.player();
        machine.try_set("first").unwrap();
        run(&mut machine, &mut player, pressed, 10);
        player.set_flag("attack", true).unwrap();
        run(&mut machine, &mut player, 2.5 - pressed, 10);
        assert_eq!(machine.state(), Some(expected));
    }
}

#[test]
fn the_legs_and_the_arms_each_take_one_trigger_once() {
    let three = |keys: [u8; 3], first: When| {
        let builder =
            keys.iter().fold(Machine::builder(keys[0]), |all, &key| all.state(key, state("loop")));
        builder.transition(keys[0], keys[1], first).transition(
            keys[1],
            keys[2],
            When::trigger("go"),
        )
    };
    for arms_wait in [0.0, 0.7] {
        let arms = three([10, 11, 12], When::trigger("go").and(When::exit_time(arms_wait)));
        let legs = three([0, 1, 2], When::trigger("go"));
        let mut machine = legs.layer_machine(Layer::local(), arms).build().unwrap();
        let mut player = machine.player();
        player.set_flag("go", true).unwrap();
        run(&mut machine, &mut player, 2.0, 60);
        assert!(machine.is_in(1u8) && machine.is_in(11u8));
    }
}
