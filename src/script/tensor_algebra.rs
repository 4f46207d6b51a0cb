//! Steps by their everyday names, and the small combinations of them that many calls share.
//! One that would change nothing adds no step.

use itertools::Itertools;

use super::graph::{Graph, Id, Term};
use super::value::{MAX_ITEMS, Value, whole};
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::ops::{
    Broadcast, Cast, Concat, Einsum, Gather, Pad, Reduce, Reshape, Slice, Step, Transpose,
};
use crate::tensor::{DType, Scalar, Whole, shape};

pub fn signed(sizes: &[usize]) -> Vec<i64> {
    sizes.iter().map(|&size| size as i64).collect()
}

impl Graph<'_> {
    pub fn unary(&self, step: Step, x: Id) -> Result<Id> {
        self.step(step, &[x.into()])
    }

    pub fn binary(&self, step: Step, a: impl Into<Term>, b: impl Into<Term>) -> Result<Id> {
        self.step(step, &[a.into(), b.into()])
    }

    pub fn select(
        &self,
        condition: Id,
        then: impl Into<Term>,
        otherwise: impl Into<Term>,
    ) -> Result<Id> {
        self.step(Step::Where, &[condition.into(), then.into(), otherwise.into()])
    }

    pub fn cast(&self, x: Id, dtype: DType) -> Result<Id> {
        if self.dtype(x) == dtype { Ok(x) } else { self.unary(Step::Cast(Cast::new(dtype)), x) }
    }

    /// A tensor with memory of its own.
    pub fn copy(&self, x: Id) -> Result<Id> {
        self.unary(Step::Cast(Cast::new(self.dtype(x))), x)
    }

    pub fn reshape(&self, x: Id, sizes: &[i64]) -> Result<Id> {
        if signed(&self.shape(x)) == sizes {
            Ok(x)
        } else {
            self.unary(Step::Reshape(Reshape::new(sizes.to_vec())), x)
        }
    }

    pub fn broadcast(&self, x: Id, sizes: &[i64]) -> Result<Id> {
        if signed(&self.shape(x)) == sizes {
            Ok(x)
        } else {
            self.unary(Step::Broadcast(Broadcast::new(sizes.to_vec())), x)
        }
    }

    pub fn permute(&self, x: Id, order: &[usize]) -> Result<Id> {
        let is_same = order.iter().copied().eq(0..self.rank(x));
        if is_same {
            Ok(x)
        } else {
            self.unary(Step::Transpose(Transpose::new().axes(signed(order))), x)
        }
    }

    pub fn axis(&self, x: Id, axis: i64) -> Result<usize> {
        shape::axis(Whole(axis), self.rank(x))
    }

    pub fn axes(&self, x: Id, axes: &[i64]) -> Result<Vec<usize>> {
        shape::distinct_axes(&Whole::list(axes.to_vec()), self.rank(x))
    }

    pub fn swap_axes(&self, x: Id, a: i64, b: i64) -> Result<Id> {
        let mut order = (0..self.rank(x)).collect_vec();
        order.swap(self.axis(x, a)?, self.axis(x, b)?);
        self.permute(x, &order)
    }

    pub fn move_axes(&self, x: Id, from: &[i64], to: &[i64]) -> Result<Id> {
        let (from, to) = (self.axes(x, from)?, self.axes(x, to)?);
        if from.len() != to.len() {
            refuse!("there are {} axes to move, and {} places for them", from.len(), to.len());
        }
        let mut order = (0..self.rank(x)).filter(|axis| !from.contains(axis)).collect_vec();
        to.into_iter().zip(from).sorted().for_each(|(place, axis)| order.insert(place, axis));
        self.permute(x, &order)
    }

    /// `axes` are the new axes' places in the result.
    pub fn unsqueeze(&self, x: Id, axes: &[i64]) -> Result<Id> {
        let mut sizes = signed(&self.shape(x));
        for axis in shape::distinct_axes(&Whole::list(axes.to_vec()), sizes.len() + axes.len())?
            .into_iter()
            .sorted()
        {
            sizes.insert(axis, 1);
        }
        self.reshape(x, &sizes)
    }

    /// Puts `sizes` in place of some neighbouring axes.
    pub fn resize_axes(&self, x: Id, axes: std::ops::Range<usize>, sizes: &[i64]) -> Result<Id> {
        let old = signed(&self.shape(x));
        self.reshape(x, &[&old[..axes.start], sizes, &old[axes.end..]].concat())
    }

    pub fn narrow(&self, x: Id, axis: usize, start: i64, end: i64) -> Result<Id> {
        self.unary(Step::Slice(Slice::new([start], [end]).axes([axis as i64])), x)
    }

    pub fn flip(&self, x: Id, axes: &[i64]) -> Result<Id> {
        let (axes, rank) = (signed(&self.axes(x, axes)?), self.rank(x));
        let backwards = Slice::new(vec![-1; axes.len()], vec![i64::MIN; axes.len()])
            .steps(vec![-1; axes.len()]);
        // PyTorch slices only forwards.
        match self.rules {
            Rules::Pytorch => self.unary(Step::Pad(Pad::new(vec![[0, 0]; rank]).flips(axes)), x),
            _ => self.unary(Step::Slice(backwards.axes(axes)), x),
        }
    }

    pub fn concat(&self, parts: &[Id], axis: i64) -> Result<Id> {
        self.step(
            Step::Concat(Concat::new().axis(axis)),
            &parts.iter().map(|&part| part.into()).collect_vec(),
        )
    }

    pub fn gather(&self, table: Id, indices: Id, axis: i64) -> Result<Id> {
        self.binary(Step::Gather(Gather::new().axis(axis)), table, indices)
    }

    /// Takes the rows that `row` names, in an array of this shape.
    pub fn pick(
        &self,
        table: Id,
        axis: usize,
        sizes: &[i64],
        row: impl Fn(usize) -> usize,
    ) -> Result<Id> {
        self.gather(
            table,
            self.helper("indices", DType::Int64, sizes, |i| (row(i) as i64).into())?,
            axis as i64,
        )
    }

    pub fn einsum(&self, equation: &str, operands: &[Id]) -> Result<Id> {
        self.step(
            Step::Einsum(Einsum::new(equation)),
            &operands.iter().map(|&operand| operand.into()).collect_vec(),
        )
    }

    /// With no axes given, over all of them. Over an empty list, it changes nothing.
    pub fn reduce(
        &self,
        step: fn(Reduce) -> Step,
        x: Id,
        axes: Option<&[i64]>,
        keep_dims: bool,
    ) -> Result<Id> {
        let options = Reduce::new().keep_dims(keep_dims);
        match axes {
            Some([]) => Ok(x),
            Some(axes) => self.unary(step(options.axes(axes.to_vec())), x),
            None => self.unary(step(options), x),
        }
    }

    pub fn negative(&self, x: Id) -> Result<Id> {
        self.binary(Step::Mul, x, -1)
    }

    pub fn sign(&self, x: Id) -> Result<Id> {
        let side = |step| self.cast(self.binary(step, x, 0)?, self.dtype(x));
        self.binary(Step::Sub, side(Step::Greater)?, side(Step::Less)?)
    }

    /// Its slope at 0 is 1 in JAX, and 0 elsewhere.
    pub fn abs(&self, x: Id) -> Result<Id> {
        match self.rules {
            Rules::Jax => self.select(self.binary(Step::Less, x, 0)?, self.negative(x)?, x),
            Rules::Tensorflow => self.binary(Step::Mul, x, self.sign(x)?),
            _ => self.binary(Step::Maximum, self.negative(x)?, x),
        }
    }

    pub fn truth(&self, x: Id) -> Result<Id> {
        self.cast(x, DType::Bool)
    }

    pub fn logical_not(&self, x: Id) -> Result<Id> {
        self.binary(Step::Equal, self.truth(x)?, false)
    }

    /// Integers become the float type that the rules give a quotient.
    pub fn floats(&self, x: Id) -> Result<Id> {
        if self.dtype(x).is_float() { Ok(x) } else { self.binary(Step::Div, x, 1) }
    }

    /// A number or nested lists become a tensor, of the type that `library` would choose unless one is given.
    pub fn tensor(&self, value: &Value, library: Rules, dtype: Option<DType>) -> Result<Id> {
        if let &Value::Tensor(id) = value {
            return dtype.map_or(Ok(id), |dtype| self.cast(id, dtype));
        }
        let (mut sizes, mut cells) = (vec![], vec![]);
        if !flatten(value, 0, &mut sizes, &mut cells)? {
            let parts = self
                .items(value)?
                .iter()
                .map(|item| self.unsqueeze(self.tensor(item, library, dtype)?, &[0]))
                .collect::<Result<Vec<_>>>()?;
            return self.concat(&parts, 0);
        }
        let category = |number: &&Scalar| match number {
            Scalar::Bool(_) => 0,
            Scalar::Int(_) => 1,
            Scalar::Float(_) => 2,
        };
        let usual = self
            .usual_type(library, cells.iter().max_by_key(category).copied().unwrap_or(0.0.into()));
        self.made("constant", dtype.unwrap_or(usual), &sizes, |offset| cells[offset])
    }

    pub fn term(&self, value: &Value) -> Result<Term> {
        match value {
            &Value::Number(number) => Ok(Term::Number(number)),
            other => self.tensor(other, self.library, None).map(Term::Tensor),
        }
    }

    /// A number, or the only cell of a tensor.
    pub fn number(&self, value: &Value) -> Result<Scalar> {
        match *value {
            Value::Number(number) => Ok(number),
            Value::Tensor(id) if self.signature(id).size() == 1 => {
                Ok(self.cells(id)?.cells()?.get(0))
            }
            Value::Tensor(id) => refuse!(
                "one number is needed here, but this is a tensor of shape {}",
                shape::describe(&self.shape(id))
            ),
            _ => value.not("a number"),
        }
    }

    pub fn whole(&self, value: &Value) -> Result<i64> {
        whole(self.number(value)?)
    }

    /// Where one alone needs no brackets.
    pub fn wholes(&self, value: &Value) -> Result<Vec<i64>> {
        match self.written_out(value)? {
            Value::List { items, .. } => items.iter().map(|item| self.whole(item)).collect(),
            one => Ok(vec![self.whole(&one)?]),
        }
    }

    /// A tensor as nested lists of numbers. Anything else stays as it is.
    pub fn written_out(&self, value: &Value) -> Result<Value> {
        fn nested(sizes: &[usize], cells: &mut impl Iterator<Item = Scalar>) -> Value {
            match sizes {
                [] => cells.next().map_or(Value::None, Value::Number),
                [len, rest @ ..] => Value::List {
                    items: (0..*len).map(|_| nested(rest, cells)).collect(),
                    is_tuple: false,
                },
            }
        }
        let &Value::Tensor(id) = value else { return Ok(value.clone()) };
        if self.shape(id).iter().map(|&len| len.max(1)).product::<usize>() > MAX_ITEMS {
            refuse!(as Limit, "a list holds at most {MAX_ITEMS} items");
        }
        let tensor = self.cells(id)?;
        let cells = tensor.cells()?;
        Ok(nested(tensor.shape(), &mut (0..tensor.size()).map(|offset| cells.get(offset))))
    }

    /// What a list holds, or the rows of a tensor.
    pub fn items(&self, value: &Value) -> Result<Vec<Value>> {
        match *value {
            Value::List { ref items, .. } => Ok(items.to_vec()),
            Value::Partial(ref pair) if pair.path == "sorted" => {
                Ok(pair.keywords.iter().map(|(_, part)| part.clone()).collect())
            }
            Value::Extremes { .. } => {
                [0, 1].into_iter().map(|i: usize| self.subscript(value, &i.into())).collect()
            }
            Value::Tensor(id) if self.rank(id) > 0 => {
                (0..self.shape(id)[0]).map(|i| self.subscript(value, &i.into())).collect()
            }
            _ => value.not("a list"),
        }
    }
}

/// Returns false if the lists hold tensors.
fn flatten(
    value: &Value,
    depth: usize,
    sizes: &mut Vec<i64>,
    cells: &mut Vec<Scalar>,
) -> Result<bool> {
    match value {
        Value::Tensor(_) => return Ok(false),
        &Value::Number(number) if depth == sizes.len() => cells.push(number),
        Value::List { items, .. }
            if cells.is_empty() && depth == sizes.len()
                || sizes.get(depth) == Some(&(items.len() as i64)) =>
        {
            if depth == sizes.len() {
                sizes.push(items.len() as i64);
            }
            for item in items.iter() {
                if !flatten(item, depth + 1, sizes, cells)? {
                    return Ok(false);
                }
            }
        }
        Value::Number(_) | Value::List { .. } => {
            refuse!("the rows of this list differ in length, so it is no tensor")
        }
        other => other.not("a tensor")?,
    }
    if depth == 0 && sizes.iter().product::<i64>() != cells.len() as i64 {
        refuse!("the rows of this list differ in length, so it is no tensor");
    }
    Ok(true)
}
