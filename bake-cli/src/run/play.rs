//! Steps one character through a script, and notes what it does.

use animbake::hecs::{Entity, World};
use animbake::stored_graph::{Graph, ParameterKind, State, Subject};
use animbake::{
    Animator, ClipEventKind, Event, Library, Machine, Player, Playing, Pose, RootMotion,
};
use animbake::{StateEventKind, Time, Transform, secs};
use serde::Serialize;

use super::script::{Script, Set, Value};
use crate::graph::unknown;
use crate::{Error, ErrorKind};

const MOST_STEPS: f64 = 1e6;
/// Of traced nodes, in all steps together.
const MOST_POINTS: usize = 20_000_000;

/// A character at the origin, facing +Z, that is about to play a script.
pub(crate) struct Run<'a> {
    pub world: World,
    pub animator: Animator,
    pub character: Entity,
    script: &'a Script,
    hz: f64,
    steps: usize,
}

pub(crate) struct Played {
    pub events: Vec<Happening>,
    /// One for the end of each step.
    pub steps: Vec<Step>,
}

/// An event, at the end of the step in which it came.
#[derive(Serialize)]
pub(crate) struct Happening {
    pub time: f64,
    pub kind: &'static str,
    pub name: String,
    /// Of a clip's event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f32>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub payload: String,
}

pub(crate) struct Step {
    pub time: f64,
    pub yaw: f32,
    pub place: Transform,
    /// The traced nodes, in the world.
    pub nodes: Vec<[f32; 3]>,
    /// Empty unless nodes are traced.
    pub playing: Vec<Playing>,
}

fn misuse(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Usage, cause)
}

impl<'a> Run<'a> {
    pub fn new(library: &Library, script: &'a Script) -> Result<Self, Error> {
        let graphs = library.stored_graphs();
        let graph = match (&script.graph, graphs.first()) {
            (_, None) => {
                let cause = "it has no graph; bake one in, with `--graph` or a manifest's `graphs`";
                return Err(Error::new(ErrorKind::Input, cause));
            }
            (None, Some(first)) => first,
            (Some(name), _) => (graphs.iter().find(|graph| graph.name == *name))
                .ok_or_else(|| misuse(unknown("graph", name, library.graph_names())))?,
        };
        script.set.iter().try_for_each(|set| check(graph, set).map_err(misuse))?;

        let matches = |state: &State| matches!(state.play.subject, Subject::Matched(_));
        if !script.steer.is_empty() && !graph.states().any(matches) {
            let name = &graph.name;
            return Err(misuse(format_args!(
                "the graph {name:?} has no state with `match` to steer"
            )));
        }

        let seconds = script.seconds.unwrap_or(5.0);
        let hz = script.hz.unwrap_or(60.0);
        if !(0.01..=100_000.0).contains(&hz) || !(0.0..=MOST_STEPS).contains(&(seconds * hz)) {
            return Err(misuse(
                "a run takes 0.01 to 100,000 steps a second, and up to a million in all",
            ));
        }
        // A time that is a whole number of steps may miss that by a rounding.
        let steps = (seconds * hz - 1e-6).ceil() as usize;

        let (machine, player, pose, modifiers) = library.graph(&graph.name)?.components();
        let mut world = World::new();
        let character = world.spawn((
            machine,
            player,
            pose,
            modifiers,
            RootMotion::applied(),
            Transform::IDENTITY,
        ));
        Ok(Self { world, animator: Animator::new(), character, script, hz, steps })
    }

    pub fn play(&mut self, traced: &[usize]) -> Result<Played, Error> {
        if traced.len().saturating_mul(self.steps) > MOST_POINTS {
            return Err(misuse("a run follows 20 million points in all; shorten it"));
        }
        let mut sets: Vec<&Set> = self.script.set.iter().collect();
        sets.sort_by_key(|set| set.time);
        let mut sets = sets.into_iter().peekable();
        let mut steers = self.script.steer.clone();
        steers.sort_by_key(|steer| steer.time);
        let mut steers = steers.into_iter().peekable();
        let mut played = Played { events: Vec::new(), steps: Vec::new() };
        for step in 0..self.steps {
            let [start, end] = [step, step + 1].map(|step| step as f64 / self.hz);
            while let Some(set) = sets.next_if(|set| set.time <= secs(start)) {
                self.apply(set)?;
            }
            while let Some(steer) = steers.next_if(|steer| steer.time <= secs(start)) {
                let machine = self.world.query_one_mut::<&mut Machine>(self.character);
                machine.expect("it was spawned with one").steer(steer.velocity);
            }
            let span: Time = secs(end) - secs(start);
            let events = self.animator.step(&mut self.world, span);
            played.events.extend(events.iter().filter_map(|event| Happening::of(event, end)));
            played.steps.push(self.note(end, traced));
        }
        Ok(played)
    }

