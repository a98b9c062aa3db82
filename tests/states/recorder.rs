//! What the recorder keeps, and for how long. `tests/random` holds its poses to the game's.

use animbake::hecs::Entity;
use animbake::motion::{marker, sequence, wait};
use animbake::replay::{Cause, EventKind, Note, Recording, Step, TargetKind};
use animbake::*;
use animbake_tests::{Game, assert_near, baked, pose_bits};

const FRAME: Time = Time::hz(60);

fn clip(name: &str) -> Clip {
    baked("hero").clip(name).unwrap()
}

fn recorded(player: Player, more: impl hecs::DynamicBundle, span: Time) -> (Game, Entity) {
    let mut game = Game::default();
    let hero = game.character(player, more);
    game.animator.record(hero, "hero", span);
    (game, hero)
}

/// What `read` makes of each step of every character.
fn steps<T>(game: &Game, mut read: impl FnMut(&Step) -> T) -> Vec<T> {
    let mut all = Vec::new();
    for character in Recording::from_bytes(&game.animator.recording()).unwrap().characters {
        let keep = |step: &Step| {
            all.push(read(step));
            true
        };
        character.replay(keep).unwrap();
    }
    all
}

fn frames(range: std::ops::RangeInclusive<i64>) -> Vec<Time> {
    range.map(|frame| FRAME * frame).collect()
}

#[test]
fn it_keeps_just_the_last_span_in_bounded_room() {
    let (mut game, _) = recorded(Player::new(clip("walk")), (), secs(3));
    game.run(10.0, 60);
    let size = game.animator.recording().len();
    game.run(50.0, 60);
    assert_eq!(steps(&game, |step| step.time), frames(3421..=3600));
    assert!(game.animator.recording().len() < size + size / 2);
}

#[test]
fn a_paused_game_does_not_push_out_what_led_up_to_it() {
    let (mut game, _) = recorded(Player::new(clip("walk")), (), secs(1));
    game.run(1.0, 60);
    (0..5000).for_each(|_| _ = game.step(0.0));
    assert_eq!(steps(&game, |step| step.time), frames(1..=60));
}

#[test]
fn a_restore_takes_back_the_steps_that_it_undoes() {
    let (mut game, hero) = recorded(Player::new(clip("walk")), (), secs(10));
    game.run(2.0, 60);
    let snapshot = game.capture();
    game.run(3.0, 60);
    game.restore(&snapshot);
    game.get::<Player>(hero).play(clip("run")).unwrap();
    game.run(1.0, 60);
    let seen = steps(&game, |step| {
        (step.time, step.clips[0].name == "run", step.undone, step.is_after_gap)
    });
    let expected = (1..=180).map(|at| (FRAME * at, at > 120, (at == 121).then_some(180), at == 1));
    assert_eq!(seen, expected.collect::<Vec<_>>());
}

#[test]
fn an_entity_that_has_gone_is_kept_until_its_steps_are_too_old() {
    let (mut game, hero) = recorded(Player::new(clip("walk")), (), secs(2));
    game.run(1.0, 60);
    game.world.despawn(hero).unwrap();
    game.run(1.5, 60);
    assert_eq!(steps(&game, |step| step.time), frames(1..=60));
    game.run(0.6, 60);
    assert_eq!(steps(&game, |step| step.time), []);
}

#[test]
fn a_culled_or_slowed_character_shows_its_clips_at_its_own_time() {
    let (mut game, hero) = recorded(Player::new(clip("walk")), (TimeScale::new(0.5),), secs(2));
    game.get::<Pose>(hero).set_culled(true);
    game.step(0.5);
    let mut expected = Pose::new(&clip("walk").rig());
    expected.sample(&clip("walk"), secs(0.25)).unwrap();
    let seen = steps(&game, |step| (step.is_culled, step.time_scale, pose_bits(&step.pose)));
    assert_eq!(seen, [(true, 0.5, pose_bits(&expected))]);
}

#[test]
fn a_character_on_the_gpu_is_recorded_with_its_modifiers() {
    let edit = || Modifiers::new().with(NodeEdit::offset(1).translation([0.0, 0.3, 0.0]));
    let (mut game, _) = recorded(Player::new(clip("walk")), (edit(), OnGpu), secs(0.01));
    let twin = game.character(Player::new(clip("walk")), (edit(),));
    game.run(2.0, 60);
    assert_eq!(steps(&game, |step| pose_bits(&step.pose)), [game.bits(twin)]);
}

