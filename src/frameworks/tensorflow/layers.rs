//! TensorFlow on a CPU keeps channels last, and pads by a word: "VALID" or "SAME".

use itertools::Itertools;

use super::Tensorflow;
use crate::error::Result;
use crate::error::refuse;
use crate::frameworks::Setting;
use crate::frameworks::layers::frame::{Frame, subscripted};
use crate::frameworks::layers::reading::{
    self, amounts, before_channels, kernel_taps, without_rank, word_or_pairs,
};
use crate::frameworks::layers::{
    ConvLayer, Layer, Layers, NormLayer, PoolKind, PoolLayer, ResizeLayer, as_image, check_types,
    each, output_padding, pairs, reached_pads, same_pads, unless_usual, unmodelled,
};
use crate::frameworks::python::{Argument, Call, list};
use crate::kernels::{Part, WindowAxis};
use crate::ops::{
    AvgPool, AxisOrder, Channels, ConvTranspose, Coordinates, MaxPool, Normalize, Pads, Resize,
    ResizeMode, Step,
};
use crate::tensor::DType::{Float32, Float64};

const NAME: &str = "TensorFlow";

fn permute(x: &str, order: &[usize]) -> String {
    format!("tf.transpose({x}, {})", list(order))
}

fn padded(x: &str, pads: impl Iterator<Item = [usize; 2]>, value: &str) -> String {
    let pads = [[0, 0]].into_iter().chain(pads).chain([[0, 0]]).collect_vec();
    match pads.iter().all(|&pair| pair == [0, 0]) {
        true => x.into(),
        false => {
            format!("tf.pad({x}, {}{})", pairs(pads), unless_usual("constant_values", value, "0"))
        }
    }
}

fn is_same(axes: &[WindowAxis]) -> bool {
    let is_it = |axis: &WindowAxis| {
        axis.pads == same_pads(axis) && axis.stops == axis.len.div_ceil(axis.stride)
    };
    axes.iter().all(is_it)
        && axes.iter().any(|axis| axis.pads != [0, 0])
        && !is_cropped_by_same(axes)
}

/// In three dimensions, "SAME" crops an axis that its windows do not reach the end of.
fn is_cropped_by_same(axes: &[WindowAxis]) -> bool {
    axes.len() == 3 && axes.iter().any(|axis| axis.overrun() < -1)
}

/// Its calls for three axes want an entry for the batch and the channels too.
fn steps(axes: &[WindowAxis], of: fn(&WindowAxis) -> usize) -> String {
    if axes.len() < 3 {
        each(axes, of)
    } else {
        list([1].into_iter().chain(axes.iter().map(of)).chain([1]))
    }
}

impl Layers for Tensorflow {
    fn conv(&self, layer: &ConvLayer, operands: &[String]) -> Result<String> {
        let ([image, kernel], axes) =
            (Frame::of_conv(layer, Channels::Last, permute), layer.axes());
        let (x, w) = (image.enter(&operands[0]), kernel.enter(&operands[1]));
        let (x, pads) = match is_same(axes) {
            true => (x, "SAME"),
            false => (padded(&x, axes.iter().map(|axis| axis.pads), "0"), "VALID"),
        };
        // Of the calls that dilate, only the general one has a gradient on a CPU.
        let y = match layer.is_dilated() && !layer.is_strided() {
            true => format!(
                "tf.nn.convolution({x}, {w}, 1, \"{pads}\", dilations={})",
                each(axes, |axis| axis.dilation)
            ),
            false => {
                let dilations = layer
                    .is_dilated()
                    .then(|| format!(", dilations={}", steps(axes, |axis| axis.dilation)));
                format!(
                    "tf.nn.conv{}d({x}, {w}, {}, \"{pads}\"{})",
                    axes.len(),
                    steps(axes, |axis| axis.stride),
                    dilations.unwrap_or_default()
                )
            }
        };
        Ok(image.leave(&layer.biased(y, operands, 0)))
    }

