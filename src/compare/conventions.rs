//! The conventions on which libraries part, although each would accept the step as it stands.
//! Compare lists what each gives, and "What I got" tries them as causes.

use itertools::Itertools;

use super::ties::Tie;
use super::verdicts::Trial;
use crate::error::Result;
use crate::frameworks::layers::same_pads;
use crate::frameworks::{DEFAULT_OPSET, Rules};
use crate::kernels::{Part, WindowAxis};
use crate::ops::{
    AvgPool, Channels, Conv, ConvLayout, Coordinates, Gelu, MaxPool, Operator, Pad, Padding, Pads,
    Pooling, ResizeMode, Step,
};
use crate::rounding::Bounded;
use crate::tensor::{Tensor, Whole};

/// A score this low is a mask, and not a score.
const MASKED: f64 = -1e4;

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

pub fn listed(pads: &[[usize; 2]]) -> String {
    match pads.iter().all_equal_value() {
        Ok([before, after]) => format!("{before} before and {after} after"),
        Err(_) => pads.iter().map(|[before, after]| format!("({before}, {after})")).join(", "),
    }
}

fn paddings(axes: &[WindowAxis], padded: impl Fn(Padding) -> Step) -> Vec<Convention> {
    let same = axes.iter().map(same_pads).collect_vec();
    let (lower, half) = (
        same.iter().map(|&[before, after]| [after, before]).collect_vec(),
        axes.iter().map(|axis| [(axis.span() - 1) / 2; 2]).collect_vec(),
    );
    [
        (
            "TensorFlow, JAX, ONNX's SAME_UPPER",
            format!("SAME padding, {}", listed(&same)),
            Padding(Pads::Same),
        ),
        (
            "PyTorch's padding=k//2",
            format!("symmetric padding, {}", listed(&half)),
            Padding::of(half),
        ),
        (
            "ONNX's SAME_LOWER",
            format!("SAME padding with its odd cell first, {}", listed(&lower)),
            Padding(Pads::SameLower),
        ),
    ]
    .map(|(who, meaning, pads)| Convention::new(who, meaning, Change::Step(padded(pads))))
    .into()
}

/// The conventions for a pad before a strided window, which is where SAME and symmetric padding
/// differ.
fn before_a_stride(pad: &Pad) -> Vec<Convention> {
    let changed = |change: fn([i64; 2]) -> [i64; 2]| {
        let pair = |pair: &[Whole; 2]| {
            if *pair == [Whole(0); 2] {
                *pair
            } else {
                change(pair.map(|amount| amount.0)).map(Whole)
            }
        };
        Change::Step(Step::Pad(pad.clone().with_pads(pad.pads.iter().map(pair).collect())))
    };
    let all = |is_it: fn(i64, i64) -> bool| {
        let mut padded = pad.pads.iter().filter(|pair| **pair != [Whole(0); 2]).peekable();
        padded.peek().is_some()
            && padded.all(|[before, after]| before.0 >= 0 && is_it(before.0, after.0))
    };
    if all(|before, after| before == after) {
        let meaning =
            "SAME padding for a stride of 2 on an even size, which has one cell fewer before";
        vec![Convention::new(
            "TensorFlow, JAX",
            meaning,
            changed(|[before, after]| [before - 1, after]),
        )]
    } else if all(|before, after| before == after - 1) {
        let meaning = "symmetric padding, which has one cell more before than SAME padding";
        vec![Convention::new("PyTorch's padding=k//2", meaning, changed(|[_, after]| [after; 2]))]
    } else {
        vec![]
    }
}

fn pools(
    options: &MaxPool,
    trial: &Trial,
    step: impl Fn(MaxPool) -> Step,
) -> Result<Vec<Convention>> {
    let pooling = Pooling::new(options, &trial.input.shape)?;
    let rounded = |who, meaning, ceil| {
        Convention::new(who, meaning, Change::Step(step(options.clone().ceil(ceil))))
    };
    let mut found = vec![
        rounded("most libraries", "the number of windows rounded down", false),
        rounded("Caffe, ceil_mode=True", "ceil, which keeps a last, partial window", true),
    ];
    // Amounts are listed in the order of `axes`, which the pooling has sorted.
    let is_sorted = options
        .axes
        .iter()
        .flatten()
        .map(|axis| axis.0.rem_euclid(trial.input.rank() as i64))
        .is_sorted();
    if is_sorted {
        found.extend(paddings(&pooling.pooled(), |pads| {
            step(MaxPool { pads, ceil: false, ..options.clone() })
        }));
    }
    Ok(found)
}

