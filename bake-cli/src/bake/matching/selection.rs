//! Chooses the takes of each database, and adds their mirror images.

use std::collections::BTreeMap;

use super::settings::Matching;
use super::walker::Walker;
use crate::Error;
use crate::bake::ClipSettings;
use crate::bake::names::Names;
use crate::bake::rig::Rig;
use crate::bake::select::Choice;
use crate::error::refuse;
use crate::import::Scene;
use crate::retarget::{Mirror, Retargeter};

pub struct Selection {
    pub walker: Walker,
    pub databases: Vec<Chosen>,
}

pub struct Chosen {
    pub settings: Matching,
    /// The name of each take, with that of the take that it is or that it mirrors.
    pub takes: BTreeMap<String, String>,
}

impl Selection {
    /// `None` if nothing is asked for. `notes` gains what was decided.
    pub fn new(
        asked: &[Matching],
        rig: &Rig,
        scene: &Scene,
        retargeter: &Retargeter,
        choices: &mut Vec<Choice>,
        notes: &mut Vec<String>,
    ) -> Result<Option<Self>, Error> {
        let Some(first) = asked.first() else { return Ok(None) };
        let originals = asked.iter().map(|it| originals(it, choices).map_err(|e| it.blame(e)));
        let originals = originals.collect::<Result<Vec<_>, _>>()?;

        let body = retargeter.body(scene)?;
        let mut feet = originals.iter().flatten().map(|&own| &choices[own].settings.foot_contacts);
        let feet = feet.find_map(Option::as_deref).unwrap_or_default();
        let walker = Walker::new(rig, &body, feet).map_err(|error| first.blame(error))?;
        let feet = Vec::from_iter(walker.feet.iter().map(|foot| rig.name(foot.leg[2]).to_owned()));
        if walker.lockable_legs(rig).is_empty() {
            notes.push("its feet do not hang from its legs, so matching cannot lock them".into());
        }

        let mirror = Mirror::new(&body);
        let mut images = BTreeMap::new();
        let mut databases = Vec::new();
        for (settings, originals) in asked.iter().zip(originals) {
            let lone = originals.iter().find_map(|&own| {
                mirror.unmirrored(&scene.clips[choices[own].source]).first().copied()
            });
            if let (None, Some(node)) = (settings.mirror, lone) {
                let name = &settings.name;
                notes.push(format!(
                    "the takes of {name:?} are not mirrored, as {node:?} has no twin"
                ));
            }
            let mut takes = BTreeMap::new();
            for original in originals {
                choices[original].settings.foot_contacts.get_or_insert_with(|| feet.clone());
                let name = choices[original].name.clone();
                if settings.mirror.unwrap_or(lone.is_none()) {
                    let image =
                        images.entry(original).or_insert_with(|| add_image(choices, original));
                    takes.insert(image.clone(), name.clone());
                }
                takes.insert(name.clone(), name);
            }
            databases.push(Chosen { settings: settings.clone(), takes });
        }
        Ok(Some(Self { walker, databases }))
    }

    /// The walker, if `take` is in any database.
    pub fn walker_of(&self, take: &str) -> Option<&Walker> {
        self.databases.iter().any(|own| own.takes.contains_key(take)).then_some(&self.walker)
    }
}

/// The places among `choices` of the clips that the patterns match.
fn originals(settings: &Matching, choices: &[Choice]) -> Result<Vec<usize>, Error> {
    let baked: Vec<usize> = (0..choices.len()).filter(|&own| choices[own].baked).collect();
    let names = Names { kind: "clip", all: baked.iter().map(|&own| &*choices[own].name).collect() };
    let chosen = names.chosen_by(&settings.patterns)?;
    let originals: Vec<usize> =
        baked.iter().zip(chosen).filter(|it| it.1).map(|it| *it.0).collect();
    if let Some(&own) = originals.iter().find(|&&own| choices[own].settings.additive.is_some()) {
        refuse!("the clip {:?} is additive; leave it out of `match`", choices[own].name);
    }
    Ok(originals)
}

/// Gives the new clip's name.
fn add_image(choices: &mut Vec<Choice>, original: usize) -> String {
    let Choice { name: original, source, merged, .. } = &choices[original];
    let mut name = format!("{original}, mirrored");
    while choices.iter().any(|choice| choice.name == name) {
        name.push('\'');
    }
    choices.push(Choice {
        name: name.clone(),
        source: *source,
        merged: merged.clone(),
        mirrors: Some(original.clone()),
        settings: ClipSettings { mirror: Some(true), ..ClipSettings::default() },
        baked: true,
    });
    name
}
