//! Translation, rotation and scale.

use bytemuck::{Pod, Zeroable};

use super::{Matrix, affine, quat, vec3};

/// Translation, rotation and scale. A point is scaled, then rotated, then translated.
///
/// ```
/// use animbake::Transform;
///
/// let place = Transform { scale: [2.0; 3], ..Transform::at([1.0, 0.0, 0.0]) };
/// assert_eq!(place.to_matrix().translation(), [1.0, 0.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Transform {
    /// Along x, y and z.
    pub translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// Along x, y and z.
    pub scale: [f32; 3],
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self =
        Self { translation: [0.0; 3], rotation: quat::IDENTITY, scale: [1.0; 3] };

    /// With a half turn about its own Y if `is_turned`. This and its undoing are exact.
    #[inline]
    pub(crate) fn turned(self, is_turned: bool) -> Self {
        let [x, y, z, w] = self.rotation;
        if is_turned { Self { rotation: [-z, w, x, -y], ..self } } else { self }
    }

    /// Undoes [`turned`](Self::turned).
    #[inline]
    pub(crate) fn unturned(self, is_turned: bool) -> Self {
        let [x, y, z, w] = self.rotation;
        if is_turned { Self { rotation: [z, -w, -x, y], ..self } } else { self }
    }

    /// From arrays, or from glam's, nalgebra's or mint's vectors and quaternions.
    pub fn new(
        translation: impl Into<[f32; 3]>,
        rotation: impl Into<[f32; 4]>,
        scale: impl Into<[f32; 3]>,
    ) -> Self {
        Self { translation: translation.into(), rotation: rotation.into(), scale: scale.into() }
    }

    /// A translation alone.
    pub fn at(translation: impl Into<[f32; 3]>) -> Self {
        Self { translation: translation.into(), ..Self::IDENTITY }
    }

    /// Translation, rotation and scale as types that convert from arrays, such as mint's.
    pub fn into_parts<V: From<[f32; 3]>, Q: From<[f32; 4]>>(self) -> (V, Q, V) {
        (self.translation.into(), self.rotation.into(), self.scale.into())
    }

    /// The matrix that does the same.
    #[inline]
    pub fn to_matrix(&self) -> Matrix {
        Matrix { rows: affine::new(self.translation, self.rotation, self.scale) }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Matrix {
    /// The nearest translation, rotation and scale. A shear is lost, and a mirror goes to x.
    pub fn to_transform(&self) -> Transform {
        let [x, y, z] = [0, 1, 2].map(|i| self.column(i));
        let mirror = if self.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale = [vec3::length(x) * mirror, vec3::length(y), vec3::length(z)];
        let rotation = quat::from_axes(vec3::scale(x, mirror), y, z);
        Transform { translation: self.translation(), rotation, scale }
    }
}
