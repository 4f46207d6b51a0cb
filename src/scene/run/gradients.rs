//! A run's gradients. Each is worked out when it is first asked for.

use std::collections::BTreeSet;

use super::Run;
use crate::error::{At, Result};
use crate::scene::cancelling::Cancelling;
use crate::scene::plan::check_budget;
use crate::scene::{GradientReach, Upstream, UpstreamPick};
use crate::tensor::{Tensor, Whole, shape};

impl Run {
    /// The gradient of [`Self::value`], which is zeros if that does not affect the last result.
    /// None for integers, and for what only feeds a one-hot.
    pub fn gradient(&self, k: usize) -> Result<Option<Tensor>> {
        self.check_id(k)?;
        let k = self.when_differentiated(k)?;
        self.has_gradient(k).then(|| self.backward(k)).transpose()
    }

    /// The id of what tensor `k`'s variable held when the gradients were taken. So an updated
    /// weight has the gradient of that pass.
    pub(in crate::scene) fn when_differentiated(&self, k: usize) -> Result<usize> {
        let mut earlier = self.scene.script.iter().flat_map(|script| &script.earlier);
        earlier
            .find(|(now, _)| *now == self.topology().names[k])
            .map_or(Ok(k), |(_, then)| self.id(then))
    }

    /// `[d off, d on]`, if tensor `k` is the result of a one-hot that a gradient reaches.
    pub fn parameter_gradient(&self, k: usize) -> Result<Option<Tensor>> {
        self.check_id(k)?;
        let Some(step) = self.topology().producer(k).filter(|_| self.has_parameter_gradient(k))
        else {
            return Ok(None);
        };
        let compute =
            || self.plan.ops[step].parameter_gradient(&self.inputs(step), &self.backward(k)?);
        self.cached(&self.lazy[k].parameter_gradient, compute).map(Some)
    }

    /// Set if an upstream gradient of ones would come to nothing, whatever the scene's own is.
    pub(crate) fn cancelling(&self) -> Option<&Cancelling> {
        // If there is no room for these gradients, asking for the scene's own will report that.
        self.cancelling.get_or_init(|| Cancelling::of(self).ok().flatten()).as_ref()
    }

    /// The scene's upstream gradient, with an automatic one replaced by what it stands for.
    pub(crate) fn upstream(&self) -> Upstream {
        if !self.scene.upstream.is_auto() {
            return self.scene.upstream.clone();
        }
        Upstream::Picked(self.cancelling().map_or(UpstreamPick::Ones, |found| {
            let index = shape::index_of(found.cell, self.values[self.topology().last()].shape());
            UpstreamPick::Cell { index: Whole::list(index.into_iter().map(|i| i as i64)) }
        }))
    }

    /// The gradient that arrives at a step.
    pub(crate) fn result_gradient(&self, step: usize) -> Result<Tensor> {
        self.backward(self.topology().result(step))
    }

    pub(crate) fn reach(&self, id: usize) -> &GradientReach {
        &self.reach[id]
    }

    pub(crate) fn has_gradient(&self, id: usize) -> bool {
        self.reach[id].has_gradient
    }

    pub(crate) fn has_parameter_gradient(&self, id: usize) -> bool {
        let has_parameters = |k: usize| self.plan.ops[k].has_parameters();
        self.topology().producer(id).is_some_and(has_parameters) && self.reach[id].is_reached
    }

    /// Refuses if the rules give no gradient to a step between this tensor and the last result.
    pub(crate) fn check_backward(&self, id: usize) -> Result<()> {
        self.reach[id].refusal.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn backward(&self, id: usize) -> Result<Tensor> {
        if let Some(gradient) = self.lazy[id].gradient.get() {
            return Ok(gradient.clone());
        }
        self.check_backward(id)?;
        let missing = self.missing_gradients(id);
        check_budget(
            self.bytes.get()
                + missing.iter().map(|&id| self.values[id].signature().bytes()).sum::<u64>(),
        )?;
        let mut gradients = missing
            .into_iter()
            .rev()
            .map(|id| self.cached(&self.lazy[id].gradient, || self.sum_of_shares(id)));
        gradients.try_fold(self.values[id].clone(), |_, gradient| gradient)
    }

    /// The tensor's id, and then in order the results whose gradients it needs and that are not yet
    /// worked out.
    fn missing_gradients(&self, id: usize) -> Vec<usize> {
        let (mut results, mut open) = (BTreeSet::new(), vec![id]);
        while let Some(next) = open.pop() {
            let readers =
                self.reach[next].contributions.iter().map(|&(k, _)| self.topology().result(k));
            open.extend(
                readers
                    .filter(|&own| self.lazy[own].gradient.get().is_none() && results.insert(own)),
            );
        }
        [id].into_iter().chain(results).collect()
    }

    fn sum_of_shares(&self, id: usize) -> Result<Tensor> {
        let (value, ops) = (&self.values[id], &self.plan.ops);
        if id == self.topology().last() {
            return self.upstream().build(value, ops.last()).at("upstream");
        }
        let mut shares = self.reach[id].contributions.iter().map(|&(k, slot)| {
            ops[k].backward(slot, &self.inputs(k), self.result(k), &self.result_gradient(k)?)
        });
        let first = shares.next().unwrap_or_else(|| Tensor::full(&value.signature(), 0))?;
        shares.try_fold(first, |sum, share| sum.add(&share?))
    }
}