    fn conv_transpose(&self, layer: &ConvLayer, operands: &[String]) -> Result<String> {
        layer.require_one_group(NAME)?;
        let ([image, kernel], axes) =
            (Frame::of_conv(layer, Channels::Last, permute), layer.axes());
        let (mut shape, mut crops) = (layer.layout.sizes.shape(Part::Image), vec![":".to_string()]);
        for (axis, len) in axes.iter().zip(&mut shape[2..]).filter(|_| !is_same(axes)) {
            *len += axis.pads[0] + axis.pads[1];
            crops.push(if *len == axis.len {
                ":".into()
            } else {
                format!("{}:{}", axis.pads[0], axis.pads[0] + axis.len)
            });
        }
        let (x, w) = (image.enter(&operands[0]), kernel.enter(&operands[1]));
        let (shape, pads) = (
            list(Channels::Last.image_order(axes.len()).own(&shape)),
            if is_same(axes) { "SAME" } else { "VALID" },
        );
        let (strides, dilations) = (
            each(axes, |axis| axis.stride),
            unless_usual("dilations", each(axes, |axis| axis.dilation), "1"),
        );
        let y = format!(
            "tf.nn.conv{}d_transpose({x}, {w}, {shape}, {strides}, \"{pads}\"{dilations})",
            axes.len()
        );
        Ok(image.leave(&layer.biased(subscripted(&y, crops), operands, 0)))
    }

    fn pool(&self, layer: &PoolLayer, x: &str) -> Result<String> {
        let (pooling, axes) = (&layer.pooling, layer.pooling.pooled());
        let frame = Frame::of_image(
            &as_image(NAME, &pooling.axes, pooling.windows.len(), 3)?,
            Channels::Last,
            permute,
        );
        let call = |x: String, pads: &str| {
            let name = if layer.kind == PoolKind::Max { "max" } else { "avg" };
            format!(
                "tf.nn.{name}_pool{}d({x}, {}, {}, \"{pads}\")",
                axes.len(),
                each(&axes, |axis| axis.taps),
                each(&axes, |axis| axis.stride)
            )
        };
        let after_pad = |x: &str, pads: &[[usize; 2]], value| {
            call(
                padded(&frame.enter(x), pooling.axes.iter().map(|&axis| pads[axis]), value),
                "VALID",
            )
        };
        Ok(frame.leave(&match layer.kind {
            PoolKind::Max | PoolKind::Average { count_pads: false } if is_same(&axes) => {
                call(frame.enter(x), "SAME")
            }
            PoolKind::Max => {
                after_pad(x, &pooling.windows.iter().map(reached_pads).collect_vec(), "-inf")
            }
            PoolKind::Average { .. } => layer.averaged(
                x,
                |shape| format!("tf.ones({shape}, {x}.dtype)"),
                |x, pads| after_pad(x, pads, "0"),
            ),
        }))
    }

    fn resize(&self, layer: &ResizeLayer, x: &str) -> Result<String> {
        let own = AxisOrder { count: 4, ..as_image(NAME, &layer.axes, layer.input.len(), 2)? };
        let frame = Frame::of_image(&own, Channels::Last, permute);
        let (size, method) = (
            list(layer.sizes().pad_using(2, |_| 1)),
            if layer.mode == ResizeMode::Linear { "bilinear" } else { "nearest" },
        );
        let arguments = format!("{}, {size}, \"{method}\"", frame.enter(x));
        Ok(frame.leave(&match layer.coordinates {
            Coordinates::HalfPixel => format!("tf.image.resize({arguments})"),
            Coordinates::AlignCorners => {
                format!("tf.compat.v1.image.resize({arguments}, align_corners=True)")
            }
            Coordinates::Asymmetric => format!("tf.compat.v1.image.resize({arguments})"),
        }))
    }

    fn normalize(&self, layer: &NormLayer, x: &str) -> Result<String> {
        let moments = format!("tf.nn.moments({x}, {}, keepdims=True)", list(&layer.axes));
        Ok(format!("tf.nn.batch_normalization({x}, *{moments}, None, None, {:e})", layer.epsilon))
    }

    fn cross_entropy(&self, rank: usize, logits: &str, labels: &str) -> String {
        let unit = if rank < 2 { "[None]" } else { "" };
        format!(
            "tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits({labels}{unit}, {logits}{unit}))"
        )
    }

