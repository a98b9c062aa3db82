//! `animbake-gpu` on a device. The random games in `tests/random` cover its arithmetic.

mod graphs;

use animbake::hecs::{Entity, World};
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::gpu::{Gpu, TOLERANCE};
use animbake_tests::{baked, fixture};
use wgpu::Limits;

/// A crowd on the GPU, and its twin on the CPU.
struct Twins {
    worlds: [World; 2],
    animators: [Animator; 2],
}

impl Twins {
    fn new() -> Self {
        Self { worlds: Default::default(), animators: Default::default() }
    }

    fn spawn(&mut self, player: Player, modifiers: Option<Modifiers>) -> Entity {
        let [entity, _] = self.worlds.each_mut().map(|world| {
            let entity = world.spawn((Pose::new(&player.rig()), player.clone()));
            modifiers.iter().for_each(|own| world.insert_one(entity, own.clone()).unwrap());
            entity
        });
        self.worlds[0].insert_one(entity, OnGpu).unwrap();
        entity
    }

    /// So many of each of three rigs, on all their clips, and every third in a fade.
    fn crowd(count: usize) -> Self {
        let mut twins = Self::new();
        for library in ["humanoid", "hero", "morph"].map(baked) {
            let clips: Vec<_> = library.clips().collect();
            for index in 0..count {
                let clip = |later: usize| clips[(index + later) % clips.len()].looped();
                let mut player = Player::new(clip(0).starting_at(secs(0.037 * index as f64)));
                if index % 3 == 2 {
                    player.fade_to(clip(1), Fade::inertial(secs(1))).unwrap();
                }
                twins.spawn(player, None);
            }
        }
        twins
    }

    #[track_caller]
    fn step(&mut self, gpu: &mut Gpu) {
        for (animator, world) in self.animators.iter_mut().zip(&mut self.worlds) {
            animator.step(world, secs(0.11));
        }
        let results = gpu.pose(&mut self.worlds[0]);
        assert_eq!(results.len(), self.worlds[1].len() as usize);
        for (entity, pose) in self.worlds[1].query_mut::<(Entity, &Pose)>() {
            let error = results[&entity].error(pose);
            assert!(error < TOLERANCE, "{entity:?} is off by {error}");
        }
    }

    fn is_empty(&self, entity: Entity) -> bool {
        self.worlds[0].get::<&Pose>(entity).unwrap().is_empty()
    }
}

#[test]
fn a_rest_pose_is_far_outside_the_tolerance() {
    let mut twins = Twins::new();
    let hero = baked("hero");
    let entity = twins.spawn(Player::new(hero.clip("run").unwrap()), None);
    let mut gpu = Gpu::new(Limits::default());
    twins.step(&mut gpu);
    assert!(
        gpu.pose(&mut twins.worlds[0])[&entity].error(&Pose::new(&hero.rig())) > 100.0 * TOLERANCE
    );
}

#[test]
fn a_character_that_only_plays_on_sends_eight_bytes() {
    let mut twins = Twins::new();
    let walk = baked("hero").clip("walk").unwrap();
    (0..100).for_each(|index| {
        _ = twins.spawn(Player::new(walk.looped().starting_at(secs(index))), None)
    });
    let mut gpu = Gpu::new(Limits::default());
    twins.step(&mut gpu);
    twins.step(&mut gpu);
    assert_eq!(gpu.crowd.uploaded_bytes(), 800);
}

#[test]
fn characters_come_and_go_and_a_culled_one_is_left_out() {
    let mut twins = Twins::crowd(4);
    let mut gpu = Gpu::new(Limits::default());
    twins.step(&mut gpu);
    let some: Vec<_> = twins.worlds[0].iter().map(|own| own.entity()).step_by(2).collect();
    for &entity in &some {
        twins.worlds.iter_mut().for_each(|world| world.despawn(entity).unwrap());
    }
    twins.step(&mut gpu);
    assert_eq!(gpu.crowd.locate(some[0]), None);

    let run = baked("hero").clip("run").unwrap();
    let late: Vec<_> = (0..50).map(|_| twins.spawn(Player::new(&run), None)).collect();
    twins.step(&mut gpu);
    twins.worlds[0].get::<&mut Pose>(late[7]).unwrap().set_culled(true);
    assert!(!gpu.pose(&mut twins.worlds[0]).contains_key(&late[7]));
}

