//! Distant characters.

use bevy::prelude::*;
use bevy_animbake::prelude::*;

use crate::support::*;

/// In how many of twelve frames each character's pose changes.
fn updates<const N: usize>(game: &mut Game, characters: [Entity; N]) -> [usize; N] {
    let poses = |game: &Game| characters.map(|own| game.get::<Pose>(own).matrices().to_vec());
    game.advance(0.01);
    let mut counts = [0; N];
    for _ in 0..12 {
        let before = poses(game);
        game.advance(0.01);
        for ((count, after), before) in counts.iter_mut().zip(poses(game)).zip(before) {
            *count += usize::from(after != before);
        }
    }
    counts
}

/// A character that takes so much of the height of a default camera's view.
fn runner(game: &mut Game, share: f32, more: impl Bundle) -> Entity {
    let view_at_one = 2.0 * (PerspectiveProjection::default().fov / 2.0).tan();
    let distance = library("humanoid").rig().size() / (share * view_at_one);
    let animated = game.animated("humanoid.animblob").playing(Play::new("run").looped());
    game.ready((
        game.scene("humanoid.glb"),
        animated,
        Transform::from_xyz(0.0, 0.0, -distance),
        more,
    ))
}

#[test]
fn the_smaller_a_character_looks_the_less_often_it_is_posed() {
    let mut game = Game::new();
    let camera = game.spawn(Camera3d::default());
    let [near, middle, far, farthest] =
        [0.2, 0.07, 0.035, 0.01].map(|share| runner(&mut game, share, ()));
    let all = [near, middle, far, farthest, runner(&mut game, 0.01, AlwaysPosed)];
    assert_eq!(updates(&mut game, all), [12; 5]);

    game.insert_resource(LevelOfDetail::default());
    assert_eq!(updates(&mut game, all), [12, 6, 4, 3, 12]);

    let zoomed = Projection::Perspective(PerspectiveProjection { fov: 0.2, ..default() });
    *game.edit::<Projection>(camera) = zoomed;
    assert_eq!(updates(&mut game, all), [12, 12, 12, 4, 12]);

    game.world_mut().remove_resource::<LevelOfDetail>();
    assert_eq!(updates(&mut game, all), [12; 5]);
}

#[test]
fn after_a_cut_to_a_close_up_the_first_frame_has_the_whole_pose() {
    let mut game = Game::new();
    game.insert_resource(LevelOfDetail::default());
    let camera = game.spawn(Camera3d::default());
    let [far, reference] = [runner(&mut game, 0.01, ()), runner(&mut game, 0.01, AlwaysPosed)];
    // One cut falls on each of the four turns.
    for frames in 4..8 {
        game.edit::<Transform>(camera).translation.z = 0.0;
        (0..frames).for_each(|_| game.advance(0.01));
        game.edit::<Transform>(camera).translation.z = game.place(far).z + 4.0;
        game.advance(0.01);
        assert_eq!(game.get::<Pose>(far).matrices(), game.get::<Pose>(reference).matrices());
    }
}

#[test]
fn a_near_character_that_takes_a_distant_ones_pose_is_posed_in_every_frame() {
    let mut game = Game::new();
    game.insert_resource(LevelOfDetail::default());
    game.spawn(Camera3d::default());
    let far = runner(&mut game, 0.01, ());
    game.advance(0.01);
    let pose = game.get::<Pose>(far).clone();
    let near = runner(&mut game, 0.5, pose);
    assert_eq!(updates(&mut game, [near, far]), [12, 3]);
}
