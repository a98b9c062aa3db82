//! Decides which clips are baked, under which names and with which settings.

use std::collections::BTreeSet;

use super::names::Names;
use super::{ClipSettings, Settings};
use crate::import::Clip;
use crate::{Error, ErrorKind};

pub struct Choice {
    pub name: String,
    /// Its place among the source's clips.
    pub source: usize,
    /// The source's clips whose curves are added to it.
    pub merged: Vec<usize>,
    /// The choice that it is the mirror image of, until it has taken that one's settings.
    pub mirrors: Option<String>,
    pub settings: ClipSettings,
    /// A clip that is not baked can still hold another's reference pose.
    pub baked: bool,
}

/// A clip that the source lacks, and that a table makes from another.
struct Derived<'a> {
    name: &'a str,
    from: &'a str,
    own: &'a ClipSettings,
}

/// Every source clip in order, each followed by the clips that are made from it.
pub fn choices(clips: &[Clip], settings: &Settings) -> Result<Vec<Choice>, Error> {
    let written = Names { kind: "clip", all: as_spelt(clips, settings) };
    let renamed = written.renamed(&settings.rename)?;
    let sources = Names { kind: "clip", all: renamed.iter().map(String::as_str).collect() };
    let derived = derived(&sources, settings)?;
    let all = sources.all.iter().copied().chain(derived.iter().map(|clip| clip.name)).collect();
    let names = Names { kind: "clip", all };

    // For each clip, the one that it is made from, and whether as its mirror image.
    let (mut origins, mut is_image) = (vec![None; clips.len()], vec![false; clips.len()]);
    for clip in &derived {
        origins.push(Some(clip.origin(&sources, &derived)?));
        is_image.push(clip.own.mirror == Some(true));
    }
    let original = |clip: usize| origins[clip].filter(|_| is_image[clip]);
    let (chosen, named) = apply_tables(&names, settings, original)?;

    let mut choices = Vec::new();
    // A clip that only serves to make others is not baked itself.
    let mut is_used_up = vec![false; names.all.len()];
    for (clip, &name) in names.all.iter().enumerate() {
        let lineage = std::iter::successors(Some(clip), |&clip| origins[clip]);
        let lineage: Vec<usize> = lineage.take(derived.len() + 1).collect();
        let Some(&source) = lineage.last().filter(|&&last| last < clips.len()) else {
            let message = format!("the clip {name:?} is made from itself; mend its `from`");
            return Err(Error::new(ErrorKind::Input, message).about(name));
        };
        let mut merged = Vec::new();
        for pattern in lineage.iter().find_map(|&it| chosen[it].merge.as_deref()).unwrap_or(&[]) {
            merged.extend(sources.matching(pattern)?.into_iter().filter(|&other| other != source));
        }
        let cut_from = origins[clip].filter(|_| !is_image[clip]);
        merged.iter().copied().chain(cut_from).for_each(|other| is_used_up[other] = true);
        let mirrors = original(clip).map(|original| names.all[original].to_owned());
        let settings = chosen[clip].clone();
        choices.push(Choice { name: name.into(), source, merged, mirrors, settings, baked: true });
    }

    let included = names.chosen_by(&settings.include)?;
    let excluded = names.chosen_by(&settings.exclude)?;
    for (clip, choice) in choices.iter_mut().enumerate() {
        let is_wanted = match settings.include[..] {
            [] => !is_used_up[clip] || named[clip],
            _ => included[clip] || origins[clip].is_some(),
        };
        choice.baked = is_wanted && !excluded[clip];
    }
    choices.sort_by_key(|choice| choice.source);
    Ok(choices)
}

/// Each clip's name or, where the settings call it by its number, that one.
fn as_spelt<'a>(clips: &'a [Clip], settings: &Settings) -> Vec<&'a str> {
    let tables = settings.clips.iter().map(|(_, own)| own).chain([&settings.all_clips]);
    let mut spelt: BTreeSet<&String> = settings.rename.keys().collect();
    spelt.extend(settings.include.iter().chain(&settings.exclude));
    spelt.extend(settings.clips.iter().map(|(name, _)| name));
    for own in tables {
        spelt.extend(own.from.iter().chain(own.merge.iter().flatten()));
        spelt.extend(own.additive.iter().flat_map(|additive| &additive.clip));
    }
    clips.iter().for_each(|clip| _ = spelt.remove(&clip.name));
    let name = |clip: &'a Clip| {
        clip.numbered_name.as_ref().filter(|name| spelt.contains(name)).unwrap_or(&clip.name)
    };
    clips.iter().map(name).map(String::as_str).collect()
}

fn derived<'a>(sources: &Names<'a>, settings: &'a Settings) -> Result<Vec<Derived<'a>>, Error> {
    let mut derived = Vec::new();
    for (name, own) in &settings.clips {
        let is_source = sources.all.contains(&name.as_str());
        let from = match (&own.from, own.merge.as_deref()) {
            (Some(from), _) if from == name => {
                sources.find(from)?;
                continue;
            }
            (Some(from), _) => from,
            (None, Some([first, ..])) if !is_source && !name.contains(['*', '?']) => {
                sources.all[sources.matching(first)?[0]]
            }
            _ => continue,
        };
        if name.is_empty() || is_source {
            let message =
                format!("the clip cut from {from:?} needs a name of its own, not {name:?}");
            return Err(Error::new(ErrorKind::Input, message).about(name));
        }
        derived.push(Derived { name, from, own });
    }
    Ok(derived)
}

impl Derived<'_> {
    /// Its origin's place among the source's clips and then `all`. A cut cannot be cut again.
    fn origin(&self, sources: &Names, all: &[Derived]) -> Result<usize, Error> {
        let serves = |other: &Derived| {
            let is_whole = other.own.from.is_none() && other.own.start.or(other.own.end).is_none();
            other.name == self.from && (self.own.mirror == Some(true) || is_whole)
        };
        match all.iter().position(serves) {
            Some(place) => Ok(sources.all.len() + place),
            None => sources.find(self.from),
        }
    }
}

/// Each clip's settings, and whether a table names it exactly.
///
/// A mirror image gets what it shares with its `original` from that one, later.
fn apply_tables(
    names: &Names,
    settings: &Settings,
    original: impl Fn(usize) -> Option<usize>,
) -> Result<(Vec<ClipSettings>, Vec<bool>), Error> {
    let wider = |clip| match original(clip) {
        Some(_) => ClipSettings::default(),
        None => settings.all_clips.clone(),
    };
    let mut chosen: Vec<ClipSettings> = (0..names.all.len()).map(wider).collect();
    let mut named = vec![false; names.all.len()];
    let (exact, patterns): (Vec<_>, Vec<_>) =
        settings.clips.iter().partition(|(key, _)| names.all.contains(&key.as_str()));
    for (key, own) in patterns.into_iter().chain(exact) {
        let matching = names.matching(key)?;
        let is_inherited = |clip| original(clip).is_some_and(|it| matching.contains(&it));
        for &clip in matching.iter().filter(|&&clip| !is_inherited(clip)) {
            chosen[clip] = own.or(&chosen[clip]);
            named[clip] |= names.all[clip] == key;
        }
    }
    Ok((chosen, named))
}