#[test]
fn work_is_split_at_the_limit_of_a_dispatch_and_of_a_buffer() {
    let dispatch = Limits { max_compute_workgroups_per_dimension: 7, ..Limits::default() };
    let buffer = Limits { max_storage_buffer_binding_size: 40_000, ..Limits::default() };
    let working = Limits { max_compute_workgroup_storage_size: 1024, ..buffer };
    // Not even all the clips of a rig fit, so the CPU poses those who play the others.
    let clips = Limits { max_storage_buffer_binding_size: 12_000, ..Limits::default() };
    for limits in [dispatch, buffer, working, clips] {
        let mut twins = Twins::crowd(40);
        let mut gpu = Gpu::new(limits);
        (0..2).for_each(|_| twins.step(&mut gpu));
        assert!(gpu.crowd.batches().count() > 5, "{:?}", gpu.crowd);
    }
}

#[test]
fn with_no_compute_shaders_it_says_so_and_the_cpu_does_the_work() {
    let mut gpu = Gpu::new(Limits::downlevel_webgl2_defaults());
    assert_eq!(
        animbake_gpu::Crowd::unsupported(&gpu.device),
        Some("the device has no compute shaders")
    );
    Twins::crowd(5).step(&mut gpu);
}

#[test]
fn a_new_crowd_goes_on_after_a_lost_device() {
    let mut twins = Twins::crowd(3);
    let mut gpu = Gpu::new(Limits::default());
    twins.step(&mut gpu);
    gpu.device.destroy();
    // A game may not hear of the loss for some frames.
    gpu.crowd
        .pose(&mut twins.worlds[0], &mut gpu.device.create_command_encoder(&Default::default()));
    twins.step(&mut Gpu::new(Limits::default()));
}

#[test]
fn reloaded_clips_show_and_the_old_ones_are_let_go_of() {
    let bake =
        |fps| animbake_cli::Bake::new(fixture("sources/humanoid.glb")).fps(fps).to_bytes().unwrap();
    let libraries = [60, 30, 3].map(|fps| Library::from_bytes(bake(fps)).unwrap());
    let mut twins = Twins::new();
    twins.spawn(Player::new(libraries[0].clip("wave").unwrap().looped()), None);
    let mut gpu = Gpu::new(Limits::default());
    twins.step(&mut gpu);
    let first = gpu.crowd.uploaded_bytes();
    for pair in libraries.windows(2) {
        twins
            .worlds
            .iter_mut()
            .for_each(|world| Reload::new(&pair[0], &pair[1]).unwrap().world(world));
        twins.step(&mut gpu);
    }
    // It starts afresh once, with the last clip alone.
    let sent = (0..600).map(|_| {
        gpu.crowd.upload(&mut twins.worlds[0]);
        gpu.crowd.uploaded_bytes()
    });
    let large: Vec<_> = sent.filter(|&bytes| bytes > 8).collect();
    assert!(matches!(large[..], [bytes] if bytes < first), "{large:?}, after {first}");
    twins.step(&mut gpu);
}

#[test]
fn spring_bones_are_posed_on_the_cpu_until_they_stop() {
    let hero = baked("hero");
    let springs = SpringChain::new(&hero.rig(), "upper_arm_l", "hand_l").unwrap();
    let mut twins = Twins::new();
    let entity =
        twins.spawn(Player::new(hero.clip("run").unwrap()), Some(Modifiers::new().with(springs)));
    let mut gpu = Gpu::new(Limits::default());
    (0..3).for_each(|_| twins.step(&mut gpu));
    assert!(!twins.is_empty(entity));
    for world in &mut twins.worlds {
        world.get::<&mut Modifiers>(entity).unwrap().get_mut::<SpringChain>(0).unwrap().weight =
            0.0;
    }
    (0..61).for_each(|_| twins.step(&mut gpu));
    assert!(twins.is_empty(entity));
}

