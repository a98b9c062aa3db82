//! Lines, dots and text on pixels, in a few inks.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoFont, MonoTextStyle, iso_8859_1};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};
use glam::Vec2;
use tiny_skia::{
    Color, ColorU8, FillRule, LineCap, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform,
};

/// Red, green and blue.
pub type Ink = [u8; 3];

pub const PAPER: Ink = [24, 27, 34];
pub const GRID: Ink = [52, 58, 70];
pub const FAINT: Ink = [130, 139, 156];
pub const BRIGHT: Ink = [232, 234, 238];
pub const WARM: Ink = [255, 150, 64];
pub const COOL: Ink = [78, 174, 255];
pub const RED: Ink = [244, 88, 96];
pub const GREEN: Ink = [104, 212, 116];
/// Meshes are shaded in these.
pub const PALE: Ink = [226, 222, 214];
pub const PALE_WARM: Ink = [255, 186, 128];
pub const PALE_COOL: Ink = [140, 200, 255];
pub const INKS: [Ink; 10] =
    [GRID, FAINT, BRIGHT, WARM, COOL, RED, GREEN, PALE, PALE_WARM, PALE_COOL];

const FONT: MonoFont = iso_8859_1::FONT_7X14;
pub const LETTER: Vec2 = Vec2::new(7.0, 14.0);

pub struct Canvas(pub Pixmap);

impl Canvas {
    pub fn new(size: Vec2) -> Self {
        let mut pixels =
            Pixmap::new(size.x as u32, size.y as u32).expect("pictures have small, fixed sizes");
        pixels.fill(Color::from_rgba8(PAPER[0], PAPER[1], PAPER[2], 255));
        Self(pixels)
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, ink: Ink) {
        let mut path = PathBuilder::new();
        path.move_to(from.x, from.y);
        path.line_to(to.x, to.y);
        if let Some(path) = path.finish() {
            let stroke = Stroke { width, line_cap: LineCap::Round, ..Stroke::default() };
            self.0.stroke_path(&path, &paint(ink), &stroke, Transform::identity(), None);
        }
    }

    pub fn dot(&mut self, at: Vec2, radius: f32, ink: Ink) {
        if let Some(path) = PathBuilder::from_circle(at.x, at.y, radius) {
            self.0.fill_path(&path, &paint(ink), FillRule::Winding, Transform::identity(), None);
        }
    }

    pub fn rectangle(&mut self, corner: Vec2, size: Vec2, ink: Ink) {
        if let Some(rect) = Rect::from_xywh(corner.x, corner.y, size.x, size.y) {
            self.0.fill_path(
                &PathBuilder::from_rect(rect),
                &paint(ink),
                FillRule::Winding,
                Transform::identity(),
                None,
            );
        }
    }

    /// Writes one line. One wider than `width` loses its middle, as names differ at their ends.
    pub fn text(&mut self, corner: Vec2, width: f32, text: &str, ink: Ink) {
        let letters: Vec<char> =
            text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
        let room = ((width / LETTER.x) as usize).max(6);
        let text: String = match letters.len() > room {
            true => {
                let (head, tail) = (room / 3, room - room / 3 - 2);
                letters[..head]
                    .iter()
                    .chain(&['.'; 2])
                    .chain(&letters[letters.len() - tail..])
                    .collect()
            }
            false => letters.iter().collect(),
        };
        let corner = Point::new(corner.x as i32, corner.y as i32);
        let style = MonoTextStyle::new(&FONT, BinaryColor::On);
        let Ok(_) =
            Text::with_baseline(&text, corner, style, Baseline::Top).draw(&mut Pen(self, ink));
    }

    pub fn paste(&mut self, corner: Vec2, other: &Self) {
        let (paint, identity) = (Default::default(), Transform::identity());
        self.0.draw_pixmap(
            corner.x as i32,
            corner.y as i32,
            other.0.as_ref(),
            &paint,
            identity,
            None,
        );
    }
}

fn paint([red, green, blue]: Ink) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

/// Takes the pixels of letters.
struct Pen<'a>(&'a mut Canvas, Ink);

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        Size::new(self.0.0.width(), self.0.0.height())
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        let (Size { width, height }, [red, green, blue]) = (self.size(), self.1);
        for Pixel(Point { x, y }, _) in pixels {
            if (x as u32) < width && (y as u32) < height {
                let ink = ColorU8::from_rgba(red, green, blue, 255).premultiply();
                self.0.0.pixels_mut()[(y as u32 * width + x as u32) as usize] = ink;
            }
        }
        Ok(())
    }
}
