//! What must always be true of players and machines, whatever the game does.
//!
//! `PROPTEST_CASES` sets how many games each property plays.

use animbake::hecs::Entity;
use animbake::*;
use animbake_tests::{Game, seeded};
use glam::Quat;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestCaseResult, TestRunner};

use crate::player_games::*;
use crate::rigs::troupe;

/// A character, and what its game does.
#[derive(Clone, Debug)]
struct Case {
    clips: Repertoire,
    has_machine: bool,
    script: Vec<Act>,
}

/// The character after a step.
#[derive(Clone, Debug, PartialEq)]
struct Frame {
    turns: Vec<Quat>,
    travel: f32,
    events: Vec<Event>,
}

fn frame(game: &mut Game, entity: Entity, span: Time) -> Frame {
    let events = game.animator.step(&mut game.world, span);
    let is_own = |event: &&Event| matches!(event, Event::Clip(own, _) | Event::State(own, _) if *own == entity);
    let pose = game.get::<Pose>(entity);
    let turns =
        (0..pose.rig().node_count()).map(|node| Quat::from_array(pose.local(node).rotation));
    Frame {
        turns: turns.collect(),
        travel: game.place(entity)[2],
        events: events.iter().filter(is_own).cloned().collect(),
    }
}

impl Case {
    fn play(&self, rate: u32) -> Vec<Frame> {
        self.play_with(rate, |_, _, _| {})
    }

    /// `meddle` is called before each act, with its number.
    fn play_with(&self, rate: u32, mut meddle: impl FnMut(&mut Game, Entity, usize)) -> Vec<Frame> {
        let mut game = Game::default();
        let entity = self.clips.spawn(&mut game, self.has_machine);
        let mut frames = vec![frame(&mut game, entity, Time::ZERO)];
        for (number, act) in self.script.iter().enumerate() {
            meddle(&mut game, entity, number);
            act.make(&self.clips, &mut game, entity);
            let beats = if number + 1 == self.script.len() { 10 } else { act.beats };
            let steps = (BEAT * beats.into()).ticks() / Time::hz(rate).ticks();
            frames.extend((0..steps).map(|_| frame(&mut game, entity, Time::hz(rate))));
        }
        frames
    }

    fn changed(&self, change: impl Fn(&Act) -> Kind) -> Self {
        let script = self.script.iter().map(|act| Act { kind: change(act), ..*act }).collect();
        Self { script, ..self.clone() }
    }

    /// The same, where `layer` has cut to something at the start and is never stopped.
    fn covered_by(&self, layer: usize) -> Self {
        let mut case = self.changed(|act| match act.kind {
            Kind::Stop if act.layer == layer => Kind::Nothing,
            kind => kind,
        });
        case.script.insert(0, Act { layer, kind: Kind::Cut, beats: 0, ..self.script[0] });
        case
    }
}

/// About the angle between two rotations, with none of the noise of an arc cosine.
fn angle(a: Quat, b: Quat) -> f32 {
    2.0 * (a - b).length().min((a + b).length())
}

/// What `layer` reported, or with `None` the machine, each with its weight.
fn heard(frames: &[Frame], layer: Option<usize>) -> Vec<(String, f32)> {
    let events = frames.iter().flat_map(|frame| &frame.events);
    let told = events.filter_map(|event| match event {
        Event::Clip(_, own) if Some(own.layer) == layer => {
            Some((format!("{:?} {} {}", own.kind, own.clip.name(), own.name()), own.weight))
        }
        Event::State(_, own) if layer.is_none() => Some((format!("{own:?}"), 1.0)),
        _ => None,
    });
    told.collect()
}

/// Clips that play together report in turn, so only the order of states is compared.
fn assert_heard_alike(a: &[Frame], b: &[Frame], layer: Option<usize>) -> TestCaseResult {
    let [a, b] = [a, b].map(|frames| {
        let mut all = heard(frames, layer);
        if layer.is_some() {
            all.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        }
        all
    });
    let is_alike =
        |(a, b): (&(String, f32), &(String, f32))| a.0 == b.0 && (a.1 - b.1).abs() < 0.01;
    prop_assert!(
        a.len() == b.len() && a.iter().zip(&b).all(is_alike),
        "on {layer:?}:\n{a:?}\n{b:?}"
    );
    Ok(())
}

