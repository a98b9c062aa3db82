//! What an engine needs of the step beyond a game's calls.

use animbake::hecs::World;
use animbake::host::{Host, entity};
use animbake::*;
use animbake_tests::{baked, pose_bits};

#[test]
fn a_pose_that_is_no_longer_culled_catches_up_with_no_time_passing() {
    let library = baked("humanoid");
    let rig = library.rig();
    let mut world = World::new();
    let mut animator = Animator::new();
    let gaze =
        IkGoal::look_at(&rig, "head", [0.0, 0.0, 1.0]).unwrap().towards([2.0, 1.0, 1.0], 1.0);
    let [seen, revealed, hidden] = [false, true, true].map(|is_culled| {
        let mut pose = Pose::new(&rig);
        pose.set_culled(is_culled);
        let player = Player::new(library.clip("run").unwrap());
        world.spawn((player, pose, Skin::new(&rig), Modifiers::new().with(gaze.clone())))
    });
    let swords = [seen, revealed].map(|carrier| {
        world.spawn((Attachment::new(carrier, rig.node("hand_r").unwrap()), Transform::IDENTITY))
    });
    animator.step(&mut world, secs(0.3));
    world.get::<&mut Pose>(revealed).unwrap().set_culled(false);
    animator.catch_up(&mut world);

    let bits = |entity| pose_bits(&world.get::<&Pose>(entity).unwrap());
    let skin = |entity| world.get::<&Skin>(entity).unwrap().matrices().to_vec();
    let [one, other] = swords.map(|sword| *world.get::<&Transform>(sword).unwrap());
    assert_eq!((bits(revealed), skin(revealed), other), (bits(seen), skin(seen), one));
    assert_eq!(bits(hidden), pose_bits(&Pose::new(&rig)));
    assert_ne!(bits(hidden), bits(seen));
}

#[test]
fn a_player_at_rest_shows_the_rest_pose_and_then_plays_as_any_other() {
    let library = baked("humanoid");
    let rig = library.rig();
    let run = library.clip("run").unwrap();
    let mut player = Player::at_rest(&rig);
    player.step(secs(1), |event| panic!("{event:?}"));
    assert_eq!(crate::pose_of(&player).matrices(), Pose::new(&rig).matrices());

    let mut other = Player::new(&run);
    player.play(&run).unwrap();
    assert_eq!(player.step(secs(0.3), drop), other.step(secs(0.3), drop));
    assert_eq!(pose_bits(&crate::pose_of(&player)), pose_bits(&crate::pose_of(&other)));
}

#[test]
fn only_tables_whose_transforms_the_step_uses_need_them() {
    let library = baked("humanoid");
    let player = || Player::new(library.clip("run").unwrap());
    let pose = || Pose::new(&library.rig());
    let mut world = World::new();
    world.spawn((player(), pose()));
    world.spawn((player(),));
    world.spawn((player(), pose(), RootMotion::applied()));
    world.spawn((player(), pose(), Modifiers::new()));
    world.spawn((BoundNode::new(entity(0, 0), 0),));
    let mut needs = Vec::new();
    world.tables(&mut |table| needs.push(table.needs_transforms()));
    assert_eq!(needs, [false, true, true, true, true]);
}

#[test]
fn characters_of_many_small_tables_have_the_bits_that_each_has_alone() {
    struct Tag<const BIT: usize>;
    let hero = baked("hero");
    let clips: Vec<_> = hero.clips().collect();
    let parts = |index: usize| {
        let player =
            Player::new(clips[index % clips.len()].looped().starting_at(secs(0.01 * index as f64)));
        let mut pose = Pose::new(&hero.rig());
        pose.set_turned(true);
        (player, pose, Skin::new(&hero.rig()))
    };
    let mut world = hecs::World::new();
    let cast: Vec<_> = (0..48).map(|index| world.spawn(parts(index))).collect();
    for (index, &entity) in cast.iter().enumerate() {
        let has = |bit: usize| index >> bit & 1 == 1;
        has(0).then(|| world.insert_one(entity, Tag::<0>));
        has(1).then(|| world.insert_one(entity, Transform::IDENTITY));
        has(2).then(|| world.insert_one(entity, Tag::<2>));
        has(3).then(|| world.insert_one(entity, Tag::<3>));
        has(4).then(|| world.insert_one(entity, Tag::<4>));
    }
    Animator::new().step(&mut world, secs(0.1));
    assert!(world.query_mut::<&Transform>().into_iter().all(|own| *own == Transform::IDENTITY));

    for (index, entity) in cast.into_iter().enumerate() {
        let mut alone = hecs::World::new();
        let twin = alone.spawn(parts(index));
        Animator::new().with_simd(Simd::SCALAR).step(&mut alone, secs(0.1));
        let [found, expected] = [world.get::<&Skin>(entity), alone.get::<&Skin>(twin)];
        assert!(found.unwrap().as_bytes() == expected.unwrap().as_bytes(), "{index}");
    }
}
