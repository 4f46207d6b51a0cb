//! How an IPU runs an operator: views, copies and compute steps over mapped variables. Each
//! operator builds its own from these, and layouts, lists of steps and byte counts all come from
//! executing what it built.

mod action;
pub mod arithmetic;
mod blocks;
mod evaluator;
mod exchange;
mod graph;
mod matching;
mod rows;
mod shipment;
mod transfer;

pub use self::{
    action::{Action, ActionKind},
    blocks::{Block, only},
    evaluator::{Aspect, Evaluator},
    exchange::{Focus, Tally, Traffic},
    graph::{Graph, Mapping, View},
    rows::Rows,
    shipment::Shipment,
    transfer::{Flow, Transfer},
};
use crate::error::Result;
use crate::tensor::Signature;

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
    /// Going forward, where the scene places the result.
    pub placed: Option<&'a Mapping>,
}

impl Site<'_> {
    /// Storage for the result: where it is placed, or else like `model`, or else mapped linearly.
    pub fn allocate(&self, graph: &mut Graph, of: &Signature, model: Option<View>) -> View {
        let mapping = self.placed.cloned().or(model.map(Mapping::Like));
        graph.allocate(self.name, of.clone(), mapping.unwrap_or(graph.linear(of)))
    }

    /// A sentence on where [`Self::allocate`] puts the result.
    pub fn whereabouts(&self, model: Option<View>) -> &'static str {
        match (self.placed, model) {
            (Some(_), _) => "The result lies where the scene places it.",
            (None, Some(_)) => "The result lies like its first input of the same shape.",
            (None, None) => "The result is mapped linearly from tile 0.",
        }
    }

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
