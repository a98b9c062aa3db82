//! Plays each scene at each SIMD level, and prints a hash of every step's results.

mod scenes;

use animbake::hecs::World;
use animbake::motion::Color;
use animbake::{Animator, Pose, Simd, Skin, Time, Transform};

use scenes::{Outcome, SCENES, Scene};

/// Two full batches of the widest SIMD level, and a part of a third.
const ENTITIES: usize = 37;
const STEPS: usize = 90;

fn main() {
    print!("{}", report());
}

/// The report as a C string, since wasm32 has no standard output.
#[cfg(target_arch = "wasm32")]
// SAFETY: nothing else in the program has this name.
#[unsafe(no_mangle)]
pub extern "C" fn report_for_node() -> *const u8 {
    (report() + "\0").leak().as_ptr()
}

/// A line for each level, such as `neon clip=HASH crossfade=HASH ...`.
fn report() -> String {
    let mut report = String::new();
    for simd in Simd::available() {
        report += simd.name();
        let mut seen = Vec::new();
        for (name, scene) in SCENES {
            let hash = play(scene, simd).unwrap_or_else(|error| panic!("{name}: {error}"));
            // Each scene adds one feature to the first, so an equal hash means that it did nothing.
            assert!(!seen.contains(&hash), "{name} gives the hash of another scene");
            seen.push(hash);
            report += &format!(" {name}={hash:016x}");
        }
        report += "\n";
    }
    report
}

fn play(scene: Scene, simd: Simd) -> Outcome<u64> {
    let library = animbake::include_library!("../../../fixtures/baked/humanoid.animblob")?;
    let mut world = World::new();
    let mut animator = Animator::new().with_simd(simd);
    let mut entities = Vec::new();
    for index in 0..ENTITIES {
        let share = index as f32 / ENTITIES as f32;
        entities.push(scenes::spawn(scene, &library, &mut world, &mut animator, share)?);
    }

    let mut hash = Hash::new();
    for _ in 0..STEPS {
        animator.step(&mut world, Time::hz(60));
        for &entity in &entities {
            let (pose, skin, place, color) =
                world.query_one_mut::<(&Pose, &Skin, &Transform, &Color)>(entity)?;
            for matrix in pose.matrices().iter().chain(skin.matrices()) {
                hash.add(matrix.rows.as_flattened());
            }
            for part in [&place.translation[..], &place.rotation, &place.scale, &color.0] {
                hash.add(part);
            }
        }
    }
    Ok(hash.0)
}

/// FNV-1a, since the standard hasher may differ between versions of Rust.
struct Hash(u64);

impl Hash {
    fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    fn add(&mut self, values: &[f32]) {
        assert!(values.iter().all(|value| value.is_finite()), "not finite: {values:?}");
        for byte in values.iter().flat_map(|value| value.to_le_bytes()) {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
}
