//! Where two tensors differ, and the few cells around there that a card has room for.

use itertools::Itertools;
use serde::Serialize;

use crate::error::Result;
use crate::explain::{Cell, Scale};
use crate::rounding::error;
use crate::tensor::{Scalar, Tensor, memory, shape};

const COLUMNS: usize = 10;
const ROWS: usize = 6;

pub struct Differences {
    marks: Vec<bool>,
    pub count: usize,
    pub first: Option<usize>,
    /// The offset and size of the largest error, among the mismatches if there are any.
    pub worst: Option<(usize, f64)>,
}

impl Differences {
    pub fn exact(expected: &Tensor, actual: &Tensor) -> Result<Self> {
        Self::unless(&|_, wanted, got| error(wanted, got) == 0.0, expected, actual)
    }

    /// Compares two tensors of one size. A cell differs unless `matches` accepts its offset and its
    /// two values.
    pub fn unless(
        matches: &dyn Fn(usize, Scalar, Scalar) -> bool,
        expected: &Tensor,
        actual: &Tensor,
    ) -> Result<Self> {
        let mut found =
            Self { marks: memory::reserve(expected.size())?, count: 0, first: None, worst: None };
        let (wanted, got, mut worst) = (expected.cells()?, actual.cells()?, (false, 0.0));
        for offset in 0..expected.size() {
            let error = error(wanted.get(offset), got.get(offset));
            let differs = !matches(offset, wanted.get(offset), got.get(offset));
            found.marks.push(differs);
            found.count += usize::from(differs);
            found.first = found.first.or(differs.then_some(offset));
            if (differs, error) > worst {
                (worst, found.worst) = ((differs, error), Some((offset, error)));
            }
        }
        Ok(found)
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Excerpt {
    /// `[begin, end]` on each axis.
    pub ranges: Vec<[usize; 2]>,
    pub cells: Vec<Cell>,
    pub differs: Vec<bool>,
    pub scale: Scale,
    pub whole: bool,
}

impl Excerpt {
    /// The cells around the one at offset `centre`.
    pub fn new(tensor: &Tensor, found: Option<&Differences>, centre: usize, scale: Scale) -> Self {
        let shape = tensor.shape();
        let mut ranges = vec![[0, 0]; shape.len()];
        if tensor.size() > 0 {
            let mut rows = ROWS;
            for (axis, middle) in shape::index_of(centre, shape).into_iter().enumerate().rev() {
                let is_last = axis + 1 == shape.len();
                let count = shape[axis].min(if is_last { COLUMNS } else { rows });
                rows /= if is_last { 1 } else { count };
                let begin = middle.saturating_sub(count / 2).min(shape[axis] - count);
                ranges[axis] = [begin, begin + count];
            }
        }
        let (mut cells, mut differs) = (vec![], vec![]);
        for index in ranges.iter().map(|&[begin, end]| begin..end).multi_cartesian_product() {
            let value = tensor.at(&index);
            cells.push(Cell::with_signed_zero(
                value,
                tensor.dtype(),
                scale.paint(value.to_f64()),
                0,
            ));
            differs.push(found.is_some_and(|found| found.marks[shape::offset_of(&index, shape)]));
        }
        Self { whole: cells.len() == tensor.size(), ranges, cells, differs, scale }
    }
}
