// Turns a node, and some of its ancestors, to face a point. The runtime's `look_at.rs` gives the reasons.

// The cosine of 135°, past which a limited look eases back.
const BEHIND = -0.70710678;

fn look_at(op: Op, goal: Goal) {
    let start = op.start + GOAL_WORDS;
    let forward = vector_at(start);
    let up = move_vector(place_axes, vector_at(start + 3u));
    let first = start + 7u;
    let last = op.end - 2u;

    // The turn that the nodes above have taken and the one that they left, in the next one's parent's space.
    var taken = NO_TURN;
    var left = NO_TURN;
    var centre = vec3f();
    for (var at = first; at <= last; at += 2u) {
        let node = programs[at];
        let below = matrix_down(parent_of(node), programs[last]);
        let facing = move_vector(below, forward);
        let parent = in_world(parent_of(node));
        var wanted = goal.point - move_point(parent, move_point(below, vec3(0.0)));
        if op.flags != 0u {
            if at == first {
                centre = normalize(move_vector(parent, facing));
            }
            wanted = limited(centre, normalize(wanted), number(start + 6u));
        }
        let into_parent = invert(parent);
        wanted = move_vector(into_parent, wanted);
        var rest: vec4f;
        if at == first {
            rest = upright_turn(normalize(facing), normalize(wanted), normalize(move_vector(into_parent, up)));
        } else {
            rest = compose(towards(rotate(left, facing), wanted), left);
        }

        let whole = compose(rest, taken);
        let share = goal.weight * number(at + 1u);
        let so_far = share_of(whole, share);
        set_rotation(node, compose(select(rest, compose(so_far, undo(taken)), share < 1.0), load(node)));
        if at < last {
            let down = rotation_down(parent_of(node), parent_of(programs[at + 2u]));
            taken = seen_from(down, so_far);
            left = normalize(seen_from(down, compose(whole, undo(so_far))));
        }
    }
}

fn seen_from(frame: vec4f, turn: vec4f) -> vec4f {
    return compose(undo(frame), compose(turn, frame));
}

// The direction to look in, within a cone round `centre`.
fn limited(centre: vec3f, wanted: vec3f, limit: f32) -> vec3f {
    let cosine = dot(centre, wanted);
    if !(max(limit, BEHIND) > cosine) {
        return wanted;
    }
    let side = side_of(wanted, centre, perpendicular(centre));
    let left = smoothstep(0.0, 1.0, sqrt(within((cosine + 1.0) / (1.0 + BEHIND), 0.0, 1.0)));
    let edge = within(cosine, limit, 1.0);
    let half_cosine = (sqrt((1.0 + edge) * 0.5) - 1.0) * left + 1.0;
    let half_sine = sqrt((1.0 - edge) * 0.5) * left;
    return centre * (half_cosine * half_cosine - half_sine * half_sine) + side * (half_cosine * half_sine * 2.0);
}

// A turn from one unit vector to another: about `up`, and then up or down.
fn upright_turn(start: vec3f, end: vec3f, up: vec3f) -> vec4f {
    let start_heading = side_of(start, up, perpendicular(up));
    let end_heading = side_of(end, up, start_heading);
    // How far each goes along its heading, and how far up.
    let a = vec2(dot(start, start_heading), dot(start, up));
    let b = vec2(dot(end, end_heading), dot(end, up));
    let pitch = about(cross(end_heading, up), dot(a, b), b.y * a.x - a.y * b.x);
    let upright = compose(pitch, turn_about(up, start_heading, end_heading));

    // Near the vertical a heading means nothing, so the shortest turn takes over.
    let vertical = within((0.35 - min(a.x, b.x)) / 0.3, 0.0, 1.0);
    return select(upright, nlerp(upright, between(start, end, perpendicular(start)), vertical), vertical > 0.0);
}
