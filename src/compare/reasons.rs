//! One sentence on why frameworks differ.

use itertools::Itertools;

use super::verdicts::{Agreement, Candidate, is_unmodelled};
use crate::error::Error;
use crate::kernels::{one_hot::Lookup, softmax::Rounding};
use crate::ops::{Combine, Op, Operator, Step};

pub fn why(step: &Step, agreements: &[Agreement], refused: &[(Candidate, Error)]) -> String {
    let mut clauses = vec![];
    if let [own, others @ ..] = agreements
        && !others.is_empty()
    {
        let describer = describer(&own.op, &others[0].op);
        let convention = |agreement: &Agreement| {
            format!("in {}, {}", names(&agreement.members), describer(&agreement.op))
        };
        let distinct = agreements.iter().unique_by(|agreement| describer(&agreement.op));
        clauses.extend(distinct.map(convention));
    }
    let (unmodelled, refused): (Vec<_>, Vec<_>) =
        refused.iter().cloned().partition(|(_, error)| is_unmodelled(error));
    let topic = |(_, error): &(Candidate, Error)| error.topic().unwrap_or("these options");
    for about in refused.iter().map(topic).unique() {
        let who = refused.iter().filter(|refusal| topic(refusal) == about);
        let who = who.map(|(who, _)| who.clone()).collect_vec();
        let verb = if who.len() == 1 { "refuses" } else { "refuse" };
        clauses.push(format!("{} {verb} {about}", names(&who)));
    }
    let masks = match step {
        Step::Dropout(_) => " Each draws its own mask; here they share one.",
        Step::Sum(_)
        | Step::Mean(_)
        | Step::Matmul
        | Step::Einsum(_)
        | Step::Conv(_)
        | Step::ConvTranspose(_) => {
            " The last digits of a sum depend on its order, which is not modelled."
        }
        _ => "",
    };
    let unmodelled = unmodelled.into_iter().map(|(who, _)| who).collect_vec();
    let (every, unknown) = match unmodelled[..] {
        [] => ("Every", String::new()),
        _ => ("Every modelled", format!(" Not modelled: {}.", names(&unmodelled))),
    };
    match clauses.is_empty() {
        true => format!("{every} framework gives the same result.{unknown}{masks}"),
        false => format!("They differ: {}.{unknown}{masks}", clauses.join("; ")),
    }
}

/// `NumPy, JAX and ONNX`
pub fn names(who: &[Candidate]) -> String {
    match who {
        [] => String::new(),
        [only] => only.name.clone(),
        [most @ .., last] => {
            format!("{} and {}", most.iter().map(|one| &one.name).join(", "), last.name)
        }
    }
}

/// Chooses a function that describes the convention in which these two operators differ. It can
/// describe any other operator too.
fn describer(a: &Op, b: &Op) -> fn(&Op) -> String {
    match (a, b) {
        _ if a.output().dtype != b.output().dtype => |op| match op {
            Op::Array(op) => format!("the result is {}", op.output().dtype),
            _ => format!("integers become {}", op.output().dtype),
        },
        (Op::Pad(a), Op::Pad(b)) if a.indexed.fill != b.indexed.fill => |op| {
            let (dtype, fill) = (op.output().dtype, op.indexed().map_or(0, |op| op.fill));
            format!("the pad value ends up as {}", dtype.decode(fill))
        },
        (Op::Softmax(a), Op::Softmax(b)) if a.lanes.len != b.lanes.len => |op| match op {
            Op::Softmax(op) if op.axes.len() > 1 => {
                format!("axis {} and all after it sum to one, as before opset 13", op.axes.start)
            }
            _ => "one axis sums to one".into(),
        },
        (Op::OneHot(a), Op::OneHot(b)) if a.cell_values() != b.cell_values() => |op| match op {
            Op::OneHot(op) if op.combine == Combine::Blend => {
                "off and on are blended, so 0 × ∞ gives NaN".into()
            }
            _ => "off or on is selected".into(),
        },
        _ => |op| convention(op).into(),
    }
}

fn convention(op: &Op) -> &'static str {
    match op {
        Op::Pad(op) if op.after_flips.iter().all(|rule| rule.count == rule.input_len) => {
            "the border is laid before cropping, so it can copy cropped cells"
        }
        Op::Pad(_) => "cropping comes first, so the border copies only what is left",
        Op::OneHot(op) => match op.lookup {
            Lookup::FromZero => "a negative index lights nothing and a fraction is truncated",
            Lookup::FromEitherEnd => "a negative index counts from the end",
            Lookup::Exact => "only an index equal to a position lights it",
        },
        Op::Dropout(op) if !op.drops() => "a Dropout before opset 12 always runs for inference",
        Op::Dropout(op) if op.factors[1].is_nan() => "0 times an overflowed scale gives NaN",
        Op::Dropout(_) => "cells are dropped and the rest scaled",
        Op::Softmax(op) => match op.rounding {
            Rounding::EachStep => "each exponential and the sum's reciprocal are rounded",
            Rounding::Once => "the work is in float32 and only the result is rounded",
            Rounding::SumThenDivide => "each exponential and the sum are rounded",
            Rounding::EachAddition => "the sum is rounded after every addition",
        },
        Op::Array(_) => "the operands are promoted to a type of its own choosing",
        Op::Slice(op) if op.output().size() == 0 => "bounds past the axis select nothing",
        Op::Slice(_) | Op::Subsample(_) => "bounds past the axis are moved onto it",
    }
}
