//! A replay has the bits that the game had.

use std::collections::BTreeMap;

use animbake::hecs::World;
use animbake::host::Entity;
use animbake::replay::Recording;
use animbake::*;
use animbake_tests::seeded;
use proptest::prelude::*;

use crate::calls::Call;
use crate::game::Game;
use crate::hosts::{Plain, Store};
use crate::rigs::{Troupe, troupe};
use crate::script;

/// The bits of each entity's place, local transforms and morph weights, by its name and the step's end.
type Seen = BTreeMap<(String, Time), Vec<u32>>;

fn bits(place: &Transform, pose: &Pose) -> Vec<u32> {
    let nodes = 0..pose.rig().node_count();
    let transforms = Vec::from_iter(nodes.clone().map(|node| pose.local(node)).chain([*place]));
    let weights = nodes.flat_map(|node| pose.weights(node)).map(|weight| weight.to_bits());
    bytemuck::cast_slice(&transforms).iter().copied().chain(weights).collect()
}

struct Recorded<H> {
    game: Game<H>,
    now: Time,
    seen: Seen,
}

impl<H: Store> Recorded<H> {
    fn play(&mut self, script: &[(Call, u8)]) {
        let spans = [Time::hz(60), Time::hz(60), Time::hz(144), secs(0.07), secs(0.4)];
        for &(call, step) in script {
            self.game.make(call);
            let cast: Vec<Entity> = self.game.inputs.cast.keys().copied().collect();
            cast.iter()
                .for_each(|&own| self.game.animator.record(own, &format!("{own:?}"), secs(500)));
            for _ in 0..step % 4 {
                let span = spans[usize::from(step) % spans.len()];
                self.game.step(span, step / 5);
                self.now += span;
                for &entity in &cast {
                    let place = *self.game.host.find::<Transform>(entity).unwrap();
                    let Some(pose) = self.game.host.find::<Pose>(entity) else { continue };
                    if !pose.is_culled() {
                        self.seen.insert((format!("{entity:?}"), self.now), bits(&place, pose));
                    }
                }
            }
        }
    }
}

/// Plays the first script, then the second, which it takes back, and then the third.
fn assert_replays<H: Store>(troupe: &Troupe, scripts: &[Vec<(Call, u8)>; 3]) {
    let game = Game::<H>::new(Animator::for_host(), troupe, 0, false);
    let mut own = Recorded { game, now: Time::ZERO, seen: Seen::new() };
    let mut snapshot = Snapshot::default();
    own.play(&scripts[0]);
    let before = (own.game.capture(&mut snapshot), own.now, own.seen.clone());
    own.play(&scripts[1]);
    own.game.restore(&snapshot, before.0);
    (own.now, own.seen) = (before.1, before.2);
    own.play(&scripts[2]);

    assert!(own.seen.len() > 100);
    for character in Recording::from_bytes(&own.game.animator.recording()).unwrap().characters {
        let replayed = character.replay(|step| {
            let key = (character.name.clone(), step.time);
            if let Some(expected) = own.seen.remove(&key) {
                assert!(
                    bits(&step.place, &step.pose) == expected,
                    "{key:?}, held: {}",
                    step.is_held
                );
            }
            true
        });
        replayed.unwrap();
    }
    assert_eq!(own.seen.keys().next(), None, "a step is missing");
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn a_replay_has_every_bit_of_every_pose_in_any_host(
        scripts in [script(20..90), script(0..15), script(20..60)],
        troupe in troupe(),
        is_hecs: bool,
    ) {
        match is_hecs {
            true => assert_replays::<World>(&troupe, &scripts),
            false => assert_replays::<Plain>(&troupe, &scripts),
        }
    }

    #[test]
    fn recording_changes_nothing_in_the_game(script in script(10..60), troupe in troupe()) {
        let [mut plain, mut recorded] = [(); 2].map(|()| Game::<World>::new(Animator::new(), &troupe, 0, false));
        for &entity in recorded.inputs.cast.keys() {
            recorded.animator.record(entity, "", secs(1));
        }
        prop_assert!(plain.play(&script) == recorded.play(&script));
    }
}
