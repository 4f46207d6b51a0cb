//! TensorFlow on a CPU keeps channels last, and pads by a word: "VALID" or "SAME".

use itertools::Itertools;

use super::Tensorflow;
use crate::error::Result;
use crate::error::refuse;
use crate::frameworks::Setting;
use crate::frameworks::layers::frame::{AxisFrame, subscripted};
use crate::frameworks::layers::{
    ConvLayer, LayerCall, Layers, NormLayer, PoolKind, PoolLayer, ResizeLayer, as_image,
    check_types, each, output_padding, pairs, reached_pads, same_pads, unless_usual, unmodelled,
};
use crate::frameworks::python::list;
use crate::kernels::{Part, WindowAxis};
use crate::ops::{AxisOrder, Channels, Coordinates, ResizeMode};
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

/// TensorFlow's 3-D calls need an entry for the batch and one for the channels too.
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
            (AxisFrame::of_conv(layer, Channels::Last, permute), layer.axes());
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
            (AxisFrame::of_conv(layer, Channels::Last, permute), layer.axes());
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
        let frame = AxisFrame::of_image(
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
        let frame = AxisFrame::of_image(&own, Channels::Last, permute);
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

    fn check(&self, layer: &LayerCall, at: Setting) -> Result<()> {
        let has_one_type = matches!(layer, LayerCall::Resize(_) | LayerCall::Pool(_));
        check_types(NAME, layer, at, if has_one_type { &[Float32] } else { &[Float32, Float64] })?;
        let LayerCall::Conv(layer) = layer else { return Ok(()) };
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
}
