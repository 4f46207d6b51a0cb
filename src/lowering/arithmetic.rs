//! The arithmetic of compute steps: plain loops that round to the result's type after every
//! operation. It shares nothing with the fast kernels, which are tested against it.

use crate::error::Result;
use crate::tensor::{Signature, Tensor};

pub fn map(
    result: &Signature,
    operands: &[Tensor],
    cell: &dyn Fn(&[f64]) -> f64,
) -> Result<Tensor> {
    let operands = operands.iter().map(Tensor::cells).collect::<Result<Vec<_>>>()?;
    let mut numbers = vec![0.0; operands.len()];
    Tensor::from_fn(result, &mut |offset| {
        numbers
            .iter_mut()
            .zip(&operands)
            .for_each(|(number, cells)| *number = cells.number(offset));
        cell(&numbers).into()
    })
}

pub fn fold_rows(
    result: &Signature,
    matrix: &Tensor,
    start: f64,
    fold: fn(f64, f64) -> f64,
) -> Result<Tensor> {
    let (cells, columns) = (matrix.cells()?, matrix.size() / result.size().max(1));
    Tensor::from_fn(result, &mut |row| {
        let row = (row * columns..(row + 1) * columns).map(|offset| cells.number(offset));
        row.fold(start, |so_far, cell| result.dtype.round(fold(so_far, cell))).into()
    })
}
