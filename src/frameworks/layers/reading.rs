//! What the readers of each library's layers share.

use crate::error::{Result, refuse};
use crate::frameworks::Setting;
use crate::frameworks::python::{Argument, Call, Expr};
use crate::ops::{Channels, Conv, MaxPool, Pads, Step, Typing};
use crate::tensor::Whole;

/// A name such as `conv2d_transpose` without its count of axes, and that count.
pub fn without_rank(name: &str) -> (String, Option<usize>) {
    let without = |rank: usize| {
        let (before, after) =
            name.split_once(&format!("{rank}d")).or(name.split_once(&format!("{rank}D")))?;
        Some((format!("{before}{after}"), Some(rank)))
    };
    (1..=3).find_map(without).unwrap_or((name.into(), None))
}

/// One number for each of `count` axes, where one alone stands for all.
pub fn for_each_axis(argument: Argument, count: usize) -> Result<Vec<i64>> {
    match argument.wholes()?[..] {
        [all] => Ok(vec![all; count]),
        ref each if each.len() == count => Ok(each.to_vec()),
        ref other => refuse!("{} takes 1 number or {count}, not {}", argument.name(), other.len()),
    }
}

pub fn or_ones(argument: Argument, count: usize) -> Result<Vec<i64>> {
    argument.or(vec![1; count], |given| for_each_axis(given, count))
}

/// A word, or a pair of amounts for each axis.
pub fn word_or_pairs(argument: Argument) -> Result<Pads> {
    let pair = |item: Argument| match item.wholes()?[..] {
        [before, after] => Ok([before, after]),
        _ => refuse!("{} takes a pair of amounts for each axis", argument.name()),
    };
    match argument.given()? {
        Expr::Text(word) => match word.to_ascii_uppercase().as_str() {
            "VALID" => Ok(Pads::Valid),
            "SAME" | "SAME_UPPER" => Ok(Pads::Same),
            "SAME_LOWER" => Ok(Pads::SameLower),
            _ => refuse!("there is no padding \"{word:.40}\""),
        },
        _ => Ok(amounts(argument.items()?.into_iter().map(pair).collect::<Result<_>>()?)),
    }
}

pub fn amounts(pairs: Vec<[i64; 2]>) -> Pads {
    if pairs.iter().all(|&pair| pair == [0, 0]) { Pads::Valid } else { Pads::Amounts(pairs) }
}

/// Options that have their usual values are left out, as a form would leave them.
pub fn conv(
    channels: Channels,
    [strides, dilations]: [Vec<i64>; 2],
    pads: Pads,
    groups: i64,
) -> Conv {
    let unless_ones = |each: Vec<i64>| each.iter().any(|&one| one != 1).then(|| Whole::list(each));
    let conv = Conv::new().channels(channels).pads(pads).groups(groups);
    Conv { strides: unless_ones(strides), dilations: unless_ones(dilations), ..conv }
}

/// The axes just before the channels, which are last.
pub fn before_channels(count: usize) -> impl Iterator<Item = i64> {
    -(count as i64) - 1..-1
}

/// Refuses options that are given and change the result in ways that no step does.
pub fn require_unset(call: &Call, arguments: &[Argument]) -> Result<()> {
    let is_set = |argument: &&Argument| argument.or(false, Argument::truth) != Ok(false);
    match arguments.iter().find(is_set) {
        Some(argument) => refuse!("no step here has the {} of {}", argument.name(), call.name),
        None => Ok(()),
    }
}

/// The sizes of the kernel's spatial axes, where the step has a kernel.
pub fn kernel_taps(at: Setting, channels: Channels, count: usize) -> Result<Vec<usize>> {
    match at.operands.get(1).map(|kernel| kernel.shape()) {
        Some(shape) if shape.len() == count => Ok(shape.to_vec()),
        Some(shape) if shape.len() == count + 2 => {
            Ok(channels.kernel_order(count).standard(shape, 1).split_off(2))
        }
        _ => refuse!("this call needs a kernel with {} axes", count + 2),
    }
}

/// A pasted layer is in its library's layout. Where the scene's tensors are in another, this gives
/// the same layer for them, and says so.
pub fn in_the_scenes_layout(
    step: &Step,
    current: Option<&Step>,
    at: Setting,
) -> Option<(Step, String)> {
    let fits = |step: &Step| step.resolve(at.operands, &Typing::DEFAULT).is_ok();
    let with_channels = |channels| {
        let mut step = step.clone();
        match &mut step {
            Step::Conv(options) => options.channels = Some(channels),
            Step::ConvTranspose(options) => options.channels = Some(channels),
            _ => {}
        }
        step
    };
    let like_current = |window: &[Whole]| match current? {
        Step::MaxPool(MaxPool { window: own, axes, .. })
        | Step::AvgPool(crate::AvgPool { window: own, axes, .. }) => {
            (own.len() == window.len()).then(|| axes.clone())
        }
        _ => None,
    };
    let last_ones = |window: &[Whole]| (at.input.rank() == window.len()).then_some(None);
    let mut moved = step.clone();
    match &mut moved {
        Step::Conv(_) | Step::ConvTranspose(_) if !fits(step) => {
            moved = [Channels::None, Channels::First, Channels::Last]
                .map(with_channels)
                .into_iter()
                .find(fits)?;
        }
        Step::MaxPool(MaxPool { window, axes, .. })
        | Step::AvgPool(crate::AvgPool { window, axes, .. }) => {
            *axes = like_current(window).or(last_ones(window))?;
        }
        Step::Resize(options) if !fits(step) => options.axes = None,
        _ => return None,
    }
    let shape = |step: &Step| {
        step.resolve(at.operands, &Typing::DEFAULT).ok().map(|op| op.output().clone())
    };
    let note = "this call is for a layout with its batch and channels elsewhere than this scene has them. The call below moves them";
    (shape(&moved) != shape(step)).then(|| (moved, note.into()))
}
