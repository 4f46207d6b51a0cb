//! What each ONNX operator means, as steps. A node of a file and a pasted call go through the same row.
//!
//! A row asks its [`NodeReader`] for each input and attribute, and a node with one that was never asked
//! for is refused. So no row can ignore an option by forgetting it.

mod activations;
mod arithmetic;
mod attention;
mod first_six;
mod indexing;
mod literal;
mod losses;
mod node;
mod normalization;
mod pasted;
mod products;
mod quantization;
mod reductions;
mod resize;
mod shapes;
mod source;
#[cfg(test)]
mod tests;
mod windows;
mod writing;

use self::source::NodeReader;
pub use self::{
    node::{Attribute, NodeInput, OnnxNode, element_type},
    pasted::{Further, pasted_step},
    writing::{Constant, Translation, Wire},
};
use crate::error::{Result, refuse};
use crate::frameworks::Rules;

/// The rules under which a node's steps are to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Under {
    /// The default rules. Whatever ONNX does differently, such as dividing integers, is spelled out
    /// in steps.
    DefaultRules,
    /// The framework's own rules, at the node's opset.
    OwnRules,
}

/// Adds steps, and gives the node's result.
type Translator = fn(&NodeReader) -> Result<Wire>;

/// One row of a table of operators. Its lists of names are separated by spaces.
pub struct OperatorRow {
    operators: &'static str,
    /// The inputs that are worked on, as ONNX names them, or [`ANY_NUMBER`].
    tensors: &'static str,
    /// The inputs after those, whose cells must be known. Early opsets have them as attributes.
    options: &'static str,
    meaning: Translator,
}

const ANY_NUMBER: &str = "…";

const fn row(
    operators: &'static str,
    [tensors, options]: [&'static str; 2],
    meaning: Translator,
) -> OperatorRow {
    OperatorRow { operators, tensors, options, meaning }
}

/// Each table, with the rules under which a node of it opens by itself.
const TABLES: &[(&[OperatorRow], Rules)] = &[
    (first_six::STANDARD, Rules::Onnx),
    (first_six::GRAPHCORE, Rules::Popart),
    (activations::TABLE, Rules::Default),
    (arithmetic::TABLE, Rules::Default),
    (attention::TABLE, Rules::Default),
    (indexing::TABLE, Rules::Default),
    (losses::TABLE, Rules::Default),
    (normalization::TABLE, Rules::Default),
    (products::TABLE, Rules::Default),
    (quantization::TABLE, Rules::Default),
    (reductions::TABLE, Rules::Default),
    (resize::TABLE, Rules::Default),
    (shapes::TABLE, Rules::Default),
    (windows::TABLE, Rules::Default),
];

/// An operator that has a row.
#[derive(Clone, Copy)]
pub struct OnnxOperator {
    pub name: &'static str,
    /// The rules under which a node of it opens by itself. Only the first six have a framework's.
    pub rules: Rules,
    row: &'static OperatorRow,
}

impl OnnxOperator {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLES.iter().flat_map(|&(table, rules)| {
            table.iter().flat_map(move |row| {
                row.operators.split_whitespace().map(move |name| Self { name, rules, row })
            })
        })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|operator| operator.name == name)
    }

    /// Whether it is in ONNX's own domain, and not in Graphcore's.
    pub fn is_standard(self) -> bool {
        self.rules != Rules::Popart
    }

    /// How many of its inputs can be tensors to work on.
    pub fn tensor_count(self) -> usize {
        match self.row.tensors {
            ANY_NUMBER => usize::MAX,
            names => names.split_whitespace().count(),
        }
    }

    /// The names of its inputs, in order. There are none if it takes any number.
    fn input_names(self) -> impl Iterator<Item = &'static str> {
        let names = self.row.tensors.split_whitespace().chain(self.row.options.split_whitespace());
        names.filter(|&name| name != ANY_NUMBER)
    }

    pub fn is_option(self, position: usize) -> bool {
        (self.tensor_count()..self.input_names().count()).contains(&position)
    }
}

impl OnnxNode {
    /// Translates the node into steps, the last of which gives the output with this number.
    pub fn translate(&self, output: usize, under: Under) -> Result<Translation> {
        let source = NodeReader::new(self, output, under)?;
        let result = (self.operator.row.meaning)(&source)?;
        source.check_all_is_read()?;
        Ok(source.ending_in(result))
    }
}

fn no_such<T>(attribute: &str, word: &str) -> Result<T> {
    refuse!("there is no {attribute} \"{word:.40}\"")
}
