//! A player character walks over hills, waves, vaults a wall, strikes twice, dies and gets up. Then it
//! starts and stops at random as it goes up stairs, off a ledge and along a slope, and rides a platform.
//!
//! `fixtures/hero.graph.toml` has its states and its modifiers. This program sets parameters, and is its physics.
//!
//! Name a folder that holds `universal-animation-library/`, by an argument or by `ANIMBAKE_CORPUS`, to
//! play that library's mannequin and clips. `--trace` prints where each node is in each frame.
//!
//! The viewer draws the first act: `cargo run --release -- --hero` in `viewer/`.

#![allow(missing_docs, reason = "some items are public only for the viewer")]

pub mod level;
mod mannequin;

use animbake::hecs::{Entity, World};
use animbake::*;

use level::{DECK, GOAL, PIT, WALL};

/// How many frames pass before the hero sets off for the stairs.
pub const FIRST_ACT: u32 = 690;
const FRAME: f32 = 1.0 / 60.0;

/// The hero in its world.
pub struct Scene {
    pub world: World,
    pub hero: Entity,
    pub frame: u32,
    animator: Animator,
    /// Stands in for a physics engine's pose.
    ragdoll: Pose,
    hit_stop_ends: u32,
    /// The speed that the player asks for, and the dice that choose the next.
    stick: f32,
    dice: u32,
    /// The hero's velocity while it falls.
    falling: Option<[f32; 3]>,
    /// The seconds since the platform was called, and where that puts it.
    platform_clock: f32,
    platform: Transform,
}

impl Scene {
    pub fn new() -> Result<Self, Error> {
        Self::of(&include_library!("../../../fixtures/baked/hero.animblob")?)
    }

    fn of(library: &Library) -> Result<Self, Error> {
        let rig = library.rig();
        let mut warp = RootWarp::default();
        warp.set("leap", [0.2, 0.0, WALL + 1.9], Some(0.0));

        let mut world = World::new();
        let hero = world.spawn(library.graph("hero")?.components());
        let body = (
            Transform::IDENTITY,
            Skin::new(&rig),
            TimeScale::new(1.0),
            RootMotion::applied(),
            warp,
        );
        world.insert(hero, body).unwrap();
        let blade = Attachment::new(hero, rig.node("hand_r")?).unscaled();
        world.spawn((blade.offset(Transform::at([0.0, -0.6, 0.14])), Transform::IDENTITY));
        Ok(Self {
            world,
            hero,
            frame: 0,
            animator: Animator::new(),
            ragdoll: Pose::new(&rig),
            hit_stop_ends: 0,
            stick: 0.0,
            dice: 3,
            falling: None,
            platform_clock: 0.0,
            platform: level::platform(0.0),
        })
    }

    fn place(&self) -> Transform {
        *self.world.get::<&Transform>(self.hero).unwrap()
    }

    /// Where the player holds the stick.
    fn steer(&mut self) {
        let z = self.place().translation[2];
        if self.frame < FIRST_ACT {
            let pace = [(170, 3.5), (20, 1.2)].into_iter().find(|&(from, _)| self.frame >= from);
            self.stick = pace.filter(|_| z < WALL).map_or(0.0, |(_, speed)| speed);
        } else if z > PIT[0] - 1.0 {
            let has_crossed = self.platform.translation[2] >= PIT[1] - DECK - 1e-3;
            self.stick = if z < PIT[0] + 1.0 || has_crossed { 1.2 } else { 0.0 };
        } else if self.frame.is_multiple_of(50) {
            self.dice = self.dice.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            self.stick = [0.0, 1.0, 1.2, 2.5][(self.dice >> 30) as usize];
        }
    }

    /// What the player presses, and what happens to the hero, in this frame.
    fn script(&mut self) -> Result<(), Error> {
        type Parts<'a> = (&'a mut Player, &'a Machine, &'a mut Modifiers, &'a Transform);
        let (player, machine, modifiers, place) =
            self.world.query_one_mut::<Parts>(self.hero).unwrap();
        player.set_number("speed", self.stick)?;
        player.set_flag("grounded", self.falling.is_none())?;
        let to_wall = WALL - place.translation[2];
        player.set_flag("vault", machine.is_in("move") && (0.0..1.3).contains(&to_wall))?;
        player.set_flag("curious", (40..150).contains(&self.frame))?;
        player.set_flag("alive", !(470..590).contains(&self.frame))?;
        player.set_flag("limp", (520..590).contains(&self.frame))?;
        match self.frame {
            50 => player.set_flag("wave", true)?,
            335 | 370 => player.set_flag("attack", true)?,
            520 => modifiers.get_mut::<PoseOverride>("ragdoll").unwrap().set_pose(&self.ragdoll)?,
            _ => {}
        }
        Ok(())
    }

