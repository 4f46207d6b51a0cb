//! The statements of one run in order, each with the call that it ran in.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::error::Span;
use crate::script::graph::Id;

/// How many of the calls around a stop are considered, in choosing which run of each other
/// statement to show.
const MAX_LEVELS: usize = 16;
/// The most tensors that are noted for one statement.
const MAX_RESULTS: usize = 8;

/// A moment at which a statement is about to run.
pub struct Pause {
    /// How many pauses came before it.
    pub pause: u64,
    pub span: Span,
    pub depth: usize,
    /// The first stop of its call, and the stop whose statement made that call.
    pub call: usize,
    pub parent: Option<usize>,
    /// The layer that it runs in.
    pub scope: Option<usize>,
    /// The tensors that its expressions gave. `results` has those that the statement gave as a
    /// whole.
    pub expressions: Vec<(Span, Id)>,
    pub results: Vec<(Span, Id)>,
}

#[derive(Default)]
pub struct Stops(pub Vec<Pause>);

impl Stops {
    /// A stop, and then the stops of the calls around it, from the inside out.
    fn outward(&self, stop: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(stop, |&own| self.0[own].parent)
    }

    fn under_way(&self) -> impl Iterator<Item = usize> {
        self.outward(self.0.len().checked_sub(1))
    }

    pub fn push(&mut self, pause: u64, (span, depth): (Span, usize), is_entering: bool) {
        let before = self.under_way().find(|&own| self.0[own].depth <= depth);
        let (call, parent) = match before.map(|own| &self.0[own]) {
            Some(sibling) if sibling.depth == depth => {
                (if is_entering { self.0.len() } else { sibling.call }, sibling.parent)
            }
            _ => (self.0.len(), before),
        };
        let (expressions, results) = (vec![], vec![]);
        self.0.push(Pause { pause, span, depth, call, parent, scope: None, expressions, results });
    }

    /// The statements under way that contain this part of the code. There are several only in
    /// recursion.
    fn holding(&self, part: Span) -> impl Iterator<Item = usize> {
        self.under_way().filter(move |&own| {
            let span = self.0[own].span;
            span.from <= part.from && part.to <= span.to
        })
    }

    pub fn note_expression(&mut self, span: Span, node: Id) {
        let is_new = |&own: &usize| self.0[own].expressions.iter().all(|seen| seen.0 != span);
        let found = self.holding(span).find(is_new);
        if let Some(own) = found {
            self.0[own].expressions.push((span, node));
        }
    }

    /// Notes a statement's result. Call it after the statement's expressions have been noted.
    pub fn note_result(&mut self, span: Span, node: Id) {
        let has_it = |&own: &usize| self.0[own].expressions.iter().any(|seen| seen.1 == node);
        let found = self.holding(span).find(has_it).or(self.holding(span).next());
        let Some(results) = found.map(|own| &mut self.0[own].results) else { return };
        // The statement's own results replace those of a comprehension in it.
        results.retain(|seen| seen.0 == span);
        if results.len() < MAX_RESULTS {
            results.push((span, node));
        }
    }

    /// The stops of the same call and the same turn of any loop, with those of the calls that they make.
    fn turn(&self, stop: usize) -> Range<usize> {
        let (all, own) = (&self.0, &self.0[stop]);
        let is_level = |&other: &usize| all[other].depth <= own.depth;
        let follows =
            |a: usize, b: usize| all[a].call == all[b].call && all[a].span.from < all[b].span.from;
        let earlier = (0..=stop).rev().filter(is_level).tuple_windows();
        let start = earlier.take_while(|&(b, a)| follows(a, b)).last().map_or(stop, |(_, a)| a);
        let mut later = (stop..all.len()).filter(is_level).tuple_windows();
        start..later.find(|&(a, b)| !follows(a, b)).map_or(all.len(), |(_, b)| b)
    }

    /// For each statement, the stop of it that belongs with this stop. All the stops of a function
    /// come from one call, so a branch that this call did not take has none.
    pub fn around(&self, stop: usize) -> Vec<usize> {
        let all = &self.0;
        let levels = self.outward((stop < all.len()).then_some(stop)).take(MAX_LEVELS);
        let near = levels.flat_map(|level| {
            let turn = self.turn(level);
            (level..turn.end).chain((turn.start..level).rev())
        });
        let stop = stop.min(all.len());
        // A function is identified by its first statement.
        let mut calls = FxHashMap::default();
        near.chain((0..stop).rev())
            .chain(stop..all.len())
            .filter(|&own| {
                let call = all[own].call;
                *calls.entry(all[call].span).or_insert(call) == call
            })
            .unique_by(|&own| all[own].span)
            .collect()
    }
}
