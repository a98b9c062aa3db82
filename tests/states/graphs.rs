//! What the machine of a graph file does.

use animbake::hecs::Entity;
use animbake::*;
use animbake_tests::graphs::{bake, bake_onto};
use animbake_tests::{Game, assert_near};

pub fn spawn(library: &Library) -> (Game, Entity) {
    let mut game = Game::default();
    let entity = game.world.spawn(library.graph("a").unwrap().components());
    (game, entity)
}

pub fn state(game: &mut Game, entity: Entity) -> &'static str {
    game.get::<Machine>(entity).state().unwrap()
}

const GAITS: &str = "
clips.idle.loop = true
clips.walk = { loop = true, root-motion.node = 'root', foot-contacts = ['foot_l', 'foot_r'] }
clips.run = { loop = true, root-motion.node = 'root', foot-contacts = ['foot_l', 'foot_r'] }
clips.attack.events = [{ name = 'hit', time = 0.4, end = 0.6 }]
";
const FIGHTER: &str = "
start = 'move'
parameters = { speed = 0, side = 0, grounded = true, attack = 'trigger', wave = 'trigger' }
fades = [{ from = 'strike', to = 'move', fade = { time = 0.3, ease = [0.2, 0, 0.4, 1] } }]
transitions = [
    { from = 'any', to = 'fall', when = 'not grounded' },
    { from = 'fall', to = 'strafe', when = 'grounded', fade = { time = 0.2, sync = true } },
    { from = 'strafe', to = 'move', phase = 0.5 },
    { from = 'move', to = 'strike', when = 'attack and speed < 2', fade = 0.1 },
    { from = 'strike', to = 'flourish', when = 'attack', window = 'hit' },
    { from = 'flourish', to = 'move', exit-time = 1.5 },
]
[states]
move = { blend = { by = 'speed', clips = ['idle', 'walk', 'run'] } }
strike = { clip = 'attack', priority = 1, fade = { time = 0.15, inertial = true } }
fall = { clip = 'idle', ping-pong = true, speed = 1.5, start-at = 0.2, priority = 2 }
flourish = { clip = 'wave', repeat = 2, stop-motion = true, layer = 'chest', fade = { time = 0.2, ease = 'out-quad' } }
strafe.blend = { by = ['side', 'speed'], clips = { walk = [0, 1], run = [1, 3], back = { clip = 'walk', at = [-1, 0], speed = -1 } } }
[layers.chest]
mode = 'model-space'
weight = 0.75
mask = { root = 'spine', falloff = 2, subtrees = { neck = 0 }, nodes = { head = 0.5 } }
[layers.arm]
mask = 'shoulder_r'
start = 'free'
fade = 0.1
states = { free = {}, waving = { clip = 'wave' } }
transitions = [{ from = 'free', to = 'waving', when = 'wave' }]
";

