//! Frames to an animated GIF.

use std::collections::HashMap;

use animbake::Time;
use gif::{Encoder, EncodingError, Frame, Repeat};
use rayon::prelude::*;

use super::canvas::{Canvas, INKS, Ink, PAPER};

/// From the paper to each ink. These cover smoothed edges, and one palette keeps frames from flickering.
const SHADES: i32 = 25;

/// A loop of `count` frames that lasts `duration`.
pub fn encode(
    count: usize,
    duration: Time,
    draw: impl Fn(usize) -> Canvas + Sync,
) -> Result<Vec<u8>, EncodingError> {
    let shade = |ink: Ink, level: i32| -> Ink {
        std::array::from_fn(|c| {
            (i32::from(PAPER[c]) + (i32::from(ink[c]) - i32::from(PAPER[c])) * level / SHADES) as u8
        })
    };
    let shades = INKS.into_iter().flat_map(|ink| (1..=SHADES).map(move |level| shade(ink, level)));
    let palette: Vec<Ink> = [PAPER].into_iter().chain(shades).collect();

    // Delays are hundredths of a second. Browsers slow down any under 2.
    let start = |index: usize| (100.0 * duration.as_secs() * index as f64 / count as f64).round();
    let frame = |index: usize| {
        let mut frame = indexed(&draw(index), &palette);
        frame.delay = ((start(index + 1) - start(index)) as u16).max(2);
        frame.make_lzw_pre_encoded();
        frame
    };
    let frames: Vec<Frame> = (0..count).into_par_iter().map(frame).collect();
    let mut encoder =
        Encoder::new(Vec::new(), frames[0].width, frames[0].height, palette.as_flattened())?;
    encoder.set_repeat(Repeat::Infinite)?;
    frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?;
    encoder.into_inner()
}

fn indexed(Canvas(pixels): &Canvas, palette: &[Ink]) -> Frame<'static> {
    let nearest = |colour: &Ink| {
        let gap =
            |ink: &Ink| (0..3).map(|c| u32::from(ink[c].abs_diff(colour[c])).pow(2)).sum::<u32>();
        (0..palette.len()).min_by_key(|&index| gap(&palette[index])).unwrap_or(0) as u8
    };
    let mut known = HashMap::new();
    let indices =
        pixels.pixels().iter().map(|pixel| match [pixel.red(), pixel.green(), pixel.blue()] {
            PAPER => 0,
            colour => *known.entry(colour).or_insert_with_key(nearest),
        });
    Frame::from_indexed_pixels(
        pixels.width() as u16,
        pixels.height() as u16,
        Vec::from_iter(indices),
        None,
    )
}
