//! What pad, slice and subsample have in common once their options have become index rules.

use std::fmt::Debug;

use itertools::Itertools;

use super::{
    Explain, Labelling, Mark, NO_ORIGIN, OnShards, Operand, Operator, Paths, Slope, Tensors,
    ValueRange,
};
use crate::error::Result;
use crate::kernels::{AxisRule, gather, output_shape, scatter_add};
use crate::lowering::Lower;
use crate::tensor::{DType, Signature, Tensor};
use crate::writing::{Named, Working};

#[derive(Clone, Debug)]
pub struct Indexed {
    pub rules: Vec<AxisRule>,
    /// The bits of a constant border.
    pub fill: u64,
    pub in_place: bool,
    pub output: Signature,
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

/// An operator that is no more than its index rules.
pub(crate) trait MovesCells: Lower + Debug + Send + Sync {
    fn indexed(&self) -> &Indexed;

    /// How a result cell finds its source. By default, as a start and a step on each axis.
    fn working(&self, x: &Named, result: &[usize]) -> Working {
        let rules = &self.indexed().rules;
        let sum = |(rule, i): (&AxisRule, &usize)| {
            let distance = if rule.step.abs() == 1 {
                i.to_string()
            } else {
                format!("{i}·{}", rule.step.abs())
            };
            match rule.first {
                0 => distance,
                first => format!("{first} {} {distance}", if rule.step < 0 { "−" } else { "+" }),
            }
        };
        let source = x.cell(&self.indexed().source(result).unwrap_or_default());
        let worked = format!("{x}[{}]", rules.iter().zip(result).map(sum).join(", "));
        let is_plain = rules.iter().all(|rule| rule.first == 0 && rule.step == 1);
        Working::formula(if is_plain { source } else { format!("{worked} = {source}") })
    }
}

impl<T: MovesCells> Operator for T {
    fn output(&self) -> &Signature {
        &self.indexed().output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        let changed = self.indexed().rules.iter().positions(|rule| !rule.is_identity());
        Labelling::alike(operands).with_whole(&changed.collect_vec()).on_shards(OnShards::InPlace)
    }

    fn is_view(&self) -> bool {
        self.indexed().in_place
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let Indexed { rules, fill, in_place, .. } = self.indexed();
        if *in_place && rules.iter().all(|rule| rule.core().len() == rule.len) {
            let windows: Vec<_> = rules.iter().map(|rule| rule.core_rule().to_window()).collect();
            return Ok(inputs[0].view(&windows));
        }
        gather(&inputs[0], rules, *fill)
    }

    fn backward(&self, _: usize, _: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        scatter_add(dy, &self.indexed().rules)
    }
}

impl<T: MovesCells> Explain for T {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        let Indexed { rules, output, .. } = self.indexed();
        let input = rules.iter().map(|rule| rule.input_len).collect_vec();
        Ok(Paths::default().by_axis(&input, &output.shape, &|paths, axis, lanes| {
            let rule = &rules[axis];
            let mut pairs = (0..rule.len).filter_map(|i| Some((rule.source(i)?, i)));
            if rule.is_identity() { paths } else { paths.paired(lanes, rule.len, &mut pairs) }
        }))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        self.working(&at.inputs[0], result)
    }

    fn slope<'a>(&self, _: &'a Tensors, _: usize, _: &[usize], _: &[usize]) -> Slope<'a> {
        Slope::one()
    }

    fn mark_result(&self, result: &[usize]) -> Option<Mark> {
        let mut rules = self.indexed().rules.iter().zip(result);
        rules.any(|(rule, &i)| rule.source(i).is_none()).then_some(Mark::Constant)
    }

    fn mark_source(&self, _: usize, _: &Tensor, source: &[usize]) -> Option<Mark> {
        let is_read = self.indexed().rules.iter().zip(source).all(|(rule, &i)| rule.reads(i));
        (!is_read).then_some(Mark::Unread)
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        Some(result_axis)
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        gather(&of_inputs[0], &self.indexed().rules, NO_ORIGIN.into())
    }

    fn range(&self) -> ValueRange {
        ValueRange::Inherited
    }
}
