//! The conventions of a softmax whose scores are masked.

use super::{Change, Convention};
use crate::compare::verdicts::Trial;
use crate::error::Result;
use crate::frameworks::{DEFAULT_OPSET, Rules};
use crate::ops::{Operator, Step};
use crate::tensor::Tensor;

/// A score this low is a mask, and not a score.
const MASKED: f64 = -1e4;

/// The three answers for a row in which every score is masked. None if there is no such row.
pub(super) fn masked_rows(
    trial: &Trial,
    step: &Step,
    inputs: &[Tensor],
) -> Result<Vec<Convention>> {
    let crate::ops::Op::Softmax(op) = Rules::Default.resolve(step, trial.setting(DEFAULT_OPSET))?
    else {
        return Ok(vec![]);
    };
    let (scores, lanes) = (inputs[0].cells()?, op.lanes);
    let mut is_masked = vec![false; inputs[0].size()];
    for lane in 0..if is_masked.is_empty() { 0 } else { lanes.count() } {
        if (0..lanes.len).all(|i| scores.number(lanes.offset(lane, i)) <= MASKED) {
            (0..lanes.len).for_each(|i| is_masked[lanes.offset(lane, i)] = true);
        }
    }
    if !is_masked.contains(&true) {
        return Ok(vec![]);
    }
    let result = op.forward(inputs)?;
    let shares = result.cells()?;
    let filled = |(who, meaning, share): (_, &str, f64)| {
        let result = Tensor::from_fn(op.output(), &mut |i| {
            if is_masked[i] { share.into() } else { shares.get(i) }
        })?;
        Ok(Convention::new(
            who,
            format!("{meaning} for a fully masked row"),
            Change::Shares { result, scores: inputs[0].clone() },
        ))
    };
    let answers = [
        ("a plain softmax, nn.MultiheadAttention", "NaN", f64::NAN),
        ("scaled_dot_product_attention, ONNX Runtime", "zeros", 0.0),
        ("JAX, and any finite mask", "equal shares", 1.0 / lanes.len as f64),
    ];
    answers.into_iter().map(filled).collect()
}

/// A softmax under the mask that the zeros of `observed` show.
pub fn seen_mask(
    trial: &Trial,
    step: &Step,
    x: &Tensor,
    observed: &Tensor,
) -> Result<Option<Convention>> {
    if !matches!(step, Step::Softmax(_)) || observed.size() != x.size() || !x.dtype().is_float() {
        return Ok(None);
    }
    let (scores, seen) = (x.cells()?, observed.cells()?);
    let is_hidden = |i: usize| seen.number(i) == 0.0;
    let masked = Tensor::from_fn(&x.signature(), &mut |i| {
        if is_hidden(i) { f64::NEG_INFINITY.into() } else { scores.get(i) }
    })?;
    let result = Rules::Default
        .resolve(step, trial.setting(DEFAULT_OPSET))?
        .forward(std::slice::from_ref(&masked))?;
    let shares = result.cells()?;
    let result = Tensor::from_fn(&x.signature(), &mut |i| {
        if is_hidden(i) { 0.into() } else { shares.get(i) }
    })?;
    let is_causal = matches!(*x.shape(), [.., rows, columns] if (0..x.size()).all(|i| is_hidden(i) == (i % columns > i / columns % rows)));
    let meaning = if is_causal {
        "a causal mask before the softmax"
    } else {
        "a mask before the softmax, on the cells that are 0"
    };
    Ok(Some(Convention::new("attention", meaning, Change::Shares { result, scores: masked })))
}