    /// The platform sets off a while after the hero comes near, and takes along what stands on it.
    fn move_platform(&mut self) {
        type Parts<'a> = (&'a mut Transform, &'a mut Modifiers);
        let (place, modifiers) = self.world.query_one_mut::<Parts>(self.hero).unwrap();
        if place.translation[2] > PIT[0] - 1.0 {
            self.platform_clock += FRAME;
        }
        let before = std::mem::replace(&mut self.platform, level::platform(self.platform_clock));
        if level::is_over(&before, place.translation[2]) {
            *place = level::carried(place, &before, &self.platform);
            modifiers.ride(&before, &self.platform);
        }
    }

    /// Plays one frame.
    pub fn step(&mut self) -> Result<Events, Error> {
        self.steer();
        self.script()?;
        self.move_platform();
        let last = self.place().translation;
        let Self { world, hero, animator, ragdoll, falling, platform, .. } = self;
        let scale = if self.frame < self.hit_stop_ends { 0.0 } else { 1.0 };
        world.get::<&mut TimeScale>(*hero).unwrap().set(scale);

        // Root motion has moved the hero by then, and its feet are where the clips put them.
        let stand = |world: &mut World| {
            type Parts<'a> = (&'a mut Transform, &'a Pose, &'a mut Modifiers);
            let (place, pose, modifiers) = world.query_one_mut::<Parts>(*hero).unwrap();
            *falling = level::rest_or_fall(platform, &mut place.translation, last, *falling, FRAME);
            let feet = modifiers.get_mut::<FootPlacement>("feet").unwrap();
            feet.find_ground(pose, place, |point| Some(level::cast(platform, point)));
        };
        let follow = |world: &mut World| ragdoll.clone_from(&world.get::<&Pose>(*hero).unwrap());
        let events = animator.step_around(world, Time::hz(60), stand, follow);
        if events.iter().any(|event| matches!(event, Event::Clip(_, own) if own.name() == "hit")) {
            self.hit_stop_ends = self.frame + 7;
        }
        self.frame += 1;
        Ok(events)
    }

    /// A line for each node: the frame, its name and its parent's, its place, and the ground's height there.
    fn trace(&self) {
        let pose = self.world.get::<&Pose>(self.hero).unwrap();
        let rig = pose.rig();
        for (node, &matrix) in pose.matrices().iter().enumerate() {
            let [x, y, z] = (self.place().to_matrix() * matrix).translation();
            let parent = rig.parent(node).map_or("", |parent| rig.name(parent));
            let (ground, _) = level::cast(&self.platform, [x, y, z]);
            println!("{},{},{parent},{x},{y},{z},{ground}", self.frame, rig.name(node));
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (flags, folders): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|own| own == "--trace");
    let mut scene = match folders.into_iter().next().or(std::env::var_os("ANIMBAKE_CORPUS")) {
        Some(corpus) => Scene::of(&mannequin::bake(corpus.as_ref())?)?,
        None => Scene::new()?,
    };
    while scene.place().translation[2] < GOAL {
        let events = scene.step()?;
        if scene.frame > 6000 || scene.place().translation[1] < -1.0 {
            return Err(format!("the hero is lost at {:.2?}", scene.place().translation).into());
        }
        if !flags.is_empty() {
            scene.trace();
            continue;
        }
        for event in &events {
            match event {
                Event::State(_, event) => println!("{:4}  {event:?}", scene.frame),
                Event::Clip(_, event) => {
                    println!("{:4}    {:?} {}", scene.frame, event.kind, event.name())
                }
                _ => {}
            }
        }
    }
    eprintln!("the hero stands at {:.2?}", scene.place().translation);
    Ok(())
}
