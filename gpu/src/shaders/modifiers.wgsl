// What the modifiers share, and node edits. One lane runs them, each on its own chain of nodes.
//
// They work in the world's axes, from the character's own origin. The runtime's `modify` is their twin.

var<private> place_rotation: vec4f = NO_TURN;
var<private> place_axes: Affine = IDENTITY;

fn put_in_place(op: Op) {
    place_rotation = quad_at(op.start);
    place_axes = affine(vec3(0.0), place_rotation, vector_at(op.start + 4u));
}

fn translation_of(node: u32) -> vec3f {
    return load(run() + node).xyz;
}

fn scale_of(node: u32) -> vec3f {
    return load(2u * run() + node).xyz;
}

fn local_matrix(node: u32) -> Affine {
    return affine(translation_of(node), load(node), scale_of(node));
}

// From the space of `node` to that of its ancestor `above`. `NO_NODE` stands for model space.
fn matrix_down(above: u32, node: u32) -> Affine {
    var matrix = IDENTITY;
    for (var own = node; own != above; own = parent_of(own)) {
        matrix = times(local_matrix(own), matrix);
    }
    return matrix;
}

// The same for rotations alone.
fn rotation_down(above: u32, node: u32) -> vec4f {
    var rotation = NO_TURN;
    for (var own = node; own != above; own = parent_of(own)) {
        rotation = compose(load(own), rotation);
    }
    return rotation;
}

fn in_world(node: u32) -> Affine {
    return times(place_axes, matrix_down(NO_NODE, node));
}

fn set_quad(quad: u32, value: vec4f) {
    if keeps(quad) && is_finite(value) {
        store(quad, value);
    }
}

// It takes no rotation that has no direction.
fn set_rotation(node: u32, rotation: vec4f) {
    if is_finite(rotation) && dot(rotation, rotation) > 0.0 {
        set_quad(node, normalize(rotation));
    }
}

// Keeps `weight` of the turn that `node` has taken since it was `before`.
fn weigh(node: u32, before: vec4f, weight: f32) {
    if weight < 1.0 {
        set_rotation(node, compose(share_of(compose(load(node), undo(before)), weight), before));
    }
}

fn edit_node(op: Op) {
    let node = programs[op.start];
    let weight = number(op.start + 1u);
    let flags = flags_of(op.flags);
    let replaces = flags.w;
    if flags.x {
        let own = vector_at(op.start + 2u);
        move_quad(run() + node, select(translation_of(node) + own, own, replaces), weight);
    }
    if flags.y {
        let own = quad_at(op.start + 5u);
        set_rotation(node, nlerp(load(node), select(compose(load(node), own), own, replaces), weight));
    }
    if flags.z {
        let own = vector_at(op.start + 9u);
        move_quad(2u * run() + node, select(scale_of(node) * own, own, replaces), weight);
    }
}

fn move_quad(quad: u32, to: vec3f, weight: f32) {
    set_quad(quad, select(vec4(to, 0.0), lerp(load(quad), vec4(to, 0.0), vec4(weight)), weight < 1.0));
}

// What both kinds of goal start with.
struct Goal {
    // The node whose space its points are given in, and the way from there.
    node: u32,
    space: Affine,
    weight: f32,
    point: vec3f,
}

const GOAL_WORDS = 5u;

fn goal_of(op: Op) -> Goal {
    let node = programs[op.start];
    var space = IDENTITY;
    if node != NO_NODE {
        space = in_world(node);
    }
    return Goal(node, space, number(op.start + 1u), move_point(space, vector_at(op.start + 2u)));
}
