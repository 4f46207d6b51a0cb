//! Rows that differ from the usual ones at a corner. A framework's rules choose among them.

use super::stepped::{CLAMP, floored, sign, truncated};
use super::table::{gate, slope};
use super::{ABS, ATAN2, Derivative, FLOOR_DIV, FMOD, Function, MAXIMUM, MINIMUM, MOD, SHIFT_LEFT};
use super::{SHIFT_RIGHT, SIGN, SOFTPLUS, TRUNC_DIV, log_add_exp, sigmoid};
use crate::tensor::{DType, Scalar};

/// The first operand gets the whole gradient at a tie, and the second wherever one is NaN.
pub const MAXIMUM_WITH_TIES_TO_THE_FIRST: Function = Function {
    derivatives: &[
        gate(|x, _| (x[0] >= x[1]).then_some(1.0), "{b} is greater", None),
        gate(|x, _| (x[0] < x[1] || has_nan(x)).then_some(1.0), "{a} is at least as great", None),
    ],
    ..MAXIMUM
};

pub const MINIMUM_WITH_TIES_TO_THE_FIRST: Function = Function {
    derivatives: &[
        gate(|x, _| (x[0] <= x[1]).then_some(1.0), "{b} is less", None),
        gate(|x, _| (x[0] > x[1] || has_nan(x)).then_some(1.0), "{a} is no greater", None),
    ],
    ..MINIMUM
};

fn has_nan(x: &[f64]) -> bool {
    x[0].is_nan() || x[1].is_nan()
}

/// The share of a maximum's or a minimum's gradient that goes to `own`. NaN equals nothing.
fn if_equal(own: f64, other: f64, result: f64) -> Option<f64> {
    (own == result).then_some(if other == result { 0.5 } else { 1.0 })
}

const TO_WHAT_EQUALS_THE_RESULT: &[Derivative] = &[
    gate(|x, y| if_equal(x[0], x[1], y), "{a} does not equal {y}", None),
    gate(|x, y| if_equal(x[1], x[0], y), "{b} does not equal {y}", None),
];

pub const MAXIMUM_STOPPING_AT_NAN: Function =
    Function { derivatives: TO_WHAT_EQUALS_THE_RESULT, ..MAXIMUM };

pub const MINIMUM_STOPPING_AT_NAN: Function =
    Function { derivatives: TO_WHAT_EQUALS_THE_RESULT, ..MINIMUM };

pub const RELU_STOPPING_AT_NAN: Function = Function {
    derivatives: &[gate(
        |x, _| (x[0] > 0.0).then_some(1.0),
        "{a} is not above 0, so relu passes no gradient",
        None,
    )],
    ..super::RELU
};

pub const ABS_RISING_AT_ZERO: Function = Function {
    derivatives: &[slope("", |x, _| Some(if x[0] >= 0.0 { 1.0 } else { -1.0 }), None)],
    ..ABS
};

pub const ABS_BY_ITS_SIGN: Function =
    Function { derivatives: &[slope("sign({a})", |x, _| Some(sign(x[0])), None)], ..ABS };

pub const SIGN_WITH_ZERO_FOR_NAN: Function =
    Function { float: |x| if x[0].is_nan() { 0.0 } else { sign(x[0]) }, ..SIGN };

pub const ATAN2_WITH_NAN_AT_THE_ORIGIN: Function = Function {
    derivatives: &[
        slope("({b}/({a}² + {b}²))", |x, _| Some(x[1] / (x[0] * x[0] + x[1] * x[1])), None),
        slope("(−{a}/({a}² + {b}²))", |x, _| Some(-x[0] / (x[0] * x[0] + x[1] * x[1])), None),
    ],
    ..ATAN2
};

/// Below −1 too, its gradient is NaN as its result is.
pub const ACOSH_SLOPED_BY_ITS_RESULT: Function = Function {
    derivatives: &[slope("(1/sinh({y}))", |_, y| Some(1.0 / y.sinh()), None)],
    ..super::ACOSH
};

pub const SQRT_KEEPING_NOUGHT: Function = Function { keeps_nought: true, ..super::SQRT };

pub const RSQRT_KEEPING_NOUGHT: Function = Function { keeps_nought: true, ..super::RSQRT };

pub const RECIPROCAL_KEEPING_NOUGHT: Function =
    Function { keeps_nought: true, ..super::RECIPROCAL };

/// The exponent 0 is no special case, and a base that is not positive counts as having a logarithm of 0.
pub const POW_WITH_NO_LOGARITHM_BELOW_ZERO: Function = Function {
    derivatives: &[
        slope("({b}·{a}^({b} − 1))", |x, _| Some(x[1] * x[0].powf(x[1] - 1.0)), None),
        slope("({y}·ln({a}))", |x, y| Some(y * if x[0] > 0.0 { x[0].ln() } else { 0.0 }), None),
    ],
    ..super::POW
};

