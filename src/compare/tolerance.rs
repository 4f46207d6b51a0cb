//! How near an observed cell must be to count as the expected one.

use serde::Deserialize;

use super::excerpt::Differences;
use super::observation::Observation;
use crate::error::{Result, refuse};
use crate::ops::{Op, Step};
use crate::rounding::{self, Bounded, Precision, error, is_within, numbers};
use crate::tensor::{DType, Scalar, Tensor};

/// With either bound, a float matches within `absolute + relative · |expected|`, as in NumPy's
/// `allclose`. With neither, it may be off by its own rounding and by that of a print.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Tolerance {
    #[serde(default)]
    pub absolute: Option<Scalar>,
    #[serde(default)]
    pub relative: Option<Scalar>,
}

/// Compares results with one observed output.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub observed: &'a Observation,
    pub arithmetic: Precision,
    /// The absolute and relative tolerances, if the user typed either.
    pub typed: Option<[f64; 2]>,
}

impl<'a> Judge<'a> {
    /// `ours` is the type of the result that the output should equal.
    pub fn new(observed: &'a Observation, tolerance: Tolerance, ours: DType) -> Result<Self> {
        let bounds = [tolerance.absolute, tolerance.relative].map(|one| one.map(Scalar::to_f64));
        if !bounds.iter().flatten().all(|bound| (0.0..f64::INFINITY).contains(bound)) {
            refuse!("a tolerance is a finite number, 0 or more");
        }
        let typed = (bounds != [None; 2]).then(|| bounds.map(Option::unwrap_or_default));
        let arithmetic = match observed.dtype {
            Some(theirs) => Precision::giving(theirs, ours),
            // NumPy does not print the name of float64.
            None => Precision::giving(DType::Float64, DType::Float32),
        };
        let arithmetic = observed
            .inputs
            .iter()
            .map(|(_, input)| input.cells.dtype())
            .filter(|&dtype| dtype != ours)
            .fold(arithmetic, Precision::also_storing);
        Ok(Self { observed, arithmetic, typed })
    }

    /// A step's result, with bounds unless a typed tolerance takes their place.
    pub fn bounded(self, step: &Step, op: &Op, inputs: &[Bounded], y: Tensor) -> Result<Bounded> {
        match self.typed {
            Some(_) => Ok(Bounded::exact(y)),
            None => rounding::of_step(step, op, inputs, y, self.arithmetic),
        }
    }

    /// Whether the output's shape fits. Text often loses unit axes, or all axes but one.
    pub fn fits(self, expected: &[usize]) -> bool {
        let long =
            |shape: &[usize]| shape.iter().copied().filter(|&len| len != 1).collect::<Vec<_>>();
        let observed = self.observed.cells.shape();
        long(observed) == long(expected) || observed == [expected.iter().product::<usize>()]
    }

    /// Compares a result whose shape fits.
    pub fn differences(self, expected: &Bounded) -> Result<Differences> {
        let (dtype, bounds) = (expected.cells.dtype(), expected.bound_list()?);
        let print = self.observed.print.filter(|_| dtype.is_float());
        let largest = if print.is_some() { largest(&expected.cells)? } else { 0.0 };
        let matches = |offset: usize, wanted: Scalar, got: Scalar| {
            let (error, bound) = (error(wanted, got), bounds.get(offset).copied().unwrap_or(0.0));
            match self.typed {
                _ if error == 0.0 => true,
                Some(_) if error.is_infinite() || !dtype.is_float() => false,
                Some([absolute, relative]) => error <= absolute + relative * wanted.to_f64().abs(),
                None => {
                    is_within(dtype, wanted, bound, got)
                        || print.is_some_and(|print| {
                            error.is_finite()
                                && print.could_explain(got.to_f64(), error - bound, largest)
                        })
                }
            }
        };
        Differences::unless(&matches, &expected.cells, &self.observed.cells)
    }

    pub fn accepts(self, expected: &Bounded) -> Result<bool> {
        Ok(self.fits(expected.cells.shape()) && self.differences(expected)?.count == 0)
    }

    /// Whether enough cells are near that the result's bounds are worth working out.
    pub fn might_accept(self, expected: &Tensor) -> Result<bool> {
        if !self.fits(expected.shape()) {
            return Ok(false);
        }
        let rough = Bounded::exact(expected.clone()).within_share(0.1)?;
        Ok(self.differences(&rough)?.count * 4 <= expected.size())
    }
}

fn largest(tensor: &Tensor) -> Result<f64> {
    Ok(numbers(tensor)?
        .into_iter()
        .filter(|c| c.is_finite())
        .fold(0.0, |most, c| c.abs().max(most)))
}
