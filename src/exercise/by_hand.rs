//! Works an exercise as a student would, from the displayed numbers, to decide how many digits must
//! be displayed.

use itertools::Itertools;

use super::Exercise;
use super::{Appearance, Ask, Task, marking};
use crate::error::Result;
use crate::explain::{Cell, Subject};
use crate::frameworks::Rules;
use crate::kernels::{gather, softmax};
use crate::ops::{DropoutOp, Indexed, Op, Operand, Operator, SoftmaxOp};
use crate::tensor::{DType, Scalar, Signature, Tensor};
use crate::writing::notation::{self, read_back, significant, to_places, whole_digits};

/// The given numbers have this many more decimals than the answer, or more if the answer needs
/// them.
const GUARD_DECIMALS: usize = 2;
/// Past this many decimals, the given numbers are shown with every digit.
const MAX_DECIMALS: usize = 16;

/// How an exercise writes the cells of a tensor.
#[derive(Clone, Copy)]
pub enum Digits {
    /// Rounded to this many decimals or, for a number under 1, to this many significant digits.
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

impl Exercise<'_> {
    /// Rewrites a tensor's cells with the digits that a question about values needs. Where tiles
    /// are asked for, they take the place of the values.
    pub fn with_digits(
        &self,
        task: Task,
        tensor: &str,
        ranges: &[[usize; 2]],
        cells: &mut [Cell],
    ) -> Result<()> {
        let subject = self.scene.named(tensor)?;
        let digits = match task.ask {
            Ask::Layout if self.part(task.ask, subject) == Appearance::Blank => {
                cells.iter_mut().for_each(|cell| cell.text = cell.tile.to_string());
                return Ok(());
            }
            Ask::Shape | Ask::Layout | Ask::Code | Ask::Placement | Ask::Update => return Ok(()),
            _ if subject == self.asked(task.ask)? => Digits::Key(task.decimals),
            Ask::Output | Ask::Gradient => self.solve(task)?.0,
        };
        let (values, indices) =
            (self.scene.values(subject)?, ranges.iter().map(|&[begin, end]| begin..end));
        for (cell, index) in cells.iter_mut().zip(indices.multi_cartesian_product()) {
            let value = values.at(&index);
            // A zero that is given is exact already, and has its sign only where that matters.
            if value.to_f64() != 0.0 || matches!(digits, Digits::Key(_)) {
                cell.text = digits.write(value, values.dtype());
            }
        }
        Ok(())
    }

