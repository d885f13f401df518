// A fill's edge on the screen, in cells (see cpu/fills/fill.py).
//
// a: the part on the screen, left end first.  b: the height at which its part left of the screen begins, its sign.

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

// As `_moved` in cpu/fills/edges.py.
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

// Every edge of a fill must reach the same last column, or their windings would not cancel there.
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
    let begins = vec4f(to_f32(a.across) * cells.y, select(1.0, -1.0, leftward), 0.0, 0.0);
    shape = Shape(clamp(part, vec4f(0.0), size.xyxy) * cells.xyxy, begins, vec2f(0.0), EDGE_OF_FILL, 0u);
    box = vec4f(part.x - 1.0, min(heights.x, heights.y) - 1.0, right_of_fill(bounds_at), max(heights.x, heights.y) + 1.0);
}
