//! Shows the first act of the runtime's `hero` example, on its hills.

#[path = "../../runtime/examples/hero/main.rs"]
#[allow(dead_code, reason = "its `main` prints the scene, which is drawn here")]
mod example;

use animbake::hecs::World;
use animbake::{OnGpu, Time, Transform};
use anyhow::Result;
use glam::{Vec3, vec3};

use crate::camera::Camera;
use crate::stage::{DrawnWith, GroundVertex, Stage};
use example::level::{WALL, ground};
use example::{FIRST_ACT, Scene};

/// The side of a square of the ground.
const CELL: f32 = 0.125;
const WALL_HEIGHT: f32 = 0.45;

pub struct Hero {
    scene: Scene,
    /// Time that has passed but is less than one of the scene's fixed steps.
    unspent: Time,
}

impl Hero {
    pub fn new() -> Result<Self> {
        Ok(Self { scene: scene()?, unspent: Time::ZERO })
    }

    /// How long it plays before it starts again.
    pub fn duration() -> Time {
        Time::hz(60) * i64::from(FIRST_ACT)
    }
}

impl Stage for Hero {
    fn step(&mut self, span: Time) -> Result<()> {
        self.unspent += span;
        while self.unspent >= Time::hz(60) {
            self.unspent -= Time::hz(60);
            if self.scene.frame == FIRST_ACT {
                self.scene = scene()?;
            }
            self.scene.step()?;
        }
        Ok(())
    }

    fn world(&mut self) -> &mut World {
        &mut self.scene.world
    }

    fn camera(&self) -> Camera {
        Camera::beside(self.focus().unwrap_or_default())
    }

    fn focus(&self) -> Option<Vec3> {
        let place = self.scene.world.get::<&Transform>(self.scene.hero).ok()?;
        Some(Vec3::from(place.translation).with_y(1.1))
    }

    fn terrain(&self) -> Vec<GroundVertex> {
        let mut triangles = Vec::new();
        for (column, row) in (-60..160).flat_map(|x| (-80..180).map(move |z| (x, z))) {
            let corner = |[x, z]: [i32; 2]| {
                let (x, z) = ((column + x) as f32 * CELL, (row + z) as f32 * CELL);
                let (height, normal) = ground(x, z);
                [[x, height, z], normal]
            };
            triangles.extend([[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]].map(corner));
        }
        triangles.extend(wall());
        triangles
    }
}

/// The hero's ponytail is spring bones, so the CPU poses it and the GPU is sent that pose.
fn scene() -> Result<Scene> {
    let mut scene = Scene::new()?;
    scene.world.insert(scene.hero, (OnGpu, DrawnWith(0)))?;
    Ok(scene)
}

/// A box across the hero's way.
fn wall() -> impl Iterator<Item = GroundVertex> {
    let centre = vec3(0.0, ground(0.0, WALL).0 + WALL_HEIGHT - 0.6, WALL);
    let half = vec3(0.9, 0.6, 0.12);
    let normals = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    normals.flat_map(move |normal| {
        let across = vec3(normal.y, normal.z, normal.x);
        let along = normal.cross(across);
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(
            |[u, v]| [(centre + (normal + across * u + along * v) * half).into(), normal.into()],
        )
    })
}
