//! Turns straight-line NumPy, PyTorch, JAX or TensorFlow into steps. It is parsed, and never run
//! as Python: plain numbers and shapes are worked out, and each tensor operation becomes steps.

mod arguments;
mod graph;
mod indexing;
mod interpreter;
mod library;
mod modules;
mod naming;
mod operators;
mod tensor_algebra;
#[cfg(test)]
mod tests;
mod value;

use self::graph::Graph;
pub use self::naming::{Input, Script, ScriptStep, Source};
use crate::error::{Result, refuse};
use crate::frameworks::{Rules, python};
use crate::limits::MAX_CODE_BYTES;
use crate::tensor::{Signature, Tensor};
use crate::tiles::Target;

/// A tensor that the scene hands to its code.
pub struct Given<'a> {
    pub name: &'a str,
    pub signature: Signature,
    /// Called only if the code needs its cells in order to go on, as a boolean mask does.
    pub cells: Box<dyn Fn() -> Result<Tensor> + 'a>,
}

/// What the code runs under.
#[derive(Clone, Copy)]
pub struct Conditions {
    /// None for those of the library that it calls.
    pub rules: Option<Rules>,
    pub opset: i64,
    pub target: Target,
}

pub fn translate(code: &str, given: Vec<Given>, conditions: Conditions) -> Result<Script> {
    let translated = || {
        if code.len() > MAX_CODE_BYTES {
            refuse!(as Limit, "the code has {} bytes, past the limit of {MAX_CODE_BYTES}", code.len());
        }
        let statements = python::statements(code)?;
        let library = modules::library_of(code, conditions.rules);
        let graph = Graph::new(given, library, conditions);
        let record = interpreter::interpret(&statements, &graph)?;
        naming::script(code, &graph, record)
    };
    translated().map_err(|error| error.in_code(code))
}
