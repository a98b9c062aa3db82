//! The list of operations that a player decides on and the kernels compute.

use super::Mask;
use crate::Clip;

/// Samples one clip, and blends it into its layer.
#[derive(Clone, Copy)]
pub(crate) struct Op<'a> {
    pub clip: &'a Clip,
    /// The clip's own time.
    pub ticks: i64,
    /// How far the layer moves towards this clip. The first clip of a layer is taken whole.
    pub share: f32,
    pub layer_weight: f32,
    pub role: Role<'a>,
}

/// The part of an op that all the lanes of a batch must have in common.
#[derive(Clone, Copy)]
pub(crate) struct Role<'a> {
    pub mode: Mode,
    pub mask: Option<&'a Mask>,
    pub ends_layer: bool,
}

/// How a layer goes onto the pose below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// It is the lowest and hides the rest pose, so nothing need be blended.
    Whole,
    Local,
    Model,
    Additive,
}

impl<'a> Op<'a> {
    /// A clip with nothing but the rest pose below it.
    #[inline(always)]
    pub fn alone(clip: &'a Clip, ticks: i64) -> Self {
        let (op, mode) = (Self::whole(clip, ticks), Mode::Additive);
        if clip.0.additive { Self { role: Role { mode, ..op.role }, ..op } } else { op }
    }

    /// The same for a clip that is not additive.
    #[inline(always)]
    pub fn whole(clip: &'a Clip, ticks: i64) -> Self {
        let role = Role { mode: Mode::Whole, mask: None, ends_layer: true };
        Self { clip, ticks, share: 1.0, layer_weight: 1.0, role }
    }
}
