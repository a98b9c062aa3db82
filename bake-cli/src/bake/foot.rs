//! Tells from one foot's path when it lands.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// Samples a second. Velocities here are distances a sample.
pub const RATE: u32 = 60;
/// A foot that rises less than this share of the rig's size never leaves the ground.
const LEAST_LIFT: f64 = 0.005;
/// Beside a higher step, a rise of this share of the rig's size is a step too.
const LEAST_HOP: f64 = 0.03;
/// Shares of a foot's lift. It is down below the first, and surely up above the second.
const DOWN: f64 = 0.25;
const UP: f64 = 0.5;
/// A planted foot slips over the ground at less than this share of its greatest speed.
const PLANTED: f64 = 0.3;
/// A jump has ended once the foot sinks at less than this share of its fastest fall.
const SETTLED: f64 = 0.1;

/// A foot is on the floor within this share of the rig's size.
const FLOOR: f64 = 0.01;
/// A foot that lands is on the floor within so many samples.
const TOUCHDOWN: usize = 6;

pub struct Foot {
    /// In model space.
    path: Vec<DVec3>,
    rig_size: f64,
    /// The height of its lowest place, and how far it rises above that.
    ground: f64,
    lift: f64,
    /// In place, the ground slides back under the figure.
    ground_velocity: DVec2,
    greatest_slip: f64,
}

/// A foot in the air, on its way to a landing.
struct Flight {
    top: f64,
    fastest_fall: f64,
    fastest_slip: f64,
}

impl Foot {
    /// `None` for a foot that never leaves the ground.
    pub fn new(path: Vec<DVec3>, rig_size: f64) -> Option<Self> {
        let heights = path.iter().map(|place| place.y);
        let ground = heights.clone().fold(f64::INFINITY, f64::min);
        let lift = heights.fold(ground, f64::max) - ground;
        if !lift.is_finite() || lift < LEAST_LIFT * rig_size {
            return None;
        }
        let mut foot =
            Self { path, rig_size, ground, lift, ground_velocity: DVec2::ZERO, greatest_slip: 0.0 };
        foot.ground_velocity = median(&foot.low_velocities());
        foot.greatest_slip = (0..foot.last()).map(|sample| foot.slip(sample)).fold(0.0, f64::max);
        Some(foot)
    }

    fn last(&self) -> usize {
        self.path.len() - 1
    }

    fn height(&self, sample: usize) -> f64 {
        self.path[sample].y - self.ground
    }

    fn velocity(&self, sample: usize) -> DVec3 {
        self.path[sample + 1] - self.path[sample]
    }

    fn slip(&self, sample: usize) -> f64 {
        self.velocity(sample).xz().distance(self.ground_velocity)
    }

    fn is_planted(&self, sample: usize) -> bool {
        self.slip(sample) <= PLANTED * self.greatest_slip + 1e-5 * self.rig_size
    }

    /// Its level speed from each sample to the next.
    pub fn speeds(&self) -> impl Iterator<Item = f64> {
        (0..self.last()).map(|sample| self.velocity(sample).xz().length())
    }

    /// Its level velocities while it is lowest.
    pub fn low_velocities(&self) -> Vec<DVec2> {
        let low = (0..self.last()).filter(|&sample| self.height(sample) < DOWN / 2.0 * self.lift);
        low.map(|sample| self.velocity(sample).xz()).collect()
    }

    /// Whether it only bobs, far above `standing`. One that strides there walks on a platform.
    pub fn hovers_above(&self, standing: f64) -> bool {
        let strides = self.greatest_slip * f64::from(RATE) > 0.5 * self.rig_size;
        let gap = match self.lift < LEAST_HOP * self.rig_size {
            true => 2.0 * FLOOR * self.rig_size,
            false => (2.0 * self.lift).max(0.05 * self.rig_size),
        };
        !strides && self.ground - standing > gap
    }

