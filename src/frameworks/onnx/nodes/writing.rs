//! How a row writes its steps, and the few compositions that several rows share.

use super::{NodeReader, Under};
use crate::error::Result;
use crate::frameworks::{Rules, Setting};
use crate::ops::{Broadcast, Cast, Concat, Operand, Reduce, Reshape, Slice, Step, Transpose};
use crate::tensor::{DType, Scalar, Signature, Tensor};
use crate::tiles::Target;

/// What a step reads. The first three kinds hold an index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    Input(usize),
    Constant(usize),
    Step(usize),
    Number(Scalar),
}

/// A tensor that the steps need and the node does not have.
#[derive(Clone)]
pub enum Constant {
    Cells(Tensor),
    /// int64 cells of this shape, which count up from `start`.
    Count {
        shape: Vec<usize>,
        start: i64,
    },
}

#[derive(Default)]
pub struct Translation {
    /// There is at least one.
    pub steps: Vec<(Step, Vec<Wire>)>,
    /// Each with a name to suggest.
    pub constants: Vec<(&'static str, Constant)>,
}

#[derive(Default)]
pub struct WrittenSteps {
    translation: Translation,
    /// The type and shape of each step's result under the default rules. A refusal is reported only
    /// if a row asks for that result, since a framework's own refusal is better seen on the stage.
    results: Vec<Result<Signature>>,
}

pub fn number(value: impl Into<Scalar>) -> Wire {
    Wire::Number(value.into())
}

pub fn signed(sizes: impl IntoIterator<Item = usize>) -> impl Iterator<Item = i64> {
    sizes.into_iter().map(|size| size as i64)
}

pub fn over(axes: impl IntoIterator<Item = usize>) -> Reduce {
    Reduce::new().axes(signed(axes)).keep_dims(true)
}

impl NodeReader<'_> {
    pub fn ending_in(self, result: Wire) -> Translation {
        if !matches!(result, Wire::Step(_)) {
            let shape = self.of(result).map_or(vec![], |of| of.shape);
            self.step(Step::Reshape(Reshape::new(signed(shape))), &[result]);
        }
        let mut translation = self.written.into_inner().translation;
        if let Wire::Step(last) = result {
            translation.steps.truncate(last + 1);
        }
        translation
    }

    pub fn of(&self, value: Wire) -> Result<Signature> {
        let written = self.written.borrow();
        Ok(match value {
            Wire::Input(i) => self.node.inputs[i].as_ref().expect("it was given").of.clone(),
            Wire::Constant(i) => match &written.translation.constants[i].1 {
                Constant::Cells(cells) => cells.signature(),
                Constant::Count { shape, .. } => Signature::new(DType::Int64, &shape[..]),
            },
            Wire::Step(i) => written.results[i].clone()?,
            Wire::Number(number) => Operand::number(number).signature,
        })
    }

    pub fn step(&self, step: Step, inputs: &[Wire]) -> Wire {
        let inputs = if step.arity().numbers { self.with_numbers(inputs) } else { inputs.into() };
        let operand = |&value: &Wire| match value {
            Wire::Number(number) => Ok(Operand::number(number)),
            _ => self.of(value).map(Operand::from),
        };
        let result = inputs.iter().map(operand).collect::<Result<Vec<_>>>().and_then(|operands| {
            let target = Target::default();
            let at = Setting::new(&operands, self.node.opset, &target);
            Ok(Rules::Default.resolve(&step, at)?.output().clone())
        });
        let mut written = self.written.borrow_mut();
        written.translation.steps.push((step, inputs));
        written.results.push(result);
        Wire::Step(written.results.len() - 1)
    }

    /// A known float scalar is written as a number, beside a larger tensor that gives it its type.
    fn with_numbers(&self, inputs: &[Wire]) -> Vec<Wire> {
        let written = |&value: &Wire| {
            let (cell, dtype) = (self.known_scalar(value)?, self.of(value).ok()?.dtype);
            let is_larger =
                |&other: &Wire| self.of(other).is_ok_and(|of| of.rank() > 0 && of.dtype == dtype);
            let cell = if dtype == DType::Float32 { cell.as_typed() } else { cell };
            (dtype.is_float() && inputs.iter().any(is_larger)).then_some(Wire::Number(cell))
        };
        inputs.iter().map(|value| written(value).unwrap_or(*value)).collect()
    }

