//! Follows the rows of the data through a scene, to see which tensors are functions of one row alone.
//! Only those can be worked out for a point that is not in the batch.

use super::dropout;
use super::iteration::IterationScene;
use super::matrix::{Matrix, RowAxis};
use crate::error::Result;
use crate::ops::{Bits, GradientFlow, Step, Way};
use crate::tensor::Lanes;

/// A tensor, and where its rows lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowTensor {
    pub id: usize,
    pub axis: RowAxis,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowFlow {
    /// The tensor is the same whichever point is asked about.
    Fixed,
    /// A statistic of the batch, which is held at the value that it had for this batch.
    Statistic,
    /// Each of its rows is a function of that row of the data.
    Function(RowAxis, Evaluation),
    /// Its rows also depend on something else that differs by row. The id is that of the first
    /// result to do so.
    Joined(RowAxis, usize),
    /// Its rows depend on one another. The id is that of the first result to mix them.
    Mixed(usize),
}

/// How a function is worked out for other points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evaluation {
    Data,
    Step,
    /// It is a detached copy of this tensor.
    Copy(usize),
    /// In evaluation, where nothing is dropped, it equals this tensor.
    Undropped(usize),
    BatchNorm,
}

pub struct RowAnalysis<'a> {
    pub at: &'a IterationScene<'a>,
    pub data: Vec<RowTensor>,
    pub len: usize,
    /// The flow of each tensor, by id.
    pub flows: Vec<RowFlow>,
}

impl<'a> RowAnalysis<'a> {
    /// Follows the data's rows through the results for which `within` is true, by id.
    pub fn follow(at: &'a IterationScene<'a>, data: &[RowTensor], within: &[bool]) -> Result<Self> {
        let len = data[0].axis.map_or(1, |axis| at.shape(data[0].id)[axis]);
        let flows = vec![RowFlow::Fixed; within.len()];
        let mut rows = Self { at, data: data.into(), len, flows };
        for batch in data {
            rows.flows[batch.id] = RowFlow::Function(batch.axis, Evaluation::Data);
        }
        for id in at.results().filter(|&id| within[id]) {
            for &source in at.graph.sources(id) {
                if let Some(original) = at.originals[source] {
                    rows.flows[source] = match rows.flows[original] {
                        RowFlow::Function(axis, _) => {
                            RowFlow::Function(axis, Evaluation::Copy(original))
                        }
                        other => other,
                    };
                }
            }
            if rows.flows[id] == RowFlow::Fixed {
                rows.flows[id] = rows.flow_of(id)?;
            }
        }
        Ok(rows)
    }

    pub fn function(&self, id: usize) -> Option<RowTensor> {
        if let RowFlow::Function(axis, _) = self.flows[id] {
            Some(RowTensor { id, axis })
        } else {
            None
        }
    }

    /// A tensor as a batch, if it has the batch's rows, whatever else they depend on.
    pub fn batch(&self, id: usize) -> Option<RowTensor> {
        match self.flows[id] {
            RowFlow::Function(axis, _) | RowFlow::Joined(axis, _) => Some(RowTensor { id, axis }),
            RowFlow::Fixed | RowFlow::Statistic | RowFlow::Mixed(_) => None,
        }
    }

    pub fn matrix(&self, RowTensor { id, axis }: RowTensor) -> Result<Matrix> {
        Matrix::of(self.at.value(id), axis)
    }

    /// The tensor that this one stands for in evaluation.
    pub fn original(&self, mut id: usize) -> usize {
        while let RowFlow::Function(_, Evaluation::Copy(other) | Evaluation::Undropped(other)) =
            self.flows[id]
        {
            id = other;
        }
        id
    }

    /// An operand that has a row for each of those that lie along `axis` of the result.
    pub fn aligned(&self, result: usize, slot: usize, axis: RowAxis) -> Option<RowTensor> {
        let (at, id) = (self.at, self.at.graph.sources(result)[slot]);
        if at.graph.is_number(id) {
            return None;
        }
        let own = at.scene.producer(result)?.source_axis(slot, axis?)?;
        (at.shape(id).get(own) == Some(&self.len)).then_some(RowTensor { id, axis: Some(own) })
    }

