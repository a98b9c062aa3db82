//! The morph weights and named tracks that change in a clip, as labelled bars.

use animbake::{Pose, Rig};
use glam::{Vec2, vec2};

use super::canvas::{COOL, Canvas, FAINT, GRID, LETTER};

const MOST_BARS: usize = 8;

pub struct Bars(Vec<Bar>);

struct Bar {
    label: String,
    /// One a moment.
    values: Vec<f32>,
}

impl Bars {
    pub fn new(rig: &Rig, poses: &[Pose]) -> Self {
        let bar = |label: String, value: &dyn Fn(&Pose) -> f32| {
            let values: Vec<f32> = poses.iter().map(value).collect();
            values.iter().any(|&value| value != values[0]).then_some(Bar { label, values })
        };
        let weights = (0..rig.node_count()).flat_map(|node| {
            let targets = rig.morph_targets(node).enumerate();
            targets.filter_map(move |(index, name)| {
                bar(name.to_owned(), &|pose| pose.weights(node)[index])
            })
        });
        let tracks = rig.tracks().flat_map(|(name, width)| {
            (0..width).filter_map(move |lane| {
                let label = if width > 1 { format!("{name}[{lane}]") } else { name.to_owned() };
                bar(label, &|pose| pose.track(name).map_or(0.0, |values| values[lane]))
            })
        });
        Self(weights.chain(tracks).take(MOST_BARS).collect())
    }

    pub fn height(&self) -> f32 {
        LETTER.y * self.0.len() as f32
    }

    pub fn draw(&self, canvas: &mut Canvas, moment: usize, corner: Vec2, width: f32) {
        for (row, Bar { label, values }) in self.0.iter().enumerate() {
            let corner = corner + Vec2::Y * LETTER.y * row as f32;
            canvas.text(corner, 0.62 * width, label, FAINT);
            // A bar spans 0 to 1, or more where its values do.
            let low = values.iter().copied().fold(0.0, f32::min);
            let high = values.iter().copied().fold(1.0, f32::max);
            let (start, full) =
                (corner + vec2(0.65 * width, 3.0), vec2(0.35 * width, LETTER.y - 5.0));
            canvas.rectangle(start, full, GRID);
            canvas.rectangle(start, full * vec2((values[moment] - low) / (high - low), 1.0), COOL);
        }
    }
}
