//! A program's run, iteration by iteration.
//!
//! One machine, the head, runs the program once and fills the [`journal`]. It forgets each iteration
//! soon after it has closed, and leaves [`checkpoints`] behind, from which any can be run again.

mod by_hand;
mod checkpoints;
mod clock;
mod curves;
mod journal;
mod moves;
mod remarks;
mod scripts;
mod snapshots;
mod stretch;
mod turns;

use std::cell::RefCell;
use std::rc::Rc;

use serde::Serialize;

use self::checkpoints::{Checkpoints, effort};
use self::clock::Closed;
pub use self::clock::{Clock, Reached, WeightKey, close_pass};
pub use self::curves::Curve;
use self::journal::Journal;
pub use self::moves::{Moves, WeightMove};
use self::remarks::Remark;
pub use self::scripts::Position;
use self::stretch::{Stretch, Tidying, placed, stretch};
use super::choosing::fits_whole;
use super::runtime::Runtime;
use super::{Conditions, Given, Output, started};
use crate::error::{Error, ErrorKind, Result, Span, refuse};
use crate::limits::{MAX_RUN_EFFORT, MAX_RUN_ITERATIONS, MAX_STEPS};
use crate::progress;
use crate::python::Machine;
use crate::tensor::{Tensor, shape};

/// How many of the iterations that were last looked at are kept whole.
const KEPT_WHOLE: usize = 2;

pub struct Training {
    code: Rc<str>,
    given: Vec<Given>,
    conditions: Conditions,
    /// The loops whose turns are the iterations. Empty if backward passes close the iterations.
    loops: Vec<Span>,
    tidying: Tidying,
    head: Machine,
    /// Set once the head has finished or failed.
    ending: Option<Result<()>>,
    /// The number of tensors at which to check again whether a run with no backward pass still fits
    /// in one scene.
    next_measure: usize,
    journal: Rc<RefCell<Journal>>,
    checkpoints: Checkpoints,
    /// The machine where the last replay stopped. The next replay is often of the following
    /// iteration.
    cursor: Option<Machine>,
    whole: Vec<Rc<Closed>>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "TrainingStatus"))]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// How many iterations have closed so far.
    pub iterations: usize,
    /// Whether the program has ended, by itself or at an error.
    pub is_finished: bool,
    pub has_failed: bool,
    /// Whether it assigned a tensor after its last iteration, and then ended.
    pub has_closing: bool,
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    pub first_nan: Option<usize>,
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    pub first_infinite: Option<usize>,
    #[cfg_attr(target_family = "wasm", tsify(type = "TrainingRemark[]"))]
    pub remarks: Vec<Remark>,
    /// About how much memory its checkpoints, weights and curves take.
    pub bytes: f64,
}

impl Training {
    /// Gets the code ready, and runs none of it.
    pub fn new(code: &str, given: Vec<Given>, conditions: Conditions) -> Result<Self> {
        let code: Rc<str> = code.into();
        let journal = Rc::new(RefCell::new(Journal::new(code.clone())));
        let start = || started(&code, given.clone(), conditions);
        let mut head = shape::with_values(conditions.has_values, start)
            .map_err(|error| error.in_code(&code))?;
        Runtime::of(&mut head).clock.journal = Some(journal.clone());
        Ok(Self {
            code,
            given,
            conditions,
            loops: vec![],
            tidying: Tidying::InTraining,
            head,
            ending: None,
            next_measure: MAX_STEPS,
            journal,
            checkpoints: Checkpoints::default(),
            cursor: None,
            whole: vec![],
        })
    }

    /// Whether this is a run of `code`, under conditions that would give the same run.
    pub fn is_of(&self, code: &str, conditions: Conditions) -> bool {
        let Conditions { library, ends_at_error, .. } = self.conditions;
        *self.code == *code
            && Conditions { library, ends_at_error, ..conditions } == self.conditions
    }

    pub fn iterations(&self) -> usize {
        self.journal.borrow().count
    }

    /// Whether it is known by now to repeat an iteration, and not just to have a backward pass or two.
    pub fn is_training(&mut self) -> bool {
        Runtime::of(&mut self.head).clock.is_training && self.iterations() > 0
    }

