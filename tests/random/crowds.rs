//! Crowds that fill the lanes, whose matrices are read in some steps and not in others.

use animbake::hecs::{EntityBuilder, World};
use animbake::*;
use animbake_tests::{baked, pool, seeded};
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

/// It has more characters, and more kinds of modifier, than the queue holds at once, or else many small tables.
#[test]
fn a_character_has_its_own_bits_whatever_it_is_queued_with() {
    let library = baked("humanoid");
    let rig = library.rig();
    let spawn = |world: &mut World, row: usize, kinds: usize| {
        let clip = library.clip(CLIPS[row % CLIPS.len()]).unwrap();
        let mut entity = EntityBuilder::new();
        entity.add(Player::new(clip.looped().starting_at(secs(0.01 * row as f64))));
        entity.add_bundle((Pose::new(&rig), Skin::new(&rig)));
        let nodes = [row % kinds % 10, row % kinds / 10];
        let edits = nodes.map(|node| NodeEdit::offset(node).translation([0.1, 0.0, 0.0]));
        if !row.is_multiple_of(11) {
            entity.add(edits.into_iter().fold(Modifiers::new(), Modifiers::with));
        }
        if row < 30 {
            // Each of these makes other tables.
            (row & 1 != 0).then(|| entity.add(0_u8));
            (row & 2 != 0).then(|| entity.add(0_u16));
            (row & 4 != 0).then(|| entity.add(0_u32));
        }
        world.spawn(entity.build())
    };
    let mut scalar = Animator::new().with_simd(Simd::SCALAR);
    for (count, kinds) in [(30, 2), (200, 100), (1300, 3)] {
        let mut world = World::new();
        let entities: Vec<_> = (0..count).map(|row| spawn(&mut world, row, kinds)).collect();
        Animator::new().in_pool(pool(1).into()).step(&mut world, Time::hz(30));
        for (row, entity) in entities.into_iter().enumerate() {
            let mut own_world = World::new();
            let alone = spawn(&mut own_world, row, kinds);
            scalar.step(&mut own_world, Time::hz(30));
            let (skin, alone) = (world.get::<&Skin>(entity), own_world.get::<&Skin>(alone));
            assert!(skin.unwrap().as_bytes() == alone.unwrap().as_bytes(), "{row} of {count}");
        }
    }
}
