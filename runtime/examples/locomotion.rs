//! Blends idle, walk and run by speed, waves on the upper body, prints footsteps, travels by root
//! motion and carries a lantern.

use animbake::hecs::World;
use animbake::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library = include_library!("../../fixtures/baked/humanoid.animblob")?;
    let rig = library.rig();

    // Each clip stands at the speed that it travels at, in metres a second.
    let gaits =
        [(0.0, library.clip("idle")?), (1.2, library.clip("walk")?), (3.5, library.clip("run")?)];
    let mut player = Player::new(BlendSpace::line("speed", gaits)?);
    player.add_layer(Layer::local().masked(&Mask::subtree(&rig, "spine", 1)?).named("arms"))?;
    player.ease_number("speed", 3.5, secs(5.0))?;

    let mut world = World::new();
    let mut animator = Animator::new();
    let hero = world.spawn((player, Pose::new(&rig), Transform::IDENTITY, RootMotion::applied()));
    let in_hand =
        Attachment::new(hero, rig.node("hand_l")?).offset(Transform::at([0.0, -0.1, 0.0]));
    let lantern = world.spawn((in_hand, Transform::IDENTITY));

    for frame in 0..=360 {
        let seconds = frame as f32 / 60.0;
        let player = world.query_one_mut::<&mut Player>(hero)?;
        match frame {
            120 => player.fade_layer("arms", library.clip("wave")?.looped(), secs(0.3))?,
            240 => player.stop_layer("arms", secs(0.3))?,
            _ => {}
        }

        for event in &animator.step(&mut world, Time::hz(60)) {
            if let Event::Clip(_, event) = event {
                println!("{seconds:.2} s  {} lands at weight {:.2}", event.payload(), event.weight);
            }
        }

        if frame % 60 == 0 {
            let at = |entity| world.get::<&Transform>(entity).map(|at| at.translation);
            println!("{seconds:.2} s  hero at {:.2?}, lantern at {:.2?}", at(hero)?, at(lantern)?);
            let playing = world.get::<&Player>(hero)?.to_string();
            playing.lines().for_each(|line| println!("          {line}"));
        }
    }
    Ok(())
}
