//! A softmax cell as a quotient, and its gradient as a row of the Jacobian.

use super::SoftmaxOp;
use crate::error::Result;
use crate::ops::{
    Bits, Cut, Explain, Number, Operator, Paths, Slope, Tensors, Uncut, ValueRange, Way,
    lane_through,
};
use crate::tensor::Tensor;
use crate::writing::notation::{self, list, operand, term};
use crate::writing::{Calculation, Factor, Named, Working};

impl SoftmaxOp {
    fn within_lanes(&self) -> Paths {
        Paths::within_lanes(&self.output().shape, |axis| self.axes.contains(&axis))
    }

    fn lane_of(&self, index: &[usize]) -> impl Iterator<Item = Vec<usize>> {
        lane_through(index, &self.output().shape, |axis| self.axes.contains(&axis))
    }
}

impl Explain for SoftmaxOp {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        Ok(self.within_lanes())
    }

    fn uncut(&self, at: &Tensors, _: usize) -> Result<Option<Uncut>> {
        let zeros = Bits::of(&at.y.values, Number::Zero)?;
        if zeros.is_empty() {
            return Ok(None);
        }
        // Beside a NaN, a 0 comes of the sum's overflow and not of its own cell.
        let spoiled =
            self.within_lanes().follow(Way::Forward, Bits::of(&at.y.values, Number::NotFinite)?);
        Ok(Cut::Underflow.outside(zeros.complement().or(&spoiled), |open| {
            Paths::through(open.clone()).then(self.within_lanes()).only(open)
        }))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        normalised(self, &at.inputs[0], result)
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        _: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        let (delta, y) = (u8::from(source == result), &at.y);
        let text = format!("({delta} − {})", y.cell(source));
        Slope::product(vec![
            y.factor(result),
            Factor::formula(text, f64::from(delta) - y.number(source)),
        ])
    }

    fn gradient(&self, at: &Tensors, dy: &Named, source: &[usize]) -> Option<(Working, String)> {
        let (row, working) = jacobian_row(self, [&at.inputs[0], &at.y, dy], source);
        Some((working, row))
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        Some(result_axis)
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        Ok(of_inputs[0].clone())
    }

    fn range(&self) -> ValueRange {
        ValueRange::Shares
    }
}

fn normalised(op: &SoftmaxOp, x: &Named, index: &[usize]) -> Working {
    let dtype = op.output().dtype;
    let numbers = || op.lane_of(index).map(|index| x.number(&index));
    let shift = if op.stable { numbers().fold(f64::NEG_INFINITY, f64::max) } else { 0.0 };
    let exp = |value: f64| dtype.round(dtype.round(value - shift).exp());
    let sum = dtype.accumulator().round(numbers().map(exp).sum());
    let less = if op.stable {
        format!(" − {}", operand(&notation::exact(shift.into(), dtype)))
    } else {
        String::new()
    };
    let (cell, lane, own) = (x.cell(index), x.lane(index, &op.axes), exp(x.number(index)));
    let overflows = !op.stable && sum.is_infinite();
    Working {
        formula: format!("exp({cell}{less}) / Σ exp({lane}{less})"),
        calculation: Some(Calculation::Quotient([own, sum])),
        reason: if overflows {
            format!("the exponentials overflow {dtype}")
        } else {
            String::new()
        },
    }
}

/// The derivatives of a lane of `y` by one cell of `x`, and their products with `dy`.
fn jacobian_row(op: &SoftmaxOp, [x, y, dy]: [&Named; 3], index: &[usize]) -> (String, Working) {
    let entry =
        |other: &[usize]| y.number(other) * (f64::from(u8::from(other == index)) - y.number(index));
    let entries = list(op.lane_of(index).map(|other| term(entry(&other))), op.lanes.len, ", ");
    let product = |other: Vec<usize>| vec![dy.number(&other), entry(&other)];
    let (outputs, own) = (y.lane(index, &op.axes), y.cell(index));
    let row = format!(
        "Jacobian row J = ∂{outputs}/∂{} = {outputs} × (δ − {own}) = [{entries}]",
        x.cell(index)
    );
    let calculation = Some(Calculation::sum(op.lane_of(index).map(product), op.lanes.len));
    let underflowed =
        op.lane_of(index).find(|other| y.number(other) == 0.0 && dy.number(other).is_infinite());
    let reason = underflowed.map_or(String::new(), |other| {
        format!("{} underflowed to 0, and ∞ × 0 is NaN. Frameworks fuse softmax with its loss to avoid this", y.cell(&other))
    });
    (row, Working { formula: format!("{} · J", dy.lane(index, &op.axes)), calculation, reason })
}
