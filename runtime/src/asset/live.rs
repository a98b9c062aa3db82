//! Which parts of a pose change as it plays, and so what a step must compute.

use super::{Hierarchy, Shape};

/// The quads that change, and what follows from that for each node.
#[derive(Clone, Default)]
pub(crate) struct LiveSet {
    pub has: Vec<bool>,
    pub list: Vec<u32>,
    pub work: Vec<Work>,
}

/// What it takes to keep a node's model-space matrix up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Work {
    /// Neither it nor any ancestor moves.
    None,
    /// The same, but a child that moves needs its matrix.
    Anchor,
    /// Only an ancestor moves.
    Follow,
    /// Only its rotation changes.
    Turn,
    Full,
}

impl Work {
    /// Whether the matrix is the same at every step.
    #[inline(always)]
    pub fn is_fixed(self) -> bool {
        matches!(self, Self::None | Self::Anchor)
    }
}

impl LiveSet {
    pub fn new(has: Vec<bool>, shape: Shape, hierarchy: &Hierarchy) -> Self {
        let mut set = Self { has, ..Self::default() };
        set.update(shape, hierarchy);
        set
    }

    /// Brings the rest into line with `has`.
    pub fn update(&mut self, shape: Shape, hierarchy: &Hierarchy) {
        let Self { has, list, work } = self;
        list.clear();
        list.extend((0..).zip(&*has).filter(|(_, has)| **has).map(|(quad, _)| quad));
        work.clear();
        work.resize(shape.nodes, Work::None);
        for &(node, parent) in &hierarchy.levels {
            let parent = work.get_mut(parent as usize);
            let carried = parent.as_ref().is_some_and(|parent| !parent.is_fixed());
            let own = match shape.of_node(node as usize).map(|quad| has[quad]) {
                [false, false, false] if !carried => continue,
                [false, false, false] => Work::Follow,
                [true, false, false] => Work::Turn,
                _ => Work::Full,
            };
            if let Some(parent @ Work::None) = parent {
                *parent = Work::Anchor;
            }
            work[node as usize] = own;
        }
    }

    /// Makes room for a rig of so many quads.
    pub fn reserve(&mut self, quads: usize) {
        self.has.reserve(quads.saturating_sub(self.has.len()));
        self.list.reserve(quads.saturating_sub(self.list.len()));
        self.work.reserve(quads.saturating_sub(self.work.len()));
    }
}
