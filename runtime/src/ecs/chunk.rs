//! One thread's part of the first stage: it advances some entities and samples them.

use super::columns::cut;
use super::shares::Rows;
use crate::player::RUN;
use crate::{Machine, MachineEvent, Player, Pose, RootMotion, Sampler, Skin, Time, Transform};

/// Some entities of one archetype. A column that it lacks is empty.
pub(super) struct Chunk<'a> {
    pub ids: &'a [u32],
    pub players: &'a mut [Player],
    pub machines: &'a mut [Machine],
    pub roots: &'a mut [RootMotion],
    pub transforms: &'a mut [Transform],
    pub poses: &'a mut [Pose],
    pub skins: &'a mut [Skin],
}

impl Rows for Chunk<'_> {
    fn count(&self) -> usize {
        self.ids.len()
    }

    fn cut(&mut self, count: usize) -> Self {
        Self {
            ids: self.ids.split_off(..count).unwrap_or_default(),
            players: cut(&mut self.players, count),
            machines: cut(&mut self.machines, count),
            roots: cut(&mut self.roots, count),
            transforms: cut(&mut self.transforms, count),
            poses: cut(&mut self.poses, count),
            skins: cut(&mut self.skins, count),
        }
    }
}

/// An event with its entity's id and its place in its thread's log, which order it.
///
/// A column gives ids alone, so the entity is filled in afterwards.
pub(super) struct Heard(pub (u32, usize), pub MachineEvent);

/// How many entities ahead a player's heap is fetched.
const AHEAD: usize = 8;

impl Chunk<'_> {
    /// With no span, it only samples. Each player is sampled right after it is advanced, so that its
    /// memory is fetched once. It tells whether it left a pose as it was.
    #[inline(never)]
    pub fn run(
        self,
        span: Option<Time>,
        turn: u32,
        sampler: &mut Sampler,
        log: &mut Vec<Heard>,
    ) -> bool {
        let driven = !self.machines.is_empty() || !self.roots.is_empty();
        if let Some(span) = span
            && !driven
            && self.poses.is_empty()
            && !self.transforms.is_empty()
        {
            self.run_props(span, sampler, log);
            return false;
        }
        let Self { ids, players, machines, roots, transforms, poses, skins } = self;
        let is_props = poses.is_empty() && roots.is_empty();
        let (mut left, mut poses, mut skins) =
            (players.iter_mut(), poses.iter_mut(), skins.iter_mut());
        let (mut queue, mut skipped) = (sampler.queue(), false);
        for (row, &id) in ids.iter().enumerate() {
            let Some(player) = left.next() else { break };
            if let Some(later) = left.as_slice().get(..2 * AHEAD) {
                later[2 * AHEAD - 1].prefetch();
                later[AHEAD - 1].prefetch_further();
            }
            if let Some(span) = span
                && (driven || !player.glide(span))
            {
                let root = roots.get_mut(row).map(|root| (root, transforms.get_mut(row)));
                advance(player, machines.get_mut(row), root, span, id, log);
            }
            let (Some(pose), skin) = (poses.next(), skins.next()) else { continue };
            let due = span.map_or(!pose.skips_steps(), |_| pose.is_due(turn.wrapping_add(id)));
            if !(due && queue.push(player, pose, skin)) {
                skipped = true;
            }
        }
        queue.finish();
        if is_props {
            sampler.sample_props(players, transforms);
        }
        skipped
    }

    fn run_props(self, span: Time, sampler: &mut Sampler, log: &mut Vec<Heard>) {
        let runs = self.players.chunks_mut(RUN).zip(self.transforms.chunks_mut(RUN));
        for ((players, transforms), ids) in runs.zip(self.ids.chunks(RUN)) {
            let done = sampler.glide_props(players, span, transforms);
            for (player, &id) in players[done..].iter_mut().zip(&ids[done..]) {
                if !player.glide(span) {
                    advance(player, None, None, span, id, log);
                }
            }
            sampler.sample_props(&players[done..], &mut transforms[done..]);
        }
    }
}

#[inline(never)]
fn advance(
    player: &mut Player,
    machine: Option<&mut Machine>,
    root: Option<(&mut RootMotion, Option<&mut Transform>)>,
    span: Time,
    id: u32,
    log: &mut Vec<Heard>,
) {
    let mut hear = |event| log.push(Heard((id, log.len()), event));
    let stride = match machine {
        Some(machine) => machine.advance(player, span, root.is_some(), &mut hear),
        None => player.advance(span, root.is_some(), &mut |event| hear(MachineEvent::Clip(event))),
    };
    if let Some((root, transform)) = root {
        root.delta = stride.into();
        transform
            .filter(|_| root.is_applied())
            .into_iter()
            .for_each(|place| root.delta.apply(place));
    }
}
