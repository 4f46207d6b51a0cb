//! The bounds of steps that make each cell from one cell of each operand.

use super::arithmetic::CONSTANTS;
use super::{AppliedStep, Bounds, distance, joint, numbers};
use crate::error::Result;
use crate::kernels::stretch;
use crate::ops::{CellFunction, DropoutOp, Family, Step};
use crate::tensor::{DType, Tensor};

/// What a library's exponential and its like may be off by, in units of the working type.
const APPROXIMATION: f64 = 4.0;

/// One cell of each operand. An absent operand is 0.
type OperandCells = [f64; 3];

/// How a function comes to be rounded.
#[derive(Clone, Copy, PartialEq)]
enum RoundingKind {
    /// It picks an operand, or gives an integer or a truth value.
    Exact,
    Sum,
    Product,
    Quotient,
    Approximated,
    /// A value from 0 to 1 that may be computed from 1 plus something, and so has the absolute
    /// error of 1.
    Share,
    /// Its operand times a `Share`.
    Gated,
}

impl AppliedStep<'_> {
    fn kind(&self) -> RoundingKind {
        match self.step {
            _ if !self.y.dtype().is_float() => RoundingKind::Exact,
            Step::Relu | Step::Maximum | Step::Minimum | Step::Clamp => RoundingKind::Exact,
            Step::Neg | Step::Abs | Step::Sign | Step::Fmod => RoundingKind::Exact,
            Step::Floor | Step::Ceil | Step::Round | Step::Trunc => RoundingKind::Exact,
            Step::Add | Step::Sub => RoundingKind::Sum,
            Step::Mul | Step::Mod | Step::FloorDiv | Step::TruncDiv => RoundingKind::Product,
            Step::Div | Step::Sqrt | Step::Reciprocal => RoundingKind::Quotient,
            Step::Sigmoid => RoundingKind::Share,
            Step::Gelu(_) | Step::Silu => RoundingKind::Gated,
            step if step.about().family == Family::Comparison => RoundingKind::Exact,
            _ => RoundingKind::Approximated,
        }
    }

    pub(super) fn of_function(&self, function: CellFunction) -> Bounds {
        let (kind, units) = (self.kind(), self.units);
        if kind == RoundingKind::Exact && self.has_exact_inputs() {
            return Ok(None);
        }
        let stretched = |tensor: &Tensor| numbers(&stretch(tensor, self.y.shape())?);
        let mut operands = vec![];
        for input in self.inputs {
            operands.push((
                stretched(&input.cells)?,
                input.bounds.as_ref().map(stretched).transpose()?,
            ));
        }
        // A tensor that meets itself, as in x == x, is off by the same on both sides.
        let are_twins = matches!(&operands[..], [a @ (_, Some(_)), b] if are_same(a, b));
        let mut has_whole_operands = matches!(kind, RoundingKind::Sum | RoundingKind::Product);
        for input in self.inputs {
            has_whole_operands = has_whole_operands && are_whole(&input.cells)?;
        }
        let (mut cells, is_equality) =
            (numbers(self.y)?, matches!(self.step, Step::Equal | Step::NotEqual));
        let quotient: Option<CellFunction> = match self.step {
            Step::Mod => Some(|x| (x[0] / x[1]).floor()),
            Step::Fmod => Some(|x| (x[0] / x[1]).trunc()),
            _ => None,
        };
        let is_logic = self.step.about().family == Family::Logic;
        for (offset, cell) in cells.iter_mut().enumerate() {
            let (y, mut x, mut off) = (*cell, [0.0; 3], [0.0; 3]);
            for (slot, (values, bounds)) in operands.iter().enumerate() {
                x[slot] = values[offset];
                off[slot] = bounds.as_ref().map_or(0.0, |bounds| bounds[offset]);
            }
            if kind == RoundingKind::Sum {
                // Adding a mask absorbs a score completely, and the score's error with it.
                let swallows = |a: usize, b: usize| {
                    x[b].abs() + off[b] <= x[a].abs() * units.worked / 4.0 && x[a].abs() == y.abs()
                };
                if let Some(slot) = (0..2).find(|&slot| swallows(slot, 1 - slot)) {
                    *cell = off[slot];
                    continue;
                }
            }
            if kind == RoundingKind::Approximated {
                // Bringing an argument into range rounds it, and an exponent may have been stored.
                for (slot, unit) in [units.worked, units.stored].into_iter().enumerate() {
                    let is_exact = !x[slot].is_finite() || (slot == 1 && is_whole(x[slot]));
                    off[slot] += if is_exact { 0.0 } else { unit * x[slot].abs() };
                }
            }
            let carried = match off == [0.0; 3] {
                true => 0.0,
                false if is_logic && self.y.dtype() == DType::Bool => 1.0,
                false if is_logic => f64::INFINITY,
                false if are_twins => {
                    let twice = |x: &[f64]| function(&[x[0], x[0], 0.0]);
                    reach(&twice, x, [off[0], 0.0, 0.0], 0, function(&x))
                }
                // A remainder jumps wherever its quotient does, perhaps many times between the corners.
                false
                    if quotient.is_some_and(|whole| reach(&whole, x, off, 0, whole(&x)) > 0.0) =>
                {
                    2.0 * (x[1].abs() + off[1])
                }
                false if is_equality => f64::from((x[0] - x[1]).abs() <= off[0] + off[1]),
                false => reach(&function, x, off, 0, function(&x)),
            };
            let is_counted = || has_whole_operands && carried == 0.0 && function(&x) == y;
            let approximated = || units.of_storing(y) + APPROXIMATION * units.worked * y.abs();
            let own = match kind {
                RoundingKind::Exact => 0.0,
                _ if !y.is_finite() => 0.0,
                RoundingKind::Sum | RoundingKind::Product
                    if is_counted() && y.abs() * units.stored <= 2.0 =>
                {
                    0.0
                }
                // A library may regroup its terms, as it does to fold a batch norm.
                RoundingKind::Sum => units.of_storing(y.abs().max(x[0].abs()).max(x[1].abs())),
                RoundingKind::Product => units.of_storing(y),
                RoundingKind::Quotient => units.of_storing(y) + units.worked * y.abs(),
                RoundingKind::Approximated => approximated(),
                // The exponential in the denominator may overflow.
                RoundingKind::Share
                    if self.y.dtype().round(1.0 / y).is_infinite() && y > 2.0 * units.worked =>
                {
                    y
                }
                RoundingKind::Share => approximated() + units.stored * y + 2.0 * units.worked,
                RoundingKind::Gated => {
                    approximated() + (units.stored + 2.0 * units.worked.max(CONSTANTS)) * x[0].abs()
                }
            };
            *cell = joint(carried, own);
        }
        Ok(Some(cells))
    }

    pub(super) fn of_cast(&self) -> Bounds {
        let (x, dtype) = (&self.inputs[0], self.y.dtype());
        let is_stored_coarser =
            dtype.is_float() && dtype.round(1.0 + self.units.stored / 2.0) > 1.0;
        let may_differ = is_stored_coarser || self.arithmetic.finer_than == Some(dtype);
        if self.has_exact_inputs() && !may_differ {
            return Ok(None);
        }
        let (cells, bounds) = (numbers(&x.cells)?, x.bounds_or_zeros()?);
        let is_widened = !is_stored_coarser && dtype.width() > x.cells.dtype().width();
        let whole: CellFunction = match dtype {
            DType::Bool => |x| f64::from(x[0] != 0.0),
            _ => |x| x[0].trunc(),
        };
        self.each_finite(&mut |offset, y| {
            let ([x, off], units) = ([cells[offset], bounds[offset]], self.units);
            match dtype.is_float() {
                false => reach(&whole, [x, 0.0, 0.0], [off, 0.0, 0.0], 0, whole(&[x])),
                true if is_widened
                    || (off == 0.0 && (!may_differ || (x == y && !is_stored_coarser))) =>
                {
                    off
                }
                true => joint(off, units.of_storing(y)),
            }
        })
    }

    /// The bounds of a dropout, whose result may follow another mask than the step's own.
    pub(super) fn of_dropout(&self, op: &DropoutOp) -> Bounds {
        let (x, scale) = (&self.inputs[0], op.factors[0]);
        if !op.drops() {
            return x.bounds.as_ref().map(numbers).transpose();
        }
        let (cells, bounds) = (numbers(&x.cells)?, x.bounds_or_zeros()?);
        self.each_finite(&mut |offset, y| match y == 0.0 {
            true if cells[offset] != 0.0 => 0.0,
            true => bounds[offset] * scale,
            // The scale is rounded, and then the product.
            false => joint(bounds[offset] * scale, self.units.of_storing(1.5 * y)),
        })
    }
}

