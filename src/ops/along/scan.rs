//! Running sums and products.

use itertools::Either;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Along, LaneRule, Reach};
use crate::error::Result;
use crate::kernels::along::{each_lane, plus, running_sums, times};
use crate::ops::definition::counting;
use crate::ops::{
    About, Arity, Bits, Cut, Definition, Family, Field, FieldKind, Number, Op, Operand, Paths,
    Read, Slope, Step, Tensors, Typing, Uncut,
};
use crate::tensor::{DType, Scalar, Signature, Tensor, Whole, memory, shape};
use crate::writing::notation::LISTED;
use crate::writing::{Factor, Fold, SumOfProducts, Working};

/// The options of a running sum or product.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Scan {
    /// The axis to run along; 0 by default.
    #[serde(default)]
    pub(crate) axis: Whole,
    /// Whether it runs from the last cell to the first; false by default.
    #[serde(default)]
    pub(crate) reverse: bool,
}

impl Scan {
    /// Runs forwards along axis 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the axis to run along.
    pub fn axis(self, axis: i64) -> Self {
        Self { axis: Whole(axis), ..self }
    }

    /// Chooses whether it runs from the last cell to the first.
    pub fn reverse(self, reverse: bool) -> Self {
        Self { reverse, ..self }
    }
}

impl Tensor {
    /// The running sum along one axis. Integers give int64.
    pub fn cumsum(&self, options: &Scan) -> Result<Self> {
        Step::Cumsum(options.clone()).applied_to(&[self])
    }

    /// The running product along one axis. Integers give int64.
    pub fn cumprod(&self, options: &Scan) -> Result<Self> {
        Step::Cumprod(options.clone()).applied_to(&[self])
    }
}

#[derive(Clone, Debug)]
pub struct Running {
    multiplies: bool,
    options: Scan,
}

pub fn cumsum(options: &Scan) -> Running {
    Running { multiplies: false, options: options.clone() }
}

pub fn cumprod(options: &Scan) -> Running {
    Running { multiplies: true, options: options.clone() }
}

impl Definition for Running {
    fn about(&self) -> About {
        const FIELDS: &[Field] = &[
            Field::optional("axis", FieldKind::Whole, "0"),
            Field::optional("reverse", FieldKind::Flag, "false").labelled("from the end"),
        ];
        About {
            title: self.title(),
            family: Family::Reduction,
            summary: match self.multiplies {
                true => "multiplies each cell by all before it, as cumprod does",
                false => "adds each cell to all before it, as cumsum does",
            },
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: FIELDS,
        }
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let Signature { dtype, shape } = &operands[0].signature;
        let dtype = if dtype.is_float() { *dtype } else { (typing.total)(*dtype) };
        Ok(Along::new(self.options.axis, Signature::new(dtype, &shape[..]))?.by(self.clone()))
    }

    fn describe(&self, operands: &[String]) -> String {
        let way = if self.options.reverse { ", from the end" } else { "" };
        let name = self.title().to_lowercase();
        format!("the {name} of {} along axis {}{way}", operands[0], self.options.axis)
    }

    fn example(&self) -> Value {
        json!({"input": counting(&[2, 4]), "step": {"axis": 1}})
    }
}

impl Running {
    /// The position that comes `turn`th in a lane of `len`, and the other way round.
    fn at_turn(&self, turn: usize, len: usize) -> usize {
        if self.options.reverse { len - 1 - turn } else { turn }
    }

    /// The cells that make a result cell, in the order in which they join it.
    fn terms(&self, along: &Along, result: &[usize]) -> impl ExactSizeIterator<Item = Vec<usize>> {
        let own = along.position(result);
        let positions = match self.options.reverse {
            true => Either::Left((own..along.lanes.len).rev()),
            false => Either::Right(0..own + 1),
        };
        positions.map(|position| along.moved(result, position))
    }

    /// For each cell, the running product of the cells that are not 0, and the number that are.
    fn products_and_zeros(&self, along: &Along, at: &Tensors) -> Vec<[f64; 2]> {
        let (lanes, x) = (along.lanes, &at.inputs[0]);
        let mut all = vec![[0.0; 2]; lanes.size()];
        for lane in 0..lanes.count() {
            let mut so_far = [1.0, 0.0];
            for turn in 0..lanes.len {
                let offset = lanes.offset(lane, self.at_turn(turn, lanes.len));
                match x.number(&shape::index_of(offset, &along.output.shape)) {
                    0.0 => so_far[1] += 1.0,
                    cell => so_far[0] *= cell,
                }
                all[offset] = so_far;
            }
        }
        all
    }
}

