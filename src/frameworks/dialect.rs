//! The rules of one step of a program.

use super::{
    Rules, Setting, jax::arrays::JAX, numpy::arrays::NUMPY, tensorflow::arrays::TENSORFLOW,
    torch::arrays::PYTORCH,
};
use crate::error::{ErrorKind, Result};
use crate::ops::{Family, Op, Step, Typing};
use crate::tensor::DType;

/// One program may mix libraries, so each of its steps has rules of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub rules: Rules,
    /// Whether one of the library's own calls made the step, and so has judged it already.
    is_called: bool,
    /// Whether the step is JAX's, with 64-bit types switched off as they are by default.
    is_narrow: bool,
}

impl From<Rules> for Dialect {
    fn from(rules: Rules) -> Self {
        Self { rules, is_called: false, is_narrow: false }
    }
}

impl Dialect {
    pub fn of_calls(rules: Rules, is_narrow: bool) -> Self {
        Self { rules, is_called: true, is_narrow }
    }

    pub fn typing(self) -> Typing {
        match self.rules {
            Rules::Jax if self.is_narrow => Typing {
                common: |operands| (JAX.typing.common)(operands).map(narrowed),
                inexact: |_| DType::Float32,
                quotient: |_| DType::Float32,
                total: |dtype| narrowed((JAX.typing.total)(dtype)),
            },
            Rules::Jax => JAX.typing,
            Rules::Numpy => NUMPY.typing,
            Rules::Tensorflow => TENSORFLOW.typing,
            Rules::Pytorch | Rules::Default | Rules::Popart | Rules::Onnx | Rules::Onnxruntime => {
                Typing::DEFAULT
            }
        }
    }

    /// The rules say only what holds for every way of writing a step. Where they have no model of it,
    /// the call that made it decides, and the step takes the library's types. Layers are left to the rules.
    pub fn resolve(self, step: &Step, at: Setting) -> Result<Op> {
        let is_plain =
            self.is_called && !matches!(step.about().family, Family::Core | Family::Window);
        let is_wide = |op: &Op| op.output().dtype != narrowed(op.output().dtype);
        match self.rules.resolve(step, at) {
            Ok(op) if is_plain && self.is_narrow && is_wide(&op) => self.unchecked(step, at),
            Err(error) if is_plain && error.kind() == ErrorKind::Unmodelled => {
                self.unchecked(step, at)
            }
            resolved => resolved,
        }
    }

    /// Resolves the step with the library's types and its behaviour in corner cases, but with none
    /// of its refusals.
    fn unchecked(self, step: &Step, at: Setting) -> Result<Op> {
        let (typing, usual) = (self.typing(), step.resolve(at.operands, &self.typing())?);
        let library = match self.rules {
            Rules::Jax => &JAX,
            Rules::Numpy => &NUMPY,
            Rules::Pytorch => &PYTORCH,
            Rules::Tensorflow => &TENSORFLOW,
            Rules::Default | Rules::Popart | Rules::Onnx | Rules::Onnxruntime => return Ok(usual),
        };
        (library.variant)(step, at, &typing).unwrap_or(Ok(usual))
    }
}

fn narrowed(dtype: DType) -> DType {
    match dtype {
        DType::Float64 => DType::Float32,
        DType::Int64 => DType::Int32,
        DType::Uint64 => DType::Uint32,
        other => other,
    }
}
