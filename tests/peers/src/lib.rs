//! What the benchmarks share: timing two sides in turn, and the worlds that they step.

#[path = "../../support/counting.rs"]
mod counting;
mod timing;
mod workload;

pub use counting::Counting;
pub use timing::{Timing, in_turn, timed};
pub use workload::{Scene, at_phase, bake};

use animbake::Time;

/// Every workload steps by this.
pub const FRAME: Time = Time::hz(60);

/// A number from 0 to 1 for each `index`, with no order or pattern that a cache or a branch
/// predictor could use.
pub fn phase(index: usize) -> f64 {
    let mut bits = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}

/// Runs `work` inside a rayon pool of so many threads, which is where its animators will step.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> anyhow::Result<T> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work))
}
