//! Plays a scene of two characters and a camera on one timeline, and then scrubs through it.

use animbake::hecs::{Entity, World};
use animbake::motion::*;
use animbake::*;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The hero walks up and strikes, as the guard waves. The guard falls, and the camera circles them.
fn cutscene(library: &Library, [hero, guard, camera]: [Entity; 3]) -> Outcome<Motion> {
    let part = |name| library.clip(name).map(|own| clip(&own).fade_in(secs(0.2)));
    let approach = sequence![
        part("walk")?.duration(secs(2.0)),
        marker("arrives"),
        part("attack")?.speed(1.25).fade_out(secs(0.2)),
    ];
    let downfall = sequence![part("wave")?, wait(secs(0.4)), marker("struck"), part("death")?];
    let orbit = Route::spline([[4.0, 1.6, 0.0], [3.0, 1.4, 4.0], [0.0, 1.2, 6.0]]);
    let dolly = face_along(orbit, [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], secs(3.5));
    Ok(together![approach.on(hero), downfall.on(guard), dolly.ease(Ease::InOutSine).on(camera)])
}

/// The bits of every place and every pose.
fn picture(world: &mut World) -> Vec<u32> {
    let mut matrices = Vec::new();
    for (place, pose) in world.query_mut::<(&Transform, Option<&Pose>)>() {
        matrices.push(place.to_matrix());
        matrices.extend(pose.map_or(&[][..], Pose::matrices));
    }
    matrices.iter().flat_map(|matrix| matrix.to_cols_array()).map(f32::to_bits).collect()
}

fn main() -> Outcome {
    let library = include_library!("../../fixtures/baked/hero.animblob")?;
    let mut world = World::new();
    let mut animator = Animator::new();
    // The players' own clips show through the fades, and are no part of the timeline. So they stand still.
    let mut standing = Player::new(library.clip("idle")?);
    standing.pause();
    let facing_back = Transform::new([0.0, 0.0, 3.4], [0.0, 1.0, 0.0, 0.0], [1.0; 3]);
    let [hero, guard] = [Transform::IDENTITY, facing_back].map(|place| {
        world.spawn((standing.clone(), Pose::new(&library.rig()), RootMotion::applied(), place))
    });
    let camera = world.spawn((Transform::IDENTITY,));

    let scene = animator.play(None, cutscene(&library, [hero, guard, camera])?)?;
    animator.motions(scene).keep();
    let mut pictures = Vec::new();
    for frame in 1..=210 {
        for event in &animator.step(&mut world, Time::hz(60)) {
            println!("{frame:3}  {event:?}");
        }
        pictures.push((Time::hz(60) * frame, picture(&mut world)));
    }

    let mut random = 2463534242_u32;
    for _ in 0..100 {
        random = random.wrapping_mul(1664525).wrapping_add(1013904223);
        let (time, as_played) = &pictures[(random >> 16) as usize % pictures.len()];
        animator.motions(scene).pause().seek(&mut world, *time);
        assert!(picture(&mut world) == *as_played, "the scene differs at {time}");
    }
    println!("at 100 random times, every place and pose has the bits that it had in play");
    Ok(())
}
