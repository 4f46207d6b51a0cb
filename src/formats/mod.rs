//! Tensors as people type and paste them.

mod nested;
mod table;
mod write;

use itertools::Itertools;
use serde::Serialize;

pub use self::write::{edited, to_text};
use crate::error::{Result, refuse};
use crate::tensor::{DType, Scalar};

/// Numbers read from text, in the form that a scene takes.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct TypedTensor {
    /// Only if the text names one, as NumPy's and PyTorch's prints may.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dtype: Option<DType>,
    pub shape: Vec<usize>,
    pub data: Vec<Scalar>,
}

/// About a million numbers. Scenes carry typed numbers as JSON, which is slow far past that.
const MAX_TEXT_BYTES: usize = 32 << 20;

/// Reads rows of numbers, nested lists, or what NumPy, PyTorch and JAX print.
pub fn from_text(text: &str) -> Result<TypedTensor> {
    if text.len() > MAX_TEXT_BYTES {
        refuse!("the text takes {} bytes, past the limit of {MAX_TEXT_BYTES} (32 MiB)", text.len());
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let text = text.lines().map(without_comment).join("\n");
    if text.contains("...") || text.contains('…') {
        refuse!(
            "the print leaves cells out (...). Print it whole with print(x.tolist()), \
             np.set_printoptions(threshold=sys.maxsize) or torch.set_printoptions(profile=\"full\")"
        );
    }
    let is_call =
        text.split_once('(').is_some_and(|(name, _)| name.ends_with(char::is_alphanumeric));
    if is_call || text.contains(['[', ']']) { nested::read(&text) } else { table::read(&text) }
}

/// A spreadsheet's `#N/A`, `#DIV/0!` or `####` is a cell, which must be refused and not skipped.
fn without_comment(line: &str) -> &str {
    let Some((before, after)) = line.split_once('#') else { return line };
    let word = after.split([' ', '\t', ',', ';']).next().unwrap_or(after);
    let is_cell = word == "N/A"
        || word.ends_with(['!', '?'])
        || (word.starts_with("##") && line.contains('\t'));
    if is_cell { line } else { before }
}

fn number(token: &str, line: usize) -> Result<Scalar> {
    match token.trim().trim_matches(['"', '\'']).parse() {
        Ok(value) => Ok(value),
        Err(error) => refuse!("line {line}: {error}"),
    }
}

#[cfg(test)]
mod tests;
