//! The legs that placed feet leave to the GPU.

use std::sync::Arc;

use smallvec::SmallVec;

use super::super::two_bone::Limb;
use super::leg::Body;
use super::planting::Planting;
use crate::asset::Rig;
use crate::modify::batch::Posed;
use crate::program::{Code, Words};
use crate::simd::One;

/// What a character's feet have left for the GPU to do.
#[derive(Debug)]
pub(in crate::modify) struct Plantings {
    pub(super) rig: Rig,
    pub(super) body: Arc<Body>,
    /// One for each leg, or none.
    pub(super) each: SmallVec<[Planting<f32>; 2]>,
}

impl Plantings {
    pub fn clear(&mut self) {
        self.each.clear();
    }

    /// Each leg that is to move, unless they are of another `rig`, as when the pose has just been replaced.
    #[inline(always)]
    fn of(&self, rig: &Rig) -> impl Iterator<Item = (&Limb, &Planting<f32>)> {
        let legs = if self.rig == *rig { &self.body.legs[..] } else { &[] };
        let limbs = legs.iter().map(|leg| &leg.limb);
        limbs.zip(&self.each).filter(|(_, own)| own.target[0].is_finite())
    }

    /// Does to one character what the GPU is to do.
    pub fn preview(&self, posed: &mut Posed) {
        let rig = posed.rig;
        posed.in_lanes(One, |_, pose| {
            self.of(rig).for_each(|(limb, planting)| planting.apply(limb, pose));
        });
    }

    #[inline]
    pub fn write_ops(&self, rig: &Rig, words: &mut Words) {
        for (limb, Planting { target, bend, turn }) in self.of(rig) {
            words.op(Code::Plant, (bend[3] > 0.0).into(), |words| {
                words.push(limb.joints().map(|node| node as u32));
                words.numbers(target);
                words.numbers(bend);
                words.numbers(turn);
            });
        }
    }
}

impl Clone for Plantings {
    fn clone(&self) -> Self {
        Self { rig: self.rig.clone(), body: self.body.clone(), each: self.each.clone() }
    }

    /// Keeps its list's room, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        self.rig.clone_from(&other.rig);
        self.body.clone_from(&other.body);
        self.each.clone_from(&other.each);
    }
}
