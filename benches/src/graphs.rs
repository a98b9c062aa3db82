//! Times a baked graph beside the same machine from the builder, and the bake of a graph at two sizes.

use std::path::Path;

use animbake::{BlendSpace, Library, Machine, Pose, State, When, secs};
use anyhow::{Result, ensure};

use crate::HUMANOID;
use crate::timing::{in_turn, timed};
use crate::workload::{Scene, phase};

const CROWD: usize = 1000;
const GRAPH: &str = "
start = 'move'
parameters = { speed = 1.5, grounded = true, attack = 'trigger' }
states.move.blend = { by = 'speed', clips = { idle = 0, walk = 1.2, run = 3 } }
states.strike.clip = 'attack'
states.fall = { clip = 'idle', loop = true }
transitions = [
    { from = 'any', to = 'fall', when = 'not grounded' },
    { from = 'move', to = 'strike', when = 'attack and speed < 2' },
    { from = 'move', to = 'strike', exit-time = 2 },
]";

pub fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    stepping(folder.path())?;
    baking(folder.path())
}

fn bake(file: &Path) -> Result<Vec<u8>> {
    Ok(animbake_cli::Bake::new(HUMANOID).graph(file).to_bytes()?)
}

fn stepping(folder: &Path) -> Result<()> {
    let file = folder.join("a.toml");
    std::fs::write(&file, GRAPH)?;
    let library = Library::from_bytes(bake(&file)?)?;
    let idle = library.clip("idle")?;
    let gaits = [(0.0, idle.clone()), (1.2, library.clip("walk")?), (3.0, library.clip("run")?)];
    let built = Machine::builder("move")
        .state("move", State::new(BlendSpace::line("speed", gaits)?).fade(secs(0.2)))
        .state("strike", State::new(library.clip("attack")?).fade(secs(0.2)))
        .state("fall", State::new(idle.looped()).fade(secs(0.2)))
        .transition_from_any("fall", When::flag("grounded", false))
        .transition("move", "strike", When::trigger("attack").and(When::number("speed", ..2.0)))
        .transition("move", "strike", When::exit_time(2.0))
        .build()?;
    let [mut baked, mut built] = [library.graph("a")?, built].map(|machine| {
        Scene::of(CROWD, |index| {
            let mut player = machine.player();
            player
                .set_flag("grounded", true)
                .and(player.set_number("speed", 1.5))
                .expect("its names");
            player.seek(secs(2.0 * phase(index)));
            (player, machine.clone(), Pose::new(&library.rig()))
        })
    });
    let [of_graph, of_builder] =
        in_turn(200, CROWD, [&mut || timed(|| baked.step()), &mut || timed(|| built.step())]);
    let matrices = |scene: &Scene| {
        let poses =
            scene.entities.iter().filter_map(|&entity| scene.world.get::<&Pose>(entity).ok());
        Vec::from_iter(poses.map(|pose| pose.matrices().to_vec()))
    };
    ensure!(matrices(&baked) == matrices(&built), "the two machines give other poses");
    let (graph, builder) = (of_graph.median, of_builder.median);
    println!(
        "baked graph: {graph:.0} ns a character; builder: {builder:.0}; ratio {:.2}",
        graph / builder
    );
    Ok(())
}

/// Each state is reached from the start, and leads on to the next. The bake of the clips is taken off.
fn baking(folder: &Path) -> Result<()> {
    let files = [0, 2000, 20_000].map(|states| folder.join(format!("{states}.toml")));
    for (file, states) in files.iter().zip([0, 2000, 20_000]) {
        let state = |index: usize| {
            format!(
                "[states.s{index}]\nclip = 'attack'\nnext = 's{}'\n\
                 [[transitions]]\nfrom = 'hub'\nto = 's{index}'\nwhen = 'go and x == {index}'\n",
                (index + 1) % states
            )
        };
        let head =
            "start = 'hub'\nparameters = { x = 0, go = 'trigger' }\n[states.hub]\nclip = 'idle'\n";
        std::fs::write(file, head.to_owned() + &String::from_iter((0..states).map(state)))?;
        bake(file)?;
    }
    let [mut none, mut few, mut many] = files.each_ref().map(|file| move || timed(|| bake(file)));
    let [none, few, many] = in_turn(3, 1_000_000, [&mut none, &mut few, &mut many]);
    let (few, many) = (few.least - none.least, many.least - none.least);
    println!("baking 2,000 states: {few:.0} ms; 20,000: {many:.0} ms; ratio {:.1}", many / few);
    Ok(())
}
