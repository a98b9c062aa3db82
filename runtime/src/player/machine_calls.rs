//! What a machine needs of its player: layers of its own, room for its fades, and windows to drop.

use super::layer_state::LayerState;
use super::{Fade, Layer, Player};
use crate::time::Time;

impl Player {
    /// The number of a machine's `layer`, which is 0 for the base layer.
    #[inline]
    pub(crate) fn machine_layer(&self, layer: usize) -> Option<usize> {
        let Some(above) = layer.checked_sub(1) else { return Some(0) };
        let layers = self.mixer.as_ref()?.layers.iter().enumerate();
        layers.filter(|(_, state)| state.is_machines).map(|(number, _)| number).nth(above)
    }

    /// Adds those of a machine's `layers` that it lacks, above any of the game's own.
    pub(crate) fn add_machine_layers(&mut self, layers: &[Layer]) {
        let present =
            (1..=layers.len()).take_while(|&layer| self.machine_layer(layer).is_some()).count();
        for layer in &layers[present..] {
            if let Ok(number) = self.push_layer(layer.clone()) {
                self.settings().layers[number].is_machines = true;
            }
        }
    }

    /// Makes a machine's layers these, and tells whether any had another name. What plays on one goes with its name.
    pub(crate) fn arrange_machine_layers(&mut self, layers: &[Layer]) -> bool {
        let lacked = self.machine_layer(layers.len()).is_none();
        self.add_machine_layers(layers);
        let mut moves = Vec::new();
        for (index, number) in (1..).map_while(|layer| self.machine_layer(layer)).enumerate() {
            let states = &self.mixer.as_ref().expect("it has layers").layers;
            let name = layers.get(index).and_then(Layer::name);
            let is_named = |own: &LayerState| own.is_machines && own.layer.name() == name;
            let was = states.iter().position(is_named).filter(|_| name.is_some());
            if was.map_or(!is_named(&states[number]), |was| was != number) {
                let old = was.map(|was| &states[was]);
                let new = old.map(|own| &own.layer).or(layers.get(index));
                let playing = old.and_then(|own| own.current.clone());
                moves.push((number, new.cloned().unwrap_or_else(Layer::local), playing));
            }
        }
        let has_moved = lacked || !moves.is_empty();
        for (number, layer, playing) in moves {
            let _ = self.stop_layer(number, Time::ZERO);
            let state = &mut self.mixer().layers[number];
            (state.layer, state.current) = (layer, playing);
        }
        has_moved
    }

    /// Makes room for `fades` and an open window, so that the step that first needs them allocates nothing.
    pub(crate) fn reserve(&mut self, fades: impl Iterator<Item = Fade>) {
        let mixer = self.settings();
        mixer.windows.0.reserve(1);
        for fade in fades.filter(|fade| fade.duration > Time::ZERO) {
            match fade.is_inertial {
                true => mixer
                    .transitions
                    .get_or_insert_default()
                    .reserve(mixer.layers.len(), mixer.rig.layout()),
                false => mixer
                    .layers
                    .iter_mut()
                    .for_each(|layer| _ = layer.crossfade.get_or_insert_default()),
            }
        }
    }

    /// Drops the windows that a pass has opened on `layer`, with no event.
    pub(crate) fn forget_windows(&mut self, layer: usize, pass: i64) {
        let windows = self.mixer.iter_mut().map(|mixer| &mut mixer.windows.0);
        windows.for_each(|open| {
            open.retain(|window| (window.end.layer, window.end.pass) != (layer, pass))
        });
    }
}
