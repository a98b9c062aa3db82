//! Names, parameters that ease, and a fade for each transition.

use animbake::*;
use animbake_tests::assert_near;
use animbake_tests::blobs::Blob;

fn library() -> Library {
    let ahead = |speed: f32| move |time: f32| [0.0, 0.0, speed * time, 0.0];
    let blob = Blob::prop().clip("idle", 2.0).looping();
    let blob = blob.clip("walk", 1.0).looping().travel(ahead(1.0));
    blob.clip("run", 0.6).looping().travel(ahead(4.0)).load()
}

fn gait(library: &Library) -> BlendSpace {
    BlendSpace::by_ground_speed("speed", library.clips()).unwrap()
}

fn newest_weight(player: &Player) -> f32 {
    player.playing().last().unwrap().weight
}

#[test]
fn a_blend_space_names_its_parameters_beside_those_that_go_by_index() -> Result<(), Error> {
    let library = library();
    let [idle, walk] = [library.clip("idle")?, library.clip("walk")?];
    let mut player = Player::new(BlendSpace::line(15, [(0.0, idle.clone()), (1.0, walk.clone())])?);
    player.set_parameter(14, 7.0);
    player.add_layer(Layer::local().named("aim"))?;
    player.fade_layer(
        "aim",
        BlendSpace::plane(["x", "y"], [([0.0; 2], idle), ([0.0, 1.0], walk)])?,
        Time::ZERO,
    )?;
    player.set_number("y", 0.25)?;
    assert_eq!(newest_weight(&player), 0.25);
    assert_eq!([player.parameter(15), player.parameter(14), player.number("x")?], [0.0, 7.0, 0.0]);
    let y = player.add_parameter("y")?;
    assert_eq!((player.parameter(y), player.layer("aim")?), (0.25, 1));

    let full = (0..20).find_map(|n| player.add_parameter(&n.to_string()).err());
    for (error, cause) in [
        (player.stop_layer("aimm", Time::ZERO).err(), "did you mean \"aim\""),
        (player.add_layer(Layer::local().named("aim")).err(), "two layers"),
        (player.ease_number("yy", 1.0, secs(1)).err(), "did you mean \"y\""),
        (full, "none is left for \"12\""),
    ] {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(cause)), "{error:?}");
    }
    Ok(())
}

#[test]
fn a_machine_has_the_names_of_its_spaces_and_layers_and_a_player_keeps_its_own() -> Result<(), Error>
{
    let library = library();
    let builder = || {
        Machine::builder("move")
            .number("health")
            .layer(Layer::local().named("over"))
            .state("move", State::new(gait(&library)))
            .transition(
                "move",
                "hurt",
                When::number("health", ..0.0).and(When::number("speed", 2.0..)),
            )
    };
    let hurt = State::new(library.clip("idle")?);
    assert!(builder().state("hurt", hurt.clone().on_layer("ovr")).build().is_err());
    let machine = builder().state("hurt", hurt.on_layer("over")).build()?;

    for mut player in [machine.player(), Player::new(gait(&library))] {
        let mut machine = machine.clone();
        player.add_parameter("lean")?;
        player.set_number("lean", 0.5)?;
        player.set_number("speed", 4.0)?;
        assert_near([machine.step(&mut player, secs(1), drop).translation[2]], [4.0], 1e-4);
        assert_eq!([player.number("lean")?, player.number("health")?], [0.5, 0.0]);
        player.set_number("health", -1.0)?;
        machine.step(&mut player, secs(1), drop);
        assert_eq!(player.layer_position(player.layer("over")?), secs(1));
    }
    Ok(())
}

#[test]
fn a_parameter_eases_to_the_same_value_travel_and_state_at_any_rate() -> Result<(), Error> {
    let library = library();
    let machine = Machine::builder("move")
        .state("move", State::new(gait(&library)))
        .layer_machine(
            Layer::local().weight(0.0),
            Machine::builder("calm")
                .state("calm", State::empty())
                .state("pant", State::new(library.clip("idle")?))
                .transition("calm", "pant", When::number("speed", 0.625..0.6251)),
        )
        .build()?;
    for rate in [2, 10, 60, 240] {
        let mut machine = machine.clone();
        let mut player = machine.player();
        let mut travel = 0.0;
        for step in 1..=2 * rate {
            player.ease_number("speed", 4.0, secs(1))?;
            travel += machine.step(&mut player, Time::hz(rate), drop).translation[2];
            let done = (step as f32 / rate as f32).min(1.0);
            assert_near([player.number("speed")?], [4.0 * done * done * (3.0 - 2.0 * done)], 1e-5);
        }
        // Half of the speed while it eases, and all of it after. It passes 0.625 a quarter of the way.
        assert_near([travel], [2.0 + 4.0], 0.02);
        assert_near([player.layer_position(1).as_secs() as f32], [1.75], 1e-6);
    }
    Ok(())
}

#[test]
fn an_ease_takes_a_new_value_with_no_break_in_speed_and_a_set_stops_it() -> Result<(), Error> {
    let mut player = Player::new(library().clip("idle")?);
    let lean = player.add_parameter("lean")?;
    let rate = |player: &Player| {
        let mut later = player.clone();
        later.step(secs(0.0005), drop);
        (later.parameter(lean) - player.parameter(lean)) / 0.0005
    };
    player.ease_parameter(lean, 1.0, secs(1));
    player.step(secs(0.5), drop);
    for value in [-1.0, f32::NAN, 3.0] {
        player.ease_parameter(lean, value, secs(1));
        assert_near([rate(&player)], [1.5], 0.01);
    }
    player.set_parameter(lean, 0.5);
    player.step(secs(1), drop);
    assert_eq!(player.parameter(lean), 0.5);
    Ok(())
}

#[test]
fn a_transitions_fade_comes_before_a_pairs_and_that_before_the_states() -> Result<(), Error> {
    let state = || State::new(library().clip("walk").unwrap()).fade(secs(1));
    let machine = Machine::builder("a")
        .state("a", state())
        .state("b", state())
        .state("c", state())
        .fade("a", "b", secs(0.5))
        .transition("a", "b", When::trigger("slowly"))
        .transition_from_any("b", When::trigger("quickly").fade(secs(0.2)))
        .build()?;
    type Change = fn(&mut Machine, &mut Player);
    let changes: [(Change, f32); 4] = [
        (|_, player| player.set_flag("quickly", true).unwrap(), 0.5),
        (|_, player| player.set_flag("slowly", true).unwrap(), 0.2),
        (|machine, _| machine.try_set("b").unwrap(), 0.2),
        (|machine, _| machine.try_set("c").unwrap(), 0.1),
    ];
    for (change, weight) in changes {
        let mut machine = machine.clone();
        let mut player = machine.player();
        change(&mut machine, &mut player);
        machine.step(&mut player, secs(0.1), drop);
        assert_near([newest_weight(&player)], [weight], 1e-6);
    }
    Ok(())
}

#[test]
fn a_state_whose_way_out_is_already_open_takes_no_step() -> Result<(), Error> {
    let state = || State::new(library().clip("walk").unwrap());
    let mut machine = (0..4)
        .fold(Machine::builder(0), |builder, key| builder.state(key, state()))
        .transition(0, 1, When::above(0, 0.5))
        .transition(1, 2, When::above(0, 1.5))
        .transition(2, 3, When::above(0, 2.5))
        .build()?;
    let mut player = machine.player();
    player.set_parameter(0, 2.0);
    machine.step(&mut player, secs(0.5), drop);
    assert_eq!((machine.state(), player.position()), (Some(2), secs(0.5)));
    Ok(())
}
