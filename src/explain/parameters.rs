//! The two tensors that belong to a step and not to the graph: a dropout's mask, and the gradients
//! of a one-hot's off and on values.

use super::{Explainer, Subject};
use crate::error::Result;
use crate::ops::{CellSet, DropoutOp, OneHotOp, Op, Operator, Region};
use crate::tensor::{Tensor, shape};
use crate::writing::notation::counted;
use crate::writing::{SumOfProducts, working};

/// Past this many indices, either gradient is taken to come from the whole result.
const MAX_LANES: usize = 256;
/// This many cells are looked at to tell which of the two gradients a set adds into.
const MAX_EXAMINED: usize = 1 << 16;

impl Explainer {
    /// The step that makes a tensor, if it is a dropout with a mask.
    pub fn dropout(&self, id: usize) -> Option<&DropoutOp> {
        self.producer(id)?.masking()
    }

    fn one_hot(&self, id: usize) -> Option<&OneHotOp> {
        if let Some(Op::OneHot(op)) = self.producer(id) { Some(op) } else { None }
    }

    /// Of a one-hot's result, its indices.
    fn first_source(&self, id: usize) -> &Tensor {
        &self.run.values()[self.run.topology().sources(id)[0]]
    }

    /// The cells of the subject's own tensor, or of its step's result, that a selection stands for.
    pub fn selected_cells(&self, subject: Subject, index: &[usize]) -> Result<CellSet> {
        let (id, shape) = (subject.id(), self.shape(Subject::Value(subject.id()))?);
        Ok(match (subject, self.dropout(id), self.one_hot(id)) {
            (Subject::Mask(_), Some(op), _) => Region::cell(index, &shape)
                .edited(|axes| {
                    let stretched =
                        axes.iter_mut().zip(&op.broadcast).filter(|(_, rule)| rule.repeats());
                    stretched.for_each(|(members, _)| members.fill(true));
                })
                .into(),
            (Subject::Parameters(_), _, Some(op)) if op.lanes.count() <= MAX_LANES => {
                let indices = self.first_source(id);
                let summed = |lane: Vec<usize>| {
                    let hot = op.hot(indices.at(&lane));
                    let members = (0..op.lanes.len)
                        .map(|position| (hot == Some(position)) == (index[0] == 1));
                    Region::cell(&lane, indices.shape())
                        .edited(|axes| axes.insert(op.axis, members.collect()))
                };
                Region::all(indices.shape()).cells().map(summed).collect()
            }
            (Subject::Parameters(_), ..) => CellSet::around(Region::all(&shape)),
            (Subject::Value(_) | Subject::Gradient(_) | Subject::Mask(_), ..) => {
                Region::cell(index, &shape).into()
            }
        })
    }

    /// Whether this cell of a one-hot's result holds the on value.
    pub fn is_hot(&self, id: usize, index: &[usize]) -> bool {
        self.one_hot(id).is_some_and(|op| op.is_hot(self.first_source(id), index))
    }

    /// Which of d off and d on these cells of a one-hot's result add into.
    pub fn parameters_reached(&self, id: usize, cells: &CellSet) -> CellSet {
        let sums =
            cells.cells().take(MAX_EXAMINED).map(|index| vec![self.is_hot(id, &index).into()]);
        CellSet::of_cells(sums, &[2])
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
