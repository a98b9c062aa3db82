//! The page of `animbake replay`: a recording as the data that `page/` shows.

mod character;
mod graphs;
mod matching;
mod poses;
mod series;

use std::ops::RangeInclusive;

use animbake::replay::Recording;
use serde::Serialize;

use crate::Error;
use crate::error::refuse;
use character::{Character, Glitch};

/// The page's modules, each after those that it imports.
const SCRIPTS: [&str; 7] = [
    include_str!("page/data.js"),
    include_str!("page/dom.js"),
    include_str!("page/stage.js"),
    include_str!("page/timeline.js"),
    include_str!("page/graph.js"),
    include_str!("page/reasons.js"),
    include_str!("page/main.js"),
];

#[derive(Serialize)]
pub(crate) struct Page<'a> {
    title: &'a str,
    warnings: &'a [String],
    characters: Vec<Character>,
}

/// What the command says of a character.
#[derive(Serialize)]
pub(crate) struct Summary {
    pub name: String,
    pub steps: usize,
    pub from: f64,
    pub to: f64,
    pub glitches: Vec<Glitch>,
}

impl<'a> Page<'a> {
    /// It has the steps that end within `times`, in seconds.
    pub fn new(
        title: &'a str,
        warnings: &'a [String],
        recording: &Recording,
        times: &RangeInclusive<f64>,
    ) -> Result<Self, Error> {
        let mut room = poses::MOST_POINTS;
        let each = recording.characters.iter().map(|own| Character::new(own, times, &mut room));
        let characters: Vec<Character> =
            each.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        match (characters.is_empty(), recording.characters.is_empty()) {
            (false, _) => Ok(Self { title, warnings, characters }),
            (true, false) => refuse!("it has no steps between --from and --to"),
            (true, true) => refuse!(
                "it has no steps; call `record` with an entity that has a player or a pose, and step, before you save"
            ),
        }
    }

    pub fn summaries(&self) -> Vec<Summary> {
        self.characters.iter().map(Character::summary).collect()
    }

    pub fn html(&self) -> String {
        // The modules become one, as a page cannot import from itself.
        let lines = SCRIPTS.iter().flat_map(|script| script.lines());
        let script = Vec::from_iter(lines.filter(|line| !line.starts_with("import "))).join("\n");
        let page = include_str!("page/page.html").replace("@STYLE@", include_str!("page/page.css"));
        let data = serde_json::to_string(self).expect("the page holds only text and numbers");
        // With no `<`, no name can end the script element. The data goes in last, so that no name
        // is taken for a placeholder.
        page.replace("@SCRIPT@", &script).replace("@DATA@", &data.replace('<', "\\u003c"))
    }
}
