//! Makes the clips that `plant-feet`, `merge` and `mirror` ask for, and points their choices at them.

use super::ClipSettings;
use super::merge::merge;
use super::select::Choice;
use super::take::of_clip;
use crate::Error;
use crate::import::Scene;
use crate::retarget::{Mirror, Retargeter};

/// Adds them to the scene's clips, and returns any warnings.
pub fn add(
    scene: &mut Scene,
    choices: &mut Vec<Choice>,
    retargeter: &Retargeter,
) -> Result<Vec<String>, Error> {
    let mirrors = choices.iter().any(|choice| choice.settings.mirror == Some(true));
    let mirror = mirrors.then(|| retargeter.mirror(scene)).transpose()?;
    if let Some(mirror) = &mirror {
        inherit_settings(choices, mirror);
    }
    let mut warnings = Vec::new();
    for choice in choices {
        let plants = choice.settings.plant_feet != Some(false);
        let variant = retargeter.with_other_feet(choice.source, plants);
        let mut variant = variant.map_err(|error| of_clip(error, &choice.name))?;
        if !choice.merged.is_empty() {
            let others = choice.merged.iter().map(|&other| &scene.clips[other]);
            let (merged, overruled) =
                merge(variant.as_ref().unwrap_or(&scene.clips[choice.source]), others);
            if choice.baked && !overruled.is_empty() {
                warnings.push(format!(
                    "clip {:?}: {overruled:?} move what an earlier clip of its `merge` moves, \
                     and the earlier one is used",
                    choice.name
                ));
            }
            variant = Some(merged);
        }
        if let Some(mirror) = mirror.as_ref().filter(|_| choice.settings.mirror == Some(true)) {
            let clip = variant.as_ref().unwrap_or(&scene.clips[choice.source]);
            let unmirrored = mirror.unmirrored(clip);
            if choice.baked && !unmirrored.is_empty() {
                warnings.push(format!(
                    "clip {:?}: these nodes have no twin on the other side, so they move as they \
                     did: {unmirrored:?}",
                    choice.name
                ));
            }
            variant = Some(mirror.clip(clip, &scene.nodes));
        }
        if let Some(variant) = variant {
            choice.source = scene.clips.len();
            scene.clips.push(variant);
        }
    }
    Ok(warnings)
}

/// A mirror image has the settings of its original, wherever it has none of its own.
fn inherit_settings(choices: &mut Vec<Choice>, mirror: &Mirror) {
    let place = |choices: &[Choice], name: &str| choices.iter().position(|c| c.name == name);
    let is_ready = |choices: &[Choice], image: usize| {
        let original = place(choices, choices[image].mirrors.as_ref()?)?;
        choices[original].mirrors.is_none().then_some((image, original))
    };
    while let Some((image, original)) = (0..choices.len()).find_map(|c| is_ready(choices, c)) {
        let mut settings = reflected(&choices[image].settings, &choices[original].settings, mirror);
        // A change from another clip's pose becomes a change from that pose's mirror image.
        let is_inherited = settings.additive == choices[original].settings.additive;
        let reference = settings.additive.as_mut().and_then(|additive| additive.clip.as_mut());
        if let Some(name) = reference.filter(|_| is_inherited)
            && let Some(holder) = place(choices, name)
        {
            *name = format!("{name}, mirrored for {}", choices[image].name);
            let mirrors = Some(choices[holder].name.clone());
            let (name, source, settings) =
                (name.clone(), choices[holder].source, ClipSettings::default());
            // The holder's own reference pose is never asked for.
            let settings = ClipSettings { additive: Some(Default::default()), ..settings };
            let merged = choices[holder].merged.clone();
            choices.push(Choice { name, source, merged, settings, mirrors, baked: false });
        }
        (choices[image].settings, choices[image].mirrors) = (settings, None);
    }
}

/// `own` with `original` filling the gaps. What the two share has its sides exchanged.
fn reflected(own: &ClipSettings, original: &ClipSettings, mirror: &Mirror) -> ClipSettings {
    let mut settings = own.or(original);
    settings.mirror = Some(original.mirror != Some(true));
    let exchange = |name: &mut String| *name = mirror.name(name);
    if own.root_heading.is_none() {
        settings.root_heading.iter_mut().for_each(|heading| heading.0 = -heading.0);
    }
    if settings.events == original.events {
        let events = settings.events.iter_mut().flatten();
        events.flat_map(|event| [&mut event.name, &mut event.payload]).for_each(exchange);
    }
    if settings.sync_markers == original.sync_markers {
        settings.sync_markers.iter_mut().flatten().for_each(|marker| exchange(&mut marker.name));
    }
    if settings.foot_contacts == original.foot_contacts {
        settings.foot_contacts.iter_mut().flatten().for_each(exchange);
    }
    settings
}
