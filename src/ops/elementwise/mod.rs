//! Functions of one cell of each operand, with NumPy's broadcasting. `table` has the commonest,
//! and `smooth`, `stepped` and `logic` have the rest.

mod cuts;
mod explanation;
mod logic;
mod lowering;
mod methods;
mod smooth;
mod stepped;
mod table;
pub(crate) mod variants;

use serde_json::Value;

use self::cuts::Cutting;
pub use self::table::*;
pub(super) use self::{logic::*, smooth::*, stepped::*};
use super::labels::Labels;
use super::{
    About, CellFunction, Definition, Family, GradientFlow, Labelling, Op, Operand, Operator, Read,
    Starter, Typing,
};
use crate::error::{At, Result, refuse};
use crate::kernels::{bits_as, convert, from_bits, lanes, stretch};
use crate::tensor::{DType, Scalar, Signature, Tensor, memory};

/// A row of the table.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    about: About,
    /// How it is written, with `{a}`, `{b}` and `{c}` for its operands.
    formula: &'static str,
    yields: Yields,
    /// Whether its first operand is read as true or false.
    has_condition: bool,
    float: CellFunction,
    /// None where integers become floats. It may overflow, and the result then wraps around.
    integer: Option<IntegerFunction>,
    /// Takes the place of both, for the types of which it gives a result.
    by_type: Option<TypedFunction>,
    float32: Option<lanes::Loop>,
    /// One for each operand, or none for a comparison.
    derivatives: &'static [Derivative],
    /// Takes their place where every operand but the first is a number.
    beside_numbers: Option<&'static [Derivative]>,
    /// Whether a gradient of 0 stays 0 where the slope is infinite or NaN.
    keeps_nought: bool,
    /// How its other operands can cut one off from the result.
    cutting: Option<Cutting>,
    starter: fn(&[usize]) -> Starter,
    example: fn() -> Value,
}

type IntegerFunction = fn(&[i128]) -> Result<i128>;
type TypedFunction = fn(&[Scalar], DType) -> Option<Scalar>;

impl Function {
    const fn among(self, family: Family) -> Self {
        Self { about: About { family, ..self.about }, ..self }
    }
}

/// The type of the result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Yields {
    Common,
    /// The common type, which may not be bool.
    Number,
    /// The common type, which may not be a float.
    Bits,
    /// The common type, which may be neither.
    Integer,
    Quotient,
    Inexact,
    Truth,
}

/// The derivative of the result by one operand.
#[derive(Clone, Copy)]
enum Derivative {
    One,
    /// For a condition.
    Zero,
    Of {
        /// It may use `{y}` too. Empty where the slope is a plain number.
        formula: &'static str,
        /// From the operands and the result. None stops the gradient, even an infinite one.
        slope: fn(&[f64], f64) -> Option<f64>,
        /// Why it is stopped.
        stopped: &'static str,
        /// Whether it is the same whatever the operands are.
        is_fixed: bool,
        float32: Option<lanes::Loop>,
    },
}

impl Definition for Function {
    fn about(&self) -> About {
        self.about
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let labels = Labels::broadcast(&operands.iter().map(Operand::shape).collect::<Vec<_>>())?;
        let skipped = usize::from(self.has_condition);
        let common = (typing.common)(&operands[skipped..]).at("inputs")?;
        let worked_in = match self.yields {
            Yields::Number | Yields::Integer if common == DType::Bool => {
                refuse!(about "this type", "{} takes numbers, not truth values; cast them first", self.about.title)
            }
            Yields::Bits | Yields::Integer if common.is_float() => {
                refuse!(about "this type", "{} works on bits, so it takes no {common}; compare or cast first", self.about.title)
            }
            Yields::Quotient if !common.is_float() => (typing.quotient)(common),
            Yields::Inexact if !common.is_float() => (typing.inexact)(common),
            Yields::Common
            | Yields::Number
            | Yields::Bits
            | Yields::Integer
            | Yields::Quotient
            | Yields::Inexact
            | Yields::Truth => common,
        };
        for (slot, operand) in operands.iter().enumerate().skip(skipped) {
            operand
                .number
                .map(|number| worked_in.encode(number))
                .transpose()
                .at(format_args!("inputs[{slot}]"))?;
        }
        let dtype = if self.yields == Yields::Truth { DType::Bool } else { worked_in };
        let output = Signature::new(dtype, labels.result_shape().at("inputs")?);
        let has_numbers = operands[1..].iter().all(|operand| operand.number.is_some());
        let derivatives = self.beside_numbers.filter(|_| has_numbers).unwrap_or(self.derivatives);
        Ok(Op::array(ElementwiseOp {
            function: Self { derivatives, ..*self },
            labels,
            worked_in,
            output,
        }))
    }

