//! Gathers, scatters and triangles.

use super::{Constant, NodeReader, OperatorRow, Wire, no_such, row};
use crate::error::{Result, refuse};
use crate::ops::{Combining, Gather, Index, Scatter, Step, TakeAlong, Triangle};
use crate::tensor::shape;

const GATHERED: [&str; 2] = ["data indices", ""];
const SCATTERED: [&str; 2] = ["data indices updates", ""];

pub const TABLE: &[OperatorRow] = &[
    row("Gather", GATHERED, |s| {
        let gather = Gather::new().axis(s.whole("axis")?.unwrap_or(0));
        Ok(s.step(Step::Gather(gather), &[s.input(0)?, s.input(1)?]))
    }),
    row("GatherElements", GATHERED, |s| elements(s, s.input(0)?)),
    row("GatherND", GATHERED, |s| slices(s, s.input(0)?, s.whole("batch_dims")?.unwrap_or(0))),
    row("ScatterElements Scatter", SCATTERED, |s| scattered(s, elements(s, offsets(s))?)),
    row("ScatterND", SCATTERED, |s| scattered(s, slices(s, offsets(s), 0)?)),
    row("Trilu", ["input", "k"], |s| {
        let triangle = Triangle::new().upper(s.flag("upper", true)?);
        s.only(Step::Triangle(triangle.diagonal(s.whole("k")?.unwrap_or(0))))
    }),
];

/// One cell of `x` for each index. Along the other axes, the indices may stop short of it.
fn elements(s: &NodeReader, mut x: Wire) -> Result<Wire> {
    let (indices, axis) = (s.input(1)?, s.axis(0)?);
    let (own, wanted) = (&s.first.shape, s.of(indices)?.shape);
    let others = (0..own.len()).filter(|&other| other != axis);
    if wanted.len() != own.len() || others.clone().any(|other| wanted[other] > own[other]) {
        let [own, wanted] = [own, &wanted].map(|sizes| shape::describe(sizes));
        refuse!("indices of {wanted} do not lie within data of {own}, apart from axis {axis}");
    }
    for other in others {
        x = s.slice(x, other, 0..wanted[other])?;
    }
    Ok(s.step(Step::TakeAlong(TakeAlong::new().axis(axis as i64)), &[x, indices]))
}

/// The slices of `x` that the indices' last axis points at, after the axes of the batch.
fn slices(s: &NodeReader, x: Wire, batch_axes: i64) -> Result<Wire> {
    let (indices, own) = (s.input(1)?, &s.first.shape);
    let sizes = s.of(indices)?.shape;
    let (lead, count, batch_axes) = match (sizes.split_last(), usize::try_from(batch_axes)) {
        (Some((&count @ 1.., lead)), Ok(batch))
            if batch <= lead.len()
                && batch + count <= own.len()
                && lead[..batch] == own[..batch] =>
        {
            (lead, count, batch)
        }
        _ => {
            let [own, sizes] = [own, &sizes].map(|sizes| shape::describe(sizes));
            refuse!(
                "indices of {sizes} do not point into data of {own}, with {batch_axes} axes of batch"
            )
        }
    };
    let mut inputs = vec![x];
    inputs.extend((0..batch_axes).map(|axis| s.positions(lead, axis)));
    for i in 0..count {
        inputs.push(s.reshape(s.slice(indices, lead.len(), i..i + 1)?, lead)?);
    }
    Ok(s.step(Step::Index(Index::new()), &inputs))
}

/// The offset of each cell of the data. A scatter writes where its gather would read.
fn offsets(s: &NodeReader) -> Wire {
    s.constant("offsets", Constant::Count { shape: s.first.shape.clone(), start: 0 })
}

fn scattered(s: &NodeReader, offsets: Wire) -> Result<Wire> {
    let combine = match s.text("reduction", "none")? {
        "none" => Combining::Set,
        "add" => Combining::Add,
        "mul" => Combining::Mul,
        "max" => Combining::Max,
        "min" => Combining::Min,
        other => return no_such("reduction", other),
    };
    let (x, updates) = (s.input(0)?, s.input(2)?);
    s.check_one_type(&[x, updates])?;
    let [wanted, given] = [s.of(offsets)?.shape, s.of(updates)?.shape];
    if wanted != given {
        let [wanted, given] = [wanted, given].map(|sizes| shape::describe(&sizes));
        refuse!("these indices take updates of {wanted}, not {given}");
    }
    Ok(s.step(Step::Scatter(Scatter::new().combine(combine)), &[x, offsets, updates]))
}
