//! One state of a machine.

use crate::error::Error;
use crate::matching::{Matcher, MotionDatabase};
use crate::player::{Fade, NameOrIndex, Playback};
use crate::time::Time;

/// What a state plays, and how readily it gives way.
///
/// ```
/// use animbake::{State, secs};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let attack = State::new(library.clip("attack")?).fade(secs(0.1)).priority(1);
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct State {
    pub(super) playback: Option<Playback>,
    /// What a random state may play instead, each from its own throw of the dice, 0 to 1, upwards.
    pub(super) others: Vec<(f32, Playback)>,
    /// With one, `playback` only stands for what it plays.
    pub(super) database: Option<MotionDatabase>,
    pub(super) fade: Fade,
    pub(super) layer: usize,
    /// The builder makes this into `layer`.
    pub(super) layer_name: Option<String>,
    pub(super) priority: u32,
    pub(super) interrupts_itself: bool,
    pub(super) holds: bool,
}

impl State {
    /// A state that cuts to `playback` on the base layer, at the lowest priority.
    ///
    /// If the playback ends, the machine goes on to the state's successor or to the default state.
    pub fn new(playback: impl Into<Playback>) -> Self {
        Self { playback: Some(playback.into()), ..Self::empty() }
    }

    /// A state that plays one of `choices`, which it draws each time that it is entered.
    ///
    /// Each has a chance above 0, and they need not add up to 1. The draws follow from the machine's
    /// [seed](crate::Machine::set_seed).
    pub fn random(
        choices: impl IntoIterator<Item = (f32, impl Into<Playback>)>,
    ) -> Result<Self, Error> {
        let choices: Vec<(f32, Playback)> =
            choices.into_iter().map(|(chance, playback)| (chance, playback.into())).collect();
        let total: f32 = choices.iter().map(|(chance, _)| chance).sum();
        if !(total.is_normal() && choices.iter().all(|(chance, _)| *chance > 0.0)) {
            return Err(Error::Invalid(
                "a random state needs clips, each with a chance above 0".into(),
            ));
        }
        let mut below = 0.0;
        let mut placed = choices.into_iter().map(|(chance, playback)| {
            let from = below;
            below += chance / total;
            (from, playback)
        });
        let playback = placed.next().map(|(_, playback)| playback);
        Ok(Self { playback, others: placed.collect(), ..Self::empty() })
    }

    /// A state that goes where it is [steered](crate::Machine::steer), by motion matching. It never ends by itself.
    ///
    /// It plays on the base layer, and fades in inertially unless told otherwise. Each of the database's tags
    /// becomes a flag. An exit time out of it counts seconds.
    pub fn matching(database: MotionDatabase) -> Self {
        let state = Self::new(database.standing()).fade(Matcher::fade());
        Self { database: Some(database), ..state }
    }

    /// A state that plays nothing, so that the layers below show. It never ends by itself.
    ///
    /// It is the usual default state of a [machine on a layer](crate::MachineBuilder::layer_machine).
    pub fn empty() -> Self {
        let fade = Time::ZERO.into();
        Self {
            playback: None,
            others: Vec::new(),
            database: None,
            fade,
            layer: 0,
            layer_name: None,
            priority: 0,
            interrupts_itself: false,
            holds: false,
        }
    }

    /// Stays on its last frame when its playback ends, until a request or a transition leaves it.
    pub fn holds(self) -> Self {
        Self { holds: true, ..self }
    }

    /// Fades in so, unless a [transition](crate::When::fade) or a [pair of states](crate::MachineBuilder::fade) says otherwise.
    pub fn fade(self, fade: impl Into<Fade>) -> Self {
        Self { fade: fade.into(), ..self }
    }

    /// Plays on a layer that [`MachineBuilder::layer`](crate::MachineBuilder::layer) added, by its name or counting from 1.
    ///
    /// The base layer plays on beneath it, and the layer fades out when a state of another follows.
    pub fn on_layer<'a>(self, layer: impl Into<NameOrIndex<'a>>) -> Self {
        match layer.into() {
            NameOrIndex::Index(layer) => Self { layer, layer_name: None, ..self },
            NameOrIndex::Name(name) => Self { layer_name: Some(name.into()), ..self },
        }
    }

    /// A state of priority 0 yields to every other. Any other yields only to a higher one.
    pub fn priority(self, priority: u32) -> Self {
        Self { priority, ..self }
    }

    /// Lets [`Machine::try_reset`](crate::Machine::try_reset) start it again while it is the current state.
    pub fn interrupts_itself(self) -> Self {
        Self { interrupts_itself: true, ..self }
    }

    /// What it plays while its machine's dice stand so.
    #[inline(always)]
    pub(super) fn chosen(&self, dice: u32) -> Option<&Playback> {
        let throw = || (split_mix(dice.into()) >> 8) as f32 / (1 << 24) as f32;
        let other = self.others.iter().rfind(|(from, _)| *from <= throw());
        other.map(|(_, playback)| playback).or(self.playback.as_ref())
    }

    /// All that it may play.
    pub(super) fn playbacks(&self) -> impl Iterator<Item = &Playback> {
        self.playback.iter().chain(self.others.iter().map(|(_, playback)| playback))
    }
}

/// SplitMix64, so that neighbouring numbers give unrelated ones. Saves depend on it.
pub(super) fn split_mix(number: u64) -> u32 {
    let mut bits = number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ bits >> 31) >> 32) as u32
}
