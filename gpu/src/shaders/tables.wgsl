// Reads a rig, its clips and its programs. The runtime's `offload/tables.rs` and `program/words.rs` write them.
//
// A local pose is quads: a run of rotations, one of translations and one of scales, and then the floats.

@group(0) @binding(0) var<storage> tables: array<vec4u>;
@group(0) @binding(1) var<storage> programs: array<u32>;

const NO_NODE = 0xffffffffu;
// In place of a mask of bits, for a cell that is an `f32` and for one that steps.
const RAW = 0xffffffffu;
const STEPS = 0x80000000u;

fn table_word(word: u32) -> u32 {
    return tables[word >> 2u][word & 3u];
}

fn table_quad(quad: u32) -> vec4f {
    return bitcast<vec4f>(tables[quad]);
}

fn number(word: u32) -> f32 {
    return bitcast<f32>(programs[word]);
}

fn vector_at(word: u32) -> vec3f {
    return vec3(number(word), number(word + 1u), number(word + 2u));
}

fn quad_at(word: u32) -> vec4f {
    return vec4(vector_at(word), number(word + 3u));
}

// The lowest four bits.
fn flags_of(bits: u32) -> vec4<bool> {
    return (vec4(bits) & vec4(1u, 2u, 4u, 8u)) != vec4(0u);
}

fn node_count() -> u32 { return tables[0].x; }
// The quads in each of the three runs.
fn run() -> u32 { return tables[0].y; }
fn quad_count() -> u32 { return tables[0].z; }
fn level_count() -> u32 { return tables[0].w; }

// What each character is to get, and how many matrices that takes.
fn joints_wanted() -> u32 { return tables[1].x; }
fn nodes_wanted() -> u32 { return tables[1].y; }
fn weights_wanted() -> u32 { return tables[1].z; }
fn stride() -> u32 { return tables[1].w; }

fn parent_of(node: u32) -> u32 { return table_word(tables[2].x + node); }
// The nodes in order of depth, and where each depth starts among those.
fn by_depth(place: u32) -> u32 { return table_word(tables[2].y + place); }
fn level_start(level: u32) -> u32 { return table_word(tables[2].z + level); }
fn node_of_joint(joint: u32) -> u32 { return table_word(tables[2].w + joint); }
fn at_rest(quad: u32) -> vec4f { return table_quad(tables[3].y + quad); }

fn inverse_bind(joint: u32) -> Affine {
    let first = tables[3].x + 3u * joint;
    return Affine(table_quad(first), table_quad(first + 1u), table_quad(first + 2u));
}

struct Moment {
    clip: u32,
    frame: u32,
    share: f32,
    // The low word, and the high.
    ticks: vec2u,
}

struct Sampled {
    value: vec4f,
    is_animated: vec4<bool>,
}

// One quad of a clip, straight from its packed rows.
fn decode(at: Moment, quad: u32) -> Sampled {
    let base = table_quad(at.clip + 1u + quad);
    let about = table_word(4u * (at.clip + 1u + quad_count()) + quad);
    let columns = about >> 4u;
    if columns == 0u {
        return Sampled(base, flags_of(about));
    }
    let rows = tables[at.clip];
    let masks = tables[columns + 1u];
    let is_stepped = masks == vec4(STEPS);
    let words = select(tables[columns], vec4(0u), is_stepped) + rows.x + at.frame * rows.y;
    let before = table_words(words);
    let after = table_words(words + rows.y);
    let is_raw = masks == vec4(RAW);
    let start = select(vec4f(before & masks), bitcast<vec4f>(before), is_raw);
    let end = select(vec4f(after & masks), bitcast<vec4f>(after), is_raw);
    var value = select(end, lerp(start, end, vec4(at.share)), at.share < 1.0) * table_quad(columns + 2u) + base;
    if any(is_stepped) {
        for (var cell = 0u; cell < 4u; cell++) {
            if masks[cell] == STEPS {
                value[cell] = stepped(tables[columns][cell], at.ticks);
            }
        }
    }
    return Sampled(value, flags_of(about));
}

fn table_words(words: vec4u) -> vec4u {
    return vec4(table_word(words.x), table_word(words.y), table_word(words.z), table_word(words.w));
}

// The table is a count, and then each key's ticks and value.
fn stepped(table: u32, ticks: vec2u) -> f32 {
    var first = 0u;
    var end = table_word(table);
    while end - first > 1u {
        let middle = (first + end) / 2u;
        let low = table_word(table + 1u + 3u * middle);
        let high = table_word(table + 2u + 3u * middle);
        if i32(high) < i32(ticks.y) || (high == ticks.y && low <= ticks.x) {
            first = middle;
        } else {
            end = middle;
        }
    }
    return bitcast<f32>(table_word(table + 3u + 3u * first));
}
