//! How a layer of a player goes onto those below it.

use crate::asset::Clip;
use crate::error::Error;
use crate::math::clamp_weight;
use crate::pose::Mask;
use crate::program::Mode;

/// How a layer goes onto those below it. Give it to [`Player::add_layer`](crate::Player::add_layer).
///
/// What its clips do not animate, and what its mask leaves out, shows through from below.
///
/// ```
/// use animbake::{Layer, Mask, Player, secs};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let mut player = Player::new(library.clip("walk")?);
/// let right_arm = Mask::subtree(&library.rig(), "shoulder_r", 0)?;
/// let layer = player.add_layer(Layer::local().masked(&right_arm))?;
/// player.fade_layer(layer, library.clip("wave")?, secs(0.2))?;
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Layer {
    pub(super) mode: Mode,
    pub(crate) mask: Option<Mask>,
    pub(super) weight: f32,
}

impl Layer {
    /// A layer that overrides local transforms.
    pub fn local() -> Self {
        Self { mode: Mode::Local, mask: None, weight: 1.0 }
    }

    /// A layer whose nodes face as they do in its clips, however the layers below turn their
    /// ancestors. Use it to aim. Translations and scales override as in a local layer.
    pub fn model_space() -> Self {
        Self { mode: Mode::Model, ..Self::local() }
    }

    /// A layer that adds clips baked as additive.
    pub fn additive() -> Self {
        Self { mode: Mode::Additive, ..Self::local() }
    }

    /// Moves only what `mask` covers.
    pub fn masked(self, mask: &Mask) -> Self {
        Self { mask: Some(mask.clone()), ..self }
    }

    /// Starts at `weight`, from 0 to 1, and not at 1.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight: clamp_weight(weight), ..self }
    }

    /// Its mode where it counts for `weight`, and may be the `lowest` that counts.
    #[inline(always)]
    pub(super) fn mode_at(&self, weight: f32, lowest: bool) -> Mode {
        let is_whole = lowest && weight == 1.0 && self.mask.is_none() && self.mode == Mode::Local;
        if is_whole { Mode::Whole } else { self.mode }
    }

    /// Refuses a clip of deltas on a layer of whole values, and the other way round.
    pub(crate) fn admit(&self, clip: &Clip) -> Result<(), Error> {
        let why = match (clip.is_additive(), self.mode == Mode::Additive) {
            (true, false) => "is additive; play it on a `Layer::additive()`",
            (false, true) => "is not additive, but its layer is; bake it as additive",
            _ => return Ok(()),
        };
        Err(Error::Invalid(format!("the clip {:?} {why}", clip.name())))
    }
}
