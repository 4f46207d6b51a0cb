//! Subscripts: integers, slices, `None`, `...`, index tensors and masks, by NumPy's rules.

use itertools::Itertools;

use super::graph::{Graph, Id, Term};
use super::tensor_algebra::signed;
use super::value::Value;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::ops::{Slice, Step};
use crate::tensor::{DType, Scalar, Tensor, memory, shape};

enum Part {
    NewAxis,
    At(i64),
    Range([Option<i64>; 3]),
    Indices(Id),
}

/// A range's start, end and step as a slice step takes them.
fn bounds([start, end, step]: [Option<i64>; 3]) -> [i64; 3] {
    let step = step.unwrap_or(1);
    let [first, last] = if step < 0 { [-1, i64::MIN] } else { [0, i64::MAX] };
    [start.unwrap_or(first), end.unwrap_or(last), step]
}

impl Graph<'_> {
    pub fn subscript(&self, base: &Value, index: &Value) -> Result<Value> {
        match (base, index) {
            (&Value::Tensor(x), _) => self.index(x, index).map(Value::Tensor),
            (Value::List { items, is_tuple }, &Value::Range(range)) => {
                let ([start, end, step], count) = (bounds(range), items.len() as u32);
                let places = Tensor::from_vec(&[items.len()], (0..count).collect())?
                    .slice(&Slice::new([start], [end]).steps([step]))?;
                let items = places
                    .to_vec::<u32>()?
                    .into_iter()
                    .map(|i| items[i as usize].clone())
                    .collect();
                Ok(Value::List { items, is_tuple: *is_tuple })
            }
            (Value::List { items, .. }, _) => {
                Ok(items[within(self.whole(index)?, items.len(), "this list")? as usize].clone())
            }
            (&Value::Extremes { values, of, axis, is_least }, _) => {
                Ok(match within(self.whole(index)?, 2, "this pair")? {
                    0 => values.into(),
                    _ => self
                        .reshape(
                            self.position_of_extreme(of, axis, is_least)?,
                            &signed(&self.shape(values)),
                        )?
                        .into(),
                })
            }
            (Value::Partial(_), _) => self.subscript(&Value::tuple(self.items(base)?), index),
            _ => base.not("a tensor or a list"),
        }
    }

    /// One part for each axis of x, and one for each new axis.
    fn parts(&self, x: Id, index: &Value) -> Result<Vec<Part>> {
        let items = if let Value::List { items, is_tuple: true } = index {
            items.to_vec()
        } else {
            vec![index.clone()]
        };
        let (mut parts, mut gap) = (vec![], None);
        for item in &items {
            let axis = parts.iter().filter(|part| !matches!(part, Part::NewAxis)).count();
            match item {
                Value::None => parts.push(Part::NewAxis),
                Value::Ellipsis if gap.replace(parts.len()).is_some() => {
                    refuse!("a subscript takes only one ...")
                }
                Value::Ellipsis => {}
                &Value::Range(range) => parts.push(Part::Range(range)),
                Value::Number(Scalar::Bool(_)) => {
                    refuse!("True or False alone is not read here as an index")
                }
                Value::Number(_) => parts.push(Part::At(self.whole(item)?)),
                Value::List { .. } | Value::Tensor(_) => {
                    match self.tensor(item, self.library, None)? {
                        mask if self.dtype(mask) == DType::Bool => {
                            parts.extend(self.true_cells(x, mask, gap.is_none().then_some(axis))?)
                        }
                        indices if self.signature(indices).size() == 0 => {
                            parts.push(Part::Indices(self.cast(indices, DType::Int64)?))
                        }
                        indices if self.dtype(indices).is_float() => {
                            refuse!("indices are integers, not {}", self.dtype(indices))
                        }
                        indices => parts.push(Part::Indices(indices)),
                    }
                }
                other => other.not("an index")?,
            }
        }
        let used = parts.iter().filter(|part| !matches!(part, Part::NewAxis)).count();
        let Some(missing) = self.rank(x).checked_sub(used) else {
            refuse!(
                "the subscript has {used} parts, but a tensor of shape {} has {} axes",
                shape::describe(&self.shape(x)),
                self.rank(x)
            );
        };
        let gap = gap.unwrap_or(parts.len());
        parts.splice(gap..gap, (0..missing).map(|_| Part::Range([None; 3])));
        Ok(parts)
    }

    /// The indices of a mask's true cells, for each of its axes. It starts at `axis`, or ends with x.
    fn true_cells(&self, x: Id, mask: Id, axis: Option<usize>) -> Result<Vec<Part>> {
        let (own, sizes) = (self.shape(x), self.shape(mask));
        if !axis.map_or(own.ends_with(&sizes), |axis| {
            own.get(axis..).is_some_and(|rest| rest.starts_with(&sizes))
        }) || sizes.is_empty()
        {
            refuse!(
                "a mask of shape {} does not fit a tensor of shape {}",
                shape::describe(&sizes),
                shape::describe(&own)
            );
        }
        let mask = self.cells(mask)?;
        let (cells, mut chosen) = (mask.cells()?, memory::reserve(mask.size())?);
        chosen.extend((0..mask.size()).filter(|&offset| cells.number(offset) != 0.0));
        let along = |axis: usize| {
            self.helper("chosen", DType::Int64, &[chosen.len() as i64], |i| {
                (shape::index_of(chosen[i], &sizes)[axis] as i64).into()
            })
        };
        (0..sizes.len()).map(|axis| along(axis).map(Part::Indices)).collect()
    }

    fn index(&self, x: Id, index: &Value) -> Result<Id> {
        let (parts, sizes) = (self.parts(x, index)?, self.shape(x));
        let (mut ranges, mut axis) = (vec![], 0);
        for part in parts.iter().filter(|part| !matches!(part, Part::NewAxis)) {
            match *part {
                Part::At(at) => {
                    let len = sizes[axis] as i64;
                    let at = if self.library == Rules::Jax {
                        at.clamp(-len, (len - 1).max(-len))
                    } else {
                        at
                    };
                    let at = within(at, sizes[axis], &format!("axis {axis}"))?;
                    ranges.extend((len > 1).then_some([at, at + 1, 1, axis as i64]));
                }
                Part::Range(range) if range != [None; 3] => {
                    let [start, end, step] = bounds(range);
                    ranges.push([start, end, step, axis as i64]);
                }
                Part::Range(_) | Part::Indices(_) | Part::NewAxis => {}
            }
            axis += 1;
        }
        let column = |i: usize| ranges.iter().map(move |range| range[i]);
        let slice = Slice::new(column(0), column(1)).axes(column(3)).steps(column(2));
        let sliced = if ranges.is_empty() { x } else { self.unary(Step::Slice(slice), x)? };

        let (mut left, mut kept, mut indexed) =
            (signed(&self.shape(sliced)).into_iter(), vec![], vec![]);
        for part in &parts {
            let len = if let Part::NewAxis = part { Some(1) } else { left.next() };
            if let &Part::Indices(indices) = part {
                indexed.push((kept.len(), indices));
            }
            kept.extend(len.filter(|_| !matches!(part, Part::At(_))));
        }
        // Index tensors that a slice keeps apart put their axes first. An integer counts as one.
        let places = parts
            .iter()
            .positions(|part| matches!(part, Part::At(_) | Part::Indices(_)))
            .collect_vec();
        let are_together = places.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        let is_whole = |&(first, _): &(usize, Id)| if are_together { first } else { 0 };
        let view = self.reshape(sliced, &kept)?;
        indexed
            .first()
            .map(is_whole)
            .map_or(Ok(view), |place| self.at_indices(view, &indexed, place))
    }

    /// Looks up several axes at once. The indices' axes take `place` among the others.
    fn at_indices(&self, x: Id, indexed: &[(usize, Id)], place: usize) -> Result<Id> {
        if self.library == Rules::Tensorflow {
            refuse!("TensorFlow takes no tensor or list in a subscript; use tf.gather");
        }
        let (sizes, axes) =
            (signed(&self.shape(x)), indexed.iter().map(|&(axis, _)| axis).collect_vec());
        let mut order = (0..sizes.len()).filter(|axis| !axes.contains(axis)).collect_vec();
        order.splice(place..place, axes.iter().copied());
        let mut flat: Option<Id> = None;
        for &(axis, indices) in indexed {
            let len = sizes[axis];
            let indices = match self.library {
                Rules::Jax => {
                    self.binary(Step::Maximum, self.binary(Step::Minimum, indices, len - 1)?, -len)?
                }
                _ => indices,
            };
            let indices = if indexed.len() > 1 {
                self.counted_from_zero(indices, len, axis)?
            } else {
                indices
            };
            flat = Some(flat.map_or(Ok(indices), |outer| {
                self.binary(Step::Add, self.binary(Step::Mul, outer, len)?, indices)
            })?);
        }
        let table = self.resize_axes(
            self.permute(x, &order)?,
            place..place + axes.len(),
            &[axes.iter().map(|&axis| sizes[axis]).product()],
        )?;
        self.gather(table, flat.expect("there is an index tensor"), place as i64)
    }

    /// Checks each index, since in a sum of several one that is out of range could pass unseen.
    pub fn counted_from_zero(&self, indices: Id, len: i64, axis: usize) -> Result<Id> {
        let tensor = self.cells(indices)?;
        let (cells, mut has_negative) = (tensor.cells()?, false);
        if tensor.dtype().is_float() {
            refuse!("indices are integers, not {}", tensor.dtype());
        }
        for index in (0..tensor.size()).map(|offset| cells.number(offset) as i64) {
            has_negative |= within(index, len as usize, &format!("axis {axis}"))? != index;
        }
        let indices = self.cast(indices, DType::Int64)?;
        if has_negative {
            self.select(
                self.binary(Step::Less, indices, 0)?,
                self.binary(Step::Add, indices, len)?,
                indices,
            )
        } else {
            Ok(indices)
        }
    }

    /// What x is after `x[index] = value`.
    pub fn with_cells(&self, x: Id, index: &Value, value: &Value) -> Result<Id> {
        let (sizes, dtype) = (signed(&self.shape(x)), self.dtype(x));
        let written = match self.term(value)? {
            Term::Tensor(value) => self.cast(value, dtype)?,
            Term::Number(number) => self.helper("value", dtype, &[], |_| number)?,
        };
        if let &Value::Tensor(mask) = index
            && self.signature(mask) == crate::tensor::Signature::new(DType::Bool, self.shape(x))
            && self.rank(written) == 0
        {
            return self.select(mask, written, x);
        }
        // The same subscript on a table of offsets says which cell each value goes to.
        let places = self.index(
            self.helper("offsets", DType::Int64, &sizes, |offset| (offset as i64).into())?,
            index,
        )?;
        let offsets = self.cells(places)?;
        let mut source = memory::filled(self.signature(x).size(), None)?;
        for (i, offset) in offsets.to_vec::<i64>()?.into_iter().enumerate() {
            source[offset as usize] = Some(i);
        }
        let spread = match self.rank(written) {
            0 => written,
            _ => self.pick(
                self.reshape(self.broadcast(written, &signed(offsets.shape()))?, &[-1])?,
                0,
                &sizes,
                |offset| source[offset].unwrap_or(0),
            )?,
        };
        self.select(
            self.helper("written", DType::Bool, &sizes, |offset| source[offset].is_some().into())?,
            spread,
            x,
        )
    }

    /// Of the first maximum or minimum along an axis, which keeps one cell.
    pub fn position_of_extreme(&self, x: Id, axis: usize, is_least: bool) -> Result<Id> {
        let x = if self.dtype(x) == DType::Bool { self.cast(x, DType::Int32)? } else { x };
        let (x, along) = (if is_least { self.negative(x)? } else { x }, [axis as i64]);
        let (len, dtype) = (
            self.shape(x)[axis] as i64,
            if self.is_narrow.get() { DType::Int32 } else { DType::Int64 },
        );
        let sizes =
            (0..self.rank(x)).map(|other| if other == axis { len } else { 1 }).collect_vec();
        // The earlier a maximum stands, the further it is from the end. Where there is a NaN, nothing equals the maximum.
        let to_end = self.helper("to_end", dtype, &sizes, |i| (len - i as i64).into())?;
        let wins = self.binary(Step::Equal, x, self.reduce(Step::Max, x, Some(&along), true)?)?;
        let tensor = self.cells(x)?;
        let cells = tensor.cells()?;
        if (0..tensor.size()).any(|offset| cells.number(offset).is_nan()) {
            refuse!(as Unmodelled, "the position of a maximum is not worked out here where there is a NaN");
        }
        self.binary(
            Step::Sub,
            len,
            self.reduce(Step::Max, self.select(wins, to_end, 0)?, Some(&along), true)?,
        )
    }
}

/// An index that may count from the end.
fn within(index: i64, len: usize, what: &str) -> Result<i64> {
    let len = len as i64;
    if !(-len..len).contains(&index) {
        refuse!("there is no index {index} in {what}, whose length is {len}");
    }
    Ok(index.rem_euclid(len))
}
