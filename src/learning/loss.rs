//! Finds where a prediction meets its target, and from the loss's form what the prediction means.

use super::matrix::width_of;
use super::rows::{RowAnalysis, RowFlow, RowTensor};
use crate::error::Result;
use crate::ops::Step;

/// The largest number that counts as added to a probability only to keep its logarithm finite.
const EPSILON: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// It is meant to equal the target.
    Estimate,
    Logits,
    Probabilities,
}

#[derive(Clone, Copy)]
pub struct Meeting {
    pub prediction: RowTensor,
    pub target: RowTensor,
    pub meaning: Meaning,
}

/// Finds the first sound meeting of a prediction and a target. A target that is itself made from
/// the data is tried last, since a feature looks the same.
pub fn meeting(rows: &RowAnalysis, within: &[bool]) -> Result<Option<Meeting>> {
    let mut made_from_data = None;
    for id in rows.at.results().filter(|&id| within[id]) {
        if let Some(found) = meeting_at(rows, id)?
            && ends_the_model(rows, id, found.prediction.id)?
        {
            if rows.function(found.target.id).is_none() {
                return Ok(Some(found));
            }
            made_from_data.get_or_insert(found);
        }
    }
    Ok(made_from_data)
}

fn meeting_at(rows: &RowAnalysis, id: usize) -> Result<Option<Meeting>> {
    let at = rows.at;
    let (step, sources) = at.making(id).expect("it is a result");
    let is_output = |&source: &usize| at.is_learned[source] && rows.function(source).is_some();
    let slots = match (step, sources) {
        _ if rows.original(id) != id => return Ok(None),
        (Step::Sub | Step::Mul | Step::Matmul, [a, _]) if is_output(a) => [0, 1],
        (Step::Sub | Step::Mul | Step::Matmul | Step::Where, _) => [1, 0],
        (Step::CrossEntropy | Step::TakeAlong(_), _) | (Step::Index(_), [_, _, _]) => {
            [0, sources.len() - 1]
        }
        _ => return Ok(None),
    };
    let [output, target] = slots.map(|slot| sources[slot]);
    let is_stray = at.is_detached(target) && at.holders(target).is_empty();
    if !is_output(&output) || at.is_learned[target] || at.graph.is_number(target) || is_stray {
        return Ok(None);
    }
    let output = rows.function(rows.original(output)).expect("it stands for a function");
    let target = match (step, rows.batch(id)) {
        _ if output.axis.is_none() => Some(RowTensor { id: target, axis: None }),
        (Step::CrossEntropy, _) | (Step::Matmul, None) => one_for_each_row(rows, target),
        (_, Some(result)) => rows.aligned(id, slots[1], result.axis),
        (_, None) => None,
    };
    let Some(target) = target else { return Ok(None) };
    let width = |batch: RowTensor| width_of(at.shape(batch.id), batch.axis);
    let is_label = matches!(step, Step::CrossEntropy | Step::TakeAlong(_) | Step::Index(_));
    if width(target) != if is_label { 1 } else { width(output) } || width(output) == 0 {
        return Ok(None);
    }
    let is_share = |&cell: &f64| (0.0..=1.0).contains(&cell) || cell == -1.0;
    let (prediction, meaning, target) = match step {
        Step::Sub => (output, Meaning::Estimate, target),
        Step::CrossEntropy => (output, Meaning::Logits, target),
        _ if !is_label && !rows.matrix(target)?.cells.iter().all(is_share) => return Ok(None),
        _ => {
            let (target, is_of_rest) = plain_target(rows, target);
            match under_logarithm(rows, output.id) {
                Some((_, _, is_rest)) if is_rest != is_of_rest => return Ok(None),
                Some((id, meaning, _)) => match rows.function(rows.original(id)) {
                    Some(prediction) => (prediction, meaning, target),
                    None => return Ok(None),
                },
                None => {
                    let scores = match at.making(output.id) {
                        Some((Step::Neg, &[z])) => rows.function(z).unwrap_or(output),
                        _ => output,
                    };
                    (scores, meaning_of_scores(rows, scores)?, target)
                }
            }
        }
    };
    Ok(Some(Meeting { prediction, target, meaning }))
}

fn one_for_each_row(rows: &RowAnalysis, id: usize) -> Option<RowTensor> {
    let axis = rows.at.shape(id).iter().position(|&len| len == rows.len)?;
    Some(RowTensor { id, axis: Some(axis) })
}

