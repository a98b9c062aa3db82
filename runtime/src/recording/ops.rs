//! A program's ops as words, and back.

use std::borrow::Borrow;
use std::sync::Arc;

use super::definition::{Definition, Definitions};
use super::stream::{Words, halves, whole};
use crate::asset::{Clip, ClipData};
use crate::pose::{Mask, MaskData};
use crate::program::{Holds, Mode, Op, Programs, Shares};

const LAYER: u32 = 0;
const SAMPLE: u32 = 1;
const INERTIA: u32 = 2;
const MODES: [Mode; 4] = [Mode::Whole, Mode::Local, Mode::Model, Mode::Additive];

/// A reference to a shared clip or mask, from which a share can be taken if it is new.
pub(super) struct Lent<'a, T>(&'a Arc<T>);

impl<T> Borrow<T> for Lent<'_, T> {
    fn borrow(&self) -> &T {
        self.0
    }
}

impl<'a, T> Holds<'a, T> for Lent<'a, T> {
    #[inline(always)]
    fn hold(shared: &'a Arc<T>) -> Self {
        Self(shared)
    }
}

pub(super) type LentPrograms<'a> = Programs<Lent<'a, ClipData>, Lent<'a, MaskData>>;

#[inline(always)]
pub(super) fn to_words(op: &Op, programs: &LentPrograms, definitions: &mut Definitions) -> Words {
    match *op {
        Op::Layer { mode, mask, weight, samples } => {
            let number =
                |mask| definitions.number(programs.masks[mask as usize].0, Definition::Mask);
            let mode = MODES.iter().position(|&own| own == mode).unwrap_or_default() as u32;
            [
                LAYER | mode << 8,
                mask.map(number).map_or(0, |mask| mask + 1),
                weight.to_bits(),
                samples,
            ]
        }
        Op::Sample { clip, at, share } => {
            let clip = definitions.number(programs.clips[clip as usize].0, Definition::Clip);
            let [low, high] = halves(at.ticks as u64);
            [SAMPLE | clip << 8, low, high, share.to_bits()]
        }
        Op::Inertia { slot, shares: Shares { seconds, nodes, floats } } => {
            [INERTIA | slot << 8, seconds.to_bits(), nodes.to_bits(), floats.to_bits()]
        }
        Op::Modify { .. } => unreachable!("a player writes no modifiers"),
    }
}

/// The program, if it is one that a player could have written. `slots` is the number of inertia's offsets.
pub(super) fn from_words<'a, 'c: 'a>(
    words: &[Words],
    slots: usize,
    clip: impl Fn(u32) -> Option<&'c Clip>,
    mask: impl Fn(u32) -> Option<&'a Mask>,
) -> Option<Programs<&'a ClipData, &'a MaskData>> {
    let mut programs = Programs::<&ClipData, &MaskData>::default();
    let mut samples_due = 0;
    for &[head, a, b, c] in words {
        let number = head >> 8;
        programs.ops.push(match head & 0xff {
            LAYER if samples_due == 0 && c > 0 => {
                samples_due = c;
                if a > 0 {
                    programs.masks.push(mask(a - 1)?.data());
                }
                let mask = (a > 0).then(|| programs.masks.len() as u32 - 1);
                Op::Layer {
                    mode: *MODES.get(number as usize)?,
                    mask,
                    weight: f32::from_bits(b),
                    samples: c,
                }
            }
            SAMPLE if samples_due > 0 => {
                samples_due -= 1;
                let clip = clip(number)?;
                let ticks = (whole(a, b) as i64).clamp(0, clip.duration().ticks());
                programs.clips.push(clip.data());
                let at = clip.timing().moment(ticks);
                Op::Sample { clip: programs.clips.len() as u32 - 1, at, share: f32::from_bits(c) }
            }
            INERTIA if samples_due == 0 && (number as usize) < slots => {
                let [seconds, nodes, floats] = [a, b, c].map(f32::from_bits);
                Op::Inertia { slot: number, shares: Shares { seconds, nodes, floats } }
            }
            _ => return None,
        });
    }
    (samples_due == 0).then_some(programs)
}
