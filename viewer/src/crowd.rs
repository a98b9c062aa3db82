//! The characters: all that a game does with animbake is in this file and in `render/characters.rs`.

use animbake::hecs::World;
use animbake::{Animator, Clip, Machine, OnGpu, Pose, Rig, State, Time, Transform, secs};
use anyhow::{Context, Result};
use glam::{Quat, Vec3, vec2, vec3};

use crate::camera::Camera;
use crate::clips::Clips;
use crate::model::Model;
use crate::stage::{DrawnWith, Stage};

/// Seconds.
const FADE: f64 = 0.25;
/// The least and the most seconds that one of a mixed crowd stays in a state.
const PATIENCE: [f64; 2] = [2.0, 6.0];

/// What the characters of one model share.
struct Kind {
    rig: Rig,
    /// Each clip that can play alone, with the key of its state.
    states: Vec<(usize, Clip)>,
    /// `None` if there are no such clips.
    machine: Option<Machine>,
    /// Makes it 1 across at most.
    scale: f32,
    /// The middle of its base, and its breadth, at that scale.
    feet: Vec3,
    breadth: f32,
}

/// What sets one character apart from the rest.
struct Quirks {
    /// Its state in a mixed crowd, and how long it stays in each.
    whim: usize,
    patience: Time,
    /// The time left until its next whim.
    left: Time,
    /// How long it takes to obey a key, so that the crowd does not move as one.
    delay: Time,
}

pub struct Crowd {
    world: World,
    animator: Animator,
    /// One of each for each model.
    clips: Vec<Clips>,
    kinds: Vec<Kind>,
    /// The names of all their clips. A state's key is its index here.
    states: Vec<String>,
    /// The state that everyone was asked for, or `None` for each one's whim.
    wanted: Option<usize>,
    since_asked: Time,
    /// Counts whims, to seed the next.
    draws: u32,
    /// Half the side of the square that the crowd stands in.
    reach: f32,
}

impl Crowd {
    pub fn new(
        clips: Vec<Clips>,
        models: &[Model],
        count: u32,
        clip: Option<&str>,
    ) -> Result<Self> {
        let mut states = Vec::new();
        let kind = |(clips, model)| Kind::new(clips, model, &mut states);
        let kinds: Vec<Kind> = clips.iter().zip(models).map(kind).collect::<Result<_>>()?;
        let wanted = clip.map(|name| state_of(name, &clips, &states)).transpose()?;
        let side = f64::from(count).sqrt().ceil() as u32;
        let spacing = kinds.iter().map(|kind| 0.45 + kind.breadth).fold(0.9, f32::max);

        let mut world = World::new();
        for index in 0..count {
            let model = index as usize % kinds.len();
            let kind = &kinds[model];
            let [x, z, turn, phase, pick] = [0, 1, 2, 3, 4].map(|draw| random(index * 5 + draw));
            let (column, row) = ((index % side) as f32, (index / side) as f32);
            // Each row is shifted by the golden ratio, which leaves no aisles to look down.
            let cell = vec2(column + (row * 0.618).fract(), row) - (side - 1) as f32 / 2.0;
            let stray = if count > 1 { 0.4 } else { 0.0 };
            let spot = (cell * vec2(1.0, -1.0) + (vec2(x, z) - 0.5) * stray) * spacing;
            let rotation = Quat::from_rotation_y(0.6 + (turn - 0.5) * stray * 2.0);
            let translation = vec3(spot.x, 0.0, spot.y) - rotation * kind.feet;
            let place = Transform::new(translation, rotation, Vec3::splat(kind.scale));
            let entity = world.spawn((place, Pose::empty(&kind.rig), OnGpu, DrawnWith(model)));

            let Some(mut machine) = kind.machine.clone() else { continue };
            let whim = kind.pick(if count > 1 { pick } else { 0.0 });
            let (state, clip) = kind.state(wanted).unwrap_or(whim);
            let mut player = machine.player();
            machine.force(*state)?;
            // Finishes the first fade, which would otherwise show the default state.
            machine.step(&mut player, secs(FADE), drop);
            let length = clip.duration().as_secs();
            player.seek(secs(if count > 1 { length * f64::from(phase) } else { 0.0 }));
            let [least, most] = PATIENCE;
            let patience = secs(least + (most - least) * f64::from(turn));
            let delay = secs(f64::from(phase * stray) * 2.0);
            let quirks = Quirks { whim: whim.0, patience, left: patience, delay };
            world.insert(entity, (player, machine, quirks))?;
        }
        Ok(Self {
            world,
            animator: Animator::new(),
            clips,
            kinds,
            states,
            wanted,
            since_asked: Time::ZERO,
            draws: 5 * count,
            reach: side as f32 * spacing / 2.0,
        })
    }
}

