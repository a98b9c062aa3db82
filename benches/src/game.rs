//! A world as a game has it: several rigs, each character on its own clips, and a few with IK.

use std::path::Path;

use animbake::hecs::EntityBuilder;
use animbake::*;
use anyhow::{Context, Result};

use crate::Args;
use crate::hero::{at_phase, jitter};
use crate::table::{print_cost, print_cost_header, thousands};
use crate::timing::{in_turn, timed};
use crate::workload::{Scene, bake, phase};

const COUNTS: [usize; 4] = [30, 200, 1000, 10_000];
const ROUNDS: usize = 40;
/// What a renderer and physics write between two steps, in the cold case.
const OTHER_BYTES: usize = 64 << 20;
/// How many clips each of ten characters plays.
const CLIP_COUNTS: [usize; 10] = [1, 1, 1, 1, 1, 2, 2, 2, 3, 3];

/// The nodes of the bundled humanoid, the Universal Animation Library, KayKit's knight, Godot's player,
/// Quaternius's wolf and Khronos's fox.
const NAMES: [Names; 6] = [
    Names {
        upper_body: "spine",
        legs: [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]],
        head: "head",
    },
    Names {
        upper_body: "DEF-spine.001",
        legs: [
            ["DEF-thigh.L", "DEF-shin.L", "DEF-foot.L"],
            ["DEF-thigh.R", "DEF-shin.R", "DEF-foot.R"],
        ],
        head: "DEF-head",
    },
    Names {
        upper_body: "chest",
        legs: [["upperleg.l", "lowerleg.l", "foot.l"], ["upperleg.r", "lowerleg.r", "foot.r"]],
        head: "head",
    },
    Names {
        upper_body: "chest",
        legs: [["l-thigh", "l-leg", "l-foot"], ["r-thigh", "r-leg", "r-foot"]],
        head: "head",
    },
    Names {
        upper_body: "Neck1",
        legs: [
            ["BackUpperLeg.L", "BackLowerLeg.L", "BackLowerLeg.L_end"],
            ["BackUpperLeg.R", "BackLowerLeg.R", "BackLowerLeg.R_end"],
        ],
        head: "Head",
    },
    Names {
        upper_body: "b_Neck_04",
        legs: [
            ["b_LeftLeg01_015", "b_LeftLeg02_016", "b_LeftFoot01_017"],
            ["b_RightLeg01_019", "b_RightLeg02_020", "b_RightFoot01_021"],
        ],
        head: "b_Head_05",
    },
];

