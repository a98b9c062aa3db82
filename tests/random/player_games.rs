//! Games of players and machines that ask for no cut, on clips that move slowly and lie far apart.

use animbake::hecs::Entity;
use animbake::*;
use animbake_tests::Game;
use animbake_tests::blobs::Blob;
use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// Acts come at multiples of this, which every rate divides.
pub const BEAT: Time = Time::hz(10);
pub const LAYERS: [&str; 3] = ["body", "arms", "sway"];
pub const BASE: usize = 0;
pub const BODY: usize = 1;
pub const ARMS: usize = 2;
pub const SWAY: usize = 3;

const CLIPS: [&str; 6] = ["idle", "walk", "run", "limp", "dodge", "attack"];
const STATES: [&str; 5] = ["idle", "move", "dodge", "attack", "combo"];

/// The clips of one rig. In each, every node is turned by up to 0.6 from rest, and sways by 0.03.
#[derive(Clone, Debug)]
pub struct Repertoire {
    pub library: Library,
    /// Some of the leaves, so none of them carries the body.
    pub arms: Vec<usize>,
}

impl Repertoire {
    pub fn new(rig: &Rig, seed: [u8; 32]) -> Self {
        let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
        let nodes = 0..rig.node_count();
        let mut blob = Blob::chain(&[], [0.0; 3]);
        blob.rig.nodes.extend(nodes.clone().map(|node| write::Node {
            name: rig.name(node).into(),
            parent: rig.parent(node).map_or(write::NO_PARENT, |parent| parent as u32),
            source: node as u32,
            rest: bytemuck::cast(rig.rest(node)),
        }));
        for (name, speed) in
            CLIPS.into_iter().chain(["sway"]).zip([0.0, 1.2, 4.0, 2.0, 4.0, 0.5, 0.0])
        {
            let length: f64 = random.random_range(0.6..1.2);
            blob = blob.clip(name, length);
            for node in nodes.clone() {
                let axis = Vec3::from([(); 3].map(|()| random.random_range(-1.0..1.0))).normalize();
                let angle: f32 = random.random_range(-0.6..0.6);
                let rest = if name == "sway" {
                    Quat::IDENTITY
                } else {
                    Quat::from_array(rig.rest(node).rotation)
                };
                let sway = |time: f32| 0.03 * (time / length as f32 * std::f32::consts::TAU).sin();
                blob = blob
                    .rotation(node, |time| rest * Quat::from_axis_angle(axis, angle + sway(time)));
            }
            let mut at = |from: f64, to: f64| length * random.random_range(from..to);
            blob = match name {
                "idle" => blob.looping().event("breath", at(0.1, 0.9)),
                "walk" => {
                    blob.looping().footstep("left", at(0.1, 0.3)).footstep("right", at(0.6, 0.8))
                }
                "run" => {
                    blob.looping().footstep("right", at(0.1, 0.3)).footstep("left", at(0.6, 0.8))
                }
                "limp" => blob.looping().event("left", at(0.0, 0.4)).event("right", at(0.5, 1.0)),
                "sway" => blob.looping().additive(),
                _ => blob.window("combo", at(0.3, 0.5), at(0.6, 0.9)).event("grunt", at(0.5, 0.9)),
            };
            if speed > 0.0 {
                blob = blob.travel(|time| [0.0, 0.0, speed * time, 0.0]);
            }
        }
        let is_leaf = |&node: &usize| nodes.clone().all(|other| rig.parent(other) != Some(node));
        Self {
            library: blob.load(),
            arms: nodes.clone().skip(1).filter(is_leaf).step_by(2).collect(),
        }
    }

    fn clip(&self, name: &str) -> Clip {
        self.library.clip(name).unwrap()
    }

    fn gait(&self, parameter: &str) -> BlendSpace {
        BlendSpace::by_ground_speed(parameter, CLIPS[..4].iter().map(|name| self.clip(name)))
            .unwrap()
    }

    pub fn machine(&self) -> Machine {
        let state = |playback: Playback, fade: Fade| State::new(playback).fade(fade);
        let blow = || state(self.clip("attack").into(), Fade::inertial(secs(0.23)));
        Machine::builder("idle")
            .state("idle", state(self.clip("idle").into(), secs(0.31).into()))
            .state("move", state(self.gait("speed").into(), Fade::from(secs(0.27)).synced()))
            .state("dodge", state(self.clip("dodge").into(), secs(0.21).into()).priority(1))
            .state("attack", blow())
            .state("combo", blow())
            .transition("idle", "move", When::number("speed", 0.45..))
            .transition("move", "idle", When::number("speed", ..0.35))
            .transition("move", "attack", When::trigger("attack").and(When::phase(0.4)))
            .transition("idle", "attack", When::trigger("attack"))
            .transition("attack", "combo", When::trigger("attack").and(When::window("combo")))
            .transition("combo", "move", When::exit_time(0.85).fade(Fade::inertial(secs(0.4))))
            .transition_from_any("dodge", When::trigger("dodge"))
            .fade("dodge", "idle", secs(0.43))
            .build()
            .unwrap()
    }

