//! Splits an author's code into the tensors that a puzzle shows and the statements that solve it.

use itertools::Itertools;

use crate::error::{Result, Span};
use crate::python::syntax::{Expr, ExprKind, Statement, StatementKind};
use crate::python::{self, TreePart};
use crate::scene::{Scene, Source};
use crate::script::{self, Script, ScriptInput};

/// The inputs, each by the name that it is shown under, which is also its name in an answer.
pub type Inputs = Vec<(String, Source)>;

/// The scene's tensors that its code reads, and those that the code makes and assigns to variables.
/// If the scene has tensors of its own, plain indices that the code makes are part of the answer,
/// and stay hidden.
pub fn inputs(scene: &Scene) -> Inputs {
    let Some(script) = &scene.script else { return scene.given() };
    let is_read =
        |input: &ScriptInput| script.expressions.iter().any(|(_, name)| *name == input.name);
    let given = script.inputs.iter().filter(|input| given_name(input).is_some()).collect_vec();
    let is_shown = |input: &ScriptInput, source: &Source| match given_name(input) {
        Some(_) => is_read(input),
        None => {
            let replaces = given.iter().any(|old| given_name(old) == Some(&input.name));
            let is_data = source.signature().dtype.is_float() || script.has_random || replaces;
            maker(script, &input.name).is_some()
                && (is_data || !given.iter().any(|input| is_read(input)))
        }
    };
    let sources = [&scene.input].into_iter().chain(scene.tensors.iter().map(|(_, source)| source));
    let shown = script.inputs.iter().zip(sources).filter(|(input, source)| is_shown(input, source));
    shown.map(|(input, source)| (input.name.clone(), source.clone())).collect()
}

fn given_name(input: &ScriptInput) -> Option<&String> {
    match &input.source {
        script::InputSource::Given(name) => Some(name),
        script::InputSource::Made(_) | script::InputSource::Unknown(_) => None,
    }
}

/// The statement that first assigns a tensor to a variable, if another tensor could be put in its
/// place. That cannot be done in a function, or where each turn of a loop makes its own.
fn maker(script: &Script, name: &str) -> Option<Span> {
    let &(statement, _) = script.statements.iter().find(|(_, held)| held == name)?;
    let made = |&(span, ref held): &(Span, String)| {
        (held == name && statement.holds(span)).then_some(span)
    };
    let own = script.expressions.iter().filter_map(made).collect_vec();
    let is_repeated =
        script.expressions.iter().any(|(span, held)| own.contains(span) && held != name);
    let program = python::parse(&script.code).ok()?;
    let parts = program.statements.iter().flat_map(|own| TreePart::Statement(own).walk());
    let is_in_function = parts.filter_map(TreePart::node).any(|node| match &node.kind {
        ExprKind::Function(function) => function.body.iter().any(|own| own.span.holds(statement)),
        _ => false,
    });
    (!is_repeated && !is_in_function).then_some(statement)
}

/// The code, changed to read `inputs` where it made them or knew them by another name.
pub fn on_inputs(script: &Script, inputs: &Inputs) -> String {
    let (mut code, mut edits) = (String::new(), vec![]);
    let shown = |input: &&ScriptInput| inputs.iter().any(|(name, _)| *name == input.name);
    for input @ ScriptInput { name, .. } in script.inputs.iter().filter(shown) {
        match (given_name(input), maker(script, name)) {
            (Some(variable), _) if variable != name => code += &format!("{variable} = {name}\n"),
            (Some(_), _) | (None, None) => {}
            (None, Some(statement)) => {
                let giving = script.expressions.iter().filter(|(_, held)| held == name);
                let whole = giving
                    .filter(|(span, _)| statement.holds(*span))
                    .max_by_key(|(span, _)| span.to - span.from);
                edits.push(whole.map_or((statement, "pass"), |&(span, _)| (span, name.as_str())));
            }
        }
    }
    let mut end = 0;
    for (span, text) in edits.into_iter().sorted_by_key(|(span, _)| span.from) {
        // One statement may make several inputs.
        if span.from >= end {
            code += &format!("{}{text}", &script.code[end..span.from]);
            end = span.to;
        }
    }
    code + &script.code[end..]
}

