//! One-hot and softmax both work on a matrix whose rows are the lanes of one axis.

use std::ops::Range;

use super::graph::{Graph, View};
use crate::tensor::{Lanes, shape};

/// A way of seeing a tensor as a matrix, and back.
pub struct Rows {
    axis: usize,
    last: usize,
    /// The shape with the axis moved last.
    rolled: Vec<usize>,
    pub matrix: [usize; 2],
}

impl Rows {
    /// Several `axes` are always the last ones, and need no roll.
    pub fn new(shape: &[usize], axes: Range<usize>, lanes: Lanes) -> Self {
        let (axis, mut rolled) = (axes.end.saturating_sub(1), shape.to_vec());
        if !rolled.is_empty() {
            rolled[axis..].rotate_left(1);
        }
        Self {
            axis,
            last: shape.len().saturating_sub(1),
            rolled,
            matrix: [lanes.count(), lanes.len],
        }
    }

    pub fn enter(&self, graph: &mut Graph, name: &str, view: View) -> View {
        let rolled = graph.move_axis(view, self.axis, self.last);
        graph.viewed(&format!("Dim-roll axis {} of {name} to the end", self.axis), view, rolled);
        let matrix = graph.reshape(rolled, &self.matrix);
        graph.viewed(
            &format!("Flatten {name} to {}", shape::describe(&self.matrix)),
            rolled,
            matrix,
        )
    }

    pub fn leave(&self, graph: &mut Graph, matrix: View) -> View {
        let rolled = graph.reshape(matrix, &self.rolled);
        graph.viewed(&format!("Reshape to {}", shape::describe(&self.rolled)), matrix, rolled);
        let view = graph.move_axis(rolled, self.last, self.axis);
        graph.viewed(&format!("Dim-roll the last axis back to {}", self.axis), rolled, view)
    }
}
