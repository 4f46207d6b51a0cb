//! A Python interpreter that knows no tensor library, and reaches no file, network or page.
//!
//! Text is parsed, compiled to bytecode, and run by a [`Machine`] with its own frames and heap. So a
//! run can pause between statements, and a clone of the machine goes on from there by itself.
//! What is plain composition among the builtins is written in Python, in `library/`.

mod arguments;
mod assignments;
mod attributes;
mod calls;
mod closing;
mod code;
mod collection;
mod compiler;
mod execution;
mod failure;
mod formatting;
mod heap;
mod inspection;
mod instructions;
mod iteration;
mod keys;
mod machine;
mod modules;
mod natives;
mod numbers;
mod operators;
mod parser;
mod paste;
mod reachable;
mod reading;
mod readings;
mod recent;
mod sets;
mod strings;
mod subscripts;
pub mod syntax;
#[cfg(test)]
mod tests;
mod tokens;
mod underway;
mod value;
mod walking;

pub(crate) use self::{failure::fail, modules::file};
pub use self::{
    failure::{Failure, Outcome},
    heap::Handle,
    inspection::{Activation, VariablePaths},
    machine::{Host, Machine, RunState, Sighting},
    modules::{Call, Catalog, File, Package},
    natives::Native,
    parser::parse,
    readings::{NumberReading, ReadNumber},
    tokens::tokens,
    underway::{Activity, Underway, Whereabouts},
    value::Value,
    walking::TreePart,
};
