//! The losses of a classifier, whose classes lie along axis 1.

use super::writing::number;
use super::{NodeReader, OperatorRow, Wire, no_such, row};
use crate::error::{Result, refuse};
use crate::ops::{Gather, LogSoftmax, Reduce, Step, TakeAlong};
use crate::tensor::shape;

pub const TABLE: &[OperatorRow] = &[
    row("SoftmaxCrossEntropyLoss", ["scores labels weights", ""], |s| {
        let (loss, scores) = (Loss::new(s)?, s.floats()?);
        let logarithms = |x| s.step(Step::LogSoftmax(LogSoftmax::new().axis(1)), &[x]);
        if s.output() > 0 {
            return Ok(logarithms(scores));
        }
        if !loss.is_plain_mean() {
            return loss.of(s, logarithms(s.widened(scores)?));
        }
        let logits = match s.first.rank() {
            ..=2 => scores,
            rank => s.transpose(scores, [0].into_iter().chain(2..rank).chain([1])),
        };
        Ok(s.step(Step::CrossEntropy, &[logits, loss.labels]))
    }),
    row("NegativeLogLikelihoodLoss", ["input target weight", ""], |s| {
        Loss::new(s)?.of(s, s.widened(s.floats()?)?)
    }),
];

#[derive(PartialEq, Eq)]
enum LossReduction {
    None,
    Sum,
    Mean,
}

struct Loss {
    labels: Wire,
    /// A weight for each class.
    weights: Option<Wire>,
    ignored_label: Option<i64>,
    reduction: LossReduction,
}

impl Loss {
    fn new(s: &NodeReader) -> Result<Self> {
        let reduction = match s.text("reduction", "mean")? {
            "none" => LossReduction::None,
            "sum" => LossReduction::Sum,
            "mean" => LossReduction::Mean,
            other => return no_such("reduction", other),
        };
        let (labels, weights) = (s.input(1)?, s.optional(2));
        Ok(Self { labels, weights, ignored_label: s.whole("ignore_index")?, reduction })
    }

    fn is_plain_mean(&self) -> bool {
        self.weights.is_none()
            && self.ignored_label.is_none()
            && self.reduction == LossReduction::Mean
    }

    /// Works out the loss from the logarithms of the classes' probabilities.
    fn of(&self, s: &NodeReader, logarithms: Wire) -> Result<Wire> {
        let (scores, each) = (&s.first.shape, s.of(self.labels)?.shape);
        if scores.len() < 2 || [&scores[..1], &scores[2..]].concat() != each {
            let [scores, each] = [scores, &each].map(|sizes| shape::describe(sizes));
            refuse!("scores of {scores} take a label for each lane along axis 1, not {each}");
        }
        let is_kept =
            self.ignored_label.map(|label| s.step(Step::NotEqual, &[self.labels, number(label)]));
        let or_zero =
            |x| is_kept.map_or(x, |is_kept| s.step(Step::Where, &[is_kept, x, number(0)]));
        // The ignored label need not be a class, so it is not looked up.
        let labels = or_zero(self.labels);
        let column = s.reshape(labels, &[&each[..1], &[1], &each[1..]].concat())?;
        let picked = s.step(Step::TakeAlong(TakeAlong::new().axis(1)), &[logarithms, column]);
        let mut losses = or_zero(s.step(Step::Neg, &[s.reshape(picked, &each)?]));
        let mut shares = None;
        if let Some(weights) = self.weights {
            if s.of(weights)?.shape != [scores[1]] {
                refuse!("the {} classes take one weight each, not {}", scores[1], s.of(weights)?);
            }
            let own = or_zero(s.step(Step::Gather(Gather::new()), &[s.widened(weights)?, labels]));
            (losses, shares) = (s.step(Step::Mul, &[losses, own]), Some(own));
        }
        let sum = |x| s.step(Step::Sum(Reduce::new()), &[x]);
        s.in_own_type(match (&self.reduction, shares.or(is_kept)) {
            (LossReduction::None, _) => losses,
            (LossReduction::Sum, _) => sum(losses),
            (LossReduction::Mean, None) => s.step(Step::Mean(Reduce::new()), &[losses]),
            (LossReduction::Mean, Some(shares)) => s.step(Step::Div, &[sum(losses), sum(shares)]),
        })
    }
}
