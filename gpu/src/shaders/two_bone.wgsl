// Bends a limb of two bones so that its end comes to a point. The runtime's `two_bone.rs` gives the reasons.

struct Limb {
    upper: u32,
    middle: u32,
    end: u32,
    // The matrix of the upper joint's parent.
    parent: Affine,
}

fn two_bone(op: Op, goal: Goal) {
    let at = op.start + GOAL_WORDS;
    let limb = Limb(programs[at], programs[at + 1u], programs[at + 2u], in_world(parent_of(programs[at])));
    let flags = flags_of(op.flags);
    var point = goal.point;
    // Its space is read before the limb moves.
    var wanted = quad_at(min(at + 7u, op.end - 4u));
    if flags.y && goal.node != NO_NODE {
        wanted = compose(compose(place_rotation, rotation_down(NO_NODE, goal.node)), wanted);
    }
    if goal.weight < 1.0 {
        point = part_of_the_way(limb, point, goal.weight);
    }
    if keeps(limb.middle) {
        let pole = move_point(goal.space, vector_at(at + 4u));
        let untwisted = reach(limb, point, flags.x, pole, number(at + 3u) * goal.weight);
        weigh(limb.upper, untwisted, goal.weight);
    }
    if flags.y {
        let parent = compose(place_rotation, rotation_down(NO_NODE, parent_of(limb.end)));
        let before = load(limb.end);
        set_rotation(limb.end, compose(undo(parent), wanted));
        weigh(limb.end, before, goal.weight);
    }
}

fn part_of_the_way(limb: Limb, point: vec3f, weight: f32) -> vec3f {
    let top = move_point(limb.parent, translation_of(limb.upper));
    let to_middle = times(limb.parent, matrix_down(parent_of(limb.upper), limb.middle));
    let middle = move_point(to_middle, vec3(0.0));
    let end = move_point(times(to_middle, matrix_down(limb.middle, limb.end)), vec3(0.0));
    let way = normalize(end - top);
    let swing = share_of(between(way, normalize(point - top), perpendicular(way)), weight);
    let bones = distance(middle, top) + distance(end, middle);
    return top + rotate(swing, way) * mix(distance(end, top), min(distance(point, top), bones), weight);
}

// Gives the upper joint's rotation as it was before its twist towards the pole.
fn reach(limb: Limb, world_point: vec3f, has_pole: bool, world_pole: vec3f, softness: f32) -> vec4f {
    let into_parent = invert(limb.parent);
    let top = translation_of(limb.upper);
    let point = move_point(into_parent, world_point) - top;
    let pole = select(vec3(0.0), move_point(into_parent, world_pole) - top, has_pole);
    let upper_rotation = normalize(load(limb.upper));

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
    let own_pole = move_vector(from_upper, rotate(undo(upper_rotation), pole));
    let aside = side_of(lower, along, side_of(-own_pole, along, perpendicular(along)));

    let circle = Circle(knee, move_vector(to_upper, along * size), move_vector(to_upper, aside * size));
    let now = bend_to(circle, length(point), softness);
    let before = vec2(dot(lower, along), dot(lower, aside)) / size;
    let bend = about(cross(along, aside), dot(now, before), now.y * before.x - now.x * before.y);

    let hinge = normalize(cross(circle.along, circle.aside));
    let reached = normalize(on_circle(circle, now));
    let posed_end = on_circle(circle, before);
    let posed = select(reached, normalize(posed_end), dot(posed_end, posed_end) > 0.0);
    let knee_side = rotate(upper_rotation, cross(posed, hinge));
    let line = normalize(point);
    let swing = between(rotate(upper_rotation, posed), line, knee_side);
    let untwisted = compose(swing, compose(upper_rotation, turn_about(hinge, reached, posed)));

    var turned = untwisted;
    if has_pole {
        let side = rotate(normalize(swing), knee_side);
        turned = compose(turn_about(line, side, side_of(pole, line, side)), untwisted);
    }
    if is_finite(turned) && dot(point, point) > 0.0 {
        set_rotation(limb.middle, compose(bend, load(limb.middle)));
        set_rotation(limb.upper, turned);
    }
    return untwisted;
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

fn with_sine(cosine: f32) -> vec2f {
    return vec2(cosine, sqrt((1.0 + cosine) * (1.0 - cosine)));
}

// The cosine and sine of the bend that puts the end so `far` from the upper joint, or nearest.
fn bend_to(circle: Circle, far: f32, softness: f32) -> vec2f {
    let upper = length(circle.centre);
    let lower = length(circle.along);
    let soft = (upper + lower) * softness;
    let past = far - (upper + lower - soft);
    let wanted = select(far, far - past * past / (past + soft), past > 0.0);

    let square = wanted * wanted;
    var cosine = within((square - upper * upper - lower * lower) / (upper * lower * 2.0), -1.0, 1.0);
    // A rounding here would bend a straight limb by its square root.
    if past > 0.0 && soft == 0.0 {
        return vec2(1.0, 0.0);
    }
    let stretch = abs(dot(circle.aside, circle.aside) - lower * lower);
    if stretch + abs(dot(circle.along, circle.aside)) > lower * lower * 5e-5 && upper + lower > wanted {
        // The law of cosines does not hold on an ellipse.
        cosine = 0.0;
        for (var step = 0.5; step > 2e-7; step *= 0.5) {
            let end = on_circle(circle, with_sine(cosine));
            cosine += select(step, -step, dot(end, end) > square);
        }
    }
    return with_sine(cosine);
}
