//! What a part of a motion writes, to tell which parts and which motions bear on each other.

use std::any::TypeId;

use crate::modify::Modifiers;
use crate::player::Player;
use crate::pose::Pose;

#[derive(Clone, Copy)]
pub(crate) struct Driven {
    /// For an unbound tween, a type that stands for its value.
    pub component: TypeId,
    pub is_bound: bool,
    /// `None` if it may write any of the component.
    pub property: Option<PropertyId>,
    pub writes: Writes,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Writes {
    /// A value that depends on nothing but its time and its start.
    Absolute,
    /// A change to whatever it finds.
    Relative,
    Anything,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PropertyId {
    pub name: PropertyName,
    pub index: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PropertyName {
    /// The way to a field, such as `.translation[0]`.
    Path(&'static str),
    /// The addresses of a getter and a setter. One function may have several, so equal ones are the
    /// same property, but the converse need not hold.
    Functions([usize; 2]),
}

/// The path of a transform's translation and rotation together.
pub(crate) const PLACE_PATH: &str = ".place";

impl Driven {
    /// Any part of a component.
    pub fn anywhere_in<C: 'static>() -> Self {
        Self {
            component: TypeId::of::<C>(),
            is_bound: true,
            property: None,
            writes: Writes::Anything,
        }
    }

    /// Whether they are known to write any of the same value. Two that name no property count as doing so.
    pub fn overlaps(&self, other: Self) -> bool {
        let is_within = |inner: &str, outer: &str| match outer {
            PLACE_PATH => {
                inner == PLACE_PATH
                    || inner.starts_with(".translation")
                    || inner.starts_with(".rotation")
            }
            _ => inner
                .strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '['])),
        };
        self.component == other.component
            && match (self.property, other.property) {
                (
                    Some(PropertyId { name: PropertyName::Path(a), index: i }),
                    Some(PropertyId { name: PropertyName::Path(b), index: j }),
                ) => i == j && (is_within(a, b) || is_within(b, a)),
                (own, other) => own == other,
            }
    }
}

/// What a motion does that the step must know of, as a set of bits.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Effects(u16);

impl Effects {
    /// It writes to a component of this type.
    pub const PLAYER: Self = Self(1);
    pub const POSE: Self = Self(2);
    pub const MODIFIERS: Self = Self(4);
    /// It has clips on its timeline.
    pub const CLIPS: Self = Self(8);
    /// It has a punch or a shake.
    pub const WOBBLES: Self = Self(16);
    /// It has a tween that ends at the value that it found: a yoyo, or one `from` a value.
    pub const ROUND_TRIP: Self = Self(32);
    /// It reads another entity.
    pub const FOLLOWS: Self = Self(64);
    /// It names entities of its own.
    pub const NAMES_ENTITIES: Self = Self(128);
    /// It has a punch or a shake among other parts, which may write the same value.
    pub const INNER_WOBBLES: Self = Self(256);

    #[inline]
    pub fn of_writing(component: TypeId) -> Self {
        match component {
            id if id == TypeId::of::<Player>() => Self::PLAYER,
            id if id == TypeId::of::<Pose>() => Self::POSE,
            id if id == TypeId::of::<Modifiers>() => Self::MODIFIERS,
            _ => Self::default(),
        }
    }

    #[inline]
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Itself if `holds`, and otherwise nothing.
    #[inline]
    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::default() }
    }

    /// Whether it has any of `other`.
    #[inline]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
