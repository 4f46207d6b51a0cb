//! Phrases for what has no name: an expression as it was written, or a step inside a call or a node.

use itertools::Itertools;

use super::phrase::Phrase;
use crate::error::Span;
use crate::ops::Step;
use crate::python::syntax::{Expr, ExprKind, Passed, Program};
use crate::script::usual_names;

/// Deeper parts of an expression would have no room in a title.
const MAX_DEPTH: usize = 6;

/// The phrase for an expression, without `self.` and the libraries' modules.
pub fn of_expression(node: &Expr, program: &Program, code: &str) -> Phrase {
    Writer { program, code }.phrase(node, 0)
}

struct Writer<'a> {
    program: &'a Program,
    code: &'a str,
}

impl Writer<'_> {
    fn phrase(&self, node: &Expr, depth: usize) -> Phrase {
        let inner = |node: &Expr| self.phrase(node, depth + 1);
        match &node.kind {
            _ if depth > MAX_DEPTH => Phrase::gap(),
            ExprKind::Name(name) => Phrase::name(name),
            ExprKind::Number(_) => Phrase::name(node.span.of(self.code)),
            ExprKind::Attribute(owner, name) if self.is_understood(owner) => Phrase::name(name),
            ExprKind::Attribute(owner, name) => inner(owner).attribute(name),
            ExprKind::Index(owner, _) => {
                let rest = Span { from: owner.span.to, ..node.span }.of(self.code);
                let inside = rest.split_once('[').and_then(|(_, rest)| rest.rsplit_once(']'));
                inner(owner).index(&Phrase::literal(inside.map_or("", |(inside, _)| inside)))
            }
            ExprKind::Call(callee, passed) => {
                let argument = |Passed { keyword, value, .. }: &Passed| match &keyword[..] {
                    "" => inner(value),
                    "**" => Phrase::gap(),
                    keyword => inner(value).keyword(keyword),
                };
                let arguments = passed.iter().map(argument).collect_vec();
                match &callee.kind {
                    ExprKind::Attribute(owner, name) if !self.is_understood(owner) => {
                        inner(owner).method(name, &arguments)
                    }
                    _ => Phrase::call(&inner(callee).title().cell(&[]), &arguments),
                }
            }
            ExprKind::List(items) => {
                Phrase::list(['[', ']'], &items.iter().map(inner).collect_vec())
            }
            ExprKind::Tuple(items) if items.len() > 1 => {
                Phrase::list(['(', ')'], &items.iter().map(inner).collect_vec())
            }
            ExprKind::Unary(sign @ ("-" | "+" | "~"), operand) => inner(operand).after(sign),
            ExprKind::Binary(sign, sides) => {
                Phrase::between(sign, &inner(&sides[0]), &inner(&sides[1]))
            }
            ExprKind::Comparison(left, rest) if rest.len() == 1 => {
                Phrase::between(rest[0].0, &inner(left), &inner(&rest[0].1))
            }
            ExprKind::Named(name, _) => Phrase::name(name),
            ExprKind::None | ExprKind::Text(_) | ExprKind::Starred(_) => {
                Phrase::literal(node.span.of(self.code))
            }
            _ => Phrase::gap(),
        }
    }

    /// Whether it is `self`, or a module such as `np` or `torch.nn.functional`.
    fn is_understood(&self, node: &Expr) -> bool {
        match &node.kind {
            ExprKind::Name(name) if self.program.assigned.contains(name) => name == "self",
            ExprKind::Name(name) => {
                name == "self"
                    || self.program.imported.iter().any(|(own, _)| own == name)
                    || usual_names().iter().any(|(own, _)| own == name)
            }
            ExprKind::Attribute(owner, _) => {
                owner.name() != Some("self") && self.is_understood(owner)
            }
            _ => false,
        }
    }
}

/// A step as code would write it, without its options.
pub fn of_step(step: &Step, operands: &[Phrase]) -> Phrase {
    let sign = match step {
        Step::Add => "+",
        Step::Sub => "-",
        Step::Mul => "*",
        Step::Div => "/",
        Step::FloorDiv => "//",
        Step::Mod => "%",
        Step::Pow => "**",
        Step::Matmul => "@",
        Step::Less => "<",
        Step::LessEqual => "<=",
        Step::Greater => ">",
        Step::GreaterEqual => ">=",
        Step::Equal => "==",
        Step::NotEqual => "!=",
        Step::And => "&",
        Step::Or => "|",
        Step::Xor => "^",
        Step::Neg => return operands[0].after("-"),
        Step::Not => return operands[0].after("~"),
        Step::Slice(_) if operands[0].is_name() => return operands[0].index(&Phrase::gap()),
        Step::Transpose(options) if options.reverses() => return operands[0].attribute("T"),
        _ => return Phrase::call(step.name(), operands),
    };
    match operands.iter().all(Phrase::is_gap) {
        true => Phrase::call(step.name(), operands),
        false => Phrase::between(sign, &operands[0], &operands[1]),
    }
}
