//! NumPy. It has no one-hot, dropout or softmax, so those are its usual idioms.

pub(super) mod arrays;
pub(super) mod idioms;
mod layers;
pub(super) mod random;

use super::default::Tilescope;
use super::python::{self, number, tuple};
use super::{Behaviour, Setting, Spelling};
use crate::error::{Result, refuse};
use crate::kernels::{one_hot::Lookup, softmax::Rounding};
use crate::ops::{
    Combine, Crop, DropoutOp, OneHot, OneHotOp, Op, Pad, PadMode, PadOp, Softmax, SoftmaxOp, Span,
    Step,
};
use crate::tensor::{DType, Signature, Tensor};

pub struct Numpy;

impl Behaviour for Numpy {
    fn resolve(&self, step: &Step, at: Setting) -> Result<Op> {
        let input = at.input;
        let makes_bfloat16 = matches!(
            step,
            Step::OneHot(OneHot { dtype: DType::Bfloat16, .. })
                | Step::Cast(crate::Cast { dtype: DType::Bfloat16 })
        );
        if makes_bfloat16
            || at.operands.iter().any(|operand| operand.signature.dtype == DType::Bfloat16)
        {
            refuse!(about "this type", "NumPy has no bfloat16");
        }
        match step {
            Step::Pad(options) => pad("np", options, input).map(Op::Pad),
            Step::OneHot(options) => {
                if input.dtype.is_float() || input.dtype == DType::Bool {
                    refuse!(about "this type", "NumPy picks the rows of np.eye by integers, not by {}", input.dtype);
                }
                OneHotOp::new(options, input, Combine::Select, Lookup::FromEitherEnd)
                    .map(Op::OneHot)
            }
            Step::Softmax(options) => softmax(options, input).map(Op::Softmax),
            Step::Slice(_) | Step::Subsample(_) | Step::Dropout(_) => Tilescope.resolve(step, at),
            _ => arrays::NUMPY.resolve(step, at),
        }
    }

    fn check_cells(&self, _: &Step, op: &Op, inputs: &[Tensor]) -> Result<()> {
        if let Op::OneHot(op) = op
            && let Some(index) = op.first_outside(&inputs[0])?
        {
            let depth = op.lanes.len;
            refuse!(about "an index outside the depth", at "depth", "np.eye({depth}) has no row {index}, so NumPy raises an IndexError");
        }
        Ok(())
    }
}

/// `module` is `np` or `jnp`, whose pads agree.
pub fn pad(module: &str, options: &Pad, input: &Signature) -> Result<PadOp> {
    for (axis, amounts) in options.pads.iter().enumerate() {
        if let Some(amount) = amounts.iter().find(|amount| amount.0 < 0) {
            refuse!(about "to crop", at "pads[{axis}]", "{module}.pad never crops, so it takes no amount of {}", amount.0);
        }
    }
    PadOp::new(&options.truncated_for(input.dtype), input, Crop::BeforePadding)
}

fn softmax(options: &Softmax, input: &Signature) -> Result<SoftmaxOp> {
    let dtype = if input.dtype.is_float() { input.dtype } else { DType::Float64 };
    let promoted = Signature::new(dtype, &input.shape[..]);
    let op = SoftmaxOp::new(options, &promoted, Span::OneAxis, Rounding::SumThenDivide)?;
    if op.lanes.len == 0 && op.stable {
        refuse!(about "an empty axis", at "axis", "NumPy has no maximum for an empty axis");
    }
    // Only along adjacent cells does NumPy sum in a wider type.
    Ok(if op.lanes.inner > 1 { op.rounded(Rounding::EachAddition) } else { op })
}

impl Spelling for Numpy {
    fn spell(&self, step: &Step, operands: &[String], at: Setting) -> Result<String> {
        let x = operands[0].as_str();
        Ok(match step {
            Step::Pad(pad) => spell_pad("np", pad, x),
            Step::Slice(_) | Step::Subsample(_) => python::subscript(step, x, at.input.rank())?,
            Step::OneHot(options) => {
                let OneHot { depth, axis, off, on, dtype } = options;
                let (depth, dtype) = (depth.0, format!("np.{dtype}"));
                let rows = match options.has_plain_values() {
                    true => format!("np.eye({depth}, dtype={dtype})[{x}]"),
                    false => format!(
                        "np.where(np.eye({depth})[{x}], {dtype}({}), {dtype}({}))",
                        number(*on),
                        number(*off)
                    ),
                };
                if axis.0 == -1 { rows } else { format!("np.moveaxis({rows}, -1, {})", axis.0) }
            }
            Step::Dropout(_) => spell_dropout("np", step, x, at, |op, shape| {
                let seed = op.mask.seed;
                format!("np.random.default_rng({seed}).random({shape}) >= {}", op.ratio)
            })?,
            Step::Softmax(options) if at.input.dtype.is_float() => spell_softmax("np", options, x),
            Step::Softmax(options) => spell_softmax("np", options, &format!("np.float64({x})")),
            _ => arrays::NUMPY.spell(step, operands, at)?,
        })
    }
}

pub fn spell_pad(module: &str, pad: &Pad, x: &str) -> String {
    let flips = tuple(pad.flips.iter().map(|axis| axis.0));
    let x = if pad.flips.is_empty() { x.into() } else { format!("{module}.flip({x}, {flips})") };
    let pairs = tuple(pad.pads.iter().map(|pair| tuple(pair.map(|amount| amount.0))));
    let rest = match pad.mode {
        PadMode::Constant if pad.has_plain_value() => String::new(),
        PadMode::Constant => format!(", constant_values={}", number(pad.value)),
        mode => format!(", \"{mode}\""),
    };
    format!("{module}.pad({x}, {}{rest})", if pad.pads.is_empty() { "0" } else { &pairs })
}

pub fn spell_softmax(module: &str, &Softmax { axis, stable }: &Softmax, x: &str) -> String {
    let along = format!("({}, keepdims=True)", axis.0);
    let less = if stable { format!(" - {x}.max{along}") } else { String::new() };
    format!("(e := {module}.exp({x}{less})) / e.sum{along}")
}

/// `keeps` writes a random mask of truth values, given its shape.
pub fn spell_dropout(
    module: &str,
    step: &Step,
    x: &str,
    at: Setting,
    keeps: fn(&DropoutOp, String) -> String,
) -> Result<String> {
    Ok(match Tilescope.resolve(step, at)? {
        Op::Dropout(op) if op.training => {
            let scale =
                if op.ratio == 1.0 { "0".into() } else { format!("1 / (1 - {})", op.ratio) };
            let mask = keeps(&op, tuple(&op.mask.mask.shape));
            format!("{x} * {module}.where({mask}, {scale}, 0).astype({x}.dtype)")
        }
        _ => x.into(),
    })
}