    fn describe(&self, operands: &[String]) -> String {
        explanation::filled_in(self.formula, operands, "")
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        (self.starter)(shape)
    }

    fn example(&self) -> Value {
        (self.example)()
    }
}

impl std::fmt::Debug for Function {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.about.title)
    }
}

#[derive(Clone, Debug)]
struct ElementwiseOp {
    function: Function,
    labels: Labels,
    /// The type that the operands are converted to.
    worked_in: DType,
    output: Signature,
}

impl ElementwiseOp {
    fn type_of(&self, slot: usize) -> DType {
        if self.function.has_condition && slot == 0 { DType::Bool } else { self.worked_in }
    }

    /// The inputs in the type that they are worked in.
    fn operands(&self, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
        inputs.iter().enumerate().map(|(slot, input)| convert(input, self.type_of(slot))).collect()
    }

    fn stretched(&self, operands: &[Tensor]) -> Result<Vec<Tensor>> {
        operands.iter().map(|operand| stretch(operand, &self.output.shape)).collect()
    }

    /// Runs a vector loop, if there is one and the operands are worked in float32. `leading` come before them.
    fn in_lanes(
        &self,
        lanes: Option<lanes::Loop>,
        leading: &[&Tensor],
        inputs: &[Tensor],
    ) -> Result<Option<Tensor>> {
        let Some(lanes) = lanes.filter(|_| self.worked_in == DType::Float32) else {
            return Ok(None);
        };
        let first = convert(
            &inputs[0],
            if self.function.has_condition { DType::Bool } else { inputs[0].dtype() },
        )?;
        let (mut operands, count) = ([&first; 5], leading.len() + inputs.len());
        operands[..leading.len()].copy_from_slice(leading);
        for slot in 1..inputs.len() {
            operands[leading.len() + slot] = &inputs[slot];
        }
        lanes::apply(lanes, &operands[..count], &self.output.shape).map(Some)
    }

    /// One cell, from operands that are already converted, before it is rounded or wrapped.
    fn cell(&self, operands: &[Scalar]) -> Result<Scalar> {
        if let Some(cell) = self.function.by_type.and_then(|cell| cell(operands, self.worked_in)) {
            return Ok(cell);
        }
        let (mut floats, mut integers) = ([0.0; 3], [0; 3]);
        match self.function.integer.filter(|_| !self.worked_in.is_float()) {
            Some(function) => {
                for (integer, operand) in integers.iter_mut().zip(operands) {
                    *integer = operand.to_integer().expect("the operands are integers");
                }
                function(&integers).map(Scalar::Int)
            }
            None => {
                floats
                    .iter_mut()
                    .zip(operands)
                    .for_each(|(float, operand)| *float = operand.to_f64());
                Ok((self.function.float)(&floats).into())
            }
        }
    }

