//! A player as plain data, for save games. Changing a type here changes the saved format.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::crossfade::Crossfade;
use super::event_source::EventSource;
use super::key::Key;
use super::layer_state::LayerState;
use super::member::Member;
use super::mixer::Mixer;
use super::packed_clock::PackedClock;
use super::parameter_names::{ParameterNames, check_parameter};
use super::saved_clips::SavedClips;
use super::saved_extras::{Details, Extras, SavedSpace, SourceDetails};
use super::saved_inertial::{InertialDetails, SavedInertial};
use super::source::{Source, point_of};
use super::transition::{WHOLE_PLAYER, slot_of};
use super::windows::Window;
use super::{BlendSpace, ClipEventKind, Fade, Layer, Player, RootVelocity, Subject};
use crate::asset::{Clip, Library, Marker, Rig};
use crate::error::{Error, check_version};
use crate::math::clamp_weight;
use crate::pose::Mask;
use crate::program::Mode;
use crate::time::{Clock, Ease, Length, Playhead, Speed, Time};
use crate::versioned::{deserialize_versioned, write_version};

/// Version 2 added `extras`, version 3 `layer_transitions`, version 4 `details`, version 5 `eases`, and
/// version 6 `paces`.
const VERSION: u32 = 6;

/// A [`Player`] that names its clips and nodes instead of pointing at them, for any serde format.
///
/// It loads against a later bake of its clips too, at the same phase. A fade with an ease of your
/// own cannot be serialised.
///
/// ```
/// use animbake::Player;
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let saved = Player::new(library.clip("run")?).save(); // write it in any serde format
/// let player: Player = saved.load(&library)?;
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct SavedPlayer {
    #[serde(serialize_with = "write_version::<VERSION, _>")]
    version: u32,
    paused: bool,
    parameters: Vec<f32>,
    layers: Vec<SavedLayer>,
    extras: Extras,
    /// Each with the number of its layer.
    layer_transitions: Vec<(usize, SavedInertial)>,
    details: Details,
    /// Those of its graph's numbers, by index.
    eases: Vec<(usize, Time)>,
    /// Each with the place of its source among all that play.
    paces: Vec<(usize, RootVelocity)>,
}

deserialize_versioned!(SavedPlayer {
    version, paused: bool, parameters: Vec<f32>, layers: Vec<SavedLayer>; extras: Extras;
    layer_transitions: Vec<(usize, SavedInertial)>; details: Details; eases: Vec<(usize, Time)>;
    paces: Vec<(usize, RootVelocity)>
});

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
        let mixer = copy.mixer();
        let spaces = mixer
            .sources_mut()
            .enumerate()
            .filter_map(|(place, source)| Some((place, SavedSpace::new(source)?)))
            .collect();
        let whole = SavedInertial::new(mixer, WHOLE_PLAYER);
        let layer_transitions = (0..mixer.layers.len())
            .filter_map(|layer| Some((layer, SavedInertial::new(mixer, slot_of(layer))?)))
            .collect();
        let sources = mixer.sources_mut().map(|source| SourceDetails::new(source)).collect();
        let paces =
            mixer.sources_mut().enumerate().filter_map(|(at, own)| Some((at, own.root_velocity?)));
        let paces = paces.collect();
        let mixer = &*mixer;
        let mut clips = SavedClips::default();
        let layers = mixer.layers.iter().enumerate().map(|(layer, state)| {
            let open = mixer.windows.0.iter().filter(|window| window.end.layer == layer);
            SavedLayer::new(state, open, &mut clips)
        });
        let layers = layers.collect();
        let transitions = (0..slot_of(mixer.layers.len())).filter_map(|slot| {
            let own = mixer.transition(slot)?;
            Some(InertialDetails { slot, cover: own.travel.cover, weight: own.weight })
        });
        let details = Details {
            clips,
            sources,
            transitions: transitions.collect(),
            layer_names: mixer
                .layers
                .iter()
                .map(|own| own.layer.name().map(String::from))
                .collect(),
            easings: mixer.parameters.easings.to_vec(),
            triggers: mixer.parameters.flags.triggers.to_vec(),
        };
        let extras = Extras {
            game_layers: (1..mixer.layers.len())
                .filter(|&layer| !mixer.layers[layer].is_machines)
                .collect(),
            names: mixer.parameters.names.as_deref().cloned(),
            flags: mixer.parameters.flags.on,
            inertial: whole,
            spaces,
        };
        SavedPlayer {
            version: VERSION,
            paused: self.is_paused(),
            parameters: mixer.parameters.values.to_vec(),
            layers,
            extras,
            layer_transitions,
            details,
            paces,
            eases: mixer.parameters.names().eases.clone(),
        }
    }
}