    /// Whether an operand differs by row, though it is not made from the data.
    pub fn is_foreign(&self, result: usize, slot: usize, axis: RowAxis) -> Result<bool> {
        match self.aligned(result, slot, axis).filter(|own| self.batch(own.id).is_none()) {
            Some(own) => Ok(self.at.is_learned[own.id] || !self.matrix(own)?.has_equal_rows()),
            None => Ok(false),
        }
    }

    fn flow_of(&self, id: usize) -> Result<RowFlow> {
        let (step, sources) = self.at.making(id).expect("it is a result");
        let flows = || sources.iter().map(|&source| self.flows[source]);
        if let Some(mixed) = flows().find(|flow| matches!(flow, RowFlow::Mixed(_))) {
            return Ok(mixed);
        }
        let Some(first) = sources.iter().find_map(|&source| self.batch(source)) else {
            return Ok(flows().find(|&flow| flow == RowFlow::Statistic).unwrap_or(RowFlow::Fixed));
        };
        let mut joined = flows()
            .find_map(|flow| if let RowFlow::Joined(_, at) = flow { Some(at) } else { None });
        let Some(axis) = self.row_axis(id)? else {
            return Ok(match step {
                Step::Normalize(_) if joined.is_none() => {
                    RowFlow::Function(first.axis, Evaluation::BatchNorm)
                }
                Step::Mean(_) | Step::Sum(_) | Step::Max(_) | Step::Min(_) | Step::Norm(_) => {
                    RowFlow::Statistic
                }
                _ if joined.is_some() => RowFlow::Statistic,
                _ => RowFlow::Mixed(id),
            });
        };
        if let Some(kept) = dropout::undropped(self, id)? {
            return Ok(RowFlow::Function(axis, Evaluation::Undropped(kept)));
        }
        let op = self.at.scene.producer(id).expect("it is a result");
        for (slot, &source) in sources.iter().enumerate() {
            let is_index =
                op.gradient_flow(slot) == GradientFlow::Undefined && self.batch(source).is_some();
            if joined.is_none() && (is_index || self.is_foreign(id, slot, axis)?) {
                joined = Some(id);
            }
        }
        Ok(joined.map_or(RowFlow::Function(axis, Evaluation::Step), |first| {
            RowFlow::Joined(axis, first)
        }))
    }

    /// The axis of a result that every operand's rows lead to, with each row staying apart from the
    /// others.
    fn row_axis(&self, id: usize) -> Result<Option<RowAxis>> {
        if self.data[0].axis.is_none() {
            return Ok(Some(None));
        }
        let shape = self.at.shape(id);
        'axes: for axis in (0..shape.len()).filter(|&axis| shape[axis] == self.len) {
            for (slot, &source) in self.at.graph.sources(id).iter().enumerate() {
                if let Some(RowTensor { axis: Some(from), .. }) = self.batch(source)
                    && !self.leads_to(id, slot, from, axis)?
                {
                    continue 'axes;
                }
            }
            return Ok(Some(Some(axis)));
        }
        Ok(None)
    }

    fn leads_to(&self, id: usize, slot: usize, from: usize, to: usize) -> Result<bool> {
        let (at, k) = (self.at, self.at.graph.producer(id).expect("it is a result"));
        let (source, result) = (at.shape(at.graph.inputs[k][slot]), at.shape(id));
        if at.run.ops()[k].cell_function().is_some() {
            return Ok(source.len() - from == result.len() - to);
        }
        let paths = at.scene.all_paths(k, slot)?;
        let probes: [fn(usize) -> bool; 3] =
            [|row| row == 0, |row| row % 2 == 0, |row| row % 3 > 0];
        Ok(probes.into_iter().all(|probe| {
            let reached = paths.follow(Way::Forward, cells_in(source, from, probe));
            reached.without(&cells_in(result, to, probe)).is_empty()
        }))
    }
}

fn cells_in(shape: &[usize], axis: usize, is_chosen: fn(usize) -> bool) -> Bits {
    let lanes = Lanes::along(axis..axis + 1, shape);
    let (mut cells, row) = (Bits::none(lanes.size()), Bits::all(lanes.inner));
    for run in (0..lanes.outer * lanes.len).filter(|run| is_chosen(run % lanes.len)) {
        cells.set_from(run * lanes.inner, &row, 0..lanes.inner);
    }
    cells
}
