//! Log softmax: the logarithms of a softmax, worked out so that none underflows.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Along, LaneRule};
use crate::error::Result;
use crate::kernels::along::{each_lane, log_sum_parts};
use crate::ops::definition::floats;
use crate::ops::typing::require_floats;
use crate::ops::{
    About, Arity, Bits, Cut, Definition, Family, Field, FieldKind, Op, Operand, Paths, Read, Slope,
    Step, Tensors, Typing, Uncut, has_weight,
};
use crate::tensor::{Tensor, Whole};
use crate::writing::notation::{operand, term};
use crate::writing::{Calculation, Factor, Working};

/// The options of a log softmax.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct LogSoftmax {
    /// The axis whose exponentials add up to 1; the last by default.
    #[serde(default = "Whole::last_axis")]
    pub(crate) axis: Whole,
}

impl Default for LogSoftmax {
    fn default() -> Self {
        Self::new()
    }
}

impl LogSoftmax {
    /// Along the last axis.
    pub fn new() -> Self {
        Self { axis: Whole::last_axis() }
    }

    /// Sets the axis whose exponentials add up to 1.
    pub fn axis(self, axis: i64) -> Self {
        Self { axis: Whole(axis) }
    }
}

impl Tensor {
    /// Turns each lane of one axis into the logarithms of probabilities.
    pub fn log_softmax(&self, options: &LogSoftmax) -> Result<Self> {
        Step::LogSoftmax(options.clone()).applied_to(&[self])
    }
}

impl Definition for LogSoftmax {
    fn about(&self) -> About {
        About {
            title: "Log softmax",
            family: Family::Activation,
            summary: "turns scores into the logarithms of probabilities",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: const { &[Field::optional("axis", FieldKind::Whole, "-1")] },
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        require_floats("log_softmax", &operands[0].signature)?;
        Ok(Along::new(self.axis, operands[0].signature.clone())?.by(self.clone()))
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("the log softmax of {} along axis {}", operands[0], self.axis)
    }

    fn example(&self) -> Value {
        let input = floats(&[2, 3], &[1.0, 2.0, 3.0, 0.0, 0.0, -200.0]);
        json!({"input": input, "upstream": {"kind": "count"}})
    }
}

impl LaneRule for LogSoftmax {
    fn title(&self) -> &'static str {
        "Log softmax"
    }

    fn forward(&self, along: &Along, x: &Tensor) -> Result<Tensor> {
        each_lane(&[x], along.lanes, &along.output, &mut |lanes| {
            let [top, log_sum] = log_sum_parts(&lanes[0]);
            lanes[0].iter_mut().for_each(|cell| *cell = *cell - top - log_sum);
        })
    }

    fn backward(&self, along: &Along, _: &Tensor, y: &Tensor, dy: &Tensor) -> Result<Tensor> {
        each_lane::<f64>(&[dy, y], along.lanes, &along.output, &mut |lanes| {
            let [dy, y] = lanes else { unreachable!("there is a lane of each tensor") };
            let total: f64 = dy.iter().sum();
            dy.iter_mut().zip(y).for_each(|(dy, y)| *dy -= y.exp() * total);
        })
    }

    fn saved(&self) -> Option<Read> {
        Some(Read::Result)
    }

    fn uncut(&self, along: &Along, at: &Tensors) -> Result<Option<Uncut>> {
        let (y, dtype) = (at.y.values.cells()?, along.output.dtype);
        let open =
            Bits::from_fn(along.output.size(), &|offset| has_weight(y.number(offset), dtype));
        // A cell with no weight in the sum is still the start of its own result.
        Ok(Cut::Underflow.outside(open, |open| {
            Paths::through(open).then(along.paths(self.reach())).or(Paths::default())
        }))
    }

    fn value(&self, along: &Along, at: &Tensors, result: &[usize]) -> Working {
        let x = &at.inputs[0];
        let lane = (0..along.lanes.len).map(|i| x.number(&along.moved(result, i))).collect_vec();
        let [top, log_sum] = log_sum_parts(&lane);
        let (less, cells) = (operand(&term(top)), x.lane(result, &along.axes));
        Working {
            calculation: Some(Calculation::Function {
                operands: vec![x.number(result), top, log_sum.exp()],
                write: Box::new(|x| format!("{} − {} − ln({})", x[0], operand(&x[1]), x[2])),
                evaluate: |x| x[0] - x[1] - x[2].ln(),
            }),
            ..Working::formula(format!("{} − {less} − ln Σ exp({cells} − {less})", x.cell(result)))
        }
    }

    fn slope<'a>(&self, _: &Along, at: &'a Tensors, [source, result]: [&[usize]; 2]) -> Slope<'a> {
        let (delta, y) = (u8::from(source == result), &at.y);
        let text = format!("({delta} − exp({}))", y.cell(source));
        Slope::product(vec![Factor::formula(text, f64::from(delta) - y.number(source).exp())])
    }
}
