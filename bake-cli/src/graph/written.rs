//! A graph file as it is written. Editors show these comments, through the JSON Schema.

use serde::Deserialize;

use super::forms::*;

macro_rules! tables {
    ($($item:item)*) => {$(
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        #[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
        $item
    )*};
}

pub type Parameter = OrTable<OrName<OrFlag<Number>, Trigger>, EasedNumber>;
pub type AnyFade = At<OrTable<Seconds, Fade>>;
pub type AnyMask = At<OrTable<String, Mask>>;
pub type AnyWeight = At<OrTable<OrName<Share>, Weight>>;
pub type Choices = At<OrTable<Vec<Word>, Named<Size>>>;
pub type AnyMember = OrTable<Place, Member>;
pub type AnySpan = OrTable<String, Span>;
pub type Ease = OrTable<OrList<String, [Number; 4]>, Steps>;
pub type Place = OrList<Number, Vec<Number>>;

tables! {
    /// An animbake graph: what a character plays, and when.
    pub struct Graph {
        /// The state that it starts in, and that a one-shot returns to.
        pub start: Word,
        /// The fade into each state that has none of its own. It is 0.2 seconds unless given.
        pub fade: Option<AnyFade>,
        /// What the game sets: a number, true or false, or "trigger".
        #[serde(default)]
        pub parameters: Named<Parameter>,
        /// For a clip's name in this file, the names that characters may have for it. The first found is used.
        #[serde(default)]
        pub clips: Named<Words>,
        /// The same for nodes.
        #[serde(default)]
        pub nodes: Named<Words>,
        /// Names for lists of states. A group may hold groups that stand above it.
        #[serde(default)]
        pub groups: Named<Words>,
        pub states: Named<State>,
        /// Of several that could be taken, the first is.
        #[serde(default)]
        pub transitions: Vec<At<Transition>>,
        /// Fades between pairs of states, whatever makes the change.
        #[serde(default)]
        pub fades: Vec<At<PairFade>>,
        /// Each lies over those above it in the file.
        #[serde(default)]
        pub layers: Named<Layer>,
        /// They run in the order of the file.
        #[serde(default)]
        pub modifiers: Named<Modifier>,
    }

    pub enum Trigger {
        Trigger,
    }

    pub struct EasedNumber {
        /// What it starts as.
        #[serde(default)]
        pub value: Number,
        /// The seconds that it takes to reach a value that the game sets.
        #[serde(default)]
        pub ease: Seconds,
    }

    pub struct State {
        /// The clip to play.
        pub clip: Option<Word>,
        /// Clips to draw one of, each time that it is entered: a list, or a table of their chances.
        pub random: Option<Choices>,
        /// Clips to mix by one parameter or two.
        pub blend: Option<At<Blend>>,
        /// The takes to match motion from: names, or patterns with `*` and `?`.
        #[serde(rename = "match")]
        pub matches: Option<Words>,
        /// How to match them. The defaults suit most takes.
        pub matching: Option<Matching>,
        /// Plays nothing, so that the layers below show.
        #[serde(default)]
        pub empty: bool,
        /// Whether it loops. Unless given, a clip does as it was baked.
        #[serde(rename = "loop")]
        pub looping: Option<bool>,
        /// Plays so many times, and then ends.
        pub repeat: Option<At<u32>>,
        /// Plays there and back.
        #[serde(default)]
        pub ping_pong: bool,
        /// 2 is twice as fast, and -1 is backwards.
        pub speed: Option<Speed>,
        /// Starts so many seconds in.
        pub start_at: Option<Seconds>,
        /// Shows each frame until the next, with nothing between.
        #[serde(default)]
        pub stop_motion: bool,
        /// How it fades in.
        pub fade: Option<AnyFade>,
        /// Above 0, it yields only to a higher one, on a request or a transition from "any".
        #[serde(default)]
        pub priority: u32,
        /// Lets a request start it again.
        #[serde(default)]
        pub interrupts_itself: bool,
        /// Stays on its last frame until a transition leaves it.
        #[serde(default)]
        pub holds: bool,
        /// The state to go on to when it ends, in place of the start.
        pub next: Option<Word>,
        /// Plays on a layer that has no states of its own, while the base plays on.
        pub layer: Option<Word>,
        /// Says that the game requests it, so no transition need lead to it.
        #[serde(default)]
        pub from_code: bool,
    }

    pub struct Matching {
        /// Whether to add each take's mirror image. It does for a symmetric character.
        pub mirror: Option<bool>,
        /// Up to four nodes whose places and speeds count, besides the feet.
        #[serde(default)]
        pub nodes: Words,
        #[serde(default)]
        pub weights: FeatureWeights,
        /// For up to eight flags, the takes or spans that play only while that is on.
        #[serde(default)]
        pub tags: Named<Vec<AnySpan>>,
    }

    /// How much each kind of difference counts. Each is 1 unless given.
    #[derive(Clone, Copy, Default)]
    pub struct FeatureWeights {
        /// The path to come.
        pub path: Option<Importance>,
        /// The turn to come.
        pub facing: Option<Importance>,
        /// The feet's places and speeds.
        pub feet: Option<Importance>,
        /// The hips' speed.
        pub hips: Option<Importance>,
        /// The places and speeds of the further nodes.
        pub nodes: Option<Importance>,
    }

    pub struct Span {
        /// A take's name, or a pattern.
        pub clip: String,
        /// In seconds.
        #[serde(default)]
        pub start: Seconds,
        /// The take's end unless given.
        pub end: Option<Seconds>,
    }

    pub struct Blend {
        /// One number, or a list of two.
        pub by: Words,
        /// A table of each clip's place, or a list of gaits to place by their ground speeds.
        pub clips: OrTable<Vec<Word>, Named<AnyMember>>,
        /// Changes the pace so that it travels as fast as its parameters say. A list of gaits does.
        pub paced: Option<bool>,
    }

    pub struct Member {
        /// Its place.
        pub at: Place,
        /// The clip, if that is not its key: to use one clip twice.
        pub clip: Option<Word>,
        /// -1 plays it backwards.
        pub speed: Option<Speed>,
        /// Whether it keeps in step with the others. A clip that stands still among gaits does not.
        pub in_cycle: Option<bool>,
    }

    pub struct Fade {
        /// In seconds.
        pub time: Seconds,
        /// Plays only the new clip, and lets the old pose die away.
        #[serde(default)]
        pub inertial: bool,
        /// Starts the new gait on the same foot.
        #[serde(default)]
        pub sync: bool,
        /// A name such as "in-out-sine", the four numbers of a Bézier curve, or so many steps.
        pub ease: Option<At<Ease>>,
    }

    pub struct Steps {
        pub steps: u32,
    }

    pub struct Transition {
        /// States, groups, or "any".
        pub from: Words,
        /// States or groups to leave out of `from`.
        #[serde(default)]
        pub except: Words,
        pub to: Word,
        /// Such as "attack and speed < 2", with `and`, `or`, `not` and brackets.
        pub when: Option<Word>,
        /// Not before this share of the clip has played. With no other condition, it is 1.
        pub exit_time: Option<Size>,
        /// Only at the moment that the clip comes to this share of a loop.
        pub phase: Option<Share>,
        /// Only inside the clip's window of this name.
        pub window: Option<Word>,
        /// In place of the next state's own fade.
        pub fade: Option<AnyFade>,
    }

    pub struct PairFade {
        /// States or groups.
        pub from: Words,
        /// States or groups.
        pub to: Words,
        pub fade: AnyFade,
    }

    pub struct Layer {
        /// How it goes onto what is below. Unless given, it is additive if its clips are, and else local.
        pub mode: Option<Mode>,
        /// The node that it moves, with all below that.
        pub mask: Option<AnyMask>,
        pub weight: Option<AnyWeight>,
        /// The state that its own machine starts in.
        pub start: Option<Word>,
        /// The fade into each of its states that has none of its own.
        pub fade: Option<AnyFade>,
        #[serde(default)]
        pub states: Named<State>,
        #[serde(default)]
        pub transitions: Vec<At<Transition>>,
        #[serde(default)]
        pub fades: Vec<At<PairFade>>,
    }

    #[derive(Clone, Copy)]
    pub enum Mode {
        Local,
        /// For aiming: nodes face as they do in its clips, however the hips turn.
        ModelSpace,
        Additive,
    }

    pub struct Mask {
        /// The node that it covers, with all below that. With none, it covers the whole body.
        pub root: Option<Word>,
        /// Over how many joints the weight comes in.
        #[serde(default)]
        pub falloff: u32,
        /// Other weights for nodes and all below them.
        #[serde(default)]
        pub subtrees: Named<Share>,
        /// Other weights for single nodes.
        #[serde(default)]
        pub nodes: Named<Share>,
        /// Weights for named tracks.
        #[serde(default)]
        pub tracks: Named<Share>,
    }

    /// A weight that follows parameters and states.
    pub struct Weight {
        /// The most that it is.
        pub value: Option<Share>,
        /// A number to multiply by, a flag that must be on, or a list of both.
        #[serde(default)]
        pub by: Words,
        /// It is on only in these states or groups.
        #[serde(default)]
        pub states: Words,
        /// It is off in these states or groups.
        #[serde(default)]
        pub except: Words,
        /// The seconds that it takes to come on or go off. It is 0.2 unless given.
        pub fade: Option<Seconds>,
    }

    /// It has one of the keys from `look-at` on. With none, it weighs a modifier that the game adds.
    pub struct Modifier {
        pub weight: Option<AnyWeight>,
        /// Leaves it out for a character that lacks one of its nodes.
        #[serde(default)]
        pub optional: bool,
        pub look_at: Option<LookAt>,
        pub two_bone: Option<TwoBone>,
        pub chain: Option<Chain>,
        pub feet: Option<Feet>,
        pub spring: Option<Spring>,
        pub edit: Option<Edit>,
        pub pose: Option<Pose>,
    }

    /// Turns a node to a target.
    pub struct LookAt {
        pub node: Word,
        /// In the world. The game may move it.
        pub target: Option<Point>,
        /// The node whose space the target is in, in place of the world's.
        pub space: Option<Word>,
        /// Where the node faces, in its own space. Unless given, it is what points along +Z at rest.
        pub forward: Option<Point>,
        pub up: Option<Point>,
        /// The furthest that it turns.
        pub limit: Option<Degrees>,
        /// Nodes above it, from the top down, and the share of the turn that each takes.
        #[serde(default)]
        pub spread: Named<Share>,
    }

    /// Bends an arm or a leg to a target.
    pub struct TwoBone {
        /// Such as the upper arm, the forearm and the hand.
        pub nodes: [Word; 3],
        /// In the world. The game may move it.
        pub target: Option<Point>,
        /// The node whose space the target, the pole and the rotation are in.
        pub space: Option<Word>,
        /// The point that the elbow or the knee bends towards.
        pub pole: Option<Point>,
        /// That of the hand or the foot: about X, then Y, then Z.
        pub rotation: Option<[Degrees; 3]>,
        /// Over this share of its length it straightens ever more slowly.
        pub softness: Option<Share>,
    }

    /// Bends a chain of any length to a target.
    pub struct Chain {
        pub from: Word,
        pub to: Word,
        /// In the world. The game may move it.
        pub target: Option<Point>,
        /// The furthest that any joint turns.
        pub limit: Option<Degrees>,
        /// The same for single joints.
        #[serde(default)]
        pub limits: Named<Degrees>,
        #[serde(default)]
        pub hinges: Named<Hinge>,
    }

    pub struct Hinge {
        /// In the joint's own space.
        pub axis: Point,
        /// Its least and greatest angles from rest.
        pub range: [Degrees; 2],
    }

    /// Plants the feet on the ground that the game finds.
    pub struct Feet {
        pub hips: Word,
        /// Each as its thigh, its shin and its foot.
        pub legs: Vec<[Word; 3]>,
        /// Keeps a planted foot where it came down.
        #[serde(default)]
        pub lock: bool,
        /// The furthest that a foot is raised or lowered.
        pub reach: Option<Size>,
    }

    /// Lets hair, a tail or a cape swing.
    pub struct Spring {
        pub from: Word,
        pub to: Word,
        pub stiffness: Option<Size>,
        pub drag: Option<Size>,
        #[serde(default)]
        pub gravity: Point,
        #[serde(default)]
        pub colliders: Vec<Collider>,
    }

    /// A sphere, or a capsule if it has a `to`, in the space of a node.
    pub struct Collider {
        pub node: Word,
        #[serde(default)]
        pub at: Point,
        pub to: Option<Point>,
        pub radius: Size,
    }

    /// Offsets one node.
    pub struct Edit {
        pub node: Word,
        /// Replaces what the clips give it.
        #[serde(default)]
        pub replace: bool,
        pub translation: Option<Point>,
        /// About X, then Y, then Z.
        pub rotation: Option<[Degrees; 3]>,
        pub scale: Option<Point>,
    }

    /// Blends in a pose that the game gives, such as a ragdoll's.
    pub struct Pose {
        pub mask: Option<AnyMask>,
    }
}
