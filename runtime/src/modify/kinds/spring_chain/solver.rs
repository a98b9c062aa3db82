//! Moves spring chains, with one in each lane.
//!
//! Each joint is a particle, moved by Verlet's method and then put back at its bone's length from the
//! joint above. A substep sees the pose as it was at that moment, between the last run's and this
//! one's. What is shown lies between the last two substeps. So the swing does not depend on the frame rate.

use arrayvec::ArrayVec;

use super::chain::{Bone, Chain};
use super::collide::{self, Capsule};
use super::state::SpringState;
use crate::blob::schema::Springs;
use crate::math::affine::{self, Affine};
use crate::math::{Quad, Real, Transform, Vec3, quat, vec3};
use crate::modify::kernel::{Each, Place, gather, gather_vector};
use crate::modify::lane_pose::LanePose;
use crate::simd::{Lanes, MOST_LANES};
use crate::time::Time;

const MOST_BONES: usize = Springs::MOST_BONES;
const MOST_COLLIDERS: usize = Springs::MOST_COLLIDERS;
/// The chain moves in steps of this length, however the game steps.
pub(super) const SUBSTEP: Time = Time::hz(120);
const SECONDS: f32 = 1.0 / 120.0;

/// One character's chain, with its settings as [`SpringChain`](crate::SpringChain) has them.
pub(super) struct Swing<'a> {
    pub weight: f32,
    pub stiffness: f32,
    pub drag: f32,
    pub gravity: Vec3,
    pub state: &'a mut SpringState,
    pub chain: &'a Chain,
}

/// Points are from the entity's origin, in the world's axes.
#[derive(Clone, Copy)]
struct Joint<R> {
    position: [R; 3],
    /// Its position a substep before.
    previous: [R; 3],
    /// Where the pose had it at the last run, and has it now.
    posed: [[R; 3]; 2],
}

impl<R: Real> Joint<R> {
    #[inline(always)]
    fn advance(&mut self, next: [R; 3], is_due: R) {
        self.previous = vec3::select(is_due, self.position, self.previous);
        self.position = vec3::select(is_due, next, self.position);
    }
}

struct Solver<R> {
    joints: ArrayVec<Joint<R>, { MOST_BONES + 1 }>,
    /// As they were at the last run, and are now.
    colliders: [ArrayVec<Capsule<R>, MOST_COLLIDERS>; 2],
    /// The matrix of the chain's centre.
    centre: Option<Affine<R>>,
    /// That of the entity, which a bone's radius takes.
    scale: R,
}

/// Moves `chains`, which batch with each other, and turns the nodes of their poses.
#[inline(always)]
pub(super) fn apply<L: Lanes>(
    chains: &mut [Swing],
    places: &Each<Transform>,
    pose: &mut LanePose<L>,
) {
    let lanes = pose.lanes;
    let mut each = [&chains[0]; MOST_LANES];
    each.iter_mut().zip(&*chains).for_each(|(own, chain)| *own = chain);
    let chain = each[0].chain;
    let place = Place::of(lanes, places);
    let above = pose.descend(place.axes, &chain.path[..chain.bones[0].at]);
    let scale = vec3::length(affine::column(&place.axes, 0));
    let mut solver =
        Solver { joints: ArrayVec::new(), colliders: Default::default(), centre: None, scale };
    solver.load(pose, &each, &place, above);

    // In substeps: how far the last run was past one, and how far this run is.
    let mut times = [[0.0; 4]; MOST_LANES];
    for (times, chain) in
        times.iter_mut().zip(each).take(L::COUNT).filter(|(_, chain)| chain.state.is_swinging)
    {
        let [start, end, whole] =
            [chain.state.phase, chain.state.phase + chain.state.waited, SUBSTEP].map(Time::ticks);
        let substeps = |ticks: i64| ticks as f32 / whole as f32;
        *times =
            [substeps(start), substeps(end - start), (end / whole) as f32, substeps(end % whole)];
    }
    let [start, length, count, past_last] = lanes.gather(
        #[inline(always)]
        |lane| times[lane],
    );
    let forces = Forces::of(lanes, &each);
    let mut done = 0.0;
    while (count - done).any_positive() {
        solver.substep(chain, &forces, (-start + (done + 1.0)) / length, count - done);
        done += 1.0;
    }
    solver.turn_nodes(pose, chain, above, past_last, lanes.each(|lane| each[lane].weight.min(1.0)));
    solver.store(lanes, chains, places);
}

