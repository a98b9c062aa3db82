//! Holds a scripted run to what its manifest says of it.

use animbake::Library;

use super::{Run, Script};
use crate::Error;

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
    Ok(faults)
}
