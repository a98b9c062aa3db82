//! What plays on one layer of a player.

use super::cover::{hiding_share, whole_if_near};
use super::crossfade::Crossfade;
use super::source::Source;
use super::timeline::Timeline;
use super::transition::Shift;
use super::windows::Windows;
use super::{ClipEvent, ClipEventKind, Fade, Layer, ending};
use crate::asset::Clip;
use crate::math::{clamp_weight, lerp};
use crate::time::Time;

/// What every step reads comes first, so as to touch few cache lines.
#[derive(Debug)]
#[repr(C)]
pub(super) struct LayerState {
    pub layer: Layer,
    /// The weight of `current`. The rest goes to what is fading out, or to the layer below.
    pub progress: f32,
    /// Unless this is set, `progress` is 1 and nothing is outgoing.
    pub fading: bool,
    /// Whether a machine added it, and not the game.
    pub is_machines: bool,
    /// It is kept after a fade, so that the next allocates nothing.
    pub crossfade: Option<Box<Crossfade>>,
    pub current: Option<Source>,
}

/// A fade as an advance found it.
#[derive(Clone, Copy)]
struct FadeStart {
    fade: Fade,
    /// It is below zero while a crowded fade waits.
    elapsed: Time,
}

impl FadeStart {
    fn progress_after(self, span: Time) -> f32 {
        self.fade.progress(self.elapsed + span)
    }
}

/// What lies over a layer.
#[derive(Clone, Copy)]
pub(super) struct Above<'a> {
    pub layers: &'a [LayerState],
    pub timeline: Option<&'a Timeline>,
}

impl Above<'_> {
    /// How much of `clip`, on the `lower` layer, will show through after the span that `at` gives.
    pub fn lets_through(self, clip: &Clip, lower: &Layer, at: &dyn Fn() -> Time) -> f32 {
        let mut shown = 1.0 - self.timeline.map_or(0.0, Timeline::weight);
        for state in self.layers {
            let weighted = state.weighted(if state.fading { at() } else { Time::ZERO });
            let hidden = |(own, weight)| weight * hiding_share(own, &state.layer, clip, lower);
            shown *= 1.0 - whole_if_near(state.layer.weight * weighted.map(hidden).sum::<f32>());
        }
        shown
    }
}

impl LayerState {
    pub fn new(layer: Layer) -> Self {
        Self {
            layer,
            progress: 1.0,
            fading: false,
            is_machines: false,
            crossfade: None,
            current: None,
        }
    }

