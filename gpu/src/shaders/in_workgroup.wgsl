// A character's pose is worked on in its workgroup's own memory.

var<workgroup> working: array<vec4f, WORKING_QUADS>;

fn begin(character: u32) {}

fn load(quad: u32) -> vec4f {
    return working[quad];
}

fn store(quad: u32, value: vec4f) {
    working[quad] = value;
}

fn sync() {
    workgroupBarrier();
}
