//! Moves a running machine over to a later bake of its graph, where things go by their names.

use std::sync::Arc;

use super::Machine;
use super::graph::Origin;
use crate::asset::{BlobId, Library, unique_id};
use crate::blob::graph as stored;
use crate::modify::Modifiers;
use crate::player::{Fade, Look, Player};
use crate::time::Time;

/// How a state changes over to what it now plays.
const FADE: Time = Time::hz(5);

impl Machine {
    /// A new machine of its graph as `new` has that, with the same rules, if it is from an `old` blob.
    pub(crate) fn rebaked(&self, old: &[BlobId], new: &Library) -> Option<Self> {
        let origin = self.graph.origin.as_ref().filter(|origin| old.contains(&origin.blob))?;
        let mut machine = new.graph(self.graph_name()?).ok()?;
        for rule in &self.graph.added_rules {
            machine.keep_rule(rule.clone());
        }
        let origin = Origin { blob: new.blob(), first_blob: origin.first_blob.clone() };
        let graph = Arc::make_mut(&mut machine.graph);
        (graph.origin, graph.revision) = (Some(origin), unique_id());
        Some(machine)
    }

    /// Whether reloads have made it from the other.
    pub(super) fn is_later_bake_of(&self, other: &Self) -> bool {
        let (Some(own), Some(theirs)) = (&self.graph.origin, &other.graph.origin) else {
            return false;
        };
        self.graph.revision > other.graph.revision
            && own.blob != theirs.blob
            && own.first_blob == theirs.first_blob
            && self.graph_name() == other.graph_name()
    }

    /// Stands where `other` does, as far as it has the same states.
    pub(crate) fn take_place_of(&mut self, other: &Self) {
        let (Some(stored), Some(earlier)) = (self.stored().cloned(), other.stored()) else {
            return;
        };
        let mut layers = stored.machines.iter().map(|machine| &machine.layer);
        self.for_each_layer(|own| {
            let layer = layers.next();
            let mut theirs = earlier.machines.iter().zip(other.layers());
            let theirs = theirs.find(|(machine, _)| Some(&machine.layer) == layer);
            own.take_state_of(theirs.map(|(_, machine)| machine));
        });
        for index in 0..self.weight_fades.len() {
            let own = &self.driven_weights()[index];
            let mut theirs = other.driven_weights().iter().zip(&other.weight_fades);
            self.weight_fades[index] =
                theirs.find(|(driven, _)| own.key() == driven.key()).and_then(|own| *own.1);
        }
        let outdated = |given: &Option<Arc<stored::Graph>>| {
            Some(given.as_ref().unwrap_or(earlier)).filter(|given| **given != stored).cloned()
        };
        self.player_bake = outdated(&other.player_bake);
        self.modifiers_bake = outdated(&other.modifiers_bake);
        if other.notes.is_some() {
            self.start_notes();
        }
    }

    fn take_state_of(&mut self, other: Option<&Self>) {
        let keys = self.graph.keys.clone();
        self.shown = None;
        self.buffered = None;
        self.entered.clear();
        let Some(other) = other else { return self.enter(keys.default) };
        let find = |state: u32| keys.find(other.graph.keys.name(state));
        self.shown = other.shown.and_then(find);
        self.entered.extend(other.entered.iter().copied().filter_map(find));
        self.buffered = other.buffered.and_then(|(next, patience)| Some((find(next)?, patience)));
        self.dice = other.dice;
        if other.matcher.is_some() {
            self.matcher.clone_from(&other.matcher);
        }
        self.matched =
            other.matched.and_then(find).filter(|&own| self.graph.database(own).is_some());
        (*other.data).copy_to(&mut self.data);
        match find(other.current) {
            Some(current) => self.current = current,
            None => self.enter(keys.default),
        }
    }

    pub(crate) fn stored(&self) -> Option<&Arc<stored::Graph>> {
        self.graph.baked.as_ref().map(|baked| &baked.stored)
    }

    /// Gives `player` the layers and the playbacks that have changed since it was last given them.
    #[cold]
    pub(super) fn update_player(&mut self, player: &mut Player) {
        let (Some(earlier), Some(stored)) = (self.player_bake.take(), self.stored()) else {
            return;
        };
        let has_moved = player.arrange_machine_layers(&self.graph.layers);
        if !has_moved && Arc::ptr_eq(&earlier, stored) {
            return;
        }
        for (is, layer) in stored.layers.iter().zip(&self.graph.layers) {
            if earlier.layers.iter().any(|was| was.name == is.name && was != is) {
                let _ = player.set_layer(is.name.as_str(), layer.clone());
            }
        }
        player.reserve(self.layers().flat_map(|machine| machine.graph.fades()));

        let fade = Fade::from(FADE).synced();
        let mut unused: Vec<usize> = (1..=stored.layers.len()).collect();
        for (machine, definition) in self.layers().zip(&stored.machines) {
            let Some(shown) = machine.shown else { continue };
            let state = &machine.graph.node(shown).state;
            unused.retain(|&layer| layer != machine.graph.base_layer + state.layer);
            let is = &definition.states[shown as usize];
            let is_same = |was: &stored::State| {
                (&was.name, &was.play, &was.layer) == (&is.name, &is.play, &is.layer)
            };
            if let Some(layer) = machine.layer_of(state, player)
                && state.database.is_none()
                && (player.clock(layer).is_none() || !earlier.states().any(is_same))
            {
                let _ = player.start(layer, state.chosen(machine.dice), fade);
            }
        }
        for layer in unused {
            if let Some(layer) =
                player.machine_layer(layer).filter(|&own| player.clock(own).is_some())
            {
                let _ = player.start(layer, None, fade);
            }
        }
        if let Some(shown) = self.shown.filter(|_| self.matched.is_none()) {
            self.start_matching(shown, player, Some(fade), Look::Ahead);
        }
    }

    /// The same for modifiers. Those that are as they were keep their state, and what the game has set.
    #[inline]
    pub(super) fn update_modifiers(&mut self, modifiers: &mut Modifiers) {
        let (Some(earlier), Some(baked)) = (self.modifiers_bake.take(), &self.graph.baked) else {
            return;
        };
        let now = &baked.stored.modifiers;
        // One that has gone stays in the list, since the game may hold handles.
        for gone in earlier.modifiers.iter().filter(|was| now.iter().all(|is| is.name != was.name))
        {
            modifiers.set_weight(&gone.name, 0.0);
        }
        for is in now {
            let was = earlier.modifiers.iter().find(|was| was.name == is.name);
            let is_weighed_alike = was.is_some_and(|was| was.weight == is.weight);
            let kept = modifiers.weight(&is.name).filter(|_| is_weighed_alike);
            if was.is_none_or(|was| was.kind != is.kind) {
                modifiers.renew(&is.name, &baked.modifiers);
            }
            modifiers.set_weight(&is.name, kept.unwrap_or(is.weight.value));
        }
        let has_other_chains = earlier.has_springs() != baked.stored.has_springs();
        if has_other_chains {
            for name in &baked.chains_of_character {
                match baked.modifiers.weight(name) {
                    Some(_) => modifiers.renew(name, &baked.modifiers),
                    None => modifiers.set_weight(name, 0.0),
                }
            }
        }
        let is_in_order =
            earlier.modifiers.iter().map(|was| &was.name).eq(now.iter().map(|is| &is.name));
        if !is_in_order || has_other_chains {
            modifiers.order_like(&baked.modifiers);
        }
    }
}
