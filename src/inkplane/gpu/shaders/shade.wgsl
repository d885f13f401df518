// Step two of a pass: a workgroup shades a tile, each thread 2 by 2 pixels.
//
// round    each thread looks at one group of slots: those in both the tile's row and its column are candidates.
// batch    up to BATCH candidates, in order, fetched by one thread each and then blended by all.
// region   16 by 8 pixels, which is 32 threads: a warp skips the shapes that miss it.

struct Job {
    corner: vec2u,  // of the rectangle of tiles to shade
    across: u32,
    first_tile: u32,  // within it
    top: u32,  // the row of pixels at which `pixels` starts
    first_pass: u32,
    last_pass: u32,
    isolated: u32,
    deepest: u32,  // the picture's deepest layer
    keeps_fractions: u32,  // else the tiles have none, and get none
}

@group(0) @binding(5) var<uniform> job: Job;
@group(0) @binding(6) var<storage> shapes: array<Shape>;
@group(0) @binding(7) var<storage> lines: array<vec4u>;
@group(0) @binding(9) var<storage, read_write> pixels: array<u32>;

const BATCH = 128u;  // with the rest, within the 16 KiB that every device gives a workgroup
const REGION_REACH = 9.4;  // centre to corner pixel, 8.28; the ramp, 0.5; a thin stroke's extra width, 0.5

var<workgroup> counts: array<u32, GROUP>;  // each thread's candidates
var<workgroup> starts: array<u32, GROUP>;  // those of the threads before it
var<workgroup> sixteens: array<u32, 16>;
var<workgroup> total: u32;
var<workgroup> batch_shapes: array<Shape, BATCH>;
var<workgroup> batch_items: array<Item, BATCH>;
var<workgroup> batch_regions: array<u32, BATCH>;
var<workgroup> lit_votes: atomic<u32>;
var<workgroup> translucent: u32;

// Half of a group's candidates, as bits.
fn candidates(tile: vec2u, group: u32, half: u32) -> vec4u {
    let in_row = lines[(tile.y * group_count() + group) * 2u + half];
    if all(in_row == vec4u(0u)) {
        return in_row;
    }
    return in_row & lines[((view.tiles.y + tile.x) * group_count() + group) * 2u + half];
}

fn bits_in(words: vec4u) -> u32 {
    return dot(countOneBits(words), vec4u(1u));
}

fn count_round(tile: vec2u, first_group: u32, thread: u32) -> u32 {
    counts[thread] = 0u;
    if first_group + thread < group_count() {
        counts[thread] = bits_in(candidates(tile, first_group + thread, 0u)) + bits_in(candidates(tile, first_group + thread, 1u));
    }
    workgroupBarrier();
    var before = 0u;
    for (var other = thread & ~15u; other < thread; other++) {
        before += counts[other];
    }
    if (thread & 15u) == 15u {
        sixteens[thread / 16u] = before + counts[thread];
    }
    workgroupBarrier();
    for (var other = 0u; other < thread / 16u; other++) {
        before += sixteens[other];
    }
    starts[thread] = before;
    if thread == GROUP - 1u {
        total = before + counts[thread];
    }
    return workgroupUniformLoad(&total);
}

fn nth_candidate(tile: vec2u, first_group: u32, n: u32) -> u32 {
    var owner = 0u;
    for (var step = GROUP / 2u; step > 0u; step /= 2u) {
        owner += select(0u, step, starts[owner + step] <= n);
    }
    var skip = n - starts[owner];
    var words = candidates(tile, first_group + owner, 0u);
    var bit = 0u;
    if skip >= bits_in(words) {
        skip -= bits_in(words);
        words = candidates(tile, first_group + owner, 1u);
        bit = 128u;
    }
    for (var word = 0u; word < 3u && skip >= countOneBits(words.x); word++) {
        skip -= countOneBits(words.x);
        words = words.yzwx;
        bit += 32u;
    }
    var rest = words.x;
    for (var width = 16u; width > 0u; width /= 2u) {
        let low = countOneBits(rest & ((1u << width) - 1u));
        if skip >= low {
            skip -= low;
            rest >>= width;
            bit += width;
        }
    }
    return (first_group + owner) * GROUP + bit;
}

