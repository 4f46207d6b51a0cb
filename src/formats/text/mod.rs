//! Tensors as people type and paste them.

mod editing;
mod headings;
mod nested;
mod table;

use itertools::Itertools;
use serde::Serialize;

pub use self::editing::{edited, to_text};
use crate::error::{Result, refuse};
use crate::tensor::{DType, Scalar, Signature, Tensor, check_cell_count, shape};

/// Numbers read from text, in the form that a scene takes.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct TypedTensor {
    /// Only if the text names one, as NumPy's and PyTorch's prints may.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dtype: Option<DType>,
    pub shape: Vec<usize>,
    pub data: Vec<Scalar>,
    /// What was passed over as not being data, such as a header.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
}

impl TypedTensor {
    fn new(dtype: Option<DType>, shape: Vec<usize>, data: Vec<Scalar>) -> Self {
        Self { dtype, shape, data, skipped: None }
    }

    pub fn element_type(&self) -> DType {
        self.dtype.unwrap_or_else(|| exact_type(&self.data))
    }

    pub fn build(&self) -> Result<Tensor> {
        check_cell_count(&self.shape, self.data.len())?;
        let of = Signature::new(self.element_type(), &self.shape[..]);
        Tensor::from_fn(&of, &mut |offset| self.data[offset])
    }
}

/// float64, so that `12` and `12.0` read alike, unless only another type holds the cells exactly.
fn exact_type(cells: &[Scalar]) -> DType {
    let holds = |dtype: DType| cells.iter().all(|&cell| dtype.encode(cell).is_ok());
    let is_wide = cells
        .iter()
        .any(|cell| matches!(cell, Scalar::Int(integer) if integer.unsigned_abs() > 1 << 53));
    if !cells.is_empty() && cells.iter().all(|cell| matches!(cell, Scalar::Bool(_))) {
        return DType::Bool;
    }
    [DType::Int64, DType::Uint64]
        .into_iter()
        .find(|&dtype| is_wide && holds(dtype))
        .unwrap_or(DType::Float64)
}

/// A first line such as `# shape=2x3x4` gives a table a shape that its rows cannot.
pub const SHAPE_COMMENT: &str = "# shape=";

/// A number takes up to 16 times as much room in memory as it does in text.
pub const MAX_TEXT_BYTES: usize = 32 << 20;

/// Reads rows of numbers, nested lists, or what NumPy, PyTorch and JAX print.
pub fn from_text(text: &str) -> Result<TypedTensor> {
    if text.len() > MAX_TEXT_BYTES {
        refuse!("the text takes {} bytes, past the limit of {MAX_TEXT_BYTES} (32 MiB)", text.len());
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let declared = declared_shape(&text)?;
    let text = text.lines().map(without_comment).join("\n");
    if let Some(shape) = declared {
        let is_empty = shape.contains(&0);
        let data =
            if is_empty && text.trim().is_empty() { vec![] } else { table::read(&text)?.data };
        check_cell_count(&shape, data.len())?;
        return Ok(TypedTensor::new(None, shape, data));
    }
    if text.contains("...") || text.contains('…') {
        refuse!(
            "the print leaves cells out (...). Print it whole with print(x.tolist()), \
             np.set_printoptions(threshold=sys.maxsize) or torch.set_printoptions(profile=\"full\")"
        );
    }
    let text = if text.contains('[') { without_console(&text)? } else { text };
    if nested::is_print(&text) { nested::read(&text) } else { table::read(&text) }
}

/// Drops what a Python session prints around a tensor: Jupyter's label, PyTorch's line for its size,
/// and the list in which ONNX Runtime returns it.
fn without_console(text: &str) -> Result<String> {
    let bare = |line: &'_ str| match line.trim_start() {
        line if line.starts_with("torch.Size(") => {
            line.split_once(')').unwrap_or_default().1.to_owned()
        }
        line if line.starts_with("Out[") => {
            line.split_once("]:").unwrap_or(("", line)).1.to_owned()
        }
        _ => line.to_owned(),
    };
    let text = text.lines().map(bare).join("\n");
    let listed = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    match listed.filter(|list| list.starts_with("array(") || list.starts_with("tensor(")) {
        Some(list) if list[1..].contains("array(") || list[1..].contains("tensor(") => {
            refuse!("this is a list of several tensors; paste one of them")
        }
        Some(list) => Ok(list.into()),
        None => Ok(text),
    }
}

fn declared_shape(text: &str) -> Result<Option<Vec<usize>>> {
    let Some(rest) = text.trim_start_matches('"').strip_prefix(SHAPE_COMMENT) else {
        return Ok(None);
    };
    let written = rest.split(|c: char| !c.is_ascii_digit() && c != 'x').next().unwrap_or(rest);
    let sizes = written.split_terminator('x').map(|size| size.parse().unwrap_or(i128::MAX));
    shape::checked(sizes).map(Some)
}

/// A spreadsheet's `#N/A`, `#DIV/0!` or `####` is a cell, which must be refused and not skipped.
fn without_comment(line: &str) -> &str {
    if line.starts_with("```") || line.starts_with("\"#") {
        return "";
    }
    let Some((before, after)) = line.split_once('#') else { return line };
    let word = after.split([' ', '\t', ',', ';']).next().unwrap_or(after);
    let is_cell = word == "N/A"
        || word.ends_with(['!', '?'])
        || (word.starts_with("##") && line.contains('\t'));
    // In a heading such as `Run #2`, the mark is only text.
    if is_cell || (before.contains(char::is_alphabetic) && !after.starts_with(' ')) {
        line
    } else {
        before
    }
}

fn number(token: &str, line: usize) -> Result<Scalar> {
    match token.trim().trim_matches(['"', '\'']).parse() {
        Ok(value) => Ok(value),
        Err(error) => refuse!("line {line}: {error}"),
    }
}

#[cfg(test)]
mod tests;
