//! PyTorch on a CPU. A pad that is not constant is judged with the leading unit axis that it needs.

pub(super) mod arrays;
mod idioms;
mod layers;
pub(super) mod random;

use super::default::Tilescope;
use super::python::{self, number, truth, tuple};
use super::{Behaviour, PadOrder, Setting, Spelling};
use crate::error::{At, Result, refuse};
use crate::kernels::softmax::Rounding;
use crate::ops::{
    Crop, Dropout, EarlyStart, OneHot, Op, Pad, PadMode, PadOp, Slice, SliceOp, Softmax, SoftmaxOp,
    Span, Step,
};
use crate::tensor::DType::{self, Bool, Uint16, Uint32, Uint64};
use crate::tensor::{Scalar, Signature, Tensor, shape};

pub struct Pytorch;

const MODES: [&str; 5] = ["constant", "replicate", "reflect", "", "circular"];

impl Behaviour for Pytorch {
    fn resolve(&self, step: &Step, at: Setting) -> Result<Op> {
        let input = at.input;
        match step {
            Step::Pad(options) => return pad(options, input).map(Op::Pad),
            Step::Slice(slice) => {
                if let Some(i) = slice.steps.iter().flatten().position(|step| step.0 < 0) {
                    refuse!(about "to slice backwards", at "steps[{i}]", "PyTorch slices only forwards; torch.flip reverses an axis");
                }
                return Tilescope.resolve(&Step::Slice(with_overflow(slice, input)?), at);
            }
            Step::OneHot(_) if input.dtype != DType::Int64 => {
                refuse!(about "this type", "F.one_hot takes int64 indices only, not {}", input.dtype)
            }
            Step::OneHot(options) if options.depth.0 == 0 => {
                refuse!(about "this depth", at "depth", "F.one_hot needs at least one class")
            }
            Step::Softmax(options) => {
                let rounding =
                    if options.stable { Rounding::Once } else { Rounding::SumThenDivide };
                return SoftmaxOp::new(options, input, Span::OneAxis, rounding).map(Op::Softmax);
            }
            Step::OneHot(_) | Step::Subsample(_) | Step::Dropout(_) => {}
            _ => return arrays::PYTORCH.resolve(step, at),
        }
        Tilescope.resolve(step, at)
    }

    fn check_cells(&self, _: &Step, op: &Op, inputs: &[Tensor]) -> Result<()> {
        if let Op::OneHot(op) = op
            && let Some(index) = op.first_outside(&inputs[0])?
        {
            refuse!(about "an index outside the depth", at "depth", "F.one_hot takes indices from 0 to {}, not {index}", op.lanes.len - 1);
        }
        Ok(())
    }
}

/// A step so large that the count of cells overflows 64 bits selects nothing.
pub fn with_overflow(options: &Slice, input: &Signature) -> Result<Slice> {
    let (mut slice, mut unit) = (options.clone(), options.clone());
    unit.steps.iter_mut().flatten().for_each(|step| step.0 = step.0.signum());
    let spans = SliceOp::new(&unit, input, EarlyStart::TakesNothing)?.indexed.rules;
    for (i, step) in options.steps.iter().flatten().enumerate() {
        let axis =
            options.axes.as_ref().map_or(Ok(i), |axes| shape::axis(axes[i], input.rank()))?;
        if step.0.checked_add(spans[axis].len as i64 - 1).is_none() && step.0 > 0 {
            slice.ends[i] = slice.starts[i];
        }
    }
    Ok(slice)
}

/// How many of the last axes the call lists.
pub fn listed_axes(pad: &Pad) -> usize {
    let rank = pad.pads.len();
    let untouched = pad.pads.iter().take_while(|pair| pair.iter().all(|amount| amount.0 == 0));
    let least = if pad.mode == PadMode::Constant { 1 } else { rank.saturating_sub(2).max(1) };
    (rank - untouched.count()).max(least).min(rank)
}

fn mode_name(mode: PadMode) -> &'static str {
    if mode == PadMode::Symmetric { "symmetric" } else { MODES[mode as usize] }
}

