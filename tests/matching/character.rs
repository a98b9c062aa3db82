//! A matched character in a world of its own, and what can be measured of it.

use animbake::hecs::{Entity, World};
use animbake::*;
use animbake_tests::{baked, pose_bits};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

pub const FRAME: Time = Time::hz(60);

pub struct Character {
    pub world: World,
    pub animator: Animator,
    pub entity: Entity,
}

/// What it did while it was watched.
pub struct Watched {
    pub velocity: Vec2,
    /// The share of the steps in which an ankle was on the floor and still.
    pub planted: f32,
    /// The most that the head's velocity changed by in a step.
    pub jolt: f32,
    pub jumps: usize,
}

pub fn roam() -> Machine {
    baked("roam").graph("roam").unwrap()
}

pub fn along(velocity: [f32; 2]) -> Vec3 {
    Vec3::new(velocity[0], 0.0, velocity[1])
}

impl Character {
    pub fn new(machine: Machine) -> Self {
        Self::at(machine, Transform::IDENTITY)
    }

    pub fn at(machine: Machine, place: Transform) -> Self {
        let mut world = World::new();
        let entity = world.spawn(machine.components());
        world.insert(entity, (RootMotion::applied(), place)).unwrap();
        Self { world, animator: Animator::new(), entity }
    }

    pub fn get<T: hecs::Component>(&mut self) -> &mut T {
        self.world.query_one_mut::<&mut T>(self.entity).unwrap()
    }

    pub fn steer(&mut self, steering: impl Into<Steering>) -> &mut Self {
        self.get::<Machine>().steer(steering);
        self
    }

    pub fn step(&mut self, span: Time) -> Events {
        self.animator.step(&mut self.world, span)
    }

    pub fn play(&mut self, seconds: f64) -> &mut Self {
        (0..(seconds * 60.0).round() as usize).for_each(|_| _ = self.step(FRAME));
        self
    }

    pub fn position(&mut self) -> Vec2 {
        Vec3::from(self.get::<Transform>().translation).xz()
    }

    pub fn front(&mut self) -> Vec2 {
        (Quat::from_array(self.get::<Transform>().rotation) * Vec3::Z).xz()
    }

    pub fn node(&mut self, name: &str) -> Vec3 {
        let place = self.get::<Transform>().to_matrix();
        let pose = self.get::<Pose>();
        (place * pose.matrices()[pose.rig().node(name).unwrap()]).translation().into()
    }

    /// What its base layer is playing or fading to.
    pub fn playing(&mut self) -> Playing {
        self.get::<Player>().playing().into_iter().rfind(|own| own.layer == 0).unwrap()
    }

    pub fn bits(&mut self) -> Vec<u32> {
        let place = *self.get::<Transform>();
        [pose_bits(self.get::<Pose>()), bytemuck::cast_slice(&[place]).to_vec()].concat()
    }

    pub fn watch(&mut self, seconds: f64) -> Watched {
        let start = self.position();
        let (mut points, mut jumps) = (Vec::new(), 0);
        for _ in 0..(seconds * 60.0).round() as usize {
            let before = self.playing();
            self.step(FRAME);
            let now = self.playing();
            let is_next = (Time::ZERO..FRAME * 2).contains(&(now.time - before.time));
            jumps += usize::from(now.clip != before.clip || !is_next);
            points.push(["head", "foot_l", "foot_r"].map(|name| self.node(name)));
        }
        // An ankle stands 8 cm up.
        let is_planted = |pair: &&[[Vec3; 3]]| {
            (1..3)
                .any(|foot| pair[1][foot].y < 0.1 && pair[1][foot].distance(pair[0][foot]) < 0.002)
        };
        let jolt = |three: &[[Vec3; 3]]| (three[0][0] - 2.0 * three[1][0] + three[2][0]).length();
        Watched {
            velocity: (self.position() - start) / seconds as f32,
            planted: points.windows(2).filter(is_planted).count() as f32
                / (points.len() - 1) as f32,
            jolt: 60.0 * points.windows(3).map(jolt).fold(0.0, f32::max),
            jumps,
        }
    }

    #[track_caller]
    pub fn assert_goes(&mut self, velocity: [f32; 2]) -> Watched {
        let watched = self.watch(2.0);
        let most = if velocity == [0.0; 2] { 0.005 } else { 0.1 };
        let got = watched.velocity;
        assert!(got.distance(velocity.into()) < most, "it goes at {got}, not {velocity:?}");
        watched
    }
}
