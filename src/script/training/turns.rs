//! A program with no backward pass that is too long to unroll has an iteration for each turn of a loop.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::by_hand::{descends_from, loss_among};
use super::clock::{Closing, Iteration, Weight, WeightKey, close};
use crate::error::{Result, Span};
use crate::limits::MAX_STEPS;
use crate::python::{Activity, Machine, Underway};
use crate::script::arrays::ArrayId;
use crate::script::choosing::with_sources;
use crate::script::graph::Id;
use crate::script::runtime::Runtime;

#[derive(Clone, Default)]
pub struct Turns {
    /// The loops whose turns are iterations.
    pub loops: Vec<Span>,
    /// The turn under way, and what the variables held as it began.
    open: Option<(Underway, Vec<(String, Id)>)>,
    /// The variables that have held weights. Each one's position is its key.
    carried: IndexSet<String>,
    /// Whether some turn has worked out a loss, or taken a step of descent.
    trains: bool,
}

/// The outermost loop whose turns each fit in a scene. Of several, it is the one with the most steps.
pub fn fitting_loop(runtime: &Runtime) -> Option<Span> {
    let Runtime { graph, occasions, clock, .. } = runtime;
    let mut steps = FxHashMap::<_, usize>::default();
    for node in (clock.start.0..graph.end().0).map(|id| &graph[Id(id)]) {
        for turn in
            occasions.turns_around(node.moment.occasion.filter(|_| node.computed().is_some()))
        {
            *steps.entry(turn).or_default() += 1;
        }
    }
    let by_loop = steps.into_iter().map(|((span, _), count)| (span, count)).into_group_map();
    let fitting = by_loop.into_iter().filter(|(span, turns)| {
        turns.len() > 1
            && turns.iter().all(|&count| count < MAX_STEPS)
            && !clock.turns.loops.contains(span)
    });
    // A loop's count includes the loops within it. Of two with equal counts, the outer begins
    // first.
    let size = |(span, turns): &(Span, Vec<usize>)| (turns.iter().sum::<usize>(), !span.from);
    fitting.max_by_key(size).filter(|own| size(own).0 > MAX_STEPS / 16).map(|(span, _)| span)
}

fn present_turn(m: &mut Machine) -> Option<Underway> {
    let (underway, loops) = (m.underway_next(), &Runtime::of(m).clock.turns.loops);
    let counts =
        |own: &Underway| matches!(own.activity, Activity::Turn(at, _) if loops.contains(&at));
    underway.into_iter().find(counts)
}

fn variables(m: &mut Machine) -> Vec<(String, Id)> {
    let (paths, runtime) = (m.paths_in_sight().foreign, Runtime::of(m));
    let node = |(path, array)| Some((path, runtime.latest(ArrayId(array))?));
    paths.into_iter().filter_map(node).collect()
}

/// At a pause or at the end, closes the turn that was under way if it has ended.
pub fn close_turn(m: &mut Machine) -> Result<()> {
    let present = present_turn(m);
    let open = &mut Runtime::of(m).clock.turns.open;
    let Some((_, before)) = open.take_if(|(turn, _)| Some(*turn) != present) else { return Ok(()) };
    let after: FxHashMap<_, _> = variables(m).into_iter().collect();
    let Runtime { graph, clock, .. } = Runtime::of(m);
    let (start, end) = (clock.start, graph.end());
    let operands: BTreeSet<_> = (start.0..end.0).flat_map(|id| graph[Id(id)].sources()).collect();
    let read = before.into_iter().filter(|(_, node)| operands.contains(node)).collect_vec();
    let mut weights = vec![];
    for (path, node) in &read {
        let Some(&new) = after.get(path).filter(|&&new| new >= start) else { continue };
        let (carried, of) = (&mut clock.turns.carried, &graph[*node].signature);
        let is_carried = || {
            carried.contains(path)
                || with_sources(graph, [new].into_iter(), |id| id >= start).contains(node)
        };
        let is_new = weights.iter().all(|own: &Weight| own.node != *node);
        if of.dtype.is_float() && *of == graph[new].signature && is_new && is_carried() {
            let key =
                WeightKey { array: None, place: 0, position: carried.insert_full(path.clone()).0 };
            weights.push(Weight {
                key,
                node: *node,
                gradient: None,
                after: Some(new),
                keeper: None,
            });
        }
    }
    let updates = weights.iter().filter_map(|own| Some([own.node, own.after?])).collect_vec();
    let loss = loss_among(graph, start..end, &updates);
    clock.turns.trains |= loss.is_some()
        || updates.iter().any(|&[before, after]| descends_from(graph, after) == Some(before));
    let closing = Closing::Turn { read, loss, lacks_loss: clock.turns.trains && loss.is_none() };
    let iteration = Iteration { number: clock.closed, start, weights, closing };
    close(m, iteration, end)
}

/// At a pause, notes a turn that has just begun.
pub fn open_turn(m: &mut Machine) {
    if Runtime::of(m).clock.turns.open.is_none()
        && let Some(turn) = present_turn(m)
    {
        let before = variables(m);
        let Runtime { graph, clock, record, .. } = Runtime::of(m);
        (clock.turns.open, clock.start, record.last) = (Some((turn, before)), graph.end(), None);
    }
}
