//! A player's parameters: numbers, flags, and their names.

use std::sync::Arc;

use smallvec::SmallVec;

use super::easing::Easing;
use super::flags::Flags;
use super::parameter_names::{PARAMETERS, ParameterNames};
use crate::time::Time;

#[derive(Debug, Default)]
pub(super) struct Parameters {
    pub values: [f32; PARAMETERS],
    pub names: Option<Arc<ParameterNames>>,
    /// The machine's names that `names` has taken in.
    pub adopted: Option<Arc<ParameterNames>>,
    pub flags: Flags,
    pub easings: SmallVec<[Easing; 2]>,
}

impl Parameters {
    pub fn names(&self) -> &ParameterNames {
        self.names.as_deref().unwrap_or(ParameterNames::NONE)
    }

    pub fn easing(&self, index: usize) -> Option<&Easing> {
        self.easings.iter().find(|easing| easing.index == index)
    }

    pub fn advance(&mut self, span: Time) {
        self.easings.retain(|easing| {
            easing.elapsed += span;
            self.values[easing.index] = easing.value_at(easing.elapsed);
            easing.elapsed < easing.duration
        });
    }

    /// Takes in a machine's names, and keeps its own where there is room. Values go with their names, and
    /// those that are new to it start as the machine says.
    pub fn adopt(&mut self, theirs: &Arc<ParameterNames>) {
        let old = self.names.take().unwrap_or_default();
        let mut names = theirs.clone();
        let own = || old.numbers.iter().filter(|(name, _)| theirs.find_number(name).is_none());
        // The game may hold a name's index, so that stays unless the machine has it.
        for number in own().filter(|(_, index)| !theirs.has_name_for(*index)) {
            Arc::make_mut(&mut names).numbers.push(number.clone());
        }
        for (name, _) in own() {
            let _ = Arc::make_mut(&mut names).add_number(name, |index| self.values[index] != 0.0);
        }

        let moves =
            || old.numbers.iter().filter_map(|(name, at)| Some((*at, names.find_number(name)?)));
        let before = self.values;
        moves().for_each(|(from, _)| self.values[from] = 0.0);
        moves().for_each(|(from, to)| self.values[to] = before[from]);
        for easing in &mut self.easings {
            let moved = moves().find(|&(from, _)| from == easing.index);
            easing.index = moved.map_or(easing.index, |(_, to)| to);
        }
        self.flags = self.flags.moved(|bit| names.flag(old.flags.get(bit)?).ok());
        for (_, index) in theirs.numbers.iter().filter(|own| old.find_number(&own.0).is_none()) {
            let first = theirs.first_values.iter().find(|(own, _)| own == index);
            first.into_iter().for_each(|(_, value)| self.values[*index] = *value);
        }
        for (bit, _) in theirs.flags.iter().enumerate().filter(|own| !old.flags.contains(own.1)) {
            self.flags.on |= theirs.first_flags & 1 << bit;
        }
        self.names = Some(names);
        self.adopted = Some(theirs.clone());
    }

    /// Keeps its lists' room, so that a reused snapshot allocates nothing.
    pub fn copy_from(&mut self, other: &Self) {
        self.values = other.values;
        self.names.clone_from(&other.names);
        self.adopted.clone_from(&other.adopted);
        self.flags.on = other.flags.on;
        self.flags.triggers.clone_from(&other.flags.triggers);
        self.easings.clone_from(&other.easings);
    }
}
