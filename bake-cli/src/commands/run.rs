//! `animbake run`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use animbake::{Library, Time};
use serde::Serialize;
use serde::ser::{SerializeStruct, Serializer};

use super::Output;
use crate::Error;
use crate::bake::{check_not_an_input, write_atomically};
use crate::run::{Played, Run, Script, Set, Steer};
use crate::table::{self, count, printable};

/// Play a graph with no window, and report its states, events and path
#[derive(clap::Args)]
pub struct Args {
    /// A blob that has a graph
    blob: PathBuf,
    /// The graph to play [default: the first]
    #[arg(long, value_name = "NAME")]
    graph: Option<String>,
    /// How long to play [default: 5]
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    /// Steps a second [default: 60]
    #[arg(long, value_name = "N")]
    hz: Option<f64>,
    /// Give a parameter a number, true or false or, with no value, fire a trigger
    #[arg(long, value_name = "TIME:NAME[=VALUE]")]
    set: Vec<Set>,
    /// From this time on, have motion matching go at this velocity over the ground, in m/s
    #[arg(long, value_name = "TIME:X,Z")]
    steer: Vec<Steer>,
    /// Report where this node is in the world after each step
    #[arg(long, value_name = "NODE")]
    trace: Vec<String>,
    /// Write a recording of the run, for `animbake replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

struct Report {
    played: Played,
    traced: Vec<String>,
}

pub fn run(args: Args, out: &mut Output) -> Result<(), Error> {
    let Args { blob, graph, seconds, hz, set, steer, trace, record } = args;
    let library = Library::open(&blob)?;
    record.iter().try_for_each(|file| check_not_an_input(file, std::slice::from_ref(&blob)))?;
    let script = Script { graph, seconds, hz, set, steer, ..Script::default() };
    let play = || {
        let rig = library.rig();
        let nodes = trace.iter().map(|name| rig.node(name)).collect::<Result<Vec<_>, _>>()?;
        let mut run = Run::new(&library, &script)?;
        if record.is_some() {
            let name = script.graph.as_deref().or(library.graph_names().next());
            run.animator.record(run.character, name.unwrap_or_default(), Time::MAX);
        }
        Ok::<_, Error>((run.play(&nodes)?, run.animator))
    };
    let (played, animator) = play().map_err(|error| error.within(blob.display()))?;
    record.iter().try_for_each(|file| write_atomically(file, &animator.recording()))?;
    out.print(&Report { played, traced: trace })
}

#[derive(Serialize)]
struct Step<'a> {
    time: f64,
    position: [f32; 3],
    yaw: f32,
    nodes: BTreeMap<&'a str, [f32; 3]>,
}

impl Report {
    fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> {
        self.played.steps.iter().map(|step| Step {
            time: step.time,
            position: step.place.translation,
            yaw: step.yaw,
            nodes: self.traced.iter().map(String::as_str).zip(step.nodes.iter().copied()).collect(),
        })
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Report", 2)?;
        fields.serialize_field("events", &self.played.events)?;
        fields.serialize_field("steps", &Vec::from_iter(self.steps()))?;
        fields.end()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.played.events.iter().map(|event| {
            let weight = event.weight.map(|weight| format!("{weight:.2}")).unwrap_or_default();
            let [name, payload] = [&event.name, &event.payload].map(|text| printable(text));
            [format!("{:.3}", event.time), event.kind.into(), name, weight, payload]
        });
        table::write(f, [">time", "event", "name", ">weight", "payload"], rows)?;
        let Some(last) = self.steps().next_back() else { return writeln!(f, "0 steps") };
        let point = |[x, y, z]: [f32; 3]| format!("{x:.3} {y:.3} {z:.3}");
        writeln!(
            f,
            "{} in {:.3} s: it travelled {:.3} m, to {}, and faces {:.0}°",
            count(self.played.steps.len(), "step"),
            last.time,
            self.played.distance(),
            point(last.position),
            last.yaw.to_degrees()
        )?;
        last.nodes
            .iter()
            .try_for_each(|(name, at)| writeln!(f, "{} ends at {}", printable(name), point(*at)))
    }
}
