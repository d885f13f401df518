// Writing the atlas: a surface's pixels, and mip levels.

struct Level {
    address: u32,
    size: vec2u,
}

struct Copy {
    source: Level,
    result: Level,
}

@group(0) @binding(0) var<uniform> copy: Copy;
@group(0) @binding(1) var atlas: texture_storage_2d_array<r32uint, read_write>;
@group(0) @binding(2) var<storage> pixels: array<u32>;

fn atlas_word(place: vec3u) -> u32 {
    return textureLoad(atlas, place.xy, place.z).x;
}

fn put(at: u32, word: u32) {
    let place = atlas_place(copy.result.address + at);
    textureStore(atlas, place.xy, place.z, vec4u(word));
}

@compute @workgroup_size(256)
fn snapshot(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = id.x; at < copy.result.size.x * copy.result.size.y; at += groups.x * 256u) {
        put(at, straightened(joined(pixels[at], pixels[arrayLength(&pixels) / 2u + at])));
    }
}

// As `_halve` in cpu/images/textures.py.
@compute @workgroup_size(256)
fn halve(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let size = copy.result.size;
    let step = vec2f(copy.source.size) / vec2f(size);
    for (var at = id.x; at < size.x * size.y; at += groups.x * 256u) {
        let place = (vec2f(vec2u(at % size.x, at / size.x)) + 0.5) * step;
        let spread = vec4f(-step, step) / 4.0;
        let above = bilinear(copy.source, vec2f(0.0), place + spread.xy) + bilinear(copy.source, vec2f(0.0), place + spread.zy);
        let under = bilinear(copy.source, vec2f(0.0), place + spread.xw) + bilinear(copy.source, vec2f(0.0), place + spread.zw);
        put(at, straightened((above + under) * (255.0 / 4.0) + 2e-4));
    }
}
