//! Requests, priorities, rules, one-shots and transitions.

use animbake::hecs::{Entity, World};
use animbake::*;
use animbake_tests::blobs::Blob;

use crate::Mode::{self, *};

/// Loops of 1 for idle and move, and one-shots of 0.5 for attack and 2 for stagger.
fn states() -> [State; 4] {
    let lengths = [("idle", 1.0), ("move", 1.0), ("attack", 0.5), ("stagger", 2.0)];
    let library =
        lengths.iter().fold(Blob::prop(), |blob, (name, length)| blob.clip(name, *length)).load();
    let [idle, walk, attack, stagger] = lengths.map(|(name, _)| library.clip(name).unwrap());
    [idle.looped(), walk.looped(), attack.once(), stagger.once()].map(State::new)
}

/// Attack has priority 1, and stagger 2 and a fade of 1. The data is stamina.
fn fighter() -> MachineBuilder<Mode, u32> {
    let [idle, walk, attack, stagger] = states();
    let builder = Machine::builder_with(Idle, 0).state(Idle, idle).state(Move, walk);
    builder.state(Attack, attack.priority(1)).state(Stagger, stagger.priority(2).fade(secs(1)))
}

struct Driven {
    machine: Machine,
    player: Player,
}

impl Driven {
    /// A machine that has had its first step, of no time.
    fn new<D: Clone + Send + Sync + 'static>(builder: MachineBuilder<Mode, D>) -> Self {
        let machine = builder.build().unwrap();
        let mut started = Self { player: machine.player(), machine };
        assert_eq!(started.step(0.0), "Enter(Idle)");
        started
    }

    fn step(&mut self, seconds: f64) -> String {
        let mut events = Vec::new();
        self.machine.step(&mut self.player, secs(seconds), |event| {
            if let MachineEvent::State(event) = event {
                events.push(format!("{event:?}"));
            }
        });
        events.join(" ")
    }

    fn place(&self) -> (Mode, Time) {
        (self.machine.state().unwrap(), self.player.position())
    }
}

#[test]
fn every_pair_of_priorities_answers_each_call_by_the_rule() {
    type Call = fn(&mut Machine, Mode) -> Result<(), Refusal>;
    let tries: [(Call, Call); 2] =
        [(Machine::try_set, |m, s| m.can_set(s)), (Machine::try_reset, |m, s| m.can_reset(s))];
    // A row is the current state's priority, and a column the next one's.
    let yields = [[true, true, true], [false, false, true], [false, false, false]];
    for (from, to) in (0..3).flat_map(|from| (0..3).map(move |to| (from, to))) {
        let [idle, walk, ..] = states();
        let builder = Machine::builder(Idle).state(Idle, idle.priority(from as u32));
        let machine = builder.state(Move, walk.priority(to as u32)).build().unwrap();
        let expected = if yields[from][to] { Ok(()) } else { Err(Refusal::Priority) };
        for (call, ask) in tries {
            let mut machine = machine.clone();
            assert_eq!((ask(&mut machine, Move), machine.is_in(Idle)), (expected, true));
            assert_eq!(
                (call(&mut machine, Move), machine.is_in(Move)),
                (expected, expected.is_ok())
            );
        }
        let mut forced = machine;
        assert_eq!((forced.force(Move), forced.is_in(Move)), (Ok(()), true));
    }
}

#[test]
fn the_three_calls_differ_on_the_current_state() {
    for interrupts in [false, true] {
        let [idle, ..] = states();
        let idle = if interrupts { idle.interrupts_itself() } else { idle };
        let mut it = Driven::new(Machine::builder(Idle).state(Idle, idle));
        it.step(0.25);
        assert_eq!(
            (it.machine.try_set(DefaultState), it.step(0.25), it.place()),
            (Ok(()), String::new(), (Idle, secs(0.5)))
        );
        let expected = if interrupts {
            (Ok(()), "Exit(Idle) Enter(Idle)")
        } else {
            (Err(Refusal::Itself), "")
        };
        assert_eq!((it.machine.try_reset(DefaultState), &*it.step(0.25)), expected);
        it.machine.force(DefaultState).unwrap();
        assert_eq!((&*it.step(0.125), it.place()), ("Exit(Idle) Enter(Idle)", (Idle, secs(0.125))));
        assert_eq!(
            [it.machine.force(Move), it.machine.force("idle")],
            [Err(Refusal::UnknownState); 2]
        );
    }
}

