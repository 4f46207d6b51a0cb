//! How numbers, cells and long lists are written for people.

use itertools::Itertools;

use crate::tensor::{DType, Scalar};

/// Every digit that the cell has.
pub fn exact(value: Scalar, dtype: DType) -> String {
    typeset(&value.written_as(dtype))
}

/// Three significant digits or so, to fit a cell.
pub fn brief(value: Scalar) -> String {
    match value {
        Scalar::Bool(flag) => if flag { "T" } else { "F" }.into(),
        _ => rounded(value.to_f64(), 3),
    }
}

/// Enough digits to follow a calculation.
pub fn term(value: f64) -> String {
    rounded(value, 5)
}

/// A term after an operator sign, where a negative one needs brackets.
pub fn operand(value: f64) -> String {
    if value.is_sign_negative() && !value.is_nan() {
        format!("({})", term(value))
    } else {
        term(value)
    }
}

fn rounded(value: f64, digits: usize) -> String {
    let size = value.abs();
    let text = if !value.is_finite() || size == 0.0 {
        Scalar::Float(value).to_string()
    } else if (10_f64.powi(1 - digits as i32) / 2.0..10_f64.powi(digits as i32 + 2) - 0.5)
        .contains(&size)
    {
        let whole_digits = if size < 1.0 { 1 } else { (size as u64).ilog10() as usize + 1 };
        let decimals = digits.saturating_sub(whole_digits) + usize::from(size < 0.1);
        without_trailing_zeros(&format!("{value:.decimals$}")).into()
    } else {
        let text = format!("{value:.*e}", digits - 2);
        let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
        format!("{}e{exponent}", without_trailing_zeros(mantissa))
    };
    typeset(&text)
}

fn without_trailing_zeros(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

fn typeset(text: &str) -> String {
    text.replace('-', "−").replace("inf", "∞").replace("nan", "NaN")
}

/// `x[1,2]`, or the bare name for a scalar.
pub fn cell(name: &str, index: &[impl std::fmt::Display]) -> String {
    if index.is_empty() { name.into() } else { format!("{name}[{}]", index.iter().join(",")) }
}

/// How many items of a list are written out.
pub const LISTED: usize = 9;

/// The first few of `count` items, and an ellipsis for the rest.
pub fn list(items: impl Iterator<Item = String>, count: usize, separator: &str) -> String {
    items.take(LISTED).chain((count > LISTED).then(|| "…".into())).join(separator)
}

/// `1 cell`, `1,024 cells`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub fn grouped(count: u64) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1000), count % 1000)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::test;

    #[test]
    fn brief_numbers_fit_a_cell() {
        let cases = [
            (12.0, "12"),
            (-0.0, "−0"),
            (1.0 / 3.0, "0.33"),
            (0.0474, "0.047"),
            (-12.345, "−12.3"),
            (65504.0, "65504"),
            (162_754.8, "1.6e5"),
            (6.139e-6, "6.1e−6"),
            (f64::NEG_INFINITY, "−∞"),
            (f64::NAN, "NaN"),
        ];
        for (value, wanted) in cases {
            assert_eq!(brief(value.into()), wanted);
        }
    }
}
