//! Settles where a take starts, and which of its travel becomes root motion.

use std::sync::Arc;

use glam::DVec3;

use super::figure::{self, CYCLE_TRAVEL};
use super::heading::Heading;
use super::origin::{self, Start};
use super::rig::Rig;
use super::root_motion::RootMotion;
use super::settings::Axis;
use super::take::Take;
use super::{ClipSettings, seam};
use crate::Error;

/// A clip that plays once, and goes this share of the rig's size, does more than lean or stumble.
const TRAVEL: f32 = 0.25;
/// A figure that starts this share of the rig's size from home is no longer over its entity.
const ASTRAY: f64 = 0.25;

/// A node of the baked rig, and whether x, y, z and yaw are taken from it.
#[derive(Clone, Copy)]
struct Root {
    node: usize,
    axes: [bool; 4],
}

pub fn settle(
    rig: &Rig,
    take: &mut Take,
    settings: &ClipSettings,
    notes: &mut Vec<String>,
) -> Result<(), Error> {
    let root = root(rig, take, settings, notes)?;
    place(rig, take, settings, root, notes);
    let Some(Root { node, axes }) = root else { return Ok(()) };
    let mut motion = RootMotion::new(rig, &take.clip, take.start, node, axes)?;
    if settings.in_place == Some(true) {
        motion.is_discarded = true;
        // A game moves a cycle at an even speed, and its feet stay planted only if it still sways.
        let velocity = figure::way(rig, take, node) / take.length.as_secs();
        let is_straight = !axes[1] && !axes[3];
        motion.steady = (take.looping && is_straight && velocity.is_finite()).then_some(velocity);
    }
    take.root_motion = Some(motion);
    Ok(())
}

fn root(
    rig: &Rig,
    take: &Take,
    settings: &ClipSettings,
    notes: &mut Vec<String>,
) -> Result<Option<Root>, Error> {
    let on_ground = |node| Root { node, axes: RootMotion::GROUND };
    let Some(asked) = &settings.root_motion else {
        if settings.in_place == Some(true) {
            return Ok(figure::traveller(rig, take).map(on_ground));
        }
        let is_open = settings.in_place.is_none() && settings.max_seam.is_none();
        let may_walk = is_open && take.looping && settings.additive.is_none();
        let has_feet = settings.foot_contacts.as_ref().is_some_and(|feet| !feet.is_empty());
        let found = may_walk.then(|| of_gait(rig, take, has_feet)).flatten();
        notes.extend(found.as_ref().map(|motion| {
            format!(
                "it loops and travels, so root motion is taken from {:?}",
                rig.name(motion.node)
            )
        }));
        return Ok(found.map(|motion| Root { node: motion.node, axes: motion.axes }));
    };
    let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| asked.axes.contains(&axis));
    let mut root = Root { node: rig.node_names().find(&asked.node)?, axes: [x, y, z, asked.yaw] };
    if (x || z) && figure::reach(rig, take, root.node) < CYCLE_TRAVEL / 10.0 {
        // Many rigs have a root that stays behind while the hips walk away.
        let least = if take.looping { CYCLE_TRAVEL } else { TRAVEL };
        let goes = |&node: &usize| figure::travel(rig, take, node) > least;
        if let Some(node) = figure::traveller(rig, take).filter(goes)
            && !figure::ends_lying(rig, take)
        {
            notes.push(format!(
                "{:?} stays in place, so root motion is taken from {:?}, which travels",
                asked.node,
                rig.name(node)
            ));
            root.node = node;
        }
    }
    Ok(Some(root))
}

