//! A machine's place as plain data. Changing a type here changes the saved format.

use serde::{Deserialize, Serialize};

use super::Machine;
use super::graph::DrivenWeight;
use crate::error::{self, Error};
use crate::matching::SavedMatcher;
use crate::time::Time;
use crate::versioned::{deserialize_versioned, write_version};

/// Version 2 added `layers`, version 3 `details`, and version 4 `matching`.
const VERSION: u32 = 4;

/// Where a [`Machine`] stands, for any serde format. States go by their `Debug` text.
///
/// It holds neither the definition nor your data. Save the machine's player with it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SavedMachine {
    #[serde(serialize_with = "write_version::<VERSION, _>")]
    version: u32,
    shown: Option<String>,
    entered: Vec<String>,
    buffered: Option<(String, Time)>,
    /// The machines of its other layers.
    layers: Vec<SavedMachine>,
    details: Option<Details>,
    matching: Option<Box<Matching>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Matching {
    state: Option<String>,
    matcher: SavedMatcher,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Details {
    dice: u32,
    switches: Vec<Switch>,
}

/// How far the weight of a layer or a modifier has come on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Switch {
    name: String,
    is_layer: bool,
    gone: Time,
}

deserialize_versioned!(SavedMachine {
    version, shown: Option<String>, entered: Vec<String>, buffered: Option<(String, Time)>;
    layers: Vec<SavedMachine>; details: Option<Details>; matching: Option<Box<Matching>>
});

impl Machine {
    /// Its state, its changes since the last step, and its buffered request.
    pub fn save(&self) -> SavedMachine {
        SavedMachine {
            layers: self.layers().skip(1).map(Self::save_one).collect(),
            ..self.save_one()
        }
    }

    fn save_one(&self) -> SavedMachine {
        let name = |state: u32| self.graph.keys.name(state).to_owned();
        let switches =
            self.driven_weights().iter().zip(&self.weight_fades).filter_map(|(driven, gone)| {
                let (name, is_layer) = driven.key();
                Some(Switch { name: name.into(), is_layer, gone: (*gone)? })
            });
        SavedMachine {
            details: Some(Details { dice: self.dice, switches: switches.collect() }),
            matching: self.matcher.as_ref().map(|matcher| {
                Box::new(Matching { state: self.matched.map(name), matcher: matcher.save() })
            }),
            version: VERSION,
            shown: self.shown.map(name),
            entered: self.entered.iter().copied().map(name).collect(),
            buffered: self.buffered.map(|(state, patience)| (name(state), patience)),
            layers: Vec::new(),
        }
    }
}

impl SavedMachine {
    /// A clone of `machine`, with its definition and data, that stands where the saved one did.
    ///
    /// The machine of a layer that the save lacks stays as it is in `machine`.
    pub fn load(&self, machine: &Machine) -> Result<Machine, Error> {
        error::check_version("machine", self.version, VERSION)?;
        let mut loaded = machine.clone();
        let mut saves = [Some(self)].into_iter().chain(self.saves_for_layers(machine));
        let mut outcomes = Vec::new();
        loaded.for_each_layer(|machine| {
            outcomes.extend(saves.next().flatten().map(|saved| saved.load_one(machine)))
        });
        // The saved player has the layers that the graph had then.
        loaded.player_bake = loaded.stored().cloned();
        outcomes.into_iter().collect::<Result<(), Error>>().map(|()| loaded)
    }

    /// That of each layer's machine. A graph's layers may have come, gone or moved, so those go by their states.
    fn saves_for_layers(&self, machine: &Machine) -> Vec<Option<&Self>> {
        if machine.stored().is_none() {
            return self.layers.iter().map(Some).collect();
        }
        let fits = |saved: &Self, machine: &Machine| {
            let state = saved.entered.last().or(saved.shown.as_ref());
            state.is_some_and(|state| machine.graph.keys.find(state).is_some())
        };
        let layers = machine.layers().skip(1);
        layers.map(|own| self.layers.iter().find(|saved| fits(saved, own))).collect()
    }

    fn load_one(&self, machine: &mut Machine) -> Result<(), Error> {
        let keys = machine.graph.keys.clone();
        let index = |name: &str| {
            error::find("state", name, keys.names.iter().map(String::as_str))
                .map(|index| index as u32)
        };
        machine.shown = self.shown.as_deref().map(index).transpose()?;
        machine.current = machine.shown.unwrap_or(keys.default);
        machine.entered.clear();
        for name in &self.entered {
            machine.enter(index(name)?);
        }
        machine.buffered = match &self.buffered {
            Some((name, patience)) => Some((index(name)?, *patience)),
            None => None,
        };
        // A state that did not match motion when it was saved takes that up in the next step.
        let matched = self.matching.as_ref().and_then(|own| keys.find(own.state.as_ref()?));
        let matches = |state: &u32| machine.graph.database(*state).is_some();
        machine.matched = machine.shown.filter(matches).or(matched.filter(matches));
        if let (Some(matcher), Some(saved)) = (&mut machine.matcher, &self.matching) {
            matcher.load(&saved.matcher);
        }
        if let Some(Details { dice, switches }) = &self.details {
            let gone = |driven: &DrivenWeight| {
                let is_own = |own: &&Switch| (own.name.as_str(), own.is_layer) == driven.key();
                switches.iter().find(is_own).map(|own| own.gone.clamp(Time::ZERO, driven.fade))
            };
            machine.weight_fades = machine.driven_weights().iter().map(gone).collect();
            machine.dice = *dice;
        }
        Ok(())
    }
}
