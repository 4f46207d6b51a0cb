//! PyTorch keeps channels first, and pads both ends of an axis alike.

use itertools::Itertools;

use super::Pytorch;
use crate::error::Result;
use crate::error::refuse;
use crate::frameworks::Setting;
use crate::frameworks::layers::frame::{Frame, atom};
use crate::frameworks::layers::reading::{
    self, amounts, for_each_axis, or_ones, require_unset, without_rank, word_or_pairs,
};
use crate::frameworks::layers::{
    ConvLayer, Layer, Layers, NormLayer, PoolKind, PoolLayer, ResizeLayer, as_image, check_types,
    each, output_padding, reached_pads, unless_usual,
};
use crate::frameworks::python::{Argument, Call, Expr, tuple};
use crate::kernels::WindowAxis;
use crate::ops::{
    AvgPool, Channels, ConvTranspose, Coordinates, MaxPool, Normalize, Pads, Resize, ResizeMode,
    Step,
};
use crate::tensor::DType::{Bfloat16, Float16, Float32, Float64, Int32, Int64};

const NAME: &str = "PyTorch";
const LINEAR: [&str; 3] = ["linear", "bilinear", "trilinear"];

fn permute(x: &str, order: &[usize]) -> String {
    format!("{x}.permute{}", tuple(order))
}

