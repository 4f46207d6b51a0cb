//! Evaluates the small nodes with which exporters compute options, and that no step stands for.

use super::facts::{Fact, Facts, MAX_FOLDED_CELLS, integers, scalars};
use super::proto::NodeProto;
use crate::tensor::{DType, Signature, Tensor, shape};

pub fn fold<'m>(node: &'m NodeProto, facts: &Facts<'m>) -> Option<Fact<'m>> {
    match (node.op_type.as_str(), node.attribute("value")) {
        ("Constant", Some(value)) => value.t.as_deref().map(Fact::Stored),
        ("Identity", _) => facts.fact(node.input(0)?),
        _ => value(node, facts).map(Fact::Value),
    }
}

fn value(node: &NodeProto, facts: &Facts) -> Option<Tensor> {
    let input = |position| facts.small_value(node.input(position)?);
    let vector = |cells: Vec<i64>| Tensor::from_vec(&[cells.len()], cells).ok();
    match node.op_type.as_str() {
        "Constant" => constant(node),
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
        "Range" => {
            let [start, end, by] = [0, 1, 2].map(|position| {
                integers(&input(position).filter(|one| one.dtype() == DType::Int64)?)?.pop()
            });
            let (start, end, by) = (start?, end?, by.filter(|&by| by != 0)?);
            let cells = std::iter::successors(Some(start), |cell| cell.checked_add(by))
                .take_while(|&cell| if by > 0 { cell < end } else { cell > end });
            vector(cells.take(MAX_FOLDED_CELLS + 1).collect())
                .filter(|cells| cells.size() <= MAX_FOLDED_CELLS)
        }
        _ => None,
    }
}

fn small(sizes: impl IntoIterator<Item = i64>) -> Option<Vec<usize>> {
    let shape = shape::checked(sizes.into_iter().map(i128::from)).ok()?;
    (shape.iter().map(|&size| size.max(1)).product::<usize>() <= MAX_FOLDED_CELLS).then_some(shape)
}

fn constant(node: &NodeProto) -> Option<Tensor> {
    let given = node.attribute.first()?;
    match given.name.as_str() {
        "value_int" => Tensor::from_vec(&[], vec![given.i]).ok(),
        "value_ints" => Tensor::from_vec(&[given.ints.len()], given.ints.clone()).ok(),
        "value_float" => Tensor::from_vec(&[], vec![given.f]).ok(),
        "value_floats" => Tensor::from_vec(&[given.floats.len()], given.floats.clone()).ok(),
        _ => None,
    }
}
