//! The weights of layers and modifiers that follow a graph's parameters and states.

use super::Machine;
use super::graph::DrivenWeight;
use crate::math::clamp_weight;
use crate::modify::Modifiers;
use crate::player::Player;
use crate::pose::Pose;
use crate::time::Time;

impl Machine {
    /// The name of its [graph](crate::Library::graph), unless it is from the builder.
    pub fn graph_name(&self) -> Option<&str> {
        self.graph.baked.as_ref().map(|baked| baked.stored.name.as_str())
    }

    /// Adds the modifiers of its graph, in place of any of the same names.
    pub fn add_modifiers(&self, to: &mut Modifiers) {
        if let Some(baked) = &self.graph.baked {
            baked.modifiers.names().for_each(|(name, _)| to.renew(name, &baked.modifiers));
        }
    }

    /// All that a character needs to play it, which hecs takes as a bundle.
    pub fn components(self) -> (Self, Player, Pose, Modifiers) {
        let player = self.player();
        let pose = Pose::new(player.own_rig());
        let mut modifiers = Modifiers::new();
        self.add_modifiers(&mut modifiers);
        (self, player, pose, modifiers)
    }

    /// Gives `modifiers` the weights that its graph has for them now. A step does this.
    #[inline]
    pub(crate) fn weigh(&mut self, player: &Player, modifiers: &mut Modifiers) {
        if self.graph.baked.is_some() {
            self.update_modifiers(modifiers);
        }
        for (driven, faded) in self.driven_weights().iter().zip(&self.weight_fades) {
            if driven.layer.is_none() {
                modifiers.set_weight(&driven.name, self.weight(driven, *faded, player));
            }
        }
    }

    #[inline]
    pub(super) fn weigh_layers(&self, player: &mut Player) {
        for (driven, faded) in self.driven_weights().iter().zip(&self.weight_fades) {
            if let Some(layer) = driven.layer.and_then(|layer| player.machine_layer(layer)) {
                player.set_layer_weight(layer, self.weight(driven, *faded, player));
            }
        }
    }

    /// Lets each weight come on or go off for `span`, in which no state changes.
    #[inline]
    pub(super) fn advance_weight_fades(&mut self, player: &Player, span: Time) {
        for index in 0..self.weight_fades.len() {
            let driven = &self.driven_weights()[index];
            let is_on = self.is_on(driven, player);
            let end = if is_on { driven.fade } else { Time::ZERO };
            let step = if is_on { span } else { -span };
            let moved =
                self.weight_fades[index].map(|gone| (gone + step).clamp(Time::ZERO, driven.fade));
            self.weight_fades[index] = Some(moved.unwrap_or(end));
        }
    }

    pub(super) fn driven_weights(&self) -> &[DrivenWeight] {
        self.graph.baked.as_ref().map_or(&[], |baked| &baked.driven_weights)
    }

    fn weight(&self, driven: &DrivenWeight, faded: Option<Time>, player: &Player) -> f32 {
        let share = match faded.filter(|_| driven.fade > Time::ZERO) {
            Some(gone) => (gone.ticks() as f64 / driven.fade.ticks() as f64).min(1.0) as f32,
            None => f32::from(self.is_on(driven, player)),
        };
        let number = driven.number.map_or(1.0, |index| clamp_weight(player.parameter(index)));
        // It sets off and arrives at no speed, so that a limb does not jerk.
        clamp_weight(driven.value * number * share * share * (3.0 - 2.0 * share))
    }

    fn is_on(&self, driven: &DrivenWeight, player: &Player) -> bool {
        let is_in = |states: &[Vec<bool>]| {
            self.layers().zip(states).any(|(machine, listed)| listed[machine.current as usize])
        };
        driven.flag.is_none_or(|bit| player.flags().is_some_and(|flags| flags.is_on(bit)))
            && (driven.states.is_empty() || is_in(&driven.states))
            && !is_in(&driven.except)
    }
}
