//! One pass of one step as the Memory and Steps panels see it: its values, and which cells of the
//! scene each stored element stands for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{CellRef, Explainer, Subject};
use crate::error::{Result, refuse};
use crate::lowering::{Action, Aspect, Evaluator, Graph, Shipment, Transfer, View};
use crate::scene::Pass;
use crate::tensor::{Tensor, shape};

/// Past this many cells in any one tensor or variable, the panels summarise.
pub const MAX_DETAILED_CELLS: usize = 1024;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct PassRef {
    pub step: usize,
    pub backward: bool,
}

pub struct LoweredPass<'a> {
    pub graph: &'a Graph,
    pub pass: &'a Pass,
    pub actions: &'a [Action],
    pub incoming: Vec<Subject>,
    pub result: Subject,
    /// Starts from the fast kernels' results, so only this pass is executed.
    pub values: Evaluator<'a>,
}

/// For each element, the cells that refer to it or, for scratch storage, one that it serves.
pub type Anchors = BTreeMap<u32, Vec<CellRef>>;

impl Explainer {
    pub fn lowered(&self, PassRef { step, backward }: PassRef) -> Result<LoweredPass<'_>> {
        let program = self.run.full_program()?;
        let Some(pass) = (if backward {
            program.backward.get(step).and_then(Option::as_ref)
        } else {
            program.forward.get(step)
        }) else {
            refuse!("step {step} has no {} pass", if backward { "backward" } else { "forward" });
        };
        let (incoming, result) = match (backward, pass.gradient_of) {
            (false, _) => {
                let inputs = self.run.topology().inputs[step].iter().map(|&id| Subject::Value(id));
                (
                    inputs.filter(|&input| self.exists(input)).collect(),
                    Subject::Value(self.result(step)),
                )
            }
            (true, Some(id)) => (vec![Subject::Gradient(self.result(step))], Subject::Gradient(id)),
            (true, None) => {
                (vec![Subject::Gradient(self.result(step))], Subject::Parameters(self.result(step)))
            }
        };
        let (graph, shown) = (&program.graph, self.shown_views()?);
        let earlier =
            |view| self.values(*shown.get(&view).filter(|_| view < pass.first_view)?).ok();
        let values = Evaluator::new(graph, Aspect::Values).asking(earlier);
        Ok(LoweredPass {
            graph,
            pass,
            actions: &graph.actions[pass.actions.clone()],
            incoming,
            result,
            values,
        })
    }

    /// The values and gradients that are complete before a pass begins.
    pub fn earlier_than(&self, pass: &Pass) -> Result<Vec<(View, Tensor)>> {
        let earlier = self.shown_views()?.range(..pass.first_view);
        earlier.map(|(&view, &subject)| Ok((view, self.values(subject)?))).collect()
    }

    /// The value or the gradient that each of these views holds.
    fn shown_views(&self) -> Result<&BTreeMap<View, Subject>> {
        self.views.get_or_try_init(|| {
            let shown = self
                .subjects()
                .filter(|own| matches!(own, Subject::Value(_) | Subject::Gradient(_)));
            shown.map(|subject| Ok((self.view(subject)?, subject))).collect()
        })
    }

    pub fn anchors(&self, lowered: &LoweredPass) -> Result<Anchors> {
        let mut anchors = Anchors::new();
        let incoming = lowered.incoming.iter().copied().zip(lowered.pass.incoming.iter().copied());
        for (subject, view) in [(lowered.result, lowered.pass.result)].into_iter().chain(incoming) {
            let shape = self.shape(subject)?;
            for (offset, element) in lowered.elements(view)?.into_iter().enumerate() {
                anchors
                    .entry(element)
                    .or_default()
                    .push(self.cell_ref(subject, &shape::index_of(offset, &shape)));
            }
        }
        let mut inherited = Anchors::new();
        // This is done twice, so that storage early in the pass can inherit from storage late in
        // it.
        let transfers = || lowered.transfers().filter(|transfer| transfer.is_cell_to_cell());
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

    pub fn transfers(&self) -> impl DoubleEndedIterator<Item = &Transfer> {
        self.actions.iter().flat_map(|action| &action.transfers)
    }

    pub fn shipments(&self) -> impl Iterator<Item = Shipment<'_>> {
        self.actions.iter().flat_map(|action| action.shipments(self.graph))
    }

    /// The tensors that come in, and what each action leaves, in order.
    pub fn views(&self) -> impl Iterator<Item = View> {
        self.pass.incoming.iter().copied().chain(self.actions.iter().map(|action| action.result))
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
