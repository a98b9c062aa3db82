//! Decides which clips are baked, under which names and with which settings.

use super::names::Names;
use super::{ClipSettings, Settings};
use crate::import::Clip;
use crate::{Error, ErrorKind};

pub struct Choice {
    pub name: String,
    /// Its place among the source's clips.
    pub source: usize,
    pub settings: ClipSettings,
    /// A clip that is not baked can still hold another's reference pose.
    pub baked: bool,
}

/// Every source clip in order, each followed by the clips that are cut from it.
pub fn choices(clips: &[Clip], settings: &Settings) -> Result<Vec<Choice>, Error> {
    let written = Names { kind: "clip", all: clips.iter().map(|clip| &*clip.name).collect() };
    let renamed = written.renamed(&settings.rename)?;
    let sources = Names { kind: "clip", all: renamed.iter().map(String::as_str).collect() };

    let mut cuts = Vec::new();
    for (name, own) in &settings.clips {
        let Some(from) = &own.from else { continue };
        let source = sources.find(from)?;
        if name.is_empty() || name != from && renamed.contains(name) {
            let message =
                format!("the clip cut from {from:?} needs a name of its own, not {name:?}");
            return Err(Error::new(ErrorKind::Input, message).about(name));
        }
        cuts.extend((name != from).then_some((name.as_str(), source)));
    }
    let all = sources.all.iter().copied().chain(cuts.iter().map(|cut| cut.0)).collect();
    let names = Names { kind: "clip", all };

    let mut chosen = vec![settings.all_clips.clone(); names.all.len()];
    let mut named = vec![false; names.all.len()];
    let (exact, patterns): (Vec<_>, Vec<_>) =
        settings.clips.iter().partition(|(key, _)| names.all.contains(&key.as_str()));
    for (key, own) in patterns.into_iter().chain(exact) {
        for clip in names.matching(key)? {
            chosen[clip] = own.or(&chosen[clip]);
            named[clip] |= names.all[clip] == key;
        }
    }

    let included = names.chosen_by(&settings.include)?;
    let choose = |(clip, own): (usize, ClipSettings)| {
        let cut_from = clip.checked_sub(clips.len()).map(|cut| cuts[cut].1);
        let is_cut_up = cuts.iter().any(|cut| cut.1 == clip);
        let baked = match settings.include[..] {
            [] => !is_cut_up || named[clip],
            _ => included[clip] || cut_from.is_some(),
        };
        Choice {
            name: names.all[clip].into(),
            source: cut_from.unwrap_or(clip),
            settings: own,
            baked,
        }
    };
    let mut choices: Vec<Choice> = chosen.into_iter().enumerate().map(choose).collect();
    choices.sort_by_key(|choice| choice.source);
    Ok(choices)
}
