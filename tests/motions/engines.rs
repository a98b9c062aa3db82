//! What an engine's plugin needs: its own types, a hierarchy, and entities that wait.

use std::any::Any;
use std::time::Duration;

use animbake::host::{ComponentType, Entity, Host, Table, entity};
use animbake::motion::*;
use animbake::{Animator, Ease, Time, Transform, secs};

use crate::scene::{Scene, X, refusal};

struct Engine;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Feet(f32);

impl Takes<Feet, Engine> for f32 {
    fn take(feet: Feet) -> Self {
        feet.to_value()
    }
}

impl AsValue<Engine> for Feet {
    type Value = f32;

    fn to_value(&self) -> f32 {
        self.0 * 12.0
    }

    fn set_value(&mut self, inches: f32) {
        self.0 = inches / 12.0;
    }
}

#[test]
fn an_engines_types_stand_for_values_beside_plain_literals() {
    struct Pole {
        height: Feet,
    }
    let mut pole = Pole { height: Feet(0.0) };
    let grow = tween(field!(Pole, height)).from_to(12.0, Feet(3.0), Duration::from_secs(1));
    Timeline::new(grow).unwrap().seek(secs(0.5), &mut pole).unwrap();
    assert_eq!(pole.height, Feet(2.0));

    let mut scene = Scene::playing(tween(X).to(1.0, secs(1)));
    scene.control().set_target::<f32>(2.0).unwrap();
    scene.control().set_target(Feet(1.0)).unwrap();
    assert_eq!(scene.x_after(0.5), 6.0);
}

#[test]
fn a_duration_becomes_the_nearest_tick() {
    // 1,250 nanoseconds are 882 ticks. An `f64` of seconds would lose them after so many years.
    let years = 50 * 365 * 86_400;
    let ticks = years as i64 * Time::TICKS_PER_SECOND + 882;
    assert_eq!(Time::from(Duration::new(years, 1250)).ticks(), ticks);
    assert_eq!(Time::from(Duration::from_nanos(1)).ticks(), 1);
    assert_eq!(Time::from(Duration::MAX), Time::MAX);
    assert_eq!(wait(Duration::from_millis(250).into()).duration().unwrap(), Some(secs(0.25)));
}

#[test]
fn an_ease_of_ones_own_may_take_a_number() {
    let cubic = Ease::CustomWith(|progress, power| progress.powi(power as i32), 3.0);
    assert_eq!(Scene::playing(tween(X).to(8.0, secs(1)).ease(cubic)).x_after(0.5), 1.0);
    assert!(serde_json::to_string(&cubic).is_err());
}

#[test]
fn a_motion_can_hold_a_tween_that_only_plays_alone() {
    let at_speed = Motion::from(tween(X).to(4.0, per_second(2.0)));
    assert_eq!(Scene::playing(&at_speed).xs(1.0), [2.0, 4.0]);

    let mut scene = Scene::playing(wait(secs(0)));
    let leader = scene.world.spawn((Transform::at([3.0, 0.0, 0.0]),));
    let follow = Motion::from(tween(X).follow(leader, 1.0, Spring::new(secs(0.1), 0.0)));
    assert_eq!(follow.duration().unwrap(), None);
    scene.play(&follow);
    assert_eq!(scene.xs::<2>(1.0)[1], 4.0);
    assert!(refusal(sequence![follow]).contains("only be played alone"));
}

/// Each entity's parent stands at `10 * id` along x.
#[derive(Default)]
struct Game {
    places: Vec<Transform>,
    seen: Option<Transform>,
    waiting: Option<(Entity, Option<ComponentType>)>,
}

impl Host for Game {
    fn tables(&mut self, _: &mut dyn FnMut(Table<'_>)) {}

    fn contains(&self, _: Entity) -> bool {
        true
    }

    fn component(&mut self, entity: Entity, kind: &ComponentType) -> Option<&mut dyn Any> {
        kind.pick(&mut self.places, entity.id() as usize)
    }

    fn leader(&mut self, leader: Entity, follower: Entity, _: &ComponentType) -> Option<&dyn Any> {
        let mut place = self.places[leader.id() as usize];
        place.translation[0] += 10.0 * (leader.id() as f32 - follower.id() as f32);
        Some(self.seen.insert(place))
    }

    fn waiting(&mut self, visit: &mut dyn FnMut(Entity, Option<&ComponentType>)) {
        self.waiting.iter().for_each(|(entity, kind)| visit(*entity, kind.as_ref()));
    }
}

#[test]
fn a_follower_sees_its_leader_where_the_host_says() {
    let mut game = Game { places: vec![Transform::IDENTITY; 2], ..Game::default() };
    let mut animator = Animator::for_host();
    let follow = tween(X).follow(entity(1, 0), 0.0, Spring::new(secs(0.1), 0.0));
    animator.play(entity(0, 0), follow).unwrap();
    (0..2).for_each(|_| drop(animator.step(&mut game, secs(1))));
    assert_eq!(game.places[0].translation[0], 10.0);
}

#[test]
fn motions_wait_for_an_entity_that_is_off_and_for_what_they_drive() {
    let mut game = Game { places: vec![Transform::IDENTITY], ..Game::default() };
    let mut animator = Animator::for_host();
    let own = entity(0, 0);
    let transform = ComponentType::of::<Transform>();
    let color = ComponentType::of::<Color>();
    animator.play(own, tween(X).to(3.0, secs(3))).unwrap();

    let steps =
        [(None, 1.0), (Some(None), 1.0), (Some(Some(transform)), 1.0), (Some(Some(color)), 2.0)];
    for (waiting, x) in steps {
        game.waiting = waiting.map(|kind| (own, kind));
        animator.step(&mut game, secs(1));
        assert_eq!(game.places[0].translation[0], x);
        assert!(animator.is_driving(own, &transform) && !animator.is_driving(own, &color));
    }
    animator.step(&mut game, secs(1));
    assert!(!animator.is_driving(own, &transform));
}
