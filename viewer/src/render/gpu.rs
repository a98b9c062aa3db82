//! Opens a device, and makes its buffers, textures and bind groups.

use anyhow::{Context, Result, ensure};
use image::imageops;
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use crate::model::Texture;

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).ok().context(
            "found no Vulkan, Metal or DirectX 12 device; with no GPU, install Mesa's Vulkan \
             drivers (Debian's mesa-vulkan-drivers)",
        )?;
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        Ok(Self { adapter, device, queue })
    }

    /// A buffer that starts with `bytes`, and that can be written again.
    pub fn buffer(&self, usage: BufferUsages, bytes: &[u8]) -> Result<wgpu::Buffer> {
        let limits = self.device.limits();
        let most = match usage {
            BufferUsages::STORAGE => limits.max_storage_buffer_binding_size,
            _ => limits.max_buffer_size,
        };
        ensure!(
            bytes.len() as u64 <= most,
            "this needs a buffer of {} bytes, and the GPU allows {most}; simplify the model",
            bytes.len()
        );
        // A shader cannot bind an empty array.
        let contents = if bytes.is_empty() { &[0; 64] } else { bytes };
        let usage = usage | BufferUsages::COPY_DST;
        let buffer = wgpu::util::BufferInitDescriptor { label: None, contents, usage };
        Ok(self.device.create_buffer_init(&buffer))
    }

    /// A texture to draw to.
    pub fn target(
        &self,
        size: [u32; 2],
        format: TextureFormat,
        sample_count: u32,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        let usage = usage | TextureUsages::RENDER_ATTACHMENT;
        let texture = wgpu::TextureDescriptor { sample_count, ..describe(size, format, usage) };
        self.device.create_texture(&texture).create_view(&Default::default())
    }

    /// Uploads a texture with its mipmaps, less any that are too large for the device.
    pub fn texture(&self, texture: &Texture, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
        let halve = |image: &image::RgbaImage| {
            let (width, height) = image.dimensions();
            let half = || imageops::thumbnail(image, (width / 2).max(1), (height / 2).max(1));
            (width.max(height) > 1).then(half)
        };
        let most = self.device.limits().max_texture_dimension_2d;
        let levels = std::iter::successors(Some(texture.image.clone()), halve);
        let levels = Vec::from_iter(levels.filter(|at| at.width().max(at.height()) <= most));
        let (size, usage) = (levels[0].dimensions().into(), TextureUsages::TEXTURE_BINDING);
        let description = wgpu::TextureDescriptor {
            mip_level_count: levels.len() as u32,
            ..describe(size, TextureFormat::Rgba8UnormSrgb, usage)
        };
        let bytes = Vec::from_iter(levels.into_iter().map(|level| level.into_raw())).concat();
        let view = (self.device)
            .create_texture_with_data(&self.queue, &description, Default::default(), &bytes)
            .create_view(&Default::default());
        let sampler = wgpu::SamplerDescriptor {
            address_mode_u: texture.wrap[0],
            address_mode_v: texture.wrap[1],
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        };
        self.bind_sampled(layout, &view, sampler)
    }

    /// Binds a texture, and a sampler that filters it smoothly.
    pub fn bind_sampled(
        &self,
        layout: &wgpu::BindGroupLayout,
        view: &wgpu::TextureView,
        mut sampler: wgpu::SamplerDescriptor,
    ) -> wgpu::BindGroup {
        sampler.min_filter = wgpu::FilterMode::Linear;
        sampler.mag_filter = wgpu::FilterMode::Linear;
        let sampler = self.device.create_sampler(&sampler);
        self.bind(layout, [BindingResource::TextureView(view), BindingResource::Sampler(&sampler)])
    }

    /// Binds `resources`, numbered from 0.
    pub fn bind<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: [BindingResource; N],
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &Vec::from_iter((0..).zip(resources).map(entry));
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}

fn describe(
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}
