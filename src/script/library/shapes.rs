//! Calls that rearrange, join, split or convert a tensor.

use itertools::Itertools;

use super::Row;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::ops::{Step, Transpose};
use crate::script::arguments::Arguments;
use crate::script::graph::{Graph, Id, Origin, Term};
use crate::script::tensor_algebra::signed;
use crate::script::value::Value;
use crate::tensor::{DType, shape};

pub const ROWS: &[Row] = &[
    ("reshape view", |g, a| {
        let x = a.input()?;
        let y = g.reshape(x, &a.shape()?)?;
        if a.name() == "view" && needs_a_copy(g, x, &g.shape(y)) {
            g.warn("PyTorch refuses this view of a transposed tensor. Use reshape, or call contiguous first.".into());
        }
        Ok(y.into())
    }),
    ("reshape_as view_as", |g, a| {
        Ok(g.reshape(a.input()?, &signed(&g.shape(a.tensor("other")?)))?.into())
    }),
    ("flatten ravel", |g, a| {
        let x = a.input()?;
        let x = if g.rank(x) == 0 { g.reshape(x, &[1])? } else { x };
        let (first, last) =
            (g.axis(x, a.whole_or("start_dim", 0)?)?, g.axis(x, a.whole_or("end_dim", -1)?)?);
        let Some(merged) = g.shape(x).get(first..last + 1).filter(|_| first <= last).map(signed)
        else {
            refuse!("start_dim comes after end_dim")
        };
        let flat = g.resize_axes(x, first..last + 1, &[merged.iter().product()])?;
        // NumPy's flatten makes a copy, and its ravel a view.
        if a.name() == "flatten" && a.library == Rules::Numpy && flat != x {
            g.nodes.borrow_mut()[flat.0].base = flat;
        }
        Ok(flat.into())
    }),
    ("unflatten", |g, a| {
        let x = a.input()?;
        let axis = g.axis(x, a.whole("dim")?)?;
        Ok(g.resize_axes(x, axis..axis + 1, &a.shape()?)?.into())
    }),
    ("unsqueeze expand_dims", |g, a| {
        Ok(g.unsqueeze(a.input()?, &g.wholes(&a.required("axis dim")?)?)?.into())
    }),
    ("squeeze", |g, a| {
        let x = a.input()?;
        let (sizes, axes) =
            (signed(&g.shape(x)), a.wholes("axis dim")?.map(|axes| g.axes(x, &axes)).transpose()?);
        if let Some(&axis) = axes.iter().flatten().find(|&&axis| sizes[axis] != 1 && !a.is_torch())
        {
            refuse!(
                "axis {axis} has {} cells, and only an axis of 1 can be squeezed out",
                sizes[axis]
            );
        }
        let stays = |&(axis, &len): &(usize, &i64)| {
            len != 1 || axes.as_ref().is_some_and(|axes| !axes.contains(&axis))
        };
        Ok(g.reshape(
            x,
            &sizes.iter().enumerate().filter(stays).map(|(_, &len)| len).collect_vec(),
        )?
        .into())
    }),
    ("transpose permute permute_dims t matrix_transpose", |g, a| {
        let x = a.input()?;
        let takes_two = a.name() == "transpose"
            && a.is_torch()
            && (a.library == Rules::Pytorch || a.positional.len() == 2 && g.rank(x) != 2);
        Ok(match a.name() {
            "matrix_transpose" => g.swap_axes(x, -2, -1)?,
            _ if takes_two => g.swap_axes(x, a.whole("dim0")?, a.whole("dim1")?)?,
            _ => g.unary(
                Step::Transpose(
                    a.sizes("axes dims perm")?
                        .map_or(Transpose::new(), |axes| Transpose::new().axes(axes)),
                ),
                x,
            )?,
        }
        .into())
    }),
    ("swapaxes swapdims", |g, a| {
        Ok(g.swap_axes(a.input()?, a.whole("axis1 dim0")?, a.whole("axis2 dim1")?)?.into())
    }),
    ("moveaxis movedim", |g, a| {
        Ok(g.move_axes(
            a.input()?,
            &g.wholes(&a.required("source")?)?,
            &g.wholes(&a.required("destination")?)?,
        )?
        .into())
    }),
    ("broadcast_to expand", |g, a| {
        let (x, mut sizes) = (a.input()?, a.shape()?);
        // PyTorch keeps an axis whose size is −1.
        for (size, own) in sizes
            .iter_mut()
            .rev()
            .zip(signed(&g.shape(x)).into_iter().rev())
            .filter(|(size, _)| **size == -1 && a.is_torch())
        {
            *size = own;
        }
        Ok(g.broadcast(x, &sizes)?.into())
    }),
    ("expand_as", |g, a| {
        Ok(g.broadcast(a.input()?, &signed(&g.shape(a.tensor("other")?)))?.into())
    }),
    ("concatenate concat cat", |g, a| {
        Ok(g.concat(&a.tensors("tensors arrays values")?, a.axis_or(0)?)?.into())
    }),
    ("stack", |g, a| {
        let (parts, axis) = (a.tensors("tensors arrays values")?, a.axis_or(0)?);
        if let Err(Some([first, other])) =
            parts.iter().map(|&part| g.shape(part)).all_equal_value().map_err(|error| error.0)
        {
            refuse!(
                "a stack takes tensors of one shape, not {} and {}",
                shape::describe(&first),
                shape::describe(&other)
            );
        }
        Ok(g.concat(
            &parts.iter().map(|&part| g.unsqueeze(part, &[axis])).collect::<Result<Vec<_>>>()?,
            axis,
        )?
        .into())
    }),
    ("vstack hstack column_stack", |g, a| {
        let (parts, name) = (a.tensors("tup tensors")?, a.name());
        let raised = |&part: &Id| match (g.rank(part), name) {
            (0 | 1, "vstack") => g.reshape(part, &[1, -1]),
            (0 | 1, "column_stack") => g.reshape(part, &[-1, 1]),
            (0, _) => g.reshape(part, &[1]),
            _ => Ok(part),
        };
        let parts = parts.iter().map(raised).collect::<Result<Vec<_>>>()?;
        Ok(g.concat(
            &parts,
            i64::from(name != "vstack" && parts.first().is_some_and(|&part| g.rank(part) > 1)),
        )?
        .into())
    }),
    ("split chunk array_split", split),
    ("unbind unstack", |g, a| {
        let x = a.input()?;
        Ok(Value::tuple(g.items(&g.move_axes(x, &[a.axis_or(0)?], &[0])?.into())?))
    }),
    ("narrow", |g, a| {
        let x = a.input()?;
        let (axis, start) = (g.axis(x, a.whole("dim")?)?, a.whole("start")?);
        let start = start.checked_rem_euclid(g.shape(x)[axis] as i64).unwrap_or(0);
        Ok(g.narrow(x, axis, start, start.saturating_add(a.whole("length")?))?.into())
    }),
    ("flip reverse", |g, a| {
        let x = a.input()?;
        Ok(g.flip(x, &a.sizes("axis dims")?.unwrap_or((0..g.rank(x) as i64).collect()))?.into())
    }),
    ("meshgrid", |g, a| {
        let is_xy = a
            .keyword("indexing")
            .map_or(Ok(!a.is_torch()), |word| word.text().map(|word| word == "xy"))?;
        let vectors = std::mem::take(&mut a.positional)
            .iter()
            .map(|vector| g.tensor(vector, a.library, None))
            .collect::<Result<Vec<_>>>()?;
        let place = |i: usize| if is_xy && i < 2 && vectors.len() > 1 { 1 - i } else { i };
        let sizes = (0..vectors.len())
            .map(|axis| g.signature(vectors[place(axis)]).size() as i64)
            .collect_vec();
        let grid = |(i, &vector): (usize, &Id)| {
            g.broadcast(
                g.reshape(
                    vector,
                    &(0..sizes.len())
                        .map(|axis| if axis == place(i) { -1 } else { 1 })
                        .collect_vec(),
                )?,
                &sizes,
            )
        };
        Ok(Value::tuple(vectors.iter().enumerate().map(grid).collect::<Result<Vec<_>>>()?))
    }),
    ("astype cast to type type_as", |g, a| {
        let (mut x, mut wanted) = (a.input()?, a.optional("dtype other"));
        while let Some(value) = wanted {
            x = match &value {
                &Value::Tensor(model) => g.cast(x, g.dtype(model))?,
                Value::Text(device)
                    if a.name() == "to"
                        && ["cpu", "cuda", "mps"].iter().any(|kind| device.starts_with(kind)) =>
                {
                    x
                }
                _ => g.cast(x, a.as_type(&value)?)?,
            };
            wanted = a.optional("dtype");
        }
        Ok(x.into())
    }),
    (
        "Tensor.float Tensor.double Tensor.half Tensor.long Tensor.int Tensor.short Tensor.bool Tensor.bfloat16",
        |g, a| {
            let dtype = DType::in_python(&format!("torch.{}", a.name()))
                .expect("PyTorch has a type of each name");
            Ok(g.cast(a.input()?, dtype)?.into())
        },
    ),
    ("contiguous", |g, a| {
        let x = a.input()?;
        g.nodes.borrow_mut()[x.0].is_made_contiguous = true;
        Ok(x.into())
    }),
    ("ascontiguousarray identity numpy cpu cuda requires_grad", |_, a| {
        let x = a.value();
        a.optional("requires_grad");
        x
    }),
    ("clone copy", |g, a| Ok(g.copy(a.input()?)?.into())),
    ("detach stop_gradient", |g, a| Ok(g.detached("detached", a.input()?)?.into())),
];

