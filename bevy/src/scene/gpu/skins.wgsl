// A workgroup writes one mesh's slot of Bevy's skin buffer: world × node × inverse bind, for each joint.

struct Mesh {
    world: mat3x4f,
    first_node: u32,
    first_joint: u32,
    joint_count: u32,
    slot: u32,
    // A reload may give a character fewer nodes than its scene has yet.
    node_count: u32,
}

struct Joint {
    inverse_bind: mat3x4f,
    // One with no node stays still in model space.
    node: u32,
}

const LANES = 64u;

@group(0) @binding(0) var<storage> meshes: array<Mesh>;
@group(0) @binding(1) var<storage> joints: array<Joint>;
@group(0) @binding(2) var<storage> nodes: array<mat3x4f>;
@group(0) @binding(3) var<storage, read_write> skins: array<mat4x4f>;

// animbake's matrices are three rows, and Bevy's four columns.
fn in_columns(rows: mat3x4f) -> mat4x4f {
    return transpose(mat4x4(rows[0], rows[1], rows[2], vec4(0.0, 0.0, 0.0, 1.0)));
}

@compute @workgroup_size(LANES)
fn skin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let mesh = meshes[group.x];
    for (var index = lane; index < mesh.joint_count; index += LANES) {
        let joint = joints[mesh.first_joint + index];
        var matrix = in_columns(mesh.world);
        if joint.node < mesh.node_count {
            matrix *= in_columns(nodes[mesh.first_node + joint.node]);
        }
        skins[mesh.slot + index] = matrix * in_columns(joint.inverse_bind);
    }
}
