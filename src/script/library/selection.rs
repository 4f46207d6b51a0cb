//! Calls that choose cells: by a condition, by indices, or by a pattern that becomes indices.

use itertools::Itertools;

use super::Row;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::ops::Step;
use crate::script::arguments::Arguments;
use crate::script::graph::{Graph, Id};
use crate::script::tensor_algebra::signed;
use crate::script::value::Value;
use crate::tensor::{DType, Lanes, Scalar, memory, shape};

pub const ROWS: &[Row] = &[
    ("where select", |g, a| {
        if a.is_method() {
            let x = a.input()?;
            return Ok(g.select(a.tensor("condition")?, x, a.term("other")?)?.into());
        }
        let (condition, then, otherwise) =
            (a.tensor("condition")?, a.required("x input")?, a.required("y other")?);
        let condition = if a.is_torch() { condition } else { g.truth(condition)? };
        Ok(g.select(condition, g.operand(&then, &otherwise)?, g.operand(&otherwise, &then)?)?
            .into())
    }),
    ("masked_fill", |g, a| {
        let (x, mask, value) = (a.input()?, a.tensor("mask")?, g.number(&a.required("value")?)?);
        if g.dtype(mask) != DType::Bool {
            refuse!(
                "masked_fill takes a mask of truth values, not {}; compare it, as in mask == 0",
                g.dtype(mask)
            );
        }
        let filled = match g.dtype(x) {
            dtype if dtype.is_float() => g.select(mask, value, x)?,
            dtype => g.select(mask, g.helper("value", dtype, &[], |_| value)?, x)?,
        };
        if g.shape(filled) != g.shape(x) {
            refuse!(
                "a mask of shape {} is larger than the tensor's {}",
                shape::describe(&g.shape(mask)),
                shape::describe(&g.shape(x))
            );
        }
        Ok(filled.into())
    }),
    ("tril triu", |g, a| {
        let (x, offset) = (a.input()?, a.whole_or("k diagonal", 0)?);
        Ok(if a.name() == "tril" {
            band(g, x, i64::MIN..=offset)
        } else {
            band(g, x, offset..=i64::MAX)
        }?
        .into())
    }),
    ("band_part", |g, a| {
        let (x, [below, above]) = (
            a.input()?,
            [a.whole("num_lower")?, a.whole("num_upper")?]
                .map(|count| if count < 0 { i64::MAX } else { count }),
        );
        Ok(band(g, x, -below..=above)?.into())
    }),
    ("diag diagonal trace", |g, a| {
        let x = a.input()?;
        Ok(match (&signed(&g.shape(x))[..], a.name()) {
            (&[len], "diag") => band(g, g.broadcast(x, &[len, len])?, 0..=0)?,
            ([_, _], "trace") => g.einsum("ii", &[x])?,
            ([_, _], _) => g.einsum("ii->i", &[x])?,
            _ => refuse!("{} is read here only for a square matrix", a.title()),
        }
        .into())
    }),
    ("take", |g, a| {
        let (x, indices) = (a.input()?, a.tensor("indices index")?);
        let (x, axis) = along(g, a, x)?;
        Ok(g.gather(x, indices, axis as i64)?.into())
    }),
    ("tf.gather", |g, a| {
        let (x, indices, _) = (a.input()?, a.tensor("indices")?, a.optional("validate_indices"));
        Ok(g.gather(x, indices, a.axis_or(0)?)?.into())
    }),
    ("index_select", |g, a| {
        let (x, axis) = (a.input()?, a.axis_or(0)?);
        Ok(g.gather(x, from_zero(g, a.tensor("index")?)?, axis)?.into())
    }),
    ("embedding", |g, a| {
        let indices = from_zero(g, a.input()?)?;
        Ok(g.gather(a.tensor("weight")?, indices, 0)?.into())
    }),
    ("embedding_lookup", |g, a| Ok(g.gather(a.input()?, a.tensor("ids")?, 0)?.into())),
    ("gather", |g, a| {
        let (x, axis) = (a.input()?, a.axis_or(0)?);
        Ok(take_along(g, x, from_zero(g, a.tensor("index")?)?, axis)?.into())
    }),
    ("take_along_axis take_along_dim", |g, a| {
        let (x, indices, axis) = (a.input()?, a.tensor("indices")?, a.axis_or(-1)?);
        let (along, mut sizes) = (g.axis(x, axis)?, signed(&g.shape(indices)));
        sizes
            .iter_mut()
            .zip(signed(&g.shape(x)))
            .enumerate()
            .filter(|(i, (size, _))| *i != along && **size == 1)
            .for_each(|(_, (size, own))| *size = own);
        Ok(take_along(g, x, g.broadcast(indices, &sizes)?, axis)?.into())
    }),
    ("sort argsort topk", |g, a| {
        let (x, is_top) = (a.input()?, a.name() == "topk");
        let (count, axis) = (is_top.then(|| a.whole("k")).transpose()?, g.axis(x, a.axis_or(-1)?)?);
        let order = sorting(g, x, axis, count, a.flag_or("descending largest", is_top)?)?;
        let sorted = || take_along(g, x, order, axis as i64);
        Ok(match a.name() {
            "argsort" => order.into(),
            _ if a.is_torch() => Value::partial(
                "sorted",
                vec![],
                vec![("values".into(), sorted()?.into()), ("indices".into(), order.into())],
            ),
            "sort" if a.is_method() && a.library == Rules::Numpy => {
                refuse!("this sorts in place; write np.sort(x)")
            }
            _ => sorted()?.into(),
        })
    }),
    ("repeat repeat_interleave tile", |g, a| {
        let x = a.input()?;
        if a.name() == "tile" || a.name() == "repeat" && a.is_torch() {
            let Some(counts) = a.sizes("reps dims multiples repeats")? else {
                refuse!("{} needs its counts", a.title())
            };
            return tiled(g, x, &counts).map(Value::Tensor);
        }
        let count = a.whole("repeats")?;
        let (x, axis) = along(g, a, x)?;
        Ok(g.pick(x, axis, &[(g.shape(x)[axis] as i64).saturating_mul(count)], |i| {
            i / count as usize
        })?
        .into())
    }),
    ("roll", |g, a| {
        let (x, shifts) = (a.input()?, g.wholes(&a.required("shift shifts")?)?);
        let rolled = |x: Id, (shift, axis): (i64, i64)| {
            let len = g.shape(x)[g.axis(x, axis)?] as i64;
            g.pick(x, g.axis(x, axis)?, &[len], |i| {
                (i as i64 - shift % len).rem_euclid(len) as usize
            })
        };
        Ok(match a.wholes("axis dims")? {
            Some(axes) if shifts.len() == 1 || shifts.len() == axes.len() => {
                shifts.into_iter().cycle().zip(axes).try_fold(x, rolled)?
            }
            None if shifts.len() == 1 => {
                g.reshape(rolled(g.reshape(x, &[-1])?, (shifts[0], 0))?, &signed(&g.shape(x)))?
            }
            _ => refuse!("a roll takes one shift for each axis"),
        }
        .into())
    }),
    ("insert", |g, a| {
        let (x, places, value) =
            (a.input()?, g.wholes(&a.required("obj")?)?, g.number(&a.required("values")?)?);
        let (x, axis) = along(g, a, x)?;
        let (mut sizes, len) = (signed(&g.shape(x)), g.shape(x)[axis] as i64);
        sizes[axis] = 1;
        if let Some(place) = places.iter().find(|place| !(-len..=len).contains(place)) {
            refuse!("there is no place {place} on an axis of {len} cells");
        }
        // The value is one more row, and goes before each row that is named.
        let inserted =
            places.iter().map(|&place| (if place < 0 { place + len } else { place }, false));
        let rows = inserted
            .chain((0..len).map(|row| (row, true)))
            .sorted()
            .map(|(row, is_own)| if is_own { row } else { len })
            .collect_vec();
        let table =
            g.concat(&[x, g.helper("value", g.dtype(x), &sizes, |_| value)?], axis as i64)?;
        Ok(g.pick(table, axis, &[rows.len() as i64], |i| rows[i] as usize)?.into())
    }),
    ("sliding_window_view", |g, a| {
        let (x, spans) = (a.input()?, g.wholes(&a.required("window_shape")?)?);
        let axes =
            a.wholes("axis")?.map_or(Ok((0..g.rank(x)).collect()), |axes| g.axes(x, &axes))?;
        if axes.len() != spans.len() {
            refuse!("the window has {} sizes for {} axes", spans.len(), axes.len());
        }
        Ok(axes
            .into_iter()
            .zip(spans)
            .try_fold(x, |x, (axis, span)| windows(g, x, axis, span, 1))?
            .into())
    }),
    ("Tensor.unfold", |g, a| {
        let x = a.input()?;
        Ok(windows(g, x, g.axis(x, a.whole("dimension")?)?, a.whole("size")?, a.whole("step")?)?
            .into())
    }),
    ("at.set at.add", |g, a| {
        let (x, index) = (a.input()?, a.required("index")?);
        let value = a.required("values")?;
        let is_basic = |item: &Value| !matches!(item, Value::Tensor(_) | Value::List { .. });
        let value = match &index {
            _ if a.name() == "at.set" => value,
            Value::List { items, is_tuple: true } if items.iter().all(is_basic) => {
                g.infix("+", &g.subscript(&x.into(), &index)?, &value)?
            }
            one if is_basic(one) => g.infix("+", &g.subscript(&x.into(), &index)?, &value)?,
            _ => refuse!(".at[…].add is read here only for integers and slices"),
        };
        Ok(g.with_cells(x, &index, &value)?.into())
    }),
];

