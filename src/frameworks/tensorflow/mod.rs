//! TensorFlow 2 on a CPU, run eagerly.

pub(super) mod arrays;
mod idioms;
mod layers;

use super::default::Tilescope;
use super::layers::LayerCall;
use super::python::{self, list, number};
use super::{Behaviour, Setting, Spelling, has};
use crate::error::{Result, refuse};
use crate::kernels::softmax::Rounding;
use crate::ops::{
    Combining, Dropout, OneHot, Op, Pad, PadMode, Scatter, Softmax, SoftmaxOp, Span, Step,
};
use crate::tensor::DType::{self, Bool, Int8, Int32, Int64, Uint8};
use crate::tensor::{Signature, Tensor};

pub struct Tensorflow;

impl Behaviour for Tensorflow {
    fn resolve(&self, step: &Step, at: Setting) -> Result<Op> {
        let input = at.input;
        match step {
            Step::Pad(options) => check_pad(options, input)?,
            Step::OneHot(_) if !matches!(input.dtype, Int8 | Uint8 | Int32 | Int64) => {
                refuse!(about "this type", "tf.one_hot takes int8, uint8, int32 or int64 indices, not {}", input.dtype)
            }
            Step::OneHot(options) if options.axis.0 < -1 => {
                refuse!(about "this axis", at "axis", "the only negative axis that tf.one_hot takes is -1")
            }
            Step::Dropout(options) if options.training && options.ratio.to_f64() == 1.0 => {
                refuse!(about "this ratio", at "ratio", "tf.nn.dropout takes a rate from 0 up to but not including 1")
            }
            Step::Softmax(_) if input.rank() == 0 => {
                refuse!(about "this rank", "TensorFlow's softmax needs an axis, and a scalar has none")
            }
            Step::Softmax(options) => {
                let rounding =
                    if options.stable { Rounding::EachStep } else { Rounding::SumThenDivide };
                return SoftmaxOp::new(options, input, Span::OneAxis, rounding).map(Op::Softmax);
            }
            Step::Slice(_) | Step::Subsample(_) | Step::OneHot(_) | Step::Dropout(_) => {}
            _ => return arrays::TENSORFLOW.resolve(step, at),
        }
        Tilescope.resolve(step, at)
    }

    fn check_cells(&self, step: &Step, op: &Op, inputs: &[Tensor]) -> Result<()> {
        match step {
            Step::Gather(_) if super::any_cell(&inputs[1], |index| index < 0.0)? => {
                refuse!(about "a negative index", at "inputs[1]", "tf.gather takes no negative index")
            }
            Step::Index(_) if has(&inputs[1..], |index| index < 0.0)? => {
                refuse!(about "a negative index", at "inputs", "tf.gather and tf.gather_nd take no negative index")
            }
            Step::Argmax(_)
            | Step::Argmin(_)
            | Step::Sort(_)
            | Step::Argsort(_)
            | Step::Scatter(Scatter { combine: Combining::Max | Combining::Min })
                if has(inputs, f64::is_nan)? =>
            {
                refuse!(as Unmodelled, "TensorFlow's {} gives NaN no one place in the order, and Tilescope has no model of it", step.name())
            }
            Step::Dropout(_)
                if op.masking().is_some()
                    && super::any_cell(&inputs[0], |cell| !cell.is_finite())? =>
            {
                refuse!(as Unmodelled, "tf.nn.dropout gives 0 for a dropped infinity or NaN, where a step multiplies and gives NaN")
            }
            Step::MaxPool(_) => super::check_max_pool("TensorFlow", op, inputs),
            _ => Ok(()),
        }
    }

    fn check_gradient(&self, step: &Step, _: &Op, at: Setting) -> Result<()> {
        if *step == Step::Fmod {
            refuse!("tf.truncatemod has no gradient");
        }
        let Ok(Some(LayerCall::Conv(layer))) = LayerCall::of(step, at) else { return Ok(()) };
        if layer.layout.sizes.groups > 1 || layer.is_dilated() && layer.is_strided() {
            refuse!(
                "On a CPU, TensorFlow has no gradient for a convolution in groups, or with both a stride and a dilation"
            );
        }
        Ok(())
    }
}

