//! The bounds of steps that only move or choose cells, and so round nothing.

use super::{AppliedStep, Bounded, Bounds, distance, numbers};
use crate::error::Result;
use crate::kernels::gather;
use crate::ops::{OneHotOp, Step};
use crate::tensor::{Tensor, shape};

fn bounds_as_tensor(input: &Bounded) -> Result<Tensor> {
    Ok(Tensor::from_floats(input.cells.shape(), input.bounds_or_zeros()?))
}

impl AppliedStep<'_> {
    pub(super) fn of_index_rules(&self) -> Bounds {
        let moved = |(bounds, indexed): (&Tensor, &crate::ops::Indexed)| {
            numbers(&gather(bounds, &indexed.rules, 0)?)
        };
        self.inputs[0].bounds.as_ref().zip(self.op.indexed()).map(moved).transpose()
    }

    pub(super) fn of_rearranging(&self) -> Bounds {
        if self.has_exact_inputs() {
            return Ok(None);
        }
        let bounds: Vec<_> = self.inputs.iter().map(bounds_as_tensor).collect::<Result<_>>()?;
        self.run_on(&bounds).map(Some)
    }

    /// If rounding could have changed an index, the cell that it fetched could be anything.
    pub(super) fn of_gather(&self) -> Bounds {
        let (Step::Gather(options), [table, indices], false) =
            (self.step, self.inputs, self.has_exact_inputs())
        else {
            return Ok(None);
        };
        let mut bounds = self.run_on(&[bounds_as_tensor(table)?, indices.cells.clone()])?;
        let axis = shape::axis(options.axis, table.cells.shape().len())?;
        let (unsure, slice) =
            (indices.bound_list()?, table.cells.shape()[axis + 1..].iter().product());
        for (cells, _) in
            bounds.chunks_mut(slice).zip(unsure.iter().cycle()).filter(|(_, off)| **off > 0.0)
        {
            cells.fill(f64::INFINITY);
        }
        Ok(Some(bounds))
    }

    /// A cell may be on or off if its position is within the bound of its index.
    pub(super) fn of_one_hot(&self, op: &OneHotOp) -> Bounds {
        if self.has_exact_inputs() {
            return Ok(None);
        }
        let (indices, unsure) = (numbers(&self.inputs[0].cells)?, self.inputs[0].bound_list()?);
        let [off, on] = op.cell_values().map(|bits| self.y.dtype().decode(bits).to_f64());
        self.each_finite(&mut |offset, _| {
            let (lane, position) = op.lanes.locate(offset);
            let [least, most] = [-1.0, 1.0].map(|way| (indices[lane] + way * unsure[lane]).trunc());
            let may_be_either = least < most && (least..=most).contains(&(position as f64));
            if may_be_either { distance(off, on) } else { 0.0 }
        })
    }
}