/// What acts on a chain over one substep.
struct Forces<R> {
    /// The share of the way back to its pose that a joint is pulled, and of its speed that it loses.
    pull: R,
    drag: R,
    fall: [R; 3],
}

impl<R: Real> Forces<R> {
    #[inline(always)]
    fn of<L: Lanes<Value = R>>(lanes: L, each: &Each<Swing>) -> Self {
        let (gravity, stiffness) =
            gather_vector(lanes, each, |chain| (chain.gravity, chain.stiffness));
        Self {
            pull: stiffness * (SECONDS * SECONDS),
            drag: lanes.each(|lane| each[lane].drag.max(0.0)) * SECONDS,
            fall: vec3::scale(gravity, lanes.splat(SECONDS * SECONDS)),
        }
    }

    /// Where the end of `bone` would go if nothing held it, as it is drawn along `way`.
    #[inline(always)]
    fn free(&self, bone: &Bone, joint: &Joint<R>, way: [R; 3]) -> [R; 3] {
        // Any more would overshoot further with each substep.
        let pull = (self.pull * bone.stiffness).within(0.0, 1.0);
        let keep = (self.drag * bone.drag + 1.0).recip();
        let coasted =
            vec3::add_scaled(joint.position, vec3::sub(joint.position, joint.previous), keep);
        let [x, y, z] = vec3::scale(bone.gravity, SECONDS * SECONDS);
        let fall = [self.fall[0] + x, self.fall[1] + y, self.fall[2] + z];
        vec3::add_scaled(vec3::add(coasted, fall), way, pull)
    }
}

impl<R: Real> Solver<R> {
    #[inline(always)]
    fn load<L: Lanes<Value = R>>(
        &mut self,
        pose: &LanePose<L>,
        each: &Each<Swing>,
        place: &Place<R>,
        mut matrix: Affine<R>,
    ) {
        let (lanes, chain) = (pose.lanes, each[0].chain);
        let (origin, is_swinging) =
            gather_vector(lanes, each, |own| (own.state.origin, own.state.is_swinging.into()));
        let shift = place.relative(origin);
        let mut last_run = LastRun { lanes, each, is_swinging, shift, carry: None };
        if let Some(path) = &chain.centre {
            let centre = pose.descend(place.axes, path);
            last_run.follow_centre(&centre, chain.colliders.len());
            self.centre = Some(centre);
        }
        let mut reached = chain.bones[0].at;
        for index in 0..=chain.bones.len() {
            let now = match chain.bones.get(index) {
                Some(bone) => {
                    matrix = pose.descend(matrix, &chain.path[reached..=bone.at]);
                    reached = bone.at + 1;
                    affine::translation(&matrix)
                }
                None => affine::point(&matrix, lanes.splat_vector(chain.tip)),
            };
            self.joints.push(Joint {
                position: last_run.point(now, |own| own.state.joints[index][0]),
                previous: last_run.point(now, |own| own.state.joints[index][1]),
                posed: [last_run.point(now, |own| own.state.joints[index][2]), now],
            });
        }
        let mut path: &[u32] = &[];
        for (index, collider) in chain.colliders.iter().enumerate() {
            // An avatar has several on one node.
            if collider.path.last() != path.last() {
                path = &collider.path;
                matrix = pose.descend(place.axes, path);
            }
            let radius = vec3::length(affine::column(&matrix, 0)) * collider.radius;
            let (a, b) = (
                affine::point(&matrix, lanes.splat_vector(collider.ends[0])),
                affine::point(&matrix, lanes.splat_vector(collider.ends[1])),
            );
            let before = [
                last_run.point(a, |own| own.state.colliders[index][0]),
                last_run.point(b, |own| own.state.colliders[index][1]),
            ];
            self.colliders[0].push(Capsule { ends: before, radius });
            self.colliders[1].push(Capsule { ends: [a, b], radius });
        }
    }

