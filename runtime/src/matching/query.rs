//! Makes the features to search for, and decides whether what is found is worth a jump.

use super::database::{Cursor, MotionDatabase};
use super::ground::Vec2;
use super::search::{Levels, cost};
use super::trajectory::Path;
use crate::blob::matching::{ArchivedDatabase, Database};
use crate::simd::Simd;

/// A frame must cost under this share of the present one, less so much, to be jumped to.
const BETTER: f32 = 0.8;
const MARGIN: f32 = 0.25;
/// A frame that is within so many of the present one, behind it or ahead, is as good as playing.
const BEHIND: f32 = 12.0;
const AHEAD: f32 = 4.0;
/// In legs' lengths a second. A take that is this near to its trajectory's velocity keeps up with it.
const USUAL_LAG: f32 = 0.2;

/// A search that was made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Query {
    pub(super) database: (u64, usize),
    pub(super) levels: Levels,
    /// The frame that played on from it, and what that cost.
    pub(super) chosen: u32,
    pub(super) cost: u32,
    pub has_jumped: bool,
}

impl Query {
    /// For the pose of `frame`, going along `path`. `tags` has a bit for each that is wanted.
    pub(super) fn new(of: &MotionDatabase, frame: u32, path: &Path, tags: u8) -> Self {
        let database = of.stored();
        let mut levels = database.levels(frame);
        let mut set = |feature: usize, value: f32| {
            let [factor, addend] = database.scales[feature].map(f32::from);
            levels[feature] = (value * factor + addend + 0.5) as u8;
        };
        for (horizon, (place, heading)) in path.iter().enumerate() {
            set(2 * horizon, place.x);
            set(2 * horizon + 1, place.z);
            set(Database::TURNS + horizon, *heading);
        }
        set(Database::ENDING, 0.0);
        for half in 0..2 * database.tags.len() {
            set(Database::TAGS + half, f32::from(tags >> (half / 2) & 1));
        }
        Self { database: of.id(), levels, chosen: frame, cost: 0, has_jumped: false }
    }

    /// Asks for hips that go faster than those of its frame by `lag`.
    ///
    /// Where no take leads from one gait to another, the pose would otherwise hold it in the first for good.
    pub(super) fn catch_up(&mut self, database: &ArchivedDatabase, lag: Vec2) {
        let lag = lag - lag.at_most(USUAL_LAG * database.leg());
        let hips = Database::TAGS + 2 * database.tags.len();
        for (feature, lag) in [(hips, lag.x), (hips + 2, lag.z)] {
            let change = lag * database.scales[feature][0].to_native();
            self.levels[feature] = (f32::from(self.levels[feature]) + change + 0.5) as u8;
        }
    }

    /// Searches, and gives the frame to jump to. It may stay where it is `playing`, if anywhere.
    pub(super) fn choose(
        &mut self,
        database: &ArchivedDatabase,
        simd: Simd,
        playing: Option<Cursor>,
    ) -> Option<Cursor> {
        let limit = playing.map_or(u32::MAX, |_| {
            let mut own = database.levels(self.chosen);
            // To go on for a short while costs no jump, as starting there would.
            own[Database::ENDING] = self.levels[Database::ENDING];
            self.cost = cost(&self.levels, &own);
            let unit = database.unit.to_native();
            (self.cost as f32 * BETTER - MARGIN * unit * unit) as u32
        });
        let (frame, cost) = database.nearest(simd, &self.levels, limit)?;
        let found = database.cursor_at(frame);
        let is_near = |cursor: Cursor| {
            cursor.span == found.span
                && (-BEHIND..=AHEAD).contains(&(found.along - cursor.along))
                && database.tags_of(frame) == database.tags_of(self.chosen)
        };
        if playing.is_some_and(is_near) {
            return None;
        }
        *self = Self { chosen: frame, cost, has_jumped: true, ..*self };
        Some(found)
    }
}
