//! Draws the speeds and turns that a motion database covers.

use animbake::write::Database;
use glam::{Vec2, Vec3, vec2};

use super::canvas::{BRIGHT, COOL, Canvas, FAINT, GRID, LETTER, WARM};
use crate::bake::matching::Coverage;

const SIDE: f32 = 480.0;
const MARGIN: f32 = 48.0;
/// The degrees a second between two lines.
const TURN_LINES: f32 = 90.0;

/// A square of the picture, and the values at its top left and bottom right corners.
struct Plot {
    corner: Vec2,
    values: [Vec2; 2],
}

/// A dot for each frame: by its velocity on the left, and by its turn and its speed on the right.
pub fn draw(database: &Database) -> Canvas {
    let paces = Vec::from_iter(database.paces.iter().copied().map(Vec3::from));
    let most = |of: fn(&Vec3) -> f32| paces.iter().map(of).fold(1e-3, f32::max);
    let line = 2.0 * Coverage::band_width(most(|pace| pace.truncate().length()));
    let speed = (most(|pace| pace.truncate().length()) / line).ceil() * line;
    let turn = (most(|pace| pace.z.abs().to_degrees()) / TURN_LINES).ceil().min(8.0) * TURN_LINES;

    let mut canvas = Canvas::new(vec2(2.0 * SIDE + 3.0 * MARGIN, SIDE + 3.0 * MARGIN));
    let legend =
        format!("{}: each blue dot is a frame, and each orange one a steady gait", database.name);
    canvas.text(vec2(MARGIN, 12.0), 2.0 * SIDE, &legend, BRIGHT);
    // The character faces up the page, so its left, which is +x, is on the left.
    let corner = vec2(MARGIN, 1.75 * MARGIN);
    let velocities = Plot { corner, values: [Vec2::splat(speed), Vec2::splat(-speed)] };
    let turns = Plot {
        corner: corner + Vec2::X * (SIDE + MARGIN),
        values: [vec2(turn, speed), vec2(-turn, 0.0)],
    };
    velocities.frame(&mut canvas, Vec2::splat(line), "m/s from above, with its front up the page");
    turns.frame(
        &mut canvas,
        vec2(TURN_LINES, line),
        "degrees a second to the left and the right, and m/s",
    );

    let gaits = database.gaits.iter().map(|&frame| (&paces[frame as usize], 4.0, WARM));
    for (pace, radius, ink) in paces.iter().map(|pace| (pace, 1.2, COOL)).chain(gaits) {
        canvas.dot(velocities.place(pace.truncate()), radius, ink);
        canvas.dot(turns.place(vec2(pace.z.to_degrees(), pace.truncate().length())), radius, ink);
    }
    canvas
}

impl Plot {
    fn place(&self, value: Vec2) -> Vec2 {
        let [first, last] = self.values;
        self.corner + ((value - first) / (last - first)).clamp(Vec2::ZERO, Vec2::ONE) * SIDE
    }

    /// Its title, and a numbered line at each `step` of either axis.
    fn frame(&self, canvas: &mut Canvas, step: Vec2, title: &str) {
        canvas.text(self.corner - Vec2::Y * 24.0, SIDE, title, FAINT);
        let [first, last] = self.values;
        for (axis, across) in [(0, Vec2::Y), (1, Vec2::X)] {
            for line in 0..=((first[axis] - last[axis]) / step[axis]).round() as usize {
                let mut value = first;
                value[axis] -= line as f32 * step[axis];
                let start = self.place(value);
                canvas.line(start, start + across * SIDE, 1.0, GRID);
                let label = ((value[axis].abs() * 1e3).round() / 1e3).to_string();
                let size = LETTER * vec2(label.len() as f32, 1.0);
                let away = [vec2(-size.x / 2.0, SIDE + 6.0), vec2(-size.x - 6.0, -size.y / 2.0)];
                canvas.text(start + away[axis], SIDE, &label, FAINT);
            }
        }
    }
}
