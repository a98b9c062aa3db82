//! Motions that colour meshes, sprites and UI, and the copies of materials that they need.

use std::sync::{Arc, Mutex};

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, TextureFormat};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::sprite::SpriteAlphaMode;
use bevy::sprite_render::{AlphaMode2d, Material2d};
use bevy_animbake::prelude::*;
use bevy_animbake::tweening::*;

use crate::motions::play;
use crate::support::*;

type Slot = MeshMaterial3d<StandardMaterial>;

fn add<M: Asset>(game: &mut Game, material: M) -> Handle<M> {
    game.world_mut().resource_mut::<Assets<M>>().add(material)
}

#[track_caller]
fn asset<'a, M: Asset>(game: &'a Game, handle: &Handle<M>) -> &'a M {
    game.world().resource::<Assets<M>>().get(handle).unwrap()
}

#[track_caller]
pub fn material(game: &Game, mesh: Entity) -> &StandardMaterial {
    asset(game, game.get::<Slot>(mesh))
}

/// Once Bevy has freed those that were dropped.
pub fn count(game: &mut Game) -> usize {
    (0..2).for_each(|_| game.advance(0.0));
    game.world().resource::<Assets<StandardMaterial>>().len()
}

fn mesh<M: Material>(material: &Handle<M>) -> impl Bundle {
    (Mesh3d::default(), MeshMaterial3d(material.clone()))
}

fn meshes(game: &Game, root: Entity) -> Vec<Entity> {
    game.descendants(root)
        .into_iter()
        .filter(|&own| game.world().get::<Slot>(own).is_some())
        .collect()
}

fn glass(alpha: f32) -> StandardMaterial {
    Color::WHITE.with_alpha(alpha).into()
}

#[test]
fn a_shared_material_is_copied_once_before_it_is_coloured() {
    let mut game = Game::new();
    let shared = add(&mut game, glass(1.0));
    let [hit, other] = [(); 2].map(|()| game.spawn(MeshMaterial3d(shared.clone())));
    let before = count(&mut game);
    let red = tween(COLOR).to(bevy_animbake::motion::Color::rgb(1.0, 0.0, 0.0), secs(1));
    play(&mut game, hit, together![red, tween(EMISSIVE).to([4.0, 0.0, 0.0], secs(1))]);
    (0..2).for_each(|_| game.advance(0.25));

    assert_near(material(&game, hit).base_color.to_srgba().to_vec3(), [1.0, 0.5, 0.5]);
    assert_eq!(
        (material(&game, hit).emissive.red, material(&game, other).base_color),
        (2.0, Color::WHITE)
    );
    assert_eq!(count(&mut game), before + 1);
    game.advance(1.0);
    assert_eq!((count(&mut game), material(&game, hit).emissive.red), (before + 1, 4.0));
    game.world_mut().despawn(hit);
    assert_eq!(count(&mut game), before);
}

#[test]
fn a_mesh_gets_its_shared_material_back_once_any_motion_has_undone_itself() {
    let mut game = Game::new();
    let texture = Some(add(&mut game, Image::default()));
    let base_color = Color::hsl(40.0, 0.5, 0.3);
    let shared =
        add(&mut game, StandardMaterial { base_color, base_color_texture: texture, ..default() });
    let cube = game.spawn(mesh(&shared));
    let before = count(&mut game);
    for motion in [
        tween(ALPHA).to(0.0, secs(1)).yoyo(),
        tween(COLOR).to(Color::BLACK, secs(1)).yoyo(),
        tween(TINT).to(Color::BLACK, secs(1)).yoyo(),
        tween(EMISSIVE).by(LinearRgba::RED, secs(1)).yoyo(),
        tween(field!(StandardMaterial, metallic)).to(1.0, secs(1)).yoyo(),
        tween(field!(StandardMaterial, base_color)).to(Color::BLACK, secs(1)).yoyo(),
    ] {
        play(&mut game, cube, motion);
        game.advance(0.7);
        assert_ne!(game.get::<Slot>(cube).0, shared);
        game.advance(2.0);
        assert_eq!((count(&mut game), &game.get::<Slot>(cube).0), (before, &shared));
    }
}

