//! Works a formula out with no steps, and to the very bits that its steps would give.
//!
//! Most updates are never looked at. One that is, is run again with its steps.

use super::expression::{Expression, Operation};
use crate::error::Result;
use crate::kernels::lanes::{self, Spread};
use crate::script::graph::{Argument, Id, NodeOrigin, RunGraph};
use crate::tensor::{DType, Scalar, Tensor};

enum Partial<'a> {
    Number(Scalar),
    Cells(Spread<'a>),
}

/// Returns the formula's result as an input. None unless its tensors are float32, and are scalars
/// or all of one shape.
pub fn at_once(of: &Expression, operands: &[Argument], graph: &mut RunGraph) -> Result<Option<Id>> {
    let tensors = || operands.iter().filter_map(Argument::tensor);
    let widest = tensors().max_by_key(|&id| graph[id].signature.rank()).expect("one is a tensor");
    let result = graph[widest].signature.clone();
    let fits = |id: Id| {
        let own = &graph[id].signature;
        own.dtype == DType::Float32 && (own.rank() == 0 || own.shape == result.shape)
    };
    if !(graph.conditions.has_values && result.size() > 0 && tensors().all(fits)) {
        return Ok(None);
    }
    let mut cells = Vec::with_capacity(operands.len());
    for operand in operands {
        cells.push(operand.tensor().map(|id| graph.cells(id)).transpose()?);
    }
    let Some(Partial::Cells(worked)) = part(of, (operands, &cells), result.size())? else {
        return Ok(None);
    };
    let worked = Tensor::from_floats(&result.shape, worked.into_cells(result.size())?);
    graph.add_input(NodeOrigin::Made, "updated", result, |_| Ok(worked)).map(Some)
}

fn part<'a>(
    of: &Expression,
    given @ (operands, cells): (&[Argument], &'a [Option<Tensor>]),
    size: usize,
) -> Result<Option<Partial<'a>>> {
    let (operation, parts) = match of {
        &Expression::Number(number) => return Ok(Some(Partial::Number(number.into()))),
        &Expression::Symbol(i) => {
            return Ok(match (operands[i], &cells[i]) {
                (Argument::Number(number), _) => Some(Partial::Number(number)),
                (_, tensor) => {
                    tensor.as_ref().map(Spread::of_cells).transpose()?.map(Partial::Cells)
                }
            });
        }
        Expression::Apply(operation, parts) => (operation, parts),
    };
    let Some(first) = part(&parts[0], given, size)? else { return Ok(None) };
    let second = match parts.get(1).map(|own| part(own, given, size)).transpose()? {
        Some(None) => return Ok(None),
        second => second.flatten(),
    };
    if let (Partial::Number(a), Partial::Number(b)) = (&first, second.as_ref().unwrap_or(&first)) {
        return Ok(Some(Partial::Number(operation.of_numbers(&[a.to_f64(), b.to_f64()]).into())));
    }
    let lanes = match operation {
        Operation::Add => lanes::add,
        Operation::Sub => lanes::sub,
        Operation::Mul | Operation::Square => lanes::mul,
        Operation::Div => lanes::div,
        Operation::Neg => lanes::neg,
        Operation::Sqrt => lanes::sqrt,
        Operation::Min => lanes::minimum,
        Operation::Max => lanes::maximum,
        _ => return Ok(None),
    };
    let (first, second) = (first.spread()?, second.map(Partial::spread).transpose()?);
    let operands = [&first, second.as_ref().unwrap_or(&first)];
    Spread::worked(lanes, &operands, size).map(|cells| Some(Partial::Cells(cells)))
}

impl<'a> Partial<'a> {
    fn spread(self) -> Result<Spread<'a>> {
        match self {
            Self::Number(number) => Spread::of_number(number),
            Self::Cells(cells) => Ok(cells),
        }
    }
}