/// Whether `x` is a transposed tensor, and this shape would join axes that lie apart in its memory.
fn needs_a_copy(graph: &Graph, x: Id, wanted: &[usize]) -> bool {
    let nodes = graph.nodes.borrow();
    let node = &nodes[x.0];
    let Origin::Step(Step::Transpose(Transpose { axes }), _, terms) = &node.origin else {
        return false;
    };
    let [Term::Tensor(source)] = terms[..] else { return false };
    // The order of memory is not followed through other views.
    let is_plain = !matches!(
        nodes[source.0].origin,
        Origin::Step(Step::Transpose(_) | Step::Slice(_) | Step::Broadcast(_), ..)
    );
    if node.is_made_contiguous || !is_plain || node.signature.size() == 0 {
        return false;
    }
    let sizes = &nodes[source.0].signature.shape;
    let order = match axes {
        Some(axes) => shape::distinct_axes(axes, sizes.len()).expect("the step was accepted"),
        None => (0..sizes.len()).rev().collect(),
    };
    let mut before = 1;
    order.into_iter().filter(|&axis| sizes[axis] > 1).tuple_windows().any(|(outer, inner)| {
        before *= sizes[outer];
        let are_neighbours = outer < inner && sizes[outer + 1..inner].iter().all(|&len| len == 1);
        !are_neighbours
            && !(0..=wanted.len()).any(|end| wanted[..end].iter().product::<usize>() == before)
    })
}

