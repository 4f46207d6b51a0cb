//! Slices as subscripts, such as `x[::-1, 1:7:2]`.

use itertools::Itertools;

use super::{Argument, Expr};
use crate::error::{Result, refuse};
use crate::ops::{Slice, Step};
use crate::tensor::{Scalar, shape};

/// The start and end that Python takes when they are left out.
fn open_bounds(step: i64) -> [i64; 2] {
    if step < 0 { [-1, i64::MIN] } else { [0, i64::MAX] }
}

/// Writes a slice or a subsample.
pub fn subscript(step: &Step, x: &str, rank: usize) -> Result<String> {
    let range = |bounds: [i64; 2], step: i64| {
        let written = |side: usize| match bounds[side] == open_bounds(step)[side] {
            true => String::new(),
            false => bounds[side].to_string(),
        };
        let step = if step == 1 { String::new() } else { format!(":{step}") };
        format!("{}:{}{step}", written(0), written(1))
    };
    let mut ranges = vec![];
    if let Step::Subsample(options) = step {
        if options.strides.iter().any(|stride| stride.0 < 0) {
            refuse!("a stride cannot be negative");
        }
        ranges.extend(options.strides.iter().map(|stride| range(open_bounds(1), stride.0)));
    }
    if let Step::Slice(slice) = step {
        let axes = match &slice.axes {
            Some(axes) => shape::distinct_axes(axes, rank)?,
            None => (0..slice.starts.len()).collect(),
        };
        ranges.resize(axes.iter().max().map_or(0, |last| last + 1), ":".into());
        for (i, ((start, end), axis)) in slice.starts.iter().zip(&slice.ends).zip(axes).enumerate()
        {
            let step = slice.steps.iter().flatten().nth(i).map_or(1, |step| step.0);
            ranges[axis] = range([start.0, end.0], step);
        }
    }
    Ok(format!("{x}[{}]", if ranges.is_empty() { "...".into() } else { ranges.iter().join(", ") }))
}

pub fn read(items: &[Expr], rank: usize) -> Result<Step> {
    let is_ellipsis = |item: &&Expr| matches!(item, Expr::Name(name) if name == "...");
    let named = items.len() - items.iter().filter(is_ellipsis).count();
    if items.len() > named + 1 {
        refuse!("a subscript takes only one ...");
    }
    if named > rank {
        refuse!("the subscript has {named} parts, but the input has rank {rank}");
    }
    let (mut axis, mut parts) = (0, vec![]);
    for item in items {
        match item {
            Expr::Range(range) => {
                let part = |i: usize, usual| {
                    Argument::new(["a start", "an end", "a step"][i], &range[i])
                        .or(usual, Argument::whole)
                };
                let step = part(2, 1)?;
                let [start, end] = open_bounds(step);
                parts.push([part(0, start)?, part(1, end)?, axis as i64, step]);
                axis += 1;
            }
            _ if is_ellipsis(&item) => axis += rank - named,
            &Expr::Number(Scalar::Int(index)) => {
                let end =
                    if index == -1 { String::new() } else { index.saturating_add(1).to_string() };
                refuse!(
                    "the index {index} would remove an axis, which no slice does; write {index}:{end}"
                )
            }
            other => refuse!("{} is not a range such as 1:7:2", other.described()),
        }
    }
    let column = |i: usize| parts.iter().map(move |part| part[i]);
    Ok(Step::Slice(Slice::new(column(0), column(1)).axes(column(2)).steps(column(3))))
}
