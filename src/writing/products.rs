//! Sums of products of cells, which is what most values and all gradients are.

use itertools::Itertools;

use super::notation::{LISTED, grouped, list};
use super::{Calculation, Named, Working};

/// No more terms than this are looked at, so that a sum of millions is still written at once.
pub const MAX_TERMS: usize = 1 << 16;
/// With this many terms or more, only the largest few are written, since the first nine would say
/// little about the sum.
const MANY_TERMS: usize = 16;
const FEW_TERMS: usize = 3;

#[derive(Clone)]
pub enum Factor<'a> {
    Cell(&'a Named, Vec<usize>),
    /// Such as `(1/b[0])`, with what it comes to and the cells that it reads.
    Formula {
        text: String,
        value: f64,
        cells: Vec<(&'a Named, Vec<usize>)>,
    },
}

pub type Product<'a> = Vec<Factor<'a>>;

impl<'a> Factor<'a> {
    pub fn formula(text: String, value: f64) -> Self {
        Self::Formula { text, value, cells: vec![] }
    }

    pub fn cells(&self) -> Vec<(&'a Named, Vec<usize>)> {
        match self {
            Self::Cell(tensor, index) => vec![(tensor, index.clone())],
            Self::Formula { cells, .. } => cells.clone(),
        }
    }

    pub fn number(&self) -> f64 {
        match self {
            Self::Cell(tensor, index) => tensor.number(index),
            Self::Formula { value, .. } => *value,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Cell(tensor, index) => tensor.cell(index),
            Self::Formula { text, .. } => text.clone(),
        }
    }
}

pub struct SumOfProducts<'a> {
    /// The terms, in their own order if all are listed, and otherwise the largest first.
    pub terms: Vec<Product<'a>>,
    /// Whether there are more terms than were looked at.
    is_cut: bool,
}

impl<'a> SumOfProducts<'a> {
    pub fn new(mut terms: impl Iterator<Item = Product<'a>>) -> Self {
        let mut seen = terms.by_ref().take(MAX_TERMS).collect_vec();
        if seen.len() > LISTED {
            // Magnitudes sort as their bits do, with NaN above all.
            seen.sort_by_cached_key(|term| !value(term).abs().to_bits());
        }
        Self { terms: seen, is_cut: terms.next().is_some() }
    }

    /// `dy[0]×x[1] + dy[2]×x[3] = 1×2 + 3×4`
    pub fn working(&self) -> Working {
        let count = self.terms.len();
        let sign = if count == 1 { " × " } else { "×" };
        let listed = &self.terms[..if count < MANY_TERMS { count } else { FEW_TERMS }];
        let names = listed.iter().map(|term| term.iter().map(Factor::text).join(sign));
        let numbers = listed.iter().map(|term| term.iter().map(Factor::number).collect());
        let needs_numbers = count > 1 || self.terms.iter().any(|term| term.len() > 1);
        Working {
            formula: if count == 0 { "an empty sum".into() } else { list(names, count, " + ") },
            calculation: needs_numbers.then(|| Calculation::sum(numbers, count)),
            reason: match count > LISTED {
                true if self.is_cut => format!(
                    "there are more terms, and these are the largest of the first {}",
                    grouped(count as u64)
                ),
                true => "the largest terms come first".into(),
                false => String::new(),
            },
        }
    }
}

fn value(product: &[Factor]) -> f64 {
    product.iter().map(Factor::number).product()
}
