//! One way in which two blobs differ, as data and in words.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;

use animbake::Time;
use serde::Serialize;

use crate::bake::Millimetres;

#[derive(Serialize)]
pub(crate) struct Difference {
    pub kind: Kind,
    subject: Subject,
    name: String,
    /// For a node that moved, the topmost one whose change moved it.
    topmost_node: Option<String>,
    pub clip: Option<String>,
    pub time: Option<f64>,
    distance: Option<f32>,
    limit: Option<f32>,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Added,
    Removed,
    Changed,
    Moved,
    OverBudget,
    OverSeamBudget,
    Misplayed,
    Unreadable,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Subject {
    Blob,
    Node,
    RestPose,
    Skin,
    MorphTarget,
    Track,
    Clip,
    Event,
    SyncMarker,
    RootMotion,
    SpringChain,
    Graph,
    Run,
    MotionDatabase,
}

impl Subject {
    fn words(self) -> &'static str {
        match self {
            Self::Blob => "blob",
            Self::Node => "node",
            Self::RestPose => "the rest pose of",
            Self::Skin => "skin",
            Self::MorphTarget => "morph target",
            Self::Track => "track",
            Self::Clip => "clip",
            Self::Event => "event",
            Self::SyncMarker => "sync marker",
            Self::RootMotion => "root motion from",
            Self::SpringChain => "spring chain",
            Self::Graph => "graph",
            Self::Run => "run",
            Self::MotionDatabase => "motion database",
        }
    }
}

impl Difference {
    /// `what` ends a sentence that begins with the subject and its name.
    pub fn new(kind: Kind, subject: Subject, name: &str, what: impl Display) -> Self {
        let (message, name) = (format!("{} {name:?} {what}", subject.words()), name.to_owned());
        Self {
            kind,
            subject,
            name,
            topmost_node: None,
            clip: None,
            time: None,
            distance: None,
            limit: None,
            message,
        }
    }

    pub fn unreadable(blob: &str, why: impl Display) -> Self {
        Self { message: why.to_string(), ..Self::new(Kind::Unreadable, Subject::Blob, blob, "") }
    }

    pub fn added(subject: Subject, name: &str) -> Self {
        Self::new(Kind::Added, subject, name, "was added")
    }

    pub fn removed(subject: Subject, name: &str) -> Self {
        Self::new(Kind::Removed, subject, name, "was removed")
    }

    pub fn changed(subject: Subject, name: &str, what: impl Display) -> Self {
        Self::new(Kind::Changed, subject, name, what)
    }

    pub fn moved(subject: Subject, name: &str, time: Option<Time>, by: f32, limit: f32) -> Self {
        let when = time.map(|time| format!(" at {time:.3}")).unwrap_or_default();
        let what = format!("moved {}{when} (tolerance {})", Millimetres(by), Millimetres(limit));
        Self::new(Kind::Moved, subject, name, what).measured(time, by, limit)
    }

    pub fn measured(self, time: Option<Time>, distance: f32, limit: f32) -> Self {
        Self { time: time.map(Time::as_secs), distance: Some(distance), limit: Some(limit), ..self }
    }

    pub fn starting_at(mut self, topmost: &str) -> Self {
        if topmost != self.name {
            self.message += &format!("; the change starts at {topmost:?}");
        }
        Self { topmost_node: Some(topmost.to_owned()), ..self }
    }

    pub fn at(self, time: Time) -> Self {
        Self { time: Some(time.as_secs()), ..self }
    }

    pub fn in_clip(mut self, clip: &str) -> Self {
        if self.subject != Subject::Clip {
            self.message = format!("clip {clip:?}: {}", self.message);
        }
        Self { clip: Some(clip.to_owned()), ..self }
    }
}

/// The old and new index of each name that both lists have, in the new order. The other names are
/// reported. Equal names are paired in their order.
pub fn match_names<'a>(
    subject: Subject,
    [old, new]: [impl Iterator<Item = &'a str>; 2],
    found: &mut Vec<Difference>,
) -> Vec<[usize; 2]> {
    let mut unmatched: BTreeMap<&str, VecDeque<usize>> = BTreeMap::new();
    for (index, name) in old.enumerate() {
        unmatched.entry(name).or_default().push_back(index);
    }
    let (mut pairs, mut added) = (Vec::new(), Vec::new());
    for (index, name) in new.enumerate() {
        match unmatched.get_mut(name).and_then(VecDeque::pop_front) {
            Some(old) => pairs.push([old, index]),
            None => added.push(Difference::added(subject, name)),
        }
    }
    for (name, left) in unmatched {
        found.extend(left.iter().map(|_| Difference::removed(subject, name)));
    }
    found.extend(added);
    pairs
}
