//! Local poses as the baker holds them, and their matrices.
//!
//! The arithmetic is plain f32 in a fixed order, so a bake is the same on every CPU.

use animbake::{Matrix, Transform};
use glam::{DAffine3, DQuat, DVec3};

use crate::import::Part;

/// One track's components, padded with zeros.
pub type Value = [f32; 4];

/// A value for each track: translation, rotation and scale for each node, then the floats.
pub type Pose = Vec<Value>;

/// The part of a node that `track` is, or `None` for a float.
pub fn part_of(track: usize, nodes: usize) -> Option<Part> {
    (track < 3 * nodes).then(|| Part::ALL[track % 3])
}

pub fn values_of(transform: Transform) -> [Value; 3] {
    let padded = |[x, y, z]: [f32; 3]| [x, y, z, 0.0];
    [padded(transform.translation), transform.rotation, padded(transform.scale)]
}

#[inline]
pub fn node(pose: &[Value], node: usize) -> [Value; 3] {
    pose.as_chunks().0[node]
}

#[inline]
pub fn dot(a: Value, b: Value) -> f32 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

#[inline]
pub fn weighted_sum(a: Value, of_a: f32, b: Value, of_b: f32) -> Value {
    std::array::from_fn(|i| a[i] * of_a + b[i] * of_b)
}

/// Turns by `b`, then by `a`.
pub fn turn([ax, ay, az, aw]: Value, [bx, by, bz, bw]: Value) -> Value {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

/// What an additive clip stores for `value`.
pub fn delta(part: Option<Part>, reference: Value, value: Value) -> Value {
    let [x, y, z, w] = reference;
    match part {
        Some(Part::Rotation) => turn([-x, -y, -z, w], value),
        Some(Part::Scale) => {
            let ratio = |i: usize| if reference[i] == 0.0 { 1.0 } else { value[i] / reference[i] };
            [ratio(0), ratio(1), ratio(2), 0.0]
        }
        _ => weighted_sum(value, 1.0, reference, -1.0),
    }
}

/// `delta` added to `base`.
pub fn with_delta(part: Option<Part>, base: Value, delta: Value) -> Value {
    match part {
        Some(Part::Rotation) => turn(base, delta),
        Some(Part::Scale) => std::array::from_fn(|i| base[i] * delta[i]),
        _ => weighted_sum(base, 1.0, delta, 1.0),
    }
}

/// The delta that changes nothing.
pub fn no_change(part: Option<Part>) -> Value {
    part.map_or([0.0; 4], |part| values_of(Transform::IDENTITY)[part as usize])
}

#[inline]
pub fn matrix([t, [x, y, z, w], s]: [Value; 3]) -> Matrix {
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let row = |a: f32, b: f32, c: f32, t: f32| [a * s[0], b * s[1], c * s[2], t];
    let rows = [
        row(1.0 - (y * y2 + z * z2), x * y2 - w * z2, x * z2 + w * y2, t[0]),
        row(x * y2 + w * z2, 1.0 - (x * x2 + z * z2), y * z2 - w * x2, t[1]),
        row(x * z2 - w * y2, y * z2 + w * x2, 1.0 - (x * x2 + y * y2), t[2]),
    ];
    Matrix { rows }
}

#[inline]
pub fn product(a: &Matrix, b: &Matrix) -> Matrix {
    let [b0, b1, b2] = b.rows;
    let row = |[x, y, z, t]: [f32; 4]| {
        let shift = [0.0, 0.0, 0.0, t];
        std::array::from_fn(|i| x * b0[i] + y * b1[i] + z * b2[i] + shift[i])
    };
    Matrix { rows: [row(a.rows[0]), row(a.rows[1]), row(a.rows[2])] }
}

/// Replaces `matrices` with each node's matrix in model space.
pub fn to_model(pose: &[Value], parents: &[Option<usize>], matrices: &mut Vec<Matrix>) {
    matrices.resize(parents.len(), Matrix::IDENTITY);
    for (node, (&local, parent)) in pose.as_chunks().0.iter().zip(parents).enumerate() {
        let above = parent.map_or(&Matrix::IDENTITY, |parent| &matrices[parent]);
        matrices[node] = product(above, &matrix(local));
    }
}

pub fn vector([x, y, z, _]: Value) -> DVec3 {
    DVec3::new(x.into(), y.into(), z.into())
}

pub fn quaternion(rotation: Value) -> DQuat {
    DQuat::from_array(rotation.map(f64::from)).normalize()
}

/// In f64, for edits that invert or decompose.
pub fn affine([t, r, s]: [Value; 3]) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(vector(s), quaternion(r), vector(t))
}

/// The model-space matrix of `node` in f64, or the identity for no node.
pub fn model_affine(pose: &[Value], parents: &[Option<usize>], node: Option<usize>) -> DAffine3 {
    std::iter::successors(node, |&node| parents[node])
        .fold(DAffine3::IDENTITY, |below, above| affine(self::node(pose, above)) * below)
}