    fn check(&self, layer: &Layer, at: Setting) -> Result<()> {
        let has_one_type = matches!(layer, Layer::Resize(_) | Layer::Pool(_));
        check_types(NAME, layer, at, if has_one_type { &[Float32] } else { &[Float32, Float64] })?;
        let Layer::Conv(layer) = layer else { return Ok(()) };
        let (is_transposed, is_deep) = (layer.layout.is_transposed, layer.axes().len() == 3);
        if layer.is_dilated() && (is_transposed || is_deep && layer.is_strided()) {
            refuse!(about "this dilation", at "dilations", "on a CPU, TensorFlow has no dilation for this convolution");
        }
        if is_transposed && layer.axes().iter().any(|axis| output_padding(axis) >= axis.stride) {
            refuse!(about "this much output padding", at "outputPadding", "TensorFlow's output_shape can add less than one stride");
        }
        match layer.layout.sizes.groups > 1 && is_deep {
            true => Err(unmodelled(NAME, "3-D convolution in groups")),
            false => Ok(()),
        }
    }

    fn read(&self, call: &Call, at: Setting) -> Result<Option<Step>> {
        let (name, rank) = without_rank(&call.name);
        let count = rank.unwrap_or(at.input.rank().saturating_sub(2).max(1));
        let step = match name.as_str() {
            "tf.nn.conv" | "tf.nn.convolution" => {
                let stride = if rank == Some(1) { "stride" } else { "strides" };
                let [_, _, strides, padding, format, dilations] =
                    call.bind(["input", "filters", stride, "padding", "data_format", "dilations"])?;
                require_channels_last(format)?;
                // It has as many groups as the kernel's channels go into the input's.
                let per_group = at
                    .operands
                    .get(1)
                    .and_then(|kernel| kernel.shape().get(count).copied())
                    .filter(|&len| len > 0);
                let groups =
                    per_group.zip(at.input.shape.last()).map_or(1, |(own, all)| (all / own).max(1));
                Step::Conv(read_conv(count, [strides, padding, dilations], groups as i64)?)
            }
            "layers.Conv" => {
                let [_, _, _, strides, padding, format, dilations, groups, _] = call.bind([
                    "inputs",
                    "filters",
                    "kernel_size",
                    "strides",
                    "padding",
                    "data_format",
                    "dilation_rate",
                    "groups",
                    "use_bias",
                ])?;
                require_channels_last(format)?;
                Step::Conv(read_conv(
                    count,
                    [strides, padding, dilations],
                    groups.or(1, Argument::whole)?,
                )?)
            }
            "tf.nn.conv_transpose" => read_transposed(call, count, at)?,
            "tf.nn.max_pool" | "layers.MaxPooling" | "layers.MaxPool" => {
                Step::MaxPool(read_pool(call, count)?)
            }
            "tf.nn.avg_pool" | "layers.AveragePooling" | "layers.AvgPool" => {
                Step::AvgPool(AvgPool::over(read_pool(call, count)?))
            }
            "tf.image.resize" | "tf.compat.v1.image.resize" => {
                let [_, size, method, aligns] =
                    call.bind(["images", "size", "method", "align_corners"])?;
                let mode = match method.or("bilinear", Argument::text)? {
                    "bilinear" => ResizeMode::Linear,
                    "nearest" => ResizeMode::Nearest,
                    other => refuse!("a resize here is nearest or bilinear, not {other:.40}"),
                };
                let coordinates =
                    match (name == "tf.image.resize", aligns.or(false, Argument::truth)?) {
                        (true, true) => refuse!("only tf.compat.v1.image.resize has align_corners"),
                        (true, false) => Coordinates::HalfPixel,
                        (false, true) => Coordinates::AlignCorners,
                        (false, false) => Coordinates::Asymmetric,
                    };
                Step::Resize(
                    Resize::new(size.wholes()?)
                        .axes(before_channels(2))
                        .mode(mode)
                        .coordinates(coordinates),
                )
            }
            "layers.LayerNormalization" => {
                let [_, axis, epsilon] = call.bind(["inputs", "axis", "epsilon"])?;
                let epsilon = epsilon.or(1e-3.into(), Argument::number)?.to_f64();
                Step::Normalize(
                    Normalize::new().axes(axis.or(vec![-1], Argument::wholes)?).epsilon(epsilon),
                )
            }
            _ => return Ok(None),
        };
        let axes = match (Layer::of(&step, at), &step) {
            (Ok(Some(Layer::Conv(layer))), Step::Conv(_)) if layer.pads == Pads::Same => {
                layer.axes().to_vec()
            }
            (
                Ok(Some(Layer::Pool(layer))),
                Step::MaxPool(MaxPool { pads, .. }) | Step::AvgPool(AvgPool { pads, .. }),
            ) if pads.0 == Pads::Same => layer.pooling.pooled(),
            _ => vec![],
        };
        if is_cropped_by_same(&axes) {
            Err(unmodelled(NAME, "3-D \"SAME\" with strides this long"))
        } else {
            Ok(Some(step))
        }
    }
}

