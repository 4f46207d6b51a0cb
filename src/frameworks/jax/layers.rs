//! JAX takes any layout and any pads, but has only a general window for its pools.

use itertools::Itertools;

use super::Jax;
use crate::error::Result;
use crate::error::refuse;
use crate::frameworks::Setting;
use crate::frameworks::layers::frame::AxisFrame;
use crate::frameworks::layers::{
    ConvLayer, LayerCall, Layers, NormLayer, PoolKind, PoolLayer, ResizeLayer, check_types, pairs,
    reached_pads, unless_usual,
};
use crate::frameworks::python::{list, tuple};
use crate::kernels::WindowAxis;
use crate::ops::{Channels, Coordinates, Pads, ResizeMode};
use crate::tensor::DType::{Bfloat16, Float16, Float32, Float64};

const NAME: &str = "JAX";

fn permute(x: &str, order: &[usize]) -> String {
    format!("{x}.transpose{}", tuple(order))
}

/// JAX's layout strings for the input, the kernel and the result.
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
    let [image, kernel] = AxisFrame::of_conv(layer, channels, permute);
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

    fn check(&self, layer: &LayerCall, at: Setting) -> Result<()> {
        check_types(NAME, layer, at, &[Float16, Bfloat16, Float32, Float64])
    }
}