/// Two ways to make each axis exactly `stride` times as long.
fn upsamplings(options: &crate::ConvTranspose, layout: &ConvLayout) -> Vec<Convention> {
    let axes = &layout.sizes.axes;
    let cropped = |crop: fn(usize, usize) -> [usize; 2]| {
        let crops = axes.iter().map(|axis| crop(axis.span(), axis.stride)).collect_vec();
        let extra = axes
            .iter()
            .zip(&crops)
            .map(|(axis, crop)| (axis.stride + crop[0] + crop[1]) as i64 - axis.span() as i64);
        let options = crate::ConvTranspose { pads: Padding::of(crops.clone()), ..options.clone() };
        Change::Step(Step::ConvTranspose(options.output_padding(extra)))
    };
    let same = cropped(|span, stride| {
        [span.saturating_sub(stride) / 2, span.saturating_sub(stride).div_ceil(2)]
    });
    vec![
        Convention::new(
            "TensorFlow, ONNX's SAME_UPPER",
            "SAME padding, which crops its odd cell from the end",
            same,
        ),
        Convention::new(
            "PyTorch's padding=k//2",
            "symmetric padding, with output_padding to make up the length",
            cropped(|span, _| [(span - 1) / 2; 2]),
        ),
    ]
}

fn kernels(layout: &ConvLayout, kernel: &Tensor) -> Result<Vec<Convention>> {
    let (order, count) = (layout.order(Part::Kernel), layout.sizes.axes.len());
    let spatial = (2..2 + count).filter_map(|role| Some(order.axis(role)? as i64));
    let flipped = kernel.pad(&Pad::new(vec![[0, 0]; order.roles.len()]).flips(spatial))?;
    let who = if layout.is_transposed {
        "JAX, unless transpose_kernel=True"
    } else {
        "np.convolve, SciPy, Theano"
    };
    let mut found = vec![Convention::new(
        who,
        "a flipped kernel, as in the convolution of mathematics",
        Change::Operand(1, flipped),
    )];
    if layout.channels != Channels::None {
        let other =
            if layout.channels == Channels::First { Channels::Last } else { Channels::First };
        let misread = other
            .kernel_order(count)
            .own_tensor(&order.standard_tensor(kernel)?)?
            .with_shape(kernel.shape())?;
        let meaning = "a kernel that was reshaped between channels first and channels last, and not transposed";
        found.push(Convention::new("a faulty port", meaning, Change::Operand(1, misread)));
    }
    Ok(found)
}

/// The three answers for a row in which every score is masked. None if there is no such row.
fn masked_rows(trial: &Trial, step: &Step, inputs: &[Tensor]) -> Result<Vec<Convention>> {
    let crate::ops::Op::Softmax(op) = Rules::Default.resolve(step, trial.setting(DEFAULT_OPSET))?
    else {
        return Ok(vec![]);
    };
    let (scores, lanes) = (inputs[0].cells()?, op.lanes);
    let mut is_masked = vec![false; inputs[0].size()];
    for lane in 0..if is_masked.is_empty() { 0 } else { lanes.count() } {
        if (0..lanes.len).all(|i| scores.number(lanes.offset(lane, i)) <= MASKED) {
            (0..lanes.len).for_each(|i| is_masked[lanes.offset(lane, i)] = true);
        }
    }
    if !is_masked.contains(&true) {
        return Ok(vec![]);
    }
    let result = op.forward(inputs)?;
    let shares = result.cells()?;
    let filled = |(who, meaning, share): (_, &str, f64)| {
        let result = Tensor::from_fn(op.output(), &mut |i| {
            if is_masked[i] { share.into() } else { shares.get(i) }
        })?;
        Ok(Convention::new(
            who,
            format!("{meaning} for a fully masked row"),
            Change::Shares { result, scores: inputs[0].clone() },
        ))
    };
    let answers = [
        ("a plain softmax, nn.MultiheadAttention", "NaN", f64::NAN),
        ("scaled_dot_product_attention, ONNX Runtime", "zeros", 0.0),
        ("JAX, and any finite mask", "equal shares", 1.0 / lanes.len as f64),
    ];
    answers.into_iter().map(filled).collect()
}

/// A softmax under the mask that the zeros of `observed` show.
pub fn seen_mask(
    trial: &Trial,
    step: &Step,
    x: &Tensor,
    observed: &Tensor,
) -> Result<Option<Convention>> {
    if !matches!(step, Step::Softmax(_)) || observed.size() != x.size() || !x.dtype().is_float() {
        return Ok(None);
    }
    let (scores, seen) = (x.cells()?, observed.cells()?);
    let is_hidden = |i: usize| seen.number(i) == 0.0;
    let masked = Tensor::from_fn(&x.signature(), &mut |i| {
        if is_hidden(i) { f64::NEG_INFINITY.into() } else { scores.get(i) }
    })?;
    let result = Rules::Default
        .resolve(step, trial.setting(DEFAULT_OPSET))?
        .forward(std::slice::from_ref(&masked))?;
    let shares = result.cells()?;
    let result = Tensor::from_fn(&x.signature(), &mut |i| {
        if is_hidden(i) { 0.into() } else { shares.get(i) }
    })?;
    let is_causal = matches!(*x.shape(), [.., rows, columns] if (0..x.size()).all(|i| is_hidden(i) == (i % columns > i / columns % rows)));
    let meaning = if is_causal {
        "a causal mask before the softmax"
    } else {
        "a mask before the softmax, on the cells that are 0"
    };
    Ok(Some(Convention::new("attention", meaning, Change::Shares { result, scores: masked })))
}
