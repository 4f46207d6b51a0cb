//! Interprets a network's outputs: as a number, or as each class's margin over the others.

use super::loss::Meaning;
use super::matrix::Matrix;
use super::points::{Samples, position_of_greatest};

/// The shade of a region deepens at odds of 6 : 4, 7 : 3 and so on, or else at each fifth of the
/// way to the target.
const SHARES: [f64; 5] = [0.5, 0.6, 0.7, 0.8, 0.9];
/// A probability of 0 or 1 is taken to have these log-odds, which float32 cannot tell from it.
const CERTAINTY: f64 = 40.0;

#[derive(Clone, Copy)]
pub enum Answers {
    Numbers,
    /// One output, whose two targets are `low` and 1.
    Either {
        meaning: Meaning,
        low: f64,
    },
    /// An output for each class.
    OneOf {
        meaning: Meaning,
        count: usize,
    },
}

impl Answers {
    pub fn of(meaning: Meaning, outputs: usize, samples: &Samples) -> Self {
        let targets = || samples.all.iter().map(|sample| sample.target);
        let low = if targets().any(|target| target == -1.0) { -1.0 } else { 0.0 };
        let are_two = targets().all(|target| target == low || target == 1.0)
            && [low, 1.0].into_iter().all(|class| targets().any(|target| target == class));
        match (meaning, outputs) {
            (Meaning::Estimate, 1) if !are_two => Self::Numbers,
            (Meaning::Estimate, 2..) if !samples.are_one_hot => Self::Numbers,
            // With targets of −1 and 1, as in a hinge loss, a score need not be a logit.
            (_, 1) if low < 0.0 => Self::Either { meaning: Meaning::Estimate, low },
            (_, 1) => Self::Either { meaning, low },
            (_, count) => Self::OneOf { meaning, count },
        }
    }

    /// The target that stands for each class.
    pub fn classes(self) -> Vec<f64> {
        match self {
            Self::Numbers => vec![],
            Self::Either { low, .. } => vec![low, 1.0],
            Self::OneOf { count, .. } => (0..count).map(|class| class as f64).collect(),
        }
    }

    /// None for a label that the loss ignores.
    pub fn class_of(self, target: f64) -> Option<usize> {
        match self {
            Self::Numbers => None,
            Self::Either { low, .. } => Some(usize::from(target > low.midpoint(1.0))),
            Self::OneOf { count, .. } => (0..count).find(|&class| class as f64 == target),
        }
    }

    pub fn are_probabilities(self) -> bool {
        match self {
            Self::Numbers => false,
            Self::Either { meaning, .. } | Self::OneOf { meaning, .. } => {
                meaning != Meaning::Estimate
            }
        }
    }

    pub fn chosen(self, outputs: &[f64]) -> Option<usize> {
        position_of_greatest(&self.scores(outputs))
    }

    /// A score for each class. For probabilities, the differences between scores are log-odds.
    fn scores(self, outputs: &[f64]) -> Vec<f64> {
        let log = |p: f64| p.ln().clamp(-CERTAINTY, 0.0);
        match self {
            Self::Numbers => vec![],
            Self::Either { meaning: Meaning::Logits, .. } => vec![0.0, outputs[0]],
            Self::Either { meaning: Meaning::Probabilities, .. } => {
                vec![log(1.0 - outputs[0]), log(outputs[0])]
            }
            Self::Either { meaning: Meaning::Estimate, low } => {
                vec![0.0, (2.0 * outputs[0] - 1.0 - low) / (1.0 - low)]
            }
            Self::OneOf { meaning: Meaning::Probabilities, .. } => {
                outputs.iter().copied().map(log).collect()
            }
            Self::OneOf { .. } => outputs.into(),
        }
    }

    /// For each class, how far it leads the best of the others at each point. Where that is above
    /// 0, it is the chosen class.
    pub fn leads(self, outputs: &Matrix) -> Vec<Vec<f64>> {
        let mut leads = vec![vec![]; self.classes().len()];
        for scores in outputs.rows().map(|row| self.scores(row)) {
            let best = position_of_greatest(&scores);
            let others = (0..scores.len()).filter(|&class| Some(class) != best);
            let second = others.map(|class| scores[class]).fold(f64::NEG_INFINITY, f64::max);
            for (class, leads) in leads.iter_mut().enumerate() {
                let rival = |best| if best == class { second } else { scores[best] };
                leads.push(best.map_or(f64::NAN, |best| scores[class] - rival(best)));
            }
        }
        leads
    }

    /// The leads at which a region's shade deepens.
    pub fn levels(self) -> Vec<f64> {
        let level =
            |p: f64| if self.are_probabilities() { (p / (1.0 - p)).ln() } else { 2.0 * p - 1.0 };
        SHARES.map(level).into()
    }

    /// What is drawn as a height or a colour: probabilities where there are any.
    pub fn heights(self, outputs: &Matrix) -> Vec<Vec<f64>> {
        let softmax = |class: usize| {
            let share =
                |row: &[f64]| row.iter().map(|z| (z - row[class]).exp()).sum::<f64>().recip();
            outputs.rows().map(share).collect()
        };
        match self {
            Self::Either { meaning: Meaning::Logits, .. } => {
                vec![outputs.column(0).map(|z| (1.0 + (-z).exp()).recip()).collect()]
            }
            Self::OneOf { meaning: Meaning::Logits, count } => (0..count).map(softmax).collect(),
            Self::OneOf { count, .. } => {
                (0..count).map(|class| outputs.column(class).collect()).collect()
            }
            Self::Numbers | Self::Either { .. } => vec![outputs.column(0).collect()],
        }
    }
}
