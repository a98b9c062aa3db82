//! One state of a machine.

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

    /// A state that plays nothing, so that the layers below show. It never ends by itself.
    ///
    /// It is the usual default state of a [machine on a layer](crate::MachineBuilder::layer_machine).
    pub fn empty() -> Self {
        let fade = Time::ZERO.into();
        Self {
            playback: None,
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
}
