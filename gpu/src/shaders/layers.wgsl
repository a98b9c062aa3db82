// The ops that go over the whole pose, with its quads shared among the lanes. The runtime's `eval` is their twin.

struct Op {
    flags: u32,
    // Its words, after the first.
    start: u32,
    end: u32,
}

// A layer's flags.
const WHOLE = 0u;
const MODEL = 2u;
const ADDITIVE = 3u;

struct Blend {
    value: vec4f,
    // How much of the layer's weight animates the quad.
    animated: f32,
}

// A quad of the blend of a layer's clips. If it `shows_through`, they take from `below` what they do not animate.
fn blend_clips(op: Op, quad: u32, shows_through: bool, below: vec4f) -> Blend {
    var blend = Blend();
    var first = vec4f();
    for (var at = op.start + 2u; at < op.end; at += 6u) {
        let ticks = vec2(programs[at + 2u], programs[at + 3u]);
        let sampled = decode(Moment(programs[at], programs[at + 1u], number(at + 4u), ticks), quad);
        var value = select(sampled.value, select(below, sampled.value, sampled.is_animated), shows_through);
        var share = number(at + 5u);
        blend.animated += (f32(sampled.is_animated.x) - blend.animated) * share;
        if at == op.start + 2u {
            first = value;
            blend.value = value;
            continue;
        }
        if quad < run() {
            value = beside(value, first);
        }
        blend.value = lerp(blend.value, value, vec4(share));
    }
    return blend;
}

fn mask_of(op: Op, quad: u32) -> vec4f {
    let mask = programs[op.start];
    return select(table_quad(mask + quad), vec4(1.0), mask == 0u);
}

fn layer(op: Op, lane: u32) {
    for (var quad = lane; quad < quad_count(); quad += LANES) {
        let below = load(quad);
        let weight = mask_of(op, quad) * number(op.start + 1u);
        let is_rotation = quad < run();
        // A node's model-space rotation depends on ancestors that the mask leaves out.
        let is_in_model = op.flags == MODEL && is_rotation;
        if !is_in_model && all(weight == vec4(0.0)) {
            continue;
        }
        let blend = blend_clips(op, quad, op.flags != ADDITIVE && !is_in_model, below);
        if is_in_model {
            if quad < node_count() {
                store(spare(0u, quad), normalize(blend.value));
                store(spare(2u, quad), vec4(select(0.0, blend.animated, mask_of(op, quad).x > 0.0)));
            }
        } else if op.flags == WHOLE {
            store(quad, blend.value);
        } else if op.flags == ADDITIVE {
            store(quad, added(quad, below, blend.value, weight));
        } else if is_rotation {
            store(quad, nlerp(below, blend.value, weight.x));
        } else {
            store(quad, lerp(below, blend.value, weight));
        }
    }
    if op.flags == MODEL {
        for (var level = 0u; level < level_count(); level++) {
            sync();
            for (var place = level_start(level) + lane; place < level_start(level + 1u); place += LANES) {
                face_as_layer(op, by_depth(place));
            }
        }
    }
}

// Rotations turn in their own frame, scales multiply and the rest add.
fn added(quad: u32, below: vec4f, delta: vec4f, weight: vec4f) -> vec4f {
    if quad < run() {
        return compose(below, nlerp(NO_TURN, delta, weight.x));
    }
    let is_scale = quad >= 2u * run() && quad < 3u * run();
    return select(below + delta * weight, below * lerp(vec4(1.0), delta, weight), is_scale);
}

// A node has three quads past the pose, for its rotations in model space: the layer's, that of the pose below,
// and the result. Until its turn the first has the layer's local rotation, and the last its `animated` share.
fn spare(which: u32, node: u32) -> u32 {
    return quad_count() + which * node_count() + node;
}

fn face_as_layer(op: Op, node: u32) {
    let parent = parent_of(node);
    let own = normalize(load(node));
    let share = load(spare(2u, node)).x;
    var wanted = load(spare(0u, node));
    var below = own;
    var above = NO_TURN;
    if parent != NO_NODE {
        wanted = compose(load(spare(0u, parent)), wanted);
        below = compose(load(spare(1u, parent)), below);
        above = load(spare(2u, parent));
    }
    var result = compose(above, own);
    if share != 0.0 {
        result = normalize(nlerp(below, wanted, mask_of(op, node).x * number(op.start + 1u)));
        var turned = compose(undo(above), result);
        if share < 1.0 {
            turned = normalize(nlerp(own, turned, share));
            result = compose(above, turned);
        }
        store(node, turned);
    }
    store(spare(0u, node), wanted);
    store(spare(1u, node), below);
    store(spare(2u, node), result);
}

// Adds what is left of an inertial transition's offset. The runtime's `PoseOffset` has the sums.
fn inertia(op: Op, lane: u32) {
    const BLOCK_WORDS = 65u;
    let shares = vector_at(op.start);
    let count = 8u * ((op.end - op.start - 3u) / BLOCK_WORDS);
    for (var index = lane; index < count; index += LANES) {
        let block = op.start + 3u + index / 8u * BLOCK_WORDS;
        let quad = 8u * programs[block] + index % 8u;
        let at = block + 1u + 4u * (index % 8u);
        let sum = quad_at(at) + quad_at(at + 32u) * shares.x;
        let time_left = max(sum.w, 0.0);
        let left = sum.xyz * (time_left * time_left * shares.y);
        if quad < run() {
            store(quad, compose(vec4(2.0 * left, 1.0 - dot(left, left)), load(quad)));
        } else {
            store(quad, load(quad) + select(sum * shares.z, vec4(left, 0.0), quad < 3u * run()));
        }
    }
}

// Where the program has the cells that the character's detail keeps, or 0 if it has none.
var<private> kept_cells: u32;

fn keeps(quad: u32) -> bool {
    return kept_cells == 0u || (programs[kept_cells + quad / 8u] >> (4u * (quad % 8u)) & 1u) != 0u;
}

fn drop_detail(op: Op, lane: u32) {
    kept_cells = op.start;
    for (var quad = lane; quad < 3u * run(); quad += LANES) {
        if !keeps(quad) {
            store(quad, at_rest(quad));
        }
    }
}

// A quad that is named twice has the same values both times.
fn overwrite(op: Op, lane: u32) {
    for (var at = op.start + 5u * lane; at < op.end; at += 5u * LANES) {
        store(programs[at], quad_at(at + 1u));
    }
}