/// With no axis given, the tensor is flattened first.
fn along(graph: &Graph, arguments: &mut Arguments, x: Id) -> Result<(Id, usize)> {
    match arguments.optional("axis dim") {
        Some(axis) => Ok((x, graph.axis(x, graph.whole(&axis)?)?)),
        None => Ok((graph.reshape(x, &[graph.signature(x).size() as i64])?, 0)),
    }
}

/// Keeps the cells whose column less their row lies in a range, and zeroes the rest.
pub fn band(graph: &Graph, x: Id, kept: std::ops::RangeInclusive<i64>) -> Result<Id> {
    let &[.., rows, columns] = &signed(&graph.shape(x))[..] else {
        refuse!("a triangle needs a matrix")
    };
    let mask = graph.helper("triangle", DType::Bool, &[rows, columns], |i| {
        kept.contains(&(i as i64 % columns - i as i64 / columns)).into()
    })?;
    graph.select(
        mask,
        x,
        if graph.dtype(x) == DType::Bool { Scalar::Bool(false) } else { Scalar::ZERO },
    )
}

/// The first `count` indices that put each lane in order. Equal cells keep theirs, and NaN is greatest.
fn sorting(graph: &Graph, x: Id, axis: usize, count: Option<i64>, is_falling: bool) -> Result<Id> {
    let (tensor, mut sizes) = (graph.cells(x)?, graph.shape(x));
    let (cells, lanes) = (tensor.cells()?, Lanes::along(axis..axis + 1, &sizes));
    sizes[axis] = match count.map(usize::try_from) {
        None => lanes.len,
        Some(Ok(count)) if count <= lanes.len => count,
        Some(_) => refuse!("k must lie from 0 to the {} cells of axis {axis}", lanes.len),
    };
    let (kept, mut order) =
        (Lanes::along(axis..axis + 1, &sizes), memory::filled(sizes.iter().product(), 0)?);
    for lane in 0..if order.is_empty() { 0 } else { lanes.count() } {
        let key = |i: usize| {
            Some(cells.number(lanes.offset(lane, i)) + 0.0)
                .filter(|cell| !cell.is_nan())
                .unwrap_or(f64::NAN.abs())
        };
        let sorted = (0..lanes.len).sorted_by(|&a, &b| {
            if is_falling { key(b).total_cmp(&key(a)) } else { key(a).total_cmp(&key(b)) }
        });
        sorted
            .take(kept.len)
            .enumerate()
            .for_each(|(place, i)| order[kept.offset(lane, place)] = i as i64);
    }
    graph.helper(
        "order",
        if graph.is_narrow.get() { DType::Int32 } else { DType::Int64 },
        &signed(&sizes),
        |offset| order[offset].into(),
    )
}

