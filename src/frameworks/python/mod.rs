//! How Python writes a step.

mod subscripts;

use std::fmt::Display;

use itertools::Itertools;

pub use self::subscripts::{ranges, subscript};
use crate::ops::Operand;
use crate::tensor::Scalar;

/// Code that uses this imports `inf` and `nan`.
pub fn number(value: Scalar) -> String {
    match (value, value.to_string().as_str()) {
        (Scalar::Bool(flag), _) => truth(flag).into(),
        (_, "-0") => "-0.0".into(),
        (_, text) => text.into(),
    }
}

/// Python's own words, and the names that generated code uses for other things.
const RESERVED: &str = "False None True and as assert async await break class continue def del elif else \
    except finally for from global if import in is lambda nonlocal not or pass raise return try while \
    with yield print np torch F jax jnp tf tape sliding_window_view abs int math e forward backward helper numpy_helper onnxruntime node \
    ctypes ml_dtypes float OPSET";

/// A tensor's name as a variable. One that is taken gets an underscore.
pub fn variable(name: &str) -> String {
    let is_taken = RESERVED.split(' ').any(|word| word == name.trim_end_matches('_'));
    if is_taken { format!("{name}_") } else { name.into() }
}

/// A step's operands as expressions. A float keeps its point, since that decides the result's type.
pub fn operands(names: &[String], operands: &[Operand]) -> Vec<String> {
    let written = |(name, operand): (&String, &Operand)| match operand.number {
        Some(Scalar::Float(value)) if value.is_finite() => format!("{value:?}"),
        Some(value) => number(value),
        None => variable(name),
    };
    names.iter().zip(operands).map(written).collect()
}

pub fn truth(flag: bool) -> &'static str {
    if flag { "True" } else { "False" }
}

pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    format!("[{}]", items.into_iter().join(", "))
}

pub fn tuple(items: impl IntoIterator<Item: Display, IntoIter: Clone>) -> String {
    let mut items = items.into_iter();
    let comma = if items.clone().count() == 1 { "," } else { "" };
    format!("({}{comma})", items.join(", "))
}