#[test]
fn rules_see_both_states_and_the_data() {
    let builder = fighter().can_enter(Attack, |from, _, stamina| from == Idle && *stamina > 0);
    let mut machine = builder.can_exit(Move, |_, to, _| to != Stagger).build().unwrap();
    assert_eq!(machine.try_set(Attack), Err(Refusal::EnterRule));
    *machine.data_mut::<u32>().unwrap() = 1;
    assert_eq!(machine.can_set(Attack), Ok(()));
    machine.try_set(Move).unwrap();
    assert_eq!(
        [Attack, Stagger].map(|to| machine.try_set(to)),
        [Err(Refusal::EnterRule), Err(Refusal::ExitRule)]
    );
}

#[test]
fn a_one_shot_ends_in_its_successor_or_the_default_with_the_time_left_over() {
    let mut it = Driven::new(fighter());
    it.machine.try_set(Attack).unwrap();
    assert_eq!(it.step(0.7), "Exit(Idle) Enter(Attack) Exit(Attack) Enter(Idle)");
    assert_eq!(it.place(), (Idle, secs(0.2)));

    let mut it = Driven::new(fighter().successor(Attack, Stagger).successor(Stagger, Move));
    it.machine.try_set(Attack).unwrap();
    it.step(2.75);
    assert_eq!(it.place(), (Move, secs(0.25)));
}

#[test]
fn an_interrupted_attack_that_ends_in_the_fade_changes_nothing() {
    let mut it = Driven::new(fighter());
    it.machine.try_set(Attack).unwrap();
    it.step(0.4);
    it.machine.try_set(Stagger).unwrap();
    assert_eq!(it.step(0.5), "Exit(Attack) Enter(Stagger)");
    assert_eq!(it.place(), (Stagger, secs(0.5)));
    assert_eq!(
        it.player.to_string(),
        "layer 0: attack at 0.500 s, weight 0.50\nlayer 0: stagger at 0.500 s, weight 0.50"
    );
}

#[test]
fn a_buffered_request_is_taken_as_the_one_shot_ends_unless_it_has_lapsed() {
    for (patience, expected) in [(0.2, (Attack, secs(0.3))), (0.05, (Idle, secs(0.3)))] {
        let mut it = Driven::new(fighter());
        it.machine.try_set(Attack).unwrap();
        it.step(0.4);
        assert_eq!(it.machine.buffer(Attack, secs(patience)), Err(Refusal::Itself));
        it.step(0.4);
        assert_eq!(it.place(), expected);
    }
}

#[test]
fn transitions_follow_parameters_exit_times_and_priorities() {
    let builder = fighter()
        .transition(Idle, Move, When::above(0, 0.5))
        .transition_from_any(Attack, When::above(1, 0.5));
    let mut it =
        Driven::new(builder.transition(Move, Idle, When::below(0, 0.5).and(When::exit_time(1.5))));
    assert_eq!(it.step(0.1), "");
    it.player.set_parameter(0, 1.0);
    assert_eq!(it.step(0.1), "Exit(Idle) Enter(Move)");
    it.player.set_parameter(0, 0.0);
    assert_eq!((&*it.step(1.5), it.place()), ("Exit(Move) Enter(Idle)", (Idle, secs(0.1))));

    it.machine.force(Stagger).unwrap();
    it.player.set_parameter(1, 1.0);
    it.step(1.0);
    assert_eq!(it.place(), (Stagger, secs(1)));
    it.step(1.25);
    assert_eq!(it.place(), (Attack, secs(0.25)));
}

#[test]
fn transitions_that_chase_each_other_cannot_hang_a_step() {
    let builder =
        fighter().transition(Idle, Move, When::default()).transition(Move, Idle, When::default());
    assert_eq!(Driven::new(builder).step(100.0), "Exit(Idle) Enter(Move)");
    let mut it = Driven::new(fighter().successor(Attack, Attack));
    it.machine.force(Attack).unwrap();
    assert!(it.step(1e6).len() < 2000);
}

#[test]
fn a_state_on_another_layer_plays_over_a_base_that_goes_on() {
    let [idle, _, attack, _] = states();
    let builder = Machine::builder(Idle).layer(Layer::local()).state(Idle, idle.fade(secs(1)));
    let mut it = Driven::new(builder.state(Attack, attack.on_layer(1)));
    it.machine.try_set(Attack).unwrap();
    it.step(0.75);
    assert_eq!(
        it.player.to_string(),
        "layer 0: idle at 0.750 s, weight 1.00\nlayer 1: attack at 0.500 s, weight 0.75"
    );
}

