//! Snapshots and saves replay to the same bits.

use std::sync::Arc;

use animbake::hecs::{Entity, World};
use animbake::motion::{SCALE, tween};
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{baked, pool, pose_bits, seeded};
use proptest::prelude::*;

use crate::Mode::{self, *};

fn fighter(library: &Library) -> Machine {
    let [idle, walk, run, wave, attack] =
        ["idle", "walk", "run", "wave", "attack"].map(|n| library.clip(n).unwrap());
    let gait = BlendSpace::line(0, [(0.0, walk), (1.0, run)]).unwrap();
    Machine::builder_with(Idle, 0u32)
        .layer(Layer::model_space().masked(&Mask::subtree(&library.rig(), "spine", 1).unwrap()))
        .state(Idle, State::new(idle).fade(secs(0.3)))
        .state(Move, State::new(gait).fade(Fade::new(secs(0.4), Ease::InOutSine)))
        .state(Attack, State::new(attack.once().speed(1.3)).fade(secs(0.1)).priority(1))
        .state(Stagger, State::new(wave.once()).on_layer(1).fade(secs(0.2)).priority(2))
        .can_enter(Stagger, |_, _, blows| blows % 2 == 0)
        .transition(Idle, Move, When::above(0, 0.6))
        .build()
        .unwrap()
}

struct Game {
    world: World,
    animator: Animator,
    fighters: Vec<Entity>,
}

/// What a player of the game does before a step: which fighter, which action, and how much.
type Input = (usize, u8, f32);

impl Game {
    fn new(count: usize) -> Self {
        let library = baked("humanoid");
        let mut world = World::new();
        let machine = fighter(&library);
        let rig = library.rig();
        let spawn = |index: usize| {
            let mut pose = Pose::new(&rig);
            pose.set_interval(1 + index as u16 % 3);
            world.spawn((
                machine.clone(),
                machine.player(),
                pose,
                Transform::IDENTITY,
                RootMotion::applied(),
            ))
        };
        let fighters = (0..count).map(spawn).collect();
        world.spawn((Player::new(library.clip("run").unwrap()), Transform::IDENTITY));
        Self { world, animator: Animator::new(), fighters }
    }

    fn act(&mut self, (fighter, action, amount): Input) {
        let entity = self.fighters[fighter % self.fighters.len()];
        let (machine, player) =
            self.world.query_one_mut::<(&mut Machine, &mut Player)>(entity).unwrap();
        let state: Mode = [Idle, Move, Attack, Stagger][usize::from(action % 4)];
        match action {
            0..4 => _ = machine.try_reset(state),
            4..8 => _ = machine.buffer(state, secs(amount)),
            8 => player.set_parameter(0, amount),
            9 => *machine.data_mut::<u32>().unwrap() += 1,
            _ => {
                _ = self.animator.play(entity, tween(SCALE).to([1.0 + amount; 3], secs(2))).unwrap()
            }
        }
    }

    fn bits(&mut self) -> Vec<u32> {
        let all = self.world.query_mut::<(&Transform, Option<&Pose>)>().into_iter();
        all.flat_map(|(at, pose)| {
            [bytemuck::cast_slice(&[*at]), &pose.map_or(vec![], pose_bits)[..]].concat()
        })
        .collect()
    }

    /// The events and the bits after each input.
    fn play(&mut self, inputs: &[Input], span: Time) -> Vec<(Vec<Event>, Vec<u32>)> {
        let step = |&input| {
            self.act(input);
            (self.animator.step(&mut self.world, span).to_vec(), self.bits())
        };
        inputs.iter().map(step).collect()
    }
}

#[test]
fn a_snapshot_mid_fade_replays_the_same_on_another_thread_count() {
    let mut game = Game::new(1500);
    game.animator = Animator::new().in_pool(Arc::new(pool(1)));
    (0..1500).for_each(|fighter| game.act((fighter, 1 + fighter as u8 % 2, 0.0)));
    game.play(&[(0, 10, 0.5), (1, 6, 0.9), (2, 8, 0.3)], Time::hz(60));
    assert_eq!(game.world.get::<&Player>(game.fighters[1]).unwrap().playing().len(), 2);

    let mut snapshot = Snapshot::default();
    game.animator.capture(&mut game.world, &mut snapshot);
    let inputs: Vec<Input> = (0..60).map(|i| (i * 7, i as u8 % 11, 0.7)).collect();
    let first = game.play(&inputs, Time::hz(60));
    game.animator = std::mem::take(&mut game.animator).in_pool(Arc::new(pool(3)));
    game.animator.restore(&mut game.world, &snapshot);
    assert!(game.play(&inputs, Time::hz(60)) == first);
    assert!(first.iter().map(|(events, _)| events.len()).sum::<usize>() > 1500);
}

