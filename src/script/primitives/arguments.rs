//! Reads the primitives' Python arguments as Rust values, and wraps their results.

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::error::Error;
use crate::frameworks::Rules;
use crate::limits::MAX_OPERANDS;
use crate::python::{Failure, Machine, Outcome, Value, fail};
use crate::script::arrays::ArrayId;
use crate::script::graph::Argument;
use crate::script::runtime::Runtime;
use crate::tensor::Scalar;

pub fn array_of(m: &Machine, value: Value) -> Outcome<ArrayId> {
    match m.foreign(value) {
        Some(array) => Ok(ArrayId(array)),
        None => fail!(TypeError, "a tensor is needed here, not {}", m.type_name(value)),
    }
}

pub(super) fn number(m: &mut Machine, value: Value) -> Outcome<Scalar> {
    m.scalar(value).map_or_else(|| m.float(value).map(Scalar::Float), Ok)
}

pub fn numbers<const N: usize>(m: &mut Machine, values: Value) -> Outcome<[Scalar; N]> {
    match m
        .items(values)?
        .into_iter()
        .map(|value| number(m, value))
        .collect::<Outcome<Vec<_>>>()?
        .try_into()
    {
        Ok(numbers) => Ok(numbers),
        Err(_) => fail!(TypeError, "{N} numbers are needed here"),
    }
}

/// The low 64 bits of a whole number.
pub fn bits(m: &mut Machine, value: Value) -> Outcome<u64> {
    match m.scalar(value) {
        Some(Scalar::Int(whole)) => Ok(whole as u64),
        _ => m.index(value).map(|whole| whole as u64),
    }
}

pub(super) fn term(m: &mut Machine, value: Value) -> Outcome<Argument<ArrayId>> {
    m.scalar(value).map_or_else(
        || array_of(m, value).map(Argument::Tensor),
        |number| Ok(Argument::Number(number)),
    )
}

pub(super) fn terms(m: &mut Machine, values: Value) -> Outcome<Vec<Argument<ArrayId>>> {
    match m.items(values)? {
        values if values.is_empty() => fail!(ValueError, "at least one tensor is needed here"),
        values if values.len() > MAX_OPERANDS => {
            fail!(as Limit, "a step takes at most {MAX_OPERANDS} tensors, not {}", values.len())
        }
        values => values.into_iter().map(|value| term(m, value)).collect(),
    }
}

/// Converts options to JSON as a scene would write them. Those that are `None` are left out.
pub(super) fn json(m: &mut Machine, value: Value, depth: usize) -> Outcome<Json> {
    if let Some(number) = m.scalar(value) {
        return Ok(serde_json::json!(number));
    }
    if let Ok(text) = m.text_of(value) {
        return Ok((*text).into());
    }
    match (m.sequence(value).map(<[Value]>::to_vec), depth) {
        (Some(items), ..4) if items.len() <= 64 => {
            items.into_iter().map(|item| json(m, item, depth + 1)).collect()
        }
        (None, 0) => {
            let entries =
                m.entries(value)?.into_iter().filter(|[_, value]| value.given().is_some());
            entries
                .map(|[key, value]| Ok((m.text_of(key)?.to_string(), json(m, value, 1)?)))
                .collect()
        }
        _ => m.index(value).map(|whole| serde_json::json!(Scalar::from(whole))),
    }
}

pub fn read<T: DeserializeOwned>(m: &mut Machine, value: Value) -> Outcome<T> {
    serde_json::from_value(json(m, value, 0)?)
        .map_err(|error| Failure::failed("TypeError", Error::new(error.to_string())))
}

pub(super) fn library_of(m: &mut Machine, class: Value) -> Outcome<Rules> {
    m.attribute(class, "_library").and_then(|name| read(m, name))
}

/// Turns a step's refusal into the exception that this tensor's library would raise.
pub(super) fn failure(m: &mut Machine, tensor: Value, error: Error) -> Box<Failure> {
    let library = array_of(m, tensor).and_then(|array| Ok(m.host::<Runtime>()?[array].library));
    let class = match library {
        Ok(Rules::Numpy | Rules::Tensorflow) => "ValueError",
        Ok(Rules::Jax) => "TypeError",
        _ => "RuntimeError",
    };
    Failure::failed(class, error)
}

pub fn instance(m: &mut Machine, class: Value, array: ArrayId) -> Outcome {
    m.new_foreign(class, array.0)
}

/// Wraps an array as a plain tensor of `model`'s library. NumPy has separate classes for scalars.
pub fn like(m: &mut Machine, model: Value, array: ArrayId) -> Outcome {
    let of = m.host::<Runtime>()?.signature(array);
    let dtype =
        (of.rank() == 0).then_some(of.dtype).filter(|_| m.special(model, "_scalar_bool").is_some());
    let scalar = dtype.and_then(|dtype| m.special_named(model, &format!("_scalar_{dtype}")));
    let class = scalar.or(m.special(model, "_plain"));
    instance(m, class.unwrap_or(Value::None), array)
}
