//! The elementwise functions. Gradients at corners and ties are PyTorch's.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Cutting, Derivative, Function, Yields};
use crate::error::{Result, refuse};
use crate::kernels::lanes;
use crate::ops::definition::{counting, floats};
use crate::ops::{About, Arity, Family, Field, FieldKind, Joining, Starter};

pub(super) const fn about(
    title: &'static str,
    family: Family,
    summary: &'static str,
    operands: &'static [&'static str],
) -> About {
    let arity = Arity { numbers: operands.len() > 1, ..Arity::tensors(operands.len()) };
    About { title, family, summary, operands, arity, fields: &[] }
}

pub(super) const fn slope(
    formula: &'static str,
    slope: fn(&[f64], f64) -> Option<f64>,
    float32: Option<lanes::Loop>,
) -> Derivative {
    Derivative::Of { formula, slope, stopped: "", is_fixed: false, float32 }
}

/// A derivative that reads nothing.
pub(super) const fn fixed(
    slope: fn(&[f64], f64) -> Option<f64>,
    stopped: &'static str,
    float32: Option<lanes::Loop>,
) -> Derivative {
    Derivative::Of { formula: "", slope, stopped, is_fixed: true, float32 }
}

/// A derivative that lets the gradient through, or a share of it, or stops it.
pub(super) const fn gate(
    slope: fn(&[f64], f64) -> Option<f64>,
    stopped: &'static str,
    float32: Option<lanes::Loop>,
) -> Derivative {
    Derivative::Of { formula: "", slope, stopped, is_fixed: false, float32 }
}

pub(super) const fn activation(
    title: &'static str,
    summary: &'static str,
    formula: &'static str,
    float: fn(&[f64]) -> f64,
) -> Function {
    Function {
        about: about(title, Family::Activation, summary, &["input"]),
        formula,
        yields: Yields::Inexact,
        has_condition: false,
        float,
        integer: None,
        by_type: None,
        float32: None,
        derivatives: &[],
        beside_numbers: None,
        keeps_nought: false,
        cutting: None,
        starter: |_| Starter::default(),
        example: || json!({"input": signed()}),
    }
}

pub(super) const fn smooth(
    title: &'static str,
    summary: &'static str,
    formula: &'static str,
    float: fn(&[f64]) -> f64,
) -> Function {
    activation(title, summary, formula, float).among(Family::Function)
}

pub(super) const fn arithmetic(
    title: &'static str,
    summary: &'static str,
    formula: &'static str,
    float: fn(&[f64]) -> f64,
) -> Function {
    Function {
        about: about(title, Family::Arithmetic, summary, &["a", "b"]),
        yields: Yields::Common,
        starter: |shape| {
            Starter::default().with("b", counting(&shape[shape.len().saturating_sub(1)..]))
        },
        example: || json!({"input": counting(&[3, 4]), "tensors": {"b": floats(&[4], &[2.0, 4.0, 5.0, 10.0])}}),
        ..activation(title, summary, formula, float)
    }
}

const fn comparison(
    title: &'static str,
    summary: &'static str,
    formula: &'static str,
    float: fn(&[f64]) -> f64,
) -> Function {
    Function {
        about: about(title, Family::Comparison, summary, &["a", "b"]),
        yields: Yields::Truth,
        starter: |_| Starter { inputs: Some(json!([null, 0])), ..Starter::default() },
        ..arithmetic(title, summary, formula, float)
    }
}

pub(super) fn signed() -> Value {
    floats(&[2, 4], &[-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 3.0])
}

pub(super) fn positive_example() -> Value {
    json!({"input": floats(&[2, 3], &[0.25, 1.0, 2.0, 4.0, 9.0, 100.0])})
}

pub(crate) const ADD: Function = Function {
    integer: Some(|x| Ok(x[0] + x[1])),
    float32: Some(lanes::add),
    derivatives: &[Derivative::One; 2],
    cutting: Some(Cutting::Sum),
    ..arithmetic("Add", "a + b, as for a bias or a residual connection", "{a} + {b}", |x| {
        x[0] + x[1]
    })
};

pub(crate) const SUB: Function = Function {
    yields: Yields::Number,
    integer: Some(|x| Ok(x[0] - x[1])),
    float32: Some(lanes::sub),
    derivatives: &[Derivative::One, fixed(|_, _| Some(-1.0), "", Some(lanes::neg))],
    cutting: Some(Cutting::Sum),
    ..arithmetic("Subtract", "a − b", "{a} − {b}", |x| x[0] - x[1])
};

