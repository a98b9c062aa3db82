// Skins and lights the crowd, and draws the ground under it.

struct Scene {
    view: mat4x4f,
    shadow_view: mat4x4f,
    eye: vec3f,
    to_sun: vec3f,
    sky: vec3f,
    // From the eye to what it looks at. The fog and the shadow map grow with it.
    focus: f32,
}

struct Delta { position: vec3f, normal: vec3f }

@group(0) @binding(0) var<uniform> scene: Scene;
// Both are a batch's buffer. A matrix is animbake's `Matrix`, byte for byte.
@group(1) @binding(0) var<storage> matrices: array<mat3x4f>;
@group(1) @binding(1) var<storage> morph_weights: array<f32>;
@group(1) @binding(2) var<storage> deltas: array<Delta>;
@group(2) @binding(0) var base_color: texture_2d<f32>;
@group(2) @binding(1) var base_sampler: sampler;
@group(3) @binding(0) var shadow_map: texture_depth_2d;
@group(3) @binding(1) var shadow_sampler: sampler_comparison;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) cutoff: f32,
    @location(5) joints: vec4u,
    @location(6) weights: vec4f,
    @location(7) morph: vec3u,
}

struct Character {
    // The rows of its place in the world.
    @location(8) x: vec4f,
    @location(9) y: vec4f,
    @location(10) z: vec4f,
    @location(11) first_matrix: u32,
    @location(12) first_weight: u32,
}

struct Surface {
    @builtin(position) clip: vec4f,
    // Without `centroid`, thin triangles are shaded outside their edges, and sparkle.
    @location(0) position: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) @interpolate(perspective, centroid) uv: vec2f,
    @location(3) @interpolate(perspective, centroid) color: vec4f,
    @location(4) @interpolate(flat) cutoff: f32,
}

fn animate(vertex: Vertex, character: Character, view: mat4x4f) -> Surface {
    var position = vertex.position;
    var normal = vertex.normal;
    for (var i = 0u; i < vertex.morph.z; i++) {
        let weight = morph_weights[character.first_weight + vertex.morph.y + i];
        position += deltas[vertex.morph.x + i].position * weight;
        normal += deltas[vertex.morph.x + i].normal * weight;
    }

    let first = character.first_matrix;
    let skin = matrices[first + vertex.joints.x] * vertex.weights.x
        + matrices[first + vertex.joints.y] * vertex.weights.y
        + matrices[first + vertex.joints.z] * vertex.weights.z
        + matrices[first + vertex.joints.w] * vertex.weights.w;
    let place = mat3x4(character.x, character.y, character.z);
    position = vec4(vec4(position, 1.0) * skin, 1.0) * place;

    // The cofactors keep a normal at right angles to its surface under an uneven scale.
    let x = skin[0].xyz;
    let y = skin[1].xyz;
    let z = skin[2].xyz;
    normal = vec4(normal * mat3x3(cross(y, z), cross(z, x), cross(x, y)), 0.0) * place;
    normal /= max(length(normal), 1e-30);
    let clip = view * vec4(position, 1.0);
    return Surface(clip, position, normal, vertex.uv, vertex.color, vertex.cutoff);
}

fn albedo(surface: Surface) -> vec3f {
    let color = surface.color * textureSample(base_color, base_sampler, surface.uv);
    if color.a < surface.cutoff {
        discard;
    }
    return color.rgb;
}

// From 0 in shadow to 1 in the sun.
fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    // Lifted off the surface, which would otherwise shadow itself.
    let at = scene.shadow_view * vec4(position + normal * scene.focus * 0.003, 1.0);
    let uv = at.xy * vec2(0.5, -0.5) + 0.5;
    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    var lit = 0.0;
    for (var i = 0; i < 9; i++) {
        let offset = vec2f(vec2(i % 3 - 1, i / 3 - 1)) * texel;
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + offset, at.z) / 9.0;
    }
    return mix(lit, 1.0, smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y))));
}

fn shade(color: vec3f, position: vec3f, normal: vec3f) -> vec4f {
    let ambient = mix(vec3(0.3, 0.27, 0.25), vec3(0.46, 0.52, 0.62), normal.y * 0.5 + 0.5);
    let sun = max(dot(normal, scene.to_sun), 0.0) * sunlight(position, normal);
    let lit = color * (ambient + vec3(0.85, 0.76, 0.6) * sun);
    let depth = max(distance(position, scene.eye) / scene.focus - 1.0, 0.0);
    return vec4(mix(scene.sky, lit, exp(-0.1 * depth * depth - 0.05 * depth)), 1.0);
}

@vertex
fn shadow_vertex(vertex: Vertex, character: Character) -> Surface {
    return animate(vertex, character, scene.shadow_view);
}

@fragment
fn shadow_fragment(surface: Surface) {
    _ = albedo(surface);
}

@vertex
fn crowd_vertex(vertex: Vertex, character: Character) -> Surface {
    return animate(vertex, character, scene.view);
}

@fragment
fn crowd_fragment(surface: Surface) -> @location(0) vec4f {
    // This faces the eye, which makes back faces and mirrored meshes light as any other.
    let face = normalize(cross(dpdy(surface.position), dpdx(surface.position)));
    var normal = face;
    if dot(surface.normal, surface.normal) > 1e-4 {
        normal = normalize(surface.normal) * select(1.0, -1.0, dot(surface.normal, face) < 0.0);
    }
    return shade(albedo(surface), surface.position, normal);
}

struct Ground {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

// One triangle under the eye, whose edges are lost in the fog.
@vertex
fn ground_vertex(@builtin(vertex_index) corner: u32) -> Ground {
    let angle = radians(120.0) * f32(corner);
    let spot = scene.eye.xz + vec2(cos(angle), sin(angle)) * scene.focus * 24.0;
    let position = vec3(spot.x, -0.002, spot.y);
    return Ground(scene.view * vec4(position, 1.0), position, vec3(0.0, 1.0, 0.0));
}

@vertex
fn terrain_vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Ground {
    return Ground(scene.view * vec4(position, 1.0), position, normalize(normal));
}

@fragment
fn ground_fragment(ground: Ground) -> @location(0) vec4f {
    return paint_ground(ground, vec3(0.56, 0.57, 0.58));
}

@fragment
fn terrain_fragment(ground: Ground) -> @location(0) vec4f {
    return paint_ground(ground, vec3(0.36, 0.48, 0.27));
}

// With a line at each whole unit.
fn paint_ground(ground: Ground, base: vec3f) -> vec4f {
    let pixel = max(fwidth(ground.position.xz), vec2(1e-6));
    let to_line = abs(fract(ground.position.xz + 0.5) - 0.5);
    let lines = saturate((0.006 - to_line) / pixel + 0.5) * saturate(0.012 / pixel);
    let color = base * (1.0 - 0.2 * max(lines.x, lines.y));
    return shade(color, ground.position, normalize(ground.normal));
}
