//! Decides when an iteration ends. The clock is part of the run's state, so it is copied with the
//! machine.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::journal::Journal;
use super::turns::Turns;
use crate::error::{Result, Span};
use crate::python::{Machine, Value};
use crate::script::arrays::ArrayId;
use crate::script::graph::Id;
use crate::script::runtime::Runtime;

#[derive(Clone, Default)]
pub struct Clock {
    /// How many iterations have closed.
    pub closed: usize,
    /// The first tensor made since the last iteration closed.
    pub start: Id,
    /// The first tensor made after the first iteration closed.
    pub first_end: Id,
    /// Whether one place in the code has run a backward pass twice, or the turns of a loop are the
    /// iterations.
    pub is_training: bool,
    /// Whether an optimiser may update weights without making steps. Closing an iteration clears
    /// this, and the pause that follows sets it again. So a replay that stops tidying still numbers
    /// its tensors as the run did up to the next close, and makes the steps of the update that
    /// follows.
    pub is_hurried: bool,
    /// How many of the sighted expressions the journal has seen.
    pub sightings: usize,
    /// Each place that has run a backward pass, as the calls that led there, innermost first.
    pub(super) places: IndexSet<Vec<Span>, FxBuildHasher>,
    pub(super) turns: Turns,
    /// Where iterations are noted. Without a journal, the machine does not pause when one closes.
    pub(super) journal: Option<Rc<RefCell<Journal>>>,
    /// The iteration at whose close the machine is to be copied. That copy goes in `caught`.
    pub(super) wanted: Option<usize>,
    pub(super) caught: Option<Rc<Closed>>,
}

/// A copy of the machine, made as an iteration closed.
pub struct Closed {
    pub machine: Machine,
    pub iteration: Iteration,
}

#[derive(Clone)]
pub struct Iteration {
    pub number: usize,
    /// The first tensor of the iteration.
    pub start: Id,
    pub weights: Vec<Weight>,
    pub closing: Closing,
}

#[derive(Clone)]
pub enum Closing {
    /// A backward pass, with the index of its place and every step that its gradient went through,
    /// however early.
    Pass { place: usize, taped: Vec<Id> },
    Turn {
        /// Each variable that the turn read, as it was when the turn began.
        read: Vec<(String, Id)>,
        loss: Option<Id>,
        /// Whether the loop trains, but this turn works out no loss for gradients to start from.
        lacks_loss: bool,
    },
}

/// A leaf that a backward pass reached, or a tensor that a turn makes anew from itself.
#[derive(Clone, Copy)]
pub struct Weight {
    pub key: WeightKey,
    /// The weight as the iteration read it.
    pub node: Id,
    pub gradient: Option<Id>,
    /// The weight at the end of the turn. None for a backward pass.
    pub after: Option<Id>,
    /// The tensor whose `.grad` is about to get the gradient.
    pub keeper: Option<Value>,
}

/// Identifies a weight across iterations. One that changes in place keeps its array, and one that
/// is made anew keeps its position among the weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WeightKey {
    pub(super) array: Option<ArrayId>,
    pub(super) place: usize,
    pub(super) position: usize,
}

/// A leaf as a backward pass found it.
pub struct Reached {
    pub array: ArrayId,
    pub node: Id,
    pub gradient: Id,
    pub keeper: Option<Value>,
}

/// Closes an iteration at a backward pass. `end` is the first tensor after those that led to the
/// pass.
pub fn close_pass(m: &mut Machine, end: Id, taped: Vec<Id>, leaves: Vec<Reached>) -> Result<()> {
    let calls = m.user_spans().collect_vec();
    let Runtime { clock, occasions, .. } = Runtime::of(m);
    let (place, is_new) = clock.places.insert_full(calls);
    clock.is_training |= !is_new;
    let weight = |(position, Reached { array, node, gradient, keeper })| Weight {
        key: WeightKey { array: Some(array), place, position },
        node,
        gradient: Some(gradient),
        after: None,
        keeper,
    };
    // What came before the loop becomes input, so that the first iteration has no more steps than
    // the others.
    let start = clock.start.max(occasions.start_of_turn().unwrap_or_default());
    let weights = leaves.into_iter().enumerate().map(weight).collect();
    let closing = Closing::Pass { place, taped };
    let iteration = Iteration { number: clock.closed, start, weights, closing };
    close(m, iteration, end)
}

pub(super) fn close(m: &mut Machine, iteration: Iteration, end: Id) -> Result<()> {
    if let Some(journal) = Runtime::of(m).clock.journal.clone() {
        journal.borrow_mut().note(m, &iteration)?;
        m.pause_soon();
        m.renew_limit();
        Runtime::of(m).graph.renew_limit();
    }
    let clock = &mut Runtime::of(m).clock;
    if clock.wanted.take_if(|wanted| *wanted == iteration.number).is_some() {
        clock.caught = None;
        let machine = m.clone();
        Runtime::of(m).clock.caught = Some(Closed { machine, iteration }.into());
    }
    let Runtime { clock, record, .. } = Runtime::of(m);
    if clock.closed == 0 {
        clock.first_end = end;
    }
    (clock.closed, clock.start, clock.sightings) =
        (clock.closed + 1, end, record.expressions.len());
    clock.is_hurried = false;
    if clock.is_training {
        record.last = None;
    }
    Ok(())
}
