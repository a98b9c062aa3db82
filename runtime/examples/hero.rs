//! A player character walks over hills, waves, vaults a wall, strikes twice, dies and gets up.
//!
//! The viewer draws this scene: `cargo run --release -- --hero` in `viewer/`.

#![allow(missing_docs, reason = "some items are public only for the viewer")]

use animbake::hecs::{Entity, World};
use animbake::*;

type Outcome<T = ()> = Result<T, Error>;

/// The length of the script, in steps of 1/60 s.
pub const FRAMES: u32 = 690;
/// How far along Z the wall stands.
pub const WALL: f32 = 6.5;
const LEGS: [[&str; 3]; 2] = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];

/// The height of the hills and their normal. A game would cast a ray.
pub fn ground(x: f32, z: f32) -> (f32, [f32; 3]) {
    let height = |x: f32, z: f32| {
        let clearing = (0.25 * (z - WALL - 1.4).powi(2)).tanh().max(0.15);
        clearing * (0.16 * (1.2 * z).sin() + 0.14 * (2.4 * x + 0.5 * z).sin())
    };
    let here = height(x, z);
    (here, [here - height(x + 0.01, z), 0.01, here - height(x, z + 0.01)])
}

fn machine(library: &Library) -> Outcome<Machine> {
    let state = |name| library.clip(name).map(State::new);
    let gaits = BlendSpace::by_ground_speed(0, [library.clip("walk")?, library.clip("run")?])?;
    let inertial = Fade::inertial(secs(0.25));
    let arms = Machine::builder("arms free")
        .state("arms free", State::empty().fade(secs(0.3)))
        .state("wave", state("wave")?.fade(secs(0.2)))
        .transition("arms free", "wave", When::trigger("wave"));
    let right_arm = Mask::subtree(&library.rig(), "shoulder_r", 0)?;
    Machine::builder("idle")
        .parameter(0, "speed")
        .layer_machine(Layer::local().masked(&right_arm), arms)
        .state("idle", state("idle")?.fade(inertial))
        .state("move", State::new(gaits).fade(Fade::from(secs(0.25)).synced()))
        .state("vault", state("vault")?.fade(inertial))
        .state("strike", state("attack")?.fade(inertial))
        .state("strike again", state("attack")?.fade(inertial))
        .state("dead", state("death")?.fade(inertial).holds())
        .transition("idle", "move", When::number("speed", 0.1..))
        .transition("move", "idle", When::number("speed", ..0.1).and(When::phase(0.5)))
        .transition("move", "vault", When::trigger("vault"))
        .transition("idle", "strike", When::trigger("attack"))
        .transition("strike", "strike again", When::trigger("attack").and(When::window("combo")))
        .transition("dead", "idle", When::flag("alive", true))
        .transition_from_any("dead", When::flag("alive", false))
        .build()
}

fn modifiers(rig: &Rig) -> Outcome<Modifiers> {
    let mut ragdoll =
        PoseOverride::new(&Pose::new(rig)).masked(&Mask::subtree(rig, "spine", 0)?)?;
    ragdoll.weight = 0.0;
    let gaze = IkGoal::look_at(rig, "head", [0.0, 0.0, 1.0])?.limit(1.2)?;
    let mut grip = IkGoal::two_bone(rig, "upper_arm_l", "forearm_l", "hand_l")?;
    (grip.target, grip.rotation, grip.softness) = ([0.06, 0.0, 0.0], Some([0., 0., 0., 1.]), 0.1);
    let mut ponytail = SpringChain::new(rig, "tail_1", "tail_4")?;
    (ponytail.stiffness, ponytail.drag, ponytail.gravity) = (60.0, 6.0, [0.0, -5.0, 0.0]);
    Ok(Modifiers::new()
        .with(ragdoll)
        .with(FootPlacement::new(rig, "hips", LEGS)?)
        .with(gaze.spread([("chest", 0.3), ("neck", 0.3)])?.towards([3.0, 2.2, 4.0], 0.0))
        .with(grip.in_space_of("hand_r")?)
        .with(ponytail.capsule("chest", [[0.0, -0.2, 0.0], [0.0, 0.15, 0.0]], 0.14)?))
}

/// The hero in its world.
pub struct Scene {
    pub world: World,
    pub hero: Entity,
    pub frame: u32,
    animator: Animator,
    /// Stands in for a physics engine's pose.
    ragdoll: Pose,
    hit_stop_ends: u32,
}

