//! A dropout multiplies a cell by its mask and the scale, in either direction.

use super::DropoutOp;
use crate::error::Result;
use crate::ops::{Bits, Cut, Explain, Number, Paths, Slope, Tensors, Uncut, ValueRange};
use crate::tensor::Tensor;
use crate::writing::{Factor, SumOfProducts, Working, working};

impl Explain for DropoutOp {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        Ok(Paths::default())
    }

    fn uncut(&self, at: &Tensors, _: usize) -> Result<Option<Uncut>> {
        let Some(mask) = &at.mask else { return Ok(None) };
        let dropped =
            Bits::of(&mask.values, Number::Zero)?.and(&Bits::of(&at.y.values, Number::Zero)?);
        Ok(Cut::Mask.outside(dropped.complement(), Paths::through))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let Slope { terms, reason } = self.slope(at, 0, result, result);
        let times_x = |factors| [vec![at.inputs[0].factor(result)], factors].concat();
        Working { reason, ..SumOfProducts::new(terms.into_iter().map(times_x)).working() }
    }

    fn slope<'a>(&self, at: &'a Tensors, _: usize, source: &[usize], _: &[usize]) -> Slope<'a> {
        let Some(mask) = &at.mask else {
            let why = if self.training {
                "this ratio keeps every cell"
            } else {
                "inference drops nothing"
            };
            return Slope { reason: why.into(), ..Slope::one() };
        };
        Slope::product(vec![
            Factor::formula(mask.cell(&self.mask_index(source)), mask.number(source)),
            Factor::formula(working::dropout_scale(self.ratio), self.exact_scale()),
        ])
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        Some(result_axis)
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        Ok(of_inputs[0].clone())
    }

    fn range(&self) -> ValueRange {
        ValueRange::Inherited
    }
}
