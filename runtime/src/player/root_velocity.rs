//! Root motion that motion matching gives a clip, in place of the clip's own.

use crate::asset::ExactRootDelta;

/// Changing this changes the saved format.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "Pace"))]
pub(crate) struct RootVelocity {
    /// Along x and z in model space.
    pub velocity: [f32; 2],
    /// In radians a second.
    pub turn: f32,
    /// A further velocity, which keeps it near its leader. It may be a teleport, so no fade carries it on.
    pub tug: [f32; 2],
}

impl RootVelocity {
    pub(super) fn is_sound(&self) -> bool {
        self.velocity.iter().chain(&self.tug).chain([&self.turn]).all(|number| number.abs() < 1e15)
    }

    /// Its arc over so many `seconds`.
    #[inline]
    pub(super) fn travel(self, seconds: f64) -> ExactRootDelta {
        let [x, z] = [0, 1].map(|axis| f64::from(self.velocity[axis] + self.tug[axis]) * seconds);
        let yaw = f64::from(self.turn) * seconds;
        // The series are good to a part in a million over the turn of any usual step.
        let square = yaw * yaw;
        let (ahead, aside) = match square < 0.01 {
            true => (1.0 - square / 6.0, yaw * (0.5 - square / 24.0)),
            false => (libm::sin(yaw) / yaw, (1.0 - libm::cos(yaw)) / yaw),
        };
        ExactRootDelta { offset: [x * ahead + z * aside, 0.0, z * ahead - x * aside], yaw }
    }
}