impl LaneRule for Running {
    fn title(&self) -> &'static str {
        if self.multiplies { "Running product" } else { "Running sum" }
    }

    fn reach(&self) -> Reach {
        if self.options.reverse { Reach::FromItself } else { Reach::UpToItself }
    }

    fn forward(&self, along: &Along, x: &Tensor) -> Result<Tensor> {
        if x.dtype() == DType::Float32 && !self.multiplies && !self.options.reverse {
            return running_sums(x, along.lanes);
        }
        let (join, len) = (if self.multiplies { times } else { plus }, along.lanes.len);
        each_lane::<Scalar>(&[x], along.lanes, &along.output, &mut |lanes| {
            for turn in 1..len {
                let (before, own) = (self.at_turn(turn - 1, len), self.at_turn(turn, len));
                lanes[0][own] = join(lanes[0][before], lanes[0][own]);
            }
        })
    }

    /// A cell's gradient is the product before it, times what the later results owe to its own.
    fn backward(&self, along: &Along, x: &Tensor, _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        if !self.multiplies {
            return dy.cumsum(&self.options.clone().reverse(!self.options.reverse));
        }
        let len = along.lanes.len;
        let mut before = memory::filled(len, 1.0)?;
        each_lane::<f64>(&[dy, x], along.lanes, &along.output, &mut |lanes| {
            let [dy, x] = lanes else { unreachable!("there is a lane of each tensor") };
            for turn in 1..len {
                before[turn] = before[turn - 1] * x[self.at_turn(turn - 1, len)];
            }
            let mut later = 0.0;
            for turn in (0..len).rev() {
                let own = self.at_turn(turn, len);
                let owed = dy[own] + later;
                (dy[own], later) = (before[turn] * owed, x[own] * owed);
            }
        })
    }

    fn saved(&self) -> Option<Read> {
        self.multiplies.then_some(Read::Input(0))
    }

    fn uncut(&self, along: &Along, at: &Tensors) -> Result<Option<Uncut>> {
        if !self.multiplies {
            return Ok(None);
        }
        let (zeros, size) = (Bits::of(&at.inputs[0].values, Number::Zero)?, along.output.size());
        if zeros.is_empty() {
            return Ok(None);
        }
        let so_far = self.products_and_zeros(along, at);
        let after = |count: f64| Bits::from_fn(size, &|offset| so_far[offset][1] >= count);
        let zeroed = Bits::of(&at.y.values, Number::Zero)?.and(&after(1.0));
        // Up to a lane's second 0, its first is the only source.
        let from_zero =
            Paths::through(zeros).then(along.paths(self.reach())).only(after(2.0).complement());
        Ok(Cut::Zero.leaving(along.paths(self.reach()).only(zeroed.complement()).or(from_zero)))
    }

    fn value(&self, along: &Along, at: &Tensors, result: &[usize]) -> Working {
        let (x, mut terms) = (&at.inputs[0], self.terms(along, result));
        match self.multiplies {
            true => Fold::PRODUCT.working(x, &mut terms, along.output.dtype),
            false => SumOfProducts::new(terms.map(|index| vec![x.factor(index)])).working(),
        }
    }

    fn slope<'a>(&self, along: &Along, at: &'a Tensors, cells: [&[usize]; 2]) -> Slope<'a> {
        let (x, [source, result]) = (&at.inputs[0], cells);
        let terms = self.terms(along, result);
        if !self.multiplies {
            return Slope::one();
        }
        if terms.len() <= LISTED {
            return Slope::product(terms.filter(|i| i != source).map(|i| x.factor(i)).collect());
        }
        let all = at.worked_out.get_or_init(|| self.products_and_zeros(along, at));
        let value = match (all[shape::offset_of(result, &along.output.shape)], x.number(source)) {
            ([product, 0.0], own) => product / own,
            ([product, 1.0], 0.0) => product,
            _ => 0.0,
        };
        let text = format!("({} without {})", at.y.cell(result), x.cell(source));
        Slope::product(vec![Factor::formula(text, value)])
    }
}
