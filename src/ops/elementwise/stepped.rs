//! Rows for signs, rounding and remainders, in which integers stay exact and keep their type.

use serde_json::{Value, json};

use super::table::{about, activation, arithmetic, fixed, gate, signed, slope};
use super::{Cutting, Derivative, Function, Yields};
use crate::error::{Result, refuse};
use crate::kernels::lanes;
use crate::ops::Joining;
use crate::ops::definition::floats;
use crate::ops::{Family, Starter};

const FLAT: Derivative =
    fixed(|_, _| None, "{y} moves only in steps, so it passes no gradient", None);

/// A function of one operand that leaves an integer as it is.
const fn rounding(
    title: &'static str,
    summary: &'static str,
    formula: &'static str,
    float: fn(&[f64]) -> f64,
) -> Function {
    Function {
        yields: Yields::Common,
        integer: Some(|x| Ok(x[0])),
        derivatives: &[FLAT],
        example: || json!({"input": floats(&[2, 4], &[-2.5, -1.5, -0.7, 0.2, 0.5, 1.5, 2.5, 2.7])}),
        ..activation(title, summary, formula, float).among(Family::Rounding)
    }
}

const fn division(
    title: &'static str,
    summary: &'static str,
    formula: &'static str,
    float: fn(&[f64]) -> f64,
) -> Function {
    Function {
        yields: Yields::Number,
        derivatives: &[FLAT; 2],
        starter: |_| Starter { inputs: Some(json!([null, 2])), ..Starter::default() },
        example: division_example,
        ..arithmetic(title, summary, formula, float).among(Family::Rounding)
    }
}

fn division_example() -> Value {
    let b = floats(&[2, 1], &[3.0, -3.0]);
    json!({"input": floats(&[4], &[-7.0, -2.0, 2.0, 7.0]), "tensors": {"b": b}})
}

pub(crate) const NEG: Function = Function {
    yields: Yields::Number,
    integer: Some(|x| Ok(-x[0])),
    float32: Some(lanes::neg),
    derivatives: &[fixed(|_, _| Some(-1.0), "", Some(lanes::neg))],
    ..activation("Negate", "−x", "−{a}", |x| -x[0]).among(Family::Arithmetic)
};

pub(super) fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

pub(crate) const ABS: Function = Function {
    yields: Yields::Common,
    integer: Some(|x| Ok(x[0].abs())),
    float32: Some(lanes::abs),
    derivatives: &[gate(
        |x, _| (x[0].abs() > 0.0).then(|| sign(x[0])),
        "{a} is neither above nor below 0, so abs passes no gradient",
        None,
    )],
    ..activation("Abs", "the absolute value, as in an L1 loss", "|{a}|", |x| x[0].abs())
        .among(Family::Arithmetic)
};

pub(crate) const SIGN: Function = Function {
    integer: Some(|x| Ok(x[0].signum())),
    example: || json!({"input": signed()}),
    ..rounding("Sign", "−1, 0 or 1", "sign({a})", |x| sign(x[0]))
};

pub(crate) const FLOOR: Function = rounding("Floor", "rounds down", "floor({a})", |x| x[0].floor());

pub(crate) const CEIL: Function = rounding("Ceil", "rounds up", "ceil({a})", |x| x[0].ceil());

pub(crate) const ROUND: Function =
    rounding("Round", "rounds to the nearest, and a half to the even one", "round({a})", |x| {
        x[0].round_ties_even()
    });

pub(crate) const TRUNC: Function =
    rounding("Trunc", "drops the fraction, and so rounds towards 0", "trunc({a})", |x| {
        x[0].trunc()
    });

/// The quotient rounded towards 0, and its remainder.
pub(super) fn truncated(x: &[i128]) -> Result<[i128; 2]> {
    if x[1] == 0 {
        refuse!(about "this value", "the integer {} cannot be divided by 0", x[0]);
    }
    Ok([x[0] / x[1], x[0] % x[1]])
}

/// The quotient rounded down, and its remainder.
pub(super) fn floored(x: &[i128]) -> Result<[i128; 2]> {
    let [quotient, rest] = truncated(x)?;
    let is_short = rest != 0 && (rest < 0) != (x[1] < 0);
    Ok(if is_short { [quotient - 1, rest + x[1]] } else { [quotient, rest] })
}