    fn player(&mut self) -> &mut Player {
        self.world.query_one_mut::<&mut Player>(self.character).expect("it was spawned with one")
    }

    fn apply(&mut self, Set { name, value, .. }: &Set) -> Result<(), animbake::Error> {
        match *value {
            Value::Number(number) => self.player().set_number(name, number),
            Value::Flag(on) => self.player().set_flag(name, on),
            Value::Fire => self.player().set_flag(name, true),
        }
    }

    fn note(&mut self, time: f64, traced: &[usize]) -> Step {
        let parts = self.world.query_one_mut::<(&Transform, &Pose, &Player)>(self.character);
        let (place, pose, player) = parts.expect("it was spawned with them");
        let to_world = place.to_matrix();
        let nodes = traced.iter().map(|&node| (to_world * pose.matrices()[node]).translation());
        let ahead = glam::Quat::from_array(place.rotation) * glam::Vec3::Z;
        let playing = if traced.is_empty() { Vec::new() } else { player.playing() };
        Step {
            time,
            place: *place,
            yaw: libm::atan2f(ahead.x, ahead.z),
            nodes: nodes.collect(),
            playing,
        }
    }
}

fn check(graph: &Graph, Set { name, value, .. }: &Set) -> Result<(), String> {
    let names = graph.parameters.iter().map(|own| own.name.as_str());
    let parameter = graph.parameters.iter().find(|own| own.name == *name);
    match (&parameter.ok_or_else(|| unknown("parameter", name, names))?.kind, value) {
        (ParameterKind::Number { .. }, Value::Number(_))
        | (ParameterKind::Flag { .. }, Value::Flag(_))
        | (ParameterKind::Trigger, Value::Fire | Value::Flag(_)) => Ok(()),
        (ParameterKind::Number { .. }, _) => Err(format!("{name:?} is a number; write {name}=1.5")),
        (ParameterKind::Flag { .. }, _) => {
            Err(format!("{name:?} is a flag; write {name}=true or {name}=false"))
        }
        (ParameterKind::Trigger, _) => Err(format!("{name:?} is a trigger; give it no value")),
    }
}

impl Happening {
    fn of(event: &Event, time: f64) -> Option<Self> {
        Some(match event {
            Event::State(_, event) => Self {
                time,
                kind: if event.kind == StateEventKind::Enter { "enter" } else { "exit" },
                name: event.state::<&str>()?.into(),
                weight: None,
                payload: String::new(),
            },
            Event::Clip(_, event) => {
                let (kind, name) = match event.kind {
                    ClipEventKind::Point => ("point", event.name()),
                    ClipEventKind::Begin => ("begin", event.name()),
                    ClipEventKind::End => ("end", event.name()),
                    _ => ("finished", event.clip.name()),
                };
                let payload = event.payload().into();
                Self { time, kind, name: name.into(), weight: Some(event.weight), payload }
            }
            _ => return None,
        })
    }
}

impl Played {
    /// The length of its path over the ground.
    pub fn distance(&self) -> f32 {
        let places = || self.steps.iter().map(|step| step.place.translation.map(f64::from));
        let legs = [[0.0; 3]].into_iter().chain(places()).zip(places());
        legs.map(|(from, to)| libm::hypot(to[0] - from[0], to[2] - from[2])).sum::<f64>() as f32
    }

    pub fn named<'a>(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = &'a str> {
        self.events.iter().filter(|own| kinds.contains(&own.kind)).map(|own| own.name.as_str())
    }
}
