//! The array operators that PyTorch writes as a method, a subscript or several calls.

use itertools::Itertools;

use crate::error::Result;
use crate::frameworks::Setting;
use crate::frameworks::arrays::no_idiom;
use crate::frameworks::numpy::idioms::{scan, subscript, triangle};
use crate::frameworks::python::tuple;
use crate::ops::{Combining, Gather, Index, Reduce, Step};
use crate::tensor::shape;

use super::arrays::PYTORCH;

pub fn write(step: &Step, operands: &[String], at: Setting) -> Result<String> {
    let x = &operands[0];
    Ok(match step {
        Step::Cast(cast) => format!("{x}.to(torch.{})", cast.dtype),
        Step::Gather(Gather { axis }) | Step::Index(Index { axis }) => {
            subscript(*axis, operands, at)?
        }
        // The bounds are both numbers, or both tensors.
        Step::Clamp => match at.operands.iter().map(|one| one.number.is_some()).collect_vec()[..] {
            [false, true, true] => format!("torch.clamp({})", operands.join(", ")),
            _ => format!("torch.clamp({})", PYTORCH.typed(step, operands, at).join(", ")),
        },
        Step::StopGradient => match operands.get(1).filter(|_| at.input.dtype.is_float()) {
            Some(other) => format!("{x}.detach() + ({other} - {other}.detach())"),
            None => format!("{x}.detach()"),
        },
        Step::Max(options) | Step::Min(options) | Step::Prod(options)
            if *options == Reduce::new() =>
        {
            format!("torch.{}({x})", step.name())
        }
        Step::Max(Reduce { axes, keep_dims }) | Step::Min(Reduce { axes, keep_dims }) => {
            let axes = match axes {
                Some(axes) => tuple(axes.iter().map(|axis| axis.0)),
                None => tuple(0..at.input.rank()),
            };
            let kept = if *keep_dims { ", keepdim=True" } else { "" };
            format!("torch.a{}({x}, dim={axes}{kept})", step.name())
        }
        // `torch.prod` takes one axis at a time.
        Step::Prod(Reduce { axes, keep_dims }) => {
            let rank = at.input.rank();
            let axes = axes
                .as_ref()
                .map_or(Ok((0..rank).collect()), |axes| shape::distinct_axes(axes, rank))?;
            let kept = if *keep_dims { ", keepdim=True" } else { "" };
            let calls =
                axes.iter().sorted().rev().map(|axis| format!(".prod({axis}{kept})")).join("");
            format!("{x}{calls}")
        }
        Step::Cumsum(options) | Step::Cumprod(options) => scan("torch", step, options, x),
        Step::Sort(options) | Step::Argsort(options) => {
            let way = if options.descending { ", descending=True" } else { "" };
            let part = if let Step::Sort(_) = step { ".values" } else { "" };
            format!("torch.{}({x}, dim={}{way}, stable=True){part}", step.name(), options.axis.0)
        }
        Step::Triangle(_) => triangle("torch", step, x)?,
        Step::Scatter(options) => {
            // A spare first cell receives any value whose offset is negative.
            let values = PYTORCH.typed(step, operands, at).remove(2);
            let (method, how) = match options.combine {
                Combining::Set => ("scatter", ""),
                Combining::Add => ("scatter_add", ""),
                Combining::Mul => ("scatter_reduce", ", \"prod\""),
                Combining::Max => ("scatter_reduce", ", \"amax\""),
                Combining::Min => ("scatter_reduce", ", \"amin\""),
            };
            let (full, own) = (tuple(at.operands[1].shape()), tuple(&at.input.shape));
            format!(
                "F.pad({x}.flatten(), (1, 0)).{method}(0, ({}.flatten() + 1).clamp(min=0), \
                 {values}.expand({full}).flatten(){how})[1:].reshape({own})",
                operands[1]
            )
        }
        other => return Err(no_idiom("PyTorch", other)),
    })
}
