//! The written ONNX specification, which differs in places from its Python reference evaluator.

use super::default;
use crate::error::{Result, refuse};
use crate::kernels::one_hot::Negative;
use crate::ops::{Combine, EarlyStart, OneHotOp, Op, PadMode, SliceOp, SoftmaxOp, Span, Step};
use crate::tensor::{DType, Signature};
use crate::tiles::Target;

pub fn resolve(opset: i64, step: &Step, input: &Signature, target: &Target) -> Result<Op> {
    let since = |first: i64, what: &str, path: &str| {
        if opset < first {
            refuse!(at "{path}", "ONNX has {what} from opset {first}, but the scene's is {opset}");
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
                    refuse!(at "mode", "ONNX pads in constant, edge, reflect or wrap mode, not symmetric")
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
            default::resolve(step, input, target)
        }
        Step::Slice(slice) => {
            if slice.steps.iter().flatten().any(|step| step.0 != 1) {
                since(10, "slice steps", "steps")?;
            }
            SliceOp::new(slice, input, EarlyStart::TakesFirstCell).map(Op::Slice)
        }
        Step::Subsample(_) => {
            since(10, "the strided Slice that a subsample needs", "")?;
            default::resolve(step, input, target)
        }
        Step::OneHot(one_hot) => {
            since(9, "OneHot", "")?;
            if input.dtype == DType::Bool {
                refuse!("ONNX's OneHot takes numbers as indices, not bool");
            }
            let negative = if opset < 11 { Negative::OutOfRange } else { Negative::FromTheEnd };
            OneHotOp::new(one_hot, input, Combine::Select, negative).map(Op::OneHot)
        }
        Step::Dropout(_) => match default::resolve(step, input, target)? {
            Op::Dropout(op) if op.mask.mask.size() != input.size() => {
                refuse!(at "shape", "ONNX's Dropout masks every cell separately, and takes no mask shape")
            }
            Op::Dropout(op) if op.training && op.ratio == 1.0 => {
                refuse!(at "ratio", "ONNX takes a ratio from 0 up to but not including 1")
            }
            op => Ok(op),
        },
        Step::Softmax(softmax) => {
            if input.rank() == 0 {
                refuse!("ONNX's Softmax needs an axis, and a scalar has none");
            }
            let span = if opset < 13 { Span::AxisAndAllAfter } else { Span::OneAxis };
            SoftmaxOp::new(softmax, input, span).map(Op::Softmax)
        }
    }
}
