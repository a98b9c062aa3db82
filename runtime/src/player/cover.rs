//! How much of a clip the layers above it hide. What does not show is not heard, and moves no entity.

use super::layer::Layer;
use super::source::Source;
use crate::asset::Clip;
use crate::pose::Mask;
use crate::program::Mode;

/// Weights that are meant to fill a layer may miss by a rounding.
#[inline(always)]
pub(super) fn whole_if_near(weight: f32) -> f32 {
    if weight > 0.99999 { 1.0 } else { weight }
}

/// How much `source`, at full weight on the `upper` layer, hides of `clip` on the `lower`.
pub(super) fn hiding_share(source: &Source, upper: &Layer, clip: &Clip, lower: &Layer) -> f32 {
    let masks = [upper, lower].map(|layer| layer.mask.as_ref());
    match upper.mode {
        Mode::Additive => 0.0,
        _ => {
            source.mean(|own| hidden_share(own, clip, masks).unwrap_or(upper.body * stands_in(own)))
        }
    }
}

/// How far `source` takes the place of `lower` in carrying the body, on a layer that covers that.
pub(super) fn carrying_share(source: &Source, lower: Option<&Clip>) -> f32 {
    source.mean(|upper| match lower {
        Some(lower) if !travels(upper) => {
            hidden_share(upper, lower, [None; 2]).unwrap_or(stands_in(upper))
        }
        _ => 1.0,
    })
}

/// The least that the upper mask covers of what `lower` animates under its own. `None` if that is nothing.
///
/// What a clip does not animate shows through. So `upper` hides nothing unless it has root motion, or animates
/// the topmost of those nodes and most of them all. It may lack a few fingers.
fn hidden_share(upper: &Clip, lower: &Clip, masks: [Option<&Mask>; 2]) -> Option<f32> {
    let is_whole = travels(upper);
    let mut least = 1.0f32;
    let (mut count, mut hidden) = (0, 0);
    for node in lower.prop_node()..lower.own_rig().node_count() {
        let [over, under] = masks.map(|mask| mask.map_or(1.0, |mask| mask.quad(node)[0]));
        let parts = animated_parts(lower, node);
        if under > 0.0 && parts != 0 {
            count += 1;
            hidden += usize::from(is_whole || parts & animated_parts(upper, node) != 0);
            least = least.min(over / under);
            if hidden == 0 || least == 0.0 {
                return Some(0.0);
            }
        }
    }
    (count > 0).then_some(if 2 * hidden > count { least } else { 0.0 })
}

/// 1 if `upper` takes the place of a clip that animates no node, and otherwise 0.
fn stands_in(upper: &Clip) -> f32 {
    f32::from(travels(upper) || upper.prop_node() == 0)
}

fn travels(clip: &Clip) -> bool {
    let travel = clip.root_motion_at(clip.duration().ticks());
    travel.offset != [0.0; 3] || travel.yaw != 0.0
}

/// A bit for each of the node's rotation, translation and scale that `clip` animates.
fn animated_parts(clip: &Clip, node: usize) -> u8 {
    let quads = clip.own_rig().layout().of_node(node);
    quads
        .into_iter()
        .fold(0, |bits, quad| bits << 1 | u8::from(clip.plan().animated.contains_quad(quad)))
}
