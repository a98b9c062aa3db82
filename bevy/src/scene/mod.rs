//! Has a spawned glTF scene follow its character's pose.

mod attachment;
mod bind;
mod bound;
mod bound_node;
mod culling;
mod fit;
mod geometry;
#[cfg(feature = "gpu")]
mod gpu;
mod level_of_detail;
mod matching;
mod morphs;
mod nodes;
pub(crate) mod offloaded;
#[cfg(feature = "picking")]
mod picking;
mod prune;
#[cfg(feature = "picking")]
mod ray_cast;
mod sight;
mod skinning;
mod spawned;
mod tasks;
mod visibility;
mod worn;

use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

pub(crate) use self::bound::Bound;
pub(crate) use self::spawned::bind_again;
use crate::plugin::{AnimbakeSystems, Systems};

pub(crate) mod public {
    pub use super::bound_node::BoundNode;
    pub use super::prelude::*;
}

pub(crate) mod prelude {
    pub use super::attachment::Attachment;
    pub use super::bound::JointEntities;
    pub use super::culling::AlwaysPosed;
    #[cfg(feature = "gpu")]
    pub use super::gpu::OnGpu;
    pub use super::level_of_detail::LevelOfDetail;
    #[cfg(feature = "picking")]
    pub use super::ray_cast::PosedRayCast;
    pub use super::worn::Worn;
}

pub(crate) fn plugin(app: &mut App) {
    let hide_unready = visibility::hide_unready
        .after(VisibilitySystems::VisibilityPropagate)
        .before(VisibilitySystems::CheckVisibility);
    app.init_resource::<prune::Unpruned>()
        .init_resource::<culling::Revealed>()
        .add_plugins((nodes::plugin, spawned::plugin))
        .add_systems(Last, prune::prune_scenes.run_if(prune::has_work))
        .add_systems(PostUpdate, (hide_unready, worn::share_ranges.in_set(AnimbakeSystems::Apply)));
    #[cfg(feature = "picking")]
    app.add_plugins(picking::plugin);
    #[cfg(feature = "gpu")]
    app.add_plugins(gpu::plugin);
}

pub(crate) fn finish(app: &mut App) {
    skinning::add_to_renderer(app);
    #[cfg(feature = "gpu")]
    gpu::add_to_renderer(app);
}

pub(crate) fn prepare() -> Systems {
    (spawned::bind_scenes, bound::refit_bounds).chain()
}

/// `DRAWN` asks for the pose that is drawn, which on fixed time is not that of the last step.
pub(crate) fn apply<const DRAWN: bool>() -> Systems {
    let morphs = (offloaded::copy_sources, morphs::follow_poses::<DRAWN>).chain();
    let visibility = (visibility::follow_tracks, visibility::follow_nodes).chain();
    (transforms::<DRAWN>(), morphs, visibility).into_configs()
}

/// The part of [`apply`] that writes a `Transform`.
pub(crate) fn transforms<const DRAWN: bool>() -> Systems {
    let nodes = bound_node::place_nodes::<DRAWN>.run_if(any_with_component::<public::BoundNode>);
    let attachments =
        attachment::place_attachments::<DRAWN>.run_if(any_with_component::<public::Attachment>);
    (nodes, attachments).chain()
}

pub(crate) fn cull() -> Systems {
    let levels = level_of_detail::choose_levels.run_if(level_of_detail::has_work);
    let reveal = (culling::catch_up, culling::place_descendants).chain();
    let culling =
        (culling::note_what_is_seen, levels, culling::cull, reveal.run_if(culling::has_revealed));
    (culling.chain(), morphs::touch_those_that_appeared).into_configs()
}
