//! Convolutions and pools, whose channels come first.

use super::writing::{over, signed};
use super::{NodeReader, OperatorRow, Under, Wire, no_such, row};
use crate::error::{Result, refuse};
use crate::frameworks::PadOrder;
use crate::ops::{AvgPool, Channels, Conv, ConvTranspose, MaxPool, Pads, Step};
use crate::tensor::Whole;

const CONVOLVED: [&str; 2] = ["X W B", ""];
const POOLED: [&str; 2] = ["X", ""];

pub const TABLE: &[OperatorRow] = &[
    row("Conv", CONVOLVED, |s| convolved(s, Step::Conv(conv(s)?.pads(pads(s)?)))),
    row("ConvTranspose", CONVOLVED, |s| convolved(s, Step::ConvTranspose(transposed(s)?))),
    row("MaxPool", POOLED, |s| {
        // This option affects only the second output.
        s.pass_over(&["storage_order"]);
        s.only(Step::MaxPool(pool(s)?))
    }),
    row("AveragePool", POOLED, |s| {
        let counts_pads = s.flag("count_include_pad", false)?;
        s.only(Step::AvgPool(AvgPool::over(pool(s)?).count_pads(counts_pads)))
    }),
    row("GlobalMaxPool", POOLED, |s| s.only(Step::Max(over(2..s.first.rank())))),
    row("GlobalAveragePool", POOLED, |s| {
        Ok(s.step(Step::Mean(over(2..s.first.rank())), &[s.floats()?]))
    }),
];

/// An attribute with an entry for each spatial axis. A pasted call may be for another layout than
/// its operands have, so only its step can judge that.
fn per_axis(s: &NodeReader, name: &str) -> Result<Option<Vec<i64>>> {
    let count = s.first.rank().saturating_sub(2);
    match s.wholes(name)? {
        Some(given) if given.len() != count && s.under == Under::DefaultRules => {
            refuse!("{name} has {} numbers, for {count} spatial axes", given.len())
        }
        given => Ok(given),
    }
}

fn unless_all(usual: i64, given: Option<Vec<i64>>) -> Option<Vec<Whole>> {
    given.filter(|given| given.iter().any(|&one| one != usual)).map(Whole::list)
}

fn pads(s: &NodeReader) -> Result<Pads> {
    let amounts = s.wholes("pads")?.filter(|amounts| amounts.iter().any(|&amount| amount != 0));
    Ok(match (s.text("auto_pad", "NOTSET")?, amounts) {
        ("NOTSET" | "" | "VALID", None) => Pads::Valid,
        ("SAME_UPPER", None) => Pads::Same,
        ("SAME_LOWER", None) => Pads::SameLower,
        ("NOTSET" | "", Some(amounts)) if amounts.len() % 2 == 0 => {
            Pads::Amounts(PadOrder::LowersThenUppers.read(&amounts))
        }
        ("NOTSET" | "", Some(_)) => refuse!("pads takes two amounts for each spatial axis"),
        ("VALID" | "SAME_UPPER" | "SAME_LOWER", Some(_)) => {
            refuse!("a node takes pads or auto_pad, not both")
        }
        (other, _) => return no_such("auto_pad", other),
    })
}

fn conv(s: &NodeReader) -> Result<Conv> {
    let kernel = s.of(s.input(1)?)?.shape;
    let is_kernel = |taps: &[i64]| signed(kernel.clone()).collect::<Vec<_>>().ends_with(taps);
    if per_axis(s, "kernel_shape")?.is_some_and(|taps| !is_kernel(&taps)) {
        refuse!("kernel_shape is not the shape of the kernel's spatial axes");
    }
    Ok(Conv {
        strides: unless_all(1, per_axis(s, "strides")?),
        dilations: unless_all(1, per_axis(s, "dilations")?),
        ..Conv::new().channels(Channels::First).groups(s.whole("group")?.unwrap_or(1))
    })
}

fn convolved(s: &NodeReader, step: Step) -> Result<Wire> {
    let inputs = [&[s.input(0)?, s.input(1)?], s.optional(2).as_slice()].concat();
    s.check_one_type(&inputs)?;
    Ok(s.step(step, &inputs))
}

/// Reads a transposed convolution. It may give the size of its result, from which its pads follow.
fn transposed(s: &NodeReader) -> Result<ConvTranspose> {
    let (conv, pads, wanted) = (conv(s)?, pads(s)?, s.wholes("output_shape")?);
    let extra = per_axis(s, "output_padding")?;
    if wanted.is_none() && !matches!(pads, Pads::Same | Pads::SameLower) {
        let output_padding = unless_all(0, extra);
        return Ok(ConvTranspose { output_padding, ..ConvTranspose::reversing(conv.pads(pads)) });
    }
    let (input, kernel) = (&s.first.shape, s.of(s.input(1)?)?.shape);
    let count = input.len().saturating_sub(2);
    if kernel.len() != input.len() || wanted.as_ref().is_some_and(|sizes| sizes.len() < count) {
        refuse!("the kernel or output_shape does not have the input's spatial axes");
    }
    let lists = [(per_axis(s, "strides")?, 1), (per_axis(s, "dilations")?, 1), (extra, 0)];
    let along = |i: usize| {
        let [stride, dilation, extra] = lists.each_ref().map(|(given, usual)| {
            i128::from(*given.as_ref().and_then(|given| given.get(i)).unwrap_or(usual))
        });
        let [len, taps] = [input[2 + i], kernel[2 + i]].map(|size| size as i128);
        let size = wanted.as_ref().map_or(len * stride, |all| all[all.len() - count + i].into());
        let excess = (len - 1) * stride + (taps - 1) * dilation + 1 + extra - size;
        if excess < 0 && wanted.is_none() {
            refuse!(as Unmodelled, "runtimes differ on auto_pad where a ConvTranspose's stride is longer than its kernel");
        }
        let (cropped, added) = (excess.max(0), extra - excess.min(0));
        let before = if pads == Pads::Same { cropped / 2 } else { cropped - cropped / 2 };
        let whole = |amount: i128| i64::try_from(amount).unwrap_or(i64::MAX);
        Ok(([whole(before), whole(cropped - before)], whole(added)))
    };
    let (amounts, extra): (Vec<_>, Vec<_>) = (0..count).map(along).collect::<Result<_>>()?;
    Ok(ConvTranspose::reversing(conv.pads(Pads::Amounts(amounts))).output_padding(extra))
}

fn pool(s: &NodeReader) -> Result<MaxPool> {
    if unless_all(1, per_axis(s, "dilations")?).is_some() {
        refuse!(as Unmodelled, "Tilescope's pools have no dilation");
    }
    let window = s.required("kernel_shape", per_axis)?;
    let strides = per_axis(s, "strides")?.unwrap_or(vec![1; window.len()]);
    Ok(MaxPool::new(window).strides(strides).pads(pads(s)?).ceil(s.flag("ceil_mode", false)?))
}
