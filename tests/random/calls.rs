//! Everything that a game may do between steps, chosen by numbers.

use animbake::host::Entity;
use animbake::motion::*;
use animbake::*;
use proptest::prelude::*;

use crate::cast::{CLIPS, STATES, gaits};
use crate::game::Game;
use crate::hosts::Store;

/// The first so many of [`Call::motion`]'s are functions of time and their start alone.
pub const STILL_MOTIONS: u8 = 9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Player,
    Machine,
    Modifiers,
    Pose,
    Motion,
    Control,
    World,
    Gpu,
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub subject: Subject,
    pub action: u8,
    pub who: u8,
    pub choice: u8,
    /// From 0 to 1.
    pub amount: f32,
}

impl Call {
    pub fn any(subjects: &'static [Subject]) -> impl Strategy<Value = Self> {
        let numbers = (prop::sample::select(subjects), any::<[u8; 3]>(), 0.0..1.0f32);
        numbers.prop_map(|(subject, [action, who, choice], amount)| Self {
            subject,
            action,
            who,
            choice,
            amount,
        })
    }

    pub fn time(self) -> Time {
        secs(self.amount)
    }

    fn fade(self) -> Fade {
        let time = self.time();
        let fades = [time.into(), Fade::new(time, Ease::InOutSine), Fade::inertial(time)];
        [fades[0], fades[1], fades[2], fades[2].synced(), Time::ZERO.into()][self.pick(25) / 5]
    }

    fn clip(self, library: &Library) -> Clip {
        library.clip(CLIPS[self.pick(5)]).unwrap()
    }

    pub fn pick(self, count: usize) -> usize {
        usize::from(self.choice) % count
    }

    /// Errors are let pass: a prop refuses a character's clips, and a player may lack a layer.
    pub fn on_player(self, player: &mut Player, library: &Library) {
        let (clip, fade, layer) = (self.clip(library), self.fade(), self.pick(3));
        match self.action % 16 {
            0 => _ = player.play(clip.ping_pong().speed(2.0 - 4.0 * self.amount)),
            1 => _ = player.fade_to(&clip, fade),
            2 => _ = player.fade_to(library.clip("vault").unwrap(), fade),
            3 => _ = player.fade_to(gaits(library), fade),
            4 => _ = player.keep_playing(0, clip.looped(), fade),
            5 => _ = player.fade_layer(1, clip.once().repeat(2), fade),
            6 => _ = player.stop_layer(layer, fade),
            7 => player.set_layer_weight(layer, self.amount),
            8 => player.seek_layer(layer, self.time()),
            9 => player.set_layer_speed(layer, 3.0 * self.amount - 1.0),
            10 if player.is_paused() => player.resume(),
            10 => player.pause(),
            11 => _ = player.fade_from(&Pose::new(&player.rig()), fade),
            12 => _ = player.fade_to(player.playing().pop().map_or(clip, |last| last.clip), fade),
            _ => player.set_parameter(0, 4.0 * self.amount),
        }
    }

    pub fn on_machine(self, game: &mut Game<impl Store>, entity: Entity) -> Option<()> {
        let (machine, state) = (game.host.find::<Machine>(entity)?, STATES[self.pick(5)]);
        let way = [3.0 - 6.0 * self.amount, 0.0, self.pick(3) as f32 - 1.0];
        match self.action % 10 {
            8 => machine.steer([way, [0.0; 3], [f32::NAN; 3], [1e30; 3]][self.pick(4)]),
            9 => machine.steer(Steering::new(way).facing([1.0, 0.0, 0.0]).led_by([self.amount; 3])),
            0 => _ = machine.try_set(state),
            1 => _ = machine.try_reset(state),
            2 => _ = machine.force(state),
            3 => _ = machine.buffer(state, self.time()),
            4 => *machine.data_mut()? = self.pick(3 + usize::from(game.may_panic)) as u32,
            _ => {
                let trigger = ["wave", "combo", "hurt"][self.pick(3)];
                _ = game.host.find::<Player>(entity)?.set_flag(trigger, true);
            }
        }
        Some(())
    }

