//! Runs a program, and turns what it does to tensors into a scene's steps.
//!
//! The interpreter knows no tensors. Each library's calls are written in Python, in `frameworks/`,
//! on the few [`primitives`] that this module gives them.

mod arrays;
mod attempt;
mod autograd;
mod catalog;
mod choosing;
mod draws;
mod graph;
mod naming;
mod occasions;
mod output;
mod primitives;
mod runtime;
mod scopes;
#[cfg(feature = "page")]
mod stepper;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::rc::Rc;

pub use self::attempt::{Attempt, Attempted};
pub use self::naming::{Clue, Input, InputRole, Script, ScriptStep, Source};
pub use self::occasions::Occasion;
pub use self::output::Output;
use self::runtime::Runtime;
#[cfg(feature = "page")]
pub use self::stepper::{Moment, Stepper};
use crate::error::{Error, Result, refuse};
use crate::frameworks::{DEFAULT_OPSET, Rules};
use crate::limits::MAX_CODE_BYTES;
use crate::progress;
use crate::python::{self, Machine, Outcome, Progress};
use crate::tensor::{Signature, Tensor, shape};
use crate::tiles::Target;

/// A tensor that the scene hands to its code.
#[derive(Clone)]
pub struct Given {
    pub name: String,
    pub signature: Signature,
    /// Called only if the code needs its cells in order to go on, as a boolean mask does.
    pub cells: Rc<dyn Fn() -> Result<Tensor>>,
}

/// What the code runs under.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// They judge every step. Without them, each step is judged by its own tensors' library.
    pub rules: Option<Rules>,
    /// Whose tensors the given ones are, where neither the rules nor the code says.
    pub library: Rules,
    pub opset: i64,
    pub target: Target,
    /// If not, a library's objection to a view, a backward pass or a change in place is a warning.
    pub is_strict: bool,
    /// If so, random numbers are Tilescope's own even after a seed.
    pub has_own_random: bool,
    /// If not, there are shapes alone.
    pub has_values: bool,
    /// If so, an error is not reported, and the program is what ran before it.
    pub ends_at_error: bool,
}

impl Default for Conditions {
    fn default() -> Self {
        Self {
            rules: None,
            library: Rules::Default,
            opset: DEFAULT_OPSET,
            target: Target::default(),
            is_strict: true,
            has_own_random: false,
            has_values: true,
            ends_at_error: false,
        }
    }
}

thread_local! {
    /// Every run starts from a copy of this machine, which has the modules that earlier runs loaded.
    static PREPARED: RefCell<Machine> = RefCell::new(Machine::new(&catalog::CATALOG));
}

pub fn translate(code: &str, given: Vec<Given>, conditions: Conditions) -> Result<Script> {
    let (script, clash) = up_to_a_clash(code, given, conditions)?;
    clash.map_or(Ok(script), Err)
}

/// Where two shapes do not fit, it gives the error beside what ran before, which can then title them.
pub fn up_to_a_clash(
    code: &str,
    given: Vec<Given>,
    conditions: Conditions,
) -> Result<(Script, Option<Error>)> {
    let script = || {
        let mut machine = started(code, given, conditions)?;
        let script = run(&mut machine, code, conditions);
        PREPARED.with_borrow_mut(|prepared| {
            let known = prepared.loaded().len();
            for name in machine.loaded().skip(known) {
                prepared.import(name).ok();
            }
        });
        script
    };
    let (script, clash) =
        shape::with_values(conditions.has_values, script).map_err(|error| error.in_code(code))?;
    Ok((script, clash.map(|error| error.in_code(code))))
}

