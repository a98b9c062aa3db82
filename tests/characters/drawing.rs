//! What a renderer takes: bounds, details for the distance, and skins for meshes of other files.

use animbake::hecs::World;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{assert_near, baked};
use glam::{Mat4, Quat, Vec3};

fn mat4(matrix: Matrix) -> Mat4 {
    Mat4::from_cols_array(&matrix.to_cols_array())
}

#[test]
fn a_mesh_skin_is_the_product_of_world_node_and_bind_with_any_detail() {
    let library = baked("humanoid");
    let rig = library.rig();
    let world =
        Transform::new([1.0, 2.0, 3.0], Quat::from_rotation_y(0.7), [2.0, 1.0, 0.5]).to_matrix();
    let bind = Transform::new([0.0, -1.0, 0.2], Quat::from_rotation_x(-0.4), [3.0; 3]).to_matrix();
    let nodes = [Some(rig.node("hand_r").unwrap()), None, Some(rig.node("spine").unwrap())];
    let skin = MeshSkin::new(nodes.map(|node| (node, bind)));
    for detail in [None, Some(&Detail::ending_at(&rig, ["chest"]).unwrap())] {
        let mut pose = Pose::new(&rig);
        pose.set_detail(detail).unwrap();
        pose.sample(&library.clip("attack").unwrap(), secs(0.4)).unwrap();
        let mut out = [[7.0; 16]; 4];
        skin.write(&pose, world, &mut out);
        for (found, node) in out.iter().zip(nodes) {
            let model = node.map_or(Matrix::IDENTITY, |node| pose.model_matrix(node).unwrap());
            assert_near(*found, (mat4(world) * mat4(model) * mat4(bind)).to_cols_array(), 1e-4);
        }
        assert_eq!(out[3], [7.0; 16]);
    }
}

#[test]
fn bounds_hold_every_clip_at_any_rotation_and_little_more() {
    let arm = Blob::chain(&["shoulder", "elbow", "hand"], [0.0, 1.0, 0.0]).skinned();
    let library = arm.clip("slide", 1.0).x(|t| 10.0 * t).load();
    let Bounds { min, max } = RigBounds::of(&library).around(&[None, None, Some(0.5)]).unwrap();
    let shoulder = Vec3::from(library.rig().rest(0).translation).with_x(0.0);
    let spare = [shoulder - 2.5 - Vec3::from(min), Vec3::from(max) - (shoulder.with_x(10.0) + 2.5)];
    assert!(
        spare.iter().all(|own| own.min_element() >= 0.0 && own.max_element() < 1.5),
        "{spare:?}"
    );
    assert_eq!(RigBounds::of(&library).around(&[]), None);
}

#[test]
fn a_distant_detail_drops_fingers_and_keeps_slots_and_what_clips_hide() {
    let mut blob = Blob::chain(&["shoulder", "elbow", "hand"], [0.0, 1.0, 0.0]);
    for name in ["finger", "slot", "coin"] {
        blob = blob.node(name, "hand", [0.1, 0.0, 0.0]);
    }
    let turn = |t: f32| Quat::from_rotation_z(t);
    let blob = blob.clip("grip", 1.0).scale(5, |t| [1.0 - t; 3]);
    let library = (2..6).fold(blob, |blob, node| blob.rotation(node, turn)).load();
    let radii = [Some(0.3), Some(0.3), Some(0.05), Some(0.03), None, Some(0.03)];

    let mut pose = Pose::new(&library.rig());
    pose.set_detail(Some(&RigBounds::of(&library).without_small_parts(&radii))).unwrap();
    pose.sample(&library.clip("grip").unwrap(), secs(0.5)).unwrap();
    assert_eq!(
        [2, 3, 4, 5].map(|node| pose.local(node).rotation[2] > 0.2),
        [true, false, true, true]
    );
}

#[test]
fn a_node_of_a_culled_character_can_be_asked_for() {
    let library =
        Blob::chain(&["shoulder", "hand"], [0.0, 1.0, 0.0]).clip("slide", 9.0).x(|t| t).load();
    let mut pose = Pose::new(&library.rig());
    pose.set_culled(true);
    let mut world = World::new();
    let arm = world.spawn((Player::new(library.clip("slide").unwrap()), pose));
    let mut animator = Animator::new();
    animator.step(&mut world, secs(2.0));
    assert_near([animator.node_matrix(&mut world, arm, 1).unwrap().translation()[0]], [2.0], 1e-3);
    assert_eq!(animator.node_matrix(&mut world, arm, 2), None);
}
