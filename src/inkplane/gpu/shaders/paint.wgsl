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
    let place = select(uv.x, length(uv), number(row + RADIAL) != 0.0);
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
