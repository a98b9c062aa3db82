//! Skinning matrices.

use crate::asset::Rig;
use crate::math::Matrix;

/// A character's skinning matrices: each joint's model-space matrix times its inverse bind matrix.
///
/// They are in the order of the glTF's `skin.joints`, one skin after another. There are none while the
/// character is posed [on the GPU](crate::OnGpu).
///
/// ```
/// use animbake::Skin;
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let skin = Skin::new(&library.rig()); // put it on the entity, beside its pose
/// let for_the_gpu: &[u8] = skin.as_bytes();
/// assert_eq!(for_the_gpu.len(), 48 * library.rig().joint_count());
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Skin {
    rig: Rig,
    matrices: Box<[Matrix]>,
    /// It has followed no pose yet.
    pub(crate) is_new: bool,
}

impl Skin {
    /// The skinning matrices of `rig` at rest.
    pub fn new(rig: &Rig) -> Self {
        let at_rest = |&(node, bind): &(u32, Matrix)| rig.rest_pose().models[node as usize] * bind;
        let matrices = rig.hierarchy().joints.iter().map(at_rest).collect();
        Self { rig: rig.clone(), matrices, is_new: true }
    }

    /// The matrices of every skin.
    #[inline]
    pub fn matrices(&self) -> &[Matrix] {
        &self.matrices
    }

    /// The matrices of one skin. It panics unless `skin` is under [`Rig::skin_count`].
    pub fn matrices_of(&self, skin: usize) -> &[Matrix] {
        let start = (0..skin).map(|earlier| self.rig.joints(earlier).len()).sum();
        self.matrices().get(start..start + self.rig.joints(skin).len()).unwrap_or_default()
    }

    /// The matrices of every skin, ready to upload.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self.matrices())
    }

    #[inline(always)]
    pub(crate) fn own_rig(&self) -> &Rig {
        &self.rig
    }

    #[inline(always)]
    pub(crate) fn matrices_mut(&mut self) -> &mut [Matrix] {
        if self.is_new {
            self.start();
        }
        &mut self.matrices
    }

    #[cold]
    fn start(&mut self) {
        if self.matrices.is_empty() {
            *self = Self::new(&self.rig);
        }
        self.is_new = false;
    }

    /// Frees its matrices, until they are next written.
    pub(crate) fn release(&mut self) {
        self.matrices = Box::default();
        self.is_new = true;
    }

    /// Moves it out, and leaves a skin of no joints until it is put back.
    pub(crate) fn take(&mut self) -> Self {
        Self { rig: self.rig.clone(), matrices: std::mem::take(&mut self.matrices), ..*self }
    }
}
