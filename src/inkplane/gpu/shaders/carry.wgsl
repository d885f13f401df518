// A picture of several pages takes several passes. Between them the state of blend.wgsl waits in `carry`, in
// f32, so a stroke or a layer that spans two pages is still blended once.
//
// A tile's part is HEADER vectors that thread 0 writes, then planes of one vector a thread.

@group(0) @binding(8) var<storage, read_write> carry: array<vec4u>;

const HEADER = 2u + LAYER_FOURS;
const PLANES = 7u + 4u * u32(HAS_FILLS) + u32(HAS_SEAMS) + 3u * u32(HAS_BRUSHES) + 9u * u32(HAS_BLENDS);  // at depth 0
const NO_PATH = 0xffffffffu;

var<private> next_plane: u32;

fn tile_in_carry(index: u32, deepest: u32) -> u32 {
    return index * (HEADER + (PLANES + deepest) * GROUP);
}

// Saves a vector and gives it back, or gives the one that was saved.
fn carried(value: vec4f, saving: bool) -> vec4f {
    let at = next_plane;
    next_plane += GROUP;
    if saving {
        carry[at] = bitcast<vec4u>(value);
        return value;
    }
    return bitcast<vec4f>(carry[at]);
}

fn carried_four(value: mat4x4f, saving: bool) -> mat4x4f {
    return mat4x4f(carried(value[0], saving), carried(value[1], saving), carried(value[2], saving), carried(value[3], saving));
}

fn carry_planes(base: u32, thread: u32, saving: bool) {
    next_plane = base + HEADER + thread;
    red = carried(red, saving);
    green = carried(green, saving);
    blue = carried(blue, saving);
    transmittance = carried(transmittance, saving);
    coverage = carried(coverage, saving);
    passes = carried(passes, saving);
    if HAS_FILLS {
        windings = carried_four(windings, saving);
    }
    if HAS_SEAMS {
        seam_transmittance = carried(seam_transmittance, saving);
    }
    if HAS_BRUSHES {
        brush = mat3x4f(carried(brush[0], saving), carried(brush[1], saving), carried(brush[2], saving));
    }
    if HAS_BLENDS {
        added = carried(added, saving);
        outer = carried_four(outer, saving);
        gains = carried_four(gains, saving);
    }
    for (var level = 0u; level <= depth; level++) {
        held[level] = carried(held[level], saving);
        holding |= u32(any(held[level] > vec4f(0.0))) << min(level, 31u);
    }
}

fn load_state(base: u32, thread: u32) {
    let header = carry[base];
    current = Item(bitcast<vec4f>(carry[base + 1u]), header.x, header.y, NO_PATH, 0u);
    depth = header.z;
    for (var level = 0u; level < depth; level++) {
        open_layers[level] = carry[base + 2u + level / 4u][level % 4u];
    }
    carry_planes(base, thread, false);
}

fn save_state(base: u32, thread: u32) {
    if thread == 0u {
        carry[base] = vec4u(current.serial, current.kind, depth, 0u);
        carry[base + 1u] = bitcast<vec4u>(current.color);
        for (var four = 0u; four < depth; four += 4u) {
            carry[base + 2u + four / 4u] = vec4u(open_layers[four], open_layers[four + 1u], open_layers[four + 2u], open_layers[four + 3u]);
        }
    }
    carry_planes(base, thread, true);
}