fn fighter(library: &Library) -> Result<Machine, Error> {
    let [idle, walk, run, attack, wave] =
        ["idle", "walk", "run", "attack", "wave"].map(|name| library.clip(name).unwrap());
    let rig = library.rig();
    let gaits = BlendSpace::by_ground_speed("speed", [idle.clone(), walk.clone(), run.clone()])?;
    let strafes = [([0.0, 1.0], walk.clone()), ([1.0, 3.0], run), ([-1.0, 0.0], walk)];
    let strafes = BlendSpace::plane(["side", "speed"], strafes)?.with_speed(2, -1.0)?;
    let chest =
        Mask::subtree(&rig, "spine", 2)?.with_subtree("neck", 0.0)?.with_node("head", 0.5)?;
    let arm = Machine::builder("free")
        .state("free", State::empty().fade(secs(0.1)))
        .state("waving", State::new(&wave).fade(secs(0.1)))
        .transition("free", "waving", When::trigger("wave"));
    let fall = idle.ping_pong().speed(1.5).starting_at(secs(0.2));
    let flourish = State::new(wave.once().repeat(2).held_on_frames()).on_layer(1);
    let strikes = When::trigger("attack").and(When::number("speed", ..2.0));
    Machine::builder("move")
        .layer(Layer::model_space().masked(&chest).weight(0.75))
        .layer_machine(Layer::local().masked(&Mask::subtree(&rig, "shoulder_r", 0)?), arm)
        .state("move", State::new(gaits).fade(secs(0.2)))
        .state("strike", State::new(attack).priority(1).fade(Fade::inertial(secs(0.15))))
        .state("fall", State::new(fall).priority(2).fade(secs(0.2)))
        .state("flourish", flourish.fade(Fade::new(secs(0.2), Ease::OutQuad)))
        .state("strafe", State::new(strafes).fade(secs(0.2)))
        .fade("strike", "move", Fade::new(secs(0.3), Ease::CubicBezier(0.2, 0.0, 0.4, 1.0)))
        .transition_from_any("fall", When::flag("grounded", false))
        .transition(
            "fall",
            "strafe",
            When::flag("grounded", true).fade(Fade::from(secs(0.2)).synced()),
        )
        .transition("strafe", "move", When::phase(0.5))
        .transition("move", "strike", strikes.fade(secs(0.1)))
        .transition("strike", "flourish", When::trigger("attack").and(When::window("hit")))
        .transition("flourish", "move", When::exit_time(1.5))
        .build()
}

#[test]
fn a_graph_gives_the_same_bits_as_the_builder() -> Result<(), Error> {
    let library = bake_onto(&animbake_fixtures::humanoid(), GAITS, FIGHTER);
    let plays = [library.graph("a")?, fighter(&library)?].map(|machine| {
        let mut game = Game::default();
        let entity = game.character(machine.player(), (machine, RootMotion::applied()));
        let mut dice = 7_u32;
        let steps = (0..1500).map(|_| {
            dice = dice.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let (player, throw) = (game.get::<Player>(entity), dice >> 24);
            match throw {
                0..24 => player.set_flag(if throw < 20 { "attack" } else { "wave" }, true),
                24..32 => player.set_number("speed", (throw - 24) as f32 / 2.0),
                32..36 => player.set_number("side", (throw - 32) as f32 / 2.0 - 1.0),
                _ => player.set_flag("grounded", throw < 253),
            }
            .unwrap();
            let events = game.step(f64::from(dice >> 8 & 15) / 200.0);
            (format!("{:?}", &events[..]), game.bits(entity), game.place(entity))
        });
        Vec::from_iter(steps)
    });
    assert!(plays[0] == plays[1]);
    for state in ["strike", "fall", "flourish", "strafe", "waving"] {
        let entry = format!("Enter({state:?})");
        assert!(plays[0].iter().any(|(events, ..)| events.contains(&entry)), "{state}");
    }
    Ok(())
}

#[test]
fn a_condition_holds_when_the_same_expression_in_rust_does() {
    type Truth = fn(f32, bool, bool) -> bool;
    let cases: [(&str, Truth); 12] = [
        ("x<1", |x, _, _| x < 1.0),
        ("x>=-1 AND a", |x, a, _| x >= -1.0 && a),
        ("1 >= x", |x, _, _| x <= 1.0),
        ("-1 < x <= 1", |x, _, _| -1.0 < x && x <= 1.0),
        ("not (-1 < x < 1)", |x, _, _| x.abs() >= 1.0),
        ("x != 0 and not a == false", |x, a, _| x != 0.0 && a),
        ("x = 1 or a != true", |x, a, _| x == 1.0 || !a),
        ("a or b and x > 0", |x, a, b| a || b && x > 0.0),
        ("(a || b) && !(x > 0)", |x, a, b| (a || b) && x <= 0.0),
        ("not (a or not b and x ≥ 1)", |x, a, b| !a && (b || x < 1.0)),
        ("not not a and (x < 0 or x > 0) and x > -1.5e0", |x, a, _| a && x != 0.0 && x > -1.5),
        ("not x == 1 and (b or a and not a)", |x, _, b| x != 1.0 && b),
    ];
    for (text, truth) in cases {
        let library = bake(&format!(
            "start = 'no'\nparameters = {{ x = 0, a = false, b = false }}\n\
             states = {{ no.clip = 'one', yes.clip = 'two' }}\n\
             transitions = [{{ from = 'no', to = 'yes', when = '{text}' }}]"
        ));
        for case in 0..20 {
            let (x, a, b) = ((case / 4 - 2) as f32, case & 1 == 1, case & 2 == 2);
            let (mut machine, mut player, ..) = library.graph("a").unwrap().components();
            player.set_number("x", x).unwrap();
            player.set_flag("a", a).unwrap();
            player.set_flag("b", b).unwrap();
            machine.step(&mut player, Time::hz(60), drop);
            assert_eq!(machine.is_in("yes"), truth(x, a, b), "{text}: {x} {a} {b}");
        }
    }
}

