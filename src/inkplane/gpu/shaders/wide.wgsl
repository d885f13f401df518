// Wide numbers: a 64-bit mantissa and a free exponent, in integer arithmetic.
//
// Canvas coordinates are float64, which Metal lacks. Pairs of f32 would be shorter, but drivers
// reorder float arithmetic and so optimise their second half away.

struct Wide {
    mantissa: vec2u,  // (low, high), with the top bit set unless the number is 0
    exponent: i32,    // of that top bit
    negative: bool,
}

const ZERO_EXPONENT = -1000000;
const ZERO = Wide(vec2u(0u), ZERO_EXPONENT, false);
const ONE = Wide(vec2u(0u, 0x80000000u), 0, false);

fn shifted_left(m: vec2u, n: u32) -> vec2u {
    let k = n & 31u;
    return select(vec2u(m.x << k, (m.y << k) | ((m.x >> 1u) >> (31u - k))), vec2u(0u, m.x << k), n >= 32u);
}

fn shifted_right(m: vec2u, n: u32) -> vec2u {
    let k = n & 31u;
    let within = select(vec2u((m.x >> k) | ((m.y << 1u) << (31u - k)), m.y >> k), vec2u(m.y >> k, 0u), n >= 32u);
    return select(within, vec2u(0u), n >= 64u);
}

fn plus(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x));
}

fn normalised(m: vec2u, exponent: i32, negative: bool) -> Wide {
    let zeros = select(countLeadingZeros(m.y), 32u + countLeadingZeros(m.x), m.y == 0u);
    return Wide(shifted_left(m, zeros), select(exponent - i32(zeros), ZERO_EXPONENT, zeros == 64u), negative);
}

fn from_f64(bits: vec2u) -> Wide {
    let biased = (bits.y >> 20u) & 0x7ffu;
    let mantissa = vec2u(bits.x, (bits.y & 0xfffffu) | select(0x100000u, 0u, biased == 0u));
    return normalised(mantissa, i32(max(biased, 1u)) - 1012, bits.y >= 0x80000000u);
}

fn from_f32(x: f32) -> Wide {
    let bits = bitcast<u32>(x);
    let biased = i32((bits >> 23u) & 0xffu);
    let high = select((bits << 8u) | 0x80000000u, 0u, biased == 0);
    return Wide(vec2u(0u, high), select(biased - 127, ZERO_EXPONENT, biased == 0), x < 0.0);
}

// Saturates near 1e18, so that a square is still finite.
fn to_f32(a: Wide) -> f32 {
    let size = bitcast<f32>((u32(clamp(a.exponent, -126, 59) + 126) << 23u) + (((a.mantissa.y >> 7u) + 1u) >> 1u));
    return select(select(size, -size, a.negative), 0.0, a.exponent < -126);
}

fn negated(a: Wide) -> Wide {
    return Wide(a.mantissa, a.exponent, !a.negative);
}

fn magnitude(a: Wide) -> Wide {
    return Wide(a.mantissa, a.exponent, false);
}

fn doubled(a: Wide, times: i32) -> Wide {
    return Wide(a.mantissa, a.exponent + times, a.negative);
}

fn either(no: Wide, yes: Wide, which: bool) -> Wide {
    return Wide(
        select(no.mantissa, yes.mantissa, which),
        select(no.exponent, yes.exponent, which),
        select(no.negative, yes.negative, which),
    );
}

fn add(a: Wide, b: Wide) -> Wide {
    let mantissa_less = select(a.mantissa.y < b.mantissa.y, a.mantissa.x < b.mantissa.x, a.mantissa.y == b.mantissa.y);
    let b_larger = select(a.exponent < b.exponent, mantissa_less, a.exponent == b.exponent);
    let large = either(a, b, b_larger);
    let small = either(b, a, b_larger);
    // Both move down a bit, to leave room for a carry.
    let aligned = shifted_right(small.mantissa, u32(large.exponent - small.exponent) + 1u);
    let addend = select(aligned, plus(~aligned, vec2u(1u, 0u)), a.negative != b.negative);
    return normalised(plus(shifted_right(large.mantissa, 1u), addend), large.exponent + 1, large.negative);
}

fn sub(a: Wide, b: Wide) -> Wide {
    return add(a, negated(b));
}

fn product(a: u32, b: u32) -> vec2u {
    let parts = vec2u(a & 0xffffu, a >> 16u).xxyy * vec2u(b & 0xffffu, b >> 16u).xyxy;
    return plus(plus(parts.xw, vec2u(parts.y << 16u, parts.y >> 16u)), vec2u(parts.z << 16u, parts.z >> 16u));
}

fn mul(a: Wide, b: Wide) -> Wide {
    let middle = plus(vec2u(product(a.mantissa.y, b.mantissa.x).y, 0u), vec2u(product(a.mantissa.x, b.mantissa.y).y, 0u));
    return normalised(plus(product(a.mantissa.y, b.mantissa.y), middle), a.exponent + b.exponent + 1, a.negative != b.negative);
}

// a * b + c * d
fn dot2(a: Wide, b: Wide, c: Wide, d: Wide) -> Wide {
    return add(mul(a, b), mul(c, d));
}

// 1 / sqrt(|a|), by Newton's method from the f32 result. Finite, though meaningless, for 0.
fn inverse_root(a: Wide) -> Wide {
    let reduced = Wide(a.mantissa | ONE.mantissa, a.exponent & 1, false);
    var root = from_f32(inverseSqrt(to_f32(reduced)));
    for (var turn = 0; turn < 2; turn++) {
        root = doubled(mul(root, sub(from_f32(3.0), mul(reduced, mul(root, root)))), -1);
    }
    return doubled(root, -(a.exponent >> 1u));
}
