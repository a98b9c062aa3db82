//! Reads takes as clips. ufbx evaluates layers, pivots and Euler angles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use animbake::Time;

use super::channels::{Channel, Channels};
use super::knots;
use super::sampling::{Key, Sampler};
use super::span::Span;
use crate::error::refuse;
use crate::import::{Clip, Curve, Fps, Interpolation, Part, Target, limits, memory};
use crate::{Error, ErrorKind};

/// A time, and a rotation at most.
const BYTES_A_KEY: u64 = 24;

pub fn read(file: &ufbx::Scene, channels: &Channels) -> Result<Vec<Clip>, Error> {
    limits::check("clips", file.anim_stacks.len() as u64, limits::CLIPS, "split the file")?;
    // Curves are sampled at the frames that their animator saw, and no fewer than 24 a second.
    let own_rate = Some(file.settings.frames_per_second).filter(|r| (1.0..=240.0).contains(r));
    let rate = own_rate.map_or(30.0, |own| own * (23.9 / own).ceil());
    let mut reader = Reader { file, channels, rate, times: BTreeSet::new(), tracks: 0, keys: 0 };
    let in_take = |take: &ufbx::AnimStack, error: Error| {
        error.within(format_args!("take {:?}", &*take.element.name))
    };
    for take in &file.anim_stacks {
        reader.check_size(take).map_err(|error| in_take(take, error))?;
    }
    memory::check("its keys", reader.keys * BYTES_A_KEY, "split the file")?;
    reader.keys = 0;
    let clip = |take| reader.clip(take).map_err(|error| in_take(take, error));
    (&file.anim_stacks).into_iter().map(clip).collect()
}

struct Reader<'a> {
    file: &'a ufbx::Scene,
    channels: &'a Channels<'a>,
    rate: f64,
    /// Curves with equal times share them, which saves memory and searches.
    times: BTreeSet<Arc<Vec<Time>>>,
    /// How many have been counted, over all takes.
    tracks: u64,
    keys: u64,
}

impl<'a> Reader<'a> {
    /// Refuses a file that is too large before any of its keys are worked out.
    fn check_size(&mut self, take: &'a ufbx::AnimStack) -> Result<(), Error> {
        let Some((span, _)) = Span::of(take)? else { return Ok(()) };
        for channel in self.channels.of(take) {
            self.tracks += 1;
            limits::check_clip_tracks(self.tracks)?;
            self.count(knots::count(&channel.drivers, span, self.rate))?;
        }
        Ok(())
    }

    fn count(&mut self, keys: u64) -> Result<(), Error> {
        limits::check("frames", keys, limits::FRAMES, "split the clip")?;
        self.keys += keys;
        limits::check("keys", self.keys, limits::MADE_KEYS, "split the file")
    }

    fn clip(&mut self, take: &'a ufbx::AnimStack) -> Result<Clip, Error> {
        let name = take.element.name.to_string();
        let Some((span, first_key)) = Span::of(take)? else {
            return Ok(Clip { name, ..Clip::default() });
        };
        let unmuted = self.without_muted_layers(take)?;
        let anim = unmuted.as_deref().unwrap_or(&take.anim);
        let mut curves = BTreeMap::new();
        for Channel { targets, drivers, source, tolerance } in self.channels.of(take) {
            let is_rotation = matches!(targets[0], Target::Node { part: Part::Rotation, .. });
            let evaluate = &|time| source.evaluate(anim, time);
            let sampler = Sampler {
                drivers: &drivers,
                evaluate,
                is_rotation,
                tolerance,
                span,
                rate: self.rate,
            };
            let keys = sampler.keys();
            self.count(keys.len() as u64)?;
            for (first, target) in targets.into_iter().enumerate() {
                curves.insert(target, self.curve(target, first, &keys, span)?);
            }
        }
        let curves = curves.into_values().collect();
        let fps = Fps::new(self.file.settings.frames_per_second);
        Ok(Clip { name, curves, first_key, duration: span.time(span.end), fps, ..Clip::default() })
    }

    /// `None` if no layer is muted. ufbx itself would play them all.
    fn without_muted_layers(
        &self,
        take: &ufbx::AnimStack,
    ) -> Result<Option<ufbx::AnimRoot>, Error> {
        let plays = |layer: &&ufbx::AnimLayer| {
            ufbx::find_prop(&layer.element.props, "Mute").is_none_or(|mute| mute.value_int == 0)
        };
        let playing = (&take.layers).into_iter().filter(plays);
        let ids: Vec<u32> = playing.map(|layer| layer.element.typed_id).collect();
        if ids.len() == take.layers.len() {
            return Ok(None);
        }
        let options = ufbx::AnimOpts { layer_ids: ids.into(), ..ufbx::AnimOpts::default() };
        let anim = ufbx::create_anim(self.file, options);
        anim.map(Some).map_err(|cause| Error::new(ErrorKind::Input, &*cause.description))
    }

    /// The curve of the keys' components from number `first`.
    fn curve(
        &mut self,
        target: Target,
        first: usize,
        mut keys: &[Key],
        span: Span,
    ) -> Result<Curve, Error> {
        if let Some(key) = keys.iter().find(|key| !key.value.is_finite()) {
            refuse!("a key at {} s is not finite; mend it, and export the file again", key.time);
        }
        if keys.iter().all(|key| key.value == keys[0].value) {
            keys = &keys[..1];
        }
        let time = |key: &Key| span.time(key.time) + Time::from_ticks(key.is_late.into());
        let mut times: Vec<Time> = keys.iter().map(time).collect();
        times.sort();
        let times = Arc::new(times);
        let times = self.times.get(&times).cloned().unwrap_or(times);
        self.times.insert(times.clone());

        let numbers =
            |key: &Key| key.value.to_array().into_iter().skip(first).take(target.components());
        let mut curve = Curve::linear(target, times, keys.iter().flat_map(numbers).collect());
        let holds =
            |pair: &[Key]| pair[0].time == pair[1].time || numbers(&pair[0]).eq(numbers(&pair[1]));
        if keys.windows(2).all(holds) {
            curve.interpolation = Interpolation::Step;
        }
        Ok(curve)
    }
}