#[test]
fn a_character_flashes_and_fades_from_each_meshs_own_values() {
    let mut game = Game::new();
    let skin = add(&mut game, StandardMaterial { emissive: LinearRgba::GREEN, ..default() });
    let visor = add(&mut game, glass(0.5));
    let [enemy, bystander] = [(); 2].map(|()| {
        game.spawn((
            Transform::IDENTITY,
            children![mesh(&skin), (mesh(&skin), children![mesh(&visor)])],
        ))
    });
    let parts = meshes(&game, enemy);
    let before = count(&mut game);
    let shown = |game: &Game, mesh| {
        let own = material(game, mesh);
        (own.base_color.alpha(), own.alpha_mode, own.emissive.to_f32_array_no_alpha())
    };

    play(&mut game, enemy, tween(EMISSIVE).to(LinearRgba::RED * 4.0, secs(1)).yoyo());
    play(&mut game, enemy, tween(ALPHA).to(0.0, secs(1)));
    game.advance(0.5);
    assert_eq!(shown(&game, parts[1]), (0.5, AlphaMode::Blend, [2.0, 1.0, 0.0]));
    assert_eq!(shown(&game, parts[2]), (0.25, AlphaMode::Blend, [2.0, 0.0, 0.0]));
    assert_eq!(game.get::<Slot>(meshes(&game, bystander)[0]).0, skin);
    assert_eq!(count(&mut game), before + 2, "its meshes share their copies");

    game.advance(2.0);
    assert_eq!(shown(&game, parts[0]), (0.0, AlphaMode::Blend, [0.0, 1.0, 0.0]));
    play(&mut game, enemy, tween(ALPHA).to(1.0, secs(1)));
    game.advance(1.0);
    let handles: Vec<_> = parts.iter().map(|&part| game.get::<Slot>(part).0.clone()).collect();
    assert_eq!((handles, count(&mut game)), (vec![skin.clone(), skin, visor], before));
}

#[test]
fn looks_nest_follow_their_materials_and_let_go_of_what_leaves() {
    let mut game = Game::new();
    let shared = add(&mut game, glass(1.0));
    let squad = game.spawn(Transform::IDENTITY);
    let soldier = game.spawn((Transform::IDENTITY, ChildOf(squad)));
    let sword = game.spawn((mesh(&shared), ChildOf(soldier)));
    [squad, soldier, sword].into_iter().for_each(|own| play(&mut game, own, set(ALPHA, 0.5)));
    play(&mut game, squad, set(COLOR, Srgba::RED));
    game.advance(0.1);
    assert_eq!(material(&game, sword).base_color, Color::linear_rgba(1.0, 0.0, 0.0, 0.125));

    let late = game.spawn((mesh(&shared), ChildOf(squad)));
    game.advance(0.1);
    game.world_mut()
        .resource_mut::<Assets<StandardMaterial>>()
        .get_mut(&shared)
        .unwrap()
        .metallic = 0.75;
    (0..2).for_each(|_| game.advance(0.1));
    assert_eq!(
        (material(&game, late).base_color.alpha(), material(&game, late).metallic),
        (0.5, 0.75)
    );

    let gold = add(&mut game, glass(0.5));
    game.edit::<Slot>(late).0 = gold.clone();
    game.advance(0.1);
    assert_eq!(material(&game, late).base_color.alpha(), 0.25);
    game.world_mut().entity_mut(late).remove::<ChildOf>();
    game.advance(0.1);
    assert_eq!(game.get::<Slot>(late).0, gold);
}

#[test]
fn a_scene_that_is_still_loading_is_faded_from_its_first_frame() {
    for is_animated in [false, true] {
        let mut game = Game::new();
        let arm = game.spawn(game.scene("arm.gltf"));
        if is_animated {
            let animated = game.animated("arm.gltf");
            game.world_mut().entity_mut(arm).insert(animated);
        }
        play(&mut game, arm, tween(ALPHA).from_to(0.0, 1.0, secs(1)));
        game.until(|game| {
            !meshes(game, arm).is_empty()
                && game.world().get::<Animated>(arm).is_none_or(|own| !own.is_loading())
        });
        let alphas = |game: &Game| -> Vec<f32> {
            meshes(game, arm).iter().map(|&own| material(game, own).base_color.alpha()).collect()
        };
        assert_eq!(alphas(&game), [0.0; 3]);
        game.advance(0.25);
        assert_eq!(alphas(&game), [0.25; 3]);
    }
}