type Clips<'a> = &'a mut dyn FnMut(&str) -> Result<Clip, Error>;

impl SavedPlayer {
    /// The player again, with its clips from `library`.
    pub fn load(&self, library: &Library) -> Result<Player, Error> {
        self.load_from(&[library])
    }

    /// The player again, with each clip from the library that it came from, even if two have one name.
    pub fn load_from(&self, libraries: &[&Library]) -> Result<Player, Error> {
        let none = || Error::Invalid("a saved player needs a library to load from".into());
        let rig = libraries.first().ok_or_else(none)?.rig();
        self.load_by_label(&rig, &mut |label| self.details.clips.find_in(label, libraries))
    }

    /// The player again, with each clip from `clip`, which gets its name: for retargeted clips.
    pub fn load_with(
        &self,
        rig: &Rig,
        mut clip: impl FnMut(&str) -> Result<Clip, Error>,
    ) -> Result<Player, Error> {
        self.load_by_label(rig, &mut |label| self.details.clips.find_by_name(label, &mut clip))
    }

    fn load_by_label(&self, rig: &Rig, clip: Clips) -> Result<Player, Error> {
        check_version("player", self.version, VERSION)?;
        // One handle a name, since handles are compared.
        let mut found: HashMap<String, Clip> = HashMap::new();
        let clips: Clips = &mut |name| {
            if let Some(clip) = found.get(name) {
                return Ok(clip.clone());
            }
            let clip = clip(name)?;
            clip.check_rig(rig)?;
            found.insert(name.into(), clip.clone());
            Ok(clip)
        };
        let mut mixer = Mixer::new(rig);
        for (own, saved) in mixer.parameters.values.iter_mut().zip(&self.parameters) {
            *own = if saved.is_finite() { *saved } else { 0.0 };
        }
        let numbers = self.extras.names.iter().flat_map(|names| &names.numbers);
        numbers.map(|(_, index)| *index).try_for_each(check_parameter)?;
        let with_eases = |names| Arc::new(ParameterNames { eases: self.eases.clone(), ..names });
        mixer.parameters.names = self.extras.names.clone().map(with_eases);
        mixer.parameters.flags.on = self.extras.flags;
        self.details.load_parameters(&mut mixer);
        let mut place = 0;
        for (layer, saved) in self.layers.iter().enumerate() {
            let mut state = saved.load(layer, &mut mixer, clips, self, place)?;
            state.layer.name = self.details.layer_names.get(layer).cloned().flatten().map(Arc::new);
            state.is_machines = layer > 0 && !self.extras.game_layers.contains(&layer);
            mixer.layers.truncate(layer);
            mixer.layers.push(state);
            place += saved.outgoing.len() + usize::from(saved.current.is_some());
        }
        mixer.is_gradual = mixer.has_gradual_change();
        if let Some(saved) = &self.extras.inertial {
            let slot = saved.slot(&mixer);
            saved.load(&mut mixer, slot, &self.details.transitions);
        }
        for (layer, saved) in &self.layer_transitions {
            if *layer < mixer.layers.len() {
                saved.load(&mut mixer, slot_of(*layer), &self.details.transitions);
            }
        }

        let is_bare = mixer.layers.len() == 1
            && mixer.parameters.names.is_none()
            && mixer.parameters.values == [0.0; Player::PARAMETERS];
        let mut player =
            Player { solo: None, clock: PackedClock::STOPPED, mixer: Some(Box::new(mixer)) };
        player.clock.set_paused(self.paused);
        player.simplify();
        player.mixer.take_if(|_| is_bare && player.solo.is_some());
        Ok(player)
    }
}

