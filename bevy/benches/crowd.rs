//! Times a crowd in a real `App`, through bevy_animation and through the plugin.
//!
//! `cargo bench --features gpu -- FILE CLIP [COUNT...]`. With no arguments it takes the humanoid fixture.
//!
//! A frame is all of the main schedule and all of extraction, which ends with the skin buffer filled.
//! Only the render schedule, which feeds the GPU, is left out. Every character is in view and has its
//! own phase. The apps take turns, and at the end their skin buffers must agree.
//!
//! It also gives the longest frame from spawning the crowd at once until it plays, with its files loaded.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::gltf::{GltfPlugin, GltfSkinnedMeshBoundsPolicy};
use bevy::mesh::skinning::SkinnedMesh;
use bevy::pbr::SkinUniforms;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::RenderQueue;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::world_serialization::WorldInstanceReady;
use bevy_animbake::prelude::*;

const SPAWNS: usize = 3;
const ROUNDS: usize = 9;
const FRAMES_A_ROUND: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    BevyAnimation,
    /// With the bounds of the bind pose, which spares Bevy a pass over the joints.
    BevyAnimationFixedBounds,
    JointEntities,
    NoJointEntities,
    /// Its skins are filled by the render schedule, so only the picture tests compare them.
    OnGpu,
}

const WAYS: [Way; 5] = [
    Way::BevyAnimation,
    Way::BevyAnimationFixedBounds,
    Way::JointEntities,
    Way::NoJointEntities,
    Way::OnGpu,
];

fn main() -> Result {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let fixture = || PathBuf::from("../fixtures/sources/humanoid.glb");
    let file = arguments.next().map_or_else(fixture, PathBuf::from).canonicalize()?;
    let clip = arguments.next().unwrap_or("wave".into());
    let mut counts: Vec<usize> = arguments.map(|count| count.parse()).collect::<Result<_, _>>()?;
    if counts.is_empty() {
        counts = vec![1_000, 10_000];
    }

    for count in counts {
        let mut crowds = WAYS.map(|way| Crowd::new(way, &file, &clip));
        let mut spawns = WAYS.map(|_| Vec::new());
        for _ in 0..SPAWNS {
            for (crowd, spawns) in crowds.iter_mut().zip(&mut spawns) {
                spawns.push(crowd.spawn(count));
            }
        }
        let mut times = WAYS.map(|_| Vec::new());
        for _ in 0..ROUNDS {
            for (crowd, times) in crowds.iter_mut().zip(&mut times) {
                times.extend((0..FRAMES_A_ROUND).map(|_| crowd.frame()));
            }
        }
        let skins = crowds.each_ref().map(Crowd::skins);
        for (way, other) in WAYS.iter().zip(&skins) {
            let agree = |(one, other): (&Mat4, &Mat4)| one.abs_diff_eq(*other, 0.05);
            assert!(
                other.len() == skins[0].len()
                    && (*way == Way::OnGpu || other.iter().zip(&skins[0]).all(agree)),
                "{way:?} differs"
            );
        }

        let [.., on_gpu] = &crowds;
        let is_empty = |&own: &Entity| on_gpu.app.world().get::<Pose>(own).unwrap().is_empty();
        assert!(on_gpu.characters.iter().all(is_empty), "this character cannot go to the GPU");

        println!("{count} characters, {} skin matrices", skins[0].len());
        println!("  {:26}{:>20}{:>28}", "", "a frame", "the longest while spawning");
        let [frames, spawns] = [times, spawns].map(|all| all.map(median));
        for (index, way) in WAYS.iter().enumerate() {
            let [frame, spawn] = [frames, spawns]
                .map(|all| format!("{:9.2} ms{:7.2}×", 1e3 * all[index], all[0] / all[index]));
            println!("  {:26}{frame}{spawn:>28}", format!("{way:?}"));
        }
    }
    Ok(())
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64()
}

struct Crowd {
    app: App,
    way: Way,
    scene: WorldAssetRoot,
    blob: Handle<Blob>,
    clip: String,
    characters: Vec<Entity>,
}

/// Where a character starts its clip, in seconds.
#[derive(Component)]
struct Phase(f32);

