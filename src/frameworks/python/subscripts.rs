//! Slices as subscripts, such as `x[::-1, 1:7:2]`.

use itertools::Itertools;

use crate::error::{Result, refuse};
use crate::ops::Step;
use crate::tensor::shape;

/// The start and end that Python takes when they are left out.
fn open_bounds(step: i64) -> [i64; 2] {
    if step < 0 { [-1, i64::MIN] } else { [0, i64::MAX] }
}

/// An axis's start, end and step, with None for what Python leaves out.
type Range = [Option<i64>; 3];

/// The ranges of the axes that a slice or a subsample lists, and of any axes before them.
fn listed(step: &Step, rank: usize) -> Result<Option<Vec<Range>>> {
    let range = |bounds: [i64; 2], step: i64| {
        let [start, end] =
            [0, 1].map(|side| Some(bounds[side]).filter(|&own| own != open_bounds(step)[side]));
        [start, end, (step != 1).then_some(step)]
    };
    match step {
        Step::Subsample(options) if options.strides.iter().any(|stride| stride.0 < 0) => {
            refuse!("a stride cannot be negative")
        }
        Step::Subsample(options) => {
            Ok(Some(options.strides.iter().map(|stride| range(open_bounds(1), stride.0)).collect()))
        }
        Step::Slice(slice) => {
            let axes = match &slice.axes {
                Some(axes) => shape::distinct_axes(axes, rank)?,
                None => (0..slice.starts.len()).collect(),
            };
            let mut ranges = vec![[None; 3]; axes.iter().max().map_or(0, |last| last + 1)];
            for (i, ((start, end), axis)) in
                slice.starts.iter().zip(&slice.ends).zip(axes).enumerate()
            {
                let step = slice.steps.iter().flatten().nth(i).map_or(1, |step| step.0);
                ranges[axis] = range([start.0, end.0], step);
            }
            Ok(Some(ranges))
        }
        _ => Ok(None),
    }
}

/// A range for each axis. None for a step that is neither a slice nor a subsample.
pub fn ranges(step: &Step, rank: usize) -> Result<Option<Vec<Range>>> {
    Ok(listed(step, rank)?.map(|own| own.into_iter().pad_using(rank, |_| [None; 3]).collect()))
}

/// Writes a slice or a subsample.
pub fn subscript(step: &Step, x: &str, rank: usize) -> Result<String> {
    let written = |range: &Range| {
        let parts = range.iter().take(if range[2].is_some() { 3 } else { 2 });
        parts.map(|part| part.map_or(String::new(), |part| part.to_string())).join(":")
    };
    let ranges = listed(step, rank)?.unwrap_or_default();
    Ok(format!(
        "{x}[{}]",
        if ranges.is_empty() { "...".into() } else { ranges.iter().map(written).join(", ") }
    ))
}
