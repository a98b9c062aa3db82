//! Points IK goals and chains at entities.

use std::borrow::Cow;

use animbake::{Error, IkChain, IkGoal};
use bevy::ecs::entity::MapEntities;
use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::control::animated::Animated;
use crate::control::components::Pose;
use crate::control::places::{Places, Target};
use crate::control::steering::StepSpan;
use crate::report::{Reporter, name_of};

/// Gives a character's IK goals, look-ats and chains their targets, by the modifiers' names.
///
/// It sets each one's target and weight in every step, from where things are in that step. It eases the
/// weight in, and out again when the target is released or despawned.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn reach(commands: &mut Commands, hero: Entity, lever: Entity, elbow: Entity) {
///     let targets = IkTargets::new().with("gaze", lever).with("arm", IkTarget::new(lever).pole(elbow));
///     commands.entity(hero).insert(targets);
/// }
/// ```
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bevy_animbake"]
pub struct IkTargets(#[entities] Vec<Entry>);

/// What one modifier follows, and how. Calls take an `Entity` or a `Vec3` in its place.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
#[must_use]
pub struct IkTarget {
    /// With `None` the modifier lets go.
    pub target: Option<Target>,
    /// What two bones bend towards. One that is despawned keeps its last place beside the character.
    pub pole: Option<Target>,
    /// The weight to ease to. It starts at 1.
    pub weight: f32,
    /// The seconds that it takes to take hold, to let go, or to pass to another entity. It starts at 0.2.
    pub fade: f32,
    /// Whether the end of two bones takes the target's rotation. It does not at first.
    pub takes_rotation: bool,
}

#[derive(Clone, Debug, Reflect)]
struct Entry {
    modifier: Cow<'static, str>,
    wanted: IkTarget,
    #[reflect(ignore)]
    memory: Memory,
}

#[derive(Clone, Copy, Debug, Default)]
struct Memory {
    /// What the last step followed.
    last: Option<IkTarget>,
    /// Where an earlier target was left, and the share of the way from there that is still to go.
    left_at: Vec3,
    way_left: f32,
    /// In model space.
    pole: Option<Vec3>,
}

impl IkTargets {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has the modifier of that name follow `target`.
    #[must_use]
    pub fn with(
        mut self,
        modifier: impl Into<Cow<'static, str>>,
        target: impl Into<IkTarget>,
    ) -> Self {
        self.set(modifier, target);
        self
    }

    /// The same, in place. This may be called in every frame.
    pub fn set(&mut self, modifier: impl Into<Cow<'static, str>>, target: impl Into<IkTarget>) {
        let modifier = modifier.into();
        match self.get_mut(&modifier) {
            Some(own) => *own = target.into(),
            None => self.0.push(Entry { modifier, wanted: target.into(), memory: default() }),
        }
    }

    /// Has the modifier let go, and stay at a weight of 0.
    pub fn release(&mut self, modifier: &str) {
        self.get_mut(modifier).into_iter().for_each(|own| own.target = None);
    }

    /// Leaves the modifier as it is, for you to set.
    pub fn remove(&mut self, modifier: &str) {
        self.0.retain(|own| own.modifier != modifier);
    }

    /// What the modifier follows.
    pub fn get(&self, modifier: &str) -> Option<&IkTarget> {
        self.0.iter().find(|own| own.modifier == modifier).map(|own| &own.wanted)
    }

    /// The same, to change.
    pub fn get_mut(&mut self, modifier: &str) -> Option<&mut IkTarget> {
        self.0.iter_mut().find(|own| own.modifier == modifier).map(|own| &mut own.wanted)
    }
}

impl IkTarget {
    /// Follows an entity, or a point of the world.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: Some(target.into()),
            pole: None,
            weight: 1.0,
            fade: 0.2,
            takes_rotation: false,
        }
    }

    /// Sets the pole.
    pub fn pole(self, pole: impl Into<Target>) -> Self {
        Self { pole: Some(pole.into()), ..self }
    }

    /// Sets the weight.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Sets the fade.
    pub fn fade(self, duration: animbake::Time) -> Self {
        Self { fade: duration.as_secs() as f32, ..self }
    }

    /// Has the end take the target's rotation.
    pub fn with_rotation(self) -> Self {
        Self { takes_rotation: true, ..self }
    }
}

impl From<Entity> for IkTarget {
    fn from(entity: Entity) -> Self {
        Self::new(entity)
    }
}

impl From<Vec3> for IkTarget {
    fn from(point: Vec3) -> Self {
        Self::new(point)
    }
}

impl MapEntities for Entry {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.wanted.target.map_entities(mapper);
        self.wanted.pole.map_entities(mapper);
    }
}

