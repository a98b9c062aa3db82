//! Each step's time, place and points, as bytes that the page decodes only when it shows them.

use animbake::replay::Step;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::Vec3;
use serde::{Serialize, Serializer};

use crate::picture::{Figure, Style};

/// In all the steps of a page. It makes about 250 MB, which is near the longest text that a browser holds.
pub(super) const MOST_POINTS: usize = 30_000_000;

#[derive(Serialize)]
pub(super) struct Poses {
    /// The two points of each line, and how it is drawn.
    lines: Vec<(usize, usize, &'static str)>,
    /// An `f64` for each step, in seconds.
    #[serde(serialize_with = "base64")]
    times: Vec<u8>,
    /// Six `f32` for each: where the model stands, and its front.
    #[serde(serialize_with = "base64")]
    places: Vec<u8>,
    /// For each, four `f32`: a centre and a unit. Then three `i16` for each point, in those units from there,
    /// and two bytes more so that each step starts on a whole group of Base64.
    #[serde(serialize_with = "base64")]
    points: Vec<u8>,
}

impl Poses {
    pub fn new(figure: &Figure) -> Self {
        let lines = figure.lines.iter().map(|line| {
            let style = match line.style {
                Style::Bone(1) => "left",
                Style::Bone(-1) => "right",
                Style::Bone(_) | Style::Edge => "middle",
                Style::Link => "link",
                Style::Axis(axis) => ["x", "y", "z"][axis],
            };
            (line.ends[0], line.ends[1], style)
        });
        Self { lines: lines.collect(), times: Vec::new(), places: Vec::new(), points: Vec::new() }
    }

    pub fn push(&mut self, step: &Step, figure: &Figure) {
        let place = step.place.to_matrix();
        let origin = Vec3::from(place.translation());
        let front = Vec3::from(place.rows.map(|row| row[2])).normalize_or_zero();
        self.times.extend(step.time.as_secs().to_le_bytes());
        self.places
            .extend([origin, front].iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));

        let in_world = |point: Vec3| Vec3::from(place.transform_point(point));
        let points: Vec<Vec3> = figure.place(&step.pose).into_iter().map(in_world).collect();
        let low = points.iter().copied().reduce(Vec3::min).unwrap_or(origin);
        let high = points.iter().copied().reduce(Vec3::max).unwrap_or(origin);
        let centre = low.midpoint(high);
        let unit = ((high - centre).max_element() / f32::from(i16::MAX)).max(f32::MIN_POSITIVE);
        self.points.extend(centre.extend(unit).to_array().into_iter().flat_map(f32::to_le_bytes));
        for point in points {
            for along in ((point - centre) / unit).round().to_array() {
                self.points.extend_from_slice(&(along as i16).to_le_bytes());
            }
        }
        self.points.extend([0; 2]);
    }
}

fn base64<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&BASE64_STANDARD.encode(bytes))
}
