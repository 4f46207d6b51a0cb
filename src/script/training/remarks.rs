//! Detects common mistakes in training.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::clock::{Closing, Iteration};
use crate::error::Result;
use crate::python::{Handle, Machine, Value};
use crate::script::arrays::ArrayId;
use crate::script::graph::{Id, RunGraph};
use crate::script::runtime::Runtime;

/// One slip is not enough: a GAN's critic gets gradients that are thrown away before they are used.
const SLIPS_WORTH_A_REMARK: u32 = 2;

#[derive(Default)]
pub struct Remarks {
    /// The first iteration with a NaN, and the first with an infinity, in the loss, a gradient or a
    /// turn's new weights.
    pub first_nan: Option<usize>,
    pub first_infinite: Option<usize>,
    /// For each weight's Python object: its latest tensor, and how often it has moved since its
    /// gradient was zeroed.
    slips: FxHashMap<Handle, (Id, u32)>,
    unzeroed: Option<Remark>,
    reached: FxHashSet<u32>,
    /// The leaves that had no gradient when they were last checked, and the iteration of that
    /// check.
    unreached: (Vec<(String, u32)>, usize),
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "TrainingRemark"))]
pub struct Remark {
    #[cfg_attr(target_family = "wasm", tsify(type = "TrainingRemarkKind"))]
    pub kind: RemarkKind,
    /// The iteration in which it was noticed.
    pub iteration: usize,
    /// The weights, by their paths.
    pub names: Vec<String>,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "TrainingRemarkKind"))]
#[serde(rename_all = "lowercase")]
pub enum RemarkKind {
    /// The weights have moved, but new gradients are still added to the old ones.
    Unzeroed,
    /// The weights require a gradient, and no backward pass has given them one.
    Unreached,
}

impl Remarks {
    pub fn all(&self) -> Vec<Remark> {
        let (leaves, iteration) = &self.unreached;
        let still = leaves.iter().filter(|(_, array)| !self.reached.contains(array));
        let names = still.map(|(name, _)| name.clone()).collect_vec();
        let unreached = Remark { kind: RemarkKind::Unreached, iteration: *iteration, names };
        self.unzeroed
            .iter()
            .cloned()
            .chain(Some(unreached).filter(|own| !own.names.is_empty()))
            .collect()
    }

    pub fn note(&mut self, m: &mut Machine, iteration: &Iteration) -> Result<()> {
        self.look_for_nan(Runtime::of(m), iteration)?;
        self.look_for_old_gradients(m, iteration)?;
        let arrays = iteration.weights.iter().filter_map(|own| own.key.array);
        self.reached.extend(arrays.map(|array| array.0));
        if iteration.number > 1 && iteration.number.is_power_of_two() {
            self.look_for_idle_leaves(m, iteration);
        }
        Ok(())
    }

    fn look_for_nan(&mut self, runtime: &mut Runtime, iteration: &Iteration) -> Result<()> {
        let Runtime { graph, record, .. } = runtime;
        let results = match iteration.closing {
            _ if self.first_nan.is_some() => return Ok(()),
            Closing::Pass { .. } => record.backward.iter().map(|backward| backward.y).collect_vec(),
            // In a loop that trains by hand, the weights need not depend on the loss.
            Closing::Turn { .. } => {
                let made = (iteration.start.0..graph.end().0).map(Id);
                made.filter(|&id| graph[id].signature.size() == 1 && graph[id].computed().is_some())
                    .collect()
            }
        };
        let of_weights = iteration.weights.iter().filter_map(|own| own.gradient.or(own.after));
        for id in results.into_iter().chain(of_weights) {
            if any_cell(graph, id, |cell| !cell.is_finite())? {
                let is_nan = any_cell(graph, id, f64::is_nan)?;
                let first = if is_nan { &mut self.first_nan } else { &mut self.first_infinite };
                first.get_or_insert(iteration.number);
            }
        }
        Ok(())
    }

    fn look_for_old_gradients(&mut self, m: &mut Machine, iteration: &Iteration) -> Result<()> {
        let mut slipping = vec![];
        for weight in iteration.weights.iter().filter(|_| self.unzeroed.is_none()) {
            let Some(keeper @ Value::Object(handle)) = weight.keeper else { continue };
            let old = m.own_attribute(keeper, "_grad").and_then(|old| m.foreign(old));
            let runtime = Runtime::of(m);
            let old = old.and_then(|array| runtime.latest(ArrayId(array)));
            if !old.map_or(Ok(false), |id| any_cell(&mut runtime.graph, id, |cell| cell != 0.0))? {
                self.slips.remove(&handle);
                continue;
            }
            let (node, slips) = self.slips.entry(handle).or_insert((weight.node, 1));
            *slips += u32::from(std::mem::replace(node, weight.node) != weight.node);
            slipping.extend(weight.key.array.filter(|_| *slips >= SLIPS_WORTH_A_REMARK));
        }
        if !slipping.is_empty() {
            let named = named_arrays(m).filter(|&(_, array)| slipping.contains(&ArrayId(array)));
            let names = named.map(|(name, _)| name).collect();
            self.unzeroed =
                Some(Remark { kind: RemarkKind::Unzeroed, iteration: iteration.number, names });
        }
        Ok(())
    }

    fn look_for_idle_leaves(&mut self, m: &mut Machine, iteration: &Iteration) {
        let (named, runtime) = (named_arrays(m), Runtime::of(m));
        self.reached.retain(|&array| runtime.arrays.get(array as usize).is_some());
        // Arrays that were made in this very iteration, as JAX's are, could not have got a gradient
        // yet.
        let is_idle = |&(_, array): &(String, u32)| {
            let content = runtime[ArrayId(array)].content;
            let entry = content.history.map(|entry| &runtime.tape[entry.0]);
            entry.is_some_and(|own| own.is_leaf() && own.is_required)
                && content.node < iteration.start
        };
        self.unreached = (named.filter(is_idle).collect(), iteration.number);
    }
}

/// The arrays in sight, each with one path. A layer's attribute is preferred, since a loop's
/// variable may hold the array too.
fn named_arrays(m: &Machine) -> impl Iterator<Item = (String, u32)> + use<> {
    let paths = m.paths_in_sight().foreign.into_iter();
    paths
        .sorted_by_key(|(path, _)| !path.contains('.') || path.ends_with(']'))
        .unique_by(|&(_, array)| array)
}

fn any_cell(graph: &mut RunGraph, id: Id, is_it: impl Fn(f64) -> bool) -> Result<bool> {
    let (tensor, mut is_found) = (graph.cells(id)?, false);
    tensor.cells()?.in_runs(0, 1, tensor.size(), &mut |run| {
        is_found |= run.iter().fold(false, |any, &cell| any | is_it(cell));
    });
    Ok(is_found)
}
