//! Chooses the tensors of a run that make its scene.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::assembling::HeldTensor;
use super::graph::{Argument, Id, NodeOrigin, RunGraph};
use super::runtime::{Record, Runtime};
use crate::error::{Clash, ClashSide, Error, ErrorKind, Result, Span};
use crate::frameworks::{Dialect, Rules};
use crate::limits::{MAX_STEPS, MAX_TENSORS};
use crate::ops::{Reshape, Step};
use crate::tensor::{DType, Signature, Tensor};

/// The part of a run that a scene is of.
pub enum Extent {
    /// The whole run. The result is the given tensor, if there is one.
    Whole(Option<Id>),
    /// Everything from the first tensor on. The result is the second, if there is one.
    Since(Id, Option<Id>),
    /// The steps that led to the last backward pass: those from this tensor on, and those in the
    /// set.
    Pass(Id, BTreeSet<Id>),
}

/// The tensors of a clash that the failing statement computed. Inside a library's layer, no
/// variable or expression of the code holds them.
pub fn clashing(graph: &RunGraph, clash: &Clash) -> Vec<Id> {
    let ids = (0..graph.end().0).rev().take_while(|&id| graph.nodes.get(id).is_some()).map(Id);
    let recent = ids.take_while(|&id| graph[id].moment.statement == graph.now.statement);
    let found =
        |side: &ClashSide| recent.clone().find(|&id| graph[id].signature.shape == side.shape);
    clash.sides.iter().filter_map(found).filter(|&id| graph[id].computed().is_some()).collect()
}

/// Returns the scene's result and its library. Unless `extent` names it, the result is the start of
/// the last backward pass, or else one side of a clash of shapes, or else the last assignment.
pub fn result_of(
    runtime: &mut Runtime,
    held: &[HeldTensor],
    extent: &Extent,
) -> Result<(Id, Rules)> {
    if let &(Extent::Whole(Some(result)) | Extent::Since(_, Some(result))) = extent
        && let Some(computed) = runtime.graph[result].computed()
    {
        return Ok((result, computed.dialect.rules));
    }
    if let Some(backward) = &runtime.record.backward {
        return Ok((backward.y, backward.library));
    }
    if let Some(&first) = runtime.record.clashing.first()
        && let Some(computed) = runtime.graph[first].computed()
    {
        return Ok((first, computed.dialect.rules));
    }
    match (runtime.record.last, held.last()) {
        (Some((array, _)), _) => Ok((runtime.operand(array)?.node, runtime[array].library)),
        (None, _) if !runtime.graph.given.is_empty() => Ok((Id(0), runtime.library)),
        (None, Some(any)) => Ok((any.node, any.library)),
        (None, None) => {
            runtime.graph.now.span = Span::default();
            let nothing = runtime.graph.add_input(
                NodeOrigin::Helper,
                "nothing",
                Signature::new(DType::Float32, [0]),
                |of| Tensor::full(of, 0),
            )?;
            Ok((nothing, runtime.library))
        }
    }
}

/// `roots`, and all that they are computed from.
pub fn with_sources(
    graph: &RunGraph,
    roots: impl Iterator<Item = Id>,
    goes_through: impl Fn(Id) -> bool,
) -> BTreeSet<Id> {
    let (mut found, mut open) = (BTreeSet::new(), roots.collect_vec());
    while let Some(id) = open.pop() {
        if found.insert(id) && goes_through(id) {
            open.extend(graph[id].sources());
        }
    }
    found
}

/// What the statements and the layers' expressions gave, from `start` on.
fn seen<'a>(graph: &'a RunGraph, record: &'a Record, start: Id) -> impl Iterator<Item = Id> + 'a {
    let of_layers = record.expressions.iter().filter(|&&(_, id)| graph[id].moment.scope.is_some());
    let all = record.statements.iter().chain(of_layers).map(|&(_, id)| id);
    all.chain(record.clashing.iter().copied()).filter(move |&id| id >= start)
}

