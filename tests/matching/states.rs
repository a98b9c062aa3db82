//! A matching state among the rest: transitions, layers, events, level of detail, rollback, saves and reload.

use animbake::*;
use animbake_tests::{baked, pool};

use crate::baking::{bake, takes};
use crate::character::{Character, FRAME, along, roam};

pub fn built(library: &Library) -> Machine {
    let state = |name| State::new(library.clip(name).unwrap().once()).fade(secs(0.2));
    let arm = Mask::subtree(&library.rig(), "shoulder_r", 0).unwrap();
    Machine::builder("roam")
        .layer(Layer::local().masked(&arm))
        .state("roam", State::matching(library.motion_database("roam").unwrap()))
        .state("strike", state("attack"))
        .state("wave", state("wave").on_layer(1))
        .transition("roam", "strike", When::trigger("attack"))
        .transition("roam", "wave", When::trigger("wave"))
        .build()
        .unwrap()
}

#[test]
fn a_transition_leads_out_of_it_and_back_with_no_jolt() {
    let mut hero = Character::new(built(&baked("roam")));
    hero.steer(along([0.0, 1.2])).play(2.0).get::<Player>().set_flag("attack", true).unwrap();
    assert!(hero.watch(0.3).jolt < 1.0 && hero.get::<Machine>().last_match().is_none());
    assert!(hero.watch(0.6).velocity.length() < 0.01 && hero.playing().clip.name() == "attack");
    assert!(hero.watch(1.5).jolt < 1.0 && hero.get::<Machine>().is_in("roam"));
    hero.assert_goes([0.0, 1.2]);
}

#[test]
fn it_goes_on_beneath_a_state_of_another_layer() {
    let [mut waving, mut plain] = [(); 2].map(|()| Character::new(built(&baked("roam"))));
    waving.get::<Player>().set_flag("wave", true).unwrap();
    for hero in [&mut waving, &mut plain] {
        hero.steer(along([1.2, 0.0])).play(1.0);
    }
    assert!(waving.node("hand_r").y > plain.node("hand_r").y + 0.4);
    assert!(waving.play(3.0).position().distance(plain.play(3.0).position()) < 0.001);
    assert!(waving.get::<Machine>().is_in("roam"));
}

#[test]
fn it_takes_over_again_when_the_games_own_clip_ends() {
    let library = baked("roam");
    let mut hero = Character::new(built(&library));
    hero.steer(along([0.0, 1.2])).play(1.0);
    hero.get::<Player>().fade_to(library.clip("attack").unwrap(), secs(0.1)).unwrap();
    assert_eq!(hero.play(0.9).playing().clip.name(), "attack");
    hero.play(1.5).assert_goes([0.0, 1.2]);
}

#[test]
fn an_exit_time_counts_seconds_and_a_layer_cannot_match() {
    let library = baked("roam");
    let state = || State::matching(library.motion_database("roam/roam").unwrap());
    let idle = || State::new(library.clip("idle").unwrap().looped());
    let builder = Machine::builder(0).state(0, state()).state(1, idle());
    let mut hero = Character::new(builder.transition(0, 1, When::exit_time(2.5)).build().unwrap());
    assert!(hero.steer(along([0.0, 3.0])).play(2.45).get::<Machine>().is_in(0));
    assert!(hero.play(0.1).get::<Machine>().is_in(1));

    let builder = Machine::builder(0).layer(Layer::local()).state(0, idle());
    let error = builder.state(1, state().on_layer(1)).build().unwrap_err().to_string();
    assert!(error.contains("must play on the base layer"), "{error}");
}

#[test]
fn its_feet_are_heard_to_land_in_turn() {
    let mut hero = Character::new(roam());
    hero.steer(along([0.0, 1.2])).play(2.0);
    let mut feet = Vec::new();
    for _ in 0..600 {
        feet.extend(hero.step(FRAME).iter().filter_map(|event| match event {
            Event::Clip(_, event) if event.name() == "footstep" => Some(event.payload().to_owned()),
            _ => None,
        }));
    }
    // The takes walk at two steps a second.
    assert!(
        (19..=21).contains(&feet.len()) && feet.windows(2).all(|pair| pair[0] != pair[1]),
        "{feet:?}"
    );
}

