//! What a device can do.

use animbake::gpu::Settings;

use crate::pipelines::{BINDINGS, LANES, WORKGROUP_QUADS};

/// Why a device cannot run the shaders, if it cannot.
pub(crate) fn lack(limits: &wgpu::Limits) -> Option<&'static str> {
    let lanes =
        limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    if lanes == 0 || limits.max_compute_workgroups_per_dimension == 0 {
        Some("the device has no compute shaders")
    } else if lanes < LANES {
        Some("the device allows under 64 invocations in a workgroup")
    } else if limits.max_storage_buffers_per_shader_stage < BINDINGS {
        Some("the device allows under 4 storage buffers in a shader")
    } else {
        None
    }
}

pub(crate) fn settings(limits: &wgpu::Limits, has_skins: bool, has_nodes: bool) -> Settings {
    // A device with no storage buffers still has others.
    let binding = Some(limits.max_storage_buffer_binding_size).filter(|&bytes| bytes > 0);
    // Programs count their words in 31 bits, and a 32-bit host its bytes.
    let bytes = binding.unwrap_or(u64::MAX).min(limits.max_buffer_size).min(1 << 30);
    let fits = |&quads: &usize| 16 * quads <= limits.max_compute_workgroup_storage_size as usize;
    Settings {
        has_skins,
        has_nodes,
        buffer_bytes: bytes as usize / 16 * 16,
        dispatch: match lack(limits) {
            Some(_) => 0,
            None => limits.max_compute_workgroups_per_dimension as usize,
        },
        workgroup_quads: WORKGROUP_QUADS.into_iter().rfind(fits).unwrap_or(0),
    }
}
