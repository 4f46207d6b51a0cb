//! Rows for the further functions of floats: logarithms, angles and their kin.

use std::f64::consts::{LN_2, LN_10};

use serde_json::{Value, json};

use super::table::{activation, arithmetic, positive_example, slope, smooth};
use super::{Cutting, Derivative, Function, Yields};
use crate::kernels::lanes;
use crate::ops::Family;
use crate::ops::Joining;
use crate::ops::definition::floats;

fn fraction_example() -> Value {
    json!({"input": floats(&[2, 3], &[-0.9, -0.5, 0.0, 0.25, 0.5, 0.9])})
}

pub(super) fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

pub(super) fn log_add_exp(a: f64, b: f64) -> f64 {
    // Two infinities of one sign have no difference.
    if a == b { a + LN_2 } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

pub(crate) const RECIPROCAL: Function = Function {
    derivatives: &[slope("(−{y}²)", |_, y| Some(-y * y), None)],
    example: positive_example,
    ..smooth("Reciprocal", "1 / x", "1 / {a}", |x| 1.0 / x[0]).among(Family::Arithmetic)
};

pub(crate) const RSQRT: Function = Function {
    derivatives: &[slope("(−{y}³/2)", |_, y| Some(-0.5 * y * y * y), None)],
    example: positive_example,
    ..smooth("Rsqrt", "1 over the square root, as in RMS norm", "1 / √({a})", |x| {
        1.0 / x[0].sqrt()
    })
};

pub(crate) const LOG1P: Function = Function {
    derivatives: &[slope("(1/(1 + {a}))", |x, _| Some(1.0 / (1.0 + x[0])), None)],
    example: fraction_example,
    ..smooth("Log1p", "ln(1 + x), which keeps the digits of a small x", "ln(1 + {a})", |x| {
        x[0].ln_1p()
    })
};

pub(crate) const EXPM1: Function = Function {
    derivatives: &[slope("({y} + 1)", |_, y| Some(y + 1.0), None)],
    ..smooth("Expm1", "exp(x) − 1, which keeps the digits of a small x", "exp({a}) − 1", |x| {
        x[0].exp_m1()
    })
};

pub(crate) const LOG2: Function = Function {
    derivatives: &[slope("(1/({a}·ln 2))", |x, _| Some(1.0 / (x[0] * LN_2)), None)],
    example: positive_example,
    ..smooth("Log2", "the logarithm to base 2, as for bits", "log₂({a})", |x| x[0].log2())
};

pub(crate) const LOG10: Function = Function {
    derivatives: &[slope("(1/({a}·ln 10))", |x, _| Some(1.0 / (x[0] * LN_10)), None)],
    example: positive_example,
    ..smooth("Log10", "the logarithm to base 10", "log₁₀({a})", |x| x[0].log10())
};

pub(crate) const TAN: Function = Function {
    derivatives: &[slope("(1 + {y}²)", |_, y| Some(1.0 + y * y), None)],
    ..smooth("Tan", "the tangent", "tan({a})", |x| x[0].tan())
};

pub(crate) const ASIN: Function = Function {
    derivatives: &[slope("(1/√(1 − {a}²))", |x, _| Some(1.0 / (1.0 - x[0] * x[0]).sqrt()), None)],
    example: fraction_example,
    ..smooth("Asin", "the angle with this sine, or arcsin", "asin({a})", |x| x[0].asin())
};

pub(crate) const ACOS: Function = Function {
    derivatives: &[slope("(−1/√(1 − {a}²))", |x, _| Some(-1.0 / (1.0 - x[0] * x[0]).sqrt()), None)],
    example: fraction_example,
    ..smooth("Acos", "the angle with this cosine, or arccos", "acos({a})", |x| x[0].acos())
};

pub(crate) const ATAN: Function = Function {
    derivatives: &[slope("(1/(1 + {a}²))", |x, _| Some(1.0 / (1.0 + x[0] * x[0])), None)],
    ..smooth("Atan", "the angle with this tangent, or arctan", "atan({a})", |x| x[0].atan())
};

const fn off_the_origin(
    formula: &'static str,
    slope: fn(&[f64], f64) -> Option<f64>,
) -> Derivative {
    Derivative::Of {
        formula,
        slope,
        stopped: "the origin has no angle",
        is_fixed: false,
        float32: None,
    }
}

fn over_square(above: f64, x: &[f64]) -> Option<f64> {
    let square = x[0] * x[0] + x[1] * x[1];
    (square != 0.0).then(|| above / square)
}

pub(crate) const ATAN2: Function = Function {
    yields: Yields::Inexact,
    derivatives: &[
        off_the_origin("({b}/({a}² + {b}²))", |x, _| over_square(x[1], x)),
        off_the_origin("(−{a}/({a}² + {b}²))", |x, _| over_square(-x[0], x)),
    ],
    ..arithmetic("Atan2", "the angle of the point (b, a), or arctan2", "atan2({a}, {b})", |x| {
        x[0].atan2(x[1])
    })
    .among(Family::Function)
};

pub(crate) const SINH: Function = Function {
    derivatives: &[slope("cosh({a})", |x, _| Some(x[0].cosh()), None)],
    ..smooth("Sinh", "the hyperbolic sine", "sinh({a})", |x| x[0].sinh())
};

pub(crate) const COSH: Function = Function {
    derivatives: &[slope("sinh({a})", |x, _| Some(x[0].sinh()), None)],
    ..smooth("Cosh", "the hyperbolic cosine", "cosh({a})", |x| x[0].cosh())
};

pub(crate) const ASINH: Function = Function {
    derivatives: &[slope("(1/√({a}² + 1))", |x, _| Some(1.0 / (x[0] * x[0] + 1.0).sqrt()), None)],
    ..smooth("Asinh", "the inverse of sinh, or arcsinh", "asinh({a})", |x| libm::asinh(x[0]))
};

pub(crate) const ACOSH: Function = Function {
    derivatives: &[slope("(1/√({a}² − 1))", |x, _| Some(1.0 / (x[0] * x[0] - 1.0).sqrt()), None)],
    example: || json!({"input": floats(&[4], &[1.25, 2.0, 4.0, 10.0])}),
    ..smooth("Acosh", "the inverse of cosh, or arccosh", "acosh({a})", |x| {
        // The library's function does not refuse every negative number.
        if x[0] < 1.0 { f64::NAN } else { libm::acosh(x[0]) }
    })
};

pub(crate) const ATANH: Function = Function {
    derivatives: &[slope("(1/(1 − {a}²))", |x, _| Some(1.0 / (1.0 - x[0] * x[0])), None)],
    example: fraction_example,
    ..smooth("Atanh", "the inverse of tanh, or arctanh", "atanh({a})", |x| libm::atanh(x[0]))
};

pub(crate) const SOFTPLUS: Function = Function {
    derivatives: &[slope("sigmoid({a})", |x, _| Some(sigmoid(x[0])), None)],
    ..activation("Softplus", "a smooth ReLU that stays above 0", "ln(1 + exp({a}))", |x| {
        log_add_exp(x[0], 0.0)
    })
};

pub(crate) const SILU: Function = Function {
    float32: Some(lanes::silu),
    derivatives: &[slope(
        "(sigmoid({a})·(1 + {a} − {y}))",
        |x, _| Some(sigmoid(x[0]) * (1.0 + x[0] * (1.0 - sigmoid(x[0])))),
        None,
    )],
    ..activation("SiLU", "x times its sigmoid, also called swish", "{a} / (1 + exp(−{a}))", |x| {
        x[0] / (1.0 + (-x[0]).exp())
    })
};

pub(crate) const LOGADDEXP: Function = Function {
    yields: Yields::Inexact,
    derivatives: &[
        slope("sigmoid({a} − {b})", |x, _| Some(sigmoid(x[0] - x[1])), None),
        slope("sigmoid({b} − {a})", |x, _| Some(sigmoid(x[1] - x[0])), None),
    ],
    cutting: Some(Cutting::Joined(Joining::LogSumExp)),
    ..arithmetic(
        "Logaddexp",
        "adds probabilities that are kept as logarithms",
        "ln(exp({a}) + exp({b}))",
        |x| log_add_exp(x[0], x[1]),
    )
    .among(Family::Function)
};
