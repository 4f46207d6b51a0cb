//! Elementwise loops and maxima over float32, four cells to an instruction.

use std::hint::black_box;

use bytemuck::cast;
use itertools::Itertools;
use wide::f32x4;

use super::exp::Exp;
use super::quad::splat;
use super::stretch;
use crate::error::Result;
use crate::tensor::{Tensor, memory};

/// A cache line of cells. A loop takes one a turn, since a browser checks for interrupts at each.
type Line = [f32; LINE];
const LINE: usize = 16;

/// Appends a line for each that the operands have.
pub type Loop = fn(&[&[Line]], &mut Vec<Line>);

/// About this many cells go to one call of a loop.
const RUN: usize = 4096;

/// Runs a loop over operands that are broadcast to `shape`. One that only repeats, as a bias does,
/// is stretched over one run, and not over the whole.
pub fn apply(lanes: Loop, operands: &[Tensor], shape: &[usize]) -> Result<Tensor> {
    let size = shape.iter().product::<usize>();
    let repeated = |operand: &Tensor| {
        let own = operand.shape().iter().skip_while(|&&len| len == 1).copied().collect_vec();
        (size > RUN && operand.size() <= RUN && shape.ends_with(&own)).then_some(own)
    };
    // Each is the end of the same shape, so the longest is a multiple of the others.
    let period =
        operands.iter().filter_map(repeated).map(|own| own.iter().product()).max().unwrap_or(1);
    let run = (RUN.next_multiple_of(period)..).step_by(period).find(|run| run.is_multiple_of(LINE));
    let run = run.expect("some multiple of the period is whole lines");
    let stretched = |operand: &Tensor| match repeated(operand) {
        Some(_) => stretch(
            &operand.with_shape(&[operand.size()])?,
            &[run / operand.size(), operand.size()],
        ),
        None => stretch(operand, shape),
    };
    let tensors: Vec<Tensor> = operands.iter().map(stretched).collect::<Result<_>>()?;
    let cells = tensors.iter().map(Tensor::floats::<f32>).collect::<Result<Vec<_>>>()?;
    let (mut lines, mut runs) = (memory::reserve(size.div_ceil(LINE))?, vec![]);
    let whole = size - size % LINE;
    for start in (0..whole).step_by(run) {
        let len = run.min(whole - start);
        runs.clear();
        runs.extend(cells.iter().map(|cells| cells[start % cells.len()..][..len].as_chunks().0));
        lanes(&runs, &mut lines);
    }
    if whole < size {
        let padded = |cells: &[f32]| {
            let mut line = [0.0; LINE];
            line[..size - whole].copy_from_slice(&cells[whole % cells.len()..][..size - whole]);
            [line]
        };
        let last = cells.iter().map(|cells| padded(cells)).collect_vec();
        lanes(&last.iter().map(|line| &line[..]).collect_vec(), &mut lines);
    }
    let mut result = lines.into_flattened();
    result.truncate(size);
    Ok(Tensor::from_floats(shape, result))
}

/// `cell` is given four operands, and the compiler drops those that it ignores.
#[inline(always)]
fn map(operands: &[&[Line]], result: &mut Vec<Line>, cell: impl Fn([f32x4; 4]) -> f32x4) {
    let count = operands[0].len();
    let operand = |slot: usize| &operands[slot.min(operands.len() - 1)][..count];
    let (a, b, c, d) = (operand(0), operand(1), operand(2), operand(3));
    result.extend((0..count).map(|i| {
        let [a, b, c, d]: [[f32x4; 4]; 4] = cast([a[i], b[i], c[i], d[i]]);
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

pub const ADD: Loop = |x, y| map(x, y, |[a, b, ..]| a + b);
pub const SUB: Loop = |x, y| map(x, y, |[a, b, ..]| a - b);
pub const MUL: Loop = |x, y| map(x, y, |[a, b, ..]| a * b);
pub const DIV: Loop = |x, y| map(x, y, |[a, b, ..]| a / b);
pub const MAXIMUM: Loop = |x, y| map(x, y, |[a, b, ..]| greater_or_nan(a, b));
pub const MINIMUM: Loop = |x, y| map(x, y, |[a, b, ..]| (a.simd_lt(b) | a.is_nan()).select(a, b));
pub const RELU: Loop = |x, y| map(x, y, |[a, ..]| where_positive(a, a));
pub const NEG: Loop = |x, y| map(x, y, |[a, ..]| a ^ splat(-0.0));
pub const ABS: Loop = |x, y| map(x, y, |[a, ..]| a.abs());
pub const SQRT: Loop = |x, y| map(x, y, |[a, ..]| a.sqrt());
pub const EXP: Loop = |x, y| {
    let exp = Exp::new();
    map(x, y, |[a, ..]| exp.of(a));
};
pub const SIGMOID: Loop = |x, y| {
    let exp = Exp::new();
    map(x, y, |[a, ..]| f32x4::ONE / (f32x4::ONE + exp.of(-a)));
};
pub const SILU: Loop = |x, y| {
    let exp = Exp::new();
    map(x, y, |[a, ..]| a / (f32x4::ONE + exp.of(-a)));
};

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

pub const GELU: Loop = |x, y| {
    // In two passes, the constants of each fit in registers.
    let (exp, minus_half) = (Exp::new(), black_box(splat(-0.5)));
    let mut densities = vec![];
    map(x, &mut densities, |[x, ..]| exp.of(minus_half * x * x));
    let ([one, rate], [a, b, c, d, e, f, g, h]) =
        black_box(([1.0, 0.3].map(splat), TAIL.map(splat)));
    map(&[x[0], &densities], y, |[x, density, ..]| {
        let t = one / (one + rate * x.abs());
        let tail =
            density * t * (((((((h * t + g) * t + f) * t + e) * t + d) * t + c) * t + b) * t + a);
        x * x.simd_lt(f32x4::ZERO).select(tail, one - tail)
    });
};

// Going back, the operands are dy, y and then the step's own.
pub const TIMES_A: Loop = |x, dx| map(x, dx, |[dy, _, a, ..]| dy * a);
pub const TIMES_B: Loop = |x, dx| map(x, dx, |[dy, _, _, b]| dy * b);
pub const TIMES_Y: Loop = |x, dx| map(x, dx, |[dy, y, ..]| dy * y);
pub const RELU_GRADIENT: Loop = |x, dx| map(x, dx, |[dy, _, a, ..]| where_positive(a, dy));
pub const SIGMOID_GRADIENT: Loop = |x, dx| map(x, dx, |[dy, y, ..]| dy * (y * (f32x4::ONE - y)));
pub const TANH_GRADIENT: Loop =
    |x, dx| map(x, dx, |[dy, y, ..]| dy * ((f32x4::ONE - y) * (f32x4::ONE + y)));

/// The greatest of one or more cells, or NaN if any is.
pub fn greatest(cells: &[f32]) -> f32 {
    let (quads, rest) = cells.as_chunks::<4>();
    let mut best = splat(cells[0]);
    for &quad in quads {
        best = greater_or_nan(best, f32x4::from_array(quad));
    }
    let candidates = best.to_array().into_iter().chain(rest.iter().copied());
    candidates.fold(cells[0], |best, cell| if best > cell || best.is_nan() { best } else { cell })
}
