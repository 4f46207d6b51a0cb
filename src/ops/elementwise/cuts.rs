//! Where an elementwise function's result does not come from one of its operands.

use super::ElementwiseOp;
use crate::error::Result;
use crate::kernels::{convert, stretch};
use crate::ops::{Bits, Cut, Joining, Number, Tensors, Uncut, Way};
use crate::tensor::DType;

#[derive(Clone, Copy)]
pub(super) enum Cutting {
    Sum,
    /// An `and` is one too.
    Product,
    Quotient,
    Or,
    Where,
    Relu,
    /// It falls to 0 as an exponential does.
    Vanishing,
    Joined(Joining),
}

impl ElementwiseOp {
    pub(super) fn paths_left(&self, at: &Tensors, slot: usize) -> Result<Option<Uncut>> {
        let y = &at.y.values;
        let operand = |slot: usize| convert(&at.inputs[slot].values, self.type_of(slot));
        // The result's cells at which an operand holds some kind of number.
        let holding = |slot: usize, kind| -> Result<Bits> {
            let own = Bits::of(&operand(slot)?, kind)?;
            Ok(match own.is_empty() {
                true => Bits::none(y.size()),
                false => self.labels.paths(slot).follow(Way::Forward, own),
            })
        };
        // Those of them that are 0, and so not NaN.
        let zeroed = |cells: Bits| -> Result<Bits> {
            Ok(if cells.is_empty() { cells } else { cells.and(&Bits::of(y, Number::Zero)?) })
        };
        let Some(cutting) = self.function.cutting else { return Ok(None) };
        let (cut, closed) = match (cutting, slot) {
            (Cutting::Sum, _) => match holding(1 - slot, Number::Infinite)? {
                none if none.is_empty() => return Ok(None),
                swamped => (Cut::Infinity, swamped.without(&holding(slot, Number::NotFinite)?)),
            },
            (Cutting::Product, _) | (Cutting::Quotient, 1) => {
                (Cut::Zero, zeroed(holding(1 - slot, Number::Zero)?)?)
            }
            (Cutting::Quotient, _) => (Cut::Divisor, zeroed(holding(1, Number::Infinite)?)?),
            (Cutting::Or, _) if self.worked_in == DType::Bool => {
                (Cut::Choice, holding(1 - slot, Number::Zero)?.complement())
            }
            (Cutting::Or, _) | (Cutting::Where, 0) => return Ok(None),
            (Cutting::Where, 1) => (Cut::Choice, holding(0, Number::Zero)?),
            (Cutting::Where, _) => (Cut::Choice, holding(0, Number::Zero)?.complement()),
            (Cutting::Relu, _) => (Cut::Choice, holding(0, Number::Negative)?),
            (Cutting::Vanishing, _) => (Cut::Underflow, Bits::of(y, Number::Zero)?),
            (Cutting::Joined(joining), _) => {
                let terms = stretch(&operand(slot)?, y.shape())?;
                let terms = terms.cells()?;
                let open = joining.sources(y, y.size(), &|i| (terms.number(i), i))?;
                (joining.cut(), open.complement())
            }
        };
        Ok(cut.outside(closed.complement(), |open| self.labels.paths(slot).only(open)))
    }
}
