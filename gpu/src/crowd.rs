//! Uploads a world's programs, and records the work that runs them.

use std::sync::OnceLock;

use animbake::gpu::{Frame, Group, collect};
use animbake::host::{Entity, Host};
use rustc_hash::FxHashMap;

use crate::batch::{Batch, Location};
use crate::buffers::{BatchBuffers, Gpu, GroupBuffers};
use crate::device;
use crate::pipelines::Pipelines;

/// Which matrices each character gets. It always gets its morph weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// Those that an [`animbake::Skin`] would hold.
    #[default]
    Skins,
    /// Those of [`animbake::Pose::matrices`], for rigid parts and for skins of your own.
    Nodes,
    /// Both.
    SkinsAndNodes,
}

/// Poses every character of a world that has [`OnGpu`](animbake::OnGpu).
///
/// It keeps nothing that the world does not have. So after a lost device, make a new one.
pub struct Crowd {
    gpu: Gpu,
    lack: Option<&'static str>,
    frame: Frame,
    pipelines: Pipelines,
    /// One for each of the frame's groups.
    groups: Vec<GroupBuffers>,
    /// Filled by the first call of [`locate`](Self::locate) in a frame, and emptied by the next upload.
    locations: OnceLock<FxHashMap<Entity, Location>>,
    uploaded_bytes: usize,
}

impl Crowd {
    /// One that gives skinning matrices and morph weights.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self::with_output(device, queue, Output::Skins)
    }

    /// One that gives other matrices.
    pub fn with_output(device: &wgpu::Device, queue: &wgpu::Queue, output: Output) -> Self {
        let limits = device.limits();
        let lack = device::lack(&limits);
        if let Some(lack) = lack {
            log::warn!("{lack}, so characters with `OnGpu` are posed on the CPU and uploaded");
        }
        let settings = device::settings(&limits, output != Output::Nodes, output != Output::Skins);
        Self {
            gpu: Gpu { device: device.clone(), queue: queue.clone(), settings },
            lack,
            frame: Frame::new(settings),
            pipelines: Pipelines::default(),
            groups: Vec::new(),
            locations: OnceLock::new(),
            uploaded_bytes: 0,
        }
    }

    /// Why `device` cannot pose characters, if it cannot. A crowd then has the CPU fill the same buffers.
    pub fn unsupported(device: &wgpu::Device) -> Option<&'static str> {
        device::lack(&device.limits())
    }

    /// Poses the characters that are not culled, as they are now. Call it after the step, and submit `encoder`
    /// before you call it again.
    pub fn pose(&mut self, world: &mut impl Host, encoder: &mut wgpu::CommandEncoder) {
        self.upload(world);
        if self.lack.is_none() {
            let pass = wgpu::ComputePassDescriptor {
                label: Some("animbake poses"),
                timestamp_writes: None,
            };
            self.dispatch(&mut encoder.begin_compute_pass(&pass));
        }
    }

    /// The first half of [`pose`](Self::pose): writes their programs to the queue, with any new clips.
    pub fn upload(&mut self, world: &mut impl Host) {
        collect(world, &mut self.frame);
        self.upload_frame();
    }

    fn upload_frame(&mut self) {
        let Self { gpu, frame, pipelines, groups, .. } = self;
        // A frame drops groups, and adds them at its end.
        groups.retain(|own| frame.groups().iter().any(|group| group.id() == own.id));
        for group in &frame.groups()[groups.len()..] {
            let quads = Some(group.shape().working_quads)
                .filter(|&own| own <= gpu.settings.workgroup_quads);
            let pipeline = group.is_computed().then(|| pipelines.get(&gpu.device, quads).clone());
            if !fits(gpu, group) {
                log::error!(
                    "a character of {} nodes needs a buffer of {} bytes, and the device allows {}, so it is left \
                     out; ask for a device with higher limits",
                    group.rig().node_count(),
                    group.shape().bytes(),
                    gpu.settings.buffer_bytes,
                );
            }
            groups.push(GroupBuffers::new(group.id(), pipeline));
        }
        let fitting = groups.iter_mut().zip(frame.groups()).filter(|(_, group)| fits(gpu, group));
        self.uploaded_bytes = fitting.map(|(own, group)| own.upload(gpu, group)).sum();
        self.locations.take();
    }

    /// The second half, in a pass of your own, such as one with timestamps.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass) {
        for (own, buffers, batch) in self.all() {
            if let (Some(pipeline), Some(bind_group)) = (&own.pipeline, &buffers.bind_group) {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bind_group, &[]);
                pass.dispatch_workgroups(batch.entities.len() as u32, 1, 1);
            }
        }
    }

    /// The characters of the last frame. A rig has one batch, or more where the device's limits call for that.
    pub fn batches(&self) -> impl Iterator<Item = Batch<'_>> {
        self.all().map(|(.., batch)| batch)
    }

    /// Where a character of the last frame is. The first call in a frame indexes them all, so to draw a whole
    /// crowd, go by its [`batches`](Self::batches).
    pub fn locate(&self, character: Entity) -> Option<Location> {
        let index = || {
            let each = self.batches().enumerate().flat_map(|(number, batch)| {
                let location =
                    move |place: u32| Location { batch: number, offset: place * batch.stride() };
                batch.entities.iter().copied().zip((0..).map(location))
            });
            let mut index = FxHashMap::default();
            index.reserve(self.batches().map(|batch| batch.entities.len()).sum());
            index.extend(each);
            index
        };
        self.locations.get_or_init(index).get(&character).copied()
    }

    /// How many bytes the last frame sent.
    pub fn uploaded_bytes(&self) -> usize {
        self.uploaded_bytes
    }

    fn all(&self) -> impl Iterator<Item = (&GroupBuffers, &BatchBuffers, Batch<'_>)> {
        self.groups.iter().zip(self.frame.groups()).flat_map(|(own, group)| {
            own.batches.iter().zip(group.batches()).filter_map(move |(buffers, batch)| {
                let buffer = buffers.matrices.0.as_ref()?;
                Some((own, buffers, Batch { group, entities: batch.entities(), buffer }))
            })
        })
    }
}

fn fits(gpu: &Gpu, group: &Group) -> bool {
    group.shape().bytes() <= gpu.settings.buffer_bytes
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.batches()).finish()
    }
}
