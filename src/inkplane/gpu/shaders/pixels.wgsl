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

fn fraction_of(at: u32) -> u32 {
    return arrayLength(&pixels) / 2u + at;
}

// y: the color.  z: whether there are fractions to clear
@compute @workgroup_size(256)
fn fill(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = id.x; at < argument.x; at += groups.x * 256u) {
        let part = argument.rectangle;
        let pixel = part.x + at / part.y * part.z + at % part.y;
        pixels[pixel] = argument.y;
        if argument.z != 0u {
            pixels[fraction_of(pixel)] = 0u;
        }
    }
}

// As `_faded` in cpu/target.py.  y: the share kept, an f32
@compute @workgroup_size(256)
fn fade(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = id.x; at < argument.x; at += groups.x * 256u) {
        let levels = joined(pixels[at], pixels[fraction_of(at)]);
        let steps = levels.a * 256.0;
        let alpha = floor(max(min(steps * bitcast<f32>(argument.y) + 0.5, steps - 0.5), 0.0)) / 256.0;
        let half = (f32((u32(steps) * 158u) & 255u) - 127.5) / 65536.0 + 0.5;
        let parts = parted(vec4f(min(levels.rgb * (alpha / max(levels.a, 1.0 / 256.0)), vec3f(alpha)) + half, alpha + 0.5));
        pixels[at] = parts.x;
        pixels[fraction_of(at)] = parts.y;
    }
}

// y: to straight alpha.  z: to BGRA
@compute @workgroup_size(256)
fn convert(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = id.x; at < argument.x; at += groups.x * 256u) {
        if argument.y != 0u {
            converted[at] = straightened(joined(pixels[at], pixels[fraction_of(at)]));
        } else {
            let levels = to_levels(pixels[at]);
            converted[at] = from_levels(select(levels, levels.bgra, argument.z != 0u));
        }
    }
}
