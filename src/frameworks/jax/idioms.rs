//! The array operators that JAX writes as a subscript or several calls.

use crate::error::Result;
use crate::frameworks::Setting;
use crate::frameworks::arrays::no_idiom;
use crate::frameworks::numpy::idioms::{scan, subscript, triangle};
use crate::frameworks::python::tuple;
use crate::ops::{Combining, Sort, Step};
use crate::tensor::Whole;

pub fn write(step: &Step, operands: &[String], at: Setting) -> Result<String> {
    let x = &operands[0];
    Ok(match step {
        Step::TruncDiv if at.operands.iter().any(|one| one.signature.dtype.is_float()) => {
            format!("jnp.trunc({x} / {})", operands[1])
        }
        Step::TruncDiv => format!("({x} - jnp.fmod({x}, {0})) // {0}", operands[1]),
        Step::StopGradient => match operands.get(1).filter(|_| at.input.dtype.is_float()) {
            Some(other) => {
                format!("jax.lax.stop_gradient({x}) + ({other} - jax.lax.stop_gradient({other}))")
            }
            None => format!("jax.lax.stop_gradient({x})"),
        },
        Step::Cumsum(options) | Step::Cumprod(options) => scan("jnp", step, options, x),
        &Step::Sort(Sort { axis: Whole(axis), descending }) => match descending {
            false => format!("jnp.sort({x}, axis={axis})"),
            // A descending jnp.sort puts equal cells in reverse, which shows in the gradient.
            true => format!(
                "jnp.take_along_axis({x}, jnp.argsort({x}, axis={axis}, descending=True), axis={axis})"
            ),
        },
        Step::Triangle(_) => triangle("jnp", step, x)?,
        Step::Index(options) => subscript(options.axis, operands, at)?,
        Step::Scatter(options) => {
            let method = match options.combine {
                Combining::Set => "set",
                Combining::Add => "add",
                Combining::Mul => "multiply",
                Combining::Max => "max",
                Combining::Min => "min",
            };
            let (offsets, values, own) = (&operands[1], &operands[2], tuple(&at.input.shape));
            format!(
                "{x}.ravel().at[{offsets}].{method}({values}, wrap_negative_indices=False).reshape({own})"
            )
        }
        other => return Err(no_idiom("JAX", other)),
    })
}
