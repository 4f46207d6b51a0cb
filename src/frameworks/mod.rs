//! A folder per framework: what it refuses, how it reads a step's options, and how it spells the
//! call. `python` holds the syntax that they share. The Python files beside them read calls.

mod arrays;
pub(crate) mod default;
mod dialect;
pub(crate) mod jax;
pub(crate) mod layers;
mod numpy;
pub(crate) mod onnx;
mod popart;
pub(crate) mod python;
pub(crate) mod random;
mod tensorflow;
#[cfg(test)]
mod tests;
pub(crate) mod torch;

use serde::{Deserialize, Serialize};

pub(crate) use self::dialect::Dialect;
use crate::error::{ErrorKind, Result, refuse};
use crate::ops::{Op, Operand, Step};
use crate::tensor::{Signature, Tensor, Whole};
use crate::tiles::Target;

/// Whose behaviour a scene follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Rules {
    /// The most permissive reading of each operator, close to NumPy's.
    #[default]
    Default,
    /// Graphcore's PopART and PopLibs, refusals included.
    Popart,
    /// The written ONNX specification, at the scene's opset.
    Onnx,
    /// NumPy, with the usual idioms for one-hot, dropout and softmax.
    Numpy,
    /// PyTorch on a CPU.
    Pytorch,
    /// JAX on a CPU, with 64-bit types switched on.
    Jax,
    /// ONNX Runtime's CPU provider, at the scene's opset.
    Onnxruntime,
    /// TensorFlow 2 on a CPU.
    Tensorflow,
}

/// The ONNX operator set that a scene follows unless it names another.
pub(crate) const DEFAULT_OPSET: i64 = 21;

/// What a step is applied to.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    /// The type and shape of the first operand.
    pub input: &'a Signature,
    pub operands: &'a [Operand],
    pub opset: i64,
    pub target: &'a Target,
}

impl<'a> Setting<'a> {
    pub fn new(operands: &'a [Operand], opset: i64, target: &'a Target) -> Self {
        Self { input: &operands[0].signature, operands, opset, target }
    }
}

/// What a framework does with a step.
trait Behaviour {
    /// Turns a step into an operator, or refuses it.
    fn resolve(&self, step: &Step, at: Setting) -> Result<Op>;

    /// Refuses what only the inputs' cells reveal.
    fn check_cells(&self, _step: &Step, _op: &Op, _inputs: &[Tensor]) -> Result<()> {
        Ok(())
    }

    /// Refuses the backward pass of a step that has none.
    fn check_gradient(&self, _step: &Step, _op: &Op, _at: Setting) -> Result<()> {
        Ok(())
    }
}

/// How a framework writes a step. It is a separate trait so that only the page's module includes
/// it.
trait Spelling {
    /// The step as an expression in its operands. It may well be one that the framework refuses.
    fn spell(&self, step: &Step, operands: &[String], at: Setting) -> Result<String>;

    fn pad_order(&self) -> PadOrder {
        PadOrder::ByAxis
    }
}

macro_rules! framework {
    ($rules:expr) => {
        match $rules {
            Rules::Default => &default::Tilescope,
            Rules::Popart => &popart::Popart,
            Rules::Onnx => &onnx::Onnx,
            Rules::Numpy => &numpy::Numpy,
            Rules::Pytorch => &torch::Pytorch,
            Rules::Jax => &jax::Jax,
            Rules::Tensorflow => &tensorflow::Tensorflow,
            Rules::Onnxruntime => &onnx::runtime::OnnxRuntime,
        }
    };
}

impl Rules {
    /// Every framework, in the order in which they are compared.
    pub(crate) const FRAMEWORKS: [Self; 7] = [
        Self::Numpy,
        Self::Pytorch,
        Self::Jax,
        Self::Tensorflow,
        Self::Onnxruntime,
        Self::Onnx,
        Self::Popart,
    ];

    /// Whether code can call it.
    pub(crate) fn is_library(self) -> bool {
        matches!(self, Self::Numpy | Self::Pytorch | Self::Jax | Self::Tensorflow)
    }

