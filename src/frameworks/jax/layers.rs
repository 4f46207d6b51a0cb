//! JAX takes any layout and any pads, but has only a general window for its pools.

use itertools::Itertools;

use super::Jax;
use crate::error::Result;
use crate::error::refuse;
use crate::frameworks::Setting;
use crate::frameworks::layers::frame::Frame;
use crate::frameworks::layers::reading::{
    self, amounts, for_each_axis, kernel_taps, or_ones, require_unset, word_or_pairs,
};
use crate::frameworks::layers::{
    ConvLayer, Layer, Layers, NormLayer, PoolKind, PoolLayer, ResizeLayer, check_types, pairs,
    reached_pads, unless_usual,
};
use crate::frameworks::python::{Argument, Call, Expr, list, tuple};
use crate::kernels::WindowAxis;
use crate::ops::{
    Channels, ConvTranspose, Coordinates, MaxPool, Normalize, Pads, Resize, ResizeMode, Step,
};
use crate::tensor::DType::{Bfloat16, Float16, Float32, Float64};

const NAME: &str = "JAX";

fn permute(x: &str, order: &[usize]) -> String {
    format!("{x}.transpose{}", tuple(order))
}

/// For the input, the kernel and the result.
fn dimension_numbers(channels: Channels, count: usize) -> [String; 3] {
    let spatial = &"DHW"[3 - count..];
    match channels {
        Channels::Last => [format!("N{spatial}C"), format!("{spatial}IO"), format!("N{spatial}C")],
        Channels::First | Channels::None => {
            [format!("NC{spatial}"), format!("OI{spatial}"), format!("NC{spatial}")]
        }
    }
}

fn convolved(
    function: &str,
    layer: &ConvLayer,
    operands: &[String],
    pads: String,
    rest: &str,
) -> String {
    let (axes, is_last) = (layer.axes(), layer.layout.channels == Channels::Last);
    let channels = if is_last { Channels::Last } else { Channels::First };
    let [image, kernel] = Frame::of_conv(layer, channels, permute);
    let (x, w, strides) = (
        image.enter(&operands[0]),
        kernel.enter(&operands[1]),
        tuple(axes.iter().map(|axis| axis.stride)),
    );
    let dilation = layer
        .is_dilated()
        .then(|| format!(", rhs_dilation={}", tuple(axes.iter().map(|axis| axis.dilation))));
    let numbers = dimension_numbers(channels, axes.len()).map(|letters| format!("\"{letters}\""));
    let numbers = (is_last || layer.layout.is_transposed)
        .then(|| format!(", dimension_numbers={}", tuple(numbers)));
    let options = dilation.into_iter().chain(numbers).join("");
    let y = format!("jax.lax.{function}({x}, {w}, {strides}, {pads}{options}{rest})");
    image.leave(&layer.biased(y, operands, if is_last { 0 } else { axes.len() }))
}

impl Layers for Jax {
    fn conv(&self, layer: &ConvLayer, operands: &[String]) -> Result<String> {
        let pads = match layer.pads {
            Pads::Valid => "\"VALID\"".into(),
            Pads::Same => "\"SAME\"".into(),
            Pads::SameLower => "\"SAME_LOWER\"".into(),
            Pads::Amounts(_) => pairs(layer.axes().iter().map(|axis| axis.pads)),
        };
        let groups = unless_usual("feature_group_count", layer.layout.sizes.groups, "1");
        Ok(convolved("conv_general_dilated", layer, operands, pads, &groups))
    }

    /// Its pads go around the spread-out input, so that more of them give a larger result.
    fn conv_transpose(&self, layer: &ConvLayer, operands: &[String]) -> Result<String> {
        layer.require_one_group(NAME)?;
        let around = |axis: &WindowAxis| {
            tuple([axis.pads[0] as i64, axis.overrun()].map(|crop| axis.span() as i64 - 1 - crop))
        };
        Ok(convolved(
            "conv_transpose",
            layer,
            operands,
            list(layer.axes().iter().map(around)),
            ", transpose_kernel=True",
        ))
    }

