//! Fills shaded triangles, with a depth buffer.

use glam::{Vec2, Vec3, vec2, vec3};
use tiny_skia::ColorU8;

use super::canvas::{Canvas, Ink, PAPER};

/// Samples along each side of a pixel, which smooth the edges.
const SAMPLES: usize = 2;
/// Towards the lamp, which is above the viewer's left shoulder. Y is down, as on the canvas.
const LAMP: Vec3 = vec3(-0.36, -0.48, 0.8);
const AMBIENT: f32 = 0.35;

pub struct Raster {
    width: usize,
    height: usize,
    nearness: Vec<f32>,
    colours: Vec<Ink>,
}

impl Raster {
    /// One that covers `canvas`.
    pub fn new(canvas: &Canvas) -> Self {
        let width = SAMPLES * canvas.0.width() as usize;
        let height = SAMPLES * canvas.0.height() as usize;
        let nearness = vec![f32::NEG_INFINITY; width * height];
        Self { width, height, nearness, colours: vec![PAPER; width * height] }
    }

    /// `corners` are in pixels, with nearness as z. Both faces are lit alike, as windings vary.
    pub fn triangle(&mut self, corners: [Vec3; 3], ink: Ink, brightness: f32) {
        let [a, b, c] = corners.map(|corner| corner * SAMPLES as f32);
        let normal = (b - a).cross(c - a);
        if normal.z == 0.0 || !normal.is_finite() {
            return;
        }
        let lit = (normal.normalize() * normal.z.signum()).dot(LAMP).max(0.0);
        let level = brightness * (AMBIENT + (1.0 - AMBIENT) * lit);
        let colour = std::array::from_fn(|channel| {
            let paper = f32::from(PAPER[channel]);
            (paper + (f32::from(ink[channel]) - paper) * level) as u8
        });
        let size = vec2(self.width as f32, self.height as f32);
        let first = a.min(b).min(c).truncate().round().clamp(Vec2::ZERO, size);
        let end = a.max(b).max(c).truncate().round().clamp(Vec2::ZERO, size);
        for y in first.y as usize..end.y as usize {
            for x in first.x as usize..end.x as usize {
                let at = vec2(x as f32, y as f32) + 0.5;
                let share = |from: Vec3, to: Vec3| {
                    (from.truncate() - at).perp_dot(to.truncate() - at) / normal.z
                };
                let shares = vec3(share(b, c), share(c, a), share(a, b));
                let nearness = shares.dot(vec3(a.z, b.z, c.z));
                let sample = y * self.width + x;
                if shares.min_element() >= 0.0 && nearness > self.nearness[sample] {
                    self.nearness[sample] = nearness;
                    self.colours[sample] = colour;
                }
            }
        }
    }

    /// Lays what was filled over the canvas.
    pub fn paint(&self, canvas: &mut Canvas) {
        let across = self.width / SAMPLES;
        for (index, pixel) in canvas.0.pixels_mut().iter_mut().enumerate() {
            let corner = SAMPLES * (index / across * self.width + index % across);
            let behind = [pixel.red(), pixel.green(), pixel.blue()];
            let mut sums = [0; 3];
            for offset in 0..SAMPLES * SAMPLES {
                let sample = corner + offset / SAMPLES * self.width + offset % SAMPLES;
                let is_filled = self.nearness[sample] > f32::NEG_INFINITY;
                let colour = if is_filled { self.colours[sample] } else { behind };
                sums = [0, 1, 2].map(|channel| sums[channel] + usize::from(colour[channel]));
            }
            let [red, green, blue] = sums.map(|sum| (sum / (SAMPLES * SAMPLES)) as u8);
            *pixel = ColorU8::from_rgba(red, green, blue, 255).premultiply();
        }
    }
}
