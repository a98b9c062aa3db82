//! What steps name by number, and a recording stores once.

use std::sync::Arc;

use crate::asset::ClipData;
use crate::machine::Graph;
use crate::player::ParameterNames;
use crate::pose::{Detail, MaskData};

/// It keeps the thing alive, so a step still has its clips after a reload.
pub(super) enum Definition {
    Clip(Arc<ClipData>),
    Mask(Arc<MaskData>),
    Detail(Detail),
    Graph(Arc<Graph>),
    Names(Arc<ParameterNames>),
}

/// Those of one chunk, each with its address.
#[derive(Default)]
pub(super) struct Definitions {
    pub addresses: Vec<usize>,
    pub list: Vec<Definition>,
}

impl Definitions {
    pub fn with_capacity(count: usize) -> Self {
        Self { addresses: Vec::with_capacity(count), list: Vec::with_capacity(count) }
    }

    #[inline(always)]
    pub fn number<T>(&mut self, shared: &Arc<T>, wrap: impl FnOnce(Arc<T>) -> Definition) -> u32 {
        self.number_at(Arc::as_ptr(shared).addr(), || wrap(shared.clone()))
    }

    #[inline(always)]
    pub fn number_at(&mut self, address: usize, new: impl FnOnce() -> Definition) -> u32 {
        let known = self.addresses.iter().position(|&own| own == address);
        known.unwrap_or_else(|| self.push(address, new())) as u32
    }

    #[cold]
    fn push(&mut self, address: usize, definition: Definition) -> usize {
        self.addresses.push(address);
        self.list.push(definition);
        self.list.len() - 1
    }

    pub fn clear(&mut self) {
        self.addresses.clear();
        self.list.clear();
    }
}