    fn behaviour(self) -> &'static dyn Behaviour {
        framework!(self)
    }

    fn spelling(self) -> &'static dyn Spelling {
        framework!(self)
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Default => "Tilescope",
            Self::Popart => "PopART",
            Self::Onnx => "ONNX",
            Self::Numpy => "NumPy",
            Self::Pytorch => "PyTorch",
            Self::Jax => "JAX",
            Self::Tensorflow => "TensorFlow",
            Self::Onnxruntime => "ONNX Runtime",
        }
    }

    pub(crate) fn resolve(self, step: &Step, at: Setting) -> Result<Op> {
        step.arity().check(step.name(), at.operands)?;
        self.behaviour().resolve(step, at).map_err(|error| {
            let is_own =
                error.kind() == ErrorKind::Invalid && default::Tilescope.resolve(step, at).is_ok();
            if is_own { error.of_kind(ErrorKind::Unsupported) } else { error }
        })
    }

    pub(crate) fn forward(self, step: &Step, op: &Op, inputs: &[Tensor]) -> Result<Tensor> {
        self.check_cells(step, op, inputs)?;
        op.forward(inputs).map_err(|error| arrays::on_bad_cells(self, step, error))
    }

    pub(crate) fn check_cells(self, step: &Step, op: &Op, inputs: &[Tensor]) -> Result<()> {
        self.behaviour().check_cells(step, op, inputs).map_err(|error| match error.kind() {
            ErrorKind::Invalid => error.of_kind(ErrorKind::Unsupported),
            _ => error,
        })
    }

    pub(crate) fn check_gradient(self, step: &Step, op: &Op, at: Setting) -> Result<()> {
        self.behaviour()
            .check_gradient(step, op, at)
            .map_err(|error| error.of_kind(ErrorKind::Unsupported))
    }

    pub(crate) fn spell(self, step: &Step, operands: &[String], at: Setting) -> Result<String> {
        step.arity().check(step.name(), at.operands)?;
        self.spelling().spell(step, operands, at)
    }

    pub(crate) fn pad_order(self) -> PadOrder {
        self.spelling().pad_order()
    }
}

fn any_cell(tensor: &Tensor, is_it: impl Fn(f64) -> bool) -> Result<bool> {
    let mut is_found = false;
    let mut search = |run: &[f64]| is_found = is_found || run.iter().any(|&cell| is_it(cell));
    tensor.cells()?.in_runs(0, 1, tensor.size(), &mut search);
    Ok(is_found)
}

/// Whether `is_it` holds for any cell of any of these tensors.
fn has(tensors: &[Tensor], is_it: fn(f64) -> bool) -> Result<bool> {
    tensors.iter().try_fold(false, |is_found, tensor| Ok(is_found || any_cell(tensor, is_it)?))
}

/// Some libraries start each window from the lowest finite number, and pass over NaN.
fn check_max_pool(library: &str, op: &Op, inputs: &[Tensor]) -> Result<()> {
    if any_cell(&op.forward(inputs)?, |cell| cell.is_nan() || cell == f64::NEG_INFINITY)? {
        refuse!(as Unmodelled, "{library}'s max pool can pass over NaN and −∞, and Tilescope has no model of when");
    }
    Ok(())
}

/// How a flat list of numbers gives each axis its two pad amounts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PadOrder {
    ByAxis,
    LowersThenUppers,
    LastAxisFirst,
}

impl PadOrder {
    fn position(self, axis: usize, side: usize, rank: usize) -> usize {
        match self {
            Self::ByAxis => 2 * axis + side,
            Self::LowersThenUppers => side * rank + axis,
            Self::LastAxisFirst => 2 * (rank - 1 - axis) + side,
        }
    }

    pub fn write(self, pads: &[[Whole; 2]]) -> Vec<i64> {
        let mut numbers = vec![0; 2 * pads.len()];
        for (i, amount) in pads.as_flattened().iter().enumerate() {
            numbers[self.position(i / 2, i % 2, pads.len())] = amount.0;
        }
        numbers
    }

    pub fn read(self, numbers: &[i64]) -> Vec<[i64; 2]> {
        let rank = numbers.len() / 2;
        (0..rank).map(|axis| [0, 1].map(|side| numbers[self.position(axis, side, rank)])).collect()
    }
}
