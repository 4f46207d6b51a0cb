//! How an IPU runs an operator: views, copies and compute steps over mapped variables. Each
//! operator builds its own from these, and layouts, lists of steps and byte counts all come from
//! executing what it built.

mod action;
pub mod arithmetic;
mod blocks;
mod evaluator;
mod graph;
mod rows;
mod transfer;

pub use self::{
    action::{Action, ActionKind},
    blocks::{Block, only},
    evaluator::{Aspect, Evaluator},
    graph::{Graph, Mapping, View},
    rows::Rows,
    transfer::{Flow, Transfer},
};
use crate::error::Result;

/// What a lowering is given.
pub struct Site<'a> {
    /// The name for the result's storage.
    pub name: &'a str,
    /// The tensor that flows in: the first input going forward, the upstream gradient going back.
    pub incoming: View,
    pub inputs: &'a [View],
    /// Which inputs are numbers. Those are part of the program, and never move between tiles.
    pub is_number: &'a [bool],
    /// Going back, the step's result and the input whose gradient is wanted.
    pub y: View,
    pub slot: usize,
}

impl Site<'_> {
    /// The first input going forward, and the one whose gradient is wanted going back.
    pub fn x(&self) -> View {
        self.inputs[self.slot]
    }

    pub fn tensors(&self) -> impl Iterator<Item = View> {
        let inputs = self.inputs.iter().zip(self.is_number);
        inputs.filter_map(|(&input, is_number)| (!is_number).then_some(input))
    }
}

pub trait Lower {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View>;
    /// The gradient of one input or, for an operator that has them, of its parameters.
    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View>;
}
