//! A view as NumPy and PyTorch hold one: an offset, and a stride for each axis.

use itertools::Itertools;
use serde::Serialize;

use crate::error::Result;
use crate::lowering::{Graph, View};
use crate::tensor::shape;

/// A larger view is not examined.
const MAX_CELLS: usize = 1 << 22;

#[derive(Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Strides {
    /// The offset and the strides both count elements of the variable.
    Regular { variable: String, offset: usize, strides: Vec<i64> },
    /// No strides describe it, so a library that knows only strides has to copy.
    Irregular,
}

/// None if the view is empty or large.
pub fn of(graph: &Graph, view: View) -> Result<Option<Strides>> {
    if !(1..=MAX_CELLS).contains(&graph.signature(view).size()) {
        return Ok(None);
    }
    let (shape, elements) = (graph.shape(view), graph.elements(view)?);
    let elements = elements.words::<u32>()?;
    let stride = |axis: usize| {
        let row_major: usize = shape[axis + 1..].iter().product();
        match shape[axis] {
            1 => row_major as i64,
            _ => i64::from(elements[row_major]) - i64::from(elements[0]),
        }
    };
    let strides = (0..shape.len()).map(stride).collect_vec();
    // An axis is regular if each of its blocks is the first block shifted by a multiple of its
    // stride.
    let is_regular = |axis: usize| {
        let lanes = shape::Lanes::along(axis..axis + 1, &shape);
        (lanes.inner..lanes.len * lanes.inner)
            .all(|i| i64::from(elements[i]) - i64::from(elements[i - lanes.inner]) == strides[axis])
    };
    let (variable, offset) = graph.locate(elements[0]);
    let (&least, &greatest) = elements.iter().minmax().into_option().expect("it has cells");
    let is_one_variable =
        [least, greatest].iter().all(|&element| graph.locate(element).0 == variable);
    Ok(Some(match is_one_variable && (0..shape.len()).all(is_regular) {
        true => {
            Strides::Regular { variable: graph.variables[variable].name.clone(), offset, strides }
        }
        false => Strides::Irregular,
    }))
}
