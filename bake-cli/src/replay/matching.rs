//! What a motion-matched character wanted and chose.

use animbake::replay::Step;
use serde::Serialize;

use super::series::{Series, rounded};

#[derive(Default, Serialize)]
pub(super) struct Matching {
    /// Each point is x, z and a yaw. There are none while it does not match motion.
    paths: Series<Vec<[f32; 3]>>,
    searches: Series<Option<Search>>,
}

#[derive(PartialEq, Serialize)]
struct Search {
    jumped: bool,
    /// The take, the time and the cost of the chosen frame, and then of each runner-up.
    frames: Vec<(String, f32, f32)>,
}

impl Matching {
    pub fn push(&mut self, index: usize, step: &Step) {
        self.paths.set(index, step.path.iter().map(|point| point.map(rounded)).collect());
        let search = step.search.as_ref().map(|search| {
            let frames = search.frames.iter();
            let frames = frames.map(|own| (own.take.into(), rounded(own.time), rounded(own.cost)));
            Search { jumped: search.has_jumped, frames: frames.collect() }
        });
        self.searches.set(index, search);
    }
}