#[test]
fn an_opaque_material_fades_even_if_it_has_yet_to_arrive() {
    let mut game = Game::new();
    let (sender, receiver) = std::sync::mpsc::channel();
    let slow = game.assets().add_async(async move {
        while receiver.try_recv().is_err() {
            bevy::tasks::futures_lite::future::yield_now().await;
        }
        Ok::<_, std::io::Error>(StandardMaterial::default())
    });
    let quick = game.assets().add(StandardMaterial::default());
    let present = add(&mut game, StandardMaterial::default());
    let cubes =
        [&slow, &quick, &present].map(|own| game.spawn((mesh(own), Name::new("late cube"))));
    cubes.into_iter().for_each(|cube| play(&mut game, cube, tween(ALPHA).to(0.0, secs(1))));
    game.advance(0.25);
    sender.send(()).unwrap();
    game.until(|game| game.assets().is_loaded(&slow));
    game.advance(0.25);

    let shown = cubes
        .map(|cube| (material(&game, cube).base_color.alpha(), material(&game, cube).alpha_mode));
    assert_eq!(shown, [0.75, 0.5, 0.5].map(|alpha| (alpha, AlphaMode::Blend)));
    assert_eq!(errors("late cube"), [""; 0]);
}

#[test]
fn with_no_ui_plugin_a_material_is_announced_in_the_frame_in_which_it_changes() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), AnimbakePlugin::default()));
    app.init_asset::<StandardMaterial>();
    app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(
        std::time::Duration::from_millis(100),
    ));
    let shared = app.world_mut().resource_mut::<Assets<StandardMaterial>>().add(glass(1.0));
    let cubes = [(); 2].map(|()| app.world_mut().spawn(mesh(&shared)).id());
    app.update();
    app.world_mut().entity_mut(cubes[0]).play_motion(tween(ALPHA).to(0.0, secs(1)));
    app.world_mut().entity_mut(cubes[1]).play_motion(tween(TINT).to(Color::BLACK, secs(1)));

    for frame in 0..3 {
        app.world_mut().resource_mut::<Messages<AssetEvent<StandardMaterial>>>().clear();
        app.update();
        let events: Vec<_> = app
            .world_mut()
            .resource_mut::<Messages<AssetEvent<StandardMaterial>>>()
            .drain()
            .collect();
        for id in cubes.map(|cube| app.world().get::<Slot>(cube).unwrap().id()) {
            let expected =
                if frame == 0 { AssetEvent::Added { id } } else { AssetEvent::Modified { id } };
            assert!(events.contains(&expected), "{expected:?} is not in {events:?}");
        }
    }
    // Without an order, the above would hold only by luck.
    let mut schedule = app.world_mut().resource_mut::<Schedules>().remove(PostUpdate).unwrap();
    schedule.configure_sets(bevy::asset::AssetEventSystems.before(AnimbakeSystems::Apply));
    assert!(schedule.initialize(app.world_mut()).is_err());
}

#[test]
fn a_panel_fades_with_all_that_it_holds_and_comes_back_as_it_was() {
    let mut game = Game::new();
    let dark = Color::srgba(0.1, 0.1, 0.1, 0.8);
    let half = Color::hsla(200.0, 0.5, 0.5, 0.5);
    let panel = game.spawn((Node::default(), BackgroundColor(dark), BorderColor::all(half)));
    let row = game.spawn((Node::default(), ChildOf(panel)));
    let label =
        game.spawn((Text::new("Paused"), TextShadow { color: half, ..default() }, ChildOf(row)));
    let span = game.spawn((TextSpan::new("!"), TextColor(half), ChildOf(label)));
    let icon = game.spawn((ImageNode::default(), ChildOf(row)));
    let colors = |game: &Game| {
        [
            game.get::<BackgroundColor>(panel).0,
            game.get::<BorderColor>(panel).left,
            game.get::<BackgroundColor>(row).0,
            game.get::<TextColor>(label).0,
            game.get::<TextShadow>(label).color,
            game.get::<TextColor>(span).0,
            game.get::<ImageNode>(icon).color,
        ]
    };
    let own = colors(&game);

    play(&mut game, panel, tween(ALPHA).to(0.0, secs(1)));
    game.advance(0.5);
    assert_eq!(colors(&game).map(|own| own.alpha()), [0.4, 0.25, 0.0, 0.5, 0.25, 0.25, 0.5]);
    game.advance(0.5);
    assert_eq!(colors(&game).map(|own| own.alpha()), [0.0; 7]);
    play(&mut game, panel, tween(ALPHA).to(1.0, secs(1)));
    game.advance(1.0);
    assert_eq!(colors(&game), own);

    play(&mut game, panel, tween(EMISSIVE).to([1.0, 0.0, 0.0], secs(1)).yoyo());
    game.advance(1.0);
    assert_near(game.get::<TextColor>(label).to_linear().to_vec3(), [2.0, 1.0, 1.0]);
    game.advance(1.0);
    assert_eq!(colors(&game), own);
}

