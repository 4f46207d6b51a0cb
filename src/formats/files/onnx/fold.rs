//! Evaluates the small nodes with which exporters compute options. Anything else stays unknown.

use itertools::Itertools;

use super::facts::{Fact, Facts, MAX_FOLDED_CELLS, integers, scalars};
use super::proto::{Node, dtype};
use crate::kernels::{AxisRule, concat, gather};
use crate::limits::MAX_RANK;
use crate::tensor::{DType, Scalar, Signature, Tensor, Whole, shape};

pub fn fold<'m>(node: &'m Node, facts: &Facts) -> Option<Fact<'m>> {
    match (node.op_type.as_str(), node.attribute("value")) {
        ("Constant", Some(value)) => value.t.as_deref().map(Fact::Stored),
        _ => {
            value(node, facts).map(Fact::Value).or_else(|| signature(node, facts).map(Fact::Shape))
        }
    }
}

/// Nodes whose result has their input's shape.
fn signature(node: &Node, facts: &Facts) -> Option<Signature> {
    let input = facts.signature(node.input(0)?)?;
    match node.op_type.as_str() {
        "Identity" | "Relu" | "LeakyRelu" | "Sigmoid" | "Tanh" | "Gelu" | "Erf" | "Exp" | "Log"
        | "Neg" | "Abs" | "Sqrt" | "Clip" => Some(input),
        "CastLike" => Some(Signature { dtype: facts.dtype(node.input(1)?)?, ..input }),
        "Cast" => Some(Signature { dtype: dtype(node.int("to")?).ok()?, ..input }),
        _ => None,
    }
}

fn value(node: &Node, facts: &Facts) -> Option<Tensor> {
    let input = |position| facts.small_value(node.input(position)?);
    // Lists that were attributes in early opsets are second inputs in later ones.
    let list = |name| node.ints(name).or_else(|| integers(&input(1)?));
    let vector = |cells: Vec<i64>| Tensor::from_vec(&[cells.len()], cells).ok();
    match node.op_type.as_str() {
        "Constant" => constant(node),
        "Identity" => input(0),
        "Shape" => {
            let sizes = facts.signature(node.input(0)?)?.shape;
            let rank = sizes.len() as i64;
            let bound = |name, default| {
                node.int(name)
                    .map_or(default, |at| if at < 0 { at + rank } else { at }.clamp(0, rank))
                    as usize
            };
            vector(
                sizes
                    .get(bound("start", 0)..bound("end", rank))?
                    .iter()
                    .map(|&size| size as i64)
                    .collect(),
            )
        }
        "Size" => Tensor::from_vec(&[], vec![facts.signature(node.input(0)?)?.size() as i64]).ok(),
        "Cast" => cast(&input(0)?, dtype(node.int("to")?).ok()?),
        "CastLike" => cast(&input(0)?, facts.dtype(node.input(1)?)?),
        "ConstantOfShape" => {
            let given = node.attribute("value").and_then(|value| value.t.as_ref());
            let cell = given
                .map_or_else(|| Tensor::from_vec(&[1], vec![0.0_f32]), |proto| proto.read())
                .ok()?;
            let (of, cell) = (
                Signature::new(cell.dtype(), small(integers(&input(0)?)?)?),
                *scalars(&cell)?.first()?,
            );
            Tensor::from_fn(&of, &mut |_| cell).ok()
        }
        "Reshape" => reshape(&input(0)?, list("shape")?, node.int("allowzero") == Some(1)),
        "Unsqueeze" => unsqueeze(&input(0)?, &list("axes")?),
        "Squeeze" => {
            let has_axes = node.attribute("axes").is_some() || node.input(1).is_some();
            squeeze(&input(0)?, if has_axes { Some(list("axes")?) } else { None })
        }
        "Transpose" => transpose(input(0)?, node.ints("perm")),
        "Concat" => {
            join(&(0..node.input.len()).map(input).collect::<Option<Vec<_>>>()?, node.int("axis")?)
        }
        "Gather" => pick(&input(0)?, &input(1)?, node.int("axis").unwrap_or(0)),
        "Neg" => arithmetic(&input(0)?, &input(0)?, |a, _| a.checked_neg()),
        "Add" => arithmetic(&input(0)?, &input(1)?, i128::checked_add),
        "Sub" => arithmetic(&input(0)?, &input(1)?, i128::checked_sub),
        "Mul" => arithmetic(&input(0)?, &input(1)?, i128::checked_mul),
        "Div" => arithmetic(&input(0)?, &input(1)?, i128::checked_div),
        "Mod" if node.int("fmod") == Some(1) => {
            arithmetic(&input(0)?, &input(1)?, i128::checked_rem)
        }
        // Otherwise the result takes the divisor's sign, as in Python.
        "Mod" => arithmetic(&input(0)?, &input(1)?, |a, b| (a.checked_rem(b)? + b).checked_rem(b)),
        _ => None,
    }
}

fn small(sizes: impl IntoIterator<Item = i64>) -> Option<Vec<usize>> {
    let shape = shape::checked(sizes.into_iter().map(i128::from)).ok()?;
    (shape.iter().map(|&size| size.max(1)).product::<usize>() <= MAX_FOLDED_CELLS).then_some(shape)
}

fn signed(shape: &[usize]) -> Vec<i64> {
    shape.iter().map(|&size| size as i64).collect()
}

fn constant(node: &Node) -> Option<Tensor> {
    let given = node.attribute.first()?;
    match given.name.as_str() {
        "value_int" => Tensor::from_vec(&[], vec![given.i]).ok(),
        "value_ints" => Tensor::from_vec(&[given.ints.len()], given.ints.clone()).ok(),
        "value_float" => Tensor::from_vec(&[], vec![given.f]).ok(),
        "value_floats" => Tensor::from_vec(&[given.floats.len()], given.floats.clone()).ok(),
        _ => None,
    }
}