    /// The samples at which it lands.
    pub fn landings(&self, looping: bool) -> Vec<usize> {
        let last = self.last();
        // A cycle is followed from the top of a step, so that a landing on its seam counts once.
        let cyclic = looping || (self.height(0) - self.height(last)).abs() < DOWN / 2.0 * self.lift;
        let top = (0..last).max_by(|&a, &b| self.height(a).total_cmp(&self.height(b)));
        let first = top.filter(|_| cyclic).unwrap_or(0);
        let samples: Vec<usize> = (first..last).chain(0..first).collect();

        let mut landings = Vec::new();
        let stretches = samples.split(|&sample| self.height(sample) > UP * self.lift);
        for (index, stretch) in stretches.enumerate() {
            let starts_down = index == 0 && !cyclic && self.height(0) < DOWN * self.lift;
            landings.extend(self.landings_in(stretch, starts_down));
        }
        // A jump that ends with its clip lands there, and not at the start.
        let ends_falling = self.is_planted(last - 1)
            && self.height(last - 1) < DOWN * self.lift
            && -self.velocity(last - 1).y > 0.001 * self.rig_size;
        if cyclic && !looping && ends_falling {
            landings.iter_mut().filter(|sample| **sample == 0).for_each(|sample| *sample = last);
        }
        landings
    }

    /// When a foot that comes down at `sample` meets the floor, or stops on its toes. One that
    /// only dangles does neither. It is at a height of `standing` when it stands.
    pub fn on_the_floor(&self, sample: usize, standing: f64, looping: bool) -> Option<usize> {
        let floor = (standing - self.ground).max(0.0) + FLOOR * self.rig_size;
        let last = self.last();
        let later = |count: usize| match sample + count {
            at if looping && count > 0 => at % last,
            at => at.min(last),
        };
        let is_down = |&count: &usize| {
            let height = self.height(later(count));
            height <= floor || height - self.height(later(count + 1)) < 1e-4 * self.rig_size
        };
        (0..=TOUCHDOWN).find(is_down).map(later)
    }

    /// The landings between two high steps: the first one's own, and those of any lower hops.
    fn landings_in(&self, stretch: &[usize], starts_down: bool) -> Vec<usize> {
        let take_off = |top| Flight { top, fastest_fall: 0.0, fastest_slip: 0.0 };
        let mut flight = (!starts_down)
            .then(|| Flight { fastest_slip: self.greatest_slip, ..take_off(self.lift) });
        let (mut landings, mut lowest) = (Vec::new(), f64::INFINITY);
        for &sample in stretch {
            let height = self.height(sample);
            lowest = lowest.min(height);
            if flight.as_mut().is_some_and(|flight| self.lands(flight, sample)) {
                landings.push(sample);
                (flight, lowest) = (None, height);
            } else if flight.is_none() && height - lowest > LEAST_HOP * self.rig_size {
                flight = Some(take_off(height));
            }
        }
        // A foot that skids all the time it is down still touches the ground.
        if landings.is_empty() && !starts_down {
            let down = stretch.iter().filter(|&&sample| self.height(sample) < DOWN * self.lift);
            landings.extend(down.min_by(|&&a, &&b| self.height(a).total_cmp(&self.height(b))));
        }
        landings
    }

    /// Takes in one sample of a flight, and says whether the foot is down there.
    fn lands(&self, flight: &mut Flight, sample: usize) -> bool {
        let (height, fall) = (self.height(sample), -self.velocity(sample).y);
        flight.top = flight.top.max(height);
        flight.fastest_fall = flight.fastest_fall.max(fall);
        flight.fastest_slip = flight.fastest_slip.max(self.slip(sample));
        // In a stride the heel strikes while the ankle still sinks. In a jump only the fall tells.
        let is_high = height > 0.05 * self.rig_size && fall > PLANTED * flight.fastest_slip;
        let is_jump = flight.fastest_fall > flight.fastest_slip || is_high;
        let falls = is_jump && fall > SETTLED * flight.fastest_fall;
        height < DOWN * flight.top && self.is_planted(sample) && !falls
    }
}

/// Of each axis alone. It is zero for no velocities.
pub fn median(velocities: &[DVec2]) -> DVec2 {
    DVec2::from_array([0, 1].map(|axis| {
        let mut speeds: Vec<f64> = velocities.iter().map(|velocity| velocity[axis]).collect();
        speeds.sort_by(f64::total_cmp);
        speeds.get(speeds.len() / 2).copied().unwrap_or(0.0)
    }))
}
