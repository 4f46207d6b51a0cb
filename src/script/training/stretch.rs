//! Runs a machine on by a few statements, and tidies up after them.
//!
//! All that is decided here depends on the machine's state alone, so a replay does as the run did.

use super::turns::{close_turn, open_turn};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::MAX_RUN_NUMBERS;
use crate::python::{Machine, RunState};
use crate::script::forgetting::forget;
use crate::script::runtime::Runtime;

/// When an iteration closes, forgetting is worthwhile if this many tensors or bytes are new.
const WORTH_FORGETTING: (usize, u64) = (1 << 11, 4 << 20);
/// With this many new tensors or bytes, forgetting does not wait for an iteration to close. A long
/// loop that tests the model needs that.
const TOO_MUCH: (usize, u64) = (1 << 16, 1 << 27);
/// How many statements run between two looks at the clock. Fewer do at first, since each statement
/// of a short program may be slow.
const STATEMENTS: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Tidying {
    Never,
    /// Only once the program is known to train.
    InTraining,
    Always,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stretch {
    Ran,
    /// It ran, and then forgot what it could.
    Tidied,
    Finished,
}

pub fn stretch(m: &mut Machine, tidying: Tidying) -> Result<Stretch> {
    let clock = &Runtime::of(m).clock;
    let (before, counts_turns) = (clock.closed, !clock.turns.loops.is_empty());
    let most = if counts_turns { 1 } else { STATEMENTS };
    let progress = m.resume((m.statements_begun() / 256).clamp(1, most))?;
    if counts_turns {
        close_turn(m).map_err(|error| placed(m, error))?;
    }
    if progress == RunState::Finished {
        return Ok(Stretch::Finished);
    }
    let stretch = tidied(m, tidying, before).map_err(|error| placed(m, error))?;
    if counts_turns {
        open_turn(m);
    } else if tidying != Tidying::Never {
        let clock = &mut Runtime::of(m).clock;
        clock.is_hurried = clock.is_training;
    }
    Ok(stretch)
}

fn tidied(m: &mut Machine, tidying: Tidying, closed_before: usize) -> Result<Stretch> {
    let Runtime { graph, clock, arrays, tape, .. } = Runtime::of(m);
    if tidying == Tidying::Never || (tidying == Tidying::InTraining && !clock.is_training) {
        return Ok(Stretch::Ran);
    }
    if graph.end().0.max(arrays.end()).max(tape.end()) > MAX_RUN_NUMBERS {
        let reason = format!("the run has made {MAX_RUN_NUMBERS} tensors, which is the limit");
        return Err(Error::new(reason).of_kind(ErrorKind::Limit));
    }
    // Forgetting takes time in proportion to the tensors that are kept, so it waits until enough
    // are new.
    let (made, kept) =
        (graph.nodes.recent_count(), graph.nodes.count() - graph.nodes.recent_count());
    let is_past =
        |(count, bytes)| made >= usize::max(count, kept / 2) || graph.recent_bytes >= bytes;
    if clock.closed == closed_before && is_past(TOO_MUCH) {
        clock.start = graph.end();
    } else if clock.closed == closed_before || !is_past(WORTH_FORGETTING) {
        return Ok(Stretch::Ran);
    }
    let since = clock.start;
    forget(m, since).map(|()| Stretch::Tidied)
}

/// Places an error that arose between two statements at the user's current line.
pub fn placed(m: &Machine, error: Error) -> Error {
    error.within(m.user_spans().next().unwrap_or_default()).after_printing(m.printed())
}
