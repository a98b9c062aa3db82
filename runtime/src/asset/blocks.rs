//! Blocks of a local pose, and sets of them, so that kernels skip whatever is at rest.

use std::num::NonZero;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

use bytemuck::{Pod, Zeroable};

use crate::math::Quad;

/// The same part of eight nodes. It fills the widest vectors, and whole cache lines.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block(pub [Quad; Block::QUADS]);

impl Block {
    pub const QUADS: usize = 8;
    pub const CELLS: usize = 4 * Self::QUADS;

    /// `quads` is a whole number of blocks.
    pub fn list(quads: &[Quad]) -> Box<[Self]> {
        bytemuck::pod_collect_to_vec(quads).into()
    }

    /// The quads that are not the same in `other`.
    #[inline(always)]
    pub fn differences(&self, other: &Self) -> QuadSet {
        let bits = bytemuck::cast::<Quad, u128>;
        QuadSet::new(|i| bits(self.0[i]) != bits(other.0[i]))
    }

    #[inline(always)]
    pub fn quads(blocks: &[Self]) -> &[Quad] {
        bytemuck::cast_slice(blocks)
    }

    #[inline(always)]
    pub fn quads_mut(blocks: &mut [Self]) -> &mut [Quad] {
        bytemuck::cast_slice_mut(blocks)
    }
}

/// Some quads of one block. A byte for each is quicker to test than a bit.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct QuadSet(u64);

impl QuadSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::from_ne_bytes([1; Block::QUADS]));

    #[inline(always)]
    pub fn new(has: impl Fn(usize) -> bool) -> Self {
        Self(u64::from_ne_bytes(std::array::from_fn(|i| u8::from(has(i)))))
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// For each quad of a list of blocks, 1 if its set has it and otherwise 0.
    #[inline(always)]
    pub fn flags(sets: &[Self]) -> &[u8] {
        bytemuck::cast_slice(sets)
    }

    /// Their places in the block, in order.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut left = self.0.to_le();
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let bit = NonZero::new(left)?.trailing_zeros();
                left &= left - 1;
                Some(bit as usize / 8)
            },
        )
    }
}

/// Some blocks of a pose, in one word.
///
/// In a rig of about 168 nodes or more, blocks that are 64 apart share a bit. So a set may hold more than was
/// put in, which costs work and changes no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BlockSet(u64);

impl BlockSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    #[inline(always)]
    pub fn of_block(block: usize) -> Self {
        Self(1 << (block % 64))
    }

    /// The blocks that hold any of `quads`.
    #[inline(always)]
    pub fn of_quads(quads: impl IntoIterator<Item = usize>) -> Self {
        quads.into_iter().fold(Self::NONE, |set, quad| set | Self::of_block(quad / Block::QUADS))
    }

    #[inline(always)]
    pub fn contains(self, block: usize) -> bool {
        self & Self::of_block(block) != Self::NONE
    }

    /// The start of a list that has an item for each block, up to the last that it holds.
    #[inline(always)]
    pub fn up_to_last<T>(self, list: &[T]) -> &[T] {
        if list.len() >= 64 {
            return list;
        }
        &list[..64 - (self.0 & !(u64::MAX << list.len())).leading_zeros() as usize]
    }

    /// Those of `blocks` that it holds, in order.
    #[inline(always)]
    pub fn within(self, blocks: Range<usize>) -> impl Iterator<Item = usize> {
        let word = self.0.rotate_right(blocks.start as u32);
        let lowest =
            move |count: usize| if count < 64 { word & !(u64::MAX << count) } else { word };
        let mut first = blocks.start;
        let mut left = lowest(blocks.end - first);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while left == 0 {
                    first += 64;
                    left = lowest(blocks.end.checked_sub(first)?);
                }
                let block = first + left.trailing_zeros() as usize;
                left &= left - 1;
                Some(block)
            },
        )
    }
}

impl BitOr for BlockSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for BlockSet {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for BlockSet {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for BlockSet {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
