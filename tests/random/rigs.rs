//! Rigs of any size and shape, each with the clips that the random games play.

use std::sync::{Arc, LazyLock};

use animbake::write::{self, Channel, Steps, Track};
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::fixture;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// One rig, with two bakes of its clips that differ in length, to reload between.
#[derive(Debug)]
pub struct Species {
    pub libraries: [Library; 2],
    /// The nodes that the games treat as a spine, a head and two limbs. Those are lines of descent.
    pub spine: String,
    pub head: String,
    pub limbs: Vec<[String; 3]>,
}

/// The rigs of one world.
pub type Troupe = Vec<Arc<Species>>;

/// The project's own humanoid, and two more from 1 to 300 nodes.
pub fn troupe() -> impl Strategy<Value = Troupe> {
    let drawn = || (prop_oneof![1..10usize, 1..80usize, 60..=300usize], any::<[u8; 32]>());
    [drawn(), drawn()].prop_map(|drawn| {
        let drawn = drawn.map(|(nodes, seed)| {
            let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
            Arc::new(Species::of(drawn_rig(nodes, random), random))
        });
        [HUMANOID.clone()].into_iter().chain(drawn).collect()
    })
}

pub static HUMANOID: LazyLock<Arc<Species>> = LazyLock::new(|| {
    let libraries = [("30", "1.0", "2.0"), ("24", "0.75", "1.5")].map(|(fps, attack, wave)| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::copy(fixture("sources/humanoid.glb"), folder.path().join("a.glb")).unwrap();
        for take in ["WalkStartStop.bvh", "RunTurn.bvh"] {
            std::fs::copy(fixture("sources/takes").join(take), folder.path().join(take)).unwrap();
        }
        let graph = "start = 'roam'\nstates.roam.match = ['WalkStartStop', 'RunTurn']";
        std::fs::write(folder.path().join("a.graph.toml"), graph).unwrap();
        let gait = "loop = true, root-motion.node = 'root', foot-contacts = ['foot_l', 'foot_r']";
        let manifest = format!(
            "[[asset]]\nsource = 'a.glb'\noutput = 'a.animblob'\nfps = {fps}\n\
             clip-files = ['*.bvh']\ngraphs = ['a.graph.toml']\n[asset.clips]\n\
             idle.loop = true\nwalk = {{ {gait} }}\nrun = {{ {gait} }}\nwave.end = {wave}\n\
             attack = {{ end = {attack}, events = [{{ name = 'hit', time = 0.3, end = 0.6 }}] }}\n\
             sway = {{ from = 'wave', additive = {{}} }}\n\
             vault = {{ from = 'run', root-motion.node = 'root', events = [{{ name = 'over', time = 0.1, end = 0.5 }}] }}"
        );
        std::fs::write(folder.path().join("animbake.toml"), manifest).unwrap();
        animbake_cli::build(folder.path(), folder.path()).unwrap();
        Library::open(folder.path().join("a.animblob")).unwrap()
    });
    let limbs = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];
    let limbs = limbs.map(|limb| limb.map(String::from)).into();
    Arc::new(Species { libraries, spine: "spine".into(), head: "head".into(), limbs })
});

fn drawn_rig(nodes: usize, random: &mut TestRng) -> write::Rig {
    // How far back a parent may be: 1 makes one long chain, and the most a shallow bush in no order.
    let reach = [1, 3, 10, nodes][random.random_range(0..4)];
    let mut rig = write::Rig { size: 1.0, ..write::Rig::default() };
    for index in 0..nodes {
        let is_root = index == 0 || random.random_bool(0.02);
        let parent = if is_root {
            write::NO_PARENT
        } else {
            random.random_range(index.saturating_sub(reach)..index) as u32
        };
        let mut rest = Transform::at([(); 3].map(|()| random.random_range(-0.1..0.1)));
        rest.rotation = glam::Quat::from_rotation_x(random.random_range(-1.0..1.0)).into();
        if random.random_bool(0.03) {
            rest.scale = [(); 3].map(|()| random.random_range(0.9..1.1));
        }
        rig.nodes.push(write::Node {
            name: format!("n{index}"),
            parent,
            source: index as u32,
            rest: bytemuck::cast(rest),
        });
        if nodes.is_multiple_of(2) && random.random_bool(0.05) {
            let names: Vec<_> =
                (0..random.random_range(1..40)).map(|morph| format!("m{morph}")).collect();
            rig.morphs.push(write::Morphs {
                node: index as u32,
                rest: vec![0.0; names.len()],
                names,
            });
        }
    }
    for _ in 0..random.random_range(0..3) {
        let joints: Vec<_> = (0..random.random_range(1..=nodes))
            .map(|_| random.random_range(0..nodes as u32))
            .collect();
        let inverse_binds = joints
            .iter()
            .map(|&joint| Transform::at([0.0, -0.01 * joint as f32, 0.0]).to_matrix().rows)
            .collect();
        rig.skins.push(write::Skin { name: String::new(), joints, inverse_binds });
    }
    rig
}

impl Species {
    /// With the nodes, the morph targets and the skins of a real rig.
    pub fn like(real: &Rig, random: &mut TestRng) -> Self {
        let mut rig = write::Rig { size: real.size(), ..write::Rig::default() };
        for node in 0..real.node_count() {
            let parent = real.parent(node).map_or(write::NO_PARENT, |parent| parent as u32);
            let rest = bytemuck::cast(real.rest(node));
            rig.nodes.push(write::Node {
                name: real.name(node).into(),
                parent,
                source: node as u32,
                rest,
            });
            let names: Vec<_> = real.morph_targets(node).map(String::from).collect();
            if !names.is_empty() {
                rig.morphs.push(write::Morphs {
                    node: node as u32,
                    rest: vec![0.0; names.len()],
                    names,
                });
            }
        }
        for skin in 0..real.skin_count() {
            let joints = real.joints(skin).map(|node| node as u32).collect();
            let inverse_binds = real.inverse_binds(skin).iter().map(|matrix| matrix.rows).collect();
            rig.skins.push(write::Skin { name: String::new(), joints, inverse_binds });
        }
        Self::of(rig, random)
    }

