//! Moves spring chains, with one in each lane.
//!
//! Each joint is a particle, moved by Verlet's method and then put back at its bone's length from the
//! joint above. A substep sees the pose as it was at that moment, between the last run's and this
//! one's. What is shown lies between the last two substeps. So the swing does not depend on the frame rate.

use arrayvec::ArrayVec;

use crate::math::affine::{self, Affine};
use crate::math::{Quad, Real, Transform, Vec3, quat, vec3};
use crate::modify::kernel::{Each, Place, gather_vector};
use crate::modify::lane_pose::LanePose;
use crate::simd::{Lanes, MOST_LANES};
use crate::time::Time;

pub(super) const MOST_NODES: usize = 32;
pub(super) const MOST_COLLIDERS: usize = 16;
/// The chain moves in steps of this length, however the game steps.
pub(super) const SUBSTEP: Time = Time::hz(120);
/// How often a joint is pushed out of its colliders, since that may push it into another.
const MOST_PUSHES: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Chain {
    /// From a root down to the last node, and where in that the first one is.
    pub path: Vec<u32>,
    pub top_at: usize,
    /// The end of the last node's bone, in its own space.
    pub tip: Vec3,
    pub colliders: Vec<Collider>,
}

/// A capsule in the space of the last node of `path`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Collider {
    pub path: Vec<u32>,
    pub ends: [Vec3; 2],
    pub radius: f32,
}

/// How a [`SpringChain`](crate::SpringChain) is swinging, to put in a save game. A snapshot has it already.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SpringState {
    /// Unless this is set, the chain starts from its pose.
    pub(super) is_swinging: bool,
    /// How long before its last run the last substep was, and how long ago that run is.
    pub(super) phase: Time,
    pub(super) waited: Time,
    /// Where the entity was at that run. The points below are from there, in the world's axes.
    pub(super) origin: Vec3,
    /// For each node and for the tip: where it was at the last substep, at the one before, and in the pose.
    pub(super) joints: Vec<[Quad; 3]>,
    /// Where the ends of each collider were.
    pub(super) colliders: Vec<[Quad; 2]>,
}

impl SpringState {
    pub(super) fn copy_from(
        &mut self,
        Self { is_swinging, phase, waited, origin, joints, colliders }: &Self,
    ) {
        (self.is_swinging, self.phase, self.waited, self.origin) =
            (*is_swinging, *phase, *waited, *origin);
        self.joints.clone_from(joints);
        self.colliders.clone_from(colliders);
    }
}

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

#[derive(Clone, Copy)]
struct Capsule<R> {
    ends: [[R; 3]; 2],
    radius: R,
}

struct Solver<R> {
    joints: ArrayVec<Joint<R>, { MOST_NODES + 1 }>,
    /// As they were at the last run, and are now.
    colliders: [ArrayVec<Capsule<R>, MOST_COLLIDERS>; 2],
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
    let above = pose.descend(place.axes, &chain.path[..chain.top_at]);
    let mut solver = Solver { joints: ArrayVec::new(), colliders: Default::default() };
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
        solver.substep(&forces, (-start + (done + 1.0)) / length, count - done);
        done += 1.0;
    }
    solver.turn_nodes(pose, chain, above, past_last, lanes.each(|lane| each[lane].weight.min(1.0)));
    solver.store(lanes, chains, places);
}

/// What acts on a joint over one substep.
struct Forces<R> {
    /// The share of the way back to its pose that it is pulled, and of its speed that it keeps.
    pull: R,
    keep: R,
    fall: [R; 3],
}

