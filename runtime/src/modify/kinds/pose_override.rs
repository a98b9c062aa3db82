//! A modifier that shows a pose that the game gives.

use crate::asset::Rig;
use crate::error::Error;
use crate::math::{Quad, Real, Transform, lerp, quat};
use crate::modify::kernel::{Each, LaneModifier, gather, in_lanes};
use crate::modify::lane_pose::LanePose;
use crate::pose::{Mask, Pose};
use crate::simd::Lanes;

/// Blends a pose of the game's own over the clips, such as a ragdoll's or a tracked hand's.
///
/// It takes the local transforms of the nodes. Morph weights and named tracks stay as the clips have them.
///
/// ```
/// use animbake::{Mask, Modifiers, Pose, PoseOverride};
/// # let rig = animbake::Library::open("../fixtures/baked/humanoid.animblob")?.rig();
///
/// let ragdoll = Pose::new(&rig);
/// let limp_arm = PoseOverride::new(&ragdoll).masked(&Mask::subtree(&rig, "upper_arm_l", 0)?)?;
/// let mut modifiers = Modifiers::new().with(limp_arm);
///
/// // Each frame, once physics has moved the ragdoll:
/// if let Some(arm) = modifiers.get_mut::<PoseOverride>(0) {
///     arm.set_pose(&ragdoll)?;
///     arm.weight = 0.8;
/// }
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct PoseOverride {
    /// From 0, which changes nothing, to 1, where it starts.
    pub weight: f32,
    mask: Mask,
    quads: Vec<Quad>,
}

impl PoseOverride {
    /// Overrides every node with a copy of `pose`.
    pub fn new(pose: &Pose) -> Self {
        let rig = &pose.rig;
        Self {
            weight: 1.0,
            mask: Mask::new(rig, 1.0),
            quads: pose.quads()[..rig.layout().float_cell(0) / 4].to_vec(),
        }
    }

    /// Overrides only what `mask` covers. The mask must be of the pose's rig.
    pub fn masked(self, mask: &Mask) -> Result<Self, Error> {
        self.mask.rig().admit(mask.rig(), "the mask")?;
        Ok(Self { mask: mask.clone(), ..self })
    }

    /// Copies `pose` in, which must be of the same rig. It allocates nothing.
    pub fn set_pose(&mut self, pose: &Pose) -> Result<(), Error> {
        self.mask.rig().admit(&pose.rig, "the pose")?;
        let count = self.quads.len();
        self.quads.copy_from_slice(&pose.quads()[..count]);
        Ok(())
    }
}

impl LaneModifier for PoseOverride {
    #[inline(always)]
    fn node(&self, rig: &Rig) -> Option<usize> {
        (self.weight > 0.0 && self.mask.rig() == rig).then_some(0)
    }

    #[inline]
    fn batches_with(&self, other: &Self) -> bool {
        self.mask == other.mask
    }

    #[inline(always)]
    fn apply<L: Lanes>(batch: &mut [&mut Self], _: &Each<Transform>, pose: &mut LanePose<L>) {
        let each = &in_lanes(batch);
        let (lanes, first) = (pose.lanes, each[0]);
        let weights = lanes.each(|lane| each[lane].weight.min(1.0));
        let layout = pose.rig.layout();
        let covered = (0..layout.nodes).filter(|&node| first.mask.quad(node)[0] > 0.0);
        for quad in covered.flat_map(|node| layout.of_node(node)) {
            let (found, given) = (pose.quad(quad), gather(lanes, each, |own| own.quads[quad]));
            let weight = weights * first.mask.quad(quad)[0];
            if layout.is_rotation(quad) {
                pose.set_rotation(quad, quat::nlerp(found, given, weight));
                continue;
            }
            let mut mixed = [weight; 3];
            for i in 0..3 {
                // Unlike a plain lerp, this is exact at a weight of 1.
                mixed[i] = (-weight + 1.0).select(lerp(found[i], given[i], weight), given[i]);
            }
            pose.set_if_finite(quad, mixed);
        }
    }
}

impl Clone for PoseOverride {
    fn clone(&self) -> Self {
        Self { weight: self.weight, mask: self.mask.clone(), quads: self.quads.clone() }
    }

    fn clone_from(&mut self, other: &Self) {
        self.weight = other.weight;
        self.mask.clone_from(&other.mask);
        self.quads.clone_from(&other.quads);
    }
}
