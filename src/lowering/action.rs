//! The record of what a lowering did, and the verbs that both do and record it.

use serde::Serialize;

use super::{Evaluator, Flow, Focus, Graph, Transfer, View, arithmetic};
use crate::error::Result;
use crate::kernels::{AxisRule, Bernoulli, scatter_into};
use crate::tensor::Tensor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum ActionKind {
    View,
    Copy,
    Compute,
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
    /// How many terms each cell of a computed result has. It is 1 except for sums of products and
    /// of windows.
    pub terms: f64,
    /// How many variables existed once the action was done.
    pub variables: usize,
}

impl Action {
    /// The bytes that cross between tiles. `values` supplies the indices of a lookup.
    pub fn bytes_moved(&self, graph: &Graph, values: &Evaluator) -> Result<u64> {
        let mut total = 0;
        for shipment in self.shipments(graph) {
            shipment.count_in(&Focus::RECEIVERS, graph, values, |_, _, bytes| total += bytes)?;
        }
        Ok(total)
    }

    /// The action's work, as a view and the number of operations for each of its cells. Each cell
    /// lies on the tile that does them. None for views and copies.
    pub fn work(&self) -> Option<(View, f64)> {
        let spread = self.transfers.iter().rev().find_map(|transfer| match transfer.flow {
            Flow::Partial => Some(transfer.from),
            Flow::Operand if self.terms == 1.0 => Some(transfer.to),
            Flow::Operand | Flow::Copy | Flow::Matched { .. } | Flow::Read(_) => None,
        });
        let work = spread.map_or((self.result, self.terms), |cells| (cells, 1.0));
        (self.kind == ActionKind::Compute).then_some(work)
    }
}

impl Graph {
    pub fn record(
        &mut self,
        kind: ActionKind,
        title: &str,
        result: View,
        transfers: Vec<Transfer>,
    ) -> View {
        let (title, note, variables) = (title.into(), String::new(), self.variables.len());
        self.actions.push(Action {
            kind,
            title,
            note,
            result,
            transfers,
            draw: None,
            terms: 1.0,
            variables,
        });
        result
    }

    /// Shares this many multiplications among the cells of the action just recorded, if there are any.
    pub fn multiplying(&mut self, multiplications: f64) {
        if let Some(action) = self.actions.last_mut().filter(|_| multiplications > 0.0) {
            action.terms =
                multiplications / self.nodes[action.result.0].signature.size().max(1) as f64;
        }
    }

    /// Explains the action just recorded.
    pub fn note(&mut self, note: impl Into<String>) {
        if let Some(action) = self.actions.last_mut() {
            action.note = note.into();
        }
    }

    /// Records that `after` is a view of `before`, unless it is the very same.
    pub fn viewed(&mut self, title: &str, before: View, after: View) -> View {
        if before == after { after } else { self.record(ActionKind::View, title, after, vec![]) }
    }

    /// Records a view that is a step's whole work, even if it changes nothing.
    pub fn noted_view(&mut self, title: &str, view: View, note: &str) -> View {
        self.record(ActionKind::View, title, view, vec![]);
        self.note(note);
        view
    }

    pub fn index_step(&mut self, title: &str, view: View, rules: &[AxisRule]) -> View {
        let indexed = self.index(view, rules);
        self.viewed(title, view, indexed)
    }

    /// The cells of `to` holding the values of `from`, and the transfer that this takes.
    pub fn assign(&mut self, from: View, to: View) -> (View, Transfer) {
        (
            self.write(to, &[from], |values| Ok(values[0].clone())),
            Transfer { from, to, flow: Flow::Copy },
        )
    }

    pub fn copy(&mut self, title: &str, from: View, to: View) -> View {
        let (written, transfer) = self.assign(from, to);
        self.record(ActionKind::Copy, title, written, vec![transfer])
    }

    /// PopART's `cloneNcopy`.
    pub fn clone_and_copy(&mut self, name: &str, from: View) -> View {
        let clone = self.allocate_like(name, from);
        let copied = self.copy("Clone and copy", from, clone);
        self.note("A clone is fresh storage with every element on the same tile, so nothing moves between tiles.");
        copied
    }

    /// Copies `from` into the part of `whole` that `rules` select.
    pub fn copy_into(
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

    pub fn fill(&mut self, title: &str, storage: View, bits: u64) -> View {
        let signature = self.signature(storage).clone();
        let filled = self.write(storage, &[], move |_| Tensor::full(&signature, bits));
        self.record(ActionKind::Compute, title, filled, vec![])
    }

    /// Computes each cell of `storage` from the same cell of each operand, broadcast to its shape.
    pub fn map<const N: usize>(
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
    pub fn compute(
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
    pub fn reduce_rows(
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
