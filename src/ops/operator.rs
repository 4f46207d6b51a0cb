//! What every operator does once its inputs' types and shapes are known.

use std::{fmt::Debug, ops::Deref, sync::Arc};

use super::{
    DropoutOp, Indexed, Labelling, OneHotOp, Operand, PadOp, SliceOp, SoftmaxOp, SubsampleOp,
};
use crate::error::{Result, refuse};
use crate::lowering::{ActionKind, Graph, Lower, Site, Transfer, View};
use crate::tensor::{Signature, Tensor};

pub(crate) trait Operator: Lower + Shown + Debug + Send + Sync {
    fn output(&self) -> &Signature;

    /// How the axes of these operands and of its result correspond, which says how a mesh can split it.
    fn labelling(&self, operands: &[Operand]) -> Labelling;

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor>;

    /// This step's share of the gradient of input number `slot`, which a gradient flows to.
    fn backward(&self, slot: usize, inputs: &[Tensor], y: &Tensor, dy: &Tensor) -> Result<Tensor>;

    /// What a float input gets from this step.
    fn gradient_flow(&self, _slot: usize) -> GradientFlow {
        GradientFlow::Flows
    }

    /// Whether its result refers to its inputs' storage, and so has no place of its own.
    fn is_view(&self) -> bool {
        false
    }

    /// Whether the options hold numbers that have a gradient of their own.
    fn has_parameters(&self) -> bool {
        false
    }

    fn parameter_gradient(&self, _inputs: &[Tensor], _dy: &Tensor) -> Result<Tensor> {
        refuse!("this operator has no parameters")
    }

    /// The multiplications of the forward pass, where they can far outnumber the cells.
    fn multiplications(&self) -> f64 {
        0.0
    }

    /// The function of an elementwise operator.
    fn cell_function(&self) -> Option<CellFunction> {
        None
    }
}

/// From one cell of each operand to a cell of the result, in float64.
pub(crate) type CellFunction = fn(&[f64]) -> f64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GradientFlow {
    Flows,
    /// The result does not change as the input does, as with a condition.
    Zero,
    /// The input is read as indices, which have no gradient.
    Undefined,
}

/// Only the page's module carries explanations.
#[cfg(any(feature = "page", test))]
pub(crate) use super::Explain as Shown;
#[cfg(not(any(feature = "page", test)))]
pub(crate) trait Shown {}
#[cfg(not(any(feature = "page", test)))]
impl<T> Shown for T {}

/// Any operator. The first six keep their types, since frameworks set switches in them that
/// comparisons read back.
#[derive(Clone, Debug)]
pub(crate) enum Op {
    Pad(PadOp),
    Slice(SliceOp),
    Subsample(SubsampleOp),
    OneHot(OneHotOp),
    Dropout(DropoutOp),
    Softmax(SoftmaxOp),
    Array(Arc<dyn Operator>),
}

impl Op {
    pub fn array(op: impl Operator + 'static) -> Self {
        Self::Array(Arc::new(op))
    }

    /// The index rules of a pad, slice or subsample.
    pub fn indexed(&self) -> Option<&Indexed> {
        match self {
            Self::Pad(PadOp { indexed, .. })
            | Self::Slice(SliceOp { indexed })
            | Self::Subsample(SubsampleOp { indexed }) => Some(indexed),
            Self::OneHot(_) | Self::Dropout(_) | Self::Softmax(_) | Self::Array(_) => None,
        }
    }

    /// The operator as a dropout, if it is one that draws a mask.
    pub fn masking(&self) -> Option<&DropoutOp> {
        if let Self::Dropout(op) = self { op.drops().then_some(op) } else { None }
    }
}

impl Deref for Op {
    type Target = dyn Operator;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Pad(op) => op,
            Self::Slice(op) => op,
            Self::Subsample(op) => op,
            Self::OneHot(op) => op,
            Self::Dropout(op) => op,
            Self::Softmax(op) => op,
            Self::Array(op) => op.as_ref(),
        }
    }
}

/// Lowers an operator as one compute step, which fills `storage`.
pub fn computed(
    op: &(impl Operator + Clone + 'static),
    graph: &mut Graph,
    site: &Site,
    title: &str,
    storage: View,
    transfers: Vec<Transfer>,
) -> View {
    let (op, multiplications) = (op.clone(), op.multiplications());
    let written = graph.write(storage, site.inputs, move |inputs| op.forward(inputs));
    graph.record(ActionKind::Compute, title, written, transfers);
    graph.multiplying(multiplications);
    written
}

/// As [`computed`], for the gradient of one input.
pub fn differentiated(
    op: &(impl Operator + Clone + 'static),
    graph: &mut Graph,
    site: &Site,
    title: &str,
    storage: View,
    transfers: Vec<Transfer>,
) -> View {
    let multiplications = op.multiplications();
    let (op, slot, operands) =
        (op.clone(), site.slot, [&[site.y, site.incoming], site.inputs].concat());
    let written = graph.write(storage, &operands, move |values| {
        op.backward(slot, &values[2..], &values[0], &values[1])
    });
    let gradient = graph.record(ActionKind::Compute, title, written, transfers);
    graph.multiplying(multiplications);
    graph.note("A gradient lies like its tensor.");
    gradient
}
