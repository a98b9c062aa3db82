//! From nodes in model space to Bevy's skins, which are in the world and have each mesh's own bind matrices.

use animbake::{Matrix, MeshSkin};
use animbake_gpu::{Crowd, Location, wgpu};
use bytemuck::{Pod, Zeroable};

/// `Mesh` in `skins.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Mesh {
    world: Matrix,
    first_node: u32,
    first_joint: u32,
    joint_count: u32,
    slot: u32,
    node_count: u32,
    padding: [u32; 3],
}

/// `Joint` in `skins.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Joint {
    inverse_bind: Matrix,
    node: u32,
    padding: [u32; 3],
}

/// A crowd shares a few skins, so a mesh looks for its own among the last so many.
const RECENT_SKINS: usize = 16;

/// The meshes of one dispatch, whose characters are all of one batch.
#[derive(Default)]
struct Part {
    batch: usize,
    meshes: Vec<Mesh>,
    joints: Vec<Joint>,
    /// Each with its first joint.
    skins: Vec<(MeshSkin, u32)>,
}

pub(super) struct SkinPass {
    pipeline: wgpu::ComputePipeline,
    most_meshes: usize,
    /// Those with no meshes are kept for their room.
    parts: Vec<Part>,
}

impl SkinPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("animbake skins"),
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("skins.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let most_meshes = device.limits().max_compute_workgroups_per_dimension as usize;
        Self { pipeline, most_meshes, parts: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.parts.retain(|part| !part.meshes.is_empty());
        for part in &mut self.parts {
            part.meshes.clear();
            part.joints.clear();
            part.skins.clear();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.iter().all(|part| part.meshes.is_empty())
    }

    /// Adds a mesh whose matrices start at `slot` in Bevy's buffer.
    pub fn push(
        &mut self,
        location: Location,
        node_count: usize,
        skin: &MeshSkin,
        world: Matrix,
        slot: u32,
    ) {
        let has_room =
            |part: &Part| part.batch == location.batch && part.meshes.len() < self.most_meshes;
        let place = self.parts.iter().position(has_room).unwrap_or_else(|| {
            self.parts.push(Part { batch: location.batch, ..Part::default() });
            self.parts.len() - 1
        });
        let part = &mut self.parts[place];
        let known = part.skins.iter().rev().take(RECENT_SKINS).find(|(own, _)| own == skin);
        let first_joint = known.map(|&(_, first)| first).unwrap_or_else(|| {
            let first = part.joints.len() as u32;
            part.skins.push((skin.clone(), first));
            part.joints.extend(skin.joints().map(|(node, inverse_bind)| Joint {
                inverse_bind,
                node: node.map_or(u32::MAX, |node| node as u32),
                padding: [0; 3],
            }));
            first
        });
        let joint_count = skin.joint_count() as u32;
        part.meshes.push(Mesh {
            world,
            first_node: location.offset,
            first_joint,
            joint_count,
            slot,
            node_count: node_count as u32,
            padding: [0; 3],
        });
    }

    /// Writes each mesh's matrices to `skins`, once `crowd` has been dispatched.
    pub fn dispatch(
        &self,
        (device, queue): (&wgpu::Device, &wgpu::Queue),
        pass: &mut wgpu::ComputePass,
        crowd: &Crowd,
        skins: &wgpu::Buffer,
    ) {
        // `create_buffer_init` would panic on a device that has just been lost.
        let upload = |contents: &[u8]| {
            let buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: contents.len() as u64,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            queue.write_buffer(&buffer, 0, contents);
            buffer
        };
        pass.set_pipeline(&self.pipeline);
        for part in self.parts.iter().filter(|part| !part.joints.is_empty()) {
            let Some(batch) = crowd.batches().nth(part.batch) else { continue };
            let meshes = upload(bytemuck::cast_slice(&part.meshes));
            let joints = upload(bytemuck::cast_slice(&part.joints));
            let buffers = (0..).zip([&meshes, &joints, batch.buffer(), skins]);
            let entries = buffers.map(|(binding, own)| wgpu::BindGroupEntry {
                binding,
                resource: own.as_entire_binding(),
            });
            let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.pipeline.get_bind_group_layout(0),
                entries: &Vec::from_iter(entries),
            });
            pass.set_bind_group(0, &bind_group, &[]);
            pass.dispatch_workgroups(part.meshes.len() as u32, 1, 1);
        }
    }
}
