//! Times a frame on the CPU's side, and on the GPU's.

use std::time::Duration;

use animbake_gpu::Crowd;
use anyhow::{Context, Result, ensure};
use wgpu::{BufferUsages, Features};

use crate::timing::timed;
use crate::workload::Scene;

const TIMESTAMPS: Features =
    Features::TIMESTAMP_QUERY.union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

pub struct Gpu {
    info: wgpu::AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gpu {
    pub fn open() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options));
        let adapter =
            adapter.context("found no GPU; without one, install Mesa's Vulkan drivers")?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features: adapter.features() & TIMESTAMPS,
                required_limits: adapter.limits(),
                ..Default::default()
            }))?;
        Ok(Self { info: adapter.get_info(), device, queue })
    }

    pub fn name(&self) -> &str {
        &self.info.name
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    pub fn crowd(&self) -> Crowd {
        Crowd::new(&self.device, &self.queue)
    }

    /// The time of a step, of writing and uploading its programs, and of recording its dispatches.
    ///
    /// The uploads are submitted and the dispatches are not, since a software driver would run them on the CPU.
    pub fn cpu_time(&self, scene: &mut Scene, crowd: &mut Crowd) -> Duration {
        let time = timed(|| {
            scene.step();
            let mut encoder = self.device.create_command_encoder(&Default::default());
            crowd.pose(&mut scene.world, &mut encoder);
            drop(encoder.finish());
            self.queue.submit([]);
        });
        _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        time
    }

    /// The least milliseconds that the GPU takes to pose `scene`, and to copy the matrices that this leaves.
    pub fn gpu_times(&self, scene: &mut Scene) -> Result<[f64; 2]> {
        ensure!(
            self.device.features().contains(TIMESTAMPS),
            "{} has no timestamp queries",
            self.name()
        );
        let queries =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 4 };
        let queries = self.device.create_query_set(&queries);
        let resolved = self.buffer(32, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let mapped = self.buffer(32, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut crowd = self.crowd();
        let mut copies = Vec::new();
        let mut least = [f64::INFINITY; 2];
        for _ in 0..if self.is_software() { 2 } else { 50 } {
            scene.step();
            crowd.upload(&mut scene.world);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set: &queries,
                beginning_of_pass_write_index: Some(0),
                end_of_pass_write_index: Some(1),
            });
            crowd.dispatch(&mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: None,
                timestamp_writes,
            }));
            encoder.write_timestamp(&queries, 2);
            for (index, batch) in crowd.batches().enumerate() {
                if index == copies.len() {
                    copies.push(self.buffer(batch.buffer().size(), BufferUsages::COPY_DST));
                }
                let bytes = batch.entities().len()
                    * batch.stride() as usize
                    * size_of::<animbake::Matrix>();
                encoder.copy_buffer_to_buffer(batch.buffer(), 0, &copies[index], 0, bytes as u64);
            }
            encoder.write_timestamp(&queries, 3);
            encoder.resolve_query_set(&queries, 0..4, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, &mapped, 0, None);
            self.queue.submit([encoder.finish()]);

            // If this fails, so does `get_mapped_range`.
            mapped.map_async(wgpu::MapMode::Read, .., |_| {});
            self.device.poll(wgpu::PollType::wait_indefinitely())?;
            let ticks: [[u64; 2]; 2] = bytemuck::pod_read_unaligned(&mapped.get_mapped_range(..)?);
            mapped.unmap();
            ensure!(
                ticks.iter().all(|[start, end]| start < end),
                "the timestamps are out of order: {ticks:?}"
            );
            for (least, [start, end]) in least.iter_mut().zip(ticks) {
                *least = least
                    .min((end - start) as f64 * f64::from(self.queue.get_timestamp_period()) / 1e6);
            }
        }
        Ok(least)
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }
}
