//! Renders characters through bevy_animation and through the plugin, and compares the pixels.
//!
//! With `ANIMBAKE_PICTURES` set to a folder, each picture is saved there.

use std::path::Path;
use std::sync::{Arc, Mutex};

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::gltf::GltfLoaderSettings;
use bevy::gltf::convert_coordinates::GltfConvertCoordinates;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy_animbake::prelude::*;

use crate::support::*;

/// The share of a character's pixels that may differ.
pub const MOST_DIFFERENT: f64 = 0.005;

/// Of 255 levels. The knight's spare shields lie in one plane, and shade a few levels apart.
const SAME_SHADE: u8 = 4;

/// A lit floor and a camera that draws to an image.
#[derive(Deref, DerefMut)]
pub struct Studio {
    #[deref]
    game: Game,
    camera: Entity,
    image: Handle<Image>,
}

type Pixels = Vec<[u8; 4]>;

#[derive(Clone, Copy)]
pub struct Model {
    pub file: &'static str,
    pub clip: &'static str,
    /// In seconds. It falls on a baked frame.
    pub time: f32,
    /// Makes it about two units high.
    pub scale: f32,
}

pub const HUMANOID: Model = Model { file: "humanoid.glb", clip: "attack", time: 0.4, scale: 1.0 };

impl Studio {
    pub fn new(plugin: AnimbakePlugin) -> Self {
        Self::with(Options { plugin, ..default() })
    }

    pub fn with(options: Options) -> Self {
        let mut game = Game::with(Options { renders: true, ..options });
        let image = Image::new_target_texture(320, 320, TextureFormat::Rgba8UnormSrgb, None);
        let image = game.assets().add(image);
        let camera = game.spawn((
            (Camera3d::default(), Tonemapping::None, Msaa::Off),
            RenderTarget::Image(image.clone().into()),
            Self::view(),
        ));
        let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 3000.0, ..default() };
        game.spawn((sun, Transform::from_xyz(-1.0, 2.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y)));
        game.insert_resource(bevy::light::DirectionalLightShadowMap { size: 1024 });
        let floor = game.assets().add(Plane3d::default().mesh().size(20.0, 20.0).build());
        let green = game.assets().add(StandardMaterial::from(Color::srgb(0.3, 0.5, 0.3)));
        game.spawn((Mesh3d(floor), MeshMaterial3d(green)));
        Self { game, camera, image }
    }

    fn view() -> Transform {
        Transform::from_xyz(2.5, 2.0, 3.5).looking_at(Vec3::Y * 0.9, Vec3::Y)
    }

    /// The very next frame, which lasts so many `seconds`.
    pub fn next_frame(&mut self, name: &str, seconds: f64) -> Pixels {
        let taken = Arc::new(Mutex::new(None));
        let (slot, screenshot) = (taken.clone(), Screenshot::image(self.image.clone()));
        self.world_mut().spawn(screenshot).observe(move |captured: On<ScreenshotCaptured>| {
            *slot.lock().unwrap() = Some(captured.image.clone());
        });
        self.advance(seconds);
        self.until(|_| taken.lock().unwrap().is_some());
        let image = taken.lock().unwrap().take().unwrap().try_into_dynamic().unwrap().to_rgba8();
        if let Some(folder) = std::env::var_os("ANIMBAKE_PICTURES") {
            image.save(Path::new(&folder).join(format!("{name}.png"))).unwrap();
        }
        image.as_chunks().0.to_vec()
    }

    /// A frame once meshes, textures and shaders have reached the GPU.
    pub fn settled(&mut self, name: &str) -> Pixels {
        (0..4).for_each(|_| self.advance(0.0));
        self.next_frame(name, 0.0)
    }

    fn through_bevy(&mut self, model: Model, gltf: &Handle<Gltf>, place: Transform) -> Entity {
        self.until(|game| game.assets().is_loaded_with_dependencies(gltf));
        let gltf = self.world().resource::<Assets<Gltf>>().get(gltf).unwrap();
        let scene = WorldAssetRoot(gltf.scenes[0].clone());
        let (graph, clip) = AnimationGraph::from_clip(gltf.named_animations[model.clip].clone());
        let graph = self.assets().add(graph);
        let character = self.ready((scene, place));
        for entity in self.descendants(character) {
            let mut entity = self.world_mut().entity_mut(entity);
            if let Some(mut player) = entity.get_mut::<AnimationPlayer>() {
                player.play(clip).seek_to(model.time).pause();
                entity.insert(AnimationGraphHandle(graph.clone()));
            }
        }
        character
    }

    pub fn through_us(&mut self, model: Model, time: Option<f32>, more: impl Bundle) -> Entity {
        let mut animated = self.animated(model.file);
        time.map(|time| animated.play(Play::new(model.clip).starting_at(secs(time))));
        let scene = self.scene(model.file);
        self.ready((scene, animated, more))
    }

    pub fn picture_of(&mut self, character: Entity, name: &str) -> Pixels {
        let pixels = self.settled(name);
        self.world_mut().despawn(character);
        pixels
    }

    fn compare(&mut self, model: Model, gltf: &Handle<Gltf>) {
        let name = |way| format!("{}-{way}", model.file);
        let place = Transform::from_xyz(0.2, 0.0, -0.1)
            .with_rotation(Quat::from_rotation_y(-0.3))
            .with_scale(Vec3::splat(model.scale));
        let empty = self.settled("empty");
        let character = self.through_bevy(model, gltf, place);
        let expected = self.picture_of(character, &name("bevy"));

        let character = self.through_us(model, Some(model.time), place);
        let no_joints = self.picture_of(character, &name("no-joints"));
        let character = self.through_us(model, Some(model.time), (place, JointEntities));
        let joints = self.picture_of(character, &name("joints"));
        let character = self.through_us(model, None, place);
        let rest = self.picture_of(character, &name("rest"));

        let shares = [no_joints, joints, rest].map(|found| share(&found, &expected, &empty));
        println!("{}: {shares:.5?} differ with no joints, with joints and at rest", model.file);
        assert!(shares[0] < MOST_DIFFERENT && shares[1] < MOST_DIFFERENT, "{}", model.file);
        assert!(shares[2] > MOST_DIFFERENT, "{} would pass at rest", model.file);
    }
}

