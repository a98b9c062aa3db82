//! A camera that orbits a point.

use glam::camera::rh::{proj::directx, view};
use glam::{EulerRot, Mat4, Quat, Vec3, vec3};

pub struct Camera {
    pub target: Vec3,
    pub distance: f32,
    yaw: f32,
    pitch: f32,
}

impl Camera {
    /// Faces a crowd that stands within `reach` of the origin, near enough to make out its front rows.
    /// It stands back from one of many thousands.
    pub fn facing(reach: f32) -> Self {
        let depth = (reach - 0.75).clamp(0.0, 2.4).max(reach / 8.0);
        let target = vec3(0.0, 0.45, (reach - 0.75 - depth * 0.45).max(0.0));
        Self { target, distance: 2.8 + depth * 1.0, yaw: 0.08, pitch: 0.24 }
    }

    /// Looks at a character 1.8 tall from ahead and to its right.
    pub fn beside(target: Vec3) -> Self {
        Self { target, distance: 6.0, yaw: -1.15, pitch: 0.2 }
    }

    /// Turns by so many radians, and stays above the ground.
    pub fn orbit(&mut self, yaw: f32, pitch: f32) {
        self.yaw += yaw;
        self.pitch = (self.pitch + pitch).clamp(0.0, 1.5);
    }

    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * 0.9_f32.powf(notches)).clamp(0.5, 1000.0);
    }

    pub fn eye(&self) -> Vec3 {
        let turn = Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0);
        self.target + turn * Vec3::Z * self.distance
    }

    /// From the world to the screen. Depth runs from 1, near, to 0, which keeps it precise far away.
    pub fn view(&self, aspect: f32) -> Mat4 {
        directx::perspective_infinite_reverse(0.5, aspect, 0.05)
            * view::look_at_mat4(self.eye(), self.target, Vec3::Y)
    }

    /// From the world to a shadow map of what the camera sees best, with depth as in `view`.
    pub fn shadow_view(&self, to_sun: Vec3) -> Mat4 {
        let half = self.distance * 1.8;
        let centre = self.target + (self.target - self.eye()).with_y(0.0) * 0.7;
        directx::orthographic(-half, half, -half, half, 4.0 * half, -4.0 * half)
            * view::look_to_mat4(centre, -to_sun, Vec3::Y)
    }
}
