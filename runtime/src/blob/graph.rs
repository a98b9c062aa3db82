//! What the section of graphs holds: each a machine's definition, with names in place of handles.
//!
//! Changing a type here changes the format. `docs/graphs.md` says what each setting does. Times are
//! ticks, and angles are radians.

#![allow(
    missing_docs,
    reason = "a field is named after the key or the builder's call that it holds"
)]

use rkyv::{Archive, Deserialize, Serialize};

macro_rules! stored {
    ($($item:item)*) => {$(
        #[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq)]
        $item
    )*};
}

stored! {
    pub struct Graph {
        /// Unique in the blob.
        pub name: String,
        pub parameters: Vec<Parameter>,
        /// From the lowest above the base.
        pub layers: Vec<Layer>,
        /// That of the base layer comes first.
        pub machines: Vec<Machine>,
        /// In the order that they run.
        pub modifiers: Vec<Modifier>,
    }

    pub struct Parameter {
        pub name: String,
        pub kind: ParameterKind,
    }

    pub enum ParameterKind {
        Number { value: f32, ease: i64 },
        Flag { on: bool },
        Trigger,
    }

    pub struct Machine {
        /// `None` for the base layer.
        pub layer: Option<String>,
        pub start: String,
        pub states: Vec<State>,
        pub transitions: Vec<Transition>,
        pub fades: Vec<PairFade>,
    }

    pub struct State {
        /// Unique in the graph.
        pub name: String,
        pub play: Play,
        /// A layer that has no machine of its own.
        pub layer: Option<String>,
        pub fade: Fade,
        pub priority: u32,
        pub interrupts_itself: bool,
        pub holds: bool,
        pub successor: Option<String>,
    }

    pub struct Play {
        pub subject: Subject,
        pub repeat: Repeat,
        pub ping_pong: bool,
        pub speed: f32,
        pub start: Option<i64>,
        pub held_on_frames: bool,
    }

    pub enum Subject {
        Nothing,
        /// Each with its chance. Most states have one.
        Clips(Vec<(String, f32)>),
        Blend(Blend),
        /// The name of a motion database.
        Matched(String),
    }

    pub enum Repeat {
        AsBaked,
        Times(u32),
        Forever,
    }

    pub struct Blend {
        /// One parameter, or two.
        pub by: Vec<String>,
        pub members: Vec<Member>,
        pub paced: bool,
    }

    pub struct Member {
        pub clip: String,
        pub place: [f32; 2],
        pub speed: f32,
        pub in_cycle: bool,
    }

    pub struct Fade {
        pub duration: i64,
        pub curve: Curve,
        pub synced: bool,
    }

    pub enum Curve {
        Inertial,
        /// A variant of `Ease`, such as `InOutSine`.
        Named(String),
        Steps(u32),
        Bezier([f32; 4]),
    }

    pub struct Transition {
        /// Empty for any state.
        pub from: Vec<String>,
        pub to: String,
        /// It is taken when all the conditions of any one list hold.
        pub when: Vec<Vec<Condition>>,
        pub fade: Option<Fade>,
    }

    pub enum Condition {
        Number { name: String, low: Option<Limit>, high: Option<Limit> },
        Flag { name: String, on: bool },
        Trigger(String),
        ExitTime(f32),
        Phase(f32),
        Window(String),
    }

    #[derive(Copy)]
    pub struct Limit {
        pub value: f32,
        pub is_included: bool,
    }

    pub struct PairFade {
        pub from: Vec<String>,
        pub to: Vec<String>,
        pub fade: Fade,
    }

    pub struct Layer {
        pub name: String,
        pub mode: Mode,
        pub mask: Option<Mask>,
        pub weight: Weight,
    }

    pub enum Mode {
        Local,
        ModelSpace,
        Additive,
    }

    /// Each list goes over those before it.
    pub struct Mask {
        /// With none, it starts from the whole body.
        pub root: Option<String>,
        pub falloff: u32,
        pub subtrees: Vec<(String, f32)>,
        pub nodes: Vec<(String, f32)>,
        pub tracks: Vec<(String, f32)>,
    }

    /// The product of its value and of all that it follows.
    pub struct Weight {
        pub value: f32,
        pub number: Option<String>,
        pub flag: Option<String>,
        /// If there are any, it is on only while a machine is in one of them.
        pub states: Vec<String>,
        /// It is off while a machine is in one of them.
        pub except: Vec<String>,
        /// How long it takes to come on or go off.
        pub fade: i64,
    }

    pub struct Modifier {
        pub name: String,
        pub kind: ModifierKind,
        pub weight: Weight,
    }

    pub enum ModifierKind {
        /// The game adds it, and the graph only weighs it.
        OfGame,
        Edit(Edit),
        TwoBone(TwoBone),
        LookAt(LookAt),
        Chain(Chain),
        Feet(Feet),
        Pose(Option<Mask>),
        Spring(Spring),
    }

    pub struct Edit {
        pub node: String,
        pub replaces: bool,
        pub translation: Option<[f32; 3]>,
        pub rotation: Option<[f32; 4]>,
        pub scale: Option<[f32; 3]>,
    }

    pub struct TwoBone {
        pub nodes: [String; 3],
        pub target: [f32; 3],
        pub space: Option<String>,
        pub pole: Option<[f32; 3]>,
        pub rotation: Option<[f32; 4]>,
        pub softness: Option<f32>,
    }

    pub struct LookAt {
        pub node: String,
        pub target: [f32; 3],
        pub space: Option<String>,
        pub forward: [f32; 3],
        pub up: Option<[f32; 3]>,
        pub limit: Option<f32>,
        pub spread: Vec<(String, f32)>,
    }

    pub struct Chain {
        pub nodes: [String; 2],
        pub target: [f32; 3],
        pub limit: Option<f32>,
        pub limits: Vec<(String, f32)>,
        pub hinges: Vec<Hinge>,
    }

    pub struct Hinge {
        pub node: String,
        pub axis: [f32; 3],
        pub range: [f32; 2],
    }

    pub struct Feet {
        pub hips: String,
        pub legs: Vec<[String; 3]>,
        pub locks: bool,
        pub reach: Option<f32>,
    }

    pub struct Spring {
        pub nodes: [String; 2],
        pub stiffness: Option<f32>,
        pub drag: Option<f32>,
        pub gravity: [f32; 3],
        pub colliders: Vec<Capsule>,
    }

    pub struct Capsule {
        pub node: String,
        pub ends: [[f32; 3]; 2],
        pub radius: f32,
    }
}

