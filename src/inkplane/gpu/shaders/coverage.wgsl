// How much of four pixels a segment covers: the formulas of cpu/strokes/coverage.py.

struct Nearest {
    x: vec4f,  // from the disc that reaches furthest toward each place, in any unit
    y: vec4f,
    outside: vec4f,  // how far each place is from that disc's edge
    radius: vec4f,
    share: vec4f,  // how far along the segment each place lies abreast, from 0 to 1
    aside: vec4f,  // and how far from its line
}

fn nearest_swept(shape: Shape, screen_x: vec4f, screen_y: vec4f) -> Nearest {
    let x = screen_x - shape.a.x;
    let y = screen_y - shape.a.y;
    let across = y * shape.c.x - x * shape.c.y;
    let t = saturate(x * shape.c.x + y * shape.c.y + abs(across) * shape.b.w);
    let ex = x - t * shape.b.x;
    let ey = y - t * shape.b.y;
    let radius = shape.a.z + t * shape.b.z;
    // Beside a flank, take the flank's normal: the way to the pixel vanishes on the centre line.
    let beside = (t > vec4f(0.0)) & (t < vec4f(1.0));
    let side = select(vec4f(1.0), vec4f(-1.0), across < vec4f(0.0));
    let out_x = select(ex, -side * shape.b.y - shape.b.w * shape.b.x, beside);
    let out_y = select(ey, side * shape.b.x - shape.b.w * shape.b.y, beside);
    return Nearest(out_x, out_y, sqrt(ex * ex + ey * ey) - radius, radius, x * shape.c.x + y * shape.c.y, abs(across) * length(shape.b.xy));
}

// Works with the change in distance from the screen's middle, so that no two large numbers are subtracted.
fn nearest_vast(shape: Shape, screen_x: vec4f, screen_y: vec4f) -> Nearest {
    let u = shape.a.xy;
    let center = shape.a.zw;
    let x = screen_x - view.middle.x;
    let y = screen_y - view.middle.y;
    let across = y * u.x - x * u.y;
    let aside = clamp(center.y, -32768.0, 32768.0);
    let abreast = x * u.x + y * u.y;
    let wanted = shape.c.x + abreast + (abs(aside - across) - abs(aside)) * shape.c.y;
    let slide = clamp(wanted, vec4f(shape.b.z), vec4f(shape.b.w));
    let along = abreast - slide;
    let ex = along - center.x;
    let ey = across - center.y;
    let change = (along * (ex - center.x) + across * (ey - center.y)) / (sqrt(ex * ex + ey * ey) + length(center) + 1e-9);
    return Nearest(ex * u.x - ey * u.y, ex * u.y + ey * u.x, shape.b.x - slide * shape.b.y + change, vec4f(1e6), vec4f(0.5), vec4f(1e6));
}

fn nearest_disc(shape: Shape, x: vec4f, y: vec4f) -> Nearest {
    if shape.form == VAST {
        return nearest_vast(shape, x, y);
    }
    return nearest_swept(shape, x, y);
}

// The same, with lengths across the edge in device pixels.
fn locate(shape: Shape, x: vec4f, y: vec4f) -> Nearest {
    var near = nearest_disc(shape, x, y);
    if view.pixel.x != view.pixel.y {
        let ex = near.x * view.pixel.x;
        let ey = near.y * view.pixel.y;
        let pixels = sqrt(min((near.x * near.x + near.y * near.y + 1e-12) / (ex * ex + ey * ey + 1e-12), vec4f(1e24)));
        near.outside *= pixels;
        near.radius *= pixels;
        near.aside *= pixels;
    }
    return near;
}

// For a stroke that is never drawn with a radius under `least`. At most 1, and negative outside.
fn cover(shape: Shape, near: Nearest, least: f32) -> vec4f {
    let width = min(near.radius / least, vec4f(1.0));
    let stub = select(shape.a.w, 0.0, shape.form == VAST);
    let ramp = max(least - near.radius, vec4f(0.0)) + 0.5 - near.outside;
    return min(ramp, vec4f(1.0)) * width * (width * stub + 1.0 - stub);
}

var<private> passes: vec4f;  // of the current stroke, where it is thin

fn cover_with_passes(shape: Shape, near: Nearest) -> vec4f {
    let coverage = cover(shape, near, 0.5);
    if shape.form == VAST || min(shape.a.z, shape.a.z + shape.b.z) >= 0.5 {
        return coverage;
    }
    let whole = length(shape.b.xy);
    let abreast = saturate(min(near.share * whole + 0.5, vec4f(whole)) - max(near.share * whole - 0.5, vec4f(0.0)));
    passes += select(vec4f(0.0), 2.0 * near.radius, near.radius < vec4f(0.5)) * saturate(1.0 - near.aside) * abreast;
    return max(coverage, min(passes, vec4f(1.0)));
}
