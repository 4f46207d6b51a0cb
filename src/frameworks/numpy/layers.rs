//! NumPy has no layers, so these are the usual idioms over `sliding_window_view`.

use itertools::Itertools;

use super::Numpy;
use crate::error::Result;
use crate::frameworks::Setting;
use crate::frameworks::layers::frame::{atom, subscripted};
use crate::frameworks::layers::{
    ConvLayer, LayerCall, Layers, NormLayer, PoolKind, PoolLayer, ResizeLayer, check_types,
    output_padding, pairs, reached_pads,
};
use crate::frameworks::python::tuple;
use crate::kernels::Part;
use crate::kernels::WindowAxis;
use crate::ops::{AxisOrder, Channels, Coordinates, ResizeMode};
use crate::tensor::DType::{Float32, Float64};

/// A view of `x` with an axis for each of `axes`' taps after its own. `x` is already padded.
fn windows(x: &str, rank: usize, axes: &[(usize, WindowAxis)]) -> String {
    let (spans, places) = (
        tuple(axes.iter().map(|(_, axis)| axis.span())),
        tuple(axes.iter().map(|(place, _)| place)),
    );
    let every = |step: usize| if step == 1 { ":".into() } else { format!("::{step}") };
    let stride =
        |i: usize| axes.iter().find(|(place, _)| *place == i).map_or(1, |(_, axis)| axis.stride);
    let steps = (0..rank).map(stride).chain(axes.iter().map(|(_, axis)| axis.dilation));
    subscripted(&format!("sliding_window_view({x}, {spans}, {places})"), steps.map(every))
}

fn padded(x: &str, pads: &[[usize; 2]], mode: &str) -> String {
    match pads.iter().all(|&pair| pair == [0, 0]) {
        true => x.into(),
        false => format!("np.pad({x}, {}{mode})", pairs(pads.iter().copied())),
    }
}

/// An einsum of the windows of `x` and the kernel. `leading` names the kernel's axes of channels.
fn contracted(
    layer: &ConvLayer,
    [x, w]: [&str; 2],
    axes: &[WindowAxis],
    leading: [&str; 2],
) -> String {
    let (image, kernel) = (layer.layout.order(Part::Image), layer.layout.order(Part::Kernel));
    let (sizes, count) = (&layer.layout.sizes, axes.len());
    let letters = |order: &AxisOrder, leading: [&str; 2], spatial: &str| {
        order
            .roles
            .iter()
            .map(|&role| if role < 2 { leading[role] } else { &spatial[role - 2..role - 1] })
            .join("")
    };
    let (stops, taps, group) =
        (&"dhw"[3 - count..], &"ijk"[..count], if sizes.groups > 1 { "g" } else { "" });
    let [channels, features] = ["c", "o"].map(|letter| format!("{group}{letter}"));
    let x_letters = letters(&image, ["n", &channels], stops);
    let w_letters = letters(&kernel, [&format!("{group}{}", leading[0]), leading[1]], taps);
    let pads =
        image.own(&[[0, 0]; 2].into_iter().chain(axes.iter().map(|axis| axis.pads)).collect_vec());
    let padded_shape = layer
        .layout
        .shape(Part::Image)
        .iter()
        .zip(&pads)
        .map(|(len, pads)| len + pads[0] + pads[1])
        .collect_vec();
    let in_groups = |x: &str, shape: Vec<usize>, axis: Option<usize>| match axis
        .filter(|_| sizes.groups > 1)
    {
        Some(axis) => {
            let split =
                [&shape[..axis], &[sizes.groups, shape[axis] / sizes.groups], &shape[axis + 1..]]
                    .concat();
            format!("{x}.reshape{}", tuple(split))
        }
        None => x.into(),
    };
    let x = in_groups(&padded(x, &pads, ""), padded_shape, image.axis(1));
    let w = in_groups(w, layer.layout.shape(Part::Kernel), kernel.axis(0));
    let places = stops
        .chars()
        .filter_map(|letter| x_letters.find(letter))
        .zip(axes.iter().copied())
        .collect_vec();
    let (view, result) =
        (windows(&x, x_letters.len(), &places), letters(&image, ["n", &features], stops));
    let y = format!("np.einsum(\"{x_letters}{taps},{w_letters}->{result}\", {view}, {w})");
    if sizes.groups > 1 {
        format!("{y}.reshape{}", tuple(layer.layout.shape(Part::Features)))
    } else {
        y
    }
}

fn biased(layer: &ConvLayer, y: String, operands: &[String]) -> String {
    layer.biased(
        y,
        operands,
        if layer.layout.channels == Channels::First { layer.axes().len() } else { 0 },
    )
}

