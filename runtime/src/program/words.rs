//! Programs as 32-bit words, which is how compute shaders read them. `gpu/src/shaders` is their reader.
//!
//! An op's first word has its [`Code`] in the lowest four bits, four bits of flags, and then its length in words.

use crate::math::Quad;

/// Each says what follows the first word.
#[derive(Clone, Copy)]
pub(crate) enum Code {
    /// A mask's table or 0, and a weight. Then for each clip: its table, a frame, the share of the way to
    /// the next, its share of the blend, and its ticks in two words. The flags are its [`Mode`](super::Mode).
    Layer,
    /// The three [`Shares`](super::Shares). Then for each block: its number, its starts and its slopes.
    Inertia,
    /// For each block, a bit for each cell that the detail keeps.
    Detail,
    /// For each quad to overwrite: its number and its values.
    Set,
    /// The character's rotation and scale in the world. Targets are from its origin.
    Place,
    /// A node, a weight, a translation, a rotation and a scale. The flags say which of the three it has,
    /// and whether they replace the node's own.
    Edit,
    /// A goal: the node whose space it is in, a weight and a target. Then three joints, a softness, a pole and
    /// perhaps a rotation. The flags say whether it has a pole, and a rotation.
    TwoBone,
    /// A goal, then forward, up and the cosine of a limit. Then each node that turns, with its share. The flag
    /// says whether it is limited.
    LookAt,
}

/// Ops, one after another.
#[derive(Default)]
pub(crate) struct Words(pub Vec<u32>);

impl Words {
    /// In place of a node.
    pub const NONE: u32 = u32::MAX;

    /// Appends an op, of which `body` appends all but the first word.
    #[inline(always)]
    pub fn op<R>(&mut self, code: Code, flags: u32, body: impl FnOnce(&mut Self) -> R) -> R {
        let start = self.0.len();
        self.0.push(0);
        let result = body(self);
        self.0[start] = code as u32 | flags << 4 | ((self.0.len() - start) as u32) << 8;
        result
    }

    #[inline(always)]
    pub fn push<const N: usize>(&mut self, words: [u32; N]) {
        self.0.extend_from_slice(&words);
    }

    #[inline(always)]
    pub fn numbers(&mut self, numbers: &[f32]) {
        self.0.extend_from_slice(bytemuck::cast_slice(numbers));
    }

    /// Appends an op that overwrites `quads`.
    #[inline]
    pub fn set(&mut self, quads: impl Iterator<Item = (u32, Quad)>) {
        self.op(Code::Set, 0, |words| {
            for (quad, values) in quads {
                let [x, y, z, w] = values.map(f32::to_bits);
                words.push([quad, x, y, z, w]);
            }
        });
    }
}
