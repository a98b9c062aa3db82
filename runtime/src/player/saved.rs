//! A player as plain data, for save games. Changing a type here changes the saved format.

use serde::{Deserialize, Serialize};

use super::layer::Deck;
use super::mixer::{Mixer, Window};
use super::source::Source;
use super::state::{State, plays_alone};
use super::sweep::Voice;
use super::{BlendSpace, ClipEventKind, Fade, Layer, Player, Subject};
use crate::error::check_version;
use crate::pose::{Mode, unit};
use crate::time::{Clock, Length, Playhead, Speed};
use crate::{Clip, Ease, Error, Library, Marker, Mask, Rig, Time};

const VERSION: u32 = 1;

/// A [`Player`] that names its clips and nodes instead of pointing at them, for any serde format.
///
/// It loads against a later bake of its clips too, at the same phase. A fade with an ease of your
/// own cannot be serialised.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedPlayer {
    version: u32,
    paused: bool,
    parameters: Vec<f32>,
    layers: Vec<SavedLayer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedLayer {
    mode: SavedMode,
    weight: f32,
    mask: Option<SavedMask>,
    fade: Time,
    ease: Ease,
    faded_for: Time,
    progress: f32,
    current: Option<SavedSource>,
    outgoing: Vec<SavedSource>,
    windows: Vec<SavedWindow>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedMode {
    Local,
    ModelSpace,
    Additive,
}

/// What has a weight above 0, by name.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedMask {
    nodes: Vec<(String, f32)>,
    tracks: Vec<(String, f32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedSource {
    subject: SavedSubject,
    length: Time,
    position: Time,
    speed: i32,
    remainder: u32,
    /// `None` for ever.
    passes: Option<u32>,
    ping_pong: bool,
    held: bool,
    fresh: bool,
    share: f32,
    /// The member of a blend space whose events are heard, and how far they have been.
    heard: Option<(u8, Time)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedSubject {
    Clip(String),
    Space { x: usize, y: Option<usize>, clips: Vec<([f32; 2], String)> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedWindow {
    clip: String,
    /// Of several windows of this name, it is the one that starts nearest to `start`.
    name: String,
    start: Time,
    pass: i64,
    weight: f32,
    /// Whether another playback has taken over, so that the next step closes it.
    interrupted: bool,
}

impl Player {
    /// Everything about this player, as data.
    pub fn save(&self) -> SavedPlayer {
        let mut copy = self.clone();
        let mixer = &*copy.mixer();
        let layers = mixer.decks().enumerate().map(|(layer, deck)| {
            let open = mixer.windows.iter().filter(|window| window.end.layer == layer);
            SavedLayer::new(deck, open)
        });
        let parameters = mixer.parameters.to_vec();
        SavedPlayer { version: VERSION, paused: mixer.paused, parameters, layers: layers.collect() }
    }
}

type Clips<'a> = &'a mut dyn FnMut(&str) -> Result<Clip, Error>;

impl SavedPlayer {
    /// The player again, with its clips from `library`.
    pub fn load(&self, library: &Library) -> Result<Player, Error> {
        self.load_with(&library.rig(), |name| library.clip(name))
    }

    /// The player again, with each clip from `clip`: for retargeted clips, or those of several blobs.
    pub fn load_with(
        &self,
        rig: &Rig,
        mut clip: impl FnMut(&str) -> Result<Clip, Error>,
    ) -> Result<Player, Error> {
        check_version("player", self.version, VERSION)?;
        // One handle a name, since handles are compared.
        let mut found: Vec<(String, Clip)> = Vec::new();
        let clips: Clips = &mut |name| {
            if let Some((_, clip)) = found.iter().find(|(known, _)| known == name) {
                return Ok(clip.clone());
            }
            let clip = clip(name)?;
            rig.admit(&clip.0.rig, format_args!("the clip {name:?}"))?;
            found.push((name.into(), clip.clone()));
            Ok(clip)
        };
        let mut mixer = Mixer { paused: self.paused, ..Mixer::new(rig) };
        for (own, saved) in mixer.parameters.iter_mut().zip(&self.parameters) {
            *own = if saved.is_finite() { *saved } else { 0.0 };
        }
        for (layer, saved) in self.layers.iter().enumerate() {
            let deck = saved.load(layer, &mut mixer, clips)?;
            if layer == 0 { mixer.base = deck } else { mixer.upper.push(deck) }
        }
        Ok(Player(match alone(&mixer) {
            Some((clip, clock)) => {
                State::Alone(clip.clone(), Clock { paused: self.paused, ..clock })
            }
            None => State::Mixed(Box::new(mixer)),
        }))
    }
}

/// The clip and clock of a mixer that has no need to be one.
fn alone(mixer: &Mixer) -> Option<(&Clip, Clock)> {
    let Deck { layer, fading, current, .. } = &mixer.base;
    let Source { subject: Subject::Clip(clip), clock, .. } = current.as_ref()? else { return None };
    let plain = layer.weight == 1.0 && !fading && plays_alone(clip);
    let bare = mixer.upper.is_empty() && mixer.windows.is_empty();
    (plain && bare && mixer.parameters.iter().all(|&value| value == 0.0)).then_some((clip, *clock))
}

impl SavedLayer {
    fn new<'a>(deck: &Deck, windows: impl Iterator<Item = &'a Window>) -> Self {
        let window = |Window { end, source, .. }: &Window| SavedWindow {
            clip: end.clip.name().into(),
            name: end.name().into(),
            start: end.marker().map_or(Time::ZERO, Marker::time),
            pass: end.pass,
            weight: end.weight,
            interrupted: deck.current.as_ref().is_none_or(|current| current.id != *source),
        };
        Self {
            mode: match deck.layer.mode {
                Mode::Whole | Mode::Local => SavedMode::Local,
                Mode::Model => SavedMode::ModelSpace,
                Mode::Additive => SavedMode::Additive,
            },
            weight: deck.layer.weight,
            mask: deck.layer.mask.as_ref().map(SavedMask::new),
            fade: deck.fade.duration,
            ease: if deck.fading { deck.fade.ease } else { Ease::Linear },
            faded_for: deck.faded_for,
            progress: deck.progress,
            current: deck.current.as_ref().map(SavedSource::new),
            outgoing: deck.outgoing.iter().map(SavedSource::new).collect(),
            windows: windows.map(window).collect(),
        }
    }

    fn load(&self, index: usize, mixer: &mut Mixer, clips: Clips) -> Result<Deck, Error> {
        let layer = match self.mode {
            SavedMode::Local => Layer::local(),
            SavedMode::ModelSpace => Layer::model_space(),
            SavedMode::Additive => Layer::additive(),
        };
        let mask = self.mask.as_ref().map(|mask| mask.load(&mixer.rig)).transpose()?;
        let mut deck = Deck::new(Layer { mask, ..layer.weight(self.weight) });
        (deck.fade, deck.faded_for) = (Fade::new(self.fade, self.ease), self.faded_for);
        let mut source = |saved: &SavedSource| {
            let source = saved.load(mixer, clips)?;
            deck.layer.admit(source.subject.clip()).map(|()| source)
        };
        deck.current = self.current.as_ref().map(&mut source).transpose()?;
        for saved in &self.outgoing {
            let crowded =
                |_| Error::Invalid("the saved player has too many clips fading out".into());
            deck.outgoing.try_push(source(saved)?).map_err(crowded)?;
        }
        deck.progress = if deck.outgoing.is_full() { 0.0 } else { unit(self.progress) };
        deck.fading =
            deck.progress < 1.0 || !deck.outgoing.is_empty() || self.faded_for < self.fade;
        for SavedWindow { clip, name, start, pass, weight, interrupted } in &self.windows {
            let voice = Voice { clip: &clips(clip)?, layer: index, weight: *weight };
            let windows = (0..)
                .zip(voice.clip.events())
                .filter(|(_, m)| m.name() == name && m.end().is_some());
            let nearest = windows.min_by_key(|(_, marker)| (marker.time() - *start).ticks().abs());
            let Some((marker, _)) = nearest else { continue };
            let owner = deck.current.as_ref().filter(|_| !interrupted);
            let (source, clock) = owner.map_or((0, Clock::ONCE), |owner| (owner.id, owner.clock));
            let end = voice.event(ClipEventKind::End, Some(marker), *pass);
            mixer.windows.extend(Window::new(end, source, &clock));
        }
        Ok(deck)
    }
}

impl SavedMask {
    fn new(mask: &Mask) -> Self {
        let rig = mask.rig();
        let nodes = (0..rig.node_count()).map(|node| (rig.name(node), mask.quad(node)[0]));
        let tracks = rig.tracks().filter_map(|(name, _)| {
            let cell = rig.track_cells(name).ok()?.next()?;
            Some((name, mask.quad(cell / 4)[cell % 4]))
        });
        let counted = |(name, weight): (&str, f32)| (weight > 0.0).then(|| (name.into(), weight));
        Self {
            nodes: nodes.filter_map(counted).collect(),
            tracks: tracks.filter_map(counted).collect(),
        }
    }

    fn load(&self, rig: &Rig) -> Result<Mask, Error> {
        let nodes = self.nodes.iter().map(|(name, weight)| Ok((rig.node(name)?, *weight)));
        let mask = Mask::new(rig, 0.0).with_nodes(nodes.collect::<Result<Vec<_>, Error>>()?);
        self.tracks.iter().try_fold(mask, |mask, (name, weight)| mask.with_track(name, *weight))
    }
}

impl SavedSource {
    fn new(Source { subject, clock, length, share, heard, .. }: &Source) -> Self {
        Self {
            subject: match subject {
                Subject::Clip(clip) => SavedSubject::Clip(clip.name().into()),
                Subject::Space(BlendSpace(space)) => {
                    let clips = space.members.iter().map(|(at, clip)| (*at, clip.name().into()));
                    SavedSubject::Space { x: space.x, y: space.y, clips: clips.collect() }
                }
            },
            length: length.time,
            position: clock.playhead.position,
            speed: clock.playhead.speed.0,
            remainder: clock.playhead.remainder,
            passes: (!clock.is_endless()).then_some(clock.passes),
            ping_pong: clock.ping_pong,
            held: clock.held,
            fresh: clock.fresh,
            share: *share,
            heard: *heard,
        }
    }

    fn load(&self, mixer: &mut Mixer, clips: Clips) -> Result<Source, Error> {
        let (subject, point) = match &self.subject {
            SavedSubject::Clip(name) => (Subject::Clip(clips(name)?), [0.0; 2]),
            SavedSubject::Space { x, y, clips: members } => {
                let members = members.iter().map(|(at, name)| Ok((*at, clips(name)?)));
                let space = BlendSpace::new(*x, *y, members.collect::<Result<_, Error>>()?)?;
                let point = space.point(&mixer.parameters);
                (Subject::Space(space), point)
            }
        };
        let (passes, length) = (self.passes.unwrap_or(Clock::ENDLESS), self.length.max(Time::ZERO));
        let mut clock = Clock { passes, ping_pong: self.ping_pong, held: self.held, ..Clock::ONCE };
        clock.seek(self.position, Length::new(length));
        let (speed, remainder) =
            (Speed(self.speed.max(-i32::MAX)), self.remainder % Speed::UNIT as u32);
        (clock.playhead, clock.fresh) =
            (Playhead { speed, remainder, ..clock.playhead }, self.fresh);

        let mut source = Source::at(subject, clock, point, mixer.next_id);
        source.clock.keep_phase(Length::new(length), source.length);
        mixer.next_id += 1;
        let heard = self.heard.filter(|_| source.length.time == length);
        Ok(Source { share: unit(self.share), heard, ..source })
    }
}
