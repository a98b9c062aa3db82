//! How a layer of a player goes onto those below it.

use std::sync::Arc;

use crate::asset::{Clip, Rig};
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
/// player.add_layer(Layer::local().masked(&right_arm).named("arm"))?;
/// player.fade_layer("arm", library.clip("wave")?, secs(0.2))?;
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Layer {
    pub(super) mode: Mode,
    pub(crate) mask: Option<Mask>,
    pub(super) weight: f32,
    /// How far it covers the nodes that carry the body, and so takes over root motion.
    pub(super) body: f32,
    pub(crate) name: Option<Arc<String>>,
}

impl Layer {
    /// A layer that overrides local transforms.
    pub fn local() -> Self {
        Self { mode: Mode::Local, mask: None, weight: 1.0, body: 1.0, name: None }
    }

    /// A layer whose nodes face as they do in its clips, however the layers below turn their
    /// ancestors. Use it to aim. Translations and scales override as in a local layer.
    pub fn model_space() -> Self {
        Self { mode: Mode::Model, ..Self::local() }
    }

    /// A layer that adds clips baked as additive.
    pub fn additive() -> Self {
        Self { mode: Mode::Additive, body: 0.0, ..Self::local() }
    }

    /// Moves only what `mask` covers.
    pub fn masked(self, mask: &Mask) -> Self {
        let body = carrying_nodes(mask.rig()).fold(0.0, |most, node| mask.quad(node)[0].max(most));
        let body = if self.mode == Mode::Additive { 0.0 } else { body };
        Self { mask: Some(mask.clone()), body, ..self }
    }

    /// Names it, for [`Player::fade_layer`](crate::Player::fade_layer) and [`Player::layer`](crate::Player::layer).
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(Arc::new(name.into())), ..self }
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.name.as_deref().map(String::as_str)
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

/// The top of the skeleton and, if a line of only children leads to one, the fork of the spine and the legs.
fn carrying_nodes(rig: &Rig) -> impl Iterator<Item = usize> {
    let joints = (0..rig.skin_count()).flat_map(|skin| rig.joints(skin));
    let top = joints.min().or((rig.node_count() > 0).then_some(0));
    // How many children each node has, and the last of them.
    let mut children = vec![(0, 0); rig.node_count()];
    for node in 0..rig.node_count() {
        rig.parent(node).into_iter().for_each(|own| children[own] = (children[own].0 + 1, node));
    }
    let only_child = |&node: &usize| (children[node].0 == 1).then_some(children[node].1);
    let fork = std::iter::successors(top, only_child).last();
    top.into_iter().chain(fork.filter(|&node| children[node].0 >= 3))
}
