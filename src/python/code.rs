//! What a function is compiled to: instructions for a stack machine, each with its place in the text.

use std::rc::Rc;

use super::heap::{Handle, Symbol};
use super::numbers::Operator;
use super::syntax::Passing;
use super::value::{Core, Value};
use crate::error::Span;

/// Rare things have no instruction, and are calls to a builtin whose name starts with `_`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    /// Starts a statement of this many instructions. Only here does the machine pause or collect.
    Statement(u32),
    Constant(u32),
    Load(Variable),
    Store(Variable),
    LoadBuiltin(Symbol),
    LoadAttribute(Symbol),
    /// Leaves a function and its `self`, or else [`Value::Unbound`] and what is to be called.
    LoadMethod(Symbol),
    StoreAttribute(Symbol),
    Subscript,
    StoreSubscript,
    Binary(Operator),
    /// `+=` and its like.
    Update(Operator),
    /// `-`, `+` or `~`, by the name of its method.
    Unary(Symbol),
    Is,
    Contains,
    Not,
    Jump(u32),
    /// Takes the top value, and jumps if its truth is this.
    JumpIf(bool, u32),
    /// Takes the top value, and jumps if whether it is `None` is this.
    JumpIfNone(bool, u32),
    /// Takes the top value, and jumps, only if it is [`Value::Unbound`].
    JumpIfUnbound(u32),
    Pop,
    /// Ends a statement that is only an expression.
    Discard,
    /// Pushes the value that is so far below the top.
    Copy(u32),
    /// Moves the top value down by so many places.
    Sink(u32),
    Tuple(u32),
    List(u32),
    Slice,
    Unpack(u32),
    Append,
    /// With so many arguments, of which the last have the keywords at this index.
    Call {
        count: u16,
        keywords: u16,
        is_method: bool,
    },
    /// With an iterable of arguments and a mapping of keywords.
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
pub enum Variable {
    Local(u32),
    /// A slot that holds a cell, which inner functions share.
    Shared(u32),
    /// An index into the module's table.
    Global(u32),
}

#[derive(Clone, Copy)]
pub struct Place {
    pub span: Span,
    /// Where an exception goes.
    pub handler: Option<Handler>,
}

#[derive(Clone, Copy)]
pub struct Handler {
    pub target: u32,
    /// Whether it takes refusals too, which no `except` does.
    pub forgives: bool,
}

/// Who wrote some code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    User,
    /// A file of a library's calls, whose simple annotations are enforced.
    Calls,
    /// What those and the builtins are made of.
    Support,
}

pub struct Code {
    pub name: Symbol,
    /// With the classes and functions that it lies in, as in `Block.forward`.
    pub qualified_name: Symbol,
    pub module: Handle,
    pub author: Author,
    pub is_top_level: bool,
    pub is_generator: bool,
    /// Whether it is named as the methods that run a layer are.
    pub may_run_layer: bool,
    pub docstring: Value,
    pub instructions: Vec<Instruction>,
    pub places: Vec<Place>,
    pub constants: Vec<Value>,
    pub children: Vec<Rc<Code>>,
    /// The first is empty.
    pub keywords: Vec<Vec<Symbol>>,
    /// They fill the first slots.
    pub parameters: Vec<Parameter>,
    /// Whether positional arguments alone, one for each parameter, are all that it needs.
    pub is_plain: bool,
    /// Whether any of them has an annotation that is enforced.
    pub is_annotated: bool,
    /// The name of each slot.
    pub locals: Vec<Symbol>,
    /// The slots that become cells when it is called.
    pub cells: Vec<u32>,
    /// For each cell that it takes from the function around it, the slot there and the slot here.
    pub captures: Vec<(u32, u32)>,
    /// Only the user's are listed, each after those inside it.
    pub loops: Vec<Loop>,
}

pub struct Loop {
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
    /// The class in this slot of the module's. If there is none, the name is an alias for the type
    /// checker, and anything goes.
    Global(u32),
}
