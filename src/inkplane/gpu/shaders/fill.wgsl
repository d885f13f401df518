// What an edge adds to the cells of four pixels, and their coverage: always in quarters, which the CPU takes only where a fill is tangled.

// `x` and `y` are the left and top of one cell in each pixel.
fn area_right_of(edge: Shape, x: vec4f, y: vec4f) -> vec4f {
    let a = edge.a.xy;
    let b = edge.a.zw;
    let low = vec4f(min(a.y, b.y));
    let high = vec4f(max(a.y, b.y));
    let slope = (b.x - a.x) / select(b.y - a.y, 1.0, abs(b.y - a.y) < 1e-20);
    let xa = (clamp(y, low, high) - a.y) * slope;
    let xb = (clamp(y + 1.0, low, high) - a.y) * slope;
    let gap = (x + 1.0 - a.x) - max(xa, xb);
    let spread = abs(xb - xa);
    let per_spread = 1.0 / max(spread, vec4f(1e-6));
    let begins = saturate(-gap * per_spread);
    let fills = saturate((1.0 - gap) * per_spread);
    let mean = (fills - begins) * (saturate(gap) + saturate(gap + spread)) * 0.5 + 1.0 - fills;
    let step = saturate(a.y - y) - saturate(edge.b.x - y);
    return edge.b.y * (step + (saturate(b.y - y) - saturate(a.y - y)) * mean);
}

// `x` and `y` are the pixels' centres on the screen.
fn windings_of(edge: Shape, x: vec4f, y: vec4f) -> mat4x4f {
    let right = round(2.0 * x / view.pixel.x);
    let lower = round(2.0 * y / view.pixel.y);
    return mat4x4f(
        area_right_of(edge, right - 1.0, lower - 1.0),
        area_right_of(edge, right, lower - 1.0),
        area_right_of(edge, right - 1.0, lower),
        area_right_of(edge, right, lower),
    );
}

fn inside(winding: vec4f, evenodd: bool) -> vec4f {
    return select(min(abs(winding), vec4f(1.0)), abs(winding - 2.0 * floor(winding * 0.5 + 0.5)), evenodd);
}

fn filled(cells: mat4x4f, evenodd: bool) -> vec4f {
    return (inside(cells[0], evenodd) + inside(cells[1], evenodd) + inside(cells[2], evenodd) + inside(cells[3], evenodd)) * 0.25;
}

// As `outside` in `regions_touched`: 0 for the regions at (x, y) that it crosses or passes on their left.
fn outside_edge(edge: Shape, x: f32, y: vec4f) -> vec4f {
    let middle = 2.0 * y / view.pixel.y;
    let beside = max(min(edge.b.x, edge.a.w) - middle, middle - max(edge.b.x, edge.a.w));
    return select(vec4f(1e9), vec4f(0.0), max(beside, vec4f(edge.a.x - 2.0 * x / view.pixel.x - 8.0)) < vec4f(9.0));
}
