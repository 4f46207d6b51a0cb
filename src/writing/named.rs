//! A tensor with the name that it is written by.

use std::ops::Range;

use itertools::Itertools;

use super::{Factor, Working, notation};
use crate::tensor::Tensor;

pub struct Named {
    pub name: String,
    pub values: Tensor,
}

impl Named {
    /// `x[1,2]`
    pub fn cell(&self, index: &[usize]) -> String {
        notation::cell(&self.name, index)
    }

    /// `x[0,:]`
    pub fn lane(&self, index: &[usize], axes: &Range<usize>) -> String {
        let part =
            |(a, i): (usize, &usize)| if axes.contains(&a) { ":".into() } else { i.to_string() };
        notation::cell(&self.name, &index.iter().enumerate().map(part).collect_vec())
    }

    pub fn exact(&self, index: &[usize]) -> String {
        notation::exact(self.values.at(index), self.values.dtype())
    }

    pub fn number(&self, index: &[usize]) -> f64 {
        self.values.at(index).to_f64()
    }

    pub fn factor(&self, index: impl Into<Vec<usize>>) -> Factor<'_> {
        Factor::Cell(self, index.into())
    }

    pub fn equation(&self, index: &[usize], working: Working) -> String {
        working.equation(self.cell(index), self.values.at(index), self.values.dtype())
    }
}
