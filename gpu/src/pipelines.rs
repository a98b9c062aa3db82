//! The shader, built for each place that a character's pose may be worked on in.

/// A workgroup of so many invocations poses one character.
pub(crate) const LANES: u32 = 64;
pub(crate) const BINDINGS: u32 = 4;
/// The sizes of a workgroup's own memory. The first holds 64 nodes and lets many workgroups run at once. The
/// last is about all that any device must have, and holds 160.
pub(crate) const WORKGROUP_QUADS: [usize; 2] = [400, 1000];

const SOURCE: &str = concat!(
    include_str!("shaders/math.wgsl"),
    include_str!("shaders/tables.wgsl"),
    include_str!("shaders/layers.wgsl"),
    include_str!("shaders/modifiers.wgsl"),
    include_str!("shaders/two_bone.wgsl"),
    include_str!("shaders/look_at.wgsl"),
    include_str!("shaders/planting.wgsl"),
    include_str!("shaders/pose.wgsl"),
);

/// Each is built when a rig first needs it.
#[derive(Default)]
pub(crate) struct Pipelines {
    in_workgroup: [Option<wgpu::ComputePipeline>; WORKGROUP_QUADS.len()],
    in_buffer: Option<wgpu::ComputePipeline>,
}

impl Pipelines {
    /// For characters that work in so many `quads` of a workgroup's memory or, with `None`, in a buffer.
    pub fn get(&mut self, device: &wgpu::Device, quads: Option<usize>) -> &wgpu::ComputePipeline {
        let size = quads.and_then(|quads| WORKGROUP_QUADS.iter().position(|&size| quads <= size));
        match size {
            Some(size) => self.in_workgroup[size].get_or_insert_with(|| {
                let quads = format!("const WORKING_QUADS = {};\n", WORKGROUP_QUADS[size]);
                build(device, &(quads + include_str!("shaders/in_workgroup.wgsl")))
            }),
            None => self
                .in_buffer
                .get_or_insert_with(|| build(device, include_str!("shaders/in_buffer.wgsl"))),
        }
    }
}

fn build(device: &wgpu::Device, memory: &str) -> wgpu::ComputePipeline {
    let label = Some("animbake poses");
    let source =
        wgpu::ShaderSource::Wgsl(format!("const LANES = {LANES}u;\n{memory}{SOURCE}").into());
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        // The shader writes each quad before it reads that.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    })
}
