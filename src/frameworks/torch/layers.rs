//! PyTorch keeps channels first, and pads both ends of an axis alike.

use itertools::Itertools;

use super::Pytorch;
use crate::error::Result;
use crate::error::refuse;
use crate::frameworks::Setting;
use crate::frameworks::layers::frame::{AxisFrame, atom};
use crate::frameworks::layers::{
    ConvLayer, LayerCall, Layers, NormLayer, PoolKind, PoolLayer, ResizeLayer, as_image,
    check_types, each, output_padding, reached_pads, unless_usual,
};
use crate::frameworks::python::tuple;
use crate::kernels::WindowAxis;
use crate::ops::{Channels, Coordinates, Pads, ResizeMode};
use crate::tensor::DType::{Bfloat16, Float16, Float32, Float64, Int32, Int64};

const NAME: &str = "PyTorch";
const LINEAR: [&str; 3] = ["linear", "bilinear", "trilinear"];

fn permute(x: &str, order: &[usize]) -> String {
    format!("{x}.permute{}", tuple(order))
}

/// Makes a permuted kernel contiguous, since some of PyTorch's convolutions have no gradient
/// otherwise.
fn packed(frame: &AxisFrame, kernel: &str) -> String {
    frame.enter(kernel) + if frame.permutes() { ".contiguous()" } else { "" }
}

/// `F.pad`, which lists the last axis first.
fn padded(x: &str, pads: impl DoubleEndedIterator<Item = [i64; 2]>, value: &str) -> String {
    let amounts = pads.rev().flatten().collect_vec();
    match amounts.iter().all(|&amount| amount == 0) {
        true => x.into(),
        false => format!("F.pad({x}, {}{})", tuple(amounts), unless_usual("value", value, "0")),
    }
}

fn signed(pads: [usize; 2]) -> [i64; 2] {
    pads.map(|amount| amount as i64)
}

fn is_symmetric(axes: &[WindowAxis]) -> bool {
    axes.iter().all(|axis| axis.pads[0] == axis.pads[1])
}

fn spacing(layer: &ConvLayer, padding: String) -> String {
    [
        unless_usual("stride", each(layer.axes(), |axis| axis.stride), "1"),
        unless_usual("padding", padding, "0"),
        unless_usual("dilation", each(layer.axes(), |axis| axis.dilation), "1"),
        unless_usual("groups", layer.layout.sizes.groups, "1"),
    ]
    .concat()
}

impl Layers for Pytorch {
    fn conv(&self, layer: &ConvLayer, operands: &[String]) -> Result<String> {
        let ([image, kernel], axes) =
            (AxisFrame::of_conv(layer, Channels::First, permute), layer.axes());
        let (x, w) = (image.enter(&operands[0]), packed(&kernel, &operands[1]));
        let (x, padding) = match layer.pads {
            Pads::Same => (x, "\"same\"".into()),
            _ if is_symmetric(axes) => (x, each(axes, |axis| axis.pads[0])),
            _ => (padded(&x, axes.iter().map(|axis| signed(axis.pads)), "0"), "0".into()),
        };
        let rest = layer.bias_argument(operands) + &spacing(layer, padding);
        Ok(image.leave(&format!("F.conv{}d({x}, {w}{rest})", axes.len())))
    }

    fn conv_transpose(&self, layer: &ConvLayer, operands: &[String]) -> Result<String> {
        let ([image, kernel], axes) =
            (AxisFrame::of_conv(layer, Channels::First, permute), layer.axes());
        let call = format!(
            "F.conv_transpose{}d({}, {}",
            axes.len(),
            image.enter(&operands[0]),
            packed(&kernel, &operands[1])
        );
        let extra = unless_usual("output_padding", each(axes, output_padding), "0");
        Ok(image.leave(&match is_symmetric(axes) {
            true => format!(
                "{call}{}{}{extra})",
                layer.bias_argument(operands),
                spacing(layer, each(axes, |axis| axis.pads[0]))
            ),
            false => {
                let crops = axes.iter().map(|axis| signed(axis.pads).map(|amount| -amount));
                let whole = format!("{call}{}{extra})", spacing(layer, "0".into()));
                layer.biased(padded(&whole, crops, "0"), operands, axes.len())
            }
        }))
    }

