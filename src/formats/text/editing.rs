//! Tensors as text and data that read back to the same cells.

use itertools::Itertools;

use super::TypedTensor;
use crate::error::{Result, refuse};
use crate::tensor::{Scalar, Tensor};

/// More cells than anyone edits by hand.
const MAX_EDITABLE_CELLS: usize = 1 << 14;

pub fn is_editable(tensor: &Tensor) -> bool {
    tensor.size() <= MAX_EDITABLE_CELLS
}

fn written_cells(tensor: &Tensor) -> Result<Vec<String>> {
    if !is_editable(tensor) {
        refuse!(
            "a tensor of more than {MAX_EDITABLE_CELLS} cells is too large to edit cell by cell"
        );
    }
    let cells = tensor.cells()?;
    Ok((0..tensor.size()).map(|offset| cells.get(offset).written_as(tensor.dtype())).collect())
}

/// Aligned rows where they keep the shape, and nested lists otherwise.
pub fn to_text(tensor: &Tensor) -> Result<String> {
    let cells = written_cells(tensor)?;
    let width = cells.iter().map(String::len).max().unwrap_or(0);
    let row = |cells: &[String]| cells.iter().map(|cell| format!("{cell:>width$}")).join(" ");
    Ok(match *tensor.shape() {
        [] | [(2..)] => cells.join(" "),
        [(2..), columns @ (1..)] => cells.chunks(columns).map(row).join("\n"),
        _ if cells.is_empty() => "[]".into(),
        _ => nest(&cells, tensor.shape(), 1, &row),
    })
}

fn nest(
    cells: &[String],
    shape: &[usize],
    depth: usize,
    row: &dyn Fn(&[String]) -> String,
) -> String {
    let [outer, inner @ ..] = shape else { return row(cells) };
    if inner.is_empty() {
        return format!("[{}]", row(cells));
    }
    let mut blocks =
        cells.chunks(cells.len() / outer).map(|block| nest(block, inner, depth + 1, row));
    format!("[{}]", blocks.join(&format!("\n{:depth$}", "")))
}

/// The tensor with one cell replaced by typed text.
pub fn edited(tensor: &Tensor, offset: usize, text: &str) -> Result<TypedTensor> {
    let mut cells = written_cells(tensor)?;
    let Some(cell) = cells.get_mut(offset) else { refuse!("there is no cell at offset {offset}") };
    text.clone_into(cell);
    let data: Vec<Scalar> = cells.iter().map(|cell| cell.parse()).collect::<Result<_>>()?;
    tensor.dtype().encode(data[offset])?;
    Ok(TypedTensor::new(Some(tensor.dtype()), tensor.shape().to_vec(), data))
}
