//! A clip cell by cell, for decoders that are not ours.

use super::plan::Plan;

/// Where a cell that moves gets its value.
pub(crate) enum Column {
    /// `(word & mask) * step + base`, from a word of each row. With no mask the word is an `f32`.
    Rows { word: usize, mask: Option<u32>, step: f32, base: f32 },
    /// Each value, with the ticks from which it holds.
    Steps(Vec<(i64, f32)>),
}

impl Plan {
    /// Each cell that moves. Of two for one cell, the later counts.
    pub fn columns(&self) -> impl Iterator<Item = (usize, Column)> {
        let packed = self.packed.iter().flat_map(|pair| {
            (0..8).filter(|&at| pair.masks[at] != 0).map(|at| {
                let (step, base) = (pair.steps[at], pair.bases[at]);
                let cell = 4 * pair.quads[at / 4] as usize + at % 4;
                (cell, Column::Rows { word: pair.word(at), mask: Some(pair.masks[at]), step, base })
            })
        });
        let loose = self.loose.iter().map(|own| {
            let column =
                Column::Rows { word: own.word, mask: own.mask, step: own.step, base: own.base };
            (own.cell, column)
        });
        let stepped = self.stepped.iter().flat_map(|track| {
            (0..track.width).map(|at| {
                let values = track.steps.values.iter().skip(at).step_by(track.width).copied();
                let keys = track.steps.times.iter().copied().zip(values);
                (track.cell + at, Column::Steps(keys.collect()))
            })
        });
        packed.chain(loose).chain(stepped)
    }
}
