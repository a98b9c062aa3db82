//! A game's character, piece by piece.

use animbake::hecs::EntityBuilder;
use animbake::*;
use anyhow::{Context, Result};

use crate::Args;
use crate::workload::{Scene, bake, phase};

/// The bundled humanoid's names for its nodes, and those of the Universal Animation Library.
const NAMES: [Names; 2] = [
    Names {
        spine: ["hips", "spine", "chest", "neck", "head"],
        legs: [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]],
        arms: [["shoulder_l", "hand_l"], ["shoulder_r", "hand_r"]],
    },
    Names {
        spine: ["DEF-hips", "DEF-spine.001", "DEF-spine.003", "DEF-neck", "DEF-head"],
        legs: [
            ["DEF-thigh.L", "DEF-shin.L", "DEF-foot.L"],
            ["DEF-thigh.R", "DEF-shin.R", "DEF-foot.R"],
        ],
        arms: [["DEF-shoulder.L", "DEF-hand.L"], ["DEF-shoulder.R", "DEF-hand.R"]],
    },
];

struct Names {
    spine: [&'static str; 5],
    legs: [[&'static str; 3]; 2],
    /// The ends of chains of four nodes.
    arms: [[&'static str; 2]; 2],
}

pub struct Hero {
    pub rig: Rig,
    pub hips: usize,
    /// The two gaits, and the clip for the upper body.
    pub clips: [Clip; 3],
    all_clips: Vec<Clip>,
    names: &'static Names,
    upper_body: Mask,
}

impl Hero {
    pub fn new(args: &Args) -> Result<Self> {
        let (file, [walk, run]) = args.characters().next().context("no character was given")?;
        let library = bake(&file)?;
        let (rig, all_clips) = (library.rig(), library.clips().collect::<Vec<_>>());
        let names = NAMES.iter().find(|names| rig.node(names.spine[0]).is_ok());
        let names = names.context(
            "the first character must be the bundled humanoid or the Universal Animation Library",
        )?;
        let upper = args.upper_body.as_deref().unwrap_or(all_clips[all_clips.len() - 1].name());
        Ok(Self {
            hips: rig.node(names.spine[0])?,
            clips: [library.clip(walk)?, library.clip(run)?, library.clip(upper)?],
            upper_body: Mask::subtree(&rig, names.spine[1], 2)?,
            rig,
            all_clips,
            names,
        })
    }

    /// Skinned characters, each with a transform and with whatever `more` adds.
    pub fn scene(
        &self,
        count: usize,
        mut more: impl FnMut(usize, &mut EntityBuilder) -> Result<Player>,
    ) -> Result<Scene> {
        let mut scene = Scene::of(0, |_| ());
        for index in 0..count {
            let mut entity = EntityBuilder::new();
            let player = more(index, &mut entity)?;
            entity.add_bundle((
                player,
                Pose::new(&self.rig),
                Skin::new(&self.rig),
                Transform::IDENTITY,
            ));
            scene.entities.push(scene.world.spawn(entity.build()));
        }
        Ok(scene)
    }

    /// One of all the clips, at random.
    pub fn drawn(&self, index: usize) -> &Clip {
        &self.all_clips[(phase(index + 999_999) * self.all_clips.len() as f64) as usize]
    }

    pub fn walking(&self, index: usize) -> Player {
        Player::new(at_phase(&self.clips[0], index))
    }

    /// The two gaits evenly blended, with the third clip over the upper body; or three clips of its `own`.
    pub fn layered(&self, index: usize, own: bool) -> Result<Player> {
        let [base, second, upper] = [0, 1, 2].map(|layer| {
            let drawn = self.drawn(7 * index + layer);
            at_phase(if own { drawn } else { &self.clips[layer] }, 3 * index + layer)
        });
        let mut player = Player::new(base);
        for (layer, playback) in
            [(Layer::local().weight(0.5), second), (Layer::local().masked(&self.upper_body), upper)]
        {
            let layer = player.add_layer(layer)?;
            player.fade_layer(layer, playback, Time::ZERO)?;
        }
        Ok(player)
    }

    /// Two legs and a look-at, with targets of its own.
    pub fn ik(&self, index: usize) -> Result<Modifiers> {
        let mut goals = Modifiers::new();
        for ([thigh, shin, foot], side) in self.names.legs.into_iter().zip([1.0, -1.0]) {
            let target = [
                0.12 * side + 0.1 * jitter(index, 0),
                0.25 + 0.2 * jitter(index, 1),
                0.4 * side * jitter(index, 2),
            ];
            let mut leg = IkGoal::two_bone(&self.rig, thigh, shin, foot)?.towards(target, 1.0);
            leg.pole = Some([0.1 * side, 0.5, 3.0]);
            goals.push(leg);
        }
        Ok(goals.with(self.look(index)?))
    }

    /// Placed and locked feet, a look-at that is spread over the spine, and so many spring `chains` of four nodes.
    pub fn modifiers(&self, index: usize, chains: usize) -> Result<Modifiers> {
        let Names { spine: [hips, spine, chest, neck, _], legs, arms } = *self.names;
        let mut feet = FootPlacement::new(&self.rig, hips, legs)?.locked();
        (0..2).for_each(|leg| {
            feet.set_ground(leg, 0.3 * jitter(index, leg), [0.4 * jitter(index, 2), 1.0, 0.0])
        });
        let look =
            self.look(index)?.spread([(spine, 0.2), (chest, 0.2), (neck, 0.2)])?.limit(1.2)?;
        let mut modifiers = Modifiers::new().with(feet).with(look);
        for [top, end] in arms.into_iter().take(chains) {
            modifiers.push(SpringChain::new(&self.rig, top, end)?);
        }
        Ok(modifiers)
    }

    fn look(&self, index: usize) -> Result<IkGoal> {
        let target = [4.0 * jitter(index, 3), 1.5 + jitter(index, 4), 3.0];
        Ok(IkGoal::look_at(&self.rig, self.names.spine[4], [0.0, 0.0, 1.0])?.towards(target, 1.0))
    }
}

pub fn at_phase(clip: &Clip, index: usize) -> Playback {
    clip.looped().starting_at(secs(clip.duration().as_secs() * phase(index)))
}

/// A number from -0.5 to 0.5.
pub fn jitter(index: usize, salt: usize) -> f32 {
    phase(31 * index + salt + 5_555_555) as f32 - 0.5
}
