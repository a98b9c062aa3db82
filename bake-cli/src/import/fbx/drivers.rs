//! Finds the curves that bear on a property, or on a part of a node's transform, in one take.

use std::collections::BTreeMap;

use ufbx::{AnimCurve, Element, ElementType};

use crate::import::Part;

const TRANSLATION: &str = "Lcl Translation";
const SCALING: &str = "Lcl Scaling";
const ANGLES: [&str; 3] = ["Lcl Rotation", "PreRotation", "PostRotation"];
const ORDER: &str = "RotationOrder";
const PIVOTS: [&str; 4] = ["RotationOffset", "ScalingOffset", "RotationPivot", "ScalingPivot"];
/// As far as ufbx follows properties that are connected to others.
const MOST_CONNECTIONS: usize = 1000;

#[derive(Clone, Copy)]
pub struct Driver<'a> {
    pub curve: &'a AnimCurve,
    /// Whether its values are degrees of a turn.
    pub is_angle: bool,
}

#[derive(Default)]
pub struct Drivers<'a> {
    pub all: Vec<Driver<'a>>,
    /// Whether the take sets any of the properties, which it can do with no curve.
    pub is_set: bool,
    /// Whether the result is straight wherever all the curves are.
    pub is_linear: bool,
}

impl Drivers<'_> {
    /// The widest range of any curve that is no angle, or else 1.
    pub fn range(&self) -> f64 {
        let curves = self.all.iter().filter(|driver| !driver.is_angle).map(|driver| driver.curve);
        let ranges = curves.map(|curve| curve.max_value - curve.min_value);
        ranges.filter(|&range| range > 0.0).reduce(f64::max).unwrap_or(1.0)
    }
}

/// One property of one element.
#[derive(Clone, Copy)]
pub struct Property<'a> {
    pub element: &'a Element,
    pub name: &'a str,
}

impl<'a> Property<'a> {
    pub fn key(self) -> (u32, &'a str) {
        (self.element.element_id, self.name)
    }

    /// The property that gives this one its value. Old files key a blend shape on its mesh.
    pub fn origin(self) -> Self {
        let next = |property: &Self| {
            let flags = ufbx::find_prop(&property.element.props, property.name)?.flags;
            flags.has_any(ufbx::PropFlags::CONNECTED).then_some(())?;
            let link = (property.element.connections_dst.iter())
                .find(|link| link.dst_prop == property.name && !link.src_prop.is_empty())?;
            Some(Self { element: &link.src, name: &link.src_prop })
        };
        std::iter::successors(Some(self), next).take(MOST_CONNECTIONS).last().unwrap_or(self)
    }

    pub fn is_of_transform(self) -> bool {
        let mut names = [TRANSLATION, SCALING, ORDER].into_iter().chain(ANGLES).chain(PIVOTS);
        self.element.type_ == ElementType::Node && names.any(|name| name == self.name)
    }
}

/// All that a take sets.
pub struct Keyed<'a> {
    properties: BTreeMap<(u32, &'a str), (Property<'a>, Vec<&'a AnimCurve>)>,
    layer_weights: Vec<&'a AnimCurve>,
    is_layered: bool,
}

impl<'a> Keyed<'a> {
    pub fn new(take: &'a ufbx::AnimStack) -> Self {
        let mut properties = BTreeMap::new();
        let mut layer_weights = Vec::new();
        for keyed in take.layers.iter().flat_map(|layer| layer.anim_props.iter()) {
            let property = Property { element: &keyed.element, name: &keyed.prop_name };
            let curves = keyed.anim_value.curves.iter().flatten().map(|curve| &**curve);
            let list = match property.element.type_ {
                ElementType::AnimLayer => &mut layer_weights,
                _ => &mut properties.entry(property.key()).or_insert((property, Vec::new())).1,
            };
            list.extend(curves.filter(|curve| !curve.keyframes.is_empty()));
        }
        Self { properties, layer_weights, is_layered: take.layers.len() > 1 }
    }

    pub fn properties(&self) -> impl Iterator<Item = Property<'a>> {
        self.properties.values().map(|entry| entry.0)
    }

    pub fn of_property(&self, property: Property<'a>) -> Drivers<'a> {
        self.of_all(&[property], true)
    }

    pub fn of_part(&self, node: &'a ufbx::Node, part: Part) -> Drivers<'a> {
        let own = |name| Property { element: &node.element, name };
        let scale_of = |node: &'a ufbx::Node| Property { element: &node.element, name: SCALING };
        let turning = ANGLES.into_iter().chain([ORDER]).map(own);
        // Where scale is not simply inherited, helpers hold it, and pass it down by their keys.
        let parent = node.parent.as_deref();
        let inherited = std::iter::successors(parent, |above| above.inherit_scale_node.as_deref());
        let helpers = inherited.map_while(|above| above.scale_helper.as_deref()).map(scale_of);
        let mut properties = Vec::new();
        match part {
            Part::Rotation => return self.of_all(&Vec::from_iter(turning), false),
            Part::Scale if node.is_scale_helper => properties.extend(helpers),
            Part::Scale => properties.push(own(SCALING)),
            Part::Translation => {
                properties.push(own(TRANSLATION));
                properties.extend(helpers.filter(|_| !node.is_scale_helper));
                if PIVOTS.into_iter().any(|name| self.is_in_use(own(name))) {
                    properties.extend(turning.chain(PIVOTS.map(own)).chain([own(SCALING)]));
                }
            }
        }
        self.of_all(&properties, properties.len() == 1)
    }

    fn is_in_use(&self, property: Property<'a>) -> bool {
        let value = ufbx::find_prop(&property.element.props, property.name).map(|it| it.value_vec4);
        self.properties.contains_key(&property.key())
            || value.is_some_and(|value| [value.x, value.y, value.z] != [0.0; 3])
    }

    fn of_all(&self, properties: &[Property<'a>], is_linear: bool) -> Drivers<'a> {
        let mut drivers =
            Drivers { is_linear: is_linear && !self.is_layered, ..Drivers::default() };
        for property in properties {
            let Some((_, curves)) = self.properties.get(&property.origin().key()) else { continue };
            let is_angle = property.is_of_transform() && ANGLES.contains(&property.name);
            drivers.all.extend(curves.iter().map(|&curve| Driver { curve, is_angle }));
            drivers.is_set = true;
        }
        if drivers.is_set {
            let weights = self.layer_weights.iter().map(|&curve| Driver { curve, is_angle: false });
            drivers.all.extend(weights);
        }
        drivers.all.retain(|driver| moves(driver.curve));
        drivers
    }
}

pub fn moves(curve: &AnimCurve) -> bool {
    let has_slope = |key: &ufbx::Keyframe| key.left.dy != 0.0 || key.right.dy != 0.0;
    curve.keyframes.len() > 1
        && (curve.min_value != curve.max_value || curve.keyframes.iter().any(has_slope))
}
