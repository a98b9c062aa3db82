//! Writes the keys for an asset's clips.

use std::fmt::Write;
use std::path::Path;

use animbake::Time;

use super::graph::first_graph;
use super::guess::Guess;
use super::quoting::quoted;
use crate::Error;
use crate::bake::{Plan, Settings, Survey};

pub struct Guesses {
    clips: Vec<Guess>,
    /// The takes that hold no animation.
    empty: Vec<String>,
    feet: Vec<String>,
}

impl Guesses {
    /// The first `own_clips` are those of `source` itself.
    pub fn of(
        source: &Path,
        settings: &Settings,
        own_clips: usize,
        feet: &[String],
    ) -> Result<Self, Error> {
        let surveys = Plan::read(source, settings, &mut Vec::new())?.survey(feet);
        let mut guesses = Self { clips: Vec::new(), empty: Vec::new(), feet: feet.to_vec() };
        for (index, clip) in surveys.iter().enumerate() {
            // Exporters give a character a take of its rest pose. A file of one pose is meant.
            if clip.is_empty || index < own_clips && is_instant(clip) {
                guesses.empty.push(clip.name.clone());
            } else {
                guesses.clips.push(Guess::of(clip, !feet.is_empty()));
            }
        }
        Ok(guesses)
    }

    pub fn names(&self) -> Vec<String> {
        self.clips.iter().map(|clip| clip.name.clone()).collect()
    }

    pub fn loops(&self) -> Vec<String> {
        self.clips.iter().filter(|clip| clip.loops).map(|clip| clip.name.clone()).collect()
    }

    /// `None` for a single clip, which needs no graph.
    pub fn graph(&self) -> Option<String> {
        (self.clips.len() > 1).then(|| first_graph(&self.clips))
    }

    /// The rest of the asset's table, and its clips' tables.
    pub fn to_toml(&self) -> String {
        let mut text = String::new();
        for (key, names) in [("exclude", &self.empty), ("foot-contacts", &self.feet)] {
            if !names.is_empty() {
                let list = Vec::from_iter(names.iter().map(|name| quoted(name))).join(", ");
                let _ = writeln!(text, "{key} = [{list}]");
            }
        }
        for clip in &self.clips {
            let keys = keys(clip);
            if !keys.is_empty() {
                let _ = write!(text, "\n[asset.clips.{}]\n{keys}", quoted(&clip.name));
            }
        }
        text
    }
}

/// Whether it holds one pose, for no more than a frame or two.
fn is_instant(clip: &Survey) -> bool {
    clip.length == Time::ZERO || !clip.moves && clip.length < Time::hz(10)
}

fn keys(clip: &Guess) -> String {
    let mut text = String::new();
    text.push_str(if clip.loops { "loop = true\n" } else { "" });
    text.push_str(if clip.starts_astray { "start-at-origin = true\n" } else { "" });
    if let Some(node) = &clip.root {
        let yaw = if clip.turns { ", yaw = true" } else { "" };
        let _ = writeln!(text, "root-motion = {{ node = {}{yaw} }}", quoted(node));
    }
    text.push_str(if clip.falls { "foot-contacts = []\n" } else { "" });
    text
}
