//! Recognises a dropout, whether it is a library's or written by hand with rescaling.

use super::iteration::IterationScene;
use super::matrix::numbers;
use super::rows::RowAnalysis;
use crate::error::Result;
use crate::ops::Step;

/// What a seeded dropout of PyTorch calls its mask.
const MASK_LABEL: &str = "mask";

/// If this result is a dropout or a part of one, the tensor that takes its place in evaluation.
pub fn undropped(rows: &RowAnalysis, id: usize) -> Result<Option<usize>> {
    let at = rows.at;
    let function = |id: usize| rows.function(id).map(|_| id);
    if let Some(masked) = scaled_up(at, id)
        && let Some((kept, factor)) = masking(rows, masked)?
        && factor == 1.0
        && scaled_up(at, kept).is_none()
    {
        return Ok(function(masked));
    }
    if let Some((Step::Dropout(_), &[x])) = at.making(id) {
        let is_masking = at.scene.producer(id).is_some_and(|op| op.masking().is_some());
        return Ok(function(x).filter(|_| is_masking));
    }
    Ok(match masking(rows, id)? {
        Some((kept, factor)) if factor > 1.0 => Some(kept),
        Some((kept, _)) => match scaled_up(at, kept) {
            Some(unscaled) => function(unscaled),
            None => at.readers(id).any(|next| scaled_up(at, next).is_some()).then_some(kept),
        },
        None => None,
    })
}

/// The `h` of `h / keep`, or of `h * (1 / keep)`.
fn scaled_up(at: &IterationScene, id: usize) -> Option<usize> {
    let is_above_one = |id| at.number(id).is_some_and(|factor| factor > 1.0);
    match at.making(id)? {
        (Step::Div, &[h, keep]) if at.number(keep).is_some_and(|p| p > 0.0 && p < 1.0) => Some(h),
        (Step::Mul, &[h, factor]) if is_above_one(factor) => Some(h),
        (Step::Mul, &[factor, h]) if is_above_one(factor) => Some(h),
        _ => None,
    }
}

/// The function whose cells this result either zeroes or multiplies by one factor, and that factor.
fn masking(rows: &RowAnalysis, id: usize) -> Result<Option<(usize, f64)>> {
    let at = rows.at;
    let (kept, mask) = match at.making(id) {
        Some((Step::Mul, &[a, b])) if rows.function(a).is_some() => (a, b),
        Some((Step::Mul, &[a, b])) => (b, a),
        Some((Step::Where, &[mask, kept, zero])) if at.number(zero) == Some(0.0) => (kept, mask),
        _ => return Ok(None),
    };
    let is_drawn = !at.is_learned[mask] && !at.graph.is_number(mask) && rows.batch(mask).is_none();
    if rows.function(kept).is_none() || !is_drawn || at.shape(kept) != at.shape(id) {
        return Ok(None);
    }
    let cells = numbers(at.value(mask))?;
    let factor = cells.iter().copied().fold(0.0, f64::max);
    if cells.iter().any(|&cell| cell != 0.0 && cell != factor) {
        return Ok(None);
    }
    let is_librarys =
        at.clue(mask).is_some_and(|clue| clue.label == MASK_LABEL && clue.variable.is_none());
    if is_librarys && factor != 1.0 && at.value(mask).dtype().is_float() {
        return Ok(Some((kept, if factor == 0.0 { f64::INFINITY } else { factor })));
    }
    // A target of zeros and ones looks the same, but no layer follows it.
    let is_by_hand = factor >= 1.0
        && cells.contains(&0.0)
        && at.shape(mask) == at.shape(id)
        && feeds_a_layer(at, id);
    Ok(is_by_hand.then_some((kept, factor)))
}

fn feeds_a_layer(at: &IterationScene, id: usize) -> bool {
    let mut follows = vec![false; at.is_learned.len()];
    follows[id] = true;
    at.results().any(|result| {
        let (step, sources) = at.making(result).expect("it is a result");
        let is_reached = sources.iter().any(|&source| follows[source]);
        follows[result] |= is_reached;
        is_reached
            && matches!(step, Step::Matmul | Step::Einsum(_))
            && sources.iter().any(|&source| at.is_learned[source] && !follows[source])
    })
}
