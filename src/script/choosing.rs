//! Chooses the tensors of a run that make its scene.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::arrays::ArrayId;
use super::graph::{Graph, Id, Origin, Term};
use super::runtime::{Record, Runtime};
use crate::error::{Clash, ClashSide, Error, ErrorKind, Result, Span};
use crate::frameworks::{Dialect, Rules};
use crate::limits::{MAX_STEPS, MAX_TENSORS};
use crate::ops::{Reshape, Step};
use crate::tensor::{DType, Signature, Tensor};

/// The tensors of a clash that the failing statement computed. Inside a library's layer, no
/// variable or expression of the code holds them.
pub fn clashing(graph: &Graph, clash: &Clash) -> Vec<Id> {
    let ids = (0..graph.nodes.len()).rev().map(Id);
    let recent = ids.take_while(|&id| graph[id].moment.statement == graph.now.statement);
    let found =
        |side: &ClashSide| recent.clone().find(|&id| graph[id].signature.shape == side.shape);
    clash.sides.iter().filter_map(found).filter(|&id| graph[id].computed().is_some()).collect()
}

/// Where the code's last backward pass began, or else where two shapes clashed, or else its last
/// assignment; and its library.
pub fn result_of(runtime: &mut Runtime, held: &[(String, u32)]) -> Result<(Id, Rules)> {
    if let Some(backward) = &runtime.record.backward {
        return Ok((backward.y, backward.library));
    }
    if let Some(&first) = runtime.record.clashing.first()
        && let Some(computed) = runtime.graph[first].computed()
    {
        return Ok((first, computed.dialect.rules));
    }
    let any = if runtime.graph.given.is_empty() {
        held.last().map(|&(_, array)| ArrayId(array))
    } else {
        Some(ArrayId(0))
    };
    match runtime.record.last.map(|(array, _)| array).or(any) {
        Some(array) => Ok((runtime.operand(array)?.node, runtime[array].library)),
        None => {
            runtime.graph.now.span = Span::default();
            let nothing = runtime.graph.add_input(
                Origin::Helper,
                "nothing",
                Signature::new(DType::Float32, [0]),
                |of| Tensor::full(of, 0),
            )?;
            Ok((nothing, runtime.library))
        }
    }
}

/// `roots`, and all that they are computed from.
fn with_sources(
    graph: &Graph,
    roots: impl Iterator<Item = Id>,
    goes_through: impl Fn(Id) -> bool,
) -> BTreeSet<Id> {
    let (mut found, mut open) = (BTreeSet::new(), roots.collect_vec());
    while let Some(id) = open.pop() {
        if found.insert(id)
            && goes_through(id)
            && let Some(computed) = graph[id].computed()
        {
            open.extend(
                computed
                    .terms
                    .iter()
                    .filter_map(Term::tensor)
                    .chain(computed.hidden.iter().copied()),
            );
        }
    }
    found
}

/// Everything that the code has worked out, if that is one pass and fits in a scene. If not, as after
/// a loop of training, only the steps that lead to the result, and the variables as inputs.
pub fn chosen(
    graph: &mut Graph,
    record: &mut Record,
    result: Id,
    held: &[(String, Id)],
) -> Result<BTreeSet<Id>> {
    let given = (0..graph.given.len()).map(Id);
    let start = record.backward.as_ref().and_then(|backward| backward.start);
    if start.is_none() {
        let of_layers =
            record.expressions.iter().filter(|&&(_, id)| graph[id].moment.scope.is_some());
        let seen = record.statements.iter().chain(of_layers).map(|&(_, id)| id);
        let seen = seen.chain(record.clashing.iter().copied());
        let lasting = held.iter().map(|&(_, id)| id).chain(given.clone());
        let all = with_sources(graph, seen.chain(lasting).chain([result]), |_| true);
        let count = all.iter().filter(|&&id| graph[id].computed().is_some()).count();
        if count < MAX_STEPS + usize::from(all.last() == Some(&result))
            && all.len() - count <= MAX_TENSORS
        {
            return Ok(all);
        }
    }
    let steps_since = |start: Option<Id>| {
        let is_earlier = |id| start.is_some_and(|start| id < start || record.leaves.contains(&id));
        let is_step =
            |id| graph[id].computed().is_some() && !graph[id].is_stop() && !is_earlier(id);
        let kept = with_sources(graph, [result].into_iter(), is_step);
        let steps: BTreeSet<_> = kept.iter().copied().filter(|&id| is_step(id)).collect();
        (kept, steps)
    };
    let (mut kept, mut steps) = steps_since(start);
    let mut turn = None;
    if let Some(&past) = steps.iter().nth(MAX_STEPS) {
        let turns = if record.backward.is_none() { last_turns(record, result) } else { vec![] };
        turn = turns
            .get(turns.partition_point(|&(start, _)| steps_since(Some(start)).1.len() > MAX_STEPS))
            .copied();
        let Some((start, _)) = turn else {
            let reason =
                format!("the result takes {} steps, past the limit of {MAX_STEPS}", steps.len());
            return Err(Error::new(reason)
                .of_kind(ErrorKind::Limit)
                .within(graph[past].moment.span));
        };
        (kept, steps) = steps_since(Some(start));
    }
    let remark = format!(
        "The whole run has more than {MAX_STEPS} steps, so the picture and its gradients start at the last turn of this loop"
    );
    record.warnings.extend(turn.map(|(_, span)| (span, remark)));
    let (variables, paths): (Vec<_>, Vec<_>) =
        held.iter().partition(|(path, _)| !path.contains(['.', '[']));
    kept.extend(variables.iter().map(|&&(_, id)| id).chain(given));
    let room = (MAX_TENSORS + steps.len()).saturating_sub(kept.len());
    kept.extend(paths.iter().map(|(_, id)| id).take(room));
    for &id in kept.difference(&steps) {
        if graph[id].computed().is_some() {
            graph.freeze(id, Origin::Made)?;
        }
    }
    Ok(kept)
}

/// For each statement that ran more than once, the first tensor of its last time before the result.
/// The earliest of them in a loop is where that loop's last turn began.
fn last_turns(record: &Record, result: Id) -> Vec<(Id, Span)> {
    let (mut starts, mut next) = (FxHashMap::<Span, Option<Id>>::default(), Id(0));
    for &(span, id) in record.statements.iter().take_while(|(_, id)| *id <= result) {
        starts.entry(span).and_modify(|start| *start = Some(next)).or_default();
        next = next.max(Id(id.0 + 1));
    }
    let turns = starts.into_iter().filter_map(|(span, start)| Some((start?, span)));
    turns.sorted_by_key(|&(start, span)| (start, span.from)).collect()
}

/// A scene's result is its last step's. If other steps must come after the code's, then a step that
/// changes nothing brings it to the end.
pub fn bring_to_the_end(
    graph: &mut Graph,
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
        vec![Term::Tensor(result)],
    )?;
    graph.nodes[same.0].label = "result".into();
    kept.insert(same);
    Ok(same)
}
