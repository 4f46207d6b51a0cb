//! What pad, slice and subsample have in common once their options have become index rules.

use super::{Operator, Region};
use crate::error::Result;
use crate::kernels::{AxisRule, gather, output_shape, scatter_add};
use crate::tensor::{DType, Signature, Tensor};

#[derive(Clone, Debug)]
pub struct Indexed {
    pub rules: Vec<AxisRule>,
    /// The bits of a constant border.
    pub fill: u64,
    pub in_place: bool,
    output: Signature,
}

impl Indexed {
    pub fn new(dtype: DType, rules: Vec<AxisRule>, in_place: bool) -> Self {
        Self { output: Signature::new(dtype, output_shape(&rules)), rules, fill: 0, in_place }
    }

    pub fn filled_with(self, fill: u64) -> Self {
        Self { fill, ..self }
    }

    /// The input cell that an output cell reads, unless it is constant border.
    pub fn source(&self, index: &[usize]) -> Option<Vec<usize>> {
        self.rules.iter().zip(index).map(|(rule, &i)| rule.source(i)).collect()
    }
}

impl Operator for Indexed {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        if self.in_place && self.rules.iter().all(|rule| rule.core().len() == rule.len) {
            let slices: Vec<_> =
                self.rules.iter().map(|rule| rule.core_rule().to_slice()).collect();
            return Ok(input.view(&slices));
        }
        gather(input, &self.rules, self.fill)
    }

    fn backward(&self, _input: &Tensor, _output: &Tensor, upstream: &Tensor) -> Result<Tensor> {
        scatter_add(upstream, &self.rules)
    }

    fn sources(&self, output_cells: &Region) -> Region {
        output_cells.edited(|axes| {
            for (members, rule) in axes.iter_mut().zip(&self.rules) {
                let mut read = vec![false; rule.input_len];
                let sources = (0..rule.len).filter(|&i| members[i]).filter_map(|i| rule.source(i));
                sources.for_each(|source| read[source] = true);
                *members = read;
            }
        })
    }

    fn readers(&self, input_cells: &Region) -> Region {
        input_cells.edited(|axes| {
            for (members, rule) in axes.iter_mut().zip(&self.rules) {
                *members =
                    (0..rule.len).map(|i| rule.source(i).is_some_and(|j| members[j])).collect();
            }
        })
    }
}
