//! Functions of one float.

use super::writing::number;
use super::{NodeReader, OperatorRow, Wire, no_such, row};
use crate::error::Result;
use crate::ops::{Gelu, Step};

const ONE: [&str; 2] = ["X", ""];

pub const TABLE: &[OperatorRow] = &[
    row("Exp", ONE, |s| function(s, Step::Exp)),
    row("Log", ONE, |s| function(s, Step::Log)),
    row("Expm1", ONE, |s| function(s, Step::Expm1)),
    row("Log1p", ONE, |s| function(s, Step::Log1p)),
    row("Sqrt", ONE, |s| function(s, Step::Sqrt)),
    row("Reciprocal", ONE, |s| function(s, Step::Reciprocal)),
    row("Floor", ONE, |s| function(s, Step::Floor)),
    row("Ceil", ONE, |s| function(s, Step::Ceil)),
    row("Round", ONE, |s| function(s, Step::Round)),
    row("Erf", ONE, |s| function(s, Step::Erf)),
    row("Sin", ONE, |s| function(s, Step::Sin)),
    row("Cos", ONE, |s| function(s, Step::Cos)),
    row("Tan", ONE, |s| function(s, Step::Tan)),
    row("Asin", ONE, |s| function(s, Step::Asin)),
    row("Acos", ONE, |s| function(s, Step::Acos)),
    row("Atan", ONE, |s| function(s, Step::Atan)),
    row("Sinh", ONE, |s| function(s, Step::Sinh)),
    row("Cosh", ONE, |s| function(s, Step::Cosh)),
    row("Tanh", ONE, |s| function(s, Step::Tanh)),
    row("Asinh", ONE, |s| function(s, Step::Asinh)),
    row("Acosh", ONE, |s| function(s, Step::Acosh)),
    row("Atanh", ONE, |s| function(s, Step::Atanh)),
    row("Sigmoid", ONE, |s| function(s, Step::Sigmoid)),
    row("Softplus", ONE, |s| function(s, Step::Softplus)),
    row("Relu", ONE, |s| s.only(Step::Relu)),
    row("Gelu", ONE, |s| match s.text("approximate", "none")? {
        word @ ("none" | "tanh") => {
            function(s, Step::Gelu(Gelu::new().approximate(word == "tanh")))
        }
        other => no_such("approximate", other),
    }),
    row("Swish", ONE, |s| match s.float("alpha", 1.0)? {
        1.0 => function(s, Step::Silu),
        alpha => gated(s, |x| s.step(Step::Sigmoid, &[s.step(Step::Mul, &[x, number(alpha)])])),
    }),
    row("Mish", ONE, |s| gated(s, |x| s.step(Step::Tanh, &[s.step(Step::Softplus, &[x])]))),
    row("HardSwish", ONE, |s| gated(s, |x| hard_sigmoid(s, x, 1.0 / 6.0, 0.5))),
    row("HardSigmoid", ONE, |s| {
        let x = s.widened(s.floats()?)?;
        s.in_own_type(hard_sigmoid(s, x, s.float("alpha", 0.2)?, s.float("beta", 0.5)?))
    }),
    row("LeakyRelu", ONE, |s| {
        let x = s.floats()?;
        Ok(below_zero(s, x, s.step(Step::Mul, &[x, number(s.float("alpha", 0.01)?)])))
    }),
    row("PRelu", ["X slope", ""], |s| {
        let (x, mut slope) = (s.input(0)?, s.input(1)?);
        s.check_one_type(&[x, slope])?;
        // Before opset 7 there was no NumPy-style broadcasting, and a vector had a slope for each
        // channel.
        if s.node.opset < 7 && s.of(slope)?.rank() == 1 {
            slope = s.along(slope, 1)?;
        }
        Ok(below_zero(s, x, s.step(Step::Mul, &[x, s.check_stretches(slope, &s.first.shape)?])))
    }),
    row("Elu", ONE, |s| elu(s, 1.0)),
    row("Selu", ONE, |s| {
        let [alpha, gamma] =
            if s.node.opset < 6 { [1.6732, 1.0507] } else { [1.673_263_2, 1.050_701] };
        Ok(s.step(Step::Mul, &[elu(s, alpha)?, number(s.float("gamma", gamma)?)]))
    }),
];

fn function(s: &NodeReader, step: Step) -> Result<Wire> {
    Ok(s.step(step, &[s.floats()?]))
}

/// x times a gate that is worked out from it.
fn gated(s: &NodeReader, gate: impl Fn(Wire) -> Wire) -> Result<Wire> {
    let x = s.widened(s.floats()?)?;
    s.in_own_type(s.step(Step::Mul, &[x, gate(x)]))
}

fn hard_sigmoid(s: &NodeReader, x: Wire, slope: f64, offset: f64) -> Wire {
    let line = s.step(Step::Add, &[s.step(Step::Mul, &[x, number(slope)]), number(offset)]);
    s.step(Step::Clamp, &[line, number(0), number(1)])
}

/// x, with `instead` where it is negative.
fn below_zero(s: &NodeReader, x: Wire, instead: Wire) -> Wire {
    s.step(Step::Where, &[s.step(Step::Less, &[x, number(0)]), instead, x])
}

fn elu(s: &NodeReader, usual_alpha: f64) -> Result<Wire> {
    let x = s.floats()?;
    // An exponential that overflows would put NaN into the gradient, even where it is not selected.
    let curve = s.step(Step::Expm1, &[s.step(Step::Minimum, &[x, number(0)])]);
    Ok(below_zero(s, x, s.step(Step::Mul, &[curve, number(s.float("alpha", usual_alpha)?)])))
}
