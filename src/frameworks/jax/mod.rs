//! JAX on a CPU, with 64-bit types switched on. It has no dropout, so that is the usual idiom.

pub(super) mod arrays;
mod idioms;
pub(crate) mod layers;
pub(super) mod random;

use super::default::Tilescope;
use super::python::{self, Argument, Call, number};
use super::{Behaviour, Caveat, Rules, Setting, Spelling, numpy};
use crate::error::{Result, refuse};
use crate::kernels::{one_hot::Lookup, softmax::Rounding};
use crate::ops::{
    Combine, Combining, OneHot, OneHotOp, Op, Scatter, Softmax, SoftmaxOp, Span, Step,
};
use crate::tensor::{DType, Signature, Whole, shape};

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

    fn read(&self, call: &Call, at: Setting) -> Result<Option<Step>> {
        Ok(Some(match call.name.as_str() {
            "jnp.pad" => numpy::read_pad(call, at.input.rank())?,
            "jax.nn.one_hot" => {
                let [_, depth, dtype, axis] = call.bind(["x", "num_classes", "dtype", "axis"])?;
                let options = OneHot::new(depth.whole()?).axis(axis.or(-1, Argument::whole)?);
                Step::OneHot(options.dtype(dtype.or(DType::Float32, Argument::dtype)?))
            }
            "jax.nn.softmax" => {
                Step::Softmax(Softmax::new().axis(softmax_axes(call, at.input.rank())?[0]))
            }
            _ => return arrays::JAX.read(call, at),
        }))
    }

    /// Of all the rules, only ONNX's before opset 13 let several axes sum to one.
    fn stand_in(&self, call: &Call, at: Setting) -> Option<(Rules, i64)> {
        let spans_axes =
            call.name == "jax.nn.softmax" && softmax_axes(call, at.input.rank()).ok()?.len() > 1;
        spans_axes.then_some((Rules::Onnx, 11))
    }

    fn caveat(&self, call: &Call, _step: &Step, at: Setting) -> Option<Caveat> {
        self.stand_in(call, at).map(|_| Caveat {
            difference: "this call spans several axes. A step does that under ONNX's rules before opset 13, so those stand in for JAX's".into(),
            remedy: None,
        })
    }
}

/// One axis, or in order the last few. `None` means all of them.
fn softmax_axes(call: &Call, rank: usize) -> Result<Vec<i64>> {
    let [_, axis] = call.bind(["x", "axis"])?;
    let axes = if axis.is_none() {
        (0..rank.max(1) as i64).collect()
    } else {
        axis.or(vec![-1], Argument::wholes)?
    };
    if axes.len() == 1 {
        return Ok(axes);
    }
    let spanned = shape::distinct_axes(&Whole::list(axes), rank)?;
    match spanned.iter().min() {
        Some(&first) if first + spanned.len() == rank => Ok((first as i64..rank as i64).collect()),
        _ => refuse!("a softmax here spans one axis, or an axis and all after it"),
    }
}
