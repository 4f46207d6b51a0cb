//! JAX on a CPU, with 64-bit types switched on. It has no dropout, so that is the usual idiom.

pub(super) mod arrays;
mod idioms;
pub(crate) mod layers;
pub(super) mod random;

use super::default::Tilescope;
use super::python::{self, number};
use super::{Behaviour, Setting, Spelling, numpy};
use crate::error::{Result, refuse};
use crate::kernels::{one_hot::Lookup, softmax::Rounding};
use crate::ops::{
    Combine, Combining, OneHot, OneHotOp, Op, Scatter, Softmax, SoftmaxOp, Span, Step,
};
use crate::tensor::{DType, Signature};

pub struct Jax;

impl Behaviour for Jax {
    fn resolve(&self, step: &Step, at: Setting) -> Result<Op> {
        let input = at.input;
        match step {
            Step::Pad(options) => numpy::pad("jnp", options, input).map(Op::Pad),
            Step::OneHot(options) => {
                if input.dtype == DType::Bool {
                    refuse!(about "this type", "jax.nn.one_hot takes numbers as indices, not bool");
                }
                OneHotOp::new(options, input, Combine::Select, Lookup::Exact).map(Op::OneHot)
            }
            Step::Softmax(options) => softmax(options, input).map(Op::Softmax),
            Step::Slice(_) | Step::Subsample(_) | Step::Dropout(_) => Tilescope.resolve(step, at),
            _ => arrays::JAX.resolve(step, at),
        }
    }

    fn check_gradient(&self, step: &Step, _: &Op, _: Setting) -> Result<()> {
        if let Step::Scatter(Scatter { combine: Combining::Mul }) = step {
            refuse!(
                "JAX has no gradient for a scatter that multiplies, unless it is promised that no index repeats"
            );
        }
        Ok(())
    }
}

fn softmax(options: &Softmax, input: &Signature) -> Result<SoftmaxOp> {
    if input.rank() == 0 {
        refuse!(about "this rank", "JAX's softmax needs an axis, and a scalar has none");
    }
    let dtype = match input.dtype {
        DType::Int64 => DType::Float64,
        DType::Int8 | DType::Int16 | DType::Int32 => DType::Float32,
        other => other,
    };
    let promoted = Signature::new(dtype, &input.shape[..]);
    SoftmaxOp::new(options, &promoted, Span::OneAxis, Rounding::SumThenDivide)
}

impl Spelling for Jax {
    fn spell(&self, step: &Step, operands: &[String], at: Setting) -> Result<String> {
        let x = operands[0].as_str();
        Ok(match step {
            Step::Pad(pad) => numpy::spell_pad("jnp", pad, x),
            Step::Slice(_) | Step::Subsample(_) => python::subscript(step, x, at.input.rank())?,
            Step::OneHot(options) => {
                let OneHot { depth, axis, off, on, dtype } = options;
                let axis = if axis.0 == -1 { String::new() } else { format!(", axis={}", axis.0) };
                let (call, dtype) =
                    (format!("jax.nn.one_hot({x}, {}{axis}", depth.0), format!("jnp.{dtype}"));
                let [off, on] = [*off, *on].map(number);
                match options.has_plain_values() {
                    true => format!("{call}, dtype={dtype})"),
                    false => format!("jnp.where({call}), {dtype}({on}), {dtype}({off}))"),
                }
            }
            Step::Dropout(_) => numpy::spell_dropout("jnp", step, x, at, |op, shape| {
                let key = format!("jax.random.key({})", op.mask.seed as u32);
                format!("jax.random.uniform({key}, {shape}) >= {}", op.ratio)
            })?,
            Step::Softmax(Softmax { axis, stable: true }) => {
                format!("jax.nn.softmax({x}, axis={})", axis.0)
            }
            Step::Softmax(options) => numpy::spell_softmax("jnp", options, x),
            _ => arrays::JAX.spell(step, operands, at)?,
        })
    }
}