#[test]
fn groups_share_transitions_and_any_obeys_priorities() {
    let library = bake(
        "start = 'a'\nparameters = { hit = false, die = false }
        groups = { low = ['a', 'b'], most = ['low', 'c', 'hurt'] }
        transitions = [
            { from = 'most', except = 'b', to = 'hurt', when = 'hit' },
            { from = 'any', except = 'a', to = 'dead', when = 'die' },
        ]
        [states]
        a.clip = 'one'
        b = { clip = 'one', from-code = true }
        c = { clip = 'one', from-code = true, priority = 5 }
        hurt.clip = 'two'
        dead = { clip = 'four', priority = 3 }",
    );
    let ends = |flag| {
        ["a", "b", "c", "hurt"].map(|first| {
            let (mut game, entity) = spawn(&library);
            game.get::<Machine>(entity).force(first).unwrap();
            game.step(0.1);
            game.get::<Player>(entity).set_flag(flag, true).unwrap();
            (game.step(0.1).len(), state(&mut game, entity))
        })
    };
    assert_eq!(ends("hit"), [(2, "hurt"), (0, "b"), (2, "hurt"), (0, "hurt")]);
    assert_eq!(ends("die"), [(0, "a"), (2, "dead"), (0, "c"), (2, "dead")]);
}

#[test]
fn the_start_state_plays_on_and_a_bare_transition_waits_for_the_clips_end() {
    let (mut game, entity) = spawn(&bake("start = 'a'\nstates.a.clip = 'go'"));
    game.step(2.25);
    assert_near(game.at(entity, "body"), [0.25, 0.0, 0.0], 1e-3);

    let text = "start = 'a'\nstates = { a.clip = 'one', b = { clip = 'two', holds = true } }\n\
                transitions = [{ from = 'a', to = 'b' }]";
    let (mut game, entity) = spawn(&bake(text));
    // The usual fade takes a fifth of a second.
    let places = [0.9, 0.15, 5.0].map(|seconds| (game.step(seconds), game.at(entity, "body")[0]).1);
    assert_near(places, [1.0, 1.25, 2.0], 1e-3);
}

#[test]
fn a_name_stands_for_the_first_that_the_character_has() {
    let library = bake(
        "start = 'a'\nclips = { idle = ['Idle', 'two', 'one'], four = 'Four' }\nnodes.fist = ['Fist', 'hand']
        states = { a.clip = 'idle', b = { clip = 'four', from-code = true } }
        modifiers.up.edit = { node = 'fist', translation = [0, 1, 0] }
        modifiers.tail = { optional = true, edit.node = 'tail' }",
    );
    let (mut game, entity) = spawn(&library);
    game.step(0.1);
    assert_near(game.at(entity, "hand"), [2.0, 2.0, 0.0], 1e-3);
    assert!(game.get::<Modifiers>(entity).handle::<NodeEdit>("tail").is_err());
}

const RANDOM: &str = "start = 'a'\nfade = 0\nstates.a.random = { one = 1, two = 2, four = 5 }";

/// The body's x in each of so many seconds.
fn draws(game: &mut Game, entity: Entity, count: usize) -> Vec<i32> {
    (0..count).map(|_| (game.step(1.0), game.at(entity, "body")[0].round() as i32).1).collect()
}

