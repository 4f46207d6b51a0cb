//! Calls that work cell by cell.

use super::Row;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::ops::{Gelu, Step};
use crate::script::arguments::Arguments;
use crate::script::graph::{Graph, Id, Term};
use crate::script::value::Value;
use crate::tensor::{DType, Scalar};

pub const ROWS: &[Row] = &[
    ("add bias_add", |g, a| infix(g, a, "+")),
    ("sub subtract", |g, a| infix(g, a, "-")),
    ("mul multiply", |g, a| infix(g, a, "*")),
    ("div divide true_divide truediv", |g, a| infix(g, a, "/")),
    ("floor_divide floordiv", |g, a| infix(g, a, "//")),
    ("remainder mod", |g, a| infix(g, a, "%")),
    ("pow power", |g, a| infix(g, a, "**")),
    ("less lt", |g, a| infix(g, a, "<")),
    ("greater gt", |g, a| infix(g, a, ">")),
    ("less_equal le", |g, a| infix(g, a, "<=")),
    ("greater_equal ge", |g, a| infix(g, a, ">=")),
    ("eq np.equal jnp.equal tf.equal tf.math.equal", |g, a| infix(g, a, "==")),
    ("not_equal ne", |g, a| infix(g, a, "!=")),
    ("logical_and", |g, a| infix(g, a, "&")),
    ("logical_or", |g, a| infix(g, a, "|")),
    ("logical_xor", |g, a| infix(g, a, "^")),
    ("logical_not", |g, a| Ok(g.logical_not(a.input()?)?.into())),
    ("maximum minimum", |g, a| {
        let (first, second) = (a.value()?, a.required(OTHER)?);
        let first = if let (Value::Number(_), Value::Number(_)) = (&first, &second) {
            g.tensor(&first, a.library, None)?.into()
        } else {
            first
        };
        let step = if a.name() == "maximum" { Step::Maximum } else { Step::Minimum };
        Ok(g.binary(step, g.operand(&first, &second)?, g.operand(&second, &first)?)?.into())
    }),
    ("exp", |g, a| function(g, a, Step::Exp, libm::exp)),
    ("log", |g, a| function(g, a, Step::Log, libm::log)),
    ("sqrt", |g, a| function(g, a, Step::Sqrt, f64::sqrt)),
    ("tanh", |g, a| function(g, a, Step::Tanh, libm::tanh)),
    ("erf", |g, a| function(g, a, Step::Erf, libm::erf)),
    ("sin", |g, a| function(g, a, Step::Sin, libm::sin)),
    ("cos", |g, a| function(g, a, Step::Cos, libm::cos)),
    ("sigmoid expit", |g, a| Ok(g.unary(Step::Sigmoid, a.input()?)?.into())),
    ("relu", |g, a| Ok(g.unary(Step::Relu, a.input()?)?.into())),
    ("gelu", |g, a| {
        let x = a.input()?;
        let approximate = match a.optional("approximate") {
            Some(Value::Text(word)) => word == "tanh",
            Some(flag) => g.is_true(&flag)?,
            None => a.library == Rules::Jax,
        };
        Ok(g.unary(Step::Gelu(Gelu::new().approximate(approximate)), x)?.into())
    }),
    ("silu swish", |g, a| {
        let x = a.input()?;
        Ok(g.binary(Step::Mul, x, g.unary(Step::Sigmoid, x)?)?.into())
    }),
    ("leaky_relu", |g, a| {
        let (x, slope) = (
            a.input()?,
            a.float_or(
                "negative_slope alpha",
                if a.library == Rules::Tensorflow { 0.2 } else { 0.01 },
            )?,
        );
        let below = g.binary(Step::Mul, x, slope)?;
        // At 0, JAX takes the slope from above, and the others from below.
        Ok(if a.library == Rules::Jax {
            g.select(g.binary(Step::Less, x, 0)?, below, x)
        } else {
            g.select(g.binary(Step::Greater, x, 0)?, x, below)
        }?
        .into())
    }),
    ("softplus", |g, a| {
        // Past 20 the result is x, and the exponential would overflow.
        let x = a.input()?;
        let is_large = g.binary(Step::Greater, x, 20)?;
        let curve = g.unary(
            Step::Log,
            g.binary(Step::Add, g.unary(Step::Exp, g.select(is_large, 0, x)?)?, 1)?,
        )?;
        Ok(g.select(is_large, x, curve)?.into())
    }),
    ("negative neg", |g, a| g.prefix("-", &a.value()?)),
    ("abs absolute", |g, a| match a.value()? {
        number @ Value::Number(own) => {
            g.prefix(if own.to_f64().is_sign_negative() { "-" } else { "+" }, &number)
        }
        other => Ok(g.abs(g.tensor(&other, a.library, None)?)?.into()),
    }),
    ("sign", |g, a| Ok(g.sign(a.input()?)?.into())),
    ("floor", |g, a| Ok(g.floor(a.input()?)?.into())),
    ("ceil", |g, a| Ok(g.negative(g.floor(g.negative(a.input()?)?)?)?.into())),
    ("square", |g, a| a.value().and_then(|x| g.infix("*", &x, &x))),
    ("reciprocal", |g, a| Ok(g.binary(Step::Div, 1, a.input()?)?.into())),
    ("rsqrt", |g, a| Ok(g.binary(Step::Div, 1, g.unary(Step::Sqrt, a.input()?)?)?.into())),
    ("isnan is_nan", |g, a| a.value().and_then(|x| g.infix("!=", &x, &x))),
    ("clip clamp clip_by_value", |g, a| {
        let mut x = a.input()?;
        for (names, side) in
            [("min a_min clip_value_min", Step::Less), ("max a_max clip_value_max", Step::Greater)]
        {
            if let Some(bound) = a.optional(names) {
                x = clipped(g, a.library, x, g.term(&bound)?, side)?;
            }
        }
        Ok(x.into())
    }),
];

const OTHER: &str = "other y x2 exponent b bias";

fn infix(graph: &Graph, arguments: &mut Arguments, symbol: &str) -> Result<Value> {
    let (first, second) = (arguments.value()?, arguments.required(OTHER)?);
    let first =
        if let Value::List { .. } = first { graph.operand(&first, &second)?.into() } else { first };
    graph.infix(symbol, &first, &second)
}

fn function(
    graph: &Graph,
    arguments: &mut Arguments,
    step: Step,
    of_number: fn(f64) -> f64,
) -> Result<Value> {
    let number = match arguments.value()? {
        Value::Number(number) => number.to_f64(),
        other => {
            return Ok(graph.unary(step, graph.tensor(&other, arguments.library, None)?)?.into());
        }
    };
    let result = Scalar::Float(of_number(number));
    match arguments.path.split('.').next() {
        Some("math") if !result.to_f64().is_finite() && number.is_finite() => {
            refuse!("{} is not defined at {number}", arguments.title())
        }
        // NumPy gives a float64, which widens a float32 tensor as a plain number would not.
        Some("np") if graph.library == Rules::Numpy => {
            Ok(graph.helper(step.name(), DType::Float64, &[], |_| result)?.into())
        }
        _ => Ok(Value::Number(result)),
    }
}

/// A cell that lies on a bound passes half its gradient in JAX, and all of it elsewhere.
fn clipped(graph: &Graph, library: Rules, x: Id, bound: Term, side: Step) -> Result<Id> {
    match library {
        Rules::Jax | Rules::Numpy => {
            graph.binary(if side == Step::Less { Step::Maximum } else { Step::Minimum }, x, bound)
        }
        _ => graph.select(graph.binary(side, x, bound)?, bound, x),
    }
}
