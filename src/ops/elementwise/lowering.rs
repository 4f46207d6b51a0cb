//! An elementwise result lies like its first input of the same shape.

use super::{Derivative, ElementwiseOp};
use crate::error::Result;
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::ops::operator::{computed, differentiated};

impl ElementwiseOp {
    /// Brings each input, stretched to the result's shape, to the tiles of `to`.
    fn fetches(&self, graph: &mut Graph, site: &Site, to: View) -> Vec<Transfer> {
        let fetch = |input| {
            let from = graph.broadcast(input, &self.output.shape);
            Transfer { from, to, flow: Flow::Operand }
        };
        site.tensors().map(fetch).collect()
    }
}

impl Lower for ElementwiseOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let model = site.tensors().find(|&input| graph.shape(input) == self.output.shape);
        for input in site.tensors() {
            let stretched = graph.broadcast(input, &self.output.shape);
            graph.viewed("Broadcast an input", input, stretched);
            if stretched != input {
                graph.note("A view: every copy refers to the same element.");
            }
        }
        let storage = site.allocate(graph, &self.output, model);
        let transfers = self.fetches(graph, site, storage);
        let y = computed(self, graph, site, self.function.about.title, storage, transfers);
        graph.note(site.whereabouts(model));
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let (storage, dy) = (graph.allocate_like(site.name, site.x()), site.incoming);
        let is_plain = matches!(self.function.derivatives[site.slot], Derivative::One);
        let mut transfers = if is_plain { vec![] } else { self.fetches(graph, site, dy) };
        let to = graph.broadcast(storage, &self.output.shape);
        transfers.push(Transfer { from: dy, to, flow: Flow::Partial });
        let title = match (is_plain, to == storage) {
            (true, true) => "Copy the gradient",
            (true, false) => "Sum the gradient over the broadcast axes",
            (false, true) => "Multiply by the derivative",
            (false, false) => "Multiply by the derivative, and sum over the broadcast axes",
        };
        Ok(differentiated(self, graph, site, title, storage, transfers))
    }
}