#[test]
fn a_state_that_shares_a_clip_with_the_base_still_gets_its_own_speed() {
    let clip = Blob::prop().clip("walk", 1.0).load().clip("walk").unwrap();
    let builder =
        Machine::builder(Idle).layer(Layer::local()).state(Idle, State::new(clip.looped()));
    let builder = builder.state(Move, State::new(clip.looped().speed(-1.0)));
    let mut it = Driven::new(builder.state(Attack, State::new(clip.once()).on_layer(1)));
    [Attack, Move].into_iter().for_each(|state| it.machine.force(state).unwrap());
    it.step(0.25);
    assert_eq!(it.place(), (Move, secs(-0.25)));
}

#[test]
fn a_faulty_definition_is_refused_with_its_cause() {
    let [idle, ..] = states();
    let other_rig = State::new(animbake_tests::baked("humanoid").clip("idle").unwrap());
    let one = || Machine::builder(Idle).state(Idle, idle.clone());
    for (builder, cause) in [
        (Machine::builder(Idle), "Idle is used but not defined"),
        (one().successor(Idle, Move), "Move is used but not defined"),
        (one().state(Idle, idle.clone()), "defined twice"),
        (one().state(Move, idle.clone().on_layer(1)), "layer that is not there"),
        (one().state(Move, other_rig), "another rig"),
        (one().transition(Idle, Idle, When::above(99, 0.0)), "no parameter 99"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn hooks_run_in_order_and_may_despawn() {
    let mut world = World::new();
    let mut animator = Animator::new();
    let mut machine = fighter().build().unwrap();
    machine.force(Attack).unwrap();
    let fighters: Vec<Entity> =
        (0..3).map(|_| world.spawn((machine.player(), machine.clone()))).collect();
    let log = world.spawn((Vec::<Entity>::new(),));
    animator.on_enter(Attack, move |_, world, entity| {
        world.get::<&mut Vec<Entity>>(log).unwrap().push(entity)
    });
    animator.on_exit(Attack, |_, world, entity| world.despawn(entity).unwrap());
    animator.step(&mut world, secs(0.4));
    assert_eq!((&*world.get::<&Vec<Entity>>(log).unwrap(), world.len()), (&fighters, 4));
    animator.step(&mut world, secs(0.4));
    assert_eq!(world.len(), 1);
}

#[test]
fn the_first_transition_given_is_taken_whether_it_leaves_one_state_or_any() {
    let go = || When::above(0, 0.5);
    let own_first = fighter().transition(Idle, Move, go()).transition_from_any(Attack, go());
    let any_first = fighter().transition_from_any(Attack, go()).transition(Idle, Move, go());
    for (builder, entered) in [(own_first, Move), (any_first, Attack)] {
        let mut driven = Driven::new(builder);
        driven.player.set_parameter(0, 1.0);
        assert!(driven.step(0.1).starts_with(&format!("Exit(Idle) Enter({entered:?})")));
    }
}

#[test]
fn a_machine_with_a_transition_from_any_state_to_each_holds_each_once() {
    let [idle, ..] = states();
    let builder = (0..20_000u32).fold(Machine::builder(0u32), |builder, key| {
        builder
            .state(key, idle.clone())
            .transition_from_any(key, When::above(0, 0.5))
            .can_enter(key, |_, next, ()| next == 777)
    });
    let mut machine = builder.build().unwrap();
    assert_eq!(machine.to_dot().matches("->").count(), 20_000);
    let mut player = machine.player();
    player.set_parameter(0, 1.0);
    machine.step(&mut player, secs(0.1), |_| {});
    assert!(machine.is_in(777u32));
}

#[test]
fn the_graph_shows_states_and_arrows_with_names_as_text() {
    let [idle, _, attack, _] = states();
    let builder = Machine::builder("a\\").state("a\\", idle).state("b", attack.priority(3));
    let dot = builder.transition("a\\", "b", When::above(2, 0.5)).build().unwrap().to_dot();
    assert!(
        dot.starts_with("digraph {")
            && dot.contains(r#"s0 [label="\"a\\\\\"\nidle\nlayer 0, priority 0", peripheries=2"#),
        "{dot}"
    );
    assert!(
        dot.contains(r#"s0 -> s1 [label="parameter 2 > 0.5"]"#)
            && dot.contains(r#"s1 -> s0 [label="ends""#),
        "{dot}"
    );
}
