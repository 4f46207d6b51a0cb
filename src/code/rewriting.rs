//! Goes from forms to code: a scene's steps as lines, and one step's new options into its call.

use itertools::Itertools;

use super::Forward;
use crate::error::{At, Result, Span, refuse};
use crate::frameworks::{Rules, python};
use crate::ops::Step;
use crate::python::syntax::{Action, Kind, Node, Passed};
use crate::scene::{Plan, Scene, Topology, run};

/// A scene's steps as code on its own inputs, in the first library that can say them.
pub fn as_code(scene: &Scene) -> Result<String> {
    const LIBRARIES: [Rules; 4] = [Rules::Pytorch, Rules::Numpy, Rules::Jax, Rules::Tensorflow];
    let (topology, wanted) = (
        Topology::new(scene)?,
        Plan::new(scene)?.operands.swap_remove(scene.steps.len()).signature,
    );
    let in_library = |library: Rules| {
        let lines = Forward::new(scene, &topology, library)?.lines.join("\n");
        let renamed = topology
            .given()
            .map(|id| &topology.names[id])
            .filter(|name| python::variable(name) != **name);
        let loads = renamed
            .map(|name| format!("{} = np.load(\"{name}.npy\")\n", python::variable(name)))
            .join("");
        let body = format!("{loads}{lines}\n");
        // Methods alone would not say whose they are.
        let own = if library == Rules::Numpy { "np" } else { "" };
        let code = format!("{}\n{body}", super::imports_for(&format!("{own} {body}"), library));
        let result = run(&scene.clone().rules(library).with_code(&code, scene.given())?)?;
        match result.value(result.scene().steps.len())?.signature() {
            same if same == wanted => Ok(code),
            other => refuse!("{} would make the result {other}, and not {wanted}", library.title()),
        }
    };
    let mut attempts =
        LIBRARIES.into_iter().sorted_by_key(|&library| library != scene.rules).map(in_library);
    let first = attempts.next().expect("there are libraries");
    first.or_else(|error| attempts.find(Result::is_ok).unwrap_or(Err(error)))
}

/// The scene's code with other options for step `k`. One argument changes if that is enough, and
/// otherwise that one call.
pub fn rewritten(scene: &Scene, k: usize, mut step: Step) -> Result<String> {
    let Some(script) =
        scene.script.as_ref().filter(|script| k < script.steps.len() && script.is_whole_call(k))
    else {
        refuse!(at "steps[{k}]", "this step is only a part of a call, so change it in the code");
    };
    if let (Step::Dropout(new), Step::Dropout(old)) = (&mut step, &scene.steps[k]) {
        new.seed = old.seed;
    }
    let (plan, span, code) = (Plan::new(scene)?, script.steps[k].span, &script.code);
    let operands = plan.topology.of_inputs(k, &plan.operands);
    // Options that are written differently can still give the same operator.
    let operator = |step: &Step| {
        scene.dialect(k).resolve(step, scene.setting(&operands)).map(|op| format!("{op:?}"))
    };
    let wanted = operator(&step).at(format_args!("steps[{k}]"))?;
    let written = |name: &String| {
        let found = script
            .expressions
            .iter()
            .filter(|(own, held)| held == name && span.holds(*own) && *own != span);
        found
            .max_by_key(|(own, _)| own.to - own.from)
            .map_or(name.clone(), |(own, _)| bracketed(own.of(code)))
    };
    let names = python::operands(&plan.topology.of_inputs(k, &plan.topology.names), &operands)
        .iter()
        .map(written)
        .collect_vec();
    let library = if script.steps[k].dialect.rules == Rules::Default {
        Rules::Pytorch
    } else {
        script.steps[k].dialect.rules
    };
    let spelled =
        library.spell(&step, &names, scene.setting(&operands)).at(format_args!("steps[{k}]"))?;

    let with_call = |call: &str| format!("{}{call}{}", &code[..span.from], &code[span.to..]);
    let gives_it = |code: &String| {
        // Later lines may no longer fit, and will say so themselves.
        let end =
            code[span.from..].len() - (script.code.len() - statement_end(script, span)) + span.from;
        let steps = scene
            .with_code(&code[..end], scene.given())
            .or_else(|_| scene.with_code(code, scene.given()))
            .map(|scene| scene.steps);
        steps.is_ok_and(|steps| {
            steps.get(k).is_some_and(|step| operator(step).is_ok_and(|op| op == wanted))
        })
    };
    let mut candidates = [span.of(code).to_string()]
        .into_iter()
        .chain(edits(span.of(code), &spelled))
        .map(|call| with_call(&call));
    Ok(candidates.find(gives_it).unwrap_or_else(|| with_call(&bracketed(&spelled))))
}

