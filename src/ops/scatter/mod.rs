//! Scatter: a copy of a tensor, with values written at flat offsets.

mod explanation;
mod lowering;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::{counting, floats};
use super::labels::Labels;
use super::typing::require_indices;
use super::{
    About, Arity, Definition, Family, Field, FieldKind, Labelling, Op, Operand, Operator, Read,
    Starter, Step, Typing,
};
use crate::error::{At, Result, refuse};
use crate::kernels::along::{self, Extreme};
use crate::kernels::{NOWHERE, bits_as, convert, indices_of, stretch};
use crate::tensor::{DType, Signature, Tensor, Word, by_width, memory, shape};

/// How a value joins the cell that it is written to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Combining {
    #[default]
    Set,
    Add,
    Mul,
    Max,
    Min,
}

/// The options of a scatter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Scatter {
    /// How a value joins its cell; by default it takes the cell's place, and the last write wins.
    /// Offsets count through the input in row-major order, and a negative one writes nothing.
    #[serde(default)]
    pub(crate) combine: Combining,
}

impl Scatter {
    /// Each value takes the place of its cell.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how a value joins its cell.
    pub fn combine(self, combine: Combining) -> Self {
        Self { combine }
    }

    pub(crate) fn resolved(&self, operands: &[Operand], overwritten: Overwritten) -> Result<Op> {
        let [input, offsets, values] = operands else { unreachable!("the arity is checked") };
        let output = input.signature.clone();
        if input.number.is_some() {
            refuse!(at "inputs[0]", "scatter takes a tensor here, not a number");
        }
        require_indices(operands, 1)?;
        match values.number {
            Some(number) => drop(output.dtype.encode(number).at("inputs[2]")?),
            None if values.signature.dtype == output.dtype => {}
            None => {
                refuse!(about "these types together", at "inputs[2]", "the input is {}, so the values must be too, not {}", output.dtype, values.signature.dtype)
            }
        }
        let (own, full) = (values.shape(), offsets.shape());
        let mut sizes = own.iter().rev().zip(full.iter().rev());
        if own.len() > full.len() || sizes.any(|(&own, &full)| own != 1 && own != full) {
            refuse!(about "these shapes", at "inputs[2]", "values of shape {} cannot be broadcast to the offsets' shape, {}", shape::describe(own), shape::describe(full));
        }
        let writes = Labels::stretching(own, full);
        Ok(Op::array(ScatterOp { combine: self.combine, overwritten, writes, output }))
    }
}

impl Tensor {
    /// A copy with `values` written at the row-major `offsets`. A negative offset writes nothing.
    pub fn scatter(&self, offsets: &Self, values: &Self, options: &Scatter) -> Result<Self> {
        Step::Scatter(options.clone()).applied_to(&[self, offsets, values])
    }
}

impl Definition for Scatter {
    fn about(&self) -> About {
        const WAYS: FieldKind = FieldKind::Choice(&["set", "add", "mul", "max", "min"]);
        About {
            title: "Scatter",
            family: Family::Indexing,
            summary: "writes values at flat offsets, as x[i] = v, put and index_add do",
            operands: &["input", "offsets", "values"],
            arity: Arity { numbers: true, ..Arity::tensors(3) },
            fields: const { &[Field::optional("combine", WAYS, "set")] },
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        self.resolved(operands, Overwritten::GetsNothing)
    }

    fn describe(&self, operands: &[String]) -> String {
        let how = match self.combine {
            Combining::Set => "written",
            Combining::Add => "added",
            Combining::Mul => "multiplied in",
            Combining::Max => "written, where greater,",
            Combining::Min => "written, where less,",
        };
        format!("{} with {} {how} at {}", operands[0], operands[2], operands[1])
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        let last = shape.iter().product::<usize>() as i64 - 1;
        let offsets = json!({"dtype": "int64", "shape": [2], "data": [last.min(0), last]});
        Starter { inputs: Some(json!([null, "offsets", 0])), ..Starter::default() }
            .with("offsets", offsets)
    }

    fn example(&self) -> Value {
        let offsets = json!({"dtype": "int64", "shape": [3], "data": [1, 6, 1]});
        let tensors = json!({"offsets": offsets, "values": floats(&[3], &[10.0, 20.0, 30.0])});
        json!({"input": counting(&[2, 4]), "tensors": tensors, "upstream": {"kind": "count"}})
    }
}

/// The gradient of a value whose cell a later one is written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overwritten {
    GetsNothing,
    GetsTheGradient,
}

