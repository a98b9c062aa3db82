//! Rules that are added to a machine once it is built, as one from a graph is.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::graph::{self, AddedRule};
use super::{Machine, StateKey};
use crate::error::Error;

impl Machine {
    /// Refuses to enter `state` unless `rule(previous, next, data)` holds. It may run on any thread.
    ///
    /// The machine of that state's layer keeps `data`, for [`data_mut`](Self::data_mut), so the rules
    /// of one layer see data of one type. Give `()` for none. Rules stay through a reload.
    pub fn add_enter_rule<K: StateKey, D: Clone + Send + Sync + 'static>(
        &mut self,
        state: K,
        data: D,
        rule: impl Fn(K, K, &D) -> bool + Send + Sync + 'static,
    ) -> Result<(), Error> {
        self.add_rule(state, true, data, rule)
    }

    /// The same for leaving `state`.
    pub fn add_exit_rule<K: StateKey, D: Clone + Send + Sync + 'static>(
        &mut self,
        state: K,
        data: D,
        rule: impl Fn(K, K, &D) -> bool + Send + Sync + 'static,
    ) -> Result<(), Error> {
        self.add_rule(state, false, data, rule)
    }

    fn add_rule<K: StateKey, D: Clone + Send + Sync + 'static>(
        &mut self,
        state: K,
        is_for_entering: bool,
        data: D,
        rule: impl Fn(K, K, &D) -> bool + Send + Sync + 'static,
    ) -> Result<(), Error> {
        let has_type = self.data::<D>().is_some();
        let Ok((machine, index)) = self.find_mut(state) else {
            let names = self.layers().flat_map(|machine| &machine.graph.keys.names);
            let names = names.map(|name| name.trim_matches('"'));
            return Err(Error::unknown("state", format!("{state:?}").trim_matches('"'), names));
        };
        let kept: &dyn Any = &*machine.data;
        if TypeId::of::<D>() != TypeId::of::<()>() {
            if !kept.is::<D>() && (has_type || !kept.is::<()>()) {
                return Err(Error::Invalid(format!(
                    "the rules of one layer share one type of data, which no other layer's have; \
                     mend that of {state:?}"
                )));
            }
            machine.data = Box::new(data);
        }
        let state = machine.graph.keys.name(index).to_owned();
        let keys = (*machine.graph.keys.list).type_id();
        self.keep_rule(AddedRule { state, keys, is_for_entering, rule: graph::erase(rule) });
        Ok(())
    }

    /// One whose state is not there is kept all the same, for a later bake that has it again.
    pub(super) fn keep_rule(&mut self, added: AddedRule) {
        self.for_each_layer(|machine| {
            let keys = &machine.graph.keys;
            let index = keys.find(&added.state).filter(|_| (*keys.list).type_id() == added.keys);
            if let Some(index) = index {
                let node = &mut Arc::make_mut(&mut machine.graph).nodes[index as usize];
                node.add_rule(added.is_for_entering, added.rule.clone());
            }
        });
        Arc::make_mut(&mut self.graph).added_rules.push(added);
    }
}
