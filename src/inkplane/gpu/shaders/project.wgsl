// Step one of a pass: a thread for each point makes the shape that ends there, and marks the rows
// and the columns that it reaches. The bitmaps' size is known beforehand, so nothing is read back.

struct Point {
    x: vec2u,  // float64, as is the radius
    y: vec2u,
    radius: vec2u,
    link: u32,        // item << 2 | one of GAP, DOT, JOINED and JOINED_AS_IN_SCRATCH
    log_length: f32,  // log2 of its run's length on the canvas
}

struct Disc {
    x: Wide,  // from the view's centre, zoomed but not turned
    y: Wide,
    radius: Wide,
}

@group(0) @binding(5) var<storage> points: array<u32>;  // the words of the one before the page, then the page's own
@group(0) @binding(6) var<storage, read_write> shapes: array<Shape>;
@group(0) @binding(7) var<storage, read_write> lines: array<u32>;

const FAR = 65536.0;
const DOT_INK = 1.0471976;
const LARGEST_DOT = 1.1;
const DOT_TAPER = 0.25;
const NOWHERE = vec4f(1.0, 1.0, -1.0, -1.0) * 1e9;

var<private> shape: Shape;
var<private> keeps_radius: bool;
var<private> box: vec4f;  // left, top, right, bottom on the screen
var<workgroup> reaches: array<vec4i, GROUP>;
// A copy, since Mesa's software driver compiles again for each dispatch if a large branch tests a uniform.
var<workgroup> is_local: u32;
var<workgroup> local_origin: vec3f;  // from the view's centre, zoomed but not turned; and the unit, zoomed

fn wide_point(index: u32) -> Point {
    let at = 8u * index;
    let x = vec2u(points[at], points[at + 1u]);
    let y = vec2u(points[at + 2u], points[at + 3u]);
    return Point(x, y, vec2u(points[at + 4u], points[at + 5u]), points[at + 6u], bitcast<f32>(points[at + 7u]));
}

fn link_of(index: u32) -> u32 {
    return points[select(8u * index + 6u, 5u * index + 3u, is_local != 0u)];
}

fn local_on_screen(index: u32) -> vec3f {
    let at = 5u * index;
    let disc = bitcast<vec3f>(vec3u(points[at], points[at + 1u], points[at + 2u])) * local_origin.z;
    return vec3f(rotated(disc.xy + local_origin.xy, view.turn) + view.middle, disc.z);
}

fn disc_of(point: Point) -> Disc {
    let zoom = from_f64(view.zoom);
    return Disc(
        mul(sub(from_f64(point.x), from_f64(view.center_x)), zoom),
        mul(sub(from_f64(point.y), from_f64(view.center_y)), zoom),
        mul(from_f64(point.radius), zoom),
    );
}

fn on_screen(disc: Disc) -> vec3f {
    return vec3f(rotated(vec2f(to_f32(disc.x), to_f32(disc.y)), view.turn) + view.middle, to_f32(disc.radius));
}

fn fits(a: vec3f, b: vec3f) -> bool {
    return dot(abs(a) + abs(b), vec3f(1.0)) < 2.0 * FAR;
}

// As `shrunk_by` in cpu/strokes/dots.py.
fn shrunk_by(disc: vec3f, length: f32) -> f32 {
    var share = saturate((LARGEST_DOT - disc.z) / DOT_TAPER) * saturate(1.0 - length);
    if share * disc.z == 0.0 || keeps_radius {
        return 1.0;
    }
    share *= 2.0 * disc.z / (2.0 * disc.z + length);
    let radius = max(disc.z, 0.5);
    let xs = vec4f(-1.0, 0.0, 1.0, 2.0) - fract(disc.x - 0.5);
    var ink = 0.0;
    for (var row = -1.0; row < 3.0; row += 1.0) {
        let y = row - fract(disc.y - 0.5);
        ink += dot(saturate(radius + 0.5 - sqrt(xs * xs + y * y)), vec4f(1.0));
    }
    return 1.0 + (radius * sqrt(3.1415927 / ink) - 1.0) * share;
}

fn make_stroke(a: vec3f, b: vec3f, length: f32) {
    let scale = vec3f(1.0, 1.0, shrunk_by(vec3f((a.xy + b.xy) / 2.0, max(a.z, b.z)), length));
    make_swept(a * scale, b * scale, DOT_INK / (length + DOT_INK));
}

// As `prepare` in cpu/strokes/coverage.py.
fn make_swept(a: vec3f, b: vec3f, stub: f32) {
    let step = b - a;
    let length2 = dot(step.xy, step.xy);
    let flare = select(step.z, 0.0, max(a.z, b.z) < 0.5);
    let flank2 = length2 - flare * flare;
    if flank2 > 1e-12 {
        shape = Shape(vec4f(a, stub), vec4f(step, flare * inverseSqrt(flank2)), step.xy / length2, SWEPT, 0u);
    } else {
        shape = Shape(vec4f(select(a, b, step.z > 0.0), stub), vec4f(0.0), vec2f(0.0), SWEPT, 0u);
    }
    let reach = max(max(a.z, b.z), 0.5) + 0.5;
    box = vec4f(min(a.xy, b.xy) - reach, max(a.xy, b.xy) + reach);
}

