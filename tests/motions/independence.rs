//! Random games of motions: neither the size of the steps nor another entity, group or future changes what one does.

use animbake::hecs::Entity;
use animbake::motion::*;
use animbake::*;
use animbake_tests::{Game, seeded};
use proptest::prelude::*;

use crate::cutscene_laws::{Shot, cast};

const X: Property<Transform, f32> = TRANSLATION_X;
const TENTH: Time = Time::hz(10);
const LATE: MotionGroup = MotionGroup(1);

/// What a game may do to an entity, between steps.
#[derive(Clone, Debug)]
enum Call {
    Tween(u8, f32, i64),
    Cutscene(Shot),
    Control(u8, f32),
    /// So many tenths of a second pass.
    Pass(i64),
}

fn calls() -> impl Strategy<Value = Vec<Call>> {
    let one = prop_oneof![
        4 => (0..11_u8, -3.0..3.0_f32, 5..90_i64).prop_map(|(a, b, c)| Call::Tween(a, b, c)),
        1 => Shot::any().prop_map(Call::Cutscene),
        3 => (0..10_u8, 0.0..1.0_f32).prop_map(|(kind, amount)| Call::Control(kind, amount)),
        5 => (1..5_i64).prop_map(Call::Pass),
    ];
    prop::collection::vec(one, 1..20)
}

struct Play {
    game: Game,
    clips: [Clip; 6],
    /// It moves evenly, for the others to follow.
    leader: Entity,
    actors: [Entity; 2],
}

impl Play {
    fn new() -> Self {
        let clips = cast(false);
        let mut game = Game::default();
        game.animator.set_group_separate(LATE, true);
        let leader = game.world.spawn((Transform::IDENTITY,));
        game.play(leader, tween(X).to(200.0, secs(100)));
        let actors = [(); 2].map(|()| {
            let more = (RootMotion::applied(), Color::WHITE);
            game.character(Player::new(&clips[0]), more)
        });
        game.step(0.0);
        Self { game, clips, leader, actors }
    }

    fn tween(&mut self, actor: Entity, kind: u8, amount: f32, time: Time) -> MotionHandle {
        let spring = Spring::new(time, 0.2);
        let slide = tween(X).to(amount, time).ease(Ease::InOutQuad);
        let motion = match kind {
            0 => return self.game.play(actor, slide),
            1 => return self.game.play(actor, tween(X).to(amount, per_second(3.0))),
            2 => return self.game.play(actor, tween(X).spring_to(amount, spring)),
            3 => return self.game.play(actor, tween(X).follow(self.leader, amount, spring)),
            4 => return self.game.play(actor, tween(ROTATION_Y).spring_to_angle(amount, spring)),
            5 => tween(X).by(amount, time).repeat_incremental(2),
            6 => tween(X).punch(amount, 3, time).into(),
            7 => sequence![slide, marker("out"), tween(X).to(1.0, time)].yoyo(),
            8 => tween(X).from(amount, time).delay(time),
            9 => tween(SCALE).shake([0.3; 3], 5, 1, time).into(),
            _ => tween(ALPHA).to(amount, time).repeat_yoyo(3),
        };
        self.game.play(actor, motion)
    }

    /// Makes any call but a passing of time.
    fn make(&mut self, call: &Call, actor: Entity, group: MotionGroup) {
        let handle = match *call {
            Call::Tween(kind, amount, length) => {
                self.tween(actor, kind, amount, Time::hz(100) * length)
            }
            Call::Cutscene(ref shot) => self.game.play(actor, shot.motion(&self.clips[2..])),
            Call::Control(kind, amount) => return self.control(actor, kind, amount),
            Call::Pass(_) => return,
        };
        self.game.animator.motions(handle).set_group(group);
    }

    fn control(&mut self, actor: Entity, kind: u8, amount: f32) {
        let Game { world, animator } = &mut self.game;
        let mut motions = animator.motions(actor);
        match kind {
            0 => motions.cancel(),
            1 => motions.revert(world),
            2 => _ = motions.pause(),
            3 => _ = motions.resume(),
            4 => _ = motions.set_speed(2.0 * amount + 0.25),
            5 => _ = motions.seek(world, secs(amount)),
            6 => _ = motions.complete(world),
            7 => _ = motions.restart(world),
            8 => _ = motions.set_target(amount),
            _ => world.insert_one(actor, TimeScale::new(0.5 * (4.0 * amount).floor())).unwrap(),
        }
    }

