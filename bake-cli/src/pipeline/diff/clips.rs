//! Compares all that two versions of a clip hold besides their poses.

use animbake::{Clip, Marker, Time};
use glam::Vec3;

use super::difference::{Difference, Kind, Subject};
use super::rigs::{Floats, RigPair};
use super::{ClipPair, near};

pub fn compare(pair: &ClipPair, rigs: &RigPair, found: &mut Vec<Difference>) {
    let ClipPair { old, new, .. } = pair;
    let mut changed = |what| found.push(Difference::changed(Subject::Clip, new.name(), what));
    if !near(old.duration(), new.duration()) {
        changed(format!(
            "changed its duration from {:.4} to {:.4}",
            old.duration(),
            new.duration()
        ));
    }
    let flags = |clip: &Clip| [("a loop", clip.is_looping()), ("additive", clip.is_additive())];
    for ((what, was), (_, is)) in flags(old).into_iter().zip(flags(new)) {
        if was != is {
            changed(format!("is {} {what}", if is { "now" } else { "no longer" }));
        }
    }
    compare_markers(Subject::Event, old.events(), new.events(), found);
    compare_markers(Subject::SyncMarker, old.sync_markers(), new.sync_markers(), found);
    found.extend(compare_root_motion(pair, rigs));
}

/// What changed in how the clip is stored, which need not change any pose.
pub fn notes(ClipPair { old, new, .. }: &ClipPair, rigs: &RigPair) -> impl Iterator<Item = String> {
    const LISTED: usize = 6;
    let mut notes = Vec::new();
    if old.fps() != new.fps() {
        notes.push(format!("the rate changed from {} to {} fps", old.fps(), new.fps()));
    }
    let (mut added, mut removed) = (Vec::new(), Vec::new());
    let mut sort = |was: bool, is: bool, track: &dyn Fn() -> String| match (was, is) {
        (false, true) => added.push(track()),
        (true, false) => removed.push(track()),
        _ => {}
    };
    for &[from, to] in &rigs.nodes {
        let (was, is, name) = (old.animates(from), new.animates(to), rigs.rigs[1].name(to));
        for (index, part) in ["translation", "rotation", "scale", "weights"].iter().enumerate() {
            sort(was[index], is[index], &|| format!("{name:?} {part}"));
        }
    }
    for Floats { name, .. } in rigs.floats.iter().filter(|f| f.subject == Subject::Track) {
        sort(old.animates_track(name), new.animates_track(name), &|| format!("{name:?}"));
    }
    for (verb, mut tracks) in [("added", added), ("removed", removed)] {
        if tracks.len() > LISTED {
            tracks[LISTED - 1] = format!("and {} more", tracks.len() + 1 - LISTED);
            tracks.truncate(LISTED);
        }
        notes.extend((!tracks.is_empty()).then(|| format!("tracks {verb}: {}", tracks.join(", "))));
    }
    let name = new.name().to_owned();
    notes.into_iter().map(move |note| format!("clip {name:?}: {note}"))
}

fn compare_markers(subject: Subject, old: &[Marker], new: &[Marker], found: &mut Vec<Difference>) {
    let same = |a: &Marker, b: &Marker| {
        let ends = a.end().zip(b.end()).map_or(a.end() == b.end(), |(a, b)| near(a, b));
        a.name() == b.name() && a.payload() == b.payload() && near(a.time(), b.time()) && ends
    };
    let mut gone: Vec<&Marker> = old.iter().rev().collect();
    let mut take = |like: &dyn Fn(&Marker) -> bool| {
        gone.iter().rposition(|marker| like(marker)).map(|index| gone.remove(index))
    };
    // Equal markers go first, so that one added footstep does not make the later ones look moved.
    let fresh: Vec<&Marker> =
        new.iter().filter(|new| take(&|old| same(old, new)).is_none()).collect();
    for new in fresh {
        let (kind, what) = match take(&|old| old.name() == new.name()) {
            Some(old) => {
                (Kind::Changed, format!("was {} and is now {}", describe(old), describe(new)))
            }
            None => (Kind::Added, format!("was added {}", describe(new))),
        };
        found.push(Difference::new(kind, subject, new.name(), what).at(new.time()));
    }
    for old in gone.into_iter().rev() {
        let what = format!("{} was removed", describe(old));
        found.push(Difference::new(Kind::Removed, subject, old.name(), what).at(old.time()));
    }
}

fn describe(marker: &Marker) -> String {
    let when = match marker.end() {
        Some(end) => format!("from {:.4} to {end:.4}", marker.time()),
        None => format!("at {:.4}", marker.time()),
    };
    if marker.payload().is_empty() { when } else { format!("{when} with {:?}", marker.payload()) }
}

fn compare_root_motion(pair: &ClipPair, rigs: &RigPair) -> Option<Difference> {
    let (subject, clips) = (Subject::RootMotion, [&pair.old, &pair.new]);
    let sources = [0, 1].map(|side| {
        let (node, taken) = clips[side].root_motion_source()?;
        let axes = ["x", "y", "z", "yaw"].into_iter().zip(taken).filter(|axis| axis.1);
        Some((rigs.rigs[side].name(node), Vec::from_iter(axes.map(|axis| axis.0)).join(", ")))
    });
    let name = match sources {
        [None, None] => return None,
        [None, Some((name, _))] => return Some(Difference::added(subject, name)),
        [Some((name, _)), None] => return Some(Difference::removed(subject, name)),
        [Some(old), Some(new)] if old != new => {
            let what = format!("takes {}; it took {} from {:?}", new.1, old.1, old.0);
            return Some(Difference::changed(subject, new.0, what));
        }
        [_, Some((name, _))] => name,
    };
    let apart = |time: Time| {
        let [old, new] = clips.map(|clip| clip.root_motion(time));
        let [from, to] = [old, new].map(|delta| Vec3::from(delta.translation));
        // A turn counts as far as it carries the edge of the rig.
        let distance = from.distance(to) + (old.yaw - new.yaw).abs() * rigs.rigs[1].size() / 2.0;
        (distance > pair.tolerance + 8.0 * f32::EPSILON * to.length()).then_some((distance, time))
    };
    let frames = clips.iter().flat_map(|clip| (0..clip.frame_count()).map(|k| clip.frame_time(k)));
    let (distance, time) = frames.filter_map(apart).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Difference::moved(subject, name, Some(time), distance, pair.tolerance))
}