pub(crate) const MUL: Function = Function {
    integer: Some(|x| Ok(x[0].wrapping_mul(x[1]))),
    float32: Some(lanes::mul),
    derivatives: &[
        slope("{b}", |x, _| Some(x[1]), Some(lanes::times_b)),
        slope("{a}", |x, _| Some(x[0]), Some(lanes::times_a)),
    ],
    cutting: Some(Cutting::Product),
    ..arithmetic("Multiply", "a × b, cell by cell", "{a} × {b}", |x| x[0] * x[1])
};

pub(crate) const DIV: Function = Function {
    yields: Yields::Quotient,
    // For rules under which a quotient of integers is an integer.
    integer: Some(|x| match x[0].checked_div(x[1]) {
        Some(quotient) => Ok(quotient),
        None => refuse!(about "this value", "{} / 0 is no integer", x[0]),
    }),
    float32: Some(lanes::div),
    derivatives: &[
        slope("(1/{b})", |x, _| Some(1.0 / x[1]), Some(lanes::over_b)),
        slope("(−{a}/{b}²)", |x, _| Some(-(x[0] / x[1]) / x[1]), None),
    ],
    cutting: Some(Cutting::Quotient),
    ..arithmetic("Divide", "a / b, which makes floats of integers", "{a} / {b}", |x| x[0] / x[1])
};

pub(crate) const POW: Function = Function {
    yields: Yields::Number,
    integer: Some(|x| integer_power(x[0], x[1])),
    derivatives: &[
        Derivative::Of {
            is_fixed: false,
            formula: "({b}·{a}^({b} − 1))",
            slope: |x, _| (x[1] != 0.0).then(|| x[1] * x[0].powf(x[1] - 1.0)),
            stopped: "a power of 0 is 1 whatever its base",
            float32: None,
        },
        Derivative::Of {
            is_fixed: false,
            formula: "({y}·ln({a}))",
            slope: |x, y| (x[0] != 0.0 || x[1] < 0.0 || x[1].is_nan()).then(|| y * x[0].ln()),
            stopped: "a power of the base 0 does not change with its exponent",
            float32: None,
        },
    ],
    starter: |_| Starter { inputs: Some(json!([null, 2])), ..Starter::default() },
    example: || json!({"input": counting(&[2, 3]), "tensors": {"b": floats(&[3], &[2.0, 0.5, -1.0])}}),
    ..arithmetic("Power", "a to the power b, such as a square", "{a}^{b}", |x| x[0].powf(x[1]))
};

fn integer_power(base: i128, exponent: i128) -> Result<i128> {
    if exponent < 0 {
        refuse!(about "this value", "{base} to the power {exponent} is no integer; cast to a float first");
    }
    let square_and_multiply = |power: i128, bit: u32| {
        power.wrapping_mul(power).wrapping_mul(if exponent >> bit & 1 == 1 { base } else { 1 })
    };
    Ok((0..i128::BITS - exponent.leading_zeros()).rev().fold(1, square_and_multiply))
}

/// The winner's share of the gradient. NaN loses to nothing.
fn share(own: f64, other: f64) -> Option<f64> {
    if own < other { None } else { Some(if own == other { 0.5 } else { 1.0 }) }
}

pub(crate) const MAXIMUM: Function = Function {
    integer: Some(|x| Ok(x[0].max(x[1]))),
    float32: Some(lanes::maximum),
    derivatives: &[
        gate(|x, _| share(x[0], x[1]), "{b} is greater", None),
        gate(|x, _| share(x[1], x[0]), "{a} is greater", None),
    ],
    cutting: Some(Cutting::Joined(Joining::Extreme)),
    ..arithmetic("Maximum", "the greater of a and b, cell by cell", "max({a}, {b})", |x| {
        if x[0] > x[1] || x[0].is_nan() { x[0] } else { x[1] }
    })
};

pub(crate) const MINIMUM: Function = Function {
    integer: Some(|x| Ok(x[0].min(x[1]))),
    float32: Some(lanes::minimum),
    derivatives: &[
        gate(|x, _| share(x[1], x[0]), "{b} is less", None),
        gate(|x, _| share(x[0], x[1]), "{a} is less", None),
    ],
    cutting: Some(Cutting::Joined(Joining::Extreme)),
    ..arithmetic("Minimum", "the lesser of a and b, as in clipping", "min({a}, {b})", |x| {
        if x[0] < x[1] || x[0].is_nan() { x[0] } else { x[1] }
    })
};

