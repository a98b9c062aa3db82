//! What kernels need of the processor: vectors at each SIMD level, and hints to its caches.

mod distances;
mod lanes;
mod level;
mod prefetch;
mod vectors;

pub(crate) use lanes::{Cells, Lanes, MOST_LANES, One, Values};
pub(crate) use level::Kernel;
pub use level::Simd;
pub(crate) use prefetch::{Fetcher, prefetch, prefetch_lines, prefetch_slice};
