//! A scattered cell, written out from the values that reach it.

use itertools::Itertools;

use super::{Chains, Combining, ScatterOp};
use crate::error::Result;
use crate::kernels::NOWHERE;
use crate::ops::labels::Labels;
use crate::ops::{Bits, Cut, Explain, Joining, Paths, Slope, Tensors, Uncut, ValueRange};
use crate::tensor::{DType, Lanes, Signature, Tensor, shape};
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

    /// From input `slot` to its writes, among those by `chosen`, and on to where they land.
    fn written_from(&self, at: &Tensors, slot: usize, chosen: Paths) -> Result<Paths> {
        let targets = self.targets(&at.inputs[1].values)?;
        let landing = targets.iter().enumerate().filter(|&(_, &to)| to != NOWHERE);
        let mut pairs = landing.map(|(write, &to)| (write, to as usize));
        let stretched = Labels::stretching(at.inputs[slot].values.shape(), &self.writes.sizes);
        let lanes = Lanes::along(0..1, &[targets.len()]);
        Ok(stretched.paths(0).then(chosen).paired(lanes, self.output.size(), &mut pairs))
    }

    /// Which cells of the input, or else which writes, are sources of what they are joined into.
    fn joined_terms(&self, at: &Tensors, slot: usize, joining: Joining) -> Result<(Cut, Bits)> {
        let (cells, targets) = (self.output.size(), self.targets(&at.inputs[1].values)?);
        if cells == 0 {
            return Ok((joining.cut(), Bits::none(if slot == 0 { 0 } else { targets.len() })));
        }
        let values = self.values(&at.inputs[2].values)?;
        let (own, values) = (at.inputs[0].values.cells()?, values.cells()?);
        let term = |i: usize| match i.checked_sub(cells) {
            None => (own.number(i), i),
            Some(write) if targets[write] == NOWHERE => (1.0, 0),
            Some(write) => (values.number(write), targets[write] as usize),
        };
        let open = joining.sources(&at.y.values, cells + targets.len(), &term)?;
        Ok((joining.cut(), open.part(if slot == 0 { 0..cells } else { cells..open.size() })))
    }
}

impl Explain for ScatterOp {
    fn paths(&self, at: &Tensors, slot: usize) -> Result<Paths> {
        if slot > 0 {
            return self.written_from(at, slot, Paths::default());
        }
        let (size, is_set) = (self.output.size(), self.combine == Combining::Set);
        let replaced =
            self.targets(&at.inputs[1].values)?.into_iter().filter(|&to| is_set && to != NOWHERE);
        Ok(Paths::through(Bits::at(replaced.map(|to| to as usize), size).complement()))
    }

    fn uncut(&self, at: &Tensors, slot: usize) -> Result<Option<Uncut>> {
        let (cells, offsets) = (self.output.size(), &at.inputs[1].values);
        let (cut, open) = match (self.combine, slot) {
            (Combining::Add, _) | (_, 1) | (Combining::Set, 0) => return Ok(None),
            (Combining::Set, _) => {
                let last =
                    self.links(offsets)?.into_iter().take(cells).filter(|&write| write != NOWHERE);
                (Cut::Choice, Bits::at(last.map(|write| write as usize), offsets.size()))
            }
            (Combining::Mul, _) => self.joined_terms(at, slot, Joining::Product)?,
            (Combining::Max | Combining::Min, _) => {
                self.joined_terms(at, slot, Joining::Extreme)?
            }
        };
        let open = Paths::through(open);
        Ok(cut.leaving(if slot == 0 { open } else { self.written_from(at, slot, open)? }))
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

    fn keeps_units(&self, slot: usize) -> bool {
        slot != 1
    }
}
