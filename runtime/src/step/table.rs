//! The columns that a host lends to a step.

use super::{Attachment, BoundNode, TimeScale};
use crate::entity::Entity;
use crate::machine::Machine;
use crate::math::Transform;
use crate::modify::Modifiers;
use crate::offload::OnGpu;
use crate::player::{Player, RootMotion, RootWarp};
use crate::pose::{Pose, Skin};
use crate::threads::Rows;

macro_rules! table {
    ($($column:ident: $component:ident,)*) => {
        /// Some entities that have the same components, with a column for each.
        ///
        /// A column has a row for each entity, or is empty if they lack that component.
        pub struct Table<'a> {
            count: usize,
            /// Where these rows start among those that `entity` knows.
            first_row: usize,
            entity: &'a (dyn Fn(usize) -> Entity + Sync),
            $(
                #[doc = concat!("Each entity's [`", stringify!($component), "`].")]
                pub $column: &'a mut [$component],
            )*
        }

        impl<'a> Table<'a> {
            /// So many entities, with every column empty. `entity` names the one in a row.
            #[inline]
            pub fn new(count: usize, entity: &'a (dyn Fn(usize) -> Entity + Sync)) -> Self {
                Self { count, first_row: 0, entity, $($column: &mut [],)* }
            }
        }

        impl Rows for Table<'_> {
            #[inline]
            fn count(&self) -> usize {
                self.count
            }

            fn cut(&mut self, count: usize) -> Self {
                let Self { first_row, entity, .. } = *self;
                self.count -= count;
                self.first_row += count;
                Self { count, first_row, entity, $($column: self.$column.cut(count),)* }
            }
        }
    };
}

table! {
    players: Player,
    machines: Machine,
    time_scales: TimeScale,
    root_motions: RootMotion,
    root_warps: RootWarp,
    transforms: Transform,
    poses: Pose,
    skins: Skin,
    modifiers: Modifiers,
    attachments: Attachment,
    bound_nodes: BoundNode,
    on_gpu: OnGpu,
}

/// The most tables that share batches. To lend more at once gains nothing.
pub const TABLES_AT_ONCE: usize = 8;

/// Some tables that are lent at once.
pub type Tables<'a, 'b> = &'b mut dyn Iterator<Item = Table<'a>>;

impl<'a> Table<'a> {
    /// Takes its first `count` rows, or as many as it has, as a table of their own.
    pub fn take_rows(&mut self, count: usize) -> Self {
        self.cut(count.min(self.count))
    }

    /// Whether the animator uses `transforms`, given the other columns. If not, a host that has to
    /// convert them may leave that column empty.
    pub fn needs_transforms(&self) -> bool {
        let is_props = !self.players.is_empty() && self.poses.is_empty();
        is_props
            || !self.root_motions.is_empty()
            || !self.modifiers.is_empty()
            || self.has_followers()
    }

    /// What names the entity in a row.
    #[inline]
    pub(super) fn entities(&self) -> impl Fn(usize) -> Entity + Copy + use<'a> {
        let Self { entity, first_row, .. } = *self;
        move |row| entity(first_row + row)
    }

    /// Whether its players write straight to its transforms.
    pub(super) fn has_props(&self) -> bool {
        !self.players.is_empty()
            && !self.transforms.is_empty()
            && self.poses.is_empty()
            && self.root_motions.is_empty()
    }

    /// Whether its transforms follow other entities' nodes.
    pub(super) fn has_followers(&self) -> bool {
        !self.attachments.is_empty() || !self.bound_nodes.is_empty()
    }
}

impl std::fmt::Debug for Table<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Table({} entities)", self.count)
    }
}
