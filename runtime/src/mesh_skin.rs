//! Skins whose joints and bind matrices are a mesh's own, and not the blob's.

use std::sync::Arc;

use crate::math::Matrix;
use crate::pose::Pose;
use crate::simd::{Kernel, Lanes, Simd};

/// Skins a mesh of any file by a pose, as armour is by its wearer's. It is a shared handle.
///
/// ```
/// use animbake::{Matrix, MeshSkin, Pose};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
/// # let (rig, inverse_bind) = (library.rig(), Matrix::IDENTITY);
///
/// let glove = MeshSkin::new([(Some(rig.node("hand_r")?), inverse_bind)]);
/// let mut for_the_gpu = [[0.0; 16]];
/// glove.write(&Pose::new(&rig), Matrix::IDENTITY, &mut for_the_gpu);
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MeshSkin(Arc<[Joint]>);

#[derive(Debug)]
struct Joint {
    node: usize,
    /// Each row of the inverse bind matrix, with each number four times, as the columns of a product take it.
    rows: [[f32; 16]; 3],
}

const NO_NODE: usize = usize::MAX;

impl MeshSkin {
    /// From each joint's node and inverse bind matrix. A joint with no node stays still in model space.
    pub fn new(joints: impl IntoIterator<Item = (Option<usize>, Matrix)>) -> Self {
        let joint = |(node, inverse_bind): (Option<usize>, Matrix)| Joint {
            node: node.unwrap_or(NO_NODE),
            rows: inverse_bind.rows.map(|row| std::array::from_fn(|i| row[i / 4])),
        };
        Self(joints.into_iter().map(joint).collect())
    }

    /// How many joints it has.
    pub fn joint_count(&self) -> usize {
        self.0.len()
    }

    /// What it was made from.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = (Option<usize>, Matrix)> {
        self.0.iter().map(|joint| {
            let rows = joint.rows.map(|row| std::array::from_fn(|i| row[4 * i]));
            ((joint.node != NO_NODE).then_some(joint.node), Matrix { rows })
        })
    }

    /// Writes `world` × each joint's model-space matrix × its inverse bind matrix, or as many as fit.
    /// Each is a 4×4, column by column.
    pub fn write(&self, pose: &Pose, world: Matrix, out: &mut [[f32; 16]]) {
        Simd::default().run(ToColumns { joints: &self.0, pose, world, out });
    }
}

/// Two handles are equal when they are clones of one.
impl PartialEq for MeshSkin {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

struct ToColumns<'a> {
    joints: &'a [Joint],
    pose: &'a Pose,
    world: Matrix,
    out: &'a mut [[f32; 16]],
}

impl Kernel for ToColumns<'_> {
    /// The lanes hold the numbers of one matrix, a part at a time.
    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        let Self { joints, pose, world, out } = self;
        let world: [[f32; 4]; 4] = world.into();
        let world: [[f32; 16]; 4] = world.map(|column| bytemuck::cast([column; 4]));
        let last_row: [f32; 16] = std::array::from_fn(|i| f32::from(i >= 12));
        let matrices = if pose.detail.is_none() { pose.matrices() } else { &[] };
        for (joint, out) in joints.iter().zip(out) {
            let other;
            let [x, y, z] = match matrices.get(joint.node) {
                Some(matrix) => &matrix.rows,
                None => {
                    other = pose.model_matrix(joint.node).unwrap_or(Matrix::IDENTITY);
                    &other.rows
                }
            };
            let out: &mut [L::Cell] = bytemuck::cast_slice_mut(out);
            for (part, out) in out.iter_mut().enumerate() {
                // Parts that start at the same row share these, which the compiler sees.
                let row = part % 4_usize.div_ceil(L::COUNT);
                let mut columns = [lanes.splat(0.0); 4];
                for (i, column) in columns.iter_mut().enumerate() {
                    *column = load(lanes, &world[0], row) * lanes.splat(x[i])
                        + load(lanes, &world[1], row) * lanes.splat(y[i])
                        + load(lanes, &world[2], row) * lanes.splat(z[i]);
                }
                let origin = columns[3] + load(lanes, &world[3], row);
                let sum = columns[0] * load(lanes, &joint.rows[0], part)
                    + columns[1] * load(lanes, &joint.rows[1], part)
                    + columns[2] * load(lanes, &joint.rows[2], part)
                    + origin * load(lanes, &last_row, part);
                *out = lanes.store(sum);
            }
        }
    }
}

#[inline(always)]
fn load<L: Lanes>(lanes: L, numbers: &[f32; 16], part: usize) -> L::Value {
    lanes.load(&bytemuck::cast_slice(numbers)[part])
}