/// Whether one scene can hold all the steps since the last iteration closed.
pub fn fits_whole(Runtime { graph, record, clock, .. }: &Runtime) -> bool {
    let all = with_sources(graph, seen(graph, record, clock.start), |id| id >= clock.start);
    all.range(clock.start..).filter(|&&id| graph[id].computed().is_some()).count() <= MAX_STEPS
}

/// Chooses the scene's tensors. They are all that the code worked out in `extent`, if those fit in
/// a scene. Otherwise, and always for a backward pass in training, only the steps that lead to the
/// result are kept, and the other variables become inputs.
pub fn chosen(
    graph: &mut RunGraph,
    record: &Record,
    result: Id,
    held: &[HeldTensor],
    extent: &Extent,
) -> Result<BTreeSet<Id>> {
    let (start, taped) = match extent {
        Extent::Whole(_) => (Id(0), None),
        Extent::Since(start, _) => (*start, None),
        Extent::Pass(start, taped) => (*start, Some(taped)),
    };
    let given = (0..graph.given.len()).map(Id);
    let with_steps = |roots: Vec<Id>, is_step: &dyn Fn(Id) -> bool| {
        let is_step = |id| graph[id].computed().is_some() && is_step(id);
        let kept = with_sources(graph, roots.into_iter().chain([result]), is_step);
        let steps: BTreeSet<_> = kept.iter().copied().filter(|&id| is_step(id)).collect();
        (kept, steps)
    };
    let everything = || {
        let lasting =
            held.iter().map(|own| own.node).filter(|_| matches!(extent, Extent::Whole(_)));
        let roots = seen(graph, record, start).chain(lasting).chain(given.clone());
        Some(with_steps(roots.collect(), &|id| id >= start)).filter(|(all, steps)| {
            steps.len() < MAX_STEPS + usize::from(all.last() == Some(&result))
                && all.len() - steps.len() <= MAX_TENSORS
        })
    };
    let leads_there = |id| match taped {
        _ if graph[id].is_stop() => false,
        Some(taped) => (id >= start || taped.contains(&id)) && !record.leaves.contains(&id),
        None => id >= start,
    };
    let (mut kept, steps) = taped
        .is_none()
        .then(everything)
        .flatten()
        .unwrap_or_else(|| with_steps(vec![], &leads_there));
    if let Some(&past) = steps.iter().nth(MAX_STEPS) {
        let reason =
            format!("the result takes {} steps, past the limit of {MAX_STEPS}", steps.len());
        return Err(Error::new(reason).of_kind(ErrorKind::Limit).within(graph[past].moment.span));
    }
    let (variables, paths): (Vec<_>, Vec<_>) =
        held.iter().partition(|own| !own.path.contains(['.', '[']));
    kept.extend(variables.iter().map(|own| own.node).chain(given));
    let room = (MAX_TENSORS + steps.len()).saturating_sub(kept.len());
    kept.extend(paths.iter().map(|own| own.node).take(room));
    for &id in kept.difference(&steps) {
        if graph[id].computed().is_some() {
            graph.freeze(id, NodeOrigin::Made)?;
        }
    }
    Ok(kept)
}

/// A scene's result is that of its last step. If other steps read `result`, this adds a final step
/// that only repeats it, and returns that.
pub fn bring_to_the_end(
    graph: &mut RunGraph,
    kept: &mut BTreeSet<Id>,
    result: Id,
    dialect: Dialect,
) -> Result<Id> {
    let mut steps = kept.iter().filter_map(|&id| graph[id].computed());
    let is_last = match graph[result].computed() {
        Some(_) => {
            steps.all(|computed| computed.terms.iter().all(|term| term.tensor() != Some(result)))
        }
        None => steps.next().is_none(),
    };
    if is_last {
        return Ok(result);
    }
    graph.now = graph[result].moment;
    let sizes = graph[result].signature.shape.iter().map(|&size| size as i64);
    let same = graph.add_step(
        Step::Reshape(Reshape::new(sizes.collect_vec())),
        dialect,
        vec![Argument::Tensor(result)],
    )?;
    graph.nodes[same.0].label = "result".into();
    kept.insert(same);
    Ok(same)
}
