//! One immutable tensor of a run: how it was made, where in the code, and its cells.

use crate::error::Span;
use crate::frameworks::Dialect;
use crate::ops::{Op, Step};
use crate::script::sharding::Lying;
use crate::tensor::{Scalar, Signature, Tensor};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub usize);

/// An operand: a tensor of some kind, or a number.
#[derive(Clone, Copy, Debug)]
pub enum Argument<T = Id> {
    Tensor(T),
    Number(Scalar),
}

impl<T: Copy> Argument<T> {
    pub fn tensor(&self) -> Option<T> {
        if let Self::Tensor(tensor) = *self { Some(tensor) } else { None }
    }
}

#[derive(Clone)]
pub enum NodeOrigin {
    /// One of the scene's own tensors, by its position among them.
    Given(usize),
    Made,
    /// An input that only serves a call, such as the offsets of an assignment.
    Helper,
    Step(Box<Computed>),
}

#[derive(Clone)]
pub struct Computed {
    pub step: Step,
    pub dialect: Dialect,
    pub op: Op,
    pub terms: Vec<Argument>,
    /// The tensors that its gradient reaches through the user's own `backward`, which a scene
    /// cannot run.
    pub hidden: Vec<Id>,
    /// The optimiser's formula, if this is that formula's last step.
    pub formula: Option<crate::script::update::FormulaUse>,
}

#[derive(Clone)]
pub struct Node {
    pub origin: NodeOrigin,
    pub signature: Signature,
    pub cells: NodeCells,
    pub moment: RunPoint,
    /// What to call it if no variable holds it.
    pub label: String,
    /// The first variable that it was assigned to.
    pub variable: Option<String>,
    /// How many layers were running when that variable was assigned.
    pub depth: usize,
    /// What a library calls it, such as `scores`. This affects its title, and never its name.
    pub term: Option<String>,
    /// Whether it is an input only because the step that made it has been forgotten.
    pub was_step: bool,
    /// Whether it is an operand of any step.
    pub is_read: bool,
    /// Where it lies among JAX's devices. None unless JAX has committed it to some.
    pub lying: Option<Box<Lying>>,
}

#[derive(Clone)]
pub enum NodeCells {
    Known(Tensor),
    /// The cells are worked out when something needs them.
    Pending,
    /// Every cell has these bits. Most such tensors are overwritten before they are read, so they
    /// are not allocated yet.
    Filled(u64),
    /// The scene has shapes alone, and no cells.
    Unknown,
}

/// A point in the run of the user's code.
#[derive(Clone, Copy, Default)]
pub struct RunPoint {
    /// The expression that is being worked out.
    pub span: Span,
    /// How many statements have begun.
    pub statement: u64,
    pub scope: Option<usize>,
    pub occasion: Option<usize>,
}

impl Node {
    pub fn computed(&self) -> Option<&Computed> {
        if let NodeOrigin::Step(computed) = &self.origin { Some(computed) } else { None }
    }

    /// The tensors that its step reads, and those that its gradient goes to.
    pub fn sources(&self) -> impl Iterator<Item = Id> {
        let computed = self.computed().into_iter();
        computed.flat_map(|own| {
            own.terms.iter().filter_map(Argument::tensor).chain(own.hidden.iter().copied())
        })
    }

    /// Whether it is a `stop_gradient` that passes no gradient to anything.
    pub fn is_stop(&self) -> bool {
        self.computed().is_some_and(|own| {
            own.step == Step::StopGradient && own.terms.len() == 1 && own.hidden.is_empty()
        })
    }
}
