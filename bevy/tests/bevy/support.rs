//! An app with a folder of assets, a clock that the test drives, and a record of logged errors.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use bevy::ecs::system::RunSystemOnce;
use bevy::log::tracing::field::Field;
use bevy::log::tracing::{Event, Level, Subscriber};
use bevy::log::tracing_subscriber::layer::Context;
use bevy::log::tracing_subscriber::prelude::*;
use bevy::log::tracing_subscriber::{Layer, registry};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::world_serialization::WorldInstance;
use bevy_animbake::prelude::*;
use tempfile::TempDir;

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(path)
}

pub fn library(name: &str) -> animbake::Library {
    animbake::Library::open(fixture(&format!("baked/{name}.animblob"))).unwrap()
}

#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    app: App,
    folder: TempDir,
}

#[derive(Default)]
pub struct Options {
    pub plugin: AnimbakePlugin,
    pub renders: bool,
    pub processes: bool,
    pub before_plugin: Option<fn(&mut App)>,
    pub files: Vec<(&'static str, Vec<u8>)>,
}

impl Game {
    pub fn new() -> Self {
        Self::with(Options::default())
    }

    /// Its assets are the fixtures, the arm and `options.files`. Time passes only in [`Self::advance`].
    pub fn with(options: Options) -> Self {
        record_errors();
        let folder = tempfile::tempdir().unwrap();
        let assets = folder.path().join("assets");
        std::fs::create_dir(&assets).unwrap();
        for kind in ["sources", "sources/takes", "baked"] {
            let files = std::fs::read_dir(fixture(kind)).unwrap().map(Result::unwrap);
            for file in files.filter(|file| file.path().is_file()) {
                std::fs::copy(file.path(), assets.join(file.file_name())).unwrap();
            }
        }
        for (name, bytes) in crate::arm::files().into_iter().chain(options.files) {
            std::fs::write(assets.join(name), bytes).unwrap();
        }

        let backends = if options.renders { WgpuSettings::default().backends } else { None };
        let plugins = DefaultPlugins
            .set(AssetPlugin {
                file_path: assets.display().to_string(),
                processed_file_path: folder.path().join("processed").display().to_string(),
                mode: if options.processes { AssetMode::Processed } else { AssetMode::Unprocessed },
                use_asset_processor_override: Some(options.processes),
                ..default()
            })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin {
                render_creation: WgpuSettings { backends, ..default() }.into(),
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::log::LogPlugin>()
            .disable::<bevy::app::TerminalCtrlCHandlerPlugin>();
        let mut app = App::new();
        app.add_plugins(plugins);
        options.before_plugin.inspect(|set_up| set_up(&mut app));
        app.add_plugins(options.plugin);
        if !options.renders {
            // Bevy's hooks need its resource to despawn a camera, even with no renderer.
            app.add_plugins(
                bevy::extract::sync_world::SyncWorldPlugin::<bevy::render::RenderApp>::default(),
            );
        }
        if options.processes {
            let processor = app.world().resource::<bevy::asset::processor::AssetProcessor>();
            let log = Box::new(bevy::asset::processor::FileTransactionLogFactory {
                file_path: folder.path().join("log"),
            });
            processor.data().set_log_factory(log).unwrap();
        }
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        let has_device = app.world().contains_resource::<bevy::render::renderer::RenderDevice>();
        assert_eq!(has_device, options.renders, "pictures need a Vulkan driver, such as Mesa's");
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::from_secs(60));
        let mut game = Self { app, folder };
        game.advance(0.0);
        game
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path("assets").join(name), bytes).unwrap();
    }

    pub fn assets(&self) -> &AssetServer {
        self.world().resource()
    }

    pub fn load<A: Asset>(&self, path: &str) -> Handle<A> {
        self.assets().load(path.to_owned())
    }

    pub fn animated(&self, blob: &str) -> Animated {
        Animated::new(self.load(blob))
    }

    pub fn scene(&self, file: &str) -> WorldAssetRoot {
        WorldAssetRoot(self.load(&format!("{file}#Scene0")))
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    /// Spawns, and waits for its blob and its scene.
    pub fn ready(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.spawn(bundle);
        self.until(|game| {
            let (entity, spawner) =
                (game.world().entity(entity), game.world().resource::<WorldInstanceSpawner>());
            entity.get::<Animated>().is_none_or(|animated| !animated.is_loading())
                && entity.get::<WorldInstance>().is_none_or(|own| spawner.instance_is_ready(**own))
        });
        entity
    }

    /// Runs one frame of so many seconds.
    pub fn advance(&mut self, seconds: f64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)));
        self.update();
    }

    /// Runs frames of no length, at least one, until `is_done`.
    #[track_caller]
    pub fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        self.advance(0.0);
        while !is_done(self) {
            assert!(
                start.elapsed().as_secs() < 120,
                "it never happened; errors: {:#?}",
                errors("")
            );
            std::thread::sleep(Duration::from_millis(2));
            self.advance(0.0);
        }
    }

    #[track_caller]
    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    #[track_caller]
    pub fn edit<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn descendants(&self, entity: Entity) -> Vec<Entity> {
        let children = self.world().get::<Children>(entity).into_iter().flatten();
        children.flat_map(|&child| [vec![child], self.descendants(child)].concat()).collect()
    }

    pub fn named(&self, character: Entity, name: &str) -> Option<Entity> {
        let has_name =
            |&own: &Entity| self.world().get::<Name>(own).is_some_and(|own| own.as_str() == name);
        self.descendants(character).into_iter().find(has_name)
    }

    /// Where an entity is drawn.
    #[track_caller]
    pub fn place(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).translation()
    }

    /// The mesh that is drawn at `x` and `y` as seen from +Z, if any.
    pub fn drawn_at(&mut self, x: f32, y: f32) -> Option<Entity> {
        let cast = move |mut rays: PosedRayCast| {
            let settings =
                MeshRayCastSettings::default().with_visibility(RayCastVisibility::Visible);
            Some(rays.cast_ray(Ray3d::new(vec3(x, y, 50.0), Dir3::NEG_Z), &settings).first()?.0)
        };
        self.world_mut().run_system_once(cast).unwrap()
    }

    /// The names of the clips that show.
    pub fn playing(&self, entity: Entity) -> Vec<String> {
        self.get::<Player>(entity).playing().iter().map(|own| own.clip.name().to_owned()).collect()
    }
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.distance(expected.into()) < 2e-3, "{found} is not near {expected:?}");
}

static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// What any test has logged as an error with `word` in it. So give each bad file a name of its own.
pub fn errors(word: &str) -> Vec<String> {
    ERRORS.lock().unwrap().iter().filter(|error| error.contains(word)).cloned().collect()
}

fn record_errors() {
    struct Recorder;
    impl<S: Subscriber> Layer<S> for Recorder {
        fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
            if *event.metadata().level() == Level::ERROR {
                event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| {
                    ERRORS.lock().unwrap().push(format!("{value:?}"));
                });
            }
        }
    }
    static ONCE: Once = Once::new();
    ONCE.call_once(|| registry().with(Recorder).init());
}
