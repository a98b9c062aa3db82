//! One character's steps, as the page's tracks.

use std::ops::RangeInclusive;

use animbake::replay::{self, EventKind, Step, TargetKind};
use animbake::{Rig, Time};
use glam::Vec3;
use serde::Serialize;

use super::Summary;
use super::graphs::Logic;
use super::matching::Matching;
use super::poses::{MOST_POINTS, Poses};
use super::series::{Named, Series, rounded};
use crate::error::refuse;
use crate::picture::Figure;
use crate::pipeline::glitches::{GlitchFinder, GlitchKind};
use crate::{Error, ErrorKind};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Character {
    name: String,
    size: f32,
    /// Each node's name, and its point if it is drawn.
    nodes: Vec<(String, Option<usize>)>,
    #[serde(flatten)]
    poses: Poses,
    #[serde(flatten)]
    logic: Logic,
    #[serde(flatten)]
    matching: Matching,
    clips: Named<ClipTrack>,
    targets: Series<Vec<Target>>,
    time_scale: Series<f32>,
    /// `culled`, `held` or nothing.
    posing: Series<&'static str>,
    /// Each has its step, its kind and a name.
    events: Vec<(usize, &'static str, String)>,
    glitches: Vec<Glitch>,
    #[serde(skip)]
    times: Vec<Time>,
}

/// Its kind, its node, where it is in the world, and its weight.
type Target = (&'static str, usize, [f32; 3], f32);

#[derive(Default, Serialize)]
struct ClipTrack {
    name: String,
    weight: Series<f32>,
    time: Series<f32>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Glitch {
    /// `pop` or `slide`.
    pub kind: &'static str,
    pub time: f64,
    steps: [usize; 2],
    pub node: String,
    pub distance: f32,
}

impl Character {
    /// `None` if it has no steps within `times`. `room` is how many more points the page can hold.
    pub fn new(
        recorded: &replay::Character,
        times: &RangeInclusive<f64>,
        room: &mut usize,
    ) -> Result<Option<Self>, Error> {
        let rig = &recorded.rig;
        let figure = Figure::of(rig, &Vec::from_iter(recorded.clips()));
        let mut character = Self::empty(&recorded.name, rig, &figure);
        let mut watch = Watch { finder: GlitchFinder::new(rig), seconds: 0.0 };
        let points = figure.point_count().max(rig.node_count());
        let mut is_full = false;
        let replayed = recorded.replay(|step| {
            let time = step.time.as_secs();
            is_full = times.contains(&time) && *room < points;
            if times.contains(&time) && !is_full {
                *room -= points;
                watch.push(&character.times, step);
                character.push(step, &figure);
            }
            !is_full && time <= *times.end()
        });
        replayed.map_err(|problem| Error::new(ErrorKind::Input, problem))?;
        if is_full {
            refuse!(
                "a page holds {MOST_POINTS} places of nodes, and this has more; choose a part with --from and --to"
            );
        }
        let glitches = watch.finder.finish().into_iter().map(|glitch| Glitch {
            kind: if glitch.kind == GlitchKind::Pop { "pop" } else { "slide" },
            time: character.times[glitch.steps[0]].as_secs(),
            steps: glitch.steps,
            node: rig.name(glitch.node).into(),
            distance: rounded(glitch.distance),
        });
        character.glitches = glitches.collect();
        Ok(Some(character).filter(|own| !own.times.is_empty()))
    }

    fn empty(name: &str, rig: &Rig, figure: &Figure) -> Self {
        let nodes =
            (0..rig.node_count()).map(|node| (rig.name(node).into(), figure.point_of(node)));
        Self {
            name: name.into(),
            size: rig.size(),
            nodes: nodes.collect(),
            poses: Poses::new(figure),
            logic: Logic::default(),
            matching: Matching::default(),
            clips: Named::default(),
            targets: Series::default(),
            time_scale: Series::default(),
            posing: Series::default(),
            events: Vec::new(),
            glitches: Vec::new(),
            times: Vec::new(),
        }
    }

    pub fn summary(&self) -> Summary {
        let seconds = |time: Option<&Time>| time.map_or(0.0, |time| time.as_secs());
        Summary {
            name: self.name.clone(),
            steps: self.times.len(),
            from: seconds(self.times.first()),
            to: seconds(self.times.last()),
            glitches: self.glitches.clone(),
        }
    }

    fn push(&mut self, step: &Step, figure: &Figure) {
        let index = self.times.len();
        self.times.push(step.time);
        self.poses.push(step, figure);
        self.logic.push(index, step);
        self.matching.push(index, step);
        self.push_clips(index, step);
        self.push_targets(index, step);
        self.time_scale.set(index, rounded(step.time_scale));
        self.posing.set(
            index,
            if step.is_culled {
                "culled"
            } else if step.is_held {
                "held"
            } else {
                ""
            },
        );

        self.events.extend(step.undone.map(|count| (index, "rollback", count.to_string())));
        self.events.extend((step.is_after_gap && index > 0).then(|| (index, "gap", String::new())));
        self.events.extend(step.events.iter().map(|&(kind, name)| {
            let kind = match kind {
                EventKind::Point => "point",
                EventKind::Begin => "begin",
                EventKind::End => "end",
                EventKind::Finished => "finished",
                EventKind::Marker => "marker",
            };
            (index, kind, name.into())
        }));
    }

    /// A clip that plays twice at once has the sum of its weights, and the time of the heavier.
    fn push_clips(&mut self, index: usize, step: &Step) {
        self.clips.list.iter_mut().for_each(|track| track.weight.set(index, 0.0));
        let mut played = Vec::from_iter(&step.clips);
        played.sort_by(|a, b| a.name.cmp(b.name).then(b.weight.total_cmp(&a.weight)));
        for same in played.chunk_by(|a, b| a.name == b.name) {
            let name = same[0].name;
            let place =
                self.clips.place(name, || ClipTrack { name: name.into(), ..ClipTrack::default() });
            let track = &mut self.clips.list[place];
            track.weight.set(index, rounded(same.iter().map(|own| own.weight).sum()));
            track.time.set(index, rounded(same[0].time.as_secs() as f32));
        }
    }

    fn push_targets(&mut self, index: usize, step: &Step) {
        let targets = step.targets.iter().map(|target| {
            let space =
                target.space.map(|node| step.place.to_matrix() * step.pose.matrices()[node]);
            let point = space.map_or(target.point, |space| space.transform_point(target.point));
            let kind = match target.kind {
                TargetKind::Reach => "reach",
                TargetKind::Look => "look",
                TargetKind::Ground => "ground",
            };
            (kind, target.node, point.map(rounded), rounded(target.weight))
        });
        self.targets.set(index, targets.collect());
    }
}

/// Gives the finder of glitches those steps that can be judged.
struct Watch {
    finder: GlitchFinder,
    /// The character's own time since the last of them.
    seconds: f32,
}

impl Watch {
    fn push(&mut self, earlier: &[Time], step: &Step) {
        let span = step.time - earlier.last().copied().unwrap_or(step.time - Time::hz(60));
        self.seconds += span.as_secs() as f32 * step.time_scale;
        // Nobody saw a culled pose, and it has no modifiers.
        if step.is_after_gap || step.is_culled {
            self.finder.interrupt();
        }
        if step.is_held || step.is_culled {
            return;
        }
        let place = step.place.to_matrix();
        let nodes = step
            .pose
            .matrices()
            .iter()
            .map(|node| Vec3::from(place.transform_point(node.translation())));
        self.finder.push(
            earlier.len(),
            std::mem::take(&mut self.seconds),
            &step.place,
            &Vec::from_iter(nodes),
        );
        if step.is_carried {
            self.finder.excuse_feet();
        }
    }
}