// As `bring_near` in cpu/far.py, except that a vast shape keeps a formula of its own in place of stand-ins.
fn make_far(first: Disc, last: Disc, stub: f32) {
    var a = first;
    var b = last;
    if max(last.x.exponent, last.y.exponent) < max(first.x.exponent, first.y.exponent) {
        a = last;  // measure from the nearer end, which has the finer digits
        b = first;
    }
    let dx = sub(b.x, a.x);
    let dy = sub(b.y, a.y);
    let dr = sub(b.radius, a.radius);
    let length2 = dot2(dx, dx, dy, dy);
    let flank2 = sub(length2, mul(dr, dr));
    let swept = !flank2.negative && flank2.mantissa.y != 0u;
    if !swept {  // one disc holds the other
        if !dr.negative {
            a = b;
        }
        b = a;
    }
    let per_length = either(ZERO, inverse_root(length2), swept);
    let ux = either(ONE, mul(dx, per_length), swept);
    let uy = mul(dy, per_length);
    let flare = mul(dr, per_length);
    let slant = either(ZERO, mul(dr, inverse_root(flank2)), swept);

    let aside = dot2(a.y, ux, negated(a.x), uy);
    let start = dot2(a.x, ux, a.y, uy);
    let end = dot2(b.x, ux, b.y, uy);
    let ideal = mul(magnitude(aside), slant);
    let nearest = either(either(end, ideal, sub(ideal, end).negative), start, sub(ideal, start).negative);
    let radius = add(a.radius, mul(sub(nearest, start), flare));
    let distance2 = dot2(aside, aside, nearest, nearest);
    let distance = mul(distance2, inverse_root(distance2));
    let edge = to_f32(sub(distance, radius));

    let reach = length(view.middle) + 2.0;
    if edge > reach {
        return;
    }
    if edge < -reach {
        make_swept(vec3f(view.middle, reach), vec3f(view.middle, reach), 0.0);
        return;
    }
    let spread = reach * (1.0 + abs(to_f32(slant))) + 1.0;
    let slide = clamp(vec2f(to_f32(sub(start, nearest)), to_f32(sub(end, nearest))), vec2f(-spread), vec2f(spread));
    let along = rotated(vec2f(to_f32(ux), to_f32(uy)), view.turn);
    let shrink = min(40 - distance.exponent, 0);  // past 2^40 pixels an edge is straight anyway
    let center = vec2f(to_f32(doubled(nearest, shrink)), to_f32(doubled(aside, shrink)));
    let near = vec3f(view.middle + rotated(center, along), to_f32(radius));
    let per_slide = vec3f(along, to_f32(flare));
    let near_a = max(near + slide.x * per_slide, vec3f(-1e18, -1e18, 0.0));
    let near_b = max(near + slide.y * per_slide, vec3f(-1e18, -1e18, 0.0));
    if fits(near_a, near_b) {
        make_swept(near_a, near_b, stub);
    } else {
        let wanted = vec2f(to_f32(sub(ideal, nearest)), to_f32(slant));
        shape = Shape(vec4f(along, center), vec4f(edge, per_slide.z, slide), wanted, VAST, 0u);
        box = -NOWHERE;
    }
}

fn wide_extra(at: u32) -> Wide {
    return from_f64(vec2u(extras[at], extras[at + 1u]));
}

// As `_axis` in cpu/images/sprite.py. `place` is from the sprite's middle to the origin, along the axis.
fn sprite_axis(place: Wide, direction: vec2f, side: Wide, texels: u32) -> vec4f {
    let root = inverse_root(side);
    var density = mul(mul(root, root), from_f32(f32(texels)));
    density = Wide(density.mantissa, clamp(density.exponent, -56, 39), side.negative);
    let texel = add(mul(place, density), from_f32(f32(texels) / 2.0));
    let whole = floor(clamp(to_f32(texel), 0.0, f32(texels)));
    return vec4f(whole, to_f32(sub(texel, from_f32(whole))), direction * to_f32(density));
}

