// What the kernels of a draw share. "Screen", "tile" and "transmittance" mean what they do in cpu/layout.py.
//
// page    a run of a picture's points that is resident, and is drawn in one pass.
// shape   a page's segment, edge or sprite on the screen. Slots count front first.
// group   256 slots: one workgroup of `project`, and one thread's share of a round of `shade`.
// lines   a bitmap over the slots for each row of tiles, and then for each column.

const TILE = 32u;
const GROUP = 256u;

struct View {
    center_x: vec2u,  // these seven are float64
    center_y: vec2u,
    zoom: vec2u,
    cos: vec2u,
    sin: vec2u,
    middle_x: vec2u,
    middle_y: vec2u,
    turn: vec2f,      // cos and sin again, and the middle
    middle: vec2f,
    pixel: vec2f,     // a device pixel in screen units
    size: vec2u,      // in device pixels
    tiles: vec2u,
}

struct Page {
    slots: u32,
    is_local: u32,    // see packing.py
    origin_x: vec2u,  // these three are float64
    origin_y: vec2u,
    unit: vec2u,
}

struct Item {
    color: vec4f,  // with a gradient, its red is the number of that
    serial: u32,  // its place in the whole picture, from 1
    kind: u32,    // its style << 3 | its shape
    path: u32,    // in `extras`: its depth, then a layer's number and opacity for each level down
    sprite: u32,  // in `extras`: see below. For a fill, its left, top, right and bottom as float64.
                  // For a stroke with a color for each point, where that of the page's point 0 would be
}

fn shape_of(item: Item) -> u32 {
    return item.kind & 7u;
}

fn is_filled(item: Item) -> bool {
    return HAS_FILLS && (shape_of(item) == FILL || shape_of(item) == CLIP);
}

// A sprite in `extras`: cos, sin, width and height as float64, then the rest of its row as f32.
const SPRITE_SOURCE = 8u;
const SPRITE_SAMPLING = 9u;
const SPRITE_SHEAR = 10u;
const SPRITE_EFFECTS = 11u;

const SWEPT = 0u;   // a: x, y, radius, stub.  b: dx, dy, dr, slant.  c: (dx, dy) / length squared
const VAST = 1u;    // a: direction, then the nearest centre along and across it, from the screen's middle.
                    // b: the edge's distance, flare, and how far the centre may slide each way.
                    // c: how far it would slide for the middle itself, slant
const SPRITE = 2u;  // a, b: for each axis the whole texel at the origin, the offset, and its slope.  c: the origin
const GROUND = 3u;  // see plane.wgsl
const EDGE_OF_FILL = 4u;  // see edge.wgsl

struct Shape {
    a: vec4f,
    b: vec4f,
    c: vec2f,
    form: u32,
    item: u32,  // and in its top bit, whether it is a lone dot
}

struct Level {
    address: u32,
    size: vec2u,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> page: Page;
@group(0) @binding(2) var<storage> items: array<Item>;
@group(0) @binding(3) var<storage> extras: array<u32>;
@group(0) @binding(4) var<storage> levels: array<Level>;  // LEVELS for each source; the last is repeated

fn group_count() -> u32 {
    return (page.slots + GROUP - 1u) / GROUP;
}

fn extra(at: u32) -> f32 {
    return bitcast<f32>(extras[at]);
}

fn rotated(p: vec2f, turn: vec2f) -> vec2f {
    return vec2f(turn.x * p.x - turn.y * p.y, turn.y * p.x + turn.x * p.y);
}
