//! Draws to a PNG or a GIF file, with no display.

use std::io::Cursor;
use std::path::Path;

use animbake::Time;
use anyhow::{Context, Result};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, Frame, RgbImage};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::model::Model;
use crate::render::{Gpu, Renderer};
use crate::stage::Stage;

/// A GIF counts time in hundredths of a second, which this rate divides.
const GIF_FPS: u32 = 20;
/// From 1, for the best colours, to 30.
const GIF_QUANTISER_SPEED: i32 = 10;

pub struct Studio {
    renderer: Renderer,
    target: wgpu::TextureView,
}

impl Studio {
    pub fn new(models: &[Model], stage: &dyn Stage, size: [u32; 2]) -> Result<Self> {
        let options = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let gpu = Gpu::open(&wgpu::Instance::new(options), None)?;
        let format = TextureFormat::Rgba8UnormSrgb;
        let target = gpu.target(size, format, 1, TextureUsages::COPY_SRC);
        Ok(Self { renderer: Renderer::new(gpu, format, models, stage)?, target })
    }

    pub fn write_png(&mut self, stage: &mut dyn Stage, path: &Path) -> Result<()> {
        let mut png = Cursor::new(Vec::new());
        self.draw(stage)?.write_to(&mut png, image::ImageFormat::Png)?;
        save(path, png.get_ref())
    }

    pub fn write_gif(&mut self, stage: &mut dyn Stage, duration: Time, path: &Path) -> Result<()> {
        let mut gif = Vec::new();
        let mut encoder = GifEncoder::new_with_speed(&mut gif, GIF_QUANTISER_SPEED);
        encoder.set_repeat(Repeat::Infinite)?;
        for _ in 0..(duration.as_secs() * f64::from(GIF_FPS)) as u32 {
            stage.step(Time::hz(GIF_FPS))?;
            let picture = DynamicImage::from(self.draw(stage)?).into_rgba8();
            encoder.encode_frame(Frame::from_parts(
                picture,
                0,
                0,
                Delay::from_numer_denom_ms(1000, GIF_FPS),
            ))?;
        }
        drop(encoder);
        save(path, &gif)
    }

    fn draw(&mut self, stage: &mut dyn Stage) -> Result<RgbImage> {
        let camera = stage.camera();
        self.renderer.draw(stage, &camera, &self.target);
        download(&self.renderer.gpu, self.target.texture())
    }
}

fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn download(gpu: &Gpu, texture: &wgpu::Texture) -> Result<RgbImage> {
    let (width, height) = (texture.width(), texture.height());
    let row = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(row * height),
        usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    gpu.queue.submit([encoder.finish()]);

    // If this fails, so does `get_mapped_range`.
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
    let bytes = buffer.get_mapped_range(..)?;
    Ok(RgbImage::from_fn(width, height, |x, y| {
        let at = (y * row + x * 4) as usize;
        [bytes[at], bytes[at + 1], bytes[at + 2]].into()
    }))
}
