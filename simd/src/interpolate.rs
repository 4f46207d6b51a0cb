//! Linear interpolation between rows, and along them.

use bytemuck::cast;
use wide::{f32x4, u8x16};

use crate::quad::{Quad, append_mapped, splat};

/// A position between two cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub below: u32,
    /// The weight of the cell after `below`, which is not read if this is 0.
    pub share: f64,
}

impl Sample {
    fn weights(self) -> [f32; 2] {
        [(1.0 - self.share) as f32, self.share as f32]
    }

    fn of(self, row: &[f32]) -> f32 {
        let (below, [keep, take]) = (self.below as usize, self.weights());
        if self.share == 0.0 { row[below] } else { row[below] * keep + row[below + 1] * take }
    }
}

/// Appends a row for each sample, from rows of `width` cells.
#[inline(never)]
pub fn between_rows(rows: &[f32], width: usize, samples: &[Sample], result: &mut Vec<f32>) {
    for sample in samples {
        let (low, high) = rows[sample.below as usize * width..].split_at(width);
        if sample.share == 0.0 {
            result.extend_from_slice(low);
        } else {
            let [keep, take] = sample.weights().map(splat);
            append_mapped([low, high], result, |low, high| low * keep + high * take);
        }
    }
}

/// Four samples in a row whose cells all lie within four, as they do when a picture is enlarged.
/// One load and two shuffles then fetch them.
#[derive(Clone, Copy)]
struct Group {
    first: usize,
    /// For the cell below and the cell above, the bytes to take and the weights.
    bytes: [u8x16; 2],
    weights: [f32x4; 2],
}

impl Group {
    fn of(samples: &[Sample; 4], len: usize) -> Option<Self> {
        let first = (samples[0].below as usize).min(len.checked_sub(4)?);
        let (mut bytes, mut weights) = ([[0_u32; 4]; 2], [[0.0; 4]; 2]);
        for (lane, sample) in samples.iter().enumerate() {
            let below = (sample.below as usize).checked_sub(first)?;
            let is_between = sample.share != 0.0;
            if below + usize::from(is_between) > 3 {
                return None;
            }
            bytes[0][lane] = 0x0302_0100 + 0x0404_0404 * below as u32;
            // With no share, this fetches 0, and its weight of −0 makes a term that changes nothing.
            bytes[1][lane] = if is_between { bytes[0][lane] + 0x0404_0404 } else { u32::MAX };
            [weights[0][lane], weights[1][lane]] =
                if is_between { sample.weights() } else { [1.0, -0.0] };
        }
        Some(Self { first, bytes: cast(bytes), weights: cast(weights) })
    }

    #[inline(always)]
    fn read(&self, row: &[f32]) -> Quad {
        let window: u8x16 = cast(*row[self.first..].first_chunk::<4>().expect("it is in the row"));
        let [low, high]: [f32x4; 2] = self.bytes.map(|bytes| cast(window.shuffle_zeroing(bytes)));
        (low * self.weights[0] + high * self.weights[1]).to_array()
    }
}

/// Reads rows at some samples.
pub struct RowReader<'a> {
    len: usize,
    samples: &'a [Sample],
    /// The first samples, for as long as they make groups.
    groups: Vec<Group>,
}

impl<'a> RowReader<'a> {
    /// For so many rows of `len` cells.
    #[inline(never)]
    pub fn new(rows: usize, len: usize, samples: &'a [Sample]) -> Self {
        let fours = if rows >= 4 { samples.as_chunks::<4>().0 } else { &[] };
        Self { len, samples, groups: fours.iter().map_while(|four| Group::of(four, len)).collect() }
    }

    #[inline(never)]
    pub fn append(&self, rows: &[f32], result: &mut Vec<f32>) {
        let Self { len, samples, ref groups } = *self;
        let start = result.len();
        result.resize(start + rows.len() / len * samples.len(), 0.0);
        let mut made = result[start..].chunks_exact_mut(samples.len());
        let mut bands = rows.chunks_exact(4 * len);
        for band in &mut bands {
            let from = [0, 1, 2, 3].map(|row| &band[row * len..][..len]);
            let mut to = from.map(|_| made.next().expect("each row has its result"));
            read_groups(groups, from, to.each_mut().map(|row| row.as_chunks_mut().0));
            for (i, sample) in samples.iter().enumerate().skip(4 * groups.len()) {
                (0..4).for_each(|row| to[row][i] = sample.of(from[row]));
            }
        }
        for (from, to) in bands.remainder().chunks_exact(len).zip(made) {
            to.iter_mut().zip(samples).for_each(|(cell, sample)| *cell = sample.of(from));
        }
    }
}

/// Four rows at a time share the loading of each group.
#[inline(never)]
fn read_groups(groups: &[Group], from: [&[f32]; 4], to: [&mut [Quad]; 4]) {
    let from = from.map(|row| &row[..from[0].len()]);
    let [a, b, c, d] = to.map(|row| &mut row[..groups.len()]);
    for (i, &group) in groups.iter().enumerate() {
        [a[i], b[i], c[i], d[i]] = from.map(|row| group.read(row));
    }
}
