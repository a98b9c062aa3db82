//! Characters that a graph drives.

use super::*;

const GRAPH: &str = "
start = 'rest'
parameters = { go = false, lift = { ease = 1 } }
states = { rest = { clip = 'slide', speed = 0 }, going = { clip = 'slide', holds = true } }
transitions = [{ from = 'rest', to = 'going', when = 'go', fade = 0 }]
modifiers.up = { edit = { node = 'hand', translation = [0, 2, 0] }, weight = 'lift' }
";

fn with_recipe() -> Game {
    let game = Game::new();
    game.write("a.graph.toml", GRAPH);
    game.write(
        "b.graph.toml",
        "start = 'b'\nstates.b = { clip = 'slide', speed = 0, start-at = 0.5 }",
    );
    game.write("arm.animbake", "source = 'arm.gltf'\ngraphs = ['a.graph.toml', 'b.graph.toml']");
    game
}

#[test]
fn a_graph_drives_a_character_and_a_saved_one_changes_it_in_its_state() {
    let mut game = with_recipe();
    let mut animated = game.animated("arm.animbake").with_graph("a");
    animated.set_flag("go", true).set_number("lift", 1.0);
    let arm = game.ready((game.scene("arm.gltf"), animated));
    game.advance(0.5);
    assert_near(hand(&game, arm), [5.0, 2.0, 0.0]);

    game.write("a.graph.toml", GRAPH.replace("[0, 2, 0]", "[0, 6, 0]"));
    game.assets().reload("arm.animbake");
    game.until(|game| hand(game, arm).y > 2.5);
    assert_near(hand(&game, arm), [5.0, 4.0, 0.0]);
    assert!(game.get::<Machine>(arm).is_in("going"));

    game.edit::<Animated>(arm).set_graph("b");
    game.advance(0.25);
    assert_near(hand(&game, arm), [5.0, 1.0, 0.0]);
}

#[test]
fn an_unknown_graph_logs_the_nearest() {
    let mut game = with_recipe();
    game.ready(game.animated("arm.animbake").with_graph("aa"));
    assert!(errors("no graph is named \"aa\"")[0].contains("did you mean \"a\""));
}
