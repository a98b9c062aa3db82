//! Moves, scales and colours a cube: all at once, then in a nested sequence.

use animbake::hecs::World;
use animbake::motion::*;
use animbake::{Animator, Ease, Event, Time, Transform, secs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    let mut animator = Animator::new();
    let cube = world.spawn((Transform::IDENTITY, Color::WHITE));

    let slide = tween(TRANSLATION).to([3.0, 0.0, 0.0], secs(1.0)).ease(Ease::InOutQuad);
    let grow = tween(SCALE).to([2.0; 3], secs(1.0)).ease(Ease::OutBack);
    let redden = tween(COLOR).to(Color::rgb(1.0, 0.0, 0.0), secs(1.0));
    let at_once = together![slide, grow, redden];

    let hop = tween(TRANSLATION_Y).by(1.0, secs(0.25)).ease(Ease::OutQuad).yoyo();
    let nested = sequence![
        sequence![hop, marker("landed")].repeat(2),
        together![tween(SCALE).to([1.0; 3], secs(0.5)), tween(COLOR).to(Color::WHITE, secs(0.5))],
        tween(TRANSLATION).to([0.0; 3], secs(0.5)),
    ];

    for motion in [at_once, nested] {
        let handle = animator.play(cube, motion)?;
        while let Some(status) = animator.status(handle).filter(|status| !status.finished) {
            let events = animator.step(&mut world, Time::hz(8));
            let (transform, color) = world.query_one_mut::<(&Transform, &Color)>(cube)?;
            print!(
                "{:.3}  at {:.2?}  scale {:.2}  colour {:.2?}",
                status.position + Time::hz(8),
                transform.translation,
                transform.scale[0],
                color.0,
            );
            for event in events.iter() {
                if let Event::Motion(event) = event {
                    print!("  {:?}", event.kind);
                }
            }
            println!();
        }
    }
    Ok(())
}
