//! A player's calls for its parameters by name.

use std::sync::Arc;

use super::{ParameterNames, Player};
use crate::error::Error;

static NO_NAMES: ParameterNames = ParameterNames { numbers: Vec::new(), flags: Vec::new() };

/// A player has the names of the machine that [made it](crate::Machine::player) or last stepped it.
impl Player {
    /// Sets the parameter that [`MachineBuilder::parameter`](crate::MachineBuilder::parameter) gave
    /// this name, as [`set_parameter`](Self::set_parameter) does.
    pub fn set_number(&mut self, name: &str, value: f32) -> Result<(), Error> {
        self.names().number(name).map(|index| self.set_parameter(index, value))
    }

    /// The value of the parameter of this name.
    pub fn number(&self, name: &str) -> Result<f32, Error> {
        self.names().number(name).map(|index| self.parameter(index))
    }

    /// Turns on or off a flag that a [`When::flag`](crate::When::flag) or a
    /// [`When::trigger`](crate::When::trigger) names. They all start off.
    pub fn set_flag(&mut self, name: &str, on: bool) -> Result<(), Error> {
        self.names().flag(name).map(|bit| self.set_flag_at(bit, on))
    }

    /// Whether the flag of this name is on. A trigger is, until a transition uses it up.
    pub fn flag(&self, name: &str) -> Result<bool, Error> {
        self.names().flag(name).map(|bit| self.flag_at(bit))
    }

    #[inline]
    pub(crate) fn flag_at(&self, bit: usize) -> bool {
        self.mixer.as_ref().is_some_and(|mixer| mixer.flags >> bit & 1 == 1)
    }

    pub(crate) fn set_flag_at(&mut self, bit: usize, on: bool) {
        let flags = &mut self.settings().flags;
        *flags = *flags & !(1 << bit) | u64::from(on) << bit;
    }

    fn names(&self) -> &ParameterNames {
        self.mixer.as_ref().and_then(|mixer| mixer.names.as_deref()).unwrap_or(&NO_NAMES)
    }

    /// Takes a machine's names. Values go with their names, as those of a loaded player must.
    #[inline]
    pub(crate) fn take_names(&mut self, names: &Arc<ParameterNames>) {
        if !std::ptr::eq(self.names(), &**names) {
            self.rename(names);
        }
    }

    #[cold]
    fn rename(&mut self, names: &Arc<ParameterNames>) {
        let mixer = self.settings();
        let (values, flags) = (mixer.parameters, std::mem::take(&mut mixer.flags));
        let Some(old) = mixer.names.replace(names.clone()) else { return };
        for (name, index) in &names.numbers {
            let before = old.numbers.iter().find(|(known, _)| known == name);
            if let Some(&value) = before.and_then(|&(_, index)| values.get(index)) {
                self.set_parameter(*index, value);
            }
        }
        for (bit, name) in names.flags.iter().enumerate() {
            let before =
                old.flags.iter().take(ParameterNames::MOST_FLAGS).position(|known| known == name);
            self.set_flag_at(bit, before.is_some_and(|bit| flags >> bit & 1 == 1));
        }
    }
}
