//! How large a tensor's cells are and how they are spread, in one pass.

use std::f64::consts::SQRT_2;

use libm::scalbn;
use serde::Serialize;

use crate::error::Result;
use crate::tensor::Tensor;

/// The bins of the histogram of values on each side of 0.
const BINS: usize = 32;
/// Every float64 but 0 lies in one of these half octaves.
const HALF_OCTAVES: std::ops::Range<i32> = -2150..2048;
/// At this exponent, a bin of the histogram of values is as narrow as a float64 can be.
const LEAST_EXPONENT: i32 = -1074 + BINS.ilog2() as i32;

#[derive(Debug, Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Statistics {
    pub cells: usize,
    pub zeros: usize,
    pub nans: usize,
    pub infinities: usize,
    pub minus_infinities: usize,
    /// The root mean square. This and the fields below count only finite cells, and are 0 if there
    /// are none.
    pub size: f64,
    pub mean: f64,
    pub least: f64,
    pub greatest: f64,
    /// Bin `k` holds the magnitudes above √2^k, up to √2^(k + 1).
    pub magnitudes: Histogram,
    /// Its bins are of one width, a power of two, and bin 0 begins at 0. Each includes its end
    /// further from 0.
    pub values: Histogram,
}

/// A histogram of the cells that are not zero.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Histogram {
    /// The number of the first bin that holds anything.
    pub first: i32,
    pub counts: Vec<u32>,
}

impl Histogram {
    fn trimmed(first: i32, counts: &[u32]) -> Self {
        let begin = counts.iter().position(|&count| count > 0).unwrap_or(0);
        let end = counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
        Self { first: first + begin as i32, counts: counts[begin..end].to_vec() }
    }
}

fn half_octave(magnitude: f64) -> i32 {
    const FRACTION: u64 = (1 << 52) - 1;
    if magnitude <= f64::MIN_POSITIVE {
        return half_octave(scalbn(magnitude, 64)) - 128;
    }
    // Taking the float just below puts a power of two in the bin that it ends.
    let below = magnitude.to_bits() - 1;
    2 * ((below >> 52) as i32 - 1023) + i32::from(below & FRACTION >= SQRT_2.to_bits() & FRACTION)
}

/// Sums and bins in units of 2^`exponent`, which grows to stay above every magnitude so far. So no
/// square overflows, and only those too small to matter underflow.
struct Scaled {
    exponent: i32,
    sum: f64,
    squares: f64,
    /// The negative side and the positive, each from 0 outwards.
    sides: [[u32; BINS]; 2],
}

impl Scaled {
    fn make_room(&mut self, magnitude: f64) {
        let by = half_octave(magnitude).div_euclid(2) + 1 - self.exponent;
        if by <= 0 {
            return;
        }
        self.exponent += by;
        (self.sum, self.squares) = (scalbn(self.sum, -by), scalbn(self.squares, -2 * by));
        for side in &mut self.sides {
            for (bin, count) in std::mem::take(side).into_iter().enumerate() {
                side[bin.unbounded_shr(by as u32)] += count;
            }
        }
    }

    /// The cells are finite, and none is 0.
    fn add(&mut self, cells: &[f64]) {
        // The scale is applied in two halves, since one factor could be too large for a float64.
        let half = self.exponent / 2;
        let factors = [scalbn(1.0, -half), scalbn(1.0, half - self.exponent)];
        for &cell in cells {
            let share = cell * factors[0] * factors[1];
            self.sum += share;
            self.squares += share * share;
            let bin = ((share.abs() * BINS as f64).ceil() as usize).saturating_sub(1);
            self.sides[usize::from(cell > 0.0)][bin] += 1;
        }
    }
}

impl Statistics {
    pub fn of(tensor: &Tensor) -> Result<Self> {
        let mut all = Self { cells: tensor.size(), ..Self::default() };
        let mut scaled =
            Scaled { exponent: LEAST_EXPONENT, sum: 0.0, squares: 0.0, sides: [[0; BINS]; 2] };
        let (mut least, mut greatest) = (f64::INFINITY, f64::NEG_INFINITY);
        let (mut magnitudes, mut ordinary) = (vec![0; HALF_OCTAVES.len()], vec![]);
        tensor.cells()?.in_runs(0, 1, tensor.size(), &mut |run| {
            ordinary.clear();
            for &cell in run {
                match cell {
                    0.0 => all.zeros += 1,
                    f64::INFINITY => all.infinities += 1,
                    f64::NEG_INFINITY => all.minus_infinities += 1,
                    _ if cell.is_nan() => all.nans += 1,
                    _ => {
                        if cell < least || cell > greatest {
                            (least, greatest) = (least.min(cell), greatest.max(cell));
                        }
                        magnitudes[(half_octave(cell.abs()) - HALF_OCTAVES.start) as usize] += 1;
                        ordinary.push(cell);
                    }
                }
            }
            if !ordinary.is_empty() {
                scaled.make_room(greatest.max(-least));
                scaled.add(&ordinary);
            }
        });
        if least > greatest {
            return Ok(all);
        }
        if all.zeros > 0 {
            (least, greatest) = (least.min(0.0), greatest.max(0.0));
        }
        let finite = (all.cells - all.nans - all.infinities - all.minus_infinities) as f64;
        let Scaled { exponent, sum, squares, sides: [mut negative, positive] } = scaled;
        negative.reverse();
        Ok(Self {
            // Rounding must not take the size or the mean past the largest magnitude.
            size: scalbn((squares / finite).sqrt(), exponent).min(greatest.max(-least)),
            mean: scalbn(sum / finite, exponent).max(least).min(greatest),
            least,
            greatest,
            magnitudes: Histogram::trimmed(HALF_OCTAVES.start, &magnitudes),
            values: Histogram::trimmed(-(BINS as i32), &[negative, positive].concat()),
            ..all
        })
    }
}
