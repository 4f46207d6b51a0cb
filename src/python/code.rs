//! What a function is compiled to: instructions for a stack machine, each with its place in the text.

use std::rc::Rc;

use super::heap::{Handle, Symbol};
use super::numbers::BinaryOperator;
use super::syntax::Passing;
use super::value::{Core, Value};
use crate::error::Span;

/// Rare constructs have no instruction. They compile to calls of builtins whose names start with
/// `_`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    /// Starts a statement of this many instructions. Only here does the machine pause or collect.
    Statement(u32),
    Constant(u32),
    Load(VariableSlot),
    Store(VariableSlot),
    LoadBuiltin(Symbol),
    LoadAttribute(Symbol),
    /// Pushes a function and its `self`, or else [`Value::Unbound`] and the callee.
    LoadMethod(Symbol),
    StoreAttribute(Symbol),
    Subscript,
    StoreSubscript,
    Binary(BinaryOperator),
    /// An augmented assignment, such as `+=`.
    Update(BinaryOperator),
    /// `-`, `+` or `~`, by the name of its method.
    Unary(Symbol),
    Is,
    Contains,
    Not,
    Jump(u32),
    /// Pops a value, and jumps if its truth equals the flag.
    JumpIf(bool, u32),
    /// Pops a value, and jumps if `value is None` equals the flag.
    JumpIfNone(bool, u32),
    /// If the top value is [`Value::Unbound`], pops it and jumps.
    JumpIfUnbound(u32),
    Pop,
    /// Ends a statement that is only an expression.
    Discard,
    /// Pushes a copy of the value that is this far below the top.
    Copy(u32),
    /// Moves the top value down by this many places.
    Sink(u32),
    Tuple(u32),
    List(u32),
    Slice,
    Unpack(u32),
    Append,
    /// Calls with `count` arguments. The last of them are named by the list at index `keywords`.
    Call {
        count: u16,
        keywords: u16,
        is_method: bool,
    },
    /// Calls with an iterable of arguments and a mapping of keywords.
    CallSpread,
    /// Makes the child at this index a function, with the defaults that are on the stack.
    Function(u32),
    Iterate,
    /// Pushes the next item of the iterator in this slot, or [`Value::Unbound`] at its end.
    Next(u32),
    /// Adds 1 to the number in this slot.
    Count(u32),
    Yield,
    Return,
    Raise,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VariableSlot {
    Local(u32),
    /// A slot that holds a cell, which inner functions share.
    Shared(u32),
    /// An index into the module's table.
    Global(u32),
}

#[derive(Clone, Copy)]
pub struct InstructionSite {
    pub span: Span,
    /// Where to go if the instruction raises an exception.
    pub handler: Option<Handler>,
}

#[derive(Clone, Copy)]
pub struct Handler {
    pub target: u32,
    /// Whether it also catches refusals, which no `except` does.
    pub forgives: bool,
}

/// Who wrote some code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    User,
    /// A file of a library's calls, whose simple annotations are enforced.
    Calls,
    /// The builtins, and the files that the libraries' calls are built on.
    Support,
}

pub struct Bytecode {
    pub name: Symbol,
    /// The name with the classes and functions around it, as in `Block.forward`.
    pub qualified_name: Symbol,
    pub module: Handle,
    pub author: Author,
    pub is_top_level: bool,
    pub is_generator: bool,
    /// Whether it has the name of a method that runs a layer, such as `forward`.
    pub may_run_layer: bool,
    pub docstring: Value,
    pub instructions: Vec<Instruction>,
    pub places: Vec<InstructionSite>,
    pub constants: Vec<Value>,
    pub children: Vec<Rc<Bytecode>>,
    /// The keywords of each call in the code. The first list is empty, for calls that have none.
    pub keywords: Vec<Vec<Symbol>>,
    /// The parameters fill the first slots.
    pub parameters: Vec<Parameter>,
    /// Whether positional arguments alone, one for each parameter, are all that it needs.
    pub is_plain: bool,
    /// Whether any parameter has an annotation that is enforced.
    pub is_annotated: bool,
    /// The name of each slot.
    pub locals: Vec<Symbol>,
    /// The slots that become cells when it is called.
    pub cells: Vec<u32>,
    /// For each cell that it takes from the function around it, the slot there and the slot here.
    pub captures: Vec<(u32, u32)>,
    /// The loops in the user's code, each listed after those inside it. Empty for a library's code.
    pub loops: Vec<CountedLoop>,
}

pub struct CountedLoop {
    pub span: Span,
    /// The instructions of one turn.
    pub body: std::ops::Range<usize>,
    /// The slot that holds the number of the turn.
    pub counter: usize,
}

pub struct Parameter {
    pub passing: Passing,
    /// The default as it is written.
    pub default: Option<String>,
    /// The names in an annotation such as `int | None`. Empty if anything goes.
    pub accepts: Vec<(Symbol, Accepted)>,
}

/// What a name in an annotation stands for.
#[derive(Clone, Copy)]
pub enum Accepted {
    /// These classes, and none that extends them.
    Exactly(&'static [Core]),
    /// The class in this slot of the module. If the slot holds no class, the name is an alias for
    /// the type checker, and any value is accepted.
    Global(u32),
}