    fn pool(&self, layer: &PoolLayer, x: &str) -> Result<String> {
        let axes = &layer.pooling.windows;
        let reduced = |x: &str, by: &str, pads: Vec<[usize; 2]>| {
            let (window, strides) = (
                tuple(axes.iter().map(|axis| axis.taps)),
                tuple(axes.iter().map(|axis| axis.stride)),
            );
            let pads = if layer.is_padded() { pairs(pads) } else { "\"VALID\"".into() };
            format!("jax.lax.reduce_window({x}, {by}, {window}, {strides}, {pads})")
        };
        let (pads, by_sum) = (axes.iter().map(reached_pads).collect(), "0.0, jax.lax.add");
        if layer.kind == PoolKind::Max {
            return Ok(reduced(x, "-inf, jax.lax.max", pads));
        }
        let divisor = match layer.counted_cells() {
            Some((shape, pads)) => {
                reduced(&format!("jnp.ones({}, {x}.dtype)", tuple(shape)), by_sum, pads)
            }
            None => axes.iter().map(|axis| axis.taps as f64).product::<f64>().to_string(),
        };
        Ok(format!("{} / {divisor}", reduced(x, by_sum, pads)))
    }

    fn resize(&self, layer: &ResizeLayer, x: &str) -> Result<String> {
        if layer.coordinates != Coordinates::HalfPixel {
            refuse!(about "these positions", at "coordinates", "jax.image.resize has only half_pixel positions");
        }
        let method = if layer.mode == ResizeMode::Linear {
            "\"linear\", antialias=False"
        } else {
            "\"nearest\""
        };
        Ok(format!("jax.image.resize({x}, {}, {method})", tuple(&layer.result)))
    }

    fn normalize(&self, layer: &NormLayer, x: &str) -> Result<String> {
        let variance = format!("{x}.var({}, keepdims=True)", tuple(&layer.axes));
        Ok(format!(
            "jax.nn.standardize({x}, {}, variance={variance}, epsilon={:e})",
            tuple(&layer.axes),
            layer.epsilon
        ))
    }

    fn cross_entropy(&self, _: usize, logits: &str, labels: &str) -> String {
        format!(
            "-jnp.take_along_axis(jax.nn.log_softmax({logits}), {labels}[..., None], -1).mean()"
        )
    }

    fn check(&self, layer: &Layer, at: Setting) -> Result<()> {
        check_types(NAME, layer, at, &[Float16, Bfloat16, Float32, Float64])
    }

    fn read(&self, call: &Call, at: Setting) -> Result<Option<Step>> {
        Ok(Some(match call.name.as_str() {
            "jax.lax.conv" | "jax.lax.conv_general_dilated" => {
                let [_, _, strides, padding, spread, dilation, numbers, groups] = call.bind([
                    "lhs",
                    "rhs",
                    "window_strides",
                    "padding",
                    "lhs_dilation",
                    "rhs_dilation",
                    "dimension_numbers",
                    "feature_group_count",
                ])?;
                let strides = strides.wholes()?;
                if or_ones(spread, strides.len())?.iter().any(|&gap| gap != 1) {
                    refuse!(
                        "lhs_dilation makes a transposed convolution; write jax.lax.conv_transpose"
                    );
                }
                let (channels, dilations) =
                    (read_layout(numbers, Channels::First)?, or_ones(dilation, strides.len())?);
                Step::Conv(reading::conv(
                    channels,
                    [strides, dilations],
                    word_or_pairs(padding)?,
                    groups.or(1, Argument::whole)?,
                ))
            }
            "jax.lax.conv_transpose" => read_transposed(call, at)?,
            "jax.lax.reduce_window" => match read_window(call, at)? {
                (pool, true) => Step::MaxPool(pool),
                (_, false) => refuse!(
                    "the sum of each window is two steps: an average that counts the pads, and a product"
                ),
            },
            "jax.image.resize" => {
                let [_, shape, method, antialias] =
                    call.bind(["image", "shape", "method", "antialias"])?;
                let sizes = shape.wholes()?;
                let shrinks =
                    sizes.iter().zip(&at.input.shape).any(|(&size, &len)| size < len as i64);
                let mode = match method.text()? {
                    "nearest" => ResizeMode::Nearest,
                    "linear" | "bilinear" | "trilinear"
                        if shrinks && antialias.or(true, Argument::truth)? =>
                    {
                        refuse!("JAX blurs as it shrinks, which no step does; pass antialias=False")
                    }
                    "linear" | "bilinear" | "trilinear" => ResizeMode::Linear,
                    other => refuse!("a resize here is nearest or linear, not {other:.40}"),
                };
                if sizes.len() != at.input.rank() {
                    refuse!(
                        "jax.image.resize takes a size for each of the input's {} axes",
                        at.input.rank()
                    );
                }
                Step::Resize(Resize::new(sizes).mode(mode))
            }
            "jax.nn.standardize" => {
                let [_, axis, mean, variance, epsilon] =
                    call.bind(["x", "axis", "mean", "variance", "epsilon"])?;
                require_unset(call, &[mean, variance])?;
                let epsilon = epsilon.or(1e-5.into(), Argument::number)?.to_f64();
                Step::Normalize(
                    Normalize::new().axes(axis.or(vec![-1], Argument::wholes)?).epsilon(epsilon),
                )
            }
            _ => return Ok(None),
        }))
    }
}

