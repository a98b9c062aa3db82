//! Programs as 32-bit words, which is how compute shaders read them. `gpu/src/shaders` is their reader.
//!
//! An op's first word has its [`Code`] in the lowest four bits, four bits of flags, and then its length in words.

use crate::math::Quad;

/// Each says what follows the first word.
#[derive(Clone, Copy)]
pub(crate) enum Code {
    /// A mask's table or 0, and a weight. Then for each clip: its table, a frame, its ticks in two words,
    /// the share of the way to the next frame, and its share of the blend. The flags are its [`Mode`](super::Mode).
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
    /// A leg's three joints, and then a target for its ankle, a first bend of its knee and a turn of its foot,
    /// in the space of the thigh's parent. The flag says whether it has that bend.
    Plant,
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

    /// The first word of an op of so many words in all.
    #[inline(always)]
    pub fn first(code: Code, flags: u32, length: usize) -> u32 {
        code as u32 | flags << 4 | (length as u32) << 8
    }

    /// Appends an op, of which `body` appends all but the first word.
    #[inline(always)]
    pub fn op<R>(&mut self, code: Code, flags: u32, body: impl FnOnce(&mut Self) -> R) -> R {
        let start = self.0.len();
        self.0.push(0);
        let result = body(self);
        self.0[start] = Self::first(code, flags, self.0.len() - start);
        result
    }

    /// Word by word, since a wide copy of numbers that have just been stored was measured to stall.
    #[inline(always)]
    pub fn push<const N: usize>(&mut self, words: [u32; N]) {
        self.0.extend((0..N).map(|index| words[index]));
    }

    #[inline(always)]
    pub fn numbers(&mut self, numbers: &[f32]) {
        self.0.extend(numbers.iter().map(|number| number.to_bits()));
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