    /// One step on the first input.
    pub fn only(&self, step: Step) -> Result<Wire> {
        Ok(self.step(step, &[self.input(0)?]))
    }

    pub fn constant(&self, name: &'static str, constant: Constant) -> Wire {
        let constants = &mut self.written.borrow_mut().translation.constants;
        constants.push((name, constant));
        Wire::Constant(constants.len() - 1)
    }

    /// The positions along one axis of `shape`, with one cell on each axis after it.
    pub fn positions(&self, shape: &[usize], axis: usize) -> Wire {
        let shape = [vec![shape[axis]], vec![1; shape.len() - axis - 1]].concat();
        self.constant("positions", Constant::Count { shape, start: 0 })
    }

    /// Casts, unless the type is right already. The next few methods also add no step that would do
    /// nothing.
    pub fn cast(&self, x: Wire, dtype: DType) -> Result<Wire> {
        let is_done = self.of(x)?.dtype == dtype;
        Ok(if is_done { x } else { self.step(Step::Cast(Cast::new(dtype)), &[x]) })
    }

    /// 16-bit floats become float32, so that no part of a formula overflows where its whole does not.
    pub fn widened(&self, x: Wire) -> Result<Wire> {
        let dtype = self.of(x)?.dtype;
        if dtype.is_float() { self.cast(x, dtype.accumulator()) } else { Ok(x) }
    }

    /// Casts back to the first input's type. Under ONNX's own rules the type never changes.
    pub fn in_own_type(&self, x: Wire) -> Result<Wire> {
        let is_kept = self.under == Under::OwnRules && self.written.borrow().results.len() == 1;
        if is_kept { Ok(x) } else { self.cast(x, self.first.dtype) }
    }

    pub fn reshape(&self, x: Wire, shape: &[usize]) -> Result<Wire> {
        let step = Step::Reshape(Reshape::new(signed(shape.to_vec())));
        Ok(if self.of(x)?.shape == shape { x } else { self.step(step, &[x]) })
    }

    pub fn slice(&self, x: Wire, axis: usize, cells: std::ops::Range<usize>) -> Result<Wire> {
        let slice = Slice::new([cells.start as i64], [cells.end as i64]).axes([axis as i64]);
        let is_whole = cells == (0..self.of(x)?.shape[axis]);
        Ok(if is_whole { x } else { self.step(Step::Slice(slice), &[x]) })
    }

    pub fn transpose(&self, x: Wire, axes: impl IntoIterator<Item = usize>) -> Wire {
        self.step(Step::Transpose(Transpose::new().axes(signed(axes))), &[x])
    }

    pub fn concat(&self, parts: &[Wire], axis: usize) -> Wire {
        self.step(Step::Concat(Concat::new().axis(axis as i64)), parts)
    }

    pub fn repeat(&self, x: Wire, axis: usize, count: usize, what: Repeat) -> Result<Wire> {
        if count == 1 {
            return Ok(x);
        }
        let mut shape = self.of(x)?.shape;
        let (mut spread, new) = (shape.clone(), axis + usize::from(what == Repeat::EachCell));
        spread.insert(new, 1);
        let single = self.reshape(x, &spread)?;
        spread[new] = count;
        let copies = self.step(Step::Broadcast(Broadcast::new(signed(spread))), &[single]);
        shape[axis] = shape[axis].saturating_mul(count);
        self.reshape(copies, &shape)
    }

    /// A vector, shaped to meet one axis of the first input.
    pub fn along(&self, vector: Wire, axis: usize) -> Result<Wire> {
        let after = self.first.rank().saturating_sub(axis + 1);
        self.reshape(vector, &[vec![self.of(vector)?.size()], vec![1; after]].concat())
    }

    /// Refuses an operand that would give the result another shape than `shape`.
    pub fn check_stretches(&self, x: Wire, shape: &[usize]) -> Result<Wire> {
        let target = Target::default();
        let step = Step::Broadcast(Broadcast::new(signed(shape.to_vec())));
        Rules::Default
            .resolve(&step, Setting::new(&[self.of(x)?.into()], self.node.opset, &target))?;
        Ok(x)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    /// `a a b b`
    EachCell,
    /// `a b a b`
    WholeAxis,
}
