//! Subsample, SubsampleInplace and SubsampleGrad.

use crate::error::Result;
use crate::kernels::AxisRule;
use crate::lowering::{Graph, Lower, Site, View};
use crate::ops::SubsampleOp;
use crate::tensor::Signature;

impl Lower for SubsampleOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        Ok(take(graph, site.name, site.incoming, &self.indexed.rules, self.indexed.in_place))
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        Ok(spread_out(graph, site.name, site.incoming, self.indexed.rules.clone()))
    }
}

/// The strided view, or a copy of it.
pub fn take(
    graph: &mut Graph,
    name: &str,
    input: View,
    strides: &[AxisRule],
    in_place: bool,
) -> View {
    let view = graph.index_step("Subsample", input, strides);
    if view != input {
        graph.note("A strided view: the surviving cells keep their storage and their tiles.");
    }
    if in_place { view } else { graph.clone_and_copy(name, view) }
}

/// Fresh zeros, with `gradient` copied into the strided positions.
pub fn spread_out(graph: &mut Graph, name: &str, gradient: View, strides: Vec<AxisRule>) -> View {
    let shape: Vec<usize> = strides.iter().map(|rule| rule.input_len).collect();
    let full = Signature::new(graph.signature(gradient).dtype, shape);
    let storage = graph.allocate(name, full.clone(), graph.linear(&full));
    let zeros = graph.fill("Zero a new tensor", storage, 0);
    graph.note("It is mapped linearly from tile 0, whatever the forward layout was.");
    graph.copy_into("Copy into the strided view", gradient, zeros, strides)
}
