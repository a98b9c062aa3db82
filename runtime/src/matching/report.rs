//! What a matched character wants and has chosen, for those who look into why.

use super::database::MotionDatabase;
use super::flat::Flat;
use super::matcher::Matcher;
use super::search::cost;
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

impl Matcher {
    pub fn report(&self, database: &MotionDatabase) -> Option<MotionMatch> {
        let (stored, driver) = (database.stored(), &self.driver);
        // A reload may have brought another database.
        let query = self.last_search.filter(|own| (own.chosen as usize) < stored.paces.len())?;
        let candidate = |(cost, frame): (u32, u32)| {
            let (clip, time) = database.moment(stored.spot_of(frame));
            let unit = stored.unit.to_native();
            Candidate { clip, time, cost: cost as f32 / (unit * unit) }
        };
        let mut best = vec![(u32::MAX, 0); stored.spans.len()];
        stored.scan(&query.levels, |frame, cost| {
            let best = &mut best[stored.spot_of(frame).span];
            *best = (cost, frame).min(*best);
        });
        best.remove(stored.spot_of(query.chosen).span);
        best.retain(|&(cost, _)| cost < u32::MAX);
        best.sort_unstable();

        let to_world = |vector: Flat| driver.bearings.to_world(vector.out_of(stored.front()));
        let path =
            driver.course.predict(driver.goal(stored), stored.leg()).map(|(place, heading)| {
                let Flat { x, z } = driver.bearings.origin + to_world(place);
                [x, z, to_world(Flat::towards(heading)).angle()]
            });
        Some(MotionMatch {
            path,
            chosen: candidate((cost(&query.levels, &stored.levels(query.chosen)), query.chosen)),
            runners_up: best.into_iter().take(RUNNERS_UP).map(candidate).collect(),
            query: query.levels[..stored.scales.len()].to_vec(),
        })
    }
}
