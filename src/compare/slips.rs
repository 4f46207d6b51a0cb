//! Mistakes that no library makes, but that people do when they port a step.

use itertools::Itertools;

use super::conventions::{Change, Convention, listed};
use super::verdicts::Trial;
use crate::error::Result;
use crate::kernels::{Part, WindowAxis};
use crate::ops::{AvgPool, Conv, ConvTranspose, MaxPool, Pad, PadMode, Padding, Pooling, Step};
use crate::tensor::{Scalar, Tensor, shape};

/// No wider pad is tried, unless the step's own is nearly as wide.
const WIDEST_PAD: usize = 4;

/// The slips that could be made with this step, the likeliest first.
pub fn of(trial: &Trial, step: &Step, inputs: &[Tensor]) -> Result<Vec<Convention>> {
    let rank = trial.input.rank();
    Ok(match step {
        Step::OneHot(_) => off_by_one("ids", 0, inputs),
        Step::Gather(_) => off_by_one("ids", 1, inputs),
        Step::CrossEntropy => off_by_one("labels", 1, inputs),
        Step::Conv(options) => {
            let layout = options.layout(&trial.operands)?;
            let (order, windows) = (layout.order(Part::Image), &layout.sizes.axes);
            let axes = (2..2 + windows.len()).filter_map(|role| order.axis(role)).collect_vec();
            let padded = |pads| Step::Conv(Conv { pads, ..options.clone() });
            let modes = [PadMode::Reflect, PadMode::Edge, PadMode::Wrap, PadMode::Symmetric];
            let borders = modes.into_iter().filter_map(|mode| {
                let pad = border(rank, &axes, windows)?.mode(mode);
                let change = Change::Bordered(pad, padded(Padding::default()));
                Some(Convention::new("", format!("pads in {mode} mode, and not zeros"), change))
            });
            other_pads(windows, &padded).into_iter().chain(borders).collect()
        }
        Step::ConvTranspose(options) => {
            let padded = |pads| Step::ConvTranspose(ConvTranspose { pads, ..options.clone() });
            other_pads(&options.layout(&trial.operands)?.sizes.axes, &padded)
        }
        Step::MaxPool(options) => {
            let (axes, windows) = pooled(options, &trial.input.shape)?;
            let padded = |pads| Step::MaxPool(MaxPool { pads, ..options.clone() });
            let zeros = border(rank, &axes, &windows).map(|pad| {
                let meaning = "pads of 0, which win over negative cells";
                let change = Change::Bordered(pad, padded(Padding::default()));
                Convention::new("a pad before the pool, as Keras's ZeroPadding2D", meaning, change)
            });
            zeros.into_iter().chain(other_pads(&windows, &padded)).collect()
        }
        Step::AvgPool(options) => {
            let (_, windows) = pooled(&options.windows(), &trial.input.shape)?;
            other_pads(&windows, &|pads| Step::AvgPool(AvgPool { pads, ..options.clone() }))
        }
        _ => vec![],
    })
}

/// The indices plus one and minus one, where their type can hold them.
fn off_by_one(noun: &str, slot: usize, inputs: &[Tensor]) -> Vec<Convention> {
    let shifted = |(by, way, who): (i8, &str, &'static str)| {
        let cells = inputs[slot].cells().ok()?;
        let moved =
            Tensor::from_fn(&inputs[slot].signature(), &mut |offset| match cells.get(offset) {
                Scalar::Int(index) => Scalar::Int(index + i128::from(by)),
                other => Scalar::Float(other.to_f64() + f64::from(by)),
            });
        let meaning = format!("{noun} that are off by one, each 1 {way}");
        Some(Convention::new(who, meaning, Change::Operand(slot, moved.ok()?)))
    };
    [(1, "higher", "as when they count from 1"), (-1, "lower", "as when 1 is taken off twice")]
        .into_iter()
        .filter_map(shifted)
        .collect()
}

/// A pool's axes and their windows, in the order in which its pads are listed.
fn pooled(options: &MaxPool, input: &[usize]) -> Result<(Vec<usize>, Vec<WindowAxis>)> {
    let pooling = Pooling::new(options, input)?;
    let axes = match &options.axes {
        Some(axes) => shape::distinct_axes(axes, input.len())?,
        None => pooling.axes,
    };
    let windows = axes.iter().map(|&axis| pooling.windows[axis]).collect();
    Ok((axes, windows))
}

/// The windows' pads as a step of their own, if there are any.
fn border(rank: usize, axes: &[usize], windows: &[WindowAxis]) -> Option<Pad> {
    let mut pads = vec![[0; 2]; rank];
    for (&axis, window) in axes.iter().zip(windows) {
        pads[axis] = window.pads.map(|amount| amount as i64);
    }
    pads.iter().any(|&pair| pair != [0; 2]).then(|| Pad::new(pads))
}

/// Other amounts: the step's own in another order, one pair on every axis, or another on one axis.
fn other_pads(windows: &[WindowAxis], padded: &dyn Fn(Padding) -> Step) -> Vec<Convention> {
    let own = windows.iter().map(|window| window.pads).collect_vec();
    let flat = own.as_flattened();
    let widest =
        windows.iter().map(|window| (window.span() - 1).min(WIDEST_PAD)).max().unwrap_or(0);
    let amounts =
        (0..=widest.max(1)).chain(flat.iter().flat_map(|&own| [own.max(1) - 1, own, own + 1]));
    let amounts = amounts.sorted().dedup().collect_vec();
    let pairs = amounts.iter().cartesian_product(&amounts).map(|(&before, &after)| [before, after]);
    let pairs = pairs.sorted_by_key(|[before, after]| before.abs_diff(*after)).collect_vec();

    let mut tried = vec![
        own.iter().rev().copied().collect_vec(),
        own.iter().map(|&[before, after]| [after, before]).collect(),
        // ONNX lists every before and then every after, where others list pairs.
        (0..own.len()).map(|axis| [flat[axis], flat[own.len() + axis]]).collect(),
    ];
    tried.extend(pairs.iter().map(|&pair| vec![pair; own.len()]));
    for (axis, &pair) in (0..own.len()).cartesian_product(&pairs) {
        tried.push(
            own.iter().enumerate().map(|(i, &own)| if i == axis { pair } else { own }).collect(),
        );
    }
    let slip = |pads: Vec<[usize; 2]>| {
        let meaning = format!("pads of {}, where this step has {}", listed(&pads), listed(&own));
        Convention::new("", meaning, Change::Step(padded(Padding::of(pads))))
    };
    tried.into_iter().unique().filter(|pads| *pads != own).map(slip).collect()
}
