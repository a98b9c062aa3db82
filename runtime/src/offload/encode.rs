//! Writes one character's program as [`Words`].

use super::tables::Tables;
use crate::asset::{Block, ClipData};
use crate::eval::Evaluator;
use crate::player::Player;
use crate::pose::{MaskData, Pose};
use crate::program::{Code, Mode, Op, PoseOffset, Programs, Shares, Words};

/// The low bits of a plain entry are the share of the way to the next frame, and the others are its frame.
const SHARE_BITS: u32 = 20;
/// In the first word of an entry that has a program.
pub(super) const HAS_PROGRAM: u32 = 1 << 31;

pub(super) type Borrowed<'a> = Programs<&'a ClipData, &'a MaskData>;

/// The whole entry of a player that shows one clip, if two words can say that.
#[inline(always)]
pub(super) fn plain_entry(player: &Player, tables: &mut Tables) -> Option<[u32; 2]> {
    const WHOLE: u32 = (1 << SHARE_BITS) - 1;
    let (clip, ticks) = player.only_moment()?;
    let (frame, share) = clip.timing().locate(ticks);
    if frame >> (32 - SHARE_BITS) != 0 || !clip.plan().stepped.is_empty() {
        return None;
    }
    // Above 2^23 the floats are the whole numbers, so this rounds with no conversion.
    let share = (share.min(1.0) * WHOLE as f32 + (1 << 23) as f32).to_bits() & WHOLE;
    Some([tables.clip(clip.data())?, frame << SHARE_BITS | share])
}

/// Appends the ops that give a player's pose. It gives `None`, part of the way, if the tables are full.
#[inline(always)]
pub(super) fn player<'a>(
    player: &'a Player,
    programs: &mut Borrowed<'a>,
    evaluator: &mut Evaluator,
    tables: &mut Tables,
    words: &mut Words,
) -> Option<()> {
    programs.clear();
    let inertia = player.push_ops(programs);
    for (index, op) in programs.ops.iter().enumerate() {
        match *op {
            Op::Layer { mode, mask, weight, samples } => {
                let mode = match mode {
                    Mode::Whole if index == 0 => 0,
                    Mode::Whole | Mode::Local => 1,
                    Mode::Model => 2,
                    Mode::Additive => 3,
                };
                let mask =
                    mask.map_or(Some(0), |mask| tables.mask(programs.masks[mask as usize]))?;
                let first = Words::first(Code::Layer, mode, 3 + 6 * samples as usize);
                words.push([first, mask, weight.to_bits()]);
            }
            Op::Sample { clip, at, share } => {
                let clip = tables.clip(programs.clips[clip as usize])?;
                let [low, high] = [at.ticks as u32, (at.ticks >> 32) as u32];
                words.push([clip, at.frame, low, high, at.share.to_bits(), share.to_bits()]);
            }
            Op::Inertia { slot, shares } => {
                let inertia = inertia?.get_or_finish(|own| evaluator.serve(player.own_rig(), own));
                offset(&inertia.offsets[slot as usize], shares, words);
            }
            Op::Modify { .. } => {}
        }
    }
    Some(())
}

fn offset(offset: &PoseOffset, shares: Shares, words: &mut Words) {
    words.op(Code::Inertia, 0, |words| {
        words.numbers(&[shares.seconds, shares.nodes, shares.floats]);
        for block in offset.moved.within(0..offset.blocks.len()) {
            words.push([block as u32]);
            words.numbers(bytemuck::cast_slice(&offset.blocks[block]));
        }
    });
}

/// Appends the op that puts at rest what a pose's detail drops.
#[inline(always)]
pub(super) fn detail(pose: &Pose, words: &mut Words) {
    if let Some(detail) = &pose.detail {
        let kept = (0..pose.rig.layout().blocks()).map(|block| detail.kept_cells().of_block(block));
        words.op(Code::Detail, 0, |words| words.0.extend(kept));
    }
}

/// Appends the op that gives a pose which the CPU has computed.
pub(super) fn pose(pose: &Pose, words: &mut Words) {
    let (own, rest) = (pose.locals.quads(), pose.rig.rest_pose().quads());
    let blocks = pose.locals.changed.within(0..pose.locals.blocks.len());
    let quads = blocks.flat_map(|block| block * Block::QUADS..(block + 1) * Block::QUADS);
    words.set(quads.filter(|&quad| own[quad] != rest[quad]).map(|quad| (quad as u32, own[quad])));
    // A pose keeps what its detail drops until it is next sampled.
    detail(pose, words);
}
