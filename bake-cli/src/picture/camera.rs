//! A view without perspective that fits a whole clip into a rectangle.

use glam::{Mat3, Vec2, Vec3, vec2};

use super::bounds::Bounds;

const PITCH_DEGREES: f32 = 14.0;

pub struct Camera {
    pub yaw_degrees: f32,
    turn: Mat3,
    /// For each moment, the place on the floor that the camera looks over.
    pub targets: Vec<Vec3>,
    /// The box round all moments, each seen from its target.
    pub bounds: Bounds,
    /// That box as it is seen.
    seen: Bounds,
}

impl Camera {
    /// `outlines` hold the points that must be seen, at even times.
    ///
    /// Without `yaw_degrees`, it takes a three-quarter view of the side that is at `front_degrees`.
    pub fn new(
        outlines: &[Vec<Vec3>],
        is_character: bool,
        front_degrees: f32,
        yaw_degrees: Option<f32>,
    ) -> Self {
        let each = Vec::from_iter(outlines.iter().map(|it| Bounds::of(it.iter().copied())));
        let targets = follow(is_character, &each);
        let all = |turn: Mat3| {
            let each = outlines.iter().zip(&targets);
            Bounds::of(
                each.flat_map(|(points, &at)| points.iter().map(move |&it| turn * (it - at))),
            )
        };
        let bounds = all(Mat3::IDENTITY);
        // What is flat or wide is seen more from the front, and what is long more from the side.
        let size = all(Mat3::from_rotation_y(-front_degrees.to_radians())).size();
        let depth_share = size.z / (size.x + size.z).max(f32::MIN_POSITIVE);
        let most = if is_character { 65.0 } else { 30.0 };
        let yaw = yaw_degrees.unwrap_or(front_degrees + (100.0 * depth_share).clamp(20.0, most));
        let turn = Mat3::from_rotation_x(PITCH_DEGREES.to_radians())
            * Mat3::from_rotation_y(-yaw.to_radians());
        Self { yaw_degrees: yaw, turn, seen: all(turn), targets, bounds }
    }

    /// Width over height.
    pub fn aspect(&self) -> f32 {
        self.extent().x / self.extent().y
    }

    /// Maps model space at one moment to pixels within `area`, and to nearness as z.
    pub fn projection(&self, moment: usize, corner: Vec2, area: Vec2) -> impl Fn(Vec3) -> Vec3 {
        let scale = (area / self.extent()).min_element();
        move |point| {
            let seen = self.turn * (point - self.targets[moment]) - self.seen.centre();
            (corner + area / 2.0 + vec2(seen.x, -seen.y) * scale).extend(seen.z * scale)
        }
    }

    fn extent(&self) -> Vec2 {
        self.seen.size().truncate().max(Vec2::splat(1e-6))
    }
}

/// Stands still, unless a character travels so far that it would become small.
fn follow(is_character: bool, each: &[Bounds]) -> Vec<Vec3> {
    let largest = each.iter().map(|bounds| bounds.size().length()).fold(0.0, f32::max);
    let on_floor = |bounds: &Bounds| bounds.centre().with_y(0.0);
    let travel = Bounds::of(each.iter().map(on_floor)).size().length();
    if !is_character || travel < 0.5 * largest {
        return vec![Vec3::ZERO; each.len()];
    }
    // A mean of the moments round each one keeps swinging limbs from shaking the view.
    let smooth = |index: usize| {
        let reach = (each.len() / 12).min(index).min(each.len() - 1 - index);
        each[index - reach..=index + reach].iter().map(on_floor).sum::<Vec3>()
            / (2 * reach + 1) as f32
    };
    (0..each.len()).map(smooth).collect()
}
