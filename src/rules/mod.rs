//! A file per framework: what it refuses, and how it reads a step's options.

mod default;
mod onnx;
mod popart;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::ops::{Op, Step};
use crate::tensor::Signature;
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
}

/// The ONNX operator set that a scene follows unless it names another.
pub(crate) const DEFAULT_OPSET: i64 = 21;

impl Rules {
    /// Turns a step into an operator on `input`, or refuses it.
    pub(crate) fn resolve(
        self,
        opset: i64,
        step: &Step,
        input: &Signature,
        target: &Target,
    ) -> Result<Op> {
        match self {
            Self::Default => default::resolve(step, input, target),
            Self::Popart => popart::resolve(step, input, target),
            Self::Onnx => onnx::resolve(opset, step, input, target),
        }
    }

    /// Refuses the backward pass of a step that has none.
    pub(crate) fn check_gradient(self, op: &Op) -> Result<()> {
        match self {
            Self::Default | Self::Onnx => Ok(()),
            Self::Popart => popart::check_gradient(op),
        }
    }
}