    pub fn status(&mut self) -> Status {
        let (journal, runtime) = (self.journal.borrow(), Runtime::of(&mut self.head));
        let bytes = self.checkpoints.bytes() + journal.snapshots.bytes + journal.curves.bytes();
        Status {
            iterations: journal.count,
            is_finished: self.ending.is_some(),
            has_failed: matches!(self.ending, Some(Err(_))),
            has_closing: self.ending == Some(Ok(())) && runtime.record.last.is_some(),
            first_nan: journal.remarks.first_nan,
            first_infinite: journal.remarks.first_infinite,
            remarks: journal.remarks.all(),
            bytes: bytes as f64,
        }
    }

    pub fn curves(&self) -> Vec<Curve> {
        self.journal.borrow().curves.all()
    }

    /// A weight's value and gradient at evenly spaced iterations.
    pub fn history(&self, key: WeightKey) -> Vec<(usize, Tensor, Option<Tensor>)> {
        self.journal.borrow().snapshots.history(key)
    }

    /// All that it has printed and plotted so far.
    pub fn output(&mut self) -> Output {
        Output { printed: self.head.printed().into(), ..Runtime::of(&mut self.head).output.clone() }
    }

    /// Runs while `share`, the share of its time that has been used, is under 1. Then it runs on to
    /// the close of an iteration and keeps that whole, for the caller to look at. It gives up on
    /// that once `share` reaches 2.
    pub fn advance(&mut self, share: &dyn Fn() -> f64) {
        while self.ending.is_none() && share() < 1.0 {
            self.go_on();
        }
        let next = self.iterations();
        Runtime::of(&mut self.head).clock.wanted = Some(next);
        while self.ending.is_none() && self.iterations() == next && share() < 2.0 {
            self.go_on();
        }
    }

    /// Runs until the program ends or `is_far_enough`, within the limits on one call.
    fn run_until(&mut self, is_far_enough: impl Fn(&mut Self) -> bool) -> Result<()> {
        let limits =
            (self.iterations() + MAX_RUN_ITERATIONS, effort(&mut self.head) + MAX_RUN_EFFORT);
        while self.ending.is_none() && !is_far_enough(self) {
            self.go_on();
            if self.iterations() > limits.0 || effort(&mut self.head) > limits.1 {
                let reason = format!(
                    "the code has run {} iterations, and one call runs at most {MAX_RUN_ITERATIONS}, or as many as take {MAX_RUN_EFFORT} instructions. Does this loop end?",
                    self.iterations()
                );
                return Err(placed(&self.head, Error::new(reason).of_kind(ErrorKind::Limit)));
            }
            let (head, code) = (&self.head, &self.code);
            progress::report(|| progress::Progress::Code {
                line: head.user_spans().next().unwrap_or_default().line_in(code),
                statements: head.statements_begun() as f64,
                printed: format!("{:.200}", head.printed().lines().next_back().unwrap_or("")),
            });
        }
        Ok(())
    }

    fn go_on(&mut self) {
        let has_values = self.conditions.has_values;
        let stretch = shape::with_values(has_values, || stretch(&mut self.head, self.tidying));
        if let Some(closed) = Runtime::of(&mut self.head).clock.caught.take() {
            self.keep_whole(closed);
        }
        match (self.reconsider(&stretch), stretch) {
            (Ok(true), _) | (Ok(false), Ok(Stretch::Ran)) => {}
            (Ok(false), Ok(Stretch::Tidied)) => self.checkpoints.offer(&mut self.head),
            (Ok(false), Ok(Stretch::Finished)) => self.end(Ok(())),
            (Ok(false), Err(error)) | (Err(error), _) => self.end(Err(error)),
        }
    }

    fn end(&mut self, ending: Result<()>) {
        if ending.is_ok() && self.conditions.has_values && self.is_training() {
            self.journal.borrow_mut().curves.note(&mut self.head, None);
        }
        super::prepare_as(&self.head);
        self.ending = Some(ending);
    }

