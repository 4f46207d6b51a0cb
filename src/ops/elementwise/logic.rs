//! Rows for truth values and bits.

use serde_json::{Value, json};

use super::table::{activation, arithmetic};
use super::{Cutting, Function, IntegerFunction, Yields};
use crate::ops::{Family, Starter};
use crate::tensor::Scalar;

fn truth_table() -> Value {
    let truths = |shape: &[usize]| json!({"dtype": "bool", "shape": shape, "data": [0, 1]});
    json!({"input": truths(&[2, 1]), "tensors": {"b": truths(&[2])}})
}

fn integers(data: &[i8]) -> Value {
    json!({"dtype": "int32", "shape": [data.len()], "data": data})
}

const fn logic(
    title: &'static str,
    summary: &'static str,
    formula: &'static str,
    integer: IntegerFunction,
) -> Function {
    Function {
        yields: Yields::Bits,
        integer: Some(integer),
        starter: |_| Starter { inputs: Some(json!([null, true])), ..Starter::default() },
        example: truth_table,
        // Floats are refused.
        ..arithmetic(title, summary, formula, |_| f64::NAN).among(Family::Logic)
    }
}

const fn shift(
    title: &'static str,
    summary: &'static str,
    formula: &'static str,
    integer: IntegerFunction,
) -> Function {
    Function {
        yields: Yields::Integer,
        starter: |_| Starter { inputs: Some(json!([null, 1])), ..Starter::default() },
        example: || json!({"input": integers(&[1, 6, 12, -7]), "step": {"inputs": ["x", 2]}}),
        ..logic(title, summary, formula, integer)
    }
}

pub(crate) const AND: Function = Function {
    cutting: Some(Cutting::Product),
    ..logic("And", "a & b, of truth values or of each bit", "{a} & {b}", |x| Ok(x[0] & x[1]))
};

pub(crate) const OR: Function = Function {
    cutting: Some(Cutting::Or),
    ..logic("Or", "a | b, of truth values or of each bit", "{a} | {b}", |x| Ok(x[0] | x[1]))
};

pub(crate) const XOR: Function =
    logic("Xor", "a ^ b: one but not both, of truth values or of each bit", "{a} xor {b}", |x| {
        Ok(x[0] ^ x[1])
    });

pub(crate) const NOT: Function = Function {
    yields: Yields::Bits,
    integer: Some(|x| Ok(!x[0])),
    by_type: Some(|x, dtype| match dtype.range() {
        (0, greatest) => Some(Scalar::Int(greatest - x[0].to_integer()?)),
        _ => None,
    }),
    example: || json!({"input": {"dtype": "bool", "shape": [4], "data": [0, 1, 1, 0]}}),
    ..activation("Not", "~x, of a truth value or of each bit", "~{a}", |_| f64::NAN)
        .among(Family::Logic)
};

/// A count that is negative, or past the widest type, shifts every bit out.
fn places(count: i128) -> u32 {
    if (0..64).contains(&count) { count as u32 } else { 64 }
}

pub(crate) const SHIFT_LEFT: Function =
    shift("Shift left", "a << b, which doubles an integer b times", "{a} << {b}", |x| {
        Ok(x[0] << places(x[1]))
    });

pub(crate) const SHIFT_RIGHT: Function =
    shift("Shift right", "a >> b, which halves an integer b times", "{a} >> {b}", |x| {
        Ok(x[0] >> places(x[1]))
    });
