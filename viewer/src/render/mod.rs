//! Draws a frame: the poses, a shadow pass and a colour pass.

mod characters;
mod gpu;
mod pipelines;

use anyhow::Result;
use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::Vec3;
use wgpu::{BindGroup, Buffer, BufferUsages, TextureFormat, TextureUsages, TextureView};

use crate::camera::Camera;
use crate::model::Model;
use crate::stage::Stage;
use characters::Characters;
pub use gpu::Gpu;
use pipelines::{DEPTH, Pipelines, SAMPLES};

const SKY: [f32; 3] = [0.8, 0.85, 0.92];
const TO_SUN: Vec3 = Vec3::new(-0.45, 0.75, 0.6);
const SHADOW_MAP_SIDE: u32 = 2048;

/// `Scene` in `crowd.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Scene {
    view: [f32; 16],
    shadow_view: [f32; 16],
    eye: [f32; 4],
    to_sun: [f32; 4],
    sky: [f32; 3],
    focus: f32,
}

pub struct Renderer {
    pub gpu: Gpu,
    pipelines: Pipelines,
    characters: Characters,
    terrain: Buffer,
    terrain_vertices: u32,
    scene: Buffer,
    scene_group: BindGroup,
    shadow_map: TextureView,
    shadow_group: BindGroup,
    /// The multisampled colour and depth, made again when the size changes.
    samples: Option<[TextureView; 2]>,
}

impl Renderer {
    /// A renderer to textures of `format`, which is an sRGB one.
    pub fn new(
        gpu: Gpu,
        format: TextureFormat,
        models: &[Model],
        stage: &dyn Stage,
    ) -> Result<Self> {
        let pipelines = Pipelines::new(&gpu.device, format);
        let terrain = stage.terrain();
        let scene = gpu.buffer(BufferUsages::UNIFORM, bytes_of(&Scene::zeroed()))?;

        let shadow_map = gpu.target([SHADOW_MAP_SIDE; 2], DEPTH, 1, TextureUsages::TEXTURE_BINDING);
        let compare = Some(wgpu::CompareFunction::GreaterEqual);
        let shadow_sampler = wgpu::SamplerDescriptor { compare, ..Default::default() };
        Ok(Self {
            characters: Characters::new(&gpu, &pipelines.texture_layout, models)?,
            terrain: gpu.buffer(BufferUsages::VERTEX, cast_slice(&terrain))?,
            terrain_vertices: terrain.len() as u32,
            scene_group: gpu.bind(&pipelines.scene_layout, [scene.as_entire_binding()]),
            shadow_group: gpu.bind_sampled(&pipelines.shadow_layout, &shadow_map, shadow_sampler),
            samples: None,
            scene,
            shadow_map,
            pipelines,
            gpu,
        })
    }

    pub fn draw(&mut self, stage: &mut dyn Stage, camera: &Camera, target: &TextureView) {
        let size = [target.texture().width(), target.texture().height()];
        self.upload(camera, size[0] as f32 / size[1] as f32);
        let fits =
            |[color, _]: &[TextureView; 2]| color.texture().size() == target.texture().size();
        let [color, depth] = self.samples.take().filter(fits).unwrap_or_else(|| {
            [target.texture().format(), DEPTH]
                .map(|format| self.gpu.target(size, format, SAMPLES, TextureUsages::empty()))
        });
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.characters.pose(&self.gpu, &self.pipelines.pose_layout, stage.world(), &mut encoder);

        let mut pass = begin_pass(&mut encoder, &[], &self.shadow_map);
        pass.set_pipeline(&self.pipelines.shadow);
        pass.set_bind_group(0, &self.scene_group, &[]);
        self.characters.draw(&mut pass);
        drop(pass);

        let [r, g, b] = SKY.map(f64::from);
        let load = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 });
        let colors = [Some(wgpu::RenderPassColorAttachment {
            view: &color,
            depth_slice: None,
            resolve_target: Some(target),
            ops: wgpu::Operations { load, store: wgpu::StoreOp::Discard },
        })];
        let mut pass = begin_pass(&mut encoder, &colors, &depth);
        pass.set_pipeline(&self.pipelines.crowd);
        pass.set_bind_group(3, &self.shadow_group, &[]);
        pass.set_bind_group(0, &self.scene_group, &[]);
        self.characters.draw(&mut pass);
        self.draw_ground(&mut pass);
        drop(pass);

        self.gpu.queue.submit([encoder.finish()]);
        self.samples = Some([color, depth]);
    }

    fn upload(&self, camera: &Camera, aspect: f32) {
        let scene = Scene {
            view: camera.view(aspect).to_cols_array(),
            shadow_view: camera.shadow_view(TO_SUN.normalize()).to_cols_array(),
            eye: camera.eye().extend(0.0).into(),
            to_sun: TO_SUN.normalize().extend(0.0).into(),
            sky: SKY,
            focus: camera.distance,
        };
        self.gpu.queue.write_buffer(&self.scene, 0, bytes_of(&scene));
    }

    fn draw_ground(&self, pass: &mut wgpu::RenderPass) {
        if self.terrain_vertices == 0 {
            pass.set_pipeline(&self.pipelines.ground);
            pass.draw(0..3, 0..1);
        } else {
            pass.set_pipeline(&self.pipelines.terrain);
            pass.set_vertex_buffer(0, self.terrain.slice(..));
            pass.draw(0..self.terrain_vertices, 0..1);
        }
    }
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: &TextureView,
) -> wgpu::RenderPass<'a> {
    let farthest = wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(farthest),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
