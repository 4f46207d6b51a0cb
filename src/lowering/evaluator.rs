//! Executes a graph. One walk gives tiles, storage references or values, since a view moves all
//! three alike.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Graph, Mapping, Variable, View, ViewOrigin};
use crate::error::{Result, refuse};
use crate::kernels::{concat, gather, permute};
use crate::tensor::{DType, Signature, Tensor, memory};

/// What to find out about each cell of a view.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    /// Its tile, as uint16.
    Tiles,
    /// The number of the element that it refers to, as uint32.
    Elements,
    Values,
}

pub struct Evaluator<'g> {
    graph: &'g Graph,
    aspect: Aspect,
    known: Box<dyn Fn(View) -> Option<Tensor> + 'g>,
}

/// The small tables of tiles and of elements that have been worked out. Without them, each view of
/// a deep network would be followed back to its start.
#[derive(Default)]
pub(super) struct Remembered {
    tables: BTreeMap<(Aspect, View), Tensor>,
    cells: usize,
}

impl Remembered {
    fn offer(&mut self, aspect: Aspect, view: View, table: &Tensor) {
        const MAX_TABLE_CELLS: usize = 1 << 12;
        const MAX_CELLS: usize = 1 << 24;
        if aspect != Aspect::Values && table.size() <= MAX_TABLE_CELLS && self.cells < MAX_CELLS {
            self.cells += table.size();
            self.tables.insert((aspect, view), table.clone());
        }
    }
}

impl<'g> Evaluator<'g> {
    pub fn new(graph: &'g Graph, aspect: Aspect) -> Self {
        Self { graph, aspect, known: Box::new(|_| None) }
    }

    /// Supplies answers, so that nothing before those views is executed.
    pub fn knowing(self, answers: impl IntoIterator<Item = (View, Tensor)>) -> Self {
        let answers: BTreeMap<_, _> = answers.into_iter().collect();
        self.asking(move |view| answers.get(&view).cloned())
    }

    /// Like [`Self::knowing`], for answers that are looked up as they are needed.
    pub fn asking(self, known: impl Fn(View) -> Option<Tensor> + 'g) -> Self {
        Self { known: Box::new(known), ..self }
    }

    /// Each intermediate table is dropped as soon as its last reader is done.
    pub fn evaluate(&self, wanted: View) -> Result<Tensor> {
        let remembered = &self.graph.remembered;
        let (mut readers, mut tables) = (BTreeMap::from([(wanted, 1_usize)]), BTreeMap::new());
        let (mut open, mut missing) = (BTreeSet::from([wanted]), vec![]);
        // Nodes only refer to earlier ones, so one pass downwards counts every reader.
        while let Some(view) = open.pop_last() {
            let kept = || remembered.borrow().tables.get(&(self.aspect, view)).cloned();
            if let Some(table) = (self.known)(view).or_else(kept) {
                tables.insert(view, table);
                continue;
            }
            missing.push(view);
            for need in self.needs(view) {
                *readers.entry(need).or_default() += 1;
                open.insert(need);
            }
        }
        for view in missing.into_iter().rev() {
            let read = |need: View| {
                let left = readers.get_mut(&need)?;
                *left -= 1;
                if *left == 0 { tables.remove(&need) } else { tables.get(&need).cloned() }
            };
            let inputs: Vec<Tensor> = self.needs(view).into_iter().filter_map(read).collect();
            let table = self.execute(view, &inputs)?;
            remembered.borrow_mut().offer(self.aspect, view, &table);
            tables.insert(view, table);
        }
        Ok(tables.remove(&wanted).expect("the wanted view is executed last"))
    }

    fn needs(&self, view: View) -> Vec<View> {
        match &self.graph.nodes[view.0].source {
            ViewOrigin::Variable(variable) => match self.graph.variables[*variable].mapping {
                Mapping::Like(model) if self.aspect == Aspect::Tiles => vec![model],
                _ => vec![],
            },
            ViewOrigin::Written { operands, .. } if self.aspect == Aspect::Values => {
                operands.clone()
            }
            _ => self.graph.parents(view).to_vec(),
        }
    }

    fn execute(&self, view: View, inputs: &[Tensor]) -> Result<Tensor> {
        let node = &self.graph.nodes[view.0];
        match &node.source {
            ViewOrigin::Variable(variable) => {
                self.fresh(&self.graph.variables[*variable], &node.signature, inputs)
            }
            ViewOrigin::Indexed(_, rules) => gather(&inputs[0], rules, 0),
            ViewOrigin::Reshaped(_) => inputs[0].with_shape(&node.signature.shape),
            ViewOrigin::AxisMoved { from, to, .. } => inputs[0].move_axis(*from, *to),
            ViewOrigin::Permuted(_, axes) => permute(&inputs[0], axes),
            ViewOrigin::Picked(_, pick) => pick(inputs),
            ViewOrigin::Joined { axis, .. } => concat(inputs, *axis),
            ViewOrigin::Written { formula, .. } if self.aspect == Aspect::Values => formula(inputs),
            ViewOrigin::Written { .. } => Ok(inputs[0].clone()),
        }
    }

    fn fresh(&self, variable: &Variable, of: &Signature, model: &[Tensor]) -> Result<Tensor> {
        match (self.aspect, &variable.mapping) {
            (Aspect::Tiles, Mapping::Blocks(blocks)) => blocks.layout(&of.shape),
            (Aspect::Tiles, Mapping::Linear(spread)) => spread.layout(&of.shape),
            (Aspect::Tiles, Mapping::Like(_)) => Ok(model[0].clone()),
            (Aspect::Values, _) => Tensor::full(of, variable.constant.unwrap_or(0)),
            (Aspect::Elements, _) => {
                let Ok(end) = u32::try_from(variable.first_element + of.size() as u64) else {
                    refuse!(as Limit, "the lowering allocates more than 2^32 elements, too many to trace");
                };
                let elements = memory::collected(variable.first_element as u32..end)?;
                Ok(Tensor::from_words(DType::Uint32, &of.shape, elements))
            }
        }
    }
}

impl Graph {
    pub fn tiles(&self, view: View) -> Result<Tensor> {
        Evaluator::new(self, Aspect::Tiles).evaluate(view)
    }

    pub fn elements(&self, view: View) -> Result<Tensor> {
        Evaluator::new(self, Aspect::Elements).evaluate(view)
    }

    /// For each cell, whether no earlier cell refers to the same element. None if all are distinct.
    pub fn first_references(&self, view: View) -> Result<Option<Vec<bool>>> {
        if !self.nodes[view.0].may_alias {
            return Ok(None);
        }
        let elements = self.elements(view)?;
        let elements = elements.words::<u32>()?;
        let least = elements.iter().copied().min().unwrap_or(0);
        let span = elements.iter().map(|element| element - least + 1).max().unwrap_or(0);
        let mut unseen = memory::filled(span as usize, true)?;
        let first = |&element: &u32| std::mem::take(&mut unseen[(element - least) as usize]);
        let firsts = memory::collected(elements.iter().map(first))?;
        Ok(firsts.contains(&false).then_some(firsts))
    }
}