impl Stage for Crowd {
    fn step(&mut self, span: Time) -> Result<()> {
        self.clips.iter_mut().for_each(|clips| clips.reload(&mut self.world));
        self.since_asked += span;
        self.animator.step(&mut self.world, span);
        let characters = self.world.query_mut::<(&mut Machine, &mut Quirks, &DrawnWith)>();
        for (machine, quirks, &DrawnWith(model)) in characters {
            let kind = &self.kinds[model];
            quirks.left -= span;
            if quirks.left < Time::ZERO {
                self.draws = self.draws.wrapping_add(1);
                quirks.whim = kind.pick(random(self.draws)).0;
                quirks.left = quirks.patience;
            }
            if self.since_asked >= quirks.delay {
                // No state has a priority or a rule, so none refuses.
                let _ = machine.try_set(kind.state(self.wanted).map_or(quirks.whim, |own| own.0));
            }
        }
        Ok(())
    }

    fn world(&mut self) -> &mut World {
        &mut self.world
    }

    fn camera(&self) -> Camera {
        Camera::facing(self.reach)
    }

    fn states(&self) -> &[String] {
        &self.states
    }

    fn wanted(&self) -> Option<usize> {
        self.wanted
    }

    fn ask(&mut self, state: Option<usize>) {
        if state.is_none_or(|state| state < self.states.len()) {
            (self.wanted, self.since_asked) = (state, Time::ZERO);
        }
    }
}

impl Kind {
    /// Its machine has a looping state for each clip. It adds their names to `names`, if they are new.
    fn new(clips: &Clips, model: &Model, names: &mut Vec<String>) -> Result<Self> {
        let mut states = Vec::new();
        for clip in clips.library().clips().filter(|clip| !clip.is_additive()) {
            let key = names.iter().position(|name| name == clip.name()).unwrap_or(names.len());
            names.extend((key == names.len()).then(|| clip.name().to_owned()));
            states.push((key, clip));
        }
        let machine = states.first().map(|&(first, _)| {
            let mut builder = Machine::builder(first);
            for (key, clip) in &states {
                builder = builder.state(*key, State::new(clip.looped()).fade(secs(FADE)));
            }
            builder.build()
        });

        let rig = clips.library().rig();
        let (low, high) = model.bounds(&rig);
        let scale = Some(1.0 / (high - low).max_element()).filter(|s| s.is_normal()).unwrap_or(1.0);
        Ok(Self {
            rig,
            states,
            machine: machine.transpose()?,
            scale,
            feet: low.midpoint(high).with_y(low.y) * scale,
            breadth: (high - low).with_y(0.0).max_element() * scale,
        })
    }

    /// The state that was asked for, if it has that.
    fn state(&self, wanted: Option<usize>) -> Option<&(usize, Clip)> {
        wanted.and_then(|wanted| self.states.iter().find(|own| own.0 == wanted))
    }

    /// One of its states, by a number in 0..1.
    fn pick(&self, draw: f32) -> &(usize, Clip) {
        &self.states[(draw * self.states.len() as f32) as usize]
    }
}

/// The key of a clip that one of the models has. The error is the first model's.
fn state_of(name: &str, clips: &[Clips], states: &[String]) -> Result<usize> {
    let owner = clips.iter().find(|own| own.library().clip(name).is_ok()).unwrap_or(&clips[0]);
    let clip = owner.library().clip(name)?;
    let state = states.iter().position(|own| own == clip.name());
    state.with_context(|| format!("{:?} is additive and cannot play alone", clip.name()))
}

/// A number in 0..1 that `seed` fixes, so that a picture can be made again. It is SplitMix64.
fn random(seed: u32) -> f32 {
    let mut bits = (u64::from(seed) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 40) as f32 / (1 << 24) as f32
}