    fn of(rig: write::Rig, random: &mut TestRng) -> Self {
        let springs = springs(&rig, random);
        let libraries = [1.0, 0.8].map(|pace| {
            let extras = write::Extras { springs: springs.clone(), ..Default::default() };
            let bytes = write::blob_with(&rig, &clips(&rig, pace, random).clips, &extras);
            Library::from_bytes(bytes.unwrap()).unwrap()
        });
        let rig = libraries[0].rig();
        let mut any_node = || random.random_range(0..rig.node_count());
        let limb = |end: usize| {
            let middle = rig.parent(end)?;
            Some([rig.parent(middle)?, middle, end].map(|node| rig.name(node).to_owned()))
        };
        let limbs = (0..8).filter_map(|_| limb(any_node())).take(2).collect();
        Self {
            spine: rig.name(any_node()).into(),
            head: rig.name(any_node()).into(),
            limbs,
            libraries,
        }
    }
}

/// One chain as an avatar has, which ends at the last node and skips some on the way.
fn springs(rig: &write::Rig, random: &mut TestRng) -> write::Springs {
    let last = rig.nodes.len() as u32 - 1;
    let parent = |&node: &u32| Some(rig.nodes[node as usize].parent).filter(|&own| own < node);
    let line = std::iter::successors(Some(last), parent).step_by(random.random_range(1..3));
    let bone = |node| write::SpringBone {
        node,
        stiffness: 300.0,
        drag: 20.0,
        gravity: [0.0, -3.0, 0.0],
        radius: 0.01,
    };
    let bones = Vec::from_iter(line.take(3)).into_iter().rev().map(bone).collect();
    let center = random.random_bool(0.5).then_some(0);
    write::Springs {
        chains: vec![write::SpringChain {
            bones,
            tip: [0.0, 0.07, 0.0],
            center,
            colliders: vec![0],
        }],
        colliders: vec![write::Collider {
            node: last / 2,
            ends: [[0.0; 3], [0.1; 3]],
            radius: 0.08,
        }],
    }
}

fn clips(rig: &write::Rig, pace: f64, random: &mut TestRng) -> Blob {
    let mut blob = Blob { rig: rig.clone(), clips: Vec::new() };
    for (name, seconds, speed) in [
        ("idle", 2.0, 0.0),
        ("walk", 1.0, 1.2),
        ("run", 0.8, 3.0),
        ("wave", 2.0, 0.0),
        ("attack", 1.0, 0.0),
        ("sway", 1.0, 0.0),
        ("vault", 0.8, 3.0),
    ] {
        blob = blob.clip(name, seconds * pace);
        // Clips of different rates share batches.
        if random.random_bool(0.5) {
            let clip = blob.last();
            clip.interval = Time::hz(50);
            clip.frames = (seconds * pace * 50.0).round() as u32 + 1;
        }
        if speed > 0.0 {
            blob = blob.travel(|time| [0.0, 0.0, speed * time * rig.size.max(1.0), 0.0]);
        }
        blob = match name {
            "idle" => blob.looping(),
            "walk" | "run" => blob.looping().footstep("left", 0.1).footstep("right", 0.4),
            "attack" => blob.window("hit", 0.3, 0.6),
            "sway" => blob.additive(),
            "vault" => blob.window("over", 0.1, 0.5),
            _ => blob,
        };
        let clip = blob.last();
        let none = bytemuck::cast(Transform::IDENTITY);
        let nodes = rig.nodes.iter().map(|node| if clip.additive { &none } else { &node.rest });
        let rests = nodes.flat_map(|rest| [&rest[..3], &rest[3..7], &rest[7..]]);
        let rests = rests.chain(rig.morphs.iter().flat_map(|morphs| morphs.rest.chunks(1)));
        let busy = [0.02, 0.3, 1.0][random.random_range(0..3)];
        clip.tracks = rests.map(|rest| track(rest, clip.frames, busy, random)).collect();
    }
    blob
}

/// A track of any kind, which stays near `rest`. Rotations move more often than the others.
fn track(rest: &[f32], frames: u32, busy: f64, random: &mut TestRng) -> Track {
    let (chance, swing) = if rest.len() == 3 { (0.1 * busy, 0.02) } else { (busy, 0.2) };
    if !random.random_bool(chance) {
        return if random.random_bool(0.5) { Track::Absent } else { Track::Neutral };
    }
    if random.random_bool(0.03) {
        let moved = rest.iter().map(|value| value + swing);
        let values = rest.iter().copied().chain(moved).collect();
        return Track::Stepped(Steps { times: vec![0, secs(0.3).ticks()], values });
    }
    let channel = |&rest: &f32| {
        let highest = (1u32 << random.random_range(1..=24)) - 1;
        let levels = (0..frames).map(|_| random.random_range(0..=highest)).collect::<Vec<_>>();
        let step = swing / highest as f32;
        match random.random_range(0..20) {
            0 => Channel::Raw(levels.iter().map(|&level| rest + step * level as f32).collect()),
            1..4 => Channel::Constant(rest + swing),
            _ => Channel::Packed { base: rest, step, levels },
        }
    };
    Track::Channels(rest.iter().map(channel).collect())
}
