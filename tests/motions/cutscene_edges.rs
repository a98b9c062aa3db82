//! Where a cutscene meets the player's own clips, tweens and other groups.

use std::f32::consts::{FRAC_PI_2, PI};

use animbake::hecs::Entity;
use animbake::motion::*;
use animbake::*;
use animbake_tests::blobs::Blob;
use animbake_tests::{Game, assert_near};

const RATES: [u32; 4] = [240, 60, 10, 7];
const LATE: MotionGroup = MotionGroup(1);

/// Each lasts 1 s, and shows as an x of its own.
pub struct Clips {
    pub idle: Clip,
    /// 1 m/s, with a step at 0.25 s.
    pub walk: Clip,
    /// 4 m/s.
    pub run: Clip,
    /// It has a window from 0.2 s to 0.6 s.
    pub strike: Clip,
    /// 1 m/s, on a bend.
    pub veer: Clip,
}

pub fn clips() -> Clips {
    let ahead = |speed: f32| move |time: f32| [0.0, 0.0, speed * time, 0.0];
    let blob = Blob::prop().clip("idle", 1.0).looping().x(|_| -1.0);
    let blob = blob.clip("walk", 1.0).looping().x(|_| 1.0).travel(ahead(1.0)).event("step", 0.25);
    let blob = blob.clip("run", 1.0).looping().x(|_| 4.0).travel(ahead(4.0));
    let blob = blob.clip("strike", 1.0).x(|time| 10.0 + time).window("hit", 0.2, 0.6);
    let blob = blob.clip("veer", 1.0).looping().x(|time| (2.0 * PI * time).sin());
    let blob = blob
        .travel(|time| [2.0 - 2.0 * (0.5 * time).cos(), 0.0, 2.0 * (0.5 * time).sin(), 0.5 * time]);
    let [idle, walk, run, strike, veer] = blob.into_clips();
    Clips { idle, walk, run, strike, veer }
}

struct Stage {
    game: Game,
    hero: Entity,
    scene: MotionHandle,
}

impl Stage {
    fn new(own: &Clip, motion: impl Playable) -> Self {
        let mut game = Game::default();
        let hero = game.character(Player::new(own), (RootMotion::applied(),));
        let scene = game.play(hero, motion);
        Self { game, hero, scene }
    }

    fn place(&mut self) -> [f32; 3] {
        self.game.place(self.hero)
    }

    fn x(&mut self) -> f32 {
        self.game.at(self.hero, "node")[0]
    }

    fn seek(&mut self, seconds: f64) {
        self.game.animator.motions(self.scene).seek(&mut self.game.world, secs(seconds));
    }

    fn complete(&mut self) {
        self.game.animator.motions(self.scene).complete(&mut self.game.world);
    }

    fn step_late(&mut self, seconds: f64) -> Events {
        self.game.animator.step_group(&mut self.game.world, LATE, secs(seconds))
    }

    fn make_late(&mut self) {
        self.game.animator.set_group_separate(LATE, true);
        self.game.animator.motions(self.scene).set_group(LATE);
    }
}

fn kinds(events: &[Event]) -> Vec<ClipEventKind> {
    let of_clips = events.iter().filter_map(|event| match event {
        Event::Clip(_, event) => Some(event.kind),
        _ => None,
    });
    of_clips.collect()
}

#[test]
fn a_walk_that_a_tween_turns_goes_round_a_circle_however_it_is_played() {
    let Clips { idle, walk, .. } = clips();
    let walk = Motion::from(clip(&walk).duration(secs(3)));
    let turns = [
        tween(ROTATION_Y).to(FRAC_PI_2, secs(3)).into(),
        tween(ROTATION_Y).by(FRAC_PI_2, secs(3)).into(),
        Motion::from(tween(ROTATION).turn([0.0, 1.0, 0.0], FRAC_PI_2, secs(3))),
    ];
    // A quarter of a circle that is 3 m long.
    let end = [6.0 / PI, 0.0, 6.0 / PI];
    for turn in turns {
        for scene in
            [together![walk.clone(), turn.clone()], together![turn, walk.clone()].speed(1.0)]
        {
            for rate in RATES {
                let mut played = Stage::new(&idle, &scene);
                played.game.run(3.0, rate);
                assert_near(played.place(), end, 1e-3);
            }
            let mut stage = Stage::new(&idle, &scene);
            stage.game.animator.motions(stage.scene).keep();
            stage.complete();
            assert_near(stage.place(), end, 1e-3);
            stage.seek(0.0);
            assert_near(stage.place(), [0.0; 3], 1e-3);
        }
    }
}