#[test]
fn a_prop_shows_its_transform() {
    let mut game = Game::default();
    let prop =
        game.world.spawn((Player::new(baked("prop").clip("spin").unwrap()), Transform::IDENTITY));
    game.animator.record(prop, "prop", secs(1));
    game.play(prop, motion::tween(motion::SCALE).to([3.0; 3], secs(0.1)));
    game.step(0.1);
    let shown = steps(&game, |step| {
        Vec::from_iter((0..step.pose.matrices().len()).map(|node| step.pose.local(node)))
    });
    let own = *game.get::<Transform>(prop);
    assert!(
        shown[0].iter().any(|node| (node.translation, node.scale) == (own.translation, [3.0; 3]))
    );
}

#[test]
fn retargeted_clips_replay_to_the_same_bits() {
    let (hero, humanoid) = (baked("hero"), baked("humanoid"));
    for (from, to) in [(&humanoid, &hero), (&hero, &humanoid)] {
        let walk = Retarget::new(&from.rig(), &to.rig()).unwrap().clip(&from.clip("walk").unwrap());
        let (mut game, entity) = recorded(Player::new(walk.unwrap()), (), secs(1));
        game.step(0.3);
        assert_eq!(steps(&game, |step| pose_bits(&step.pose)), [game.bits(entity)]);
    }
}

#[test]
fn it_has_clips_weights_events_and_targets() {
    let rig = clip("walk").rig();
    let look =
        IkGoal::look_at(&rig, "head", [0.0, 0.0, 1.0]).unwrap().towards([1.0, 2.0, 3.0], 0.5);
    let (mut game, hero) =
        recorded(Player::new(clip("idle")), (Modifiers::new().with(look),), secs(1));
    game.get::<Player>(hero).fade_to(clip("walk"), Fade::new(secs(0.4), Ease::Linear)).unwrap();
    game.play(hero, sequence![wait(secs(0.05)), marker("cue")]);
    game.step(0.1);
    let checked = steps(&game, |step| {
        let weight = |name| step.clips.iter().find(|own| own.name == name).unwrap().weight;
        assert_near([weight("idle"), weight("walk")], [0.75, 0.25], 1e-6);
        assert!(step.events.contains(&(EventKind::Marker, "cue")));
        let target = step.targets[0];
        assert_eq!((target.kind, target.node), (TargetKind::Look, rig.node("head").unwrap()));
        assert_eq!((target.point, target.weight), ([1.0, 2.0, 3.0], 0.5));
    });
    assert_eq!(checked.len(), 1);
}

#[test]
fn it_tells_why_a_machine_changed_state_or_did_not() {
    let machine = Machine::builder("idle")
        .number("speed")
        .state("idle", State::new(clip("idle")))
        .state("strike \"1\"", State::new(clip("attack").once()).priority(2))
        .state("wave", State::new(clip("wave")).priority(1))
        .transition(
            "idle",
            "strike \"1\"",
            When::trigger("attack").and(When::number("speed", ..2.0)),
        )
        .transition_from_any("wave", When::flag("greets", true))
        .build()
        .unwrap();
    let (mut game, hero) = recorded(machine.player(), (machine,), secs(10));
    game.get::<Player>(hero).set_number("speed", 3.0).unwrap();
    game.get::<Player>(hero).set_flag("attack", true).unwrap();
    game.step(0.01);
    game.get::<Player>(hero).set_number("speed", 1.0).unwrap();
    game.step(0.01);
    game.get::<Player>(hero).set_flag("greets", true).unwrap();
    assert!(game.get::<Machine>(hero).try_set("idle").is_err());
    assert!(game.get::<Machine>(hero).try_set("sleep").is_err());
    game.step(0.01);
    game.get::<Player>(hero).set_flag("greets", false).unwrap();
    game.step(5.0);

    let seen = steps(&game, |step| {
        let machine = &step.machines[0];
        let notes = step.notes.iter().map(|&(_, _, note, name)| (note, name.to_owned()));
        (
            machine.outline.states[machine.state].name.clone(),
            machine.verdicts.clone(),
            Vec::from_iter(notes),
        )
    });
    let note = |from, to, cause, name: &str| (Note { from, to, cause }, name.to_owned());
    assert_eq!(
        Vec::from_iter(seen.iter().map(|own| &*own.0)),
        ["idle", "strike \"1\"", "strike \"1\"", "idle"]
    );
    assert_eq!([0, 1].map(|condition| seen[0].1[0].holds(condition)), [true, false]);
    assert_eq!(seen[1].2, [note(0, 1, Cause::Transition(0), "")]);
    assert_eq!((seen[1].1[0].holds(0), seen[1].1[0].refusal()), (false, None));
    assert_eq!((seen[2].1[0].holds(0), seen[2].1[0].refusal()), (true, Some(Refusal::Priority)));
    assert_eq!(
        seen[2].2,
        [note(1, 0, Cause::Refused(2), ""), note(1, 1, Cause::Refused(1), "sleep")]
    );
    assert_eq!(
        [1, 2].map(Refusal::of_code),
        [Some(Refusal::UnknownState), Some(Refusal::Priority)]
    );
    assert_eq!(seen[3].2, [note(1, 0, Cause::Ended, "")]);
}

