//! The GPU's copy of one rig's tables and batches.

use animbake::gpu::{Batch, Group, Settings};
use wgpu::BufferUsages;

/// A device, and what it allows.
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub settings: Settings,
}

/// A buffer that is replaced by a larger one when it must be.
#[derive(Default)]
pub(crate) struct Growing(pub Option<wgpu::Buffer>);

impl Growing {
    /// Makes room for so many `bytes`, and tells whether that took a new buffer.
    fn reserve(&mut self, gpu: &Gpu, label: &str, bytes: usize, usage: BufferUsages) -> bool {
        let is_short = self.0.as_ref().is_none_or(|buffer| buffer.size() < bytes as u64);
        if is_short {
            let size = (bytes + bytes / 4).next_multiple_of(192).min(gpu.settings.buffer_bytes);
            self.0 = Some(gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                size: size as u64,
                usage: usage | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }));
        }
        is_short
    }

    /// Gives the number of bytes.
    fn write(&self, gpu: &Gpu, first_word: usize, words: &[u32]) -> usize {
        if let (Some(buffer), [_, ..]) = (&self.0, words) {
            gpu.queue.write_buffer(buffer, 4 * first_word as u64, bytemuck::cast_slice(words));
        }
        size_of_val(words)
    }
}

#[derive(Default)]
pub(crate) struct GroupBuffers {
    /// That of its [`Group`].
    pub id: u64,
    /// `None` if the CPU poses them.
    pub pipeline: Option<wgpu::ComputePipeline>,
    tables: Growing,
    uploaded_words: usize,
    /// For a rig that is too large for a workgroup's memory. Its batches take turns in it.
    working: Growing,
    pub batches: Vec<BatchBuffers>,
}

#[derive(Default)]
pub(crate) struct BatchBuffers {
    programs: Growing,
    pub matrices: Growing,
    pub bind_group: Option<wgpu::BindGroup>,
}

impl GroupBuffers {
    pub fn new(id: u64, pipeline: Option<wgpu::ComputePipeline>) -> Self {
        Self { id, pipeline, ..Self::default() }
    }

    /// Gives the number of bytes that it sent.
    pub fn upload(&mut self, gpu: &Gpu, group: &Group) -> usize {
        // Batches that have gone free their memory, but for one that may soon be back.
        self.batches.truncate(group.batches().count() + 1);
        self.batches.resize_with(self.batches.len().max(group.batches().count()), Default::default);
        let mut bytes = if group.is_computed() { self.upload_tables(gpu, group) } else { 0 };
        for (own, batch) in self.batches.iter_mut().zip(group.batches()) {
            bytes += own.upload(gpu, group, batch);
            if let (Some(pipeline), None) = (&self.pipeline, &own.bind_group) {
                let buffers = [&self.tables, &own.programs, &own.matrices, &self.working];
                own.bind_group = Some(bind(&gpu.device, pipeline, buffers));
            }
        }
        bytes
    }

    fn upload_tables(&mut self, gpu: &Gpu, group: &Group) -> usize {
        let (words, usage) = (group.tables(), BufferUsages::STORAGE);
        let mut is_new = self.tables.reserve(gpu, "animbake clips", size_of_val(words), usage);
        if is_new {
            self.uploaded_words = 0;
        }
        let quads = group.shape().working_quads;
        if quads > gpu.settings.workgroup_quads {
            let most = group.batches().map(|batch| batch.entities().len()).max().unwrap_or(1);
            is_new |= self.working.reserve(gpu, "animbake local poses", 16 * quads * most, usage);
        }
        if is_new {
            self.batches.iter_mut().for_each(|batch| batch.bind_group = None);
        }
        let start = std::mem::replace(&mut self.uploaded_words, words.len());
        self.tables.write(gpu, start, &words[start..])
    }
}

impl BatchBuffers {
    fn upload(&mut self, gpu: &Gpu, group: &Group, batch: &Batch) -> usize {
        let bytes = batch.entities().len() * group.shape().bytes();
        let usage = BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::COPY_SRC;
        let mut is_new = self.matrices.reserve(gpu, "animbake matrices", bytes, usage);
        if !group.is_computed() {
            return self.matrices.write(gpu, 0, batch.words());
        }
        let entries = batch.entries().as_flattened();
        let bytes = size_of_val(entries) + size_of_val(batch.words());
        is_new |= self.programs.reserve(gpu, "animbake programs", bytes, BufferUsages::STORAGE);
        if is_new {
            self.bind_group = None;
        }
        self.programs.write(gpu, 0, entries)
            + self.programs.write(gpu, entries.len(), batch.words())
    }
}

fn bind(
    device: &wgpu::Device,
    pipeline: &wgpu::ComputePipeline,
    buffers: [&Growing; 4],
) -> wgpu::BindGroup {
    let entries = (0..).zip(buffers).filter_map(|(binding, buffer)| {
        Some(wgpu::BindGroupEntry { binding, resource: buffer.0.as_ref()?.as_entire_binding() })
    });
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("animbake batch"),
        layout: &pipeline.get_bind_group_layout(0),
        entries: &Vec::from_iter(entries),
    })
}
