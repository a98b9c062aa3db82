//! One character's motion matching.
//!
//! It acts only on beats, which come at a fixed rate, and all that it sets holds until the next. So the
//! size of a step does not matter.

use super::adjustment::stands;
use super::database::{Cursor, MotionDatabase};
use super::driver::{BEAT, Driver, JUMP_BEATS, PATIENCE, in_model_space};
use super::foot_lock::FootLock;
use super::ground::{Movement, Vec2};
use super::query::Query;
use super::steering::{GroundTransform, Steering};
use super::trajectory::{Goal, Trajectory};
use crate::asset::ExactRootDelta;
use crate::blob::matching::{ArchivedDatabase, Database};
use crate::error::Error;
use crate::math::{Transform, quat};
use crate::modify::Modifiers;
use crate::player::{Fade, Look, Player, RootVelocity};
use crate::simd::Simd;
use crate::time::Time;

/// It leaves a span when that has fewer frames left, since a jump reads the pose a moment ahead.
const FEWEST_LEFT: f32 = 1.6;

#[derive(Debug)]
pub(crate) struct Matcher {
    pub(super) driver: Driver,
    pub(super) feet: FootLock,
    simd: Simd,
    /// The span that it last played.
    span: usize,
    pub(super) last_search: Option<Query>,
}

impl Matcher {
    /// That of its jumps.
    pub fn fade() -> Fade {
        Fade::inertial(BEAT * JUMP_BEATS.into())
    }

    pub fn new(database: &MotionDatabase) -> Result<Self, Error> {
        let driver =
            Driver::new(Steering::default(), GroundTransform::IDENTITY, Movement::default());
        let feet = FootLock::new(database)?;
        Ok(Self { driver, feet, simd: Simd::default(), span: 0, last_search: None })
    }

    pub fn steer(&mut self, steering: Steering) {
        self.driver.steering = steering;
    }

    pub fn steering(&self) -> Steering {
        self.driver.steering
    }

    /// Tells it where it stands as a step begins. Otherwise it goes by its own root motion.
    #[inline]
    pub fn locate(&mut self, place: Option<&Transform>, simd: Simd) {
        if let Some(place) = place {
            self.driver.transform = GroundTransform::of(place);
        }
        self.simd = simd;
    }

    pub fn elapsed(&self) -> Time {
        self.driver.elapsed
    }

    #[inline]
    pub fn feet(&self) -> Option<&Modifiers> {
        self.feet.is_on().then_some(&self.feet.0)
    }

    #[inline]
    pub fn feet_mut(&mut self) -> Option<&mut Modifiers> {
        self.feet.is_on().then_some(&mut self.feet.0)
    }

    /// Begins its state, at the speed that `player` has. With no `fade` it leaves what that plays to finish.
    pub fn enter(
        &mut self,
        database: &MotionDatabase,
        player: &mut Player,
        fade: Option<Fade>,
        look: Look,
    ) {
        let Driver { steering, transform, .. } = self.driver;
        let RootVelocity { velocity, turn, .. } = player.root_velocity(look);
        let velocity = Vec2::from(velocity).relative_to(database.stored().front());
        self.driver = Driver::new(steering, transform, Movement { velocity, turn });
        self.driver.has_begun = true;
        let Some(fade) = fade else { return };
        let goal = self.driver.take_wish(database, player);
        self.search(database, player, goal, None, (fade, look));
        if let Some(feet) = self.feet.placement().filter(|_| fade.duration() <= Time::ZERO) {
            feet.weight = 1.0;
        }
    }

    /// Takes the beat that is due, if any, and tells how long it is until the next.
    #[inline]
    pub fn update(&mut self, database: &MotionDatabase, player: &mut Player) -> Time {
        if self.driver.until_beat <= Time::ZERO {
            self.beat(database, player);
        }
        self.driver.until_beat
    }

    /// Lets `span` pass, in which the character has `moved`.
    #[inline]
    pub fn advance(&mut self, span: Time, moved: ExactRootDelta, is_matched: bool) {
        let driver = &mut self.driver;
        let front = Vec2::from_angle(moved.yaw as f32);
        driver.transform.move_by(moved, front);
        driver.turned += moved.yaw as f32;
        driver.elapsed += span;
        driver.until_beat = (driver.until_beat - span).max(Time::ZERO);
        if let Some(leader) = &mut driver.steering.leader {
            *leader = *leader + driver.steering.velocity * span.as_secs() as f32;
        }
        let left = driver.until_beat.ticks() as f32 / BEAT.ticks() as f32;
        let warp = quat::scale(quat::lerp(driver.adjustment.warp, driver.warp, left), driver.share);
        self.feet.advance(
            span,
            moved,
            front,
            is_matched.then_some((warp, driver.adjustment.stoop)),
        );
    }

