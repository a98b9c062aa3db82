//! Makes each chosen clip's edits, in their order.

use std::sync::Arc;

use animbake::Time;

use super::matching::{Walker, follow_ground};
use super::names::Names;
use super::pose::Pose;
use super::poser::Poser;
use super::rig::Rig;
use super::select::Choice;
use super::settings::Additive;
use super::take::{Offset, Take, of_clip};
use super::units::CycleOffset;
use super::{ClipSettings, contacts, cut, figure, marks, seam, travel};
use crate::Error;
use crate::error::refuse;
use crate::import::Clip;

/// A figure whose hips keep within this share of the rig's size goes nowhere.
const ON_THE_SPOT: f32 = 0.2;

pub struct Editor<'a> {
    rig: &'a Rig,
    clips: Vec<Arc<Clip>>,
    choices: &'a [Choice],
}

impl<'a> Editor<'a> {
    pub fn new(rig: &'a Rig, clips: Vec<Clip>, choices: &'a [Choice]) -> Self {
        Self { rig, clips: clips.into_iter().map(Arc::new).collect(), choices }
    }

    /// The take with its span and speed, which is enough to tell how large it will be.
    pub fn cut(&self, choice: &Choice) -> Result<Take, Error> {
        let take = cut::cut(self.rig, self.clips[choice.source].clone(), choice);
        take.map_err(|error| of_clip(error, &choice.name))
    }

    /// Makes the rest of the edits. It returns a note on each that nobody asked for.
    ///
    /// A take that motion is matched from comes with its `walker`.
    pub fn finish(
        &self,
        take: &mut Take,
        settings: &ClipSettings,
        walker: Option<&Walker>,
    ) -> Result<Vec<String>, Error> {
        let mut notes = Vec::new();
        let first_key = take.timeline.skipped;
        if first_key != Time::ZERO {
            let why = if first_key > Time::ZERO { "it loops" } else { "it has keys before 0" };
            notes.push(format!("{why}, so it starts at its first key, at {first_key:.3}"));
        }
        travel::settle(self.rig, take, settings, &mut notes)?;
        let mut walker = walker.filter(|_| !take.looping && take.root_motion.is_none());
        let feet = settings.foot_contacts.as_deref();
        // A gait that was made in place has no path to follow, and would be matched as standing.
        let stays = |walker: &Walker| figure::reach(self.rig, take, walker.hips) < ON_THE_SPOT;
        if walker.is_some_and(stays)
            && contacts::find(self.rig, take, feet)?.speed_in_place().is_some()
        {
            walker = None;
            take.looping =
                settings.looping.is_none() && seam::Seam::of(self.rig, take).closes(self.rig);
            notes.push("it was made in place, so it is matched at the speed of its feet".into());
        }
        walker.map(|walker| follow_ground(self.rig, walker, take)).transpose()?;
        notes.extend(seam::mend(self.rig, take, settings));
        let contacts = contacts::find(self.rig, take, feet)?;
        if settings.additive.is_none() && walker.is_none() {
            notes.extend(contacts.give_speed(self.rig, take));
        }
        take.offset =
            settings.cycle_offset.map(|by| offset(self.rig, take, by)).transpose()?.flatten();
        take.marks = marks::gather(take, settings, &contacts.landings)?;
        if let Some(additive) = &settings.additive {
            take.reference = Some(self.reference(take, additive)?);
        }
        Ok(notes)
    }

    /// The pose that `take` is stored as a change from.
    fn reference(&self, take: &Take, additive: &Additive) -> Result<Pose, Error> {
        let holder = match (&additive.clip, additive.rest) {
            (None, true) => return Ok(self.rig.rest.clone()),
            (Some(_), true) => refuse!("`additive` has both `clip` and `rest`; keep one"),
            (None, false) => take.clone(),
            (Some(name), false) => {
                let all = self.choices.iter().map(|choice| &*choice.name).collect();
                let choice = &self.choices[Names { kind: "clip", all }.find(name)?];
                let mut holder = self.cut(choice)?;
                self.finish(&mut holder, &choice.settings.of_poses_alone(), None)?;
                holder
            }
        };
        let place = |time| holder.timeline.place("the reference pose", time, Time::ZERO);
        let time = additive.time.map(place).transpose()?.map(|time| holder.after_offset(time));
        Ok(Poser::new(self.rig, &holder).whole_pose(time.unwrap_or(Time::ZERO)).clone())
    }
}

/// `None` if the loop begins where it did.
fn offset(rig: &Rig, take: &Take, by: CycleOffset) -> Result<Option<Offset>, Error> {
    let duration = take.duration();
    let time = match by {
        CycleOffset::Percent(percent) => {
            Time::from_ticks((duration.ticks() as f64 * percent / 100.0).round() as i64)
        }
        CycleOffset::At(time) => take.timeline.place("`cycle-offset`", time, take.closing)?,
    };
    if time <= Time::ZERO || time >= duration {
        return Ok(None);
    }
    let mut poser = Poser::new(rig, take);
    let mut reached = Time::ZERO;
    // The yaw counts whole turns only if it is followed in small steps.
    let [travel, cycle_travel] = [time, duration].map(|end| {
        while take.root_motion.is_some() && reached < end {
            reached = end.min(reached + Time::hz(30));
            poser.whole_pose(reached);
        }
        poser.travel
    });
    Ok(Some(Offset { time, travel, cycle_travel }))
}