    /// The motions' events are without their handles, which count all the motions that have been started.
    fn step(&mut self, group: MotionGroup, span: Time) -> Vec<(Option<Entity>, String)> {
        let Game { world, animator } = &mut self.game;
        let events = match group {
            LATE => animator.step_group(world, LATE, span),
            _ => animator.step(world, span),
        };
        let describe = |event: &Event| match event {
            Event::Motion(event) => (event.entity, format!("{:?}", event.kind)),
            Event::Clip(entity, event) => {
                (Some(*entity), format!("{} {:?}", event.name(), event.kind))
            }
            _ => unreachable!("there is no machine"),
        };
        events.iter().map(describe).collect()
    }

    /// Makes a call, and gives the actor's events.
    fn perform(
        &mut self,
        call: &Call,
        actor: Entity,
        group: MotionGroup,
        rate: u32,
    ) -> Vec<String> {
        self.make(call, actor, group);
        let &Call::Pass(tenths) = call else { return Vec::new() };
        let steps = (TENTH * tenths).ticks() / Time::hz(rate).ticks();
        let events = (0..steps).flat_map(|_| self.step(group, Time::hz(rate)));
        events.filter(|(entity, _)| *entity == Some(actor)).map(|(_, event)| event).collect()
    }

    fn values(&mut self, actor: Entity) -> Vec<f32> {
        let Transform { translation, rotation, scale } = *self.game.get(actor);
        let rest = [self.game.get::<Color>(actor).0[3], self.game.at(actor, "node")[0]];
        [&translation[..], &rotation.map(f32::abs), &scale, &rest].concat()
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn tweened_values_and_events_agree_at_10_60_and_240_hz(calls in calls()) {
        let mut plays = [10, 60, 240].map(|rate| (Play::new(), rate));
        // Cutscenes have laws of their own.
        for call in calls.iter().filter(|call| !matches!(call, Call::Cutscene(_))) {
            let [first, others @ ..] = plays.each_mut().map(|(play, rate)| {
                let actor = play.actors[0];
                // What one motion finds of another's writing depends on when in a step it looks.
                if matches!(call, Call::Tween(kind, ..) if ![6, 9].contains(kind)) {
                    play.game.animator.motions(actor).cancel();
                }
                (play.perform(call, actor, MotionGroup(0), *rate), play.values(actor))
            });
            for (events, values) in others {
                prop_assert_eq!(&events, &first.0);
                let is_near = values.iter().zip(&first.1).all(|(a, b)| (a - b).abs() < 2e-3);
                prop_assert!(is_near, "{values:?} is not {:?}", first.1);
            }
        }
    }

    #[test]
    fn what_one_entity_or_group_does_changes_no_other(
        own in calls(),
        others in calls(),
        is_late: bool,
    ) {
        let [own_group, other_group] = if is_late { [LATE, MotionGroup(0)] } else { [MotionGroup(0), LATE] };
        let [alone, in_company] = [false, true].map(|has_company| {
            let mut play = Play::new();
            let [actor, other] = play.actors;
            play.game.animator.motions(play.leader).set_group(own_group);
            let mut seen = Vec::new();
            for (call, other_call) in own.iter().zip(others.iter().cycle()) {
                let mut events = play.perform(call, actor, own_group, 30);
                if has_company {
                    // In its own group, it is stepped together with the first.
                    let is_apart = seen.len() % 2 == 0 || matches!(other_call, Call::Pass(_));
                    play.make(other_call, other, if is_apart { other_group } else { own_group });
                    // A plain step is the players' too, and so is theirs to share.
                    if !is_late || !own.iter().any(|call| matches!(call, Call::Cutscene(_))) {
                        let overheard = play.step(other_group, TENTH).into_iter();
                        events.extend(overheard.filter(|own| own.0 == Some(actor)).map(|own| own.1));
                    }
                }
                let delta = play.game.get::<RootMotion>(actor).delta;
                seen.push((events, play.values(actor), delta));
            }
            seen
        });
        prop_assert_eq!(alone, in_company);
    }

    #[test]
    fn after_a_restore_nothing_that_came_after_the_capture_shows(
        before in calls(),
        undone in calls(),
        after in calls(),
    ) {
        let [straight, restored] = [&[][..], &undone].map(|undone| {
            let mut play = Play::new();
            let actor = play.actors[0];
            before.iter().for_each(|call| _ = play.perform(call, actor, MotionGroup(0), 30));
            // A snapshot holds the properties that its motions drive.
            play.game.play(actor, tween(ALPHA).to(0.0, secs(1)).delay(secs(999)));
            if !undone.is_empty() {
                let snapshot = play.game.capture();
                undone.iter().for_each(|call| _ = play.perform(call, actor, MotionGroup(0), 30));
                play.game.restore(&snapshot);
            }
            let at_once = play.values(actor);
            let seen = after.iter().map(|call| (play.perform(call, actor, MotionGroup(0), 30), play.values(actor)));
            (at_once, seen.collect::<Vec<_>>())
        });
        prop_assert_eq!(straight, restored);
    }
}
