//! On fixed time, draws poses between the last two steps.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::{IterQueryData, QueryData};
use bevy::prelude::*;

use super::animator::Animator;
use super::events::StateEvent;
use super::moves::{self, Moves};
use crate::control::components::{Player, Pose};
use crate::convert::{bevy_transform, runtime_transform};
use crate::plugin::AnimbakeSystems::{Apply, Cull, Prepare, Step};
use crate::scene;
use crate::scene::offloaded::PoseSource;

/// A pose that changes by less than this in a second, in radians or sizes of its rig, has not been cut.
const CUT_LIMIT: f32 = 2.0;

/// It is there if the plugin steps by fixed time.
#[derive(Resource, Default)]
pub(crate) struct FixedSteps;

pub(crate) fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<Animator>().host.moved = Some(Vec::new());
    let after_step = (moves::after_step, (add_to_new_poses, note_states, remember_poses).chain());
    app.init_resource::<Moves>()
        .init_resource::<FixedSteps>()
        .add_systems(FixedFirst, moves::begin)
        .add_systems(FixedPostUpdate, (moves::before_step, note_jumps).after(Prepare).before(Step))
        .add_systems(FixedPostUpdate, after_step.after(Step).before(Apply))
        .add_systems(FixedLast, moves::end)
        .add_systems(PostUpdate, (blend_poses, moves::draw).after(Step).before(Apply))
        // `GlobalTransform` has what is drawn by now, so `Transform` can go back to the game's.
        .add_systems(PostUpdate, (moves::undo, scene::transforms::<false>()).after(Cull));
}

/// A character's last two poses, and the blend that is drawn.
#[derive(Component)]
pub(crate) struct Interpolated {
    /// Both are empty if there is nothing to blend.
    earlier: Nodes,
    later: Nodes,
    drawn: animbake::Pose,
    /// Its player's position and duration, as the last step left them.
    playhead: Option<[animbake::Time; 2]>,
    /// Whether the player has since been sought, or given another clip or state.
    has_jumped: bool,
}

#[derive(Default)]
struct Nodes {
    locals: Vec<Transform>,
    weights: Vec<f32>,
}

impl Nodes {
    fn clear(&mut self) {
        self.locals.clear();
        self.weights.clear();
    }

    fn copy(&mut self, pose: &animbake::Pose) {
        self.clear();
        for node in 0..pose.rig().node_count() {
            self.locals.push(bevy_transform(pose.local(node)));
            self.weights.extend(pose.weights(node));
        }
    }

    /// The largest change of any node or weight, with lengths as shares of the rig's `size`.
    fn distance(&self, other: &Self, size: f32) -> f32 {
        let locals = self.locals.iter().zip(&other.locals).map(|(own, other)| {
            own.rotation.angle_between(other.rotation)
                + own.translation.distance(other.translation) / size.max(f32::EPSILON)
                + own.scale.distance(other.scale)
        });
        let weights =
            self.weights.iter().zip(&other.weights).map(|(own, other)| (own - other).abs());
        locals.chain(weights).fold(0.0, f32::max)
    }
}

impl Interpolated {
    pub fn forget(&mut self) {
        self.earlier.clear();
        self.later.clear();
    }

    fn fit(&mut self, pose: &animbake::Pose) {
        if self.drawn.rig() != pose.rig() {
            self.drawn = animbake::Pose::new(&pose.rig());
            self.forget();
        }
    }

    fn stand_at(&mut self, pose: &animbake::Pose) {
        self.earlier.copy(pose);
        self.later.copy(pose);
    }

    /// Takes in a step's pose. A cut is a jump of the player that no fade hides, and that moves the pose
    /// much more than the step before did.
    fn advance(&mut self, pose: &animbake::Pose, player: Option<&Player>, seconds: f32) {
        let size = pose.rig().size();
        let before = self.has_jumped.then(|| self.earlier.distance(&self.later, size));
        std::mem::swap(&mut self.earlier, &mut self.later);
        self.later.copy(pose);
        let is_sudden = |before: f32| {
            self.earlier.distance(&self.later, size) > 2.0 * before + CUT_LIMIT * seconds
        };
        let is_cut = before.is_some_and(is_sudden) && player.is_some_and(|own| !own.is_fading());
        if is_cut || self.earlier.locals.is_empty() {
            self.earlier.copy(pose);
        }
    }

    /// What has been written since the step, by the game, a seek or a restore, is drawn as it is.
    fn draw(&mut self, pose: &animbake::Pose, share: f32) {
        let Self { earlier, later, drawn, .. } = self;
        let mut weights = earlier.weights.iter_mut().zip(&mut later.weights);
        for (node, (earlier, later)) in earlier.locals.iter_mut().zip(&mut later.locals).enumerate()
        {
            follow_edit(earlier, later, bevy_transform(pose.local(node)));
            drawn.set_local(node, runtime_transform(&blend(earlier, later, share)));
            let own = drawn.weights_mut(node).iter_mut().zip(pose.weights(node));
            for ((drawn, &now), (earlier, later)) in own.zip(weights.by_ref()) {
                follow_edit(earlier, later, now);
                *drawn = *earlier + (*later - *earlier) * share;
            }
        }
        drawn.update_matrices();
    }
}