/// How many pixels differ, over how many the character and its shadow have in `expected`.
pub fn share(found: &Pixels, expected: &Pixels, empty: &Pixels) -> f64 {
    let count = |other: &Pixels| {
        let differ =
            |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|i| a[i].abs_diff(b[i]) > SAME_SHADE);
        expected.iter().zip(other).filter(differ).count()
    };
    assert!(count(empty) > 1000, "the character is hardly in the picture");
    count(found) as f64 / count(empty) as f64
}

#[test]
fn characters_look_as_they_do_through_bevy_animation() {
    let mut studio = Studio::new(default());
    let gltf = studio.load(HUMANOID.file);
    studio.compare(HUMANOID, &gltf);

    // Bevy's option to face -Z turns the scene's root, the meshes and the bind matrices.
    studio.write("turned.glb", std::fs::read(fixture("sources/humanoid.glb")).unwrap());
    let turn = |settings: &mut GltfLoaderSettings| {
        let both = GltfConvertCoordinates { rotate_scene_entity: true, rotate_meshes: true };
        settings.convert_coordinates = Some(both);
    };
    let gltf = studio.assets().load_builder().with_settings(turn).load("turned.glb");
    studio.compare(Model { file: "turned.glb", ..HUMANOID }, &gltf);
}

#[test]
#[ignore = "needs ANIMBAKE_CORPUS, a folder with the sample models"]
fn real_characters_look_as_they_do_through_bevy_animation() {
    let corpus = std::env::var_os("ANIMBAKE_CORPUS").expect("ANIMBAKE_CORPUS is set");
    let mut studio = Studio::new(default());
    for model in [
        Model { file: "fox.glb", clip: "Run", time: 0.5, scale: 0.02 },
        Model { file: "kaykit-knight.glb", clip: "1H_Melee_Attack_Chop", time: 0.5, scale: 0.9 },
        Model { file: "animated-morph-cube.glb", clip: "Square", time: 2.0, scale: 0.8 },
    ] {
        studio.write(model.file, std::fs::read(Path::new(&corpus).join(model.file)).unwrap());
        let gltf = studio.load(model.file);
        studio.compare(model, &gltf);
    }
}

