//! An exercise as a student works it: from the numbers on show, in plain arithmetic. That decides
//! how many digits have to be on show.

use super::{Ask, Task, marking};
use crate::error::Result;
use crate::explain::notation::{self, read_back, significant, to_places, whole_digits};
use crate::explain::{Explainer, Subject};
use crate::kernels::{gather, scatter_add, softmax};
use crate::ops::{DropoutOp, Op, Operator, SoftmaxOp};
use crate::tensor::{DType, Scalar, Signature, Tensor};

/// Givens have this many more decimals than the answer, or more where the answer depends on them.
const GUARD_DECIMALS: usize = 2;
/// Past this many decimals, givens have every digit.
const MAX_DECIMALS: usize = 16;

/// How an exercise writes the cells of a tensor.
#[derive(Clone, Copy)]
pub enum Digits {
    /// To this many decimals or, under 1, significant digits.
    Given(usize),
    /// Rounded as the question asks.
    Key(u8),
}

impl Digits {
    pub fn write(self, value: Scalar, dtype: DType) -> String {
        let (number, exact) = (value.to_f64(), notation::exact(value, dtype));
        let rounded = match (value, self) {
            (Scalar::Bool(_), _) => return notation::brief(value),
            (Scalar::Int(_), _) | (_, Self::Given(MAX_DECIMALS..)) => return exact,
            _ if !number.is_finite() => return exact,
            (_, Self::Given(decimals)) => {
                significant(number, whole_digits(number.abs()) + decimals)
            }
            (_, Self::Key(decimals)) => match to_places(number, decimals.into()) {
                zero if read_back(&zero) == 0.0 => "0".into(),
                text => text,
            },
        };
        if exact.chars().count() <= rounded.chars().count() { exact } else { rounded }
    }
}

impl Explainer {
    /// None where the question is not about values.
    pub(in crate::explain) fn digits(
        &self,
        task: Task,
        subject: Subject,
    ) -> Result<Option<Digits>> {
        Ok(match task.ask {
            Ask::Shape | Ask::Layout => None,
            _ if subject == self.asked(task.ask)? => Some(Digits::Key(task.decimals)),
            Ask::Output | Ask::Gradient => Some(self.solve(task)?.0),
        })
    }

    /// The fewest digits from which the key can be worked out, and the answer that they give.
    pub(super) fn solve(&self, task: Task) -> Result<(Digits, Tensor)> {
        let key = self.values(self.asked(task.ask)?)?;
        let cells = key.cells()?;
        let with_every_digit = self.by_hand(task.ask, Digits::Given(MAX_DECIMALS))?;
        for decimals in usize::from(task.decimals) + GUARD_DECIMALS..MAX_DECIMALS {
            let answer = self.by_hand(task.ask, Digits::Given(decimals))?;
            let (worked, best) = (answer.cells()?, with_every_digit.cells()?);
            // A narrow type's own rounding can part the key from the best answer that there is.
            let passes = |i: usize| {
                let rounded = Digits::Key(task.decimals).write(worked.get(i), DType::Float64);
                let is_near = |cell| {
                    marking::matches(
                        read_back(&rounded).into(),
                        cell,
                        DType::Float64,
                        task.decimals,
                    )
                };
                is_near(cells.get(i)) || is_near(best.get(i))
            };
            if (0..key.size()).all(passes) {
                return Ok((Digits::Given(decimals), answer.clone()));
            }
        }
        Ok((Digits::Given(MAX_DECIMALS), with_every_digit))
    }

    /// As float64.
    fn by_hand(&self, ask: Ask, digits: Digits) -> Result<Tensor> {
        let shown = |subject: Subject| {
            let tensor = self.values(subject)?;
            let cells = tensor.cells()?;
            let read = |i: usize| match cells.get(i) {
                float @ Scalar::Float(_) => read_back(&digits.write(float, tensor.dtype())),
                whole => whole.to_f64(),
            };
            floats(tensor.shape(), read)
        };
        let mut ops = self.run.ops().iter().enumerate();
        if ask == Ask::Output {
            return ops
                .try_fold(shown(Subject::Value(0))?, |x, (k, op)| self.forward_by_hand(k, op, &x));
        }
        let mut dy = shown(Subject::Gradient(self.last_level()))?;
        let asked = self.asked(ask)?;
        for (k, op) in ops.rev() {
            dy = match op {
                Op::Pad(_) | Op::Slice(_) | Op::Subsample(_) => {
                    scatter_add(&dy, &op.indexed().expect("these move cells").rules)?
                }
                Op::Dropout(op) => self.masked_by_hand(k, op, &dy)?,
                Op::Softmax(op) => {
                    softmax::backward(&shown(Subject::Value(k + 1))?, &dy, op.lanes)?
                }
                Op::OneHot(op) => {
                    let (indices, mut sums) = (shown(Subject::Value(k))?, [0.0; 2]);
                    let (indices, cells) = (indices.cells()?, dy.cells()?);
                    for offset in 0..dy.size() {
                        let (lane, position) = op.lanes.locate(offset);
                        sums[usize::from(op.hot(indices.get(lane)) == Some(position))] +=
                            cells.number(offset);
                    }
                    floats(&[2], |i| sums[i])?
                }
            };
            if asked == Subject::Gradient(k) || asked == Subject::Parameters(k + 1) {
                break;
            }
        }
        Ok(dy)
    }

    fn forward_by_hand(&self, k: usize, op: &Op, x: &Tensor) -> Result<Tensor> {
        match op {
            Op::Pad(_) | Op::Slice(_) | Op::Subsample(_) => {
                let op = op.indexed().expect("these move cells");
                let fill = op.output().dtype.decode(op.fill).as_typed().to_f64();
                gather(x, &op.rules, fill.to_bits())
            }
            Op::OneHot(op) => op.forward(x)?.cast(DType::Float64),
            Op::Dropout(op) => self.masked_by_hand(k, op, x),
            Op::Softmax(op) => softmax_by_hand(op, x),
        }
    }

    fn masked_by_hand(&self, k: usize, op: &DropoutOp, tensor: &Tensor) -> Result<Tensor> {
        if !op.drops() {
            return Ok(tensor.clone());
        }
        let mask = self.values(Subject::Mask(k + 1))?;
        let (cells, mask) = (tensor.cells()?, mask.cells()?);
        floats(tensor.shape(), |i| cells.number(i) * mask.number(i) * op.exact_scale())
    }
}

/// Where the maximum is left in, overflow is the point of the question, and so is not avoided.
fn softmax_by_hand(op: &SoftmaxOp, x: &Tensor) -> Result<Tensor> {
    let exact = softmax::forward(x, op.lanes, true, op.rounding)?;
    let in_type = op.forward(x)?;
    let (wide, narrow) = (exact.cells()?, in_type.cells()?);
    let is_sound = |i: usize| op.stable || (wide.number(i) - narrow.number(i)).abs() < 0.02;
    floats(x.shape(), |i| if is_sound(i) { wide.number(i) } else { narrow.number(i) })
}

fn floats(shape: &[usize], cell: impl Fn(usize) -> f64) -> Result<Tensor> {
    Tensor::from_fn(&Signature::new(DType::Float64, shape), &mut |i| cell(i).into())
}
