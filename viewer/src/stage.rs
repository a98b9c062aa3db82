//! What the window and the renderer need of a scene.

use animbake::Time;
use animbake::hecs::World;
use anyhow::Result;
use glam::Vec3;

use crate::camera::Camera;

/// A corner of a triangle of the ground: its position, and its normal.
pub type GroundVertex = [[f32; 3]; 2];

/// The place of a character's model among the stage's.
pub struct DrawnWith(pub usize);

/// Some characters on the ground.
pub trait Stage {
    fn step(&mut self, span: Time) -> Result<()>;

    /// Each character in it has a `Transform`, `OnGpu` and [`DrawnWith`].
    fn world(&mut self) -> &mut World;

    /// Where the camera starts.
    fn camera(&self) -> Camera;

    /// A point for the camera to follow, if there is one.
    fn focus(&self) -> Option<Vec3> {
        None
    }

    /// The triangles of the ground. With none, it is flat.
    fn terrain(&self) -> Vec<GroundVertex> {
        Vec::new()
    }

    /// The names of the states that keys can ask for.
    fn states(&self) -> &[String] {
        &[]
    }

    /// The state that everyone was asked for, if any.
    fn wanted(&self) -> Option<usize> {
        None
    }

    /// Asks everyone for a state or, with `None`, for their own. A state that is not there is ignored.
    fn ask(&mut self, _state: Option<usize>) {}
}