impl Graph {
    pub(crate) fn has_springs(&self) -> bool {
        self.modifiers.iter().any(|own| matches!(own.kind, ModifierKind::Spring(_)))
    }

    /// The most states, in all its machines.
    pub const MOST_STATES: usize = 65_536;
    /// The most layers, and the most modifiers.
    pub const MOST_PARTS: usize = 32;
    /// The most [links](Machine::links), in all its machines.
    pub const MOST_LINKS: usize = 1 << 20;
    /// The longest that a fade or an ease may take, in seconds.
    pub const LONGEST: f64 = 3600.0;

    /// Those of all its machines.
    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.machines.iter().flat_map(|machine| &machine.states)
    }

    pub(crate) fn is_within_limits(&self) -> bool {
        let links = self.machines.iter().map(Machine::links).fold(0, usize::saturating_add);
        self.states().count() <= Self::MOST_STATES
            && self.layers.len().max(self.modifiers.len()) <= Self::MOST_PARTS
            && (1..=self.layers.len() + 1).contains(&self.machines.len())
            && links <= Self::MOST_LINKS
    }
}

impl Machine {
    /// How many conditions and fades it has once each state holds its own.
    pub fn links(&self) -> usize {
        let fades = self.fades.iter().map(PairFade::links);
        self.transitions.iter().map(Transition::links).chain(fades).fold(0, usize::saturating_add)
    }
}

impl Transition {
    pub fn links(&self) -> usize {
        let conditions: usize = self.when.iter().map(|all| all.len().max(1)).sum();
        self.from.len().max(1).saturating_mul(conditions)
    }
}

impl PairFade {
    pub fn links(&self) -> usize {
        self.from.len().saturating_mul(self.to.len())
    }
}

impl Subject {
    /// The names of its clips.
    pub fn clips(&self) -> Vec<&str> {
        match self {
            Self::Nothing | Self::Matched(_) => Vec::new(),
            Self::Clips(clips) => clips.iter().map(|(clip, _)| clip.as_str()).collect(),
            Self::Blend(blend) => blend.members.iter().map(|own| own.clip.as_str()).collect(),
        }
    }
}

impl Weight {
    /// Whether it follows nothing, and so is the game's to change.
    pub fn is_fixed(&self) -> bool {
        self.number.is_none() && !self.is_switched()
    }

    /// Whether a flag or a state turns it on and off.
    pub fn is_switched(&self) -> bool {
        self.flag.is_some() || !self.states.is_empty() || !self.except.is_empty()
    }
}