#[test]
fn culling_changes_neither_its_path_nor_what_hangs_from_its_foot() {
    let [seen, culled] = [false, true].map(|is_culled| {
        let mut hero = Character::new(roam());
        let foot = hero.get::<Pose>().rig().node("foot_l").unwrap();
        let spur = hero.world.spawn((Attachment::new(hero.entity, foot), Transform::IDENTITY));
        hero.get::<Pose>().set_culled(is_culled);
        hero.steer(along([0.5, 0.0])).play(3.0);
        (hero.position(), hero.world.get::<&Transform>(spur).unwrap().translation)
    });
    assert_eq!(seen, culled);
}

#[test]
fn a_rollback_and_a_save_each_lead_to_the_same_bits() {
    let library = baked("roam");
    let go_on = |hero: &mut Character| hero.play(0.5).steer(along([-1.0, 0.0])).play(1.0).bits();
    // The second is saved as it fades out of matching.
    for (attacks, seconds) in [(false, 0.35), (true, 0.1)] {
        let mut hero = Character::new(built(&library));
        hero.steer(along([2.0, 2.0]))
            .play(0.7)
            .get::<Player>()
            .set_flag("attack", attacks)
            .unwrap();
        hero.play(seconds);
        let mut snapshot = Snapshot::default();
        hero.animator.capture(&mut hero.world, &mut snapshot);
        let saved = (hero.get::<Machine>().save(), hero.get::<Player>().save());
        let text = serde_json::to_string(&saved).unwrap();
        let mut loaded = Character::at(built(&library), *hero.get::<Transform>());
        *loaded.get::<RootMotion>() = *hero.get::<RootMotion>();
        let expected = go_on(&mut hero);

        hero.animator.restore(&mut hero.world, &snapshot);
        assert!(go_on(&mut hero) == expected);
        let saved: (SavedMachine, SavedPlayer) = serde_json::from_str(&text).unwrap();
        *loaded.get::<Machine>() = saved.0.load(&built(&library)).unwrap();
        *loaded.get::<Player>() = saved.1.load(&library).unwrap();
        assert!(go_on(&mut loaded) == expected);
    }
}

