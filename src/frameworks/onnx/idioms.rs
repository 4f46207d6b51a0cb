//! The array operators that ONNX takes several nodes for, or one that goes by the type.

use itertools::Itertools;

use super::arrays::ONNX;
use crate::error::Result;
use crate::frameworks::Setting;
use crate::frameworks::arrays::{no_idiom, shape_of_indices, unmodelled};
use crate::frameworks::python::list;
use crate::ops::{Combining, Step};
use crate::tensor::{DType, shape};

pub fn write(step: &Step, operands: &[String], at: Setting) -> Result<String> {
    let (typed, rank) = (ONNX.typed(step, operands, at), at.input.rank());
    let (x, all) = (&typed[0], typed.join(", "));
    let mut tensors = at.operands.iter().filter(|operand| operand.number.is_none());
    let dtype = tensors.next().map_or(at.input.dtype, |first| first.signature.dtype);
    let logic = |name: &str| match dtype {
        DType::Bool => format!("{name}({all})"),
        _ => format!("Bitwise{name}({all})"),
    };
    Ok(match step {
        Step::And => logic("And"),
        Step::Or => logic("Or"),
        Step::Xor => logic("Xor"),
        Step::Not => logic("Not"),
        Step::FloorDiv if dtype.is_float() => format!("Floor(Div({all}))"),
        Step::FloorDiv => format!("Div(Sub({x}, Mod({all})), {})", typed[1]),
        Step::TruncDiv if dtype.is_float() => {
            format!("Mul(Sign(Div({all})), Floor(Abs(Div({all}))))")
        }
        Step::TruncDiv => format!("Div({all})"),
        Step::Clamp if at.operands[1..].iter().all(|bound| bound.shape().is_empty()) => {
            format!("Clip({all})")
        }
        Step::Clamp => format!("Min(Max({x}, {}), {})", typed[1], typed[2]),
        Step::Cumsum(options) => {
            format!(
                "CumSum({x}, {}{})",
                options.axis.0,
                if options.reverse { ", reverse=1" } else { "" }
            )
        }
        Step::Triangle(options) => {
            format!("Trilu({x}, {}, upper={})", options.diagonal.0, u8::from(options.upper))
        }
        Step::Flip(options) => {
            let axes = match &options.axes {
                Some(axes) => shape::distinct_axes(axes, rank)?,
                None => (0..rank).collect(),
            };
            let [last, ends] = ["-1", "INT64_MIN"].map(|each| list(vec![each; axes.len()]));
            match axes.len() {
                0 => format!("Identity({x})"),
                _ => format!("Slice({x}, {last}, {ends}, {}, {last})", list(axes)),
            }
        }
        Step::Roll(options) => {
            let mut rolled = x.clone();
            for (shift, &axis) in options.shifts.iter().zip(&options.axes) {
                let len = at.input.shape[shape::axis(axis, rank)?];
                rolled = format!(
                    "Gather({rolled}, np.roll(np.arange({len}), {}), axis={})",
                    shift.0, axis.0
                );
            }
            rolled
        }
        Step::Index(options) if operands.len() == 2 => {
            format!("Gather({all}, axis={})", options.axis.0)
        }
        Step::Index(options) if shape::axis(options.axis, rank)? > 0 => {
            return Err(unmodelled("ONNX", step, "several axes that are not the first"));
        }
        Step::Index(_) => {
            let column = list([shape_of_indices(at)?, vec![1]].concat());
            let stretched = |one| format!("Expand(Unsqueeze({one}, [-1]), {column})");
            format!(
                "GatherND({x}, Concat({}, axis=-1))",
                operands[1..].iter().map(stretched).join(", ")
            )
        }
        Step::Scatter(options) => {
            let how = match options.combine {
                Combining::Set => "none",
                Combining::Add => "add",
                Combining::Mul => "mul",
                Combining::Max => "max",
                Combining::Min => "min",
            };
            // A spare first cell receives any value whose offset is negative.
            let [full, own] = [at.operands[1].shape(), &at.input.shape]
                .map(|shape| format!("np.array({}, np.int64)", list(shape)));
            format!(
                "Reshape(Slice(ScatterElements(Pad(Reshape({x}, [-1]), [1, 0]), \
                 Max(Add(Reshape({}, [-1]), 1), 0), Reshape(Expand({}, {full}), [-1]), \
                 reduction=\"{how}\"), [1], [INT64_MAX]), {own})",
                operands[1], typed[2]
            )
        }
        other => return Err(no_idiom("ONNX", other)),
    })
}
