//! A machine's place as plain data. Changing a type here changes the saved format.

use serde::{Deserialize, Serialize};

use super::Machine;
use crate::{Error, Time, error};

const VERSION: u32 = 1;

/// Where a [`Machine`] stands, for any serde format. States go by their `Debug` text.
///
/// It holds neither the definition nor your data. Save the machine's player with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedMachine {
    version: u32,
    shown: Option<String>,
    entered: Vec<String>,
    buffered: Option<(String, Time)>,
}

impl Machine {
    /// Its state, its changes since the last step, and its buffered request.
    pub fn save(&self) -> SavedMachine {
        let name = |state: usize| self.graph.keys.names[state].clone();
        SavedMachine {
            version: VERSION,
            shown: self.shown.map(name),
            entered: self.entered.iter().map(|&state| name(state as usize)).collect(),
            buffered: self.buffered.map(|(state, patience)| (name(state), patience)),
        }
    }
}

impl SavedMachine {
    /// A clone of `machine`, with its definition and data, that stands where the saved one did.
    pub fn load(&self, machine: &Machine) -> Result<Machine, Error> {
        error::check_version("machine", self.version, VERSION)?;
        let index =
            |name: &str| error::find("state", name, machine.graph.keys.names.iter().map(|n| &**n));
        let mut loaded = machine.clone();
        loaded.shown = self.shown.as_deref().map(index).transpose()?;
        loaded.current = loaded.shown.unwrap_or(machine.graph.keys.default);
        loaded.entered.clear();
        for name in &self.entered {
            loaded.enter(index(name)?);
        }
        loaded.buffered = match &self.buffered {
            Some((name, patience)) => Some((index(name)?, *patience)),
            None => None,
        };
        Ok(loaded)
    }
}
