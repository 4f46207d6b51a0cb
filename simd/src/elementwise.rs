//! Elementwise functions and their gradients, four cells to an instruction.

use std::hint::black_box;

use bytemuck::cast;
use wide::{f32x4, f64x2, i32x4};

use crate::exp::Exp;
use crate::quad::splat;
pub use crate::quad::{LINE, Line};

/// Appends a line for each that the operands have. An operand of one line stands for as many.
pub type Loop = fn(&[&[Line]], &mut Vec<Line>);

/// `cell` is given four operands, and the compiler drops those that it ignores.
#[inline(always)]
fn map(operands: &[&[Line]], result: &mut Vec<Line>, cell: impl Fn([f32x4; 4]) -> f32x4) {
    #[inline(always)]
    fn line(lines: &[Line], i: usize) -> Line {
        lines[if i < lines.len() { i } else { 0 }]
    }
    let operand = |slot: usize| operands[if slot < operands.len() { slot } else { 0 }];
    let (a, b, c, d) = (operand(0), operand(1), operand(2), operand(3));
    assert!(!(a.is_empty() || b.is_empty() || c.is_empty() || d.is_empty()));
    result.extend((0..a.len().max(b.len()).max(c.len()).max(d.len())).map(|i| {
        let [a, b, c, d]: [[f32x4; 4]; 4] = cast([line(a, i), line(b, i), line(c, i), line(d, i)]);
        cast::<_, Line>([
            cell([a[0], b[0], c[0], d[0]]),
            cell([a[1], b[1], c[1], d[1]]),
            cell([a[2], b[2], c[2], d[2]]),
            cell([a[3], b[3], c[3], d[3]]),
        ])
    }));
}

#[inline(always)]
fn greater_or_nan(a: f32x4, b: f32x4) -> f32x4 {
    (a.simd_gt(b) | a.is_nan()).select(a, b)
}

#[inline(always)]
fn where_positive(x: f32x4, then: f32x4) -> f32x4 {
    x.simd_le(f32x4::ZERO).select(f32x4::ZERO, then)
}

pub fn add(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[a, b, ..]| a + b);
}

pub fn sub(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[a, b, ..]| a - b);
}

pub fn mul(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[a, b, ..]| a * b);
}

pub fn div(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[a, b, ..]| a / b);
}

pub fn maximum(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[a, b, ..]| greater_or_nan(a, b));
}

pub fn minimum(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[a, b, ..]| (a.simd_lt(b) | a.is_nan()).select(a, b));
}

pub fn relu(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[a, ..]| where_positive(a, a));
}

pub fn neg(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[a, ..]| a ^ splat(-0.0));
}

pub fn abs(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[a, ..]| a.abs());
}

pub fn sqrt(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[a, ..]| a.sqrt());
}

pub fn select(x: &[&[Line]], y: &mut Vec<Line>) {
    map(x, y, |[is_true, a, b, _]| is_true.simd_eq(f32x4::ZERO).select(b, a));
}

pub fn exp(x: &[&[Line]], y: &mut Vec<Line>) {
    let exp = Exp::new();
    map(x, y, |[a, ..]| exp.of(a));
}

pub fn sigmoid(x: &[&[Line]], y: &mut Vec<Line>) {
    let exp = Exp::new();
    map(x, y, |[a, ..]| f32x4::ONE / (f32x4::ONE + exp.of(-a)));
}

pub fn silu(x: &[&[Line]], y: &mut Vec<Line>) {
    let exp = Exp::new();
    map(x, y, |[a, ..]| a / (f32x4::ONE + exp.of(-a)));
}

/// It is worked out in float64, to 13 digits, and then rounded.
pub fn tanh(x: &[&[Line]], y: &mut Vec<Line>) {
    let pair = |cell| f64x2::from_array([cell, cell]);
    let ([two, fraction], [a, b, c, d, e, f, g, h]) = black_box((
        [2.0, 1.0 / 128.0].map(pair),
        [1.0, 2.0, 6.0, 24.0, 120.0, 720.0, 5040.0, 40320.0].map(|factorial| pair(1.0 / factorial)),
    ));
    let of_pair = |x: f64x2| {
        // This is exp(r) − 1 by its series, and each doubling of r then takes one product.
        let r = x * fraction;
        let grown = r * (((((((h * r + g) * r + f) * r + e) * r + d) * r + c) * r + b) * r + a);
        let twice = |grown: f64x2| grown * (grown + two);
        let grown = twice(twice(twice(twice(twice(twice(twice(twice(grown))))))));
        (grown / (grown + two)).to_array()
    };
    map(x, y, |[x, ..]| {
        // From here on the result rounds to ±1. Both comparisons let NaN through.
        let x = x.simd_lt(splat(-10.0)).select(splat(-10.0), x);
        let [p, q, r, s] = x.simd_gt(splat(10.0)).select(splat(10.0), x).to_array();
        let [p, q] = of_pair(f64x2::from_array([p.into(), q.into()]));
        let [r, s] = of_pair(f64x2::from_array([r.into(), s.into()]));
        f32x4::from_array([p as f32, q as f32, r as f32, s as f32])
    });
}

