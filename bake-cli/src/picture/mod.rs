//! Drawings of rigs: previews of one clip, and pages that compare two.

mod bars;
mod body;
mod bounds;
mod camera;
mod canvas;
mod cast;
pub(crate) mod coverage;
mod figure;
mod fit;
mod gif;
mod page;
mod preview;
mod raster;
mod surface;
mod time_bar;
mod view;

pub(crate) use figure::{Figure, Style};
pub(crate) use page::{check_page, diff_page};
pub(crate) use preview::{Format, Preview};
pub(crate) use surface::Surface;
pub(crate) use view::Subject;
