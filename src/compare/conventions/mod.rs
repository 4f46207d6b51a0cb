//! The conventions on which libraries differ, although each accepts the step. Compare lists the
//! result of each, and "What I got" tries them as causes.

mod softmax;
mod windows;

use itertools::Itertools;

use self::softmax::masked_rows;
pub use self::softmax::seen_mask;
pub use self::windows::listed;
use self::windows::{before_a_stride, kernels, paddings, pools, upsamplings};
use super::ties::Tie;
use super::verdicts::Trial;
use crate::error::Result;
use crate::frameworks::{DEFAULT_OPSET, Rules};
use crate::ops::{AvgPool, Conv, Coordinates, Gelu, Pad, Pads, ResizeMode, Step};
use crate::rounding::Bounded;
use crate::tensor::Tensor;

pub const EPSILONS: [(&str, f64); 4] =
    [("PyTorch, ONNX", 1e-5), ("Keras", 1e-3), ("Flax's layer norm", 1e-6), ("BERT", 1e-12)];

pub struct Convention {
    /// Who follows it, if anyone does.
    pub who: &'static str,
    /// What it is, in words that can follow "It is what you get with".
    pub meaning: String,
    pub change: Change,
}

pub enum Change {
    /// The step with other options.
    Step(Step),
    /// The same step, with other cells for the operand in this slot.
    Operand(usize, Tensor),
    /// A pad of the first operand, and then other options.
    Bordered(Pad, Step),
    /// A softmax's result that no options give, and the scores that it stands for.
    Shares { result: Tensor, scores: Tensor },
    /// The same result, and another gradient.
    Tie(Tie),
}

impl Convention {
    pub fn new(who: &'static str, meaning: impl Into<String>, change: Change) -> Self {
        Self { who, meaning: meaning.into(), change }
    }

    /// The step's result under a convention that leaves the operands' shapes as they are.
    pub fn result(&self, trial: &Trial, own: &Step, inputs: &[Tensor]) -> Result<Tensor> {
        let (mut step, mut result) = (own.clone(), None);
        let mut inputs = inputs.iter().cloned().map(Bounded::exact).collect_vec();
        self.change.apply(&mut step, &mut inputs, &mut result)?;
        let inputs = inputs.into_iter().map(|input| input.cells).collect_vec();
        let op = Rules::Default.resolve(&step, trial.setting(DEFAULT_OPSET))?;
        result.map_or_else(|| op.forward(&inputs), Ok)
    }
}

impl Change {
    /// Changes a step and its inputs. If they alone do not give the convention's result, it sets
    /// `result` too.
    pub fn apply(
        &self,
        step: &mut Step,
        inputs: &mut [Bounded],
        result: &mut Option<Tensor>,
    ) -> Result<()> {
        match self {
            Self::Step(other) => *step = other.clone(),
            Self::Operand(slot, cells) => inputs[*slot].cells = cells.clone(),
            Self::Bordered(pad, other) => {
                let Bounded { cells, bounds } = &inputs[0];
                let bounds = bounds.as_ref().map(|bounds| bounds.pad(pad)).transpose()?;
                (inputs[0], *step) = (Bounded { cells: cells.pad(pad)?, bounds }, other.clone());
            }
            Self::Shares { result: shares, scores } => {
                (inputs[0].cells, *result) = (scores.clone(), Some(shares.clone()));
            }
            Self::Tie(_) => {}
        }
        Ok(())
    }
}

pub fn of(trial: &Trial, step: &Step, inputs: &[Tensor]) -> Result<Vec<Convention>> {
    let with = |who, meaning: &str, step| Convention::new(who, meaning, Change::Step(step));
    Ok(match step {
        Step::Pad(pad) => before_a_stride(pad),
        Step::Softmax(_) => masked_rows(trial, step, inputs)?,
        Step::Conv(options) => {
            let layout = options.layout(&trial.operands)?;
            let padded = |pads| Step::Conv(Conv { pads, ..options.clone() });
            paddings(&layout.sizes.axes, padded)
                .into_iter()
                .chain(kernels(&layout, &inputs[1])?)
                .collect()
        }
        Step::ConvTranspose(options) => {
            let layout = options.layout(&trial.operands)?;
            upsamplings(options, &layout).into_iter().chain(kernels(&layout, &inputs[1])?).collect()
        }
        Step::MaxPool(options) => {
            pools(options, trial, Step::MaxPool)?.into_iter().chain(Tie::among_maxima()).collect()
        }
        Step::AvgPool(options) => {
            let counting = |count_pads| {
                move |windows| Step::AvgPool(AvgPool::over(windows).count_pads(count_pads))
            };
            let own = options.windows();
            let mut found = vec![
                with(
                    "PyTorch",
                    "the pads counted in each average, as zeros",
                    counting(true)(own.clone()),
                ),
                with(
                    "TensorFlow, ONNX",
                    "the pads left out of each average",
                    counting(false)(own.clone()),
                ),
            ];
            for mut padding in pools(&own, trial, counting(options.count_pads))? {
                // Porting a pool changes both its pads and whether they are counted.
                if let Change::Step(Step::AvgPool(pool)) = &mut padding.change
                    && pool.pads != options.pads
                {
                    // Only PyTorch's padding is given as amounts.
                    pool.count_pads = matches!(pool.pads.0, Pads::Amounts(_));
                    padding.meaning += if pool.count_pads {
                        ", and counted in each average"
                    } else {
                        ", and left out of each average"
                    };
                }
                found.push(padding);
            }
            found
        }
        Step::Resize(options) => {
            let who = |coordinates| match (options.mode, coordinates) {
                (ResizeMode::Nearest, Coordinates::HalfPixel) => {
                    "TensorFlow 2, JAX, PyTorch's nearest-exact"
                }
                (ResizeMode::Nearest, Coordinates::Asymmetric) => "PyTorch's nearest, TensorFlow 1",
                (ResizeMode::Linear, Coordinates::HalfPixel) => "PyTorch, JAX, TensorFlow 2",
                (ResizeMode::Linear, Coordinates::Asymmetric) => "TensorFlow 1",
                (_, Coordinates::AlignCorners) => "align_corners=True",
            };
            let meanings = [
                "where the outer edges line up",
                "where the first and last cells line up",
                "where only the first cells line up",
            ];
            let placed = |(coordinates, meaning): (Coordinates, &str)| {
                with(
                    who(coordinates),
                    &format!("{} positions, {meaning}", coordinates.name()),
                    Step::Resize(options.clone().coordinates(coordinates)),
                )
            };
            Coordinates::ALL.into_iter().zip(meanings).map(placed).collect()
        }
        Step::Normalize(options) => EPSILONS
            .map(|(who, epsilon)| {
                with(
                    who,
                    &format!("an epsilon of {epsilon:e}"),
                    Step::Normalize(options.clone().epsilon(epsilon)),
                )
            })
            .into(),
        Step::Gelu(_) => [
            ("PyTorch, Keras, ONNX", "the exact GELU", false),
            ("JAX, GPT-2", "the GELU that is approximated by tanh", true),
        ]
        .map(|(who, meaning, is_by_tanh)| {
            with(who, meaning, Step::Gelu(Gelu::new().approximate(is_by_tanh)))
        })
        .into(),
        Step::Max(_) => Tie::among_maxima(),
        Step::Relu | Step::Maximum | Step::Minimum => Tie::at_a_kink(),
        _ => vec![],
    })
}