impl Scene {
    pub fn new() -> Outcome<Self> {
        let library = include_library!("../../fixtures/baked/hero.animblob")?;
        let rig = library.rig();
        let machine = machine(&library)?;
        let mut player = machine.player();
        player.set_flag("alive", true)?;
        let mut warp = RootWarp::default();
        warp.set("leap", [0.2, 0.0, WALL + 1.9], Some(0.3));

        let mut world = World::new();
        let hero = world.spawn((player, machine, TimeScale::new(1.0), RootMotion::applied(), warp));
        let body = (Transform::IDENTITY, Pose::new(&rig), Skin::new(&rig), modifiers(&rig)?);
        world.insert(hero, body).unwrap();
        let blade = Attachment::new(hero, rig.node("hand_r")?).unscaled();
        world.spawn((blade.offset(Transform::at([0.0, -0.6, 0.14])), Transform::IDENTITY));
        let animator = Animator::new();
        let ragdoll = Pose::new(&rig);
        Ok(Self { world, hero, frame: 0, animator, ragdoll, hit_stop_ends: 0 })
    }

    /// What the player presses, and what happens to the hero, in this frame.
    fn script(&mut self) -> Outcome {
        type Parts<'a> = (&'a mut Player, &'a Machine, &'a mut Modifiers, &'a Transform);
        let (player, machine, modifiers, place) =
            self.world.query_one_mut::<Parts>(self.hero).unwrap();
        let ramp = |from: u32| (self.frame.saturating_sub(from) as f32 / 20.0).min(1.0);
        let (to_wall, is_moving) = (WALL - place.translation[2], machine.is_in("move"));
        let speed = if to_wall < 0.0 { 0.0 } else { 1.2 * ramp(20) + 2.3 * ramp(170) };
        player.set_number("speed", speed)?;
        player.set_flag("vault", is_moving && (0.0..1.3).contains(&to_wall))?;
        match self.frame {
            50 => player.set_flag("wave", true)?,
            60 => player.set_layer_speed(1, 1.2),
            335 | 360 => player.set_flag("attack", true)?,
            470 => player.set_flag("alive", false)?,
            590 => {
                player.set_flag("alive", true)?;

                player.fade_from(&self.ragdoll, Fade::new(secs(0.9), Ease::InOutSine))?;
            }
            _ => {}
        }
        modifiers.get_mut::<IkGoal>(0).unwrap().weight = ramp(40) - ramp(150);
        modifiers.get_mut::<IkGoal>(1).unwrap().weight = ramp(330) - ramp(440);
        let limp = modifiers.get_mut::<PoseOverride>(0).unwrap();
        if self.frame == 520 {
            limp.set_pose(&self.ragdoll)?;
        }
        limp.weight = if self.frame < 590 { ramp(520) } else { 0.0 };
        Ok(())
    }

    /// Plays one frame.
    pub fn step(&mut self) -> Outcome<Events> {
        self.script()?;
        let Self { world, hero, animator, ragdoll, .. } = self;
        let scale = if self.frame < self.hit_stop_ends { 0.0 } else { 1.0 };
        world.get::<&mut TimeScale>(*hero).unwrap().set(scale);

        let events = animator.step_around(
            world,
            Time::hz(60),
            |world| stand_on_ground(world, *hero),
            |world| ragdoll.clone_from(&world.get::<&Pose>(*hero).unwrap()),
        );
        if events.iter().any(|event| matches!(event, Event::Clip(_, own) if own.name() == "hit")) {
            self.hit_stop_ends = self.frame + 7;
        }
        self.frame += 1;
        Ok(events)
    }
}

/// It runs before the modifiers, so it finds the feet where the clips put them.
fn stand_on_ground(world: &mut World, hero: Entity) {
    type Parts<'a> = (&'a mut Transform, &'a Pose, &'a mut Modifiers);
    let (place, pose, modifiers) = world.query_one_mut::<Parts>(hero).unwrap();
    place.translation[1] = ground(place.translation[0], place.translation[2]).0;
    for (leg, [_, _, foot]) in LEGS.into_iter().enumerate() {
        let foot = pose.matrices()[pose.rig().node(foot).unwrap()];
        let [x, _, z] = (place.to_matrix() * foot).translation();
        let (height, normal) = ground(x, z);
        modifiers.get_mut::<FootPlacement>(0).unwrap().set_ground(leg, height, normal);
    }
}

fn main() -> Outcome {
    let mut scene = Scene::new()?;
    while scene.frame < FRAMES {
        for event in &scene.step()? {
            match event {
                Event::State(_, event) => println!("{:3}  {event:?}", scene.frame),
                Event::Clip(_, event) => {
                    println!("{:3}    {:?} {}", scene.frame, event.kind, event.name())
                }
                _ => {}
            }
        }
    }
    let place = scene.world.get::<&Transform>(scene.hero).unwrap().translation;
    println!("the hero stands at {place:.2?}");
    Ok(())
}
