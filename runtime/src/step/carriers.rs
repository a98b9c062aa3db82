//! Finds the attachments and bound nodes that hang from a few entities, with no look at all the others.

use super::attachments::{DEEPEST, owner};
use super::host::AnyHost;
use crate::entity::Entity;
use crate::threads::Rows;

/// Each call pays for so many followers of the next filling.
const FOLLOWERS_A_CALL: usize = 64;

/// A cache of who follows whom, so that seeking each of a crowd is not quadratic. A step or a restore empties it.
/// A call adds the rows that tables have gained, and fills it anew if they have changed otherwise or once that is paid for.
#[derive(Default)]
pub(super) struct Carriers {
    /// Each carrier with a follower. The first so many are in order.
    pairs: Vec<(Entity, Entity)>,
    sorted: usize,
    /// For each table of followers, how many rows it had and who was in the last.
    tables: Vec<(usize, Entity)>,
    paid_for: usize,
    /// Scratch: one generation, the next, and all of them.
    moved: Vec<Entity>,
    next: Vec<Entity>,
    found: Vec<Entity>,
}

impl Carriers {
    pub fn forget(&mut self) {
        self.pairs.clear();
        self.tables.clear();
        self.sorted = 0;
        self.paid_for = 0;
    }

    /// All that follow any of `entities`, at any depth, in order.
    pub fn followers_of(
        &mut self,
        host: &mut dyn AnyHost,
        entities: impl Iterator<Item = Entity>,
    ) -> &[Entity] {
        self.paid_for += FOLLOWERS_A_CALL;
        if self.paid_for >= self.pairs.len() || !self.add_new_rows(host) {
            self.forget();
            self.add_new_rows(host);
            self.pairs.sort_unstable();
            self.sorted = self.pairs.len();
        }
        let Self { pairs, moved, next, found, .. } = self;
        let (sorted, rest) = pairs.split_at(self.sorted);
        found.clear();
        moved.clear();
        moved.extend(entities.take_while(|_| !pairs.is_empty()));
        for _ in 0..=DEEPEST {
            if moved.is_empty() {
                break;
            }
            for carrier in moved.drain(..) {
                let later = &sorted[sorted.partition_point(|pair| pair.0 < carrier)..];
                let same = later.iter().take_while(|pair| pair.0 == carrier);
                next.extend(same.chain(rest).filter(|pair| pair.0 == carrier).map(|pair| pair.1));
            }
            next.sort_unstable();
            next.dedup();
            found.extend_from_slice(next);
            moved.append(next);
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Tells whether the tables still begin with the rows that it knew.
    fn add_new_rows(&mut self, host: &mut dyn AnyHost) -> bool {
        let first = self.pairs.len();
        let mut number = 0;
        let mut is_same = true;
        host.tables(&mut |table| {
            if !table.has_followers() {
                return;
            }
            let entity = table.entities();
            if number == self.tables.len() {
                self.tables.push((0, entity(0)));
            }
            let now = (table.count(), entity(table.count() - 1));
            let (known, last) = std::mem::replace(&mut self.tables[number], now);
            number += 1;
            is_same &= known <= table.count() && (known == 0 || entity(known - 1) == last);
            for row in known..table.count() {
                let carrier = table.attachments.get(row).map(|own| own.carrier);
                let character = table.bound_nodes.get(row).map(|own| own.character);
                self.pairs
                    .extend(carrier.into_iter().chain(character).map(|own| (own, entity(row))));
            }
        });
        for index in first..self.pairs.len() {
            let (carrier, follower) = self.pairs[index];
            let owner = owner(host, carrier);
            self.pairs.extend((owner != carrier).then_some((owner, follower)));
        }
        is_same && number == self.tables.len()
    }
}