#[test]
fn under_a_faded_panel_the_game_and_other_motions_still_set_a_childs_own_colour() {
    let mut game = Game::new();
    let panel = game.spawn(Node::default());
    let [set_by_game, tweened, by_field] = [(); 3].map(|()| {
        game.spawn((Node::default(), BackgroundColor(Srgba::WHITE.into()), ChildOf(panel)))
    });
    play(&mut game, panel, set(ALPHA, 0.5));
    game.advance(0.1);
    game.edit::<BackgroundColor>(set_by_game).0 = Srgba::RED.into();
    play(&mut game, tweened, tween(ALPHA).to(0.0, secs(1)));
    play(&mut game, by_field, tween(field!(BackgroundColor, 0)).to(Srgba::BLACK, secs(1)));
    game.advance(0.5);
    let colors = |game: &Game| {
        [set_by_game, tweened, by_field]
            .map(|own| game.get::<BackgroundColor>(own).to_srgba().to_f32_array())
    };
    assert_eq!(colors(&game), [[1.0, 0.0, 0.0, 0.5], [1.0, 1.0, 1.0, 0.25], [0.5; 4]]);

    play(&mut game, panel, set(ALPHA, 1.0));
    game.advance(0.0);
    game.advance(0.25);
    assert_eq!(
        colors(&game),
        [[1.0, 0.0, 0.0, 1.0], [1.0, 1.0, 1.0, 0.25], [0.25, 0.25, 0.25, 1.0]]
    );
}

#[test]
fn a_buttons_colour_is_its_own_and_a_bare_panels_tints_its_children() {
    let mut game = Game::new();
    let button = game.spawn((Node::default(), BackgroundColor(Color::BLACK)));
    let panel = game.spawn(Node::default());
    let labels = [button, panel].map(|parent| game.spawn((Text::new("Go"), ChildOf(parent))));
    [button, panel].into_iter().for_each(|own| play(&mut game, own, set(COLOR, Srgba::RED)));
    game.advance(0.1);
    assert_eq!(
        [button, panel].map(|own| game.get::<BackgroundColor>(own).0),
        [Srgba::RED.into(), Color::NONE]
    );
    assert_eq!(
        labels.map(|own| game.get::<TextColor>(own).0),
        [Color::WHITE, LinearRgba::RED.into()]
    );
}

#[test]
fn motions_drive_sprites_and_2d_materials() {
    let mut game = Game::new();
    let atlas = TextureAtlas { layout: default(), index: 0 };
    let coin = game.spawn(Sprite::from_atlas_image(default(), atlas.clone()));
    let icon = game.spawn(ImageNode::from_atlas_image(default(), atlas));
    let cut_out = game.spawn(Sprite { alpha_mode: SpriteAlphaMode::Mask(0.5), ..default() });
    let shared = add(&mut game, ColorMaterial { alpha_mode: AlphaMode2d::Opaque, ..default() });
    let disc = game.spawn((Mesh2d::default(), MeshMaterial2d(shared.clone())));

    play(&mut game, coin, tween(COLOR).to(Srgba::RED.with_alpha(0.0), secs(1)));
    play(&mut game, coin, tween(ATLAS_INDEX).to(8, secs(1)));
    play(&mut game, icon, flipbook(4..6, secs(1)).repeat(2));
    [cut_out, disc]
        .into_iter()
        .for_each(|own| play(&mut game, own, tween(ALPHA).to(0.0, secs(0.5)).yoyo()));
    game.advance(0.25);
    let sprite = game.get::<Sprite>(coin);
    assert_near(sprite.color.to_srgba().to_vec3(), [1.0, 0.75, 0.75]);
    assert_eq!((sprite.color.alpha(), sprite.texture_atlas.as_ref().unwrap().index), (0.75, 2));
    let sprite = game.get::<Sprite>(cut_out);
    assert_eq!((sprite.color.alpha(), sprite.alpha_mode), (0.5, SpriteAlphaMode::Blend));
    let flat = asset(&game, game.get::<MeshMaterial2d<ColorMaterial>>(disc));
    assert_eq!((flat.color.alpha(), flat.alpha_mode), (0.5, AlphaMode2d::Blend));

    let frames = [(); 7].map(|()| {
        game.advance(0.24);
        game.get::<ImageNode>(icon).texture_atlas.as_ref().unwrap().index
    });
    assert_eq!(frames, [4, 5, 5, 4, 4, 5, 5]);
    assert_eq!(game.get::<Sprite>(cut_out).alpha_mode, SpriteAlphaMode::Mask(0.5));
    assert_eq!(game.get::<MeshMaterial2d<ColorMaterial>>(disc).0, shared);
}

