//! How numbers, cells and long lists are written for people.

use itertools::Itertools;

use crate::tensor::{DType, Scalar};

/// Every digit that the cell has.
pub fn exact(value: Scalar, dtype: DType) -> String {
    short_whole(value).unwrap_or_else(|| typeset(value.written_as(dtype)))
}

/// Zeros, ones and counts fill most tensors, and are slow to write as floats.
fn short_whole(value: Scalar) -> Option<String> {
    let Scalar::Float(number) = value else { return None };
    let size = number.abs() as u16;
    (f64::from(size) == number.abs()).then(|| match number.is_sign_negative() {
        true => format!("−{size}"),
        false => size.to_string(),
    })
}

/// Three significant digits or so, to fit a cell.
pub fn brief(value: Scalar) -> String {
    if let Some(text) = short_whole(value) {
        return text;
    }
    let (number, size) = (value.to_f64(), value.to_f64().abs());
    match value {
        Scalar::Bool(flag) => if flag { "T" } else { "F" }.into(),
        _ if (0.005..99_999.5).contains(&size) => to_places(
            number,
            3_usize.saturating_sub(whole_digits(size).max(1)) + usize::from(size < 0.1),
        ),
        _ => with_exponent(number, 2),
    }
}

/// Writes a number for a narrow cell, among numbers whose magnitudes reach `largest`.
pub fn terse(number: f64, largest: f64) -> String {
    match number.abs() {
        ..0.005 if largest >= 0.1 => "≈0".into(),
        ..0.1 if largest >= 0.1 => to_places(number, 2),
        0.005..99_999.5 => brief(number.into()),
        _ => with_exponent(number, 1),
    }
}

/// If [`brief`] would write most unequal neighbours the same, the fewest digits that tell them
/// apart. None if they differ only by rounding.
pub fn digits_to_tell_apart(numbers: &[f64]) -> Option<usize> {
    let unequal = numbers
        .iter()
        .tuple_windows()
        .filter(|(a, b)| a.partial_cmp(b).is_some_and(std::cmp::Ordering::is_ne));
    // A few pairs from all over are enough to tell.
    let unequal = unequal.step_by(numbers.len() / 8 + 1).collect_vec();
    let are_told_apart = |write: &dyn Fn(f64) -> String| {
        2 * unequal.iter().filter(|&&(&a, &b)| write(a) == write(b)).count() <= unequal.len()
    };
    if are_told_apart(&|number| brief(number.into())) {
        return None;
    }
    (3..=6).find(|&digits| are_told_apart(&|number| significant(number, digits)))
}

/// The fewest digits with which a calculation is written.
pub const TERM_DIGITS: usize = 5;

/// Enough digits to follow a calculation.
pub fn term(value: f64) -> String {
    significant(value, TERM_DIGITS)
}

/// To this many significant digits, or to the units if there are more before the point.
pub fn significant(value: f64, digits: usize) -> String {
    match value.abs() {
        size @ 1e-4..1e7 => {
            to_places(value, (digits as i32 - 1 - size.log10().floor() as i32).max(0) as usize)
        }
        _ => with_exponent(value, digits),
    }
}

pub fn whole_digits(size: f64) -> usize {
    if size < 1.0 { 0 } else { size.log10() as usize + 1 }
}

pub fn to_places(value: f64, decimals: usize) -> String {
    let mut text = format!("{value:.decimals$}");
    text.truncate(without_trailing_zeros(&text).len());
    typeset(text)
}

fn with_exponent(value: f64, digits: usize) -> String {
    match format!("{value:.*e}", digits - 1).split_once('e') {
        Some((mantissa, exponent)) if value != 0.0 => {
            typeset(format!("{}e{exponent}", without_trailing_zeros(mantissa)))
        }
        _ => exact(value.into(), DType::Float64),
    }
}

/// The value of a number that this module has written as text.
pub fn read_back(text: &str) -> f64 {
    text.parse::<Scalar>().map_or(f64::NAN, Scalar::to_f64)
}

/// A term after an operator sign, where a negative one needs brackets.
pub fn operand(text: &str) -> String {
    if text.starts_with('−') { format!("({text})") } else { text.into() }
}

fn without_trailing_zeros(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

fn typeset(text: String) -> String {
    match &*text {
        "inf" => "∞".into(),
        "-inf" => "−∞".into(),
        "nan" => "NaN".into(),
        _ if text.as_bytes().contains(&b'-') => text.replace('-', "−"),
        _ => text,
    }
}

/// `x[1,2]`, or the bare name for a scalar.
pub fn cell(name: &str, index: &[impl std::fmt::Display]) -> String {
    if index.is_empty() { name.into() } else { format!("{name}[{}]", index.iter().join(",")) }
}

/// `₁₂`
pub fn subscript(number: usize) -> String {
    let lowered = |digit: u8| char::from_u32('₀' as u32 + u32::from(digit - b'0'));
    number.to_string().bytes().filter_map(lowered).collect()
}

/// How many items of a list are written out.
pub const LISTED: usize = 9;

/// The first few of `count` items, and an ellipsis for the rest.
pub fn list(items: impl Iterator<Item = String>, count: usize, separator: &str) -> String {
    items.take(LISTED).chain((count > LISTED).then(|| "…".into())).join(separator)
}

/// `a, b and c`
pub fn and_list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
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
    fn close_neighbours_get_more_digits_unless_only_rounding_parts_them() {
        let texts = |numbers: [f64; 3]| {
            digits_to_tell_apart(&numbers)
                .map(|digits| numbers.map(|number| significant(number, digits)).join(" "))
        };
        assert_eq!(texts([630_001.0, 630_002.0, 630_003.0]).unwrap(), "630001 630002 630003");
        assert_eq!(texts([1.001, 1.002, 1.003]).unwrap(), "1.001 1.002 1.003");
        assert_eq!(texts([1.0, 2.0, 2.0]), None);
        assert_eq!(texts([0.333_333_34, 0.333_333_31, 0.333_333_34]), None);
    }

    #[test]
    fn whole_numbers_are_written_as_any_other_is() {
        for number in
            [0.0, 1.0, 7.0, 100.0, 999.0, 65_535.0, 65_536.0].into_iter().flat_map(|n| [n, -n])
        {
            let value = Scalar::Float(number);
            assert_eq!(exact(value, DType::Float32), typeset(value.written_as(DType::Float32)));
            assert_eq!(brief(value), to_places(number, 0));
        }
    }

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
