//! Draws one frame to a PNG file, with no display.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::camera::Camera;
use crate::crowd::Crowd;
use crate::model::Model;
use crate::render::{Gpu, Renderer};

pub fn write(model: &Model, crowd: &mut Crowd, size: [u32; 2], path: &Path) -> Result<()> {
    let options = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let gpu = Gpu::open(&wgpu::Instance::new(options), None)?;
    let format = TextureFormat::Rgba8UnormSrgb;
    let target = gpu.target(size, format, 1, TextureUsages::COPY_SRC);
    let (camera, mut renderer) =
        (Camera::facing(crowd.reach), Renderer::new(gpu, format, model, crowd)?);
    renderer.draw(crowd, &camera, &target);

    let mut png = Cursor::new(Vec::new());
    download(&renderer.gpu, target.texture())?.write_to(&mut png, image::ImageFormat::Png)?;
    std::fs::write(path, png.get_ref()).with_context(|| format!("cannot write {}", path.display()))
}

fn download(gpu: &Gpu, texture: &wgpu::Texture) -> Result<image::RgbImage> {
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
    Ok(image::RgbImage::from_fn(width, height, |x, y| {
        let at = (y * row + x * 4) as usize;
        [bytes[at], bytes[at + 1], bytes[at + 2]].into()
    }))
}
