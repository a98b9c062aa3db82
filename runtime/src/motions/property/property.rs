//! How a tween reads and writes its part of a component.

use std::any::{Any, TypeId, type_name};
use std::fmt;

use super::driven::{PropertyId, PropertyName};
use super::value::Value;
use crate::math::Transform;
use crate::motions::memory::Saved;

/// A value of type `V` in a component of type `C`.
///
/// [`field!`](crate::motion::field) makes one for a field. The getter and setter may run on any thread.
///
/// ```
/// use animbake::motion::{Property, tween};
/// use animbake::secs;
///
/// struct Lamp {
///     watts: f32,
/// }
/// let brightness = Property::new(|lamp: &Lamp| lamp.watts / 60.0, |lamp, share| lamp.watts = 60.0 * share);
/// let dim = tween(brightness).to(0.2, secs(1.0));
/// ```
pub struct Property<C, V> {
    pub(crate) access: Access<C, V>,
    pub(crate) index: u32,
    path: Option<&'static str>,
}

pub(crate) enum Access<C, V> {
    Plain(fn(&C) -> V, fn(&mut C, V)),
    Indexed(fn(&C, usize) -> V, fn(&mut C, usize, V)),
}

impl<C, V> Property<C, V> {
    /// From a getter and a setter.
    pub const fn new(get: fn(&C) -> V, set: fn(&mut C, V)) -> Self {
        Self { access: Access::Plain(get, set), index: 0, path: None }
    }

    /// One of a numbered set, such as an element of a list. The getter and setter get `index`.
    pub const fn indexed(index: usize, get: fn(&C, usize) -> V, set: fn(&mut C, usize, V)) -> Self {
        let index = if index > u32::MAX as usize { u32::MAX } else { index as u32 };
        Self { access: Access::Indexed(get, set), index, path: None }
    }

    /// Says which field it is, so that it is known wherever it was made. `field!` calls this.
    #[doc(hidden)]
    #[must_use]
    pub const fn at_path(self, path: &'static str) -> Self {
        Self { path: Some(path), ..self }
    }

    #[inline(always)]
    pub(crate) fn with_index(self, index: u32) -> Self {
        Self { index, ..self }
    }

    pub(crate) fn id(self) -> PropertyId {
        let [is_indexed, get, set] = self.addresses();
        let name = self.path.map_or(PropertyName::Functions([get, set]), PropertyName::Path);
        PropertyId { name, index: (is_indexed == 1).then_some(self.index) }
    }

    #[inline]
    pub(crate) fn get(self, component: &C) -> V {
        match self.access {
            Access::Plain(get, _) => get(component),
            Access::Indexed(get, _) => get(component, self.index as usize),
        }
    }

    #[inline]
    pub(crate) fn set(self, component: &mut C, value: V) {
        match self.access {
            Access::Plain(_, set) => set(component, value),
            Access::Indexed(_, set) => set(component, self.index as usize, value),
        }
    }

    /// Equal for properties that behave alike but for their index. The converse need not hold.
    #[inline]
    pub(crate) fn addresses(self) -> [usize; 3] {
        match self.access {
            Access::Plain(get, set) => [0, get as usize, set as usize],
            Access::Indexed(get, set) => [1, get as usize, set as usize],
        }
    }
}