/// Python's `divmod`. The remainder is exact, and the quotient follows from it, so 1 // 0.1 is 9.
fn divmod(a: f64, b: f64) -> [f64; 2] {
    let rest = a % b;
    let quotient = ((a - rest) / b).round();
    match rest {
        _ if b == 0.0 => [a / b, rest],
        _ if rest != 0.0 && (rest < 0.0) != (b < 0.0) => [quotient - 1.0, rest + b],
        _ => [quotient.copysign(a / b), rest.copysign(b)],
    }
}

pub(crate) const FLOOR_DIV: Function = Function {
    integer: Some(|x| Ok(floored(x)?[0])),
    ..division("Floor divide", "a // b, the quotient rounded down", "{a} // {b}", |x| {
        divmod(x[0], x[1])[0]
    })
};

pub(crate) const MOD: Function = Function {
    integer: Some(|x| Ok(floored(x)?[1])),
    derivatives: &[
        Derivative::One,
        slope("(−({a} // {b}))", |x, _| Some(-divmod(x[0], x[1])[0]), None),
    ],
    ..division("Mod", "a % b, the remainder with the sign of b", "{a} mod {b}", |x| {
        divmod(x[0], x[1])[1]
    })
};

pub(crate) const TRUNC_DIV: Function = Function {
    integer: Some(|x| Ok(truncated(x)?[0])),
    // The quotient is rounded to its type first, which may take it up to a whole number.
    by_type: Some(|x, dtype| {
        dtype.is_float().then(|| dtype.round(x[0].to_f64() / x[1].to_f64()).trunc().into())
    }),
    ..division("Trunc divide", "the quotient rounded towards 0, as in C", "trunc({a} / {b})", |x| {
        (x[0] / x[1]).trunc()
    })
};

pub(crate) const FMOD: Function = Function {
    integer: Some(|x| Ok(truncated(x)?[1])),
    derivatives: &[
        Derivative::One,
        slope("(−trunc({a} / {b}))", |x, _| Some(-(x[0] / x[1]).trunc()), None),
    ],
    ..division("Fmod", "the remainder with the sign of a, as in C", "fmod({a}, {b})", |x| {
        x[0] % x[1]
    })
};

/// A cell that equals a bound shares the gradient with it, unless the bounds meet or cross.
fn at_a_bound(x: &[f64], bound: f64) -> Option<f64> {
    (x[0] == bound && x[1] < x[2]).then_some(0.5)
}

pub(crate) const CLAMP: Function = Function {
    about: about(
        "Clamp",
        Family::Arithmetic,
        "keeps cells between two bounds, as clip does",
        &["input", "low", "high"],
    ),
    integer: Some(|x| Ok(x[0].max(x[1]).min(x[2]))),
    derivatives: &[
        gate(
            |x, _| {
                let is_outside = x[0] < x[1] || x[0] > x[2];
                at_a_bound(x, x[1]).or(at_a_bound(x, x[2])).or((!is_outside).then_some(1.0))
            },
            "{a} is outside the bounds",
            None,
        ),
        gate(
            |x, _| at_a_bound(x, x[1]).or((x[0] < x[1] && x[1] <= x[2]).then_some(1.0)),
            "{a} is not raised to {b}",
            None,
        ),
        gate(
            |x, _| {
                let is_lowered = x[2] < x[1] || (x[0] > x[2] && x[1] <= x[2]);
                at_a_bound(x, x[2]).or(is_lowered.then_some(1.0))
            },
            "{a} is not lowered to {c}",
            None,
        ),
    ],
    beside_numbers: Some(&[
        gate(
            |x, _| (x[0] > x[1] && x[0] < x[2]).then_some(1.0),
            "{a} is not strictly between the bounds",
            None,
        ),
        Derivative::Zero,
        Derivative::Zero,
    ]),
    starter: |_| Starter { inputs: Some(json!([null, 0, 1])), ..Starter::default() },
    example: || json!({"input": signed(), "step": {"inputs": ["x", -0.75, 1.5]}}),
    cutting: Some(Cutting::Joined(Joining::Extreme)),
    ..arithmetic("", "", "min(max({a}, {b}), {c})", |x| {
        if x[..3].iter().any(|cell| cell.is_nan()) { f64::NAN } else { x[0].max(x[1]).min(x[2]) }
    })
};