/// Whether no further weight, and no further data, comes after this result. A backward pass by hand
/// reads the weights again, but only those that the prediction has read.
fn ends_the_model(rows: &RowAnalysis, meeting: usize, prediction: usize) -> Result<bool> {
    let at = rows.at;
    if rows.data[0].axis.is_none() && !at.run.scene().has_own_backward() {
        return Ok(true);
    }
    let (used, mut follows) = (at.ancestry(&[prediction]), vec![false; rows.flows.len()]);
    let mut is_unused: Vec<bool> = vec![false; used.len()];
    at.weights.iter().for_each(|&id| is_unused[id] = !used[id]);
    follows[meeting] = rows.batch(meeting).is_some();
    for id in at.results() {
        let (step, sources) = at.making(id).expect("it is a result");
        is_unused[id] = sources.iter().any(|&source| is_unused[source]);
        if !sources.iter().any(|&source| follows[source]) {
            continue;
        }
        if is_unused[id] || matches!(step, Step::CrossEntropy) {
            return Ok(false);
        }
        let Some(RowTensor { axis, .. }) = rows.batch(id) else { continue };
        follows[id] = true;
        let takes_data =
            matches!(step, Step::Add | Step::Sub | Step::TakeAlong(_) | Step::Index(_));
        for (slot, &source) in sources.iter().enumerate() {
            if takes_data && !at.is_learned[source] && rows.is_foreign(id, slot, axis)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn is_near(rows: &RowAnalysis, id: usize, number: f64) -> bool {
    rows.at.number(id).is_some_and(|own| (own - number).abs() <= EPSILON)
}

/// The `y` of `1 - y` or of `-y`, and whether the form was `1 - y`.
fn plain_target(rows: &RowAnalysis, target: RowTensor) -> (RowTensor, bool) {
    match rows.at.making(target.id) {
        Some((Step::Sub, &[one, id])) if is_near(rows, one, 1.0) => {
            (RowTensor { id, ..target }, true)
        }
        Some((Step::Neg, &[id])) => (RowTensor { id, ..target }, false),
        _ => (target, false),
    }
}

/// If this is a multiple of the logarithm of a probability: the tensor that gives the probability,
/// what that holds, and whether it is the probability of the other class.
fn under_logarithm(rows: &RowAnalysis, id: usize) -> Option<(usize, Meaning, bool)> {
    let at = rows.at;
    let is_number = |id| at.graph.is_number(id);
    let of_softplus = |id| match at.making(id) {
        Some((Step::Neg, &[z])) => (z, Meaning::Logits, false),
        _ => (id, Meaning::Logits, true),
    };
    let exponent = |id| if let Some((Step::Exp, &[z])) = at.making(id) { Some(z) } else { None };
    match at.making(rows.original(id))? {
        (Step::Neg | Step::Reshape(_) | Step::Transpose(_) | Step::Clamp, &[inner, ..]) => {
            under_logarithm(rows, inner)
        }
        (Step::Mul | Step::Maximum, &[a, b]) if is_number(a) || is_number(b) => {
            under_logarithm(rows, if is_number(a) { b } else { a })
        }
        (Step::LogSoftmax(_), &[z]) => Some((z, Meaning::Logits, false)),
        (Step::Softplus, &[z]) => Some(of_softplus(z)),
        (Step::Log1p, &[inner]) => match at.making(inner)? {
            (Step::Neg, &[p]) => Some((unguarded(rows, p), Meaning::Probabilities, true)),
            _ => exponent(inner).map(of_softplus),
        },
        (Step::Log | Step::Log2, &[inner]) => {
            let inner = unguarded(rows, inner);
            match at.making(inner) {
                Some((Step::Sub, &[one, p])) if is_near(rows, one, 1.0) => {
                    Some((unguarded(rows, p), Meaning::Probabilities, true))
                }
                Some((Step::Add, &[a, b])) if is_near(rows, a, 1.0) || is_near(rows, b, 1.0) => {
                    exponent(if is_number(a) { b } else { a }).map(of_softplus)
                }
                _ => Some((inner, Meaning::Probabilities, false)),
            }
        }
        _ => None,
    }
}

/// A probability, before it is kept away from 0 and 1.
fn unguarded(rows: &RowAnalysis, id: usize) -> usize {
    let is_end = |&bound: &usize| is_near(rows, bound, 0.0) || is_near(rows, bound, 1.0);
    match rows.at.making(rows.original(id)) {
        Some((Step::Add, &[p, tiny])) if is_near(rows, tiny, 0.0) => unguarded(rows, p),
        Some((Step::Add, &[tiny, p])) if is_near(rows, tiny, 0.0) => unguarded(rows, p),
        Some((Step::Clamp | Step::Maximum | Step::Minimum, [p, bounds @ ..]))
            if bounds.iter().any(is_end) =>
        {
            unguarded(rows, *p)
        }
        _ => id,
    }
}

fn meaning_of_scores(rows: &RowAnalysis, scores: RowTensor) -> Result<Meaning> {
    let is_distribution = |row: &[f64]| {
        row.iter().all(|&cell| cell >= 0.0) && (row.iter().sum::<f64>() - 1.0).abs() <= EPSILON
    };
    let matrix = rows.matrix(scores)?;
    let are_probabilities = matches!(rows.at.making(scores.id), Some((Step::Sigmoid, _)))
        || (matrix.width > 1 && matrix.rows().all(is_distribution));
    Ok(if are_probabilities { Meaning::Probabilities } else { Meaning::Logits })
}

/// Why there is no meeting, if weights do act on these rows.
pub fn obstacle(rows: &RowAnalysis) -> Option<String> {
    let at = rows.at;
    let is_output = |&id: &usize| at.is_learned[id] && rows.function(id).is_some();
    let last = at.results().rfind(is_output)?;
    for id in at.results().filter(|&id| at.graph.sources(id).iter().any(is_output)) {
        let (title, (step, sources)) = (at.run.title(id), at.making(id)?);
        let has_one_a_row = |&source: &usize| at.value(source).size() == rows.len;
        if *step == Step::Sub && at.shape(id) == [rows.len; 2] && sources.iter().all(has_one_a_row)
        {
            return Some(format!(
                "{title} has shape {0}×{0}, so it compares every prediction with every target. Give the two one shape.",
                rows.len
            ));
        }
    }
    let stop = at.readers(last).next().map(|id| (at.run.title(id), rows.flows[id]));
    let mixed = rows.flows.iter().find_map(|flow| match *flow {
        RowFlow::Mixed(id) if at.is_learned[id] => Some(at.run.title(id)),
        _ => None,
    });
    Some(match (mixed, stop) {
        (Some(title), _) => format!(
            "{title} mixes the rows of the batch, so a point has no prediction of its own to draw."
        ),
        (_, Some((title, RowFlow::Joined(..)))) => format!(
            "{title} takes in something else that differs from row to row, such as noise, so no prediction follows from the data alone."
        ),
        _ => "No step compares a prediction with a target, so there is no fit to draw.".into(),
    })
}
