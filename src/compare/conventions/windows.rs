//! The conventions of convolutions and pools: their pads, their counting and their kernels.

use itertools::Itertools;

use super::{Change, Convention};
use crate::compare::verdicts::Trial;
use crate::error::Result;
use crate::frameworks::layers::same_pads;
use crate::kernels::{Part, WindowAxis};
use crate::ops::{Channels, ConvLayout, MaxPool, Pad, Padding, Pads, Pooling, Step};
use crate::tensor::{Tensor, Whole};

pub fn listed(pads: &[[usize; 2]]) -> String {
    match pads.iter().all_equal_value() {
        Ok([before, after]) => format!("{before} before and {after} after"),
        Err(_) => pads.iter().map(|[before, after]| format!("({before}, {after})")).join(", "),
    }
}

pub(super) fn paddings(axes: &[WindowAxis], padded: impl Fn(Padding) -> Step) -> Vec<Convention> {
    let same = axes.iter().map(same_pads).collect_vec();
    let (lower, half) = (
        same.iter().map(|&[before, after]| [after, before]).collect_vec(),
        axes.iter().map(|axis| [(axis.span() - 1) / 2; 2]).collect_vec(),
    );
    [
        (
            "TensorFlow, JAX, ONNX's SAME_UPPER",
            format!("SAME padding, {}", listed(&same)),
            Padding(Pads::Same),
        ),
        (
            "PyTorch's padding=k//2",
            format!("symmetric padding, {}", listed(&half)),
            Padding::of(half),
        ),
        (
            "ONNX's SAME_LOWER",
            format!("SAME padding with its odd cell first, {}", listed(&lower)),
            Padding(Pads::SameLower),
        ),
    ]
    .map(|(who, meaning, pads)| Convention::new(who, meaning, Change::Step(padded(pads))))
    .into()
}

/// The conventions for a pad before a strided window, which is where SAME and symmetric padding
/// differ.
pub(super) fn before_a_stride(pad: &Pad) -> Vec<Convention> {
    let changed = |change: fn([i64; 2]) -> [i64; 2]| {
        let pair = |pair: &[Whole; 2]| {
            if *pair == [Whole(0); 2] {
                *pair
            } else {
                change(pair.map(|amount| amount.0)).map(Whole)
            }
        };
        Change::Step(Step::Pad(pad.clone().with_pads(pad.pads.iter().map(pair).collect())))
    };
    let all = |is_it: fn(i64, i64) -> bool| {
        let mut padded = pad.pads.iter().filter(|pair| **pair != [Whole(0); 2]).peekable();
        padded.peek().is_some()
            && padded.all(|[before, after]| before.0 >= 0 && is_it(before.0, after.0))
    };
    if all(|before, after| before == after) {
        let meaning =
            "SAME padding for a stride of 2 on an even size, which has one cell fewer before";
        vec![Convention::new(
            "TensorFlow, JAX",
            meaning,
            changed(|[before, after]| [before - 1, after]),
        )]
    } else if all(|before, after| before == after - 1) {
        let meaning = "symmetric padding, which has one cell more before than SAME padding";
        vec![Convention::new("PyTorch's padding=k//2", meaning, changed(|[_, after]| [after; 2]))]
    } else {
        vec![]
    }
}

pub(super) fn pools(
    options: &MaxPool,
    trial: &Trial,
    step: impl Fn(MaxPool) -> Step,
) -> Result<Vec<Convention>> {
    let pooling = Pooling::new(options, &trial.input.shape)?;
    let rounded = |who, meaning, ceil| {
        Convention::new(who, meaning, Change::Step(step(options.clone().ceil(ceil))))
    };
    let mut found = vec![
        rounded("most libraries", "the number of windows rounded down", false),
        rounded("Caffe, ceil_mode=True", "ceil, which keeps a last, partial window", true),
    ];
    // Amounts are listed in the order of `axes`, which the pooling has sorted.
    let is_sorted = options
        .axes
        .iter()
        .flatten()
        .map(|axis| axis.0.rem_euclid(trial.input.rank() as i64))
        .is_sorted();
    if is_sorted {
        found.extend(paddings(&pooling.pooled(), |pads| {
            step(MaxPool { pads, ceil: false, ..options.clone() })
        }));
    }
    Ok(found)
}

/// Two ways to make each axis exactly `stride` times as long.
pub(super) fn upsamplings(options: &crate::ConvTranspose, layout: &ConvLayout) -> Vec<Convention> {
    let axes = &layout.sizes.axes;
    let cropped = |crop: fn(usize, usize) -> [usize; 2]| {
        let crops = axes.iter().map(|axis| crop(axis.span(), axis.stride)).collect_vec();
        let extra = axes
            .iter()
            .zip(&crops)
            .map(|(axis, crop)| (axis.stride + crop[0] + crop[1]) as i64 - axis.span() as i64);
        let options = crate::ConvTranspose { pads: Padding::of(crops.clone()), ..options.clone() };
        Change::Step(Step::ConvTranspose(options.output_padding(extra)))
    };
    let same = cropped(|span, stride| {
        [span.saturating_sub(stride) / 2, span.saturating_sub(stride).div_ceil(2)]
    });
    vec![
        Convention::new(
            "TensorFlow, ONNX's SAME_UPPER",
            "SAME padding, which crops its odd cell from the end",
            same,
        ),
        Convention::new(
            "PyTorch's padding=k//2",
            "symmetric padding, with output_padding to make up the length",
            cropped(|span, _| [(span - 1) / 2; 2]),
        ),
    ]
}

pub(super) fn kernels(layout: &ConvLayout, kernel: &Tensor) -> Result<Vec<Convention>> {
    let (order, count) = (layout.order(Part::Kernel), layout.sizes.axes.len());
    let spatial = (2..2 + count).filter_map(|role| Some(order.axis(role)? as i64));
    let flipped = kernel.pad(&Pad::new(vec![[0, 0]; order.roles.len()]).flips(spatial))?;
    let who = if layout.is_transposed {
        "JAX, unless transpose_kernel=True"
    } else {
        "np.convolve, SciPy, Theano"
    };
    let mut found = vec![Convention::new(
        who,
        "a flipped kernel, as in the convolution of mathematics",
        Change::Operand(1, flipped),
    )];
    if layout.channels != Channels::None {
        let other =
            if layout.channels == Channels::First { Channels::Last } else { Channels::First };
        let misread = other
            .kernel_order(count)
            .own_tensor(&order.standard_tensor(kernel)?)?
            .with_shape(kernel.shape())?;
        let meaning = "a kernel that was reshaped between channels first and channels last, and not transposed";
        found.push(Convention::new("a faulty port", meaning, Change::Operand(1, misread)));
    }
    Ok(found)
}
