//! A program's text and tree, and where in them a variable gets its value.

use std::collections::BTreeSet;

use crate::error::{Result, Span};
use crate::python::syntax::{Expr, ExprKind, FunctionDef, Program, StatementKind};
use crate::python::{TreePart, parse};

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

    fn parts(&self) -> impl Iterator<Item = TreePart<'_>> {
        self.program.statements.iter().flat_map(|statement| TreePart::Statement(statement).walk())
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Expr> {
        self.parts().filter_map(TreePart::node)
    }

    pub fn is_variable(&self, node: &Expr) -> bool {
        node.name().is_some_and(|name| self.variables.contains(name))
    }

    /// Whether it is written out, as `-1`, `torch.float32` and `float("inf")` are.
    pub fn is_literal(&self, node: &Expr) -> bool {
        !node.walk().any(|part| self.is_variable(part))
    }

    pub fn has_comment(&self, span: Span) -> bool {
        span.of(self.text).contains('#')
    }

    /// The expressions that may have given a variable, an attribute or an entry its value. They are
    /// matched by name alone, so only a run can tell which of them did.
    pub fn sources(&self, node: &Expr) -> Vec<&Expr> {
        let Some(wanted) = key(node).filter(|_| !self.is_literal(node)) else { return vec![] };
        let mut found = vec![];
        for part in self.parts() {
            match part {
                TreePart::Statement(statement) => {
                    self.assigned(&statement.action, wanted, &mut found)
                }
                TreePart::Node(Expr { kind: ExprKind::Call(_, passed), .. }) => {
                    // A library's own keyword, as in `F.conv2d(x, w, stride=2)`, sets no variable.
                    let is_own = |call: &Expr| match &call.kind {
                        ExprKind::Call(callee, _) => !self.is_literal(callee),
                        _ => false,
                    };
                    let named = passed.iter().filter(|one| one.keyword == wanted);
                    found.extend(
                        named.filter(|_| part.node().is_some_and(is_own)).map(|one| &one.value),
                    );
                }
                TreePart::Node(Expr { kind: ExprKind::Dict(entries), .. }) => {
                    let is_wanted =
                        |own: &Expr| matches!(&own.kind, ExprKind::Text(text) if text == wanted);
                    let named =
                        entries.iter().filter(|(own, _)| own.as_ref().is_some_and(is_wanted));
                    found.extend(named.map(|(_, value)| value));
                }
                TreePart::Node(Expr { kind: ExprKind::Function(function), .. }) => {
                    self.passed_to(function, &function.name, wanted, &mut found)
                }
                TreePart::Node(Expr { kind: ExprKind::Class(class, _), .. }) => {
                    let methods =
                        class.body.iter().flat_map(|own| TreePart::Statement(own).children());
                    for method in methods.filter_map(TreePart::node) {
                        if let ExprKind::Function(function) = &method.kind
                            && function.name == "__init__"
                        {
                            self.passed_to(function, &class.name, wanted, &mut found);
                        }
                    }
                }
                TreePart::Node(_) => {}
            }
        }
        found.retain(|source| source.span != node.span);
        found
    }

    fn assigned<'t>(&self, action: &'t StatementKind, wanted: &str, found: &mut Vec<&'t Expr>) {
        let mut pairs: Vec<(&Expr, &Expr)> = match action {
            StatementKind::Assign { targets, value } => {
                targets.iter().map(|own| (own, value)).collect()
            }
            StatementKind::Annotate { target, value: Some(value), .. } => vec![(target, value)],
            StatementKind::For { target, items, .. } => match items.items() {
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
        function: &'t FunctionDef,
        name: &str,
        wanted: &str,
        found: &mut Vec<&'t Expr>,
    ) {
        let parameters = function.parameters.iter().skip_while(|first| first.name == "self");
        let Some((position, parameter)) =
            parameters.enumerate().find(|(_, own)| own.name == wanted)
        else {
            return;
        };
        for node in self.nodes() {
            if let ExprKind::Call(callee, passed) = &node.kind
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
pub fn key(node: &Expr) -> Option<&str> {
    match &node.kind {
        ExprKind::Name(name) | ExprKind::Attribute(_, name) => Some(name),
        ExprKind::Index(base, index) => match &index.kind {
            ExprKind::Text(text) => Some(text),
            _ => key(base),
        },
        _ => None,
    }
}

/// The text as one expression, if it is that.
pub fn expression(text: &str) -> Option<Expr> {
    match parse(text).ok()?.statements.pop()?.action {
        StatementKind::Evaluate(node) => Some(node),
        _ => None,
    }
}
