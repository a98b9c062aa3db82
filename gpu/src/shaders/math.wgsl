// The arithmetic of the runtime's `math` module. Rotations may be of any length, unless it says otherwise.

// Three rows, as `animbake::Matrix` has them.
alias Affine = mat3x4f;

const NO_TURN = vec4f(0.0, 0.0, 0.0, 1.0);
const IDENTITY = Affine(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0);

// By its bits, since a compiler may take it that no number is NaN.
fn is_finite(value: vec4f) -> bool {
    return all((bitcast<vec4u>(value) & vec4u(0x7f800000u)) != vec4u(0x7f800000u));
}

// NaN gives `low`.
fn within(value: f32, low: f32, high: f32) -> f32 {
    return min(select(low, value, value > low), high);
}

fn with_sign(size: f32, of_this: f32) -> f32 {
    return select(size, -size, of_this < 0.0);
}

// Unlike `mix`, it keeps the bits of a value that is blended with itself.
fn lerp(start: vec4f, end: vec4f, share: vec4f) -> vec4f {
    return start + (end - start) * share;
}

fn reject(vector: vec3f, axis: vec3f) -> vec3f {
    return vector - axis * dot(vector, axis);
}

// The direction of the part of `vector` at right angles to `axis`, if it has one.
fn side_of(vector: vec3f, axis: vec3f, otherwise: vec3f) -> vec3f {
    let aside = reject(reject(vector, axis), axis);
    return select(otherwise, normalize(aside), dot(aside, aside) > dot(vector, vector) * 1e-8);
}

fn perpendicular(v: vec3f) -> vec3f {
    return normalize(select(vec3(0.0, v.z, -v.y), vec3(-v.z, 0.0, v.x), abs(v.x) > 0.7));
}

// Turns by `b`, then by `a`.
fn compose(a: vec4f, b: vec4f) -> vec4f {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn undo(turn: vec4f) -> vec4f {
    return vec4(-turn.xyz, turn.w);
}

// `turn` is of unit length.
fn rotate(turn: vec4f, vector: vec3f) -> vec3f {
    let twice = 2.0 * cross(turn.xyz, vector);
    return vector + twice * turn.w + cross(turn.xyz, twice);
}

// `turn`, as long as `other` and on its side.
fn beside(turn: vec4f, other: vec4f) -> vec4f {
    return turn * with_sign(sqrt(dot(other, other) / dot(turn, turn)), dot(other, turn));
}

fn nlerp(start: vec4f, end: vec4f, share: f32) -> vec4f {
    return lerp(start, beside(end, start), vec4(share));
}

// A share of a turn, the short way round. It is of unit length.
fn share_of(turn: vec4f, share: f32) -> vec4f {
    return normalize(nlerp(NO_TURN, turn, share));
}

// The turn about a unit `axis` by the angle with this cosine and sine.
fn about(axis: vec3f, cosine: f32, sine: f32) -> vec4f {
    return vec4(axis * with_sign(abs(sine) - cosine + 1.0, sine), cosine + abs(sine) + 1.0);
}

// The turn about `axis` between two vectors at right angles to it. All three are of unit length.
fn turn_about(axis: vec3f, start: vec3f, end: vec3f) -> vec4f {
    return about(axis, dot(start, end), dot(cross(start, end), axis));
}

// The shortest turn between two unit vectors, or one about `aside` if they are opposite.
fn between(start: vec3f, end: vec3f, aside: vec3f) -> vec4f {
    let axis = cross(start, start + end);
    let sine = length(axis);
    return about(select(aside, axis / sine, sine > 1e-12), dot(start, end), sine);
}

// The same for vectors of any length that are not opposite.
fn towards(start: vec3f, end: vec3f) -> vec4f {
    return vec4(cross(start, end), sqrt(dot(start, start) * dot(end, end)) + dot(start, end));
}

// The turn that takes two unit vectors at right angles to two others.
fn aligning(a: vec3f, b: vec3f, new_a: vec3f, new_b: vec3f) -> vec4f {
    let axes = mat3x3(new_a, new_b, cross(new_a, new_b)) * transpose(mat3x3(a, b, cross(a, b)));
    let x = axes[0];
    let y = axes[1];
    let z = axes[2];
    // Each is the quaternion times one of its components, and the largest is the most precise.
    let by_x = vec4(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y);
    let by_y = vec4(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z);
    let by_z = vec4(x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x);
    let by_w = vec4(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z);
    let is_early = max(by_x.x, by_y.y) > max(by_z.z, by_w.w);
    return select(select(by_w, by_z, by_z.z > by_w.w), select(by_y, by_x, by_x.x > by_y.y), is_early);
}

fn affine(at: vec3f, q: vec4f, scale: vec3f) -> Affine {
    let twice = q.xyz * (2.0 / dot(q, q));
    let square = q.xyz * twice;
    let xy = q.x * twice.y;
    let xz = q.x * twice.z;
    let yz = q.y * twice.z;
    let w = q.w * twice;
    return Affine(
        vec4(vec3(1.0 - (square.y + square.z), xy - w.z, xz + w.y) * scale, at.x),
        vec4(vec3(xy + w.z, 1.0 - (square.x + square.z), yz - w.x) * scale, at.y),
        vec4(vec3(xz - w.y, yz + w.x, 1.0 - (square.x + square.y)) * scale, at.z),
    );
}

fn row_times(row: vec4f, inner: Affine) -> vec4f {
    return inner * row.xyz + vec4(0.0, 0.0, 0.0, row.w);
}

// The matrix that applies `inner` first.
fn times(outer: Affine, inner: Affine) -> Affine {
    return Affine(row_times(outer[0], inner), row_times(outer[1], inner), row_times(outer[2], inner));
}

fn move_point(matrix: Affine, point: vec3f) -> vec3f {
    return vec4(point, 1.0) * matrix;
}

fn move_vector(matrix: Affine, vector: vec3f) -> vec3f {
    return vec4(vector, 0.0) * matrix;
}

fn invert(matrix: Affine) -> Affine {
    let columns = transpose(matrix);
    let per_volume = 1.0 / dot(columns[0], cross(columns[1], columns[2]));
    let a = cross(columns[1], columns[2]) * per_volume;
    let b = cross(columns[2], columns[0]) * per_volume;
    let c = cross(columns[0], columns[1]) * per_volume;
    let at = columns[3];
    return Affine(vec4(a, -dot(a, at)), vec4(b, -dot(b, at)), vec4(c, -dot(c, at)));
}
