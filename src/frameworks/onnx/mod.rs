//! The written ONNX specification, which differs in places from its Python reference evaluator.

pub(super) mod arrays;
mod idioms;
mod layers;
#[cfg(any(feature = "page", feature = "formats"))]
pub(crate) mod nodes;
pub(super) mod runtime;

use super::default::Tilescope;
use super::python::{list, number, truth};
use super::{Behaviour, PadOrder, Setting, Spelling};
use crate::error::{Result, refuse};
use crate::kernels::{one_hot::Lookup, softmax::Rounding};
use crate::ops::{
    Combine, Dropout, EarlyStart, OneHot, OneHotOp, Op, Pad, PadMode, Slice, SliceOp, Softmax,
    SoftmaxOp, Span, Step,
};
use crate::tensor::{Bound, DType, Whole, shape};

pub struct Onnx;

impl Behaviour for Onnx {
    fn resolve(&self, step: &Step, at: Setting) -> Result<Op> {
        let Setting { input, opset, .. } = at;
        let since = |first: i64, what: &str, path: &str| {
            if opset < first {
                refuse!(about "it at this opset", at "{path}", "ONNX has {what} from opset {first}, but the scene's is {opset}");
            }
            Ok(())
        };
        if input.dtype == DType::Bfloat16 {
            since(13, "bfloat16", "")?;
        }
        match step {
            Step::Pad(pad) => {
                match pad.mode {
                    PadMode::Symmetric => {
                        refuse!(about "this mode", at "mode", "ONNX pads in constant, edge, reflect or wrap mode, not symmetric")
                    }
                    PadMode::Wrap => since(19, "wrap mode", "mode")?,
                    _ => {}
                }
                if !input.dtype.is_float() {
                    since(
                        if input.dtype == DType::Bool { 13 } else { 11 },
                        &format!("a Pad of {}", input.dtype),
                        "",
                    )?;
                }
                Tilescope.resolve(step, at)
            }
            Step::Slice(slice) => {
                if slice.steps.iter().flatten().any(|step| step.0 != 1) {
                    since(10, "slice steps", "steps")?;
                }
                SliceOp::new(slice, input, EarlyStart::TakesFirstCell).map(Op::Slice)
            }
            Step::Subsample(_) => {
                since(10, "the strided Slice that a subsample needs", "")?;
                Tilescope.resolve(step, at)
            }
            Step::OneHot(one_hot) => {
                since(9, "OneHot", "")?;
                if one_hot.dtype == DType::Bfloat16 {
                    since(28, "a OneHot of bfloat16 values", "dtype")?;
                }
                if input.dtype == DType::Bool {
                    refuse!(about "this type", "ONNX's OneHot takes numbers as indices, not bool");
                }
                let lookup = if opset < 11 { Lookup::FromZero } else { Lookup::FromEitherEnd };
                OneHotOp::new(one_hot, input, Combine::Select, lookup).map(Op::OneHot)
            }
            Step::Dropout(_) => match Tilescope.resolve(step, at)? {
                Op::Dropout(op) if op.mask.mask.size() != input.size() => {
                    refuse!(about "this mask shape", at "shape", "ONNX's Dropout masks every cell separately, and takes no mask shape")
                }
                Op::Dropout(op) if op.training && op.ratio == 1.0 => {
                    refuse!(about "this ratio", at "ratio", "ONNX takes a ratio from 0 up to but not including 1")
                }
                op => Ok(op),
            },
            Step::Softmax(options) => softmax(options, at).map(Op::Softmax),
            _ => {
                if opset < arrays::FIRST_OPSET {
                    refuse!(as Unmodelled, "Tilescope has no model of ONNX's {} for opsets before {}", step.name(), arrays::FIRST_OPSET);
                }
                arrays::ONNX.resolve(step, at)
            }
        }
    }
}

pub fn softmax(options: &Softmax, at: Setting) -> Result<SoftmaxOp> {
    if at.input.rank() == 0 {
        refuse!(about "this rank", "ONNX's Softmax needs an axis, and a scalar has none");
    }
    let span = if at.opset < 13 { Span::AxisAndAllAfter } else { Span::OneAxis };
    SoftmaxOp::new(options, at.input, span, Rounding::EachStep)
}

