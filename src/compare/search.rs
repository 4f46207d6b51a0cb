//! Runs a scene with one step changed, and compares the result with an observed output.

use std::cell::Cell;

use itertools::Itertools;

use super::conventions::Change;
use super::excerpt::Differences;
use super::layouts;
use super::observed::Inquiry;
use crate::error::Result;
use crate::frameworks::Rules;
use crate::ops::{Op, Operand, Step};
use crate::rounding::{self, Bounded};
use crate::scene::Run;
use crate::tensor::Tensor;

/// The most work that a search may take, in multiplications. This many take a few seconds.
const BUDGET: f64 = 1e10;
/// However large the current step is, it may be run this many times.
const LEAST_TRIES: f64 = 12.0;
/// The cost of each cell of a result, and the fixed cost of a step, in multiplications.
const CELL_COST: f64 = 25.0;
const STEP_COST: f64 = 1e5;

/// A change to one step.
pub struct Variant {
    pub at: usize,
    pub step: Step,
    pub op: Op,
    pub inputs: Vec<Bounded>,
    /// Set if the result is not what the operator gives.
    pub result: Option<Tensor>,
}

/// The later steps that a variant affects, each resolved again.
type Later = Vec<(usize, Op)>;

/// Runs variants of the steps that lead to an inquiry's, until its budget is spent.
pub struct Search<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub run: &'a Run,
    /// The inquiry's step and the steps that lead to it, in order.
    pub leading: Vec<usize>,
    budget: Cell<f64>,
    /// The latest step at which a variant could not be afforded.
    pub stopped_at: Cell<Option<usize>>,
    /// Whether some variant came near the output, but not within its bounds.
    pub came_near: Cell<bool>,
}

fn cost(op: &Op) -> f64 {
    STEP_COST + op.multiplications() + CELL_COST * op.output().size() as f64
}

impl<'a> Search<'a> {
    pub fn new(inquiry: &'a Inquiry<'a>) -> Self {
        let (run, k) = (&inquiry.comparer.scene.run, inquiry.k);
        let budget = BUDGET.max(LEAST_TRIES * cost(&run.ops()[k])).into();
        let leading = rounding::steps_leading_to(run, k);
        Self { inquiry, run, leading, budget, stopped_at: None.into(), came_near: false.into() }
    }

    /// A sentence on what the search could not afford.
    pub fn left_untried(&self) -> Option<String> {
        let name = self.run.title(self.run.topology().result(self.stopped_at.get()?));
        Some(format!(
            "The search for a cause stopped at {name}, as it would take too long to go on"
        ))
    }

    pub fn own_variant(&self, at: usize, result: Option<Tensor>) -> Variant {
        let (step, op) = (self.run.scene().steps[at].clone(), self.run.ops()[at].clone());
        let inputs = self.run.topology().of_inputs(at, &self.inquiry.tensors);
        Variant { at, step, op, inputs, result }
    }

    pub fn variant(&self, at: usize, change: &Change) -> Result<Variant> {
        let mut variant = self.own_variant(at, None);
        change.apply(&mut variant.step, &mut variant.inputs, &mut variant.result)?;
        if matches!(change, Change::Step(_) | Change::Bordered(..)) {
            let mut operands = self.run.operands(at);
            operands[0].signature = variant.inputs[0].cells.signature();
            variant.op = self.resolved(&variant.step, &operands)?;
        }
        Ok(variant)
    }

    /// Resolves a step under the scene's rules, or under the default ones if those refuse it.
    fn resolved(&self, step: &Step, operands: &[Operand]) -> Result<Op> {
        let (scene, at) = (self.run.scene(), self.run.scene().setting(operands));
        scene.rules.resolve(step, at).or_else(|_| Rules::Default.resolve(step, at))
    }

