//! Each tile reduces its own cells, and sends the partial results on.

use super::{Kind, ReduceOp};
use crate::error::Result;
use crate::kernels::along::Extreme;
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::ops::operator::{computed, differentiated};

impl Lower for ReduceOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let storage = site.allocate(graph, &self.output, None);
        let to = self.labels.result_over_input(graph, storage);
        let partials = Transfer { from: site.x(), to, flow: Flow::Partial };
        let title = format!("Reduce: {}", self.kind.words().0);
        let y = computed(self, graph, site, &title, storage, vec![partials]);
        graph.note(format!(
            "Each tile reduces its own cells first, and sends one partial result for each cell. {}",
            site.whereabouts(None)
        ));
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = graph.allocate_like(site.name, site.x());
        let title = match self.kind {
            Kind::Sum => "Copy the gradient to every cell",
            Kind::Mean => "Share the gradient among the cells",
            Kind::Value(Extreme::Greatest) => "Share the gradient among the maxima",
            Kind::Value(Extreme::Least) => "Share the gradient among the minima",
            _ => "Multiply by the derivative",
        };
        let needs_result = !matches!(self.kind, Kind::Sum | Kind::Mean);
        let fetch = |view| Transfer {
            from: self.labels.result_over_input(graph, view),
            to,
            flow: Flow::Operand,
        };
        let read = [site.incoming].into_iter().chain(needs_result.then_some(site.y));
        let transfers = read.map(fetch).collect();
        Ok(differentiated(self, graph, site, title, to, transfers))
    }
}