#[test]
fn a_sprite_is_drawn_in_its_new_colour_in_the_same_frame() {
    let mut game = Game::new();
    // Each of these costs a pause for commands, so that our systems come first only if they are ordered so.
    let pause = || |_: Commands| {};
    game.add_systems(
        PostUpdate,
        (pause(), pause(), pause(), pause()).chain().before(AnimbakeSystems::Prepare),
    );
    let group = game.spawn((Transform::IDENTITY, Visibility::default()));
    let sprites = [game.spawn(Sprite::default()), game.spawn((Sprite::default(), ChildOf(group)))];
    game.advance(0.0);
    [sprites[0], group]
        .into_iter()
        .for_each(|own| play(&mut game, own, tween(ALPHA).to(0.0, secs(1))));
    for alpha in [0.75, 0.5, 0.25, 0.0] {
        game.advance(0.25);
        let drawn = |sprite| {
            asset(&game, game.get::<MeshMaterial2d<SpriteMeshMaterial>>(sprite)).color.alpha()
        };
        assert_eq!(sprites.map(drawn), [alpha; 2]);
    }
}

#[derive(Asset, AsBindGroup, Reflect, Clone, Default)]
struct Dissolve {
    #[uniform(0)]
    amount: f32,
    #[uniform(1)]
    #[reflect(ignore)]
    edge: LinearRgba,
}

impl Material for Dissolve {}
impl Material2d for Dissolve {}
impl MaterialExtension for Dissolve {}

#[test]
fn motions_drive_the_games_own_materials() {
    type Extended = ExtendedMaterial<StandardMaterial, Dissolve>;
    let mut game = Game::new();
    game.init_asset::<Dissolve>().init_asset::<Extended>().register_type::<Dissolve>();
    game.animate_material::<Dissolve>()
        .animate_material_2d::<Dissolve>()
        .animate_extended_material::<Dissolve>();
    let shared = add(&mut game, Dissolve::default());
    let extended = add(&mut game, Extended { base: default(), extension: default() });
    let [solid, edged] = [(); 2].map(|()| game.spawn(mesh(&shared)));
    let flat = game.spawn(MeshMaterial2d(shared.clone()));
    let ghost = game.spawn(Transform::IDENTITY);
    let sheet = game.spawn((mesh(&extended), ChildOf(ghost)));

    let dissolve = tween(field!(Dissolve, amount)).to(1.0, secs(1)).yoyo();
    [solid, flat].into_iter().for_each(|own| play(&mut game, own, dissolve.clone()));
    play(&mut game, edged, tween(field!(Dissolve, edge)).to(Color::BLACK, secs(1)));
    play(&mut game, sheet, tween(field!(Extended, extension.amount)).to(1.0, secs(1)));
    play(&mut game, ghost, tween(ALPHA).to(0.0, secs(1)));
    game.advance(0.25);
    let handles = |game: &Game| {
        [
            game.get::<MeshMaterial3d<Dissolve>>(solid).0.clone(),
            game.get::<MeshMaterial2d<Dissolve>>(flat).0.clone(),
        ]
    };
    assert_eq!(handles(&game).map(|own| asset(&game, &own).amount), [0.25; 2]);
    let sheet = asset(&game, game.get::<MeshMaterial3d<Extended>>(sheet));
    assert_eq!((sheet.extension.amount, sheet.base.base_color.alpha()), (0.25, 0.75));

    (0..3).for_each(|_| game.advance(1.0));
    assert_eq!((asset(&game, &shared).amount, handles(&game)), (0.0, [shared.clone(), shared]));
    assert_eq!(asset(&game, game.get::<MeshMaterial3d<Dissolve>>(edged)).edge, LinearRgba::BLACK);
}

