//! Each operator as an IPU runs it: views, copies and compute steps over mapped variables.
//! Layouts, lists of steps and byte counts all come from executing what is built here.

mod action;
mod arithmetic;
mod dropout;
mod evaluator;
mod graph;
mod one_hot;
mod pad;
mod rows;
mod slice;
mod softmax;
mod subsample;

use std::ops::Range;

pub use self::{
    action::{Action, ActionKind},
    evaluator::{Aspect, Evaluator},
    graph::{Graph, Mapping, View},
};
use crate::error::Result;
use crate::ops::Op;
use crate::tensor::Signature;
use crate::tiles::Target;

/// The name of the tensor after `level` of a chain's `steps`.
pub fn level_name(level: usize, steps: usize) -> String {
    match level {
        0 => "x".into(),
        _ if level == steps => "y".into(),
        _ => format!("h{level}"),
    }
}

/// What a lowering is given.
struct Site<'a> {
    /// The name for the result's storage.
    name: &'a str,
    /// The tensor that flows in: the input going forward, the upstream gradient going back.
    incoming: View,
    /// The step's input and, going back, its output.
    x: View,
    y: View,
}

trait Lower {
    fn forward(&self, graph: &mut Graph, site: &Site) -> Result<View>;
    /// The gradient of the input or, for one-hot, of its two values.
    fn backward(&self, graph: &mut Graph, site: &Site) -> Result<View>;
}

fn lowering(op: &Op) -> &dyn Lower {
    match op {
        Op::Pad(op) => op,
        Op::Slice(op) => op,
        Op::Subsample(op) => op,
        Op::OneHot(op) => op,
        Op::Dropout(op) => op,
        Op::Softmax(op) => op,
    }
}

/// One step, lowered in one direction.
#[derive(Clone)]
pub struct Pass {
    pub incoming: View,
    pub result: View,
    /// Dropout's mask, broadcast to the result's shape.
    pub mask: Option<View>,
    pub actions: Range<usize>,
    pub variables: Range<usize>,
}

/// A chain, lowered as far as has been asked for.
pub struct Program {
    pub graph: Graph,
    pub input: View,
    /// In chain order.
    pub forward: Vec<Pass>,
    pub upstream: Option<View>,
    /// From the last step down.
    pub backward: Vec<Pass>,
}

impl Program {
    pub fn new(input: &Signature, ops: &[Op], target: Target) -> Result<Self> {
        let mut graph = Graph::new(target);
        let mapping = graph.rotating(input);
        let input = graph.allocate("x", input.clone(), mapping);
        let mut program = Self { graph, input, forward: vec![], upstream: None, backward: vec![] };
        for (step, op) in ops.iter().enumerate() {
            let (name, x) = (level_name(step + 1, ops.len()), program.value(step));
            let site = Site { name: &name, incoming: x, x, y: x };
            let pass = program.pass(x, |graph| lowering(op).forward(graph, &site))?;
            program.forward.push(pass);
        }
        Ok(program)
    }

    /// Adds the backward passes of the last steps, down to `ops[first]`.
    pub fn with_gradients(mut self, ops: &[Op], first: usize) -> Result<Self> {
        let name = format!("d{}", level_name(ops.len(), ops.len()));
        let mut incoming = self.graph.allocate_like(&name, self.value(ops.len()));
        self.upstream = Some(incoming);
        for (step, op) in ops.iter().enumerate().skip(first).rev() {
            let name = format!("d{}", level_name(step, ops.len()));
            let site = Site { name: &name, incoming, x: self.value(step), y: self.value(step + 1) };
            let pass = self.pass(incoming, |graph| lowering(op).backward(graph, &site))?;
            incoming = pass.result;
            self.backward.push(pass);
        }
        Ok(self)
    }

    fn pass(
        &mut self,
        incoming: View,
        lower: impl FnOnce(&mut Graph) -> Result<View>,
    ) -> Result<Pass> {
        let (action, variable) = (self.graph.actions.len(), self.graph.variables.len());
        let result = lower(&mut self.graph)?;
        let (actions, variables) =
            (action..self.graph.actions.len(), variable..self.graph.variables.len());
        Ok(Pass { incoming, result, mask: self.graph.mask.take(), actions, variables })
    }

    pub fn value(&self, level: usize) -> View {
        level.checked_sub(1).map_or(self.input, |step| self.forward[step].result)
    }

    pub fn backward_pass(&self, step: usize) -> Option<&Pass> {
        self.backward.get(self.forward.len().checked_sub(step + 1)?)
    }

    /// What the backward pass of step `level` gives, or past the last step the upstream gradient.
    pub fn gradient(&self, level: usize) -> Option<View> {
        match level == self.forward.len() {
            true => self.upstream,
            false => self.backward_pass(level).map(|pass| pass.result),
        }
    }
}