/// Refuses negative indices, as some calls do.
fn from_zero(graph: &Graph, indices: Id) -> Result<Id> {
    let tensor = graph.cells(indices)?;
    let cells = tensor.cells()?;
    match (0..tensor.size()).find(|&offset| cells.number(offset) < 0.0) {
        Some(offset) => refuse!("this call takes no negative index, as {} is", cells.get(offset)),
        None => Ok(indices),
    }
}

/// Each cell of the result is the cell of x in its own place, but for `axis`, where `indices` choose.
pub fn take_along(graph: &Graph, x: Id, indices: Id, axis: i64) -> Result<Id> {
    let (own, sizes, axis) = (graph.shape(x), graph.shape(indices), graph.axis(x, axis)?);
    let fits = |i: usize| {
        i == axis || sizes[i] <= own[i] || own[i] == 1 && graph.library != Rules::Pytorch
    };
    if own.len() != sizes.len() || !(0..own.len()).all(fits) {
        refuse!(
            "indices of shape {} do not fit a tensor of shape {} along axis {axis}",
            shape::describe(&sizes),
            shape::describe(&own)
        );
    }
    let start = |offset| {
        let index = shape::index_of(offset, &sizes)
            .into_iter()
            .enumerate()
            .map(|(i, at)| if i == axis { 0 } else { at % own[i] });
        (shape::offset_of(&index.collect_vec(), &own) as i64).into()
    };
    let (mut steps, stride) = (
        graph.counted_from_zero(indices, own[axis] as i64, axis)?,
        own[axis + 1..].iter().product::<usize>(),
    );
    if stride != 1 {
        steps = graph.binary(Step::Mul, steps, stride as i64)?;
    }
    let offsets = graph.binary(
        Step::Add,
        graph.helper("starts", DType::Int64, &signed(&sizes), start)?,
        steps,
    )?;
    graph.gather(graph.reshape(x, &[-1])?, offsets, 0)
}

