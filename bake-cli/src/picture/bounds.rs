//! A box along the axes.

use glam::Vec3;

#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let boxes = points.into_iter().map(|at| Self { low: at, high: at });
        boxes.reduce(Self::with).unwrap_or_default()
    }

    pub fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn centre(self) -> Vec3 {
        self.low.midpoint(self.high)
    }

    pub fn size(self) -> Vec3 {
        self.high - self.low
    }
}
