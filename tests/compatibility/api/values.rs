//! Times, eases, transforms and matrices.

use std::time::Duration;

use animbake::motion::{Color, Rotation, Visible};
use animbake::{Ease, Matrix, Time, Transform, secs};
use glam::{Affine3A, Mat4, Quat, Vec3};
use serde::de::{self, DeserializeOwned, value::U32Deserializer};
use serde::{Deserialize, Serialize};
use serde_json::{from_value, json};

#[test]
fn time_is_whole_ticks() {
    const FRAME: Time = Time::hz(60);
    const TICKS: i64 = Time::from_ticks(5).ticks();
    typed! {
        secs => fn(f32) -> Time;
    }
    implement!(Time => From<Duration>);
    assert_eq!((Time::TICKS_PER_SECOND, TICKS), (705_600_000i64, 5));
    assert_eq!(FRAME * 30, secs(0.5f64));
}

#[test]
fn every_ease_keeps_its_name_in_code_and_in_saves() {
    macro_rules! named {
        ($($name:ident)*) => { [$((Ease::$name, stringify!($name))),*] };
    }
    let named = named!(Linear InSine OutSine InOutSine InQuad OutQuad InOutQuad InCubic OutCubic
        InOutCubic InQuart OutQuart InOutQuart InQuint OutQuint InOutQuint InExpo OutExpo InOutExpo
        InCirc OutCirc InOutCirc InBack OutBack InOutBack InElastic OutElastic InOutElastic InBounce
        OutBounce InOutBounce);
    // Binary formats go by number. The three with arguments are 1 to 3.
    for ((ease, _), number) in named.into_iter().zip([0].into_iter().chain(4..)) {
        let saved = Ease::deserialize(U32Deserializer::<de::value::Error>::new(number));
        assert_eq!(saved.unwrap().apply(0.3), ease.apply(0.3));
    }
    let others = [
        (Ease::Steps(4u32), json!({ "Steps": 4 })),
        (Ease::CubicBezier(0.5f32, 0.0, 0.5, 1.0), json!({ "CubicBezier": [0.5, 0, 0.5, 1] })),
    ];
    for (ease, saved) in named.map(|(ease, name)| (ease, json!(name))).into_iter().chain(others) {
        assert_eq!(from_value::<Ease>(saved).unwrap().apply(0.3), ease.apply(0.3));
    }
    implement!(Ease => Send + Sync);
    assert_eq!(Ease::Custom(|t: f32| t * t).apply(0.5), 0.25f32);
}

#[test]
fn transforms_and_matrices_keep_their_layout() {
    typed! {
        Transform::new => fn([f32; 3], [f32; 4], [f32; 3]) -> Transform;
        Transform::new => fn(Vec3, Quat, Vec3) -> Transform;
        Transform::at => fn([f32; 3]) -> Transform;
        Transform::into_parts => fn(Transform) -> ([f32; 3], [f32; 4], [f32; 3]);
        Transform::to_matrix => fn(&Transform) -> Matrix;
        Matrix::to_cols_array => fn(&Matrix) -> [f32; 16];
        Matrix::translation => fn(&Matrix) -> [f32; 3];
        Matrix { rows: [[0f32; 4]; 3] } * Matrix::IDENTITY => Matrix;
    }
    implement!(Transform, Matrix => Send + Sync + bytemuck::Pod);
    implement!(Transform => Into<(Vec3, Quat, Vec3)>);
    implement!(Matrix => Into<Mat4> + Into<Affine3A>);
    let Transform { rotation, .. } = Transform::IDENTITY;
    let moved = Transform { translation: [1.0, 2.0, 3.0], rotation, scale: [4.0; 3] };
    let numbers: [f32; 10] = bytemuck::cast(moved);
    assert_eq!(numbers, [1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0, 4.0, 4.0, 4.0]);
    let rows: [[f32; 4]; 3] = bytemuck::cast(moved.to_matrix());
    assert_eq!(rows, [[4.0, 0.0, 0.0, 1.0], [0.0, 4.0, 0.0, 2.0], [0.0, 0.0, 4.0, 3.0]]);
}

#[test]
fn saved_values_load() {
    implement!(Time, Ease, Transform, Color, Rotation, Visible => Serialize + DeserializeOwned);
    let transform =
        json!({ "translation": [1, 2, 3], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1] });
    let saved = json!([705_600_000, transform, [1, 1, 1, 1], [0, 0, 0, 1], true]);
    let values =
        (secs(1), Transform::at([1.0, 2.0, 3.0]), Color::WHITE, Rotation::default(), Visible(true));
    assert_eq!(from_value(saved).ok(), Some(values));
}
