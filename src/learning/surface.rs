//! An iteration's loss as a function of its one or two parameters.

use itertools::Itertools;

use super::iteration::IterationScene;
use super::matrix::numbers;
use super::replay::{CELL_COST, STEP_COST};
use crate::error::{Result, refuse};
use crate::ops::{GradientFlow, Step};
use crate::tensor::{Scalar, Tensor};

pub const MAX_PARAMETERS: usize = 2;

pub struct Surface<'a> {
    at: &'a IterationScene<'a>,
    pub loss: usize,
    /// Each weight, and the tensor that the loss reads for it. They differ if it is updated first.
    pub weights: Vec<[usize; 2]>,
    /// The results between the weights and the loss.
    results: Vec<usize>,
}

/// Everything that a surface depends on. It stays the same for as long as the batch does.
#[derive(PartialEq)]
pub struct Makings(Vec<Step>, Vec<u64>);

impl<'a> Surface<'a> {
    /// None unless the loss depends on one or two cells of weights.
    pub fn of(at: &'a IterationScene<'a>) -> Result<Option<Self>> {
        let cells =
            |weights: &[[usize; 2]]| weights.iter().map(|own| at.value(own[0]).size()).sum();
        let is_few = |count: usize| (1..=MAX_PARAMETERS).contains(&count);
        let unchanged = at.weights.iter().map(|&id| [id; 2]).collect_vec();
        if at.run.scene().has_own_backward() {
            if !is_few(cells(&unchanged)) || at.value(at.graph.last()).size() != 1 {
                return Ok(None);
            }
            return Self::between(at, unchanged, at.graph.last()).map(Some);
        }
        // The last sum that a weight goes into is its update. The loss is a scalar that is no
        // update.
        let update = |&weight: &usize| {
            let is_update = |&id: &usize| {
                matches!(at.making(id), Some((Step::Add | Step::Sub, _)))
                    && at.shape(id) == at.shape(weight)
            };
            Some([weight, at.readers(weight).filter(is_update).last()?])
        };
        let updated = at.weights.iter().filter_map(update).collect_vec();
        let in_update = at.ancestry(&updated.iter().map(|own| own[1]).collect_vec());
        let is_loss = |&id: &usize| {
            let value = at.value(id);
            let is_end = at.readers(id).next().is_none();
            at.is_learned[id]
                && !in_update[id]
                && is_end
                && value.size() == 1
                && value.dtype().is_float()
        };
        for loss in at.results().filter(is_loss) {
            let read = at.ancestry(&[loss]);
            let is_after = updated.iter().any(|own| read[own[1]]);
            let weights = if is_after { &updated } else { &unchanged };
            let weights = weights.iter().copied().filter(|own| read[own[1]]).collect_vec();
            if is_few(cells(&weights)) {
                let surface = Self::between(at, weights, loss)?;
                if surface.gradients(&surface.here()?)?.iter().all(Option::is_some) {
                    return Ok(Some(surface));
                }
            }
        }
        Ok(None)
    }

    fn between(at: &'a IterationScene<'a>, weights: Vec<[usize; 2]>, loss: usize) -> Result<Self> {
        let (read, mut varies) = (at.ancestry(&[loss]), vec![false; at.is_learned.len()]);
        weights.iter().for_each(|own| varies[own[1]] = true);
        let mut results = vec![];
        for id in at.results().filter(|&id| read[id]) {
            let sources = at.graph.sources(id);
            if !varies[id] && sources.iter().any(|&source| varies[source]) {
                if let Some(&copy) = sources.iter().find(|&&source| at.originals[source].is_some())
                {
                    refuse!(
                        "{} is detached, so the loss cannot be worked out for other weights",
                        at.run.title(copy)
                    );
                }
                varies[id] = true;
                results.push(id);
            }
        }
        Ok(Self { at, loss, weights, results })
    }

    pub fn here(&self) -> Result<Vec<f64>> {
        self.weights.iter().map(|own| numbers(self.at.value(own[0]))).flatten_ok().collect()
    }

    /// The cost of one point, in multiplications.
    pub fn cost(&self) -> f64 {
        let cost = |&id: &usize| {
            let products = self.at.scene.producer(id).map_or(0.0, |op| op.multiplications());
            STEP_COST + CELL_COST * self.at.value(id).size() as f64 + products
        };
        self.results.iter().map(cost).sum()
    }

    pub fn makings(&self) -> Result<Makings> {
        let (mut steps, mut cells) = (vec![], vec![]);
        for (step, sources) in self.results.iter().filter_map(|&id| self.at.making(id)) {
            steps.push(step.clone());
            for &id in sources.iter().filter(|&&id| self.place_of(id).is_none()) {
                cells.extend(numbers(self.at.value(id))?.into_iter().map(f64::to_bits));
            }
        }
        Ok(Makings(steps, cells))
    }

    /// A tensor's index in the list of the weights followed by the results.
    fn place_of(&self, id: usize) -> Option<usize> {
        let among_results = || self.results.binary_search(&id).ok().map(|i| self.weights.len() + i);
        self.weights.iter().position(|own| own[1] == id).or_else(among_results)
    }

