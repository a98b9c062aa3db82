//! The last stage: entities that follow a node of another entity's pose.
//!
//! The modifiers of an attached character work in the world, so they wait until it has been placed.

use super::followers::{Attachment, BoundNode, SharedPose};
use super::host::AnyHost;
use super::pass::Pass;
use super::workers::Workers;
use crate::asset::{BlockSet, Rig};
use crate::entity::Entity;
use crate::machine::Machine;
use crate::math::{Matrix, Quad, Transform};
use crate::modify::{Modifiers, Posed};
use crate::player::Player;
use crate::pose::{Pose, Stage};
use crate::sampler::{ChainSampler, Sampler};

pub(super) const DEEPEST: usize = 64;

type FindList = fn(&mut dyn AnyHost, Entity) -> Option<&mut Modifiers>;

/// What may modify an entity's pose, in order: the lock on a matched character's feet, and its own modifiers.
pub(super) const LISTS: [FindList; 2] =
    [|host, entity| host.get::<Machine>(entity)?.feet_mut(), |host, entity| host.get(entity)];

/// Both lists are kept only for their room.
#[derive(Default)]
pub(super) struct Attachments {
    /// Each attachment with its depth.
    attached: Vec<(usize, Entity, Attachment)>,
    /// Each bound node in the order of the tables, with its transform if that was found.
    bound: Vec<(BoundNode, Option<Transform>)>,
}

/// The entity whose pose `entity` shows.
pub(super) fn owner(host: &mut dyn AnyHost, entity: Entity) -> Entity {
    let has_own = host.get::<Pose>(entity).is_some();
    host.get::<SharedPose>(entity).filter(|_| !has_own).map_or(entity, |shared| shared.0)
}

/// A node's model-space matrix. A culled pose is out of date and one on the GPU is empty, so the node's
/// own chain is computed.
pub(super) fn node_matrix(
    host: &mut dyn AnyHost,
    sampler: &mut Sampler,
    entity: Entity,
    node: usize,
) -> Option<Matrix> {
    let pose = host.get::<Pose>(entity)?;
    let shown = pose.model_matrix(node)?;
    if !pose.is_culled && !pose.lacks_numbers() {
        return Some(shown);
    }
    let (rig, detail) = (&pose.rig.clone(), pose.detail.clone());
    match sample_chain(host, sampler, entity, rig.blocks_down_to(node)) {
        Some(chain) => chain.model_matrix(rig, detail.as_ref(), node),
        None => Some(shown),
    }
}

/// Computes `blocks` of an entity's pose at least, and leaves the pose as it is.
fn sample_chain<'a>(
    host: &mut dyn AnyHost,
    sampler: &'a mut Sampler,
    entity: Entity,
    blocks: BlockSet,
) -> Option<&'a mut ChainSampler> {
    let pose = host.get::<Pose>(entity)?;
    let (is_culled, stage) = (pose.is_culled, pose.stage);
    let (rig, detail) = (&pose.rig.clone(), pose.detail.clone());
    let detail = detail.as_ref();
    // A modifier may read any node.
    let has_modifiers = LISTS.iter().any(|list| list(host, entity).is_some());
    let blocks = if has_modifiers { BlockSet::ALL } else { blocks };
    let player = host.get::<Player>(entity).filter(|player| player.own_rig() == rig)?;
    let Sampler { evaluator, chain, .. } = sampler;
    chain.sample(evaluator, player, detail, blocks);
    let place = model_place(host, entity);
    for list in LISTS {
        let Some(modifiers) = list(host, entity) else { continue };
        let place = if is_culled { place } else { modifiers.aim_from(|| place) };
        let characters = [(&mut chain.locals, &place)].into_iter().collect();
        let posed = &mut Posed { rig, detail, characters };
        if is_culled {
            modifiers.apply_unsimulated(evaluator.simd, posed);
        } else if stage > Stage::Sampled {
            modifiers.apply_as_gpu(evaluator.simd, posed);
        }
    }
    Some(chain)
}

/// Gives `read` a character's rig and local pose.
fn with_locals<R>(
    host: &mut dyn AnyHost,
    sampler: &mut Sampler,
    character: Entity,
    read: impl FnOnce(&Rig, &[Quad]) -> R,
) -> Option<R> {
    let owner = owner(host, character);
    let pose = host.get::<Pose>(owner)?;
    if !pose.is_empty() {
        return Some(read(&pose.rig, pose.quads()));
    }
    let rig = pose.rig.clone();
    Some(read(&rig, sample_chain(host, sampler, owner, BlockSet::ALL)?.locals.quads()))
}

fn local(rig: &Rig, quads: &[Quad], node: usize) -> Option<Transform> {
    (node < rig.node_count()).then(|| rig.layout().transform(quads, node))
}

fn model_place(host: &mut dyn AnyHost, entity: Entity) -> Transform {
    let is_turned = host.get::<Pose>(entity).is_some_and(|pose| pose.is_turned);
    host.get::<Transform>(entity).map_or(Transform::IDENTITY, |place| place.turned(is_turned))
}

