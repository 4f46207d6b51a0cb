//! ONNX Runtime's CPU provider, which has kernels for only some types, and departs from the
//! specification in places.

use crate::error::{Result, refuse};
use crate::frameworks::layers::LayerCall;
use crate::frameworks::onnx::{self, Onnx};
use crate::frameworks::{Behaviour, PadOrder, Setting, Spelling};
use crate::kernels::{one_hot::Lookup, softmax::Rounding};
use crate::ops::{
    Combine, Combining, Crop, Dropout, OneHot, OneHotOp, Op, Pad, PadMode, PadOp, Pads, Scatter,
    Slice, Softmax, Step,
};
use crate::tensor::DType::{self, Bfloat16, Float16, Float32, Int16, Int32, Int64, Uint16};
use crate::tensor::{Bound, Signature, Tensor};

pub struct OnnxRuntime;

const LATEST_OPSET: i64 = 28;

impl Behaviour for OnnxRuntime {
    fn resolve(&self, step: &Step, at: Setting) -> Result<Op> {
        check_kernel(step, at)?;
        match step {
            Step::Slice(_) | Step::Subsample(_) | Step::Pad(_) | Step::OneHot(_)
                if at.input.rank() == 0 =>
            {
                refuse!(about "this rank", "ONNX Runtime needs an axis for this, and a scalar has none")
            }
            // ONNX Runtime accepts wrap mode at every opset.
            Step::Pad(options) => {
                let options = &options.truncated_for(at.input.dtype);
                Onnx.resolve(&Step::Pad(options.clone().mode(PadMode::Constant)), at)?;
                pad(options, at.input).map(Op::Pad)
            }
            Step::Slice(options) => Onnx.resolve(&Step::Slice(with_open_ends(options)), at),
            Step::Subsample(_) => Onnx.resolve(step, at),
            Step::OneHot(options) => {
                Onnx.resolve(step, at)?;
                one_hot(options, at.input).map(Op::OneHot)
            }
            Step::Dropout(options) => Onnx.resolve(&Step::Dropout(dropout(options, at.opset)?), at),
            Step::Softmax(Softmax { stable: false, .. }) => {
                refuse!(about "to leave the maximum in", at "stable", "ONNX Runtime's Softmax always subtracts the maximum")
            }
            Step::Softmax(options) => {
                Ok(Op::Softmax(onnx::softmax(options, at)?.rounded(Rounding::Once)))
            }
            _ => {
                let op = Onnx.resolve(step, at)?;
                LayerCall::of(step, at)?.iter().try_for_each(check_layer).map(|()| op)
            }
        }
    }

    fn check_cells(&self, step: &Step, op: &Op, inputs: &[Tensor]) -> Result<()> {
        let compared = match step {
            Step::MaxPool(_) => {
                return crate::frameworks::check_max_pool("ONNX Runtime", op, inputs);
            }
            Step::Max(_)
            | Step::Min(_)
            | Step::Argmax(_)
            | Step::Argmin(_)
            | Step::Scatter(Scatter { combine: Combining::Max | Combining::Min }) => inputs,
            Step::Clamp => &inputs[1..],
            _ => &[],
        };
        if crate::frameworks::has(compared, f64::is_nan)? {
            refuse!(as Unmodelled, "ONNX Runtime's {} can pass over NaN, and Tilescope has no model of when", step.name());
        }
        Ok(())
    }
}

fn check_layer(layer: &LayerCall) -> Result<()> {
    match layer {
        LayerCall::Conv(layer)
            if matches!(layer.pads, Pads::Same | Pads::SameLower) && layer.is_dilated() =>
        {
            refuse!(about "“same” pads with a dilation", at "pads", "ONNX Runtime takes no auto_pad with a dilation; give the amounts")
        }
        LayerCall::Pool(layer)
            if layer
                .pooling
                .windows
                .iter()
                .any(|axis| axis.pads[0].max(axis.pads[1]) >= axis.taps) =>
        {
            refuse!(about "a border this wide", at "pads", "ONNX Runtime's pads must be narrower than the window")
        }
        _ => Ok(()),
    }
}