    /// None unless the variant gives the output. The inner value is the change of layout that this
    /// needs, if any.
    pub fn outcome(&self, variant: &Variant) -> Option<Option<layouts::ChannelMove>> {
        let (judge, (later, values)) = (self.inquiry.judge, self.carried(variant)?);
        let (y, mut bounded) = (&values[self.result_id(self.inquiry.k)], None);
        // A change that changes nothing is no cause.
        if variant.result.is_none() && are_equal(self.run.result(self.inquiry.k), y) {
            return None;
        }
        // A port often changes the layout as well.
        for layout in [None].into_iter().chain(layouts::moves(y.shape()).into_iter().map(Some)) {
            let moved = |tensor: Bounded| match &layout {
                Some(layout) if judge.fits(&layout.shape) => layout.applied(&tensor).ok(),
                Some(_) => None,
                None => Some(tensor),
            };
            if moved(Bounded::exact(y.clone()))
                .is_some_and(|y| judge.might_accept(&y.cells) == Ok(true))
            {
                if bounded.is_none() {
                    bounded = self.bounded(variant, &later, &values).ok();
                }
                if judge.accepts(&moved(bounded.clone()?)?) == Ok(true) {
                    return Some(layout);
                }
                self.came_near.set(true);
            }
        }
        None
    }

    /// The inquiry's result under a variant, if it is of the output's size.
    pub fn result(&self, variant: &Variant) -> Option<Tensor> {
        self.carried(variant)
            .map(|(_, mut values)| values.swap_remove(self.result_id(self.inquiry.k)))
    }

    /// The later steps that a variant affects, and every tensor's cells under it. Shapes are
    /// settled first, since most variants fail there.
    fn carried(&self, variant: &Variant) -> Option<(Later, Vec<Tensor>)> {
        let (run, topology) = (self.run, self.run.topology());
        let (mut operands, mut later) = (run.plan().operands.clone(), vec![]);
        let mut is_changed = vec![false; operands.len()];
        (operands[topology.result(variant.at)], is_changed[topology.result(variant.at)]) =
            (variant.op.output().clone().into(), true);
        for &j in self.leading.iter().filter(|&&j| j > variant.at) {
            if topology.inputs[j].iter().any(|&id| is_changed[id]) {
                let op =
                    self.resolved(&run.scene().steps[j], &topology.of_inputs(j, &operands)).ok()?;
                (operands[topology.result(j)], is_changed[topology.result(j)]) =
                    (op.output().clone().into(), true);
                later.push((j, op));
            }
        }
        let (judge, shape) = (self.inquiry.judge, operands[self.result_id(self.inquiry.k)].shape());
        if !judge.fits(shape) && !layouts::moves(shape).iter().any(|one| judge.fits(&one.shape)) {
            return None;
        }
        let work = cost(&variant.op) + later.iter().map(|(_, op)| cost(op)).sum::<f64>();
        if work > self.budget.get() {
            self.stopped_at.set(self.stopped_at.get().or(Some(variant.at)));
            return None;
        }
        self.budget.update(|left| left - cost(&variant.op));
        let mut values = run.values().to_vec();
        let inputs = variant.inputs.iter().map(|input| input.cells.clone()).collect_vec();
        values[topology.result(variant.at)] =
            variant.result.clone().or_else(|| variant.op.forward(&inputs).ok())?;
        if are_equal(run.result(variant.at), &values[topology.result(variant.at)]) {
            return Some((later, run.values().to_vec()));
        }
        for (j, op) in &later {
            self.budget.update(|left| left - cost(op));
            values[self.result_id(*j)] = op.forward(&topology.of_inputs(*j, &values)).ok()?;
        }
        Some((later, values))
    }

    fn result_id(&self, step: usize) -> usize {
        self.run.topology().result(step)
    }

    fn bounded(
        &self,
        variant: &Variant,
        later: &[(usize, Op)],
        values: &[Tensor],
    ) -> Result<Bounded> {
        let (judge, mut all) = (self.inquiry.judge, self.inquiry.tensors.clone());
        let Variant { at, step, op, inputs, .. } = variant;
        // Bounds take about three times the work of the cells.
        let work = cost(op) + later.iter().map(|(_, op)| cost(op)).sum::<f64>();
        self.budget.update(|left| left - 3.0 * work);
        all[self.result_id(*at)] =
            judge.bounded(step, op, inputs, values[self.result_id(*at)].clone())?;
        for (j, op) in later {
            let (step, inputs) =
                (&self.run.scene().steps[*j], self.run.topology().of_inputs(*j, &all));
            all[self.result_id(*j)] =
                judge.bounded(step, op, &inputs, values[self.result_id(*j)].clone())?;
        }
        Ok(all.swap_remove(self.result_id(self.inquiry.k)))
    }
}

fn are_equal(a: &Tensor, b: &Tensor) -> bool {
    a.signature() == b.signature() && Differences::exact(a, b).is_ok_and(|found| found.count == 0)
}