/// `nodes` and, with a tolerance for it, the travel are the same in each frame.
fn assert_alike(a: &[Frame], b: &[Frame], nodes: &[usize], travel: f32) -> TestCaseResult {
    prop_assert_eq!(a.len(), b.len());
    for (number, (a, b)) in a.iter().zip(b).enumerate().skip(1) {
        prop_assert!(
            (a.travel - b.travel).abs() <= travel,
            "frame {number}: {} and {}",
            a.travel,
            b.travel
        );
        for &node in nodes {
            let apart = angle(a.turns[node], b.turns[node]);
            prop_assert!(apart < 0.002, "frame {number}: node {node} is {apart} apart");
        }
    }
    Ok(())
}

/// The shortest fade takes 0.2 over a gap of 1.2, at twice its mean speed in the middle. Three layers may do
/// that at once. The fastest clip travels at 4, at a speed of 1.5, and keeping in step may hurry it fourfold.
fn nothing_pops(case: &Case) -> TestCaseResult {
    for (number, pair) in case.play(240).windows(2).enumerate() {
        let turns = pair[0].turns.iter().zip(&pair[1].turns);
        let fastest = turns.map(|(a, b)| angle(*a, *b) * 240.0).fold(0.0, f32::max);
        prop_assert!(fastest < 36.0, "a node turns by {fastest} a second in frame {number}");
        let speed = (pair[1].travel - pair[0].travel) * 240.0;
        prop_assert!((-0.002..24.0).contains(&speed), "it travels at {speed} in frame {number}");
    }
    Ok(())
}

fn the_size_of_a_step_does_not_matter(case: &Case) -> TestCaseResult {
    let slow = case.play(10);
    let nodes: Vec<_> = (0..slow[0].turns.len()).collect();
    for rate in [60, 240] {
        let fast = case.play(rate);
        for layer in [None, Some(BASE), Some(BODY), Some(ARMS)] {
            assert_heard_alike(&slow, &fast, layer)?;
        }
        let on_beats: Vec<_> = fast.into_iter().step_by(rate as usize / 10).collect();
        assert_alike(&slow, &on_beats, &nodes, 0.005)?;
    }
    Ok(())
}

fn one_layer_changes_no_other(case: &Case) -> TestCaseResult {
    let (arms, others): (Vec<_>, Vec<_>) =
        (0..case.clips.library.rig().node_count()).partition(|node| case.clips.arms.contains(node));
    // The two upper layers share a parameter.
    let is_arms = |act: &Act| act.layer == ARMS && act.kind != Kind::Ease;
    let with = case.play(30);
    let without = case.changed(|act| if is_arms(act) { Kind::Nothing } else { act.kind }).play(30);
    assert_alike(&with, &without, &others, 0.005)?;
    for layer in [None, Some(BASE), Some(BODY)] {
        assert_heard_alike(&with, &without, layer)?;
    }

    let covered = case.covered_by(ARMS);
    let is_cut = |act: &Act| act.layer < ARMS && act.kind == Kind::Fade;
    let over_cuts = covered.changed(|act| if is_cut(act) { Kind::Cut } else { act.kind }).play(30);
    let covered = covered.play(30);
    assert_alike(&covered, &over_cuts, &arms, f32::MAX)?;
    assert_heard_alike(&covered, &over_cuts, Some(ARMS))
}

fn one_entity_changes_no_other(case: &Case) -> TestCaseResult {
    let mut others = Vec::new();
    let in_a_crowd = case.play_with(30, |game, _, number| {
        others.push(case.clips.spawn(game, case.has_machine));
        for (&other, act) in others.iter().zip(case.script.iter().cycle().skip(number + 1)) {
            act.make(&case.clips, game, other);
        }
    });
    prop_assert!(in_a_crowd == case.play(30));
    Ok(())
}

