//! Which of the characters that ask for the GPU can do without a pose on the CPU.

use animbake_gpu::Crowd;
use bevy::ecs::entity::EntityHashMap;
use bevy::pbr::skins_use_uniform_buffers;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;

use crate::control::components::{Player, Pose};
use crate::scene::bound::{Bound, JointEntities};
use crate::scene::bound_node::BoundNode;
use crate::scene::culling::AlwaysPosed;
use crate::scene::offloaded::{Offloaded, PoseSource};
use crate::scene::sight::Need;
use crate::step::interpolation::FixedSteps;

/// Poses a character in compute shaders. Add it or remove it in any frame.
///
/// Its [`Pose`] is then [empty](animbake::Pose::is_empty). Attachments, ray casts, morph weights and all that
/// does not read a pose go on as before. One whose entities need its pose in each frame stays on the CPU, and the
/// log says why.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_animbake::prelude::*;
/// fn spawn_extra(mut commands: Commands, assets: Res<AssetServer>) {
///     let animated = Animated::new(assets.load("fox.glb")).playing("Walk");
///     commands.spawn((WorldAssetRoot(assets.load("fox.glb#Scene0")), animated, OnGpu));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_animbake"]
pub struct OnGpu;

type IsConcerned = Or<(With<OnGpu>, With<Offloaded>)>;

#[derive(bevy::ecs::query::QueryData)]
pub(super) struct Character {
    entity: Entity,
    player: Option<&'static Player>,
    has_pose: Has<Pose>,
    asks: Has<OnGpu>,
    is_offloaded: Has<Offloaded>,
    is_always_posed: Has<AlwaysPosed>,
    has_joints: Has<JointEntities>,
}

pub(super) fn has_work(characters: Query<(), IsConcerned>) -> bool {
    !characters.is_empty()
}

/// Why no character can go to the GPU, if none can.
#[derive(bevy::ecs::system::SystemParam)]
pub(super) struct Renderer<'w> {
    device: Option<Res<'w, RenderDevice>>,
    fixed_steps: Option<Res<'w, FixedSteps>>,
}

impl Renderer<'_> {
    fn obstacle(&self) -> Option<&'static str> {
        let Some(device) = &self.device else { return Some("the app has no renderer") };
        Crowd::unsupported(device.wgpu_device())
            .or(skins_use_uniform_buffers(&device.limits())
                .then_some("Bevy keeps skins in uniform buffers here"))
            .or(self.fixed_steps.as_ref().map(|_| "on fixed time it is drawn between two poses"))
    }
}

pub(super) fn choose(
    mut commands: Commands,
    renderer: Renderer,
    characters: Query<Character, IsConcerned>,
    scenes: Query<&Bound>,
    nodes: Query<&BoundNode>,
    mut needs: Local<EntityHashMap<&'static str>>,
    mut told: Local<Vec<&'static str>>,
) {
    needs.clear();
    let moving = nodes.iter().filter(|node| node.needs_pose()).map(BoundNode::character);
    needs.extend(moving.map(|character| (character, "entities of its scene follow its nodes")));
    needs.extend(scenes.iter().filter_map(|bound| Some((bound.character, need_of(bound)?))));
    let for_all = renderer.obstacle();

    for character in &characters {
        let player = character.player.filter(|_| character.asks && character.has_pose);
        let obstacle = for_all
            .or(character.has_joints.then_some("it has `JointEntities`"))
            .or(character.is_always_posed.then_some("it is `AlwaysPosed`"))
            .or_else(|| needs.get(&character.entity).copied());
        if let Some(why) = obstacle.filter(|why| player.is_some() && !told.contains(why)) {
            warn!("{} has `OnGpu`, but is posed on the CPU: {why}", character.entity);
            told.push(why);
        }
        let mut entity = commands.entity(character.entity);
        match (player.filter(|_| obstacle.is_none()), character.is_offloaded) {
            (Some(player), false) => {
                _ = entity.try_insert((Offloaded(animbake::OnGpu), PoseSource::new(player)))
            }
            (None, true) => _ = entity.try_remove::<(Offloaded, PoseSource)>(),
            _ => {}
        }
    }
}

fn need_of(bound: &Bound) -> Option<&'static str> {
    if !bound.rigid.is_empty() {
        return Some("its scene has meshes that are not skinned");
    }
    (bound.least_need > Need::NoPose)
        .then_some("its scene has lights, cameras, hitboxes or parts that its clips hide")
}