    #[inline(never)]
    fn beat(&mut self, database: &MotionDatabase, player: &mut Player) {
        let stored = database.stored();
        // The game may have played something of its own over the state.
        if player.matched_clip().is_none() && (player.is_finished() || !self.driver.has_begun) {
            let elapsed = self.driver.elapsed;
            self.enter(database, player, Some(Self::fade()), Look::Ahead);
            self.driver.elapsed = elapsed;
        }
        let driver = &mut self.driver;
        if driver.until_beat <= Time::ZERO {
            driver.until_beat = BEAT;
        }
        let Some((clip, time)) = player.matched_clip() else { return };
        let mut playing = database.find(clip, time, self.span);
        driver.trajectory.follow_turn(std::mem::take(&mut driver.turned));

        let is_ending = playing.is_none_or(|cursor| stored.frames_left(cursor) < FEWEST_LEFT);
        let is_due = driver.until_search == 0 && driver.since_jump >= PATIENCE;
        let goal = if is_ending || is_due || driver.has_new_wish(database, player) {
            let goal = driver.take_wish(database, player);
            playing = self.search(database, player, goal, playing, (Self::fade(), Look::Ahead));
            goal
        } else {
            driver.goal(stored)
        };
        let Some(cursor) = playing else { return };
        self.span = cursor.span;
        let root = self.driver.drive(stored, cursor, goal);
        self.driver.share = player.base_share();
        player.set_root_velocity(root, self.driver.adjustment.rate);
    }

    /// Jumps to a better frame if there is one, and gives where it then plays.
    #[inline(never)]
    fn search(
        &mut self,
        database: &MotionDatabase,
        player: &mut Player,
        goal: Goal,
        playing: Option<Cursor>,
        (fade, look): (Fade, Look),
    ) -> Option<Cursor> {
        let (stored, driver) = (database.stored(), &mut self.driver);
        let in_takes = Goal { velocity: goal.velocity * driver.gait.factor.recip(), ..goal };
        let trajectory = driver.trajectory.scaled(driver.factor.recip());
        let like = || nearest_gait(stored, driver.trajectory.velocity);
        let frame = playing.map_or_else(like, |cursor| stored.frame_at(cursor));
        let may_stay = playing.filter(|&cursor| stored.frames_left(cursor) >= FEWEST_LEFT);
        let tags = stored.nearest_tags(driver.tags, goal.velocity != Vec2::ZERO);
        let mut seek = |(trajectory, goal): (Trajectory, Goal)| {
            let path = trajectory.predict(goal, stored.leg());
            let query = self.last_search.insert(Query::new(database, frame, &path, tags));
            query.catch_up(stored, trajectory.velocity - stored.movement(frame).velocity);
            query.choose(stored, self.simd, may_stay)
        };
        let mut found = seek((trajectory, in_takes));
        // Where no take sets off with such a turn, standing is nearest. So one sets off straight, and is bent.
        if goal.velocity != Vec2::ZERO && found.or(playing).is_some_and(|own| idles(stored, own)) {
            found = seek(trajectory.straightened(in_takes));
        }
        let Some(mut found) = found else { return playing };

        // It keeps how far it was between two frames.
        let between = playing.map_or(0.0, |cursor| cursor.along - libm::roundf(cursor.along));
        found.along = (found.along + between).max(0.0);
        let (clip, time) = database.moment(found);
        let playback = if stored.spans[found.span].loops { clip.looped() } else { clip.once() };
        let playback = playback.speed(driver.adjustment.rate).starting_at(time);
        player.start_looking(look, 0, Some(&playback), fade).ok()?;
        player.set_root_velocity(
            in_model_space(stored, driver.adjustment.movement),
            driver.adjustment.rate,
        );
        driver.since_jump = 0;
        driver.left = driver.taken;
        Some(found)
    }
}

impl Clone for Matcher {
    fn clone(&self) -> Self {
        Self { feet: FootLock(self.feet.0.clone()), ..*self }
    }

    /// Keeps its memory, so that a reused snapshot allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        let mut feet = FootLock(std::mem::take(&mut self.feet.0));
        feet.0.clone_from(&other.feet.0);
        *self = Self { feet, ..*other };
    }
}

/// Whether a take goes on standing from `cursor`.
fn idles(database: &ArchivedDatabase, cursor: Cursor) -> bool {
    let later = |frames: usize| Cursor { along: cursor.along + frames as f32, ..cursor };
    let [soon, then, _] = Database::HORIZONS;
    [0, soon, then].into_iter().all(|own| stands(database.movement_at(later(own)), database.leg()))
}

/// The frame of the gait that goes most nearly at `velocity`. Its pose stands in for one that is not known.
fn nearest_gait(database: &ArchivedDatabase, velocity: Vec2) -> u32 {
    let miss = |frame: &u32| (database.movement(*frame).velocity - velocity).length();
    let frames = database.gaits.iter().map(|frame| frame.to_native());
    frames.min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(0)
}
