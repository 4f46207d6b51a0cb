//! Tells from an iteration's graph which tensors are the data, the prediction and the hidden layers.

use itertools::Itertools;

use super::iteration::IterationScene;
use super::loss::{self, Meeting};
use super::matrix::{Matrix, width_of};
use super::points::samples;
use super::rows::{RowAnalysis, RowTensor};
use crate::error::Result;
use crate::ops::Step;
use crate::script::InputRole;

/// Following rows takes a pass over the scene, so at most this many tensors are tried as the data.
const MAX_CANDIDATES: usize = 24;
/// Pairs of vectors are tried as the data, from among this many vectors.
const MAX_PAIRED: usize = 6;
/// With two columns and fewer rows than this, a column of ones may be chance.
const FEWEST_ROWS_WITH_BIAS: usize = 8;

pub struct FittedModel<'a> {
    pub rows: RowAnalysis<'a>,
    pub meeting: Meeting,
    /// The batch's rows of data.
    pub batch: Matrix,
    /// The batch's columns, without any column of ones for a bias.
    pub columns: Vec<usize>,
}

pub enum ModelSearch<'a> {
    Found(FittedModel<'a>),
    /// The data has few enough columns, and this sentence says why it has no picture.
    Obstacle(String),
    Nothing,
}

/// The columns of a batch. A column of ones is left out if that leaves few enough to draw.
pub fn varying_columns(batch: &Matrix) -> Vec<usize> {
    let may_have_bias = match batch.width {
        2 => batch.len() >= FEWEST_ROWS_WITH_BIAS,
        3 => batch.len() > 1,
        _ => false,
    };
    let is_ones = |&column: &usize| may_have_bias && batch.column(column).all(|cell| cell == 1.0);
    let bias = (0..batch.width).rev().find(is_ones);
    (0..batch.width).filter(|&column| Some(column) != bias).collect()
}

/// Each way in which a tensor that depends on no weight could be a batch, the earliest first.
pub fn batches(at: &IterationScene, within: &[bool]) -> Vec<RowTensor> {
    let inputs = at.run.scene().script.iter().flat_map(|script| &script.inputs);
    let data = inputs.filter(|input| input.role != InputRole::Weight);
    let is_read = |&id: &usize| at.readers(id).any(|reader| within[reader]);
    let ids = data.filter_map(|input| at.graph.find(&input.name)).chain(at.graph.results());
    let ids = ids.filter(|&id| !at.is_learned[id] && at.value(id).size() > 0).filter(is_read);
    let axes = |id| match *at.shape(id) {
        [] | [1] | [1, 1] => vec![None],
        [2] => vec![Some(0), None],
        [_] => vec![Some(0)],
        [1, 2] => vec![None, Some(1)],
        [2, 1] => vec![Some(0), None],
        [1, _] => vec![Some(1)],
        [_, 1] => vec![Some(0)],
        [_, _] => vec![Some(0), Some(1)],
        _ => vec![],
    };
    ids.flat_map(|id| axes(id).into_iter().map(move |axis| RowTensor { id, axis })).collect()
}

impl<'a> FittedModel<'a> {
    /// Finds the model. Data of one or two columns is preferred, and of that the earliest, which
    /// has the user's units.
    pub fn find(at: &'a IterationScene<'a>) -> Result<ModelSearch<'a>> {
        let within = match at.run.scene().has_own_backward() {
            true => at.ancestry(&[at.graph.last()]),
            false => vec![true; at.is_learned.len()],
        };
        let width = |batch: &RowTensor| width_of(at.shape(batch.id), batch.axis);
        let len = |batch: &RowTensor| at.value(batch.id).size() / width(batch);
        // A loader takes a batch's rows one by one, and those are too many to try.
        let feeds_weights = |batch: &RowTensor| at.readers(batch.id).any(|id| at.is_learned[id]);
        let all = batches(at, &within);
        let (many, single): (Vec<RowTensor>, Vec<RowTensor>) =
            all.iter().partition(|own| len(own) > 1);
        let many = many.into_iter().filter(|own| len(own) > 2 || feeds_weights(own)).collect_vec();
        let (narrow, wide): (Vec<RowTensor>, Vec<RowTensor>) =
            many.iter().partition(|own| width(own) <= 3);
        let last = |all: Vec<RowTensor>| all.into_iter().tail(MAX_CANDIDATES).map(|own| vec![own]);
        let vectors = narrow.iter().copied().filter(|own| width(own) == 1).take(MAX_PAIRED);
        let pairs = vectors.collect_vec().into_iter().array_combinations();
        let pairs = pairs.filter(|[a, b]| len(a) == len(b)).map(Vec::from).collect_vec();
        let candidates = last(narrow).chain(pairs).chain(last(single)).chain(last(wide));

        let (mut obstacle, mut too_wide) = (None, None);
        for data in candidates {
            let rows = RowAnalysis::follow(at, &data, &within)?;
            let parts: Vec<_> = data.iter().map(|&own| rows.matrix(own)).try_collect()?;
            let batch = Matrix::side_by_side(&parts);
            let columns = varying_columns(&batch);
            let Some(meeting) = loss::meeting(&rows, &within)? else {
                if obstacle.is_none() && columns.len() <= 2 && rows.len > 2 {
                    obstacle = loss::obstacle(&rows);
                }
                continue;
            };
            let model = Self { rows, meeting, batch, columns };
            if !model.is_sound()? {
                continue;
            }
            if model.columns.len() <= 2 {
                return Ok(ModelSearch::Found(model));
            }
            too_wide.get_or_insert(model);
        }
        Ok(too_wide
            .map(ModelSearch::Found)
            .or(obstacle.map(ModelSearch::Obstacle))
            .unwrap_or(ModelSearch::Nothing))
    }

    /// False if the prediction leaves some of the data unread, or if the target is one of the
    /// data's columns. A single row could be any constant, so it counts only if the program holds
    /// the data that it is from.
    fn is_sound(&self) -> Result<bool> {
        let (rows, Meeting { prediction, target, .. }) = (&self.rows, self.meeting);
        let (read, targets) = (rows.at.ancestry(&[prediction.id]), rows.matrix(target)?);
        let is_target = |column| self.batch.column(column).eq(targets.cells.iter().copied());
        let holds_target = self.batch.width > 1
            && rows.function(target.id).is_some()
            && (0..self.batch.width).any(is_target);
        let is_read = rows.data.iter().all(|own| read[own.id]);
        Ok(!holds_target && is_read && (rows.len > 1 || samples(self)?.whole.is_some()))
    }

    /// The tensors that one layer of weights passes to the next.
    pub fn hidden_layers(&self) -> Vec<RowTensor> {
        let (rows, at) = (&self.rows, self.rows.at);
        let read = at.ancestry(&[self.meeting.prediction.id]);
        let layer = |id: usize| {
            let (step, sources) = at.making(id)?;
            let is_weight = |&source: &usize| at.is_learned[source] && rows.batch(source).is_none();
            let units = sources.iter().find_map(|&source| rows.function(rows.original(source)))?;
            let is_summed = |next| matches!(at.making(next), Some((Step::Sum(_), _)));
            let is_layer = match step {
                Step::Matmul | Step::Einsum(_) => true,
                Step::Mul => {
                    width_of(at.shape(id), units.axis) == 1 || at.readers(id).any(is_summed)
                }
                _ => false,
            };
            (is_layer && at.is_learned[units.id] && sources.iter().any(is_weight)).then_some(units)
        };
        at.results().filter(|&id| read[id]).filter_map(layer).unique_by(|own| own.id).collect()
    }
}
