//! The scenes: a walking character, with one feature added in each.

use animbake::hecs::{Entity, World};
use animbake::motion::*;
use animbake::{Animator, BlendSpace, Ease, Fade, IkGoal, Layer, Library, Mask, Modifiers, Player};
use animbake::{Pose, RootMotion, Skin, Transform, secs};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Adds a feature to one character.
pub type Scene = fn(Character) -> Outcome;

pub const SCENES: [(&str, Scene); 7] = [
    ("clip", |_| Ok(())),
    ("crossfade", crossfade),
    ("layers", layers),
    ("blend-space", blend_space),
    ("ik", ik),
    ("root-motion", root_motion),
    ("tweens", tweens),
];

pub struct Character<'a> {
    library: &'a Library,
    world: &'a mut World,
    animator: &'a mut Animator,
    entity: Entity,
    /// From 0 to 1 over the crowd, so that no two lanes hold the same numbers.
    share: f32,
}

pub fn spawn(
    scene: Scene,
    library: &Library,
    world: &mut World,
    animator: &mut Animator,
    share: f32,
) -> Outcome<Entity> {
    let walk = library.clip("walk")?.looped().starting_at(secs(share)).speed(0.8 + share);
    let rig = library.rig();
    let turned = [0.0, 0.6, 0.0, 0.8];
    let place = Transform::new([share, 0.0, 0.0], turned, [1.0; 3]);
    let entity =
        world.spawn((Player::new(walk), Pose::new(&rig), Skin::new(&rig), place, Color::WHITE));
    scene(Character { library, world, animator, entity, share })?;
    Ok(entity)
}

fn crossfade(Character { library, world, entity, share, .. }: Character) -> Outcome {
    let fade = Fade::new(secs(0.5 + f64::from(share)), Ease::InOutSine);
    Ok(world.get::<&mut Player>(entity)?.fade_to(library.clip("run")?, fade)?)
}

fn layers(Character { library, world, entity, share, .. }: Character) -> Outcome {
    let (rig, mut player) = (library.rig(), world.get::<&mut Player>(entity)?);
    for (layer, root, clip) in
        [(Layer::local(), "spine", "attack"), (Layer::model_space(), "shoulder_r", "wave")]
    {
        let layer = layer.masked(&Mask::subtree(&rig, root, 2)?).weight(1.0 - share / 2.0);
        let layer = player.add_layer(layer)?;
        player.fade_layer(layer, library.clip(clip)?, secs(0.3))?;
    }
    Ok(())
}

fn blend_space(Character { library, world, entity, share, .. }: Character) -> Outcome {
    let (idle, walk, run) = (library.clip("idle")?, library.clip("walk")?, library.clip("run")?);
    let space =
        BlendSpace::plane([0, 1], [([0.0, 0.0], idle), ([1.0, 0.0], walk), ([0.5, 1.0], run)])?;
    let mut player = world.get::<&mut Player>(entity)?;
    player.play(space)?;
    player.set_parameter(0, share);
    player.set_parameter(1, 0.3);
    Ok(())
}

fn ik(Character { library, world, entity, share, .. }: Character) -> Outcome {
    let rig = library.rig();
    let target = [share + 0.4, 1.0 + share, 0.1];
    let reach = IkGoal::two_bone(&rig, "upper_arm_l", "forearm_l", "hand_l")?.towards(target, 0.9);
    let look = IkGoal::look_at(&rig, "head", [0.0, 0.0, 1.0])?.towards(target, 0.7);
    Ok(world.insert_one(entity, Modifiers::new().with(reach).with(look))?)
}

fn root_motion(Character { world, entity, .. }: Character) -> Outcome {
    Ok(world.insert_one(entity, RootMotion::applied())?)
}

/// These eases call sines, powers and roots, which is where platforms tend to differ.
fn tweens(Character { animator, entity, share, .. }: Character) -> Outcome {
    let time = secs(0.7 + f64::from(share));
    let bezier = Ease::CubicBezier(0.25, 0.1, 0.25, 1.0);
    animator.play(entity, tween(SCALE).to([2.0, 0.5, 1.5], time).ease(Ease::OutElastic))?;
    let motion = together![
        tween(TRANSLATION_Y).to(2.0, time).ease(Ease::InOutExpo),
        tween(TRANSLATION_Z).by(3.0, time).ease(Ease::OutCirc).yoyo(),
        tween(ROTATION).to(Rotation([0.8, 0.0, 0.0, 0.6]), time).ease(Ease::InOutSine),
        tween(COLOR).to(Color::rgb(0.9, share, 0.1), time).ease(bezier),
    ];
    animator.play(entity, motion)?;
    Ok(())
}
