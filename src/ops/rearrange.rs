//! What a transpose and a broadcast have in common: each result cell is one input cell, found by
//! its labels, and the result is a view.

use itertools::Itertools;

use super::labels::Labels;
use super::operator::differentiated;
use super::{
    Broadcast, Explain, Labelling, OnShards, Operand, Operator, Paths, Picture, Slope, Step,
    Tensors, ValueRange,
};
use crate::error::Result;
use crate::kernels::rearrange;
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::tensor::{Signature, Tensor};
use crate::writing::Working;

#[derive(Clone, Debug)]
pub struct RearrangeOp {
    pub labels: Labels,
    /// The input axis that each result axis is, or none for a broadcast.
    pub permutation: Option<Vec<usize>>,
    pub output: Signature,
}

impl Operator for RearrangeOp {
    fn is_view(&self) -> bool {
        true
    }

    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, _: &[Operand]) -> Labelling {
        let broadcast = OnShards::Shaped(|shape| Step::Broadcast(Broadcast::new(shape)));
        Labelling::of(&self.labels).on_shards(if self.permutation.is_some() {
            OnShards::Same
        } else {
            broadcast
        })
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let Labels { sizes, inputs: from, result } = &self.labels;
        rearrange(&inputs[0], &from[0], result, sizes)
    }

    fn backward(&self, _: usize, _: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        self.labels.back_to(0, dy, self.output.dtype)
    }
}

impl Lower for RearrangeOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let (title, view, note) = match &self.permutation {
            Some(axes) => (
                "Dim-shuffle",
                graph.permute(site.x(), axes),
                "A view: only the strides change places.",
            ),
            None => (
                "Broadcast",
                graph.broadcast(site.x(), &self.output.shape),
                "A view: a stretched axis has a stride of 0.",
            ),
        };
        Ok(graph.noted_view(title, view, note))
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        if let Some(axes) = &self.permutation {
            let inverse = (0..axes.len()).sorted_by_key(|&axis| axes[axis]).collect_vec();
            let view = graph.permute(site.incoming, &inverse);
            return Ok(graph.noted_view("Dim-shuffle back", view, "A view of the gradient."));
        }
        let storage = graph.allocate_like(site.name, site.x());
        let to = graph.broadcast(storage, &self.output.shape);
        let partials = Transfer { from: site.incoming, to, flow: Flow::Partial };
        Ok(differentiated(
            self,
            graph,
            site,
            "Sum the gradient over the copies",
            storage,
            vec![partials],
        ))
    }
}

impl Explain for RearrangeOp {
    fn paths(&self, _: &Tensors, slot: usize) -> Result<Paths> {
        Ok(self.labels.paths(slot))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        Working::formula(at.inputs[0].cell(&self.labels.source(0, result)))
    }

    fn slope<'a>(&self, _: &'a Tensors, _: usize, _: &[usize], _: &[usize]) -> Slope<'a> {
        Slope::one()
    }

    fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize> {
        self.labels.source_axis(slot, result_axis)
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        self.forward(of_inputs)
    }

    fn range(&self) -> ValueRange {
        ValueRange::Inherited
    }

    fn picture(&self) -> Picture {
        if self.permutation.is_some() { Picture::Plain } else { Picture::Broadcast }
    }
}
