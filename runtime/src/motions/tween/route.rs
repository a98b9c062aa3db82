//! Tweens along paths, at even speed.

use std::sync::Arc;

use super::curve::{PathShape, Shape};
use super::path::{Path, PathForm, Waypoints};
use super::tween::{Pace, Tween, TweenBuilder, tween};
use crate::math::{Quat, Transform, Vec3, quat, vec3};
use crate::motions::property::{PLACE_PATH, Property, Value};

/// A path through some points, for [`along`](TweenBuilder::along) or [`face_along`].
///
/// ```
/// use animbake::motion::{Route, TRANSLATION, per_second, tween};
///
/// let corners = [[4.0, 0.0, 0.0], [4.0, 0.0, 3.0]];
/// let patrol = tween(TRANSLATION).along(Route::lines(corners).from_here().closed(), per_second(1.5));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Route<const N: usize>(Waypoints<N>);

impl<const N: usize> Route<N> {
    /// Straight from point to point.
    pub fn lines(points: impl IntoIterator<Item = impl Into<[f32; N]>>) -> Self {
        Self::new(PathForm::Lines, points)
    }

    /// Through the points on a centripetal Catmull-Rom spline, which makes no loops or cusps between them.
    pub fn spline(points: impl IntoIterator<Item = impl Into<[f32; N]>>) -> Self {
        Self::new(PathForm::Spline, points)
    }

    /// Cubic Bézier segments: a start, then two handles and an end for each. Three points make one
    /// quadratic segment.
    pub fn bezier(points: impl IntoIterator<Item = impl Into<[f32; N]>>) -> Self {
        Self::new(PathForm::Bezier, points)
    }

    fn new(form: PathForm, points: impl IntoIterator<Item = impl Into<[f32; N]>>) -> Self {
        let points = points.into_iter().map(Into::into).collect();
        Self(Waypoints { form, points, starts_here: false, is_closed: false })
    }

    /// Puts the value that the tween finds before the first point. The other points stay where they are.
    pub fn from_here(self) -> Self {
        Self(Waypoints { starts_here: true, ..self.0 })
    }

    /// Goes on back to its start. A spline's seam is smooth, and the others close with a straight line.
    pub fn closed(self) -> Self {
        Self(Waypoints { is_closed: true, ..self.0 })
    }
}

impl<C, const N: usize> TweenBuilder<C, [f32; N]> {
    /// Along `route`, at even speed.
    pub fn along(self, route: Route<N>, pace: impl Into<Pace>) -> Tween<C, [f32; N]> {
        match Path::new(route.0) {
            Ok(path) => self.follow_path(path.ends(), Arc::new(path), pace.into()),
            Err(problem) => self.to([0.0; N], pace).require(false, problem),
        }
    }

    /// Along a [`Route::bezier`].
    ///
    /// Add [`relative`](Tween::relative) to move the whole path to wherever the value is.
    pub fn bezier(
        self,
        points: impl IntoIterator<Item = impl Into<[f32; N]>>,
        pace: impl Into<Pace>,
    ) -> Tween<C, [f32; N]> {
        self.along(Route::bezier(points), pace)
    }

    /// Along a [`Route::spline`]. If the last point is the first, the seam is smooth too.
    ///
    /// Add [`relative`](Tween::relative) to move the whole path to wherever the value is.
    pub fn catmull_rom(
        self,
        points: impl IntoIterator<Item = impl Into<[f32; N]>>,
        pace: impl Into<Pace>,
    ) -> Tween<C, [f32; N]> {
        self.along(Route::spline(points), pace)
    }
}

impl<C, V: Value> TweenBuilder<C, V> {
    fn follow_path(
        self,
        (start, end): (Option<V>, V),
        path: Arc<dyn PathShape<V>>,
        pace: Pace,
    ) -> Tween<C, V> {
        let length = path.length(start.as_ref().unwrap_or(&end));
        self.build(start, end, Shape::Path(path), pace, |_, _| Some(length))
            .require(length.is_finite(), "a path's points are not all finite")
    }
}

/// Moves a transform along `route`, and turns it so that its own `forward` axis points the way it goes.
///
/// Its `up` axis stays as near to the parent's as it can: +Y for a character, or +Z for a sprite.
pub fn face_along(
    route: Route<3>,
    forward: impl Into<[f32; 3]>,
    up: impl Into<[f32; 3]>,
    pace: impl Into<Pace>,
) -> Tween<Transform, Transform> {
    let forward = forward.into();
    let up = up.into();
    let has_axes = vec3::direction(vec3::cross(forward, up)).is_some();
    match Path::new(route.0) {
        Ok(path) => {
            let (start, end) = path.ends();
            let facing = Facing { path, up, unturn: quat::inverse(looking(forward, up)) };
            tween(PLACE).follow_path(
                (start.map(Transform::at), Transform::at(end)),
                Arc::new(facing),
                pace.into(),
            )
        }
        Err(problem) => tween(PLACE).to(Transform::IDENTITY, pace).require(false, problem),
    }
    .require(has_axes, "`forward` and `up` must be two different directions")
}

/// A transform but for its scale.
const PLACE: Property<Transform, Transform> = Property::<Transform, Transform>::new(
    |transform| *transform,
    |transform, place| *transform = Transform { scale: transform.scale, ..place },
)
.at_path(PLACE_PATH);

struct Facing {
    path: Path<3>,
    up: Vec3,
    /// From the transform's own forward axis to +Z.
    unturn: Quat,
}

impl PathShape<Transform> for Facing {
    fn at(&self, start: &Transform, progress: f32) -> Transform {
        let (translation, tangent) = self.path.locate(&start.translation, progress);
        let turned =
            vec3::direction(tangent).map(|ahead| quat::mul(looking(ahead, self.up), self.unturn));
        Transform { translation, rotation: turned.unwrap_or(start.rotation), ..*start }
    }

    fn length(&self, start: &Transform) -> f32 {
        self.path.length(&start.translation)
    }
}

/// The rotation that points +Z `ahead`, with +Y towards `up`.
fn looking(ahead: Vec3, up: Vec3) -> Quat {
    let side =
        vec3::direction(vec3::cross(up, ahead)).unwrap_or_else(|| vec3::perpendicular(ahead));
    quat::from_axes(side, vec3::cross(ahead, side), ahead)
}
