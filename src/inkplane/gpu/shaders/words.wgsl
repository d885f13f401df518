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