fn check_kernel(step: &Step, Setting { input, opset, .. }: Setting) -> Result<()> {
    if opset > LATEST_OPSET {
        refuse!(about "it at this opset", "ONNX Runtime runs opsets up to {LATEST_OPSET}, but the scene's is {opset}");
    }
    let (name, first) = match (step, input.dtype) {
        (Step::Pad(_), Int16 | Uint16) => ("Pad", i64::MAX),
        (Step::Pad(_), Bfloat16) => ("Pad", 21),
        (Step::Pad(_), dtype) => ("Pad", if dtype == Float16 { 6 } else { 2 }),
        (Step::Softmax(_), Bfloat16) => ("Softmax", i64::MAX),
        (Step::Softmax(_), Float16) => ("Softmax", 6),
        (Step::Dropout(_), dtype) => ("Dropout", if dtype == Bfloat16 { i64::MAX } else { 7 }),
        (Step::OneHot(OneHot { dtype: Bfloat16, .. }), _) if opset < 28 => {
            refuse!(at "dtype", "ONNX Runtime's OneHot makes bfloat16 from opset 28")
        }
        _ => return Ok(()),
    };
    if opset < first {
        refuse!(about "this type", "ONNX Runtime has no {name} for {} at opset {opset}", input.dtype);
    }
    Ok(())
}

fn pad(options: &Pad, input: &Signature) -> Result<PadOp> {
    if options.mode == PadMode::Symmetric {
        refuse!(about "this mode", at "mode", "ONNX Runtime pads in constant, edge, reflect or wrap mode, not symmetric");
    }
    if options.mode == PadMode::Wrap && input.size() == 0 {
        refuse!(about "an empty axis", "ONNX Runtime has no wrap mode for an empty tensor");
    }
    let op = PadOp::new(options, input, Crop::BeforePadding)?;
    for (axis, (rule, amounts)) in op.after_flips.iter().zip(&options.pads).enumerate() {
        let (kept, widest) = (rule.count as i64, amounts[0].0.max(amounts[1].0));
        if options.mode != PadMode::Constant && input.size() > 0 && kept == 0 {
            refuse!(about "to crop this much", at "pads[{axis}]", "only in constant mode can ONNX Runtime crop axis {axis} away");
        }
        if options.mode == PadMode::Reflect && input.size() > 0 && widest > 0 && widest >= kept {
            refuse!(about if widest < rule.input_len as i64 { "a border wider than cropping leaves room for" } else { "a border this wide" },
                at "pads[{axis}]",
                "ONNX Runtime reflects only once: at most {} cells on axis {axis}, not {widest}",
                kept - 1
            );
        }
    }
    Ok(op)
}

/// An end of `INT_MAX`, in 32 or 64 bits, means "as far as possible" in either direction.
fn with_open_ends(options: &Slice) -> Slice {
    let mut slice = options.clone();
    for (end, step) in slice.ends.iter_mut().zip(options.steps.iter().flatten()) {
        if step.0 < 0 && (end.0 == i64::MAX || end.0 == i64::from(i32::MAX)) {
            *end = Bound(i64::MIN);
        }
    }
    slice
}

/// The type that `depth` must have for there to be a kernel, if any has one.
fn depth_type(indices: DType, result: DType) -> Option<DType> {
    match (indices, result) {
        (Int64, Int64 | Float16 | Bfloat16 | Float32) | (Float16 | Float32, Int64) => Some(Int64),
        (Int32, Float16 | Bfloat16 | Float32) => Some(Int32),
        (Int64, Int32) | (Float16 | Float32, Float16 | Float32) => Some(Float32),
        _ => None,
    }
}

fn one_hot(options: &OneHot, input: &Signature) -> Result<OneHotOp> {
    let (indices, result) = (input.dtype, options.dtype);
    if depth_type(indices, result).is_none() {
        refuse!(about "this type", "ONNX Runtime has no OneHot from {indices} indices to {result}");
    }
    if options.depth.0 == 0 {
        refuse!(about "this depth", at "depth", "ONNX Runtime's OneHot needs a depth of at least 1");
    }
    OneHotOp::new(options, input, Combine::Select, Lookup::FromEitherEnd)
}

/// Before opset 12 the runtime chooses the mode, and it chooses inference.
fn dropout(options: &Dropout, opset: i64) -> Result<Dropout> {
    let mut held = options.clone();
    let ratio = if opset < 12 { 0.0 } else { options.ratio.to_f64() as f32 };
    if !(0.0..1.0).contains(&ratio) {
        refuse!(about "this ratio", at "ratio", "ONNX Runtime takes a ratio from 0 up to but not including 1");
    }
    held.ratio = (1.0 - f64::from(1.0 - ratio)).into();
    Ok(held.training(options.training && opset >= 12))
}

impl Spelling for OnnxRuntime {
    fn spell(&self, step: &Step, operands: &[String], at: Setting) -> Result<String> {
        let x = operands[0].as_str();
        match step {
            Step::OneHot(options) => {
                let depth = depth_type(at.input.dtype, options.dtype).unwrap_or(Int64);
                Ok(onnx::spell_one_hot(options, x, depth))
            }
            _ => Onnx.spell(step, operands, at),
        }
    }

    fn pad_order(&self) -> PadOrder {
        Onnx.pad_order()
    }
}
