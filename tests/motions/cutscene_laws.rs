//! Random cutscenes come to the same place however they are played.

use animbake::hecs::Entity;
use animbake::motion::*;
use animbake::*;
use animbake_tests::{Game, baked, seeded};
use proptest::prelude::*;

use crate::cutscene_edges::{Clips, clips};

/// Root motion is summed in pieces, where clips overlap or a tween turns it. This is its share of the way.
const TOLERANCE: f32 = 0.004;

/// Times are in hundredths of a second.
#[derive(Clone, Debug)]
pub enum Shot {
    Clip { index: usize, length: i64, fades: [i64; 2], speed: f32 },
    Turn(f32, i64),
    Slide(f32, i64),
    Wait(i64),
    Marker,
    Then(Box<Shot>, Box<Shot>),
    During(Box<Shot>, Box<Shot>, i64),
    Wrapped(Box<Shot>, u8),
}

impl Shot {
    pub fn any() -> impl Strategy<Value = Self> {
        let fade = || prop_oneof![Just(0), 1..40_i64];
        let speed = prop::sample::select(vec![1.0, 1.0, 0.6, -1.0]);
        let leaf = (0..8, 0..4_usize, 10..130_i64, [fade(), fade()], speed, -1.5..1.5_f32);
        let leaf = leaf.prop_map(|(kind, index, length, fades, speed, amount)| match kind {
            0 => Self::Wait(length),
            1 => Self::Marker,
            2 => Self::Turn(amount, length + 30),
            3 => Self::Slide(amount, length),
            _ => Self::Clip { index, length, fades, speed },
        });
        leaf.prop_recursive(3, 8, 2, |shot| {
            (0..10_u8, shot.clone(), shot, 0..80_i64).prop_map(|(kind, a, b, at)| match kind {
                0..5 => Self::Wrapped(a.into(), kind),
                5 | 6 => Self::Then(a.into(), b.into()),
                _ => Self::During(a.into(), b.into(), at),
            })
        })
    }

    /// The most radians that it turns its actor by, in all.
    fn turning(&self) -> f32 {
        match self {
            Self::Clip { index: 3, length, .. } => 0.005 * *length as f32,
            Self::Turn(angle, _) => angle.abs(),
            Self::Then(a, b) | Self::During(a, b, _) => a.turning() + b.turning(),
            Self::Wrapped(shot, _) => 2.0 * shot.turning(),
            _ => 0.0,
        }
    }

    pub fn motion(&self, clips: &[Clip]) -> Motion {
        let time = |hundredths| Time::hz(100) * hundredths;
        match self {
            &Self::Clip { index, length, fades, speed } => {
                let part = clip(&clips[index]).duration(time(length)).speed(speed);
                part.fade_in(time(fades[0])).fade_out(time(fades[1])).into()
            }
            &Self::Turn(angle, length) => tween(ROTATION_Y).by(angle, time(length)).into(),
            &Self::Slide(way, length) => tween(TRANSLATION_X).by(way, time(length)).into(),
            &Self::Wait(length) => wait(time(length)),
            Self::Marker => marker("mark"),
            Self::Then(a, b) => sequence![a.motion(clips), b.motion(clips)],
            Self::During(a, b, at) => a.motion(clips).insert(time(*at), b.motion(clips)),
            Self::Wrapped(shot, 0) => shot.motion(clips).repeat_incremental(2),
            Self::Wrapped(shot, 1) => shot.motion(clips).yoyo(),
            Self::Wrapped(shot, 2) => shot.motion(clips).speed(1.3),
            Self::Wrapped(shot, 3) => shot.motion(clips).reverse(),
            Self::Wrapped(shot, _) => shot.motion(clips).ease(Ease::InOutSine),
        }
    }
}

/// One that stands still, one that runs, and four for cutscenes.
pub fn cast(is_humanoid: bool) -> [Clip; 6] {
    let Clips { idle, walk, run, strike, veer } = clips();
    let library = baked("humanoid");
    let names = ["idle", "run", "walk", "run", "attack", "wave"];
    match is_humanoid {
        true => names.map(|name| library.clip(name).unwrap()),
        false => [idle, run.clone(), walk, run, strike, veer],
    }
}

struct Take {
    game: Game,
    actors: [Entity; 2],
    scene: MotionHandle,
    seconds: f64,
}