#[test]
fn a_minute_of_a_hero_with_every_modifier_is_under_a_megabyte() {
    let (machine, mut player, _, modifiers) = baked("hero").graph("hero").unwrap().components();
    player.set_flag("curious", true).unwrap();
    let (mut game, hero) = recorded(player, (machine, modifiers, RootMotion::applied()), secs(60));
    for turn in 0..30 {
        let player = game.get::<Player>(hero);
        player.set_number("speed", [1.2, 3.5, 2.0][turn % 3]).unwrap();
        player.set_flag("attack", turn % 2 == 0).unwrap();
        game.run(2.0, 60);
    }
    let size = game.animator.recording().len();
    println!("{size} bytes");
    assert!(size < 1_000_000);
    assert_eq!(steps(&game, |_| ()).len(), 3600);
}

fn two_states() -> MachineBuilder<&'static str> {
    Machine::builder("a").state("a", State::new(clip("idle"))).state("b", State::new(clip("walk")))
}

#[test]
fn each_request_for_a_state_that_is_not_there_is_kept_with_its_name() {
    let machine = two_states().build().unwrap();
    let (mut game, hero) = recorded(machine.player(), (machine,), secs(1));
    game.step(0.1);
    for name in ["x", "y".repeat(100).leak()] {
        game.get::<Machine>(hero).try_set(name).unwrap_err();
    }
    game.step(0.1);
    let names = steps(&game, |step| Vec::from_iter(step.notes.iter().map(|own| own.3.to_owned())));
    assert_eq!(names[1], ["x".to_owned(), "y".repeat(64)]);
}

#[test]
fn once_it_is_stopped_the_games_rules_are_asked_no_more_than_without_it() {
    let [never, stopped] = [false, true].map(|was_recorded| {
        let asked = std::sync::Arc::new(std::sync::Mutex::new(0));
        let count = asked.clone();
        let mut machine =
            two_states().transition("a", "b", When::flag("go", false)).build().unwrap();
        let refuse = move |_, _, _: &()| {
            *count.lock().unwrap() += 1;
            false
        };
        machine.add_enter_rule("b", (), refuse).unwrap();
        let mut game = Game::default();
        let hero = game.character(machine.player(), (machine,));
        if was_recorded {
            game.animator.record(hero, "hero", secs(1));
        }
        game.step(0.1);
        game.animator.stop_recording(hero);
        *asked.lock().unwrap() = 0;
        game.run(0.5, 60);
        *asked.lock().unwrap()
    });
    assert!(never == stopped && never >= 30, "{never} and {stopped}");
}

#[test]
fn it_keeps_its_whole_span_where_every_node_is_written_in_every_short_step() {
    let (mut game, hero) = recorded(Player::new(clip("walk")), (), secs(2));
    let mut number = 0.0_f32;
    for _ in 0..2000 {
        game.animator.step_with(&mut game.world, Time::hz(1000), |world| {
            let mut pose = world.get::<&mut Pose>(hero).unwrap();
            for node in 0..pose.rig().node_count() {
                number += 1.0;
                let noise = [number.sin(), number.cos(), (number * number).sin()];
                pose.set_local(node, Transform { scale: noise, ..Transform::at(noise) });
            }
        });
    }
    assert_eq!(steps(&game, |_| ()).len(), 2000);
}
