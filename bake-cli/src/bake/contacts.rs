//! Finds when feet land on level ground, and how fast a gait covers it, travelling or in place.

use animbake::Time;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::curves::Sampler;
use super::figure::{self, CYCLE_TRAVEL, Stature};
use super::foot::{Foot, RATE, median};
use super::pose;
use super::rig::Rig;
use super::take::Take;
use crate::Error;
use crate::import::limits;

/// Slower than this share of the rig's size a second is standing still.
const LEAST_SPEED: f64 = 0.05;
/// A gait covers more than this share of the rig's size a second.
const LEAST_GAIT: f64 = 0.15;
/// About the time that a figure takes to fall.
const FALL: Time = Time::hz(1);

#[derive(Default)]
pub struct Contacts<'a> {
    /// The name of a foot and the time, for each landing.
    pub landings: Vec<(&'a str, Time)>,
    /// The source's nodes that step.
    feet: Vec<usize>,
    /// The velocity of a planted foot, which is that of the ground under the figure.
    slide: DVec2,
    /// Whether the feet take turns and keep going, as in a gait. In a lunge they slide only briefly.
    strides: bool,
}

/// The contacts of the nodes that `feet` names.
pub fn find<'a>(rig: &'a Rig, take: &Take, feet: Option<&[String]>) -> Result<Contacts<'a>, Error> {
    let Some(feet) = feet else { return Ok(Contacts::default()) };
    let chosen = rig.source.node_names().chosen_by(feet)?;
    let step = Time::hz(RATE);
    let samples = take.length.ticks() / step.ticks() + 1;
    limits::check("frames", samples as u64, limits::FRAMES, "split the clip")?;
    let size = f64::from(rig.stored.size);
    let mut sampler = Sampler::new(rig, &take.clip);
    let mut landings = Vec::new();
    let mut planted = Vec::new();
    let mut stepping = Vec::new();
    let mut fastest = vec![0.0; samples as usize - 1];
    for node in (0..chosen.len()).filter(|&node| chosen[node]) {
        let place = |sample| {
            let pose = sampler.at(take.start + step * sample);
            pose::model_affine(pose, &rig.source.parents, Some(node)).translation
        };
        let Some(foot) = Foot::new((0..samples).map(place).collect(), size) else { continue };
        let standing = standing_height(rig, node);
        if foot.hovers_above(standing) {
            continue;
        }
        let found = foot.landings(take.looping).into_iter();
        let found = found.filter_map(|sample| foot.on_the_floor(sample, standing, take.looping));
        landings.extend(found.map(|sample| (&*rig.source.names[node], step * sample as i64)));
        planted.extend(foot.low_velocities());
        fastest.iter_mut().zip(foot.speeds()).for_each(|(most, own)| *most = own.max(*most));
        stepping.push(node);
    }
    // Feet that hit the ground as their owner falls, or lies there, take no steps.
    let stature = Stature::new(rig, &take.clip);
    let mut lies = |time: Time| stature.lies(sampler.at(take.start + time.min(take.length)));
    landings.retain(|&(_, time)| !lies(time) && !lies(time + FALL));
    if landings.is_empty() {
        return Ok(Contacts::default());
    }
    let slide = median(&planted);
    let busy = fastest.iter().filter(|&&speed| speed > 0.5 * slide.length()).count();
    let is_alone = chosen.iter().filter(|&&is_foot| is_foot).count() == 1;
    let take_turns = is_alone || landings.iter().any(|landing| landing.0 != landings[0].0);
    let slide = slide * f64::from(RATE);
    let strides = take_turns && 3 * busy > fastest.len() && slide.length() > LEAST_GAIT * size;
    Ok(Contacts { landings, feet: stepping, slide, strides })
}

/// Where a foot is when it stands: at rest or, if the rig rests below 0, on a floor at 0.
fn standing_height(rig: &Rig, foot: usize) -> f64 {
    let mut rest = Vec::new();
    pose::to_model(&rig.source.rest, &rig.source.parents, &mut rest);
    let lowest = rest.iter().map(|matrix| matrix.translation()[1]).fold(0.0, f32::min);
    f64::from(rest[foot].translation()[1] - lowest)
}

impl Contacts<'_> {
    /// How fast the ground slides under a gait that was made in place.
    pub fn speed_in_place(&self) -> Option<f32> {
        self.strides.then(|| self.slide.length() as f32)
    }

    /// Gives `take` its ground speed, and returns a note if its root motion had to gain that.
    pub fn give_speed(&self, rig: &Rig, take: &mut Take) -> Option<String> {
        let is_discarded = take.root_motion.as_ref().is_some_and(|motion| motion.is_discarded);
        if self.feet.is_empty() && !is_discarded || figure::ends_lying(rig, take) && !take.looping {
            return None;
        }
        let least = LEAST_SPEED * f64::from(rig.stored.size);
        let travel = body_velocity(rig, take, &self.feet);
        let travel = if travel.length() < least { DVec2::ZERO } else { travel };
        // The feet of a clip that travels slip a little, and that is no part of its speed.
        let slides = self.slide.length() > least.max(0.25 * travel.length());
        let velocity = match slides {
            true => travel - self.slide,
            false if take.stored_root_motion().is_some() => DVec2::ZERO,
            false => travel,
        };
        // A speed that no f32 holds is no reason to refuse poses that do fit.
        take.gait.velocity = Some(velocity.as_vec2()).filter(|it| it.is_finite())?.into();

        let closes = take.seam.distance < CYCLE_TRAVEL * rig.stored.size;
        let is_cycle = take.looping || closes && self.strides;
        let is_on_the_spot = slides && travel == DVec2::ZERO && !is_discarded && is_cycle;
        let motion = take.root_motion.as_mut().filter(|_| is_on_the_spot)?;
        motion.added = DVec3::select(motion.ground_axes(), velocity.extend(0.0).xzy(), DVec3::ZERO);
        let speed = motion.added.length();
        (speed > 0.0).then(|| {
            format!(
                "it was made in place, so its root motion is the {speed:.2} m/s that its feet cover"
            )
        })
    }
}

/// The mean velocity of the node that takes root motion, or else of the one that all feet hang from.
fn body_velocity(rig: &Rig, take: &Take, feet: &[usize]) -> DVec2 {
    let parents = &rig.source.parents;
    let ancestors = |foot: usize| std::iter::successors(parents[foot], |&node| parents[node]);
    let holds_all =
        |node: &usize| feet.iter().all(|&foot| ancestors(foot).any(|above| above == *node));
    let root = take.root_motion.as_ref().map(|motion| rig.kept[motion.node]);
    let body = root.or_else(|| ancestors(feet[0]).find(holds_all));
    let mut sampler = Sampler::new(rig, &take.clip);
    let [first, last] = [take.start, take.start + take.length]
        .map(|time| pose::model_affine(sampler.at(time), parents, body).translation.xz());
    (last - first) / take.length.as_secs()
}
