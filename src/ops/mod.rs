//! A file per operator: its options, its shape rule, its two passes and its cells' sources.
//!
//! Options are what a scene says. An `…Op` is those options resolved against an input, together
//! with switches that only [`crate::rules`] sets. Operators know no framework.

mod dropout;
mod indexed;
mod one_hot;
mod pad;
mod region;
mod slice;
mod softmax;
mod subsample;

use serde::Serialize;

pub use self::{
    dropout::Dropout,
    one_hot::OneHot,
    pad::{Pad, PadMode},
    slice::Slice,
    softmax::Softmax,
    subsample::Subsample,
};
pub(crate) use self::{
    dropout::{DropoutOp, Dropped},
    indexed::Indexed,
    one_hot::{Combine, OneHotOp},
    pad::{Crop, PadOp},
    region::Region,
    slice::{EarlyStart, SliceOp},
    softmax::{SoftmaxOp, Span},
    subsample::SubsampleOp,
};
use crate::error::{Result, refuse};
use crate::tensor::{Signature, Tensor};

/// One operator with its options, as a link in a scene's chain.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(tag = "op", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Step {
    Pad(Pad),
    Slice(Slice),
    Subsample(Subsample),
    OneHot(OneHot),
    Dropout(Dropout),
    Softmax(Softmax),
}

/// A step resolved against its input.
#[derive(Clone, Debug)]
pub(crate) enum Op {
    Pad(PadOp),
    Slice(SliceOp),
    Subsample(SubsampleOp),
    OneHot(OneHotOp),
    Dropout(DropoutOp),
    Softmax(SoftmaxOp),
}

pub(crate) trait Operator {
    fn output(&self) -> &Signature;
    fn forward(&self, input: &Tensor) -> Result<Tensor>;
    /// The gradient of the input or, for one-hot, of its two values.
    fn backward(&self, input: &Tensor, output: &Tensor, upstream: &Tensor) -> Result<Tensor>;
    /// The input cells that these output cells read.
    fn sources(&self, output_cells: &Region) -> Region;
    /// The output cells that read these input cells.
    fn readers(&self, input_cells: &Region) -> Region;
}

impl Op {
    /// The index rules of an operator that only moves cells.
    pub fn indexed(&self) -> Option<&Indexed> {
        match self {
            Self::Pad(PadOp { indexed, .. })
            | Self::Slice(SliceOp { indexed })
            | Self::Subsample(SubsampleOp { indexed }) => Some(indexed),
            _ => None,
        }
    }
}

/// Calls a method of whichever operator it is. A trait object would bring every method into every
/// wasm module, used or not.
macro_rules! delegate {
    ($op:expr, $($call:tt)+) => {
        match $op {
            Op::Pad(PadOp { indexed, .. })
            | Op::Slice(SliceOp { indexed })
            | Op::Subsample(SubsampleOp { indexed }) => indexed.$($call)+,
            Op::OneHot(op) => op.$($call)+,
            Op::Dropout(op) => op.$($call)+,
            Op::Softmax(op) => op.$($call)+,
        }
    };
}

impl Operator for Op {
    fn output(&self) -> &Signature {
        delegate!(self, output())
    }

    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        delegate!(self, forward(input))
    }

    fn backward(&self, input: &Tensor, output: &Tensor, upstream: &Tensor) -> Result<Tensor> {
        delegate!(self, backward(input, output, upstream))
    }

    fn sources(&self, output_cells: &Region) -> Region {
        delegate!(self, sources(output_cells))
    }

    fn readers(&self, input_cells: &Region) -> Region {
        delegate!(self, readers(input_cells))
    }
}

fn require_floats(operator: &str, input: &Signature) -> Result<()> {
    if !input.dtype.is_float() {
        refuse!(about "this type", "{operator} takes floats, but its input is {}", input.dtype);
    }
    Ok(())
}

/// The default of options that are on unless switched off.
fn yes() -> bool {
    true
}