    fn inputs(&self, id: usize, values: &[Tensor]) -> Vec<Tensor> {
        let value =
            |&id: &usize| self.place_of(id).map_or(self.at.value(id), |place| &values[place]);
        self.at.graph.sources(id).iter().map(value).cloned().collect()
    }

    fn values(&self, point: &[f64]) -> Result<Vec<Tensor>> {
        let (mut values, mut first) = (Vec::with_capacity(self.results.len() + 2), 0);
        for &[_, id] in &self.weights {
            let of = self.at.value(id).signature();
            values.push(Tensor::from_fn(&of, &mut |i| Scalar::Float(point[first + i]))?);
            first += of.size();
        }
        for &id in &self.results {
            let op = self.at.scene.producer(id).expect("it is a result");
            values.push(op.forward(&self.inputs(id, &values))?);
        }
        Ok(values)
    }

    /// NaN where a step refuses its numbers.
    pub fn loss_at(&self, point: &[f64]) -> f64 {
        let loss = |values: Vec<Tensor>| {
            let loss =
                self.place_of(self.loss).map_or(self.at.value(self.loss), |place| &values[place]);
            Ok(loss.cells()?.number(0))
        };
        self.values(point).and_then(loss).unwrap_or(f64::NAN)
    }

    /// The gradient of each weight, or None if no gradient reaches it.
    fn gradients(&self, point: &[f64]) -> Result<Vec<Option<Tensor>>> {
        let values = self.values(point)?;
        let mut gradients: Vec<Option<Tensor>> = vec![None; values.len()];
        if let Some(place) = self.place_of(self.loss) {
            gradients[place] =
                Some(Tensor::from_fn(&values[place].signature(), &mut |_| Scalar::ONE)?);
        }
        for (i, &id) in self.results.iter().enumerate().rev() {
            let (own, op) =
                (self.weights.len() + i, self.at.scene.producer(id).expect("it is a result"));
            let (Some(dy), inputs) = (gradients[own].take(), self.inputs(id, &values)) else {
                continue;
            };
            for (slot, &source) in self.at.graph.sources(id).iter().enumerate() {
                let flows = op.gradient_flow(slot) == GradientFlow::Flows
                    && inputs[slot].dtype().is_float();
                if let Some(place) = self.place_of(source).filter(|_| flows) {
                    let share = op.backward(slot, &inputs, &values[own], &dy)?;
                    gradients[place] = Some(
                        gradients[place].take().map_or(Ok(share.clone()), |sum| sum.add(&share))?,
                    );
                }
            }
        }
        gradients.truncate(self.weights.len());
        Ok(gradients)
    }

    pub fn gradient_at(&self, point: &[f64]) -> Result<Vec<f64>> {
        let cells = |(gradient, own): (Option<Tensor>, &[usize; 2])| {
            gradient
                .map_or_else(|| Ok(vec![0.0; self.at.value(own[0]).size()]), |own| numbers(&own))
        };
        self.gradients(point)?.into_iter().zip(&self.weights).map(cells).flatten_ok().collect()
    }

    /// The floor of the valley that `start` lies in, by Nelder and Mead's method. None if the loss
    /// only goes on falling.
    pub fn minimum_from(&self, start: &[f64]) -> Option<Vec<f64>> {
        const TRIES: usize = 160;
        let corner = |point: Vec<f64>| {
            let loss = self.loss_at(&point);
            (if loss.is_nan() { f64::INFINITY } else { loss }, point)
        };
        let towards = |from: &[f64], to: &[f64], share: f64| {
            corner(from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect())
        };
        let (n, first) = (start.len(), corner(start.into()));
        let nudged = |axis: usize| {
            let mut point = start.to_vec();
            point[axis] += 0.02 * point[axis].abs().max(1.0);
            corner(point)
        };
        let mut simplex = (0..n).map(nudged).chain([first.clone()]).collect_vec();
        for _ in 0..TRIES {
            simplex.sort_by(|a, b| a.0.total_cmp(&b.0));
            let middle =
                |axis: usize| simplex[..n].iter().map(|own| own.1[axis]).sum::<f64>() / n as f64;
            let (centre, worst) = ((0..n).map(middle).collect_vec(), simplex[n].clone());
            let reflected = towards(&centre, &worst.1, -1.0);
            let other =
                towards(&centre, &worst.1, if reflected.0 < simplex[0].0 { -2.0 } else { 0.5 });
            if reflected.0 < simplex[n - 1].0 {
                simplex[n] = if other.0 < reflected.0 { other } else { reflected };
            } else if other.0 < worst.0 {
                simplex[n] = other;
            } else {
                simplex = simplex.iter().map(|own| towards(&simplex[0].1, &own.1, 0.5)).collect();
            }
        }
        let (least, point) = simplex.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let rises_again = towards(start, &point, 1.5).0 - least > 1e-4 * (first.0 - least);
        (least.is_finite() && rises_again).then_some(point)
    }
}