/// A machine that is about to run the first statement.
fn started(code: &str, given: Vec<Given>, conditions: Conditions) -> Result<Machine> {
    if code.len() > MAX_CODE_BYTES {
        refuse!(as Limit, "the code has {} bytes, past the limit of {MAX_CODE_BYTES}", code.len());
    }
    let (program, mut machine) = (python::parse(code)?, PREPARED.with_borrow(Machine::clone));
    let library = catalog::library_of_given(&program, conditions);
    let names: Vec<String> = given.iter().map(|given| given.name.clone()).collect();
    let runtime = Runtime::new(given, conditions, library);
    machine.start(code, &program, !conditions.is_strict, Box::new(runtime))?;
    for (i, name) in names.iter().enumerate() {
        let give = |machine: &mut Machine| -> Outcome {
            let class = machine.import(catalog::tensor_class(library))?;
            let array = machine.host::<Runtime>()?.given_array(i);
            let tensor = primitives::instance(machine, class, array)?;
            machine.host::<Runtime>()?.own_given(array, tensor);
            Ok(tensor)
        };
        let tensor = give(&mut machine).map_err(|stop| machine.report(*stop))?;
        machine.set_global(name, tensor);
    }
    Ok(machine)
}

fn run(
    machine: &mut Machine,
    code: &str,
    conditions: Conditions,
) -> Result<(Script, Option<Error>)> {
    /// How many statements run between two reports of progress. Fewer do at first, since each
    /// statement of a short program may be slow.
    const STRETCH: u64 = 200;
    let clash = loop {
        match machine.resume((machine.statements_begun() / 256).clamp(1, STRETCH)) {
            Ok(Progress::Paused) => progress::report(|| progress::Progress::Code {
                line: machine.user_spans().next().unwrap_or_default().line_in(code),
                statements: machine.statements_begun() as f64,
                printed: format!("{:.200}", machine.printed().lines().next_back().unwrap_or("")),
            }),
            Err(error) if !conditions.ends_at_error && error.clash().is_none() => {
                return Err(error);
            }
            Err(error) => {
                if let Ok(runtime) = machine.host::<Runtime>() {
                    runtime.record.unfinished = runtime.graph.now.scope;
                }
                if let (Some(clash), Ok(runtime)) = (error.clash(), machine.host::<Runtime>()) {
                    runtime.record.clashing = choosing::clashing(&runtime.graph, clash);
                    // The scene must lead up to the clash, and not to an earlier backward pass.
                    runtime.record.backward.take_if(|_| !conditions.ends_at_error);
                }
                break Some(error).filter(|_| !conditions.ends_at_error);
            }
            Ok(Progress::Finished) => break None,
        }
    };
    let script = |machine: &mut Machine| -> Outcome<Script> {
        let (mut paths, printed) = (machine.global_paths(), machine.printed().into());
        let scopes = machine.host::<Runtime>()?.scopes.clone().named(machine, &mut paths)?;
        let mut script = naming::script(code, machine.host()?, &paths.foreign, scopes, printed)?;
        let occasions = std::mem::take(&mut machine.host::<Runtime>()?.occasions);
        let of_steps = script.steps.iter_mut().map(|step| &mut step.occasion);
        script.occasions = occasions.named(of_steps, machine, &paths, code);
        Ok(script)
    };
    match script(machine) {
        Ok(script) => Ok((script, clash)),
        Err(stop) => Err(clash.unwrap_or_else(|| machine.report(*stop))),
    }
}

/// The names that need no import, each with the path that it stands for.
pub fn usual_names() -> &'static [(&'static str, &'static str)] {
    catalog::CATALOG.usual
}

/// What a module or a class has, by a path such as `torch.nn` or `numpy.ndarray`. Its first part may
/// be a name that needs no import, such as `F`. The empty path gives the libraries' modules.
pub fn members(path: &str) -> Result<Vec<python::Call>> {
    if path.is_empty() {
        let module =
            |(name, _): &python::Package| python::Call { name: name.to_string(), signature: None };
        return Ok(catalog::CATALOG.packages.iter().map(module).collect());
    }
    let (first, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
    // The module tqdm has the name that code usually gives its class.
    let is_module = catalog::CATALOG.packages.iter().any(|(name, _)| *name == first);
    let usual = catalog::CATALOG.usual.iter().find(|(name, _)| *name == first && !is_module);
    let path = format!("{}{rest}", usual.map_or(first, |(_, module)| module));
    let mut machine = PREPARED.with_borrow(Machine::clone);
    machine.members(&path).map_err(|stop| machine.report(*stop))
}