/// Some of its convolutions have no gradient for a kernel that is a permuted view.
fn packed(frame: &Frame, kernel: &str) -> String {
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
            (Frame::of_conv(layer, Channels::First, permute), layer.axes());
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
            (Frame::of_conv(layer, Channels::First, permute), layer.axes());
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
        let frame = Frame::of_image(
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
        // Its 3-D average pool also wants the window to fit without the pads.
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
        let frame = Frame::of_image(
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

    fn check(&self, layer: &Layer, at: Setting) -> Result<()> {
        let floats = [Float16, Bfloat16, Float32, Float64];
        check_types(
            NAME,
            layer,
            at,
            if let Layer::Pool(_) = layer { &floats[2..] } else { &floats },
        )?;
        match layer {
            Layer::Conv(layer) if layer.pads == Pads::Same && layer.is_strided() => {
                let amounts = tuple(layer.axes().iter().rev().flat_map(|axis| axis.pads));
                refuse!(about "“same” pads with a stride", at "pads", "PyTorch takes padding=\"same\" only at a stride of 1. Here it would mean F.pad(x, {amounts}) first")
            }
            Layer::Conv(layer)
                if layer.layout.is_transposed
                    && layer
                        .axes()
                        .iter()
                        .any(|axis| output_padding(axis) >= axis.stride.max(axis.dilation)) =>
            {
                refuse!(about "this much output padding", at "outputPadding", "PyTorch's output_padding must be less than the stride or the dilation")
            }
            Layer::CrossEntropy { .. } if at.operands[1].signature.dtype == Int32 => {
                refuse!(about "this type", at "inputs[1]", "F.cross_entropy takes {Int64} labels, not {Int32}")
            }
            _ => Ok(()),
        }
    }

    fn read(&self, call: &Call, at: Setting) -> Result<Option<Step>> {
        let (name, rank) = without_rank(&call.name);
        Ok(Some(match (name.as_str(), rank) {
            ("F.conv" | "torch.conv", Some(count)) => {
                let [_, _, _, stride, padding, dilation, groups] = call
                    .bind(["input", "weight", "bias", "stride", "padding", "dilation", "groups"])?;
                Step::Conv(read_conv(count, [stride, padding, dilation, groups])?)
            }
            ("nn.Conv", Some(count)) => {
                let [_, _, _, _, stride, padding, dilation, groups, _] = call.bind([
                    "input",
                    "in_channels",
                    "out_channels",
                    "kernel_size",
                    "stride",
                    "padding",
                    "dilation",
                    "groups",
                    "bias",
                ])?;
                Step::Conv(read_conv(count, [stride, padding, dilation, groups])?)
            }
            ("F.conv_transpose", Some(count)) => {
                let [_, _, _, stride, padding, extra, groups, dilation] = call.bind([
                    "input",
                    "weight",
                    "bias",
                    "stride",
                    "padding",
                    "output_padding",
                    "groups",
                    "dilation",
                ])?;
                read_transposed(count, [stride, padding, dilation, groups], extra)?
            }
            ("nn.ConvTranspose", Some(count)) => {
                let [_, _, _, _, stride, padding, extra, groups, _, dilation] = call.bind([
                    "input",
                    "in_channels",
                    "out_channels",
                    "kernel_size",
                    "stride",
                    "padding",
                    "output_padding",
                    "groups",
                    "bias",
                    "dilation",
                ])?;
                read_transposed(count, [stride, padding, dilation, groups], extra)?
            }
            ("F.max_pool" | "nn.MaxPool", Some(count)) => {
                let [_, window, stride, padding, dilation, ceil] = call.bind([
                    "input",
                    "kernel_size",
                    "stride",
                    "padding",
                    "dilation",
                    "ceil_mode",
                ])?;
                if or_ones(dilation, count)?.iter().any(|&gap| gap != 1) {
                    refuse!("a pool here has no dilation");
                }
                Step::MaxPool(read_pool(count, [window, stride, padding, ceil])?)
            }
            ("F.avg_pool" | "nn.AvgPool", Some(count)) => {
                let [_, window, stride, padding, ceil, count_pads] = call.bind([
                    "input",
                    "kernel_size",
                    "stride",
                    "padding",
                    "ceil_mode",
                    "count_include_pad",
                ])?;
                let pool = AvgPool::over(read_pool(count, [window, stride, padding, ceil])?);
                Step::AvgPool(pool.count_pads(count_pads.or(true, Argument::truth)?))
            }
            ("F.interpolate" | "nn.Upsample", None) => read_interpolate(call, &at.input.shape)?,
            ("F.layer_norm", None) => {
                let [_, shape, weight, bias, eps] =
                    call.bind(["input", "normalized_shape", "weight", "bias", "eps"])?;
                require_unset(call, &[weight, bias])?;
                read_norm(last_axes(shape, at)?, eps)?
            }
            ("nn.LayerNorm", None) => {
                let [_, shape, eps, _] =
                    call.bind(["input", "normalized_shape", "eps", "elementwise_affine"])?;
                read_norm(last_axes(shape, at)?, eps)?
            }
            ("F.batch_norm" | "F.instance_norm", None) => {
                let own = if name == "F.batch_norm" { "training" } else { "use_input_stats" };
                let [_, _, _, weight, bias, uses_own, _, eps] = call.bind([
                    "input",
                    "running_mean",
                    "running_var",
                    "weight",
                    "bias",
                    own,
                    "momentum",
                    "eps",
                ])?;
                require_unset(call, &[weight, bias])?;
                if !uses_own.or(own != "training", Argument::truth)? {
                    refuse!(
                        "a normalize step uses its input's own mean and variance; pass {own}=True"
                    );
                }
                read_norm(spatial_axes(at, own == "training"), eps)?
            }
            ("nn.BatchNorm" | "nn.InstanceNorm", Some(_)) => {
                let [_, _, eps, _, _] =
                    call.bind(["input", "num_features", "eps", "momentum", "affine"])?;
                read_norm(spatial_axes(at, name == "nn.BatchNorm"), eps)?
            }
            ("F.cross_entropy", None) if at.input.rank() > 2 => {
                refuse!(
                    "F.cross_entropy has its classes on axis 1, and a step has them last; transpose first"
                )
            }
            ("F.cross_entropy", None) => {
                call.bind(["input", "target"]).map(|_| Step::CrossEntropy)?
            }
            _ => return Ok(None),
        }))
    }
}

fn read_pads(padding: Argument, count: usize) -> Result<Pads> {
    padding.or(Pads::Valid, |padding| match padding.given()? {
        Expr::Text(_) => word_or_pairs(padding),
        _ => {
            Ok(amounts(for_each_axis(padding, count)?.into_iter().map(|both| [both; 2]).collect()))
        }
    })
}

fn read_conv(
    count: usize,
    [stride, padding, dilation, groups]: [Argument; 4],
) -> Result<crate::Conv> {
    let spacing = [or_ones(stride, count)?, or_ones(dilation, count)?];
    Ok(reading::conv(
        Channels::First,
        spacing,
        read_pads(padding, count)?,
        groups.or(1, Argument::whole)?,
    ))
}

fn read_transposed(count: usize, arguments: [Argument; 4], extra: Argument) -> Result<Step> {
    let options = ConvTranspose::reversing(read_conv(count, arguments)?);
    extra
        .or(options.clone(), |extra| Ok(options.output_padding(for_each_axis(extra, count)?)))
        .map(Step::ConvTranspose)
}

fn read_pool(count: usize, [window, stride, padding, ceil]: [Argument; 4]) -> Result<MaxPool> {
    let (window, pads) = (for_each_axis(window, count)?, read_pads(padding, count)?);
    match &pads {
        Pads::Amounts(pairs)
            if pairs.iter().zip(&window).any(|(pair, taps)| pair[0] > taps / 2) =>
        {
            refuse!("PyTorch pads a pool by at most half its window")
        }
        Pads::Same | Pads::SameLower => refuse!("PyTorch's pools take their padding as numbers"),
        Pads::Amounts(_) | Pads::Valid => {}
    }
    let pool = MaxPool::new(window).pads(pads).ceil(ceil.or(false, Argument::truth)?);
    stride.or(pool.clone(), |stride| Ok(pool.strides(for_each_axis(stride, count)?)))
}

fn read_interpolate(call: &Call, shape: &[usize]) -> Result<Step> {
    let [_, size, factor, mode, aligns, _, antialias] = call.bind([
        "input",
        "size",
        "scale_factor",
        "mode",
        "align_corners",
        "recompute_scale_factor",
        "antialias",
    ])?;
    require_unset(call, &[antialias])?;
    let spatial = if shape.len() > 2 { &shape[2..] } else { shape };
    let scaled = |(i, &len): (usize, &usize)| {
        let factor = factor.items().map_or(factor, |each| each.get(i).copied().unwrap_or(factor));
        match factor.number()?.to_f64() * len as f64 {
            size if size.fract() == 0.0 => Ok(size as i64),
            size => refuse!(
                "this scale_factor gives {size} cells, and PyTorch then reads other positions than a step does; give a size"
            ),
        }
    };
    let sizes = match size.or(None, |size| for_each_axis(size, spatial.len()).map(Some))? {
        Some(sizes) => sizes,
        None => spatial.iter().enumerate().map(scaled).try_collect()?,
    };
    let (mode, coordinates) =
        match (mode.or("nearest", Argument::text)?, aligns.or(false, Argument::truth)?) {
            ("nearest", false) => (ResizeMode::Nearest, Coordinates::Asymmetric),
            ("nearest-exact", false) => (ResizeMode::Nearest, Coordinates::HalfPixel),
            (mode, aligns) if LINEAR.get(spatial.len().wrapping_sub(1)) == Some(&mode) => (
                ResizeMode::Linear,
                if aligns { Coordinates::AlignCorners } else { Coordinates::HalfPixel },
            ),
            (mode, _) => refuse!(
                "with these arguments and {} spatial axes, there is no mode \"{mode:.40}\" here",
                spatial.len()
            ),
        };
    Ok(Step::Resize(Resize::new(sizes).mode(mode).coordinates(coordinates)))
}

fn last_axes(sizes: Argument, at: Setting) -> Result<Vec<i64>> {
    let sizes = sizes.wholes()?;
    if !at.input.shape.iter().map(|&len| len as i64).collect_vec().ends_with(&sizes) {
        refuse!(
            "normalized_shape is {}, but the input's shape {} does not end in that",
            tuple(&sizes),
            tuple(&at.input.shape)
        );
    }
    Ok((-(sizes.len() as i64)..0).collect())
}

fn spatial_axes(at: Setting, with_batch: bool) -> Vec<i64> {
    with_batch.then_some(0).into_iter().chain(2..at.input.rank() as i64).collect()
}

fn read_norm(axes: Vec<i64>, eps: Argument) -> Result<Step> {
    Ok(Step::Normalize(
        Normalize::new().axes(axes).epsilon(eps.or(1e-5.into(), Argument::number)?.to_f64()),
    ))
}