    /// The fewest digits from which the key can be worked out, and the answer that they give.
    pub(super) fn solve(&self, task: Task) -> Result<(Digits, Tensor)> {
        let key = self.scene.values(self.asked(task.ask)?)?;
        let cells = key.cells()?;
        let with_every_digit = self.by_hand(task.ask, Digits::Given(MAX_DECIMALS))?;
        for decimals in usize::from(task.decimals) + GUARD_DECIMALS..MAX_DECIMALS {
            let answer = self.by_hand(task.ask, Digits::Given(decimals))?;
            let (worked, best) = (answer.cells()?, with_every_digit.cells()?);
            // A narrow type's own rounding can make the key differ from the best possible answer.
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

    /// Works out the answer in float64, from the numbers as they are shown.
    fn by_hand(&self, ask: Ask, digits: Digits) -> Result<Tensor> {
        let (run, topology) = (&self.scene.run, self.scene.run.topology());
        let shown = |tensor: &Tensor| {
            if !tensor.dtype().is_float() {
                return Ok(tensor.clone());
            }
            let cells = tensor.cells()?;
            floats(tensor.shape(), |i| read_back(&digits.write(cells.get(i), tensor.dtype())))
        };
        // A number among the operands is written out in full.
        let given = |(id, value): (usize, &Tensor)| {
            if topology.is_number(id) { Ok(value.clone()) } else { shown(value) }
        };
        let mut values: Vec<Tensor> =
            run.values().iter().enumerate().map(given).collect::<Result<_>>()?;
        if ask == Ask::Output {
            for k in 0..topology.step_count() {
                values[topology.result(k)] =
                    self.forward_by_hand(k, &topology.of_inputs(k, &values))?;
            }
            return values[topology.last()].in_type(DType::Float64);
        }
        let mut gradients = vec![None; values.len()];
        gradients[topology.last()] = Some(shown(&run.backward(topology.last())?)?);
        let asked = self.asked(ask)?;
        for k in (0..topology.step_count()).rev() {
            let (Some(dy), inputs) =
                (gradients[topology.result(k)].clone(), topology.of_inputs(k, &values))
            else {
                continue;
            };
            if asked == Subject::Parameters(topology.result(k)) {
                return self.backward_by_hand(k, 0, &inputs, &values[topology.result(k)], &dy);
            }
            for (slot, &id) in topology.inputs[k].iter().enumerate() {
                if run.reach(id).contributions.contains(&(k, slot)) {
                    let share =
                        self.backward_by_hand(k, slot, &inputs, &values[topology.result(k)], &dy)?;
                    gradients[id] = Some(
                        gradients[id]
                            .as_ref()
                            .map_or(Ok(share.clone()), |sum: &Tensor| sum.add(&share))?,
                    );
                }
            }
        }
        Ok(gradients
            .swap_remove(asked.id())
            .expect("a gradient reaches the tensor that is asked for"))
    }

    /// An array operator again, with float64 wherever it had another float.
    fn widened(&self, k: usize, inputs: &[Tensor]) -> Result<Op> {
        let (run, scene) = (&self.scene.run, self.scene.run.scene());
        let operand = |(operand, input): (Operand, &Tensor)| Operand {
            signature: input.signature(),
            ..operand
        };
        let operands = run.operands(k).into_iter().zip(inputs).map(operand).collect_vec();
        let widened = Rules::Default.resolve(&scene.steps[k], scene.setting(&operands));
        Ok(widened
            .ok()
            .filter(|op| op.output().dtype == DType::Float64)
            .unwrap_or_else(|| run.ops()[k].clone()))
    }

    fn forward_by_hand(&self, k: usize, inputs: &[Tensor]) -> Result<Tensor> {
        let (op, x) = (&self.scene.run.ops()[k], &inputs[0]);
        let result = match op {
            Op::Pad(_) | Op::Slice(_) | Op::Subsample(_) if x.dtype().is_float() => {
                let Indexed { rules, fill, output, .. } = op.indexed().expect("these move cells");
                gather(x, rules, output.dtype.decode(*fill).as_typed().to_f64().to_bits())
            }
            Op::Pad(_) | Op::Slice(_) | Op::Subsample(_) | Op::OneHot(_) => op.forward(inputs),
            Op::Dropout(op) => self.masked_by_hand(k, op, x),
            Op::Softmax(op) => softmax_by_hand(op, &x.in_type(DType::Float64)?),
            Op::Array(_) => self.widened(k, inputs)?.forward(inputs),
        }?;
        if result.dtype().is_float() { result.in_type(DType::Float64) } else { Ok(result) }
    }

    fn backward_by_hand(
        &self,
        k: usize,
        slot: usize,
        inputs: &[Tensor],
        y: &Tensor,
        dy: &Tensor,
    ) -> Result<Tensor> {
        match &self.scene.run.ops()[k] {
            op @ (Op::Pad(_) | Op::Slice(_) | Op::Subsample(_) | Op::Softmax(_)) => {
                op.backward(slot, inputs, y, dy)
            }
            Op::Dropout(op) => self.masked_by_hand(k, op, dy),
            Op::OneHot(op) => {
                let (indices, cells, mut sums) = (inputs[0].cells()?, dy.cells()?, [0.0; 2]);
                for offset in 0..dy.size() {
                    let (lane, position) = op.lanes.locate(offset);
                    sums[usize::from(op.hot(indices.get(lane)) == Some(position))] +=
                        cells.number(offset);
                }
                floats(&[2], |i| sums[i])
            }
            Op::Array(_) => {
                let op = self.widened(k, inputs)?;
                let [y, dy] = [y, dy].map(|tensor| tensor.in_type(op.output().dtype));
                op.backward(slot, inputs, &y?, &dy?)?.in_type(DType::Float64)
            }
        }
    }

    fn masked_by_hand(&self, k: usize, op: &DropoutOp, tensor: &Tensor) -> Result<Tensor> {
        if !op.drops() {
            return Ok(tensor.clone());
        }
        let mask = self.scene.values(Subject::Mask(self.scene.result(k)))?;
        let (cells, mask) = (tensor.cells()?, mask.cells()?);
        floats(tensor.shape(), |i| cells.number(i) * mask.number(i) * op.exact_scale())
    }
}

/// If the maximum is not subtracted, overflow is the point of the question, so it is not avoided
/// here.
fn softmax_by_hand(op: &SoftmaxOp, x: &Tensor) -> Result<Tensor> {
    let exact = softmax::forward(x, op.lanes, true, op.rounding)?;
    let in_type = op.forward(std::slice::from_ref(x))?;
    let (wide, narrow) = (exact.cells()?, in_type.cells()?);
    let is_sound = |i: usize| op.stable || (wide.number(i) - narrow.number(i)).abs() < 0.02;
    floats(x.shape(), |i| if is_sound(i) { wide.number(i) } else { narrow.number(i) })
}

fn floats(shape: &[usize], cell: impl Fn(usize) -> f64) -> Result<Tensor> {
    Tensor::from_fn(&Signature::new(DType::Float64, shape), &mut |i| cell(i).into())
}