pub const SOFTPLUS_STRAIGHT_PAST_20: Function = Function {
    float: |x| if x[0] > 20.0 { x[0] } else { log_add_exp(x[0], 0.0) },
    derivatives: &[slope(
        "sigmoid({a})",
        |x, _| Some(if x[0] > 20.0 { 1.0 } else { sigmoid(x[0]) }),
        None,
    )],
    ..SOFTPLUS
};

/// A maximum and then a minimum, each of which shares the gradient at a tie.
pub const CLAMP_IN_TWO_STEPS: Function = Function {
    derivatives: &[
        gate(|x, y| in_two_steps(x[0], x[1], x[2], y), "{a} is outside the bounds", None),
        gate(|x, y| in_two_steps(x[1], x[0], x[2], y), "{a} is not raised to {b}", None),
        gate(|x, y| if_equal(x[2], x[0].max(x[1]), y), "{a} is not lowered to {c}", None),
    ],
    beside_numbers: None,
    ..CLAMP
};

fn in_two_steps(own: f64, other: f64, high: f64, result: f64) -> Option<f64> {
    let raised = own.max(other);
    Some(if_equal(own, other, raised)? * if_equal(raised, high, result)?)
}

/// A minimum and then a maximum, each of which gives a tie to its first operand.
pub const CLAMP_WHERE_LOW_WINS: Function = Function {
    formula: "max(min({a}, {c}), {b})",
    float: |x| if has_nan(x) || x[2].is_nan() { f64::NAN } else { x[0].min(x[2]).max(x[1]) },
    integer: Some(|x| Ok(x[0].min(x[2]).max(x[1]))),
    derivatives: &[
        gate(
            |x, _| (x[0] >= x[1] && x[0] <= x[2]).then_some(1.0),
            "{a} is outside the bounds",
            None,
        ),
        gate(
            |x, y| (x[0].min(x[2]) < x[1] || y.is_nan()).then_some(1.0),
            "{a} is not raised to {b}",
            None,
        ),
        gate(
            |x, _| (x[0] > x[2] && x[2] >= x[1]).then_some(1.0),
            "{a} is not lowered to {c}",
            None,
        ),
    ],
    beside_numbers: None,
    ..CLAMP
};

// An integer that is divided by 0 gives 0 in these four.
pub const FLOOR_DIV_OR_ZERO: Function =
    Function { integer: Some(|x| Ok(floored(x).map_or(0, |both| both[0]))), ..FLOOR_DIV };
pub const MOD_OR_ZERO: Function =
    Function { integer: Some(|x| Ok(floored(x).map_or(0, |both| both[1]))), ..MOD };
pub const TRUNC_DIV_OR_ZERO: Function =
    Function { integer: Some(|x| Ok(truncated(x).map_or(0, |both| both[0]))), ..TRUNC_DIV };
pub const FMOD_OR_ZERO: Function =
    Function { integer: Some(|x| Ok(truncated(x).map_or(0, |both| both[1]))), ..FMOD };

/// The quotient is rounded to its type first, so 1 // 0.1 is 10.
pub const FLOOR_OF_THE_QUOTIENT: Function = Function {
    formula: "floor({a} / {b})",
    float: |x| (x[0] / x[1]).floor(),
    by_type: Some(|x, dtype| {
        dtype.is_float().then(|| dtype.round(x[0].to_f64() / x[1].to_f64()).floor().into())
    }),
    ..FLOOR_DIV
};

pub const MOD_SLOPED_BY_THE_QUOTIENT: Function = Function {
    derivatives: &[
        Derivative::One,
        slope("(−floor({a} / {b}))", |x, _| Some(-(x[0] / x[1]).floor()), None),
    ],
    ..MOD
};

/// The cell, and the count brought within the places that the type has.
fn within_the_type(x: &[Scalar], dtype: DType) -> Option<(i128, i128)> {
    Some((x[0].to_integer()?, x[1].to_integer()?.clamp(0, 8 * dtype.width() as i128 - 1)))
}

pub const SHIFT_LEFT_WITHIN_THE_TYPE: Function = Function {
    by_type: Some(|x, dtype| within_the_type(x, dtype).map(|(cell, by)| Scalar::Int(cell << by))),
    ..SHIFT_LEFT
};

pub const SHIFT_RIGHT_WITHIN_THE_TYPE: Function = Function {
    by_type: Some(|x, dtype| within_the_type(x, dtype).map(|(cell, by)| Scalar::Int(cell >> by))),
    ..SHIFT_RIGHT
};
