//! JAX's keys. Each cell's bits are Threefry's cipher of its offset.

use std::f64::consts::{FRAC_2_SQRT_PI, PI, SQRT_2};

use crate::error::{Result, refuse};
use crate::frameworks::random::{Law, floats, range_of};
use crate::kernels::{bits_as, from_bits};
use crate::tensor::{DType, Scalar, Signature, Tensor};

#[derive(Clone, Copy)]
pub struct JaxKey(pub [u32; 2]);

impl JaxKey {
    pub fn draw(self, law: Law, of: &Signature, numbers: [Scalar; 2]) -> Result<Tensor> {
        let ([low, high], dtype) = (numbers.map(Scalar::to_f64), of.dtype);
        match law {
            Law::Bits => from_bits(of, |offset| Ok(self.bits(offset, dtype.width()))),
            Law::Keys => from_bits(of, |offset| {
                Ok(self.cipher((low as u32).wrapping_add(offset as u32 / 2))[offset % 2].into())
            }),
            Law::Uniform => floats(of, |offset| self.uniform(offset, dtype, low, high)),
            Law::Normal if dtype.width() >= 4 => {
                let least = if dtype == DType::Float64 {
                    (-1_f64).next_up()
                } else {
                    (-1_f32).next_up().into()
                };
                let [from, to] = [low, high].map(|bound| libm::erf(bound / SQRT_2).max(least));
                floats(of, |offset| SQRT_2 * inverse_erf(self.uniform(offset, dtype, from, to)))
            }
            Law::Integers if dtype.width() >= 4 => {
                let ((least, span), width) = (range_of(numbers)?, dtype.width());
                let (count, mask) = (u128::from(span) + 1, u128::MAX >> (128 - 8 * width));
                // Two draws make a number twice as wide, whose remainder has less bias. Products wrap.
                let factor = ((1 << (4 * width)) % count).pow(2) & mask;
                let halves = [0, 1].map(|i| Self(self.cipher(i)));
                from_bits(of, |offset| {
                    let [upper, lower] =
                        halves.map(|key| u128::from(key.bits(offset, width)) % count);
                    let above = ((upper * (factor % count) + lower) & mask) % count;
                    bits_as(dtype, Scalar::Int(least + above as i128))
                })
            }
            Law::Normal | Law::Integers => {
                refuse!(as Unmodelled, "Tilescope has no model of JAX's draws in {dtype}; draw without a dtype, and convert")
            }
            Law::Permutation => refuse!("JAX permutes by sorting bits"),
        }
    }

    /// Twenty rounds of Threefry-2x32.
    fn cipher(self, counter: u32) -> [u32; 2] {
        const TURNS: [[u32; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
        let keys = [self.0[0], self.0[1], self.0[0] ^ self.0[1] ^ 0x1bd1_1bda];
        let (mut x, mut y) = (keys[0], keys[1].wrapping_add(counter));
        for group in 1..=5 {
            for turn in TURNS[(group - 1) % 2] {
                x = x.wrapping_add(y);
                y = y.rotate_left(turn) ^ x;
            }
            x = x.wrapping_add(keys[group % 3]);
            y = y.wrapping_add(keys[(group + 1) % 3]).wrapping_add(group as u32);
        }
        [x, y]
    }

    fn bits(self, offset: usize, bytes: usize) -> u64 {
        let [x, y] = self.cipher(offset as u32).map(u64::from);
        if bytes == 8 { x << 32 | y } else { (x ^ y) & ((1 << (8 * bytes)) - 1) }
    }

    fn uniform(self, offset: usize, dtype: DType, low: f64, high: f64) -> f64 {
        let (bytes, digits) = match dtype {
            DType::Float64 => (8, 52),
            DType::Float16 => (2, 10),
            DType::Bfloat16 => (1, 7),
            _ => (4, 23),
        };
        let unit =
            (self.bits(offset, bytes) >> (8 * bytes - digits)) as f64 / (1_u64 << digits) as f64;
        let [low, high] = [low, high].map(|bound| dtype.round(bound));
        dtype.round(unit * dtype.round(high - low) + low).max(low)
    }
}

/// Winitzki's estimate, refined by Halley's method on the tail, where the digits are.
fn inverse_erf(y: f64) -> f64 {
    let log = libm::log1p(-y * y);
    let middle = 2.0 / (PI * 0.147) + log / 2.0;
    let mut x = ((middle * middle - log / 0.147).sqrt() - middle).max(0.0).sqrt();
    for _ in 0..3 {
        let excess = if x < 0.5 { libm::erf(x) - y.abs() } else { 1.0 - y.abs() - libm::erfc(x) };
        x -= excess / (FRAC_2_SQRT_PI * libm::exp(-x * x) + x * excess);
    }
    x.copysign(y)
}