    fn pool(&self, layer: &PoolLayer, x: &str) -> Result<String> {
        let (pooling, axes) = (&layer.pooling, layer.pooling.pooled());
        let frame = AxisFrame::of_image(
            &as_image(NAME, &pooling.axes, pooling.windows.len(), 3)?,
            Channels::First,
            permute,
        );
        let call = |x: String, rest: &str| {
            let (name, window) = (
                if layer.kind == PoolKind::Max { "max" } else { "avg" },
                each(&axes, |axis| axis.taps),
            );
            let stride = unless_usual("stride", each(&axes, |axis| axis.stride), &window);
            format!("F.{name}_pool{}d({x}, {window}{stride}{rest})", axes.len())
        };
        let after_pad = |x: &str, pads: &[[usize; 2]], value| {
            call(
                padded(&frame.enter(x), pooling.axes.iter().map(|&axis| signed(pads[axis])), value),
                "",
            )
        };
        // PyTorch's 3-D average pool also needs the window to fit without the pads.
        let takes_pads = |axis: &WindowAxis| {
            2 * axis.pads[0] <= axis.taps && (axes.len() < 3 || axis.taps <= axis.len)
        };
        Ok(frame.leave(&match layer.kind {
            kind if is_symmetric(&axes) && axes.iter().all(takes_pads) => {
                let padding = unless_usual("padding", each(&axes, |axis| axis.pads[0]), "0");
                let ceil = if pooling.ceil { ", ceil_mode=True" } else { "" };
                let skips_pads =
                    kind == PoolKind::Average { count_pads: false } && !padding.is_empty();
                call(
                    frame.enter(x),
                    &[
                        padding.as_str(),
                        ceil,
                        if skips_pads { ", count_include_pad=False" } else { "" },
                    ]
                    .concat(),
                )
            }
            PoolKind::Max => {
                after_pad(x, &pooling.windows.iter().map(reached_pads).collect_vec(), "-inf")
            }
            PoolKind::Average { .. } => layer.averaged(
                x,
                |shape| format!("{x}.new_ones({shape})"),
                |x, pads| after_pad(x, pads, "0"),
            ),
        }))
    }

    fn resize(&self, layer: &ResizeLayer, x: &str) -> Result<String> {
        let frame = AxisFrame::of_image(
            &as_image(NAME, &layer.axes, layer.input.len(), 3)?,
            Channels::First,
            permute,
        );
        let linear = LINEAR[layer.axes.len() - 1];
        let mode = match (layer.mode, layer.coordinates) {
            (ResizeMode::Nearest, Coordinates::Asymmetric) => "\"nearest\"".into(),
            (ResizeMode::Nearest, Coordinates::HalfPixel) => "\"nearest-exact\"".into(),
            (ResizeMode::Linear, Coordinates::HalfPixel) => format!("\"{linear}\""),
            (ResizeMode::Linear, Coordinates::AlignCorners) => {
                format!("\"{linear}\", align_corners=True")
            }
            (_, other) => {
                refuse!(about "these positions", at "coordinates", "F.interpolate has no {} positions in this mode", other.name())
            }
        };
        Ok(frame.leave(&format!(
            "F.interpolate({}, {}, mode={mode})",
            frame.enter(x),
            tuple(layer.sizes())
        )))
    }

    fn normalize(&self, NormLayer { axes, shape, epsilon }: &NormLayer, x: &str) -> Result<String> {
        let (rank, eps) = (shape.len(), unless_usual("eps", format!("{epsilon:e}"), "1e-5"));
        let has_spread = axes.iter().any(|&axis| shape[axis] > 1) && *epsilon > 0.0;
        Ok(if axes[0] + axes.len() == rank {
            format!("F.layer_norm({x}, {}{eps})", tuple(&shape[axes[0]..]))
        } else if has_spread && axes.iter().copied().eq((0..rank).filter(|&axis| axis != 1)) {
            format!("F.batch_norm({x}, None, None, training=True{eps})")
        } else {
            let over = tuple(axes);
            format!(
                "({x} - {x}.mean({over}, keepdim=True)) / torch.sqrt({x}.var({over}, correction=0, keepdim=True) + {epsilon:e})"
            )
        })
    }

    fn cross_entropy(&self, rank: usize, logits: &str, labels: &str) -> String {
        format!(
            "F.cross_entropy({}{}, {labels})",
            atom(logits),
            if rank > 2 { ".movedim(-1, 1)" } else { "" }
        )
    }

    fn check(&self, layer: &LayerCall, at: Setting) -> Result<()> {
        let floats = [Float16, Bfloat16, Float32, Float64];
        check_types(
            NAME,
            layer,
            at,
            if let LayerCall::Pool(_) = layer { &floats[2..] } else { &floats },
        )?;
        match layer {
            LayerCall::Conv(layer) if layer.pads == Pads::Same && layer.is_strided() => {
                let amounts = tuple(layer.axes().iter().rev().flat_map(|axis| axis.pads));
                refuse!(about "“same” pads with a stride", at "pads", "PyTorch takes padding=\"same\" only at a stride of 1. Here it would mean F.pad(x, {amounts}) first")
            }
            LayerCall::Conv(layer)
                if layer.layout.is_transposed
                    && layer
                        .axes()
                        .iter()
                        .any(|axis| output_padding(axis) >= axis.stride.max(axis.dilation)) =>
            {
                refuse!(about "this much output padding", at "outputPadding", "PyTorch's output_padding must be less than the stride or the dilation")
            }
            LayerCall::CrossEntropy { .. } if at.operands[1].signature.dtype == Int32 => {
                refuse!(about "this type", at "inputs[1]", "F.cross_entropy takes {Int64} labels, not {Int32}")
            }
            _ => Ok(()),
        }
    }
}
