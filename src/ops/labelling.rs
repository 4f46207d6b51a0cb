//! All that an operator says about running on a mesh: how its axes correspond, as an einsum's do,
//! and what its gradients read. One rule, in [`crate::mesh`], does the rest.

use std::ops::RangeBounds;

use itertools::Itertools;

use super::labels::Labels;
use super::{Operand, Step};
use crate::kernels::Axes;

/// A label is kept if the result has it, and summed if not. An axis without one must be whole on a device.
#[derive(Clone, Debug)]
pub struct Labelling {
    pub inputs: Vec<Axes>,
    pub result: Axes,
    /// For each input, what its gradient reads beside the gradient that arrives.
    pub reads: Vec<Vec<Read>>,
    pub is_elementwise: bool,
    /// Whether what is summed is then divided by its count.
    pub is_mean: bool,
    /// An input that is added to the sum, so that only one of its parts may have it.
    pub addend: Option<usize>,
    pub on_shards: OnShards,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Read {
    Input(usize),
    Result,
}

/// What a device runs on its shards.
#[derive(Clone, Copy, Debug)]
pub enum OnShards {
    /// The step as it is written.
    Same,
    /// A step whose options name the shape of the device's result.
    Shaped(fn(Vec<i64>) -> Step),
    /// A cell's place matters, so the shards lie in their places among zeros, and the whole step runs.
    InPlace,
}

impl Labelling {
    pub fn new(inputs: Vec<Axes>, result: Axes) -> Self {
        let reads = vec![vec![]; inputs.len()];
        Self {
            inputs,
            result,
            reads,
            is_elementwise: false,
            is_mean: false,
            addend: None,
            on_shards: OnShards::Same,
        }
    }

    /// A diagonal's cells lie in two axes at once, so its label cannot be split.
    pub fn of(labels: &Labels) -> Self {
        let repeated = labels.inputs.iter().flat_map(|axes| axes.iter().flatten().duplicates());
        Self::new(labels.inputs.clone(), labels.result.clone())
            .with_whole(&repeated.copied().collect_vec())
    }

    /// Each axis of each operand is that axis of the result, and none need be whole.
    pub fn alike(operands: &[Operand]) -> Self {
        let axes: Axes = (0..operands[0].shape().len()).map(Some).collect();
        Self::new(vec![axes.clone(); operands.len()], axes)
    }

    /// The same, but for the axes that it works along.
    pub fn along(operands: &[Operand], axes: impl RangeBounds<usize>) -> Self {
        let all = 0..operands[0].shape().len();
        Self::alike(operands).with_whole(&all.filter(|axis| axes.contains(axis)).collect_vec())
    }

    pub fn with_whole(mut self, labels: &[usize]) -> Self {
        for label in self.inputs.iter_mut().chain([&mut self.result]).flatten() {
            label.take_if(|own| labels.contains(own));
        }
        self
    }

    pub fn reading(self, reads: &[Read]) -> Self {
        self.reading_by(|_| reads.into())
    }

    pub fn reading_by(self, reads: impl Fn(usize) -> Vec<Read>) -> Self {
        Self { reads: (0..self.inputs.len()).map(reads).collect(), ..self }
    }

    pub fn elementwise(self) -> Self {
        Self { is_elementwise: true, ..self }
    }

    pub fn on_shards(self, on_shards: OnShards) -> Self {
        Self { on_shards, ..self }
    }

    pub fn axes(&self, read: Read) -> &Axes {
        match read {
            Read::Input(slot) => &self.inputs[slot],
            Read::Result => &self.result,
        }
    }
}

impl Read {
    /// All the inputs except one.
    pub fn others(count: usize, slot: usize) -> Vec<Self> {
        (0..count).filter(|&other| other != slot).map(Self::Input).collect()
    }
}