/// A new axis stands before each old one, is stretched, and is merged with it.
fn tiled(graph: &Graph, x: Id, counts: &[i64]) -> Result<Id> {
    let rank = graph.rank(x).max(counts.len());
    let x = graph.resize_axes(x, 0..0, &vec![1; rank - graph.rank(x)])?;
    let along = |x: Id, (axis, &count): (usize, &i64)| {
        let mut sizes = signed(&graph.shape(x));
        sizes.insert(axis, count);
        let copies = graph.broadcast(graph.unsqueeze(x, &[axis as i64])?, &sizes)?;
        graph.resize_axes(copies, axis..axis + 2, &[count * sizes[axis + 1]])
    };
    (rank - counts.len()..).zip(counts).filter(|&(_, &count)| count != 1).try_fold(x, along)
}

/// The windows along one axis, with their cells on a new last axis.
fn windows(graph: &Graph, x: Id, axis: usize, span: i64, stride: i64) -> Result<Id> {
    let len = graph.shape(x)[axis] as i64;
    if !(1..=len).contains(&span) || stride < 1 {
        refuse!(
            "a window of {span} in steps of {stride} does not fit the {len} cells of axis {axis}"
        );
    }
    let picked = graph.pick(x, axis, &[(len - span) / stride + 1, span], |i| {
        (i as i64 / span * stride + i as i64 % span) as usize
    })?;
    graph.move_axes(picked, &[axis as i64 + 1], &[-1])
}