    /// Whether nothing plays on it or fades out of it.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.current.is_none() && !self.fading
    }

    /// The fade that is under way.
    #[inline(always)]
    pub fn crossfade(&self) -> Option<&Crossfade> {
        self.crossfade.as_deref().filter(|_| self.fading)
    }

    #[inline(always)]
    pub fn outgoing(&self) -> &[Source] {
        self.crossfade().map_or(&[], |crossfade| &crossfade.outgoing)
    }

    pub fn sources_mut(&mut self) -> impl Iterator<Item = &mut Source> {
        let crossfade = self.crossfade.as_deref_mut().filter(|_| self.fading);
        crossfade.into_iter().flat_map(|crossfade| &mut crossfade.outgoing).chain(&mut self.current)
    }

    /// Each source from the oldest, with the weight in the layer that it will have after `span`.
    #[inline(always)]
    pub fn weighted(&self, span: Time) -> impl Iterator<Item = (&Source, f32)> {
        let weights = self.crossfade().map(|crossfade| crossfade.after(span));
        let (progress, shares) =
            weights.map_or((1.0, Default::default()), |own| (own.progress, own.shares));
        let outgoing = self.outgoing().iter().zip(shares);
        let outgoing = outgoing.map(move |(source, share)| (source, share * (1.0 - progress)));
        outgoing.chain(self.current.iter().map(move |source| (source, progress)))
    }

    /// Fades from the present blend, whose weights are kept, so an interruption shows no jump.
    pub fn fade_to(&mut self, next: Option<Source>, fade: Fade) {
        let previous = std::mem::replace(&mut self.current, next);
        if fade.duration <= Time::ZERO {
            return self.finish_fade();
        }
        let progress = self.progress;
        let crossfade = self.crossfade.get_or_insert_default();
        crossfade.outgoing.iter_mut().for_each(|source| source.share *= 1.0 - progress);
        crossfade.outgoing.retain(|source| source.share > 0.0);
        if let Some(source) = previous.filter(|_| progress > 0.0) {
            // There is room, since a crowded fade makes no progress.
            crossfade.outgoing.push(Source { share: progress, ..source });
        }
        crossfade.fade = fade;
        crossfade.elapsed = Time::ZERO;
        self.progress = 0.0;
        self.fading = true;
    }

    fn finish_fade(&mut self) {
        if std::mem::take(&mut self.fading) {
            self.crossfade.iter_mut().for_each(|crossfade| crossfade.outgoing.clear());
        }
        self.progress = 1.0;
        if let Some(source) = &mut self.current {
            source.in_step = None;
        }
    }

    /// Advances its fade and its clocks, and reports their events as those of layer `number`. Each has the
    /// weight of its own moment.
    #[inline(always)]
    pub fn advance(
        &mut self,
        number: usize,
        span: Time,
        above: Above,
        windows: &mut Windows,
        emit: &mut dyn FnMut(ClipEvent),
    ) {
        let fade = if self.fading { self.advance_fade(number, span, above, emit) } else { None };
        let Some(source) = &mut self.current else { return };
        source.note_shown();
        let clock = source.clock;
        let Some(moved) = ending::advance(&mut source.clock, span, source.length) else { return };
        if source.may_report(moved) {
            let (id, layer) = (source.id, &self.layer);
            source.sweep(clock, moved, number, &mut |mut event, at| {
                let progress = fade.map_or(1.0, |fade| fade.progress_after(at()));
                event.weight *=
                    progress * layer.weight * above.lets_through(&event.clip, layer, at);
                windows.pair(event, id, clock, emit);
            });
        }
    }

    /// Gives the fade as it stood before.
    #[inline]
    fn advance_fade(
        &mut self,
        number: usize,
        span: Time,
        above: Above,
        emit: &mut dyn FnMut(ClipEvent),
    ) -> Option<FadeStart> {
        let (crossfade, layer) = (self.crossfade.as_mut()?, &self.layer);
        let wait = crossfade.wait();
        let start = FadeStart { fade: crossfade.fade, elapsed: crossfade.elapsed - wait };
        let lived = span.min(crossfade.time_left());
        let weights = crossfade.after(span.max(Time::ZERO));
        if span > Time::ZERO {
            self.progress = weights.progress;
            crossfade.elapsed = crossfade.elapsed_after(span);
        }
        for (source, share) in crossfade.outgoing.iter_mut().zip(weights.shares) {
            let clock = source.clock;
            let before = std::mem::replace(&mut source.share, share);
            let moved = source.clock.advance(if share > 0.0 { lived } else { wait }, source.length);
            let Some(moved) = moved.filter(|&moved| source.may_report(moved)) else { continue };
            // What was interrupted can still be heard to step, but opens nothing and does not finish.
            source.sweep(clock, moved, number, &mut |mut event, at| {
                if event.kind == ClipEventKind::Point {
                    // Shares change evenly while a crowded fade waits.
                    let waited = (at().as_secs() / wait.min(span).as_secs()) as f32;
                    let share = lerp(before, share, clamp_weight(waited));
                    let weight = share * (1.0 - start.progress_after(at())) * layer.weight;
                    event.weight *= weight * above.lets_through(&event.clip, layer, at);
                    emit(event);
                }
            });
        }
        if crossfade.outgoing.is_full() {
            crossfade.outgoing.retain(|source| source.share > 0.0);
        }
        if crossfade.elapsed >= crossfade.fade.duration {
            self.finish_fade();
        }
        Some(start)
    }

    /// Calls `visit` with each clip that counts, from the oldest: its source, its own ticks and its
    /// weight in the layer.
    #[inline(always)]
    pub fn clips<'a>(
        &'a self,
        shift: Option<Shift>,
        mut visit: impl FnMut(&'a Source, &'a Clip, i64, f32),
    ) {
        let outgoing = self.outgoing();
        let progress = match (shift, self.crossfade()) {
            (Some(Shift { span, .. }), Some(crossfade)) if !crossfade.outgoing.is_full() => {
                crossfade.fade.progress(crossfade.elapsed + span)
            }
            _ => self.progress,
        };
        for index in 0..outgoing.len() + 1 {
            let (source, weight) = match (outgoing.get(index), &self.current) {
                (Some(source), _) => (source, source.share * (1.0 - progress)),
                (None, Some(source)) => (source, progress),
                (None, None) => return,
            };
            source.clips(
                shift.map_or(source.clock, |shift| shift.clock(source.clock, source.length)),
                #[inline(always)]
                |clip, ticks, share| {
                    if weight * share > 0.0 {
                        visit(source, clip, ticks, weight * share);
                    }
                },
            );
        }
    }
}

impl Clone for LayerState {
    fn clone(&self) -> Self {
        let (layer, crossfade, current) =
            (self.layer.clone(), self.crossfade.clone(), self.current.clone());
        Self { layer, crossfade, current, ..*self }
    }

    /// Keeps the memory of its crossfade, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        match (&mut self.crossfade, &other.crossfade) {
            (Some(own), Some(theirs)) if other.fading => own.clone_from(theirs),
            (Some(own), _) if self.fading => own.outgoing.clear(),
            (Some(_), _) => {}
            (own, theirs) => own.clone_from(theirs),
        }
        self.layer.clone_from(&other.layer);
        self.current.clone_from(&other.current);
        self.progress = other.progress;
        self.fading = other.fading;
        self.is_machines = other.is_machines;
    }
}
