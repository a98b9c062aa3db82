//! Draws one clip, as a contact sheet or as the frames of a film.

use std::error::Error;

use animbake::{Clip, Time};
use glam::{Vec2, vec2};

use super::canvas::{BRIGHT, Canvas, FAINT, GRID, LETTER};
use super::gif;
use super::time_bar::TimeBar;
use super::view::{Angle, MARGIN, Subject, View};
use crate::table;

const SHEET_FRAMES: i64 = 12;
const SHEET_WIDTH: f32 = 1440.0;
const FILM_RATE: f64 = 25.0;
const MOST_FILM_FRAMES: f64 = 250.0;
/// Over all frames, which are held in memory together.
const MOST_FILM_NODES: f64 = 1e6;
const FILM_SIDE: f32 = 480.0;
const HEADING: f32 = 28.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Png,
    Gif,
}

pub(crate) struct Preview {
    clip: Clip,
    format: Format,
    times: Vec<Time>,
    /// Side by side in each cell, with the clip's own last.
    views: Vec<View>,
    time_bar: TimeBar,
}

impl Preview {
    pub fn new(
        subject: Subject,
        beside: Option<Subject>,
        format: Format,
        yaw_degrees: Option<f32>,
    ) -> Self {
        let clip = subject.clip.clone();
        let (rig, duration) = (clip.rig(), clip.duration());
        // A film starts again where it would show the end, so that a loop does not stutter.
        let (count, spans) = match format {
            _ if duration == Time::ZERO => (1, 1),
            Format::Png => (SHEET_FRAMES, SHEET_FRAMES - 1),
            Format::Gif => {
                let most = (MOST_FILM_NODES / rig.node_count() as f64).clamp(2.0, MOST_FILM_FRAMES);
                let count = (duration.as_secs() * FILM_RATE).round().clamp(2.0, most) as i64;
                (count, if clip.is_looping() { count } else { count - 1 })
            }
        };
        let time = |index| i128::from(duration.ticks()) * i128::from(index) / i128::from(spans);
        let times: Vec<Time> =
            (0..count).map(|index| Time::from_ticks(time(index) as i64)).collect();
        let own =
            View::new(subject, &times, yaw_degrees.map_or(Angle::ThreeQuarter, Angle::Degrees));
        let beside = beside.map(|other| View::new(other, &times, Angle::Like(&own)));
        let views = beside.into_iter().chain([own]).collect();
        Self { time_bar: TimeBar::new(&clip), clip, format, times, views }
    }

    pub fn frame_count(&self) -> usize {
        self.times.len()
    }

    pub fn encode(&self) -> Result<Vec<u8>, Box<dyn Error>> {
        Ok(match self.format {
            Format::Png => self.sheet().0.encode_png()?,
            Format::Gif => gif::encode(self.frame_count(), self.clip.duration(), |moment| {
                self.film_frame(moment)
            })?,
        })
    }

    fn sheet(&self) -> Canvas {
        let count = self.frame_count();
        let is_narrow = self.views.iter().all(|view| view.camera.aspect() < 0.85);
        let across: usize = if is_narrow { 6 } else { 4 };
        let width = if count == 1 { FILM_SIDE } else { SHEET_WIDTH / across as f32 };
        let columns = across / self.views.len();
        let cell = self.cell_size(width, 1.7);
        let cells = |across: usize, down: usize| cell * vec2(across as f32, down as f32);
        let mut sheet = self.page(cells(columns.min(count), count.div_ceil(columns)), &self.times);
        for moment in 0..count {
            let mut canvas = self.cell(moment, cell);
            canvas.rectangle(Vec2::ZERO, vec2(1.0, cell.y), GRID);
            canvas.rectangle(Vec2::ZERO, vec2(cell.x, 1.0), GRID);
            sheet.paste(cells(moment % columns, moment / columns) + Vec2::Y * HEADING, &canvas);
        }
        sheet
    }

    fn film_frame(&self, moment: usize) -> Canvas {
        let size = self.cell_size(FILM_SIDE, 1.0);
        let mut frame = self.page(size, &self.times[moment..=moment]);
        frame.paste(Vec2::Y * HEADING, &self.cell(moment, size));
        frame
    }

    /// For views that are each `width` wide, and up to `tallest` widths tall.
    fn cell_size(&self, width: f32, tallest: f32) -> Vec2 {
        let height = self.views.iter().map(|view| view.height(width, tallest)).fold(0.0, f32::max);
        vec2(width * self.views.len() as f32, height)
    }

    fn cell(&self, moment: usize, size: Vec2) -> Canvas {
        let (mut canvas, width) = (Canvas::new(size), size.x / self.views.len() as f32);
        for (place, view) in self.views.iter().enumerate() {
            canvas.paste(Vec2::X * width * place as f32, &view.cell(moment, size.with_x(width)));
        }
        canvas
    }

    /// An empty area between a heading and a time bar, which marks the times that are `shown`.
    fn page(&self, area: Vec2, shown: &[Time]) -> Canvas {
        let clip = &self.clip;
        let mut canvas = Canvas::new(area + Vec2::Y * (HEADING + self.time_bar.height()));
        self.time_bar.draw(
            &mut canvas,
            vec2(MARGIN, HEADING + area.y),
            area.x - 2.0 * MARGIN,
            shown,
        );
        let frames = table::count(clip.frame_count(), "frame");
        let facts = format!("{:.3}, {frames} at {} fps", clip.duration(), clip.fps());
        let room = area.x - 2.0 * MARGIN - LETTER.x * facts.len() as f32;
        canvas.text(vec2(MARGIN, 7.0), room - MARGIN, clip.name(), BRIGHT);
        canvas.text(vec2(MARGIN + room, 7.0), f32::MAX, &facts, FAINT);
        canvas
    }
}
