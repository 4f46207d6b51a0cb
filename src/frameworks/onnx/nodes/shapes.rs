//! Nodes that only move cells.

use itertools::Itertools;

use super::writing::{Repeat, signed};
use super::{ANY_NUMBER, NodeReader, OperatorRow, Wire, no_such, row};
use crate::error::{Result, refuse};
use crate::ops::{Broadcast, Concat, Reshape, Step, Transpose};
use crate::tensor::{Whole, shape};

pub const TABLE: &[OperatorRow] = &[
    row("Identity", ["input", ""], |s| s.input(0)),
    row("Reshape", ["data", "shape"], |s| {
        let mut sizes = s.required("shape", NodeReader::wholes)?;
        // A 0 keeps the input's size, unless `allowzero` makes it mean an empty axis.
        let allows_zero = s.flag("allowzero", false)?;
        for (axis, size) in sizes.iter_mut().enumerate().filter(|(_, size)| **size == 0) {
            match s.first.shape.get(axis) {
                _ if allows_zero => {}
                Some(&own) => *size = own as i64,
                None => refuse!("a size of 0 keeps the input's, which has no axis {axis}"),
            }
        }
        s.only(Step::Reshape(Reshape::new(sizes)))
    }),
    row("Flatten", ["input", ""], |s| {
        let own = &s.first.shape;
        let is_at_the_end = s.whole("axis")?.unwrap_or(1) == own.len() as i64;
        let (before, after) = own.split_at(if is_at_the_end { own.len() } else { s.axis(1)? });
        s.reshape(s.input(0)?, &[before, after].map(|part| part.iter().product()))
    }),
    row("Squeeze", ["data", "axes"], |s| {
        let own = &s.first.shape;
        let gone = match s.wholes("axes")?.filter(|axes| !axes.is_empty()) {
            Some(axes) => shape::distinct_axes(&Whole::list(axes), own.len())?,
            None => own.iter().positions(|&len| len == 1).collect(),
        };
        if let Some(&axis) = gone.iter().find(|&&axis| own[axis] != 1) {
            refuse!("axis {axis} has {} cells, and only an axis of one can be squeezed", own[axis]);
        }
        let kept = (0..own.len()).filter(|axis| !gone.contains(axis));
        s.reshape(s.input(0)?, &kept.map(|axis| own[axis]).collect_vec())
    }),
    row("Unsqueeze", ["data", "axes"], |s| {
        let (mut sizes, axes) = (s.first.shape.clone(), s.required("axes", NodeReader::wholes)?);
        let rank = shape::checked(vec![1; sizes.len() + axes.len()])?.len();
        for axis in shape::distinct_axes(&Whole::list(axes), rank)?.into_iter().sorted() {
            sizes.insert(axis, 1);
        }
        s.reshape(s.input(0)?, &sizes)
    }),
    row("Transpose", ["data", ""], |s| {
        s.only(Step::Transpose(Transpose { axes: s.wholes("perm")?.map(Whole::list) }))
    }),
    row("Expand", ["input", "shape"], |s| {
        // Both shapes are broadcast, so a 1 in the wanted shape keeps the input's size.
        let own = signed(s.first.shape.iter().copied().rev());
        let pairs = own.zip_longest(s.required("shape", NodeReader::wholes)?.into_iter().rev());
        let sizes = pairs.map(|pair| pair.reduce(|own, size| if size == 1 { own } else { size }));
        s.only(Step::Broadcast(Broadcast::new(sizes.collect_vec().into_iter().rev())))
    }),
    row("Tile", ["input", "repeats"], |s| {
        let repeats =
            shape::from_options(&Whole::list(s.required("repeats", NodeReader::wholes)?))?;
        if repeats.len() != s.first.rank() {
            refuse!("repeats has {} numbers, for {} axes", repeats.len(), s.first.rank());
        }
        let tiled = |x, (axis, count)| s.repeat(x, axis, count, Repeat::WholeAxis);
        repeats.into_iter().enumerate().try_fold(s.input(0)?, tiled)
    }),
    row("Concat", [ANY_NUMBER, ""], |s| {
        let (parts, is_old) = (s.inputs()?, s.node.opset < 4);
        let axis = if is_old { s.axis(1)? as i64 } else { s.required("axis", NodeReader::whole)? };
        s.check_one_type(&parts)?;
        Ok(s.step(Step::Concat(Concat::new().axis(axis)), &parts))
    }),
    row("Split", ["input", "split"], split),
    row("DepthToSpace", ["input", ""], |s| {
        let ([n, c, h, w], side) = image_and_block(s)?;
        let depth = c / side / side;
        let (blocks, order) = match s.text("mode", "DCR")? {
            "DCR" => ([n, side, side, depth, h, w], [0, 3, 4, 1, 5, 2]),
            "CRD" => ([n, depth, side, side, h, w], [0, 1, 4, 2, 5, 3]),
            other => return no_such("mode", other),
        };
        let moved = s.transpose(s.reshape(s.input(0)?, &blocks)?, order);
        s.reshape(moved, &[n, depth, h.saturating_mul(side), w.saturating_mul(side)])
    }),
];

fn image_and_block(s: &NodeReader) -> Result<([usize; 4], usize)> {
    match (s.first.shape[..].try_into(), s.required("blocksize", NodeReader::whole)?.try_into()) {
        (Ok(image), Ok(side @ 1..)) => Ok((image, side)),
        _ => refuse!("{} takes an input of rank 4, and a blocksize of at least 1", s.op()),
    }
}

fn split(s: &NodeReader) -> Result<Wire> {
    let (axis, count) = (s.axis(0)?, s.node.output_count.max(1));
    let len = s.first.shape[axis];
    if s.whole("num_outputs")?.is_some_and(|said| said != count as i64) {
        refuse!("num_outputs is not {count}, the number of the node's outputs");
    }
    let sizes = match s.wholes("split")?.filter(|sizes| !sizes.is_empty()) {
        Some(sizes) => sizes,
        None if s.node.opset < 18 && !len.is_multiple_of(count) => {
            refuse!("before opset 18, {len} cells cannot be split evenly into {count} parts")
        }
        None => {
            let most = len.div_ceil(count);
            signed((0..count).map(|part| most.min(len.saturating_sub(part * most)))).collect()
        }
    };
    let total = sizes.iter().map(|&size| i128::from(size)).sum::<i128>();
    if sizes.len() != count || total != len as i128 || sizes.iter().any(|&size| size < 0) {
        refuse!("split must share the {len} cells of axis {axis} among the node's {count} outputs");
    }
    let end_of = |parts: usize| sizes[..parts].iter().sum::<i64>() as usize;
    s.slice(s.input(0)?, axis, end_of(s.output())..end_of(s.output() + 1))
}
