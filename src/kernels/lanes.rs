//! Runs an elementwise loop over float32 operands, which it broadcasts.

use std::borrow::Cow;

pub use simd::elementwise::*;

use super::{bits_as, convert, stretch};
use crate::error::Result;
use crate::tensor::{DType, Scalar, Tensor, memory, shape::size_of};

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
        Ok(Self::Same([f32::from_bits(bits_as(DType::Float32, number)? as u32); LINE]))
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