/// For a ≥ 0, the normal distribution's tail is exp(−a²/2) · t · p(t), with t = 1 / (1 + 0.3 a).
/// p is a least-squares fit, lowest power first, that is within 3 parts in 10^7.
const TAIL: [f32; 8] = [
    0.119_631_11,
    0.120_732_43,
    0.100_005_716,
    0.128_402_62,
    -0.053_661_425,
    0.206_628_67,
    -0.157_531_77,
    0.035_792_65,
];

/// Up to this magnitude, exp(−x²/2) is a normal number.
const TAME_GELU: f32 = 13.0;

pub fn gelu(x: &[&[Line]], y: &mut Vec<Line>) {
    /// The passes go over this many lines at a time. Short loops keep their constants in registers,
    /// and overlap far better in the processor than one long one.
    const RUN: usize = 32;
    let (exp, minus_half) = (Exp::new(), black_box(splat(-0.5)));
    let ([one, rate], tail) = black_box(([1.0, 0.3].map(splat), TAIL.map(splat)));
    let (mut powers, mut densities) = ([i32x4::ZERO; 4 * RUN], [f32x4::ZERO; 4 * RUN]);
    let mut ts = densities;
    for lines in x[0].chunks(RUN) {
        let (cells, mut largest) = (lines.as_flattened().as_chunks::<4>().0, f32x4::ZERO);
        for (i, &x) in cells.iter().enumerate().take(4 * RUN) {
            let x = f32x4::from(x);
            (powers[i], densities[i]) = exp.reduce(minus_half * x * x);
            (ts[i], largest) = (one / (one + rate * x.abs()), largest.fast_max(x.abs()));
        }
        if largest.simd_le(splat(TAME_GELU)).all() {
            (0..cells.len()).for_each(|i| densities[i] = exp.finish_tame(powers[i], densities[i]));
        } else {
            for (density, &x) in densities.iter_mut().zip(cells) {
                *density = exp.of(minus_half * f32x4::from(x) * f32x4::from(x));
            }
        }
        let [a, b, c, d, e, f, g, h] = tail;
        for (density, &t) in densities[..cells.len()].iter_mut().zip(&ts) {
            let square = t * t;
            let high = (h * t + g) * square + (f * t + e);
            let low = (d * t + c) * square + (b * t + a);
            *density = *density * t * (high * (square * square) + low);
        }
        let tails = &bytemuck::cast_slice(&densities)[..lines.len()];
        map(&[lines, tails], y, |[x, tail, ..]| {
            x * x.simd_lt(f32x4::ZERO).select(tail, one - tail)
        });
    }
}

// Going back, the operands are dy, y and then the step's own.
pub fn times_a(x: &[&[Line]], dx: &mut Vec<Line>) {
    map(x, dx, |[dy, _, a, ..]| dy * a);
}

pub fn times_b(x: &[&[Line]], dx: &mut Vec<Line>) {
    map(x, dx, |[dy, _, _, b]| dy * b);
}

pub fn times_y(x: &[&[Line]], dx: &mut Vec<Line>) {
    map(x, dx, |[dy, y, ..]| dy * y);
}

pub fn over_b(x: &[&[Line]], dx: &mut Vec<Line>) {
    map(x, dx, |[dy, _, _, b]| dy / b);
}

pub fn where_a(x: &[&[Line]], dx: &mut Vec<Line>) {
    map(x, dx, |[dy, _, a, _]| a.simd_eq(f32x4::ZERO).select(f32x4::ZERO, dy));
}

pub fn unless_a(x: &[&[Line]], dx: &mut Vec<Line>) {
    map(x, dx, |[dy, _, a, _]| a.simd_eq(f32x4::ZERO).select(dy, f32x4::ZERO));
}

pub fn relu_gradient(x: &[&[Line]], dx: &mut Vec<Line>) {
    map(x, dx, |[dy, _, a, ..]| where_positive(a, dy));
}

pub fn sigmoid_gradient(x: &[&[Line]], dx: &mut Vec<Line>) {
    map(x, dx, |[dy, y, ..]| dy * (y * (f32x4::ONE - y)));
}

pub fn tanh_gradient(x: &[&[Line]], dx: &mut Vec<Line>) {
    map(x, dx, |[dy, y, ..]| dy * ((f32x4::ONE - y) * (f32x4::ONE + y)));
}
