//! A scatter's result lies like its input, and each write travels to the tile of its cell.

use super::{Combining, ScatterOp};
use crate::error::Result;
use crate::kernels::NOWHERE;
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::ops::operator::{computed, differentiated};
use crate::tensor::memory;

impl ScatterOp {
    /// From a cell of the input to the same cell of the result, or back, unless it is overwritten.
    fn kept(&self, site: &Site) -> Flow {
        if self.combine != Combining::Set {
            return Flow::Operand;
        }
        let op = self.clone();
        Flow::linked(vec![site.inputs[1]], self.output.size(), true, move |offsets| {
            let links = op.links(&offsets[0])?;
            let own = |cell: usize| if links[cell] == NOWHERE { cell as u32 } else { NOWHERE };
            memory::collected((0..op.output.size()).map(own))
        })
    }

    fn between_writes_and_cells(&self, site: &Site, is_forward: bool) -> Flow {
        let op = self.clone();
        Flow::linked(vec![site.inputs[1]], self.output.size(), !is_forward, move |offsets| {
            op.targets(&offsets[0])
        })
    }
}

impl Lower for ScatterOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = site.allocate(graph, &self.output, Some(site.x()));
        let mut transfers = vec![Transfer { from: site.x(), to, flow: self.kept(site) }];
        for input in site.tensors().skip(1) {
            let from = graph.broadcast(input, &self.writes.sizes);
            transfers.push(Transfer { from, to, flow: self.between_writes_and_cells(site, true) });
        }
        let y = computed(self, graph, site, "Write each value to its cell", to, transfers);
        graph.note(site.whereabouts(Some(site.x())));
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let storage = graph.allocate_like(site.name, site.x());
        let (title, to, flow) = match site.slot {
            0 => ("Pass on the gradient of what was kept", storage, self.kept(site)),
            _ => (
                "Fetch the gradient of each value's cell",
                graph.broadcast(storage, &self.writes.sizes),
                self.between_writes_and_cells(site, false),
            ),
        };
        let sent = vec![Transfer { from: site.incoming, to, flow }];
        Ok(differentiated(self, graph, site, title, storage, sent))
    }
}
