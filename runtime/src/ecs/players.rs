//! The first stage of a step: machines and clocks, root motion, and sampling.

use hecs::{Archetype, World};

use super::chunk::{Chunk, Heard};
use super::columns::{borrow, column};
use super::{Event, RootMotion, workers::Workers};
use crate::{Machine, MachineEvent, Player, Pose, Sampler, Simd, Skin};
use crate::{Time, Transform};

#[derive(Default)]
pub(super) struct Players {
    pub simd: Simd,
    /// Counts steps, for poses that take turns.
    pub turn: u32,
    threads: Vec<Thread>,
    heard: Vec<Heard>,
}

/// Aligned, so that no two threads write to one cache line.
#[repr(align(128))]
struct Thread {
    sampler: Sampler,
    log: Vec<Heard>,
    /// Whether it left a pose as it was in this step.
    skipped: bool,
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
        for thread in &mut self.threads {
            thread.log.clear();
            thread.skipped = false;
        }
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

    /// Whether the last step sampled the pose of every player that has one.
    pub fn sampled_all(&self) -> bool {
        self.threads.iter().all(|thread| !thread.skipped)
    }

    pub fn set_simd(&mut self, simd: Simd) {
        self.simd = simd;
        self.threads.clear();
    }

    fn step_archetype(&mut self, archetype: &Archetype, span: Option<Time>, workers: &Workers) {
        let Some(mut players) = borrow::<Player>(archetype) else { return };
        let mut machines = borrow::<Machine>(archetype);
        let mut roots = borrow::<RootMotion>(archetype);
        let mut transforms = borrow::<Transform>(archetype);
        let mut poses = borrow::<Pose>(archetype);
        let mut skins = borrow::<Skin>(archetype);

        let nodes = poses.as_ref().map_or(0, |poses| poses[0].rig.node_count());
        let nanoseconds = 8 + 4 * nodes;
        let count = workers.worth(players.len() * nanoseconds);
        while self.threads.len() < count {
            self.threads.push(Thread {
                sampler: Sampler::new().with_simd(self.simd),
                log: Vec::new(),
                skipped: false,
            });
        }
        self.threads.iter_mut().for_each(|thread| thread.sampler.tune_for(players.len() * nodes));
        let all = Chunk {
            ids: archetype.ids(),
            players: &mut players,
            machines: column(&mut machines),
            roots: column(&mut roots),
            transforms: column(&mut transforms),
            poses: column(&mut poses),
            skins: column(&mut skins),
        };
        let turn = self.turn;
        workers.share_rows(&mut self.threads[..count], all, nanoseconds, |thread, chunk| {
            thread.skipped |= chunk.run(span, turn, &mut thread.sampler, &mut thread.log);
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
