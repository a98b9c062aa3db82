//! Holds a scripted run to what its manifest says of it.

use animbake::{Library, Playing, Pose, Rig, Time, Transform};

use super::{Played, Run, Script};
use crate::Error;
use crate::bake::Millimetres;
use crate::pipeline::glitches::{Glitch, GlitchFinder, GlitchKind};

/// Plays it, and ends a sentence about it for each way in which it went wrong.
pub(crate) fn faults(library: &Library, script: &Script) -> Result<Vec<String>, Error> {
    let rig = library.rig();
    let nodes: Vec<usize> = (0..rig.node_count()).filter(|_| !script.allow_pops).collect();
    let played = Run::new(library, script)?.play(&nodes)?;
    let mut faults = Vec::new();

    let entered: Vec<&str> = played.named(&["enter"]).collect();
    if let Some(states) = script.states.as_ref().filter(|states| **states != entered) {
        faults.push(format!("entered the states {entered:?}, not {states:?}"));
    }
    let came = || played.named(&["point", "begin"]);
    let mut later = came();
    if let Some(missing) = script.events.iter().find(|wanted| !later.any(|own| own == *wanted)) {
        let came: Vec<&str> = came().take(50).collect();
        faults.push(format!(
            "lacks the event {missing:?} in its place; those that came were {came:?}"
        ));
    }
    let distance = played.distance();
    if let Some([least, most]) =
        script.distance.filter(|[least, most]| !(*least..=*most).contains(&distance))
    {
        faults.push(format!("travelled {distance:.3} m, not {least} to {most}"));
    }
    if !script.allow_pops {
        faults.extend(first_pop(&rig, &played));
    }
    Ok(faults)
}

/// `played` traced every node.
fn first_pop(rig: &Rig, played: &Played) -> Option<String> {
    let mut finder = GlitchFinder::new(rig);
    let mut before = 0.0;
    for (index, step) in played.steps.iter().enumerate() {
        let nodes = Vec::from_iter(step.nodes.iter().copied().map(glam::Vec3::from));
        finder.push(index, (step.time - before) as f32, &step.place, &nodes);
        before = step.time;
    }
    let mut pops = finder.finish().into_iter().filter(|glitch| glitch.kind == GlitchKind::Pop);
    let pop = pops.find(|pop| !is_authored(rig, played, pop))?;
    Some(format!(
        "pops at {:.3} s, where {:?} jumps by {}; give that change a fade, or set `allow-pops = true`",
        played.steps[pop.steps[0]].time,
        rig.name(pop.node),
        Millimetres(pop.distance)
    ))
}

/// Whether one of the clips jumps there by itself, as a punch may. That is the animator's choice.
fn is_authored(rig: &Rig, played: &Played, pop: &Glitch) -> bool {
    let [.., before, own] = &played.steps[..=pop.steps[0]] else { return false };
    let jumps = |now: &Playing| {
        let is_same = |then: &&Playing| (then.layer, &then.clip) == (now.layer, &now.clip);
        let span = now.time - before.playing.iter().find(is_same)?.time;
        // One that was sent elsewhere in its clip did not play there.
        let is_played = span.max(-span).as_secs() < 4.0 * (own.time - before.time);
        let (mut finder, mut pose) = (GlitchFinder::new(rig), Pose::new(rig));
        for step in (0..6).filter(|_| is_played && span != Time::ZERO) {
            pose.sample(&now.clip, now.time + span * (step - 3)).ok()?;
            let nodes = pose.matrices().iter().map(|node| node.translation().into());
            finder.push(step as usize, 1.0, &Transform::IDENTITY, &Vec::from_iter(nodes));
        }
        let alone = finder.finish().into_iter().find(|glitch| glitch.kind == GlitchKind::Pop)?;
        Some(alone.distance * now.weight)
    };
    own.playing.iter().filter_map(jumps).sum::<f32>() > pop.distance / 2.0
}
