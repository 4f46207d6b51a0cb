//! What NumPy, PyTorch, JAX and TensorFlow print around a tensor's numbers, such as
//! `tensor([[1., 2.]], dtype=torch.float16)`.

use itertools::Itertools;

use super::numbers::Numbers;
use super::{TypedTensor, nested, number};
use crate::error::{Result, refuse};
use crate::tensor::{DType, Scalar, check_cell_count, shape};

/// Brackets in a table's headings, as in `mass [kg]`, do not make it a print.
pub fn is_print(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("");
    let code = without_assignment(first);
    let callee = code.split_once('(').map(|(name, _)| name);
    let starts_print = |line: &str| {
        ["[[", "tensor(", "<tf."].iter().any(|start| line.trim_start().starts_with(start))
    };
    callee.is_some_and(|name| is_constructor(name) || scalar_type(name).is_some())
        || code.starts_with(['[', ']'])
        || starts_print(code)
        || (text.contains('[') && text.lines().any(starts_print))
}

fn without_assignment(line: &str) -> &str {
    let is_name = |name: &str| !name.contains(['(', '[', '<', ',']);
    line.split_once('=')
        .filter(|(name, _)| is_name(name))
        .map_or(line, |(_, value)| value.trim_start())
}

fn is_constructor(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase();
    ["array", "tensor", "devicearray", "asarray"].contains(&last.as_str())
}

/// Where each `tensor(`, `np.array(`, `np.float32(` or `<tf.Tensor` begins.
pub fn starts_of_prints(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(['(', '<']).filter_map(|(at, mark)| {
        if mark == "<" {
            return text[at..].starts_with("<tf.").then_some(at);
        }
        let before = text[..at]
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
        let name = &text[before.len()..at];
        (is_constructor(name) || scalar_type(name).is_some()).then_some(before.len())
    })
}

/// The type that `np.float32` and its like name.
fn scalar_type(name: &str) -> Option<DType> {
    DType::named(name.strip_prefix("np.")?)
}

pub fn read(text: &str) -> Result<TypedTensor> {
    let text = without_console(text)?;
    let mut read = match text.find('[').zip(text.rfind(']')).filter(|(start, end)| start < end) {
        Some((start, end)) => {
            let (before, after) = (&text[..start], &text[end + 1..]);
            check_surroundings(before, after)?;
            let (body, dtype) = without_scalar_types(&text[start..=end]);
            let read = nested::read(&body, before.matches('\n').count() + 1)?;
            TypedTensor { dtype, ..read }
        }
        None if text.contains(['[', ']']) => {
            refuse!("the brackets do not match: a list needs a [ and then a ]")
        }
        None => scalar(&text)?,
    };
    read.dtype = named_dtype(&text).or(read.dtype);
    read.implied = read.dtype.or_else(|| implied_dtype(&text, &read.data));
    if let Some(shape) = named_shape(&text)? {
        check_cell_count(&shape, read.data.len())?;
        read.shape = shape;
    }
    Ok(read)
}

/// `tensor(2.5)`, `np.int64(3)` or `<tf.Tensor: shape=(), dtype=float32, numpy=2.5>`.
fn scalar(text: &str) -> Result<TypedTensor> {
    let (name, argument) = text.split_once("numpy=").or(text.split_once('(')).unwrap_or_default();
    let (argument, inner) = without_scalar_types(argument);
    let (value, rest) = argument.split_at(argument.find([',', ')', '>']).unwrap_or(argument.len()));
    check_surroundings("", rest)?;
    let dtype = scalar_type(without_assignment(name.trim())).or(inner);
    Ok(TypedTensor::new(dtype, vec![], vec![number(value, 1)?]))
}

/// Drops what a Python session prints around a tensor: PyTorch's line for its size, and the
/// list in which ONNX Runtime returns it.
fn without_console(text: &str) -> Result<String> {
    let bare = |line: &'_ str| match line.trim_start() {
        line if line.starts_with("torch.Size(") => {
            line.split_once(')').unwrap_or_default().1.to_owned()
        }
        _ => line.to_owned(),
    };
    let text = text.lines().map(bare).join("\n");
    let calls = text
        .split('(')
        .rev()
        .skip(1)
        .filter_map(|before| before.rsplit([' ', '\n', '[', '=']).next());
    if calls.filter(|name| is_constructor(name)).count() > 1 {
        refuse!("this holds several tensors; paste one of them");
    }
    let listed = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    match listed.filter(|list| list.starts_with("array(") || list.starts_with("tensor(")) {
        Some(list) => Ok(list.into()),
        None => Ok(text),
    }
}

/// NumPy 2 prints a list of its scalars as `[np.float32(1.5), np.True_]`. This leaves the bare
/// numbers, and gives their type if they share one.
fn without_scalar_types(text: &str) -> (String, Option<DType>) {
    let mut pieces = text.split("np.");
    let (mut bare, mut types) = (pieces.next().unwrap_or_default().to_owned(), vec![]);
    for piece in pieces {
        match piece.split_once('(').and_then(|(name, rest)| Some((DType::named(name)?, rest))) {
            Some((dtype, rest)) => {
                types.push(dtype);
                bare += &rest.replacen(')', "", 1);
            }
            None => bare += &piece.replacen("True_", "True", 1).replacen("False_", "False", 1),
        }
    }
    (bare, types.into_iter().all_equal_value().ok())
}

/// Names and options may surround the lists, but a number there is refused, since it would be lost
/// silently.
fn check_surroundings(before: &str, after: &str) -> Result<()> {
    // TensorFlow puts its options first, and ends them with `numpy=`.
    let before = before.rsplit("numpy=").next().unwrap_or(before);
    let after = after.split_once('=').map_or(after, |(stray, _)| stray);
    let mut words =
        [before, after].into_iter().flat_map(|text| text.split([' ', '\t', '\n', ',', '(', ')']));
    match words.find(|word| word.parse::<f64>().is_ok()) {
        Some(word) => refuse!("{word} stands outside the square brackets"),
        None => Ok(()),
    }
}

fn named_dtype(text: &str) -> Option<DType> {
    let name = text.split_once("dtype=")?.1.split([',', ')', '>']).next()?;
    DType::in_python(name.trim().trim_matches(['"', '\'']))
}

/// A print leaves out its library's usual type, and shows floats with a point.
fn implied_dtype(text: &str, cells: &Numbers) -> Option<DType> {
    let callee = text.split_once('(')?.0.rsplit([' ', '\n', '=', '.']).next()?;
    let usual_float = match callee {
        "tensor" => DType::Float32,
        "array" => DType::Float64,
        _ => return None,
    };
    let all = |test: fn(Scalar) -> bool| cells.len() > 0 && cells.iter().all(test);
    Some(if all(|cell| matches!(cell, Scalar::Bool(_))) {
        DType::Bool
    } else if all(|cell| matches!(cell, Scalar::Int(_))) {
        DType::Int64
    } else {
        usual_float
    })
}

/// An empty tensor's lists cannot show its shape, so a print adds `size=(0, 4)` or `shape=(0, 4)`.
fn named_shape(text: &str) -> Result<Option<Vec<usize>>> {
    let Some((_, rest)) = text.split_once("size=(").or(text.split_once("shape=(")) else {
        return Ok(None);
    };
    let written = rest.split(')').next().unwrap_or(rest);
    match written
        .split_terminator(',')
        .map(|size| size.trim().parse())
        .collect::<Result<Vec<_>, _>>()
    {
        Ok(sizes) => shape::checked(sizes).map(Some),
        Err(_) => refuse!("({written:.40}) is not a shape"),
    }
}
