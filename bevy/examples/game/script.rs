//! Plays the game to its end with no window, by keys and clicks.
//!
//! With `ANIMBAKE_PICTURES` set to a folder, it renders too, and saves frames there.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::mesh::skinning::SkinnedMesh;
use bevy::picking::pointer::{Location, PointerAction, PointerId, PointerInput};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::render::{RenderApp, RenderPlugin};
use bevy::time::TimeUpdateStrategy;
use bevy_animbake::prelude::*;

use crate::guards::Guard;
use crate::hero::Hero;
use crate::interface::{HealthBar, Menu};
use crate::level::{self, Gate};

const FRAME: f32 = 1.0 / 30.0;

#[derive(Deref, DerefMut)]
struct Script {
    #[deref]
    app: App,
    screen: Handle<Image>,
    pictures: Option<PathBuf>,
}

impl Script {
    fn new() -> Self {
        let pictures = std::env::var_os("ANIMBAKE_PICTURES").map(PathBuf::from);
        let backends = WgpuSettings::default().backends.filter(|_| pictures.is_some());
        let render = RenderPlugin {
            render_creation: WgpuSettings { backends, ..default() }.into(),
            synchronous_pipeline_compilation: true,
            ..default()
        };
        let plugins = DefaultPlugins.set(crate::fixtures()).set(render);
        let mut app = App::new();
        app.add_plugins((plugins.disable::<bevy::winit::WinitPlugin>(), crate::game));
        if pictures.is_none() {
            app.add_plugins(bevy::extract::sync_world::SyncWorldPlugin::<RenderApp>::default());
        }
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        app.insert_resource(bevy::light::DirectionalLightShadowMap { size: 512 });
        app.update();

        let image = Image::new_target_texture(480, 320, TextureFormat::Rgba8UnormSrgb, None);
        let screen = app.world_mut().resource_mut::<Assets<Image>>().add(image);
        let mut script = Self { app, screen, pictures };
        let camera = script.the::<Camera3d>();
        let target = RenderTarget::Image(script.screen.clone().into());
        script.world_mut().entity_mut(camera).insert((target, IsDefaultUiCamera, Msaa::Off));
        script
    }

    fn all<C: Component>(&mut self) -> Vec<Entity> {
        self.world_mut().query_filtered::<Entity, With<C>>().iter(self.world()).collect()
    }

    fn the<C: Component>(&mut self) -> Entity {
        self.all::<C>()[0]
    }

    fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    fn place(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).translation()
    }

    fn node(&self, character: Entity, name: &str) -> Vec3 {
        let pose = self.get::<Pose>(character);
        let at = pose.matrices()[pose.rig().node(name).unwrap()].translation();
        self.get::<GlobalTransform>(character).transform_point(at.into())
    }

    fn wait(&mut self, seconds: f32) {
        (0..(seconds / FRAME).round() as u32).for_each(|_| self.update());
    }

    #[track_caller]
    fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed().as_secs() < 300, "it never happened");
            self.update();
        }
    }

    /// No time passes meanwhile, so the game goes the same way however long its files take.
    fn load_until(&mut self, is_done: impl FnMut(&mut Self) -> bool) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        self.until(is_done);
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(FRAME)));
    }

    fn key(&mut self, key_code: KeyCode, state: ButtonState) {
        let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
        let input =
            KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window };
        self.world_mut().write_message(input);
        self.update();
    }

    fn tap(&mut self, key: KeyCode) {
        self.key(key, ButtonState::Pressed);
        self.key(key, ButtonState::Released);
    }

    /// Clicks where a point of the world is on the screen.
    fn click(&mut self, point: Vec3) {
        let camera = self.the::<Camera3d>();
        let position =
            self.get::<Camera>(camera).world_to_viewport(self.get(camera), point).unwrap();
        let target = self.get::<RenderTarget>(camera).normalize(None).unwrap();
        let button = PointerButton::Primary;
        for action in [
            PointerAction::Move { delta: Vec2::ONE },
            PointerAction::Press(button),
            PointerAction::Release(button),
        ] {
            let location = Location { target: target.clone(), position };
            self.world_mut().write_message(PointerInput::new(PointerId::Mouse, location, action));
            self.update();
        }
    }

    fn look(&mut self, name: &str) {
        if let Some(path) =
            self.pictures.as_ref().map(|folder| folder.join(format!("game-{name}.png")))
        {
            let screenshot = Screenshot::image(self.screen.clone());
            self.world_mut().spawn(screenshot).observe(save_to_disk(path));
        }
        self.update();
    }

    /// The height of the topmost thing that is drawn over a point.
    fn top_over(&mut self, point: Vec3) -> f32 {
        let cast = move |mut rays: PosedRayCast| {
            rays.cast_ray(Ray3d::new(point + Vec3::Y, Dir3::NEG_Y), &default())[0].1.point.y
        };
        bevy::ecs::system::RunSystemOnce::run_system_once(self.world_mut(), cast).unwrap()
    }

    /// Two clicks, after which it falls, fades and is gone.
    fn beat(&mut self, guard: Entity, name: &str) {
        self.click(self.node(guard, "chest"));
        self.until(|script| script.get::<Guard>(guard).lives == 1);
        self.wait(0.1);
        self.look(&format!("{name}-flash"));
        self.wait(1.0);
        self.click(self.node(guard, "chest"));
        self.until(|script| script.world().get::<Guard>(guard).is_none());
        self.wait(1.6);
        self.look(&format!("{name}-fade"));
        self.wait(0.5);
        assert!(self.world().get_entity(guard).is_err());
    }
}