#[test]
fn a_reload_brings_other_takes_without_a_stumble() {
    let folder = takes();
    let old = bake(&folder, r#"match = ["Stand", "Walk"]"#).unwrap();
    let new = bake(&folder, r#"match = ["Stand", "WalkT*", "Run*"]"#).unwrap();
    for machine in [old.graph("roam").unwrap(), built(&old)] {
        let mut hero = Character::new(machine);
        hero.steer(along([0.0, 3.5])).play(2.0).assert_goes([0.0, 1.2 * 1.5]);
        let mut reload = Reload::new(&old, &new).unwrap();
        reload.machine(hero.get());
        reload.player(hero.get());
        assert!(hero.watch(1.5).jolt < 1.0);
        hero.assert_goes([0.0, 3.5]);
    }
}

#[test]
fn a_crowd_has_the_same_bits_at_each_simd_level_and_thread_count_and_takes_turns_to_search() {
    let crowd = |simd: Simd, threads: usize| {
        let mut hero = Character::new(roam());
        hero.animator = Animator::new().with_simd(simd);
        let machine = roam();
        let spawn = |index: u16| {
            let entity = hero.world.spawn(machine.clone().components());
            let place = Transform::at([f32::from(index % 20), 0.0, f32::from(index / 20)]);
            hero.world.insert(entity, (RootMotion::applied(), place)).unwrap();
            hero.world.get::<&mut Machine>(entity).unwrap().steer(along([1.0, 0.5]));
            entity
        };
        let others: Vec<_> = (0..240).map(spawn).collect();
        pool(threads).install(|| _ = hero.play(1.0));
        let queries = |hero: &Character| {
            let query = |&own| hero.world.get::<&Machine>(own).unwrap().last_match().unwrap().query;
            others.iter().map(query).collect::<Vec<_>>()
        };
        let before = queries(&hero);
        hero.step(FRAME);
        let searches = queries(&hero).iter().zip(&before).filter(|(new, old)| new != old).count();
        // Each searches once in twelve steps.
        assert!((5..60).contains(&searches), "{searches}");
        let bits = |&entity| {
            hero.entity = entity;
            hero.bits()
        };
        others.iter().flat_map(bits).collect::<Vec<_>>()
    };
    let expected = crowd(Simd::SCALAR, 1);
    assert!(Simd::available().skip(1).all(|simd| crowd(simd, 2) == expected));
}

#[test]
fn its_last_match_tells_the_path_the_choice_and_the_runners_up() {
    let mut hero = Character::new(roam());
    let found = hero.steer(along([1.2, 0.0])).play(3.0).get::<Machine>().last_match().unwrap();
    let [x, z] = hero.position().into();
    for (point, seconds) in found.path.into_iter().zip([0.3, 0.6, 1.0]) {
        animbake_tests::assert_near(
            point,
            [x + 1.2 * seconds, z, std::f32::consts::FRAC_PI_2],
            0.02,
        );
    }
    assert!(found.chosen.clip == hero.playing().clip && found.runners_up.len() == 4);
    assert!(found.runners_up.is_sorted_by_key(|own| own.cost));
}

#[test]
fn on_the_gpu_its_feet_are_locked_as_on_the_cpu() {
    for has_modifier in [false, true] {
        let [mut on_cpu, mut on_gpu] = [(); 2].map(|()| Character::new(roam()));
        on_gpu.world.insert_one(on_gpu.entity, OnGpu).unwrap();
        let mut shown = Pose::new(&on_cpu.get::<Pose>().rig());
        for hero in [&mut on_cpu, &mut on_gpu] {
            if has_modifier {
                hero.get::<Modifiers>().push(NodeEdit::offset(1).translation([0.0, -0.1, 0.0]));
            }
            hero.steer(along([0.5, 0.0])).play(2.0);
        }
        assert!(on_gpu.animator.read_pose(&mut on_gpu.world, on_gpu.entity, &mut shown));
        assert!(animbake_tests::pose_bits(&shown) == animbake_tests::pose_bits(on_cpu.get()));
        assert!(on_gpu.get::<Pose>().is_empty());
    }
}

#[test]
fn a_clone_of_a_running_machine_matches_with_a_new_player() {
    let mut hero = Character::new(roam());
    let mut clone = Character::new(hero.play(1.0).get::<Machine>().clone());
    clone.steer(along([0.0, 1.2])).play(2.0).assert_goes([0.0, 1.2]);
}

#[test]
fn a_leader_that_teleports_as_matching_ends_throws_it_no_further() {
    let attack = baked("roam").clip("attack").unwrap();
    for fade in [Fade::from(secs(0.3)), Fade::inertial(secs(0.3))] {
        let mut hero = Character::new(roam());
        hero.play(1.0).steer(Steering::new(glam::Vec3::ZERO).led_by([50.0, 0.0, 0.0]));
        while hero.position().x < 1.0 {
            hero.step(FRAME);
        }
        hero.get::<Player>().fade_to(attack.clone(), fade).unwrap();
        assert!(hero.watch(0.5).velocity.length() < 0.5);
    }
}

#[test]
fn on_the_gpu_a_modifier_that_was_turned_off_leaves_nothing_behind() {
    let [on_cpu, on_gpu] = [false, true].map(|is_on_gpu| {
        let library = baked("roam");
        let machine = Machine::builder("idle")
            .state("idle", State::new(library.clip("idle").unwrap().looped()))
            .state("roam", State::matching(library.motion_database("roam").unwrap()));
        let mut hero = Character::new(machine.build().unwrap());
        if is_on_gpu {
            hero.world.insert_one(hero.entity, OnGpu).unwrap();
        }
        let arm = IkGoal::two_bone(&library.rig(), "upper_arm_l", "forearm_l", "hand_l").unwrap();
        hero.get::<Modifiers>().push(arm.towards([0.3, 1.4, 0.3], 0.5));
        hero.play(0.2).get::<Machine>().force("roam").unwrap();
        hero.steer(along([0.0, 1.2])).play(0.2);
        hero.get::<Modifiers>().get_mut::<IkGoal>(0).unwrap().weight = 0.0;
        let (hand, entity) = (library.rig().node("hand_l").unwrap(), hero.play(2.0).entity);
        assert_eq!(hero.get::<Pose>().is_empty(), is_on_gpu);
        hero.animator.node_matrix(&mut hero.world, entity, hand)
    });
    assert_eq!(on_cpu, on_gpu);
}
