//! A learning rate that suits a scene, found by trying the first steps.

use super::LoopOptimizer;
use super::objective::Objective;
use crate::error::{Result, refuse};
use crate::scene::{Run, run};
use crate::tensor::Tensor;

/// The rate for a scene on which no step can be tried.
const USUAL_RATE: f64 = 0.01;
const SMALLEST_EXPONENT: i32 = -12;
const TRIED_STEPS: usize = 20;

/// Where training begins.
pub struct Start {
    scored: Run,
    loss: f64,
    /// Each weight's id in `scored`, and its gradient.
    gradients: Vec<(usize, Tensor)>,
}

fn loss_of(scored: &Run) -> Result<f64> {
    Ok(scored.value(scored.topology().last())?.cells()?.number(0))
}

impl Start {
    pub fn new(forms: &Run, objective: &Objective, weights: &[usize]) -> Result<Self> {
        let scored = run(&objective.scene(forms)?)?;
        let ids = weights.iter().map(|&own| scored.id(&forms.topology().names[own]));
        let ids: Vec<_> = ids.collect::<Result<_>>()?;
        let start = Self::at(scored, ids.into_iter())?;
        if !start.loss.is_finite() {
            refuse!(at "loss", "the loss is {} before the first step", start.loss);
        }
        Ok(start)
    }

    fn at(scored: Run, weights: impl Iterator<Item = usize>) -> Result<Self> {
        let gradients = weights.map(|id| Ok((id, scored.backward(id)?))).collect::<Result<_>>()?;
        Ok(Self { loss: loss_of(&scored)?, scored, gradients })
    }

    pub fn is_level(&self) -> Result<bool> {
        Ok(self.slope(|gradient| gradient)? == 0.0)
    }

    /// How fast the loss falls along a direction, which is given for each cell by its gradient.
    fn slope(&self, direction: fn(f64) -> f64) -> Result<f64> {
        self.gradients.iter().try_fold(0.0, |sum, (_, gradient)| {
            let cells = gradient.cells()?;
            let shares = (0..gradient.size()).map(|i| cells.number(i) * direction(cells.number(i)));
            Ok(sum + shares.sum::<f64>())
        })
    }

    /// Adam's rate is a distance, so large weights need a larger one to get anywhere.
    fn reach(&self) -> Result<f64> {
        let (mut sum, mut count) = (0.0, 0);
        for &(id, _) in &self.gradients {
            let weight = self.scored.value(id)?;
            let cells = weight.cells()?;
            sum += (0..weight.size()).map(|i| cells.number(i).abs()).sum::<f64>();
            count += weight.size();
        }
        Ok((sum / count as f64 / 20.0).max(0.03))
    }

    /// The largest of 0.3, 0.1, 0.03 … whose first step lowers the loss by half of what the slope
    /// predicts. On a parabola, that is at most half the rate at which descent diverges.
    pub fn rate(&self, optimizer: LoopOptimizer) -> Result<f64> {
        // Adam's first step is the rate itself in each cell, and momentum goes on to longer steps.
        let (direction, largest): (fn(f64) -> f64, f64) = match optimizer {
            LoopOptimizer::Sgd => (|gradient| gradient, 0.3),
            LoopOptimizer::Momentum => (|gradient| 3.0 * gradient, 0.1),
            LoopOptimizer::Adam => (
                |gradient| if gradient == 0.0 { 0.0 } else { 3.0 * gradient.signum() },
                self.reach()?,
            ),
        };
        let slope = self.slope(direction)?;
        if slope == 0.0 || !slope.is_finite() {
            return Ok(USUAL_RATE);
        }
        let decades = (SMALLEST_EXPONENT..0).rev().map(|exponent| 10_f64.powi(-exponent));
        let rates = decades.flat_map(|decade| [3.0 / decade, 1.0 / decade]);
        for rate in rates.filter(|&rate| rate <= largest) {
            let tried = self.after(rate, direction)?;
            if self.loss - loss_of(&tried)? >= rate * slope / 2.0
                && (optimizer != LoopOptimizer::Sgd || self.keeps_falling(rate)?)
            {
                return Ok(rate);
            }
        }
        Ok(USUAL_RATE)
    }

    fn after(&self, rate: f64, direction: fn(f64) -> f64) -> Result<Run> {
        let moved = self.gradients.iter().map(|(id, gradient)| {
            let weight = self.scored.value(*id)?;
            let (from, by) = (weight.cells()?, gradient.cells()?);
            let mut cell = |i| (from.number(i) - rate * direction(by.number(i))).into();
            Ok((*id, Tensor::from_fn(&weight.signature(), &mut cell)?))
        });
        self.scored.with_inputs(moved.collect::<Result<_>>()?)
    }

    /// The loss may be steepest in a direction that the first step hardly takes.
    fn keeps_falling(&self, rate: f64) -> Result<bool> {
        let (rounding, mut later) = (self.loss.abs() * 1e-6, None);
        for _ in 0..TRIED_STEPS {
            let now = later.as_ref().unwrap_or(self);
            let ids = now.gradients.iter().map(|&(id, _)| id);
            let next = Self::at(now.after(rate, |gradient| gradient)?, ids)?;
            if next.loss.is_nan() || next.loss > now.loss + rounding {
                return Ok(false);
            }
            later = Some(next);
        }
        Ok(true)
    }
}
