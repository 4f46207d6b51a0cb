//! An output that the user got from a real library, and what is known of how it was made.

use crate::error::Result;
use crate::formats::from_text;
use crate::rounding::Bounded;
use crate::tensor::{DType, Tensor};

/// PyTorch prints the fewest digits: four decimals, or five significant digits with an exponent.
pub const PRINTED_DECIMALS: i32 = 4;
/// How many cells are examined to see how a print is laid out.
const SAMPLED: usize = 1024;

pub struct Observation {
    pub cells: Tensor,
    /// The type that it was worked out in. None for text that does not say.
    pub dtype: Option<DType>,
    /// Set if it has been through text, which may have dropped digits.
    pub print: Option<Print>,
    /// The inputs that it was made from, where they are known, by their names in the scene.
    pub inputs: Vec<(String, Bounded)>,
}

impl Observation {
    pub fn of_cells(cells: Tensor) -> Self {
        Self { dtype: Some(cells.dtype()), cells, print: None, inputs: vec![] }
    }

    pub fn of_text(text: &str) -> Result<Self> {
        let mut typed = from_text(text)?;
        let dtype = typed.dtype.or(typed.implied);
        // Rounded to a 16-bit type, the digits would no longer be those that were printed.
        typed.dtype = typed.dtype.filter(|dtype| !dtype.is_float());
        Ok(Self { dtype, ..Self::of_printed(typed.build()?, text)? })
    }

    /// Cells that were read from a text, which begins with `start`.
    pub fn of_printed(cells: Tensor, start: &str) -> Result<Self> {
        let print = Some(Print::of(&cells, start)?);
        Ok(Self { cells, dtype: None, print, inputs: vec![] })
    }
}

#[derive(Clone, Copy)]
pub struct Print {
    /// The type that its numbers were read into.
    held: DType,
    has_exponents: bool,
    /// The power of ten of the finest digit that it shows anywhere.
    finest: i32,
}

impl Print {
    fn of(tensor: &Tensor, text: &str) -> Result<Self> {
        let is_exponent = |letters: &[u8]| {
            matches!(letters, [b'0'..=b'9' | b'.', b'e' | b'E', b'+' | b'-' | b'0'..=b'9'])
        };
        let (cells, held) = (tensor.cells()?, tensor.dtype());
        let sample = (0..tensor.size()).step_by(tensor.size() / SAMPLED + 1);
        let places = sample.filter_map(|offset| last_place(cells.number(offset), held));
        let has_exponents = text.as_bytes().windows(3).any(is_exponent);
        Ok(Self { held, has_exponents, finest: places.fold(0, i32::min) })
    }

    /// How many decimals it shows, if it has some, but fewer than any library prints by default.
    pub fn few_decimals(self) -> Option<i32> {
        Some(-self.finest).filter(|decimals| (1..PRINTED_DECIMALS).contains(decimals))
    }

    /// Whether the print's digits could have put `number` off by `error`. `largest` is the size of
    /// the tensor's largest cell.
    pub fn could_explain(self, number: f64, error: f64, largest: f64) -> bool {
        // A tie may have been rounded either way, and the digits were rounded again when they were
        // read.
        let held = if self.held == DType::Float32 { f64::from(f32::EPSILON) } else { f64::EPSILON };
        let is_within = |place: i32| error <= 0.500_001 * 10_f64.powi(place) + held * number.abs();
        if number == 0.0 {
            // A print shows a cell that is not zero as 0 only beside far larger ones.
            return is_within(self.finest.min(-PRINTED_DECIMALS)) && error <= largest / 1000.0;
        }
        let coarsest = number.abs().log10().floor().max(0.0) as i32 - PRINTED_DECIMALS;
        // Most mismatches are far too large for the digits to matter.
        is_within(if self.has_exponents { coarsest } else { coarsest.min(0) })
            && last_place(number, self.held).is_some_and(is_within)
    }
}

/// The power of ten of a number's last digit, if it has any.
pub fn last_place(number: f64, held: DType) -> Option<i32> {
    let text = match held {
        _ if number == 0.0 => return None,
        DType::Float32 => format!("{:e}", number.abs() as f32),
        _ => format!("{:e}", number.abs()),
    };
    let (digits, exponent) = text.split_once('e')?;
    Some(exponent.parse::<i32>().ok()? - digits.len().saturating_sub(2) as i32)
}
