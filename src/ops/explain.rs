//! An operator's rule for one cell. Highlighting, the written arithmetic of values and gradients,
//! and exercise hints all follow from it, and the kernels are tested against it.

use std::cell::OnceCell;

use serde::Serialize;

use super::{Footprint, Paths, Sliding, Uncut};
use crate::error::Result;
use crate::tensor::{DType, Signature, Tensor};
use crate::writing::{Named, Product, Working};

/// In a table of origins, a cell that stands for no cell of x.
pub const NO_ORIGIN: u32 = u32::MAX;

/// The tensors of one step. A number is a scalar that is named by its digits.
pub struct Tensors {
    pub inputs: Vec<Named>,
    pub y: Named,
    /// A dropout's mask, broadcast to its input.
    pub mask: Option<Named>,
    /// Numbers that an operator works out once and needs for many slopes, such as each row's mean.
    pub worked_out: OnceCell<Vec<[f64; 2]>>,
    /// Likewise a table of offsets, such as the order of a sort.
    pub links: OnceCell<Vec<u32>>,
}

/// The derivative of one result cell by one input cell, as a sum of products.
pub struct Slope<'a> {
    /// None if no gradient passes. An empty product is 1.
    pub terms: Vec<Product<'a>>,
    pub reason: String,
}

impl<'a> Slope<'a> {
    pub fn one() -> Self {
        Self::product(vec![])
    }

    pub fn product(factors: Product<'a>) -> Self {
        Self { terms: vec![factors], reason: String::new() }
    }

    pub fn none(reason: String) -> Self {
        Self { terms: vec![], reason }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// Constant padding.
    Constant,
    /// Dropped by the mask.
    Dropped,
    /// Read by no cell of any step.
    Unread,
    /// An index that lights no cell of a one-hot.
    Outside,
    /// A broadcast copy of a mask cell.
    Repeat,
}

/// How a result's colour scale relates to that of its first input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueRange {
    Inherited,
    /// From 0 to 1, as probabilities are.
    Shares,
    Own,
}

/// How the stage draws a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "StepPicture"))]
#[serde(rename_all = "lowercase")]
pub enum Picture {
    Plain,
    /// With ghost copies of what is stretched.
    Broadcast,
    /// With the path of the flat order.
    Order,
    /// With the row and the column meeting at the result.
    Product,
}

pub(crate) trait Explain {
    /// From each cell of input `slot` to the result cells that read it.
    fn paths(&self, at: &Tensors, slot: usize) -> Result<Paths>;

    /// Those of them that the step's numbers do not cut. None if they cut none.
    fn uncut(&self, _at: &Tensors, _slot: usize) -> Result<Option<Uncut>> {
        Ok(None)
    }

    /// Of a step that chooses, the cells of input `slot` that a result cell is chosen among.
    fn rivals(&self, _slot: usize, _result: &[usize]) -> Vec<Vec<usize>> {
        vec![]
    }

    /// How a result cell is worked out.
    fn value(&self, at: &Tensors, result: &[usize]) -> Working;

    /// The derivative of a result cell by one of its sources.
    fn slope<'a>(
        &self,
        at: &'a Tensors,
        slot: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a>;

    /// A gradient's working and a line to follow it, where they say more than the sum of slopes.
    fn gradient(&self, _at: &Tensors, _dy: &Named, _source: &[usize]) -> Option<(Working, String)> {
        None
    }

    /// What becomes of an input cell, where that says more than a list of its readers.
    fn fate(&self, _at: &Tensors, _source: &[usize]) -> Option<String> {
        None
    }

    fn mark_result(&self, _result: &[usize]) -> Option<Mark> {
        None
    }

    fn mark_source(&self, _slot: usize, _input: &Tensor, _source: &[usize]) -> Option<Mark> {
        None
    }

    /// The axis of input `slot` that an axis of the result continues, so that it keeps its name.
    fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize>;

    /// Whether a position on this axis of the result means what it did on the axis that it continues.
    fn keeps_positions(&self, _result_axis: usize) -> bool {
        true
    }

    /// Carries a table of the inputs' origins over to the result. A cell that mixes many has none.
    fn origins(&self, at: &Tensors, _of_inputs: &[Tensor]) -> Result<Tensor> {
        no_origins(at.y.values.shape())
    }

    fn range(&self) -> ValueRange;

    /// Whether the result adds or selects numbers of this input, so that the two are read on one scale.
    fn keeps_units(&self, _slot: usize) -> bool {
        false
    }

    /// Whether −0 in this input can give another result than 0 does.
    fn tells_zeros_apart(&self, _slot: usize) -> bool {
        false
    }

    /// What is written between its two operands, such as `+`.
    fn sign(&self) -> Option<&'static str> {
        None
    }

    fn picture(&self) -> Picture {
        Picture::Plain
    }

    /// How its window slides, if it has one.
    fn sliding(&self) -> Option<Sliding> {
        None
    }

    /// Where that window lies at one stop, which is a cell of the result or, transposed, of the input.
    fn footprint(&self, _at: &Tensors, _stop: &[usize]) -> Vec<Footprint> {
        vec![]
    }

    /// A line to follow the working of a result cell.
    fn remark(&self, _at: &Tensors, _result: &[usize]) -> Option<String> {
        None
    }
}

pub fn no_origins(shape: &[usize]) -> Result<Tensor> {
    Tensor::full(&Signature::new(DType::Uint32, shape), NO_ORIGIN.into())
}