#[test]
fn a_tween_to_a_place_wins_over_a_clips_travel() {
    let Clips { idle, walk, .. } = clips();
    let mut stage =
        Stage::new(&idle, together![tween(TRANSLATION).to([3.0; 3], secs(1)), clip(&walk)]);
    stage.game.run(1.0, 7);
    assert_eq!(stage.place(), [3.0; 3]);
}

#[test]
fn a_run_travels_only_as_far_as_it_shows_beneath_a_cutscene() {
    let Clips { walk, run, .. } = clips();
    let long = || clip(&walk).duration(secs(9));
    // Fading back gives the run half of 0.2 s.
    let scenes = [
        (long().into(), 2.0),
        (long().delay(secs(0.33)), 4.0 * 0.33 + 1.67),
        (long().fade_in(secs(0.45)).into(), 2.0 + 3.0 * 0.225),
        (long().fade_in(Fade::new(secs(0.6), Ease::InQuad)).delay(secs(0.05)), 2.0 + 3.0 * 0.45),
        (clip(&walk).duration(secs(1.03)).fade_out(secs(0.3)).into(), 8.0 - 3.0 * 0.88),
        (clip(&walk).duration(secs(1.03)).into(), 1.03 + 4.0 * 0.87),
    ];
    for (scene, travel) in scenes {
        for rate in RATES {
            let mut stage = Stage::new(&run, &scene);
            stage.game.run(2.0, rate);
            assert_near(stage.place(), [0.0, 0.0, travel], 2e-3);
        }
    }
}

#[test]
fn a_clip_that_another_hides_neither_travels_nor_is_heard_and_shows_again_after() {
    let Clips { idle, walk, strike, .. } = clips();
    let long = Motion::from(clip(&walk).duration(secs(3)));
    let gesture = clip(&strike).fade_in(secs(0.2)).fade_out(secs(0.2)).delay(secs(1));
    for (rate, is_one_motion) in [(240, true), (10, true), (240, false), (10, false)] {
        let whole = together![long.clone(), gesture.clone()];
        let mut stage = Stage::new(&idle, if is_one_motion { &whole } else { &long });
        if !is_one_motion {
            stage.game.play(stage.hero, &gesture);
        }
        let mut events = stage.game.run(1.9, rate);
        assert_near([stage.x()], [(1.0 + 10.9) / 2.0], 1e-4);
        events.extend(stage.game.run(1.1, rate));
        assert_near(stage.place(), [0.0, 0.0, 3.0 - 0.8], 2e-3);
        let steps = events.iter().filter_map(|event| match event {
            Event::Clip(_, event) if event.name() == "step" => Some(event.weight),
            _ => None,
        });
        assert_eq!(steps.collect::<Vec<_>>(), [1.0, 0.0, 1.0]);
    }
}

#[test]
fn a_cutscene_beneath_a_whole_body_layer_neither_travels_nor_is_heard() {
    let Clips { idle, walk, run, .. } = clips();
    let mut stage = Stage::new(&idle, clip(&walk));
    let player = stage.game.get::<Player>(stage.hero);
    let layer = player.add_layer(Layer::local()).unwrap();
    player.fade_layer(layer, &run, Time::ZERO).unwrap();
    let events = stage.game.run(0.5, 10);
    assert_near(stage.place(), [0.0, 0.0, 2.0], 1e-5);
    assert!(events.iter().any(|event| matches!(event, Event::Clip(_, own) if own.weight == 0.0)));
}