#[test]
fn matched_characters_turn_and_stop_with_their_feet_locked() {
    let machine = baked("roam").graph("roam").unwrap();
    let mut twins = Twins::new();
    let look = IkGoal::look_at(&machine.player().rig(), "head", [0.0, 0.0, 1.0]).unwrap();
    let looking = Modifiers::new().with(look.towards([40.0, 1.5, 90.0], 1.0));
    let modifiers = |index: usize| (index % 3 == 1).then(|| looking.clone());
    let cast: Vec<_> = (0..12).map(|own| twins.spawn(machine.player(), modifiers(own))).collect();
    for (world, &entity) in cast.iter().flat_map(|entity| [(0, entity), (1, entity)]) {
        let parts = (machine.clone(), RootMotion::applied(), Transform::IDENTITY);
        twins.worlds[world].insert(entity, parts).unwrap();
    }
    let mut gpu = Gpu::new(Limits::default());
    for [x, z] in [[0.0, 1.0], [-1.0, 0.0], [0.0, 0.0]] {
        for world in &mut twins.worlds {
            for (entity, machine) in world.query_mut::<(Entity, &mut Machine)>() {
                machine.steer([x, 0.0, z].map(|own| own * 0.3 * (entity.id() + 1) as f32));
            }
        }
        (0..12).for_each(|_| twins.step(&mut gpu));
    }
    assert!(cast.iter().all(|&entity| twins.is_empty(entity)));
}

#[test]
fn a_rig_of_a_thousand_nodes_shares_a_crowd_with_small_ones() {
    let mut blob = Blob::chain(&["n0"], [0.0; 3]);
    for index in 1..1000 {
        blob = blob.node(&format!("n{index}"), &format!("n{}", index / 3), [0.05, 0.1, 0.0]);
    }
    let rig = blob.skinned().clip("still", 1.0).load().rig();
    let mut twins = Twins::crowd(2);
    for turn in [0.3, 0.6, 0.9] {
        let edit = |node| NodeEdit::offset(node).rotation([turn, 0.0, 0.1, 1.0]);
        twins.spawn(Player::at_rest(&rig), Some(Modifiers::new().with(edit(1)).with(edit(700))));
    }
    twins.step(&mut Gpu::new(Limits::default()));
}

#[test]
fn a_goal_that_is_eased_after_the_step_shows_at_its_new_weight() {
    let hero = baked("hero");
    let mut arm = IkGoal::two_bone(&hero.rig(), "upper_arm_l", "forearm_l", "hand_l").unwrap();
    arm.pole = Some([1.0, 0.0, -1.0]);
    arm.rotation = Some([0.0, 0.6, 0.0, 0.8]);
    let modifiers = Modifiers::new().with(arm.towards([0.3, 1.4, 0.3], 1.0));
    let mut twins = Twins::new();
    let entity = twins.spawn(Player::new(hero.clip("walk").unwrap()), Some(modifiers));
    let mut gpu = Gpu::new(Limits::default());
    twins.step(&mut gpu);
    for world in &mut twins.worlds {
        world.get::<&mut Modifiers>(entity).unwrap().get_mut::<IkGoal>(0).unwrap().weight = 0.4;
    }
    twins.animators[1].step(&mut twins.worlds[1], Time::ZERO);
    let error = gpu.pose(&mut twins.worlds[0])[&entity]
        .error(&twins.worlds[1].get::<&Pose>(entity).unwrap());
    assert!(error < TOLERANCE, "{error}");
}