/// A node is written as a call, with its inputs in order and its attributes by name.
impl Spelling for Onnx {
    fn spell(&self, step: &Step, operands: &[String], at: Setting) -> Result<String> {
        let x = operands[0].as_str();
        Ok(match step {
            Step::Pad(pad) => spell_pad(pad, x, at)?,
            Step::Slice(slice) => spell_slice(slice, x, at.opset),
            Step::Subsample(options) => {
                let strides = options.strides.iter().map(|stride| stride.0);
                let whole =
                    Slice::new(strides.clone().map(|_| 0), strides.clone().map(|_| i64::MAX));
                spell_slice(&whole.steps(strides), x, at.opset.max(10))
            }
            Step::OneHot(options) => spell_one_hot(options, x, DType::Int64),
            Step::Dropout(Dropout { ratio, shape, training, .. }) => {
                let mask = shape.as_deref().map(shape::from_options).transpose()?;
                if mask.is_some_and(|mask| mask.iter().product::<usize>() != at.input.size()) {
                    refuse!("ONNX's Dropout has no way to write a mask shape");
                }
                match at.opset {
                    ..12 => format!("Dropout({x}, ratio={:?})", ratio.to_f64()),
                    _ => format!(
                        "Dropout({x}, np.float32({}), {})",
                        number(*ratio),
                        truth(*training)
                    ),
                }
            }
            Step::Softmax(Softmax { axis, stable: true }) => {
                format!("Softmax({x}, axis={})", axis.0)
            }
            Step::Softmax(_) => refuse!("ONNX's Softmax has no way to write an unstable softmax"),
            _ => arrays::ONNX.spell(step, operands, at)?,
        })
    }

    fn pad_order(&self) -> PadOrder {
        PadOrder::LowersThenUppers
    }
}

fn spell_pad(pad: &Pad, x: &str, at: Setting) -> Result<String> {
    let flips = pad.flips.iter().map(|axis| axis.0);
    let x = match pad.flips.len() {
        0 => x.into(),
        _ if at.opset < 10 => refuse!("ONNX has no way to write a flip before opset 10"),
        n => {
            let reversed =
                Slice::new(vec![-1; n], vec![i64::MIN; n]).axes(flips).steps(vec![-1; n]);
            spell_slice(&reversed, x, at.opset)
        }
    };
    let amounts = list(PadOrder::LowersThenUppers.write(&pad.pads));
    let rest = match pad.mode {
        PadMode::Constant if pad.has_plain_value() => String::new(),
        PadMode::Constant if at.opset < 11 => format!(", value=float({})", number(pad.value)),
        PadMode::Constant => format!(", {}({})", array_type(at.input.dtype), number(pad.value)),
        mode => format!(", mode=\"{mode}\""),
    };
    Ok(format!("Pad({x}, {}{amounts}{rest})", if at.opset < 11 { "pads=" } else { "" }))
}

fn spell_slice(slice: &Slice, x: &str, opset: i64) -> String {
    // An empty list has no type.
    if slice.starts.is_empty() {
        return spell_slice(&Slice::new([0], [i64::MAX]), x, opset);
    }
    let bounds = |bounds: &[Bound]| {
        list(bounds.iter().map(|bound| match bound.0 {
            i64::MAX => "INT64_MAX".into(),
            i64::MIN => "INT64_MIN".into(),
            other => other.to_string(),
        }))
    };
    let (starts, ends) = (bounds(&slice.starts), bounds(&slice.ends));
    let axes = match &slice.axes {
        Some(axes) => list(axes.iter().map(|axis| axis.0)),
        None => list(0..slice.starts.len()),
    };
    match slice.steps.as_ref().filter(|steps| steps.iter().any(|step| step.0 != 1)) {
        Some(steps) => format!("Slice({x}, {starts}, {ends}, {axes}, {})", bounds(steps)),
        None if opset < 10 => format!("Slice({x}, starts={starts}, ends={ends}, axes={axes})"),
        None => format!("Slice({x}, {starts}, {ends}, {axes})"),
    }
}

pub fn spell_one_hot(options: &OneHot, x: &str, depth_type: DType) -> String {
    let OneHot { depth: Whole(depth), axis: Whole(axis), off, on, dtype } = *options;
    let depth = match depth_type {
        DType::Int64 => depth.to_string(),
        other => format!("np.{other}({depth})"),
    };
    let values = format!("np.array({}, {})", list([off, on].map(number)), array_type(dtype));
    format!("OneHot({x}, {depth}, {values}, axis={axis})")
}

/// The NumPy type that ONNX's Python package takes.
pub fn array_type(dtype: DType) -> String {
    format!("{}.{dtype}", if dtype == DType::Bfloat16 { "ml_dtypes" } else { "np" })
}