    /// It is idle on the base layer, and plays nothing on the others.
    pub fn spawn(&self, game: &mut Game, has_machine: bool) -> Entity {
        let rig = self.library.rig();
        let with_node = |mask: Mask, &node: &usize| mask.with_node(rig.name(node), 1.0).unwrap();
        let arms = self.arms.iter().fold(Mask::new(&rig, 0.0), with_node);
        let machine = self.machine();
        let mut player = machine.player();
        let layers = [Layer::local(), Layer::local().masked(&arms), Layer::additive()];
        for (layer, name) in layers.into_iter().zip(LAYERS) {
            player.add_layer(layer.named(name)).unwrap();
        }
        player.add_parameter("lean").unwrap();
        let entity = game.character(player, (RootMotion::applied(),));
        if has_machine {
            game.world.insert_one(entity, machine).unwrap();
        }
        entity
    }
}

/// One call of a game's, and the beats until its next.
#[derive(Clone, Copy, Debug)]
pub struct Act {
    pub layer: usize,
    pub kind: Kind,
    pub choice: usize,
    /// From 0 to 1.
    pub amount: f32,
    pub beats: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Fade,
    Stop,
    Pace,
    Ease,
    /// The stick is let go.
    LetGo,
    Trigger,
    Request,
    /// No script has this. It stands for an act that was left out.
    Nothing,
    /// Nor this.
    Cut,
}

pub fn script() -> impl Strategy<Value = Vec<Act>> {
    use Kind::*;
    let kinds = prop::sample::select(
        &[Fade, Fade, Fade, Stop, Pace, Ease, Ease, LetGo, Trigger, Request][..],
    );
    let layers = prop::sample::select(&[BASE, BASE, BASE, BODY, ARMS, SWAY][..]);
    let act = (layers, kinds, 0..840usize, 0.0..1.0f32, prop_oneof![0..3u32, 0..9u32]);
    let act = act.prop_map(|(layer, kind, choice, amount, beats)| {
        let layer = if matches!(kind, LetGo | Trigger | Request) { BASE } else { layer };
        Act { layer, kind, choice, amount, beats }
    });
    prop::collection::vec(act, 1..30)
}

impl Act {
    pub fn make(self, clips: &Repertoire, game: &mut Game, entity: Entity) {
        let Self { layer, choice, amount, .. } = self;
        let parts = game.world.query_one_mut::<(&mut Player, Option<&mut Machine>)>(entity);
        let (player, machine) = parts.unwrap();
        let duration = secs(0.2 + 0.5 * amount);
        let fade =
            [duration.into(), Fade::new(duration, Ease::InOutQuad), Fade::inertial(duration)]
                [choice % 3];
        let fade = if choice / 3 % 2 == 0 { fade } else { fade.synced() };
        // The upper layers have a parameter of their own, since the stick's is also set at once.
        let parameter = if layer == BASE { "speed" } else { "lean" };
        let playback: Playback = match CLIPS.get(choice / 6 % 8) {
            _ if layer == SWAY => clips.clip("sway").into(),
            Some(name) => clips.clip(name).into(),
            None => clips.gait(parameter).into(),
        };
        match (self.kind, machine) {
            (Kind::Fade, _) => player.fade_layer(layer, playback, fade).unwrap(),
            (Kind::Cut, _) => player.fade_layer(layer, playback, Time::ZERO).unwrap(),
            (Kind::Stop, _) => player.stop_layer(layer, fade).unwrap(),
            (Kind::Pace, _) => player.set_layer_speed(layer, 0.5 + amount),
            (Kind::Ease, _) => {
                let value = (choice % 5) as f32;
                player.ease_number(parameter, value, duration + secs(0.5)).unwrap()
            }
            (Kind::LetGo, machine) => {
                player.set_number("speed", 0.0).unwrap();
                if !machine.is_some_and(|machine| machine.is_in("move")) {
                    player.fade_to(clips.clip("idle"), fade).unwrap();
                }
            }
            (Kind::Trigger, _) => {
                player.set_flag(["attack", "dodge"][choice % 3 / 2], true).unwrap()
            }
            (Kind::Request, Some(machine)) => _ = machine.buffer(STATES[choice % 5], duration),
            (Kind::Request | Kind::Nothing, _) => {}
        }
    }
}
