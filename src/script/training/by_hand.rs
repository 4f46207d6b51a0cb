//! Finds the loss of a loop that works out its gradients by hand, and so never says what its loss is.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::ops::Step;
use crate::script::graph::{Argument, Id, RunGraph};
use crate::script::runtime::Runtime;

/// A weight before and after one update.
pub type Update = [Id; 2];

/// Such a loop only reports its loss. So the loss is a float of one cell that no step reads, and that
/// depends smoothly on the most weights as they were before the update.
pub fn loss_among(graph: &RunGraph, steps: Range<Id>, updates: &[Update]) -> Option<Id> {
    const UPDATED: u64 = 1 << 63;
    // For each tensor, a bit for each weight that it depends on.
    let mut behind: FxHashMap<_, _> =
        updates.iter().zip((0..63).cycle()).map(|(&[before, _], i)| (before, 1 << i)).collect();
    let mut unread = BTreeSet::new();
    for id in (steps.start.0..steps.end.0).map(Id) {
        let (node, is_updated) = (&graph[id], updates.iter().any(|&[_, after]| after == id));
        let sources = node.sources().inspect(|source| _ = unread.remove(source));
        let bits = sources.filter_map(|source| behind.get(&source)).fold(0, |all, own| all | own);
        if node.signature.dtype.is_float() && bits != 0 {
            behind.insert(id, if is_updated { UPDATED } else { bits });
            unread.extend((node.signature.size() == 1).then_some(id));
        }
    }
    let early = unread.into_iter().rev().filter(|id| behind[id] & UPDATED == 0);
    early.max_by_key(|id| behind[id].count_ones())
}

/// The `w` of a step `w - …` or `w + rate * …`. A residual layer's `x + f(x)` is neither.
pub fn descends_from(graph: &RunGraph, id: Id) -> Option<Id> {
    let computed = graph[id].computed()?;
    let &[Argument::Tensor(weight), Argument::Tensor(change)] = &computed.terms[..] else {
        return None;
    };
    let is_scaled = graph[change].computed().is_some_and(|own| {
        own.step == Step::Mul && own.terms.iter().any(|term| term.tensor().is_none())
    });
    let is_descent = computed.step == Step::Sub || (computed.step == Step::Add && is_scaled);
    (is_descent && graph[weight].signature == graph[id].signature).then_some(weight)
}

/// For a program that ends in an unrolled loop of descent: the last loss that the loop worked out,
/// and each weight as it was then and as it is at the end.
pub fn last_loss(runtime: &Runtime) -> Option<(Id, Vec<Update>)> {
    let Runtime { graph, record, occasions, clock, .. } = runtime;
    let loop_around =
        |id: Id| occasions.turns_around(graph[id].moment.occasion).last().map(|(span, _)| span);
    let &(_, last) = record.statements.last().filter(|_| clock.closed == 0)?;
    let final_loop = loop_around(last)?;
    let mut latest = BTreeSet::new();
    for id in graph.nodes.iter().map(|(id, _)| Id(id)) {
        if let Some(weight) = descends_from(graph, id)
            && graph[weight].moment.span == graph[id].moment.span
            && loop_around(id) == Some(final_loop)
        {
            latest.remove(&weight);
            latest.insert(id);
        }
    }
    let (mut after, mut end) = (Vec::from_iter(latest.iter().copied()), graph.end());
    loop {
        let before: Vec<_> =
            after.iter().map(|&id| descends_from(graph, id)).collect::<Option<_>>()?;
        let paired = |ends: &mut dyn Iterator<Item = &Id>| -> Vec<Update> {
            before.iter().zip(ends).map(|(&before, &end)| [before, end]).collect()
        };
        let steps = Id(before.iter().min()?.0 + 1)..end;
        if let Some(loss) = loss_among(graph, steps, &paired(&mut after.iter())) {
            return Some((loss, paired(&mut latest.iter())));
        }
        (end, after) = (*after.iter().min()?, before);
    }
}
