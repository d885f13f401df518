// Styles and gradients (see gpu/styles.py), and the formulas of cpu/gradients.py and cpu/strokes/brushes.py.

@group(0) @binding(11) var<storage> styles: array<u32>;

struct Style {
    blend: u32,
    paint: u32,
    evenodd: bool,
    seamless: bool,
    softness: f32,
}

fn style_of(item: Item) -> Style {
    let at = 2u + 5u * (item.kind >> 3u);
    return Style(styles[at], styles[at + 1u], styles[at + 2u] != 0u, styles[at + 3u] != 0u, bitcast<f32>(styles[at + 4u]));
}

fn number(at: u32) -> f32 {
    return bitcast<f32>(styles[at]);
}

fn stop_color(at: u32) -> vec4f {
    return vec4f(number(at + 1u), number(at + 2u), number(at + 3u), number(at + 4u));
}

// With straight alpha, at a place on the screen.
fn gradient_color(gradient: u32, screen: vec2f) -> vec4f {
    let row = styles[0] + gradient * GRADIENT_FIELDS;
    let at = row + GRADIENT_A;
    let matrix = mat2x2f(number(at), number(at + 1u), number(at + 2u), number(at + 3u));
    let uv = vec2f(number(row + GRADIENT_X), number(row + GRADIENT_Y)) + matrix * (screen - view.middle);
    if number(row + RAMP) == f32(PATTERN) {
        return pattern_color(u32(number(row + FIRST_STOP)) * LEVELS, fract(uv), matrix);
    }
    let place = select(uv.x, length(uv), number(row + RAMP) != 0.0);
    let stops = styles[1] + u32(number(row + FIRST_STOP));
    let last = u32(number(row + STOP_COUNT)) - 2u;
    // The last stop before the place, by halves: written out, since Mesa's software driver rations loops.
    var index = 0u;
    index = further(stops, last, index, 2048u, place);
    index = further(stops, last, index, 1024u, place);
    index = further(stops, last, index, 512u, place);
    index = further(stops, last, index, 256u, place);
    index = further(stops, last, index, 128u, place);
    index = further(stops, last, index, 64u, place);
    index = further(stops, last, index, 32u, place);
    index = further(stops, last, index, 16u, place);
    index = further(stops, last, index, 8u, place);
    index = further(stops, last, index, 4u, place);
    index = further(stops, last, index, 2u, place);
    index = further(stops, last, index, 1u, place);
    let stop = stops + index * STOP_FIELDS;
    let share = saturate((place - number(stop)) / max(number(stop + STOP_FIELDS) - number(stop), 1e-7));
    return mix(stop_color(stop), stop_color(stop + STOP_FIELDS), share);
}

fn repeated(level: Level, uv: vec2f) -> vec4f {
    let size = vec2f(level.size);
    let before = floor(uv * size - 0.5);
    let share = uv * size - 0.5 - before;
    let low = select(before, size - 1.0, before < vec2f(0.0));
    let high = select(low + 1.0, vec2f(0.0), low + 1.0 >= size);
    let top = mix(texel(level, low), texel(level, vec2f(high.x, low.y)), share.x);
    return mix(top, mix(texel(level, vec2f(low.x, high.y)), texel(level, high), share.x), share.y);
}

fn pattern_color(first: u32, uv: vec2f, matrix: mat2x2f) -> vec4f {
    let rows = transpose(matrix);
    let shrink = vec2f(length(rows[0] * view.pixel), length(rows[1] * view.pixel)) * vec2f(levels[first].size);
    let depth = clamp(log2(max(max(shrink.x, shrink.y), 1.0)), 0.0, f32(LEVELS) - 1.001);
    let color = mix(repeated(levels[first + u32(depth)], uv), repeated(levels[first + u32(depth) + 1u], uv), fract(depth));
    return vec4f(color.rgb / max(color.a, 1e-6), color.a);
}

fn further(stops: u32, last: u32, index: u32, step: u32, place: f32) -> u32 {
    if index + step <= last && number(stops + (index + step) * STOP_FIELDS) < place {
        return index + step;
    }
    return index;
}

fn softened(closeness: vec4f, softness: f32) -> vec4f {
    return select(vec4f(0.0), pow(max(closeness, vec4f(1e-7)), vec4f(softness)), closeness > vec4f(0.0));
}

fn tint_at(at: u32) -> vec4f {
    return vec4f(extra(at), extra(at + 1u), extra(at + 2u), extra(at + 3u));
}
