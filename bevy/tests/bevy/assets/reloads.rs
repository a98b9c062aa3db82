//! Files that change while the game runs.

use super::*;

#[test]
fn a_reload_keeps_the_phase_and_a_changed_rig_starts_again() {
    let mut game = Game::new();
    let arm = game.ready((game.scene("arm.gltf"), game.animated("arm.gltf").playing("slide")));
    game.advance(0.5);
    game.write("arm.bin", buffer(20.0));
    game.assets().reload("arm.gltf");
    game.until(|game| hand(game, arm).x > 6.0);
    assert_near(hand(&game, arm), [10.0, 1.0, 0.0]);

    game.write("arm.gltf", GLTF.replacen("[0, 1, 0]", "[0, 4, 0]", 1));
    game.assets().reload("arm.gltf");
    game.until(|game| hand(game, arm).y > 2.0);
    game.advance(0.25);
    let sword = |game: &Game| game.named(arm, "sword").map(|sword| game.place(sword));
    game.until(|game| sword(game).is_some_and(|at| at.distance(vec3(5.0, 5.0, 0.0)) < 0.01));
}

#[test]
fn a_reload_that_changes_the_rig_logs_no_error_and_keeps_the_scenes_settings() {
    let mut game = Game::new();
    game.write("growing.gltf", GLTF);
    let turned = |settings: &mut GltfLoaderSettings| {
        settings.convert_coordinates.get_or_insert_default().rotate_scene_entity = true;
    };
    let scene = game.assets().load_builder().with_settings(turned).load("growing.gltf#Scene0");
    let sliding = Play::new("slide").starting_at(secs(0.5));
    let arm = game.ready((WorldAssetRoot(scene), game.animated("growing.gltf").playing(sliding)));
    for length in 2..5 {
        game.write("growing.gltf", of_length(length));
        game.assets().reload("growing.gltf");
        wait_for_sword(&mut game, arm, [-5.0, length as f32 + 1.0, 0.0]);
    }
    assert_eq!(errors("growing.gltf"), [""; 0]);
}

#[test]
fn a_scene_waits_for_a_blob_that_another_program_bakes_but_not_for_ever() {
    let mut game = Game::new();
    let bake = |game: &Game| {
        let bake = animbake_cli::Bake::new(game.path("assets/apart.gltf"));
        bake.write(game.path("assets/apart.animblob")).unwrap();
    };
    let export = |game: &mut Game, arm, length| {
        // Bevy ignores a scene's change that comes right after its last.
        (0..6).for_each(|_| game.advance(0.0));
        game.write("apart.gltf", of_length(length));
        game.assets().reload("apart.gltf#Scene0");
        let hand = |game: &Game| game.named(arm, "hand").map(|own| game.place(own).y);
        game.until(|game| hand(game) == Some(length as f32));
    };
    game.write("apart.gltf", GLTF);
    bake(&game);
    let sliding = Play::new("slide").starting_at(secs(0.5)).speed(0.0);
    let arm =
        game.ready((game.scene("apart.gltf"), game.animated("apart.animblob").playing(sliding)));

    export(&mut game, arm, 3);
    game.advance(1.0);
    bake(&game);
    game.assets().reload("apart.animblob");
    wait_for_sword(&mut game, arm, [5.0, 4.0, 0.0]);
    assert_eq!(errors("apart."), [""; 0]);

    export(&mut game, arm, 6);
    (0..3).for_each(|_| game.advance(3.0));
    assert_eq!(errors("apart.").len(), 1);
}

#[test]
fn a_file_that_is_saved_again_while_it_loads_ends_as_it_was_last_saved() {
    for holds_whole_file in [false, true] {
        let mut game = Game::new();
        game.write("hasty.gltf", GLTF);
        let _whole = holds_whole_file.then(|| game.load::<Gltf>("hasty.gltf"));
        let sliding = Play::new("slide").starting_at(secs(0.5));
        let arm =
            game.ready((game.scene("hasty.gltf"), game.animated("hasty.gltf").playing(sliding)));

        // The second save of each pair falls in another stage of the first one's reload.
        let mut length = 1;
        for frames in [1, 4, 7, 9] {
            for wait in [frames, 0] {
                length += 1;
                let size = if wait == 0 { 0 } else { 200_000 };
                game.write("next", of_length(length) + &" ".repeat(size));
                std::fs::rename(game.path("assets/next"), game.path("assets/hasty.gltf")).unwrap();
                game.assets().reload("hasty.gltf");
                (0..wait).for_each(|_| game.advance(0.0));
            }
            wait_for_sword(&mut game, arm, [5.0, length as f32 + 1.0, 0.0]);
        }
        assert_eq!(errors("hasty.gltf"), [""; 0]);
    }
}
