//! The state of a player that does more than play one clip.

use std::ops::RangeInclusive;

use super::layer::Deck;
use super::source::Source;
use super::{ClipEvent, ClipEventKind, Fade, Layer, Playback, Player};
use crate::asset::Stride;
use crate::pose::{Decision, Mode};
use crate::time::Clock;
use crate::{Error, Rig, Time};

#[derive(Debug)]
#[repr(C)]
pub(super) struct Mixer {
    pub rig: Rig,
    pub paused: bool,
    pub next_id: u32,
    pub upper: Vec<Deck>,
    pub windows: Vec<Window>,
    pub base: Deck,
    pub parameters: [f32; Player::PARAMETERS],
}

/// A window that has begun and not yet ended.
#[derive(Clone, Debug)]
pub(super) struct Window {
    /// The event that will close it.
    pub end: ClipEvent,
    pub source: u32,
    /// The positions of its clip at which it stays open.
    pub span: RangeInclusive<Time>,
}

impl Window {
    /// The window that `end` will close, if its marker is one, on a source with this id and clock.
    pub fn new(end: ClipEvent, source: u32, clock: &Clock) -> Option<Self> {
        let (marker, length) = (end.marker()?, end.clip.length());
        let [a, b] =
            [marker.time(), marker.end()?].map(|at| clock.unfold(end.pass, at.ticks(), length));
        Some(Self { end, source, span: a.min(b)..=a.max(b) })
    }
}

impl Mixer {
    pub fn new(rig: &Rig) -> Self {
        Self {
            rig: rig.clone(),
            paused: false,
            next_id: 1,
            upper: Vec::new(),
            windows: Vec::new(),
            parameters: [0.0; Player::PARAMETERS],
            base: Deck::new(Layer::local()),
        }
    }

    #[inline(always)]
    pub fn deck(&self, layer: usize) -> Option<&Deck> {
        layer.checked_sub(1).map_or(Some(&self.base), |above| self.upper.get(above))
    }

    pub fn decks(&self) -> impl Iterator<Item = &Deck> {
        [&self.base].into_iter().chain(&self.upper)
    }

    pub fn decks_mut(&mut self) -> impl Iterator<Item = &mut Deck> {
        [&mut self.base].into_iter().chain(&mut self.upper)
    }

    pub fn sources_mut(&mut self) -> impl Iterator<Item = &mut Source> {
        self.decks_mut().flat_map(|deck| deck.outgoing.iter_mut().chain(&mut deck.current))
    }

    /// Fades `layer` to `playback`, or to nothing.
    pub fn fade(
        &mut self,
        layer: usize,
        playback: Option<&Playback>,
        fade: Fade,
    ) -> Result<(), Error> {
        let next = playback.map(|playback| Source::new(playback, &self.parameters, self.next_id));
        self.next_id = self.next_id.wrapping_add(1);
        let missing =
            || Error::Invalid(format!("there is no layer {layer}; add it with `add_layer`"));
        let deck = self.decks_mut().nth(layer).ok_or_else(missing)?;
        if let Some(clip) = playback.map(|playback| playback.subject.clip()) {
            // The base layer has no kind of its own, so that an additive clip can be looked at alone.
            if layer == 0 && fade.duration <= Time::ZERO {
                deck.layer.mode = if clip.is_additive() { Mode::Additive } else { Mode::Local };
            }
            deck.layer.admit(clip)?;
        }
        deck.fade_to(next, fade);
        Ok(())
    }

    pub fn set_parameter(&mut self, index: usize, value: f32) {
        self.parameters[index] = value;
        let parameters = self.parameters;
        self.sources_mut().for_each(|source| source.steer(&parameters));
    }

    /// Advances by `span` if every layer only loops with nothing to report, and tells whether it did.
    #[inline(always)]
    pub fn glide(&mut self, span: Time) -> bool {
        if self.paused || !self.windows.is_empty() || !self.base.glides() {
            return false;
        }
        // Plain loops, since the compiler leaves adapters out of line here, at a measured cost.
        for deck in &self.upper {
            if !deck.glides() {
                return false;
            }
        }
        self.base.glide(span);
        for deck in &mut self.upper {
            deck.glide(span);
        }
        true
    }

