//! Nodes that are one of the first six operators, which each framework has in its own way.

use super::normalization::by_lanes;
use super::writing::number;
use super::{NodeReader, OperatorRow, Under, Wire, no_such, row};
use crate::error::{Result, refuse};
use crate::frameworks::PadOrder;
use crate::ops::{Dropout, OneHot, Pad, PadMode, Slice, Softmax, Step, Subsample};
use crate::tensor::{Bound, DType, Scalar, Whole, shape};

pub const STANDARD: &[OperatorRow] = &[
    row("Pad", ["data", "pads constant_value axes"], pad),
    row("Slice", ["data", "starts ends axes steps"], slice),
    row("OneHot", ["indices", "depth values"], one_hot),
    row("Dropout", ["data", "ratio training_mode"], |s| {
        // From opset 7 to 11 the runtime decided, and runtimes run models for inference.
        let training = match s.node.opset {
            ..7 => !s.flag("is_test", false)?,
            _ => s.flag("training_mode", false)?,
        };
        let dropout = Dropout::new(ratio(s)?).training(training);
        s.only(Step::Dropout(match s.whole("seed")? {
            Some(seed) => dropout.seed(seed as u64),
            None => dropout,
        }))
    }),
    row("Softmax", ["input", ""], |s| {
        let along = |axis| Step::Softmax(Softmax::new().axis(axis));
        let usual = if s.node.opset < 13 { 1 } else { -1 };
        match s.under {
            Under::OwnRules => s.only(along(s.whole("axis")?.unwrap_or(usual))),
            Under::DefaultRules => by_lanes(s, along),
        }
    }),
];

pub const GRAPHCORE: &[OperatorRow] = &[
    row("Subsample", ["input", ""], |s| {
        s.only(Step::Subsample(Subsample::new(s.required("strides", NodeReader::wholes)?)))
    }),
    row("ShapedDropout", ["input", ""], |s| {
        // The second input is a seed. It is ignored, since the mask here is only a model of
        // PopART's.
        s.optional(1);
        s.only(Step::Dropout(
            Dropout::new(ratio(s)?).shape(s.required("shape", NodeReader::wholes)?),
        ))
    }),
    row("SoftmaxV3", ["input", ""], |s| {
        let softmax = Softmax::new().axis(s.whole("axis")?.unwrap_or(-1));
        s.only(Step::Softmax(softmax.stable(s.flag("stable_mode", false)?)))
    }),
];

fn ratio(s: &NodeReader) -> Result<f64> {
    Ok(s.number("ratio")?.map_or(0.5, |ratio| ratio.as_typed().to_f64()))
}

fn pad(s: &NodeReader) -> Result<Wire> {
    let rank = s.first.rank();
    let amounts =
        s.wholes("paddings")?.map_or_else(|| s.required("pads", NodeReader::wholes), Ok)?;
    let axes = Whole::list(s.wholes("axes")?.unwrap_or((0..rank as i64).collect()));
    let (axes, count) = (shape::distinct_axes(&axes, rank)?, amounts.len());
    if count != 2 * axes.len() {
        refuse!(
            "the node has {count} pad amounts, but {} axes take {}",
            axes.len(),
            2 * axes.len()
        );
    }
    let mut pads = vec![[0; 2]; rank];
    for (axis, pair) in axes.into_iter().zip(PadOrder::LowersThenUppers.read(&amounts)) {
        pads[axis] = pair;
    }
    let mode = match s.text("mode", "constant")? {
        "constant" => PadMode::Constant,
        "edge" => PadMode::Edge,
        "reflect" => PadMode::Reflect,
        "wrap" => PadMode::Wrap,
        other => return no_such("mode", other),
    };
    // Some exporters leave the value out by giving an empty tensor.
    let value = match s.numbers("constant_value")? {
        None | Some([]) => s.number("value")?,
        Some(_) => s.number("constant_value")?,
    };
    s.only(Step::Pad(Pad::new(pads).mode(mode).value(value.unwrap_or(Scalar::ZERO))))
}

fn slice(s: &NodeReader) -> Result<Wire> {
    let mut slice = Slice::new(
        s.required("starts", NodeReader::wholes)?,
        s.required("ends", NodeReader::wholes)?,
    );
    slice.axes = s.wholes("axes")?.map(Whole::list);
    slice.steps = s.wholes("steps")?.map(|steps| steps.into_iter().map(Bound).collect());
    // Going backwards from before an axis, ONNX starts at its first cell, where Python takes nothing.
    let steps = slice.steps.iter().flatten().filter(|_| s.under == Under::DefaultRules);
    for (i, (start, by)) in slice.starts.iter_mut().zip(steps).enumerate() {
        let axis = slice.axes.as_ref().and_then(|axes| axes.get(i).copied());
        let len = s.first.shape[shape::axis(axis.unwrap_or(Whole(i as i64)), s.first.rank())?];
        if by.0 < 0 && start.0 < -(len as i64) {
            start.0 = 0;
        }
    }
    s.only(Step::Slice(slice))
}

fn one_hot(s: &NodeReader) -> Result<Wire> {
    let (Some(&[depth, ..]), Some(&[off, on]), Some(values)) =
        (s.numbers("depth")?, s.numbers("values")?, s.option_input("values"))
    else {
        refuse!("the node needs a depth, and exactly two values: off and on")
    };
    let (depth, mut indices) = (depth.to_f64() as i64, s.input(0)?);
    if s.under == Under::DefaultRules && s.node.opset >= 11 {
        let whole = s.cast(indices, DType::Int64)?;
        let is_negative = s.step(Step::Less, &[whole, number(0)]);
        let from_the_end = s.step(Step::Add, &[whole, number(depth)]);
        indices = s.step(Step::Where, &[is_negative, from_the_end, whole]);
    }
    let options = OneHot::new(depth).axis(s.whole("axis")?.unwrap_or(-1));
    Ok(s.step(Step::OneHot(options.off(off).on(on).dtype(values.of.dtype)), &[indices]))
}
