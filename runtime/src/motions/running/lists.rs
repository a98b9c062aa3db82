//! The motions on each entity, and those with each tag, as linked lists.

use std::collections::HashMap;

use super::handle::MotionTag;
use crate::entity::Entity;

pub(super) const NONE: u32 = u32::MAX;
/// Entity ids past so many pages share lists, which costs speed alone.
const PAGES: usize = 4096;
const PAGE: usize = 1024;

#[derive(Default)]
pub(super) struct Lists {
    links: Vec<Link>,
    free: Vec<u32>,
    /// Where each page of entity ids starts in `heads`. Pages are made as needed, so that a wild id
    /// costs little memory.
    pages: Vec<u32>,
    /// The newest link of each entity.
    heads: Vec<u32>,
    tags: HashMap<MotionTag, u32>,
}

/// One motion in one list.
#[derive(Clone, Copy)]
struct Link {
    /// The bits of the entity, or the tag.
    key: u64,
    slot: u32,
    older: u32,
    newer: u32,
    /// The same motion's link on another entity.
    sibling: u32,
}

impl Lists {
    /// Puts a motion first in an entity's list, and returns its link.
    #[inline(always)]
    pub fn link_entity(&mut self, entity: Entity, slot: u32, sibling: u32) -> u32 {
        let head = self.head_index(entity);
        let older = self.heads[head];
        let link =
            self.link(Link { key: entity.to_bits().get(), slot, older, newer: NONE, sibling });
        self.heads[head] = link;
        link
    }

    /// Takes a motion off all its entities, from its first `link` on.
    pub fn unlink_entities(&mut self, mut link: u32) {
        while let Some(entity) = self.get(link).and_then(|link| Entity::from_bits(link.key)) {
            let head = self.head_index(entity);
            let Link { older, sibling, .. } = self.unlink(link);
            if self.heads[head] == link {
                self.heads[head] = older;
            }
            link = sibling;
        }
    }

    pub fn link_tag(&mut self, tag: MotionTag, slot: u32) -> u32 {
        let older = self.tags.get(&tag).copied().unwrap_or(NONE);
        let link = self.link(Link { key: tag.0, slot, older, newer: NONE, sibling: NONE });
        self.tags.insert(tag, link);
        link
    }

    pub fn unlink_tag(&mut self, link: u32) {
        if link == NONE {
            return;
        }
        match self.unlink(link) {
            Link { key, older: NONE, newer: NONE, .. } => _ = self.tags.remove(&MotionTag(key)),
            Link { key, older, newer: NONE, .. } => _ = self.tags.insert(MotionTag(key), older),
            _ => {}
        }
    }

    #[inline]
    fn get(&self, link: u32) -> Option<&Link> {
        self.links.get(link as usize)
    }

    /// The slots of the motions after `link` in its list.
    #[inline(always)]
    pub fn older_than(&self, link: u32) -> impl Iterator<Item = u32> {
        let link = self.get(link);
        self.slots(link.map_or(NONE, |link| link.older), link.map_or(0, |link| link.key))
    }

    /// The entities of the motion whose first link this is.
    pub fn entities(&self, link: u32) -> impl Iterator<Item = Entity> {
        let links = std::iter::successors(self.get(link), |link| self.get(link.sibling));
        links.filter_map(|link| Entity::from_bits(link.key))
    }

    pub fn tag_of(&self, link: u32) -> Option<MotionTag> {
        self.get(link).map(|link| MotionTag(link.key))
    }

    /// The slots of the motions on `entity`, from the newest.
    pub fn on_entity(&self, entity: Entity) -> impl Iterator<Item = u32> {
        self.slots(self.head(entity).unwrap_or(NONE), entity.to_bits().get())
    }

    pub fn with_tag(&self, tag: MotionTag) -> impl Iterator<Item = u32> {
        self.slots(self.tags.get(&tag).copied().unwrap_or(NONE), tag.0)
    }

    pub fn copy_from(&mut self, Self { links, free, pages, heads, tags }: &Self) {
        self.links.clone_from(links);
        // The free list is at its longest when the fewest motions run.
        self.free.clear();
        self.free.reserve(links.len());
        self.free.extend_from_slice(free);
        self.pages.clone_from(pages);
        self.heads.clone_from(heads);
        self.tags.clear();
        self.tags.extend(tags);
    }

    #[inline(always)]
    fn slots(&self, newest: u32, key: u64) -> impl Iterator<Item = u32> {
        let links = std::iter::successors(self.get(newest), |link| self.get(link.older));
        links.filter(move |link| link.key == key).map(|link| link.slot)
    }

    #[inline(always)]
    fn link(&mut self, link: Link) -> u32 {
        let index = self.free.pop().unwrap_or(self.links.len() as u32);
        match self.links.get_mut(index as usize) {
            Some(free) => *free = link,
            None => self.links.push(link),
        }
        if let Some(older) = self.links.get_mut(link.older as usize) {
            older.newer = index;
        }
        index
    }

    fn unlink(&mut self, index: u32) -> Link {
        let link = self.links[index as usize];
        if let Some(older) = self.links.get_mut(link.older as usize) {
            older.newer = link.newer;
        }
        if let Some(newer) = self.links.get_mut(link.newer as usize) {
            newer.older = link.older;
        }
        self.free.push(index);
        link
    }

    #[inline]
    fn head(&self, entity: Entity) -> Option<u32> {
        let id = entity.id() as usize;
        let start = *self.pages.get(id / PAGE % PAGES).filter(|&&start| start != NONE)?;
        self.heads.get(start as usize + id % PAGE).copied()
    }

    #[inline]
    fn head_index(&mut self, entity: Entity) -> usize {
        let id = entity.id() as usize;
        let page = id / PAGE % PAGES;
        if self.pages.get(page).is_none_or(|&start| start == NONE) {
            self.add_page(page);
        }
        self.pages[page] as usize + id % PAGE
    }

    #[cold]
    fn add_page(&mut self, page: usize) {
        self.pages.resize(self.pages.len().max(page + 1), NONE);
        self.pages[page] = self.heads.len() as u32;
        self.heads.resize(self.heads.len() + PAGE, NONE);
    }
}
