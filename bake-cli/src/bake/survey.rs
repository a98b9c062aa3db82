//! What a clip does, as far as a first manifest needs to know.

use animbake::Time;

use super::contacts;
use super::figure::{self, CYCLE_TRAVEL};
use super::heading::Heading;
use super::origin::Start;
use super::poser::Poser;
use super::rig::Rig;
use super::root_motion::RootMotion;
use super::seam::Seam;
use super::take::Take;

/// Distances are shares of the rig's size.
pub(crate) struct Survey {
    pub name: String,
    pub length: Time,
    pub is_empty: bool,
    pub moves: bool,
    pub journey: Option<Journey>,
    /// How far its last pose is from its first, once its travel is taken out.
    pub seam: f32,
    /// Whether that is just one more step of its motion.
    pub lacks_a_key: bool,
    /// Whether it starts with the motion that it ends with.
    pub flows: bool,
    pub ends_lying: bool,
    /// What its feet cover, if it is a gait that was made in place.
    pub speed_in_place: Option<f32>,
}

/// Where a clip takes its figure.
pub(crate) struct Journey {
    /// The node that carries it.
    pub node: String,
    /// How far from its entity it starts.
    pub astray: f32,
    /// Whether it sets off facing another way than its entity.
    pub faces_away: bool,
    /// How far over the ground it ends from its start.
    pub distance: f32,
    /// That distance in a second, in the rig's own units.
    pub speed: f32,
    /// The farthest that it gets.
    pub reach: f32,
    /// The angle from its first heading to its last, in radians.
    pub turn: f32,
}

impl Survey {
    pub(super) fn of(rig: &Rig, take: &Take, feet: &[String]) -> Self {
        let traveller = figure::traveller(rig, take);
        let with_root = |node, axes| Take {
            root_motion: RootMotion::new(rig, &take.clip, take.start, node, axes).ok(),
            ..take.clone()
        };
        let journey = traveller.map(|node| {
            let start = Start::new(rig, &take.clip, take.start, rig.kept[node]);
            let distance = figure::travel(rig, take, node);
            Journey {
                node: rig.name(node).to_owned(),
                astray: start.astray() as f32 / rig.stored.size,
                faces_away: Heading::of(rig, take, rig.kept[node]).faces_away,
                distance,
                speed: distance * rig.stored.size / take.length.max(Time::hz(30)).as_secs() as f32,
                reach: figure::reach(rig, take, node),
                turn: turn(rig, &with_root(node, [true, false, true, true])),
            }
        });
        let goes = |&node: &usize| figure::travel(rig, take, node) > CYCLE_TRAVEL;
        let in_place = traveller.filter(goes).map(|node| with_root(node, RootMotion::GROUND));
        let seam = Seam::of(rig, in_place.as_ref().unwrap_or(take));
        Self {
            name: take.name.clone(),
            length: take.length,
            is_empty: take.clip.curves.is_empty(),
            moves: take.clip.curves.iter().any(|curve| curve.moves),
            journey,
            seam: seam.gap.distance / rig.stored.size,
            lacks_a_key: seam.lacks_a_key(),
            flows: seam.flows(),
            speed_in_place: contacts::find(rig, take, Some(feet))
                .ok()
                .and_then(|it| it.speed_in_place()),
            ends_lying: figure::ends_lying(rig, take),
        }
    }
}

fn turn(rig: &Rig, take: &Take) -> f32 {
    let mut poser = Poser::new(rig, take);
    poser.whole_pose(take.length);
    poser.travel[3]
}