    /// Takes a substep at `share` of the way from the last run to this one, in the lanes where `is_due`.
    #[inline(always)]
    fn substep(&mut self, chain: &Chain, forces: &Forces<R>, share: R, is_due: R) {
        let mut colliders = ArrayVec::<_, MOST_COLLIDERS>::new();
        for (Capsule { ends: from, .. }, &Capsule { ends: to, radius }) in
            self.colliders[0].iter().zip(&self.colliders[1])
        {
            colliders.push(Capsule {
                ends: [vec3::lerp(from[0], to[0], share), vec3::lerp(from[1], to[1], share)],
                radius,
            });
        }
        let (top, below) = self.joints.split_at_mut(1);
        // Where the joint above is, and where the pose has it.
        let mut posed_parent = vec3::lerp(top[0].posed[0], top[0].posed[1], share);
        let mut parent = posed_parent;
        top[0].advance(parent, is_due);
        // How far the bones above have swung.
        let mut bend = None;
        for (joint, bone) in below.iter_mut().zip(&chain.bones) {
            let posed = vec3::lerp(joint.posed[0], joint.posed[1], share);
            let mut at_rest = vec3::sub(posed, posed_parent);
            if let Some(bend) = bend {
                at_rest = quat::rotate(bend, at_rest);
            }
            let way = match chain.bends_with_parents {
                true => at_rest,
                false => vec3::sub(vec3::add(parent, at_rest), joint.position),
            };
            let free = forces.free(bone, joint, way);
            let thickness = self.scale * bone.radius;
            let swung = collide::Bone { joint: parent, length: vec3::length(at_rest), thickness }
                .swing(vec3::sub(free, parent), &colliders);
            if chain.bends_with_parents {
                let own = quat::unit(quat::towards(at_rest, swung));
                bend = Some(match bend {
                    Some(above) => quat::mul(own, above),
                    None => own,
                });
            }
            parent = vec3::add(parent, swung);
            posed_parent = posed;
            joint.advance(parent, is_due);
        }
    }

    /// Points each bone as it was at `share` of the way from the substep before the last to the last.
    #[inline(always)]
    fn turn_nodes<L: Lanes<Value = R>>(
        &self,
        pose: &mut LanePose<L>,
        chain: &Chain,
        mut parent: Affine<R>,
        share: R,
        weight: R,
    ) {
        for (index, pair) in self.joints.windows(2).enumerate() {
            let Bone { at, radius, .. } = chain.bones[index];
            let node = chain.path[at] as usize;
            let posed = vec3::sub(pair[1].posed[1], pair[0].posed[1]);
            let simulated = vec3::lerp(
                vec3::sub(pair[1].previous, pair[0].previous),
                vec3::sub(pair[1].position, pair[0].position),
                share,
            );
            let mut wanted = vec3::lerp(posed, simulated, weight);
            if !self.colliders[1].is_empty() {
                let joint = affine::point(&parent, pose.translation(node));
                let thickness = self.scale * radius;
                wanted = collide::Bone { joint, length: vec3::length(posed), thickness }
                    .swing(wanted, &self.colliders[1]);
            }

            // In the parent's space, the turn is right under any mirror above.
            let wanted = affine::vector(&affine::inverse(&parent), wanted);
            let next = chain.bones.get(index + 1).map(|next| next.at);
            let mut end = match next {
                Some(next) => pose.translation(chain.path[next] as usize),
                None => pose.lanes.splat_vector(chain.tip),
            };
            let nodes = &chain.path[at..next.unwrap_or(at + 1)];
            for &between in nodes[1..].iter().rev() {
                end = affine::point(&pose.local_matrix(between as usize), end);
            }
            let bone = affine::vector(&pose.local_matrix(node), end);
            pose.set_rotation(node, quat::mul(quat::towards(bone, wanted), pose.rotation(node)));
            if next.is_some() {
                parent = pose.descend(parent, nodes);
            }
        }
    }

