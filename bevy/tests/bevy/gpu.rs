//! Characters that are posed on the GPU, beside the same on the CPU.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use animbake_gpu::wgpu;
use bevy::pbr::SkinUniforms;
use bevy::prelude::*;
use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy_animbake::motion::{Spring, TRANSLATION, tween};
use bevy_animbake::prelude::*;

use crate::modifiers::{left_arm, stander};
use crate::pictures::{HUMANOID, MOST_DIFFERENT, Model, Studio, share};
use crate::support::{Game, *};

/// Tells whether it was posed on the GPU.
fn compare(studio: &mut Studio, model: Model) -> bool {
    let name = |way| format!("{}-{way}", model.file);
    let place = Transform::from_xyz(0.2, 0.0, -0.1)
        .with_rotation(Quat::from_rotation_y(-0.3))
        .with_scale(Vec3::splat(model.scale));
    let empty = studio.settled("empty");
    let character = studio.through_us(model, Some(model.time), place);
    let expected = studio.picture_of(character, &name("cpu"));
    let character = studio.through_us(model, None, (place, OnGpu));
    let rest = studio.picture_of(character, &name("gpu-rest"));
    let character = studio.through_us(model, Some(model.time), (place, OnGpu));
    let found = studio.settled(&name("gpu"));
    let is_on_gpu = studio.get::<Pose>(character).is_empty();
    studio.world_mut().despawn(character);

    let [found, rest] = [found, rest].map(|found| share(&found, &expected, &empty));
    println!("{}: {found:.5} differ, and {rest:.5} at rest; on the GPU: {is_on_gpu}", model.file);
    assert!(found < MOST_DIFFERENT && rest > MOST_DIFFERENT, "{}", model.file);
    is_on_gpu
}

#[test]
fn a_character_looks_the_same_and_moves_to_the_gpu_and_back_in_any_frame() {
    let mut studio = Studio::new(default());
    assert!(compare(&mut studio, HUMANOID));

    let empty = studio.settled("empty");
    let character = studio.through_us(HUMANOID, Some(0.4), Transform::IDENTITY);
    let sword = studio.spawn((ChildOf(character), Attachment::to("hand_r")));
    let expected = studio.settled("stays");
    let hand = studio.place(sword);
    let hits = |studio: &mut Studio| {
        (0..20).map(|up| studio.drawn_at(hand.x, 0.1 * up as f32 + 0.05)).collect::<Vec<_>>()
    };
    let expected_hits = hits(&mut studio);
    assert!(expected_hits.iter().any(Option::is_some));

    studio.world_mut().entity_mut(character).insert(OnGpu);
    assert!(share(&studio.next_frame("goes", 0.0), &expected, &empty) < MOST_DIFFERENT);
    assert!(studio.get::<Pose>(character).is_empty());
    assert_eq!((studio.place(sword), hits(&mut studio)), (hand, expected_hits));

    studio.world_mut().entity_mut(character).remove::<OnGpu>();
    assert!(share(&studio.next_frame("comes-back", 0.0), &expected, &empty) < MOST_DIFFERENT);
    assert!(!studio.get::<Pose>(character).is_empty());

    studio.world_mut().entity_mut(character).insert((OnGpu, AlwaysPosed));
    studio.advance(0.0);
    assert!(!studio.get::<Pose>(character).is_empty());
}

static IS_TO_BE_LOST: AtomicBool = AtomicBool::new(false);

/// It goes between two frames, as Bevy's clustering panics if it goes within one.
fn lose_device(device: Res<RenderDevice>) {
    if IS_TO_BE_LOST.swap(false, Ordering::Relaxed) {
        _ = device.poll(wgpu::PollType::wait_indefinitely());
        device.wgpu_device().destroy();
        _ = device.poll(wgpu::PollType::wait_indefinitely());
    }
}

#[test]
fn characters_on_the_gpu_and_on_the_cpu_are_drawn_again_after_a_lost_device() {
    let before_plugin: fn(&mut App) = |app| {
        app.sub_app_mut(RenderApp)
            .add_systems(Render, lose_device.in_set(RenderSystems::PostCleanup));
    };
    let mut studio = Studio::with(Options { before_plugin: Some(before_plugin), ..default() });
    studio.insert_resource(RenderErrorHandler(|_, _, _| RenderErrorPolicy::Recover(default())));
    let empty = studio.settled("empty");
    let character = studio.through_us(HUMANOID, Some(0.4), OnGpu);
    studio.through_us(HUMANOID, Some(0.4), Transform::from_xyz(-1.0, 0.0, 0.0));
    let expected = studio.settled("before-the-loss");

    let made = |game: &Game| game.world().resource_ref::<RenderDevice>().last_changed();
    let first = made(&studio);
    IS_TO_BE_LOST.store(true, Ordering::Relaxed);
    studio.until(|game| made(game) != first);
    assert!(share(&studio.settled("after-the-loss"), &expected, &empty) < MOST_DIFFERENT);
    assert!(studio.get::<Pose>(character).is_empty());
}