/// PyTorch's `split` takes the size of each part. The others' take how many there are, or in
/// NumPy and JAX where they begin.
fn split(graph: &Graph, arguments: &mut Arguments) -> Result<Value> {
    let x = arguments.input()?;
    let how = arguments.required(
        "indices_or_sections split_size_or_sections split_size num_or_size_splits chunks",
    )?;
    let axis = graph.axis(x, arguments.axis_or(0)?)?;
    let (len, numbers, name) = (graph.shape(x)[axis] as i64, graph.wholes(&how)?, arguments.name());
    let in_steps = |size: i64| {
        (size..len).step_by(size.max(1) as usize).take(crate::limits::MAX_STEPS).collect_vec()
    };
    let cuts = match (&how, &numbers[..]) {
        (Value::Number(_), &[..=0]) => refuse!("a tensor cannot be split by {}", numbers[0]),
        (Value::Number(_), &[count]) if name == "chunk" => {
            in_steps((len as u64).div_ceil(count as u64) as i64)
        }
        (Value::Number(_), &[size]) if name == "split" && arguments.is_torch() => in_steps(size),
        (Value::Number(_), &[count]) if name == "split" && len % count != 0 => {
            refuse!("axis {axis} has {len} cells, which {count} parts do not share evenly")
        }
        (Value::Number(_), &[count]) => (1..count.min(crate::limits::MAX_STEPS as i64 + 2))
            .map(|i| i * (len / count) + i.min(len % count))
            .collect(),
        _ if matches!(arguments.library, Rules::Numpy | Rules::Jax) => numbers,
        _ if numbers.iter().any(|&size| !(0..=len).contains(&size))
            || numbers.iter().sum::<i64>() != len =>
        {
            refuse!("the parts' sizes must add up to the {len} cells of axis {axis}")
        }
        _ => (1..numbers.len())
            .map(|count| numbers[..count].iter().sum())
            .take(crate::limits::MAX_STEPS)
            .collect(),
    };
    let ends = [0].into_iter().chain(cuts).chain([len]).tuple_windows();
    Ok(Value::tuple(
        ends.map(|(start, end)| graph.narrow(x, axis, start, end)).collect::<Result<Vec<_>>>()?,
    ))
}
