//! A scattered cell, written out from the values that reach it.

use itertools::Itertools;

use super::{Chains, Combining, ScatterOp};
use crate::error::Result;
use crate::kernels::{NOWHERE, stretch};
use crate::ops::{CellSet, Explain, Region, Slope, Tensors, ValueRange};
use crate::tensor::{DType, Signature, Tensor, memory, shape};
use crate::writing::notation::{self, LISTED, counted, list, operand};
use crate::writing::{Calculation, Factor, Named, SumOfProducts, Working};

impl ScatterOp {
    /// The writes to a cell, in order.
    fn writes_to(&self, at: &Tensors, result: &[usize]) -> Vec<Vec<usize>> {
        let links = || self.links(&at.inputs[1].values).expect("the step has been run");
        let chains = Chains { links: at.links.get_or_init(links), cells: self.output.size() };
        let mut writes = vec![];
        chains.list(shape::offset_of(result, &self.output.shape), &mut writes);
        writes.into_iter().map(|write| shape::index_of(write, &self.writes.sizes)).collect()
    }

    /// The input's cell, and then each value that is written to it.
    fn terms<'a>(&self, at: &'a Tensors, result: &[usize]) -> Vec<(&'a Named, Vec<usize>)> {
        let value = |write: Vec<usize>| (&at.inputs[2], self.writes.source(0, &write));
        let values = self.writes_to(at, result).into_iter().map(value);
        [(&at.inputs[0], result.to_vec())].into_iter().chain(values).collect()
    }

    /// Those of these cells that the result takes from the input.
    fn kept_among(&self, at: &Tensors, cells: &Region) -> Result<CellSet> {
        if self.combine != Combining::Set {
            return Ok(cells.clone().into());
        }
        let mut flags = cells.flags()?;
        for target in self.targets(&at.inputs[1].values)? {
            flags.get_mut(target as usize).into_iter().for_each(|flag| *flag = false);
        }
        Ok(CellSet::of_flags(&flags, &self.output.shape))
    }

    /// Each write that lands, as its cell of input `slot` and its cell of the result.
    fn routes(&self, at: &Tensors, slot: usize) -> Result<impl Iterator<Item = [usize; 2]>> {
        let given = &at.inputs[slot].values;
        let own = memory::collected(0..given.size() as u32)?;
        let own =
            stretch(&Tensor::from_words(DType::Uint32, given.shape(), own), &self.writes.sizes)?;
        let routes = own.to_vec::<u32>()?.into_iter().zip(self.targets(&at.inputs[1].values)?);
        Ok(routes.filter(|&(_, to)| to != NOWHERE).map(|(from, to)| [from as usize, to as usize]))
    }
}

impl Explain for ScatterOp {
    fn sources(&self, at: &Tensors, slot: usize, results: &Region) -> Result<CellSet> {
        if slot == 0 {
            return self.kept_among(at, results);
        }
        let (given, is_wanted) = (&at.inputs[slot].values, results.flags()?);
        let mut flags = memory::filled(given.size(), false)?;
        self.routes(at, slot)?.for_each(|[from, to]| flags[from] |= is_wanted[to]);
        Ok(CellSet::of_flags(&flags, given.shape()))
    }

    fn readers(&self, at: &Tensors, slot: usize, sources: &Region) -> Result<CellSet> {
        if slot == 0 {
            return self.kept_among(at, sources);
        }
        let (mut flags, is_wanted) = (memory::filled(self.output.size(), false)?, sources.flags()?);
        self.routes(at, slot)?.for_each(|[from, to]| flags[to] |= is_wanted[from]);
        Ok(CellSet::of_flags(&flags, &self.output.shape))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let terms = self.terms(at, result);
        let (count, (last, index)) = (terms.len(), &terms[terms.len() - 1]);
        let listed = |write: fn(&Named, &[usize]) -> String, sign: &str| {
            list(terms.iter().map(|(tensor, index)| operand(&write(tensor, index))), count, sign)
        };
        let called = |name: &str| {
            let (names, numbers) = (listed(Named::cell, ", "), listed(Named::exact, ", "));
            Working::formula(format!("{name}({names}) = {name}({numbers})"))
        };
        let factors = terms.iter().map(|(tensor, index)| tensor.factor(&index[..]));
        match self.combine {
            _ if count == 1 => Working {
                reason: "nothing is written there".into(),
                ..Working::formula(last.cell(index))
            },
            Combining::Set => {
                let reason = match count - 1 {
                    1 => format!("it takes the place of {}", at.inputs[0].cell(result)),
                    writes => format!("it is the last of {}", counted(writes as u64, "write")),
                };
                Working { reason, ..Working::formula(last.cell(index)) }
            }
            Combining::Add => SumOfProducts::new(factors.map(|factor| vec![factor])).working(),
            Combining::Mul => {
                let numbers = || [factors.map(|factor| factor.number()).collect()].into_iter();
                let calculation = (count <= LISTED).then(|| Calculation::sum(numbers(), 1));
                Working { calculation, ..Working::formula(listed(Named::cell, " × ")) }
            }
            Combining::Max => called("max"),
            Combining::Min => called("min"),
        }
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        slot: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        let (terms, mut slopes) = (self.terms(at, result), vec![]);
        let number = |(tensor, index): &(&Named, Vec<usize>)| match self.output.dtype.is_float() {
            true => self.output.dtype.round(tensor.number(index)),
            false => tensor.number(index),
        };
        self.slopes(&terms.iter().map(number).collect_vec(), at.y.number(result), &mut slopes);
        let own = (0..terms.len()).filter(|&i| (i == 0) == (slot == 0) && terms[i].1 == source);
        let own = own.map(|i| slopes[i]).collect_vec();
        let product = |&slope: &f64| match slope {
            1.0 => vec![],
            _ => vec![Factor::formula(operand(&notation::term(slope)), slope)],
        };
        let terms = own.iter().filter(|&&slope| !self.stops(slope)).map(product).collect_vec();
        let (cell, y) = (at.inputs[slot].cell(source), at.y.cell(result));
        let reason = match self.combine {
            _ if own.is_empty() || !terms.is_empty() => String::new(),
            Combining::Set => format!("a later write to {y} takes the place of {cell}"),
            _ => format!("{cell} loses to another value at {y}"),
        };
        Slope { terms, reason }
    }

    fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize> {
        (slot == 0).then_some(result_axis)
    }

    fn origins(&self, at: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        if self.combine != Combining::Set {
            return Ok(of_inputs[0].clone());
        }
        let output = Signature::new(DType::Uint32, &self.output.shape[..]);
        let op = Self { output, ..self.clone() };
        op.written(&of_inputs[0], &at.inputs[1].values, &op.values(&of_inputs[2])?)
    }

    fn range(&self) -> ValueRange {
        ValueRange::Own
    }
}