#[test]
fn a_cutscene_that_begins_during_a_transition_shows_its_own_pose() {
    let Clips { idle, run, strike, .. } = clips();
    for is_from_pose in [false, true] {
        let mut stage = Stage::new(&run, clip(&strike).delay(secs(0.2)));
        stage.game.step(0.05);
        let pose = stage.game.get::<Pose>(stage.hero).clone();
        let player = stage.game.get::<Player>(stage.hero);
        player.fade_to(&idle, Fade::inertial(secs(2))).unwrap();
        if is_from_pose {
            player.fade_from(&pose, secs(2)).unwrap();
        }
        stage.game.run(0.15, 60);
        let start = stage.place();
        stage.game.run(0.3, 60);
        assert_near([stage.x()], [10.3], 1e-5);
        assert_eq!(stage.place(), start);
    }
}

#[test]
fn the_pose_fades_back_when_a_cutscene_ends_or_is_cancelled_or_completed() {
    let Clips { idle, strike, .. } = clips();
    for way in 0..3 {
        let mut stage = Stage::new(&idle, clip(&strike));
        stage.game.run(0.5, 60);
        match way {
            0 => _ = stage.game.run(0.5, 60),
            1 => stage.game.animator.motions(stage.scene).cancel(),
            _ => stage.complete(),
        }
        let last = stage.x();
        assert_near([last], [if way == 1 { 10.5 } else { 11.0 }], 1e-5);
        for weight in [0.84375, 0.5, 0.15625, 0.0, 0.0] {
            stage.game.step(0.05);
            assert_near([stage.x()], [-1.0 + (last + 1.0) * weight], 1e-5);
        }
    }
}

#[test]
fn a_reverted_cutscene_is_gone_at_once() {
    let Clips { idle, strike, .. } = clips();
    let mut stage = Stage::new(&idle, clip(&strike));
    stage.game.step(0.5);
    stage.game.animator.motions(stage.scene).revert(&mut stage.game.world);
    assert_eq!(stage.x(), -1.0);
}

#[test]
fn each_window_that_begins_on_a_timeline_ends_once() {
    use ClipEventKind::{Begin, End};
    let Clips { idle, strike, .. } = clips();
    let whole = Motion::from(clip(&strike));
    let scenes = [
        (whole.clone(), 1),
        (whole.clone().reverse(), 1),
        (whole.clone().repeat(2), 2),
        (whole.clone().yoyo(), 2),
        (clip(&strike).speed(-2.0).into(), 1),
        (clip(&strike).span(secs(0)..secs(0.4)).into(), 1),
        (Motion::from(clip(&strike).duration(secs(0.3))).repeat(3), 3),
        (clip(&strike).span(secs(0.4)..secs(1)).into(), 0),
    ];
    for (scene, count) in scenes {
        for rate in [1, 7, 60] {
            let events = Stage::new(&idle, &scene).game.run(3.0, rate);
            assert_eq!(kinds(&events), [Begin, End].repeat(count));
        }
    }
    for way in 0..4 {
        let mut stage = Stage::new(&idle, &whole);
        assert_eq!(kinds(&stage.game.step(0.3)), [Begin]);
        match way {
            0 => stage.game.animator.motions(stage.scene).cancel(),
            1 => stage.seek(0.9),
            2 => stage.complete(),
            _ => stage.game.animator.reset(),
        }
        assert_eq!(kinds(&stage.game.run(1.0, 10)), [End]);
    }
}

#[test]
fn reported_root_motion_adds_up_to_the_clips_travel_under_any_step() {
    let Clips { idle, walk, .. } = clips();
    for (is_late, completes) in [(true, false), (true, true), (false, true)] {
        let mut stage = Stage::new(&idle, clip(&walk));
        *stage.game.get(stage.hero) = RootMotion::reported();
        if is_late {
            stage.make_late();
        }
        let mut travel = 0.0;
        for step in 0..16 {
            if completes && step == 3 {
                stage.complete();
            }
            drop(if is_late { stage.step_late(0.125) } else { stage.game.step(0.125) });
            travel += stage.game.get::<RootMotion>(stage.hero).delta.translation[2];
        }
        assert_near([travel], [1.0], 1e-5);
    }
}

#[test]
fn a_step_of_another_group_leaves_a_characters_reported_root_motion() {
    let mut stage = Stage::new(&clips().run, tween(parameter(0)).to(1.0, secs(1)));
    stage.make_late();
    stage.game.step(0.25);
    stage.step_late(0.25);
    assert_near(stage.game.get::<RootMotion>(stage.hero).delta.translation, [0.0, 0.0, 1.0], 1e-5);
}

