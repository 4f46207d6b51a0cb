//! Reductions, running sums and the largest cells.

use super::writing::number;
use super::{NodeReader, OperatorRow, Under, Wire, row};
use crate::error::{Result, refuse};
use crate::ops::{ArgReduce, Flip, Pad, Reduce, Scan, Sort, Step};
use crate::tensor::{DType, Whole, shape};

const REDUCED: [&str; 2] = ["data", "axes"];

pub const TABLE: &[OperatorRow] = &[
    row("ReduceSum", REDUCED, |s| reduced(s, Step::Sum, s.input(0)?)),
    row("ReduceProd", REDUCED, |s| reduced(s, Step::Prod, s.input(0)?)),
    row("ReduceMax", REDUCED, |s| reduced(s, Step::Max, s.input(0)?)),
    row("ReduceMin", REDUCED, |s| reduced(s, Step::Min, s.input(0)?)),
    row("ReduceMean", REDUCED, |s| {
        if s.first.dtype.is_float() || s.under == Under::OwnRules {
            return reduced(s, Step::Mean, s.input(0)?);
        }
        let sum = s.step(Step::Sum(options(s)?), &[s.input(0)?]);
        let count = s.first.size() / s.of(sum)?.size().max(1);
        s.in_own_type(s.step(Step::TruncDiv, &[sum, number(count as i64)]))
    }),
    row("ReduceL1", REDUCED, |s| reduced(s, Step::Sum, s.only(Step::Abs)?)),
    row("ReduceL2", REDUCED, |s| reduced(s, Step::Norm, as_floats(s)?)),
    row("ReduceLogSumExp", REDUCED, |s| reduced(s, Step::Logsumexp, as_floats(s)?)),
    row("ReduceSumSquare", REDUCED, |s| {
        let x = s.widened(s.input(0)?)?;
        reduced(s, Step::Sum, s.step(Step::Mul, &[x, x]))
    }),
    row("ReduceLogSum", REDUCED, |s| {
        let sum = s.step(Step::Sum(options(s)?), &[s.widened(as_floats(s)?)?]);
        s.in_own_type(s.step(Step::Log, &[sum]))
    }),
    row("ArgMax", ["data", ""], |s| position_of(s, Step::Argmax)),
    row("ArgMin", ["data", ""], |s| position_of(s, Step::Argmin)),
    row("CumSum", ["x", "axis"], |s| running(s, Step::Cumsum, 0)),
    row("CumProd", ["x", "axis"], |s| running(s, Step::Cumprod, 1)),
    row("TopK", ["X", "K"], top),
];

fn options(s: &NodeReader) -> Result<Reduce> {
    let axes = s.wholes("axes")?.filter(|axes| !axes.is_empty());
    let axes = axes.or(s.flag("noop_with_empty_axes", false)?.then(Vec::new));
    Ok(Reduce { axes: axes.map(Whole::list), keep_dims: s.flag("keepdims", true)? })
}

fn reduced(s: &NodeReader, step: fn(Reduce) -> Step, x: Wire) -> Result<Wire> {
    s.in_own_type(s.step(step(options(s)?), &[x]))
}

/// Integers become float64, and not the float32 that would round them.
fn as_floats(s: &NodeReader) -> Result<Wire> {
    s.cast(s.input(0)?, if s.first.dtype.is_float() { s.first.dtype } else { DType::Float64 })
}

fn position_of(s: &NodeReader, step: fn(ArgReduce) -> Step) -> Result<Wire> {
    let (x, axis) = (s.input(0)?, s.axis(0)?);
    let step = step(ArgReduce::new().axis(axis as i64).keep_dims(s.flag("keepdims", true)?));
    if !s.flag("select_last_index", false)? {
        return Ok(s.step(step, &[x]));
    }
    let flipped = s.step(Step::Flip(Flip::new().axes([axis as i64])), &[x]);
    let from_the_end = s.step(step, &[flipped]);
    Ok(s.step(Step::Sub, &[number(s.first.shape[axis] as i64 - 1), from_the_end]))
}

/// A running sum or product. `neutral` is the value before the first cell.
fn running(s: &NodeReader, step: fn(Scan) -> Step, neutral: i64) -> Result<Wire> {
    let axis = shape::axis(Whole(s.required("axis", NodeReader::whole)?), s.first.rank())?;
    let is_reversed = s.flag("reverse", false)?;
    let mut x = s.input(0)?;
    if s.flag("exclusive", false)? && s.first.size() > 0 {
        let mut pads = vec![[0, 0]; s.first.rank()];
        pads[axis] = if is_reversed { [-1, 1] } else { [1, -1] };
        x = s.step(Step::Pad(Pad::new(pads).value(neutral)), &[x]);
    }
    s.in_own_type(s.step(step(Scan::new().axis(axis as i64).reverse(is_reversed)), &[x]))
}

/// Of equal cells, the earlier comes first.
fn top(s: &NodeReader) -> Result<Wire> {
    let (x, axis) = (s.input(0)?, s.axis(-1)?);
    let count = s.whole("k")?.map_or_else(|| s.required("K", NodeReader::whole), Ok)?;
    let len = s.first.shape[axis];
    if !(0..=len as i64).contains(&count) {
        refuse!("axis {axis} has {len} cells, so it has no top {count}");
    }
    if !s.flag("sorted", true)? {
        refuse!(as Unmodelled, "ONNX leaves open the order of a TopK that is not sorted");
    }
    let order = Sort::new().axis(axis as i64).descending(s.flag("largest", true)?);
    let step = if s.output() == 0 { Step::Sort(order) } else { Step::Argsort(order) };
    s.slice(s.step(step, &[x]), axis, 0..count as usize)
}
