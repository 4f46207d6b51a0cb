//! Where cells tie, every library gives the same result, but not the same gradient.

use itertools::Itertools;

use super::conventions::{Change, Convention};
use crate::error::Result;
use crate::explain::Explainer;
use crate::ops::all_cells;
use crate::tensor::{Tensor, shape};

#[derive(Clone, Copy)]
pub enum Tie {
    ToTheFirst,
    Shared,
    /// The share of the gradient that passes at the corner of a function.
    Slope(f64),
}

impl Tie {
    pub fn among_maxima() -> Vec<Convention> {
        vec![
            Convention::new(
                "pools, torch.max(x, dim)",
                "ties broken for the first maximum, which gets the whole gradient",
                Change::Tie(Self::ToTheFirst),
            ),
            Convention::new(
                "torch.amax, jnp.max, tf.reduce_max",
                "ties that share the gradient evenly",
                Change::Tie(Self::Shared),
            ),
        ]
    }

    pub fn at_a_kink() -> Vec<Convention> {
        [
            ("relu", "none", 0.0),
            ("maximum in PyTorch and JAX", "half", 0.5),
            ("tf.maximum, tf.clip_by_value", "all", 1.0),
        ]
        .map(|(who, share, slope)| {
            Convention::new(
                who,
                format!("ties that pass {share} of the gradient"),
                Change::Tie(Self::Slope(slope)),
            )
        })
        .into()
    }

    /// What step `k` would add to the gradient of its first input.
    pub fn gradient(self, scene: &Explainer, k: usize) -> Result<Tensor> {
        let (op, at, dy) =
            (&scene.run.ops()[k], scene.tensors_of(k)?, scene.run.result_gradient(k)?);
        let (x, y) = (&at.inputs[0], &at.y);
        let mut sums = vec![0.0; x.values.size()];
        for result in all_cells(y.values.shape()) {
            let best = y.number(&result);
            let winners = op.rivals(0, &result).into_iter().filter(|own| x.number(own) == best);
            let winners = winners.collect_vec();
            let is_tied = || match at.inputs.get(1) {
                Some(other) => op.rivals(1, &result).iter().any(|own| other.number(own) == best),
                None => best == 0.0,
            };
            for (i, winner) in winners.iter().enumerate() {
                let share = match self {
                    Self::ToTheFirst => f64::from(i == 0),
                    Self::Shared => 1.0 / winners.len() as f64,
                    Self::Slope(slope) => {
                        if is_tied() {
                            slope
                        } else {
                            1.0
                        }
                    }
                };
                sums[shape::offset_of(winner, x.values.shape())] += share * dy.at(&result).to_f64();
            }
        }
        Tensor::from_fn(&x.values.signature(), &mut |i| sums[i].into())
    }
}
