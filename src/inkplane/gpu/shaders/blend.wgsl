// One thread's four pixels, blended front to back as in cpu/blend.py, cpu/layers.py and cpu/compositing.py.

const OPAQUE = 1.0 / 512.0;
const DEPTHS = select(SHALLOW, MAX_DEPTH + 1u, HAS_DEPTH) + 1u;
const LAYER_FOURS = (DEPTHS + 3u) / 4u;
const TRIFLE = 1.0 / 2048.0;

var<private> pixel_x: vec4f;  // the pixels' centres on the screen
var<private> pixel_y: vec4f;
var<private> red: vec4f;
var<private> green: vec4f;
var<private> blue: vec4f;
var<private> transmittance: vec4f;
var<private> coverage: vec4f;  // of the current stroke, not yet blended
var<private> brush: mat3x4f;  // its red, green and blue if it has many colors; else first its closeness, if it is soft
var<private> windings: mat4x4f;  // of the current fill: a column for each cell of the pixels
var<private> seam_transmittance: vec4f;  // what reached the first item of the current style
var<private> added: vec4f;  // alpha
var<private> outer: mat4x4f;  // whitened red, green and blue, and transparency
var<private> gains: mat4x4f;
var<private> held: array<vec4f, DEPTHS>;
var<private> holding: u32;  // a bit for each depth at which `held` may not be 0; the last stands for all deeper ones

// These are the same for the whole tile.
var<private> current: Item;
var<private> depth: u32;
var<private> open_layers: array<u32, 4u * LAYER_FOURS>;

fn hold(at: u32, share: vec4f) {
    held[at] += transmittance * share;
    transmittance -= transmittance * share;
    holding |= 1u << min(at, 31u);
}

fn hand_back(at: u32) {
    transmittance += held[at];
    held[at] = vec4f(0.0);
    holding &= ~(u32(at < 32u) << min(at, 31u));
}

fn fold(isolated: bool) {
    var clear = -added;
    if !isolated {
        clear += held[0];
        held[0] = vec4f(0.0);
    }
    outer += mat4x4f(gains[0] * (red + clear), gains[1] * (green + clear), gains[2] * (blue + clear), gains[3] * clear);
    red = vec4f(0.0);
    green = vec4f(0.0);
    blue = vec4f(0.0);
    added = vec4f(0.0);
}

fn multiply(color: mat4x4f, share: vec4f) {
    // All the transmittance that is held is in `held`'s open depths; those beyond are 0. No loop: see `blend_batch`.
    var behind = transmittance + select(vec4f(0.0), held[0], job.isolated != 0u)
        + held[1] + held[2] + held[3] + held[4] + held[5] + held[6] + held[7] + held[8] + held[9];
    if HAS_DEPTH {
        for (var level = SHALLOW + 1u; level <= depth; level++) {
            behind += held[level];
        }
    }
    let weight = share * transmittance / max(behind, vec4f(1e-30));
    fold(job.isolated != 0u);
    gains[0] *= 1.0 - weight * (color[3] - color[0]);
    gains[1] *= 1.0 - weight * (color[3] - color[1]);
    gains[2] *= 1.0 - weight * (color[3] - color[2]);
    gains[3] *= 1.0 - weight * color[3];
}

// `color` has a column for each channel, premultiplied.
fn composite(style: Style, color: mat4x4f, share: vec4f) {
    if style.blend == ERASE {
        hold(depth, share * color[3]);
        return;
    }
    if HAS_BLENDS && style.blend == MULTIPLY {
        multiply(color, share);
        return;
    }
    var weight = transmittance * share;
    if HAS_SEAMS && style.seamless && style.blend == NORMAL {
        weight = min(seam_transmittance * share, transmittance);
    }
    red += weight * color[0];
    green += weight * color[1];
    blue += weight * color[2];
    if HAS_BLENDS && style.blend == ADD {
        added += weight * color[3];
    } else {
        transmittance = max(transmittance - weight * color[3], vec4f(0.0));
    }
}

fn gather(shape: Shape) {
    let near = locate(shape, pixel_x, pixel_y);
    if HAS_BRUSHES && (style_of(current).softness != 0.0 || style_of(current).paint == TINTS) {
        gather_brush(shape, near, style_of(current));
    } else {
        coverage = max(coverage, cover_with_passes(shape, near));
    }
}

// For a stroke with a color for each point, `shape.item` says where its two ends' colors are.
fn gather_brush(shape: Shape, near: Nearest, style: Style) {
    let distance = near.outside + near.radius;
    let closeness = 1.0 - distance / max(near.radius, vec4f(1.0));
    if style.paint != TINTS {
        coverage = max(coverage, cover(shape, near, 1.0));
        brush[0] = max(brush[0], closeness);
        return;
    }
    var share: vec4f;
    if style.softness != 0.0 {
        share = cover(shape, near, 1.0) * softened(closeness, style.softness);
    } else {
        share = cover_with_passes(shape, near);
    }
    let before = shape.item & 0x7fffffffu;
    let start = tint_at(before + 4u * (shape.item >> 31u));
    let change = tint_at(before + 4u) - start;
    let along = select(saturate(near.share), vec4f(0.5), all(shape.c == vec2f(0.0)));
    let loss = TRIFLE / (select(max(shape.a.z, shape.a.z + shape.b.z), 1e6, shape.form == VAST) + 1.0);
    share = max(share, vec4f(0.0)) * (start.a + along * change.a) * (1.0 - distance * loss);
    let better = share > coverage;
    brush[0] = select(brush[0], start.r + along * change.r, better);
    brush[1] = select(brush[1], start.g + along * change.g, better);
    brush[2] = select(brush[2], start.b + along * change.b, better);
    coverage = max(coverage, share);
}

fn end_stroke() {
    let style = style_of(current);
    if is_filled(current) {
        coverage = filled(windings, style.evenodd);
        windings = mat4x4f();
        if shape_of(current) == CLIP {
            hold(depth, 1.0 - coverage);
            coverage = vec4f(0.0);
        }
    }
    if any(coverage > vec4f(0.0)) {
        var share = coverage * current.color.a;
        var color = mat4x4f(current.color.rrrr, current.color.gggg, current.color.bbbb, vec4f(1.0));
        if HAS_BRUSHES && style.paint == TINTS {
            color = mat4x4f(brush[0], brush[1], brush[2], vec4f(1.0));
        } else if HAS_BRUSHES && style.softness != 0.0 {
            share *= softened(brush[0], style.softness);
        }
        if HAS_GRADIENTS && style.paint == GRADIENT {
            let gradient = u32(current.color.r);
            color = transpose(mat4x4f(
                gradient_color(gradient, vec2f(pixel_x.x, pixel_y.x)),
                gradient_color(gradient, vec2f(pixel_x.y, pixel_y.y)),
                gradient_color(gradient, vec2f(pixel_x.z, pixel_y.z)),
                gradient_color(gradient, vec2f(pixel_x.w, pixel_y.w)),
            ));
            share *= color[3];
            color[3] = vec4f(1.0);
        }
        composite(style, color, share);
        coverage = vec4f(0.0);
    }
    passes = vec4f(0.0);
    brush = mat3x4f();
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
        seam_transmittance = transmittance;
    }
}

fn begin_item(item: Item) {
    if item.serial != current.serial {
        end_stroke();
        if HAS_SEAMS && item.kind != current.kind {
            seam_transmittance = transmittance;
        }
    }
    current = item;
}
