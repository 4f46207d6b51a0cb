//! Channels first against channels last, in a result and in a pasted call.

use itertools::Itertools;

use crate::error::Result;
use crate::ops::{AvgPool, Channels, MaxPool, Operand, Step, Transpose};
use crate::rounding::{self, Bounded};
use crate::scene::Run;
use crate::tensor::{Tensor, Whole, shape};

/// A transpose that takes a result's channels to its other end.
pub struct ChannelMove {
    pub who: &'static str,
    /// A description that can follow "It is what you get with".
    pub meaning: &'static str,
    pub shape: Vec<usize>,
    axes: Vec<usize>,
}

impl ChannelMove {
    pub fn applied(&self, result: &Bounded) -> Result<Bounded> {
        let order = Transpose::new().axes(self.axes.iter().map(|&axis| axis as i64));
        let moved = |tensor: &Tensor| tensor.transpose(&order);
        Ok(Bounded {
            cells: moved(&result.cells)?,
            bounds: result.bounds.as_ref().map(moved).transpose()?,
        })
    }
}

pub fn moves(shape: &[usize]) -> Vec<ChannelMove> {
    let Some(last @ 2..) = shape.len().checked_sub(1) else { return vec![] };
    let to = |who, meaning, axes: Vec<usize>| ChannelMove {
        who,
        meaning,
        shape: axes.iter().map(|&axis| shape[axis]).collect(),
        axes,
    };
    vec![
        to(
            "TensorFlow",
            "channels last, where this result has them first",
            [0].into_iter().chain(2..=last).chain([1]).collect(),
        ),
        to(
            "PyTorch, ONNX",
            "channels first, where this result has them last",
            [0, last].into_iter().chain(1..last).collect(),
        ),
    ]
}

/// The axes that a layer slides along or resizes, or that a pad widens, in rising order.
pub fn spatial_axes(step: &Step, operands: &[Operand]) -> Option<Vec<usize>> {
    let input = operands[0].shape();
    let listed = |axes: &Option<Vec<Whole>>, count: usize| match axes {
        Some(axes) => shape::distinct_axes(axes, input.len()).ok(),
        None => Some((input.len().checked_sub(count)?..input.len()).collect()),
    };
    let axes = match step {
        Step::MaxPool(MaxPool { window, axes, .. })
        | Step::AvgPool(AvgPool { window, axes, .. }) => listed(axes, window.len())?,
        Step::Resize(options) => listed(&options.axes, options.shape.len())?,
        Step::Pad(pad) => pad.pads.iter().positions(|pair| *pair != [Whole(0); 2]).collect(),
        _ => return None,
    };
    Some(axes.into_iter().sorted().collect())
}

/// Where a step takes its input's channels to be, if it shows that.
pub fn channels_of(step: &Step, operands: &[Operand]) -> Option<Channels> {
    let rank = operands[0].shape().len();
    let channels = match step {
        _ if rank < 3 => return None,
        Step::Pad(_) if rank < 4 => return None,
        Step::Conv(options) => options.channels.unwrap_or(Channels::First),
        Step::ConvTranspose(options) => options.channels.unwrap_or(Channels::First),
        _ => match spatial_axes(step, operands)? {
            axes if axes.iter().copied().eq(2..rank) => Channels::First,
            axes if axes.iter().copied().eq(1..rank - 1) => Channels::Last,
            _ => return None,
        },
    };
    (channels != Channels::None).then_some(channels)
}

/// Where the channels of step `k`'s input are: as that step says, or else the nearest earlier step
/// that says, or else as the shape suggests.
pub fn channels_in_scene(run: &Run, k: usize, input: &[usize]) -> Option<Channels> {
    let steps = &run.scene().steps;
    let leading =
        steps.len().checked_sub(1).map(|last| rounding::steps_leading_to(run, k.min(last)));
    for j in leading.into_iter().flatten().rev() {
        let operands = run.operands(j);
        if j < k
            && (matches!(steps[j], Step::Transpose(_)) || operands[0].shape().len() != input.len())
        {
            break;
        }
        if let found @ Some(_) = channels_of(&steps[j], &operands) {
            return found;
        }
    }
    match *input {
        [_, channels, height, width] if height == width && channels != width => {
            Some(Channels::First)
        }
        [_, height, width, channels] if height == width && channels != width => {
            Some(Channels::Last)
        }
        _ => None,
    }
}
