//! One-hot: each index becomes a lane that is `on` at that position and `off` elsewhere.

mod definition;
mod explanation;
mod lowering;

use serde::{Deserialize, Serialize};

use super::{GradientFlow, Labelling, Operand, Operator};
use crate::error::{At, Result, refuse};
use crate::kernels::one_hot::{self, Lookup};
use crate::tensor::{DType, Lanes, Scalar, Signature, Tensor, Whole, shape};

/// The options of a one-hot encoding. An index outside `0..depth` leaves its lane all off.
///
/// ```
/// use tilescope::{OneHot, Tensor};
///
/// let labels = Tensor::from_vec(&[2], vec![2, 7])?;
/// let y = labels.one_hot(&OneHot::new(3))?;
/// assert_eq!(y.to_vec::<f32>()?, [0.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct OneHot {
    /// The length of the new axis.
    pub(crate) depth: Whole,
    /// Where the new axis goes; last by default.
    #[serde(default = "Whole::last_axis")]
    pub(crate) axis: Whole,
    /// The value of every other cell; 0 by default.
    #[serde(default = "Scalar::zero")]
    pub(crate) off: Scalar,
    /// The value at the index; 1 by default.
    #[serde(default = "Scalar::one")]
    pub(crate) on: Scalar,
    /// The result's type; float32 by default.
    #[serde(default = "float32")]
    pub(crate) dtype: DType,
}

fn float32() -> DType {
    DType::Float32
}

impl OneHot {
    /// Adds a last axis of `depth` float32 zeros and ones.
    pub fn new(depth: i64) -> Self {
        let (off, on) = (Scalar::ZERO, Scalar::ONE);
        Self { depth: Whole(depth), axis: Whole::last_axis(), off, on, dtype: float32() }
    }

    /// Sets where the new axis goes, as an axis of the result.
    pub fn axis(self, axis: i64) -> Self {
        Self { axis: Whole(axis), ..self }
    }

    /// Sets the value of the cells that no index lights.
    pub fn off(self, value: impl Into<Scalar>) -> Self {
        Self { off: value.into(), ..self }
    }

    /// Sets the value of the lit cells.
    pub fn on(self, value: impl Into<Scalar>) -> Self {
        Self { on: value.into(), ..self }
    }

    /// Sets the result's element type.
    pub fn dtype(self, dtype: DType) -> Self {
        Self { dtype, ..self }
    }

    pub(crate) fn has_plain_values(&self) -> bool {
        self.off.to_f64().to_bits() == 0 && self.on.to_f64() == 1.0
    }
}

/// How the 0/1 indicator `a` picks between two things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combine {
    Select,
    /// `a · on + (1 − a) · off`, where an infinity meets a zero and makes NaN.
    Blend,
}

#[derive(Clone, Debug)]
pub(crate) struct OneHotOp {
    pub axis: usize,
    pub lanes: Lanes,
    /// The bits of `[off, on]`.
    pub values: [u64; 2],
    pub combine: Combine,
    pub lookup: Lookup,
    output: Signature,
}

impl OneHotOp {
    pub fn new(
        options: &OneHot,
        input: &Signature,
        combine: Combine,
        lookup: Lookup,
    ) -> Result<Self> {
        let OneHot { depth: Whole(depth), dtype, .. } = *options;
        if depth < 0 {
            refuse!(at "depth", "depth is {depth}, but cannot be negative");
        }
        let axis = shape::axis(options.axis, input.rank() + 1).at("axis")?;
        let mut sizes: Vec<i128> = input.shape.iter().map(|&size| size as i128).collect();
        sizes.insert(axis, depth.into());
        let output = Signature::new(dtype, shape::checked(sizes).at("depth")?);
        let values = [dtype.encode(options.off).at("off")?, dtype.encode(options.on).at("on")?];
        // Integers have no NaN and no negative zero, so for them a blend is a selection.
        let combine = if dtype.is_float() { combine } else { Combine::Select };
        Ok(Self {
            axis,
            lanes: Lanes::along(axis..axis + 1, &output.shape),
            values,
            combine,
            lookup,
            output,
        })
    }

    /// The position that an index lights, unless it is out of range.
    pub fn hot(&self, index: Scalar) -> Option<usize> {
        one_hot::hot_position(index.to_f64(), self.lanes.len, self.lookup)
    }

    /// The first index that lights nothing.
    pub fn first_outside(&self, indices: &Tensor) -> Result<Option<Scalar>> {
        let cells = indices.cells()?;
        Ok((0..indices.size()).map(|i| cells.get(i)).find(|&index| self.hot(index).is_none()))
    }

    /// The bits of a cold cell and of a hot one.
    pub fn cell_values(&self) -> [u64; 2] {
        let dtype = self.output.dtype;
        let [off, on] = self.values.map(|bits| dtype.decode(bits).to_f64());
        match self.combine {
            Combine::Select => self.values,
            Combine::Blend => [0.0, 1.0].map(|a| dtype.encode_float(a * on + -(a - 1.0) * off)),
        }
    }
}

impl Operator for OneHotOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        let mut labelling = Labelling::alike(operands);
        labelling.result.insert(self.axis, None);
        labelling
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let input = &inputs[0];
        one_hot::encode(input, &self.output, self.lanes, self.lookup, self.cell_values())
    }

    fn backward(&self, _: usize, _: &[Tensor], _: &Tensor, _: &Tensor) -> Result<Tensor> {
        refuse!("indices have no gradient")
    }

    fn gradient_flow(&self, _: usize) -> GradientFlow {
        GradientFlow::Undefined
    }

    fn has_parameters(&self) -> bool {
        true
    }

    /// `[d off, d on]`
    fn parameter_gradient(&self, inputs: &[Tensor], dy: &Tensor) -> Result<Tensor> {
        let sums =
            one_hot::fold(&inputs[0], dy, self.lanes, self.lookup, |[off, on], cell, hot| {
                let a = f64::from(u8::from(hot));
                match self.combine {
                    Combine::Select if hot => [off, on + cell],
                    Combine::Select => [off + cell, on],
                    Combine::Blend => {
                        [off + (1.0 - a) * cell, on + a * cell].map(|sum| DType::Float32.round(sum))
                    }
                }
            })?;
        Tensor::from_fn(&Signature::new(self.output.dtype, [2]), &mut |i| sums[i].into())
    }
}
