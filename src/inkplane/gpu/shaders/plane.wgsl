// A plane's color at a pixel: cpu/images/plane.py, one pixel at a time. Its shape holds its point on the
// screen, and the canvas units to a screen unit.

struct Sheet {
    level: Level,
    first: u32,
    tiled: bool,
    cell: vec2f,
    size: vec2f,
    ratio: vec2f,
}

fn plane_field(plane: u32, field: u32) -> f32 {
    return extra(plane + field);
}

fn plane_level(plane: u32, source: u32) -> u32 {
    return u32(plane_field(plane, source)) * LEVELS;
}

fn plane_pair(plane: u32, field: u32) -> vec2f {
    return vec2f(plane_field(plane, field), plane_field(plane, field + 1u));
}

// (u, v, 1) / depth at a place on the screen; with `place.z` 0, its change along that step.
fn plane_values(shape: Shape, plane: u32, place: vec3f) -> vec3f {
    let on_canvas = rotated(place.xy - shape.a.xy * place.z, view.turn * vec2f(1.0, -1.0)) * shape.a.z;
    return vec3f(
        dot(on_canvas, plane_pair(plane, PLANE_U)) + plane_field(plane, PLANE_U + 2u) * place.z,
        dot(on_canvas, plane_pair(plane, PLANE_V)) + plane_field(plane, PLANE_V + 2u) * place.z,
        dot(on_canvas, plane_pair(plane, PLANE_W)) + plane_field(plane, PLANE_W + 2u) * place.z,
    );
}

fn sheet_of(plane: u32, level: u32) -> Sheet {
    let count = vec2f(levels[plane_level(plane, MEANS)].size);
    let full = vec2u(plane_pair(plane, CELL_WIDTH));
    var cell = full;
    var first = 0u;
    var left = level;
    for (; left > 0u && cell.x * cell.y > 1u; left--) {
        first += cell.x * cell.y;
        cell = (cell + 1u) / 2u;
    }
    if cell.x * cell.y > 1u {
        let slots = levels[plane_level(plane, SLOTS)];
        return Sheet(slots, first, true, vec2f(cell), count * vec2f(cell), select(vec2f(cell) / vec2f(full), vec2f(1.0), cell == full));
    }
    let image = levels[plane_level(plane, MEANS) + min(left, LEVELS - 1u)];
    let size = vec2f(image.size);
    return Sheet(image, 0u, false, size, size, select(size / (count * vec2f(full)), vec2f(1.0), level == 0u));
}

fn sheet_texel(plane: u32, sheet: Sheet, place: vec2f) -> vec4f {
    let edge = u32(plane_field(plane, BEYOND));
    if edge == NOTHING && (any(place < vec2f(0.0)) || any(place >= sheet.size)) {
        return vec4f(0.0);
    }
    let wrapped = place - select(vec2f(0.0), floor((place + 0.5) / sheet.size) * sheet.size, edge == REPEAT);
    if !sheet.tiled {
        return texel(sheet.level, wrapped);
    }
    let at = vec2u(clamp(wrapped, vec2f(0.0), sheet.size - 1.0));
    let cell = vec2u(sheet.cell);
    let table = levels[plane_level(plane, CELL_TABLE)];
    let slot = atlas_word(atlas_place(table.address + at.y / cell.y * table.size.x + at.x / cell.x));
    let index = slot * sheet.level.size.x + sheet.first + at.y % cell.y * cell.x + at.x % cell.x;
    return color_at(sheet.level.address + index);
}

fn tap(plane: u32, sheet: Sheet, offset: vec2f) -> vec4f {
    let origin = plane_pair(plane, ORIGIN_U) * sheet.ratio;
    let place = offset * sheet.ratio + fract(origin) - 0.5;
    let at = floor(place) + floor(origin);
    let share = fract(place);
    let top = mix(sheet_texel(plane, sheet, at), sheet_texel(plane, sheet, at + vec2f(1.0, 0.0)), share.x);
    let bottom = mix(sheet_texel(plane, sheet, at + vec2f(0.0, 1.0)), sheet_texel(plane, sheet, at + 1.0), share.x);
    return mix(top, bottom, share.y);
}

fn smooth_plane(shape: Shape, plane: u32, place: vec2f, offset: vec2f) -> vec4f {
    let block = (floor(place / view.pixel / 4.0) * 4.0 + 2.0) * view.pixel;
    let here = plane_values(shape, plane, vec3f(block, 1.0));
    let per_x = plane_values(shape, plane, vec3f(view.pixel.x, 0.0, 0.0));
    let per_y = plane_values(shape, plane, vec3f(0.0, view.pixel.y, 0.0));
    let depth = 1.0 / max(here.z, 1e-8);
    let across = clamp((per_x.xy - here.xy * depth * per_x.z) * depth, vec2f(-1e15), vec2f(1e15));
    let down = clamp((per_y.xy - here.xy * depth * per_y.z) * depth, vec2f(-1e15), vec2f(1e15));
    let major = select(down, across, length(down) < length(across));
    let side = max(max(min(length(down), length(across)), length(major) / f32(MOST_TAPS)), 1.0);
    let taps = max(ceil(length(major) / side - 0.01), 1.0);
    let stride = major * (1.0 - side / max(length(major), side)) / max(taps - 1.0, 1.0);
    let level = min(log2(side), 30.0);
    var color = vec4f(0.0);
    for (var coarser = 0.0; coarser < 1.0 + ceil(fract(level)); coarser += 1.0) {
        let sheet = sheet_of(plane, u32(level + coarser));
        let weight = mix(1.0 - fract(level), fract(level), coarser) / taps;
        for (var each = 0.0; each < taps; each += 1.0) {
            color += tap(plane, sheet, offset + (each - (taps - 1.0) / 2.0) * stride) * weight;
        }
    }
    let nearness = plane_values(shape, plane, vec3f(place, 1.0)).z;
    return color * saturate(nearness / max(length(vec2f(per_x.z, per_y.z)), 1e-18) + 0.5);
}

fn plane_color(shape: Shape, plane: u32, place: vec2f) -> vec4f {
    let values = plane_values(shape, plane, vec3f(place, 1.0));
    let depth = 1.0 / max(values.z, 1e-12);
    let offset = clamp(values.xy * depth, vec2f(-4194304.0), vec2f(4194304.0));
    var color = vec4f(0.0);
    if plane_field(plane, IS_SMOOTH) != 0.0 {
        color = smooth_plane(shape, plane, place, offset);
    } else if values.z > 0.0 {
        color = sheet_texel(plane, sheet_of(plane, 0u), floor(offset) + plane_pair(plane, ORIGIN_U));
    }
    let range = plane_pair(plane, FOG_START);
    let fog = vec4f(plane_pair(plane, FOG), plane_pair(plane, FOG + 2u));
    return mix(color, fog * color.a, select(0.0, saturate((depth - range.x) / (range.y - range.x)), range.y > 0.0));
}
