//! Finds pops and sliding feet, from where a character's nodes are after each step.
//!
//! Distances are shares of the rig's size, and are measured in the rig's own units.

use std::collections::VecDeque;

use animbake::retargeting::{Label, Limb, Word};
use animbake::{Pose, Rig, Transform};
use glam::{Affine3A, Quat, Vec3};

/// A smaller jump than this is hard to see.
const LEAST_POP: f32 = 0.02;
/// A pop is so many times as large as the changes of velocity on either side of it.
const SUDDEN: f32 = 2.0;
/// A pop in the middle one of so many moves is judged by the others.
const WINDOW: usize = 5;
/// A foot is on the floor up to this far above its height at rest.
const FLOOR: f32 = 0.01;
/// A foot that covers less than this in a second is planted.
const PLANTED: f32 = 0.06;
/// A shorter slide, or a briefer one, is only a foot that lands or leaves.
const LEAST_SLIDE: f32 = 0.03;
const BRIEFEST_SLIDE: f32 = 0.1;
/// Slides that are so few steps apart are one.
const SLIDE_GAP: usize = 30;
/// An entity that moves further than this in one step was teleported.
const TELEPORT: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GlitchKind {
    /// A node jumped within the character, from one step to the next.
    Pop,
    /// A foot moved along the floor while no foot stood still.
    Slide,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Glitch {
    pub kind: GlitchKind,
    /// The first step that shows it and the last, as the caller numbered them.
    pub steps: [usize; 2],
    /// The node that went furthest, and how far.
    pub node: usize,
    pub distance: f32,
}

/// Takes one character's steps in order, and keeps only the last few.
pub(crate) struct GlitchFinder {
    size: f32,
    /// Each ankle and toe, with its height at rest.
    feet: Vec<(usize, f32)>,
    last: Option<Placed>,
    moves: VecDeque<Move>,
    /// The slide that is under way, and its seconds.
    slide: Option<(Glitch, f32)>,
    found: Vec<Glitch>,
}

struct Placed {
    origin: Vec3,
    in_world: Vec<Vec3>,
    in_model: Vec<Vec3>,
}

/// How each node moved in model space during one step.
struct Move {
    step: usize,
    seconds: f32,
    velocities: Vec<Vec3>,
}

impl GlitchFinder {
    pub fn new(rig: &Rig) -> Self {
        let rest = Pose::new(rig);
        let is_foot = |&node: &usize| {
            let label = Label::of(rig.name(node));
            !label.is_helper
                && label.grade >= 0
                && matches!(label.word, Some(Word::Is(Limb::Foot | Limb::Toes)))
        };
        let feet = (0..rig.node_count()).filter(is_foot);
        Self {
            size: rig.size(),
            feet: feet.map(|node| (node, rest.matrices()[node].translation()[1])).collect(),
            last: None,
            moves: VecDeque::new(),
            slide: None,
            found: Vec::new(),
        }
    }

    /// Takes in `step`, which left the character at `place` and each of its nodes `in_world`.
    ///
    /// `seconds` of the character's own time have passed since the last call. A step of none is passed over.
    pub fn push(&mut self, step: usize, seconds: f32, place: &Transform, in_world: &[Vec3]) {
        if seconds <= 0.0 {
            return;
        }
        let origin = Vec3::from(place.translation);
        let rotation = Quat::from_array(place.rotation);
        let to_model =
            Affine3A::from_scale_rotation_translation(place.scale.into(), rotation, origin)
                .inverse();
        let in_model = in_world.iter().map(|&point| to_model.transform_point3(point)).collect();
        let now = Placed { origin, in_world: in_world.to_vec(), in_model };
        if let Some(last) = self.last.take() {
            let pairs = now.in_model.iter().zip(&last.in_model);
            let velocities = pairs.map(|(now, last)| (now - last) / seconds).collect();
            self.look_for_pop(Move { step, seconds, velocities });
            match self.slip(&last, &now, &to_model, seconds) {
                Some((node, distance)) => self.slide_on(step, node, distance, seconds),
                None => self.end_slide(),
            }
        }
        self.last = Some(now);
    }

    /// The next step does not follow from the last, as after a gap in a recording.
    pub fn interrupt(&mut self) {
        self.end_slide();
        self.last = None;
        self.moves.clear();
    }

    /// The feet are not to be judged in the step that was last pushed, as when a platform carried them.
    pub fn excuse_feet(&mut self) {
        self.slide = None;
    }

    /// All that it found, in order of their first steps.
    pub fn finish(mut self) -> Vec<Glitch> {
        self.end_slide();
        self.found.sort_by_key(|glitch| glitch.steps);
        self.found
    }

    /// A node may change its velocity at once, as at an impact. It pops if it does so for one step alone.
    fn look_for_pop(&mut self, latest: Move) {
        if self.moves.len() == WINDOW {
            self.moves.pop_front();
        }
        self.moves.push_back(latest);
        let [first, before, own, after, last] = &*self.moves.make_contiguous() else { return };
        let jump = |node: usize| {
            let [first, before, velocity, after, last] =
                [first, before, own, after, last].map(|each| each.velocities[node]);
            let excess = distance_to_segment(velocity, before, after);
            // A jump out and straight back disturbs the move on one side, but not on both.
            let bustle = first.distance(before).min(last.distance(after));
            // A node that stops for a step has not jumped, nor has one at the height of a swing.
            let is_jump = velocity.length() > 0.5 * excess
                && excess > 0.6 * before.length().max(after.length());
            let is_sudden = is_jump && excess > SUDDEN * bustle;
            (node, if is_sudden { excess * own.seconds } else { 0.0 })
        };
        let worst = (0..own.velocities.len()).map(jump).max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((node, distance)) = worst.filter(|worst| worst.1 > LEAST_POP * self.size) {
            self.found.push(Glitch { kind: GlitchKind::Pop, steps: [own.step; 2], node, distance });
        }
    }

    /// The foot on the floor that moved least and how far, unless some foot stood still.
    fn slip(
        &self,
        last: &Placed,
        now: &Placed,
        to_model: &Affine3A,
        seconds: f32,
    ) -> Option<(usize, f32)> {
        let moved =
            |node: usize| to_model.transform_vector3(now.in_world[node] - last.in_world[node]);
        let travel = to_model.transform_vector3(now.origin - last.origin).length();
        let stands =
            |&(node, _): &(usize, f32)| moved(node).length() < PLANTED * self.size * seconds;
        if travel > TELEPORT * self.size || self.feet.iter().any(stands) {
            return None;
        }
        let low = self
            .feet
            .iter()
            .filter(|(node, rest)| now.in_model[*node].y < rest + FLOOR * self.size);
        let slips = low.map(|&(node, _)| (node, moved(node)));
        let (node, slip) = slips.min_by(|a, b| a.1.length().total_cmp(&b.1.length()))?;
        // A character that falls or is lifted has no floor.
        (slip.y.abs() < 0.3 * slip.length()).then_some((node, slip.length()))
    }

    fn slide_on(&mut self, step: usize, node: usize, distance: f32, seconds: f32) {
        let new = Glitch { kind: GlitchKind::Slide, steps: [step; 2], node, distance: 0.0 };
        let (slide, elapsed) = self.slide.get_or_insert((new, 0.0));
        slide.steps[1] = step;
        slide.distance += distance;
        *elapsed += seconds;
    }

    fn end_slide(&mut self) {
        let Some((slide, seconds)) = self.slide.take() else { return };
        if slide.distance < LEAST_SLIDE * self.size || seconds < BRIEFEST_SLIDE {
            return;
        }
        let earlier = self.found.iter_mut().rfind(|own| own.kind == GlitchKind::Slide);
        match earlier.filter(|earlier| slide.steps[0] <= earlier.steps[1] + SLIDE_GAP) {
            Some(earlier) => {
                earlier.steps[1] = slide.steps[1];
                earlier.distance += slide.distance;
            }
            None => self.found.push(slide),
        }
    }
}

fn distance_to_segment(point: Vec3, from: Vec3, to: Vec3) -> f32 {
    let along = to - from;
    let share = (point - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    point.distance(from + along * share.clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use animbake::{Library, Time};

    use super::*;

    fn hero() -> Library {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/baked/hero.animblob");
        Library::open(path).unwrap()
    }

    /// Two seconds at `rate`. `show` sets the pose at a time, and gives the character's place.
    fn glitches(rate: u32, mut show: impl FnMut(Time, &mut Pose) -> [f32; 3]) -> Vec<Glitch> {
        let rig = hero().rig();
        let mut finder = GlitchFinder::new(&rig);
        for step in 0..2 * rate {
            let mut pose = Pose::new(&rig);
            let place = Transform::at(show(Time::hz(rate) * i64::from(step), &mut pose));
            let nodes =
                pose.matrices().iter().map(|&node| (place.to_matrix() * node).translation());
            let nodes: Vec<Vec3> = nodes.map(Vec3::from).collect();
            finder.push(step as usize, 1.0 / rate as f32, &place, &nodes);
        }
        finder.finish()
    }

    #[test]
    fn clips_that_play_with_their_root_motion_do_not_pop() {
        for (clip, rate) in
            hero().clips().flat_map(|clip| [30, 60, 240].map(|hz| (clip.clone(), hz)))
        {
            let found = glitches(rate, |time, pose| {
                pose.sample(&clip, time).unwrap();
                clip.root_motion(time).translation
            });
            let is_gait = ["idle", "walk", "run"].contains(&clip.name());
            let end = (clip.duration().as_secs() * f64::from(rate)) as usize;
            let faults = found.iter().filter(|own| is_gait || own.kind == GlitchKind::Pop);
            let faults: Vec<_> = faults.filter(|own| own.steps[0] < end).collect();
            assert!(faults.is_empty(), "{clip:?} at {rate} Hz: {faults:?}");
        }
    }

    #[test]
    fn a_node_that_jumps_pops_by_that_much_in_that_step() {
        let hand = hero().rig().node("hand_r").unwrap();
        for rate in [30, 60, 240] {
            let found = glitches(rate, |time, pose| {
                let mut local = pose.local(hand);
                local.translation[2] += if time >= Time::hz(1) { 0.2 } else { 0.0 };
                pose.set_local(hand, local);
                [0.0; 3]
            });
            let [Glitch { kind: GlitchKind::Pop, steps, node, distance }] = found[..] else {
                panic!("{found:?}");
            };
            assert_eq!((steps, node), ([rate as usize; 2], hand));
            assert!((distance - 0.2).abs() < 1e-4, "{distance}");
        }
    }

    #[test]
    fn a_character_that_is_pushed_along_slides_and_one_that_is_teleported_does_not() {
        let found = glitches(60, |time, _| [time.as_secs().clamp(0.5, 1.5) as f32, 0.0, 0.0]);
        let [Glitch { kind: GlitchKind::Slide, steps: [31, 90], distance, .. }] = found[..] else {
            panic!("{found:?}");
        };
        assert!((distance - 1.0).abs() < 1e-4, "{distance}");
        assert_eq!(glitches(60, |time, _| [50.0 * time.as_secs().floor() as f32, 0.0, 0.0]), []);
    }
}
