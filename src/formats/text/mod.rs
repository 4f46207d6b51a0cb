//! Tensors as people type and paste them.

mod commas;
mod console;
mod editing;
mod fields;
mod frames;
mod headings;
mod labels;
mod nested;
mod numbers;
mod prints;
#[cfg(feature = "page")]
mod records;
mod table;

use std::borrow::Cow;

use itertools::Itertools;
use serde::Serialize;

pub use self::editing::{edited, is_editable, to_text};
pub use self::labels::{Doubt, Edges, LabelJudge};
use self::numbers::Numbers;
#[cfg(feature = "page")]
pub use self::records::{Records, read_records};
use crate::error::{Result, refuse};
use crate::limits::MAX_TEXT_CELLS;
use crate::tensor::{DType, Scalar, Signature, Tensor, check_cell_count, shape};

/// Numbers read from text, in the form that a scene takes.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct TypedTensor {
    /// Only if the text names one, as NumPy's and PyTorch's prints may.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dtype: Option<DType>,
    /// The type that the text names or, in a print that names none, its library's default type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub implied: Option<DType>,
    pub shape: Vec<usize>,
    #[cfg_attr(target_family = "wasm", tsify(type = "Scalar[]"))]
    pub data: Numbers,
    /// A sentence on each thing that was skipped or filled in, such as a header.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
}

impl TypedTensor {
    fn new(dtype: Option<DType>, shape: Vec<usize>, data: Vec<Scalar>) -> Self {
        Self {
            dtype,
            implied: None,
            shape,
            data: Numbers::Any(data),
            notes: vec![],
            doubts: vec![],
        }
    }

    pub fn build(&self) -> Result<Tensor> {
        check_cell_count(&self.shape, self.data.len())?;
        let dtype = self.dtype.unwrap_or_else(|| self.data.exact_type());
        self.data.to_tensor(&Signature::new(dtype, &self.shape[..]))
    }
}

/// A first line such as `# shape=2x3x4` gives a table a shape that its rows cannot.
pub const SHAPE_COMMENT: &str = "# shape=";

#[inline(always)]
pub fn check_cells(count: usize) -> Result<()> {
    if count > MAX_TEXT_CELLS {
        refuse!(as Limit, "text holds at most {MAX_TEXT_CELLS} cells (2^24); save the tensor as .npy");
    }
    Ok(())
}

/// Reads rows of numbers, nested lists, or what NumPy, PyTorch, JAX, TensorFlow and pandas print.
pub fn from_text(text: &str) -> Result<TypedTensor> {
    from_text_with(text, LabelJudge::default())
}

/// As [`from_text`], with a say in whether a table's first row and column are labels.
pub fn from_text_with(text: &str, mut judge: LabelJudge) -> Result<TypedTensor> {
    let mut text = with_plain_lines(text);
    let declared = declared_shape(&text)?;
    let mut comment = None;
    if text.contains('#') || text.contains('`') {
        let lines = (1..).zip(text.lines()).skip(declared.is_some().into());
        comment = lines
            .filter(|(_, line)| without_comment(line) != *line)
            .find(|(_, line)| line.contains('#'))
            .map(|(number, _)| number);
        text = text.lines().map(without_comment).join("\n").into();
    }
    let mut read = match declared {
        Some(shape) if shape.contains(&0) && text.trim().is_empty() => {
            TypedTensor::new(None, shape, vec![])
        }
        Some(shape) => {
            let read = table::read(&text, &mut judge)?;
            check_cell_count(&shape, read.data.len())?;
            TypedTensor { shape, ..read }
        }
        None => undeclared(&text, &mut judge)?,
    };
    read.notes.extend(comment.map(|line| format!("Skipped the comments, from line {line}.")));
    read.notes.extend(judge.doubts.iter().map(|doubt| doubt.note.clone()));
    Ok(TypedTensor { doubts: judge.doubts, ..read })
}

/// A table may run to hundreds of megabytes, so it is copied only where it has to change.
fn with_plain_lines(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

fn undeclared(text: &str, judge: &mut LabelJudge) -> Result<TypedTensor> {
    let text = &*console::without_prompts(text)?;
    if let Some(frame) = frames::read(text, judge)? {
        return Ok(frame);
    }
    let text = frames::without_footer(text);
    let labelled = console::split_label(text);
    let text = labelled.as_ref().map_or(text, |(_, rest)| rest);
    let is_print = (text.contains('[') && text.contains("torch.Size(")) || prints::is_print(text);
    let mut read = if is_print { prints::read(text) } else { table::read(text, judge) };
    // Only a label with a number in it could have been meant as cells.
    let label =
        labelled.as_ref().map(|(label, _)| label).filter(|label| label.contains(char::is_numeric));
    if let (Ok(read), Some(label)) = (&mut read, label) {
        read.notes.push(format!("Skipped the label \"{label:.60}\"."));
    }
    if read.is_err() && (text.contains("...") || text.contains('…')) {
        refuse!(
            "the print leaves cells out (...). Print it whole with print(x.tolist()), \
             np.set_printoptions(threshold=sys.maxsize) or torch.set_printoptions(profile=\"full\")"
        );
    }
    read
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