#[test]
fn a_random_state_draws_by_its_chances_and_its_seed_alone() {
    let library = bake(RANDOM);
    let seeded = |seed| {
        let (mut game, entity) = spawn(&library);
        game.get::<Machine>(entity).set_seed(seed);
        game.step(0.5);
        (game, entity)
    };
    let (mut game, entity) = seeded(1);
    let all = draws(&mut game, entity, 800);
    // Four standard deviations are 56 at most.
    let counts = [1, 2, 4].map(|x| all.iter().filter(|own| **own == x).count() as f32);
    assert_near(counts, [100.0, 200.0, 500.0], 56.0);

    let (mut game, entity) = seeded(1);
    game.step(20.0);
    let snapshot = game.capture();
    let saved = (game.get::<Machine>(entity).save(), game.get::<Player>(entity).save());
    assert_eq!(draws(&mut game, entity, 20), all[20..40]);
    game.restore(&snapshot);
    assert_eq!(draws(&mut game, entity, 20), all[20..40]);
    *game.get(entity) = saved.0.load(&library.graph("a").unwrap()).unwrap();
    *game.get(entity) = saved.1.load(&library).unwrap();
    assert_eq!(draws(&mut game, entity, 20), all[20..40]);

    let (mut game, entity) = seeded(2);
    assert_ne!(draws(&mut game, entity, 40), all[..40]);
}

#[test]
fn parameters_start_as_written_and_ease_to_what_is_set_even_after_a_load() -> Result<(), Error> {
    let library = bake(
        "start = 'a'\nparameters = { x = { value = 2, ease = 1 }, spare = true, unused = 'trigger' }
        states.a.blend = { by = 'x', clips = { one = 1, four = 4 } }",
    );
    let (mut game, entity) = spawn(&library);
    game.get::<Player>(entity).set_flag("unused", true)?;
    game.step(0.5);
    assert_near(game.at(entity, "body"), [2.0, 0.0, 0.0], 1e-3);
    let player = game.get::<Player>(entity);
    assert!(player.flag("spare")? && !player.flag("unused")?);

    let text = serde_json::to_string(&player.save()).unwrap();
    *player = serde_json::from_str::<SavedPlayer>(&text).unwrap().load(&library)?;
    player.set_number("x", 4.0)?;
    game.step(0.25);
    // 3u² - 2u³ at a quarter is 5/32.
    assert_near(game.at(entity, "body"), [2.3125, 0.0, 0.0], 1e-3);
    Ok(())
}

const WEIGHTS: &str = "
start = 'a'
parameters = { reach = 0.5, armed = true }
states = { a = { clip = 'one', loop = false, next = 'b' }, b = { clip = 'one', loop = true } }
[layers.lift]
weight = { by = 'armed', except = 'b', fade = 2 }
start = 'lifting'
states.lifting.clip = 'lift'
[modifiers.push]
edit = { node = 'hand', translation = [0, 0, 8] }
weight = { states = 'b', by = 'reach', value = 0.5, fade = 1 }
";

#[test]
fn weights_follow_states_and_parameters_alike_in_steps_of_any_size() -> Result<(), Error> {
    let library = bake(WEIGHTS);
    for rate in [2, 10, 120] {
        let (mut game, entity) = spawn(&library);
        game.run(0.5, rate);
        assert_near(game.at(entity, "hand"), [1.0, 2.0, 0.0], 1e-3);
        // Half a second into `b`, the layer is a quarter off and the modifier half on.
        game.step(0.25);
        game.step(0.75);
        assert_near(game.at(entity, "hand"), [1.0, 1.0 + 27.0 / 32.0, 1.0], 1e-3);

        let snapshot = game.capture();
        let saved = game.get::<Machine>(entity).save();
        for load in [false, true] {
            game.get::<Player>(entity).set_number("reach", 1.0)?;
            game.run(0.5, rate);
            assert_near(game.at(entity, "hand"), [1.0, 1.5, 4.0], 1e-3);
            game.restore(&snapshot);
            if !load {
                *game.get(entity) = saved.load(&library.graph("a")?)?;
            }
        }
    }
    Ok(())
}