impl Take {
    fn new(shots: &[Shot; 2], is_humanoid: bool, is_running: bool, names_lead: bool) -> Self {
        let clips = cast(is_humanoid);
        let mut game = Game::default();
        let mut player = Player::new(&clips[usize::from(is_running)]);
        if !is_running {
            player.pause();
        }
        let actors = [(); 2].map(|()| game.character(player.clone(), (RootMotion::applied(),)));
        let [lead, other] = shots.each_ref().map(|shot| shot.motion(&clips[2..]));
        game.step(0.0);
        // A scene that names the entity that it is played on is swept in another way.
        let pause = if names_lead { wait(secs(0.1)).on(actors[0]) } else { wait(secs(0.1)) };
        let whole = together![lead, other.on(actors[1]), pause];
        let seconds = whole.duration().unwrap().unwrap().as_secs();
        let scene = game.play(actors[0], whole);
        Self { game, actors, scene, seconds }
    }

    fn seek(&mut self, seconds: f64) {
        self.game.animator.motions(self.scene).seek(&mut self.game.world, secs(seconds));
    }

    /// Each actor's place and heading.
    fn places(&mut self) -> Vec<f32> {
        let place = |actor| {
            let Transform { translation, rotation, .. } = *self.game.get(actor);
            let ahead = glam::Quat::from_array(rotation) * glam::Vec3::Z;
            [translation, ahead.into()].concat()
        };
        self.actors.into_iter().flat_map(place).collect()
    }

    fn poses(&mut self) -> Vec<f32> {
        let pose = |actor| bytemuck::cast_slice(self.game.get::<Pose>(actor).matrices()).to_vec();
        self.actors.into_iter().flat_map(pose).collect()
    }
}

fn near(a: &[f32], b: &[f32], tolerance: f32) -> Result<(), TestCaseError> {
    let is_near = a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance);
    prop_assert!(is_near, "{a:?} is not within {tolerance} of {b:?}");
    Ok(())
}

/// The motion's events, and for each actor those of the cutscene's clips.
fn heard(events: &[Event], actors: [Entity; 2]) -> Vec<Vec<String>> {
    let of_motions = events.iter().filter(|event| matches!(event, Event::Motion(_)));
    let of_actor = |actor| {
        let own = events.iter().filter_map(|event| match event {
            Event::Clip(entity, event) if *entity == actor => {
                Some(format!("{} {} {:?}", event.clip.name(), event.name(), event.kind))
            }
            _ => None,
        });
        let mut own: Vec<String> = own.collect();
        own.sort();
        own
    };
    let of_motions = of_motions.map(|event| format!("{event:?}")).collect();
    vec![of_motions, of_actor(actors[0]), of_actor(actors[1])]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn playing_seeking_and_completing_come_to_the_same_place(
        shots in [Shot::any(), Shot::any()],
        is_humanoid: bool,
        names_lead: bool,
        share in 0.0..1.0_f64,
        detour in 0.0..1.0_f64,
    ) {
        let new = || {
            let mut take = Take::new(&shots, is_humanoid, false, names_lead);
            take.game.animator.motions(take.scene).keep();
            take
        };
        let mut played = new();
        let tolerance = TOLERANCE * (1.0 + played.seconds as f32);
        let start = played.places();
        let steps = (played.seconds * share * 50.0).floor();
        played.game.step(0.0);
        let mut events = played.game.run(steps / 50.0, 50);

        let mut sought = new();
        sought.seek(played.seconds * detour);
        sought.seek(steps / 50.0);
        near(&sought.places(), &played.places(), tolerance)?;
        near(&sought.poses(), &played.poses(), 1e-4)?;

        events.extend(played.game.run(played.seconds.ceil(), 50));
        let mut completed = new();
        completed.game.step(0.0);
        completed.game.animator.motions(completed.scene).complete(&mut completed.game.world);
        near(&completed.places(), &played.places(), tolerance)?;
        near(&completed.poses(), &played.poses(), 1e-4)?;
        prop_assert_eq!(heard(&completed.game.step(0.0), played.actors), heard(&events, played.actors));

        completed.seek(0.0);
        near(&completed.places(), &start, tolerance)?;
    }

    #[test]
    fn a_cutscene_travels_as_far_at_10_60_and_240_hz(
        shots in [Shot::any(), Shot::any()],
        is_humanoid: bool,
        names_lead: bool,
        is_running: bool,
    ) {
        let [finest, coarser @ ..] = [240, 60, 10].map(|rate| {
            let mut take = Take::new(&shots, is_humanoid, is_running, names_lead);
            let seconds = (take.seconds + 0.5).ceil();
            take.game.run(seconds, rate);
            // The player's own run goes straight through each step, in the heading that it has at the end.
            let turning = shots[0].turning().max(shots[1].turning());
            let stride = if is_running { 4.0 / rate as f32 } else { 0.0 };
            (take.places(), TOLERANCE * seconds as f32 + stride * turning)
        });
        for (places, tolerance) in coarser {
            near(&places, &finest.0, tolerance)?;
        }
    }
}
