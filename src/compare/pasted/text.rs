//! Pasted text as a program: which expression is the call, and which of its names are tensors.

use itertools::Itertools;

use crate::error::{Result, Span, refuse};
use crate::python::syntax::{Expr, ExprKind, Program, StatementKind};
use crate::python::{TreePart, parse};
use crate::script::usual_names;

/// The variable that the program assigns the call's value to.
pub const RESULT: &str = "pasted";
const MAX_LENGTH: usize = 4096;
/// After a dot, these words are properties of a tensor. Any other word is part of its name, as in
/// `self.weight`.
const PROPERTIES: [&str; 11] =
    ["T", "mT", "H", "mH", "at", "data", "device", "dtype", "ndim", "shape", "size"];
/// Builtins that are passed as arguments.
const TYPES: [&str; 4] = ["bool", "int", "float", "Ellipsis"];

pub struct Pasted<'a> {
    pub text: &'a str,
    program: Program,
    /// The value of the last statement. Earlier statements may import something, or build a layer.
    pub call: Expr,
    /// The names that are read but never assigned, in order.
    pub unknowns: Vec<Unknown>,
}

pub struct Unknown {
    /// As it is written, such as `x` or `self.weight`.
    pub name: String,
    /// Whether a method of it is called.
    pub has_method: bool,
    spans: Vec<Span>,
}

impl Unknown {
    pub fn variable(&self) -> String {
        self.name.replace(|letter: char| !letter.is_alphanumeric(), "_")
    }
}

impl<'a> Pasted<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            refuse!(as Limit, "a call takes at most {MAX_LENGTH} characters, and this has {}", text.len());
        }
        let program = parse(text)?;
        let Some((last, before)) = program.statements.split_last() else {
            refuse!("the text ends where a value should be");
        };
        let (targets, call) = match &last.action {
            StatementKind::Assign { targets, value } => (&targets[..], value),
            StatementKind::Annotate { target, value: Some(value), .. } => {
                (std::slice::from_ref(target), value)
            }
            StatementKind::Evaluate(value) | StatementKind::Return(value) => (&[][..], value),
            _ => refuse!("this is neither a call nor a slice"),
        };
        if targets.iter().any(|target| target.items().is_some()) {
            refuse!("a step has one result, so paste a call that is not unpacked");
        }
        // In `x = F.relu(x)`, the x that is read has no value yet.
        let earlier = parse(&text[..before.last().map_or(0, |own| own.span.to)])?.assigned;
        let is_result = |name: &str| targets.iter().any(|target| target.name() == Some(name));
        let is_unknown = |name: &str| {
            let is_set =
                earlier.contains(name) || program.assigned.contains(name) && !is_result(name);
            let is_imported = program.imported.iter().any(|(own, _)| own == name);
            !(is_set || is_imported || is_usual_name(name) || TYPES.contains(&name))
        };
        let parts = before.iter().map(TreePart::Statement).chain([TreePart::Node(call)]);
        let nodes = parts.flat_map(TreePart::walk).filter_map(TreePart::node).collect_vec();
        let unknowns = unknowns(&nodes, text, &is_unknown);
        Ok(Self { text, call: call.clone(), unknowns, program })
    }

    /// Whether it says whose call it is.
    pub fn names_a_library(&self) -> bool {
        let is_module =
            |name: &String| is_usual_name(name) && !["inf", "nan", "math"].contains(&name.as_str());
        !self.program.imported.is_empty() || self.program.mentioned.iter().any(is_module)
    }

    pub fn names_jax(&self) -> bool {
        let modules = usual_names()
            .iter()
            .filter(|(name, _)| self.program.mentioned.iter().any(|own| own == name));
        let imported = self.program.imported.iter().map(|(_, module)| module.as_str());
        modules
            .map(|(_, module)| *module)
            .chain(imported)
            .any(|module| module.split('.').next() == Some("jax"))
    }

    /// Whether it builds a layer and gives it no input, as `nn.ReLU()` does.
    pub fn is_bare_layer(&self) -> bool {
        let ExprKind::Call(callee, _) = &self.call.kind else { return false };
        let (ExprKind::Attribute(_, name) | ExprKind::Name(name)) = &callee.kind else {
            return false;
        };
        self.unknowns.is_empty() && name.starts_with(char::is_uppercase)
    }

    /// The program whose result is the call's, with a text for each unknown. A bare layer is applied to x.
    /// `setting` comes just before the call.
    pub fn program(&self, values: &[String], setting: &str) -> String {
        let places = self.unknowns.iter().zip(values);
        let places =
            places.flat_map(|(own, value)| own.spans.iter().map(move |&span| (span, value)));
        let places = places.sorted_by_key(|(span, _)| span.from).collect_vec();
        let filled = |whole: Span| {
            let (mut text, mut end) = (String::new(), whole.from);
            for (span, value) in places.iter().filter(|(span, _)| whole.holds(*span)) {
                text = text + &self.text[end..span.from] + value;
                end = span.to;
            }
            text + &self.text[end..whole.to]
        };
        let last = self.program.statements.last().expect("it has a call").span;
        let input = if self.is_bare_layer() { "(x)" } else { "" };
        format!(
            "{}{setting}{RESULT} = ({}){input}",
            filled(Span { from: 0, to: last.from }),
            filled(self.call.span)
        )
    }
}

fn is_usual_name(name: &str) -> bool {
    usual_names().iter().any(|(own, _)| *own == name)
}

/// `nodes` has each expression before its parts.
fn unknowns(nodes: &[&Expr], text: &str, is_unknown: &dyn Fn(&str) -> bool) -> Vec<Unknown> {
    fn root(node: &Expr) -> Option<&str> {
        match &node.kind {
            ExprKind::Attribute(base, name) if !PROPERTIES.contains(&name.as_str()) => root(base),
            _ => node.name(),
        }
    }
    let callees = nodes.iter().filter_map(|node| match &node.kind {
        ExprKind::Call(callee, _) => Some(&**callee),
        _ => None,
    });
    let (callees, mut found, mut end) = (callees.collect_vec(), Vec::<Unknown>::new(), 0);
    for node in nodes.iter().sorted_by_key(|node| node.span.from) {
        let is_called = callees.iter().any(|callee| callee.span == node.span);
        if node.span.from < end || is_called || !root(node).is_some_and(is_unknown) {
            continue;
        }
        let (name, span) = (node.span.of(text).to_string(), node.span);
        let is_owner = |callee: &&Expr| matches!(&callee.kind, ExprKind::Attribute(base, _) if base.span == span);
        match found.iter_mut().find(|own| own.name == name) {
            Some(own) => own.spans.push(span),
            None => found.push(Unknown {
                name,
                has_method: callees.iter().any(is_owner),
                spans: vec![span],
            }),
        }
        end = span.to;
    }
    found
}