impl SavedLayer {
    fn new<'a>(
        state: &LayerState,
        windows: impl Iterator<Item = &'a Window>,
        clips: &mut SavedClips,
    ) -> Self {
        let window = |Window { end, source, .. }: &Window| SavedWindow {
            clip: clips.label(&end.clip),
            name: end.name().into(),
            start: end.marker().map_or(Time::ZERO, Marker::time),
            pass: end.pass,
            weight: end.weight,
            interrupted: state.current.as_ref().is_none_or(|current| current.id != *source),
        };
        let windows = windows.map(window).collect();
        Self {
            mode: match state.layer.mode {
                Mode::Whole | Mode::Local => SavedMode::Local,
                Mode::Model => SavedMode::ModelSpace,
                Mode::Additive => SavedMode::Additive,
            },
            weight: state.layer.weight,
            mask: state.layer.mask.as_ref().map(SavedMask::new),
            fade: state.crossfade().map_or(Time::ZERO, |crossfade| crossfade.fade.duration),
            ease: state.crossfade().map_or(Ease::Linear, |crossfade| crossfade.fade.ease),
            faded_for: state.crossfade().map_or(Time::ZERO, |crossfade| crossfade.elapsed),
            progress: state.progress,
            current: state.current.as_ref().map(|source| SavedSource::new(source, clips)),
            outgoing: state
                .outgoing()
                .iter()
                .map(|source| SavedSource::new(source, clips))
                .collect(),
            windows,
        }
    }

    /// Among all that play in `player`, its outgoing sources come from place `first` on, and then its current one.
    fn load(
        &self,
        index: usize,
        mixer: &mut Mixer,
        clips: Clips,
        player: &SavedPlayer,
        first: usize,
    ) -> Result<LayerState, Error> {
        let layer = match self.mode {
            SavedMode::Local => Layer::local(),
            SavedMode::ModelSpace => Layer::model_space(),
            SavedMode::Additive => Layer::additive(),
        };
        let mask = self.mask.as_ref().map(|mask| mask.load(&mixer.rig)).transpose()?;
        let mut state = LayerState::new(mask.iter().fold(layer, Layer::masked).weight(self.weight));
        let fade = Fade::new(self.fade.max(Time::ZERO), self.ease);
        let elapsed = self.faded_for.clamp(Time::ZERO, fade.duration);
        let mut crossfade = Crossfade { fade, elapsed, ..Crossfade::default() };
        let mut source = |saved: &SavedSource, place: usize| {
            let source = saved.load(mixer, clips, player, first + place)?;
            state.layer.admit(source.subject.clip()).map(|()| source)
        };
        state.current =
            self.current.as_ref().map(|saved| source(saved, self.outgoing.len())).transpose()?;
        for (place, saved) in self.outgoing.iter().enumerate() {
            let crowded =
                |_| Error::Invalid("the saved player has too many clips fading out".into());
            crossfade.outgoing.try_push(source(saved, place)?).map_err(crowded)?;
        }
        state.progress =
            if crossfade.outgoing.is_full() { 0.0 } else { clamp_weight(self.progress) };
        state.fading =
            state.progress < 1.0 || !crossfade.outgoing.is_empty() || elapsed < fade.duration;
        state.crossfade = state.fading.then(|| Box::new(crossfade));
        for SavedWindow { clip, name, start, pass, weight, interrupted } in &self.windows {
            let heard =
                EventSource { clip: &clips(clip)?, layer: index, weight: clamp_weight(*weight) };
            let windows = (0..)
                .zip(heard.clip.events())
                .filter(|(_, m)| m.name() == name && m.end().is_some());
            let nearest = windows.min_by_key(|(_, marker)| (marker.time() - *start).ticks().abs());
            let Some((marker, _)) = nearest else { continue };
            let owner = state.current.as_ref().filter(|_| !interrupted);
            let (source, clock) = owner.map_or((0, Clock::ONCE), |owner| (owner.id, owner.clock));
            let end = heard.event(ClipEventKind::End, Some(marker), *pass);
            mixer.windows.0.extend(Window::new(end, source, &clock));
        }
        Ok(state)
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
        mask.with_tracks(self.tracks.iter().map(|(name, weight)| (name.as_str(), *weight)))
    }
}

