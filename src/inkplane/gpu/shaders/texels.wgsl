// Reading the atlas. It is addressed as one long row of texels, folded into the rows and layers of
// a texture, so an image may be larger than any buffer or texture that the device allows.

fn atlas_place(address: u32) -> vec3u {
    let size = textureDimensions(atlas);
    let row = address / size.x;
    return vec3u(address % size.x, row % size.y, row / size.y);
}

// Texels have straight alpha, and colors are premultiplied.
fn color_at(address: u32) -> vec4f {
    let straight = unpack4x8unorm(atlas_word(atlas_place(address)));
    return vec4f(straight.rgb * straight.a, straight.a);
}

fn texel(level: Level, place: vec2f) -> vec4f {
    let at = vec2u(clamp(place, vec2f(0.0), vec2f(level.size - 1u)));
    return color_at(level.address + at.y * level.size.x + at.x);
}

// At a whole texel plus an offset, as in cpu/images/sampling.py.
fn bilinear(level: Level, whole: vec2f, offset: vec2f) -> vec4f {
    let before = floor(offset - 0.5);
    let share = offset - 0.5 - before;
    let at = whole + before;
    let top = mix(texel(level, at), texel(level, at + vec2f(1.0, 0.0)), share.x);
    return mix(top, mix(texel(level, at + vec2f(0.0, 1.0)), texel(level, at + 1.0), share.x), share.y);
}
