//! A tensor with the name that it is written by.

use std::fmt;
use std::ops::Range;

use itertools::Itertools;

use super::{Factor, Working, notation};
use crate::tensor::Tensor;

/// The character on both sides of a mention. No name contains it.
const MARK: char = '\u{1}';

/// A tensor with its name. It displays as a line of arithmetic should write it.
pub struct Named {
    pub name: String,
    pub values: Tensor,
    /// Whether it is written as a mention, which its title later replaces. A number is not.
    pub is_mentioned: bool,
}

pub fn mention(name: &str) -> String {
    format!("{MARK}{name}{MARK}")
}

/// The start of a line, and then each name that it mentions, with the text after that.
pub fn mentions(line: &str) -> (&str, Vec<(&str, &str)>) {
    let mut pieces = line.split(MARK);
    (pieces.next().unwrap_or(""), pieces.tuples().collect())
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.is_mentioned { mention(&self.name) } else { self.name.clone() })
    }
}

impl Named {
    /// `x[1,2]`
    pub fn cell(&self, index: &[usize]) -> String {
        notation::cell(&self.to_string(), index)
    }

    /// `x[0,:]`
    pub fn lane(&self, index: &[usize], axes: &Range<usize>) -> String {
        let part =
            |(a, i): (usize, &usize)| if axes.contains(&a) { ":".into() } else { i.to_string() };
        notation::cell(&self.to_string(), &index.iter().enumerate().map(part).collect_vec())
    }

    pub fn exact(&self, index: &[usize]) -> String {
        notation::exact(self.values.at(index), self.values.dtype())
    }

    pub fn number(&self, index: &[usize]) -> f64 {
        self.values.at(index).to_f64()
    }

    pub fn factor(&self, index: impl Into<Vec<usize>>) -> Factor<'_> {
        Factor::Cell(self, index.into())
    }

    pub fn equation(&self, index: &[usize], working: Working) -> String {
        working.equation(self.cell(index), self.values.at(index), self.values.dtype())
    }
}
