//! How near an observed cell must be to count as the expected one.

use serde::Deserialize;

use super::excerpt::error;
use crate::error::{Result, refuse};
use crate::explain::Scale;
use crate::ops::{Family, Step, array_step};
use crate::scene::Run;
use crate::tensor::{DType, Scalar, Tensor};

/// PyTorch prints the fewest digits: four decimals, or five significant digits with an exponent.
const PRINTED_DECIMALS: i32 = 4;

/// With either bound, a float matches within `absolute + relative · |expected|`, as in NumPy's
/// `allclose`. With neither, it may be off by the rounding of its type and of a print.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Tolerance {
    #[serde(default)]
    pub absolute: Option<Scalar>,
    #[serde(default)]
    pub relative: Option<Scalar>,
    #[serde(skip)]
    pub inherited: Rounding,
}

/// What two sound ways of working out a cell may differ by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rounding {
    #[default]
    None,
    OfTheCell,
    /// Terms may cancel, and leave their rounding in a much smaller cell.
    OfTerms,
}

impl Rounding {
    fn of(step: &Step) -> Self {
        match step {
            Step::Pad(_) | Step::Slice(_) | Step::Subsample(_) | Step::OneHot(_) => Self::None,
            Step::Dropout(_) | Step::Softmax(_) => Self::OfTheCell,
            array_step!() => match step.about().family {
                Family::Rearranging | Family::Comparison => Self::None,
                Family::Arithmetic | Family::Activation => Self::OfTheCell,
                Family::Window if matches!(step, Step::MaxPool(_)) => Self::None,
                Family::Reduction | Family::Product | Family::Window => Self::OfTerms,
            },
        }
    }

    /// What reaches step `k` from the steps that its inputs come through.
    pub fn before(run: &Run, k: usize) -> Self {
        let topology = run.topology();
        let mut of_results: Vec<Self> = vec![];
        let mut arriving = Self::None;
        for (step, inputs) in run.scene().steps[..=k].iter().zip(&topology.inputs) {
            let makers = inputs.iter().filter_map(|&id| topology.producer(id));
            arriving = makers.map(|maker| of_results[maker]).max().unwrap_or_default();
            if arriving != Self::None && matches!(step, Step::Add | Step::Sub) {
                arriving = Self::OfTerms;
            }
            of_results.push(arriving.max(Self::of(step)));
        }
        arriving
    }
}

/// A tolerance applied to one expected tensor.
pub enum Matcher {
    Exact,
    Within {
        absolute: f64,
        relative: f64,
    },
    Rounded {
        dtype: DType,
        relative: f64,
        negligible: f64,
        /// A smaller cell may be what is left of terms this large, and have their error.
        terms: f64,
    },
}

impl Tolerance {
    pub fn check(self) -> Result<()> {
        let is_usable = |bound: Scalar| (0.0..f64::INFINITY).contains(&bound.to_f64());
        if ![self.absolute, self.relative].into_iter().flatten().all(is_usable) {
            refuse!("a tolerance is a finite number, 0 or more");
        }
        Ok(())
    }

    pub fn matcher(self, step: &Step, expected: &Tensor) -> Result<Matcher> {
        let dtype = expected.dtype();
        if !dtype.is_float() {
            return Ok(Matcher::Exact);
        }
        if self.absolute.is_some() || self.relative.is_some() {
            let [absolute, relative] =
                [self.absolute, self.relative].map(|bound| bound.map_or(0.0, Scalar::to_f64));
            return Ok(Matcher::Within { absolute, relative });
        }
        let rounding = Rounding::of(step).max(self.inherited);
        let relative = match dtype {
            _ if rounding == Rounding::None => 0.0,
            DType::Bfloat16 => 2_f64.powi(-7),
            DType::Float16 => 2_f64.powi(-10),
            // An exponential magnifies its argument's last bit up to a hundred times.
            DType::Float32 => 1e-5,
            _ => 1e-12,
        };
        let largest = Scale::of(std::slice::from_ref(expected), false)?.largest;
        let negligible = (largest / 1000.0).min(0.5 / 10_f64.powi(PRINTED_DECIMALS));
        let terms = if rounding == Rounding::OfTerms { largest } else { 0.0 };
        Ok(Matcher::Rounded { dtype, relative, negligible, terms })
    }
}

impl Matcher {
    pub fn matches(&self, expected: Scalar, observed: Scalar) -> bool {
        let (error, wanted, got) =
            (error(expected, observed), expected.to_f64(), observed.to_f64());
        match *self {
            _ if error == 0.0 => true,
            _ if error.is_infinite() => false,
            Self::Exact => false,
            Self::Within { absolute, relative } => error <= absolute + relative * wanted.abs(),
            // A print shows a cell as 0 only beside far larger ones.
            Self::Rounded { negligible, relative, terms, .. } if got == 0.0 => {
                error <= negligible.max(relative * terms)
            }
            Self::Rounded { dtype, relative, terms, .. } => {
                let beyond_type = error - relative * wanted.abs().max(terms);
                beyond_type <= 0.0
                    || dtype.round(got) == wanted
                    || could_be_printed(got, beyond_type)
            }
        }
    }

    /// The same, but with no allowance for another way of rounding a 16-bit float.
    pub fn strict(self) -> Self {
        match self {
            Self::Rounded { dtype, negligible, .. } if dtype.width() == 2 => {
                Self::Rounded { dtype, relative: 0.0, negligible, terms: 0.0 }
            }
            other => other,
        }
    }
}

/// Whether a print that ends at this number's last digit could have put it off by `error`.
fn could_be_printed(number: f64, error: f64) -> bool {
    // A tie may have been broken either way.
    let is_within = |place: i32| error <= 0.500_001 * 10_f64.powi(place);
    // Most mismatches are far out, and need no look at their digits.
    if !is_within(number.abs().log10().floor().max(0.0) as i32 - PRINTED_DECIMALS) {
        return false;
    }
    let text = format!("{:e}", number.abs());
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    let decimals = digits.len().saturating_sub(2) as i32;
    exponent.parse().is_ok_and(|exponent: i32| is_within(exponent - decimals))
}
