//! The normalizations, whose scales and shifts are steps of their own. None is worked out in 16 bits.

use super::writing::{number, over, signed};
use super::{NodeReader, OperatorRow, Wire, row};
use crate::error::{Result, refuse};
use crate::ops::{LogSoftmax, Normalize, Step};

pub const TABLE: &[OperatorRow] = &[
    row("LogSoftmax", ["input", ""], |s| {
        by_lanes(s, |axis| Step::LogSoftmax(LogSoftmax::new().axis(axis)))
    }),
    row("LayerNormalization", ["X Scale B", ""], |s| {
        let normalized = normalized(s, s.floats()?, s.axis(-1)?..s.first.rank())?;
        affine(s, normalized, |operand| s.check_stretches(operand, &s.first.shape))
    }),
    row("RMSNormalization", ["X scale", ""], |s| {
        let (x, scale) = (s.widened(s.floats()?)?, s.input(1)?);
        let squares = s.step(Step::Mul, &[x, x]);
        let mean = s.step(Step::Mean(over(s.axis(-1)?..s.first.rank())), &[squares]);
        let normalized = s.cast(over_root(s, x, mean)?, s.of(scale)?.dtype)?;
        Ok(s.step(Step::Mul, &[normalized, s.check_stretches(scale, &s.first.shape)?]))
    }),
    row("InstanceNormalization", ["input scale B", ""], |s| {
        affine(s, normalized(s, s.floats()?, 2..s.first.rank())?, |vector| by_channel(s, vector))
    }),
    row("GroupNormalization", ["X scale bias", ""], in_groups),
    row("BatchNormalization", ["X scale B input_mean input_var", ""], over_the_batch),
    row("LpNormalization", ["input", ""], |s| {
        let (x, lanes) = (s.widened(s.floats()?)?, over([s.axis(-1)?]));
        let norm = match s.whole("p")?.unwrap_or(2) {
            1 => s.step(Step::Sum(lanes), &[s.step(Step::Abs, &[x])]),
            2 => s.step(Step::Norm(lanes), &[x]),
            other => refuse!("p is 1 or 2, not {other}"),
        };
        // A lane of zeros stays zeros.
        let divisor =
            s.step(Step::Where, &[s.step(Step::Equal, &[norm, number(0)]), number(1), norm]);
        s.in_own_type(s.step(Step::Div, &[x, divisor]))
    }),
];

/// Before opset 13, a lane is the axis and every one after it.
pub fn by_lanes(s: &NodeReader, along: fn(i64) -> Step) -> Result<Wire> {
    let is_old = s.node.opset < 13;
    let (x, own, axis) = (s.floats()?, &s.first.shape, s.axis(if is_old { 1 } else { -1 })?);
    if !is_old {
        return Ok(s.step(along(axis as i64), &[x]));
    }
    let lanes = s.reshape(x, &[&own[..axis], &[own[axis..].iter().product()]].concat())?;
    s.reshape(s.step(along(axis as i64), &[lanes]), own)
}

fn epsilon(s: &NodeReader) -> Result<f64> {
    match s.dtype("stash_type")? {
        Some(dtype) if !dtype.is_float() || dtype.width() < 4 => {
            refuse!(as Unmodelled, "Tilescope has no steps for a {} that is worked out in {dtype}", s.op())
        }
        _ => s.float("epsilon", 1e-5),
    }
}

/// The step itself keeps its sums in at least float32.
fn normalized(s: &NodeReader, x: Wire, axes: impl IntoIterator<Item = usize>) -> Result<Wire> {
    Ok(s.step(Step::Normalize(Normalize::new().axes(signed(axes)).epsilon(epsilon(s)?)), &[x]))
}

fn over_root(s: &NodeReader, x: Wire, variance: Wire) -> Result<Wire> {
    let safe = s.step(Step::Add, &[variance, number(epsilon(s)?)]);
    Ok(s.step(Step::Div, &[x, s.step(Step::Sqrt, &[safe])]))
}

fn one_each(s: &NodeReader, vector: Wire, count: usize) -> Result<Wire> {
    let of = s.of(vector)?;
    if of.shape != [count] {
        refuse!("{} takes vectors of {count} cells here, not {of}", s.op());
    }
    Ok(vector)
}

fn by_channel(s: &NodeReader, vector: Wire) -> Result<Wire> {
    s.along(one_each(s, vector, s.first.shape.get(1).copied().unwrap_or(1))?, 1)
}

/// Multiplies by the second input and adds the third, if the node has them.
fn affine(s: &NodeReader, mut x: Wire, fitted: impl Fn(Wire) -> Result<Wire>) -> Result<Wire> {
    for (step, position) in [(Step::Mul, 1), (Step::Add, 2)] {
        if let Some(operand) = s.optional(position) {
            x = s.step(step, &[x, fitted(operand)?]);
        }
    }
    s.in_own_type(x)
}

fn in_groups(s: &NodeReader) -> Result<Wire> {
    let (own, groups) = (&s.first.shape, s.required("num_groups", NodeReader::whole)?);
    let (batch, groups) = match (&own[..], usize::try_from(groups)) {
        (&[batch, channels, ..], Ok(groups @ 1..)) if channels % groups == 0 => (batch, groups),
        _ => refuse!("the channels of {} do not make {groups} equal groups", s.first),
    };
    let lanes =
        s.reshape(s.floats()?, &[batch, groups, own[1..].iter().product::<usize>() / groups])?;
    let normalized = normalized(s, lanes, [2])?;
    if s.node.opset >= 21 {
        return affine(s, s.reshape(normalized, own)?, |vector| by_channel(s, vector));
    }
    // At opset 18 there is one scale and one bias for each group.
    let by_group = |vector| s.reshape(one_each(s, vector, groups)?, &[groups, 1]);
    s.reshape(affine(s, normalized, by_group)?, own)
}

fn over_the_batch(s: &NodeReader) -> Result<Wire> {
    if !s.flag("spatial", true)? {
        refuse!(as Unmodelled, "Tilescope has no steps for a BatchNormalization with statistics for each position");
    }
    // Momentum affects only the running statistics, which are further outputs.
    s.pass_over(&["momentum"]);
    let is_training = match s.node.opset {
        ..7 => !s.flag("is_test", false)?,
        7..14 => s.node.output_count > 1,
        _ => s.flag("training_mode", false)?,
    };
    let (x, mean, variance) = (s.widened(s.floats()?)?, s.input(3)?, s.input(4)?);
    let fitted = |vector| by_channel(s, s.widened(vector)?);
    let normalized = if is_training {
        normalized(s, x, (0..s.first.rank()).filter(|&axis| axis != 1))?
    } else {
        over_root(s, s.step(Step::Sub, &[x, fitted(mean)?]), fitted(variance)?)?
    };
    affine(s, normalized, fitted)
}
