//! The tree of a program. Every part knows where it stands in the text.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::error::Span;
use crate::tensor::Scalar;

/// Infix operators, from the loosest to the tightest. Prefix signs bind more tightly still, and
/// `**` most of all.
pub const PRECEDENCE: [&[&str]; 9] = [
    &["or"],
    &["and"],
    &["<", ">", "<=", ">=", "==", "!=", "is", "is not", "in", "not in"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "//", "%", "@"],
];
/// The level of comparisons in that list. `not` binds just more loosely.
pub const COMPARING: usize = 2;

#[derive(Debug, Default)]
pub struct Program {
    pub statements: Vec<Statement>,
    /// Every name in an expression, in order.
    pub mentioned: Vec<String>,
    /// Every name that some scope gives a value, other than by an import.
    pub assigned: BTreeSet<String>,
    /// Every name that is imported, with its module.
    pub imported: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    None,
    Ellipsis,
    Number(Scalar),
    Text(String),
    /// An f-string's parts, each of which gives a string.
    Joined(Vec<Node>),
    /// `{value!conversion:spec}`
    Field {
        value: Box<Node>,
        conversion: Option<char>,
        spec: Box<Node>,
    },
    Name(String),
    Attribute(Box<Node>, String),
    List(Vec<Node>),
    Tuple(Vec<Node>),
    Set(Vec<Node>),
    /// An entry with no key is `**other`.
    Dict(Vec<(Option<Node>, Node)>),
    Starred(Box<Node>),
    Call(Box<Node>, Vec<Passed>),
    Index(Box<Node>, Box<Node>),
    /// `start:stop:step`, with `None` for what is left out.
    Slice(Box<[Node; 3]>),
    Unary(&'static str, Box<Node>),
    /// Arithmetic, or `and` or `or`.
    Binary(&'static str, Box<[Node; 2]>),
    /// `a < b <= c`
    Comparison(Box<Node>, Vec<(&'static str, Node)>),
    /// `then if condition else otherwise`, in that order.
    Choice(Box<[Node; 3]>),
    /// `name := value`
    Named(String, Box<Node>),
    Function(Rc<Function>),
    /// The function that holds its loops, and the iterable of its first loop.
    Comprehension(Rc<Function>, Box<Node>),
    /// Its body, and its bases.
    Class(Rc<Function>, Vec<Passed>),
    Yield(Box<Node>),
    /// Python that is refused if it ever runs.
    Unmodelled(&'static str),
}

#[derive(Clone, Debug)]
pub struct Passed {
    /// Empty for a positional argument, and `**` for a mapping of keywords.
    pub keyword: String,
    pub value: Node,
    pub span: Span,
}

/// A scope: a function, a comprehension or the body of a class.
#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
    pub names: Names,
    /// The collection that a comprehension builds. None if it yields its items.
    pub gathers: Option<Gathers>,
}

/// What a scope's own statements do with names.
#[derive(Debug, Default)]
pub struct Names {
    pub bound: Vec<String>,
    pub global: Vec<String>,
    pub nonlocal: Vec<String>,
    pub yields: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Gathers {
    List,
    Set,
    Dict,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub passing: Passing,
    pub annotation: Option<Node>,
    pub default: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    ByPosition,
    Either,
    ByKeyword,
    /// `*args`
    OtherPositions,
    /// `**kwargs`
    OtherKeywords,
}

#[derive(Debug)]
pub struct Statement {
    pub action: Action,
    pub span: Span,
}

#[derive(Debug)]
pub enum Action {
    Pass,
    Break,
    Continue,
    Import(Vec<Import>),
    Assign {
        targets: Vec<Node>,
        value: Node,
    },
    /// `target: annotation = value`
    Annotate {
        target: Node,
        annotation: Span,
        value: Option<Node>,
    },
    /// `target += value`
    Update {
        target: Node,
        symbol: &'static str,
        value: Node,
    },
    Delete(Node),
    Evaluate(Node),
    /// A comprehension's item, or its key and value.
    Gather(Vec<Node>),
    Return(Node),
    Raise(Option<Node>),
    Assert(Node, Option<Node>),
    If {
        branches: Vec<(Node, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    While {
        condition: Node,
        body: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    For {
        target: Node,
        items: Node,
        body: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    With {
        manager: Node,
        target: Option<Node>,
        body: Vec<Statement>,
    },
    Try {
        body: Vec<Statement>,
        handlers: Vec<Handler>,
        otherwise: Vec<Statement>,
        finally: Vec<Statement>,
    },
}

/// `from module import member as name`
#[derive(Debug)]
pub struct Import {
    pub module: String,
    /// `*` for all of them.
    pub member: Option<String>,
    pub name: String,
}

/// `except class as name:`
#[derive(Debug)]
pub struct Handler {
    pub class: Option<Node>,
    pub name: Option<String>,
    pub body: Vec<Statement>,
}