/// An operand's cells and their bounds, stretched to the result's shape.
type BoundedCells = (Vec<f64>, Option<Vec<f64>>);

fn are_same(a: &BoundedCells, b: &BoundedCells) -> bool {
    a.1 == b.1 && a.0.iter().zip(&b.0).all(|(a, b)| a.to_bits() == b.to_bits())
}

fn is_whole(number: f64) -> bool {
    number.trunc() == number
}

/// How far a function can get from `centre` while each operand from `slot` on moves within its
/// bound. Bounds are narrow, so it is enough to try their ends, and 0, where poles and kinks lie.
fn reach(
    function: &dyn Fn(&[f64]) -> f64,
    x: OperandCells,
    off: OperandCells,
    slot: usize,
    centre: f64,
) -> f64 {
    let Some(slot) = (slot..3).find(|&slot| off[slot] != 0.0) else {
        let value = function(&x);
        // This point is outside the function's domain, as for the root of a little less than 0.
        return if value.is_nan() { 0.0 } else { distance(centre, value) };
    };
    let at = |value: f64| {
        let mut moved = x;
        moved[slot] = value;
        reach(function, moved, off, slot + 1, centre)
    };
    let ends = at(x[slot] - off[slot]).max(at(x[slot] + off[slot]));
    match x[slot].abs() <= off[slot] {
        _ if off[slot].is_infinite() && !x[slot].is_finite() => f64::INFINITY,
        // The sine of infinity is NaN, so a bound this wide is tried at ±π/2 too.
        true if off[slot] > 1.0 => {
            let turn = std::f64::consts::FRAC_PI_2.min(off[slot]);
            ends.max(at(0.0)).max(at(turn)).max(at(-turn))
        }
        true => ends.max(at(0.0)),
        false => ends,
    }
}

/// Whether a tensor's cells are all whole numbers.
pub(super) fn are_whole(tensor: &Tensor) -> Result<bool> {
    let cells = tensor.cells()?;
    Ok((0..tensor.size())
        .map(|offset| cells.number(offset))
        .all(|cell| is_whole(cell) || cell.is_nan()))
}
