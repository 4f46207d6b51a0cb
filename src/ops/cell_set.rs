//! A set of a tensor's cells, by their indices.

use std::ops::Range;

use itertools::Itertools;

use super::Bits;
use crate::tensor::shape;

#[derive(Clone, Debug)]
pub struct CellSet {
    pub bits: Bits,
    pub shape: Vec<usize>,
}

impl CellSet {
    pub fn of_cells(cells: impl IntoIterator<Item = Vec<usize>>, shape: &[usize]) -> Self {
        let offsets = cells.into_iter().map(|index| shape::offset_of(&index, shape));
        Self { bits: Bits::at(offsets, shape.iter().product()), shape: shape.to_vec() }
    }

    pub fn is_empty(&self) -> bool {
        self.bits.is_empty()
    }

    pub fn len(&self) -> usize {
        self.bits.count()
    }

    /// In row-major order.
    pub fn cells(&self) -> impl Iterator<Item = Vec<usize>> {
        self.bits.offsets().map(|offset| shape::index_of(offset, &self.shape))
    }

    /// For each axis, the indices that some cell has on it.
    pub fn shadows(&self) -> Vec<Bits> {
        let (mut rest, mut shadows) = (self.bits.clone(), vec![]);
        for (axis, &len) in self.shape.iter().enumerate() {
            let slab: usize = self.shape[axis + 1..].iter().product();
            if slab == 1 {
                shadows.push(rest.clone());
                rest = Bits::from_fn(1, &|_| !rest.is_empty());
                continue;
            }
            let (mut shadow, mut within) = (Bits::none(len), Bits::none(slab));
            let mut next = rest.first();
            while let Some(i) = next.map(|offset| offset / slab) {
                shadow.set(i);
                within.set_from(0, &rest, i * slab..(i + 1) * slab);
                next = rest.first_in((i + 1) * slab..rest.size());
            }
            shadows.push(shadow);
            rest = within;
        }
        shadows
    }
}

/// Every index of a shape, in row-major order.
pub fn all_cells(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> + Clone + use<> {
    lane_through(shape, shape, |_| true)
}

/// The cells that differ from one only on the axes that its lane runs along.
pub fn lane_through<F: Fn(usize) -> bool>(
    index: &[usize],
    shape: &[usize],
    runs_along: F,
) -> itertools::MultiProduct<Range<usize>> {
    let along = |axis| if runs_along(axis) { 0..shape[axis] } else { index[axis]..index[axis] + 1 };
    (0..shape.len()).map(along).multi_cartesian_product()
}
