//! A player's calls for its parameters and flags.

use std::sync::Arc;

use super::easing::Easing;
use super::flags::Flags;
use super::parameter_names::{PARAMETERS, ParameterNames};
use super::player::Player;
use crate::error::Error;
use crate::time::Time;

type ParameterValues<'a> = (&'a [f32; PARAMETERS], u64, Option<&'a Arc<ParameterNames>>);

/// A player has the names of the blend spaces that it has played, those of the machine that
/// [made it](crate::Machine::player) or stepped it, and those that you [add](Self::add_parameter).
impl Player {
    /// How many parameters a player has.
    pub const PARAMETERS: usize = PARAMETERS;

    /// The index of the parameter of this name, which is added if the player has none yet.
    pub fn add_parameter(&mut self, name: &str) -> Result<usize, Error> {
        self.settings().add_parameter(name, None)
    }

    /// A parameter's value. They all start at 0.
    #[inline]
    pub fn parameter(&self, index: usize) -> f32 {
        let value = self.mixer.as_ref().and_then(|mixer| mixer.parameters.values.get(index));
        value.copied().unwrap_or(0.0)
    }

    /// Sets a number that blend spaces and a machine's transitions read, and stops it easing.
    ///
    /// A value that is not finite, or an index from [`PARAMETERS`](Self::PARAMETERS) on, does nothing.
    pub fn set_parameter(&mut self, index: usize, value: f32) {
        let is_change = value != self.parameter(index) || self.is_gradual();
        if index < PARAMETERS && value.is_finite() && is_change {
            let mixer = self.settings();
            mixer.parameters.easings.retain(|easing| easing.index != index);
            mixer.parameters.values[index] = value;
            let values = mixer.parameters.values;
            for layer in 0..mixer.layers.len() {
                let source = mixer.layers[layer].current.as_ref();
                if source.is_some_and(|source| source.axes.contains(&Some(index as u8))) {
                    mixer.amend(layer, |source| source.follow_parameters(&values));
                }
            }
        }
    }

    /// Moves a parameter smoothly to `value`, which it reaches after `duration`.
    ///
    /// It can be called in every frame: the same value again changes nothing, and another is headed for
    /// with no break in speed.
    pub fn ease_parameter(&mut self, index: usize, value: f32, duration: Time) {
        if duration <= Time::ZERO || index >= PARAMETERS || !value.is_finite() {
            return self.set_parameter(index, value);
        }
        let from = self.parameter(index);
        let earlier = self.mixer.as_ref().and_then(|mixer| mixer.parameters.easing(index));
        if value != earlier.map_or(from, |earlier| earlier.to) {
            let rate = earlier.map_or(0.0, Easing::rate_now);
            let mixer = self.mixer();
            mixer.parameters.easings.retain(|easing| easing.index != index);
            mixer.parameters.easings.push(Easing::new(index, from, rate, value, duration));
            mixer.is_gradual = true;
        }
    }

    /// [`parameter`](Self::parameter) by name.
    pub fn number(&self, name: &str) -> Result<f32, Error> {
        self.names().number(name).map(|index| self.parameter(index))
    }

    /// [`set_parameter`](Self::set_parameter) by name. A number that its graph gives an `ease` is eased there.
    pub fn set_number(&mut self, name: &str, value: f32) -> Result<(), Error> {
        let index = self.names().number(name)?;
        self.ease_parameter(index, value, self.names().ease_of(index));
        Ok(())
    }

    /// [`ease_parameter`](Self::ease_parameter) by name.
    pub fn ease_number(&mut self, name: &str, value: f32, duration: Time) -> Result<(), Error> {
        self.names().number(name).map(|index| self.ease_parameter(index, value, duration))
    }

    /// Turns on or off a flag that a [`When::flag`](crate::When::flag) or a
    /// [`When::trigger`](crate::When::trigger) names. They all start off.
    pub fn set_flag(&mut self, name: &str, on: bool) -> Result<(), Error> {
        self.names().flag(name).map(|bit| self.flags_mut().set(bit, on))
    }

    /// Turns on a [trigger](crate::When::trigger), which lapses after just `patience`.
    pub fn set_trigger(&mut self, name: &str, patience: Time) -> Result<(), Error> {
        self.names().flag(name).map(|bit| self.flags_mut().set_for(bit, patience))
    }

    /// Whether the flag of this name is on. A trigger is, until a transition takes it or it lapses.
    pub fn flag(&self, name: &str) -> Result<bool, Error> {
        self.names().flag(name).map(|bit| self.flags().is_some_and(|flags| flags.is_on(bit)))
    }

    /// The same, where one that it lacks is off.
    pub(crate) fn is_on(&self, name: &str) -> bool {
        self.names().flags.iter().any(|own| own == name) && self.flag(name).is_ok_and(|on| on)
    }

    #[inline]
    pub(crate) fn flags(&self) -> Option<&Flags> {
        self.mixer.as_ref().map(|mixer| &mixer.parameters.flags)
    }

    /// Its numbers, a bit for each flag that is on, and their names.
    #[inline]
    pub(crate) fn parameter_values(&self) -> Option<ParameterValues<'_>> {
        let parameters = &self.mixer.as_ref()?.parameters;
        Some((&parameters.values, parameters.flags.on, parameters.names.as_ref()))
    }

    pub(crate) fn flags_mut(&mut self) -> &mut Flags {
        &mut self.settings().parameters.flags
    }

    /// What a parameter will be after `span`.
    pub(crate) fn parameter_after(&self, index: usize, span: Time) -> f32 {
        let easing = self.mixer.as_ref().and_then(|mixer| mixer.parameters.easing(index));
        easing.map_or(self.parameter(index), |easing| easing.value_at(easing.elapsed + span))
    }

    fn names(&self) -> &ParameterNames {
        self.mixer.as_ref().map_or(ParameterNames::NONE, |mixer| mixer.parameters.names())
    }

    /// Takes a machine's names. Values go with their names, as those of a loaded player must.
    #[inline]
    pub(crate) fn take_names(&mut self, names: &Arc<ParameterNames>) {
        let adopted = self.mixer.as_ref().and_then(|mixer| mixer.parameters.adopted.as_ref());
        if !adopted.is_some_and(|adopted| Arc::ptr_eq(adopted, names)) {
            self.settings().adopt_names(names);
        }
    }
}
