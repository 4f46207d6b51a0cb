//! Sets of cells. Every operator here treats axes separately, so whatever one cell reaches through
//! any chain is a product of one index set per axis.

use std::ops::Range;

use itertools::Itertools;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// Whether each index of each axis belongs.
    axes: Vec<Vec<bool>>,
    /// Kept apart from the axes because a scalar has none.
    occupied: bool,
}

impl Region {
    pub fn cell(index: &[usize], shape: &[usize]) -> Self {
        let only = |(&i, &len): (&usize, &usize)| (0..len).map(|j| j == i).collect();
        Self { axes: index.iter().zip(shape).map(only).collect(), occupied: true }
    }

    pub fn all(shape: &[usize]) -> Self {
        Self::cell(&[], &[])
            .edited(|axes| *axes = shape.iter().map(|&len| vec![true; len]).collect())
    }

    /// The region after a change to its axes. An empty region stays empty.
    pub fn edited(&self, edit: impl FnOnce(&mut Vec<Vec<bool>>)) -> Self {
        let mut axes = self.axes.clone();
        edit(&mut axes);
        Self { occupied: self.occupied && axes.iter().all(|axis| axis.contains(&true)), axes }
    }

    pub fn is_empty(&self) -> bool {
        !self.occupied
    }

    pub fn len(&self) -> usize {
        let members = |axis: &Vec<bool>| axis.iter().filter(|&&member| member).count();
        if self.occupied { self.axes.iter().map(members).product() } else { 0 }
    }

    /// The runs of consecutive members along one axis.
    pub fn runs(&self, axis: usize) -> impl Iterator<Item = Range<usize>> + Clone {
        let members = self.axes[axis].iter().positions(|&member| member).map(|i| i..i + 1);
        members.coalesce(|a, b| if a.end == b.start { Ok(a.start..b.end) } else { Err((a, b)) })
    }

    /// The cells' indices in row-major order.
    pub fn cells(&self) -> impl Iterator<Item = Vec<usize>> {
        let members = |axis| self.runs(axis).flatten();
        (0..self.axes.len()).map(members).multi_cartesian_product().take(self.len())
    }
}
