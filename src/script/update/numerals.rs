//! Chooses enough digits for a derivation that each printed line gives its printed result.

use itertools::Itertools;

use super::derivation::Derivation;
use super::writing::TextPiece;
use crate::tensor::DType;
use crate::writing::notation::{self, TERM_DIGITS, read_back, significant};

const MAX_DIGITS: usize = 17;
/// A printed line must be right to within this share of its result. `OF_MOVE` is the same for the
/// weight's line, as a share of its move.
const OF_RESULT: f64 = 1e-4;
const OF_MOVE: f64 = 1e-3;

/// The digits of each quantity, which are the same wherever it appears.
pub struct Numerals<'a> {
    of: &'a Derivation,
    digits: Vec<usize>,
}

impl<'a> Numerals<'a> {
    pub fn new(of: &'a Derivation) -> Self {
        let mut numerals = Self { of, digits: vec![TERM_DIGITS; of.quantities.len()] };
        for &i in &of.versions {
            let is_coarse =
                |own: &Self| own.error(i, own.shown(i)) > own.tolerance(of.result) / 2.0;
            while is_coarse(&numerals) && numerals.digits[i] < MAX_DIGITS {
                numerals.digits[i] += 1;
            }
        }
        while let Some(i) = of.lines.iter().find_map(|&line| numerals.coarsest_in(line)) {
            numerals.digits[i] += 1;
        }
        numerals
    }

    /// Gives every quantity so many significant digits.
    pub fn with_digits(of: &'a Derivation, digits: usize) -> Self {
        Self { of, digits: vec![digits; of.quantities.len()] }
    }

    pub fn text(&self, i: usize) -> String {
        let (exact, rounded) =
            (self.exact(i), significant(self.of.quantities[i].value, self.digits[i]));
        if exact.chars().count() <= rounded.chars().count() { exact } else { rounded }
    }

    /// The value of a quantity's printed text.
    pub fn shown(&self, i: usize) -> f64 {
        read_back(&self.text(i))
    }

    /// A stage's right-hand side, with `name` for each quantity that has one.
    pub fn in_symbols(&self, line: usize, name: &dyn Fn(usize) -> String) -> Option<String> {
        let piece = |i: usize| match self.of.quantities[i].name.is_empty() {
            true => TextPiece::number(self.text(i)),
            false => TextPiece::word(name(i)),
        };
        Some(self.of.expression(line)?.written(&piece))
    }

    pub fn in_numbers(&self, line: usize) -> Option<String> {
        Some(self.of.expression(line)?.written(&|i| TextPiece::number(self.text(i))))
    }

    /// Whether a stage's printed numbers give its printed result with nothing left over.
    pub fn is_exact(&self, line: usize) -> bool {
        let worked = self.of.expression(line).map(|own| own.value(&|i| self.shown(i)));
        worked.is_none_or(|worked| significant(worked, 12) == significant(self.shown(line), 12))
    }

    /// What a stage's printed numbers come to, if rounding to the element type gave it another
    /// value.
    pub fn before_rounding(&self, line: usize) -> Option<String> {
        let (own, expression) = (&self.of.quantities[line], self.of.expression(line)?);
        let worked = expression.value(&|i| self.shown(i));
        let last_place =
            if own.dtype == DType::Float64 { f64::EPSILON } else { f32::EPSILON.into() };
        let allowed = 2.0 * self.tolerance(line) + 2.0 * last_place * own.value.abs();
        let is_near = match own.value.is_finite() {
            true => (worked - own.value).abs() <= allowed,
            false => worked == own.value || (worked.is_nan() && own.value.is_nan()),
        };
        (!is_near).then(|| significant(worked, self.digits[line]))
    }

    fn exact(&self, i: usize) -> String {
        let own = &self.of.quantities[i];
        notation::exact(
            own.value.into(),
            if own.dtype.is_float() { own.dtype } else { DType::Float64 },
        )
    }

    fn error(&self, i: usize, shown: f64) -> f64 {
        (shown - read_back(&self.exact(i))).abs()
    }

    fn tolerance(&self, line: usize) -> f64 {
        let (value, old) = (self.of.quantities[line].value, self.of.quantities[0].value);
        let moved = (self.of.quantities[self.of.result].value - old).abs();
        match self.of.versions.contains(&line) && moved > 0.0 {
            true => (OF_RESULT * value.abs()).min(OF_MOVE * moved),
            false => OF_RESULT * value.abs(),
        }
    }

    /// If its rounded operands put a line too far off, returns the operand that is most to blame.
    fn coarsest_in(&self, line: usize) -> Option<usize> {
        let expression = self.of.expression(line)?;
        let with = |is_rounded: &dyn Fn(usize) -> bool| {
            expression
                .value(&|i| if is_rounded(i) { self.shown(i) } else { read_back(&self.exact(i)) })
        };
        let unrounded = with(&|_| false);
        let off =
            |worked: f64| if worked.is_nan() { f64::INFINITY } else { (worked - unrounded).abs() };
        if !unrounded.is_finite() || off(with(&|_| true)) <= self.tolerance(line) {
            return None;
        }
        let is_rounded =
            |&i: &usize| self.digits[i] < MAX_DIGITS && self.error(i, self.shown(i)) > 0.0;
        let rounded = expression.symbols().into_iter().filter(is_rounded).collect_vec();
        // Floats that are not negative sort as their bits do.
        rounded.into_iter().max_by_key(|&i| off(with(&|own| own == i)).to_bits())
    }
}
