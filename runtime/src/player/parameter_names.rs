//! Which of a player's parameters and flags each name stands for.

use super::key::Key;
use crate::error::{self, Error};
use crate::time::Time;

pub(super) const PARAMETERS: usize = 16;

pub(crate) fn check_parameter(index: usize) -> Result<(), Error> {
    let why = || format!("there is no parameter {index}; they go from 0 to {}", PARAMETERS - 1);
    if index < PARAMETERS { Ok(()) } else { Err(Error::Invalid(why())) }
}

/// Changing this changes the saved format.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ParameterNames {
    /// Each with the index of its parameter.
    pub numbers: Vec<(String, usize)>,
    /// A flag's place here is its bit.
    pub flags: Vec<String>,
    /// How long each number that is eased takes to reach what it is set to. A save has them apart.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub eases: Vec<(usize, Time)>,
    /// The numbers that do not start at 0, and the flags that start on.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub first_values: Vec<(usize, f32)>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub first_flags: u64,
}

impl ParameterNames {
    pub const MOST_FLAGS: usize = 64;
    pub const NONE: &Self = &Self {
        numbers: Vec::new(),
        flags: Vec::new(),
        eases: Vec::new(),
        first_values: Vec::new(),
        first_flags: 0,
    };

    pub fn number(&self, name: &str) -> Result<usize, Error> {
        let names = self.numbers.iter().map(|(name, _)| name.as_str());
        self.find_number(name).ok_or_else(|| Error::unknown("parameter", name, names))
    }

    pub fn find_number(&self, name: &str) -> Option<usize> {
        self.numbers.iter().find(|(known, _)| known == name).map(|(_, index)| *index)
    }

    pub fn index_of(&self, key: &Key) -> Option<usize> {
        key.index().or_else(|| self.find_number(key.name()?))
    }

    pub fn has_name_for(&self, index: usize) -> bool {
        self.numbers.iter().any(|(_, known)| *known == index)
    }

    /// The index for `name`. A new name takes the highest that is free, since games count from 0.
    pub fn add_number(
        &mut self,
        name: &str,
        is_in_use: impl Fn(usize) -> bool,
    ) -> Result<usize, Error> {
        if let Some(index) = self.find_number(name) {
            return Ok(index);
        }
        let full =
            || format!("a player has {PARAMETERS} parameters, and none is left for {name:?}");
        let free = (0..PARAMETERS).rfind(|&index| !self.has_name_for(index) && !is_in_use(index));
        let index = free.ok_or_else(|| Error::Invalid(full()))?;
        self.numbers.push((name.into(), index));
        Ok(index)
    }

    pub fn ease_of(&self, index: usize) -> Time {
        self.eases.iter().find(|(own, _)| *own == index).map_or(Time::ZERO, |(_, ease)| *ease)
    }

    /// The bit for `name`, which is added if it is new.
    pub fn add_flag(&mut self, name: &str) -> Result<usize, Error> {
        if let Some(bit) = self.flags.iter().position(|known| known == name) {
            return Ok(bit);
        }
        if self.flags.len() == Self::MOST_FLAGS {
            let why = "a machine has 64 flags and triggers at most; use a number for some";
            return Err(Error::Invalid(why.into()));
        }
        self.flags.push(name.into());
        Ok(self.flags.len() - 1)
    }

    pub fn flag(&self, name: &str) -> Result<usize, Error> {
        error::find("flag", name, self.flags.iter().take(Self::MOST_FLAGS).map(String::as_str))
    }
}
