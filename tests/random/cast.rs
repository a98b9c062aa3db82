//! The kinds of entity that the random games have.

use std::sync::LazyLock;

use animbake::host::Entity;
use animbake::*;
use animbake_tests::baked;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::hosts::Parts;
use crate::rigs::Species;

pub const KINDS: u8 = 8;
pub const STATES: [&str; 5] = ["idle", "move", "attack", "dead", "stagger"];
pub const CLIPS: [&str; 5] = ["idle", "walk", "run", "wave", "attack"];

static PROPS: LazyLock<Library> = LazyLock::new(|| baked("prop"));

pub fn gaits(library: &Library) -> BlendSpace {
    let gaits = ["idle", "walk", "run"].map(|name| library.clip(name).unwrap());
    BlendSpace::by_ground_speed(0, gaits).unwrap().outside_cycle(0).unwrap().paced()
}

/// Its data counts blows, and its rule for staggering panics at the third. It may idle by motion matching.
fn fighter(species: &Species, library: &Library, may_match: bool) -> Machine {
    let state = |name: &str| State::new(library.clip(name).unwrap());
    let database = library.motion_databases().next().filter(|_| may_match);
    let idle = database.map_or_else(|| state("idle"), State::matching);
    let upper_body = Mask::subtree(&library.rig(), &species.spine, 1).unwrap();
    let arms = Machine::builder(0u8)
        .state(0, State::empty().fade(secs(0.2)))
        .state(1, state("wave").fade(Fade::inertial(secs(0.15))))
        .transition(0, 1, When::trigger("wave"));
    Machine::builder_with("idle", 0u32)
        .parameter(0, "speed")
        .layer(Layer::model_space().masked(&upper_body))
        .layer_machine(Layer::local().masked(&upper_body), arms)
        .state("idle", idle.fade(Fade::inertial(secs(0.3))))
        .state("move", State::new(gaits(library)).fade(Fade::from(secs(0.4)).synced()))
        .state("attack", state("attack").fade(secs(0.1)).priority(1).interrupts_itself())
        .state("dead", state("vault").holds().fade(secs(0.2)))
        .state("stagger", state("attack").on_layer(1).fade(secs(0.2)).priority(2))
        .can_enter("stagger", |_, _, &blows| if blows == 3 { crate::fail() } else { blows != 1 })
        .transition("idle", "move", When::number("speed", 0.6..))
        .transition("move", "idle", When::number("speed", ..0.5).and(When::phase(0.5)))
        .transition("attack", "dead", When::trigger("combo").and(When::window("hit")))
        .transition_from_any("stagger", When::trigger("hurt"))
        .build()
        .unwrap()
}

fn layered(species: &Species, library: &Library) -> Player {
    let mut player = Player::new(gaits(library));
    let upper_body = Mask::subtree(&library.rig(), &species.spine, 1).unwrap();
    player.add_layer(Layer::model_space().masked(&upper_body)).unwrap();
    player.add_layer(Layer::additive().weight(0.5)).unwrap();
    player.fade_layer(2, library.clip("sway").unwrap().looped(), Time::ZERO).unwrap();
    player
}

/// Plain layers, which a crowd can sample with a character in each lane.
fn blended(species: &Species, library: &Library, phase: Time) -> Player {
    let mut player = Player::new(gaits(library).looped().starting_at(phase));
    player.set_parameter(0, 2.0);
    player.fade_to(library.clip("attack").unwrap().looped(), secs(3.0)).unwrap();
    let upper_body = Mask::subtree(&library.rig(), &species.spine, 2).unwrap();
    player.add_layer(Layer::local().masked(&upper_body).weight(0.9)).unwrap();
    player.fade_layer(1, library.clip("wave").unwrap().looped(), Time::ZERO).unwrap();
    player
}

fn modifiers(species: &Species, library: &Library, amount: f32) -> Modifiers {
    let rig = library.rig();
    let mut fallen = Pose::new(&rig);
    fallen.sample(&library.clip("run").unwrap(), secs(0.2)).unwrap();
    let mut ragdoll = PoseOverride::new(&fallen);
    ragdoll.weight = 0.0;
    let mut look =
        IkGoal::look_at(&rig, &species.head, [0.0, 0.0, 1.0]).unwrap().limit(1.2).unwrap();
    if let Some(neck) = rig.parent(rig.node(&species.head).unwrap()) {
        look = look.spread([(rig.name(neck), 0.3)]).unwrap();
    }
    let hips = NodeEdit::offset(1 % rig.node_count()).translation([0.0, -0.1 * amount, 0.0]);
    let mut modifiers = Modifiers::new().with(hips).with(ragdoll);
    // Not every rig has legs below one node, or bones with a length.
    if let Some([top, _, end]) = species.limbs.last() {
        let legs = species.limbs.iter().map(|limb| limb.each_ref().map(String::as_str));
        let hips = rig.parent(rig.node(top).unwrap()).unwrap_or(0);
        FootPlacement::new(&rig, rig.name(hips), legs)
            .into_iter()
            .for_each(|feet| modifiers.push(if amount < 0.7 { feet.locked() } else { feet }));
        let reach = IkChain::new(&rig, rig.name(hips), end).and_then(|chain| chain.limit(0.9));
        let reach = reach.and_then(|chain| chain.hinge(top, [1.0, 0.0, 0.0], -1.0..=0.5));
        reach.into_iter().for_each(|chain| modifiers.push(chain.towards([0.2, amount, 0.1], 0.6)));
        let chain = SpringChain::new(&rig, top, end)
            .and_then(|chain| chain.sphere(&species.spine, [0.0; 3], 0.15));
        chain.into_iter().for_each(|chain| modifiers.push(chain));
    }
    modifiers.with(look.towards([amount, 2.0, 1.0], 0.8)).with_baked(library)
}

