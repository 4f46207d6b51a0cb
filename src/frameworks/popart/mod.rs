//! Graphcore's PopART and PopLibs, as of SDK 3.4.

use itertools::Itertools;

use super::default::Tilescope;
use super::onnx::Onnx;
use super::python::{list, number};
use super::{Behaviour, PadOrder, Setting, Spelling};
use crate::error::{At, Result, refuse};
use crate::kernels::{Seeding, one_hot::Lookup, softmax::Rounding};
use crate::ops::{
    Combine, Crop, Dropout, DropoutOp, Dropped, Family, OneHot, OneHotOp, Op, Pad, PadMode, PadOp,
    Softmax, SoftmaxOp, Span, Step,
};
use crate::tensor::DType::{self, Float16, Float32, Int32, Uint32};
use crate::tensor::{Scalar, Signature};
use crate::tiles::Target;

pub struct Popart;

impl Behaviour for Popart {
    fn resolve(&self, step: &Step, at: Setting) -> Result<Op> {
        let Setting { input, target, .. } = at;
        match step {
            Step::Pad(options) => pad(options, input).map(Op::Pad),
            Step::OneHot(options) => one_hot(options, input).map(Op::OneHot),
            Step::Dropout(options) => dropout(options, input, target).map(Op::Dropout),
            Step::Softmax(options) => softmax(options, input).map(Op::Softmax),
            Step::Slice(_) | Step::Subsample(_) => Tilescope.resolve(step, at),
            _ => {
                refuse!(as Unmodelled, "Tilescope has no model of PopART's {}; choose other rules", step.name())
            }
        }
    }

    fn check_gradient(&self, _: &Step, op: &Op, _: Setting) -> Result<()> {
        match op {
            Op::Pad(PadOp { mode, .. }) if *mode != PadMode::Constant => {
                refuse!(at "mode", "PopART has no gradient for {mode} padding, only for constant")
            }
            Op::Softmax(_) => refuse!("PopART's SoftmaxV3 has no gradient"),
            _ => Ok(()),
        }
    }
}

fn pad(options: &Pad, input: &Signature) -> Result<PadOp> {
    let mode = options.mode;
    if matches!(mode, PadMode::Symmetric | PadMode::Wrap) {
        refuse!(about "this mode", at "mode", "PopART pads in constant, edge or reflect mode, not {mode}");
    }
    let held = options.clone().value(held_as_float32(options.value));
    let op = PadOp::new(&held, input, Crop::AfterPadding)?;
    for (axis, (&len, amounts)) in input.shape.iter().zip(&options.pads).enumerate() {
        let amounts = amounts.map(|amount| i128::from(amount.0));
        check_amounts(axis, len as i128, amounts, mode).at(format_args!("pads[{axis}]"))?;
    }
    Ok(op)
}

/// The lower side is padded first, and the upper side reads that result.
fn check_amounts(axis: usize, len: i128, [lower, upper]: [i128; 2], mode: PadMode) -> Result<()> {
    let (crop, extended) = (-lower.min(upper), len + lower);
    match mode {
        _ if crop > len => {
            refuse!(about "to crop this much", "PopART cannot crop {crop} cells from the {len} of axis {axis}")
        }
        PadMode::Edge if upper > 0 && extended == 0 => {
            refuse!(about "to crop this much", "axis {axis} has no cells left for edge padding to copy")
        }
        PadMode::Reflect if lower > 0 && lower >= len => {
            refuse!(about "a border this wide", "PopART reflects at most {} cells before axis {axis}, not {lower}", len - 1)
        }
        PadMode::Reflect if upper > 0 && upper >= extended => {
            let most = (extended - 1).max(0);
            refuse!(about "a border this wide", "PopART reflects at most {most} cells after axis {axis}, not {upper}")
        }
        _ => Ok(()),
    }
}

fn one_hot(options: &OneHot, input: &Signature) -> Result<OneHotOp> {
    require("one-hot takes indices of", &[Int32, Uint32], input.dtype)?;
    require("one-hot makes", &[Float32, Float16, Int32, Uint32], options.dtype).at("dtype")?;
    OneHotOp::new(options, input, Combine::Blend, Lookup::FromZero)
}

fn dropout(options: &Dropout, input: &Signature, target: &Target) -> Result<DropoutOp> {
    require("dropout takes", &[Float16, Float32], input.dtype)?;
    let mut held = options.clone();
    held.ratio = held_as_float32(options.ratio);
    if !(0.0..1.0).contains(&held.ratio.to_f64()) {
        refuse!(about "this ratio", at "ratio", "PopART takes a float32 ratio from 0 up to but not including 1, not {}", options.ratio);
    }
    let op = DropoutOp::new(&held, input, target, Seeding::Registers, Dropped::ZeroTimesScale)?;
    let paired = input.rank() - op.mask.mask.rank()..input.rank();
    if let Some(axis) = paired.into_iter().find(|&axis| input.shape[axis] == 0) {
        refuse!(about "an empty axis", at "shape", "PopART cannot mask axis {axis}, which is empty");
    }
    Ok(op)
}

fn softmax(options: &Softmax, input: &Signature) -> Result<SoftmaxOp> {
    require("SoftmaxV3 takes", &[Float16, Float32], input.dtype)?;
    let rank = input.rank();
    if rank < 2 {
        refuse!(about "this rank", "PopART's SoftmaxV3 takes rank 2 or more, but its input has rank {rank}");
    }
    let op = SoftmaxOp::new(options, input, Span::OneAxis, Rounding::EachStep)?;
    match op.axes.start {
        axis if axis != rank - 1 => {
            refuse!(about "this axis", at "axis", "PopART's SoftmaxV3 works on the last axis, {}, not on {axis}", rank - 1)
        }
        _ if op.lanes.len == 0 => {
            refuse!(about "an empty axis", at "axis", "PopART's SoftmaxV3 cannot take an empty last axis")
        }
        _ => Ok(op),
    }
}

fn held_as_float32(value: Scalar) -> Scalar {
    Float32.round(value.to_f64()).into()
}

fn require(what: &str, allowed: &[DType], dtype: DType) -> Result<()> {
    if !allowed.contains(&dtype) {
        refuse!(about "this type", "PopART's {what} {}, not {dtype}", allowed.iter().join(" or "));
    }
    Ok(())
}

/// PopART takes ONNX graphs, with some operators of its own.
impl Spelling for Popart {
    fn spell(&self, step: &Step, operands: &[String], at: Setting) -> Result<String> {
        let x = operands[0].as_str();
        Ok(match step {
            Step::Subsample(options) => {
                format!("Subsample({x}, strides={})", list(options.strides.iter().map(|by| by.0)))
            }
            Step::Dropout(Dropout { ratio, shape: Some(shape), training: true, .. }) => {
                let shape = list(shape.iter().map(|size| size.0));
                format!("ShapedDropout({x}, shape={shape}, ratio={})", number(*ratio))
            }
            Step::Softmax(Softmax { axis, stable }) => {
                format!("SoftmaxV3({x}, axis={}, stable_mode={})", axis.0, u8::from(*stable))
            }
            _ if step.about().family == Family::Core => {
                Onnx.spell(step, operands, Setting { opset: 11, ..at })?
            }
            _ => {
                refuse!(as Unmodelled, "Tilescope has no model of PopART's {}", step.name())
            }
        })
    }

    fn pad_order(&self) -> PadOrder {
        Onnx.pad_order()
    }
}