    /// The gradient at the result's shape, before it is summed over what was stretched.
    fn times_slope(
        &self,
        slot: usize,
        inputs: &[Tensor],
        y: &Tensor,
        dy: &Tensor,
    ) -> Result<Tensor> {
        let (slope, float32) = match self.function.derivatives[slot] {
            Derivative::One => return Ok(dy.clone()),
            Derivative::Zero => return Tensor::full(&self.output, 0),
            Derivative::Of { slope, float32, .. } => (slope, float32),
        };
        if let Some(gradient) = self.in_lanes(float32, &[dy, y], inputs)? {
            return Ok(gradient);
        }
        let operands = [vec![dy.clone(), y.clone()], self.operands(inputs)?].concat();
        let operands = self.stretched(&operands)?;
        let times = |numbers: &[f64]| {
            let (dy, y, operands) = (numbers[0], numbers[1], &numbers[2..]);
            let slope = slope(operands, y).filter(|_| dy != 0.0 || !self.function.keeps_nought);
            slope.map_or(0.0, |slope| dy * slope)
        };
        if operands.iter().all(|operand| operand.dtype() == DType::Float32) {
            return cell_by_cell(&operands, &times);
        }
        let cells = operands.iter().map(Tensor::cells).collect::<Result<Vec<_>>>()?;
        let wide = self.worked_in.accumulator();
        let mut numbers = [0.0; 5];
        from_bits(&Signature::new(wide, y.shape()), |offset| {
            numbers
                .iter_mut()
                .zip(&cells)
                .for_each(|(number, cells)| *number = cells.number(offset));
            Ok(wide.encode_float(times(&numbers)))
        })
    }
}

/// A function of up to five float32 tensors of one shape, worked out in float64.
fn cell_by_cell(operands: &[Tensor], function: &dyn Fn(&[f64]) -> f64) -> Result<Tensor> {
    let cells = operands.iter().map(Tensor::floats::<f32>).collect::<Result<Vec<_>>>()?;
    let (mut result, mut numbers) = (memory::reserve(operands[0].size())?, [0.0; 5]);
    for offset in 0..operands[0].size() {
        for slot in 0..cells.len() {
            numbers[slot] = cells[slot][offset].into();
        }
        result.push(function(&numbers) as f32);
    }
    Ok(Tensor::from_floats(operands[0].shape(), result))
}

impl Operator for ElementwiseOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        let reads = |slot: usize| match self.function.derivatives.get(slot) {
            None
            | Some(Derivative::Zero | Derivative::One | Derivative::Of { is_fixed: true, .. }) => {
                vec![]
            }
            Some(Derivative::Of { formula: "", .. }) if self.function.has_condition => {
                vec![Read::Input(0)]
            }
            Some(Derivative::Of { formula: "", .. }) => {
                (0..operands.len()).map(Read::Input).collect()
            }
            // The slope of a power by its exponent has corners that depend on both operands.
            Some(Derivative::Of { formula, .. })
                if operands.len() > 1 && formula.contains("{y}") =>
            {
                (0..operands.len()).map(Read::Input).chain([Read::Result]).collect()
            }
            Some(Derivative::Of { formula, .. }) => {
                let parts = (0..)
                    .map(Read::Input)
                    .zip(["{a}", "{b}", "{c}"])
                    .chain([(Read::Result, "{y}")]);
                parts.filter(|(_, part)| formula.contains(part)).map(|(read, _)| read).collect()
            }
        };
        Labelling::of(&self.labels).elementwise().reading_by(reads)
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        if let Some(result) = self.in_lanes(self.function.float32, &[], inputs)? {
            return Ok(result);
        }
        let operands = self.stretched(&self.operands(inputs)?)?;
        if let (DType::Float32, DType::Float32, None) =
            (self.worked_in, self.output.dtype, self.function.by_type)
        {
            return cell_by_cell(&operands, &self.function.float);
        }
        let cells = operands.iter().map(Tensor::cells).collect::<Result<Vec<_>>>()?;
        let mut scalars = vec![Scalar::ZERO; cells.len()];
        from_bits(&self.output, |offset| {
            scalars.iter_mut().zip(&cells).for_each(|(scalar, cells)| *scalar = cells.get(offset));
            bits_as(self.output.dtype, self.cell(&scalars)?)
        })
    }

    fn backward(&self, slot: usize, inputs: &[Tensor], y: &Tensor, dy: &Tensor) -> Result<Tensor> {
        self.labels.back_to(slot, &self.times_slope(slot, inputs, y, dy)?, inputs[slot].dtype())
    }

    fn cell_function(&self) -> Option<CellFunction> {
        Some(self.function.float)
    }

    fn gradient_flow(&self, slot: usize) -> GradientFlow {
        match self.function.derivatives.get(slot) {
            None | Some(Derivative::Zero) => GradientFlow::Zero,
            Some(Derivative::One | Derivative::Of { .. }) => GradientFlow::Flows,
        }
    }
}
