//! Reads animations as clips of curves.

use std::collections::BTreeSet;
use std::sync::Arc;

use animbake::Time;
use serde_json::Value;

use super::accessors::{Accessors, Integers, Role};
use super::document::{Animation, Channel, ChannelTarget, Document, item};
use super::extras;
use super::pointers::Pointers;
use crate::Error;
use crate::error::refuse;
use crate::import::{Clip, Curve, Interpolation, Part, Remarks, Scene, Target};

pub struct Reader<'a, 'b> {
    /// Each glTF node's place in the scene.
    pub places: &'a [usize],
    pub accessors: Accessors<'a, 'b>,
    pub pointers: Pointers,
    pub scene: Scene,
    pub remarks: &'a mut Remarks,
}

/// What a channel drives.
#[derive(Clone, Copy)]
enum Aim<'a> {
    Part(usize, Part),
    Weights(usize),
    OneWeight(usize, usize),
    Named(&'a str),
}

impl Reader<'_, '_> {
    pub fn read_all(&mut self, document: &Document) -> Result<(), Error> {
        for (index, animation) in document.animations.iter().enumerate() {
            let clip = self.clip(animation, &format!("animations[{index}]"))?;
            self.scene.clips.push(clip);
        }
        Ok(())
    }

    fn clip(&mut self, animation: &Animation, place: &str) -> Result<Clip, Error> {
        let mut curves = Vec::with_capacity(animation.channels.len());
        let mut skipped = Vec::new();
        for (index, channel) in animation.channels.iter().enumerate() {
            let here = |error: Error| error.within(format_args!("{place}.channels[{index}]"));
            match self.aim(&channel.target).map_err(here)? {
                Some(aim) => self.channel(animation, channel, aim, &mut curves).map_err(here)?,
                None => skipped.push(&channel.target),
            }
        }
        let first_key = curves.iter().map(|curve| curve.times[0]).min().unwrap_or_default();
        let last_keys = curves.iter().filter_map(|curve| curve.times.last().copied());
        let duration = last_keys.fold(Time::ZERO, Time::max);
        curves.reverse();
        curves.sort_by_key(|curve| curve.target);
        let mut have_rivals = false;
        curves.dedup_by(|earlier, last| {
            let is_rival = earlier.target == last.target;
            have_rivals |=
                is_rival && (earlier.times != last.times || earlier.numbers != last.numbers);
            is_rival
        });

        let mut note = |text: &str| self.remarks.notes.push(format!("{place}: {text}"));
        if animation.samplers.iter().any(|sampler| sampler.interpolation.is_number()) {
            note("an interpolation is a number, not a name, so it is taken as LINEAR");
        }
        if skipped.iter().any(|target| !target.is_extended()) {
            note("a channel has no node, so it is ignored, as glTF says");
        }
        let mut warn = |text: &str| self.remarks.warnings.push(format!("{place}: {text}"));
        if have_rivals {
            warn("several channels drive one target; the last is used");
        }
        let unread = unread_extensions(animation, &skipped);
        if !unread.is_empty() {
            warn(&format!("what it animates by {unread:?} is left out; use KHR_animation_pointer"));
        }
        let marks = extras::marks(&animation.extras, first_key.min(Time::ZERO)..=duration, warn);
        let name = animation.name.clone();
        Ok(Clip { name, curves, first_key, duration, marks, ..Clip::default() })
    }