pub(crate) const LESS: Function = Function {
    integer: Some(|x| Ok((x[0] < x[1]).into())),
    ..comparison("Less", "a < b, as true or false", "{a} < {b}", |x| (x[0] < x[1]).into())
};

pub(crate) const GREATER: Function = Function {
    integer: Some(|x| Ok((x[0] > x[1]).into())),
    ..comparison("Greater", "a > b, as true or false", "{a} > {b}", |x| (x[0] > x[1]).into())
};

pub(crate) const EQUAL: Function = Function {
    integer: Some(|x| Ok((x[0] == x[1]).into())),
    ..comparison("Equal", "a == b, as true or false", "{a} == {b}", |x| (x[0] == x[1]).into())
};

pub(crate) const LESS_EQUAL: Function = Function {
    integer: Some(|x| Ok((x[0] <= x[1]).into())),
    ..comparison("Less or equal", "a <= b, as true or false", "{a} ≤ {b}", |x| {
        (x[0] <= x[1]).into()
    })
};

pub(crate) const GREATER_EQUAL: Function = Function {
    integer: Some(|x| Ok((x[0] >= x[1]).into())),
    ..comparison("Greater or equal", "a >= b, as true or false", "{a} ≥ {b}", |x| {
        (x[0] >= x[1]).into()
    })
};

pub(crate) const NOT_EQUAL: Function = Function {
    integer: Some(|x| Ok((x[0] != x[1]).into())),
    ..comparison("Not equal", "a != b, as true or false", "{a} ≠ {b}", |x| (x[0] != x[1]).into())
};

pub(crate) const IS_NAN: Function = Function {
    yields: Yields::Truth,
    example: || json!({"input": {"dtype": "float32", "shape": [4], "data": [1, "nan", "inf", 0]}}),
    ..activation("Is NaN", "finds what is not a number, as isnan does", "isnan({a})", |x| {
        x[0].is_nan().into()
    })
    .among(Family::Comparison)
};

pub(crate) const WHERE: Function = Function {
    about: about(
        "Where",
        Family::Comparison,
        "selects a or b by a condition, as a mask does",
        &["condition", "then", "else"],
    ),
    has_condition: true,
    float32: Some(lanes::select),
    integer: Some(|x| Ok(if x[0] != 0 { x[1] } else { x[2] })),
    derivatives: &[
        Derivative::Zero,
        gate(
            |x, _| (x[0] != 0.0).then_some(1.0),
            "{a} is false, so the other side was selected",
            Some(lanes::where_a),
        ),
        gate(
            |x, _| (x[0] == 0.0).then_some(1.0),
            "{a} is true, so the other side was selected",
            Some(lanes::unless_a),
        ),
    ],
    starter: |shape| {
        let fill = json!({"kind": "uniform", "seed": 3, "low": 0, "high": 2});
        Starter { inputs: Some(json!(["keep", null, 0])), ..Starter::default() }
            .with("keep", json!({"dtype": "bool", "shape": shape, "fill": fill}))
    },
    example: || {
        let keep = json!({"dtype": "bool", "shape": [3, 3], "data": [1, 0, 0, 1, 1, 0, 1, 1, 1]});
        json!({"input": counting(&[3, 3]), "tensors": {"keep": keep}, "step": {"inputs": ["keep", "x", "-inf"]}})
    },
    cutting: Some(Cutting::Where),
    ..arithmetic("", "", "{b} if {a} else {c}", |x| if x[0] != 0.0 { x[1] } else { x[2] })
};

pub(crate) const RELU: Function = Function {
    yields: Yields::Common,
    integer: Some(|x| Ok(x[0].max(0))),
    float32: Some(lanes::relu),
    derivatives: &[gate(
        |x, _| (x[0] > 0.0 || x[0].is_nan()).then_some(1.0),
        "{a} is not above 0, so relu passes no gradient",
        Some(lanes::relu_gradient),
    )],
    cutting: Some(Cutting::Relu),
    ..activation("ReLU", "zeroes what is negative", "relu({a})", |x| {
        if x[0] <= 0.0 { 0.0 } else { x[0] }
    })
};

pub(crate) const SIGMOID: Function = Function {
    float32: Some(lanes::sigmoid),
    derivatives: &[slope(
        "({y}·(1 − {y}))",
        |_, y| Some(y * (1.0 - y)),
        Some(lanes::sigmoid_gradient),
    )],
    cutting: Some(Cutting::Vanishing),
    ..activation("Sigmoid", "the logistic function, from 0 to 1", "1 / (1 + exp(−{a}))", |x| {
        1.0 / (1.0 + (-x[0]).exp())
    })
};

