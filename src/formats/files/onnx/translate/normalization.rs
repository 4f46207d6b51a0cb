//! Softmax and the normalizations, whose scales and shifts are steps of their own.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Row, Source};
use crate::error::{Result, refuse};

pub const TABLE: &[Row] = &[
    ("Softmax", 1, |s| by_lanes(s, |s, x, axis| s.with("softmax", x, json!({"axis": axis})))),
    ("LogSoftmax", 1, |s| {
        by_lanes(s, |s, x, axis| {
            let lanes = json!({"axes": [axis], "keepDims": true});
            let most = s.with("max", x.clone(), lanes.clone());
            let shifted = s.step("sub", &[x, most]);
            let powers = s.step("exp", std::slice::from_ref(&shifted));
            let sum = s.with("sum", powers, lanes);
            let logarithm = s.step("log", &[sum]);
            s.step("sub", &[shifted, logarithm])
        })
    }),
    ("SoftmaxCrossEntropyLoss", 3, |s| {
        if s.node.input(2).is_some()
            || s.node.int("ignore_index").is_some()
            || s.text("reduction", "mean") != "mean"
        {
            refuse!(
                "Tilescope has steps for the plain mean of the losses, with no weights and no ignored label"
            );
        }
        let (mut logits, rank) = (s.input(0)?, s.of(0)?.rank());
        if rank > 2 {
            logits = s.with(
                "transpose",
                logits,
                json!({"axes": ([0].into_iter().chain(2..rank).chain([1]).collect_vec())}),
            );
        }
        let labels = s.input(1)?;
        Ok(s.step("cross_entropy", &[logits, labels]))
    }),
    ("LayerNormalization", 3, |s| {
        let normalized = normalized(s, (s.axis(-1)?..s.of(0)?.rank()).collect())?;
        affine(s, normalized, Source::input)
    }),
    ("RMSNormalization", 2, |s| {
        let (x, axes) = (s.input(0)?, (s.axis(-1)?..s.of(0)?.rank()).collect_vec());
        let squares = s.step("mul", &[x.clone(), x.clone()]);
        let mean = s.with("mean", squares, json!({"axes": axes, "keepDims": true}));
        let scaled = over_root(s, x, mean);
        affine(s, scaled, Source::input)
    }),
    ("InstanceNormalization", 3, |s| {
        let normalized = normalized(s, (2..s.of(0)?.rank()).collect())?;
        affine(s, normalized, by_channel)
    }),
    ("BatchNormalization", 5, |s| {
        let rank = s.of(0)?.rank();
        let normalized = if s.is_set("training_mode") {
            normalized(s, (0..rank).filter(|&axis| axis != 1).collect())?
        } else {
            let (x, mean, variance) = (s.input(0)?, by_channel(s, 3)?, by_channel(s, 4)?);
            let centred = s.step("sub", &[x, mean]);
            over_root(s, centred, variance)
        };
        affine(s, normalized, by_channel)
    }),
];

/// Before opset 13, a lane is the axis and every one after it.
fn by_lanes(s: &mut Source, along: fn(&mut Source, Value, usize) -> Value) -> Result<Value> {
    let is_old = s.draft.opset < 13;
    let (x, own, axis) = (s.input(0)?, s.of(0)?.shape, s.axis(if is_old { 1 } else { -1 })?);
    if !is_old || axis + 1 == own.len() {
        return Ok(along(s, x, axis));
    }
    let flat = s.with(
        "reshape",
        x,
        json!({"shape": ([&own[..axis], &[own[axis..].iter().product()]].concat())}),
    );
    let result = along(s, flat, axis);
    Ok(s.with("reshape", result, json!({"shape": own})))
}

fn normalized(s: &mut Source, axes: Vec<usize>) -> Result<Value> {
    s.only("normalize", json!({"axes": axes, "epsilon": s.float("epsilon", 1e-5)}))
}

fn over_root(s: &mut Source, x: Value, variance: Value) -> Value {
    let safe = s.step("add", &[variance, json!(s.float("epsilon", 1e-5))]);
    let root = s.step("sqrt", &[safe]);
    s.step("div", &[x, root])
}

/// A vector with a cell for each channel, shaped to meet axis 1 of the first input.
fn by_channel(s: &mut Source, position: usize) -> Result<Value> {
    let (vector, after) = (s.input(position)?, s.of(0)?.rank().saturating_sub(2));
    let sizes = [vec![s.of(position)?.size()], vec![1; after]].concat();
    Ok(if after == 0 { vector } else { s.with("reshape", vector, json!({"shape": sizes})) })
}

/// Multiplies by the second input and adds the third, if there is one.
fn affine<'d, 'a>(
    s: &mut Source<'d, 'a>,
    mut x: Value,
    read: fn(&mut Source<'d, 'a>, usize) -> Result<Value>,
) -> Result<Value> {
    for (op, position) in [("mul", 1), ("add", 2)] {
        if s.node.input(position).is_some() {
            let operand = read(s, position)?;
            x = s.step(op, &[x, operand]);
        }
    }
    Ok(x)
}
