//! A scene's inputs as a person would write them in PyTorch.

use itertools::Itertools;

use crate::error::Result;
use crate::frameworks::python;
use crate::scene::Run;
use crate::tensor::{DType, Scalar, Tensor};

/// An input with more cells than these limits stays in the scene, and the code loads it.
const MAX_CELLS_OF_ONE: usize = 256;
const MAX_CELLS_IN_ALL: usize = 2048;
/// An input with this few cells is listed even if it follows a pattern, so that each cell can be
/// changed.
const FEW_CELLS: usize = 4;
const LINE: usize = 48;

/// A line for each input that is read, data first, and the ids of those that are not written out.
pub fn inputs(
    forms: &Run,
    weights: &[usize],
    goal: Option<usize>,
) -> Result<(Vec<String>, Vec<usize>)> {
    let topology = forms.topology();
    let (mut lines, mut kept, mut room) = (vec![], vec![], MAX_CELLS_IN_ALL);
    for id in topology.given().sorted_by_key(|id| weights.contains(id)) {
        let (name, cells, is_weight) =
            (&topology.names[id], forms.value(id)?, weights.contains(&id));
        let listed = if pattern(&cells, is_weight)?.is_some() { 0 } else { cells.size() };
        let value = if topology.uses(id).next().is_none() && Some(id) != goal {
            kept.push(id);
            continue;
        } else if listed > room.min(MAX_CELLS_OF_ONE) {
            kept.push(id);
            let options = options(cells.dtype(), is_weight);
            format!("torch.tensor(np.load(\"{name}.npy\"){options})  # the scene's own")
        } else {
            room -= listed;
            tensor(&cells, is_weight)?
        };
        lines.push(format!("{} = {value}", python::variable(name)));
    }
    Ok((lines, kept))
}

pub fn tensor(tensor: &Tensor, is_weight: bool) -> Result<String> {
    if let Some(call) = pattern(tensor, is_weight)? {
        return Ok(call);
    }
    let (cells, dtype) = (tensor.cells()?, tensor.dtype());
    let numbers = (0..tensor.size()).map(|offset| number(cells.get(offset), dtype)).collect_vec();
    Ok(format!(
        "torch.tensor({}{})",
        nested(&numbers, tensor.shape(), 0),
        options(dtype, is_weight)
    ))
}

/// The call that makes it, if it is empty, the same everywhere, or a count in ones.
fn pattern(tensor: &Tensor, is_weight: bool) -> Result<Option<String>> {
    let (cells, dtype, size) = (tensor.cells()?, tensor.dtype(), tensor.size());
    let (shape, own) = (python::tuple(tensor.shape()), options(dtype, is_weight));
    if size == 0 {
        let flag = options(DType::Float32, is_weight);
        return Ok(Some(format!("torch.zeros({shape}, dtype=torch.{dtype}{flag})")));
    }
    if size <= FEW_CELLS {
        return Ok(None);
    }
    let first = cells.get(0);
    if (1..size).all(|offset| cells.get(offset) == first) {
        return Ok(Some(format!("torch.full({shape}, {}{own})", number(first, dtype))));
    }
    let counts = |&start: &i128| {
        [DType::Float32, DType::Float64, DType::Int64].contains(&dtype)
            && start.abs() < 1 << 20
            && (1..size)
                .all(|offset| cells.get(offset).to_integer() == Some(start + offset as i128))
    };
    Ok(first.to_integer().filter(counts).map(|start| {
        let [start, end] = [start, start + size as i128].map(|end| number(Scalar::Int(end), dtype));
        let shaped =
            if tensor.shape().len() > 1 { format!(".reshape{shape}") } else { String::new() };
        let flag = if is_weight { ".requires_grad_()" } else { "" };
        format!("torch.arange({start}, {end}{}){shaped}{flag}", options(dtype, false))
    }))
}

/// The `dtype` and `requires_grad` arguments. PyTorch infers three types from how their numbers are
/// written.
fn options(dtype: DType, is_weight: bool) -> String {
    let is_evident = [DType::Float32, DType::Int64, DType::Bool].contains(&dtype);
    let dtype = if is_evident { String::new() } else { format!(", dtype=torch.{dtype}") };
    dtype + if is_weight { ", requires_grad=True" } else { "" }
}

fn number(value: Scalar, dtype: DType) -> String {
    let text = match value {
        Scalar::Float(_) => value.written_as(dtype),
        _ => python::number(value),
    };
    let looks_whole = text.chars().all(|letter| letter == '-' || letter.is_ascii_digit());
    if dtype.is_float() && looks_whole { text + "." } else { text }
}

/// On one line if it is short or a single row, and otherwise with a line for each item.
fn nested(numbers: &[String], shape: &[usize], depth: usize) -> String {
    let Some((&len, inner)) = shape.split_first() else { return numbers[0].clone() };
    let items = numbers.chunks(numbers.len() / len).map(|own| nested(own, inner, depth + 1));
    let (items, indent) = (items.collect_vec(), "    ".repeat(depth));
    let line = python::list(&items);
    if inner.is_empty() || line.len() <= LINE {
        return line;
    }
    format!("[\n{}{indent}]", items.iter().map(|item| format!("{indent}    {item},\n")).join(""))
}
