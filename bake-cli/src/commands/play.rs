//! `animbake play`.

use std::fmt;
use std::path::PathBuf;
use std::time::Instant;

use animbake::hecs::{Entity, World};
use animbake::{Animator, Clip, Library, Player, Pose, Simd, Time};
use clap::value_parser;
use serde::Serialize;

use super::{Output, input};
use crate::table::count;
use crate::{Error, ErrorKind};

/// About 10 GB of poses.
const MOST_JOINTS: usize = 100_000_000;

/// Play a crowd through the runtime, and report the time of a frame
#[derive(clap::Args)]
pub struct Args {
    /// A blob, or a source to bake in memory
    input: PathBuf,
    /// The clip to loop [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// How many characters play it, each at its own phase
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000_000))]
    entities: u32,
    /// How many steps of 1/60 s to take
    #[arg(long, value_name = "N", default_value_t = 120)]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000_000))]
    frames: u32,
    /// How many threads to use [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// auto, scalar, or a level that this processor has: sse2, avx2, neon
    #[arg(long, value_name = "LEVEL", default_value = "auto")]
    simd: Simd,
}

#[derive(Serialize)]
struct Played {
    clip: String,
    entities: usize,
    /// Of one entity.
    joints: usize,
    frames: usize,
    threads: usize,
    simd: &'static str,
    ms_per_frame: f64,
    ns_per_joint: f64,
    hash: String,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    let library = match input::read_source(&args.input)? {
        Some(scene) => input::bake(&args.input, scene, None)?,
        None => Library::open(&args.input)?,
    };
    let clip = input::choose(&args.input, &library, args.clip.as_deref(), 0)?;
    let (entities, joints) = (args.entities as usize, clip.rig().node_count());
    if entities.saturating_mul(joints) > MOST_JOINTS {
        let message = format!(
            "{entities} entities of {joints} joints pass the limit of {MOST_JOINTS} joints; \
             lower --entities"
        );
        return Err(Error::new(ErrorKind::Usage, message));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from));
    let pool = pool.build().map_err(|cause| {
        Error::new(ErrorKind::Usage, format_args!("no threads ({cause}); lower --threads"))
    })?;

    let mut world = World::new();
    let crowd = spawn(&mut world, &clip, entities);
    let mut times: Vec<_> = pool.install(|| {
        let mut animator = Animator::new().with_simd(args.simd);
        let timed_step = |_| {
            let start = Instant::now();
            animator.step(&mut world, Time::hz(60));
            start.elapsed()
        };
        (0..args.frames).map(timed_step).collect()
    });
    times.sort();
    let median = times[times.len() / 2].as_secs_f64();
    out.print(&Played {
        clip: clip.name().into(),
        entities,
        joints,
        frames: times.len(),
        threads: pool.current_num_threads(),
        simd: args.simd.name(),
        ms_per_frame: median * 1e3,
        ns_per_joint: median * 1e9 / (entities * joints).max(1) as f64,
        hash: hash(&world, &crowd),
    })
}

fn spawn(world: &mut World, clip: &Clip, entities: usize) -> Vec<Entity> {
    let character = |index: usize| {
        // Multiples of the golden ratio put neighbours far apart in the clip, as in a real crowd.
        let phase = i128::from((index as u32).wrapping_mul(0x9e37_79b9));
        let mut player = Player::new(clip.looped());
        player.seek(Time::from_ticks(((i128::from(clip.duration().ticks()) * phase) >> 32) as i64));
        (player, Pose::new(&clip.rig()))
    };
    world.spawn_batch((0..entities).map(character)).collect()
}

/// Of the bits of every matrix, weight and named track, in the order of spawning.
fn hash(world: &World, crowd: &[Entity]) -> String {
    let (mut hasher, mut bytes) = (blake3::Hasher::new(), Vec::new());
    for pose in crowd.iter().filter_map(|&entity| world.get::<&Pose>(entity).ok()) {
        let rig = pose.rig();
        let matrices = pose.matrices().iter().map(|matrix| matrix.rows.as_flattened());
        let weights = (0..rig.node_count()).map(|node| pose.weights(node));
        let tracks = rig.tracks().filter_map(|(name, _)| pose.track(name).ok());
        bytes.clear();
        bytes.extend(matrices.chain(weights).chain(tracks).flatten().flat_map(|n| n.to_le_bytes()));
        hasher.update(&bytes);
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

impl fmt::Display for Played {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { clip, entities, simd, ms_per_frame, ns_per_joint, hash, .. } = self;
        let [joints, frames, threads] =
            [(self.joints, "joint"), (self.frames, "frame"), (self.threads, "thread")]
                .map(|(number, noun)| count(number, noun));
        writeln!(f, "{entities} × {joints} played {clip:?} for {frames} on {threads} ({simd})")?;
        writeln!(f, "{ms_per_frame:.3} ms a frame, {ns_per_joint:.2} ns a joint; pose hash {hash}")
    }
}
