//! Poses characters in compute shaders, straight into Bevy's skin buffer.

mod choice;
mod render;
mod skin_pass;

use bevy::prelude::*;

pub use self::choice::OnGpu;
pub(super) use self::render::add_to_renderer;
use crate::plugin::AnimbakeSystems::{Prepare, Step};

pub(super) fn plugin(app: &mut App) {
    let choose = choice::choose.run_if(choice::has_work).after(super::spawned::bind_scenes);
    app.register_type::<OnGpu>().add_systems(PostUpdate, choose.in_set(Prepare).before(Step));
}
