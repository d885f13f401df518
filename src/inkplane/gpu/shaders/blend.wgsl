// One thread's four pixels, blended front to back as in cpu/blend.py and cpu/layers.py.
//
// A picture of several pages takes several passes. Between them this state waits in `carry`, in
// f32, so a stroke or a layer that spans two pages is still blended once.

@group(0) @binding(8) var<storage, read_write> carry: array<vec4u>;

struct Style {
    blend: u32,
    evenodd: u32,
    seamless: u32,
}

@group(0) @binding(11) var<storage> styles: array<Style>;

const OPAQUE = 1.0 / 512.0;

var<private> red: vec4f;
var<private> green: vec4f;
var<private> blue: vec4f;
var<private> light: vec4f;
var<private> coverage: vec4f;  // of the current stroke, not yet blended
var<private> windings: mat4x4f;  // of the current fill: a column for each cell of the pixels
var<private> seam_light: vec4f;  // what reached the first item of the current style
var<private> held: array<vec4f, MAX_DEPTH + 1u>;
var<private> holding: u32;  // a bit for each depth at which `held` may not be 0

// These are the same for the whole tile.
var<private> current: Item;
var<private> depth: u32;
var<private> open_layers: array<u32, MAX_DEPTH>;

fn style_of(item: Item) -> Style {
    return styles[item.kind >> 3u];
}

fn paint(weight: vec4f, r: vec4f, g: vec4f, b: vec4f) {
    red += weight * r;
    green += weight * g;
    blue += weight * b;
}

fn hold(at: u32, share: vec4f) {
    held[at] += light * share;
    light -= light * share;
    holding |= 1u << at;
}

fn hand_back(at: u32) {
    light += held[at];
    held[at] = vec4f(0.0);
    holding &= ~(1u << at);
}

fn end_stroke() {
    if HAS_FILLS && shape_of(current) == FILL {
        coverage = filled(windings, style_of(current).evenodd != 0u);
        windings = mat4x4f();
    }
    if any(coverage > vec4f(0.0)) {
        let share = coverage * current.color.a;
        if style_of(current).blend == ERASE {
            hold(depth, share);
        } else {
            var taken = light * share;
            if HAS_SEAMS && style_of(current).seamless != 0u {
                taken = min(seam_light * share, light);
            }
            paint(taken, current.color.rrrr, current.color.gggg, current.color.bbbb);
            light -= taken;
        }
        coverage = vec4f(0.0);
    }
}

fn leave_layers(down_to: u32) {
    for (; depth > down_to; depth--) {
        hand_back(depth);
    }
}

fn change_layer(path: u32) {
    let wanted = extras[path];
    var same = 0u;
    while same < min(depth, wanted) && open_layers[same] == extras[path + 1u + 2u * same] {
        same++;
    }
    let moves = same != depth || same != wanted;  // not so where a page only names the layer anew
    leave_layers(same);
    for (; depth < wanted; depth++) {
        open_layers[depth] = extras[path + 1u + 2u * depth];
        let opacity = extra(path + 2u + 2u * depth);
        if opacity < 1.0 {
            hold(depth + 1u, vec4f(1.0 - opacity));
        }
    }
    if HAS_SEAMS && moves {
        seam_light = light;
    }
}

fn begin_item(item: Item) {
    if item.serial != current.serial {
        end_stroke();
        if HAS_SEAMS && item.kind != current.kind {
            seam_light = light;
        }
    }
    current = item;
}

// A tile's part of `carry` is HEADER vectors that thread 0 writes, then planes of one vector a thread.
const HEADER = 4u;
const WINDINGS = 5u;
const SEAM = WINDINGS + 4u * u32(HAS_FILLS);
const HELD = SEAM + u32(HAS_SEAMS);
const NO_PATH = 0xffffffffu;

fn tile_in_carry(index: u32, deepest: u32) -> u32 {
    return index * (HEADER + (HELD + 1u + deepest) * GROUP);
}

fn load_state(base: u32, thread: u32) {
    let header = carry[base];
    current = Item(bitcast<vec4f>(carry[base + 1u]), header.x, header.y, NO_PATH, 0u);
    depth = header.z;
    let at = base + HEADER + thread;
    red = bitcast<vec4f>(carry[at]);
    green = bitcast<vec4f>(carry[at + GROUP]);
    blue = bitcast<vec4f>(carry[at + 2u * GROUP]);
    light = bitcast<vec4f>(carry[at + 3u * GROUP]);
    coverage = bitcast<vec4f>(carry[at + 4u * GROUP]);
    if HAS_SEAMS {
        seam_light = bitcast<vec4f>(carry[at + SEAM * GROUP]);
    }
    for (var cell = 0u; cell < SEAM - WINDINGS; cell++) {
        windings[cell] = bitcast<vec4f>(carry[at + (WINDINGS + cell) * GROUP]);
    }
    for (var level = 0u; level <= depth; level++) {
        held[level] = bitcast<vec4f>(carry[at + (HELD + level) * GROUP]);
        holding |= u32(any(held[level] > vec4f(0.0))) << level;
    }
    for (var level = 0u; level < depth; level++) {
        open_layers[level] = carry[base + 2u + level / 4u][level % 4u];
    }
}

fn save_state(base: u32, thread: u32) {
    if thread == 0u {
        carry[base] = vec4u(current.serial, current.kind, depth, 0u);
        carry[base + 1u] = bitcast<vec4u>(current.color);
        carry[base + 2u] = vec4u(open_layers[0], open_layers[1], open_layers[2], open_layers[3]);
        carry[base + 3u] = vec4u(open_layers[4], open_layers[5], open_layers[6], open_layers[7]);
    }
    let at = base + HEADER + thread;
    carry[at] = bitcast<vec4u>(red);
    carry[at + GROUP] = bitcast<vec4u>(green);
    carry[at + 2u * GROUP] = bitcast<vec4u>(blue);
    carry[at + 3u * GROUP] = bitcast<vec4u>(light);
    carry[at + 4u * GROUP] = bitcast<vec4u>(coverage);
    if HAS_SEAMS {
        carry[at + SEAM * GROUP] = bitcast<vec4u>(seam_light);
    }
    for (var cell = 0u; cell < SEAM - WINDINGS; cell++) {
        carry[at + (WINDINGS + cell) * GROUP] = bitcast<vec4u>(windings[cell]);
    }
    for (var level = 0u; level <= depth; level++) {
        carry[at + (HELD + level) * GROUP] = bitcast<vec4u>(held[level]);
    }
}