impl<C: 'static, V: Value> Property<C, V> {
    /// Notes the value, for a snapshot.
    pub(crate) fn save(self, component: Option<&mut C>, saved: &mut Saved) {
        let Some(component) = component else { return saved.skip() };
        // A transform is kept whole, since an angle does not go back into it bit for bit.
        match (component as &dyn Any).downcast_ref::<Transform>() {
            Some(transform) => saved.push(*transform),
            None => saved.push(self.get(component)),
        }
    }

    /// Puts back the value that was noted at `place`.
    pub(crate) fn load(
        self,
        component: Option<&mut C>,
        saved: &Saved,
        place: usize,
        extent: Extent,
    ) {
        let Some(component) = component else { return };
        let Some(transform) = (component as &mut dyn Any).downcast_mut::<Transform>() else {
            let value = saved.get::<V>(place).filter(|&value| *value != self.get(component));
            return value.into_iter().for_each(|value| self.set(component, value.clone()));
        };
        let Some(old) = saved.get::<Transform>(place) else { return };
        match (self.path.filter(|_| extent == Extent::Property), (old as &dyn Any).downcast_ref()) {
            (Some(path), _) if path.starts_with(".rotation") => transform.rotation = old.rotation,
            (Some(_), Some(old)) => self.set(component, self.get(old)),
            _ => *transform = *old,
        }
    }

    /// Whether it is one of a transform's angles.
    pub(crate) fn is_angle(self) -> bool {
        TypeId::of::<C>() == TypeId::of::<Transform>()
            && self.path.is_some_and(|path| path.starts_with(".rotation."))
    }
}

/// How much of a transform a restore puts back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Whole,
    /// Motions that are not rewound may drive the rest.
    Property,
}

/// Where a running tween's value is.
pub(crate) enum Place<'a, C, V> {
    Bound(&'a mut C, Property<C, V>),
    Unbound(&'a mut V),
}

impl<C, V: Clone> Place<'_, C, V> {
    #[inline]
    pub fn reborrow(&mut self) -> Place<'_, C, V> {
        match self {
            Self::Bound(component, property) => Place::Bound(component, *property),
            Self::Unbound(value) => Place::Unbound(value),
        }
    }

    #[inline]
    pub fn get(&self) -> V {
        match self {
            Self::Bound(component, property) => property.get(component),
            Self::Unbound(value) => V::clone(value),
        }
    }

    #[inline]
    pub fn set(&mut self, new: V) {
        match self {
            Self::Bound(component, property) => property.set(component, new),
            Self::Unbound(value) => **value = new,
        }
    }
}

// Derived impls would ask the same of `C` and `V`.
impl<C, V> Copy for Access<C, V> {}
impl<C, V> Clone for Access<C, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, V> Copy for Property<C, V> {}
impl<C, V> Clone for Property<C, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, V> fmt::Debug for Property<C, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(type_name::<Self>())
    }
}

/// The [`Property`](crate::motion::Property) for a field of a component.
///
/// `as` names a value that the field converts to and from, as glam's vectors do with arrays.
/// `as Text` is for a `String`.
///
/// ```
/// use animbake::motion::{Property, Text, field};
///
/// struct Panel { corner: (f32, f32), title: String }
///
/// const LEFT: Property<Panel, f32> = field!(Panel, corner.0);
/// const CORNER: Property<Panel, [f32; 2]> = field!(Panel, corner as [f32; 2]);
/// const TITLE: Property<Panel, Text> = field!(Panel, title as Text);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __field {
    ($component:ty, $($field:tt).+ $([$index:expr])?) => {
        $crate::motion::Property::<$component, _>::new(
            |component| $crate::motion::AsValue::to_value(&component.$($field).+$([$index])?),
            |component, value| $crate::motion::AsValue::set_value(&mut component.$($field).+$([$index])?, value),
        ).at_path(::core::concat!("" $(, ".", ::core::stringify!($field))+ $(, "[", ::core::stringify!($index), "]")?))
    };
    ($component:ty, $($field:tt).+ as Text) => {
        $crate::motion::Property::<$component, $crate::motion::Text>::new(
            |component| component.$($field).+.as_str().into(),
            |component, text| component.$($field).+.replace_range(.., &text),
        ).at_path(::core::concat!("" $(, ".", ::core::stringify!($field))+))
    };
    ($component:ty, $($field:tt).+ as $value:ty) => {
        $crate::motion::Property::<$component, $value>::new(
            |component| ::core::clone::Clone::clone(&component.$($field).+).into(),
            |component, value| component.$($field).+ = value.into(),
        ).at_path(::core::concat!("" $(, ".", ::core::stringify!($field))+))
    };
}
