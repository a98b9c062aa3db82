//! Ten times the size should be about ten times the work, which is counted in looks at the host and calls of an ease.

use std::any::Any;
use std::cell::Cell;

use animbake::hecs::{Entity, World};
use animbake::host::{ComponentType, Host, Table};
use animbake::motion::*;
use animbake::*;

use crate::cutscene_edges::clips;

thread_local!(static WORK: Cell<usize> = const { Cell::new(0) });

fn work(amount: usize) {
    WORK.set(WORK.get() + amount);
}

/// A clip works out its fade whenever it is looked at.
fn counted_fade() -> Fade {
    let ease = Ease::Custom(|progress| {
        work(1);
        progress
    });
    Fade::new(secs(0.05), ease)
}

struct Counted(World);

impl Host for Counted {
    fn tables(&mut self, visit: &mut dyn FnMut(Table<'_>)) {
        work(1);
        self.0.tables(visit);
    }

    fn contains(&self, entity: Entity) -> bool {
        work(1);
        self.0.contains(entity)
    }

    fn component(&mut self, entity: Entity, kind: &ComponentType) -> Option<&mut dyn Any> {
        work(1);
        self.0.component(entity, kind)
    }
}

#[track_caller]
fn assert_linear(operation: impl Fn(&mut Animator<Counted>, &mut Counted, &[Entity])) {
    let idle = clips().idle;
    let [small, large] = [40, 400].map(|count| {
        let mut world = World::new();
        let mut spawn = |_| {
            let pose = Pose::new(&idle.rig());
            world.spawn((Player::new(&idle), pose, RootMotion::applied(), Transform::IDENTITY))
        };
        let crowd: Vec<Entity> = (0..count).map(&mut spawn).collect();
        WORK.set(0);
        operation(&mut Animator::for_host(), &mut Counted(world), &crowd);
        WORK.get()
    });
    assert!(small >= 40 && large < 15 * small, "{small}, and then {large}");
}

fn stride() -> ClipPart {
    clip(&clips().walk).duration(secs(0.1)).fade_in(counted_fade()).fade_out(counted_fade())
}

#[test]
fn seeking_and_restarting_a_clip_on_each_of_an_armed_crowd_is_linear() {
    assert_linear(|animator, host, crowd| {
        let stride = Motion::from(stride());
        for &actor in crowd {
            let sword = host.0.spawn((Attachment::new(actor, 0), Transform::IDENTITY));
            let handle = animator.play(actor, &stride).unwrap();
            animator.motions(handle).seek(host, secs(0.07));
            assert!(host.0.get::<&Transform>(sword).unwrap().translation[2] > 0.03);
        }
        crowd.iter().for_each(|&actor| _ = animator.motions(actor).restart(host));
    });
}

#[test]
fn seeking_each_of_many_tweens_beside_a_cutscene_is_linear() {
    assert_linear(|animator, host, crowd| {
        animator.play(crowd[0], stride()).unwrap();
        animator.step(host, secs(0.01));
        for &actor in &crowd[1..] {
            let handle = animator.play(actor, tween(TRANSLATION_X).to(1.0, secs(1))).unwrap();
            animator.motions(handle).seek(host, secs(0.5));
        }
    });
}

#[test]
fn playing_through_one_long_sequence_of_clips_is_linear() {
    for form in 0..4 {
        assert_linear(|animator, host, crowd| {
            let stride = Motion::from(stride());
            let length = secs(0.1) * crowd.len() as i64;
            let all =
                Motion::sequence(crowd.iter().map(|_| sequence![stride.clone(), marker("a")]));
            let prop = host.0.spawn((Player::new(clips().idle), Transform::IDENTITY));
            let scene = match form {
                0 => all,
                1 => all.on(prop),
                2 => together![tween(ROTATION_Y).by(1.0, length), all],
                _ => together![clip(&clips().run).duration(length), all].speed(1.0),
            };
            animator.play(crowd[0], scene).unwrap();
            (0..3 * crowd.len()).for_each(|_| _ = animator.step(host, Time::hz(30)));
        });
    }
}
