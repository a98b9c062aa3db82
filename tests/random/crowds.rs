//! Crowds that fill the lanes, whose matrices are read in some steps and not in others.

use animbake::hecs::World;
use animbake::*;
use animbake_tests::seeded;
use proptest::prelude::*;

use crate::rigs::troupe;

const CLIPS: [&str; 5] = ["idle", "walk", "run", "wave", "attack"];

/// The clips that a player blends, and those of its masked layer.
type Recipe = (Vec<usize>, Vec<usize>);

fn recipe() -> impl Strategy<Value = Recipe> {
    let clips = |count| prop::collection::vec(0..CLIPS.len(), count);
    (clips(1..4), clips(0..3))
}

fn player(library: &Library, mask: &Mask, (base, above): &Recipe, row: usize) -> Player {
    let playback = |clip: usize| {
        library.clip(CLIPS[clip]).unwrap().looped().starting_at(secs(0.03 * row as f64))
    };
    let mut player = Player::new(playback(base[0]));
    let layer = player.add_layer(Layer::local().masked(mask).weight(0.7)).unwrap();
    let fades = base[1..].iter().map(|&clip| (0, clip));
    for (layer, clip) in fades.chain(above.iter().map(|&clip| (layer, clip))) {
        player.fade_layer(layer, playback(clip), secs(2.0 + 0.01 * row as f64)).unwrap();
        player.step(secs(0.2), |_| {});
    }
    player
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_crowd_has_each_characters_own_bits_whether_or_not_its_matrices_are_read(
        troupe in troupe(),
        recipes in prop::collection::vec((recipe(), 1..20usize), 1..4),
    ) {
        for simd in Simd::available() {
            let mut world = World::new();
            for species in &troupe {
                let library = &species.libraries[0];
                let rig = library.rig();
                let mask = Mask::subtree(&rig, &species.spine, 1).unwrap();
                for (recipe, count) in &recipes {
                    for row in 0..*count {
                        let player = player(library, &mask, recipe, row);
                        world.spawn((player, Pose::new(&rig), Skin::new(&rig)));
                    }
                }
            }
            let mut animator = Animator::new().with_simd(simd);
            // Reading them has the next step store them.
            for steps in [1, 1, 2] {
                (0..steps).for_each(|_| _ = animator.step(&mut world, Time::hz(30)));
                for (player, pose, skin) in world.query_mut::<(&Player, &Pose, &Skin)>() {
                    let mut alone = Pose::new(&pose.rig());
                    Sampler::new().with_simd(Simd::SCALAR).sample([(player, &mut alone)]);
                    let mut own_skin = Skin::new(&pose.rig());
                    own_skin.update(&alone);
                    let bytes = bytemuck::cast_slice::<Matrix, u8>;
                    prop_assert!(skin.as_bytes() == own_skin.as_bytes(), "{simd}");
                    prop_assert!(bytes(pose.matrices()) == bytes(alone.matrices()), "{simd}");
                }
            }
        }
    }
}
