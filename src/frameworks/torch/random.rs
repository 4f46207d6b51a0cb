//! PyTorch's generator for the CPU.

use std::f64::consts::TAU;

use rand_mt::Mt;

use crate::error::{Result, refuse};
use crate::frameworks::random::{Law, floats, range_of};
use crate::kernels::{bits_as, from_bits};
use crate::tensor::{DType, Scalar, Signature, Tensor, memory};

/// With at least this many cells, normal numbers are drawn in blocks of this size.
const BLOCK: usize = 16;

#[derive(Clone)]
pub struct TorchGenerator {
    twister: Box<Mt>,
    /// Normal numbers come in pairs. The second is kept here, even from one call to the next.
    spare: Option<f64>,
}

impl TorchGenerator {
    pub fn new(seed: u32) -> Self {
        Self { twister: Mt::new(seed).into(), spare: None }
    }

    pub fn draw(&mut self, law: Law, of: &Signature, numbers: [Scalar; 2]) -> Result<Tensor> {
        let [first, second] = numbers.map(Scalar::to_f64);
        match law {
            Law::Uniform => floats(of, |_| self.uniform(of.dtype, first, second)),
            Law::Normal if of.size() < BLOCK => floats(of, |_| self.normal() * second + first),
            Law::Normal => {
                let cells = self.normal_blocks(of)?;
                floats(of, |offset| cells[offset] * second + first)
            }
            Law::Integers => {
                let (least, span) = range_of(numbers)?;
                from_bits(of, |_| {
                    let bits = if span >= (1 << 28) - 1 { self.wide() } else { self.word() };
                    bits_as(
                        of.dtype,
                        Scalar::Int(least + i128::from(bits) % (i128::from(span) + 1)),
                    )
                })
            }
            Law::Permutation => {
                let (count, mut order) = (of.size(), memory::collected(0..of.size() as u32)?);
                for i in 0..count.saturating_sub(1) {
                    order.swap(i, i + self.word() as usize % (count - i));
                }
                from_bits(of, |offset| bits_as(of.dtype, Scalar::Int(order[offset].into())))
            }
            Law::Bits | Law::Keys => refuse!("only JAX draws bits and keys"),
        }
    }

    fn word(&mut self) -> u64 {
        self.twister.next_u32().into()
    }

    fn wide(&mut self) -> u64 {
        self.word() << 32 | self.word()
    }

    /// From 0 up to 1, with the digits of float64 or else of float32.
    fn unit(&mut self, dtype: DType) -> f64 {
        let (bits, digits) =
            if dtype == DType::Float64 { (self.wide(), 53) } else { (self.word(), 24) };
        (bits & ((1 << digits) - 1)) as f64 / (1_u64 << digits) as f64
    }

    fn uniform(&mut self, dtype: DType, low: f64, high: f64) -> f64 {
        let working = if dtype == DType::Float64 { dtype } else { DType::Float32 };
        let [low, high] = [low, high].map(|bound| working.round(bound));
        let drawn = dtype.round(self.unit(dtype) * working.round(high - low) + low);
        if drawn == dtype.round(high) { low } else { drawn }
    }

    fn normal(&mut self) -> f64 {
        self.spare.take().unwrap_or_else(|| {
            let (angle, length) = (self.unit(DType::Float64), self.unit(DType::Float64));
            let [drawn, spare] = box_muller(length, angle);
            self.spare = Some(spare);
            drawn
        })
    }

    fn normal_blocks(&mut self, of: &Signature) -> Result<Vec<f64>> {
        let transform = |block: &mut [f64]| {
            for j in 0..BLOCK / 2 {
                [block[j], block[j + BLOCK / 2]] = box_muller(block[j], block[j + BLOCK / 2]);
            }
        };
        let mut cells = memory::collected((0..of.size()).map(|_| self.unit(of.dtype)))?;
        cells.chunks_exact_mut(BLOCK).for_each(transform);
        if !of.size().is_multiple_of(BLOCK) {
            let last = &mut cells[of.size() - BLOCK..];
            last.fill_with(|| self.unit(of.dtype));
            transform(last);
        }
        Ok(cells)
    }
}

fn box_muller(length: f64, angle: f64) -> [f64; 2] {
    let (radius, (sin, cos)) = ((-2.0 * libm::log1p(-length)).sqrt(), libm::sincos(TAU * angle));
    [radius * cos, radius * sin]
}
