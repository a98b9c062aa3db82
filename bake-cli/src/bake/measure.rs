//! The one measure of error: how far a node's origin, or a point of its shell, is displaced.

use std::ops::{Add, Mul, Sub};

use animbake::Matrix;

/// A morph weight or named track is stored within this share of its range in the clip.
pub(crate) const FLOAT_TOLERANCE: f32 = 0.001;

/// How far along each of a node's axes its shell lies at rest, as a share of the rig's size.
const SHELL: f32 = 0.02;

/// Measures the distance between two placings of a rig's node.
#[derive(Default)]
pub(crate) struct Measure {
    /// For each node, where its shell crosses each axis, in the node's own units.
    pub(super) shells: Vec<[f32; 3]>,
}

impl Measure {
    pub fn of(rig: &animbake::Rig) -> Self {
        Self::new(rig.size(), animbake::Pose::new(rig).matrices())
    }

    pub(super) fn new(size: f32, rest: &[Matrix]) -> Self {
        let shell = |matrix: &Matrix| {
            let square = |axis: usize| matrix.rows.iter().map(|row| row[axis] * row[axis]).sum();
            let lengths = [0, 1, 2].map(square).map(f32::sqrt);
            // An axis that is scaled to nothing at rest borrows the length of another.
            let longest = lengths.into_iter().fold(0.0, f32::max);
            let fallback = if longest > 1e-6 { longest } else { 1.0 };
            let usable = |length| if length > 1e-4 * fallback { length } else { fallback };
            lengths.map(|length| SHELL * size / usable(length))
        };
        Self { shells: rest.iter().map(shell).collect() }
    }

    /// In the rig's units, between two model-space matrices. It is infinite if either overflows.
    #[inline]
    pub fn distance(&self, node: usize, a: &Matrix, b: &Matrix) -> f32 {
        let squares = squared_distances(self.shells[node], &a.rows, &b.rows, f32::abs);
        let overflows = (squares[0] + squares[1] + squares[2]).is_nan();
        if overflows { f32::INFINITY } else { squares[0].max(squares[1]).max(squares[2]).sqrt() }
    }

    /// How far f32 arithmetic alone may displace a node that lies where `matrix` does.
    pub fn rounding(matrix: &Matrix) -> f32 {
        let [x, y, z] = matrix.translation();
        4e-6 * (x * x + y * y + z * z).sqrt()
    }
}

/// For each axis, the squared displacement of the worse of its two shell points.
///
/// The origin lies between them, so it is never the worst. `T` is a number, or several in lanes.
#[inline(always)]
pub(super) fn squared_distances<T>(
    shell: [T; 3],
    a: &[[T; 4]; 3],
    b: &[[T; 4]; 3],
    abs: impl Fn(T) -> T,
) -> [T; 3]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    let apart = |c: usize| [a[0][c] - b[0][c], a[1][c] - b[1][c], a[2][c] - b[2][c]];
    let dot = |a: [T; 3], b: [T; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let origin = apart(3);
    let along = |axis: usize| {
        let (turned, reach) = (apart(axis), shell[axis]);
        let crossed = abs(dot(origin, turned));
        dot(origin, origin) + (crossed + crossed + dot(turned, turned) * reach) * reach
    };
    [along(0), along(1), along(2)]
}
