//! One layer of a player, and its crossfade.

use arrayvec::ArrayVec;

use super::{Subject, source::Source};
use crate::pose::{Decision, Mode, Op, Role, unit};
use crate::{Clip, Ease, Error, Mask, Time};

/// How long a crossfade takes, and its ease. A [`Time`] converts to a linear one.
#[derive(Clone, Copy, Debug)]
pub struct Fade {
    pub(super) duration: Time,
    pub(super) ease: Ease,
}

impl Fade {
    /// A fade whose weight follows `ease`, clamped to 0..=1.
    pub fn new(duration: Time, ease: Ease) -> Self {
        Self { duration, ease }
    }
}

impl From<Time> for Fade {
    fn from(duration: Time) -> Self {
        Self::new(duration, Ease::Linear)
    }
}

/// How a layer goes onto those below it. Give it to [`Player::add_layer`](crate::Player::add_layer).
///
/// What its clips do not animate, and what its mask leaves out, shows through from below.
#[derive(Clone, Debug)]
#[must_use]
pub struct Layer {
    pub(super) mode: Mode,
    pub(crate) mask: Option<Mask>,
    pub(super) weight: f32,
}

impl Layer {
    /// A layer that overrides local transforms.
    pub fn local() -> Self {
        Self { mode: Mode::Local, mask: None, weight: 1.0 }
    }

    /// A layer whose nodes face as they do in its clips, however the layers below turn their
    /// ancestors. Use it to aim. Translations and scales override as in a local layer.
    pub fn model_space() -> Self {
        Self { mode: Mode::Model, ..Self::local() }
    }

    /// A layer that adds clips baked as additive.
    pub fn additive() -> Self {
        Self { mode: Mode::Additive, ..Self::local() }
    }

    /// Moves only what `mask` covers.
    pub fn masked(self, mask: &Mask) -> Self {
        Self { mask: Some(mask.clone()), ..self }
    }

    /// Starts at `weight`, from 0 to 1, and not at 1.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight: unit(weight), ..self }
    }

    /// The role of its last op, where it counts for `weight` and may be the `lowest` that counts.
    #[inline(always)]
    fn role(&self, weight: f32, lowest: bool) -> Role<'_> {
        let whole = lowest && weight == 1.0 && self.mask.is_none() && self.mode == Mode::Local;
        Role {
            mode: if whole { Mode::Whole } else { self.mode },
            mask: self.mask.as_ref(),
            ends_layer: true,
        }
    }

    /// Refuses a clip of deltas on a layer of whole values, and the other way round.
    pub(crate) fn admit(&self, clip: &Clip) -> Result<(), Error> {
        let why = match (clip.is_additive(), self.mode == Mode::Additive) {
            (true, false) => "is additive; play it on a `Layer::additive()`",
            (false, true) => "is not additive, but its layer is; bake it as additive",
            _ => return Ok(()),
        };
        Err(Error::Invalid(format!("the clip {:?} {why}", clip.name())))
    }
}

/// Playbacks that may fade out at once. With one more, the new fade waits while the lightest goes.
const MOST_OUTGOING: usize = 4;

/// What plays on one layer. It has no heap, so fading and copying it allocate nothing.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Deck {
    pub layer: Layer,
    /// The weight of `current`. The rest goes to `outgoing` by their shares, or to the layer below.
    pub progress: f32,
    /// Unless this is set, `progress` is 1 and nothing is outgoing.
    pub fading: bool,
    pub current: Option<Source>,
    pub fade: Fade,
    pub faded_for: Time,
    pub outgoing: ArrayVec<Source, { MOST_OUTGOING + 1 }>,
}

impl Deck {
    pub fn new(layer: Layer) -> Self {
        let (fade, outgoing) = (Time::ZERO.into(), ArrayVec::new());
        Self {
            layer,
            fade,
            faded_for: Time::ZERO,
            progress: 1.0,
            fading: false,
            current: None,
            outgoing,
        }
    }

    /// Fades from the present blend, whose weights are kept, so an interruption shows no jump.
    pub fn fade_to(&mut self, next: Option<Source>, fade: Fade) {
        let progress = self.progress;
        self.outgoing.iter_mut().for_each(|source| source.share *= 1.0 - progress);
        self.outgoing.retain(|source| source.share > 0.0);
        if let Some(source) = std::mem::replace(&mut self.current, next)
            && progress > 0.0
        {
            // There is room, since a crowded fade makes no progress.
            self.outgoing.push(Source { share: progress, ..source });
        }
        (self.fade, self.faded_for, self.progress, self.fading) = (fade, Time::ZERO, 0.0, true);
        if fade.duration <= Time::ZERO {
            self.finish_fade();
        }
    }

    pub fn finish_fade(&mut self) {
        (self.faded_for, self.progress, self.fading) = (self.fade.duration, 1.0, false);
        self.outgoing.clear();
    }

