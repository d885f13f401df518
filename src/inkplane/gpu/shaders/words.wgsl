// Channels in 0..1 to RGBA8. pack4x8unorm may round halves either way; the CPU rounds them up.
fn to_word(color: vec4f) -> u32 {
    return from_levels(saturate(color) * 255.0 + 0.5);
}

fn from_levels(levels: vec4f) -> u32 {
    let whole = vec4u(levels) << vec4u(0u, 8u, 16u, 24u);
    return whole.x | whole.y | whole.z | whole.w;
}

fn to_levels(word: u32) -> vec4f {
    return vec4f((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u));
}

// A surface's buffer holds its words, and then as many fractions: see `Target` in cpu/layout.py.
const SIGNS = 0x80808080u;

fn joined(word: u32, fraction: u32) -> vec4f {
    return to_levels(word) + (to_levels(fraction ^ SIGNS) - 128.0) / 256.0;
}

// A word and its fraction, from levels to which a half has been added.
fn parted(levels: vec4f) -> vec2u {
    let fine = vec4u(levels * 256.0 + 0.5);
    return vec2u(from_levels(vec4f(fine >> vec4u(8u))), from_levels(vec4f(fine & vec4u(255u))) ^ SIGNS);
}

// As `straightened` in images/packing.py.
fn straightened(levels: vec4f) -> u32 {
    let gain = select(255.0 / max(levels.a, 0.5), 0.0, levels.a < 0.5);
    return from_levels(min(vec4f(levels.rgb * gain, levels.a) + 0.5, vec4f(255.0)));
}
