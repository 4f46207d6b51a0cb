//! A backward pass that the code asks for, which closes an iteration.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::arrays::ArrayId;
use super::autograd::{BackwardPass, EntryId};
use super::graph::Id;
use super::primitives::{array_of, like, numbers, runtime};
use super::runtime::{Backward, Runtime};
use super::training::{self, Reached};
use crate::python::{Machine, Outcome, Value, fail};
use crate::tensor::Tensor;

pub fn backward(
    m: &mut Machine,
    [y, dy, sources, keeps_graph, is_tracked, within]: [Value; 6],
) -> Outcome {
    let (own, dy) = (array_of(m, y)?, dy.given().map(|dy| array_of(m, dy)).transpose()?);
    let arrays = |sources| {
        m.items(sources)?.into_iter().map(|source| array_of(m, source)).collect::<Outcome<Vec<_>>>()
    };
    let sources = sources.given().map(arrays).transpose()?;
    let bounds =
        |within| numbers(m, within).map(|bounds| bounds.map(|bound| bound.to_f64() as usize));
    let [since, until] = within.given().map_or(Ok([0, usize::MAX]), bounds)?;
    let (keeps_graph, is_tracked) = (m.truth(keeps_graph)?, m.truth(is_tracked)?);
    // Listing the variables in every iteration would be slow, so in training it is done only for
    // the iterations that are looked at.
    let variables = if m.host::<Runtime>()?.clock.is_training { vec![] } else { variables(m) };
    m.spend(2000 + 100 * variables.len() as u64)?;
    let runtime = runtime(m)?;
    let (content, of, library) =
        (runtime.operand(own)?, runtime.signature(own).clone(), runtime[own].library);
    if !of.dtype.is_float() {
        fail!(RuntimeError, "a tensor of {} has no gradient", of.dtype);
    }
    if let Some(given) = dy.map(|dy| runtime.signature(dy)).filter(|given| given.shape != of.shape)
    {
        fail!(RuntimeError, "the gradient is {given}, but its tensor is {of}");
    }
    let has_values = runtime.graph.conditions.has_values;
    let converted = |dy| runtime.cells(dy).and_then(|dy| crate::kernels::convert(&dy, of.dtype));
    let dy = dy.filter(|_| has_values).map(converted).transpose()?;
    let end = runtime.graph.end();
    runtime.record.backward =
        Some(Backward { y: content.node, library, dy: dy.clone(), variables, unshown: vec![] });

    let histories = |sources: &Vec<ArrayId>| {
        sources.iter().map(|&source| runtime[source].content.history).collect::<Vec<_>>()
    };
    let listed = sources.as_ref().map(histories);
    let wanted = listed.as_ref().map(|listed| listed.iter().flatten().copied().collect());
    let pass = BackwardPass { sources: wanted, within: since..until, keeps_graph };
    let entries = content.history.map_or(Ok(BTreeMap::new()), |y| pass.needed(m, y))?;
    let found: BTreeMap<_, _> = match content.history {
        Some(history) if has_values => {
            let dy = dy.map_or_else(|| Tensor::full(&of, of.dtype.encode_float(1.0)), Ok)?;
            let found = pass.run(m, y, (history, &entries), dy)?;
            found.into_iter().map(|(id, cells)| (id, Some(cells))).collect()
        }
        _ => {
            let runtime = m.host::<Runtime>()?;
            let reached = entries.keys().filter(|&&id| pass.is_source(runtime, id));
            reached.map(|&id| (id, None)).collect()
        }
    };
    let (mut results, mut gradients) = (vec![], FxHashMap::default());
    for (i, id) in
        listed.unwrap_or_else(|| found.keys().copied().map(Some).collect()).into_iter().enumerate()
    {
        let Some((id, cells)) = id.and_then(|id| found.get_key_value(&id)) else {
            results.push(Value::None);
            continue;
        };
        let keeper = m.host::<Runtime>()?.tape[id.0].keeper.filter(|_| sources.is_none());
        let source = sources
            .as_ref()
            .map_or_else(|| array_of(m, keeper.unwrap_or(y)), |sources| Ok(sources[i]))?;
        let runtime = m.host::<Runtime>()?;
        let cells = cells.clone().ok_or_else(|| runtime.signature(source).clone());
        let gradient = runtime.gradient_array(library, cells, is_tracked)?;
        let (node, own) = (runtime[source].content.node, runtime[gradient].content.node);
        runtime.graph.lay_gradient(own, node, content.node);
        gradients.insert(*id, Reached { array: source, node, gradient: own, keeper });
        let gradient = like(m, y, gradient)?;
        results.push(keeper.map_or(gradient, |keeper| m.new_tuple(vec![keeper, gradient])));
    }
    let runtime = m.host::<Runtime>()?;
    let leaves = leaves_by_use(runtime, &entries).filter_map(|id| gradients.remove(&id)).collect();
    let taped = entries.iter().filter(|(_, is_needed)| **is_needed);
    let taped = taped.filter_map(|(&id, _)| runtime.go_through(id)).collect();
    training::close_pass(m, end, taped, leaves)?;
    Ok(m.new_list(results))
}

/// The tensors that the global variables hold, directly or within objects, each with its path.
pub fn variables(m: &mut Machine) -> Vec<(String, Id)> {
    let (paths, runtime) = (m.global_paths().foreign, Runtime::of(m));
    let node = |(path, array)| (path, runtime[ArrayId(array)].content.node);
    paths.into_iter().map(node).collect()
}

/// The leaves that the code asked for, in the order in which the steps first read them. That order
/// is the same in each iteration, even if the leaves are made anew.
fn leaves_by_use<'a>(
    runtime: &'a Runtime,
    entries: &'a BTreeMap<EntryId, bool>,
) -> impl Iterator<Item = EntryId> + 'a {
    let read = entries.keys().flat_map(|id| runtime.tape[id.0].inputs.iter().flatten().copied());
    read.filter(|id| runtime.tape[id.0].is_leaf() && runtime.tape[id.0].is_required).unique()
}