impl Layers for Numpy {
    fn conv(&self, layer: &ConvLayer, operands: &[String]) -> Result<String> {
        Ok(biased(
            layer,
            contracted(layer, [&operands[0], &operands[1]], layer.axes(), ["o", "c"]),
            operands,
        ))
    }

    /// Zeros go between the cells and around them, and the flipped kernel slides over that.
    fn conv_transpose(&self, layer: &ConvLayer, operands: &[String]) -> Result<String> {
        layer.require_one_group("NumPy")?;
        let (layout, image) = (&layer.layout, layer.layout.order(Part::Image));
        let (mut x, mut crops) = (operands[0].clone(), vec![":".to_string(); image.roles.len()]);
        let (mut axes, mut flips) = (vec![], vec![]);
        for (axis, role) in layer.axes().iter().zip(2..) {
            let (place, reach) = (image.axis(role).expect("it is spatial"), axis.span() - 1);
            if axis.stride > 1 {
                let between = format!("np.arange(1, {}).repeat({})", axis.stops, axis.stride - 1);
                x = format!("np.insert({x}, {between}, 0, {place})");
            }
            if axis.pads != [0, 0] {
                crops[place] = format!("{}:{}", axis.pads[0], axis.pads[0] + axis.len);
            }
            axes.push(WindowAxis {
                stride: 1,
                pads: [reach, reach + output_padding(axis)],
                ..*axis
            });
            flips.extend(layout.order(Part::Kernel).axis(role));
        }
        let w = format!("np.flip({}, {})", operands[1], tuple(flips));
        Ok(biased(
            layer,
            subscripted(&contracted(layer, [&x, &w], &axes, ["c", "o"]), crops),
            operands,
        ))
    }

    fn pool(&self, layer: &PoolLayer, x: &str) -> Result<String> {
        let (pooling, rank) = (&layer.pooling, layer.pooling.windows.len());
        let places = pooling.axes.iter().copied().zip(pooling.pooled()).collect_vec();
        let reduced = |x: String, by: &str| {
            format!("{}.{by}({})", windows(&x, rank, &places), tuple(rank..rank + places.len()))
        };
        Ok(match layer.kind {
            // Every window already holds the cell that an edge pad copies, so the copies change no
            // maximum.
            PoolKind::Max => reduced(
                padded(x, &pooling.windows.iter().map(reached_pads).collect_vec(), ", \"edge\""),
                "max",
            ),
            PoolKind::Average { .. } => layer.averaged(
                x,
                |shape| format!("np.ones({shape}, {x}.dtype)"),
                |x, pads| reduced(padded(x, pads, ""), "mean"),
            ),
        })
    }

    fn resize(&self, layer: &ResizeLayer, x: &str) -> Result<String> {
        let along = |so_far: String, &axis: &usize| {
            let (n, m) = (layer.input[axis], layer.result[axis]);
            let position = match layer.coordinates {
                Coordinates::HalfPixel => format!("(np.arange({m}) + 0.5) * {n} / {m} - 0.5"),
                Coordinates::AlignCorners => {
                    format!("np.arange({m}) * {} / {}", n - 1, (m - 1).max(1))
                }
                Coordinates::Asymmetric => format!("np.arange({m}) * {n} / {m}"),
            };
            if layer.mode == ResizeMode::Nearest {
                let half = if layer.coordinates == Coordinates::Asymmetric { "" } else { " + 0.5" };
                return format!("np.take({so_far}, ({position}{half}).astype(int), {axis})");
            }
            let weights = format!(
                "np.maximum(0, 1 - abs(np.clip({position}, 0, {})[:, None] - np.arange({n})))",
                n - 1
            );
            format!(
                "np.moveaxis(np.tensordot({weights}.astype({x}.dtype), {so_far}, (1, {axis})), 0, {axis})"
            )
        };
        Ok(layer.axes.iter().fold(atom(x), along))
    }

    fn normalize(&self, layer: &NormLayer, x: &str) -> Result<String> {
        let over = format!("({}, keepdims=True)", tuple(&layer.axes));
        Ok(format!("({x} - {x}.mean{over}) / np.sqrt({x}.var{over} + {:e})", layer.epsilon))
    }

    fn cross_entropy(&self, _: usize, logits: &str, labels: &str) -> String {
        let shifted = format!("(e := {logits} - {logits}.max(-1, keepdims=True))");
        format!(
            "-np.take_along_axis({shifted} - np.log(np.exp(e).sum(-1, keepdims=True)), {labels}[..., None], -1).mean()"
        )
    }

    fn check(&self, layer: &LayerCall, at: Setting) -> Result<()> {
        check_types("NumPy", layer, at, &[Float32, Float64])
    }
}
