//! Retargets a whole clip: the links' poses, frame by frame, as tracks of the character's nodes.

use super::contacts::Travel;
use super::geometry::{DMat3, DQuat, DVec3};
use super::planting::Planting;
use super::skeleton::{Local, Placed};
use super::track::Track;
use super::transfer::Transfer;
use crate::time::Time;

/// Keys that differ by less than this, or by this share of the rig's size, differ by roundings.
const NOISE: f64 = 2e-6;
/// Exporters leave scales that are meant to be still this far from rest.
const SCALE_NOISE: f64 = 1e-3;

#[derive(Clone, Copy)]
pub enum Feet<'a> {
    Free,
    /// With the source's root motion at each time, as x, y, z and yaw, if it is not in the poses.
    Planted(&'a [[f32; 4]]),
}

pub struct NodeTracks {
    pub translation: Track<3>,
    pub rotation: Track<4>,
    pub scale: Track<3>,
}

/// The tracks of each of the character's nodes. `None` if a pose overflows.
///
/// `source_at` gives the source's local transforms at the time of that index. Each jump of the
/// source needs a time of its own, and another one tick before.
pub fn tracks(
    transfer: &Transfer,
    times: &[Time],
    feet: Feet,
    mut source_at: impl FnMut(usize) -> Vec<Local>,
) -> Option<Vec<NodeTracks>> {
    let character = &transfer.character;
    let skeleton = &character.skeleton;
    let place = |locals: &[Local]| {
        transfer.source.skeleton.place(locals, transfer.source.facing.conjugate())
    };
    let planting = match feet {
        Feet::Free => None,
        Feet::Planted(travel) => {
            let travel: Vec<Travel> = travel.iter().map(|&at| travelled(transfer, at)).collect();
            Planting::new(transfer, times, &travel, |frame| {
                let locals = source_at(frame);
                (!has_scaled_legs(transfer, &locals)).then(|| place(&locals))
            })
        }
    };

    let mut link_of = vec![None; skeleton.nodes().len()];
    transfer.links.iter().enumerate().for_each(|(index, link)| link_of[link.node] = Some(index));
    let scalings = scalings(transfer);
    let mut keys = vec![Keys::default(); skeleton.nodes().len()];
    let origin = Placed::turned(character.facing.conjugate());
    let mut placed = character.placed.clone();
    for frame in 0..times.len() {
        let locals = source_at(frame);
        let source = place(&locals);
        let mut pose = transfer.pose(&source);
        if let Some(planting) = &planting {
            planting.apply(frame, &mut pose, &source);
        }
        for node in skeleton.nodes() {
            let parent = skeleton.parents[node].map_or(&origin, |parent| &placed[parent]);
            let mut local = character.reference[node];
            if let Some(index) = link_of[node] {
                let link = &transfer.links[index];
                if let Some(scaling) = &scalings[index] {
                    local.scale = local.scale.zip_with(scaling.factors(&locals), |a, b| a * b);
                    keys[node].scales.push(local.scale.to_f32());
                }
                local.turn_to(parent, pose[index].turn * character.placed[node].rotation);
                keys[node].push_rotation(local.rotation);
                if link.is_loose || transfer.shifts(link) {
                    // Scales above may have carried the link that holds it from where it was posed.
                    let holder = link.parent.filter(|_| !link.is_loose);
                    let carried = holder.map_or(DVec3::ZERO, |holder| {
                        placed[transfer.links[holder].node].position() - pose[holder].position
                    });
                    local.move_to(parent, pose[index].position + carried);
                    keys[node].translations.push(local.translation.to_f32());
                }
            }
            placed[node] = parent.child(&local);
        }
    }

    let size = skeleton.size();
    let of_node = |(node, mut keys): (usize, Keys)| {
        let parent = skeleton.parents[node].map_or(&origin, |parent| &character.placed[parent]);
        let noise = NOISE * size / parent.unit();
        keys.settle(&character.reference[node], &skeleton.rest[node], noise);
        let scale_noise = NOISE * skeleton.rest[node].scale.length();
        Some(NodeTracks {
            translation: Track::new(keys.translations, times, noise)?,
            rotation: Track::new(keys.rotations, times, NOISE)?,
            scale: Track::new(keys.scales, times, scale_noise)?,
        })
    };
    keys.into_iter().enumerate().map(of_node).collect()
}

fn travelled(transfer: &Transfer, [x, y, z, yaw]: [f32; 4]) -> Travel {
    Travel {
        offset: transfer.source.facing.conjugate() * DVec3::from([x, y, z]) * transfer.scale,
        turn: DQuat::from_axis_angle(DVec3::Y, yaw.into()),
    }
}

/// A squashed body has legs of other lengths than planting takes them to have.
fn has_scaled_legs(transfer: &Transfer, locals: &[Local]) -> bool {
    let skeleton = &transfer.source.skeleton;
    let knees = transfer.legs.iter().flat_map(|legs| legs[1].sides).map(|leg| leg.lower);
    knees.flat_map(|knee| [knee].into_iter().chain(skeleton.ancestors(knee))).any(|node| {
        let rest = skeleton.rest[node].scale;
        locals[node].scale.distance(rest) > 0.02 * rest.length()
    })
}

/// How a link grows as its partner does.
struct Scaling {
    partner: usize,
    rest: DVec3,
    /// The link's axes, as its partner sees them.
    axes: DMat3,
}

/// For each link. Where several follow one node, only the first takes its scale.
fn scalings(transfer: &Transfer) -> Vec<Option<Scaling>> {
    let rest = &transfer.source.skeleton.rest;
    let mut is_taken = vec![false; rest.len()];
    let scaling = |link: usize| {
        let (partner, axes) = transfer.partner(link)?;
        let is_first = !std::mem::replace(&mut is_taken[partner], true);
        is_first.then(|| Scaling {
            partner,
            rest: rest[partner].scale,
            axes: DMat3::from_quat(axes),
        })
    };
    (0..transfer.links.len()).map(scaling).collect()
}

impl Scaling {
    fn factors(&self, locals: &[Local]) -> DVec3 {
        let growth = |now: f64, rest: f64| if rest == 0.0 { 0.0 } else { now / rest - 1.0 };
        let growth = locals[self.partner].scale.zip_with(self.rest, growth);
        let along = |axis: DVec3| 1.0 + axis.zip_with(axis, |a, b| a * b).dot(growth);
        let [x, y, z] = self.axes.0;
        DVec3::new(along(x), along(y), along(z))
    }
}

/// The values of one node's tracks.
#[derive(Clone, Default)]
struct Keys {
    translations: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
    scales: Vec<[f32; 3]>,
}

impl Keys {
    /// Of a rotation's two signs, it takes the one that is nearer to the last key.
    fn push_rotation(&mut self, rotation: DQuat) {
        let last = self.rotations.last().map_or(rotation, |&last| last.into());
        self.rotations.push(rotation.on_side_of(last).to_f32());
    }

    /// Holds a node that has no keys in its reference pose, and drops scales that change nothing.
    fn settle(&mut self, reference: &Local, rest: &Local, noise: f64) {
        let is_turned = 1.0 - reference.rotation.dot(rest.rotation).abs() > 1e-8;
        if self.rotations.is_empty() && is_turned {
            self.push_rotation(reference.rotation);
        }
        if self.translations.is_empty()
            && reference.translation.distance(rest.translation) > 10.0 * noise
        {
            self.translations.push(reference.translation.to_f32());
        }
        let slight = SCALE_NOISE * rest.scale.length();
        if self.scales.iter().all(|&scale| rest.scale.distance(scale.into()) <= slight) {
            self.scales.clear();
        }
    }
}
