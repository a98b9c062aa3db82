//! Puts a stored graph through the builder.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::{modifiers, parts};
use crate::asset::Library;
use crate::blob::graph::{self as stored, ParameterKind};
use crate::error::{self, Error};
use crate::machine::graph::{Baked, DrivenWeight, Origin};
use crate::machine::{Machine, MachineBuilder};
use crate::modify::Modifiers;
use crate::player::ParameterNames;

impl Library {
    /// The machine of a graph that was baked into it. Its states are named by `&'static str`.
    ///
    /// ```
    /// # #[cfg(feature = "ecs")] {
    /// # let library = animbake::Library::open("../fixtures/baked/hero.animblob")?;
    /// # let mut world = animbake::hecs::World::new();
    /// let hero = world.spawn(library.graph("hero")?.components());
    /// # }
    /// # Ok::<(), animbake::Error>(())
    /// ```
    pub fn graph(&self, name: &str) -> Result<Machine, Error> {
        let index = error::find("graph", name, self.graph_names())?;
        let cache = self.machine_cache(index);
        if let Some(machine) = cache.get().and_then(|any| any.downcast_ref::<Machine>()) {
            return Ok(machine.clone());
        }
        let machine = build(self, &self.stored_graphs()[index])
            .map_err(|error| Error::Invalid(format!("in the graph {name:?}, {error}")))?;
        cache.get_or_init(|| Box::new(machine.clone()));
        Ok(machine)
    }
}

fn build(library: &Library, graph: &Arc<stored::Graph>) -> Result<Machine, Error> {
    let rig = library.rig();
    let mut builder = builder_of(library, &graph.machines[0])?;
    for layer in &graph.layers {
        builder = builder.layer(parts::layer(&rig, layer)?);
    }
    for machine in &graph.machines[1..] {
        let layer = machine.layer.as_deref().unwrap_or_default();
        let index = error::find("layer", layer, graph.layers.iter().map(|own| &*own.name))?;
        builder = builder.machine_on_layer(index + 1, builder_of(library, machine)?);
    }
    for parameter in &graph.parameters {
        if let ParameterKind::Number { .. } = parameter.kind {
            builder = builder.number(&parameter.name);
        }
    }
    let mut machine = builder.build()?;

    let mut names = machine.graph.names.as_deref().cloned().unwrap_or_default();
    let triggers = declare(&mut names, &graph.parameters)?;
    // A graph that has spring chains takes the place of those that came with the character.
    let chains = Modifiers::baked(library);
    let chains_of_character = chains.names().map(|(name, _)| name.into()).collect();
    let mut modifiers = if graph.has_springs() { Modifiers::new() } else { chains };
    graph.modifiers.iter().try_for_each(|own| modifiers::add(&mut modifiers, &rig, own))?;
    let driven_weights = driven_weights(graph, &names)?;
    machine.weight_fades = vec![None; driven_weights.len()];

    let own = Arc::make_mut(&mut machine.graph);
    own.names = Some(Arc::new(names));
    own.triggers |= triggers;
    own.origin = Some(Origin { blob: library.blob(), first_blob: library.blob() });
    own.baked = Some(Arc::new(Baked {
        stored: graph.clone(),
        modifiers,
        chains_of_character,
        driven_weights,
    }));
    Ok(machine)
}

fn builder_of(
    library: &Library,
    machine: &stored::Machine,
) -> Result<MachineBuilder<&'static str>, Error> {
    let mut builder = Machine::builder(key(&machine.start));
    for state in &machine.states {
        builder = builder.state(key(&state.name), parts::state(library, state)?);
        if let Some(next) = &state.successor {
            builder = builder.successor(key(&state.name), key(next));
        }
    }
    for transition in &machine.transitions {
        let to = key(&transition.to);
        for conditions in &transition.when {
            let mut when = parts::when(conditions);
            when.fade = transition.fade.as_ref().map(parts::fade).transpose()?;
            for from in &transition.from {
                builder = builder.transition(key(from), to, when.clone());
            }
            if transition.from.is_empty() {
                builder = builder.transition_from_any(to, when);
            }
        }
    }
    for pair in &machine.fades {
        let fade = parts::fade(&pair.fade)?;
        for from in &pair.from {
            for to in &pair.to {
                builder = builder.fade(key(from), key(to), fade);
            }
        }
    }
    Ok(builder)
}

/// A key must be `'static`, so each distinct name of a state is kept once, for good.
fn key(name: &str) -> &'static str {
    static KEYS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut keys = KEYS.lock().unwrap_or_else(PoisonError::into_inner);
    keys.get(name).copied().unwrap_or_else(|| {
        let key = &*String::from(name).leak();
        keys.insert(key);
        key
    })
}

/// Adds the flags that no transition names, and what each parameter starts as. It gives the triggers' bits.
fn declare(names: &mut ParameterNames, parameters: &[stored::Parameter]) -> Result<u64, Error> {
    let mut triggers = 0;
    for stored::Parameter { name, kind } in parameters {
        match *kind {
            ParameterKind::Number { value, ease } => {
                let index = names.number(name)?;
                names.first_values.extend(value.is_normal().then_some((index, value)));
                names.eases.extend((ease > 0).then_some((index, parts::duration(ease))));
            }
            ParameterKind::Flag { on } => {
                names.first_flags |= u64::from(on) << names.add_flag(name)?
            }
            ParameterKind::Trigger => triggers |= 1 << names.add_flag(name)?,
        }
    }
    Ok(triggers)
}

fn driven_weights(
    graph: &stored::Graph,
    names: &ParameterNames,
) -> Result<Vec<DrivenWeight>, Error> {
    let among = |listed: &[String]| {
        let listed: BTreeSet<&String> = listed.iter().collect();
        let of_machine = |machine: &stored::Machine| {
            machine.states.iter().map(|state| listed.contains(&state.name)).collect()
        };
        graph.machines.iter().filter(|_| !listed.is_empty()).map(of_machine).collect()
    };
    let driven = |(layer, name, weight): (Option<usize>, &String, &stored::Weight)| {
        Ok(DrivenWeight {
            layer,
            name: name.clone(),
            value: weight.value,
            number: weight.number.as_ref().map(|name| names.number(name)).transpose()?,
            flag: weight.flag.as_ref().map(|name| names.flag(name)).transpose()?,
            states: among(&weight.states),
            except: among(&weight.except),
            fade: parts::duration(weight.fade),
        })
    };
    let layers = (1..).zip(&graph.layers);
    let layers = layers.map(|(number, own)| (Some(number), &own.name, &own.weight));
    let modifiers = graph.modifiers.iter().map(|own| (None, &own.name, &own.weight));
    layers.chain(modifiers).filter(|(.., weight)| !weight.is_fixed()).map(driven).collect()
}
