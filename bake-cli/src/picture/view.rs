//! One clip's figure or meshes on its floor, as one camera sees it at several moments.

use animbake::{Clip, Pose, Time};
use glam::{Quat, Vec2, Vec3, vec2, vec3};
use rayon::prelude::*;

use super::bars::Bars;
use super::body::Body;
use super::camera::Camera;
use super::canvas::{Canvas, FAINT, GRID, LETTER, PAPER};
use super::figure::Figure;
use super::surface::Surface;
use crate::pipeline::sample;

pub const MARGIN: f32 = 14.0;

/// A clip, and the meshes to draw it with.
pub(crate) struct Subject {
    pub clip: Clip,
    pub surface: Option<Surface>,
}

pub struct View {
    clip: Clip,
    times: Vec<Time>,
    /// One for each of `times`.
    poses: Vec<Pose>,
    surface: Option<Surface>,
    /// `None` where the meshes show all that it would.
    figure: Option<Figure>,
    /// The way that a humanoid faces, in degrees.
    heading: Option<f32>,
    pub camera: Camera,
    bars: Bars,
    /// The height of the floor.
    floor: f32,
}

/// Where a view looks from.
#[derive(Clone, Copy)]
pub enum Angle<'a> {
    ThreeQuarter,
    Degrees(f32),
    /// From the side of its body that another view shows.
    Like(&'a View),
}

impl View {
    pub fn new(Subject { clip, surface }: Subject, times: &[Time], angle: Angle) -> Self {
        let rig = clip.rig();
        let pose_at = |&time: &Time| {
            let mut pose = Pose::new(&rig);
            sample(&mut pose, &clip, time);
            pose
        };
        let poses: Vec<Pose> = times.iter().map(pose_at).collect();
        let figure = Figure::of(&rig, &[&clip]);
        let is_character = figure.skinned;
        let figure = Some(figure).filter(|_| match &surface {
            Some(surface) => !surface.acts || is_character && !surface.is_skinned(),
            None => true,
        });
        let outline = |pose: &Pose| {
            let of_figure = figure.iter().flat_map(|figure| figure.outline(pose));
            of_figure.chain(surface.iter().flat_map(|surface| surface.outline(pose))).collect()
        };
        let outlines: Vec<Vec<Vec3>> = poses.par_iter().map(outline).collect();

        let heading = Body::of(&rig, &[&clip]).heading(&poses);
        let yaw = match angle {
            Angle::ThreeQuarter => None,
            Angle::Degrees(yaw) => Some(yaw),
            Angle::Like(other) => {
                let turned = heading.zip(other.heading).map_or(0.0, |(own, its)| own - its);
                Some(other.camera.yaw_degrees + turned)
            }
        };
        let camera = Camera::new(&outlines, is_character, heading.map_or(0.0, front), yaw);
        // The floor is at 0 if the figure stands about there, and otherwise just under it.
        let (low, size) = (camera.bounds.low.y, camera.bounds.size().length());
        let floor = if (-0.05..0.08).contains(&(low / size)) { 0.0 } else { low };
        let bars = Bars::new(&rig, &poses);
        Self { clip, times: times.to_vec(), poses, surface, figure, heading, camera, bars, floor }
    }

    /// How tall a cell of `width` must be for the figure, up to `tallest` widths.
    pub fn height(&self, width: f32, tallest: f32) -> f32 {
        let height = width * (1.0 / self.camera.aspect() + 0.2).clamp(0.6, tallest);
        (height + self.bars.height()).round()
    }

    pub fn cell(&self, moment: usize, size: Vec2) -> Canvas {
        let mut canvas = Canvas::new(size);
        let corner = vec2(MARGIN, MARGIN + LETTER.y);
        let stage = size.y - self.bars.height();
        let area = vec2(size.x - MARGIN, stage - 2.0 * MARGIN) - corner;
        let project = self.camera.projection(moment, corner, area);
        self.draw_floor(&mut canvas, moment, &project);
        if let Some(surface) = &self.surface {
            surface.draw(&mut canvas, &self.poses[moment], &project);
        }
        if let Some(figure) = &self.figure {
            figure.draw(&mut canvas, &self.poses[moment], &project, area.max_element());
        }
        if self.bars.height() > 0.0 {
            let top = stage - MARGIN / 2.0;
            canvas.rectangle(vec2(0.0, top), size, PAPER);
            self.bars.draw(&mut canvas, moment, vec2(MARGIN, top), area.x);
        }
        canvas.text(vec2(MARGIN, 6.0), area.x, &format!("{:.3}", self.times[moment]), FAINT);
        canvas
    }

    /// A round patch of a grid that is fixed in the world, so that travel shows as its sliding by.
    fn draw_floor(&self, canvas: &mut Canvas, moment: usize, project: &impl Fn(Vec3) -> Vec3) {
        let (bounds, travel) = (self.camera.bounds, self.clip.root_motion(self.times[moment]));
        let radius = 0.55 * bounds.size().with_y(0.8 * bounds.size().y).max_element();
        let middle = (bounds.centre() + self.camera.targets[moment]).with_y(self.floor);
        let (turn, step) = (Quat::from_array(travel.rotation()), radius / 3.0);
        let in_world = Vec3::from(travel.translation) + turn * middle;
        for (across, along) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
            for line in -3..=3 {
                let offset = line as f32 * step - in_world.dot(across).rem_euclid(step);
                let half = (radius * radius - offset * offset).sqrt();
                let [from, to] = [-half, half].map(|length| {
                    let drop = vec3(0.0, travel.translation[1], 0.0);
                    project(middle - drop + turn.inverse() * (across * offset + along * length))
                });
                canvas.line(from.truncate(), to.truncate(), 1.0, GRID);
            }
        }
    }
}

/// +Z, unless a body is clearly turned from it. Clips of one character are then seen alike.
fn front(heading_degrees: f32) -> f32 {
    if heading_degrees.abs() < 70.0 { 0.0 } else { heading_degrees }
}