fn require_channels_last(format: Argument) -> Result<()> {
    match format.or("NHWC", Argument::text)? {
        "NWC" | "NHWC" | "NDHWC" | "channels_last" => Ok(()),
        other => refuse!("on a CPU, TensorFlow wants channels last, and not {other:.40}"),
    }
}

/// Leaves out the entries for the batch and the channels, if there are any.
fn spatial<T: Copy + PartialEq>(
    argument: Argument,
    each: Vec<T>,
    count: usize,
    unit: T,
) -> Result<Vec<T>> {
    match each[..] {
        [all] => Ok(vec![all; count]),
        _ if each.len() == count => Ok(each),
        [first, ref inner @ .., last] if inner.len() == count && [first, last] == [unit; 2] => {
            Ok(inner.to_vec())
        }
        _ => refuse!(
            "{} takes an entry for each of {count} spatial axes, and leaves the batch and the channels alone",
            argument.name()
        ),
    }
}

fn read_steps(argument: Argument, count: usize, usual: Vec<i64>) -> Result<Vec<i64>> {
    argument.or(usual, |given| spatial(given, given.wholes()?, count, 1))
}

fn read_pads(padding: Argument, count: usize) -> Result<Pads> {
    match padding.or(Pads::Valid, word_or_pairs)? {
        Pads::Amounts(pairs) => spatial(padding, pairs, count, [0, 0]).map(amounts),
        Pads::SameLower => refuse!("TensorFlow's padding is \"VALID\" or \"SAME\""),
        word => Ok(word),
    }
}

fn read_conv(
    count: usize,
    [strides, padding, dilations]: [Argument; 3],
    groups: i64,
) -> Result<crate::Conv> {
    let spacing = [
        read_steps(strides, count, vec![1; count])?,
        read_steps(dilations, count, vec![1; count])?,
    ];
    Ok(reading::conv(Channels::Last, spacing, read_pads(padding, count)?, groups))
}

fn read_pool(call: &Call, count: usize) -> Result<MaxPool> {
    let size = if call.name.starts_with("layers.") { "pool_size" } else { "ksize" };
    let [_, window, strides, padding, format] =
        call.bind(["input", size, "strides", "padding", "data_format"])?;
    require_channels_last(format)?;
    let window = read_steps(window, count, vec![2; count])?;
    let pool = MaxPool::new(window.clone()).strides(read_steps(strides, count, window)?);
    Ok(pool.axes(before_channels(count)).pads(read_pads(padding, count)?))
}

/// The call gives the result's shape, from which the crops and the output padding follow.
fn read_transposed(call: &Call, count: usize, at: Setting) -> Result<Step> {
    let [_, _, shape, strides, padding, format, dilations] = call.bind([
        "input",
        "filters",
        "output_shape",
        "strides",
        "padding",
        "data_format",
        "dilations",
    ])?;
    require_channels_last(format)?;
    let (shape, taps) = (shape.wholes()?, kernel_taps(at, Channels::Last, count)?);
    if shape.len() != count + 2 || at.input.rank() != count + 2 {
        refuse!("the input and output_shape each need {} axes", count + 2);
    }
    let (conv, strides) = (
        read_conv(count, [strides, padding, dilations], 1)?,
        read_steps(strides, count, vec![1; count])?,
    );
    let (is_same, mut crops, mut extra) =
        (padding.or(Pads::Same, word_or_pairs)? == Pads::Same, vec![], vec![]);
    for i in 0..count {
        let (stops, len) = (at.input.shape[i + 1] as i64, shape[i + 1]);
        let surplus = (stops - 1)
            .saturating_mul(strides[i])
            .saturating_add(taps[i] as i64)
            .saturating_sub(len);
        let least = if is_same { taps[i] as i64 - 1 } else { 0 };
        if !(0..strides[i]).contains(&least.saturating_sub(surplus)) {
            refuse!(
                "a convolution of {len} cells with these options would not give the input's {stops}"
            );
        }
        crops.push([surplus.max(0) / 2, surplus.max(0) - surplus.max(0) / 2]);
        extra.push((-surplus).max(0));
    }
    Ok(Step::ConvTranspose(
        ConvTranspose::reversing(conv.pads(amounts(crops))).output_padding(extra),
    ))
}
