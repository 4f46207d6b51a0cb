//! The axes of a picture. They keep their range as long as the drawing fits in it.

use serde::Serialize;

use super::iteration::IterationScene;
use crate::tensor::shape;

pub type Range = [f64; 2];

#[derive(Clone, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct LearningAxis {
    pub title: String,
    pub range: [f64; 2],
    /// The tensors whose labels may name the axis. `column` is its position among their columns.
    pub tensors: Vec<String>,
    pub column: usize,
}

/// Point `i` of `count` evenly spaced points from one end to the other.
pub fn step_along([low, high]: Range, i: usize, count: usize) -> f64 {
    low + (high - low) * i as f64 / (count - 1) as f64
}

/// The least and the greatest of the finite numbers.
pub fn extent(numbers: impl Iterator<Item = f64>) -> Option<Range> {
    let ranges = numbers.filter(|number| number.is_finite()).map(|number| [number; 2]);
    ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// Returns the `kept` range if it holds these numbers, and otherwise widens it to hold them with a
/// margin.
pub fn steady(kept: &mut Option<Range>, numbers: impl Iterator<Item = f64>, margin: f64) -> Range {
    let [low, high] = extent(numbers).unwrap_or([0.0; 2]);
    let room = if high > low { margin * (high - low) } else { low.abs().max(1.0) };
    let [from, to] = kept.unwrap_or([f64::INFINITY, f64::NEG_INFINITY]);
    *kept.insert([
        if low < from { low - room } else { from },
        if high > to { high + room } else { to },
    ])
}

/// Such as `X[:,1]`, or `X` if that is its only column.
pub fn column_title(at: &IterationScene, id: usize, axis: Option<usize>, column: usize) -> String {
    let (title, mut shape) = (at.run.titles().value(id), at.shape(id).to_vec());
    axis.into_iter().for_each(|axis| shape[axis] = 1);
    if shape::size_of(&shape) == 1 {
        return title.whole.clone();
    }
    let written =
        |(own, i): (usize, &usize)| if Some(own) == axis { ":".into() } else { i.to_string() };
    let index: Vec<String> =
        shape::index_of(column, &shape).iter().enumerate().map(written).collect();
    crate::writing::notation::cell(&title.enclosed(&title.whole), &index)
}
