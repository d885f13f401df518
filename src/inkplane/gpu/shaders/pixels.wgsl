// Whole-surface operations on one slab. Threads stride, so any size fits any limit on workgroups.

@group(0) @binding(0) var<uniform> argument: vec4u;  // x: the number of pixels
@group(0) @binding(1) var<storage, read_write> pixels: array<u32>;
@group(0) @binding(2) var<storage, read_write> converted: array<u32>;

// y: the color
@compute @workgroup_size(256)
fn fill(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = id.x; at < argument.x; at += groups.x * 256u) {
        pixels[at] = argument.y;
    }
}

// y: the share kept, an f32
@compute @workgroup_size(256)
fn fade(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = id.x; at < argument.x; at += groups.x * 256u) {
        let levels = to_levels(pixels[at]);
        pixels[at] = from_levels(max(min(levels * bitcast<f32>(argument.y) + 0.5, levels - 0.5), vec4f(0.0)));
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
