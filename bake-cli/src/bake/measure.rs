//! The one measure of error: how far a node's origin, or a point of its shell, is displaced.

use animbake::Matrix;

/// A morph weight or named track is stored within this share of its range in the clip.
pub(crate) const FLOAT_TOLERANCE: f32 = 0.001;

/// An error under this share of the rig's size does not show.
pub(super) const NOTICEABLE: f32 = 0.001;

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
    pub fn distance(&self, node: usize, a: &Matrix, b: &Matrix) -> f32 {
        self.squared_distance(node, a, b).sqrt()
    }

    /// The node that is farthest apart in two poses, and how far.
    pub(super) fn farthest(&self, a: &[Matrix], b: &[Matrix]) -> (usize, f32) {
        let squares =
            (0..a.len()).map(|node| (node, self.squared_distance(node, &a[node], &b[node])));
        let (node, square) = squares.fold((0, 0.0), |a, b| if b.1 > a.1 { b } else { a });
        (node, square.sqrt())
    }

    /// Each axis has a shell point either way. The origin lies between, so is never the worst.
    #[inline(always)]
    pub(super) fn squared_distance(&self, node: usize, a: &Matrix, b: &Matrix) -> f32 {
        // For each axis and the origin: its change squared, and times the origin's change.
        let (mut squares, mut crossed) = ([0.0; 4], [0.0; 4]);
        for (a, b) in a.rows.iter().zip(&b.rows) {
            for column in 0..4 {
                let change = a[column] - b[column];
                squares[column] += change * change;
                crossed[column] += change * (a[3] - b[3]);
            }
        }
        let shell = self.shells[node];
        let along = |axis: usize| {
            (2.0 * f32::abs(crossed[axis]) + squares[axis] * shell[axis]) * shell[axis]
        };
        let (x, y, z) = (along(0), along(1), along(2));
        let larger = |a: f32, b: f32| if b > a { b } else { a };
        if (x + y + z).is_nan() { f32::INFINITY } else { squares[3] + larger(larger(x, y), z) }
    }

    /// How far f32 arithmetic alone may displace a node that lies where `matrix` does.
    pub fn rounding(matrix: &Matrix) -> f32 {
        let [x, y, z] = matrix.translation();
        4e-6 * (x * x + y * y + z * z).sqrt()
    }
}