#[test]
fn a_mesh_that_cannot_fade_with_its_character_logs_one_error() {
    let mut game = Game::new();
    game.init_asset::<Dissolve>();
    let shared = add(&mut game, Dissolve::default());
    let golem = game.spawn((Name::new("golem"), Transform::IDENTITY, children![mesh(&shared)]));
    play(&mut game, golem, tween(ALPHA).to(0.0, secs(1)));
    (0..3).for_each(|_| game.advance(0.25));
    assert!(
        matches!(&errors("golem")[..], [error] if error.contains("StandardMaterial")),
        "{:?}",
        errors("golem")
    );
}

#[test]
fn a_restore_takes_a_fade_back() {
    let mut game = Game::new();
    let shared = add(&mut game, glass(1.0));
    let enemy = game.spawn((Transform::IDENTITY, children![mesh(&shared)]));
    play(&mut game, enemy, tween(ALPHA).to(0.0, secs(1)));
    game.advance(0.25);
    let mut snapshot = animbake::Snapshot::default();
    Animator::capture(game.world_mut(), &mut snapshot);
    game.advance(2.0);
    Animator::restore(game.world_mut(), &snapshot);
    game.advance(0.25);
    assert_eq!(material(&game, meshes(&game, enemy)[0]).base_color.alpha(), 0.5);
}

#[test]
fn a_flash_shows_where_a_material_would_hide_its_emissive() {
    let mut game = Game::new();
    let dark = StandardMaterial::from(Color::BLACK);
    let eyes = StandardMaterial { emissive_texture: Some(default()), ..dark.clone() };
    let unlit = StandardMaterial { unlit: true, ..dark.clone() };
    let [dark, eyes, unlit] = [dark, eyes, unlit].map(|own| add(&mut game, own));
    let enemy =
        game.spawn((Transform::IDENTITY, children![mesh(&dark), mesh(&eyes), mesh(&unlit)]));
    play(&mut game, enemy, set(EMISSIVE, LinearRgba::RED));
    game.advance(0.1);
    let reds =
        meshes(&game, enemy).into_iter().map(|own| material(&game, own).base_color.to_linear().red);
    assert_eq!(reds.collect::<Vec<_>>(), [0.0, 1.0, 1.0]);
}

#[test]
fn each_frame_of_a_fade_is_drawn_from_the_first_copy_to_the_last() {
    let mut game = Game::with(Options { renders: true, ..default() });
    let image =
        add(&mut game, Image::new_target_texture(4, 4, TextureFormat::Rgba8UnormSrgb, None));
    let camera =
        (Camera3d::default(), Tonemapping::None, Msaa::Off, Transform::from_xyz(0.0, 0.0, 1.0));
    game.insert_resource(ClearColor(Color::BLACK));
    game.spawn((camera, RenderTarget::Image(image.clone().into())));
    let white = add(&mut game, StandardMaterial { unlit: true, ..default() });
    let square = add(&mut game, Mesh::from(Rectangle::new(9.0, 9.0)));
    let room = game.spawn((Transform::IDENTITY, Visibility::default()));
    let wall = game.spawn((Mesh3d(square), MeshMaterial3d(white), ChildOf(room)));
    (0..4).for_each(|_| game.advance(0.0));

    for faded in [wall, room] {
        play(&mut game, faded, tween(ALPHA).to(0.2, secs(1)).yoyo());
        for expected in [0.6, 0.2, 0.6, 1.0, 1.0] {
            let taken = Arc::new(Mutex::new(None));
            let slot = taken.clone();
            game.world_mut().spawn(Screenshot::image(image.clone())).observe(
                move |shot: On<ScreenshotCaptured>| {
                    *slot.lock().unwrap() = shot.image.get_color_at(1, 1).ok();
                },
            );
            game.advance(0.5);
            game.until(|_| taken.lock().unwrap().is_some());
            let found = taken.lock().unwrap().unwrap().to_linear().red;
            assert!((found - expected).abs() < 0.02, "{found} is not near {expected}");
        }
    }
}
