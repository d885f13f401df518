// A sprite's color at a pixel: cpu/images/sprite.py and cpu/images/effects.py, one pixel at a time.

@group(0) @binding(10) var atlas: texture_2d_array<u32>;

fn atlas_word(place: vec3u) -> u32 {
    return textureLoad(atlas, place.xy, place.z, 0).x;
}

fn effect(sprite: u32, field: u32) -> f32 {
    return extra(sprite + SPRITE_EFFECTS + field - MOSAIC);
}

fn first_level(sprite: u32) -> u32 {
    return u32(extra(sprite + SPRITE_SOURCE)) * LEVELS;
}

fn texels_per_pixel(shape: Shape) -> vec2f {
    return max(vec2f(length(shape.a.zw * view.pixel), length(shape.b.zw * view.pixel)), vec2f(1e-18));
}

fn offset_at(shape: Shape, place: vec2f) -> vec2f {
    return vec2f(shape.a.y + dot(place - shape.c, shape.a.zw), shape.b.y + dot(place - shape.c, shape.b.zw));
}

// Pixels inside the nearer side, along each axis.
fn inset(shape: Shape, size: vec2f, offset: vec2f) -> vec2f {
    let whole = vec2f(shape.a.x, shape.b.x);
    return min(offset + whole, (size - whole) - offset) / texels_per_pixel(shape);
}

fn distort(sprite: u32, start: vec2f) -> vec2f {
    var place = start;
    if effect(sprite, MOSAIC) != 0.0 {
        place = fract(place * effect(sprite, MOSAIC));
    }
    let cells = vec2f(effect(sprite, CELLS_X), effect(sprite, CELLS_Y));
    if cells.x != 0.0 {
        place = (floor(place * cells) + 0.5) / cells;
    }
    place -= 0.5;
    let radius = 2.0 * length(place);
    if effect(sprite, WHIRL) != 0.0 {
        let inward = max(1.0 - radius, 0.0);
        let turns = inward * inward * effect(sprite, WHIRL) / 6.2831853;
        let angle = (turns - round(turns)) * 6.2831853;  // sin and cos are only exact this near to 0
        place = rotated(place, vec2f(cos(angle), sin(angle)));
    }
    if effect(sprite, FISHEYE) != 0.0 {
        place *= pow(clamp(radius, 1e-9, 1.0), effect(sprite, FISHEYE));
    }
    return place + 0.5;
}

fn recolor(sprite: u32, color: vec4f) -> vec4f {
    const DARKEST = 0.055;
    const PALEST = 0.09;
    var rgb = color.rgb / max(color.a, 4e-6);
    if effect(sprite, HUE) != 0.0 {
        let value = max(rgb.r, max(rgb.g, rgb.b));
        var chroma = value - min(rgb.r, min(rgb.g, rgb.b));
        let hues = vec3f(0.0, 2.0, 4.0) + (rgb.gbr - rgb.brg) / max(chroma, 1e-9);  // in sixths of a turn
        var hue = select(hues.r, select(hues.g, hues.b, rgb.g < value), rgb.r < value);
        hue = select(hue, 0.0, value < DARKEST || chroma < PALEST * value) + 6.0 * effect(sprite, HUE);
        chroma = select(max(chroma, PALEST * value), DARKEST, value < DARKEST);
        let away = hue - vec3f(0.0, 2.0, 4.0);
        rgb = max(value, DARKEST) - chroma * saturate(abs(away - 6.0 * floor(away / 6.0 + 0.5)) - 1.0);
    }
    return vec4f(saturate(rgb + effect(sprite, BRIGHTNESS)), 1.0) * color.a;
}

fn filtered(level: Level, size: vec2f, whole: vec2f, offset: vec2f) -> vec4f {
    let ratio = select(vec2f(level.size) / size, vec2f(1.0), vec2f(level.size) == size);
    let level_whole = floor(whole * ratio);
    return bilinear(level, level_whole, offset * ratio + (whole * ratio - level_whole));
}

// Premultiplied, before the item's own color.
fn sprite_color(shape: Shape, sprite: u32, place: vec2f) -> vec4f {
    let full = levels[first_level(sprite)];
    let size = vec2f(full.size);
    let whole = vec2f(shape.a.x, shape.b.x);
    let per_pixel = texels_per_pixel(shape);
    let shrink = max(per_pixel.x, per_pixel.y) * max(effect(sprite, MOSAIC), 1.0);
    let sampling = u32(extra(sprite + SPRITE_SAMPLING));
    let smoothed = sampling != NEAREST && (sampling != SMOOTH_IF_SHRUNK || shrink > 1.000001);
    let nudge = select(vec2f(0.0), 1.0 / vec2f(256.0, 397.0), sampling == ABUTTING);

    var offset = offset_at(shape, place + nudge) + select(per_pixel / 1024.0, vec2f(0.0), smoothed);
    var outline = vec2f(offset >= -whole) * vec2f(offset < size - whole);
    if smoothed && sampling != ABUTTING {
        outline = clamp(inset(shape, size, offset) + 0.5, vec2f(0.0), min(size / per_pixel, vec2f(1.0)));
    }
    if !(outline.x * outline.y > 0.0) {
        return vec4f(0.0);
    }
    if any(vec4f(effect(sprite, MOSAIC), effect(sprite, CELLS_X), effect(sprite, WHIRL), effect(sprite, FISHEYE)) != vec4f(0.0)) {
        offset = distort(sprite, (offset + whole) / size) * size - whole;
    }
    var color: vec4f;
    if smoothed {
        let depth = clamp(log2(shrink), 0.0, f32(LEVELS) - 1.001);
        let fine = first_level(sprite) + u32(depth);
        color = filtered(levels[fine], size, whole, offset);
        if fract(depth) > 1e-5 {
            color = mix(color, filtered(levels[fine + 1u], size, whole, offset), fract(depth));
        }
    } else {
        color = texel(full, floor(offset) + whole);
    }
    if effect(sprite, HUE) != 0.0 || effect(sprite, BRIGHTNESS) != 0.0 {
        color = recolor(sprite, color);
    }
    return color * (outline.x * outline.y);
}