#[test]
fn characters_that_leave_and_enter_the_view_are_right_in_their_first_frame() {
    let mut studio = Studio::new(default());
    let (gltf, empty) = (studio.load(HUMANOID.file), studio.settled("empty"));
    let places = [-0.8, 0.8].map(|x| Transform::from_xyz(x, 0.0, 0.0));
    let [first, second] = [(0, 0.4), (1, 0.6)]
        .map(|(index, time)| studio.through_bevy(Model { time, ..HUMANOID }, &gltf, places[index]));
    let expected = studio.picture_of(first, "pair-bevy");
    studio.world_mut().despawn(second);

    // A third leaves for good, so the others come back to other slots of the skin buffer.
    let third = studio.through_us(HUMANOID, Some(0.0), Transform::IDENTITY);
    let pair = [(0, 0.0), (1, 0.2)]
        .map(|(index, time)| studio.through_us(HUMANOID, Some(time), places[index]));
    studio.settled("three");
    for entity in [third, pair[0], pair[1]] {
        studio.edit::<Transform>(entity).translation.y = -5000.0;
    }
    studio.advance(0.0);
    let before = studio.get::<Pose>(pair[0]).matrices().to_vec();
    studio.advance(0.3);
    assert_eq!(studio.get::<Pose>(pair[0]).matrices(), before, "it is culled");

    (0..2).for_each(|index| *studio.edit::<Transform>(pair[index]) = places[index]);
    let found = studio.next_frame("pair-back", 0.1);
    assert!(share(&found, &expected, &empty) < MOST_DIFFERENT);

    // Behind the camera, a character is posed for as long as its shadow may show.
    let (camera, before) = (studio.camera, studio.get::<Pose>(pair[0]).matrices().to_vec());
    *studio.edit::<Transform>(camera) =
        Transform::from_xyz(20.0, 3.0, -30.0).looking_to(Vec3::NEG_Y, Vec3::Z);
    studio.edit::<Transform>(pair[0]).translation = vec3(10.0, 20.0, -15.0);
    studio.edit::<Transform>(pair[1]).translation.x = 5000.0;
    (0..2).for_each(|_| studio.advance(0.1));
    let [lit, unlit] = pair.map(|entity| studio.get::<Pose>(entity).matrices().to_vec());
    studio.advance(0.1);
    assert!(lit != before && studio.get::<Pose>(pair[0]).matrices() != lit);
    assert_eq!(studio.get::<Pose>(pair[1]).matrices(), unlit);
}

#[test]
fn on_fixed_time_a_skin_is_drawn_between_steps() {
    let mut studio = Studio::new(AnimbakePlugin::fixed());
    studio.insert_resource(Time::<Fixed>::from_hz(30.0));
    let (gltf, empty) = (studio.load(HUMANOID.file), studio.settled("empty"));
    let character = studio.through_bevy(Model { time: 12.5 / 30.0, ..HUMANOID }, &gltf, default());
    let expected = studio.picture_of(character, "between-bevy");

    studio.through_us(HUMANOID, Some(0.0), ());
    studio.settled("between-start");
    let at_a_step = studio.next_frame("between-step", 13.001 / 30.0);
    let between = studio.next_frame("between", 0.499 / 30.0);
    assert!(share(&at_a_step, &expected, &empty) > MOST_DIFFERENT);
    assert!(share(&between, &expected, &empty) < MOST_DIFFERENT);
}
