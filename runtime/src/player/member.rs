//! The clips of a blend space, and their weights at one point.

use arrayvec::ArrayVec;

use crate::asset::Clip;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Member {
    pub place: [f32; 2],
    pub clip: Clip,
    /// It is never zero.
    pub speed: f32,
    /// Otherwise it loops at its own pace.
    pub is_in_cycle: bool,
}

impl Member {
    pub fn new(place: [f32; 2], clip: Clip) -> Self {
        Self { place, clip, speed: 1.0, is_in_cycle: true }
    }

    /// Where its clip's ground speed puts it, in a space of so many `axes`.
    pub fn ground_place(&self, axes: usize) -> [f32; 2] {
        let [x, _, z] = self.clip.ground_velocity();
        if axes == 1 { [self.clip.ground_speed(), 0.0] } else { [x, z] }
    }

    #[inline]
    pub fn is_backwards(&self) -> bool {
        self.speed < 0.0
    }
}

/// What a space plays at one point.
#[derive(Clone, Debug, Default)]
pub(super) struct Mix {
    /// The members that count, in their order, with weights that add up to 1.
    pub weights: ArrayVec<(u8, f32), 3>,
    /// How much longer its cycle is than theirs.
    pub stretch: f32,
}