fn pad(options: &Pad, input: &Signature) -> Result<PadOp> {
    let (mode, name, dtype) = (options.mode, mode_name(options.mode), input.dtype);
    let (listed, value) = (listed_axes(options), options.value.to_f64());
    let mirrors = matches!(mode, PadMode::Edge | PadMode::Reflect);
    match mode {
        PadMode::Symmetric => {
            refuse!(about "this mode", at "mode", "F.pad has constant, replicate, reflect and circular modes, but no symmetric")
        }
        PadMode::Constant
            if dtype.is_float() && value.is_finite() && dtype.round(value).is_infinite() =>
        {
            refuse!(about "this value", at "value", "F.pad takes no value that overflows {dtype}, as {} does", options.value)
        }
        PadMode::Constant => {}
        _ if !(1..=3).contains(&listed) => {
            refuse!(about "this rank", "F.pad's {name} mode pads the last 1 to 3 axes, after at most 2 others")
        }
        _ if mirrors && matches!(dtype, Bool | Uint16 | Uint32 | Uint64) => {
            refuse!(about "this type", "F.pad has no {name} mode for {dtype}")
        }
        _ => {}
    }
    let held = options.clone().value(Scalar::Float(value)).truncated_for(dtype);
    let crop = if mirrors { Crop::AfterPadding } else { Crop::BeforePadding };
    let op = PadOp::new(&held, input, crop)?;
    // Only a batch axis may be empty, and there is one only before an axis of channels.
    let first_needed = usize::from(input.rank() == listed + 2);
    if mirrors && let Some(axis) = (first_needed..input.rank()).find(|&i| input.shape[i] == 0) {
        refuse!(about "an empty axis", "F.pad's {name} mode takes no empty axis, but axis {axis} is");
    }
    if mirrors && op.after_flips[input.rank() - listed..].iter().any(|rule| rule.len == 0) {
        refuse!(about "to crop this much", at "pads", "F.pad's {name} mode cannot crop a padded axis away");
    }
    for axis in input.rank() - listed..input.rank() {
        let amounts = options.pads[axis].map(|amount| i128::from(amount.0));
        check_amounts(axis, input.shape[axis] as i128, amounts, mode)
            .at(format_args!("pads[{axis}]"))?;
    }
    Ok(op)
}

fn check_amounts(axis: usize, len: i128, [lower, upper]: [i128; 2], mode: PadMode) -> Result<()> {
    let (kept, widest) = (len + lower.min(0) + upper.min(0), lower.max(upper));
    match mode {
        PadMode::Constant if kept < 0 => {
            refuse!(about "to crop this much", "F.pad cannot crop {} cells from the {len} of axis {axis}", len - kept)
        }
        PadMode::Reflect if widest >= len => {
            refuse!(about "a border this wide",
                "F.pad reflects only once: at most {} cells on axis {axis}, not {widest}",
                len - 1
            )
        }
        PadMode::Wrap if widest > kept => {
            refuse!(about "a border this wide", "F.pad wraps only once: at most {kept} cells on axis {axis}, not {widest}")
        }
        _ => Ok(()),
    }
}

impl Spelling for Pytorch {
    fn spell(&self, step: &Step, operands: &[String], at: Setting) -> Result<String> {
        let x = operands[0].as_str();
        Ok(match step {
            Step::Pad(pad) => spell_pad(pad, x),
            Step::Slice(_) | Step::Subsample(_) => python::subscript(step, x, at.input.rank())?,
            Step::OneHot(options) => {
                let OneHot { depth, axis, off, on, dtype } = options;
                let mut rows = format!("F.one_hot({x}, {})", depth.0);
                if axis.0 != -1 {
                    rows += &format!(".movedim(-1, {})", axis.0);
                }
                let [off, on] = [*off, *on].map(number);
                match (options.has_plain_values(), dtype) {
                    (true, DType::Int64) => rows,
                    (true, _) => format!("{rows}.to(torch.{dtype})"),
                    _ => format!(
                        "torch.where({rows} == 1, *torch.tensor([{on}, {off}], dtype=torch.{dtype}))"
                    ),
                }
            }
            Step::Dropout(Dropout { ratio, shape, training, .. }) => {
                let rest = format!("{}, training={}", number(*ratio), truth(*training));
                let mask = shape.iter().flatten().map(|size| size.0);
                match shape {
                    Some(_) if !mask.clone().eq(at.input.shape.iter().map(|&len| len as i64)) => {
                        format!("{x} * F.dropout({x}.new_ones({}), {rest})", tuple(mask))
                    }
                    _ => format!("F.dropout({x}, {rest})"),
                }
            }
            Step::Softmax(Softmax { axis, stable: true }) => {
                format!("F.softmax({x}, dim={})", axis.0)
            }
            Step::Softmax(Softmax { axis, .. }) => {
                format!("(e := {x}.exp()) / e.sum({}, keepdim=True)", axis.0)
            }
            _ => arrays::PYTORCH.spell(step, operands, at)?,
        })
    }

    fn pad_order(&self) -> PadOrder {
        PadOrder::LastAxisFirst
    }
}

/// The axis that a softmax takes when it is given none.
pub fn implicit_dim(rank: usize) -> i64 {
    i64::from(!matches!(rank, 0 | 1 | 3))
}

fn spell_pad(pad: &Pad, x: &str) -> String {
    let flips = tuple(pad.flips.iter().map(|axis| axis.0));
    let x = if pad.flips.is_empty() { x.into() } else { format!("{x}.flip({flips})") };
    let (rank, listed) = (pad.pads.len(), listed_axes(pad));
    let amounts = tuple(PadOrder::LastAxisFirst.write(&pad.pads[rank - listed..]));
    match (pad.mode, mode_name(pad.mode)) {
        (PadMode::Constant, _) if pad.has_plain_value() => format!("F.pad({x}, {amounts})"),
        (PadMode::Constant, _) => format!("F.pad({x}, {amounts}, value={})", number(pad.value)),
        (_, mode) if listed == rank => format!("F.pad({x}[None], {amounts}, mode=\"{mode}\")[0]"),
        (_, mode) => format!("F.pad({x}, {amounts}, mode=\"{mode}\")"),
    }
}
