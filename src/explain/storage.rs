//! One pass of one step as the Memory and Steps panels see it: its values, and which cells of the
//! scene each stored element stands for.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{CellRef, Explainer, Subject};
use crate::error::{Result, refuse};
use crate::lowering::{Action, Aspect, Evaluator, Graph, Pass, View};
use crate::tensor::{Tensor, shape};

/// Past this many cells in any one tensor or variable, the panels summarise.
pub const MAX_DETAILED_CELLS: usize = 1024;

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct PassRef {
    pub step: usize,
    pub backward: bool,
}

pub struct LoweredPass<'a> {
    pub graph: &'a Graph,
    pub pass: &'a Pass,
    pub actions: &'a [Action],
    pub incoming: Subject,
    pub result: Subject,
    /// Starts from the fast kernels' results, so only this pass is executed.
    pub values: Evaluator<'a>,
}

/// For each element, the cells that refer to it or, for scratch storage, one that it serves.
pub type Anchors = BTreeMap<u32, Vec<CellRef>>;

impl Explainer {
    pub(super) fn lowered(&self, PassRef { step, backward }: PassRef) -> Result<LoweredPass<'_>> {
        let program = self.run.full_program()?;
        let Some(pass) =
            (if backward { program.backward_pass(step) } else { program.forward.get(step) })
        else {
            refuse!("step {step} has no {} pass", if backward { "backward" } else { "forward" });
        };
        let (incoming, result) = match backward {
            false => (Subject::Value(step), Subject::Value(step + 1)),
            true if self.exists(Subject::Gradient(step)) => {
                (Subject::Gradient(step + 1), Subject::Gradient(step))
            }
            true => (Subject::Gradient(step + 1), Subject::Parameters(step + 1)),
        };
        let given = [incoming, Subject::Value(step)]
            .into_iter()
            .chain(backward.then_some(Subject::Value(step + 1)));
        let given = given
            .map(|subject| Ok((self.view(subject)?, self.values(subject)?)))
            .collect::<Result<Vec<_>>>()?;
        let graph = &program.graph;
        let values = Evaluator::new(graph, Aspect::Values).knowing(given);
        Ok(LoweredPass {
            graph,
            pass,
            actions: &graph.actions[pass.actions.clone()],
            incoming,
            result,
            values,
        })
    }

    pub(super) fn anchors(&self, lowered: &LoweredPass) -> Result<Anchors> {
        let mut anchors = Anchors::new();
        for subject in [lowered.result, lowered.incoming] {
            let shape = self.shape(subject)?;
            for (offset, element) in lowered.elements(self.view(subject)?)?.into_iter().enumerate()
            {
                anchors
                    .entry(element)
                    .or_default()
                    .push(self.cell_ref(subject, &shape::index_of(offset, &shape)));
            }
        }
        let mut inherited = Anchors::new();
        // Twice, so that storage early in the pass can inherit from storage late in it.
        let transfers = || lowered.actions.iter().flat_map(|action| &action.transfers);
        for transfer in transfers().chain(transfers().rev()) {
            for (from, to) in
                lowered.elements(transfer.from)?.into_iter().zip(lowered.elements(transfer.to)?)
            {
                for (known, new) in [(from, to), (to, from)] {
                    if let Some(cells) = anchors
                        .get(&known)
                        .or(inherited.get(&known))
                        .filter(|_| !anchors.contains_key(&new))
                    {
                        let cell = cells[0].clone();
                        inherited.entry(new).or_insert_with(|| vec![cell]);
                    }
                }
            }
        }
        anchors.extend(inherited);
        Ok(anchors)
    }
}

impl LoweredPass<'_> {
    pub fn elements(&self, view: View) -> Result<Vec<u32>> {
        self.graph.elements(view)?.to_vec()
    }

    /// The tensor that comes in, and what each action leaves, in order.
    pub fn views(&self) -> impl Iterator<Item = View> {
        [self.pass.incoming].into_iter().chain(self.actions.iter().map(|action| action.result))
    }

    pub fn is_small(&self) -> bool {
        self.views().all(|view| self.graph.signature(view).size() <= MAX_DETAILED_CELLS)
    }

    pub fn value(&self, view: View) -> Result<Tensor> {
        self.values.evaluate(view)
    }

    pub fn bytes_of(&self, variables: std::ops::Range<usize>) -> u64 {
        self.graph.variables[variables]
            .iter()
            .map(|variable| self.graph.signature(variable.view).bytes())
            .sum()
    }
}