impl Crowd {
    fn new(way: Way, file: &Path, clip: &str) -> Self {
        let mut app = new_app(way, file.parent().unwrap());
        let assets = app.world().resource::<AssetServer>().clone();
        let name = PathBuf::from(file.file_name().unwrap());
        let (gltf, blob) = (assets.load::<Gltf>(name.clone()), assets.load::<Blob>(name));
        while !(assets.is_loaded_with_dependencies(&gltf) && assets.is_loaded(&blob)) {
            assert!(!assets.load_state(&gltf).is_failed() && !assets.load_state(&blob).is_failed());
            app.update();
        }
        let gltf = app.world().resource::<Assets<Gltf>>().get(&gltf).unwrap();
        let scene = WorldAssetRoot(gltf.scenes[0].clone());
        let (graph, node) = AnimationGraph::from_clip(gltf.named_animations[clip].clone());
        let graph = AnimationGraphHandle(assets.add(graph));
        app.add_observer(
            move |ready: On<WorldInstanceReady>,
                  phases: Query<&Phase>,
                  children: Query<&Children>,
                  mut players: Query<&mut AnimationPlayer>,
                  mut commands: Commands| {
                let Ok(&Phase(phase)) = phases.get(ready.entity) else { return };
                for entity in children.iter_descendants(ready.entity) {
                    if let Ok(mut player) = players.get_mut(entity) {
                        player.play(node).repeat().set_seek_time(phase);
                        commands.entity(entity).insert(graph.clone());
                    }
                }
            },
        );
        Self { app, way, scene, blob, clip: clip.into(), characters: Vec::new() }
    }

    /// Replaces the crowd, and gives the longest frame until the new one plays.
    fn spawn(&mut self, count: usize) -> Duration {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        self.characters.drain(..).for_each(|old| _ = self.app.world_mut().despawn(old));
        (0..3).for_each(|_| self.app.update());
        for index in 0..count {
            let phase = (index as f32 * 0.618).fract() * 0.5;
            let place = Transform::from_xyz((index % 100) as f32, 0.0, (index / 100) as f32);
            let play = Play::new(self.clip.clone()).looped().starting_at(secs(phase));
            let animated = Animated::new(self.blob.clone()).playing(play);
            let mut character = self.app.world_mut().spawn((self.scene.clone(), place));
            match self.way {
                Way::BevyAnimation | Way::BevyAnimationFixedBounds => {
                    character.insert(Phase(phase))
                }
                Way::JointEntities => character.insert((animated, JointEntities)),
                Way::NoJointEntities => character.insert(animated),
                Way::OnGpu => character.insert((animated, OnGpu)),
            };
            self.characters.push(character.id());
        }
        let longest = (0..6).map(|_| self.frame()).max().unwrap();
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
        longest
    }

    fn frame(&mut self) -> Duration {
        let start = Instant::now();
        self.app.update();
        let time = start.elapsed();
        // Uploads would otherwise pile up.
        self.app.world().resource::<RenderQueue>().submit([]);
        time
    }

    /// What the skin buffer holds for each character. It panics if one is out of view.
    fn skins(&self) -> Vec<Mat4> {
        let (world, uniforms) =
            (self.app.world(), self.app.sub_app(RenderApp).world().resource::<SkinUniforms>());
        let meshes = self.characters.iter().flat_map(|&character| descendants(world, character));
        let skin = |mesh| {
            let count = world.get::<SkinnedMesh>(mesh)?.joints.len();
            let start = uniforms.skin_index(mesh.into()).expect("every mesh is seen") as usize;
            Some(&uniforms.current_staging_buffer[start..][..count])
        };
        meshes.filter_map(skin).flatten().copied().collect()
    }
}

fn descendants(world: &World, entity: Entity) -> Vec<Entity> {
    let children = world.get::<Children>(entity).into_iter().flatten();
    children.flat_map(|&child| [vec![child], descendants(world, child)].concat()).collect()
}

/// Stands in for the render schedule.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct FinishExtraction;

fn new_app(way: Way, folder: &Path) -> App {
    let skinned_mesh_bounds_policy = match way {
        Way::BevyAnimationFixedBounds => GltfSkinnedMeshBoundsPolicy::BindPose,
        _ => default(),
    };
    let plugins = DefaultPlugins
        .set(AssetPlugin { file_path: folder.display().to_string(), ..default() })
        .set(GltfPlugin { skinned_mesh_bounds_policy, ..default() })
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .disable::<bevy::winit::WinitPlugin>()
        .disable::<bevy::log::LogPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, AnimbakePlugin::default()));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();

    let render_app = app.sub_app_mut(RenderApp);
    render_app.update_schedule = Some(FinishExtraction.intern());
    render_app.add_systems(FinishExtraction, |world: &mut World| {
        world.schedule_scope(ExtractSchedule, |world, schedule| schedule.apply_deferred(world));
    });

    let image = Image::new_target_texture(512, 512, TextureFormat::Rgba8UnormSrgb, None);
    let target =
        RenderTarget::Image(app.world_mut().resource_mut::<Assets<Image>>().add(image).into());
    let view = Transform::from_xyz(50.0, 200.0, 50.0).looking_to(Vec3::NEG_Y, Vec3::Z);
    app.world_mut().spawn((Camera3d::default(), Tonemapping::None, target, view));
    app
}
