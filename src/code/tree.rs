//! A program's text and tree, and where in them a variable gets its value.

use std::collections::BTreeSet;

use crate::error::{Result, Span};
use crate::python::syntax::{Action, Function, Kind, Node, Program};
use crate::python::{Part, parse};

pub struct Tree<'a> {
    pub text: &'a str,
    pub program: Program,
    /// The code's own variables, and the tensors that it is given.
    variables: BTreeSet<String>,
}

impl<'a> Tree<'a> {
    pub fn new(text: &'a str, given: impl IntoIterator<Item = String>) -> Result<Self> {
        let program = parse(text)?;
        let variables = program.assigned.iter().cloned().chain(given).collect();
        Ok(Self { text, program, variables })
    }

    fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.program.statements.iter().flat_map(|statement| Part::Statement(statement).walk())
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.parts().filter_map(Part::node)
    }

    pub fn is_variable(&self, node: &Node) -> bool {
        node.name().is_some_and(|name| self.variables.contains(name))
    }

    /// Whether it is written out, as `-1`, `torch.float32` and `float("inf")` are.
    pub fn is_literal(&self, node: &Node) -> bool {
        !node.walk().any(|part| self.is_variable(part))
    }

    pub fn has_comment(&self, span: Span) -> bool {
        span.of(self.text).contains('#')
    }

    /// The expressions that may have given a variable, an attribute or an entry its value. They are
    /// matched by name alone, so only a run can tell which of them did.
    pub fn sources(&self, node: &Node) -> Vec<&Node> {
        let Some(wanted) = key(node).filter(|_| !self.is_literal(node)) else { return vec![] };
        let mut found = vec![];
        for part in self.parts() {
            match part {
                Part::Statement(statement) => self.assigned(&statement.action, wanted, &mut found),
                Part::Node(Node { kind: Kind::Call(_, passed), .. }) => {
                    // A library's own keyword, as in `F.conv2d(x, w, stride=2)`, sets no variable.
                    let is_own = |call: &Node| match &call.kind {
                        Kind::Call(callee, _) => !self.is_literal(callee),
                        _ => false,
                    };
                    let named = passed.iter().filter(|one| one.keyword == wanted);
                    found.extend(
                        named.filter(|_| part.node().is_some_and(is_own)).map(|one| &one.value),
                    );
                }
                Part::Node(Node { kind: Kind::Dict(entries), .. }) => {
                    let is_wanted =
                        |own: &Node| matches!(&own.kind, Kind::Text(text) if text == wanted);
                    let named =
                        entries.iter().filter(|(own, _)| own.as_ref().is_some_and(is_wanted));
                    found.extend(named.map(|(_, value)| value));
                }
                Part::Node(Node { kind: Kind::Function(function), .. }) => {
                    self.passed_to(function, &function.name, wanted, &mut found)
                }
                Part::Node(Node { kind: Kind::Class(class, _), .. }) => {
                    let methods = class.body.iter().flat_map(|own| Part::Statement(own).children());
                    for method in methods.filter_map(Part::node) {
                        if let Kind::Function(function) = &method.kind
                            && function.name == "__init__"
                        {
                            self.passed_to(function, &class.name, wanted, &mut found);
                        }
                    }
                }
                Part::Node(_) => {}
            }
        }
        found.retain(|source| source.span != node.span);
        found
    }

    fn assigned<'t>(&self, action: &'t Action, wanted: &str, found: &mut Vec<&'t Node>) {
        let mut pairs: Vec<(&Node, &Node)> = match action {
            Action::Assign { targets, value } => targets.iter().map(|own| (own, value)).collect(),
            Action::Annotate { target, value: Some(value), .. } => vec![(target, value)],
            Action::For { target, items, .. } => match items.items() {
                Some(each) => each.iter().map(|item| (target, item)).collect(),
                None => vec![(target, items)],
            },
            _ => vec![],
        };
        while let Some((target, value)) = pairs.pop() {
            match (target.items(), value.items()) {
                (Some(targets), Some(values)) => pairs.extend(targets.iter().zip(values)),
                _ if key(target) == Some(wanted) => found.push(value),
                _ => {}
            }
        }
    }

    /// A parameter's default, and what calls of `name` pass in its position.
    fn passed_to<'t>(
        &'t self,
        function: &'t Function,
        name: &str,
        wanted: &str,
        found: &mut Vec<&'t Node>,
    ) {
        let parameters = function.parameters.iter().skip_while(|first| first.name == "self");
        let Some((position, parameter)) =
            parameters.enumerate().find(|(_, own)| own.name == wanted)
        else {
            return;
        };
        for node in self.nodes() {
            if let Kind::Call(callee, passed) = &node.kind
                && key(callee) == Some(name)
            {
                let argument = passed.get(position).filter(|one| one.keyword.is_empty());
                found.extend(argument.map(|one| &one.value));
            }
        }
        found.extend(&parameter.default);
    }
}

/// The last word of `stride`, `self.stride` or `settings["stride"]`.
pub fn key(node: &Node) -> Option<&str> {
    match &node.kind {
        Kind::Name(name) | Kind::Attribute(_, name) => Some(name),
        Kind::Index(base, index) => match &index.kind {
            Kind::Text(text) => Some(text),
            _ => key(base),
        },
        _ => None,
    }
}

/// The text as one expression, if it is that.
pub fn expression(text: &str) -> Option<Node> {
    match parse(text).ok()?.statements.pop()?.action {
        Action::Evaluate(node) => Some(node),
        _ => None,
    }
}
