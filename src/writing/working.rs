//! A calculation written so that its numbers, as printed, give its result.

use itertools::Itertools;

use super::notation::{self, LISTED, TERM_DIGITS, counted, list, operand, read_back, significant};
use crate::tensor::{DType, Scalar};

/// Every `f64` is told apart by this many significant digits.
const MAX_DIGITS: usize = 17;
/// The printed terms give the result to within this share of it.
const AGREEMENT: f64 = 1e-5;

/// Writes a formula with these numbers in it.
pub type Writer = Box<dyn Fn(&[String]) -> String>;

/// The numbers of a calculation.
pub enum Calculation {
    /// A sum of products. `count` says how many there are, of which only the first may be listed.
    Sum {
        products: Vec<Vec<f64>>,
        count: usize,
    },
    Quotient([f64; 2]),
    Function {
        operands: Vec<f64>,
        write: Writer,
        evaluate: fn(&[f64]) -> f64,
    },
}

impl Calculation {
    pub fn sum(products: impl Iterator<Item = Vec<f64>>, count: usize) -> Self {
        Self::Sum { products: products.take(LISTED).collect(), count }
    }

    /// The calculation as text, and the value of that text unless it leaves terms out.
    fn written(&self, digits: usize) -> (String, Option<f64>) {
        let shown = |number: &f64| significant(*number, digits);
        match self {
            Self::Quotient(parts) => {
                let [above, below] = parts.each_ref().map(shown);
                (format!("{above} / {below}"), Some(read_back(&above) / read_back(&below)))
            }
            Self::Function { operands, write, evaluate } => {
                let shown = operands.iter().map(shown).collect_vec();
                (
                    write(&shown),
                    Some(evaluate(&shown.iter().map(|text| read_back(text)).collect_vec())),
                )
            }
            &Self::Sum { ref products, count } => {
                let sign = if count == 1 { " × " } else { "×" };
                let text = |factors: &Vec<f64>| {
                    factors.iter().map(|factor| operand(&shown(factor))).join(sign)
                };
                let value = |factors: &Vec<f64>| {
                    factors.iter().map(|factor| read_back(&shown(factor))).product::<f64>()
                };
                let terms = list(products.iter().map(text), count, " + ");
                match count > LISTED {
                    true => (format!("{terms} ({})", counted(count as u64, "term")), None),
                    false => (terms, Some(products.iter().map(value).sum())),
                }
            }
        }
    }

    /// Writes the terms and then the result, with as many digits as it takes for the terms to give
    /// the result. If no number of digits does, the type's own rounding is the cause, and both
    /// values are written.
    fn arriving_at(&self, result: Scalar, dtype: DType) -> String {
        let (wanted, written) = (result.to_f64(), notation::exact(result, dtype));
        let is_near = |value: f64, to: f64| {
            value == to
                || (value.is_nan() && to.is_nan())
                || (to.is_finite() && (value - to).abs() <= AGREEMENT * to.abs())
        };
        let Some(unrounded) = self.written(MAX_DIGITS).1 else {
            return format!("{} = {written}", self.written(TERM_DIGITS).0);
        };
        let target = if is_near(unrounded, wanted) { wanted } else { unrounded };
        let tries = (TERM_DIGITS..=MAX_DIGITS).map(|digits| self.written(digits));
        let (terms, value) = tries
            .filter_map(|(terms, value)| Some((terms, value?)))
            .find(|&(_, value)| is_near(value, target))
            .expect("all the digits give the unrounded value");
        let sign = |text: &str| {
            if significant(value, 12) == significant(read_back(text), 12) { '=' } else { '≈' }
        };
        if is_near(value, wanted) {
            return format!("{terms} {} {written}", sign(&written));
        }
        let value = significant(value, TERM_DIGITS + 1);
        format!("{terms} {} {value}, which {dtype} arithmetic rounds to {written}", sign(&value))
    }
}

/// The middle of an equation, and a remark after it. Each part may be left out.
#[derive(Default)]
pub struct Working {
    pub formula: String,
    pub calculation: Option<Calculation>,
    pub reason: String,
}

impl Working {
    pub fn formula(formula: String) -> Self {
        Self { formula, ..Self::default() }
    }

    pub fn reason(reason: String) -> Self {
        Self { reason, ..Self::default() }
    }

    /// Of a sum of products, the places of the listed terms from the largest to the smallest.
    pub fn terms_by_size(&self) -> Vec<usize> {
        let Some(Calculation::Sum { products, .. }) = &self.calculation else { return vec![] };
        if products.iter().all(|factors| factors.len() < 2) {
            return vec![];
        }
        // Magnitudes sort as their bits do, with NaN above all.
        let size = |factors: &Vec<f64>| !factors.iter().product::<f64>().abs().to_bits();
        products.iter().map(size).zip(0..).sorted_unstable().map(|(_, place)| place).collect()
    }

    pub fn equation(self, name: String, result: Scalar, dtype: DType) -> String {
        let end = match self.calculation {
            Some(calculation) => calculation.arriving_at(result, dtype),
            None => notation::exact(result, dtype),
        };
        let equation = [name, self.formula, end].iter().filter(|side| !side.is_empty()).join(" = ");
        if self.reason.is_empty() { equation } else { format!("{equation}: {}", self.reason) }
    }
}

/// A dropout's ratio, with the fewest digits that give its scale and its threshold. One that has
/// been through float32 has more than were typed, but they seldom matter.
pub fn ratio(ratio: f64) -> String {
    let threshold = |ratio: f64| ((1.0 - ratio) * 65536.0).floor();
    let will_do = |text: &String| {
        let read = read_back(text);
        (read - ratio).abs() <= 1e-7 * (1.0 - ratio) && threshold(read) == threshold(ratio)
    };
    let mut tries = (TERM_DIGITS..=MAX_DIGITS).map(|digits| significant(ratio, digits));
    tries.find(will_do).expect("all the digits give the ratio itself")
}

/// What a dropout multiplies its kept cells by.
pub fn dropout_scale(of: f64) -> String {
    if of == 1.0 { "0".into() } else { format!("1/(1 − {})", ratio(of)) }
}
