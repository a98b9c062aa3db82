// A workgroup poses one character: it runs the program, makes the matrices level by level, and writes them out.

@group(0) @binding(2) var<storage, read_write> results: array<vec4f>;

// The runtime's `Code`.
const LAYER = 0u;
const INERTIA = 1u;
const DETAIL = 2u;
const SET = 3u;
const PLACE = 4u;
const EDIT = 5u;
const PLANT = 6u;
const TWO_BONE = 7u;

const HAS_PROGRAM = 0x80000000u;
const SHARE_BITS = 20u;
const WHOLE_SHARE = (1u << SHARE_BITS) - 1u;

@compute @workgroup_size(LANES)
fn pose(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) count: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let character = group.x;
    begin(character);
    let entry = vec2(programs[2u * character], programs[2u * character + 1u]);
    if entry.x < HAS_PROGRAM {
        let at = Moment(entry.x, entry.y >> SHARE_BITS, f32(entry.y & WHOLE_SHARE) / f32(WHOLE_SHARE), vec2u());
        for (var quad = lane; quad < quad_count(); quad += LANES) {
            store(quad, decode(at, quad).value);
        }
    } else {
        // The ops come after every character's entry.
        run_program(2u * count.x + entry.x - HAS_PROGRAM, 2u * count.x + entry.y, lane);
    }
    sync();
    make_matrices(lane);
    write_results(3u * stride() * character, lane);
}

fn run_program(start: u32, end: u32, lane: u32) {
    for (var quad = lane; quad < quad_count(); quad += LANES) {
        store(quad, at_rest(quad));
    }
    var at = start;
    while at < end {
        let code = programs[at] & 15u;
        let op = Op(programs[at] >> 4u & 15u, at + 1u, at + (programs[at] >> 8u));
        at = op.end;
        sync();
        if code == LAYER {
            layer(op, lane);
        } else if code == INERTIA {
            inertia(op, lane);
        } else if code == DETAIL {
            drop_detail(op, lane);
        } else if code == SET {
            overwrite(op, lane);
        } else if lane == 0u {
            modify(code, op);
        }
    }
}

fn modify(code: u32, op: Op) {
    if code == PLACE {
        put_in_place(op);
    } else if code == EDIT {
        edit_node(op);
    } else if code == PLANT {
        plant(op);
    } else {
        let goal = goal_of(op);
        if code == TWO_BONE {
            two_bone(op, goal);
        } else {
            look_at(op, goal);
        }
    }
}

// The three rows of a node's matrix take the places of its rotation, its translation and its scale.
fn matrix_of(node: u32) -> Affine {
    return Affine(load(node), load(run() + node), load(2u * run() + node));
}

fn set_matrix(node: u32, matrix: Affine) {
    store(node, matrix[0]);
    store(run() + node, matrix[1]);
    store(2u * run() + node, matrix[2]);
}

fn make_matrices(lane: u32) {
    for (var node = lane; node < node_count(); node += LANES) {
        set_matrix(node, local_matrix(node));
    }
    for (var level = 1u; level < level_count(); level++) {
        sync();
        for (var place = level_start(level) + lane; place < level_start(level + 1u); place += LANES) {
            let node = by_depth(place);
            set_matrix(node, times(matrix_of(parent_of(node)), matrix_of(node)));
        }
    }
    sync();
}

// A lane takes a row at a time, so that neighbours write side by side.
fn write_results(first: u32, lane: u32) {
    let nodes = first + 3u * joints_wanted();
    let weights = nodes + 3u * nodes_wanted();
    for (var row = lane; row < 3u * joints_wanted(); row += LANES) {
        let joint = row / 3u;
        results[first + row] = row_times(load(row % 3u * run() + node_of_joint(joint)), inverse_bind(joint));
    }
    for (var row = lane; row < 3u * nodes_wanted(); row += LANES) {
        results[nodes + row] = load(row % 3u * run() + row / 3u);
    }
    for (var quad = lane; 4u * quad < weights_wanted(); quad += LANES) {
        results[weights + quad] = load(3u * run() + quad);
    }
}
