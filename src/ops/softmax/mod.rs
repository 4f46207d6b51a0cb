//! Softmax: each lane's exponentials, divided by their sum.

mod definition;
mod explanation;
mod lowering;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Operator;
use super::definition::yes;
use super::typing::require_floats;
use super::{Labelling, Operand, Read};
use crate::error::{At, Result};
use crate::kernels::softmax::{self, Rounding};
use crate::tensor::{Lanes, Signature, Tensor, Whole, shape};

/// The options of a softmax.
///
/// ```
/// use tilescope::{Softmax, Tensor};
///
/// let x = Tensor::from_vec(&[2], vec![100.0_f32, 100.0])?;
/// assert_eq!(x.softmax(&Softmax::new())?.to_vec::<f32>()?, [0.5, 0.5]);
/// assert!(x.softmax(&Softmax::new().stable(false))?.to_vec::<f32>()?[0].is_nan());
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Softmax {
    /// The axis that adds up to 1; the last by default.
    #[serde(default = "Whole::last_axis")]
    pub(crate) axis: Whole,
    /// Whether each lane's maximum is subtracted first; true by default.
    #[serde(default = "yes")]
    pub(crate) stable: bool,
}

impl Default for Softmax {
    fn default() -> Self {
        Self::new()
    }
}

impl Softmax {
    /// A stable softmax along the last axis.
    pub fn new() -> Self {
        Self { axis: Whole::last_axis(), stable: true }
    }

    /// Sets the axis whose cells sum to one.
    pub fn axis(self, axis: i64) -> Self {
        Self { axis: Whole(axis), ..self }
    }

    /// Chooses whether each lane's maximum is subtracted first.
    pub fn stable(self, stable: bool) -> Self {
        Self { stable, ..self }
    }
}

/// Which cells sum to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Span {
    OneAxis,
    AxisAndAllAfter,
}

#[derive(Clone, Debug)]
pub(crate) struct SoftmaxOp {
    /// Empty for a scalar, which is a lane of one cell.
    pub axes: Range<usize>,
    pub lanes: Lanes,
    pub stable: bool,
    pub rounding: Rounding,
    output: Signature,
}

impl SoftmaxOp {
    /// `input` may name a float type that integer cells are first promoted to.
    pub fn new(
        options: &Softmax,
        input: &Signature,
        span: Span,
        rounding: Rounding,
    ) -> Result<Self> {
        require_floats("softmax", input)?;
        let rank = input.rank();
        let axis = shape::axis(options.axis, rank.max(1)).at("axis")?;
        let axes = axis..if span == Span::OneAxis { rank.min(axis + 1) } else { rank };
        let lanes = Lanes::along(axes.clone(), &input.shape);
        Ok(Self { axes, lanes, stable: options.stable, rounding, output: input.clone() })
    }

    pub fn rounded(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }
}

impl Operator for SoftmaxOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::along(operands, self.axes.clone()).reading(&[Read::Result])
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let input = &inputs[0];
        softmax::forward(&input.in_type(self.output.dtype)?, self.lanes, self.stable, self.rounding)
    }

    fn backward(&self, _: usize, _: &[Tensor], y: &Tensor, dy: &Tensor) -> Result<Tensor> {
        softmax::backward(y, dy, self.lanes)
    }
}
