//! Pad, PadInplace and PadGrad.

use itertools::Itertools;

use crate::error::Result;
use crate::kernels::{AxisRule, Border, output_shape, scatter_add};
use crate::lowering::{ActionKind, Flow, Graph, Lower, Mapping, Site, Transfer, View};
use crate::ops::{PadMode, PadOp};
use crate::tensor::Signature;

impl Lower for PadOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let (rules, fill) = (&self.after_flips, self.indexed.fill);
        let mut input = flip(graph, site.incoming, &self.flips);
        if self.mode == PadMode::Constant && rules.iter().any(|rule| rule.core().is_empty()) {
            return Ok(all_border(graph, site.name, input, rules, fill));
        }
        if !self.indexed.in_place {
            input = graph.clone_and_copy(&format!("core of {}", site.name), input);
        }
        match self.mode {
            PadMode::Constant => beside_nearest_edge(graph, input, rules, fill),
            mode => Ok(aliased_borders(graph, input, rules, mode)),
        }
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let rules = &self.indexed.rules;
        let cores: Vec<_> =
            rules.iter().map(|rule| AxisRule::range(rule.len, rule.core())).collect();
        if self.mode != PadMode::Constant {
            return Ok(add_aliases(graph, site, rules.clone(), self.mode));
        }
        let core = graph.index_step("Slice out the core", site.incoming, &cores);
        let core = flip(graph, core, &self.flips);
        if self.crops {
            let window = rules.iter().map(|rule| ascending(rule.core_rule())).collect();
            let gradient = into_layout_of(graph, site, core, window);
            graph.note("Cropped cells get zero. The gradient takes the forward input's layout.");
            return Ok(gradient);
        }
        Ok(graph.clone_and_copy(site.name, core))
    }
}

/// The same indices, walked upwards.
pub fn ascending(window: AxisRule) -> AxisRule {
    let first = window.source(window.len.saturating_sub(1)).unwrap_or(0).min(window.first);
    AxisRule::window(window.input_len, first, window.step.abs(), window.count)
}

pub fn flip(graph: &mut Graph, view: View, axes: &[usize]) -> View {
    let rule = |(axis, len)| {
        if axes.contains(&axis) { AxisRule::reverse(len) } else { AxisRule::identity(len) }
    };
    let rules: Vec<_> = graph.shape(view).into_iter().enumerate().map(rule).collect();
    let noun = if axes.len() == 1 { "axis" } else { "axes" };
    graph.index_step(&format!("Reverse {noun} {}", axes.iter().join(", ")), view, &rules)
}

/// Edge and reflect borders allocate nothing. PopART has neither symmetric nor wrap, which are
/// modelled the same way.
fn aliased_borders(graph: &mut Graph, mut view: View, rules: &[AxisRule], mode: PadMode) -> View {
    for axis in cheap_order(rules).into_iter().filter(|&axis| !rules[axis].is_identity()) {
        let rule = rules[axis];
        let padded = graph.index_axis(view, axis, rule);
        if rule.repeats() {
            view = graph.viewed(&format!("Concat {mode} borders on axis {axis}"), view, padded);
            graph
                .note("Each border cell is an alias of its source: no storage, and the same tile.");
        } else {
            view = graph.viewed(&format!("Crop axis {axis}"), view, padded);
        }
    }
    view
}

/// Axes are padded in turn, but the model works out a table for each view on the way. Where one
/// would dwarf both the input and the result, the axes that shrink go first, with the same outcome.
fn cheap_order(rules: &[AxisRule]) -> Vec<usize> {
    const HARMLESS_CELLS: f64 = 65_536.0;
    let size_after = |done: usize| {
        let len = |(axis, rule): (usize, &AxisRule)| if axis < done { rule.len } else { rule.input_len } as f64;
        rules.iter().enumerate().map(len).product::<f64>()
    };
    let allowed = size_after(0).max(size_after(rules.len())).max(HARMLESS_CELLS);
    let axes = 0..rules.len();
    if axes.clone().all(|done| size_after(done) <= allowed) {
        return axes.collect();
    }
    let (shrinking, growing): (Vec<_>, Vec<_>) =
        axes.partition(|&axis| rules[axis].len < rules[axis].input_len);
    [shrinking, growing].concat()
}

/// Strategy 1: with no core to sit beside, the rotating mapper places the whole result.
fn all_border(graph: &mut Graph, name: &str, input: View, rules: &[AxisRule], fill: u64) -> View {
    let output = Signature::new(graph.signature(input).dtype, output_shape(rules));
    let mapping = graph.rotating(&output);
    let storage = graph.allocate(name, output, mapping);
    let filled = graph.fill("Fill a new tensor with the pad value", storage, fill);
    graph.note(
        "Strategy 1, empty input: no cell is left for the border to sit beside, \
         so the rotating mapper lays out the whole result.",
    );
    filled
}

