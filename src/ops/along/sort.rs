//! Sort and argsort: each lane in order, or the positions that would put it so.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Along, LaneRule};
use crate::error::Result;
use crate::kernels::{add_picked, along::sorted_offsets, from_bits, pick};
use crate::ops::definition::floats;
use crate::ops::{
    About, Arity, Cut, Definition, Family, Field, FieldKind, Op, Operand, Paths, Read, Slope, Step,
    Tensors, Typing, Uncut, ValueRange,
};
use crate::tensor::{DType, Signature, Tensor, Whole, shape};
use crate::writing::Working;

/// The options of a sort or an argsort. Equal cells keep their order, and NaN is the greatest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Sort {
    /// The axis to put in order; the last by default.
    #[serde(default = "Whole::last_axis")]
    pub(crate) axis: Whole,
    /// Whether the greatest comes first; false by default. Either way, equal cells keep their order
    /// and NaN is the greatest.
    #[serde(default)]
    pub(crate) descending: bool,
}

impl Default for Sort {
    fn default() -> Self {
        Self::new()
    }
}

impl Sort {
    /// In rising order along the last axis.
    pub fn new() -> Self {
        Self { axis: Whole::last_axis(), descending: false }
    }

    /// Sets the axis to put in order.
    pub fn axis(self, axis: i64) -> Self {
        Self { axis: Whole(axis), ..self }
    }

    /// Chooses whether the greatest comes first.
    pub fn descending(self, descending: bool) -> Self {
        Self { descending, ..self }
    }
}

impl Tensor {
    /// Puts each lane of one axis in order.
    pub fn sort(&self, options: &Sort) -> Result<Self> {
        Step::Sort(options.clone()).applied_to(&[self])
    }

    /// The positions that would put each lane of one axis in order, as int64.
    pub fn argsort(&self, options: &Sort) -> Result<Self> {
        Step::Argsort(options.clone()).applied_to(&[self])
    }
}

#[derive(Clone, Debug)]
pub struct Sorting {
    gives_positions: bool,
    options: Sort,
}

pub fn sort(options: &Sort) -> Sorting {
    Sorting { gives_positions: false, options: options.clone() }
}

pub fn argsort(options: &Sort) -> Sorting {
    Sorting { gives_positions: true, options: options.clone() }
}

impl Definition for Sorting {
    fn about(&self) -> About {
        const FIELDS: &[Field] = &[
            Field::optional("axis", FieldKind::Whole, "-1"),
            Field::optional("descending", FieldKind::Flag, "false").labelled("greatest first"),
        ];
        About {
            title: self.title(),
            family: Family::Indexing,
            summary: match self.gives_positions {
                true => "gives the positions that would put an axis in order",
                false => "puts the cells of an axis in order",
            },
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: FIELDS,
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let Signature { dtype, shape } = &operands[0].signature;
        let dtype = if self.gives_positions { DType::Int64 } else { *dtype };
        Ok(Along::new(self.options.axis, Signature::new(dtype, &shape[..]))?.by(self.clone()))
    }

    fn describe(&self, operands: &[String]) -> String {
        let what = if self.gives_positions { "the positions of the cells of " } else { "" };
        let way = if self.options.descending { "falling" } else { "rising" };
        format!("{what}{} in {way} order along axis {}", operands[0], self.options.axis)
    }

    fn example(&self) -> Value {
        let input = floats(&[2, 4], &[3.0, 1.0, 4.0, 1.0, 5.0, 9.0, -2.0, 6.0]);
        match self.gives_positions {
            true => json!({"input": input}),
            false => json!({"input": input, "upstream": {"kind": "count"}}),
        }
    }
}

impl Sorting {
    fn offsets(&self, along: &Along, x: &Tensor) -> Result<Vec<u32>> {
        sorted_offsets(x, along.lanes, self.options.descending)
    }

    fn source(&self, along: &Along, at: &Tensors, result: &[usize]) -> Vec<usize> {
        let sorted = || self.offsets(along, &at.inputs[0].values).expect("the step has been run");
        let (offsets, shape) = (at.links.get_or_init(sorted), &along.output.shape);
        shape::index_of(offsets[shape::offset_of(result, shape)] as usize, shape)
    }
}

impl LaneRule for Sorting {
    fn title(&self) -> &'static str {
        if self.gives_positions { "Argsort" } else { "Sort" }
    }

    fn forward(&self, along: &Along, x: &Tensor) -> Result<Tensor> {
        let offsets = self.offsets(along, x)?;
        match self.gives_positions {
            true => {
                from_bits(&along.output, |i| Ok(along.lanes.locate(offsets[i] as usize).1 as u64))
            }
            false => pick(x, &offsets, x.shape(), 0),
        }
    }

    fn backward(&self, along: &Along, x: &Tensor, _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        add_picked(dy, &self.offsets(along, x)?, &x.signature())
    }

    fn saved(&self) -> Option<Read> {
        Some(Read::Input(0))
    }

    fn uncut(&self, along: &Along, at: &Tensors) -> Result<Option<Uncut>> {
        let x = &at.inputs[0].values;
        Ok(match self.gives_positions {
            true => None,
            false => Cut::Choice.leaving(Paths::picking(x.size(), &self.offsets(along, x)?)),
        })
    }

    fn value(&self, along: &Along, at: &Tensors, result: &[usize]) -> Working {
        let (x, source) = (&at.inputs[0], self.source(along, at, result));
        let (cell, lane) = (x.cell(&source), x.lane(result, &along.axes));
        let way = if self.options.descending { "falling" } else { "rising" };
        let place =
            format!("goes to position {} when {lane} is in {way} order", along.position(result));
        match self.gives_positions {
            true => Working::reason(format!("{cell}, which is {}, {place}", x.exact(&source))),
            false => Working { reason: format!("it {place}"), ..Working::formula(cell) },
        }
    }

    fn slope<'a>(&self, along: &Along, at: &'a Tensors, cells: [&[usize]; 2]) -> Slope<'a> {
        let is_linked = self.source(along, at, cells[1]) == cells[0];
        if is_linked { Slope::one() } else { Slope::none(String::new()) }
    }

    fn moved_origins(&self, along: &Along, x: &Tensor, origins: &Tensor) -> Result<Option<Tensor>> {
        pick(origins, &self.offsets(along, x)?, x.shape(), 0).map(Some)
    }

    fn reorders(&self) -> bool {
        true
    }

    fn range(&self) -> ValueRange {
        if self.gives_positions { ValueRange::Own } else { ValueRange::Inherited }
    }
}
