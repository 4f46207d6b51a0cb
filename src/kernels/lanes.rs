//! Elementwise loops and maxima over float32, four cells to an instruction.

use std::{borrow::Cow, hint::black_box};

use bytemuck::cast;
use wide::{f32x4, f64x2};

use super::exp::Exp;
use super::quad::splat;
use super::{bits_as, convert, stretch};
use crate::error::Result;
use crate::tensor::{DType, Scalar, Tensor, memory, shape::size_of};

/// A cache line of cells. A loop takes one a turn, since a browser checks for interrupts at each.
type Line = [f32; LINE];
const LINE: usize = 16;

/// Appends a line for each that the operands have. An operand of one line stands for as many.
pub type Loop = fn(&[&[Line]], &mut Vec<Line>);

/// About this many cells go to one call of a loop.
const RUN: usize = 4096;

/// A loop reads no more than this many.
const MOST_OPERANDS: usize = 4;

/// An operand's cells, as a loop goes through them.
pub enum Spread<'a> {
    /// The same line again and again, as a number makes.
    Same(Line),
    /// A cell for each of the result's, or else for each of a run's.
    Cells(Cow<'a, [f32]>),
}

impl<'a> Spread<'a> {
    pub fn of_number(number: Scalar) -> Result<Self> {
        let quad = splat(f32::from_bits(bits_as(DType::Float32, number)? as u32));
        Ok(Self::Same(cast([quad, quad, quad, quad])))
    }

    /// A tensor of the result's shape, or of one cell.
    pub fn of_cells(operand: &'a Tensor) -> Result<Self> {
        Self::of(operand, operand.shape(), RUN)
    }

    /// What a loop makes of operands that each have `size` cells, or one for all.
    pub fn worked(lanes: Loop, operands: &[&Spread], size: usize) -> Result<Self> {
        Ok(match operands.iter().all(|operand| matches!(operand, Spread::Same(_))) {
            true => Self::Same([in_runs(lanes, operands, 1, RUN)?[0]; LINE]),
            false => Self::Cells(in_runs(lanes, operands, size, RUN)?.into()),
        })
    }

    pub fn into_cells(self, size: usize) -> Result<Vec<f32>> {
        match self {
            Self::Same(line) => memory::filled(size, line[0]),
            Self::Cells(cells) => Ok(cells.into_owned()),
        }
    }

    /// One that only repeats, as a bias does, is stretched over one run, and not over the whole.
    fn of(operand: &'a Tensor, shape: &[usize], run: usize) -> Result<Self> {
        if operand.size() == 1 {
            return Self::of_number(operand.cells()?.get(0));
        }
        let cells = |tensor: &Tensor| Ok(convert(tensor, DType::Float32)?.floats()?.into_owned());
        let own: Result<_> = match operand.dtype() {
            DType::Float32 => operand.floats(),
            _ => cells(operand).map(Cow::Owned),
        };
        Ok(Self::Cells(match period_of(operand, shape) {
            Some(period) => own?.repeat(run / period).into(),
            None if operand.size() == size_of(shape) => own?,
            None => cells(&stretch(operand, shape)?)?.into(),
        }))
    }

    #[inline(always)]
    fn lines(&self, start: usize, len: usize) -> &[Line] {
        match self {
            Self::Same(line) => std::slice::from_ref(line),
            Self::Cells(cells) => cells[start % cells.len()..][..len].as_chunks().0,
        }
    }

    /// With zeros for the cells that are missing.
    fn short_line(&self, start: usize, len: usize) -> Line {
        match self {
            Self::Same(line) => *line,
            Self::Cells(cells) => {
                let mut line = [0.0; LINE];
                line[..len].copy_from_slice(&cells[start % cells.len()..][..len]);
                line
            }
        }
    }
}

/// The number of its cells, if it has few and they come again and again in `shape`.
fn period_of(operand: &Tensor, shape: &[usize]) -> Option<usize> {
    let own = operand.shape();
    let own = &own[own.iter().take_while(|&&len| len == 1).count()..];
    let is_short = (2..=RUN).contains(&operand.size()) && operand.size() < size_of(shape);
    (is_short && shape.ends_with(own)).then_some(operand.size())
}

/// Runs a loop over operands that are broadcast to `shape`, and converted to float32.
pub fn apply(lanes: Loop, operands: &[&Tensor], shape: &[usize]) -> Result<Tensor> {
    /// A repeating operand is copied to about this many cells.
    const SHORT_RUN: usize = 256;
    let (operands, size) = (&operands[..operands.len().min(MOST_OPERANDS)], size_of(shape));
    if size == 0 {
        return Ok(Tensor::from_floats::<f32>(shape, vec![]));
    }
    // Each is the end of the same shape, so the longest is a multiple of the others.
    let run = match operands.iter().filter_map(|operand| period_of(operand, shape)).max() {
        Some(period) => {
            SHORT_RUN.next_multiple_of(period << 4_u32.saturating_sub(period.trailing_zeros()))
        }
        None => RUN,
    };
    let mut spreads = [const { Spread::Same([0.0; LINE]) }; MOST_OPERANDS];
    for (spread, operand) in spreads.iter_mut().zip(operands) {
        *spread = Spread::of(operand, shape, run)?;
    }
    let [a, b, c, d] = &spreads;
    Ok(Tensor::from_floats(shape, in_runs(lanes, &[a, b, c, d][..operands.len()], size, run)?))
}

fn in_runs(lanes: Loop, operands: &[&Spread], size: usize, run: usize) -> Result<Vec<f32>> {
    let (mut lines, whole) = (memory::reserve(size.div_ceil(LINE))?, size - size % LINE);
    let (mut runs, mut start): ([&[Line]; MOST_OPERANDS], _) = (Default::default(), 0);
    while start < whole {
        let len = run.min(whole - start);
        for slot in 0..operands.len() {
            runs[slot] = operands[slot].lines(start, len);
        }
        lanes(&runs[..operands.len()], &mut lines);
        start += len;
    }
    if whole < size {
        let mut last = [[[0.0; LINE]]; MOST_OPERANDS];
        for slot in 0..operands.len() {
            last[slot][0] = operands[slot].short_line(whole, size - whole);
        }
        lanes(&[&last[0][..], &last[1], &last[2], &last[3]][..operands.len()], &mut lines);
    }
    let mut cells = lines.into_flattened();
    cells.truncate(size);
    Ok(cells)
}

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
pub const WHERE: Loop =
    |x, y| map(x, y, |[is_true, a, b, _]| is_true.simd_eq(f32x4::ZERO).select(b, a));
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

/// It is worked out in float64, to 13 digits, and then rounded.
pub const TANH: Loop = |x, y| {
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
pub const OVER_B: Loop = |x, dx| map(x, dx, |[dy, _, _, b]| dy / b);
pub const WHERE_A: Loop =
    |x, dx| map(x, dx, |[dy, _, a, _]| a.simd_eq(f32x4::ZERO).select(f32x4::ZERO, dy));
pub const UNLESS_A: Loop =
    |x, dx| map(x, dx, |[dy, _, a, _]| a.simd_eq(f32x4::ZERO).select(dy, f32x4::ZERO));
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
