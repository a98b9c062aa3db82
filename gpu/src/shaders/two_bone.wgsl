// Bends a limb of two bones so that its end comes to a point. The runtime's `two_bone.rs` gives the reasons.

struct Limb {
    upper: u32,
    middle: u32,
    end: u32,
}

fn limb_at(word: u32) -> Limb {
    return Limb(programs[word], programs[word + 1u], programs[word + 2u]);
}

fn two_bone(op: Op, goal: Goal) {
    let at = op.start + GOAL_WORDS;
    let limb = limb_at(at);
    let above = in_world(parent_of(limb.upper));
    let flags = flags_of(op.flags);
    var point = goal.point;
    // Its space is read before the limb moves.
    var wanted = quad_at(min(at + 7u, op.end - 4u));
    if flags.y && goal.node != NO_NODE {
        wanted = compose(compose(place_rotation, rotation_down(NO_NODE, goal.node)), wanted);
    }
    if goal.weight < 1.0 {
        point = part_of_the_way(limb, above, point, goal.weight);
    }
    if keeps(limb.middle) {
        let into_parent = invert(above);
        let pole = move_point(into_parent, move_point(goal.space, vector_at(at + 4u)));
        let untwisted = reach(limb, move_point(into_parent, point), flags.x, pole, number(at + 3u) * goal.weight);
        weigh(limb.upper, untwisted, goal.weight);
    }
    if flags.y {
        let parent = compose(place_rotation, rotation_down(NO_NODE, parent_of(limb.end)));
        let before = load(limb.end);
        set_rotation(limb.end, compose(undo(parent), wanted));
        weigh(limb.end, before, goal.weight);
    }
}

// `above` is the matrix of the upper joint's parent.
fn part_of_the_way(limb: Limb, above: Affine, point: vec3f, weight: f32) -> vec3f {
    let top = move_point(above, translation_of(limb.upper));
    let to_middle = times(above, matrix_down(parent_of(limb.upper), limb.middle));
    let middle = move_point(to_middle, vec3(0.0));
    let end = move_point(times(to_middle, matrix_down(limb.middle, limb.end)), vec3(0.0));
    if !is_clear(point - top, middle - top) {
        return point;
    }
    let way = normalize(end - top);
    let swing = share_of(between(way, normalize(point - top), perpendicular(way)), weight);
    let bones = distance(middle, top) + distance(end, middle);
    return top + rotate(swing, way) * mix(distance(end, top), min(distance(point, top), bones), weight);
}

// The points are in the space of the upper joint's parent. It gives the rotation that the upper joint would
// have with no pole.
fn reach(limb: Limb, given_point: vec3f, has_pole: bool, given_pole: vec3f, softness: f32) -> vec4f {
    let top = translation_of(limb.upper);
    let upper_rotation = normalize(load(limb.upper));
    let point = rotate(undo(upper_rotation), given_point - top);
    let pole = select(vec3(0.0), rotate(undo(upper_rotation), given_pole - top), has_pole);

    // From the middle joint's parent's space to that of the upper joint before it is turned.
    let scaled = affine(vec3(0.0), NO_TURN, scale_of(limb.upper));
    let to_upper = times(scaled, matrix_down(limb.upper, parent_of(limb.middle)));
    let from_upper = invert(to_upper);
    let knee = move_point(to_upper, translation_of(limb.middle));

    let to_middle = affine(vec3(0.0), load(limb.middle), scale_of(limb.middle));
    let below_middle = matrix_down(limb.middle, parent_of(limb.end));
    let lower = move_point(times(to_middle, below_middle), translation_of(limb.end));
    let size = length(lower);
    let along = normalize(move_vector(from_upper, knee));
    let aside = side_of(lower, along, side_of(-move_vector(from_upper, pole), along, perpendicular(along)));

    let circle = Circle(knee, move_vector(to_upper, along * size), move_vector(to_upper, aside * size));
    let now = bend_to(circle, length(point), softness);
    let before = vec2(dot(lower, along), dot(lower, aside)) / size;
    let bend = about(cross(along, aside), dot(now, before), now.y * before.x - now.x * before.y);

    let hinge = normalize(cross(circle.along, circle.aside));
    let reached = normalize(on_circle(circle, now));
    let posed = on_circle(circle, before);
    let line = normalize(point);
    let swung = swung_side(hinge, select(reached, normalize(posed), is_clear(posed, knee)), line);
    let side = cross(reached, hinge);
    let turned = compose(upper_rotation, aligning(reached, side, line, side_of(pole, line, swung)));
    if !is_finite(turned) || !is_clear(point, knee) {
        return upper_rotation;
    }
    set_rotation(limb.middle, compose(bend, load(limb.middle)));
    set_rotation(limb.upper, turned);
    return compose(upper_rotation, aligning(reached, side, line, swung));
}

// The side that the knee is on, once the limb has swung the shortest way from `posed` to `line`.
fn swung_side(hinge: vec3f, posed: vec3f, line: vec3f) -> vec3f {
    let side = cross(posed, hinge);
    let halfway = posed + line;
    let square = dot(halfway, halfway);
    let reflected = side - halfway * (2.0 * dot(side, halfway) / square);
    return normalize(reject(select(side, reflected, square > 1e-10), line));
}

// Where the end of a limb can go as its middle joint bends: an ellipse, if a scale is uneven.
struct Circle {
    centre: vec3f,
    along: vec3f,
    aside: vec3f,
}

fn on_circle(circle: Circle, bend: vec2f) -> vec3f {
    return circle.centre + circle.along * bend.x + circle.aside * bend.y;
}

// The cosine and the sine of an angle, from one less the cosine.
fn from_versine(versine: f32) -> vec2f {
    return vec2(1.0 - versine, sqrt(versine * (2.0 - versine)));
}

// The cosine and sine of the bend that puts the end so `far` from the upper joint, or nearest.
fn bend_to(circle: Circle, far: f32, softness: f32) -> vec2f {
    let upper = length(circle.centre);
    let lower = length(circle.along);
    let full = upper + lower;
    let soft = full * softness;
    let past = far - (full - soft);
    let slack = select(full - far, soft * soft / (past + soft), past > 0.0);

    let short = full - slack;
    var versine = within(slack * (full + short) / (upper * lower * 2.0), 0.0, 2.0);
    let stretch = abs(dot(circle.aside, circle.aside) - lower * lower);
    if stretch + abs(dot(circle.along, circle.aside)) > lower * lower * 5e-5 && slack > 0.0 {
        // The law of cosines does not hold on an ellipse.
        versine = 1.0;
        for (var step = 0.5; step > 2e-7; step *= 0.5) {
            let end = on_circle(circle, from_versine(versine));
            versine += select(-step, step, dot(end, end) > short * short);
        }
    }
    return from_versine(versine);
}

// Whether a point is far enough from the upper joint to have a direction.
fn is_clear(point: vec3f, bone: vec3f) -> bool {
    return dot(point, point) > dot(bone, bone) * 1e-5;
}
