//! Slice and SliceGrad. Only steps of ±1 are native, so a larger one adds a subsample.

use itertools::Itertools;

use crate::error::Result;
use crate::kernels::{AxisRule, output_shape};
use crate::lowering::{Graph, Lower, Site, View};
use crate::ops::SliceOp;
use crate::ops::pad::lowering::{ascending, flip, into_layout_of};
use crate::ops::subsample::lowering as subsample;

/// A slice as three views, applied in this order.
struct Parts {
    window: Vec<AxisRule>,
    flips: Vec<usize>,
    strides: Vec<AxisRule>,
}

impl Parts {
    fn of(rules: &[AxisRule]) -> Self {
        let span = |rule: &AxisRule| {
            (rule.count * rule.step.unsigned_abs()).saturating_sub(rule.step.unsigned_abs() - 1)
        };
        let window = |rule: &AxisRule| {
            AxisRule::window(rule.input_len, ascending(*rule).first, 1, span(rule))
        };
        let stride = |rule: &AxisRule| AxisRule::window(span(rule), 0, rule.step.abs(), rule.count);
        Self {
            window: rules.iter().map(window).collect(),
            flips: rules.iter().positions(|rule| rule.step < 0).collect(),
            strides: rules.iter().map(stride).collect(),
        }
    }
}

impl Lower for SliceOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let Parts { window, flips, strides } = Parts::of(&self.indexed.rules);
        let view = graph.index_step("Slice", site.incoming, &window);
        let view = flip(graph, view, &flips);
        Ok(subsample::take(graph, site.name, view, &strides, self.indexed.in_place))
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let Parts { window, flips, strides } = Parts::of(&self.indexed.rules);
        let mut core = site.incoming;
        if output_shape(&strides) != output_shape(&window) {
            core = subsample::spread_out(graph, "window", core, strides);
        }
        let core = flip(graph, core, &flips);
        let gradient = into_layout_of(graph, site, core, window);
        graph.note(
            "A slice's gradient is a pad with zeros. Strategy 2, propitious layout: the forward \
             slice's input has exactly the pad's shape, so the result takes its tiles.",
        );
        Ok(gradient)
    }
}
