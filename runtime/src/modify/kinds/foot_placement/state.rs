//! What foot placement keeps from step to step, and how that gets into the lanes and back.

use arrayvec::ArrayVec;

use super::heights::{FootHeight, Hips};
use super::lock::Lock;
use super::planting::Planting;
use super::treadmill::Treadmill;
use crate::math::{Quad, Real, Vec3, vec3};
use crate::modify::trail::{Carry, Trail};
use crate::time::Time;

pub(super) const MOST_LEGS: usize = 8;
const VERSION: u32 = 1;

/// The first four have a vector in the world's axes.
pub(super) type FootQuads = [Quad; 5];
pub(super) type HipsQuads = [Quad; 2];

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// The normal and the height under each foot. A height of NaN stands for the clips' own floor.
    pub grounds: ArrayVec<Quad, MOST_LEGS>,
    /// Where the entity was at the last run. Points are from there.
    pub origin: Vec3,
    pub trail: Trail,
    /// With one, the entity's own place does not count.
    pub treadmill: Option<Treadmill>,
    pub hips: HipsQuads,
    pub feet: ArrayVec<FootQuads, MOST_LEGS>,
    pub left: LeftToGpu,
}

/// What the last run has left for the GPU to do, if anything.
#[derive(Clone, Debug, Default)]
pub(super) struct LeftToGpu {
    /// Whether the next run is to leave it. That holds for all of a batch, or for none.
    pub is_wanted: bool,
    /// The translation to give the hips.
    pub hips: Option<Vec3>,
    pub legs: ArrayVec<Planting<f32>, MOST_LEGS>,
}

impl Memory {
    pub fn carry(&mut self, carry: &Carry) {
        self.origin = carry.point(self.origin);
        carry.turn(self.feet.iter_mut().flat_map(|quads| &mut quads[..4]));
    }
}

/// How a [`FootPlacement`](crate::FootPlacement) holds its feet and hips, to put in a save game. A
/// snapshot has it already.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FootState {
    version: u32,
    /// How long ago it last ran, unless it is to start afresh.
    waited: Option<Time>,
    origin: Vec3,
    trail: Trail,
    hips: HipsQuads,
    feet: Vec<FootQuads>,
}

impl FootState {
    pub(super) fn new(memory: &Memory, waited: Option<Time>) -> Self {
        // What it has not worked out may be NaN, which JSON cannot hold.
        let afresh = Memory::default();
        let Memory { origin, trail, hips, ref feet, .. } = *waited.map_or(&afresh, |_| memory);
        Self { version: VERSION, waited, origin, trail, hips, feet: feet.to_vec() }
    }

    /// Copies it into `memory` if it fits, and gives how long ago it last ran.
    pub(super) fn load(&self, memory: &mut Memory) -> Option<Time> {
        if self.version != VERSION || self.feet.len() != memory.feet.len() {
            return None;
        }
        memory.origin = self.origin;
        memory.trail = self.trail;
        memory.hips = self.hips;
        memory.feet.copy_from_slice(&self.feet);
        self.waited.filter(|&waited| waited >= Time::ZERO)
    }
}

#[inline(always)]
pub(super) fn unpack_hips<R: Real>([own, [flight, lag, ..]]: [[R; 4]; 2]) -> Hips<R> {
    let [rise, speed, clearance, climb_speed] = own;
    Hips { rise, speed, clearance, climb_speed, flight, lag }
}

#[inline(always)]
pub(super) fn pack_hips<R: Real>(hips: &Hips<R>) -> [[R; 4]; 2] {
    let Hips { rise, speed, clearance, climb_speed, flight, lag } = *hips;
    let zero = rise.constant(0.0);
    [[rise, speed, clearance, climb_speed], [flight, lag, zero, zero]]
}

#[inline(always)]
pub(super) fn unpack_foot<R: Real>(quads: [[R; 4]; 5]) -> (Lock<R>, FootHeight<R>) {
    let [ankle, toe, offset, tilt, [wanted, lag, speed, _]] = quads;
    let lock = Lock {
        ankle: vec3::xyz(ankle),
        looseness: ankle[3],
        toe: vec3::xyz(toe),
        step: toe[3],
        offset: vec3::xyz(offset),
        swivel: offset[3],
    };
    (lock, FootHeight { wanted, lag, speed, tilt: vec3::xyz(tilt), swing: tilt[3] })
}

#[inline(always)]
pub(super) fn pack_foot<R: Real>(lock: &Lock<R>, height: &FootHeight<R>) -> [[R; 4]; 5] {
    [
        with(lock.ankle, lock.looseness),
        with(lock.toe, lock.step),
        with(lock.offset, lock.swivel),
        with(height.tilt, height.swing),
        vec3::padded([height.wanted, height.lag, height.speed]),
    ]
}

#[inline(always)]
fn with<R>([x, y, z]: [R; 3], last: R) -> [R; 4] {
    [x, y, z, last]
}
