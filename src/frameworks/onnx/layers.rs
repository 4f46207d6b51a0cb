//! ONNX keeps channels first, and has an attribute for nearly every option.

use itertools::Itertools;

use super::Onnx;
use crate::error::Result;
use crate::error::refuse;
use crate::frameworks::Setting;
use crate::frameworks::layers::frame::AxisFrame;
use crate::frameworks::layers::{
    ConvLayer, LayerCall, Layers, NormLayer, PoolKind, PoolLayer, ResizeLayer, as_image,
    check_types, output_padding, unless_usual,
};
use crate::frameworks::python::{list, tuple};
use crate::kernels::WindowAxis;
use crate::ops::{AxisOrder, Channels, Coordinates, Pads, ResizeMode};
use crate::tensor::DType;

const NAME: &str = "ONNX";

fn permute(x: &str, order: &[usize]) -> String {
    format!("Transpose({x}, perm={})", list(order))
}

/// An attribute with an entry for each axis, unless all are `usual`.
fn attribute(
    name: &str,
    axes: &[WindowAxis],
    of: fn(&WindowAxis) -> usize,
    usual: usize,
) -> String {
    unless_usual(name, list(axes.iter().map(of)), &list(axes.iter().map(|_| usual)))
}

fn pad_amounts(axes: &[WindowAxis]) -> String {
    let amounts = [0, 1].into_iter().flat_map(|side| axes.iter().map(move |axis| axis.pads[side]));
    unless_usual("pads", list(amounts), &list(vec![0; 2 * axes.len()]))
}

fn convolved(op: &str, layer: &ConvLayer, operands: &[String], rest: String) -> String {
    let ([image, kernel], axes) =
        (AxisFrame::of_conv(layer, Channels::First, permute), layer.axes());
    let options = [
        layer.bias_argument(operands),
        attribute("strides", axes, |axis| axis.stride, 1),
        attribute("dilations", axes, |axis| axis.dilation, 1),
        unless_usual("group", layer.layout.sizes.groups, "1"),
        rest,
    ];
    image.leave(&format!(
        "{op}({}, {}{})",
        image.enter(&operands[0]),
        kernel.enter(&operands[1]),
        options.concat()
    ))
}

impl Layers for Onnx {
    fn conv(&self, layer: &ConvLayer, operands: &[String]) -> Result<String> {
        let pads = match layer.pads {
            Pads::Same => ", auto_pad=\"SAME_UPPER\"".into(),
            Pads::SameLower => ", auto_pad=\"SAME_LOWER\"".into(),
            Pads::Valid | Pads::Amounts(_) => pad_amounts(layer.axes()),
        };
        Ok(convolved("Conv", layer, operands, pads))
    }

    fn conv_transpose(&self, layer: &ConvLayer, operands: &[String]) -> Result<String> {
        let rest = pad_amounts(layer.axes())
            + &attribute("output_padding", layer.axes(), output_padding, 0);
        Ok(convolved("ConvTranspose", layer, operands, rest))
    }

    fn pool(&self, layer: &PoolLayer, x: &str) -> Result<String> {
        let (pooling, axes) = (&layer.pooling, layer.pooling.pooled());
        let frame = AxisFrame::of_image(
            &as_image(NAME, &pooling.axes, pooling.windows.len(), 3)?,
            Channels::First,
            permute,
        );
        let options = [
            attribute("kernel_shape", &axes, |axis| axis.taps, 0),
            attribute("strides", &axes, |axis| axis.stride, 1),
            pad_amounts(&axes),
            unless_usual("ceil_mode", u8::from(pooling.ceil), "0"),
            unless_usual(
                "count_include_pad",
                u8::from(layer.kind == PoolKind::Average { count_pads: true }),
                "0",
            ),
        ];
        let op = if layer.kind == PoolKind::Max { "MaxPool" } else { "AveragePool" };
        Ok(frame.leave(&format!("{op}({}{})", frame.enter(x), options.concat())))
    }

    fn resize(&self, layer: &ResizeLayer, x: &str) -> Result<String> {
        let frame = AxisFrame::of_image(
            &as_image(NAME, &layer.axes, layer.input.len(), 3)?,
            Channels::First,
            permute,
        );
        let mode = match (layer.mode, layer.coordinates) {
            (ResizeMode::Linear, _) => "mode=\"linear\"",
            (ResizeMode::Nearest, Coordinates::Asymmetric) => "nearest_mode=\"floor\"",
            (ResizeMode::Nearest, _) => "nearest_mode=\"round_prefer_ceil\"",
        };
        let positions = unless_usual(
            "coordinate_transformation_mode",
            format!("\"{}\"", layer.coordinates.name()),
            "\"half_pixel\"",
        );
        let sizes = list(frame.arranged(&layer.result, 1));
        Ok(frame
            .leave(&format!("Resize({}, None, None, {sizes}, {mode}{positions})", frame.enter(x))))
    }

    fn normalize(&self, NormLayer { axes, shape, epsilon }: &NormLayer, x: &str) -> Result<String> {
        let (count, kept) = (shape.len(), (0..shape.len()).filter(|axis| !axes.contains(axis)));
        let (own, theirs) = ((0..count).collect(), kept.chain(axes.iter().copied()).collect());
        let frame = AxisFrame::new(
            &AxisOrder { roles: own, count },
            &AxisOrder { roles: theirs, count },
            permute,
        );
        let scale = format!("np.ones({}, {x}.dtype)", tuple(axes.iter().map(|&axis| shape[axis])));
        Ok(frame.leave(&format!(
            "LayerNormalization({}, {scale}, axis=-{}, epsilon={epsilon:e})",
            frame.enter(x),
            axes.len()
        )))
    }

    fn cross_entropy(&self, rank: usize, logits: &str, labels: &str) -> String {
        match rank {
            ..2 => format!("SoftmaxCrossEntropyLoss({logits}[None], {labels}[None])"),
            2 => format!("SoftmaxCrossEntropyLoss({logits}, {labels})"),
            _ => {
                let order = [0, rank - 1].into_iter().chain(1..rank - 1).collect_vec();
                format!("SoftmaxCrossEntropyLoss({}, {labels})", permute(logits, &order))
            }
        }
    }

    fn check(&self, layer: &LayerCall, at: Setting) -> Result<()> {
        check_types(NAME, layer, at, &[DType::Float32])?;
        match layer {
            LayerCall::Conv(layer)
                if layer.layout.is_transposed
                    && layer.axes().iter().any(|axis| output_padding(axis) >= axis.stride) =>
            {
                refuse!(about "this much output padding", at "outputPadding", "ONNX's output_padding must be less than the stride")
            }
            _ => Ok(()),
        }
    }
}
