//! A short loop that trains by hand is one scene, and not many iterations. Its turns stand in for them.

use std::ops::Range;

use itertools::Itertools;

use crate::scene::Run;
use crate::script::{Occasion, OccasionKind, Script};
use crate::tensor::Tensor;

/// A loop with fewer turns is more likely to go through layers than through epochs.
const FEWEST_TURNS: usize = 8;

/// The turn of a loop, outside any other, in which a step was made.
pub fn outermost_turn(script: &Script, step: usize) -> Option<(usize, &Occasion)> {
    let around = std::iter::successors(script.steps.get(step)?.occasion, |&own| {
        script.occasions[own].parent
    });
    let around = around.map(|own| (own, &script.occasions[own]));
    around.filter(|(_, own)| own.kind == OccasionKind::Turn).last()
}

pub struct Unrolled<'a> {
    run: &'a Run,
    script: &'a Script,
    /// The steps of each turn.
    pub turns: Vec<Range<usize>>,
}

impl<'a> Unrolled<'a> {
    /// The loop with the most steps.
    pub fn of(run: &'a Run) -> Option<Self> {
        let script = run.scene().script.as_deref().filter(|script| !script.has_backward)?;
        let turn_of = |&k: &usize| outermost_turn(script, k).map(|(turn, own)| (own.at, turn));
        let mut turns: Vec<(usize, Range<usize>)> = vec![];
        // The loss is the last step, even if an earlier turn worked it out.
        let last = script.steps.len().checked_sub(2)? + 1;
        let is_moved = script.steps[last].position < script.steps[last - 1].position
            && turn_of(&last) != turn_of(&(last - 1));
        for (turn, mut steps) in &(0..last + usize::from(!is_moved)).chunk_by(turn_of) {
            let first = steps.next()?;
            turns.extend(turn.map(|(at, _)| (at, first..first + 1 + steps.count())));
        }
        let size = |turns: &[Range<usize>]| turns.iter().map(Range::len).sum::<usize>();
        let loops = turns.into_iter().into_group_map().into_iter();
        let (_, turns) = loops.max_by_key(|(at, turns)| (size(turns), *at))?;
        (turns.len() >= FEWEST_TURNS).then_some(Self { run, script, turns })
    }

    pub fn last_turn(&self) -> Range<usize> {
        self.turns[self.turns.len() - 1].clone()
    }

    /// The floats that the last turn takes over from the one before.
    pub fn weights(&self) -> Vec<usize> {
        let (graph, before) = (self.run.topology(), &self.turns[self.turns.len() - 2]);
        let is_carried = |&id: &usize| {
            graph.producer(id).is_some_and(|k| before.contains(&k))
                && self.run.values()[id].dtype().is_float()
        };
        let read = self.last_turn().flat_map(|k| graph.inputs[k].iter().copied());
        read.filter(is_carried).unique().collect()
    }

    /// A weight's value in each turn: what that turn read at the place where the last turn reads
    /// the weight to update it.
    pub fn history(&self, weight: usize) -> Vec<(usize, Tensor)> {
        let (graph, steps, last) = (self.run.topology(), &self.script.steps, self.last_turn());
        let Some((k, slot)) = graph.uses(weight).filter(|(k, _)| last.contains(k)).last() else {
            return vec![];
        };
        let is_alike =
            |&own: &usize| steps[own].span == steps[k].span && steps[own].step == steps[k].step;
        let read = |(number, turn): (usize, &Range<usize>)| {
            let id = *graph.inputs[turn.clone().find(is_alike)?].get(slot)?;
            Some((number, self.run.values()[id].clone()))
        };
        self.turns.iter().enumerate().filter_map(read).collect()
    }
}