fn statement_end(script: &crate::script::Script, span: Span) -> usize {
    script
        .statements
        .iter()
        .find(|(statement, _)| statement.holds(span))
        .map_or(script.code.len(), |(statement, _)| statement.to)
}

fn expression(text: &str) -> Option<Node> {
    match crate::python::parse(text).ok()?.statements.pop()?.action {
        Action::Evaluate(node) => Some(node),
        _ => None,
    }
}

/// So that it can stand before a dot or beside an operator.
fn bracketed(text: &str) -> String {
    match expression(text).map(|node| node.kind) {
        Some(
            Kind::Binary(..)
            | Kind::Comparison(..)
            | Kind::Unary(..)
            | Kind::Choice(_)
            | Kind::Named(..),
        )
        | None => {
            format!("({text})")
        }
        Some(_) => text.into(),
    }
}

/// Those of a call, and of the calls that it is wrapped in or applied to.
fn arguments(node: &Node) -> Vec<Passed> {
    match &node.kind {
        Kind::Call(callee, passed) => passed.iter().cloned().chain(arguments(callee)).collect(),
        Kind::Index(base, _) | Kind::Attribute(base, _) => arguments(base),
        _ => vec![],
    }
}

/// Each way to change, add or drop one argument of `call`, with the values that `model` has.
fn edits(call: &str, model: &str) -> Vec<String> {
    let (Some(Node { kind: Kind::Call(_, own), .. }), Some(new)) =
        (expression(call), expression(model))
    else {
        return vec![];
    };
    let replaced =
        |Span { from, to }: Span, text: &str| format!("{}{text}{}", &call[..from], &call[to..]);
    let mut edits = vec![];
    for Passed { keyword, value, .. } in arguments(&new) {
        let whole = value.span.of(model);
        let inner = matches!(value.kind, Kind::List(_) | Kind::Tuple(_))
            .then(|| whole[1..whole.len() - 1].trim_end_matches(','));
        let is_single =
            matches!(&value.kind, Kind::List(items) | Kind::Tuple(items) if items.len() == 1);
        for text in inner.filter(|_| is_single).into_iter().chain([whole]) {
            edits.extend(own.iter().map(|passed| replaced(passed.value.span, text)));
            let end = own.last().map_or(call.len() - 1, |passed| passed.span.to);
            let (comma, equals) =
                (if own.is_empty() { "" } else { ", " }, if keyword.is_empty() { "" } else { "=" });
            edits.push(replaced(
                Span { from: end, to: end },
                &format!("{comma}{keyword}{equals}{text}"),
            ));
        }
        // As in x.view(2, 3).
        if let (Some(inner), [first, .., last]) = (inner, &own[..]) {
            edits.insert(0, replaced(Span { from: first.span.from, to: last.span.to }, inner));
        }
    }
    let dropped = own.iter().enumerate().map(|(i, passed)| {
        replaced(
            Span { from: if i > 0 { own[i - 1].span.to } else { passed.span.from }, ..passed.span },
            "",
        )
    });
    edits.into_iter().chain(dropped).collect()
}