    /// Returns the root motion of the base layer, if `travels`.
    #[inline]
    pub fn advance(
        &mut self,
        span: Time,
        travels: bool,
        emit: &mut dyn FnMut(ClipEvent),
    ) -> Stride {
        let mut stride = Stride::default();
        self.close_left_windows(emit);
        if !self.paused {
            advance_deck(
                &mut self.base,
                0,
                span,
                travels.then_some(&mut stride),
                &mut self.windows,
                emit,
            );
            for (below, deck) in self.upper.iter_mut().enumerate() {
                advance_deck(deck, below + 1, span, None, &mut self.windows, emit);
            }
            self.close_left_windows(emit);
        }
        stride
    }

    /// Closes the windows that play has left without crossing an end: by a seek or an interruption.
    #[inline(always)]
    fn close_left_windows(&mut self, emit: &mut dyn FnMut(ClipEvent)) {
        if !self.windows.is_empty() {
            self.check_windows(emit);
        }
    }

    fn check_windows(&mut self, emit: &mut dyn FnMut(ClipEvent)) {
        let (base, upper) = (&self.base, &self.upper);
        let left = |window: &mut Window| {
            let deck = window.end.layer.checked_sub(1).map_or(base, |above| &upper[above]);
            let source = deck.current.as_ref().filter(|source| source.id == window.source);
            !source.map(Source::voice).is_some_and(|(clip, position, _)| {
                *clip == window.end.clip && window.span.contains(&position)
            })
        };
        self.windows.extract_if(.., left).for_each(|window| emit(window.end));
    }

    #[inline(always)]
    pub fn decide<'a>(&'a self, ops: &mut Decision<'_, 'a>) {
        self.base.decide(ops);
        for deck in &self.upper {
            deck.decide(ops);
        }
    }
}

#[inline(always)]
fn advance_deck(
    deck: &mut Deck,
    layer: usize,
    span: Time,
    mut stride: Option<&mut Stride>,
    windows: &mut Vec<Window>,
    emit: &mut dyn FnMut(ClipEvent),
) {
    if deck.fading {
        let lived = deck.advance_fade(span);
        // What was interrupted can still be heard to step, but opens nothing and does not finish.
        let points = &mut |event: ClipEvent| {
            if event.kind == ClipEventKind::Point {
                emit(event);
            }
        };
        for source in &mut deck.outgoing {
            let weight = source.share * (1.0 - deck.progress) * deck.layer.weight;
            advance_source(source, lived, (layer, weight), stride.as_deref_mut(), points);
        }
        if deck.faded_for >= deck.fade.duration {
            deck.finish_fade();
        }
    }
    if let Some(source) = &mut deck.current {
        let (id, clock, weight) = (source.id, source.clock, deck.progress * deck.layer.weight);
        let paired = &mut |event| pair(event, id, clock, windows, emit);
        advance_source(source, span, (layer, weight), stride, paired);
    }
}

#[inline(always)]
fn advance_source(
    source: &mut Source,
    span: Time,
    (layer, weight): (usize, f32),
    stride: Option<&mut Stride>,
    emit: &mut dyn FnMut(ClipEvent),
) {
    let Some(moved) = source.clock.advance(span, source.length) else { return };
    if moved.finished || source.has_events() {
        source.sweep(moved, layer, weight, emit);
    }
    if let Some(stride) = stride {
        *stride = stride.plus(source.travel(moved), weight.into());
    }
}

/// Passes `event` on so that each window that begins ends once, and no other ends.
fn pair(
    event: ClipEvent,
    source: u32,
    clock: Clock,
    windows: &mut Vec<Window>,
    emit: &mut dyn FnMut(ClipEvent),
) {
    if event.marker().is_none_or(|marker| marker.end().is_none()) {
        return emit(event);
    }
    let is_this = |window: &Window| window.source == source && window.end.marker == event.marker;
    let open = windows.iter().position(is_this).map(|index| windows.remove(index));
    match open {
        Some(_) if event.kind == ClipEventKind::End => return emit(event),
        None if event.kind == ClipEventKind::End => return,
        Some(earlier) => emit(earlier.end),
        None => {}
    }
    let end = ClipEvent { kind: ClipEventKind::End, ..event.clone() };
    windows.extend(Window::new(end, source, &clock));
    emit(event);
}

impl Clone for Mixer {
    fn clone(&self) -> Self {
        let mut clone = Self::new(&self.rig);
        clone.clone_from(self);
        clone
    }

    /// Keeps its lists' room, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        let Self { rig, paused, next_id, upper, windows, parameters, base } = other;
        (self.paused, self.next_id, self.parameters) = (*paused, *next_id, *parameters);
        self.rig.clone_from(rig);
        self.base.clone_from(base);
        self.upper.clone_from(upper);
        self.windows.clone_from(windows);
    }
}
