//! Runs a program, and turns what it does to tensors into a scene's steps.
//!
//! The interpreter knows no tensors. Each library's calls are written in Python, in `frameworks/`,
//! on the few [`primitives`] that this module gives them.

mod arrays;
mod assembling;
mod attempt;
mod autograd;
mod backward;
mod catalog;
mod choosing;
mod draws;
mod forgetting;
mod graph;
mod ledger;
mod naming;
mod occasions;
mod output;
mod primitives;
mod resolving;
mod runtime;
mod scopes;
mod sharding;
#[cfg(feature = "page")]
mod stepper;
#[cfg(test)]
mod tests;
mod training;
mod translation;
pub mod update;

use std::cell::RefCell;
use std::rc::Rc;

pub use self::attempt::{Attempt, Attempted};
pub use self::naming::Clue;
pub use self::occasions::{Occasion, OccasionKind};
pub use self::output::Output;
pub use self::runtime::CodeOptimizer;
use self::runtime::Runtime;
#[cfg(feature = "page")]
pub use self::stepper::{Moment, Stepper};
pub use self::training::{Curve, Position, Status, Training};
#[cfg(feature = "page")]
pub use self::training::{Moves, WeightKey, WeightMove};
pub use self::translation::{InputRole, InputSource, Script, ScriptInput, ScriptStep};
use crate::error::{Result, refuse};
use crate::frameworks::{DEFAULT_OPSET, Rules};
use crate::limits::MAX_CODE_BYTES;
use crate::python::{self, Machine, Outcome};
use crate::tensor::{Signature, Tensor};
use crate::tiles::Target;

/// A tensor that the scene hands to its code.
#[derive(Clone)]
pub struct Given {
    pub name: String,
    pub signature: Signature,
    /// Called only if the code needs its cells in order to go on, as a boolean mask does.
    pub cells: Rc<dyn Fn() -> Result<Tensor>>,
}

/// The scene's settings that affect how its code runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conditions {
    /// The rules that judge every step. Without them, each step is judged by the library of its
    /// tensors.
    pub rules: Option<Rules>,
    /// The library of the given tensors, if neither the rules nor the code settles that.
    pub library: Rules,
    pub opset: i64,
    pub target: Target,
    /// If false, a library's objection to a view, a backward pass or a change in place is only a
    /// warning.
    pub is_strict: bool,
    /// Whether random numbers are Tilescope's own even after a seed.
    pub has_own_random: bool,
    /// If false, tensors have shapes but no cells.
    pub has_values: bool,
    /// If true, an error is not reported, and the scene shows what ran before it.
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

/// Runs code to its end, and returns the script of the whole run.
pub fn translate(code: &str, given: Vec<Given>, conditions: Conditions) -> Result<Script> {
    let mut training = Training::new(code, given, conditions)?;
    let (script, clash) = training.script_at(Position::Whole, conditions.ends_at_error)?;
    clash.map_or(Ok(script), Err)
}

/// Loads this machine's modules into the prepared one, so that later runs need not load them.
fn prepare_as(machine: &Machine) {
    PREPARED.with_borrow_mut(|prepared| {
        let known = prepared.loaded().len();
        for name in machine.loaded().skip(known) {
            prepared.import(name).ok();
        }
    });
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

/// The names that need no import, each with the path that it stands for.
pub fn usual_names() -> &'static [(&'static str, &'static str)] {
    catalog::CATALOG.usual
}

/// Lists the members of a module or a class, by a path such as `torch.nn` or `numpy.ndarray`. The
/// path may start with a name that needs no import, such as `F`. The empty path lists the
/// libraries' modules.
pub fn members(path: &str) -> Result<Vec<python::Call>> {
    if path.is_empty() {
        let module =
            |(name, _): &python::Package| python::Call { name: name.to_string(), signature: None };
        return Ok(catalog::CATALOG.packages.iter().map(module).collect());
    }
    let (first, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
    // `tqdm` is both a module and the usual name of its class. Here it means the module.
    let is_module = catalog::CATALOG.packages.iter().any(|(name, _)| *name == first);
    let usual = catalog::CATALOG.usual.iter().find(|(name, _)| *name == first && !is_module);
    let path = format!("{}{rest}", usual.map_or(first, |(_, module)| module));
    let mut machine = PREPARED.with_borrow(Machine::clone);
    machine.members(&path).map_err(|stop| machine.report(*stop))
}
