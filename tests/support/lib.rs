//! What the tests share.

pub mod blobs;
mod counting;
mod game;
#[cfg(feature = "gpu")]
pub mod gpu;
pub mod graphs;
mod manual;

pub use counting::Counting;
pub use game::{Game, panics};

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

/// A path under `fixtures/`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// Fails unless every number is within `tolerance` of the one expected.
#[track_caller]
pub fn assert_near<const N: usize>(got: [f32; N], expected: [f32; N], tolerance: f32) {
    let near = got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() <= tolerance);
    assert!(near, "{got:?} is not within {tolerance} of {expected:?}");
}

/// Fails unless two quaternions are the same rotation, within about 0.005°.
#[track_caller]
pub fn assert_same_turn(got: [f32; 4], expected: impl Into<[f32; 4]>) {
    let expected = expected.into();
    let sign = (0..4).map(|i| got[i] * expected[i]).sum::<f32>().signum();
    assert_near(got.map(|c| c * sign), expected, 4e-5);
}

/// The bits of a pose's local transforms and matrices.
pub fn pose_bits(pose: &animbake::Pose) -> Vec<u32> {
    let locals: Vec<_> = (0..pose.matrices().len()).map(|node| pose.local(node)).collect();
    [bytemuck::cast_slice(&locals), bytemuck::cast_slice(pose.matrices())].concat()
}

/// One of the baked fixtures: `humanoid`, `morph` or `prop`.
pub fn baked(name: &str) -> animbake::Library {
    animbake::Library::open(fixture(&format!("baked/{name}.animblob"))).unwrap()
}

/// Settings for a property test that runs the same cases every time, unless `ANIMBAKE_SEED` is set.
pub fn seeded(cases: u32) -> Config {
    let seed = std::env::var("ANIMBAKE_SEED").map_or(0x616e_696d, |seed| seed.parse().unwrap());
    let rng_seed = RngSeed::Fixed(seed);
    Config { cases, rng_seed, failure_persistence: None, ..Config::default() }
}

/// A pool of `threads` threads.
pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}
