//! What a matched character wants and has chosen, for those who look into why.

use arrayvec::ArrayVec;

use super::database::MotionDatabase;
use super::ground::Vec2;
use super::matcher::Matcher;
use super::query::Query;
use crate::asset::Clip;
use crate::time::Time;

const RUNNERS_UP: usize = 4;

/// The last search of a motion-matched character, from [`Machine::last_match`](crate::Machine::last_match).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotionMatch {
    /// Where it should be 0.3, 0.6 and 1 s from now: x and z in the world, and the yaw there.
    pub path: [[f32; 3]; 3],
    /// The frame that played on. It stays while no other is much better.
    pub chosen: Candidate,
    /// Whether it jumped to that frame, and was not there already.
    pub jumped: bool,
    /// The best frames of up to four other spans, from the cheapest.
    pub runners_up: Vec<Candidate>,
    /// The features that it searched for.
    #[doc(hidden)]
    pub query: Vec<u8>,
}

/// A frame that a search has weighed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its take.
    pub clip: Clip,
    /// Its time there.
    pub time: Time,
    /// The sum of its features' squared differences from those that were wanted.
    pub cost: f32,
}

/// A matcher that has searched. Its parts are worked out as they are asked for, and allocate nothing.
#[derive(Clone, Copy)]
pub(crate) struct Report<'a> {
    matcher: &'a Matcher,
    database: &'a MotionDatabase,
    pub query: &'a Query,
}

impl Matcher {
    pub fn report<'a>(&'a self, database: &'a MotionDatabase) -> Option<Report<'a>> {
        // A reload may have brought another database.
        let query = self.last_search.as_ref().filter(|own| own.database == database.id())?;
        Some(Report { matcher: self, database, query })
    }
}

impl Report<'_> {
    pub fn path(self) -> [[f32; 3]; 3] {
        let (stored, driver) = (self.database.stored(), &self.matcher.driver);
        let to_world = |vector: Vec2| driver.transform.to_world(vector.rotated_by(stored.front()));
        // The trajectory takes in the character's turn only on a beat.
        let mut trajectory = driver.trajectory;
        trajectory.follow_turn(driver.turned);
        trajectory.predict(driver.goal(stored), stored.leg()).map(|(place, heading)| {
            let Vec2 { x, z } = driver.transform.origin + to_world(place);
            [x, z, to_world(Vec2::from_angle(heading)).angle()]
        })
    }

    /// The chosen frame, and then the runners-up. This scans the whole database.
    pub fn candidates(self) -> impl Iterator<Item = Candidate> {
        let (stored, Query { levels, chosen, .. }) = (self.database.stored(), self.query);
        let own_span = stored.cursor_at(*chosen).span;
        let mut best = ArrayVec::<(u32, u32, usize), { RUNNERS_UP + 1 }>::new();
        let mut limit = u32::MAX;
        stored.scan(levels, |frame, cost| {
            let span = (cost < limit).then(|| stored.cursor_at(frame).span);
            let Some(span) = span.filter(|&span| span != own_span) else { return };
            match best.iter_mut().find(|own| own.2 == span) {
                Some(own) => *own = (cost, frame, span).min(*own),
                None => best.push((cost, frame, span)),
            }
            best.sort_unstable();
            best.truncate(RUNNERS_UP);
            limit = best.get(RUNNERS_UP - 1).map_or(limit, |own| own.0);
        });
        best.insert(0, (self.query.cost, *chosen, own_span));
        best.into_iter().map(move |(cost, frame, _)| {
            let (clip, time) = self.database.moment(stored.cursor_at(frame));
            let unit = stored.unit.to_native();
            Candidate { clip, time, cost: cost as f32 / (unit * unit) }
        })
    }

    pub fn to_owned(self) -> Option<MotionMatch> {
        let mut candidates = self.candidates();
        Some(MotionMatch {
            path: self.path(),
            chosen: candidates.next()?,
            jumped: self.query.has_jumped,
            runners_up: candidates.collect(),
            query: self.query.levels[..self.database.stored().scales.len()].to_vec(),
        })
    }
}