// A bit for each of the four regions in one column that the shape may touch.
fn regions_touched(shape: Shape, item: Item, x: f32, y: vec4f) -> u32 {
    var outside: vec4f;
    if HAS_IMAGES && shape.form == SPRITE {
        let size = vec2f(levels[first_level(item.sprite)].size);
        let a = inset(shape, size, offset_at(shape, vec2f(x, y.x)));
        let b = inset(shape, size, offset_at(shape, vec2f(x, y.y)));
        let c = inset(shape, size, offset_at(shape, vec2f(x, y.z)));
        let d = inset(shape, size, offset_at(shape, vec2f(x, y.w)));
        outside = -min(vec4f(a.x, b.x, c.x, d.x), vec4f(a.y, b.y, c.y, d.y));
    } else if HAS_PLANES && shape.form == GROUND {
        outside = vec4f(0.0);
    } else if HAS_FILLS && shape.form == EDGE_OF_FILL {
        outside = outside_edge(shape, x, y);
    } else {
        outside = nearest_disc(shape, vec4f(x), y).outside;
    }
    return dot(vec4u(outside < vec4f(REGION_REACH)), vec4u(1u, 4u, 16u, 64u));
}

fn fetch(tile: vec2u, slot: u32, entry: u32) {
    var shape = shapes[slot];
    if HAS_FILLS && shape.form == EDGE_OF_FILL && f32(tile.x) >= shape.b.z {  // its chain's carry
        shape.a = vec4f(0.0, shape.c.y, 0.0, shape.c.y);
        shape.b = vec4f(shape.c.x, 1.0, 0.0, 0.0);
    }
    let item = items[shape.item & 0x7fffffffu];
    let x = (f32(tile.x * TILE) + vec2f(8.0, 24.0)) * view.pixel.x;
    let y = (f32(tile.y * TILE) + vec4f(4.0, 12.0, 20.0, 28.0)) * view.pixel.y;
    batch_shapes[entry] = shape;
    if HAS_BRUSHES {  // the colors of the point before its own, and of that.
        batch_shapes[entry].item = (item.sprite + 4u * (page.slots - slot - 1u)) | (shape.item & 0x80000000u);
    }
    batch_items[entry] = item;
    batch_regions[entry] = regions_touched(shape, item, x.x, y) | (regions_touched(shape, item, x.y, y) << 1u);
}

fn blend_colors(by_pixel: mat4x4f) {
    let colors = transpose(by_pixel);
    let tinted = mat4x4f(colors[0] * current.color.r, colors[1] * current.color.g, colors[2] * current.color.b, colors[3]);
    composite(style_of(current), tinted, current.color.aaaa);
}

fn blend_shape(shape: Shape, x: vec4f, y: vec4f) {
    if HAS_IMAGES && shape.form == SPRITE {
        blend_colors(mat4x4f(
            sprite_color(shape, current.sprite, vec2f(x.x, y.x)),
            sprite_color(shape, current.sprite, vec2f(x.y, y.y)),
            sprite_color(shape, current.sprite, vec2f(x.z, y.z)),
            sprite_color(shape, current.sprite, vec2f(x.w, y.w)),
        ));
    } else if HAS_PLANES && shape.form == GROUND {
        var colors: mat4x4f;
        for (var lane = 0u; lane < 4u; lane++) {
            colors[lane] = plane_color(shape, current.sprite, vec2f(x[lane], y[lane]));
        }
        blend_colors(colors);
    } else if HAS_FILLS && shape.form == EDGE_OF_FILL {
        windings += windings_of(shape, x, y);
    } else {
        gather(shape);
    }
}

// The inner loop runs while the layer stays the same, and so holds no loop of its own.
fn blend_batch(size: u32, region: u32, x: vec4f, y: vec4f) {
    var entry = 0u;
    while entry < size {
        if batch_regions[entry] != 0u && batch_items[entry].path != current.path {
            begin_item(batch_items[entry]);
            change_layer(current.path);
        }
        for (; entry < size; entry++) {
            let regions = batch_regions[entry];
            if regions != 0u {
                if batch_items[entry].path != current.path {
                    break;
                }
                begin_item(batch_items[entry]);
                if ((regions >> region) & 1u) != 0u && any(transmittance > vec4f(OPAQUE)) {
                    blend_shape(batch_shapes[entry], x, y);
                }
            }
        }
    }
}

