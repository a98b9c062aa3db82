// A rig is too large for a workgroup's own memory, so each character has a part of a buffer to work in.

@group(0) @binding(3) var<storage, read_write> working: array<vec4f>;

var<private> first_quad: u32;

fn begin(character: u32) {
    first_quad = character * (quad_count() + 3u * node_count());
}

fn load(quad: u32) -> vec4f {
    return working[first_quad + quad];
}

fn store(quad: u32, value: vec4f) {
    working[first_quad + quad] = value;
}

fn sync() {
    storageBarrier();
}
