//! Functions of floats.

use super::Native;
use crate::python::{Machine, Outcome, Value, fail};
use crate::tensor::Scalar;

/// A function of the `math` module, which raises an error where C gives NaN or an infinity.
macro_rules! real {
    ($name:literal, $function:path) => {
        Native($name, 1..=1, |m, [x, ..]| checked(m, [x, x], |x, _| $function(x)))
    };
    ($name:literal, $function:path, 2) => {
        Native($name, 2..=2, |m, [x, y, ..]| checked(m, [x, y], $function))
    };
}

pub static NATIVES: &[Native] = &[
    Native("_real", 1..=1, |m, [x, ..]| m.float(x).map(Value::Float)),
    Native("_index", 1..=1, |m, [x, ..]| match m.scalar(x) {
        Some(Scalar::Int(_)) => Ok(x),
        _ => m.index(x).map(Value::Int),
    }),
    Native("_truncated", 1..=1, |m, [x, ..]| match m.float(x)? {
        x if x.is_nan() => fail!(ValueError, "cannot convert float NaN to integer"),
        x if x.is_infinite() => fail!(OverflowError, "cannot convert float infinity to integer"),
        x if x.abs() >= 2_f64.powi(127) => fail!(as Limit, "this whole number is past 128 bits"),
        x => Ok(m.new_number(Scalar::Int(x as i128))),
    }),
    real!("_sqrt", f64::sqrt),
    real!("_cbrt", libm::cbrt),
    real!("_exp", libm::exp),
    real!("_expm1", libm::expm1),
    real!("_log", libm::log),
    real!("_log1p", libm::log1p),
    real!("_log2", libm::log2),
    real!("_log10", libm::log10),
    real!("_sin", libm::sin),
    real!("_cos", libm::cos),
    real!("_tan", libm::tan),
    real!("_asin", libm::asin),
    real!("_acos", libm::acos),
    real!("_atan", libm::atan),
    real!("_sinh", libm::sinh),
    real!("_cosh", libm::cosh),
    real!("_tanh", libm::tanh),
    real!("_asinh", libm::asinh),
    real!("_acosh", libm::acosh),
    real!("_atanh", libm::atanh),
    real!("_erf", libm::erf),
    real!("_erfc", libm::erfc),
    real!("_gamma", libm::tgamma),
    real!("_lgamma", libm::lgamma),
    real!("_atan2", libm::atan2, 2),
    real!("_power", libm::pow, 2),
    real!("_fmod", libm::fmod, 2),
    real!("_copysign", libm::copysign, 2),
    real!("_hypot", libm::hypot, 2),
];

fn checked(m: &mut Machine, [x, y]: [Value; 2], function: fn(f64, f64) -> f64) -> Outcome {
    let (x, y) = (m.float(x)?, m.float(y)?);
    m.heap.work += 4;
    match function(x, y) {
        result
            if result.is_nan() && !x.is_nan() && !y.is_nan()
                || result.is_infinite() && x.abs() <= 1.0 && y.is_finite() =>
        {
            fail!(ValueError, "math domain error")
        }
        result if result.is_infinite() && x.is_finite() && y.is_finite() => {
            fail!(OverflowError, "math range error")
        }
        result => Ok(Value::Float(result)),
    }
}