    /// Restarts the run if it turns out that something else should close the iterations. Returns
    /// whether it did.
    fn reconsider(&mut self, stretch: &Result<Stretch>) -> Result<bool> {
        let runtime = Runtime::of(&mut self.head);
        let (has_passes, made) =
            (runtime.record.backward.is_some(), runtime.graph.end().0 - runtime.clock.start.0);
        let is_due = match stretch {
            Ok(Stretch::Ran | Stretch::Tidied) => made >= self.next_measure,
            Ok(Stretch::Finished) => made >= MAX_STEPS,
            Err(_) => false,
        };
        if has_passes && !self.loops.is_empty() {
            (self.loops, self.tidying) = (vec![], Tidying::Always);
        } else if is_due && !has_passes && self.tidying != Tidying::Always {
            self.next_measure = made + made / 4;
            match (!fits_whole(runtime)).then(|| turns::fitting_loop(runtime)).flatten() {
                Some(found) => self.loops.push(found),
                None => return Ok(false),
            }
        } else {
            return Ok(false);
        }
        super::prepare_as(&self.head);
        let (loops, tidying) = (std::mem::take(&mut self.loops), self.tidying);
        *self =
            Self { loops, tidying, ..Self::new(&self.code, self.given.clone(), self.conditions)? };
        self.head = self.at_the_start()?;
        Ok(true)
    }

    fn at_the_start(&self) -> Result<Machine> {
        let mut machine = started(&self.code, self.given.clone(), self.conditions)?;
        let clock = &mut Runtime::of(&mut machine).clock;
        (clock.journal, clock.is_training) = (Some(self.journal.clone()), !self.loops.is_empty());
        clock.turns.loops.clone_from(&self.loops);
        Ok(machine)
    }

    /// Returns a machine that is paused with `iteration` the next to close, or just past it if one
    /// statement closed several.
    fn before(&mut self, iteration: usize) -> Result<Machine> {
        let closed = |machine: &mut Machine| Runtime::of(machine).clock.closed;
        let checkpoint = self.checkpoints.before(iteration);
        let range = checkpoint.map_or(0, |(_, closed)| closed)..=iteration;
        let mut machine = match self.cursor.take_if(|cursor| range.contains(&closed(cursor))) {
            Some(cursor) => cursor,
            None => checkpoint.map_or_else(|| self.at_the_start(), |(own, _)| Ok(own.clone()))?,
        };
        Runtime::of(&mut machine).clock.wanted = Some(iteration);
        while closed(&mut machine) < iteration
            && stretch(&mut machine, self.tidying)? != Stretch::Finished
        {}
        Ok(machine)
    }

    /// Returns an iteration that the head has been through, and replays it if need be.
    fn closed(&mut self, iteration: usize) -> Result<Rc<Closed>> {
        if let Some(kept) = self.whole.iter().find(|own| own.iteration.number == iteration) {
            return Ok(kept.clone());
        }
        let mut machine = self.before(iteration)?;
        let closed = until_closed(&mut machine, self.tidying)?;
        let Some(closed) = closed else {
            refuse!("this program has no backward pass, and no long loop")
        };
        self.cursor = Some(machine);
        self.keep_whole(closed.clone());
        Ok(closed)
    }

    fn keep_whole(&mut self, closed: Rc<Closed>) {
        self.whole.insert(0, closed);
        self.whole.truncate(KEPT_WHOLE);
    }
}

/// Runs until the iteration that the clock wants has closed, and returns it. None if the program
/// ends first.
fn until_closed(m: &mut Machine, tidying: Tidying) -> Result<Option<Rc<Closed>>> {
    let mut last = Ok(Stretch::Ran);
    loop {
        match (Runtime::of(m).clock.caught.take(), last) {
            (Some(closed), _) => return Ok(Some(closed)),
            (None, Ok(Stretch::Finished)) => return Ok(None),
            (None, Ok(Stretch::Ran | Stretch::Tidied)) => last = stretch(m, tidying),
            (None, Err(error)) => return Err(error),
        }
    }
}

/// Adds a point for the iteration that closed last.
pub fn chart(runtime: &Runtime, name: &str, value: f64) {
    if let (Some(journal), Some(last)) =
        (&runtime.clock.journal, runtime.clock.closed.checked_sub(1))
    {
        journal.borrow_mut().curves.chart(name, last, value);
    }
}