fn cast(tensor: &Tensor, to: DType) -> Option<Tensor> {
    let cells = scalars(tensor)?;
    let converted = |cell: Scalar| match cell {
        _ if to == DType::Bool => Scalar::Bool(cell.to_f64() != 0.0),
        Scalar::Float(value) if !to.is_float() => Scalar::Float(value.trunc()),
        _ => cell,
    };
    Tensor::from_fn(&Signature::new(to, tensor.shape()), &mut |offset| converted(cells[offset]))
        .ok()
}

fn with_shape(tensor: &Tensor, sizes: Vec<i64>) -> Option<Tensor> {
    let shape = small(sizes).filter(|shape| shape.iter().product::<usize>() == tensor.size())?;
    tensor.with_shape(&shape).ok()
}

/// A 0 keeps the input's size, and a −1 takes what is left.
fn reshape(tensor: &Tensor, mut sizes: Vec<i64>, zero_is_empty: bool) -> Option<Tensor> {
    for (size, &own) in
        sizes.iter_mut().zip(tensor.shape()).filter(|(size, _)| **size == 0 && !zero_is_empty)
    {
        *size = own as i64;
    }
    if let Some(open) = sizes.iter().position(|&size| size == -1) {
        sizes[open] = 1;
        sizes[open] = tensor.size().checked_div(small(sizes.clone())?.iter().product())? as i64;
    }
    with_shape(tensor, sizes)
}

fn axes_among(axes: &[i64], rank: usize) -> Option<Vec<usize>> {
    shape::distinct_axes(&Whole::list(axes.iter().copied()), rank).ok()
}

fn unsqueeze(tensor: &Tensor, axes: &[i64]) -> Option<Tensor> {
    let mut sizes = signed(tensor.shape());
    let added = axes_among(axes, (sizes.len() + axes.len()).min(MAX_RANK))?;
    (0..MAX_RANK).filter(|axis| added.contains(axis)).for_each(|axis| sizes.insert(axis, 1));
    with_shape(tensor, sizes)
}

fn squeeze(tensor: &Tensor, axes: Option<Vec<i64>>) -> Option<Tensor> {
    let sizes = signed(tensor.shape());
    let gone = match axes {
        Some(axes) => axes_among(&axes, sizes.len())?,
        None => sizes.iter().positions(|&size| size == 1).collect(),
    };
    with_shape(
        tensor,
        (0..sizes.len()).filter(|axis| !gone.contains(axis)).map(|axis| sizes[axis]).collect(),
    )
}

fn transpose(mut tensor: Tensor, order: Option<Vec<i64>>) -> Option<Tensor> {
    let rank = tensor.shape().len();
    let order = order
        .map_or(Some((0..rank).rev().collect()), |order| axes_among(&order, rank))
        .filter(|order| order.len() == rank)?;
    let mut current = (0..rank).collect_vec();
    for (to, axis) in order.into_iter().enumerate() {
        let from = current.iter().position(|&held| held == axis)?;
        current[to..=from].rotate_right(1);
        tensor = tensor.move_axis(from, to).ok()?;
    }
    Some(tensor)
}

fn join(parts: &[Tensor], axis: i64) -> Option<Tensor> {
    let axis = shape::axis(Whole(axis), parts.first()?.shape().len()).ok()?;
    let across = |part: &Tensor| {
        Some((
            part.dtype(),
            part.shape().get(..axis)?.to_vec(),
            part.shape().get(axis + 1..)?.to_vec(),
        ))
    };
    if !parts.iter().map(across).all_equal() {
        return None;
    }
    let mut sizes = signed(parts[0].shape());
    sizes[axis] = parts.iter().map(|part| part.shape()[axis] as i64).sum();
    small(sizes).and_then(|_| concat(parts, axis).ok())
}

fn pick(tensor: &Tensor, indices: &Tensor, axis: i64) -> Option<Tensor> {
    let own = tensor.shape();
    let along = shape::axis(Whole(axis), own.len()).ok()?;
    let sizes = signed(&[&own[..along], indices.shape(), &own[along + 1..]].concat());
    small(sizes.clone())?;
    let one = |index: i64| {
        let mut rules = own.iter().map(|&len| AxisRule::identity(len)).collect_vec();
        rules[along] =
            AxisRule::window(own[along], shape::axis(Whole(index), own[along]).ok()?, 1, 1);
        gather(tensor, &rules, 0).ok()
    };
    with_shape(
        &join(&integers(indices)?.into_iter().map(one).collect::<Option<Vec<_>>>()?, axis)?,
        sizes,
    )
}

/// On integers, where one side may be a single cell.
fn arithmetic(a: &Tensor, b: &Tensor, operation: fn(i128, i128) -> Option<i128>) -> Option<Tensor> {
    let (larger, smaller) = if (a.size() != 1, a.shape().len()) >= (b.size() != 1, b.shape().len())
    {
        (a, b)
    } else {
        (b, a)
    };
    let stretches = smaller.size() == 1 && smaller.shape().len() <= larger.shape().len();
    if a.dtype() != b.dtype() || a.dtype().is_float() || !(stretches || a.shape() == b.shape()) {
        return None;
    }
    let (left, right) = (integers(a)?, integers(b)?);
    let cell = |i: usize| operation(left[i % left.len()].into(), right[i % right.len()].into());
    let cells = (0..larger.size()).map(cell).collect::<Option<Vec<_>>>()?;
    Tensor::from_fn(&larger.signature(), &mut |offset| Scalar::Int(cells[offset])).ok()
}
