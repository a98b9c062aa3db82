//! Working memory, which grows to fit. Nothing in it outlasts a batch.

use crate::asset::Block;

#[inline(always)]
pub(super) fn sized(buffer: &mut Vec<Block>, blocks: usize) -> &mut [Block] {
    if buffer.len() < blocks {
        grow(buffer, blocks);
    }
    &mut buffer[..blocks]
}

#[cold]
#[inline(never)]
fn grow(buffer: &mut Vec<Block>, blocks: usize) {
    buffer.resize(blocks, bytemuck::Zeroable::zeroed());
}