// Can anything further back still show anywhere in the tile?
fn tile_is_lit(thread: u32) -> bool {
    if any(transmittance > vec4f(OPAQUE)) || holding > 1u {
        atomicStore(&lit_votes, 1u);
    }
    workgroupBarrier();
    if thread == 0u {
        translucent = atomicExchange(&lit_votes, 0u);
    }
    return workgroupUniformLoad(&translucent) != 0u;
}

// Put what the surface holds behind the result, and round once.
fn finish(corner: vec2u) {
    end_stroke();
    leave_layers(0u);
    if job.isolated != 0u {
        hand_back(0u);
    }
    if HAS_BLENDS {
        fold(false);
    }
    for (var lane = 0u; lane < 4u; lane++) {
        let pixel = corner + vec2u(lane & 1u, lane >> 1u);
        if all(pixel < view.size) {
            let at = (pixel.y - job.top) * view.size.x + pixel.x;
            let own = vec4f(red[lane], green[lane], blue[lane], 1.0 - transmittance[lane] - held[0][lane]);
            let fraction = arrayLength(&pixels) / 2u + at;
            var behind = unpack4x8unorm(pixels[at]);
            if job.keeps_fractions != 0u {
                behind = joined(pixels[at], pixels[fraction]) / 255.0;
            }
            var color = own + behind * transmittance[lane];
            if HAS_BLENDS {
                let whitened = transpose(outer)[lane] + transpose(gains)[lane] * transmittance[lane] * (vec4f(behind.rgb, 0.0) + 1.0 - behind.a);
                color = saturate(vec4f(whitened.rgb, 1.0) - whitened.a);
            }
            color = min(color, color.aaaa);
            if job.keeps_fractions != 0u {
                let parts = parted(saturate(color) * 255.0 + 0.5);
                pixels[at] = parts.x;
                pixels[fraction] = parts.y;
            } else {
                pixels[at] = to_word(color);
            }
        }
    }
}

@compute @workgroup_size(GROUP)
fn shade(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = job.corner + vec2u((job.first_tile + id.x) % job.across, (job.first_tile + id.x) / job.across);
    let region = thread / 32u;
    let corner = tile * TILE + vec2u(region % 2u * 16u + thread % 8u * 2u, region / 2u * 8u + thread / 8u % 4u * 2u);
    let columns = corner.x + vec4u(0u, 1u, 0u, 1u);
    let rows = corner.y + vec4u(0u, 0u, 1u, 1u);
    let x = (vec4f(columns) + 0.5) * view.pixel.x;
    let y = (vec4f(rows) + 0.5) * view.pixel.y;
    transmittance = vec4f(columns < view.size.xxxx) * vec4f(rows < view.size.yyyy);
    current.path = NO_PATH;
    pixel_x = x;
    pixel_y = y;
    gains = mat4x4f(vec4f(1.0), vec4f(1.0), vec4f(1.0), vec4f(1.0));

    // The carry is read only once this pass has something to add, or is the last.
    let base = tile_in_carry(id.x, job.deepest);
    var waiting = job.first_pass == 0u && carry[base].x != 0u;
    var open = true;
    for (var first_group = 0u; open && first_group < group_count(); first_group += GROUP) {
        let count = count_round(tile, first_group, thread);
        if waiting && count > 0u {
            load_state(base, thread);
            waiting = false;
        }
        for (var first = 0u; open && first < count; first += BATCH) {
            let size = min(count - first, BATCH);
            if thread < size {
                fetch(tile, nth_candidate(tile, first_group, first + thread), thread);
            }
            workgroupBarrier();
            blend_batch(size, region, x, y);
            open = tile_is_lit(thread);
        }
    }

    storageBarrier();  // every thread has read the header before one rewrites it
    if job.last_pass != 0u {
        if waiting {
            load_state(base, thread);
        }
        if current.serial != 0u {
            finish(corner);
        }
    } else if current.serial != 0u {
        save_state(base, thread);
    } else if job.first_pass != 0u && thread == 0u {
        carry[base] = vec4u(0u);
    }
}
