//! What each glTF property is in Bevy, converted as Bevy's loader converts it.

use std::f32::consts::PI;
use std::ops::Range;

use bevy::camera::ScalingMode;
use bevy::math::Affine2;
use bevy::prelude::*;

/// The numbers of a field's inputs, one after another.
pub(super) type Numbers = [f32; 5];

/// A field of a `T` that tracks can drive.
pub(super) struct Field<T: 'static> {
    pub inputs: &'static [Input],
    pub write: fn(&mut T, Numbers),
    pub differs: fn(&T, &T) -> bool,
}

/// The end of a pointer, the number of its components, and those that are taken.
pub(super) struct Input(pub &'static str, pub usize, pub Range<usize>);

const fn whole(pointer: &'static str, width: usize) -> Input {
    Input(pointer, width, 0..width)
}

/// A field that is set from one pointer.
macro_rules! plain {
    ($pointer:expr => $field:ident) => {
        plain!($pointer, 1 => $field = |[number, ..]| number)
    };
    ($pointer:expr, $width:literal => $field:ident = |$numbers:pat_param| $value:expr) => {
        Field {
            inputs: const { &[whole($pointer, $width)] },
            write: |own, $numbers| own.$field = $value,
            differs: |one, other| one.$field != other.$field,
        }
    };
}

const BASE_COLOR: &str = "pbrMetallicRoughness/baseColorFactor";

pub(super) static MATERIAL: &[Field<StandardMaterial>] = &[
    // The alpha is apart, so that a mesh can fade while its colour changes.
    Field {
        inputs: &[Input(BASE_COLOR, 4, 0..3)],
        write: |own, [r, g, b, ..]| {
            own.base_color = Color::linear_rgba(r, g, b, own.base_color.alpha())
        },
        differs: |one, other| one.base_color.with_alpha(1.0) != other.base_color.with_alpha(1.0),
    },
    Field {
        inputs: &[Input(BASE_COLOR, 4, 3..4)],
        write: |own, [alpha, ..]| own.base_color.set_alpha(alpha),
        differs: |one, other| one.base_color.alpha() != other.base_color.alpha(),
    },
    plain!("pbrMetallicRoughness/metallicFactor" => metallic),
    plain!("pbrMetallicRoughness/roughnessFactor" => perceptual_roughness),
    Field {
        inputs: &[whole("alphaCutoff", 1)],
        write: |own, [new, ..]| {
            if let AlphaMode::Mask(cutoff) = &mut own.alpha_mode {
                *cutoff = new;
            }
        },
        differs: |one, other| one.alpha_mode != other.alpha_mode,
    },
    plain!("extensions/KHR_materials_anisotropy/anisotropyStrength" => anisotropy_strength),
    plain!("extensions/KHR_materials_anisotropy/anisotropyRotation" => anisotropy_rotation),
    plain!("extensions/KHR_materials_clearcoat/clearcoatFactor" => clearcoat),
    plain!("extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor" => clearcoat_perceptual_roughness),
    plain!("extensions/KHR_materials_diffuse_transmission/diffuseTransmissionFactor" => diffuse_transmission),
    plain!("extensions/KHR_materials_ior/ior" => ior),
    plain!("extensions/KHR_materials_specular/specularFactor", 1 => reflectance = |[factor, ..]| factor * 0.5),
    plain!("extensions/KHR_materials_specular/specularColorFactor", 3 => specular_tint = |[r, g, b, ..]| Color::linear_rgb(r, g, b)),
    plain!("extensions/KHR_materials_transmission/transmissionFactor" => specular_transmission),
    plain!("extensions/KHR_materials_volume/thicknessFactor" => thickness),
    plain!("extensions/KHR_materials_volume/attenuationDistance" => attenuation_distance),
    plain!("extensions/KHR_materials_volume/attenuationColor", 3 => attenuation_color = |[r, g, b, ..]| Color::linear_rgb(r, g, b)),
];

pub(super) static EMISSIVE: Field<StandardMaterial> = Field {
    inputs: &[
        whole("emissiveFactor", 3),
        whole("extensions/KHR_materials_emissive_strength/emissiveStrength", 1),
    ],
    write: |own, [r, g, b, strength, _]| own.emissive = LinearRgba::rgb(r, g, b) * strength,
    differs: |one, other| one.emissive != other.emissive,
};

/// Its pointers lead on from a texture's `KHR_texture_transform`.
pub(super) static TEXTURE_TRANSFORM: Field<StandardMaterial> = Field {
    inputs: &[whole("offset", 2), whole("rotation", 1), whole("scale", 2)],
    write: |own, [x, y, rotation, width, height]| {
        own.uv_transform =
            Affine2::from_scale_angle_translation(vec2(width, height), -rotation, vec2(x, y));
    },
    differs: |one, other| one.uv_transform != other.uv_transform,
};

/// Candela as lumens.
const SPHERE: f32 = 4.0 * PI;

pub(super) static DIRECTIONAL_LIGHT: &[Field<DirectionalLight>] = &[
    plain!("color", 3 => color = |[r, g, b, ..]| Color::srgb(r, g, b)),
    plain!("intensity" => illuminance),
];

pub(super) static POINT_LIGHT: &[Field<PointLight>] = &[
    plain!("color", 3 => color = |[r, g, b, ..]| Color::srgb(r, g, b)),
    plain!("intensity", 1 => intensity = |[candela, ..]| candela * SPHERE),
    plain!("range" => range),
];

pub(super) static SPOT_LIGHT: &[Field<SpotLight>] = &[
    plain!("color", 3 => color = |[r, g, b, ..]| Color::srgb(r, g, b)),
    plain!("intensity", 1 => intensity = |[candela, ..]| candela * SPHERE),
    plain!("range" => range),
    plain!("range" => radius),
    plain!("spot/innerConeAngle" => inner_angle),
    plain!("spot/outerConeAngle" => outer_angle),
];

pub(super) static PERSPECTIVE: &[Field<PerspectiveProjection>] = &[
    plain!("perspective/yfov" => fov),
    plain!("perspective/aspectRatio" => aspect_ratio),
    plain!("perspective/znear" => near),
    plain!("perspective/zfar" => far),
];

pub(super) static ORTHOGRAPHIC: &[Field<OrthographicProjection>] = &[
    Field {
        inputs: &[whole("orthographic/xmag", 1)],
        write: |own, [viewport_width, ..]| {
            own.scaling_mode = ScalingMode::FixedHorizontal { viewport_width }
        },
        differs: |one, other| width(one) != width(other),
    },
    plain!("orthographic/znear" => near),
    plain!("orthographic/zfar" => far),
];

fn width(projection: &OrthographicProjection) -> Option<f32> {
    match projection.scaling_mode {
        ScalingMode::FixedHorizontal { viewport_width } => Some(viewport_width),
        _ => None,
    }
}