/// Puts `entity` where its attachment says.
fn place(host: &mut dyn AnyHost, sampler: &mut Sampler, entity: Entity, attachment: Attachment) {
    let Attachment { carrier, node, .. } = attachment;
    let owner = owner(host, carrier);
    let Some(node) = node_matrix(host, sampler, owner, node) else { return };
    let place = model_place(host, carrier).to_matrix();
    if let Some(own) = host.get::<Transform>(entity) {
        *own = attachment.place(place, node).to_transform();
    }
}

/// Gives one entity the transform of the node that it is bound to, if any.
fn bind_node(host: &mut dyn AnyHost, sampler: &mut Sampler, entity: Entity) -> Option<()> {
    let BoundNode { character, node } = *host.get(entity)?;
    let local = with_locals(host, sampler, character, |rig, quads| local(rig, quads, node))??;
    host.get(entity).map(|own| *own = local)
}

/// Runs the modifiers of the attached characters that have been placed, or of `all` that still wait.
fn modify_riders(host: &mut dyn AnyHost, workers: &mut Workers, until: Stage, all: bool) {
    host.tables(&mut |table| {
        if table.attachments.is_empty() {
            return;
        }
        let mut is_any_due = false;
        for (modifiers, pose) in table.modifiers.iter_mut().zip(&*table.poses) {
            modifiers.is_placed = (modifiers.is_placed || all) && pose.stage < until;
            is_any_due |= modifiers.is_placed;
        }
        if is_any_due {
            Pass { tick: None, until }.run([table].into_iter(), workers);
        }
    });
}

impl Attachments {
    /// Moves every follower, or `only` some. The poses that
    /// waited for that are taken as far as `until`.
    pub fn follow(
        &mut self,
        host: &mut dyn AnyHost,
        workers: &mut Workers,
        until: Stage,
        only: Option<&[Entity]>,
    ) {
        self.attached.clear();
        self.bound.clear();
        let mut has_riders = false;
        match only {
            None => host.tables(&mut |table| {
                has_riders |= !table.attachments.is_empty() && !table.modifiers.is_empty();
                let attached = table.attachments.iter().enumerate();
                self.attached.extend(
                    attached.map(|(row, attachment)| (0, table.entities()(row), *attachment)),
                );
                self.bound.extend(table.bound_nodes.iter().map(|bound| (*bound, None)));
            }),
            Some(entities) => entities.iter().for_each(|&entity| {
                has_riders |= host.get::<Modifiers>(entity).is_some();
                self.attached
                    .extend(host.get(entity).map(|own: &mut Attachment| (0, entity, *own)));
            }),
        }
        self.sort_by_depth(host);
        for generation in self.attached.chunk_by(|a, b| a.0 == b.0) {
            let mut is_any_waiting = false;
            for &(_, entity, attachment) in generation {
                place(host, workers.sampler(), entity, attachment);
                if has_riders && host.get::<Pose>(entity).is_some() {
                    let Some(modifiers) = host.get::<Modifiers>(entity) else { continue };
                    modifiers.is_placed = true;
                    is_any_waiting = true;
                }
            }
            if is_any_waiting {
                modify_riders(host, workers, until, false);
            }
        }
        // Those that hang in a ring have no place to wait for.
        if has_riders {
            modify_riders(host, workers, until, true);
        }
        if !self.bound.is_empty() {
            self.bind_nodes(host, workers.sampler());
        }
        for &entity in only.unwrap_or_default() {
            bind_node(host, workers.sampler(), entity);
        }
    }

    /// Puts each carrier before what it carries, and leaves out what hangs too deep.
    fn sort_by_depth(&mut self, host: &mut dyn AnyHost) {
        self.attached.retain_mut(|(depth, _, attachment)| {
            let mut above = Some(attachment.carrier);
            while let Some(carrier) = above.filter(|_| *depth <= DEEPEST) {
                above = host.get::<Attachment>(carrier).map(|own| own.carrier);
                *depth += 1;
            }
            *depth <= DEEPEST
        });
        self.attached.sort_unstable_by_key(|(depth, ..)| *depth);
    }

    fn bind_nodes(&mut self, host: &mut dyn AnyHost, sampler: &mut Sampler) {
        // A character's nodes are usually spawned together, so one look-up serves many.
        for nodes in self.bound.chunk_by_mut(|a, b| a.0.character == b.0.character) {
            with_locals(host, sampler, nodes[0].0.character, |rig, quads| {
                nodes.iter_mut().for_each(|(bound, found)| *found = local(rig, quads, bound.node));
            });
        }
        let mut found = self.bound.iter();
        host.tables(&mut |table| {
            for (row, (_, local)) in found.by_ref().take(table.bound_nodes.len()).enumerate() {
                if let (Some(own), Some(local)) = (table.transforms.get_mut(row), local) {
                    *own = *local;
                }
            }
        });
    }
}
