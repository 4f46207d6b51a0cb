//! Operators whose every result cell is one cell of the input, or else 0, by a rule that does not
//! go axis by axis. The rule gives a table of flat offsets, and all else follows from that.

mod lookup;
mod triangle;

use std::ops::Range;

use itertools::Itertools;

pub use self::{
    lookup::{Index, TakeAlong},
    triangle::Triangle,
};
use super::labels::Labels;
use super::operator::{computed, differentiated};
use super::{
    Explain, Labelling, NO_ORIGIN, OnShards, Operand, Operator, Paths, Read, Slope, Tensors,
    ValueRange,
};
use crate::error::Result;
use crate::kernels::{add_picked, pick};
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::tensor::{Signature, Tensor};
use crate::writing::Working;

#[derive(Clone, Debug)]
enum Rule {
    /// These axes of the input are looked up, each in one of the further inputs.
    Lookup(Range<usize>),
    Triangle(Triangle),
}

#[derive(Clone, Debug)]
struct PickOp {
    rule: Rule,
    /// An axis of the input that is looked up has no label.
    labels: Labels,
    input: Signature,
    output: Signature,
}

impl PickOp {
    /// For each result cell, the offset of its cell in the input.
    fn offsets(&self, indices: &[Tensor]) -> Result<Vec<u32>> {
        match &self.rule {
            Rule::Lookup(axes) => self.looked_up(axes.start, indices),
            Rule::Triangle(triangle) => triangle.offsets(&self.output),
        }
    }

    fn offsets_at(&self, at: &Tensors) -> Result<Vec<u32>> {
        self.offsets(&at.inputs[1..].iter().map(|indices| indices.values.clone()).collect_vec())
    }

    /// The same for one cell.
    fn source(&self, at: &Tensors, result: &[usize]) -> Option<Vec<usize>> {
        let mut source = self.labels.source(0, result);
        match &self.rule {
            Rule::Triangle(triangle) => triangle.keeps(result).then_some(source),
            Rule::Lookup(axes) => {
                for (slot, axis) in (1..).zip(axes.clone()) {
                    let index = at.inputs[slot].number(&self.labels.source(slot, result));
                    source[axis] = index.rem_euclid(self.input.shape[axis] as f64) as usize;
                }
                Some(source)
            }
        }
    }

    fn between_input_and_result(&self, site: &Site, is_forward: bool) -> Flow {
        let op = self.clone();
        Flow::linked(site.inputs[1..].to_vec(), self.input.size(), is_forward, move |indices| {
            op.offsets(indices)
        })
    }
}

impl Operator for PickOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        let labelling = Labelling::of(&self.labels).reading(&Read::others(operands.len(), 0));
        match self.rule {
            Rule::Lookup(_) => labelling,
            Rule::Triangle(_) => labelling.on_shards(OnShards::InPlace),
        }
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        match self.row_by_row(&inputs[0], &inputs[1..])? {
            Some(result) => Ok(result),
            None => pick(&inputs[0], &self.offsets(&inputs[1..])?, &self.output.shape, 0),
        }
    }

    fn backward(&self, _: usize, inputs: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        add_picked(dy, &self.offsets(&inputs[1..])?, &self.input)
    }
}

impl Lower for PickOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let (title, model) = match self.rule {
            Rule::Lookup(_) => ("Look up each index", None),
            Rule::Triangle(_) => ("Keep a triangle", Some(site.x())),
        };
        let to = site.allocate(graph, &self.output, model);
        let flow = self.between_input_and_result(site, true);
        let mut transfers = vec![Transfer { from: site.x(), to, flow }];
        for (&indices, axes) in site.inputs.iter().zip(&self.labels.inputs).skip(1) {
            transfers.push(self.labels.fetch((indices, axes), (to, &self.labels.result)));
        }
        let y = computed(self, graph, site, title, to, transfers);
        let whereabouts = site.whereabouts(model);
        graph.note(format!("{whereabouts} A tile fetches once each element that it reads."));
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = graph.allocate_like(site.name, site.x());
        let flow = self.between_input_and_result(site, false);
        let sent = vec![Transfer { from: site.incoming, to, flow }];
        Ok(differentiated(self, graph, site, "Add each cell into its place", to, sent))
    }
}

impl Explain for PickOp {
    fn paths(&self, at: &Tensors, slot: usize) -> Result<Paths> {
        Ok(match slot {
            0 => Paths::picking(self.input.size(), &self.offsets_at(at)?),
            _ => self.labels.paths(slot),
        })
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let Some(source) = self.source(at, result) else {
            return Working::reason("it lies outside the triangle".into());
        };
        let index = |(slot, indices): (usize, &crate::writing::Named)| {
            let cell = self.labels.source(slot, result);
            format!("{} is {}", indices.cell(&cell), indices.exact(&cell))
        };
        Working {
            reason: at.inputs.iter().enumerate().skip(1).map(index).join(" and "),
            ..Working::formula(at.inputs[0].cell(&source))
        }
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        _: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        // A widened set of readers holds cells that read others.
        let is_linked = self.source(at, result).is_some_and(|read| read == source);
        if is_linked { Slope::one() } else { Slope::none(String::new()) }
    }

    fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize> {
        self.labels.source_axis(slot, result_axis)
    }

    fn origins(&self, at: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        pick(&of_inputs[0], &self.offsets_at(at)?, &self.output.shape, NO_ORIGIN.into())
    }

    fn range(&self) -> ValueRange {
        ValueRange::Inherited
    }
}
