//! An elementwise cell, written out from its row of the table.

use itertools::Itertools;

use super::{Derivative, ElementwiseOp, Yields};
use crate::error::Result;
use crate::kernels::{bits_as, stretch};
use crate::ops::{Explain, Paths, Picture, Slope, Tensors, Uncut, ValueRange, no_origins};
use crate::tensor::{Scalar, Tensor};
use crate::writing::notation::{self, operand};
use crate::writing::{Calculation, Factor, Working};

const PLACEHOLDERS: [&str; 3] = ["{a}", "{b}", "{c}"];

/// A formula of the table with these operands and this result.
pub fn filled_in(formula: &str, operands: &[String], y: &str) -> String {
    let fill = |text: String, (placeholder, given): (&&str, &String)| {
        let bare = text.replace(&format!("({placeholder})"), &format!("({given})"));
        bare.replace(placeholder, &operand(given))
    };
    PLACEHOLDERS.iter().zip(operands).fold(formula.replace("{y}", y), fill)
}

impl ElementwiseOp {
    /// The cell of each operand that a result cell reads.
    fn read_by(
        &self,
        at: &Tensors,
        result: &[usize],
    ) -> (Vec<Vec<usize>>, Vec<String>, Vec<Scalar>) {
        let read = |(slot, input): (usize, &crate::writing::Named)| {
            let (index, dtype) = (self.labels.source(slot, result), self.type_of(slot));
            let bits = bits_as(dtype, input.values.at(&index)).expect("the step has been run");
            let name = input.cell(&index);
            (index, name, dtype.decode(bits))
        };
        at.inputs.iter().enumerate().map(read).multiunzip()
    }

    /// The first input that has the result's shape.
    pub(super) fn full_sized(&self) -> Option<usize> {
        self.labels.inputs.iter().position(|axes| *axes == self.labels.result)
    }
}

impl Explain for ElementwiseOp {
    fn paths(&self, _: &Tensors, slot: usize) -> Result<Paths> {
        Ok(self.labels.paths(slot))
    }

    fn uncut(&self, at: &Tensors, slot: usize) -> Result<Option<Uncut>> {
        self.paths_left(at, slot)
    }

    fn rivals(&self, slot: usize, result: &[usize]) -> Vec<Vec<usize>> {
        vec![self.labels.source(slot, result)]
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let (function, (_, names, operands)) = (self.function, self.read_by(at, result));
        let formula = filled_in(function.formula, &names, "");
        if self.output.dtype.is_float() && !function.has_condition {
            let calculation = Calculation::Function {
                operands: operands.iter().map(|operand| operand.to_f64()).collect(),
                write: Box::new(move |numbers| filled_in(function.formula, numbers, "")),
                evaluate: function.float,
            };
            return Working { calculation: Some(calculation), ..Working::formula(formula) };
        }
        let exact = |(slot, &operand)| notation::exact(operand, self.type_of(slot));
        let numbers =
            filled_in(function.formula, &operands.iter().enumerate().map(exact).collect_vec(), "");
        let whole = |cell: Scalar| cell.to_integer();
        let wraps = function.yields != Yields::Truth
            && !self.output.dtype.is_float()
            && self.cell(&operands).ok().and_then(whole) != whole(at.y.values.at(result));
        Working {
            reason: if wraps {
                format!("{} cannot hold the true result", self.output.dtype)
            } else {
                String::new()
            },
            ..Working::formula(format!("({formula}) = ({numbers})"))
        }
    }

    fn slope<'a>(&self, at: &'a Tensors, slot: usize, _: &[usize], result: &[usize]) -> Slope<'a> {
        let (formula, slope, stopped) = match self.function.derivatives.get(slot) {
            Some(Derivative::One) => return Slope::one(),
            None | Some(Derivative::Zero) => {
                return Slope::none("a truth value passes no gradient".into());
            }
            Some(&Derivative::Of { formula, slope, stopped, .. }) => (formula, slope, stopped),
        };
        let (indices, names, operands) = self.read_by(at, result);
        let numbers = operands.iter().map(|operand| operand.to_f64()).collect_vec();
        let write = |formula| filled_in(formula, &names, &at.y.cell(result));
        match slope(&numbers, at.y.number(result)) {
            None => Slope::none(write(stopped)),
            Some(1.0) if formula.is_empty() => Slope::one(),
            Some(value) if formula.is_empty() => {
                Slope::product(vec![Factor::formula(operand(&notation::term(value)), value)])
            }
            Some(value) => {
                let cells = at.inputs.iter().zip(indices).zip(PLACEHOLDERS);
                let cells = cells.filter(|(_, placeholder)| formula.contains(placeholder));
                let cells = cells.map(|(cell, _)| cell).collect();
                Slope::product(vec![Factor::Formula { text: write(formula), value, cells }])
            }
        }
    }

    fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize> {
        self.labels.source_axis(slot, result_axis)
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        match self.full_sized() {
            Some(slot) => stretch(&of_inputs[slot], &self.output.shape),
            None => no_origins(&self.output.shape),
        }
    }

    fn range(&self) -> ValueRange {
        ValueRange::Own
    }

    fn keeps_units(&self, slot: usize) -> bool {
        matches!(
            self.function.derivatives.get(slot),
            Some(Derivative::One | Derivative::Of { formula: "", .. })
        )
    }

    fn tells_zeros_apart(&self, slot: usize) -> bool {
        let with = |zero: f64| {
            let mut operands = [-1.0; PLACEHOLDERS.len()];
            operands[slot] = zero;
            (self.function.float)(&operands)
        };
        with(0.0).partial_cmp(&with(-0.0)).is_some_and(std::cmp::Ordering::is_ne)
    }

    fn sign(&self) -> Option<&'static str> {
        self.function.formula.strip_prefix("{a}")?.strip_suffix("{b}").map(str::trim)
    }

    fn picture(&self) -> Picture {
        Picture::Broadcast
    }
}
