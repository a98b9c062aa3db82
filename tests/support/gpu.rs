//! Runs compute shaders, reads back what they wrote, and measures that against a pose.

use std::collections::HashMap;

use animbake::host::{Entity, Host};
use animbake::{Matrix, Pose};
use animbake_gpu::{Crowd, Output};
use glam::{Mat4, Vec3};

/// How far a joint may be from the CPU's, as a share of its rig's size.
pub const TOLERANCE: f32 = 1e-4;

/// A device, and a crowd on it.
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    /// It gives skins and nodes.
    pub crowd: Crowd,
}

/// One character's results.
#[derive(Debug, PartialEq)]
pub struct Results {
    skin: Vec<Matrix>,
    nodes: Vec<Matrix>,
    weights: Vec<f32>,
}

impl Gpu {
    /// One with `limits`. It panics if there is none, so that no test passes unrun.
    pub fn new(limits: wgpu::Limits) -> Self {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()));
        let adapter = adapter.expect("these tests need a GPU, or Mesa's Vulkan drivers");
        let wanted = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).unwrap();
        Self { crowd: Crowd::with_output(&device, &queue, Output::SkinsAndNodes), device, queue }
    }

    /// Poses a frame, and reads it back.
    pub fn pose(&mut self, world: &mut impl Host) -> HashMap<Entity, Results> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.crowd.pose(world, &mut encoder);
        let copy = |batch: animbake_gpu::Batch| {
            let copy = self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: batch.buffer().size(),
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            encoder.copy_buffer_to_buffer(batch.buffer(), 0, &copy, 0, None);
            encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., Result::unwrap);
            copy
        };
        let copies: Vec<_> = self.crowd.batches().map(copy).collect();
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();

        let mut all = HashMap::new();
        for (number, (batch, copy)) in self.crowd.batches().zip(copies).enumerate() {
            let matrices: Vec<Matrix> =
                bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..).unwrap());
            for &entity in batch.entities() {
                let location = self.crowd.locate(entity).unwrap();
                assert_eq!(location.batch, number);
                let own = &matrices[location.offset as usize..][..batch.stride() as usize];
                let (own, weights) = own.split_at(batch.first_weights() as usize);
                let (skin, nodes) = own.split_at(batch.first_node() as usize);
                let weights = bytemuck::cast_slice(weights).to_vec();
                all.insert(entity, Results { skin: skin.into(), nodes: nodes.into(), weights });
            }
        }
        all
    }
}

impl Results {
    /// Its greatest distance from `pose`, as a share of the rig's size, or its greatest difference in a weight.
    ///
    /// It measures at each node and each skin's joint, and a tenth of that size away from them along each axis.
    pub fn error(&self, pose: &Pose) -> f32 {
        let rig = pose.rig();
        let matrix = |own: &Matrix| Mat4::from_cols_array(&own.to_cols_array());
        let rest = Pose::new(&rig);
        let mut errors = Vec::new();
        let mut measure = |found: Mat4, expected: Mat4, node: usize| {
            // An armature may be of any scale.
            let unit = matrix(&rest.matrices()[node]).x_axis.length().max(1e-6);
            for axis in [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z] {
                let [a, b] = [found, expected]
                    .map(|own| own.transform_point3(axis * 0.1 * rig.size() / unit));
                errors.push(a.distance(b) / rig.size());
            }
        };
        assert_eq!((self.nodes.len(), self.skin.len()), (rig.node_count(), rig.joint_count()));
        for (node, found) in self.nodes.iter().enumerate() {
            measure(matrix(found), matrix(&pose.model_matrix(node).unwrap()), node);
        }
        let mut skin = vec![Matrix::IDENTITY; rig.joint_count()];
        pose.write_skin(&mut skin);
        let joints =
            (0..rig.skin_count()).flat_map(|skin| rig.joints(skin).zip(rig.inverse_binds(skin)));
        for ((found, expected), (node, inverse_bind)) in self.skin.iter().zip(&skin).zip(joints) {
            let bind = matrix(inverse_bind).inverse();
            measure(matrix(found) * bind, matrix(expected) * bind, node);
        }
        let weights = (0..rig.node_count()).flat_map(|node| pose.weights(node));
        errors.extend(
            weights.enumerate().map(|(index, weight)| (weight - self.weights[index]).abs()),
        );
        errors
            .into_iter()
            .map(|own| if own.is_nan() { f32::INFINITY } else { own })
            .fold(0.0, f32::max)
    }
}