fn check_pad(options: &Pad, input: &Signature) -> Result<()> {
    let mode = options.mode;
    if matches!(mode, PadMode::Edge | PadMode::Wrap) {
        refuse!(about "this mode", at "mode", "tf.pad has constant, reflect and symmetric modes, but no {mode}");
    }
    if input.rank() > if mode == PadMode::Constant { 6 } else { 5 } {
        refuse!(as Unmodelled, "Tilescope has no model of tf.pad at rank {}", input.rank());
    }
    for (axis, (&len, amounts)) in input.shape.iter().zip(&options.pads).enumerate() {
        let (widest, most) =
            (amounts[0].0.max(amounts[1].0), len as i64 - i64::from(mode == PadMode::Reflect));
        if amounts.iter().any(|amount| amount.0 < 0) {
            refuse!(about "to crop", at "pads[{axis}]", "tf.pad never crops, so it takes no negative amount");
        }
        if mode != PadMode::Constant && widest > most {
            refuse!(about "a border this wide", at "pads[{axis}]", "tf.pad mirrors only once: at most {most} cells on axis {axis}, not {widest}");
        }
    }
    Ok(())
}

impl Spelling for Tensorflow {
    fn spell(&self, step: &Step, operands: &[String], at: Setting) -> Result<String> {
        let x = operands[0].as_str();
        Ok(match step {
            Step::Pad(pad) => spell_pad(pad, x, at.input.dtype),
            Step::Slice(_) | Step::Subsample(_) => python::subscript(step, x, at.input.rank())?,
            Step::OneHot(options) => {
                let OneHot { depth, axis, off, on, dtype } = options;
                let values = match *dtype {
                    Bool => format!(
                        ", {}, {}",
                        python::truth(on.to_f64() != 0.0),
                        python::truth(off.to_f64() != 0.0)
                    ),
                    _ if options.has_plain_values() => String::new(),
                    _ => format!(
                        ", tf.constant({}, tf.{dtype}), tf.constant({}, tf.{dtype})",
                        number(*on),
                        number(*off)
                    ),
                };
                let axis = if axis.0 == -1 { String::new() } else { format!(", axis={}", axis.0) };
                format!("tf.one_hot({x}, {}{values}{axis}, dtype=tf.{dtype})", depth.0)
            }
            Step::Dropout(Dropout { training: false, .. }) => {
                Tilescope.resolve(step, at).map(|_| format!("tf.identity({x})"))?
            }
            Step::Dropout(Dropout { ratio, shape, .. }) => {
                let shape = shape.as_ref().map(|shape| {
                    format!(", noise_shape={}", list(shape.iter().map(|size| size.0)))
                });
                format!("tf.nn.dropout({x}, {:?}{})", ratio.to_f64(), shape.unwrap_or_default())
            }
            Step::Softmax(Softmax { axis, stable: true }) => {
                format!("tf.nn.softmax({x}, axis={})", axis.0)
            }
            Step::Softmax(Softmax { axis, .. }) => {
                format!("(e := tf.exp({x})) / tf.reduce_sum(e, {}, keepdims=True)", axis.0)
            }
            _ => arrays::TENSORFLOW.spell(step, operands, at)?,
        })
    }
}

fn spell_pad(pad: &Pad, x: &str, dtype: DType) -> String {
    let x = if pad.flips.is_empty() {
        x.into()
    } else {
        format!("tf.reverse({x}, {})", list(pad.flips.iter().map(|axis| axis.0)))
    };
    let rest = match pad.mode {
        PadMode::Constant if pad.has_plain_value() => String::new(),
        PadMode::Constant if dtype == Bool => ", constant_values=True".into(),
        PadMode::Constant => format!(", constant_values={}", number(pad.value)),
        mode => format!(", \"{}\"", mode.to_string().to_uppercase()),
    };
    let pairs = if pad.pads.is_empty() {
        "tf.zeros([0, 2], tf.int32)".into()
    } else {
        list(pad.pads.iter().map(|pair| list(pair.map(|amount| amount.0))))
    };
    format!("tf.pad({x}, {pairs}{rest})")
}
