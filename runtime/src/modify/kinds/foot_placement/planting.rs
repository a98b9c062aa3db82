//! Bends a leg to the foothold that was found for it. This remembers nothing, so the GPU can do it.

use super::super::two_bone::{Limb, LimbTarget};
use crate::math::{Real, quat, vec3};
use crate::modify::kernel::of_each_lane;
use crate::modify::lane_pose::LanePose;
use crate::simd::{Lanes, MOST_LANES, Values};

/// What to do to one leg. It is in the space of the thigh's parent, where it is right under any mirror above.
#[derive(Clone, Copy, Debug)]
pub(super) struct Planting<R> {
    /// Where the ankle goes. It is NaN for a leg that stays as it is.
    pub target: [R; 3],
    /// A straight leg has no plane to bend in, so its knee first takes this turn. It is NaN for any other.
    pub bend: [R; 4],
    /// The foot's swivel and tilt.
    pub turn: [R; 4],
}

impl<R: Real> Planting<R> {
    #[inline(always)]
    pub fn apply<L: Lanes<Value = R>>(&self, limb: &Limb, pose: &mut LanePose<L>) {
        let Self { target, bend, turn } = *self;
        let [_, shin, foot] = limb.joints();
        let bones = &limb.above_end()[limb.above().len()..];
        let bearing = quat::mul(rotation_down(pose, bones), pose.rotation(foot));
        if bend[3].any_positive() {
            pose.set_rotation(shin, quat::mul(bend, pose.rotation(shin)));
        }
        let (pole, softness) = ([pose.lanes.splat(f32::NAN); 3], pose.lanes.splat(0.0));
        limb.reach(pose, LimbTarget { target, pole, softness }, false);
        let [x, y, z, w] =
            quat::mul(quat::inverse(rotation_down(pose, bones)), quat::mul(turn, bearing));
        // No rotation takes a NaN.
        pose.set_rotation(foot, [x, y, z, w + target[0] * 0.0]);
    }

    /// Each lane's own.
    #[inline(always)]
    pub fn of_each_lane<L: Lanes<Value = R>>(&self, lanes: L) -> [Planting<f32>; MOST_LANES] {
        let targets = of_each_lane(lanes, vec3::padded(self.target));
        let (bends, turns) = (of_each_lane(lanes, self.bend), of_each_lane(lanes, self.turn));
        std::array::from_fn(|i| Planting {
            target: vec3::xyz(targets[i]),
            bend: bends[i],
            turn: turns[i],
        })
    }
}

#[inline(always)]
fn rotation_down<L: Lanes>(pose: &LanePose<L>, nodes: &[u32]) -> Values<L> {
    pose.descend_rotations(pose.rotation(nodes[0] as usize), &nodes[1..])
}