#[derive(Clone, Debug)]
struct ScatterOp {
    combine: Combining,
    overwritten: Overwritten,
    /// The values, stretched to the offsets' shape.
    writes: Labels,
    output: Signature,
}

/// The writes to each cell. An entry for each cell gives its last write, and then an entry for each
/// write gives the one before it to the same cell.
struct Chains<'a> {
    links: &'a [u32],
    cells: usize,
}

impl Chains<'_> {
    /// Fills `writes` with those to a cell, in order.
    fn list(&self, cell: usize, writes: &mut Vec<usize>) {
        let mut write = self.links[cell];
        writes.clear();
        while write != NOWHERE {
            writes.push(write as usize);
            write = self.links[self.cells + write as usize];
        }
        writes.reverse();
    }
}

impl ScatterOp {
    /// The cell of each write.
    fn targets(&self, offsets: &Tensor) -> Result<Vec<u32>> {
        let (cells, size) = (offsets.cells()?, self.output.size());
        let mut targets = memory::reserve(offsets.size())?;
        for write in 0..offsets.size() {
            let offset = cells.number(write);
            if offset >= size as f64 {
                refuse!(about "an index outside the table", at "inputs[1]", "there is no offset {} in the input, which has {size} cells", cells.get(write));
            }
            targets.push(if offset < 0.0 { NOWHERE } else { offset as u32 });
        }
        Ok(targets)
    }

    /// As [`Chains`] reads them.
    fn links(&self, offsets: &Tensor) -> Result<Vec<u32>> {
        let cells = self.output.size();
        let mut links = memory::filled(cells + offsets.size(), NOWHERE)?;
        for (write, target) in self.targets(offsets)?.into_iter().enumerate() {
            if target != NOWHERE {
                links[cells + write] = std::mem::replace(&mut links[target as usize], write as u32);
            }
        }
        Ok(links)
    }

    /// The value of each write.
    fn values(&self, given: &Tensor) -> Result<Tensor> {
        stretch(&convert(given, self.output.dtype)?, &self.writes.sizes)
    }

    /// From the bits of a cell and of a value.
    fn joined(&self, cell: u64, value: u64) -> Result<u64> {
        let dtype = self.output.dtype;
        let (old, new) = (dtype.decode(cell), dtype.decode(value));
        let better = |extreme: Extreme| if extreme.prefers(new, old) { value } else { cell };
        match self.combine {
            Combining::Set => Ok(value),
            Combining::Add => bits_as(dtype, along::plus(old, new)),
            Combining::Mul => bits_as(dtype, along::times(old, new)),
            Combining::Max => Ok(better(Extreme::Greatest)),
            Combining::Min => Ok(better(Extreme::Least)),
        }
    }

    /// The commonest scatters. None for any other, or if an offset lies outside.
    fn written_in_float32(
        &self,
        x: &Tensor,
        offsets: &Tensor,
        values: &Tensor,
    ) -> Result<Option<Tensor>> {
        let (DType::Float32, Combining::Set | Combining::Add, Some(at)) =
            (x.dtype(), self.combine, indices_of(offsets))
        else {
            return Ok(None);
        };
        let mut cells = memory::reserve(x.size())?;
        cells.extend_from_slice(&x.floats()?);
        let adds = self.combine == Combining::Add;
        let are_inside = simd::index::scatter(&mut cells, at, &values.floats()?, adds);
        Ok(are_inside.then(|| Tensor::from_floats(x.shape(), cells)))
    }

