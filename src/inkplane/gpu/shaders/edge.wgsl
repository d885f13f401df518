// A fill's edge on the screen, in cells (see cpu/fills/layout.py).
//
// a: the part on the screen, left end first.  b: the height at which its part left of the screen begins, its sign.
//
// chain  the edges that follow one another in a ring, among 16 slots. Right of all of them they add just what one upright
//        edge between the chain's ends would: its *carry*. So they reach only as far as the chain does, and further right
//        the first slot stands for the carry. b.z: the first column of tiles in which it does.  c: the carry's two heights.

const CHAIN = 16u;

var<private> link_in_chain: vec4f;  // the heights at which this edge starts and ends, its right, and 1; or 0 if it is no edge
var<private> fill_right: f32;
var<workgroup> chain_links: array<vec4f, GROUP>;

struct Corner {
    along: Wide,  // the coordinate to cut by
    across: Wide,
}

fn corner_at(x: Wide, y: Wide) -> Corner {
    let zoom = from_f64(view.zoom);
    let u = mul(sub(x, from_f64(view.center_x)), zoom);
    let v = mul(sub(y, from_f64(view.center_y)), zoom);
    return Corner(
        add(dot2(u, from_f64(view.sin), v, from_f64(view.cos)), from_f64(view.middle_y)),
        add(dot2(u, from_f64(view.cos), negated(v), from_f64(view.sin)), from_f64(view.middle_x)),
    );
}

// As `_moved` in cpu/fills/mapping.py.
fn moved(end: Corner, other: Corner, high: f32) -> Corner {
    let place = to_f32(end.along);
    if place >= 0.0 && place <= high {
        return end;
    }
    let bound = from_f32(clamp(place, 0.0, high));
    var near = end;
    var far = other;
    if sub(other.along, bound).exponent < sub(end.along, bound).exponent {
        near = other;
        far = end;
    }
    let run = sub(far.along, near.along);
    let root = inverse_root(run);
    let share = mul(magnitude(sub(bound, near.along)), mul(root, root));
    return Corner(bound, add(near.across, mul(sub(far.across, near.across), share)));
}

// Every chain of a fill must reach the same last column, or their windings would not cancel there.
fn right_of_fill(at: u32) -> f32 {
    let x = wide_extra(at + select(0u, 4u, view.turn.x >= 0.0));
    let y = wide_extra(at + select(2u, 6u, view.turn.y < 0.0));
    return to_f32(corner_at(x, y).across) + 1.0;
}

fn make_edge(first: Point, last: Point, bounds_at: u32) {
    let size = vec2f(view.size) * view.pixel;
    let p = corner_at(from_f64(first.x), from_f64(first.y));
    let q = corner_at(from_f64(last.x), from_f64(last.y));
    let heights = clamp(vec2f(to_f32(p.along), to_f32(q.along)), vec2f(0.0), vec2f(size.y));
    link_in_chain = vec4f(heights, clamp(max(to_f32(p.across), to_f32(q.across)), -2.0, size.x), 1.0);
    fill_right = right_of_fill(bounds_at);
    shape = Shape(vec4f(0.0), vec4f(0.0, 0.0, 1e9, 0.0), vec2f(0.0), EDGE_OF_FILL, 0u);
    if heights.x == heights.y {
        return;
    }
    let cut_p = moved(p, q, size.y);
    let cut_q = moved(q, p, size.y);
    var a = Corner(cut_p.across, cut_p.along);
    var b = Corner(cut_q.across, cut_q.along);
    let leftward = sub(b.along, a.along).negative;
    if leftward {
        let swapped = a;
        a = b;
        b = swapped;
    }
    if to_f32(a.along) >= size.x {
        return;
    }
    var part = vec4f(0.0, to_f32(b.across), 0.0, to_f32(b.across));
    if to_f32(b.along) > 0.0 {
        let start = moved(a, b, size.x);
        let end = moved(b, a, size.x);
        part = vec4f(to_f32(start.along), to_f32(start.across), to_f32(end.along), to_f32(end.across));
    }
    let cells = 2.0 / view.pixel;
    let begins = vec4f(to_f32(a.across) * cells.y, select(1.0, -1.0, leftward), 1e9, 0.0);
    shape = Shape(clamp(part, vec4f(0.0), size.xyxy) * cells.xyxy, begins, vec2f(0.0), EDGE_OF_FILL, 0u);
    box = vec4f(part.x - 1.0, min(heights.x, heights.y) - 1.0, fill_right, max(heights.x, heights.y) + 1.0);
}

// Once every thread has put its link in `chain_links`.
fn end_at_chain(thread: u32) {
    var first = thread;
    var last = thread;
    var right = link_in_chain.z;
    for (; first % CHAIN != 0u && chain_links[first - 1u].w != 0.0; first--) {
        right = max(right, chain_links[first - 1u].z);
    }
    for (; (last + 1u) % CHAIN != 0u && chain_links[last + 1u].w != 0.0; last++) {
        right = max(right, chain_links[last + 1u].z);
    }
    let column = floor((right / view.pixel.x + 1.0) / f32(TILE)) + 1.0;
    let side = column * f32(TILE) * view.pixel.x;
    let heights = vec2f(chain_links[last].x, link_in_chain.y);  // slots count backward
    if thread == first && heights.x != heights.y && side < fill_right {
        shape.b.z = column;
        shape.c = heights * (2.0 / view.pixel.y);
        box = vec4f(min(box.xy, vec2f(side, min(heights.x, heights.y) - 1.0)), fill_right, max(box.w, max(heights.x, heights.y) + 1.0));
    } else {
        box.z = min(box.z, side);
    }
}