    /// Whether it only loops, with nothing to report.
    #[inline(always)]
    pub fn glides(&self) -> bool {
        let Some(source) = &self.current else { return !self.fading };
        !self.fading && source.clock.glides() && !source.has_events()
    }

    /// Advances a deck that [`glides`](Self::glides).
    #[inline(always)]
    pub fn glide(&mut self, span: Time) {
        if let Some(source) = &mut self.current {
            source.clock.glide(span);
        }
    }

    /// Returns how much of `span` went by before the fade was over.
    pub fn advance_fade(&mut self, span: Time) -> Time {
        if span <= Time::ZERO {
            return span;
        }
        let usable = if self.outgoing.is_full() { self.drain_lightest(span) } else { span };
        if self.outgoing.is_full() {
            return span;
        }
        self.faded_for += usable;
        let even = self.faded_for.ticks() as f64 / self.fade.duration.ticks() as f64;
        self.progress = unit(self.fade.ease.apply(even as f32));
        span - (self.faded_for - self.fade.duration).clamp(Time::ZERO, span)
    }

    /// Gives the lightest share to the others at the fade's pace. Returns the time left over.
    #[cold]
    fn drain_lightest(&mut self, span: Time) -> Time {
        let shares = || self.outgoing.iter().map(|source| source.share);
        let total: f32 = shares().sum();
        let Some((lightest, share)) = shares().enumerate().min_by(|a, b| a.1.total_cmp(&b.1))
        else {
            return span;
        };
        let duration = self.fade.duration.ticks() as f32;
        let left = (share - span.ticks() as f32 / duration).max(0.0);
        self.outgoing
            .iter_mut()
            .for_each(|source| source.share *= (total - left) / (total - share));
        self.outgoing[lightest].share = left;
        self.outgoing.retain(|source| source.share > 0.0);
        (span - Time::from_ticks((share * duration) as i64)).max(Time::ZERO)
    }

    /// Calls `visit` with each clip that counts, from the oldest: its source, its own ticks and its
    /// weight in the layer.
    #[inline(always)]
    pub fn clips<'a>(&'a self, mut visit: impl FnMut(&'a Source, &'a Clip, i64, f32)) {
        let outgoing = if self.fading { &self.outgoing[..] } else { &[] };
        for index in 0..outgoing.len() + 1 {
            let (source, weight) = match (outgoing.get(index), &self.current) {
                (Some(source), _) => (source, source.share * (1.0 - self.progress)),
                (None, Some(source)) => (source, self.progress),
                (None, None) => return,
            };
            source.clips(|clip, ticks, share| {
                if weight * share > 0.0 {
                    visit(source, clip, ticks, weight * share);
                }
            });
        }
    }

    /// Appends this layer's ops.
    #[inline(always)]
    pub fn decide<'a>(&'a self, ops: &mut Decision<'_, 'a>) {
        let (layer, lowest) = (&self.layer, ops.is_empty());
        match &self.current {
            _ if layer.weight == 0.0 => {}
            Some(Source { subject: Subject::Clip(clip), clock, .. }) if !self.fading => {
                let (ticks, role) =
                    (clip.0.timing.shown_by(clock), layer.role(layer.weight, lowest));
                ops.push(Op { clip, ticks, share: 1.0, layer_weight: layer.weight, role });
            }
            // A blend space. Each of its mix counts and they fill the layer, so one pass will do.
            Some(source) if !self.fading => {
                let (role, mut left, mut total) =
                    (layer.role(layer.weight, lowest), source.mix.len(), 0.0);
                source.clips(
                    #[inline(always)]
                    |clip, ticks, weight| {
                        (left, total) = (left - 1, total + weight);
                        let (ticks, role) = (
                            clip.0.timing.shown(ticks, source.clock.held),
                            Role { ends_layer: left == 0, ..role },
                        );
                        ops.push(Op {
                            clip,
                            ticks,
                            share: weight / total,
                            layer_weight: layer.weight,
                            role,
                        });
                    },
                );
            }
            _ => ops.extend(|list| self.decide_fade(list, lowest)),
        }
    }

    #[inline(never)]
    fn decide_fade<'a>(&'a self, ops: &mut Vec<Op<'a>>, lowest: bool) {
        let (start, mut total) = (ops.len(), 0.0);
        self.clips(|source, clip, ticks, weight| {
            total += weight;
            ops.push(Op {
                share: weight / total,
                ..Op::whole(clip, clip.0.timing.shown(ticks, source.clock.held))
            });
        });
        // Weights that are meant to fill the layer may miss by a rounding.
        let weight = self.layer.weight * if total > 0.99999 { 1.0 } else { total };
        let (role, count) = (self.layer.role(weight, lowest), ops.len() - start);
        for (index, op) in ops[start..].iter_mut().enumerate() {
            (op.layer_weight, op.role) = (weight, Role { ends_layer: index + 1 == count, ..role });
        }
    }
}