#[test]
fn moving_other_motions_keeps_pose_edits_and_brings_attachments_along() {
    let Clips { idle, walk, .. } = clips();
    for seeks in [false, true] {
        let mut stage = Stage::new(&idle, tween(TRANSLATION_Y).to(4.0, secs(1)));
        stage.make_late();
        let Stage { game, hero, .. } = &mut stage;
        let hat = game.world.spawn((Attachment::new(*hero, 0), Transform::IDENTITY));
        game.play(*hero, clip(&walk).span(secs(0)..secs(0)).duration(secs(9)));
        game.animator.step_with(&mut game.world, secs(0.1), |world| {
            world.get::<&mut Pose>(*hero).unwrap().set_local(0, Transform::at([7.0, 0.0, 0.0]));
        });
        match seeks {
            true => stage.seek(0.5),
            false => drop(stage.step_late(0.5)),
        }
        assert_eq!(stage.x(), 7.0);
        assert_eq!(stage.game.place(hat), [7.0, 2.0, 0.0]);
    }
}

#[test]
fn what_completing_reports_and_calls_comes_with_a_step_of_its_own_group() {
    let hide = call(|_, world, hero| world.insert_one(hero.unwrap(), Visible(false)).unwrap());
    for is_late in [false, true] {
        let mut stage =
            Stage::new(&clips().idle, sequence![wait(secs(1)), marker("a"), hide.clone()]);
        stage.game.animator.set_group_separate(LATE, true);
        if is_late {
            stage.make_late();
        }
        stage.complete();
        for (is_own, count) in [(false, 0), (false, 0), (true, 3)] {
            assert!(stage.game.animator.status(stage.scene).is_some());
            let events =
                if is_own == is_late { stage.step_late(0.1) } else { stage.game.step(0.1) };
            assert_eq!(events.len(), count);
            assert_eq!(stage.game.world.satisfies::<&Visible>(stage.hero), is_own);
        }
    }
}

#[test]
fn a_seek_brings_along_what_hangs_from_its_actor_at_any_depth_and_after_any_change() {
    let Clips { idle, strike, .. } = clips();
    let mut stage = Stage::new(&idle, clip(&strike));
    let Stage { game, hero, .. } = &mut stage;
    let bystander = game.character(Player::new(&idle), ());
    let twin = game.world.spawn((SharedPose(*hero),));
    let rider = game.character(Player::new(&idle), (Attachment::new(twin, 0),));
    let bone = game.world.spawn((BoundNode::new(*hero, 0), Transform::IDENTITY));
    let hats: Vec<Entity> = (0..500)
        .map(|_| game.world.spawn((Attachment::new(bystander, 0), Transform::IDENTITY)))
        .collect();
    game.step(0.0);
    stage.seek(0.25);
    stage.game.world.despawn(hats[0]).unwrap();
    let whip = stage.game.world.spawn((Attachment::new(rider, 0), Transform::IDENTITY));
    stage.seek(0.5);
    assert_near([rider, bone, whip].map(|own| stage.game.place(own)[0]), [10.5, 10.5, 9.5], 1e-5);
}

#[test]
fn a_long_scene_shows_the_right_clip_wherever_it_is_sought() {
    let Clips { idle, walk, strike, .. } = clips();
    for names_hero in [false, true] {
        let mut stage = Stage::new(&idle, wait(secs(1)));
        let stride = Motion::from(clip(&walk));
        let stride = if names_hero { stride.on(stage.hero) } else { stride };
        let beat = sequence![stride, marker("there"), clip(&strike), wait(secs(1))];
        let scene = Motion::sequence(vec![beat; 50]);
        let rise = tween(TRANSLATION_Y).by(15.0, secs(150));
        stage.scene = stage.game.play(stage.hero, together![rise, scene]);
        for second in (0..40).map(|index| index * 67 % 150) {
            stage.seek(f64::from(second) + 0.5);
            let [x, walked] = [[1.0, 0.5], [10.5, 1.0], [11.0, 1.0]][second as usize % 3];
            assert_near([stage.x()], [x], 1e-4);
            let place = [0.0, (second as f32 + 0.5) / 10.0, (second / 3) as f32 + walked];
            assert_near(stage.place(), place, 0.01);
        }
    }
}