pub(crate) const TANH: Function = Function {
    float32: Some(lanes::tanh),
    derivatives: &[slope("(1 − {y}²)", |_, y| Some(1.0 - y * y), Some(lanes::tanh_gradient))],
    ..activation("Tanh", "the hyperbolic tangent, from −1 to 1", "tanh({a})", |x| x[0].tanh())
};

pub(crate) const SIN: Function = Function {
    derivatives: &[slope("cos({a})", |x, _| Some(x[0].cos()), None)],
    ..smooth("Sin", "the sine, as in a positional encoding", "sin({a})", |x| x[0].sin())
};

pub(crate) const COS: Function = Function {
    derivatives: &[slope("(−sin({a}))", |x, _| Some(-x[0].sin()), None)],
    ..smooth("Cos", "the cosine, as in a positional encoding", "cos({a})", |x| x[0].cos())
};

pub(crate) const ERF: Function = Function {
    derivatives: &[slope(
        "(2·exp(−{a}²)/√π)",
        |x, _| Some(FRAC_2_SQRT_PI * (-x[0] * x[0]).exp()),
        None,
    )],
    ..smooth("Erf", "the error function, which GELU is made of", "erf({a})", |x| libm::erf(x[0]))
};

pub(crate) const EXP: Function = Function {
    float32: Some(lanes::exp),
    derivatives: &[slope("{y}", |_, y| Some(y), Some(lanes::times_y))],
    cutting: Some(Cutting::Vanishing),
    ..smooth("Exp", "the exponential", "exp({a})", |x| x[0].exp())
};

pub(crate) const LOG: Function = Function {
    derivatives: &[slope("(1/{a})", |x, _| Some(1.0 / x[0]), None)],
    example: positive_example,
    ..smooth("Log", "the natural logarithm", "ln({a})", |x| x[0].ln())
};

pub(crate) const SQRT: Function = Function {
    float32: Some(lanes::sqrt),
    derivatives: &[slope("(1/(2·{y}))", |_, y| Some(0.5 / y), None)],
    example: positive_example,
    ..smooth("Square root", "sqrt, as in a standard deviation", "√({a})", |x| x[0].sqrt())
};

/// The options of a GELU.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Gelu {
    /// Whether a tanh stands in for the normal distribution; false by default.
    #[serde(default)]
    pub(crate) approximate: bool,
}

impl Gelu {
    /// The exact GELU, x · Φ(x).
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the approximation by tanh.
    pub fn approximate(self, approximate: bool) -> Self {
        Self { approximate }
    }
}

/// √(2/π)
const GELU_SLOPE: f64 = FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
const GELU_CUBIC: f64 = 0.044_715;

fn normal_below(x: f64) -> f64 {
    0.5 * libm::erfc(-x * FRAC_1_SQRT_2)
}

fn gelu_tanh(x: f64) -> f64 {
    (GELU_SLOPE * (x + GELU_CUBIC * x.powi(3))).tanh()
}

const GELU: Function = {
    let exact = activation("GELU", "a smooth ReLU, as in transformers", "{a} × Φ({a})", |x| {
        x[0] * normal_below(x[0])
    });
    let fields = &[Field {
        key: "approximate",
        label: "approximate by tanh",
        kind: FieldKind::Flag,
        default: Some("false"),
    }];
    Function {
        about: About { fields, ..exact.about },
        float32: Some(lanes::gelu),
        derivatives: const {
            &[slope(
                "(Φ({a}) + {a}·φ({a}))",
                |x, _| {
                    Some(normal_below(x[0]) + x[0] * 0.5 * GELU_SLOPE * (-0.5 * x[0] * x[0]).exp())
                },
                None,
            )]
        },
        ..exact
    }
};

const GELU_BY_TANH: Function = Function {
    formula: "{a} × (1 + tanh(√(2/π)·({a} + 0.044715·{a}³))) / 2",
    float: |x| 0.5 * x[0] * (1.0 + gelu_tanh(x[0])),
    float32: None,
    derivatives: &[slope(
        "gelu′({a})",
        |x, _| {
            let (tanh, inner_slope) =
                (gelu_tanh(x[0]), GELU_SLOPE * (1.0 + 3.0 * GELU_CUBIC * x[0] * x[0]));
            Some(0.5 * (1.0 + tanh + x[0] * (1.0 - tanh * tanh) * inner_slope))
        },
        None,
    )],
    ..GELU
};

pub(crate) fn gelu(options: &Gelu) -> Function {
    if options.approximate { GELU_BY_TANH } else { GELU }
}
