//! Measures two versions of a clip against each other at its frames, several frames at a time.

use std::ops::{Add, Div, Mul, Sub};

use animbake::write::{Channel, Track};

use super::measure::squared_distances;
use super::pose::Value;
use super::resample::{Frames, neutral};
use super::rig::Rig;
use super::take::Take;

const LANES: usize = 4;

/// One number for each of several frames. The compiler turns its arithmetic into SIMD.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Lanes([f32; LANES]);

type Matrix = [[Lanes; 4]; 3];

impl Lanes {
    #[inline(always)]
    fn all(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn with(self, other: Self, operation: impl Fn(f32, f32) -> f32) -> Self {
        let (a, b) = (self.0, other.0);
        Self([
            operation(a[0], b[0]),
            operation(a[1], b[1]),
            operation(a[2], b[2]),
            operation(a[3], b[3]),
        ])
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.with(other, |a, b| if b > a { b } else { a })
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl $name for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(other, f32::$method)
            }
        }
    };
}
operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

/// For each node, its greatest distance at any frame between its places under `a` and under `b`.
pub fn distances(rig: &Rig, take: &Take, frames: Frames, a: &[Track], b: &[Track]) -> Vec<f32> {
    let nodes = rig.kept.len();
    let mut worst = vec![Lanes::default(); nodes];
    let mut models = [vec![Matrix::default(); nodes], vec![Matrix::default(); nodes]];
    for first in (0..frames.count).step_by(LANES) {
        let block =
            Block { frames, at: std::array::from_fn(|i| (first + i).min(frames.count - 1)) };
        for node in 0..nodes {
            for (tracks, model) in [a, b].into_iter().zip(&mut models) {
                let load = |track: usize| block.load(&tracks[track], neutral(rig, take, track));
                let mut local = [load(3 * node), load(3 * node + 1), load(3 * node + 2)];
                if let Some(reference) = &take.reference {
                    local = with_deltas(super::pose::node(reference, node), local);
                }
                let local = matrix(local);
                model[node] = rig.parents[node].map_or(local, |p| product(&model[p], &local));
            }
            let shell = rig.measure.shells[node].map(Lanes::all);
            let abs = |lanes: Lanes| lanes.with(lanes, |a, _| a.abs());
            let [x, y, z] = squared_distances(shell, &models[0][node], &models[1][node], abs);
            worst[node] = worst[node].max(x.max(y).max(z));
        }
    }
    worst.into_iter().map(|lanes| lanes.0.into_iter().fold(0.0, f32::max).sqrt()).collect()
}

/// The frames that are in the lanes.
struct Block {
    frames: Frames,
    at: [usize; LANES],
}

impl Block {
    #[inline(always)]
    fn load(&self, track: &Track, neutral: Value) -> [Lanes; 4] {
        let mut value = neutral.map(Lanes::all);
        let [a, b, c, d] = self.at;
        match track {
            Track::Absent | Track::Neutral => {}
            Track::Channels(channels) => {
                for (component, channel) in value.iter_mut().zip(channels) {
                    *component = match channel {
                        Channel::Constant(constant) => Lanes::all(*constant),
                        Channel::Raw(rows) => Lanes([rows[a], rows[b], rows[c], rows[d]]),
                        Channel::Packed { base, step, levels } => {
                            let level = |frame: usize| levels[frame].cast_signed() as f32;
                            Lanes([level(a), level(b), level(c), level(d)]) * Lanes::all(*step)
                                + Lanes::all(*base)
                        }
                    };
                }
            }
            Track::Stepped(steps) => {
                let width = steps.values.len() / steps.times.len();
                for (lane, frame) in self.at.into_iter().enumerate() {
                    let time = self.frames.time(frame).ticks();
                    let step = steps.times.partition_point(|&at| at <= time).saturating_sub(1);
                    (0..width).for_each(|c| value[c].0[lane] = steps.values[step * width + c]);
                }
            }
        }
        value
    }
}

fn with_deltas(base: [Value; 3], [t, [x, y, z, w], s]: [[Lanes; 4]; 3]) -> [[Lanes; 4]; 3] {
    let [base_t, [bx, by, bz, bw], base_s] = base.map(|value| value.map(Lanes::all));
    let rotation = [
        bw * x + bx * w + by * z - bz * y,
        bw * y - bx * z + by * w + bz * x,
        bw * z + bx * y - by * x + bz * w,
        bw * w - bx * x - by * y - bz * z,
    ];
    [[0, 1, 2, 3].map(|c| base_t[c] + t[c]), rotation, [0, 1, 2, 3].map(|c| base_s[c] * s[c])]
}

/// The rotation may be of any length.
#[inline(always)]
fn matrix([t, [x, y, z, w], s]: [[Lanes; 4]; 3]) -> Matrix {
    let (one, twice) = (Lanes::all(1.0), Lanes::all(2.0) / (x * x + y * y + z * z + w * w));
    let (x2, y2, z2) = (x * twice, y * twice, z * twice);
    let row = |[a, b, c]: [Lanes; 3], t: Lanes| [a * s[0], b * s[1], c * s[2], t];
    [
        row([one - (y * y2 + z * z2), x * y2 - w * z2, x * z2 + w * y2], t[0]),
        row([x * y2 + w * z2, one - (x * x2 + z * z2), y * z2 - w * x2], t[1]),
        row([x * z2 - w * y2, y * z2 + w * x2, one - (x * x2 + y * y2)], t[2]),
    ]
}

#[inline(always)]
fn product(a: &Matrix, b: &Matrix) -> Matrix {
    let mut product = Matrix::default();
    for (row, [x, y, z, t]) in product.iter_mut().zip(*a) {
        for column in 0..4 {
            row[column] = x * b[0][column] + y * b[1][column] + z * b[2][column];
        }
        row[3] = row[3] + t;
    }
    product
}