fn what_does_not_show_is_not_heard_and_does_not_move_it(case: &Case) -> TestCaseResult {
    let nodes: Vec<_> = (0..case.clips.library.rig().node_count()).collect();
    let assert_hidden = |case: &Case, layer: usize, weight: f32| {
        let turn_down =
            |game: &mut Game, entity, _| game.get::<Player>(entity).set_layer_weight(layer, weight);
        let is_hidden = |act: &Act| act.layer == layer && act.kind != Kind::Ease;
        let busy = case.play_with(30, turn_down);
        let still = case.changed(|act| if is_hidden(act) { Kind::Nothing } else { act.kind });
        prop_assert!(heard(&busy, Some(layer)).iter().all(|(_, weight)| *weight == 0.0));
        assert_alike(&busy, &still.play_with(30, turn_down), &nodes, 0.005)
    };
    assert_hidden(&case.covered_by(BODY), BASE, 1.0)?;
    assert_hidden(case, BODY, 0.0)
}

fn a_save_or_a_restore_loses_nothing(case: &Case) -> TestCaseResult {
    let expected = case.play(30);
    let restored = case.play_with(30, |game, entity, number| {
        let snapshot = game.capture();
        for act in &case.script[number / 2..number] {
            act.make(&case.clips, game, entity);
            game.step(0.07);
        }
        game.restore(&snapshot);
    });
    prop_assert!(restored == expected);
    let loaded = case.play_with(30, |game, entity, _| {
        let text = serde_json::to_string(&game.get::<Player>(entity).save()).unwrap();
        let saved: SavedPlayer = serde_json::from_str(&text).unwrap();
        *game.get(entity) = saved.load(&case.clips.library).unwrap();
        if let Ok(machine) = game.world.query_one_mut::<&mut Machine>(entity) {
            *machine = machine.save().load(&case.clips.machine()).unwrap();
        }
    });
    // The text of a double may read back a bit off.
    assert_alike(&loaded, &expected, &Vec::from_iter(0..expected[0].turns.len()), 1e-5)?;
    prop_assert!(loaded.iter().map(|own| &own.events).eq(expected.iter().map(|own| &own.events)));
    Ok(())
}

fn cases(rigs: impl Strategy<Value = Rig>) -> impl Strategy<Value = Case> {
    let clips =
        (rigs, any::<[u8; 32]>().no_shrink()).prop_map(|(rig, seed)| Repertoire::new(&rig, seed));
    (clips, any::<bool>(), script()).prop_map(|(clips, has_machine, script)| Case {
        clips,
        has_machine,
        script,
    })
}

fn config(cases: u32) -> Config {
    seeded(std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap()))
}

macro_rules! properties {
    ($($property:ident),*) => {
        mod on_random_rigs {
            use super::*;
            $(#[test]
            fn $property() {
                let rigs = (troupe(), 0..3usize).prop_map(|(all, one)| all[one].libraries[0].rig());
                let outcome = TestRunner::new(config(40)).run(&cases(rigs.no_shrink()), |case| super::$property(&case));
                outcome.unwrap_or_else(|failure| panic!("{failure:?}"));
            })*
        }

        fn all_properties(case: Case) -> TestCaseResult {
            $($property(&case)?;)*
            Ok(())
        }
    };
}

properties!(
    nothing_pops,
    the_size_of_a_step_does_not_matter,
    one_layer_changes_no_other,
    one_entity_changes_no_other,
    what_does_not_show_is_not_heard_and_does_not_move_it,
    a_save_or_a_restore_loses_nothing
);

#[test]
#[ignore = "it needs a folder of real glTF files, named by ANIMBAKE_CORPUS"]
fn all_hold_on_real_rigs() {
    let rigs = crate::corpus().map(|library| library.rig()).filter(|rig| rig.node_count() > 0);
    let cases = cases(prop::sample::select(Vec::from_iter(rigs)));
    TestRunner::new(config(60))
        .run(&cases, all_properties)
        .unwrap_or_else(|failure| panic!("{failure:?}"));
}
