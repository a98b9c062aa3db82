//! Checks a graph's layers, masks and weights, and puts them in their stored form.

use animbake::stored_graph::{self as stored, ParameterKind};

use super::forms::{Form, Named, Seconds, Share, Word};
use super::scope::Scope;
use super::written;
use crate::Error;

/// How long a fade takes where a file does not say.
pub const USUAL_FADE: Seconds = Seconds(0.2);

/// `is_additive` tells whether the clips that play on it are.
pub fn layer(
    scope: &Scope,
    name: &Word,
    layer: &written::Layer,
    is_additive: bool,
) -> Result<stored::Layer, Error> {
    let stored = stored::Layer {
        name: name.value.clone(),
        mode: match layer.mode {
            Some(written::Mode::Additive) => stored::Mode::Additive,
            Some(written::Mode::ModelSpace) => stored::Mode::ModelSpace,
            None if is_additive => stored::Mode::Additive,
            Some(written::Mode::Local) | None => stored::Mode::Local,
        },
        mask: layer.mask.as_ref().map(|own| mask(scope, own)).transpose()?,
        weight: weight(scope, layer.weight.as_ref(), 1.0)?,
    };
    match stored::check_layer(&scope.rig, &stored) {
        Ok(()) => Ok(stored),
        Err(cause) => {
            Err(scope.error(name, format_args!("in the layer {:?}, {cause}", name.value)))
        }
    }
}

pub fn mask(scope: &Scope, mask: &written::AnyMask) -> Result<stored::Mask, Error> {
    let table = match &mask.value {
        Form::Long(table) => table,
        Form::Short(root) => {
            let root = Some(scope.node(&mask.word(root))?);
            return Ok(stored::Mask {
                root,
                falloff: 0,
                subtrees: Vec::new(),
                nodes: Vec::new(),
                tracks: Vec::new(),
            });
        }
    };
    let track = |(name, share): &(Word, Share)| {
        let known = || scope.rig.tracks().map(|(name, _)| name);
        match known().any(|own| own == name.value) {
            true => Ok((name.value.clone(), share.get())),
            false => Err(scope.error(name, super::scope::unknown("track", name, known()))),
        }
    };
    Ok(stored::Mask {
        root: table.root.as_ref().map(|root| scope.node(root)).transpose()?,
        falloff: table.falloff,
        subtrees: by_node(scope, &table.subtrees, Share::get)?,
        nodes: by_node(scope, &table.nodes, Share::get)?,
        tracks: table.tracks.0.iter().map(track).collect::<Result<_, _>>()?,
    })
}

pub fn by_node<T: Copy>(
    scope: &Scope,
    table: &Named<T>,
    number: fn(T) -> f32,
) -> Result<Vec<(String, f32)>, Error> {
    table.0.iter().map(|(node, value)| Ok((scope.node(node)?, number(*value)))).collect()
}

/// It is `usual` if none is written.
pub fn weight(
    scope: &Scope,
    written: Option<&written::AnyWeight>,
    usual: f32,
) -> Result<stored::Weight, Error> {
    let mut weight = stored::Weight {
        value: 1.0,
        number: None,
        flag: None,
        states: Vec::new(),
        except: Vec::new(),
        fade: USUAL_FADE.ticks(),
    };
    let Some(written) = written else { return Ok(stored::Weight { value: usual, ..weight }) };
    match &written.value {
        Form::Short(Form::Short(share)) => weight.value = share.get(),
        Form::Short(Form::Long(name)) => follow(scope, &written.word(name), &mut weight)?,
        Form::Long(table) => {
            table.by.0.iter().try_for_each(|name| follow(scope, name, &mut weight))?;
            weight.value = table.value.map_or(1.0, Share::get);
            weight.states.extend(scope.states(&table.states)?.into_iter().map(String::from));
            weight.except.extend(scope.states(&table.except)?.into_iter().map(String::from));
            weight.fade = table.fade.unwrap_or(USUAL_FADE).ticks();
        }
    }
    Ok(weight)
}

fn follow(scope: &Scope, name: &Word, weight: &mut stored::Weight) -> Result<(), Error> {
    let slot = match scope.parameter(name).map_err(|why| scope.error(name, why))? {
        ParameterKind::Number { .. } => Some(&mut weight.number),
        ParameterKind::Flag { .. } => Some(&mut weight.flag),
        ParameterKind::Trigger => None,
    };
    let cause = "a weight can follow one number and one flag, and no trigger";
    let slot = slot.filter(|own| own.is_none()).ok_or_else(|| scope.error(name, cause))?;
    *slot = Some(name.value.clone());
    Ok(())
}
