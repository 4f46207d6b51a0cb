//! Runs a program, and turns what it does to tensors into a scene's steps.
//!
//! The interpreter knows no tensors. Each library's calls are written in Python, in `frameworks/`,
//! on the few [`primitives`] that this module gives them.

mod arrays;
mod autograd;
mod catalog;
mod graph;
mod naming;
mod output;
mod primitives;
mod runtime;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::rc::Rc;

pub use self::naming::{Input, Script, ScriptStep, Source};
pub use self::output::Output;
use self::runtime::Runtime;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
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
}

thread_local! {
    /// Every run starts from a copy of this machine, which has the modules that earlier runs loaded.
    static PREPARED: RefCell<Machine> = RefCell::new(Machine::new(&catalog::CATALOG));
}

pub fn translate(code: &str, given: Vec<Given>, conditions: Conditions) -> Result<Script> {
    let mut machine = PREPARED.with_borrow(Machine::clone);
    let script = run(&mut machine, code, given, conditions);
    PREPARED.with_borrow_mut(|prepared| {
        let known = prepared.loaded().len();
        for name in machine.loaded().skip(known) {
            prepared.import(name).ok();
        }
    });
    script.map_err(|error| error.in_code(code))
}

fn run(
    machine: &mut Machine,
    code: &str,
    given: Vec<Given>,
    conditions: Conditions,
) -> Result<Script> {
    if code.len() > MAX_CODE_BYTES {
        refuse!(as Limit, "the code has {} bytes, past the limit of {MAX_CODE_BYTES}", code.len());
    }
    let program = python::parse(code)?;
    let library = catalog::library_of_given(&program, conditions);
    let names: Vec<String> = given.iter().map(|given| given.name.clone()).collect();
    machine.start(
        code,
        &program,
        !conditions.is_strict,
        Box::new(Runtime::new(given, conditions, library)),
    )?;
    let script = |machine: &mut Machine| -> Outcome<Script> {
        for (i, name) in names.iter().enumerate() {
            let class = machine.import(catalog::tensor_class(library))?;
            let array = machine.host::<Runtime>()?.given_array(i);
            let tensor = primitives::instance(machine, class, array)?;
            machine.host::<Runtime>()?.own_given(array, tensor);
            machine.set_global(name, tensor);
        }
        machine.resume(u64::MAX)?;
        let (variables, printed) = (machine.foreign_globals(), machine.printed().into());
        Ok(naming::script(code, machine.host()?, &variables, printed)?)
    };
    script(machine).map_err(|stop| machine.report(*stop))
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
    let usual = catalog::CATALOG.usual.iter().find(|(name, _)| *name == first);
    let path = format!("{}{rest}", usual.map_or(first, |(_, module)| module));
    let mut machine = PREPARED.with_borrow(Machine::clone);
    machine.members(&path).map_err(|stop| machine.report(*stop))
}
