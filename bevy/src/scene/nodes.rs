//! The glTF nodes of a spawned scene.

use bevy::asset::LoadContext;
use bevy::ecs::entity::EntityHashSet;
use bevy::gltf::extensions::{
    ErasedGltfExtensionHandler, GltfExtensionHandler, GltfExtensionHandlers,
};
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;

/// Bevy's loader puts it on each node's entity. Names alone would not do: they may be missing or shared.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone, no_auto_register)]
struct SourceNode {
    index: usize,
    rest: Transform,
    /// Its mesh, unless the node has morph weights of its own.
    weights_of: Option<usize>,
}

#[derive(Clone)]
struct MarkNodes;

impl GltfExtensionHandler for MarkNodes {
    fn dyn_clone(&self) -> Box<dyn ErasedGltfExtensionHandler> {
        Box::new(Self)
    }

    fn on_gltf_node(
        &mut self,
        _: &mut LoadContext,
        node: &gltf::Node,
        entity: &mut EntityWorldMut,
    ) {
        let rest = entity.get::<Transform>().copied().unwrap_or_default();
        let weights_of = node.mesh().filter(|_| node.weights().is_none()).map(|mesh| mesh.index());
        entity.insert(SourceNode { index: node.index(), rest, weights_of });
    }
}

pub(super) fn plugin(app: &mut App) {
    app.register_type::<SourceNode>();
    let handlers = app.world_mut().get_resource_or_init::<GltfExtensionHandlers>();
    let mut handlers = handlers.0.try_write().expect("no glTF loads while plugins are built");
    handlers.push(Box::new(MarkNodes));
}

/// One spawned copy of a scene. Its lists have an entry for each node, parents first.
pub(super) struct Instance {
    pub root: Entity,
    pub entities: Vec<Entity>,
    /// Each node's index in the glTF, and its parent's in these lists.
    pub shape: Vec<(usize, Option<usize>)>,
}

/// What the copies of a scene have in common.
pub(super) struct SceneNode {
    /// Its index in the glTF.
    pub source: usize,
    pub name: String,
    /// An earlier node of the list.
    pub parent: Option<usize>,
    pub rest: Transform,
    pub is_joint: bool,
    pub has_mesh: bool,
}

impl Instance {
    pub fn read(world: &World, root: Entity) -> Self {
        let mut instance = Self { root, entities: Vec::new(), shape: Vec::new() };
        instance.add_children(world, root, None);
        let mut next = 0;
        while let Some(&entity) = instance.entities.get(next) {
            instance.add_children(world, entity, Some(next));
            next += 1;
        }
        instance
    }

    fn add_children(&mut self, world: &World, of: Entity, parent: Option<usize>) {
        for &entity in world.get::<Children>(of).into_iter().flatten() {
            if let Some(source) = world.get::<SourceNode>(entity) {
                self.entities.push(entity);
                self.shape.push((source.index, parent));
            }
        }
    }

    pub fn nodes(&self, world: &World) -> Vec<SceneNode> {
        let all_parts = self.entities.iter().flat_map(|&node| parts(world, node));
        let skins = all_parts.filter_map(|part| world.get::<SkinnedMesh>(part));
        let joints: EntityHashSet = skins.flat_map(|skin| &skin.joints).copied().collect();
        let node = |(&entity, &(source, parent))| SceneNode {
            source,
            name: world.get::<Name>(entity).map(Name::to_string).unwrap_or_default(),
            parent,
            rest: world.get::<SourceNode>(entity).map(|own| own.rest).unwrap_or_default(),
            is_joint: joints.contains(&entity),
            has_mesh: parts(world, entity).any(|part| world.get::<Mesh3d>(part).is_some()),
        };
        self.entities.iter().zip(&self.shape).map(node).collect()
    }
}

/// A node's children that are not nodes: primitives, lights, and whatever the game has put there.
pub(super) fn parts(world: &World, node: Entity) -> impl Iterator<Item = Entity> {
    let children = world.get::<Children>(node).into_iter().flatten().copied();
    children.filter(|&child| !is_node(world, child))
}

/// The index of the glTF mesh whose morph weights a node takes.
pub(super) fn weights_of(world: &World, node: Entity) -> Option<usize> {
    world.get::<SourceNode>(node)?.weights_of
}

pub(super) fn is_node(world: &World, entity: Entity) -> bool {
    world.get::<SourceNode>(entity).is_some()
}