/// The root motion that brings the end of a travelling gait back to its start.
pub fn of_gait(rig: &Rig, take: &Take, has_feet: bool) -> Option<RootMotion> {
    let goes = |&node: &usize| figure::travel(rig, take, node) > CYCLE_TRAVEL;
    let node = figure::traveller(rig, take).filter(goes)?;
    if !has_feet && !figure::has_limbs(rig, &take.clip, node) {
        return None;
    }
    let mut best = None;
    let mut narrowest = seam::gap(rig, take).distance;
    // A gait may also turn or climb. Each axis has to earn its place, or it would take out a sway.
    for [y, yaw] in [[false, false], [false, true], [true, false], [true, true]] {
        let motion =
            RootMotion::new(rig, &take.clip, take.start, node, [true, y, true, yaw]).ok()?;
        let tried = Take { root_motion: Some(motion), ..take.clone() };
        let gap = seam::gap(rig, &tried).distance;
        let is_worth_it = best.is_none() || narrowest > CYCLE_TRAVEL * rig.stored.size;
        if is_worth_it && gap < 0.6 * narrowest {
            best = tried.root_motion;
            narrowest = gap;
        }
    }
    best
}

/// Makes the edits that move a clip as a whole.
fn place(
    rig: &Rig,
    take: &mut Take,
    settings: &ClipSettings,
    root: Option<Root>,
    notes: &mut Vec<String>,
) {
    let height = settings.root_height.map_or(0.0, |height| height.0.metres(rig.stored.size));
    let heading = settings.root_heading.map_or(0.0, |heading| heading.0);
    let is_adjusted = height != 0.0 || heading != 0.0;
    let walks =
        |root: &Root| root.axes[0] && root.axes[2] && figure::has_limbs(rig, &take.clip, root.node);
    let may_stray = settings.start_at_origin.is_none() && root.as_ref().is_some_and(walks);
    let is_asked = settings.start_at_origin == Some(true);
    if !is_adjusted && !may_stray && !is_asked {
        return;
    }

    let body =
        root.map(|root| rig.kept[root.node]).or_else(|| figure::carrier(&rig.source, &take.clip));
    if let Some(body) = body.filter(|_| may_stray || is_asked) {
        let turns = root.is_some_and(|root| root.axes[3]);
        bring_home(rig, take, body, turns, is_asked, notes);
    }
    if is_adjusted {
        // Blends stay sound where the body takes the change, and not some node far above it.
        let held = figure::held(&rig.source);
        let is_whole = |&body: &usize| root.is_some() || 2 * held[body] > held.len();
        lift_and_turn(rig, take, body.filter(is_whole), height, heading);
    }
}

/// Starts a clip at the origin if that `is_asked`, and otherwise if it strays or faces away.
fn bring_home(
    rig: &Rig,
    take: &mut Take,
    body: usize,
    turns: bool,
    is_asked: bool,
    notes: &mut Vec<String>,
) {
    let start = Start::new(rig, &take.clip, take.start, body);
    let distance = start.astray();
    let strays = !is_asked && distance > ASTRAY * f64::from(rig.stored.size);
    let heading = match take.looping && turns {
        // A cycle that turns goes on from the heading of its first frame.
        true => Heading::at_first_frame(rig, take, body),
        false => Heading::of(rig, take, body),
    };
    let faces_away = !is_asked && take.looping && heading.faces_away;
    if strays {
        notes.push(format!(
            "it begins {distance:.2} m from its entity, so it starts at the origin instead"
        ));
    } else if faces_away {
        let degrees = heading.angle.to_degrees().abs();
        notes.push(format!("it faces {degrees:.0}° away from its entity, so it is turned back"));
    }
    // A clip that is played backwards only begins where it used to end, and faces as it did.
    let last = Start::new(rig, &take.clip, take.start + take.length, body);
    let is_reversed = strays && last.astray() < ASTRAY * f64::from(rig.stored.size);
    let turn = if is_reversed && !heading.faces_away { 0.0 } else { heading.angle };
    if strays || faces_away || is_asked {
        take.clip = Arc::new(start.moved(start.way_home(turn)));
    }
}

/// Moves `body`, or else every root.
fn lift_and_turn(rig: &Rig, take: &mut Take, body: Option<usize>, height: f32, heading: f64) {
    take.clip = Arc::new(match body {
        Some(body) => {
            let start = Start::new(rig, &take.clip, take.start, body);
            start.moved(origin::lift_and_turn(height, heading, start.place()))
        }
        None => {
            let change = origin::lift_and_turn(height, heading, DVec3::ZERO);
            origin::all_moved(&rig.source, &take.clip, change)
        }
    });
}
