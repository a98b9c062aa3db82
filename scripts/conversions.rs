//! A user's program that converts to glam and mint and back. `check-install.sh` builds and runs it.

use std::f32::consts::FRAC_PI_2;

use animbake::Transform;
use glam::{Mat4, Quat, Vec3, vec3};
use mint::{ColumnMatrix4, Quaternion, Vector3};

fn main() {
    let parts = (vec3(1.0, 2.0, 3.0), Quat::from_rotation_y(FRAC_PI_2), vec3(2.0, 3.0, 4.0));
    let (translation, rotation, scale) = parts;
    let transform = Transform::new(translation, rotation, scale);
    let matrix = transform.to_matrix();

    assert_eq!(<(Vec3, Quat, Vec3)>::from(transform), parts);
    assert_eq!(Mat4::from(matrix).w_axis, translation.extend(1.0));

    // These need no feature, so they work with any version of glam.
    let (t, r, s) = (transform.translation, transform.rotation, transform.scale);
    assert_eq!((Vec3::from(t), Quat::from_array(r), Vec3::from(s)), parts);
    let expected = Mat4::from_scale_rotation_translation(scale, rotation, translation);
    assert!(Mat4::from_cols_array_2d(&matrix.into()).abs_diff_eq(expected, 1e-5));
    assert!(Mat4::from_cols_array(&matrix.to_cols_array()).abs_diff_eq(expected, 1e-5));

    let (t, r, s): (Vector3<f32>, Quaternion<f32>, _) = transform.into_parts();
    assert_eq!((t.z, r.v.y, r.s, s.x), (3.0, rotation.y, rotation.w, 2.0));
    assert_eq!(Transform::new(t, r, s), transform);
    let in_mint = ColumnMatrix4::from(matrix.to_cols_array());
    assert_eq!(in_mint.w, [1.0, 2.0, 3.0, 1.0].into());
}