#[test]
#[ignore = "needs ANIMBAKE_CORPUS, a folder with the sample models"]
fn real_characters_look_the_same_on_the_gpu() {
    let corpus = std::env::var_os("ANIMBAKE_CORPUS").expect("ANIMBAKE_CORPUS is set");
    let mut studio = Studio::new(default());
    let models = [
        Model { file: "fox.glb", clip: "Run", time: 0.5, scale: 0.02 },
        // Its helmet and its weapons are entities that follow its nodes.
        Model { file: "kaykit-knight.glb", clip: "1H_Melee_Attack_Chop", time: 0.5, scale: 0.9 },
    ];
    let are_on_gpu = models.map(|model| {
        studio.write(model.file, std::fs::read(Path::new(&corpus).join(model.file)).unwrap());
        compare(&mut studio, model)
    });
    assert_eq!(are_on_gpu, [true, false]);
}

/// The first matrices of Bevy's two skin buffers, in each frame. Motion vectors come from their difference.
static SKINS: Mutex<Vec<[Vec<f32>; 2]>> = Mutex::new(Vec::new());

fn read_skins(skins: Res<SkinUniforms>, device: Res<RenderDevice>, queue: Res<RenderQueue>) {
    // Those buffers cannot be copied from.
    const SHADER: &str = "@group(0) @binding(0) var<storage> skins: array<mat4x4f>;
        @group(0) @binding(1) var<storage, read_write> copy: array<mat4x4f, 16>;
        @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) { copy[i] = skins[i]; }";
    let device = device.wgpu_device();
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: default(),
        cache: None,
    });
    let both = [&skins.current_buffer, &skins.prev_buffer].map(|buffer| {
        use wgpu::BufferUsages as Usage;
        let [copy, mapped] = [Usage::STORAGE | Usage::COPY_SRC, Usage::MAP_READ | Usage::COPY_DST]
            .map(|usage| {
                device.create_buffer(&wgpu::BufferDescriptor {
                    label: None,
                    size: 1024,
                    usage,
                    mapped_at_creation: false,
                })
            });
        let entries = &[(0, &**buffer), (1, &copy)].map(|(binding, own)| wgpu::BindGroupEntry {
            binding,
            resource: own.as_entire_binding(),
        });
        let layout = &pipeline.get_bind_group_layout(0);
        let mut encoder = device.create_command_encoder(&default());
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(
            0,
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
            &[],
        );
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&copy, 0, &mapped, 0, None);
        queue.submit([encoder.finish()]);
        mapped.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::pod_collect_to_vec(&mapped.get_mapped_range(..).unwrap())
    });
    SKINS.lock().unwrap().push(both);
}

#[test]
fn motion_vectors_get_the_last_frames_skin_even_as_the_buffer_grows() {
    let before_plugin = |app: &mut App| {
        app.sub_app_mut(RenderApp).add_systems(Render, read_skins.in_set(RenderSystems::Cleanup));
    };
    let mut studio = Studio::with(Options { before_plugin: Some(before_plugin), ..default() });
    let character = studio.through_us(HUMANOID, Some(0.0), (Transform::IDENTITY, OnGpu));
    studio.settled("still");
    assert!(studio.get::<Pose>(character).is_empty());
    SKINS.lock().unwrap().clear();
    (0..3).for_each(|_| studio.advance(0.1));
    studio.settled("moved");
    let frames = std::mem::take(&mut *SKINS.lock().unwrap());
    assert!(frames.windows(2).all(|pair| pair[1][1] == pair[0][0]));
    assert_eq!(frames.iter().filter(|[now, before]| now != before).count(), 3);

    // No time passes, so the first character must have no motion in any frame.
    (0..12).for_each(|_| _ = studio.through_us(HUMANOID, Some(0.0), (Transform::IDENTITY, OnGpu)));
    studio.settled("grown");
    let shown = &frames[frames.len() - 1][0];
    assert!(SKINS.lock().unwrap().iter().flatten().all(|own| own == shown));
}