/// Strategy 2: zeros in the layout of the forward input, with `core` copied into `window`.
pub fn into_layout_of(graph: &mut Graph, site: &Site, core: View, window: Vec<AxisRule>) -> View {
    let storage = graph.allocate_like(site.name, site.x());
    let zeros = graph.fill("Zero a clone of the forward input", storage, 0);
    graph.copy_into("Copy into the core", core, zeros, window)
}

/// Strategy 3: each border cell is a constant on the tile of the nearest core cell.
fn beside_nearest_edge(
    graph: &mut Graph,
    input: View,
    rules: &[AxisRule],
    fill: u64,
) -> Result<View> {
    let cores: Vec<_> = rules.iter().map(AxisRule::core_rule).collect();
    let core = graph.index_step("Crop", input, &cores);
    let mut padded = core;
    for (axis, rule) in rules.iter().enumerate().filter(|(_, rule)| rule.core().len() < rule.len) {
        let (before, len) = (padded, rule.core().len());
        padded = with_strips(graph, before, axis, rule, |graph, name, strip| {
            let edge = if strip.start == 0 { 0 } else { len - 1 };
            let nearest = graph.index_axis(before, axis, AxisRule::repeat(len, edge, strip.len()));
            graph.constant(name, graph.signature(nearest).clone(), Mapping::Like(nearest), fill)
        });
        graph.viewed(&format!("Concat constants on axis {axis}"), before, padded);
        graph.note(
            "Strategy 3, nearest edge: the input is neither empty nor a slice's gradient, \
             so each constant goes on the tile of the nearest core cell.",
        );
    }
    let has_aliases = padded != core && graph.first_references(core)?.is_some();
    Ok(if has_aliases { copy_strips(graph, core, padded, rules) } else { padded })
}

/// Replaces every border strip of `padded` by a copy on the same tiles. The core is untouched.
fn copy_strips(graph: &mut Graph, core: View, padded: View, rules: &[AxisRule]) -> View {
    let mut span: Vec<_> =
        rules.iter().map(|rule| AxisRule::range(rule.len, rule.core())).collect();
    let (mut rebuilt, mut transfers) = (core, vec![]);
    for (axis, rule) in rules.iter().enumerate() {
        rebuilt = with_strips(graph, rebuilt, axis, rule, |graph, name, strip| {
            span[axis] = AxisRule::range(rule.len, strip);
            let strip = graph.index(padded, &span);
            let clone = graph.allocate_like(&format!("copy of {name}"), strip);
            let (copied, transfer) = graph.assign(strip, clone);
            transfers.push(transfer);
            copied
        });
        span[axis] = AxisRule::identity(rule.len);
    }
    graph.record(ActionKind::Copy, "Copy the border strips", rebuilt, transfers);
    graph.note("The padded tensor contains aliases, so its border strips are replaced by copies on the same tiles.");
    rebuilt
}

/// `middle` between the strips that `make` gives for the output ranges on either side of the core.
fn with_strips(
    graph: &mut Graph,
    middle: View,
    axis: usize,
    rule: &AxisRule,
    mut make: impl FnMut(&mut Graph, &str, std::ops::Range<usize>) -> View,
) -> View {
    let sides = [("lower", 0..rule.core().start), ("upper", rule.core().end..rule.len)];
    let [lower, upper] = sides.map(|(side, strip)| {
        (!strip.is_empty()).then(|| make(graph, &format!("axis {axis} {side} border"), strip))
    });
    graph.concat([lower, Some(middle), upper].into_iter().flatten().collect(), axis)
}

/// The gradient of an aliasing pad, which PopART lacks: every alias adds into its source.
fn add_aliases(graph: &mut Graph, site: &Site, rules: Vec<AxisRule>, mode: PadMode) -> View {
    debug_assert!(rules.iter().all(|rule| rule.border != Border::Constant));
    let storage = graph.allocate_like(site.name, site.x());
    let transfer =
        Transfer { from: site.incoming, to: graph.index(storage, &rules), flow: Flow::Partial };
    let sums =
        graph.write(storage, &[site.incoming], move |values| scatter_add(&values[0], &rules));
    graph.record(ActionKind::Compute, "Add each cell into its source", sums, vec![transfer]);
    graph.note(format!(
        "PopART has no gradient for {mode} padding. This model gives it the forward input's layout."
    ));
    sums
}
