//! Reads a tensor's cells as numbers, whatever their type.

use std::borrow::Cow;

use super::{DType, Scalar, Tensor};
use crate::error::Result;

/// A tensor's cells in row-major order.
pub(crate) struct Cells<'a> {
    dtype: DType,
    words: Words<'a>,
}

enum Words<'a> {
    W1(Cow<'a, [u8]>),
    W2(Cow<'a, [u16]>),
    W4(Cow<'a, [u32]>),
    W8(Cow<'a, [u64]>),
}

impl Tensor {
    pub(crate) fn cells(&self) -> Result<Cells<'_>> {
        let words = match self.dtype().width() {
            1 => Words::W1(self.words()?),
            2 => Words::W2(self.words()?),
            4 => Words::W4(self.words()?),
            _ => Words::W8(self.words()?),
        };
        Ok(Cells { dtype: self.dtype(), words })
    }
}

impl Cells<'_> {
    #[inline]
    pub fn get(&self, offset: usize) -> Scalar {
        self.dtype.decode(match &self.words {
            Words::W1(words) => words[offset].into(),
            Words::W2(words) => words[offset].into(),
            Words::W4(words) => words[offset].into(),
            Words::W8(words) => words[offset],
        })
    }

    #[inline]
    pub fn number(&self, offset: usize) -> f64 {
        self.get(offset).to_f64()
    }

    /// Hands over `count` numbers, `stride` apart, a run at a time, so that the commonest types
    /// are told apart once for a run and not for each cell.
    pub fn in_runs(
        &self,
        first: usize,
        stride: usize,
        count: usize,
        visit: &mut dyn FnMut(&[f64]),
    ) {
        let mut buffer = [0.0; 256];
        for done in (0..count).step_by(buffer.len()) {
            let len = buffer.len().min(count - done);
            let (run, start) = (&mut buffer[..len], first + done * stride);
            match (&self.words, self.dtype, stride) {
                (Words::W4(words), DType::Float32, 1) => {
                    convert(run, &words[start..], |word| f32::from_bits(word).into());
                }
                (Words::W8(words), DType::Float64, 1) => {
                    convert(run, &words[start..], f64::from_bits)
                }
                (Words::W4(words), DType::Int32, 1) => {
                    convert(run, &words[start..], |word| (word as i32).into())
                }
                _ => (0..len).for_each(|i| run[i] = self.number(start + i * stride)),
            }
            visit(run);
        }
    }
}

fn convert<W: Copy>(numbers: &mut [f64], words: &[W], number: impl Fn(W) -> f64) {
    for (slot, &word) in numbers.iter_mut().zip(words) {
        *slot = number(word);
    }
}