struct Names {
    upper_body: &'static str,
    legs: [[&'static str; 3]; 2],
    head: &'static str,
}

/// One kind of character.
pub struct Kind {
    rig: Rig,
    clips: Vec<Clip>,
    names: &'static Names,
    upper_body: Mask,
}

pub fn run(args: &Args) -> Result<()> {
    let kinds: Vec<Kind> = args.game.iter().map(|file| Kind::new(file)).collect::<Result<_>>()?;
    let mut other_memory = vec![0_u64; OTHER_BYTES / size_of::<u64>()];
    print_cost_header();
    for count in COUNTS {
        let (mut warm, mut cold) = (game(&kinds, count, false)?, game(&kinds, count, false)?);
        let mut crowd = kinds[0].crowd(count);
        let [warm, cold, crowd] = in_turn(
            ROUNDS,
            count,
            [
                &mut || timed(|| warm.step()),
                &mut || {
                    std::hint::black_box(&mut other_memory).iter_mut().for_each(|word| *word += 1);
                    timed(|| cold.step())
                },
                &mut || timed(|| crowd.step()),
            ],
        );
        print_cost(&format!("game, {}", thousands(count)), "skinned crowd", [warm, crowd]);
        print_cost(&format!("game, cold, {}", thousands(count)), "game", [cold, warm]);
    }
    Ok(())
}

/// Equal shares of each kind, of which three in ten have IK, spawned in no order.
pub fn game(kinds: &[Kind], count: usize, is_on_gpu: bool) -> Result<Scene> {
    let mut scene = Scene::of(0, |_| ());
    let has_ik = shuffled(count, 1_000_000);
    for index in shuffled(count, 2_000_000) {
        let (turn, kind) = (index / kinds.len(), index % kinds.len());
        let clip_count = CLIP_COUNTS[(turn + 2 * kind) % CLIP_COUNTS.len()];
        let kind = &kinds[kind];
        let mut entity = EntityBuilder::new();
        entity.add(kind.player(index, clip_count)?);
        match is_on_gpu {
            true => entity.add_bundle((Pose::empty(&kind.rig), OnGpu, Transform::IDENTITY)),
            false => entity.add_bundle(kind.body()),
        };
        if has_ik[index] % 10 < 3 {
            entity.add(kind.ik(index)?);
        }
        scene.entities.push(scene.world.spawn(entity.build()));
    }
    Ok(scene)
}

fn shuffled(count: usize, seed: usize) -> Vec<usize> {
    let mut numbers: Vec<usize> = (0..count).collect();
    numbers.sort_by_key(|&number| phase(seed + number).to_bits());
    numbers
}

impl Kind {
    pub fn new(file: &Path) -> Result<Self> {
        let library = bake(file)?;
        let rig = library.rig();
        let names = NAMES.iter().find(|names| rig.node(names.legs[0][0]).is_ok());
        let names = names.with_context(|| {
            format!("{}: its legs are not known; add them to benches/src/game.rs", file.display())
        })?;
        Ok(Self {
            clips: library.clips().filter(|clip| clip.duration() > secs(0.1)).collect(),
            upper_body: Mask::subtree(&rig, names.upper_body, 2)?,
            rig,
            names,
        })
    }

    fn body(&self) -> (Pose, Skin, Transform) {
        (Pose::new(&self.rig), Skin::new(&self.rig), Transform::IDENTITY)
    }

    fn crowd(&self, count: usize) -> Scene {
        Scene::of(count, |index| {
            let (pose, skin, place) = self.body();
            (Player::new(at_phase(&self.clips[0], index)), pose, skin, place)
        })
    }

    /// A clip, a second blended evenly with it, and a third on the upper body, or the first few of those.
    fn player(&self, index: usize, clip_count: usize) -> Result<Player> {
        let drawn = |layer: usize| {
            let choice = phase(7 * index + layer + 999_999) * self.clips.len() as f64;
            at_phase(&self.clips[choice as usize], 3 * index + layer)
        };
        let mut player = Player::new(drawn(0));
        let layers = [Layer::local().weight(0.5), Layer::local().masked(&self.upper_body)];
        for layer in layers.into_iter().take(clip_count - 1) {
            let layer = player.add_layer(layer)?;
            player.fade_layer(layer, drawn(layer), Time::ZERO)?;
        }
        Ok(player)
    }

    /// Two legs and a look-at, with targets of its own.
    fn ik(&self, index: usize) -> Result<Modifiers> {
        let rest = Pose::new(&self.rig);
        let near = |node: &str, offset: [f32; 3], spread: f32| {
            let at = rest.matrices()[self.rig.node(node)?].translation();
            let shift =
                |axis: usize| self.rig.size() * (offset[axis] + spread * jitter(index, axis));
            anyhow::Ok([0, 1, 2].map(|axis| at[axis] + shift(axis)))
        };
        let mut goals = Modifiers::new();
        for [thigh, shin, foot] in self.names.legs {
            let mut leg = IkGoal::two_bone(&self.rig, thigh, shin, foot)?;
            leg.pole = Some(near(shin, [0.0, 0.0, 1.0], 0.0)?);
            goals.push(leg.towards(near(foot, [0.0, 0.1, 0.0], 0.06)?, 1.0));
        }
        let look = IkGoal::look_at(&self.rig, self.names.head, [0.0, 0.0, 1.0])?;
        Ok(goals.with(look.towards(near(self.names.head, [0.0, 0.0, 1.2], 0.8)?, 1.0)))
    }
}