#[test]
fn restoring_skips_the_despawned_and_leaves_the_newly_spawned() {
    let mut game = Game::new(2);
    let mut snapshot = Snapshot::default();
    game.animator.capture(&mut game.world, &mut snapshot);
    game.world.despawn(game.fighters[0]).unwrap();
    let late = game.world.spawn((Player::new(baked("prop").clip("spin").unwrap()),));
    assert_eq!(late.id(), game.fighters[0].id());
    game.animator.step(&mut game.world, secs(0.5));
    game.animator.restore(&mut game.world, &snapshot);
    let positions = [game.fighters[1], late]
        .map(|entity| game.world.get::<&Player>(entity).unwrap().position());
    assert_eq!(positions, [Time::ZERO, secs(0.5)]);
}

#[test]
fn a_save_of_a_later_version_or_with_a_lost_clip_is_refused() {
    let library = baked("humanoid");
    let text = serde_json::to_string(&Player::new(library.clip("walk").unwrap()).save()).unwrap();
    let load = |text: String| {
        serde_json::from_str::<SavedPlayer>(&text).unwrap().load(&library).unwrap_err().to_string()
    };
    assert!(load(text.replace(r#""version":6"#, r#""version":99"#)).contains("newer animbake"));
    assert!(load(text.replace("walk", "walks")).contains(r#"did you mean "walk""#));
}

#[test]
fn an_open_window_is_saved_by_name_and_outlasts_a_rebake_and_a_retarget() {
    let old = Blob::prop().clip("swing", 1.0).window("hit", 0.2, 0.6).load();
    let new = Blob::prop().clip("swing", 2.0).event("whoosh", 0.1).window("hit", 0.4, 1.2).load();
    let mut player = Player::new(old.clip("swing").unwrap());
    player.fade_to(old.clip("swing").unwrap(), Fade::new(secs(0.1), Ease::Custom(|t| t))).unwrap();
    player.step(secs(0.5), drop);
    let saved: SavedPlayer =
        serde_json::from_str(&serde_json::to_string(&player.save()).unwrap()).unwrap();

    let retarget = Retarget::new(&new.rig(), &new.rig()).unwrap();
    let mut loaded = saved.load_with(&new.rig(), |name| retarget.clip(&new.clip(name)?)).unwrap();
    let ends = [0.1, 0.2].map(|step| {
        let mut events = Vec::new();
        loaded.step(secs(step), |event| events.push(format!("{:?} {}", event.kind, event.name())));
        events.join(", ")
    });
    assert_eq!(ends, ["", "End hit"]);
}

fn inputs() -> impl Strategy<Value = Vec<Input>> {
    prop::collection::vec((0..3usize, 0..11u8, 0.0..1.0f32), 10..60)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn restoring_at_any_point_of_any_play_replays_it(inputs in inputs(), detour in inputs(), cut in 0.0..1.0) {
        let (before, after) = inputs.split_at((inputs.len() as f64 * cut) as usize);
        let mut game = Game::new(3);
        let mut snapshot = Snapshot::default();
        let span = secs(0.07);
        // Used once already, so that stale slots would show.
        game.play(&detour, span);
        game.animator.capture(&mut game.world, &mut snapshot);
        game.play(before, span);
        game.animator.capture(&mut game.world, &mut snapshot);
        let (then, first) = (game.bits(), game.play(after, span));
        game.animator.restore(&mut game.world, &snapshot);
        prop_assert!(game.bits() == then);
        prop_assert!(game.play(after, span) == first);
    }

    #[test]
    fn a_player_and_a_machine_saved_as_json_play_on_the_same(inputs in inputs()) {
        let (mut game, library) = (Game::new(1), baked("humanoid"));
        game.play(&inputs[1..], secs(0.04));
        game.act(inputs[0]);
        let (machine, player) = game.world.remove::<(Machine, Player)>(game.fighters[0]).unwrap();
        let text = serde_json::to_string(&(machine.save(), player.save())).unwrap();
        let saved: (SavedMachine, SavedPlayer) = serde_json::from_str(&text).unwrap();
        let mut definition = fighter(&library);
        *definition.data_mut::<u32>().unwrap() = *machine.data().unwrap();
        let loaded = (saved.0.load(&definition).unwrap(), saved.1.load(&library).unwrap());

        let [original, loaded] = [(machine, player), loaded].map(|(mut machine, mut player)| {
            let mut pose = Pose::new(&library.rig());
            let mut events = Vec::new();
            let step = |_| {
                let root = machine.step(&mut player, secs(0.1), |e| events.push(format!("{e:?}")));
                Sampler::new().sample([(&player, &mut pose)]);
                (root, pose_bits(&pose))
            };
            ((0..20).map(step).collect::<Vec<_>>(), events)
        });
        prop_assert!(original == loaded);
    }
}
