//! Writes a first graph for a character: it idles and moves by a speed, and a parameter plays each other clip.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::guess::{Guess, says, spaced, words};
use super::quoting::quoted;
use crate::graph::{MOST_FLAGS, is_name};

const HEADING: &str = "\
# What the character plays, and when. It is a guess from the clips' names: try it with `animbake run`.
start = \"move\"
";
/// Each gait, with the metres a second that it is taken to go if those cannot be measured.
const GAITS: [(&str, f32); 4] =
    [("walk", 1.2), ("jog trot", 2.5), ("run gallop", 3.5), ("sprint", 5.5)];
const SIDEWAYS: &str = "back bwd left right side straf crouch";

/// `clips` must not be empty.
pub fn first_graph(clips: &[Guess]) -> String {
    let idle = plainest(clips, "idle stand");
    let gaits = gaits(clips, idle);
    let mut members: Vec<(&Guess, f32)> =
        idle.map(|idle| (idle, 0.0)).into_iter().chain(gaits).collect();
    if members.is_empty() {
        members.push((clips.iter().find(|clip| clip.loops).unwrap_or(&clips[0]), 0.0));
    }

    let mut draft =
        Draft { taken: ["move", "speed", "any"].map(String::from).into(), ..Draft::default() };
    if let [(only, _)] = members[..] {
        let _ = writeln!(draft.states, "move = {{ clip = {} }}", quoted(&only.name));
    } else {
        let places =
            members.iter().map(|(clip, speed)| format!("{} = {speed}", quoted(&clip.name)));
        let places = Vec::from_iter(places).join(", ");
        draft.parameters += "speed = { value = 0, ease = 0.3 } # metres a second\n";
        let _ = writeln!(
            draft.states,
            "move = {{ blend = {{ by = \"speed\", clips = {{ {places} }} }} }}"
        );
    }
    let others =
        clips.iter().filter(|clip| members.iter().all(|(member, _)| member.name != clip.name));
    others.enumerate().for_each(|(index, clip)| draft.add(clip, index < MOST_FLAGS));
    let Draft { parameters, states, transitions, .. } = draft;
    format!("{HEADING}\n[parameters]\n{parameters}\n[states]\n{states}{transitions}")
}

/// Of the loops whose names have one of `list`, the one whose name says least besides.
fn plainest<'a>(clips: &'a [Guess], list: &str) -> Option<&'a Guess> {
    let fits = |words: Vec<String>| says(&words, list) && !says(&words, SIDEWAYS);
    clips
        .iter()
        .filter(|clip| clip.loops && fits(words(&clip.name)))
        .min_by_key(|clip| clip.name.len())
}

/// From the slowest.
fn gaits<'a>(clips: &'a [Guess], idle: Option<&'a Guess>) -> Vec<(&'a Guess, f32)> {
    let mut taken = BTreeSet::from_iter(idle.map(|clip| &clip.name));
    let found = GAITS.iter().filter_map(|(list, usual)| Some((plainest(clips, list)?, *usual)));
    let gaits: Vec<_> = found.filter(|(clip, _)| taken.insert(&clip.name)).collect();
    let measured: Vec<_> =
        gaits.iter().map(|(clip, _)| (*clip, (clip.speed * 100.0).round() / 100.0)).collect();
    let rise = [0.0]
        .into_iter()
        .chain(measured.iter().map(|(_, speed)| *speed))
        .is_sorted_by(|a, b| a < b);
    if rise { measured } else { gaits }
}

#[derive(Default)]
struct Draft {
    parameters: String,
    states: String,
    transitions: String,
    taken: BTreeSet<String>,
}

impl Draft {
    /// Its state and its parameter have one name.
    fn add(&mut self, clip: &Guess, has_parameter: bool) {
        let stem: String = spaced(&clip.name)
            .split(|c: char| !c.is_alphanumeric())
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
            .join("_")
            .chars()
            .take(40)
            .collect();
        let stem = if is_name(&stem) { stem } else { format!("clip_{stem}") };
        let mut names =
            [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        let name = names.find(|name| self.taken.insert(name.clone())).unwrap_or_default();
        let key = if name.is_ascii() { name.clone() } else { quoted(&name) };

        let holds = if clip.falls { ", holds = true" } else { "" };
        let from_code = if has_parameter { "" } else { ", from-code = true" };
        let _ =
            writeln!(self.states, "{key} = {{ clip = {}{holds}{from_code} }}", quoted(&clip.name));
        if !has_parameter {
            return;
        }
        let stays = clip.loops || clip.falls;
        let _ =
            writeln!(self.parameters, "{key} = {}", if stays { "false" } else { "\"trigger\"" });
        self.transition("move", &name, &name);
        if stays {
            self.transition(&name, "move", &format!("not {name}"));
        }
    }

    fn transition(&mut self, from: &str, to: &str, when: &str) {
        let [from, to, when] = [from, to, when].map(quoted);
        let _ = write!(
            self.transitions,
            "\n[[transitions]]\nfrom = {from}\nto = {to}\nwhen = {when}\n"
        );
    }
}