pub(super) fn follow_targets(
    mut characters: Query<(Entity, &mut IkTargets, Option<&Animated>), With<Pose>>,
    mut places: Places,
    unplaced: Query<(), Without<Transform>>,
    span: StepSpan,
    reporter: Res<Reporter>,
) {
    for (character, mut targets, animated) in &mut characters {
        // The game's step poses those of real time too, though no time passes for them.
        let Some(seconds) = span.seconds(character).or((!span.is_real()).then_some(0.0)) else {
            continue;
        };
        for entry in &mut targets.bypass_change_detection().0 {
            let IkTarget { target, pole, .. } = entry.wanted;
            let is_unplaced =
                |own| matches!(own, Some(Target::Entity(own)) if unplaced.contains(own));
            let mut outcome = entry.follow(character, &mut places, seconds);
            if is_unplaced(target) || is_unplaced(pole) {
                let why = format!("an entity that {:?} follows has no `Transform`", entry.modifier);
                outcome = Err(Error::Invalid(why));
            }
            if let Err(error) = outcome {
                let blob = animated.map_or("a pose".into(), |animated| name_of(animated.blob()));
                reporter.error(format_args!("{blob}: `IkTargets`: {error}"));
            }
        }
    }
}

impl Entry {
    fn follow(
        &mut self,
        character: Entity,
        places: &mut Places,
        seconds: f32,
    ) -> Result<(), Error> {
        let Self { modifier, wanted, memory } = self;
        let name: &str = modifier;
        let none = animbake::Modifiers::new();
        let modifiers = places.modifiers.get(character).map_or(&none, |own| &own.0);
        let goal = modifiers.get::<IkGoal>(name);
        if goal.is_none() && modifiers.get::<IkChain>(name).is_none() {
            return modifiers.handle::<IkGoal>(name).map(drop);
        }
        let has_two_bones = goal.is_some_and(|goal| goal.middle().is_some());
        let node = goal.and_then(IkGoal::space);

        // Both lead into the modifier's own space.
        let model = places.model(character).compute_affine();
        let node = node.and_then(|node| places.node(character, node));
        let from_parent = node.map_or(Affine3A::IDENTITY, |node| (model * node).inverse());
        let from_world = from_parent * places.space_of(character).inverse();
        let from_model = from_parent * model;
        let mut find = |target| Some(from_world * places.of_target(target?)?);
        let place = find(wanted.target).filter(|own| own.translation.is_finite());
        memory.pole = match find(wanted.pole) {
            Some(pole) => Some(from_model.inverse().transform_point3(pole.translation.into())),
            None => memory.pole.filter(|_| wanted.pole.is_some()),
        };

        let Ok(mut modifiers) = places.modifiers.get_mut(character) else { return Ok(()) };
        let share = if wanted.fade > 0.0 { seconds / wanted.fade } else { 1.0 };
        if let Some(chain) = modifiers.get_mut::<IkChain>(name) {
            memory.aim(wanted, place, share, &mut chain.target, &mut chain.weight);
        } else if let Some(goal) = modifiers.get_mut::<IkGoal>(name) {
            memory.aim(wanted, place, share, &mut goal.target, &mut goal.weight);
            if wanted.pole.is_some() || memory.last.is_some_and(|last| last.pole.is_some()) {
                goal.pole = memory.pole.map(|pole| from_model.transform_point3(pole).into());
            }
            memory.turn(wanted, place, share, &mut goal.rotation);
        }
        memory.last = Some(*wanted);
        match has_two_bones || wanted.pole.is_none() && !wanted.takes_rotation {
            true => Ok(()),
            false => Err(Error::Invalid(format!(
                "{name:?} takes no pole or rotation; those are for a goal made with `two_bone`"
            ))),
        }
    }
}

impl Memory {
    /// `share` is that of a fade which this step takes.
    fn aim(
        &mut self,
        wanted: &IkTarget,
        place: Option<Affine3A>,
        share: f32,
        target: &mut [f32; 3],
        weight: &mut f32,
    ) {
        let is_same = match (self.last.and_then(|last| last.target), wanted.target) {
            (Some(Target::Point(_)), Some(Target::Point(_))) => true,
            (last, now) => last == now,
        };
        if !is_same {
            self.left_at = Vec3::from(*target);
            self.way_left = f32::from(*weight > 0.0 && self.last.is_some());
        }
        self.way_left = (self.way_left - share).max(0.0);
        if let Some(place) = place {
            let eased = self.way_left * self.way_left * (3.0 - 2.0 * self.way_left);
            let now = Vec3::from(place.translation);
            *target = if eased > 0.0 { now.lerp(self.left_at, eased) } else { now }.into();
        }
        // A weight that is NaN counts as 0.
        let end = if place.is_some() && wanted.weight > 0.0 { wanted.weight.min(1.0) } else { 0.0 };
        let gap = end - *weight;
        *weight = if gap.abs() > share { *weight + share.copysign(gap) } else { end };
    }

    fn turn(
        &self,
        wanted: &IkTarget,
        place: Option<Affine3A>,
        share: f32,
        rotation: &mut Option<[f32; 4]>,
    ) {
        if !wanted.takes_rotation {
            rotation.take_if(|_| self.last.is_some_and(|last| last.takes_rotation));
        } else if let Some(place) = place {
            let (_, now, _) = place.to_scale_rotation_translation();
            let now = now.normalize();
            let last = rotation.map(Quat::from_array).filter(|_| self.way_left > 0.0);
            let eased = last.map_or(now, |last| last.slerp(now, share / (self.way_left + share)));
            *rotation = Some(eased.into());
        }
    }
}