#[test]
fn with_no_renderer_the_cpu_does_the_work() {
    let mut game = Game::new();
    let bundle = (game.scene("humanoid.glb"), game.animated("humanoid.glb").playing("walk"), OnGpu);
    let character = game.ready(bundle);
    game.advance(0.1);
    assert!(!game.get::<Pose>(character).is_empty());
}

const GRAPH: &str = "
start = 'walk'
parameters = { attack = 'trigger' }
states = { walk = { clip = 'walk', loop = true }, strike = { clip = 'attack' } }
transitions = [{ from = 'walk', to = 'strike', when = 'attack', fade = { time = 0.5, inertial = true } }]
modifiers.gaze.look-at = { node = 'head', target = [3, 1.6, 1] }
";

#[test]
fn a_dressed_character_of_a_graph_looks_the_same_after_culling_and_while_it_is_recorded() {
    let mut studio = Studio::new(default());
    studio.write("a.graph.toml", GRAPH);
    studio.write("a.animbake", "source = 'humanoid.glb'\ngraphs = ['a.graph.toml']");
    let empty = studio.settled("empty");
    let [expected, found] = [false, true].map(|is_on_gpu| {
        let name = |what| format!("graph-{what}-{}", if is_on_gpu { "gpu" } else { "cpu" });
        let body = (studio.scene("humanoid.glb"), studio.animated("a.animbake").with_graph("a"));
        let character = studio.ready(body);
        let tunic = (studio.scene("tunic.glb"), Worn, ChildOf(character));
        let tunic = studio.ready(tunic);
        studio.until(|game| !game.descendants(tunic).is_empty());
        if is_on_gpu {
            studio.world_mut().entity_mut(character).insert(OnGpu);
        }
        studio.settled(&name("start"));
        let walking = studio.next_frame(&name("walk"), 0.3);

        studio.edit::<Transform>(character).translation.y = -5000.0;
        studio.edit::<Animated>(character).set_flag("attack", true);
        (0..2).for_each(|_| studio.advance(0.1));
        assert!(studio.get::<Pose>(character).is_culled());
        studio.edit::<Transform>(character).translation.y = 0.0;
        let revealed = studio.next_frame(&name("revealed"), 0.1);
        assert!(studio.get::<Machine>(character).is_in("strike"));
        assert_eq!(studio.get::<Pose>(character).is_empty(), is_on_gpu);

        studio.world_mut().resource_mut::<Animator>().record(character, "hero", secs(1));
        let recorded = studio.next_frame(&name("recorded"), 0.15);
        assert!(!studio.get::<Pose>(character).is_empty());
        studio.world_mut().despawn(character);
        [walking, revealed, recorded]
    });
    for (index, found) in found.iter().enumerate() {
        assert!(share(found, &expected[index], &empty) < MOST_DIFFERENT, "picture {index}");
        assert!(share(found, &expected[(index + 1) % 3], &empty) > MOST_DIFFERENT);
    }
}

#[test]
fn feet_targets_and_followers_find_the_nodes_of_a_character_with_no_pose() {
    fn slope(mut feet: Feet) {
        feet.find_ground(|foot| {
            Some(Ground::level(foot.ray.origin.with_y(0.1 + 0.3 * foot.ray.origin.x)))
        });
    }
    let mut game = Game::with(Options { renders: true, ..default() });
    game.add_systems(BeforeModifiers, slope.in_set(ModifierSystems::Ground));
    let twins = [(); 2].map(|()| {
        let hero = game.ready(stander(&game).playing("walk").with_modifier("arm", left_arm));
        let [foot, left, right] = ["foot_l", "hand_l", "hand_r"]
            .map(|node| game.spawn((ChildOf(hero), Attachment::to(node))));
        let follower = game.spawn(Transform::IDENTITY);
        let follow = tween(TRANSLATION).follow(foot, Vec3::ZERO, Spring::new(secs(0.2), 0.0));
        game.world_mut().entity_mut(follower).play_motion(follow);
        game.world_mut().entity_mut(hero).insert(IkTargets::new().with("arm", right));
        (hero, [foot, left, follower])
    });
    let [(_, expected), (hero, found)] = twins;
    game.world_mut().entity_mut(hero).insert(OnGpu);
    for _ in 0..20 {
        game.advance(0.04);
        assert!(game.get::<Pose>(hero).is_empty());
        for (found, expected) in found.into_iter().zip(expected) {
            assert_near(game.place(found), game.place(expected).into());
        }
    }
}
