//! Has `animbake-gpu` pose the characters, and draws each of its batches as instances.

use std::ops::Range;

use animbake::hecs::World;
use animbake::{Matrix, Transform};
use animbake_gpu::{Crowd, Output};
use anyhow::Result;
use bytemuck::{Pod, Zeroable, cast_slice};
use wgpu::util::DeviceExt;
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferUsages};

use super::gpu::Gpu;
use crate::model::Model;
use crate::stage::DrawnWith;

/// `Character` in `crowd.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    place: Matrix,
    first_matrix: u32,
    first_weight: u32,
}

impl Instance {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 5] = wgpu::vertex_attr_array![
        8 => Float32x4, 9 => Float32x4, 10 => Float32x4, 11 => Uint32, 12 => Uint32,
    ];
}

struct Meshes {
    vertices: Buffer,
    indices: Buffer,
    deltas: Buffer,
    parts: Vec<(BindGroup, Range<u32>)>,
    /// Scratch: its characters in one batch. Two models may share a rig, and so a batch.
    instances: Vec<Instance>,
}

struct Draw {
    model: usize,
    poses: BindGroup,
    instances: Buffer,
    count: u32,
}

pub struct Characters {
    crowd: Crowd,
    models: Vec<Meshes>,
    draws: Vec<Draw>,
}

impl Characters {
    pub fn new(gpu: &Gpu, texture_layout: &BindGroupLayout, models: &[Model]) -> Result<Self> {
        let upload = |model: &Model| {
            let parts = model
                .parts
                .iter()
                .map(|(own, indices)| (gpu.texture(own, texture_layout), indices.clone()));
            Ok(Meshes {
                vertices: gpu.buffer(BufferUsages::VERTEX, cast_slice(&model.vertices))?,
                indices: gpu.buffer(BufferUsages::INDEX, cast_slice(&model.indices))?,
                deltas: gpu.buffer(BufferUsages::STORAGE, cast_slice(&model.deltas))?,
                parts: parts.collect(),
                instances: Vec::new(),
            })
        };
        Ok(Self {
            crowd: Crowd::with_output(&gpu.device, &gpu.queue, Output::SkinsAndNodes),
            models: models.iter().map(upload).collect::<Result<_>>()?,
            draws: Vec::new(),
        })
    }

    /// Records the work of posing them, and lists what is to be drawn.
    pub fn pose(
        &mut self,
        gpu: &Gpu,
        layout: &BindGroupLayout,
        world: &mut World,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        self.crowd.pose(world, encoder);
        self.draws.clear();
        let characters = world.view_mut::<(&Transform, &DrawnWith)>();
        for batch in self.crowd.batches() {
            for (index, &entity) in (0..).zip(batch.entities()) {
                let Some((place, &DrawnWith(model))) = characters.get(entity) else { continue };
                let first_matrix = index * batch.stride();
                let first_weight = 12 * (first_matrix + batch.first_weights());
                self.models[model].instances.push(Instance {
                    place: place.to_matrix(),
                    first_matrix,
                    first_weight,
                });
            }
            for (model, meshes) in
                self.models.iter_mut().enumerate().filter(|own| !own.1.instances.is_empty())
            {
                let buffers = [batch.buffer(), batch.buffer(), &meshes.deltas];
                let contents = cast_slice(&meshes.instances);
                let instances = wgpu::util::BufferInitDescriptor {
                    label: None,
                    contents,
                    usage: BufferUsages::VERTEX,
                };
                self.draws.push(Draw {
                    model,
                    poses: gpu.bind(layout, buffers.map(Buffer::as_entire_binding)),
                    instances: gpu.device.create_buffer_init(&instances),
                    count: meshes.instances.len() as u32,
                });
                meshes.instances.clear();
            }
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        for Draw { model, poses, instances, count } in &self.draws {
            let meshes = &self.models[*model];
            pass.set_bind_group(1, poses, &[]);
            pass.set_vertex_buffer(0, meshes.vertices.slice(..));
            pass.set_vertex_buffer(1, instances.slice(..));
            pass.set_index_buffer(meshes.indices.slice(..), wgpu::IndexFormat::Uint32);
            for (texture, indices) in &meshes.parts {
                pass.set_bind_group(2, texture, &[]);
                pass.draw_indexed(indices.clone(), 0, 0..*count);
            }
        }
    }
}