impl SavedSource {
    fn new(source: &Source, labels: &mut SavedClips) -> Self {
        let Source { subject, clock, length, share, heard, axes, .. } = source;
        Self {
            subject: match subject {
                Subject::Clip(clip) => SavedSubject::Clip(labels.label(clip)),
                Subject::Space(BlendSpace(space)) => {
                    let clips = space
                        .members
                        .iter()
                        .map(|member| (member.place, labels.label(&member.clip)));
                    let [x, y] = axes.map(|axis| axis.map(usize::from));
                    SavedSubject::Space { x: x.unwrap_or(0), y, clips: clips.collect() }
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

    /// What later versions say of it is elsewhere in `player`, by its `place` among all that play.
    fn load(
        &self,
        mixer: &mut Mixer,
        clips: Clips,
        player: &SavedPlayer,
        place: usize,
    ) -> Result<Source, Error> {
        let options = player.extras.spaces.iter().find(|own| own.0 == place).map(|own| &own.1);
        let velocity = player.paces.iter().find(|own| own.0 == place).map(|own| own.1);
        let details = player.details.sources.get(place);
        let subject = match &self.subject {
            SavedSubject::Clip(name) => Subject::Clip(clips(name)?),
            SavedSubject::Space { x, y, clips: members } => {
                let members = members.iter().map(|(at, name)| Ok(Member::new(*at, clips(name)?)));
                let mut members: Vec<Member> = members.collect::<Result<_, Error>>()?;
                for (member, own) in
                    members.iter_mut().zip(options.iter().flat_map(|options| &options.members))
                {
                    (member.speed, member.is_in_cycle) = *own;
                }
                let axes = [*x].into_iter().chain(*y).enumerate().map(|(axis, index)| {
                    let name = details.and_then(|own| own.names.get(axis)?.clone());
                    name.map_or(Key::Index(index), Key::Name)
                });
                let is_paced = options.is_some_and(|options| options.is_paced);
                let space = BlendSpace::new(axes.collect(), members, is_paced)?;
                let moves = details.map_or(&[][..], |own| &own.placed_by_ground_speed);
                Subject::Space(space.placed_again(moves))
            }
        };
        let axes = subject.axes(mixer.parameters.names());
        let is_finite = |point: &[f32; 2]| point.iter().all(|number| number.is_finite());
        let point = details.map(|own| own.point).filter(is_finite);
        let point = point.unwrap_or(point_of(axes, &mixer.parameters.values));
        let (passes, length) = (self.passes.unwrap_or(Clock::ENDLESS), self.length.max(Time::ZERO));
        let mut clock = Clock { passes, ping_pong: self.ping_pong, held: self.held, ..Clock::ONCE };
        clock.seek(self.position, Length::new(length));
        let (speed, remainder) =
            (Speed(self.speed.max(-i32::MAX)), self.remainder % Speed::UNIT as u32);
        (clock.playhead, clock.fresh) =
            (Playhead { speed, remainder, ..clock.playhead }, self.fresh);

        let mut source = Source::at(subject, clock, point, mixer.next_id);
        if source.length.time != length {
            source.clock.keep_phase(Length::new(length), source.length);
        }
        mixer.next_id += 1;
        let heard = self.heard.filter(|_| source.length.time == length);
        let mut source = Source {
            share: clamp_weight(self.share),
            root_velocity: velocity.filter(RootVelocity::is_sound),
            heard,
            drift: options.map_or(Time::ZERO, |options| options.drift),
            axes,
            shown: details.and_then(|own| own.shown).filter(is_finite),
            is_as_baked: details.is_some_and(|own| own.is_as_baked),
            coasts: details.is_some_and(|own| own.coasts),
            in_step: details.and_then(|own| own.in_step),
            ..source
        };
        source.loop_as_baked();
        Ok(source)
    }
}
