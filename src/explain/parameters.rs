//! The two tensors that belong to a step and not to the graph: a dropout's mask, and the gradients
//! of a one-hot's off and on values.

use super::{Explainer, Subject};
use crate::error::Result;
use crate::ops::{Bits, CellSet, DropoutOp, OneHotOp, Op, Operator, all_cells, lane_through};
use crate::tensor::{Tensor, shape};
use crate::writing::notation::counted;
use crate::writing::{SumOfProducts, working};

impl Explainer {
    /// The step that makes a tensor, if it is a dropout with a mask.
    pub fn dropout(&self, id: usize) -> Option<&DropoutOp> {
        self.producer(id)?.masking()
    }

    fn one_hot(&self, id: usize) -> Option<&OneHotOp> {
        if let Some(Op::OneHot(op)) = self.producer(id) { Some(op) } else { None }
    }

    /// The first operand of the step that makes a tensor. For a one-hot, that is its indices.
    fn first_source(&self, id: usize) -> &Tensor {
        &self.run.values()[self.run.topology().sources(id)[0]]
    }

    /// The cells of the subject's own tensor, or of its step's result, that a selection stands for.
    pub fn selected_cells(&self, subject: Subject, index: &[usize]) -> Bits {
        let (id, shape) = (subject.id(), self.run.values()[subject.id()].shape());
        match (subject, self.dropout(id)) {
            (Subject::Mask(_), Some(op)) => {
                let copies = lane_through(index, shape, |axis| op.broadcast[axis].repeats());
                CellSet::of_cells(copies, shape).bits
            }
            (Subject::Parameters(_), _) if index[0] == 1 => self.hot_cells(id),
            (Subject::Parameters(_), _) => self.hot_cells(id).complement(),
            _ => self.only(id, index),
        }
    }

    /// The cells of a one-hot's result that hold the on value.
    fn hot_cells(&self, id: usize) -> Bits {
        let (op, indices) = (self.one_hot(id).expect("it is a one-hot's"), self.first_source(id));
        let hot = |(lane, index): (usize, Vec<usize>)| {
            Some(op.lanes.offset(lane, op.hot(indices.at(&index))?))
        };
        Bits::at(all_cells(indices.shape()).enumerate().filter_map(hot), op.output().size())
    }

    /// Whether this cell of a one-hot's result holds the on value.
    pub fn is_hot(&self, id: usize, index: &[usize]) -> bool {
        self.one_hot(id).is_some_and(|op| op.is_hot(self.first_source(id), index))
    }

    /// Which of d off and d on these cells of a one-hot's result add into.
    pub fn parameters_reached(&self, id: usize, cells: &CellSet) -> CellSet {
        let hot = self.hot_cells(id);
        let summed = [cells.bits.clone().without(&hot), hot.and(&cells.bits)];
        CellSet { bits: Bits::from_fn(2, &|sum| !summed[sum].is_empty()), shape: vec![2] }
    }

    pub fn mask_lines(&self, id: usize, index: &[usize]) -> Result<Vec<String>> {
        let (op, mask) =
            (self.dropout(id).expect("a mask has a dropout"), self.with_name(Subject::Mask(id))?);
        let own = op.mask_index(index);
        let (verb, side) =
            if mask.number(index) == 1.0 { ("keeps", "below") } else { ("drops", "at or above") };
        let covered = counted((mask.values.size() / op.mask.mask.size()) as u64, "cell");
        let worker = op.mask.worker(shape::offset_of(&own, &op.mask.mask.shape));
        let input = self.mention(Subject::Value(self.run.topology().sources(id)[0]));
        Ok(vec![
            format!("{} = {} {verb} {covered} of {input}", mask.cell(&own), mask.exact(index)),
            format!(
                "Worker {worker} of its tile drew 16 bits {side} ⌊(1 − {}) × 65536⌋ = {}",
                working::ratio(op.ratio),
                op.mask.threshold
            ),
        ])
    }

    pub fn parameter_lines(&self, id: usize, hot: bool) -> Result<Vec<String>> {
        let (op, indices) =
            (self.one_hot(id).expect("parameters are a one-hot's"), self.first_source(id));
        let (sums, dy) =
            (self.values(Subject::Parameters(id))?, self.with_name(Subject::Gradient(id))?);
        let indices = indices.cells()?;
        let offsets = (0..op.output().size()).filter(|&offset| {
            let (lane, position) = op.lanes.locate(offset);
            (op.hot(indices.get(lane)) == Some(position)) == hot
        });
        let terms =
            offsets.map(|offset| vec![dy.factor(shape::index_of(offset, dy.values.shape()))]);
        let value = if hot { "on" } else { "off" };
        Ok(vec![
            SumOfProducts::new(terms).working().equation(
                format!("d {value}"),
                sums.at(&[hot.into()]),
                sums.dtype(),
            ),
            format!(
                "It sums {dy} over the cells that hold the {value} value. The indices get no gradient"
            ),
        ])
    }
}
