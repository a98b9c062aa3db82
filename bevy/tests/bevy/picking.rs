//! Ray casts and pointers hit a character where it is drawn.

use bevy::camera::RenderTarget;
use bevy::picking::hover::HoverMap;
use bevy::picking::pointer::{Location, PointerId, PointerLocation};
use bevy::prelude::*;

use bevy_animbake::prelude::*;

use crate::support::*;

fn mesh_of(game: &Game, character: Entity, node: &str) -> Option<Entity> {
    Some(game.get::<Children>(game.named(character, node)?)[0])
}

#[test]
fn a_ray_hits_skins_and_morphs_as_they_are_posed() {
    for has_joints in [false, true] {
        let mut game = Game::new();
        let place = Transform::from_xyz(0.0, 10.0, 0.0).with_scale(Vec3::splat(2.0));
        let arm =
            game.spawn((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide"), place));
        if has_joints {
            game.world_mut().entity_mut(arm).insert(JointEntities);
        }
        game.until(|game| game.drawn_at(0.2, 12.2).is_some());
        game.advance(1.0);
        assert_eq!(game.drawn_at(20.2, 12.2), mesh_of(&game, arm, "skin"));
        assert_eq!(game.drawn_at(20.7, 12.7), None);
        assert_eq!(game.drawn_at(0.2, 12.2), None);
        // The morph target doubles the sword.
        assert_eq!(game.drawn_at(21.5, 14.2), mesh_of(&game, arm, "sword"));
        // The skin's bind pose is here too, behind the hat.
        assert_eq!(game.drawn_at(0.2, 10.2), mesh_of(&game, arm, "hat"));
    }
}

#[test]
fn a_pointer_hovers_over_what_is_drawn_and_not_over_a_bind_pose() {
    let mut game = Game::with(Options {
        before_plugin: Some(|app| _ = app.add_plugins(MeshPickingPlugin)),
        ..default()
    });
    // Bevy casts no pointer's ray without one.
    game.spawn((Window::default(), bevy::window::PrimaryWindow));
    let size = UVec2::splat(100);
    let target = RenderTarget::None { size };
    let camera = game.spawn((Camera3d::default(), target.clone()));
    let middle =
        Location { target: target.normalize(None).unwrap(), position: size.as_vec2() / 2.0 };
    let pointer = PointerId::Touch(1);
    game.spawn((pointer, PointerLocation::new(middle)));
    let wall = Mesh3d(game.assets().add(Rectangle::new(50.0, 50.0).into()));
    let wall = game.spawn((wall, Transform::from_xyz(0.0, 0.0, -1.0)));
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
    *game.edit::<Visibility>(game.named(arm, "hat").unwrap()) = Visibility::Hidden;
    let skin = mesh_of(&game, arm, "skin").unwrap();
    game.world_mut().entity_mut(skin).insert(Pickable::default());
    game.advance(0.5);

    for ([x, y], expected) in [([5.1, 1.1], skin), ([0.1, 0.1], wall), ([5.1, 1.1], skin)] {
        *game.edit::<Transform>(camera) = Transform::from_xyz(x, y, 5.0);
        (0..2).for_each(|_| game.advance(0.0));
        let hovered = &game.world().resource::<HoverMap>()[&pointer];
        assert_eq!(hovered.keys().copied().collect::<Vec<_>>(), [expected], "at {x}, {y}");
    }
}
