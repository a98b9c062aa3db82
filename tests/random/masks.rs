//! Layers that are masked at each node of a rig in turn.

use animbake::hecs::World;
use animbake::*;
use animbake_tests::{assert_near, assert_same_turn, pose_bits};
use glam::Mat4;

/// Fails unless each subtree mask shows the layer's clip within the subtree and the base's outside it,
/// and gives the scalar bits alone and in a crowd.
pub fn assert_every_subtree_plays(base: &Clip, over: &Clip) {
    let rig = base.rig();
    let time =
        |clip: &Clip, row: usize| secs(clip.duration().as_secs() * (0.3 + 0.05 * row as f64));
    let [below, above] = [base, over].map(|clip| {
        let mut pose = Pose::new(&rig);
        pose.sample(clip, time(clip, 0)).unwrap();
        pose
    });
    let mut animators = [Simd::SCALAR, Simd::default()].map(|simd| Animator::new().with_simd(simd));
    for top in 0..rig.node_count() {
        let mask = Mask::subtree(&rig, rig.name(top), 0).unwrap();
        let first_of = |animator: &mut Animator, crowd: usize| {
            let mut world = World::new();
            let spawn = |row: usize| {
                let mut player = Player::new(base.once().starting_at(time(base, row)));
                let layer = player.add_layer(Layer::local().masked(&mask)).unwrap();
                player
                    .fade_layer(layer, over.once().starting_at(time(over, row)), Time::ZERO)
                    .unwrap();
                world.spawn((player, Pose::new(&rig), Skin::new(&rig)))
            };
            let first = (0..crowd).map(spawn).collect::<Vec<_>>()[0];
            animator.step(&mut world, Time::ZERO);
            world.remove::<(Pose, Skin)>(first).unwrap()
        };
        let (pose, skin) = first_of(&mut animators[0], 1);
        for crowd in [1, 9] {
            let (other, other_skin) = first_of(&mut animators[1], crowd);
            let is_same =
                pose_bits(&other) == pose_bits(&pose) && other_skin.as_bytes() == skin.as_bytes();
            assert!(is_same, "{:?} in a crowd of {crowd}", rig.name(top));
        }

        let mut models: Vec<Mat4> = Vec::new();
        let mut is_inside = Vec::new();
        for node in 0..rig.node_count() {
            let parent = rig.parent(node);
            is_inside.push(node == top || parent.is_some_and(|parent| is_inside[parent]));
            let [moves, turns, _, _] =
                over.animates(node).map(|animates| animates && is_inside[node]);
            let Transform { translation, rotation, scale } = pose.local(node);
            let expected = |is_above| if is_above { above.local(node) } else { below.local(node) };
            assert_near(translation, expected(moves).translation, 1e-5 * rig.size().max(1.0));
            assert_same_turn(rotation, expected(turns).rotation);

            let rotation = glam::Quat::from_array(rotation);
            let local =
                Mat4::from_scale_rotation_translation(scale.into(), rotation, translation.into());
            models.push(parent.map_or(local, |parent| models[parent] * local));
            let size =
                models[node].to_cols_array().iter().fold(1.0, |most: f32, own| most.max(own.abs()));
            assert_near(
                pose.matrices()[node].to_cols_array(),
                models[node].to_cols_array(),
                1e-3 * size,
            );
        }
    }
}