    fn channel(
        &mut self,
        animation: &Animation,
        channel: &Channel,
        aim: Aim,
        curves: &mut Vec<Curve>,
    ) -> Result<(), Error> {
        let sampler = item(&animation.samplers, "samplers", channel.sampler)?;
        let mut interpolation = interpolation(&sampler.interpolation)?;
        let elements_a_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let (role, known_width) = match aim {
            Aim::Part(_, Part::Rotation) if elements_a_key == 3 => (Role::RotationSpline, Some(4)),
            Aim::Part(_, Part::Rotation) => (Role::Rotations, Some(4)),
            Aim::Part(..) => (Role::Vectors, Some(3)),
            Aim::Weights(node) => {
                (Role::Weights, Some(self.scene.nodes[node].morph_rest.len()).filter(|&n| n > 0))
            }
            Aim::OneWeight(..) => (Role::Weights, Some(1)),
            Aim::Named(_) => (Role::Anything, None),
        };
        let times = self.accessors.times(sampler.input)?;
        let by_pointer =
            channel.target.extensions.as_ref().is_some_and(|all| all.pointer.is_some());
        let integers = if by_pointer { Integers::AsMarked } else { Integers::Normalised };
        let mut numbers = self.accessors.numbers(sampler.output, role, integers)?;
        if times.is_empty() && numbers.is_empty() {
            return Ok(());
        }
        let elements = times.len() * elements_a_key;
        let stride = known_width.unwrap_or(numbers.len() / elements.max(1)).max(1);
        if numbers.len() != elements * stride {
            refuse!(
                "the counts of samplers[{}] are unequal: {} keys need {} numbers, and the output \
                 has {}; export the file again",
                channel.sampler,
                times.len(),
                elements * stride,
                numbers.len()
            );
        }
        // Any number of channels may share one long accessor.
        if Arc::strong_count(&numbers) > 2 {
            self.accessors.charge(&numbers)?;
        }
        if matches!(aim, Aim::Named(pointer) if self.scene.properties.is_boolean(pointer)) {
            let values = numbers.chunks(stride).skip(elements_a_key / 2).step_by(elements_a_key);
            numbers = Arc::new(values.flatten().map(|&value| f32::from(value != 0.0)).collect());
            interpolation = Interpolation::Step;
        }
        let first_key =
            &numbers[usize::from(interpolation == Interpolation::Cubic) * stride..][..stride];
        let mut add = |target, offset| {
            let (times, numbers) = (times.clone(), numbers.clone());
            let curve =
                Curve { target, interpolation, times, numbers, stride, offset, moves: true };
            curves.push(Curve { moves: !curve.is_constant(), ..curve });
        };
        match aim {
            Aim::Part(node, part) => add(Target::Node { node, part }, 0),
            Aim::OneWeight(node, morph) => add(Target::Weight { node, morph }, 0),
            Aim::Weights(node) => {
                // A file of clips alone may have lost its meshes.
                if known_width.is_none() {
                    let node = &mut self.scene.nodes[node];
                    node.morph_names = (0..stride).map(|morph| format!("morph{morph}")).collect();
                    node.morph_rest = vec![0.0; stride];
                }
                (0..stride).for_each(|morph| add(Target::Weight { node, morph }, morph));
            }
            Aim::Named(pointer) => {
                let track = self.pointers.track(&mut self.scene, pointer, first_key)?;
                (0..stride)
                    .for_each(|component| add(Target::Named { track, component }, component));
            }
        }
        Ok(())
    }

    /// `None` for a channel that the specification says to ignore.
    fn aim<'t>(&self, target: &'t ChannelTarget) -> Result<Option<Aim<'t>>, Error> {
        let pointer = target.extensions.as_ref().and_then(|all| all.pointer.as_ref());
        if let Some(pointer) = pointer.map(|extension| extension.pointer.as_str()) {
            let to_node = pointer.strip_prefix("/nodes/").and_then(|rest| rest.split_once('/'));
            let aim = match to_node.map(|(node, property)| (node.parse(), property)) {
                Some((Ok(node), property)) => self.on_node(node, property)?,
                _ => None,
            };
            return Ok(aim.or(Some(Aim::Named(pointer))));
        }
        let Some(node) = target.node else { return Ok(None) };
        match self.on_node(node, &target.path)? {
            None if !target.is_extended() => refuse!(
                "its path is {:?}; use translation, rotation, scale or weights",
                target.path
            ),
            aim => Ok(aim),
        }
    }

    fn on_node(&self, node: usize, property: &str) -> Result<Option<Aim<'static>>, Error> {
        let node = *item(self.places, "nodes", node)?;
        Ok(match property {
            "translation" => Some(Aim::Part(node, Part::Translation)),
            "rotation" => Some(Aim::Part(node, Part::Rotation)),
            "scale" => Some(Aim::Part(node, Part::Scale)),
            "weights" => Some(Aim::Weights(node)),
            _ => match property.strip_prefix("weights/").and_then(|morph| morph.parse().ok()) {
                Some(morph) => {
                    item(&self.scene.nodes[node].morph_rest, "weights", morph)?;
                    Some(Aim::OneWeight(node, morph))
                }
                None => None,
            },
        })
    }
}

/// The extensions that have channels of their own, or that aim the `skipped` channels.
fn unread_extensions<'a>(
    animation: &'a Animation,
    skipped: &[&'a ChannelTarget],
) -> BTreeSet<&'a str> {
    let own = animation.extensions.as_object().into_iter().flatten();
    let with_channels = own.filter(|(_, extension)| extension["channels"].is_array());
    let aiming = skipped.iter().flat_map(|target| &target.extensions).flat_map(|all| &all.others);
    with_channels.chain(aiming).map(|(name, _)| &**name).collect()
}

fn interpolation(written: &Value) -> Result<Interpolation, Error> {
    Ok(match written.as_str().map(str::to_uppercase).as_deref() {
        Some("STEP") => Interpolation::Step,
        Some("LINEAR") => Interpolation::Linear,
        Some("CUBICSPLINE") => Interpolation::Cubic,
        None if written.is_null() || written.is_number() => Interpolation::Linear,
        _ => refuse!("its interpolation is not STEP, LINEAR or CUBICSPLINE; use one"),
    })
}
