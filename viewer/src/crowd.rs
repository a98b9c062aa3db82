//! The characters: all that a game does with animbake is in this file and in `palette`.

use std::path::{Path, PathBuf};

use animbake::hecs::World;
use animbake::{Animator, Clip, Library, LibraryFile, Machine, Pose, Skin, State};
use animbake::{Time, Transform, secs};
use anyhow::{Context, Result};
use glam::{Quat, Vec3, vec2, vec3};

use crate::camera::Camera;
use crate::model::Model;
use crate::palette::Palette;
use crate::stage::Stage;

/// Where the clips come from.
pub enum Clips {
    File(LibraryFile),
    Memory(Library),
}

impl Clips {
    pub fn follow(blob: PathBuf) -> Result<Self> {
        Ok(Self::File(LibraryFile::open(blob)?))
    }

    pub fn bake(model: &Path) -> Result<Self> {
        let blob = animbake_cli::Bake::new(model).auto_fps().to_bytes()?;
        Ok(Self::Memory(Library::from_bytes(blob)?))
    }

    pub fn library(&self) -> &Library {
        match self {
            Self::File(file) => file.library(),
            Self::Memory(library) => library,
        }
    }
}

/// What sets one character apart from the rest.
struct Quirks {
    /// Its state in a mixed crowd.
    favourite: usize,
    /// How long it takes to obey a key, so that the crowd does not move as one.
    delay: Time,
}

pub struct Crowd {
    world: World,
    animator: Animator,
    clips: Clips,
    /// The clip of each state. A state's key is its index here.
    states: Vec<String>,
    /// The state that everyone was asked for, or `None` for each one's favourite.
    wanted: Option<usize>,
    since_asked: Time,
    palette: Palette,
    /// Half the side of the square that the crowd stands in. A character is 1 across at most.
    reach: f32,
    count: u32,
}

impl Crowd {
    pub fn new(clips: Clips, model: &Model, count: u32, clip: Option<&str>) -> Result<Self> {
        let library = clips.library();
        let rig = clips.library().rig();
        let playable: Vec<Clip> = library.clips().filter(|clip| !clip.is_additive()).collect();
        let wanted = clip.map(|name| state_of(&library.clip(name)?, &playable)).transpose()?;
        let machine = machine(&playable)?;

        let (low, high) = model.bounds(&rig);
        let scale = Some(1.0 / (high - low).max_element()).filter(|s| s.is_normal()).unwrap_or(1.0);
        let feet = low.midpoint(high).with_y(low.y) * scale;
        let side = f64::from(count).sqrt().ceil() as u32;
        let spacing = (0.45 + (high - low).with_y(0.0).max_element() * scale).max(0.9);

        let mut world = World::new();
        for index in 0..count {
            let [x, z, turn, phase, pick] = [0, 1, 2, 3, 4].map(|draw| random(index * 5 + draw));
            let (column, row) = ((index % side) as f32, (index / side) as f32);
            // Each row is shifted by the golden ratio, which leaves no aisles to look down.
            let cell = vec2(column + (row * 0.618).fract(), row) - (side - 1) as f32 / 2.0;
            let stray = if count > 1 { 0.4 } else { 0.0 };
            let spot = (cell * vec2(1.0, -1.0) + (vec2(x, z) - 0.5) * stray) * spacing;
            let rotation = Quat::from_rotation_y(0.6 + (turn - 0.5) * stray * 2.0);
            let translation = vec3(spot.x, 0.0, spot.y) - rotation * feet;
            let place = Transform::new(translation, rotation, Vec3::splat(scale));
            let entity = world.spawn((place, Pose::new(&rig), Skin::new(&rig)));

            let Some(mut machine) = machine.clone() else { continue };
            let favourite = if count > 1 { (pick * playable.len() as f32) as usize } else { 0 };
            let (mut player, state) = (machine.player(), wanted.unwrap_or(favourite));
            machine.force(state)?;
            // Finishes the first fade, which would otherwise show the default state.
            machine.step(&mut player, secs(FADE), drop);
            let length = playable[state].duration().as_secs();
            player.seek(secs(if count > 1 { length * f64::from(phase) } else { 0.0 }));
            let quirks = Quirks { favourite, delay: secs(f64::from(phase * stray) * 2.0) };
            world.insert(entity, (player, machine, quirks))?;
        }
        Ok(Self {
            world,
            animator: Animator::new(),
            states: playable.iter().map(|clip| clip.name().to_owned()).collect(),
            clips,
            wanted,
            since_asked: Time::ZERO,
            palette: Palette::default(),
            reach: side as f32 * spacing / 2.0,
            count,
        })
    }

    /// Moves everyone over to the blob if it has changed. A bad blob leaves the old one playing.
    fn reload(&mut self) {
        let Clips::File(file) = &mut self.clips else { return };
        match file.poll() {
            Ok(None) => {}
            Ok(Some(mut reload)) => {
                reload.world(&mut self.world);
                eprintln!("reloaded the blob");
                for clip in reload.missing_clips() {
                    eprintln!("warning: the new blob lacks {clip:?}, which plays on as it was");
                }
            }
            Err(error) => eprintln!("warning: keeping the old blob: {error}"),
        }
    }
}

impl Stage for Crowd {
    fn step(&mut self, span: Time) -> Result<()> {
        self.reload();
        self.since_asked += span;
        for (machine, quirks) in self.world.query_mut::<(&mut Machine, &Quirks)>() {
            if self.since_asked >= quirks.delay {
                // No state has a priority or a rule, so none refuses.
                let _ = machine.try_set(self.wanted.unwrap_or(quirks.favourite));
            }
        }
        self.animator.step(&mut self.world, span);
        Ok(())
    }

    fn count(&self) -> u32 {
        self.count
    }

    fn palette(&mut self) -> &Palette {
        self.palette.fill(self.world.query_mut::<(&Transform, &Pose, &Skin)>())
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

/// Seconds.
const FADE: f64 = 0.25;

/// A machine with a looping state for each clip, or `None` if there are no clips.
fn machine(clips: &[Clip]) -> Result<Option<Machine>> {
    let mut builder = Machine::builder(0_usize);
    for (key, clip) in clips.iter().enumerate() {
        builder = builder.state(key, State::new(clip.looped()).fade(secs(FADE)));
    }
    Ok((!clips.is_empty()).then(|| builder.build()).transpose()?)
}

fn state_of(clip: &Clip, playable: &[Clip]) -> Result<usize> {
    let state = playable.iter().position(|other| other.index() == clip.index());
    state.with_context(|| format!("{:?} is additive and cannot play alone", clip.name()))
}

/// A number in 0..1 that `seed` fixes, so that a picture can be made again. It is SplitMix64.
fn random(seed: u32) -> f32 {
    let mut bits = (u64::from(seed) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 40) as f32 / (1 << 24) as f32
}