fn make_sprite(disc: Disc, at: u32) {
    let seen = on_screen(disc);
    box = select(-NOWHERE, vec4f(seen.xy - seen.z - 1.0, seen.xy + seen.z + 1.0), fits(seen, seen));
    // The origin is the pixel corner on the surface that is nearest to the sprite, so offsets from it stay small.
    let origin = round(clamp(seen.xy / view.pixel, vec2f(0.0), vec2f(view.size))) * view.pixel;
    let view_cos = from_f64(view.cos);
    let view_sin = from_f64(view.sin);
    let x = sub(from_f32(origin.x), from_f64(view.middle_x));
    let y = sub(from_f32(origin.y), from_f64(view.middle_y));
    let dx = sub(dot2(x, view_cos, y, view_sin), disc.x);
    let dy = sub(dot2(y, view_cos, negated(x), view_sin), disc.y);
    let own_cos = wide_extra(at);
    let own_sin = wide_extra(at + 2u);
    let turn = rotated(vec2f(to_f32(own_cos), to_f32(own_sin)), view.turn);
    let size = levels[u32(extra(at + SPRITE_SOURCE)) * LEVELS].size;
    let zoom = from_f64(view.zoom);
    let u = sprite_axis(dot2(dx, own_cos, dy, own_sin), turn, mul(wide_extra(at + 4u), zoom), size.x);
    let shear = extra(at + SPRITE_SHEAR);
    let down = sub(dot2(dy, own_cos, negated(dx), own_sin), mul(dot2(dx, own_cos, dy, own_sin), from_f32(shear)));
    let v = sprite_axis(down, vec2f(-turn.y, turn.x) - shear * turn, mul(wide_extra(at + 6u), zoom), size.y);
    shape = Shape(u, v, origin, SPRITE, 0u);
}

fn make_local_shape(index: u32, previous: u32) {
    let length = min(bitcast<f32>(points[5u * index + 4u]) * local_origin.z, 1e18);
    make_stroke(local_on_screen(previous), local_on_screen(index), length);
}

fn make_wide_shape(point: Point, previous: Point) {
    let item = point.link >> 2u;
    let last = disc_of(point);
    if HAS_IMAGES && shape_of(items[item]) == IMAGE {
        make_sprite(last, items[item].sprite);
    } else if HAS_PLANES && shape_of(items[item]) == PLANE {
        shape = Shape(vec4f(on_screen(last).xy, 1.0 / max(to_f32(from_f64(view.zoom)), 1e-18), 0.0), vec4f(0.0), vec2f(0.0), GROUND, 0u);
        box = -NOWHERE;
    } else if is_filled(items[item]) {
        make_edge(previous, point, items[item].sprite);
    } else {
        let first = disc_of(previous);
        let zoom = from_f64(view.zoom);
        let log_zoom = f32(zoom.exponent) + log2(f32(zoom.mantissa.y) / 2147483648.0);
        let length = exp2(clamp(point.log_length + log_zoom, -60.0, 60.0));
        if fits(on_screen(first), on_screen(last)) {
            make_stroke(on_screen(first), on_screen(last), length);
        } else {
            make_far(first, last, DOT_INK / (length + DOT_INK));
        }
    }
}

@compute @workgroup_size(GROUP)
fn project(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = group.x * GROUP + thread;
    if thread == 0u {
        is_local = page.is_local;
        let origin = disc_of(Point(page.origin_x, page.origin_y, page.unit, 0u, 0.0));
        local_origin = vec3f(to_f32(origin.x), to_f32(origin.y), to_f32(origin.radius));
    }
    workgroupBarrier();

    box = NOWHERE;
    var link = GAP;
    if slot < page.slots {
        let index = page.slots - slot;
        link = link_of(index);
        if (link & 3u) != GAP {
            let previous = index - u32((link & 3u) != DOT);
            keeps_radius = (link & 3u) == JOINED_AS_IN_SCRATCH;
            if is_local != 0u {
                make_local_shape(index, previous);
            } else {
                make_wide_shape(wide_point(index), wide_point(previous));
            }
        }
    }
    if HAS_FILLS {
        chain_links[thread] = link_in_chain * f32((link & 3u) != DOT);
        workgroupBarrier();
        if chain_links[thread].w != 0.0 {
            end_at_chain(thread);
        }
    }
    if (link & 3u) != GAP {
        shape.item = (link >> 2u) | (u32((link & 3u) == DOT) << 31u);
        shapes[slot] = shape;
    }
    // Only pixel centres matter, and they lie half a pixel inside their tile.
    let pixels = clamp(box, vec4f(-1e6), vec4f(1e6)) / view.pixel.xyxy + vec4f(0.5, 0.5, -0.5, -0.5);
    reaches[thread] = vec4i(floor(clamp(pixels / f32(TILE), vec4f(-1.0), vec4f(1024.0))));
    workgroupBarrier();

    const WORDS = GROUP / 32u;
    for (var each = thread; each < (view.tiles.x + view.tiles.y) * WORDS; each += GROUP) {
        let line = each / WORDS;
        let is_row = line < view.tiles.y;
        let index = i32(select(line - view.tiles.y, line, is_row));
        var bits = 0u;
        for (var bit = 0u; bit < 32u; bit++) {
            let reach = reaches[each % WORDS * 32u + bit];
            let span = select(reach.xz, reach.yw, is_row);
            bits |= u32(span.x <= index && index <= span.y) << bit;
        }
        lines[(line * group_count() + group.x) * WORDS + each % WORDS] = bits;
    }
}