/// A few of those that a character can have with no pose in main memory, at any of their settings.
pub fn gpu_modifiers(species: &Species, seed: u64) -> Modifiers {
    let random =
        &mut TestRng::from_seed(RngAlgorithm::ChaCha, [seed.to_le_bytes(); 4].as_flattened());
    let rig = species.libraries[0].rig();
    let point =
        |random: &mut TestRng| [(); 3].map(|()| rig.size() * random.random_range(-1.0..1.0));
    let turn = |random: &mut TestRng| glam::Quat::from_scaled_axis(point(random).into()).to_array();
    let mut modifiers = Modifiers::new();
    for _ in 0..random.random_range(1..5) {
        let weight = random.random_range(0.2..2.0f32).min(1.0);
        let node = random.random_range(0..rig.node_count());
        let limb = species.limbs.get(random.random_range(0..2));
        let mut goal = match (random.random_range(0..7), limb) {
            (0..3, Some([upper, middle, end])) => {
                let mut goal = IkGoal::two_bone(&rig, upper, middle, end).unwrap();
                goal.pole = random.random_bool(0.5).then(|| point(random));
                goal.rotation = random.random_bool(0.3).then(|| turn(random));
                goal.softness = random.random_range(-0.3..0.3f32).max(0.0);
                goal
            }
            (3, Some([upper, ..])) => {
                let hips = rig.parent(rig.node(upper).unwrap()).unwrap_or(0);
                let legs = limb.map(|limb| limb.each_ref().map(String::as_str));
                let feet = FootPlacement::new(&rig, rig.name(hips), legs);
                feet.into_iter().for_each(|feet| modifiers.push(feet.locked()));
                continue;
            }
            (4 | 5, _) => {
                let look = IkGoal::look_at(&rig, &species.head, [0.0, 0.0, 1.0]).unwrap();
                let above =
                    std::iter::successors(rig.node(&species.head).ok(), |&own| rig.parent(own));
                let above: Vec<_> =
                    above.skip(1).step_by(2).take(random.random_range(0..3)).collect();
                let look =
                    look.spread(above.iter().rev().map(|&own| (rig.name(own), 0.3))).unwrap();
                look.limit([0.6, 1.3, 2.0, 4.0][random.random_range(0..4)]).unwrap()
            }
            _ => {
                let mut edit =
                    [NodeEdit::offset, NodeEdit::replace][random.random_range(0..2)](node);
                edit.translation =
                    random.random_bool(0.5).then(|| point(random).map(|own| 0.1 * own));
                edit.rotation = random.random_bool(0.5).then(|| turn(random));
                edit.scale = random
                    .random_bool(0.5)
                    .then(|| [(); 3].map(|()| random.random_range(0.8..1.2)));
                edit.weight = weight;
                modifiers.push(edit);
                continue;
            }
        };
        let mut target = point(random);
        if random.random_bool(0.3) {
            // Near the limb's own top, where it has to bend.
            goal = goal.in_space_of(limb.map_or(rig.name(node), |[upper, ..]| upper)).unwrap();
            target = target.map(|own| 0.1 * own);
        }
        modifiers.push(goal.towards(target, weight));
    }
    modifiers
}

/// A new entity. Those that follow another follow `other`.
pub fn parts(kind: u8, species: &Species, library: &Library, amount: f32, other: Entity) -> Parts {
    let rig = library.rig();
    let phase = secs(amount);
    let clip = library.clip(CLIPS[(amount * 40.0) as usize % 5]).unwrap();
    let placed = Parts { transforms: Some(Transform::at([amount, 0.0, 0.0])), ..Parts::default() };
    let character = |player: Player| Parts {
        players: Some(player),
        poses: Some(Pose::new(&rig)),
        skins: Some(Skin::new(&rig)),
        ..placed.clone()
    };
    let plain = Player::new(clip.looped().starting_at(phase));
    let travelling = Parts {
        time_scales: Some(TimeScale::new(1.0)),
        root_motions: Some(RootMotion::applied()),
        root_warps: Some(RootWarp::default()),
        modifiers: Some(modifiers(species, library, amount)),
        ..character(layered(species, library))
    };
    let mut leg = Modifiers::new();
    if let Some([thigh, shin, foot]) = species.limbs.first() {
        leg.push(
            IkGoal::two_bone(&rig, thigh, shin, foot).unwrap().towards([0.1, 0.3, amount], 1.0),
        );
    }
    match kind % KINDS {
        0 => {
            let mut machine = fighter(species, library, amount < 0.7);
            machine.steer([4.0 * amount, 0.0, 0.5]);
            Parts { players: Some(machine.player()), machines: Some(machine), ..travelling }
        }
        1 => travelling,
        2 if amount < 0.6 => character(plain),
        2 => character(blended(species, library, phase)),
        3 => Parts { modifiers: Some(leg), ..character(layered(species, library)) },
        4 => Parts { players: Some(Player::new(PROPS.clip("spin").unwrap())), ..placed },
        5 => Parts {
            attachments: Some(Attachment::new(other, 16 * (amount * 9.0) as usize % 40).unscaled()),
            ..placed
        },
        6 => Parts { bound_nodes: Some(BoundNode::new(other, 9)), ..placed },
        _ => Parts {
            attachments: Some(Attachment::new(other, 3)),
            modifiers: Some(leg),
            ..character(plain)
        },
    }
}
