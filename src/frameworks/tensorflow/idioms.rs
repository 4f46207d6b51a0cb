//! The array operators that TensorFlow takes several calls for, or writes in its own way.

use itertools::Itertools;

use super::arrays::TENSORFLOW;
use crate::error::Result;
use crate::frameworks::Setting;
use crate::frameworks::arrays::{no_idiom, shape_of_indices, unmodelled};
use crate::frameworks::numpy::idioms::triangle;
use crate::frameworks::python::{list, tuple};
use crate::ops::{Combining, Step, Transpose};
use crate::tensor::shape;

pub fn write(step: &Step, operands: &[String], at: Setting) -> Result<String> {
    let (x, rank) = (&operands[0], at.input.rank());
    Ok(match step {
        Step::Transpose(Transpose { axes: None }) => format!("tf.transpose({x})"),
        // Negative axes are written as positive ones, since with negative ones TensorFlow has no
        // gradient.
        Step::Transpose(Transpose { axes: Some(axes) }) => {
            let axes =
                axes.iter().map(|axis| if axis.0 < 0 { axis.0 + rank as i64 } else { axis.0 });
            format!("tf.transpose({x}, {})", tuple(axes))
        }
        Step::StopGradient => match operands.get(1).filter(|_| at.input.dtype.is_float()) {
            Some(other) => format!("tf.stop_gradient({x}) + ({other} - tf.stop_gradient({other}))"),
            None => format!("tf.stop_gradient({x})"),
        },
        Step::Argmax(options) | Step::Argmin(options) => {
            let found = format!("tf.{}({x}, axis={})", step.name(), options.axis.0);
            if options.keep_dims {
                format!("tf.expand_dims({found}, {})", options.axis.0)
            } else {
                found
            }
        }
        Step::Sort(options) | Step::Argsort(options) => {
            let way = if options.descending { ", direction=\"DESCENDING\"" } else { "" };
            let order = format!("tf.argsort({x}, axis={}{way}, stable=True)", options.axis.0);
            match step {
                Step::Sort(_) => format!("tf.sort({x}, axis={}{way})", options.axis.0),
                _ => format!("tf.cast({order}, tf.int64)"),
            }
        }
        Step::Triangle(_) => triangle("tf.experimental.numpy", step, x)?,
        Step::Index(options) if operands.len() == 2 => {
            format!("tf.gather({x}, {}, axis={})", operands[1], options.axis.0)
        }
        Step::Index(options) if shape::axis(options.axis, rank)? > 0 => {
            return Err(unmodelled("TensorFlow", step, "several axes that are not the first"));
        }
        Step::Index(_) => {
            let full = tuple(shape_of_indices(at)?);
            let stretched =
                operands[1..].iter().map(|one| format!("tf.broadcast_to({one}, {full})"));
            format!("tf.gather_nd({x}, tf.stack({}, -1))", list(stretched.collect_vec()))
        }
        Step::Scatter(options) => {
            let how = match options.combine {
                Combining::Set => "update",
                Combining::Add => "add",
                Combining::Max => "max",
                Combining::Min => "min",
                Combining::Mul => return Err(unmodelled("TensorFlow", step, "a product")),
            };
            // A spare first cell receives any value whose offset is negative.
            let values = TENSORFLOW.typed(step, operands, at).remove(2);
            let (full, own) = (tuple(at.operands[1].shape()), tuple(&at.input.shape));
            format!(
                "tf.reshape(tf.tensor_scatter_nd_{how}(tf.pad(tf.reshape({x}, [-1]), [[1, 0]]), \
                 tf.reshape(tf.maximum({} + 1, 0), [-1, 1]), \
                 tf.reshape(tf.broadcast_to({values}, {full}), [-1]))[1:], {own})",
                operands[1]
            )
        }
        other => return Err(no_idiom("TensorFlow", other)),
    })
}