#[test]
fn an_edit_after_the_step_does_not_flash_the_rest_pose() {
    let (mut twins, mut gpu) = (Twins::new(), Gpu::new(Limits::default()));
    let entity = twins.spawn(Player::new(baked("hero").clip("run").unwrap()), None);
    twins.step(&mut gpu);
    twins.worlds[0].get::<&mut Pose>(entity).unwrap().set_local(0, Transform::IDENTITY);
    let results = gpu.pose(&mut twins.worlds[0]);
    assert!(results[&entity].error(&twins.worlds[1].get::<&Pose>(entity).unwrap()) < TOLERANCE);
}

#[test]
fn feet_are_planted_on_a_slope_from_straight_legs_and_from_a_walk() {
    let hero = baked("hero");
    let legs = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
    let mut feet = FootPlacement::new(&hero.rig(), "hips", legs).unwrap().locked();
    feet.set_ground(0, 0.2, [0.3, 1.0, 0.1]);
    feet.set_ground(1, -0.1, [0.0, 1.0, -0.4]);
    let mut twins = Twins::new();
    let [standing, walking] =
        [Player::at_rest(&hero.rig()), Player::new(hero.clip("walk").unwrap())]
            .map(|player| twins.spawn(player, Some(Modifiers::new().with(feet.clone()))));
    let mut gpu = Gpu::new(Limits::default());
    (0..20).for_each(|_| twins.step(&mut gpu));
    assert!(twins.is_empty(standing) && twins.is_empty(walking));
    assert!(gpu.pose(&mut twins.worlds[0])[&standing].error(&Pose::new(&hero.rig())) > 0.05);
}

#[test]
fn goals_aim_from_where_the_step_had_the_character_until_they_get_new_targets() {
    let hero = baked("hero");
    let look = IkGoal::look_at(&hero.rig(), "head", [0.0, 0.0, 1.0]).unwrap();
    let modifiers = Modifiers::new().with(look.towards([1.0, 1.6, 2.0], 1.0));
    let mut twins = Twins::new();
    let entity = twins.spawn(Player::new(hero.clip("walk").unwrap()), Some(modifiers));
    twins.worlds[0].insert_one(entity, Transform::IDENTITY).unwrap();
    let mut gpu = Gpu::new(Limits::default());
    twins.step(&mut gpu);
    let [on_gpu, on_cpu] = &mut twins.worlds;
    let expected = on_cpu.get::<&Pose>(entity).unwrap();
    on_gpu.insert_one(entity, Transform::at([2.0, 0.0, 0.0])).unwrap();
    assert!(gpu.pose(on_gpu)[&entity].error(&expected) < TOLERANCE);
    on_gpu.get::<&mut Modifiers>(entity).unwrap().get_mut::<IkGoal>(0).unwrap().target[0] += 2.0;
    assert!(gpu.pose(on_gpu)[&entity].error(&expected) < TOLERANCE);
}

#[test]
fn a_limb_that_is_folded_flat_or_sent_straight_behind_bends_as_on_the_cpu() {
    let bone = [0.1, -0.3, 0.2];
    let rig =
        Blob::chain(&["thigh", "shin", "foot"], bone).skinned().clip("still", 1.0).load().rig();
    let leg = IkGoal::two_bone(&rig, "thigh", "shin", "foot").unwrap();
    let mut twins = Twins::new();
    for (fold, target) in [(0.6, None), (std::f32::consts::PI, Some([0.3, 0.1, 0.2]))] {
        let turn = glam::Quat::from_axis_angle(glam::vec3(3.0, 1.0, 0.0).normalize(), fold);
        let end = glam::Vec3::from(bone) + turn * glam::Vec3::from(bone);
        let hip = glam::Vec3::from(rig.rest(0).translation);
        let target = hip + target.map_or(-0.8 * end, glam::Vec3::from);
        let knee = NodeEdit::replace(1).rotation(turn.to_array());
        let mut leg = leg.clone().towards(target.to_array(), 1.0);
        // A flat fold has no plane of its own.
        leg.pole = (fold > 3.0).then_some([0.0, 0.0, 5.0]);
        twins.spawn(Player::at_rest(&rig), Some(Modifiers::new().with(knee).with(leg)));
    }
    twins.step(&mut Gpu::new(Limits::default()));
}