    #[inline(always)]
    fn store<L: Lanes<Value = R>>(&self, lanes: L, chains: &mut [Swing], places: &Each<Transform>) {
        let mut sum = lanes.splat(0.0);
        for (index, joint) in self.joints.iter().enumerate() {
            for (which, point) in
                [joint.position, joint.previous, joint.posed[1]].into_iter().enumerate()
            {
                put(lanes, point, chains, |state| &mut state.joints[index][which]);
                sum = sum + vec3::dot(point, point);
            }
        }
        for (index, collider) in self.colliders[1].iter().enumerate() {
            for (which, point) in collider.ends.into_iter().enumerate() {
                put(lanes, point, chains, |state| &mut state.colliders[index][which]);
            }
        }
        if let Some(centre) = &self.centre {
            let first = 2 * self.colliders[1].len();
            for index in 0..4 {
                put(lanes, affine::column(centre, (index + 3) % 4), chains, |state| {
                    &mut state.colliders.as_flattened_mut()[first + index]
                });
            }
        }
        let mut sums = lanes.store(sum);
        for ((chain, place), sum) in chains.iter_mut().zip(places).zip(L::numbers(&mut sums)) {
            let state = &mut chain.state;
            let phase = (state.phase + std::mem::take(&mut state.waited)).ticks() % SUBSTEP.ticks();
            state.phase = Time::from_ticks(if state.is_swinging { phase } else { 0 });
            state.origin = place.translation;
            // A NaN would stay for good, so the chain starts again instead.
            state.is_swinging = sum.is_finite();
        }
    }
}

/// Reads the points that each lane's chain kept.
struct LastRun<'a, L: Lanes> {
    lanes: L,
    each: &'a Each<'a, Swing<'a>>,
    is_swinging: L::Value,
    /// Where the entity was then, from where it is now.
    shift: [L::Value; 3],
    /// What the chain's centre has done since, which then takes the place of that.
    carry: Option<Affine<L::Value>>,
}

impl<L: Lanes> LastRun<'_, L> {
    /// A chain that starts again has the point where it is `now`.
    #[inline(always)]
    fn point(&self, now: [L::Value; 3], kept: impl Fn(&Swing) -> Quad) -> [L::Value; 3] {
        let kept = vec3::xyz(gather(self.lanes, self.each, kept));
        let kept = match &self.carry {
            Some(carry) => affine::point(carry, kept),
            None => vec3::add(kept, self.shift),
        };
        vec3::select(self.is_swinging, kept, now)
    }

    /// Has the points go along with the chain's `centre`, which was kept after so many `colliders`.
    #[inline(always)]
    fn follow_centre(&mut self, centre: &Affine<L::Value>, colliders: usize) {
        let mut last = *centre;
        for index in 0..4 {
            let kept = gather(self.lanes, self.each, |own| {
                own.state.colliders.as_flattened()[2 * colliders + index]
            });
            for (row, number) in last.iter_mut().zip(kept) {
                row[(index + 3) % 4] = number;
            }
        }
        self.carry = Some(affine::mul(centre, &affine::inverse(&last)));
    }
}

#[inline(always)]
fn put<L: Lanes>(
    lanes: L,
    point: [L::Value; 3],
    chains: &mut [Swing],
    place: impl Fn(&mut SpringState) -> &mut Quad,
) {
    lanes.scatter(
        vec3::padded(point),
        #[inline(always)]
        |lane, quad| {
            if let Some(chain) = chains.get_mut(lane) {
                *place(chain.state) = quad;
            }
        },
    );
}
