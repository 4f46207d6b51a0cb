//! What the libraries' calls are made of. `frameworks/graph.pyi` describes each of these.

mod arguments;
mod gradients;
mod inputs;
mod remarks;
mod steps;
mod storage;

pub use self::arguments::{array_of, bits, instance, like, numbers, read};
pub use self::gradients::GRADIENTS;
pub use self::inputs::{INPUTS, NewInput};
pub use self::remarks::REMARKS;
pub use self::steps::STEPS;
pub use self::storage::STORAGE;
use super::graph::RunPoint;
use super::runtime::Runtime;
use crate::python::{Machine, Outcome, Underway};

/// The cost of a step, in instructions.
const STEP_WORK: u64 = 400;

/// Returns the runtime, after telling it where the user's code now is.
pub fn runtime(m: &mut Machine) -> Outcome<&mut Runtime> {
    let whereabouts = m.whereabouts();
    let now = match m.host::<Runtime>()?.latest {
        Some((then, moment)) if then == whereabouts => moment,
        _ => moment(m)?,
    };
    let runtime = m.host::<Runtime>()?;
    (runtime.graph.now, runtime.latest) = (now, Some((whereabouts, now)));
    Ok(runtime)
}

fn moment(m: &mut Machine) -> Outcome<RunPoint> {
    let (span, statement) = (m.user_spans().next().unwrap_or_default(), m.statements_begun());
    let underway = m.underway();
    let runtime = m.host::<Runtime>()?;
    let scope = runtime.scopes.enter(underway.iter().filter_map(Underway::layer));
    let occasion = runtime.occasions.enter(underway, runtime.graph.end().0);
    Ok(RunPoint { span, statement, scope, occasion })
}