#[test]
fn code_adds_rules_and_hooks() -> Result<(), Error> {
    let library = bake(
        "start = 'a'\nparameters.go = true\nstates = { a.clip = 'one', b.clip = 'two' }
        transitions = [{ from = 'a', to = 'b', when = 'go' }]
        layers.arm = { start = 'free', states = { free = {}, wave = { clip = 'wave', from-code = true } } }",
    );
    let (mut game, entity) = spawn(&library);
    let machine = game.get::<Machine>(entity);
    machine
        .add_enter_rule("b", 0_u32, |from, to, stamina| (from, to) == ("a", "b") && *stamina > 0)?;
    machine.add_exit_rule("free", (), |_, _, ()| false)?;
    assert!(machine.add_exit_rule("free", 0_u32, |_, _, _| true).is_err());
    assert!(
        machine.add_exit_rule("wav", (), |_, _, ()| true).unwrap_err().to_string().contains("wave")
    );
    assert_eq!(machine.try_set("wave"), Err(Refusal::ExitRule));
    assert_eq!(library.graph("a")?.try_set("wave"), Ok(()));

    game.animator.on_enter("b", |_, world, entity| _ = world.insert_one(entity, 'b'));
    game.step(0.1);
    assert_eq!(state(&mut game, entity), "a");
    *game.get::<Machine>(entity).data_mut::<u32>().unwrap() = 1;
    game.step(0.1);
    assert_eq!(*game.get::<char>(entity), 'b');
    Ok(())
}

#[test]
fn a_bare_transition_waits_for_every_repeat() {
    for (timing, seconds) in [("repeat = 3", 3.0), ("ping-pong = true, loop = false", 2.0)] {
        let (mut game, entity) = spawn(&bake(&format!(
            "start = 'a'\nstates = {{ a = {{ clip = 'go', {timing} }}, b.clip = 'two' }}
            transitions = [{{ from = 'a', to = 'b' }}]"
        )));
        let states =
            [seconds - 0.01, 0.02].map(|span| (game.step(span), state(&mut game, entity)).1);
        assert_eq!(states, ["a", "b"]);
    }
}

#[test]
fn a_random_state_is_not_entered_again_for_a_seed_or_for_the_games_own_clip() {
    let library = bake(RANDOM);
    let (mut game, entity) = spawn(&library);
    game.step(0.1);
    for seed in 0..8 {
        game.get::<Machine>(entity).set_seed(seed);
        assert!(game.step(0.01).is_empty());
    }
    game.get::<Player>(entity).play(library.clip("go").unwrap().looped()).unwrap();
    assert!(game.step(0.25).iter().all(|event| matches!(event, Event::Clip(..))));
    assert_near(game.at(entity, "body"), [0.25, 0.0, 0.0], 1e-3);
}

#[test]
fn the_heros_knee_is_not_pulled_straight_by_a_locked_foot_that_has_left_the_ground() {
    let mut game = Game::default();
    let hero = game.world.spawn(animbake_tests::baked("hero").graph("hero").unwrap().components());
    // It goes a third faster than its run, so its feet are left behind.
    game.world.insert_one(hero, Transform::IDENTITY).unwrap();
    game.get::<Player>(hero).set_number("speed", 3.5).unwrap();
    game.run(1.0, 60);
    for _ in 0..120 {
        game.get::<Transform>(hero).translation[2] += 4.7 / 60.0;
        game.step(1.0 / 60.0);
        let [hip, knee, ankle] =
            ["thigh_l", "shin_l", "foot_l"].map(|node| glam::Vec3::from(game.at(hero, node)));
        let extension = hip.distance(ankle) / (hip.distance(knee) + knee.distance(ankle));
        assert!(ankle.y < 0.2 || extension < 0.99, "{extension} at a height of {}", ankle.y);
    }
}
