//! A matcher as plain data. Changing a type here changes the saved format.

use serde::{Deserialize, Serialize};

use super::driver::{BEAT, Driver};
use super::matcher::Matcher;
use crate::math::clamp_weight;
use crate::modify::Treadmill;
use crate::modify::public::FootState;
use crate::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedMatcher {
    driver: Driver,
    feet: Option<SavedFeet>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedFeet {
    state: FootState,
    weight: f32,
    treadmill: Treadmill,
}

impl Matcher {
    pub fn save(&self) -> SavedMatcher {
        let feet = self.clone().feet.placement().and_then(|feet| {
            let treadmill = (*feet.treadmill())?;
            Some(SavedFeet { state: feet.state(), weight: feet.weight, treadmill })
        });
        SavedMatcher { driver: self.driver, feet }
    }

    pub fn load(&mut self, SavedMatcher { driver, feet }: &SavedMatcher) {
        self.driver = Driver { until_beat: driver.until_beat.clamp(Time::ZERO, BEAT), ..*driver };
        self.last_search = None;
        if let (Some(own), Some(saved)) = (self.feet.placement(), feet) {
            own.set_state(&saved.state);
            own.weight = clamp_weight(saved.weight);
            *own.treadmill() = Some(saved.treadmill);
        }
    }
}
