//! Boxes along the axes.

use super::{Matrix, vec3};

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The corner that is least on each axis.
    pub min: [f32; 3],
    /// The opposite corner.
    pub max: [f32; 3],
}

impl Bounds {
    /// The box round one point.
    pub fn point(at: [f32; 3]) -> Self {
        Self { min: at, max: at }
    }

    /// The box round both.
    #[must_use]
    pub fn merged(self, other: Self) -> Self {
        Self {
            min: [0, 1, 2].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1, 2].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    /// Larger by `margin` on every side.
    #[must_use]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: vec3::sub(self.min, [margin; 3]), max: vec3::add(self.max, [margin; 3]) }
    }

    /// The box round this one after `matrix`.
    #[must_use]
    pub fn transformed(self, matrix: Matrix) -> Self {
        let centre = matrix.transform_point(vec3::lerp(self.min, self.max, 0.5));
        let half = vec3::scale(vec3::sub(self.max, self.min), 0.5);
        let half = matrix.rows.map(|row| vec3::dot(vec3::xyz(row).map(f32::abs), half));
        Self { min: vec3::sub(centre, half), max: vec3::add(centre, half) }
    }

    /// The distance from the origin to its farthest corner.
    pub fn farthest(self) -> f32 {
        vec3::length([0, 1, 2].map(|axis| self.min[axis].abs().max(self.max[axis].abs())))
    }
}
