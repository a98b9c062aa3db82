//! Holds a scripted run to what its manifest says of it.

use animbake::{Library, Rig};

use super::{Played, Run, Script};
use crate::Error;
use crate::bake::Millimetres;
use crate::pipeline::glitches::{GlitchFinder, GlitchKind};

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
    let pop = finder.finish().into_iter().find(|glitch| glitch.kind == GlitchKind::Pop)?;
    Some(format!(
        "pops at {:.3} s, where {:?} jumps by {}; give that change a fade, or set `allow-pops = true`",
        played.steps[pop.steps[0]].time,
        rig.name(pop.node),
        Millimetres(pop.distance)
    ))
}