fn follow_edit<T: Copy + PartialEq>(earlier: &mut T, later: &mut T, now: T) {
    if *later != now {
        (*earlier, *later) = (now, now);
    }
}

fn playhead(player: &Player) -> [animbake::Time; 2] {
    [player.position(), player.duration()]
}

/// A character's pose, in either sense.
#[derive(QueryData)]
pub(crate) struct Poses {
    pub stepped: &'static Pose,
    interpolated: Option<&'static Interpolated>,
    source: Option<&'static PoseSource>,
    /// Naming it takes in a disabled character, whose meshes may still be drawn.
    is_disabled: Has<Disabled>,
}

impl<'w> PosesItem<'w, '_> {
    #[inline]
    pub fn drawn(&self) -> &'w animbake::Pose {
        let blend = self.interpolated.filter(|own| !own.later.locals.is_empty());
        blend.map_or(&self.stepped.0, |own| &own.drawn)
    }

    /// Whether the GPU fills its skins in this frame.
    #[inline]
    pub fn is_drawn_by_gpu(&self) -> bool {
        self.source.is_some() && !self.is_disabled && !self.stepped.is_culled()
    }

    /// The pose that is drawn. If that is on the GPU alone, it is computed in `spare`.
    #[inline]
    pub fn whole<'a>(&self, spare: &'a mut Option<animbake::Pose>) -> &'a animbake::Pose
    where
        'w: 'a,
    {
        self.source.map_or(self.drawn(), |source| source.whole(self.stepped, spare))
    }

    /// The same for the morph weights alone of [`pose`](Self::pose).
    #[inline]
    pub fn weights<'a, const DRAWN: bool>(
        &self,
        spare: &'a mut Option<animbake::Pose>,
    ) -> &'a animbake::Pose
    where
        'w: 'a,
    {
        self.source.map_or(self.pose::<DRAWN>(), |source| source.weights(self.stepped, spare))
    }

    /// The pose that is drawn if `DRAWN`, or else that of the last step.
    #[inline]
    pub fn pose<const DRAWN: bool>(&self) -> &'w animbake::Pose {
        if DRAWN { self.drawn() } else { &self.stepped.0 }
    }

    /// The same, but `None` while the character is culled.
    #[inline]
    pub fn unless_culled<const DRAWN: bool>(&self) -> Option<&'w animbake::Pose> {
        (!self.stepped.is_culled()).then(|| self.pose::<DRAWN>())
    }
}

fn add_to_new_poses(mut commands: Commands, poses: Query<(Entity, &Pose), Without<Interpolated>>) {
    for (entity, pose) in &poses {
        commands.entity(entity).try_insert(Interpolated {
            earlier: Nodes::default(),
            later: Nodes::default(),
            drawn: animbake::Pose::new(&pose.rig()),
            playhead: None,
            has_jumped: false,
        });
    }
}

fn note_jumps(mut characters: Query<(&Player, &mut Interpolated)>) {
    for (player, mut own) in &mut characters {
        own.has_jumped = own.playhead != Some(playhead(player));
    }
}

fn note_states(mut events: MessageReader<StateEvent>, mut characters: Query<&mut Interpolated>) {
    for event in events.read() {
        characters.get_mut(event.entity).into_iter().for_each(|mut own| own.has_jumped = true);
    }
}

fn remember_poses(
    time: Res<Time<Fixed>>,
    mut characters: Query<(&Pose, Option<&Player>, &mut Interpolated)>,
) {
    let seconds = time.timestep().as_secs_f32();
    for_each(&mut characters, |(pose, player, mut own)| {
        own.fit(pose);
        own.playhead = player.map(playhead);
        match pose.is_culled() {
            true => own.forget(),
            false => own.advance(pose, player, seconds),
        }
    });
}

fn blend_poses(time: Res<Time<Fixed>>, mut characters: Query<(&Pose, &mut Interpolated)>) {
    let share = time.overstep_fraction();
    for_each(&mut characters, |(pose, mut own)| {
        own.fit(pose);
        if own.later.locals.is_empty() {
            if pose.is_culled() {
                return;
            }
            own.stand_at(pose);
        }
        own.draw(pose, share);
    });
}

/// A few characters are not worth the tasks that other threads take.
fn for_each<D: IterQueryData>(
    characters: &mut Query<D>,
    work: impl Fn(D::Item<'_, '_>) + Send + Sync + Clone,
) {
    match characters.count() < 32 {
        true => characters.iter_mut().for_each(work),
        false => characters.par_iter_mut().for_each(work),
    }
}

/// What does not differ keeps its bits, so a node at rest stays at rest.
pub(super) fn blend(from: &Transform, to: &Transform, share: f32) -> Transform {
    let is_turning = from.rotation != to.rotation;
    Transform {
        translation: from.translation + (to.translation - from.translation) * share,
        rotation: if is_turning { from.rotation.lerp(to.rotation, share) } else { to.rotation },
        scale: from.scale + (to.scale - from.scale) * share,
    }
}
