//! The record of what a lowering did, and the verbs that both do and record it.

use serde::Serialize;

use super::arithmetic;
use super::graph::{Graph, View};
use crate::error::Result;
use crate::kernels::{AxisRule, Bernoulli, scatter_into};
use crate::tensor::{Tensor, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum ActionKind {
    View,
    Copy,
    Compute,
}

/// How two views of one shape are connected, which decides what crosses between tiles.
#[derive(Clone, Copy)]
pub enum Flow {
    /// Every cell whose tiles differ is sent.
    Copy,
    /// An element is sent once to each other tile that reads it.
    Operand,
    /// Each tile sums its share first, and sends one partial per result element.
    Partial,
}

#[derive(Clone, Copy)]
pub struct Transfer {
    pub from: View,
    pub to: View,
    pub flow: Flow,
}

/// One line of the list of steps.
pub struct Action {
    pub kind: ActionKind,
    pub title: String,
    pub note: String,
    pub result: View,
    pub transfers: Vec<Transfer>,
    /// Set where the result's cells were drawn by workers.
    pub draw: Option<Bernoulli>,
    /// How many variables existed once the action was done.
    pub variables: usize,
}

impl Action {
    /// The bytes that cross between tiles. A count in the model, not measured traffic.
    pub fn bytes_moved(&self, graph: &Graph) -> Result<u64> {
        self.transfers.iter().map(|transfer| transfer.bytes(graph)).sum()
    }
}

impl Transfer {
    fn bytes(&self, graph: &Graph) -> Result<u64> {
        let (from, to) = (graph.tiles(self.from)?, graph.tiles(self.to)?);
        let (from, to) = (from.words::<u16>()?, to.words::<u16>()?);
        let crossing = || (0..from.len()).filter(|&cell| from[cell] != to[cell]);
        let crossings = crossing().count();
        let (carried, far_tiles) = match self.flow {
            Flow::Partial => (self.to, &from),
            Flow::Copy | Flow::Operand => (self.from, &to),
        };
        let width = graph.signature(carried).dtype.width() as u64;
        if crossings == 0 || matches!(self.flow, Flow::Copy) || !graph.nodes[carried.0].may_alias {
            return Ok(crossings as u64 * width);
        }
        let elements = graph.elements(carried)?;
        let elements = elements.words::<u32>()?;
        let mut messages = memory::reserve(crossings)?;
        messages.extend(
            crossing().map(|cell| u64::from(elements[cell]) << 16 | u64::from(far_tiles[cell])),
        );
        messages.dedup();
        messages.sort_unstable();
        messages.dedup();
        Ok(messages.len() as u64 * width)
    }
}

impl Graph {
    pub(super) fn record(
        &mut self,
        kind: ActionKind,
        title: &str,
        result: View,
        transfers: Vec<Transfer>,
    ) -> View {
        let (title, note, variables) = (title.into(), String::new(), self.variables.len());
        self.actions.push(Action { kind, title, note, result, transfers, draw: None, variables });
        result
    }

    /// Explains the action just recorded.
    pub(super) fn note(&mut self, note: impl Into<String>) {
        if let Some(action) = self.actions.last_mut() {
            action.note = note.into();
        }
    }

    /// Records that `after` is a view of `before`, unless it is the very same.
    pub(super) fn viewed(&mut self, title: &str, before: View, after: View) -> View {
        if before == after { after } else { self.record(ActionKind::View, title, after, vec![]) }
    }

    pub(super) fn index_step(&mut self, title: &str, view: View, rules: &[AxisRule]) -> View {
        let indexed = self.index(view, rules);
        self.viewed(title, view, indexed)
    }

    /// The cells of `to` holding the values of `from`, and the transfer that this takes.
    pub(super) fn assign(&mut self, from: View, to: View) -> (View, Transfer) {
        (
            self.write(to, &[from], |values| Ok(values[0].clone())),
            Transfer { from, to, flow: Flow::Copy },
        )
    }

    pub(super) fn copy(&mut self, title: &str, from: View, to: View) -> View {
        let (written, transfer) = self.assign(from, to);
        self.record(ActionKind::Copy, title, written, vec![transfer])
    }

    /// PopART's `cloneNcopy`.
    pub(super) fn clone_and_copy(&mut self, name: &str, from: View) -> View {
        let clone = self.allocate_like(name, from);
        let copied = self.copy("Clone and copy", from, clone);
        self.note("A clone is fresh storage with every element on the same tile, so nothing moves between tiles.");
        copied
    }

    /// Copies `from` into the part of `whole` that `rules` select.
    pub(super) fn copy_into(
        &mut self,
        title: &str,
        from: View,
        whole: View,
        rules: Vec<AxisRule>,
    ) -> View {
        let transfer = Transfer { from, to: self.index(whole, &rules), flow: Flow::Copy };
        let written = self.write(whole, &[whole, from], move |values| {
            scatter_into(&values[0], &values[1], &rules)
        });
        self.record(ActionKind::Copy, title, written, vec![transfer])
    }

    pub(super) fn fill(&mut self, title: &str, storage: View, bits: u64) -> View {
        let signature = self.signature(storage).clone();
        let filled = self.write(storage, &[], move |_| Tensor::full(&signature, bits));
        self.record(ActionKind::Compute, title, filled, vec![])
    }

    /// Computes each cell of `storage` from the same cell of each operand, broadcast to its shape.
    pub(super) fn map<const N: usize>(
        &mut self,
        title: &str,
        storage: View,
        operands: [View; N],
        cell: impl Fn([f64; N]) -> f64 + Send + Sync + 'static,
    ) -> View {
        let result = self.signature(storage).clone();
        self.compute(title, storage, &operands, move |values| {
            arithmetic::map(&result, values, &|cells| cell(std::array::from_fn(|i| cells[i])))
        })
    }

    /// As [`Self::map`], with a formula over whole tensors.
    pub(super) fn compute(
        &mut self,
        title: &str,
        storage: View,
        operands: &[View],
        formula: impl Fn(&[Tensor]) -> Result<Tensor> + Send + Sync + 'static,
    ) -> View {
        let shape = self.shape(storage);
        let operands: Vec<View> =
            operands.iter().map(|&operand| self.broadcast(operand, &shape)).collect();
        let transfers =
            operands.iter().map(|&from| Transfer { from, to: storage, flow: Flow::Operand });
        let written = self.write(storage, &operands, formula);
        self.record(ActionKind::Compute, title, written, transfers.collect())
    }

    /// Folds each row of a matrix, from the left, into a column.
    pub(super) fn reduce_rows(
        &mut self,
        title: &str,
        column: View,
        matrix: View,
        start: f64,
        fold: fn(f64, f64) -> f64,
    ) -> View {
        let result = self.signature(column).clone();
        let to = self.broadcast(column, &self.shape(matrix));
        let written = self.write(column, &[matrix], move |values| {
            arithmetic::fold_rows(&result, &values[0], start, fold)
        });
        self.record(
            ActionKind::Compute,
            title,
            written,
            vec![Transfer { from: matrix, to, flow: Flow::Partial }],
        )
    }
}
