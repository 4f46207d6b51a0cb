//! The tree of straight-line Python. Every part knows where it stands in the text.

use std::rc::Rc;

use crate::error::Span;
use crate::tensor::Scalar;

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
    Name(String),
    Attribute(Box<Node>, String),
    /// A list or a tuple, which differ only in a subscript.
    List {
        items: Vec<Node>,
        is_tuple: bool,
    },
    Starred(Box<Node>),
    Call(Box<Node>, Vec<Passed>),
    Index(Box<Node>, Box<Node>),
    /// `start:end:step`, with `None` for what is left out.
    Range(Box<[Node; 3]>),
    Unary(&'static str, Box<Node>),
    Binary(&'static str, Box<[Node; 2]>),
    /// `then if condition else otherwise`, in that order.
    Choice(Box<[Node; 3]>),
    /// `name := value`
    Named(String, Box<Node>),
    Function(Rc<Function>),
}

/// An argument, or a parameter with its default. A positional argument has an empty keyword.
#[derive(Clone, Debug)]
pub struct Passed {
    pub keyword: String,
    pub value: Node,
    pub span: Span,
}

#[derive(Debug)]
pub struct Function {
    /// Each with its default, if it has one.
    pub parameters: Vec<(String, Option<Node>)>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Statement {
    pub action: Action,
    pub span: Span,
}

#[derive(Debug)]
pub enum Action {
    /// Each new name, and the dotted path that it stands for.
    Import(Vec<(String, String)>),
    Assign {
        targets: Vec<Node>,
        value: Node,
    },
    /// `target += …`, whose value is the whole sum.
    Update {
        target: Node,
        value: Node,
    },
    Evaluate(Node),
    Return(Node),
    /// A `with` and its body.
    Block(Vec<Statement>),
}
