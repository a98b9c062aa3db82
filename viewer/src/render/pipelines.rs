//! The pipelines of `crowd.wgsl`, and the layouts of its bind groups.

use wgpu::{BindGroupLayout, BindingType, BufferBindingType, RenderPipeline};
use wgpu::{SamplerBindingType, ShaderStages, TextureFormat, TextureSampleType};

use super::characters::Instance;
use crate::model::Vertex;
use crate::stage::GroundVertex;

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

pub struct Pipelines {
    pub scene_layout: BindGroupLayout,
    pub pose_layout: BindGroupLayout,
    pub texture_layout: BindGroupLayout,
    pub shadow_layout: BindGroupLayout,
    pub shadow: RenderPipeline,
    pub crowd: RenderPipeline,
    pub ground: RenderPipeline,
    pub terrain: RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, format: TextureFormat) -> Self {
        let [scene_layout, pose_layout, texture_layout, shadow_layout] = layouts(device);
        let groups = [&scene_layout, &pose_layout, &texture_layout, &shadow_layout].map(Some);
        let module = &device.create_shader_module(wgpu::include_wgsl!("crowd.wgsl"));
        let vertices = [
            Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &Vertex::ATTRIBUTES,
            }),
            Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Instance>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &Instance::ATTRIBUTES,
            }),
        ];
        let terrain_vertices = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<GroundVertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        })];
        let color = [Some(format.into())];

        let pipeline = |name: &str, bind_group_layouts, buffers, targets, count| {
            let layout =
                wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&device.create_pipeline_layout(&layout)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(&format!("{name}_vertex")),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(&format!("{name}_fragment")),
                    compilation_options: Default::default(),
                    targets,
                }),
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::Greater),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        };
        let shadow = pipeline("shadow", &groups[..3], &vertices[..], &[][..], 1);
        let crowd = pipeline("crowd", &groups, &vertices, &color, SAMPLES);
        let ground = pipeline("ground", &groups, &[], &color, SAMPLES);
        let terrain = pipeline("terrain", &groups, &terrain_vertices, &color, SAMPLES);
        Self {
            scene_layout,
            pose_layout,
            texture_layout,
            shadow_layout,
            shadow,
            crowd,
            ground,
            terrain,
        }
    }
}

fn layouts(device: &wgpu::Device) -> [BindGroupLayout; 4] {
    let layout = |bindings: &[(ShaderStages, BindingType)]| {
        let entries = &Vec::from_iter((0..).zip(bindings).map(|(binding, &(visibility, ty))| {
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        }));
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    };
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let uniform = (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Uniform));
    let storage = (ShaderStages::VERTEX, buffer(BufferBindingType::Storage { read_only: true }));
    let sampled = |sample_type, sampler| {
        let view_dimension = wgpu::TextureViewDimension::D2;
        let texture = BindingType::Texture { sample_type, view_dimension, multisampled: false };
        layout(&[texture, BindingType::Sampler(sampler)].map(|ty| (ShaderStages::FRAGMENT, ty)))
    };
    [
        layout(&[uniform]),
        layout(&[storage; 3]),
        sampled(TextureSampleType::Float { filterable: true }, SamplerBindingType::Filtering),
        sampled(TextureSampleType::Depth, SamplerBindingType::Comparison),
    ]
}
