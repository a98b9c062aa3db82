//! A character on the GPU that a graph drives, and that is recorded for a while.

use animbake::replay::{Recording, Step};
use animbake_tests::pose_bits;

use super::*;

/// The bundled hero, less the spring bones that would keep it on the CPU.
fn hero(twins: &mut Twins) -> Entity {
    let graph = baked("hero").graph("hero").unwrap();
    let [entity, _] = twins.worlds.each_mut().map(|world| {
        let entity = world.spawn(graph.clone().components());
        world.insert(entity, (Transform::IDENTITY, RootMotion::applied())).unwrap();
        let modifiers = world.query_one_mut::<&mut Modifiers>(entity).unwrap();
        modifiers.get_mut::<SpringChain>("ponytail").unwrap().weight = 0.0;
        entity
    });
    twins.worlds[0].insert_one(entity, OnGpu).unwrap();
    entity
}

/// Plays `steps` of a script that has it walk, look, wave, strike, die and get up.
fn play(twins: &mut Twins, gpu: &mut Gpu, hero: Entity, steps: std::ops::Range<u32>) {
    for step in steps {
        for world in &mut twins.worlds {
            let player = world.query_one_mut::<&mut Player>(hero).unwrap();
            player.set_number("speed", 1.5).unwrap();
            player.set_flag("curious", step >= 2).unwrap();
            player.set_flag("wave", step == 4).unwrap();
            player.set_flag("attack", step == 12).unwrap();
            player.set_flag("alive", !(30..40).contains(&step)).unwrap();
        }
        twins.step(gpu);
        let places = twins.worlds.each_ref().map(|world| *world.get::<&Transform>(hero).unwrap());
        assert_eq!(places[0], places[1]);
    }
}

#[test]
fn a_graph_plays_its_states_layers_and_modifiers_with_no_pose() {
    let mut twins = Twins::new();
    let mut gpu = Gpu::new(Limits::default());
    let hero = hero(&mut twins);
    let mut states = Vec::new();
    for step in 0..55 {
        play(&mut twins, &mut gpu, hero, step..step + 1);
        let machine = twins.worlds[0].get::<&Machine>(hero).unwrap();
        states.extend(["move", "strike", "dead"].into_iter().filter(|&own| machine.is_in(own)));
        assert!(twins.is_empty(hero), "step {step}");
    }
    states.dedup();
    assert_eq!(states, ["move", "strike", "move", "dead", "move"]);
}

#[test]
fn a_recording_has_the_bits_of_the_cpus_and_the_pose_goes_again_after_it() {
    let mut twins = Twins::new();
    let mut gpu = Gpu::new(Limits::default());
    let hero = hero(&mut twins);
    // It starts in the middle of a transition.
    play(&mut twins, &mut gpu, hero, 0..13);
    assert!(twins.is_empty(hero));
    twins.animators.iter_mut().for_each(|animator| animator.record(hero, "hero", secs(10)));
    play(&mut twins, &mut gpu, hero, 13..33);

    let [found, expected] = twins.animators.each_ref().map(|animator| {
        let mut poses = Vec::new();
        let keep = |step: &Step| {
            poses.push(pose_bits(&step.pose));
            true
        };
        Recording::from_bytes(&animator.recording()).unwrap().characters[0].replay(keep).unwrap();
        poses
    });
    assert_eq!(found.len(), 20);
    assert!(found == expected);

    twins.animators[0].stop_recording(hero);
    play(&mut twins, &mut gpu, hero, 33..95);
    assert!(twins.is_empty(hero));
}