impl<R: Real> Forces<R> {
    #[inline(always)]
    fn of<L: Lanes<Value = R>>(lanes: L, each: &Each<Swing>) -> Self {
        let seconds = SUBSTEP.as_secs() as f32;
        let (gravity, stiffness) =
            gather_vector(lanes, each, |chain| (chain.gravity, chain.stiffness));
        let drag = lanes.each(|lane| each[lane].drag.max(0.0));
        Self {
            // Any more would overshoot further with each substep.
            pull: (stiffness * (seconds * seconds)).within(0.0, 1.0),
            keep: (drag * seconds + 1.0).recip(),
            fall: vec3::scale(gravity, lanes.splat(seconds * seconds)),
        }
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
        let last_run = LastRun { lanes, each, is_swinging, shift: place.relative(origin) };
        let nodes = &chain.path[chain.top_at..];
        for index in 0..=nodes.len() {
            let now = match nodes.get(index..=index) {
                Some(node) => {
                    matrix = pose.descend(matrix, node);
                    affine::translation(&matrix)
                }
                None => affine::point(&matrix, splat(lanes, chain.tip)),
            };
            self.joints.push(Joint {
                position: last_run.point(now, |own| own.state.joints[index][0]),
                previous: last_run.point(now, |own| own.state.joints[index][1]),
                posed: [last_run.point(now, |own| own.state.joints[index][2]), now],
            });
        }
        for (index, collider) in chain.colliders.iter().enumerate() {
            let matrix = pose.descend(place.axes, &collider.path);
            let radius = vec3::length(affine::column(&matrix, 0)) * collider.radius;
            let (a, b) = (
                affine::point(&matrix, splat(lanes, collider.ends[0])),
                affine::point(&matrix, splat(lanes, collider.ends[1])),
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
    fn substep(&mut self, forces: &Forces<R>, share: R, is_due: R) {
        let mut colliders = ArrayVec::<_, MOST_COLLIDERS>::new();
        for (Capsule { ends: from, .. }, &Capsule { ends: to, radius }) in
            self.colliders[0].iter().zip(&self.colliders[1])
        {
            colliders.push(Capsule {
                ends: [vec3::lerp(from[0], to[0], share), vec3::lerp(from[1], to[1], share)],
                radius,
            });
        }
        // Where the joint above is, and where the pose has it.
        let mut above: Option<[[R; 3]; 2]> = None;
        for joint in &mut self.joints {
            let posed = vec3::lerp(joint.posed[0], joint.posed[1], share);
            let mut next = posed;
            if let Some([parent, posed_parent]) = above {
                let bone = vec3::sub(posed, posed_parent);
                let to_pose = vec3::sub(vec3::add(parent, bone), joint.position);
                let coasted = vec3::add_scaled(
                    joint.position,
                    vec3::sub(joint.position, joint.previous),
                    forces.keep,
                );
                let free = vec3::add(coasted, vec3::add_scaled(forces.fall, to_pose, forces.pull));
                next = swing(parent, vec3::sub(free, parent), vec3::length(bone), &colliders);
            }
            above = Some([next, posed]);
            joint.previous = vec3::select(is_due, joint.position, joint.previous);
            joint.position = vec3::select(is_due, next, joint.position);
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
        let nodes = &chain.path[chain.top_at..];
        for (index, pair) in self.joints.windows(2).enumerate() {
            let (node, posed) =
                (nodes[index] as usize, vec3::sub(pair[1].posed[1], pair[0].posed[1]));
            let simulated = vec3::lerp(
                vec3::sub(pair[1].previous, pair[0].previous),
                vec3::sub(pair[1].position, pair[0].position),
                share,
            );
            let mut wanted = vec3::lerp(posed, simulated, weight);
            if !self.colliders[1].is_empty() {
                let joint = affine::point(&parent, pose.translation(node));
                wanted =
                    vec3::sub(swing(joint, wanted, vec3::length(posed), &self.colliders[1]), joint);
            }

            // In the parent's space, the turn is right under any mirror above.
            let wanted = affine::vector(&affine::inverse(&parent), wanted);
            let bone = match nodes.get(index + 1) {
                Some(&child) => pose.translation(child as usize),
                None => splat(pose.lanes, chain.tip),
            };
            let bone = affine::vector(&pose.local_matrix(node), bone);
            pose.set_rotation(node, quat::mul(quat::towards(bone, wanted), pose.rotation(node)));
            if index + 1 < nodes.len() {
                parent = pose.descend(parent, &nodes[index..=index]);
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
}

impl<L: Lanes> LastRun<'_, L> {
    /// A chain that starts again has the point where it is `now`.
    #[inline(always)]
    fn point(&self, now: [L::Value; 3], kept: impl Fn(&Swing) -> Quad) -> [L::Value; 3] {
        let kept = vec3::xyz(crate::modify::kernel::gather(self.lanes, self.each, kept));
        vec3::select(self.is_swinging, vec3::add(kept, self.shift), now)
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

#[inline(always)]
fn splat<L: Lanes>(lanes: L, [x, y, z]: [f32; 3]) -> [L::Value; 3] {
    [lanes.splat(x), lanes.splat(y), lanes.splat(z)]
}

/// The end of a bone from `joint` that points as near to `wanted` as the colliders let it.
#[inline(always)]
fn swing<R: Real>(joint: [R; 3], wanted: [R; 3], length: R, colliders: &[Capsule<R>]) -> [R; 3] {
    let mut end = vec3::add_scaled(joint, wanted, length / vec3::length(wanted));
    for _ in 0..MOST_PUSHES {
        let mut is_clear = true;
        for &Capsule { ends: [a, b], radius } in colliders {
            let axis = vec3::sub(b, a);
            let centre = vec3::add_scaled(
                a,
                axis,
                (vec3::dot(vec3::sub(end, a), axis) / vec3::dot(axis, axis)).within(0.0, 1.0),
            );
            let from_centre = vec3::sub(end, centre);
            let is_inside = radius * radius - vec3::dot(from_centre, from_centre);
            if !is_inside.any_positive() {
                continue;
            }
            // To the nearest point of the circle where the bone's reach meets a sphere round that centre.
            // The sphere is a little larger, so that sliding along a capsule comes to an end.
            let (to_centre, radius) = (vec3::sub(centre, joint), radius * 1.002);
            let distance = vec3::length(to_centre);
            let inwards = vec3::scale(to_centre, distance.recip());
            let cos = ((length * length + distance * distance - radius * radius)
                / (length * distance * 2.0))
                .within(-1.0, 1.0);
            let aside = vec3::side_of(
                vec3::sub(end, joint),
                inwards,
                #[inline(always)]
                || vec3::perpendicular(inwards),
            );
            let direction =
                vec3::add_scaled(vec3::scale(inwards, cos), aside, (-cos * cos + 1.0).sqrt());
            end = vec3::select(
                is_inside + direction[0] * 0.0,
                vec3::add_scaled(joint, direction, length),
                end,
            );
            is_clear = false;
        }
        if is_clear {
            break;
        }
    }
    end
}
