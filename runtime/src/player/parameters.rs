//! A player's parameters: numbers, and flags that are on or off.

use crate::error::{self, Error};

pub(super) const PARAMETERS: usize = 16;

pub(crate) fn check_parameter(index: usize) -> Result<(), Error> {
    let why = || format!("there is no parameter {index}; they go from 0 to {}", PARAMETERS - 1);
    if index < PARAMETERS { Ok(()) } else { Err(Error::Invalid(why())) }
}

/// The names that a machine gives to a player's parameters.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ParameterNames {
    /// Each with the index of its parameter.
    pub numbers: Vec<(String, usize)>,
    /// A flag's place here is its bit.
    pub flags: Vec<String>,
}

impl ParameterNames {
    pub const MOST_FLAGS: usize = 64;

    pub fn number(&self, name: &str) -> Result<usize, Error> {
        let names = self.numbers.iter().map(|(name, _)| name.as_str());
        Ok(self.numbers[error::find("parameter", name, names)?].1)
    }

    pub fn flag(&self, name: &str) -> Result<usize, Error> {
        error::find("flag", name, self.flags.iter().take(Self::MOST_FLAGS).map(String::as_str))
    }
}
