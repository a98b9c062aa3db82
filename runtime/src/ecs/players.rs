//! The first stage of a step: machines and clocks, root motion, and sampling.

use hecs::{Archetype, World};

use super::chunk::{Chunk, Heard};
use super::columns::{chunk_size, chunks};
use super::{Event, workers::Workers};
use crate::{Machine, MachineEvent, Player, Pose, RootDelta, Sampler, Simd, Skin};
use crate::{Time, Transform};

/// Asks for the root motion of an entity's [`Player`]: that of its base layer, blended.
///
/// Its clips must have been baked with root motion. The entity's `Transform` is then its place in
/// the world, and never a prop's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootMotion {
    /// The last step's root motion.
    pub delta: RootDelta,
    applied: bool,
}

impl RootMotion {
    /// Moves and turns the entity's `Transform`.
    pub fn applied() -> Self {
        Self { delta: RootDelta::default(), applied: true }
    }

    /// Leaves the entity where it is, for a character controller to read the delta.
    pub fn reported() -> Self {
        Self { applied: false, ..Self::applied() }
    }

    pub(super) fn is_applied(&self) -> bool {
        self.applied
    }
}

#[derive(Default)]
pub(super) struct Players {
    pub simd: Simd,
    /// Counts steps, for poses that take turns.
    pub turn: u32,
    threads: Vec<Thread>,
    heard: Vec<Heard>,
}

struct Thread {
    sampler: Sampler,
    log: Vec<Heard>,
}

impl Players {
    /// Advances every player by `span` and samples it. With no span, it only samples.
    pub fn step(
        &mut self,
        world: &mut World,
        span: Option<Time>,
        workers: &Workers,
        events: &mut Vec<Event>,
    ) {
        self.turn = self.turn.wrapping_add(span.is_some().into());
        // A step that a user's rule ended by panicking may have left ids that are now stale.
        self.threads.iter_mut().for_each(|thread| thread.log.clear());
        for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
            self.step_archetype(archetype, span, workers);
        }
        self.threads.iter_mut().for_each(|thread| self.heard.append(&mut thread.log));
        self.even_out();
        if self.heard.is_empty() {
            return;
        }
        // By entity and not by row, since rows move as other entities come and go.
        self.heard.sort_unstable_by_key(|heard| heard.0);
        events.extend(self.heard.drain(..).map(|Heard((id, _), event)| {
            #[allow(unsafe_code, reason = "hecs has no safe way from a column's id to its entity")]
            // SAFETY: the id came from an archetype just now, and the world is still borrowed.
            let entity = unsafe { world.find_entity_from_id(id) };
            match event {
                MachineEvent::Clip(event) => Event::Clip(entity, event),
                MachineEvent::State(event) => Event::State(entity, event),
            }
        }));
    }

    pub fn set_simd(&mut self, simd: Simd) {
        self.simd = simd;
        self.threads.clear();
    }

    fn step_archetype(&mut self, archetype: &Archetype, span: Option<Time>, workers: &Workers) {
        let Some(mut players) = archetype.get::<&mut Player>() else { return };
        let mut machines = archetype.get::<&mut Machine>();
        let mut roots = archetype.get::<&mut RootMotion>();
        let mut transforms = archetype.get::<&mut Transform>();
        let mut poses = archetype.get::<&mut Pose>();
        let mut skins = archetype.get::<&mut Skin>();

        let nodes = poses.as_ref().map_or(0, |poses| poses[0].rig.node_count());
        let count = workers.worth(players.len() * (8 + 4 * nodes));
        while self.threads.len() < count {
            self.threads
                .push(Thread { sampler: Sampler::new().with_simd(self.simd), log: Vec::new() });
        }
        self.threads
            .iter_mut()
            .for_each(|thread| thread.sampler.expect_nodes(players.len() * nodes));
        let size = chunk_size(players.len(), count);
        let (mut machines, mut roots) = (chunks(&mut machines, size), chunks(&mut roots, size));
        let (mut poses, mut skins) = (chunks(&mut poses, size), chunks(&mut skins, size));
        let mut transforms = chunks(&mut transforms, size);
        let jobs =
            archetype.ids().chunks(size).zip(players.chunks_mut(size)).map(|(ids, players)| {
                Chunk {
                    ids,
                    players,
                    machines: machines(),
                    roots: roots(),
                    transforms: transforms(),
                    poses: poses(),
                    skins: skins(),
                }
            });
        let turn = self.turn;
        workers.share(&mut self.threads[..count], jobs, |thread, chunk| {
            chunk.run(span, turn, &mut thread.sampler, &mut thread.log)
        });
    }

    /// Gives each thread the room that any has needed, since any may get that work next time.
    fn even_out(&mut self) {
        let [first, others @ ..] = &mut self.threads[..] else { return };
        others.iter_mut().for_each(|other| first.sampler.match_size(&mut other.sampler));
        others.iter_mut().for_each(|other| other.sampler.match_size(&mut first.sampler));
        self.threads.iter_mut().for_each(|thread| thread.log.reserve_exact(self.heard.capacity()));
    }
}
