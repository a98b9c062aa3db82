//! The eases, against their published formulas.

use std::f64::consts::PI;

use animbake::Ease::{self, *};

type Formula = fn(f64) -> f64;

fn bounce(t: f64) -> f64 {
    let (n, d) = (7.5625, 2.75);
    match t {
        _ if t < 1.0 / d => n * t * t,
        _ if t < 2.0 / d => n * (t - 1.5 / d).powi(2) + 0.75,
        _ if t < 2.5 / d => n * (t - 2.25 / d).powi(2) + 0.9375,
        _ => n * (t - 2.625 / d).powi(2) + 0.984375,
    }
}

/// Each family's three eases, with Penner's `In` curve and the one that its `InOut` is made of.
fn families() -> [([Ease; 3], Formula, Option<Formula>); 10] {
    [
        ([InSine, OutSine, InOutSine], |t| 1.0 - (t * PI / 2.0).cos(), None),
        ([InQuad, OutQuad, InOutQuad], |t| t.powi(2), None),
        ([InCubic, OutCubic, InOutCubic], |t| t.powi(3), None),
        ([InQuart, OutQuart, InOutQuart], |t| t.powi(4), None),
        ([InQuint, OutQuint, InOutQuint], |t| t.powi(5), None),
        ([InExpo, OutExpo, InOutExpo], |t| (10.0 * t - 10.0).exp2(), None),
        ([InCirc, OutCirc, InOutCirc], |t| 1.0 - (1.0 - t * t).sqrt(), None),
        (
            [InBack, OutBack, InOutBack],
            |t| 2.70158 * t.powi(3) - 1.70158 * t * t,
            Some(|t| t * t * (3.594_909_5 * t - 2.594_909_5)),
        ),
        (
            [InElastic, OutElastic, InOutElastic],
            |t| -(10.0 * t - 10.0).exp2() * ((10.0 * t - 10.75) * 2.0 * PI / 3.0).sin(),
            Some(|t| -(10.0 * t - 10.0).exp2() * ((10.0 * t - 11.125) * 2.0 * PI / 4.5).sin()),
        ),
        ([InBounce, OutBounce, InOutBounce], |t| 1.0 - bounce(1.0 - t), None),
    ]
}

pub fn all() -> impl Iterator<Item = Ease> {
    let others =
        [Linear, Steps(4), Steps(0), CubicBezier(0.3, -0.6, 0.7, 1.6), Custom(|t| t * 0.9 + 0.05)];
    families().into_iter().flat_map(|(eases, ..)| eases).chain(others)
}

#[test]
fn the_named_eases_follow_penners_formulas() {
    for (eases, curve, halves) in families() {
        let half = halves.unwrap_or(curve);
        for t in (1..128).map(|i| f64::from(i) / 128.0) {
            let both = if t < 0.5 { half(2.0 * t) / 2.0 } else { 1.0 - half(2.0 - 2.0 * t) / 2.0 };
            for (ease, expected) in eases.into_iter().zip([curve(t), 1.0 - curve(1.0 - t), both]) {
                let actual = f64::from(ease.apply(t as f32));
                assert!(
                    (actual - expected).abs() < 1e-5,
                    "{ease:?} at {t}: {actual}, not {expected}"
                );
            }
        }
    }
}

#[test]
fn progress_outside_the_range_gives_the_ends() {
    for ease in all() {
        let eased = [f32::NAN, -1.0, 0.0, 1.0, f32::INFINITY].map(|progress| ease.apply(progress));
        assert_eq!(eased, [0.0, 0.0, 0.0, 1.0, 1.0], "{ease:?}");
    }
}

#[test]
fn steps_jump_at_the_end_of_each_interval() {
    assert_eq!([0.24, 0.25, 0.6, 0.99].map(|t| Steps(4).apply(t)), [0.0, 0.25, 0.5, 0.75]);
}

#[test]
fn a_cubic_bezier_passes_through_the_points_of_its_curve() {
    let along = |a: f32, b: f32, s: f32| 3.0 * (1.0 - s) * s * ((1.0 - s) * a + s * b) + s * s * s;
    for s in (1..20).map(|i| i as f32 / 20.0) {
        let eased = CubicBezier(0.25, 0.1, 0.25, 1.0).apply(along(0.25, 0.25, s));
        assert!((eased - along(0.1, 1.0, s)).abs() < 1e-5, "at {s}");
    }
}

#[test]
fn an_ease_that_gives_nan_is_linear_there() {
    assert_eq!(Custom(|_| f32::NAN).apply(0.25), 0.25);
    assert_eq!(CubicBezier(0.0, f32::NAN, 1.0, 1.0).apply(0.25), 0.25);
}

#[test]
fn eases_can_be_saved_but_for_a_users_function() {
    let saved = serde_json::to_string(&[OutBack, Steps(3)]).unwrap();
    assert_eq!(saved, r#"["OutBack",{"Steps":3}]"#);
    assert!(matches!(serde_json::from_str::<[Ease; 2]>(&saved).unwrap(), [OutBack, Steps(3)]));
    let error = serde_json::to_string(&Custom(f32::sqrt)).unwrap_err().to_string();
    assert!(error.contains("Ease::Custom holds a function"), "{error}");
}