/// A statement outside any other.
#[derive(Clone)]
pub struct TopStatement {
    /// On one line and without comments, unless it has a block.
    pub text: String,
    pub has_block: bool,
    is_import: bool,
}

pub fn lines(code: &str) -> Result<Vec<TopStatement>> {
    let tokens = python::tokens(code)?;
    let line = |statement: &Statement| {
        let has_block = match &statement.action {
            // A definition is an assignment whose value stands at its name, or at a decorator before it.
            StatementKind::Assign { targets, value } => value.span.from <= targets[0].span.from,
            StatementKind::If { .. }
            | StatementKind::While { .. }
            | StatementKind::For { .. }
            | StatementKind::With { .. }
            | StatementKind::Try { .. } => true,
            _ => false,
        };
        let own = tokens.iter().map(|&(_, span)| span);
        let own = own.filter(|&span| statement.span.holds(span) && span.from < span.to);
        let text = if has_block { statement.span.of(code).into() } else { joined(own, code) };
        TopStatement {
            text,
            has_block,
            is_import: matches!(statement.action, StatementKind::Import(_)),
        }
    };
    Ok(python::parse(code)?.statements.iter().map(line).collect())
}

/// Joins tokens, with a space for each line break and comment between them.
fn joined(tokens: impl Iterator<Item = Span>, code: &str) -> String {
    let (mut text, mut end) = (String::new(), None);
    for span in tokens {
        let gap = &code[end.unwrap_or(span.from)..span.from];
        text = text + if gap.contains('\n') { " " } else { gap } + span.of(code);
        end = Some(span.to);
    }
    text
}

/// On one line, if no statement has a block.
pub fn together<'a>(lines: impl Iterator<Item = &'a TopStatement> + Clone) -> String {
    let gap = if lines.clone().any(|line| line.has_block) { "\n" } else { "; " };
    lines.map(|line| &line.text).join(gap)
}

/// Code that has run, without its imports.
pub fn quoted(code: &str) -> String {
    together(lines(code).expect("it has run").iter().filter(|line| !line.is_import))
}

/// What code calls, other than its own lambdas and functions, each by the last word of its name.
pub fn calls(code: &str) -> Result<Vec<String>> {
    let program = python::parse(code)?;
    let parts =
        program.statements.iter().flat_map(|own| TreePart::Statement(own).walk()).collect_vec();
    let actions = parts.iter().filter_map(|part| match part {
        TreePart::Statement(statement) => Some(&statement.action),
        TreePart::Node(_) => None,
    });
    // A variable is replaced by what it was assigned, so that no call can pass under another name.
    let meaning = |name: &str| {
        let given = actions.clone().filter_map(|action| match action {
            StatementKind::Assign { targets, value }
                if targets.iter().any(|own| own.name() == Some(name)) =>
            {
                Some(word(value, code))
            }
            StatementKind::Import(imports) => {
                imports.iter().find(|own| own.name == name).map(|own| own.member.clone())
            }
            _ => None,
        });
        match given.collect_vec() {
            none if none.is_empty() => vec![name.to_string()],
            given => given.into_iter().flatten().collect(),
        }
    };
    let called = parts.iter().filter_map(|part| match &part.node()?.kind {
        ExprKind::Call(callee, _) => Some(callee),
        _ => None,
    });
    let names = |callee: &Expr| {
        callee.name().map_or_else(|| word(callee, code).into_iter().collect(), meaning)
    };
    Ok(called.flat_map(|callee| names(callee)).collect())
}

/// None for a function of the code's own, and for a layer, whose class is called where it is built.
fn word(callee: &Expr, code: &str) -> Option<String> {
    match &callee.kind {
        ExprKind::Function(_) | ExprKind::Class(..) | ExprKind::Call(..) => None,
        ExprKind::Attribute(_, name) => Some(name.clone()),
        _ => Some(callee.span.of(code).into()),
    }
}
