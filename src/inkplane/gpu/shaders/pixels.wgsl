// Whole-surface operations on one slab. Threads stride, so any size fits any limit on workgroups.

struct Argument {
    x: u32,  // the number of pixels
    y: u32,
    z: u32,
    rectangle: vec3u,  // its first pixel, its width, and the slab's
}

@group(0) @binding(0) var<uniform> argument: Argument;
@group(0) @binding(1) var<storage, read_write> pixels: array<u32>;
@group(0) @binding(2) var<storage, read_write> converted: array<u32>;

// y: the color
@compute @workgroup_size(256)
fn fill(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = id.x; at < argument.x; at += groups.x * 256u) {
        let part = argument.rectangle;
        pixels[part.x + at / part.y * part.z + at % part.y] = argument.y;
    }
}

// As `_faded` in cpu/target.py.  y: the share kept, an f32
@compute @workgroup_size(256)
fn fade(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = id.x; at < argument.x; at += groups.x * 256u) {
        let levels = to_levels(pixels[at]);
        let alpha = floor(max(min(levels.a * bitcast<f32>(argument.y) + 0.5, levels.a - 0.5), 0.0));
        let rounding = select(0.5, (f32((u32(levels.a) * 158u) & 255u) + 0.5) / 256.0, levels.a - alpha < 8.0);
        pixels[at] = from_levels(vec4f(min(levels.rgb * (alpha / max(levels.a, 1.0)) + rounding, vec3f(alpha)), alpha));
    }
}

// y: to straight alpha.  z: to BGRA
@compute @workgroup_size(256)
fn convert(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = id.x; at < argument.x; at += groups.x * 256u) {
        var levels = to_levels(pixels[at]);
        if argument.y != 0u {
            levels = vec4f(min(levels.rgb * (255.0 / max(levels.a, 1.0)) + 0.5, vec3f(255.0)), levels.a);
        }
        converted[at] = from_levels(select(levels, levels.bgra, argument.z != 0u));
    }
}
