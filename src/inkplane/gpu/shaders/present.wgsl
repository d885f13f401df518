// A surface's snapshot, on white, to a window.

struct Level {
    address: u32,
    size: vec2u,
}

struct Shown {
    level: Level,
    size: vec2u,  // the pixels of the window that it fills
}

@group(0) @binding(0) var<uniform> shown: Shown;
@group(0) @binding(1) var atlas: texture_2d_array<u32>;

fn atlas_word(place: vec3u) -> u32 {
    return textureLoad(atlas, place.xy, place.z, 0).x;
}

@vertex
fn whole_window(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// A grid of samples across the pixel, as many as it holds texels.
@fragment
fn present(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if any(pixel.xy > vec2f(shown.size)) {
        return vec4f(1.0);
    }
    let step = vec2f(shown.level.size) / vec2f(shown.size);
    let count = clamp(ceil(step - 0.01), vec2f(1.0), vec2f(8.0));
    var sum = vec4f(0.0);
    for (var y = 0.5; y < count.y; y += 1.0) {
        for (var x = 0.5; x < count.x; x += 1.0) {
            sum += bilinear(shown.level, vec2f(0.0), (floor(pixel.xy) + vec2f(x, y) / count) * step);
        }
    }
    let color = sum / (count.x * count.y);
    return color + (1.0 - color.a);
}