    fn written(&self, x: &Tensor, offsets: &Tensor, values: &Tensor) -> Result<Tensor> {
        if let Some(result) = self.written_in_float32(x, &offsets.contiguous()?, values)? {
            return Ok(result);
        }
        let targets = self.targets(offsets)?;
        by_width!(x.dtype(), W => {
            let mut cells = memory::collected(x.words::<W>()?.iter().copied())?;
            for (&target, &value) in targets.iter().zip(&*values.words::<W>()?) {
                if let Some(cell) = cells.get_mut(target as usize) {
                    *cell = W::from_low_bits(self.joined(bits(*cell), bits(value))?);
                }
            }
            Ok(Tensor::from_words(x.dtype(), x.shape(), cells))
        })
    }

    /// The slope of a result cell `y` by each of its terms: the input's cell, and then each value that
    /// is written there. Equal maxima, or minima, share the gradient evenly.
    fn slopes(&self, terms: &[f64], y: f64, slopes: &mut Vec<f64>) {
        let wins = |term: f64| term == y || term.is_nan();
        slopes.clear();
        match self.combine {
            Combining::Set => {
                slopes
                    .resize(terms.len(), (self.overwritten == Overwritten::GetsTheGradient).into());
                slopes[0] = 0.0;
                slopes[terms.len() - 1] = 1.0;
            }
            Combining::Add => slopes.resize(terms.len(), 1.0),
            Combining::Mul => along::products_of_the_others(terms, slopes),
            Combining::Max | Combining::Min => {
                let ties = terms.iter().filter(|&&term| wins(term)).count() as f64;
                slopes.extend(terms.iter().map(|&term| f64::from(wins(term)) / ties));
            }
        }
    }

    /// Whether a slope lets no gradient through, not even an infinite one.
    fn stops(&self, slope: f64) -> bool {
        slope == 0.0 && self.combine != Combining::Mul
    }
}

fn bits(word: impl Word) -> u64 {
    word.into()
}

impl Operator for ScatterOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        // An offset may point anywhere in the input.
        let whole = |shape: &[usize]| vec![None; shape.len()];
        let inputs = operands.iter().map(|own| whole(own.shape())).collect();
        let reads = match self.combine {
            Combining::Set | Combining::Add => vec![Read::Input(1)],
            Combining::Mul | Combining::Max | Combining::Min => {
                (0..3).map(Read::Input).chain([Read::Result]).collect()
            }
        };
        Labelling::new(inputs, whole(&self.output.shape)).reading(&reads)
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        self.written(&inputs[0], &inputs[1], &self.values(&inputs[2])?)
    }

    fn backward(&self, slot: usize, inputs: &[Tensor], y: &Tensor, dy: &Tensor) -> Result<Tensor> {
        let (links, values) = (self.links(&inputs[1])?, self.values(&inputs[2])?);
        let chains = Chains { links: &links, cells: self.output.size() };
        let (x, values, y, dy) = (inputs[0].cells()?, values.cells()?, y.cells()?, dy.cells()?);
        let shape = inputs[slot.min(1)].shape();
        let mut gradient = memory::zeroed(shape.iter().product())?;
        let (mut writes, mut terms, mut slopes) = (vec![], vec![], vec![]);
        for cell in 0..chains.cells {
            chains.list(cell, &mut writes);
            terms.clear();
            terms.push(x.number(cell));
            terms.extend(writes.iter().map(|&write| values.number(write)));
            self.slopes(&terms, y.number(cell), &mut slopes);
            let share = |slope: f64| if self.stops(slope) { 0.0 } else { slope * dy.number(cell) };
            match slot {
                0 => gradient[cell] = share(slopes[0]),
                _ => writes
                    .iter()
                    .zip(&slopes[1..])
                    .for_each(|(&i, &slope)| gradient[i] = share(slope)),
            }
        }
        let (gradient, dtype): (_, DType) =
            (Tensor::from_floats(shape, gradient), self.output.dtype);
        if slot == 0 {
            convert(&gradient, dtype)
        } else {
            self.writes.back_to(0, &convert(&gradient, dtype)?, dtype)
        }
    }
}