#[test]
fn the_game_can_be_won() {
    let mut script = Script::new();
    let (hero, camera) = (script.the::<Hero>(), script.the::<Camera3d>());
    let mut guards = script.all::<Guard>();
    guards.sort_by(|&one, &other| script.place(other).z.total_cmp(&script.place(one).z));
    script.load_until(|script| {
        script.all::<Pose>().len() == 3 && script.all::<SkinnedMesh>().len() == 4
    });
    script.wait(0.5);
    script.look("1-start");

    // The helmet reaches 5 cm over the hair.
    let over_head = |script: &mut Script| {
        let head = script.node(hero, "head");
        script.top_over(head) - head.y
    };
    let bare = over_head(&mut script);
    script.tap(KeyCode::Tab);
    script.load_until(|script| over_head(script) > bare + 0.025);
    script.look("2-armour");

    script.key(KeyCode::KeyW, ButtonState::Pressed);
    script.until(|script| script.place(hero).z < 0.0);
    script.key(KeyCode::KeyW, ButtonState::Released);
    script.until(|script| script.get::<Hero>(hero).health < 1.0);

    script.tap(KeyCode::Escape);
    let (menu, bar) = (script.the::<Menu>(), script.the::<HealthBar>());
    let frozen =
        |script: &Script| (script.node(guards[0], "hand_r"), script.get::<Node>(bar).width);
    let before = frozen(&script);
    assert!(script.get::<BackgroundColor>(menu).0.alpha() < 0.3);
    script.wait(0.5);
    script.look("3-paused");
    assert_eq!(script.get::<BackgroundColor>(menu).0.alpha(), 0.7);
    assert_eq!(frozen(&script), before);
    script.tap(KeyCode::Escape);
    script.wait(0.4);
    assert_eq!(script.get::<Node>(bar).width, percent(90));

    script.beat(guards[0], "4-first");

    // An ankle is 8 cm over the sole, and a stair is 15 cm high.
    script.key(KeyCode::KeyW, ButtonState::Pressed);
    let mut frame = 0;
    script.until(|script| {
        let heights = ["foot_l", "foot_r"]
            .map(|foot| script.node(hero, foot))
            .map(|at| at.y - level::ground(at).y);
        assert!(heights[0].min(heights[1]) < 0.25, "both feet are in the air: {heights:?}");
        if script.place(hero).y > 0.2 && frame < 6 {
            script.look(&format!("5-stairs-{frame}"));
            script.wait(0.1);
            frame += 1;
        }
        script.place(hero).z < -5.4
    });
    script.key(KeyCode::KeyW, ButtonState::Released);
    script.wait(1.5);
    let behind = script.place(hero) + vec3(2.0, 2.2, 4.5);
    assert!(script.place(camera).distance(behind) < 0.02 && script.place(hero).y == level::TOP);

    script.beat(guards[1], "6-second");
    script.wait(0.2);
    script.look("7-wave");
    assert!(script.node(hero, "hand_r").y > script.node(hero, "chest").y);
    script.wait(2.0);
    script.look("8-end");
    script.wait(0.2);
    let gate = script.the::<Gate>();
    assert!((script.place(gate).y - (level::TOP + 1.25 - 2.4)).abs() < 1e-4);
}
