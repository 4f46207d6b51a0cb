//! Values at the edge of a type, on which libraries part ways for reasons that no rule here follows.
//!
//! A framework's model counts on such a value only where `extremes.txt` says that the real library
//! gave the same. `npm run evidence` writes that file, so a new operator starts with no such claim.

use itertools::Itertools;

use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::ops::{Operand, Step};
use crate::tensor::{DType, Scalar, Tensor};

/// The first line names the columns: an operator, a library, and then types. Under each type are the
/// letters of the kinds of value that were right.
const RECORD: &str = include_str!("extremes.txt");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ExtremeKind {
    Nan,
    Infinite,
    /// A number whose square overflows its type.
    Large,
    /// A subnormal float, which some libraries take for 0.
    Tiny,
    /// A number that the 16-bit floats beside it cannot hold, which some libraries do not round
    /// first.
    Rounded,
}

impl ExtremeKind {
    const OF_CELLS: [Self; 4] = [Self::Nan, Self::Infinite, Self::Large, Self::Tiny];

    fn letter_and_words(self) -> (char, &'static str) {
        match self {
            Self::Nan => ('n', "NaN"),
            Self::Infinite => ('i', "an infinity"),
            Self::Large => ('l', "numbers this large"),
            Self::Tiny => ('t', "numbers this near to 0"),
            Self::Rounded => ('r', "a number that must be rounded"),
        }
    }
}

/// The sizes between which a type's numbers are ordinary.
struct Ordinary {
    least: f64,
    greatest: f64,
}

impl Ordinary {
    fn of(dtype: DType) -> Self {
        let least = match dtype {
            DType::Float16 => half::f16::MIN_POSITIVE.into(),
            DType::Float64 => f64::MIN_POSITIVE,
            _ => f32::MIN_POSITIVE.into(),
        };
        Self { least, greatest: dtype.finite_range()[1].to_f64().sqrt() }
    }

    fn kind(&self, cell: f64) -> Option<ExtremeKind> {
        match cell.abs() {
            size if size == 0.0 || (self.least..=self.greatest).contains(&size) => None,
            size if size < self.least => Some(ExtremeKind::Tiny),
            f64::INFINITY => Some(ExtremeKind::Infinite),
            size => Some(if size.is_nan() { ExtremeKind::Nan } else { ExtremeKind::Large }),
        }
    }
}

/// The kinds of extreme value among a step's operands, each with its type.
pub struct Extremes(Vec<(DType, ExtremeKind)>);

impl Extremes {
    pub fn among(operands: &[Operand], cells: Option<&[Tensor]>) -> Self {
        let tensors = operands.iter().filter(|operand| operand.number.is_none());
        let mut types = tensors.map(|operand| operand.signature.dtype);
        let beside = types.rfind(|&dtype| dtype != DType::Bool).unwrap_or(DType::Float32);
        let kinds = |(i, operand): (usize, &Operand)| match (operand.number, cells) {
            (Some(number), _) => of_number(number, beside),
            (None, Some(cells)) => of_cells(&cells[i]),
            (None, None) => vec![],
        };
        Self(operands.iter().enumerate().flat_map(kinds).unique().collect())
    }

    /// Refuses the step as not modelled, unless the library has been seen to follow its rules on
    /// all these values.
    pub fn check(&self, rules: Rules, step: &Step) -> Result<()> {
        let library = match rules {
            Rules::Default => return Ok(()),
            // For the other operators, ONNX's rules are those of ONNX Runtime.
            Rules::Onnx => Rules::Onnxruntime,
            other => other,
        };
        let mut lines = RECORD.lines().map(|line| line.split('\t'));
        let (heading, key) = (lines.next().into_iter().flatten(), [step.name(), library.title()]);
        let row = lines.find(|row| row.clone().take(2).eq(key)).into_iter().flatten();
        let columns = heading.zip(row).collect_vec();
        for &(dtype, kind) in &self.0 {
            let (letter, words) = kind.letter_and_words();
            let name = dtype.to_string();
            if !columns.iter().any(|&(own, letters)| own == name && letters.contains(letter)) {
                refuse!(as Unmodelled, "Tilescope has no model of {}'s {} on {words} in {dtype}", rules.title(), step.name());
            }
        }
        Ok(())
    }
}

fn of_number(number: Scalar, beside: DType) -> Vec<(DType, ExtremeKind)> {
    // Integers become floats beside a float.
    let is_fraction = matches!(number, Scalar::Float(_)) && !beside.is_float();
    let (value, dtype) = (number.to_f64(), if is_fraction { DType::Float32 } else { beside });
    let is_short = dtype.is_float() && dtype.width() == 2;
    let rounded = (is_short && !value.is_nan() && dtype.round(value) != value)
        .then_some(ExtremeKind::Rounded);
    Ordinary::of(dtype).kind(value).into_iter().chain(rounded).map(|kind| (dtype, kind)).collect()
}

fn of_cells(tensor: &Tensor) -> Vec<(DType, ExtremeKind)> {
    let (dtype, ordinary) = (tensor.dtype(), Ordinary::of(tensor.dtype()));
    let cells = tensor.cells();
    // If there is no room to read the cells, they could be anything.
    let mut is_found = [cells.is_err(); ExtremeKind::OF_CELLS.len()];
    if let Ok(cells) = cells {
        cells.in_runs(0, 1, tensor.size(), &mut |run| {
            for &cell in run {
                if let Some(kind) = ordinary.kind(cell) {
                    is_found[kind as usize] = true;
                }
            }
        });
    }
    let found = ExtremeKind::OF_CELLS.into_iter().filter(|&kind| is_found[kind as usize]);
    found.map(|kind| (dtype, kind)).collect()
}