    pub fn on_modifiers(self, host: &mut impl Store, entity: Entity) -> Option<()> {
        let amount = self.amount;
        let target = [[amount, 1.0, -2.0], [0.0; 3], [f32::NAN; 3], [1e30; 3]][self.pick(4)];
        match self.action % 8 {
            0 => host.find::<TimeScale>(entity)?.set([0.0, 0.3, 1.0, 2.5][self.pick(4)]),
            1 => host.find::<RootWarp>(entity)?.set("over", [amount, 0.0, 3.0], Some(amount)),
            2 => host.find::<Modifiers>(entity)?.get_mut::<IkGoal>(0)?.target = target,
            action => {
                let modifiers = host.find::<Modifiers>(entity)?;
                match action {
                    3 => modifiers.get_mut::<PoseOverride>(0)?.weight = amount,
                    4 => modifiers.get_mut::<IkGoal>(0)?.target = target,
                    5 if amount < 0.3 => modifiers.get_mut::<SpringChain>(0)?.reset(),
                    5 if amount < 0.6 => {
                        modifiers.ride(&Transform::IDENTITY, &Transform::at(target))
                    }
                    5 => modifiers.get_mut::<IkChain>(0)?.target = target,
                    _ => modifiers.get_mut::<FootPlacement>(0)?.set_ground(
                        self.pick(2),
                        0.4 * amount - 0.2,
                        target,
                    ),
                }
            }
        }
        Some(())
    }

    pub fn motion(self, library: &Library, other: Entity) -> Motion {
        let (time, amount) = (self.time(), self.amount);
        let (place, spring) = ([amount, 0.5, -amount], Spring::new(time + secs(0.1), amount - 0.4));
        let part = clip(&self.clip(library)).fade_in(secs(0.1)).fade_out(secs(0.2));
        let grow = tween(SCALE).to([1.0 + amount; 3], time).ease(Ease::OutBack);
        let corners = Route::lines([place, [1.0; 3]]).from_here().closed();
        let raise = Property::<Pose, f32>::new(
            |pose| pose.local(0).translation[1],
            |pose, height| pose.set_local(0, Transform::at([0.0, height, 0.0])),
        );
        match self.action % 16 {
            0 => grow.into(),
            1 => grow.delay(time).repeat_yoyo(3),
            2 => tween(TRANSLATION).spring_to(place, spring).into(),
            3 => tween(ROTATION).spring_to(Rotation::about([0.0, 1.0, 0.0], 3.0), spring).into(),
            4 => tween(TRANSLATION).along(corners, time).into(),
            5 => tween(ROTATION_Y).to_angle(6.0 * amount, time).into(),
            6 => tween(translation_offset(5)).shake([0.1; 3], 6, 1, time).into(),
            7 => sequence![part, marker("done"), grow.on(other)],
            8 => together![Motion::from(part).reverse(), tween(TRANSLATION_Y).from(2.0, time)],
            9 => tween(TRANSLATION).follow(other, place, spring).into(),
            10 => tween(TRANSLATION_X).punch(0.3, 4, time).into(),
            11 => tween(layer_weight(1)).to(amount, time).into(),
            12 => sequence![wait(time), play_clip(self.clip(library), self.fade())],
            13 => tween(raise).to(amount, time).into(),
            14 => tween(ALPHA).to(0.0, time).into(),
            _ => stagger(secs(0.1), (0..3).map(|_| tween(TRANSLATION_Z).by(amount, time))),
        }
    }

    pub fn on_motions<H: Store>(self, game: &mut Game<H>, entity: Entity) {
        let (mut motions, host) = (game.animator.motions(entity), &mut game.host);
        match self.action % 9 {
            0 => motions.cancel(),
            1 => motions.revert(host),
            2 => _ = motions.pause(),
            3 => _ = motions.resume(),
            4 => _ = motions.set_speed(3.0 * self.amount - 1.0),
            5 => _ = motions.seek(host, self.time()),
            6 => _ = motions.complete(host),
            7 => _ = motions.restart(host),
            _ => _ = motions.set_target([self.amount; 3]),
        }
    }
}
