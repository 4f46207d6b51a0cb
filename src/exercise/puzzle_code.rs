//! Parts an author's code into the tensors that a puzzle shows and the statements that solve it.

use itertools::Itertools;

use crate::error::{Result, Span};
use crate::python;
use crate::scene::{Scene, Source};
use crate::script::{self, Input, Script};

/// Each by the name that it is shown under, which is also its name in an answer.
pub type Inputs = Vec<(String, Source)>;

/// The scene's tensors that its code reads, and those that the code makes and puts in variables.
/// Beside the scene's own, plain indices that it makes are a part of the answer, and stay hidden.
pub fn inputs(scene: &Scene) -> Inputs {
    let Some(script) = &scene.script else { return scene.given() };
    let is_read = |input: &Input| script.expressions.iter().any(|(_, name)| *name == input.name);
    let given = script.inputs.iter().filter(|input| given_name(input).is_some()).collect_vec();
    let is_shown = |input: &Input, source: &Source| match given_name(input) {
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

fn given_name(input: &Input) -> Option<&String> {
    match &input.source {
        script::Source::Given(name) => Some(name),
        script::Source::Made(_) | script::Source::Unknown(_) => None,
    }
}

/// The statement that first puts a tensor in a variable.
fn maker(script: &Script, name: &str) -> Option<Span> {
    script.statements.iter().find(|(_, held)| held == name).map(|&(span, _)| span)
}

/// The code, changed to read `inputs` where it made them or knew them by another name.
pub fn on_inputs(script: &Script, inputs: &Inputs) -> String {
    let (mut code, mut edits) = (String::new(), vec![]);
    let shown = |input: &&Input| inputs.iter().any(|(name, _)| *name == input.name);
    for input @ Input { name, .. } in script.inputs.iter().filter(shown) {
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
        // One statement may make several.
        if span.from >= end {
            code += &format!("{}{text}", &script.code[end..span.from]);
            end = span.to;
        }
    }
    code + &script.code[end..]
}

pub fn statements(code: &str) -> Result<Vec<&str>> {
    Ok(python::parse(code)?.statements.iter().map(|statement| statement.span.of(code)).collect())
}

/// Code that has run, on one line and without its imports.
pub fn quoted(code: &str) -> String {
    let is_import = |line: &&str| matches!(line.split(' ').next(), Some("import" | "from"));
    let all = statements(code).expect("it has run");
    all.into_iter().filter(|line| !is_import(line)).map(on_one_line).join("; ")
}

/// Without the breaks and comments that may stand inside its brackets.
pub fn on_one_line(statement: &str) -> String {
    let bare = |line| str::split(line, '#').next().unwrap_or(line).trim().trim_end_matches('\\');
    statement.lines().map(bare).join(" ")
}
