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
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    None,
    Ellipsis,
    Number(Scalar),
    Text(String),
    /// An f-string's parts, each of which gives a string.
    Joined(Vec<Expr>),
    /// `{value!conversion:spec}`
    Field {
        value: Box<Expr>,
        conversion: Option<char>,
        spec: Box<Expr>,
    },
    Name(String),
    Attribute(Box<Expr>, String),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Set(Vec<Expr>),
    /// An entry with no key is `**other`.
    Dict(Vec<(Option<Expr>, Expr)>),
    Starred(Box<Expr>),
    Call(Box<Expr>, Vec<Passed>),
    Index(Box<Expr>, Box<Expr>),
    /// `start:stop:step`, with `None` for what is left out.
    Slice(Box<[Expr; 3]>),
    Unary(&'static str, Box<Expr>),
    /// Arithmetic, or `and` or `or`.
    Binary(&'static str, Box<[Expr; 2]>),
    /// `a < b <= c`
    Comparison(Box<Expr>, Vec<(&'static str, Expr)>),
    /// `then if condition else otherwise`, in that order.
    Choice(Box<[Expr; 3]>),
    /// `name := value`
    Named(String, Box<Expr>),
    Function(Rc<FunctionDef>),
    /// The function that holds its loops, and the iterable of its first loop.
    Comprehension(Rc<FunctionDef>, Box<Expr>),
    /// Its body, and its bases.
    Class(Rc<FunctionDef>, Vec<Passed>),
    Yield(Box<Expr>),
    /// Python that is refused if it ever runs.
    Unmodelled(&'static str),
}

#[derive(Clone, Debug)]
pub struct Passed {
    /// Empty for a positional argument, and `**` for a mapping of keywords.
    pub keyword: String,
    pub value: Expr,
    pub span: Span,
}

/// A scope: a function, a comprehension or the body of a class.
#[derive(Debug, Default)]
pub struct FunctionDef {
    pub name: String,
    pub parameters: Vec<ParameterDef>,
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
pub struct ParameterDef {
    pub name: String,
    pub passing: Passing,
    pub annotation: Option<Expr>,
    pub default: Option<Expr>,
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
    pub action: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    Pass,
    Break,
    Continue,
    Import(Vec<Import>),
    Assign {
        targets: Vec<Expr>,
        value: Expr,
    },
    /// `target: annotation = value`
    Annotate {
        target: Expr,
        annotation: Span,
        value: Option<Expr>,
    },
    /// `target += value`
    Update {
        target: Expr,
        symbol: &'static str,
        value: Expr,
    },
    Delete(Expr),
    Evaluate(Expr),
    /// A comprehension's item, or its key and value.
    Gather(Vec<Expr>),
    Return(Expr),
    Raise(Option<Expr>),
    Assert(Expr, Option<Expr>),
    If {
        branches: Vec<(Expr, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    While {
        condition: Expr,
        body: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    For {
        target: Expr,
        items: Expr,
        body: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    With {
        manager: Expr,
        target: Option<Expr>,
        body: Vec<Statement>,
    },
    Try {
        body: Vec<Statement>,
        handlers: Vec<ExceptClause>,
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
pub struct ExceptClause {
    pub class: Option<Expr>,
    pub name: Option<String>,
    pub body: Vec<Statement>,
}
