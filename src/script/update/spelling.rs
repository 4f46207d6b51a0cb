//! The names that the user's code gives to the operands of its steps.

use crate::error::{Result, Span};
use crate::ops::Step;
use crate::python::syntax::{Expr, ExprKind, Passed, Program, StatementKind};
use crate::python::{TreePart, parse};

/// The most letters of code that can serve as a name.
const LONGEST: usize = 32;

pub struct OperandNames<'a> {
    code: &'a str,
    program: Program,
}

#[derive(Clone)]
pub struct Spelt {
    pub text: String,
    /// Whether it is a variable, an attribute or an entry, and not a calculation.
    pub is_place: bool,
}

impl<'a> OperandNames<'a> {
    pub fn new(code: &'a str) -> Result<Self> {
        Ok(Self { code, program: parse(code)? })
    }

    /// The code at `span`, if it is short.
    pub fn text(&self, span: Span) -> Option<String> {
        let text = self.code.get(span.from..span.to)?;
        let is_short = (1..=LONGEST).contains(&text.chars().count()) && !text.contains('\n');
        is_short.then(|| text.strip_prefix("self.").unwrap_or(text).into())
    }

    /// How each of a step's `count` operands is written, if the code at `span` is plainly that
    /// step.
    pub fn operands(&self, span: Span, step: &Step, count: usize) -> Vec<Option<Spelt>> {
        let parts = self.program.statements.iter().flat_map(|own| TreePart::Statement(own).walk());
        let mut found = parts.filter_map(|part| match part {
            TreePart::Statement(statement) => match &statement.action {
                StatementKind::Update { target, symbol, value } if statement.span == span => {
                    is_sign_of(symbol, step).then(|| vec![target, value])
                }
                _ => None,
            },
            TreePart::Node(node) if node.span == span => match &node.kind {
                ExprKind::Binary(symbol, sides) => {
                    is_sign_of(symbol, step).then(|| sides.iter().collect())
                }
                ExprKind::Unary("-", operand) => (*step == Step::Neg).then(|| vec![&**operand]),
                ExprKind::Call(callee, passed) => of_call(callee, passed, step, count),
                _ => None,
            },
            TreePart::Node(_) => None,
        });
        match found.find(|nodes| nodes.len() == count) {
            Some(nodes) => nodes.into_iter().map(|node| self.spelt(node)).collect(),
            None => vec![None; count],
        }
    }

    /// None for a literal number, which needs no name.
    fn spelt(&self, node: &Expr) -> Option<Spelt> {
        let is_number = |node: &Expr| matches!(node.kind, ExprKind::Number(_));
        let is_place = match &node.kind {
            ExprKind::Number(_) => return None,
            ExprKind::Unary(_, operand) if is_number(operand) => return None,
            ExprKind::Name(_) | ExprKind::Attribute(..) | ExprKind::Index(..) => true,
            _ => false,
        };
        let text = self.text(node.span)?;
        let is_arithmetic = matches!(node.kind, ExprKind::Binary(..) | ExprKind::Unary(..));
        Some(Spelt { text: if is_arithmetic { typeset(&text) } else { text }, is_place })
    }
}

/// Puts a name in brackets if it is itself a calculation.
pub fn enclosed(name: &str) -> String {
    let mut depth = 0;
    let is_compound = name.chars().any(|letter| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        depth == 0 && " +-−*×/^@%<>".contains(letter)
    });
    if is_compound { format!("({name})") } else { name.into() }
}

fn typeset(code: &str) -> String {
    code.replace(" ** ", "^").replace("**", "^").replace('*', "×").replace('-', "−")
}

fn is_sign_of(symbol: &str, step: &Step) -> bool {
    matches!(
        (symbol.trim_end_matches('='), step),
        ("+", Step::Add)
            | ("-", Step::Sub)
            | ("*", Step::Mul)
            | ("/", Step::Div)
            | ("**", Step::Pow)
    )
}

/// The operands of calls such as `torch.sqrt(v)`, `v.mul_(beta)` and `w.assign_sub(change)`, and of
/// the product in `w.add_(g, alpha=-lr)`.
fn of_call<'a>(
    callee: &'a Expr,
    passed: &'a [Passed],
    step: &Step,
    count: usize,
) -> Option<Vec<&'a Expr>> {
    let ExprKind::Attribute(owner, name) = &callee.kind else { return None };
    let name = name.trim_start_matches("assign_").trim_end_matches('_');
    let mut operands: Vec<_> =
        passed.iter().filter(|own| own.keyword.is_empty()).map(|own| &own.value).collect();
    if let ("add" | "sub", Step::Mul) = (name, step) {
        let alpha = passed.iter().find(|own| own.keyword == "alpha")?;
        return Some(vec![operands.pop()?, &alpha.value]);
    }
    // A step with bounds has them all as operands, even those that its call leaves out.
    if name != step.name() || count > 2 {
        return None;
    }
    if operands.len() < count {
        operands.insert(0, owner);
    }
    Some(operands)
}
