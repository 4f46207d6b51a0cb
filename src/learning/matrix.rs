//! A tensor as rows of numbers: one row for each point of the data.

use crate::error::Result;
use crate::tensor::{Scalar, Signature, Tensor};

/// The axis along which a tensor's rows lie. Without one, all its cells are a single row.
pub type RowAxis = Option<usize>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    pub width: usize,
    pub cells: Vec<f64>,
}

/// A row's numbers in float32, so that the row is recognised after a change of type.
pub type Key = Vec<u32>;

pub fn key(row: &[f64]) -> Key {
    row.iter().map(|&cell| (cell as f32 + 0.0).to_bits()).collect()
}

pub fn numbers(tensor: &Tensor) -> Result<Vec<f64>> {
    let mut numbers = Vec::with_capacity(tensor.size());
    tensor.cells()?.in_runs(0, 1, tensor.size(), &mut |run| numbers.extend_from_slice(run));
    Ok(numbers)
}

pub fn width_of(shape: &[usize], axis: RowAxis) -> usize {
    (0..shape.len()).filter(|&own| Some(own) != axis).map(|own| shape[own]).product()
}

impl Matrix {
    pub fn of(tensor: &Tensor, axis: RowAxis) -> Result<Self> {
        let cells = match axis {
            None | Some(0) => numbers(tensor)?,
            Some(axis) => numbers(&tensor.move_axis(axis, 0)?)?,
        };
        Ok(Self { width: width_of(tensor.shape(), axis), cells })
    }

    pub fn from_fn(len: usize, width: usize, cell: &dyn Fn(usize, usize) -> f64) -> Self {
        Self { width, cells: (0..len * width).map(|i| cell(i / width, i % width)).collect() }
    }

    pub fn side_by_side(parts: &[Self]) -> Self {
        let len = parts.first().map_or(0, Self::len);
        let row = |i| parts.iter().flat_map(move |part| part.row(i)).copied();
        Self {
            width: parts.iter().map(|part| part.width).sum(),
            cells: (0..len).flat_map(row).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.cells.len().checked_div(self.width).unwrap_or(0)
    }

    pub fn row(&self, i: usize) -> &[f64] {
        &self.cells[i * self.width..][..self.width]
    }

    pub fn rows(&self) -> std::slice::Chunks<'_, f64> {
        self.cells.chunks(self.width.max(1))
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.rows().map(move |row| row[column])
    }

    pub fn has_equal_rows(&self) -> bool {
        self.rows().all(|row| row == self.row(0))
    }

    /// Makes a tensor of floats.
    pub fn to_tensor(&self, of: &Signature, axis: RowAxis) -> Result<Tensor> {
        let (axis, mut rows_first) = (axis.unwrap_or(0), of.clone());
        if axis > 0 {
            rows_first.shape[..=axis].rotate_right(1);
        }
        let tensor = Tensor::from_fn(&rows_first, &mut |i| Scalar::Float(self.cells[i]))?;
        if axis > 0 { tensor.move_axis(0, axis) } else { Ok(tensor) }
    }
}