fn read_layout(numbers: Argument, usual: Channels) -> Result<Channels> {
    numbers.or(usual, |numbers| {
        let written: Vec<&str> = numbers.items()?.into_iter().map(Argument::text).try_collect()?;
        let is_it = |&(channels, count): &(Channels, usize)| written == dimension_numbers(channels, count);
        match [Channels::First, Channels::Last].into_iter().cartesian_product(1..=3).find(is_it) {
            Some((channels, _)) => Ok(channels),
            None => refuse!("dimension_numbers are (\"NCHW\", \"OIHW\", \"NCHW\") or (\"NHWC\", \"HWIO\", \"NHWC\") here"),
        }
    })
}

fn read_transposed(call: &Call, at: Setting) -> Result<Step> {
    let [_, _, strides, padding, dilation, numbers, is_transposed] = call.bind([
        "lhs",
        "rhs",
        "strides",
        "padding",
        "rhs_dilation",
        "dimension_numbers",
        "transpose_kernel",
    ])?;
    if !is_transposed.or(false, Argument::truth)? {
        refuse!(
            "without transpose_kernel=True, JAX flips the kernel and swaps its channels, as no other library does"
        );
    }
    let (strides, channels) = (strides.wholes()?, read_layout(numbers, Channels::Last)?);
    let (dilations, pads) = (or_ones(dilation, strides.len())?, word_or_pairs(padding)?);
    let (mut crops, mut extra) = (vec![], vec![]);
    for (i, taps) in kernel_taps(at, channels, strides.len())?.into_iter().enumerate() {
        let (reach, stride) = (dilations[i].saturating_mul(taps as i64 - 1), strides[i]);
        let around = match &pads {
            Pads::Amounts(pairs) if i < pairs.len() => pairs[i],
            Pads::Valid if !matches!(padding.given()?, Expr::Text(_)) => [0, 0],
            Pads::Valid => [reach, reach.max(stride.saturating_sub(1))],
            Pads::Same => {
                let total = reach.saturating_add(stride).saturating_sub(1);
                let before = if stride > reach { reach } else { total - total / 2 };
                [before, total.saturating_sub(before)]
            }
            Pads::Amounts(_) | Pads::SameLower => {
                refuse!("padding is \"SAME\", \"VALID\" or a pair for each axis")
            }
        };
        let [before, after] = around.map(|amount| reach.saturating_sub(amount));
        crops.push([before, after.max(0)]);
        extra.push(after.saturating_neg().max(0));
    }
    let options =
        ConvTranspose::reversing(reading::conv(channels, [strides, dilations], amounts(crops), 1));
    Ok(Step::ConvTranspose(options.output_padding(extra)))
}

/// The windows of a `reduce_window`, and whether it takes their maxima and not their sums.
pub fn read_window(call: &Call, at: Setting) -> Result<(MaxPool, bool)> {
    let [_, start, by, window, strides, padding] = call.bind([
        "operand",
        "init_value",
        "computation",
        "window_dimensions",
        "window_strides",
        "padding",
    ])?;
    let is_max = match (by.given()?, start.number()?.to_f64()) {
        (Expr::Name(name), f64::NEG_INFINITY) if name.ends_with("lax.max") => true,
        (Expr::Name(name), 0.0) if name.ends_with("lax.add") => false,
        _ => refuse!("a window is reduced here by lax.max from -inf, or by lax.add from 0"),
    };
    let rank = at.input.rank();
    let pool = MaxPool::new(for_each_axis(window, rank)?).strides(or_ones(strides, rank)?);
    Ok((pool.pads(padding.or(Pads::Valid, word_or_pairs)?), is_max))
}
