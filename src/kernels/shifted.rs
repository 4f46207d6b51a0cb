//! A float32 convolution with strides of 1, which copies no windows. Seen flat, what one tap reads
//! of a padded picture is that picture, shifted. So the rows of the product overlap in one copy.

use itertools::{Itertools, iproduct};

use super::product::{TERMS, multiply_rows};
use super::{Convolution, WindowAxis};
use crate::error::Result;
use crate::tensor::memory;

/// About this many stops are worked out at a time, so that their sums stay in the cache.
const STOPS: usize = 256;

/// Sums are also made for stops that straddle two rows, so there must be few of those.
pub fn suits(convolution: &Convolution) -> bool {
    let is_plain = |axis: &WindowAxis| {
        let is_read_whole = axis.overrun() >= 0;
        axis.stride == 1
            && is_read_whole
            && 2 * axis.span() <= axis.stops
            && axis.stops <= 2 * axis.len
    };
    convolution.axes.len() <= 2 && convolution.axes.iter().all(is_plain)
}

pub fn convolve(
    sizes: &Convolution,
    images: &[f32],
    kernels: &[f32],
    result: &mut [f32],
) -> Result<()> {
    let [_, down, across] = sizes.three_axes();
    let [height, width] = [down, across].map(|axis| axis.stops + axis.span() - 1);
    // One more row lets the last stops read past the end.
    let mut padded = memory::filled((sizes.channels * height + 1) * width, 0.0)?;
    let taps = iproduct!(0..sizes.channels, 0..down.taps, 0..across.taps);
    let shifts = taps.map(|(channel, y, x)| {
        (channel * height + y * down.dilation) * width + x * across.dilation
    });
    let shifts = shifts.collect_vec();
    let band = (STOPS * (64 / sizes.features).max(1)).div_ceil(width).min(down.stops);
    let mut sums = memory::filled(sizes.features * band * width, 0.0)?;

    let items = images.chunks_exact(sizes.channels * down.len * across.len);
    let results = result.chunks_exact_mut(sizes.features * down.stops * across.stops);
    let groups = kernels.chunks_exact(sizes.features * shifts.len()).cycle();
    for ((image, result), kernel) in items.zip(results).zip(groups) {
        for (channel, plane) in image.chunks_exact(down.len * across.len).enumerate() {
            let start = (channel * height + down.pads[0]) * width + across.pads[0];
            copy_rows((plane, across.len), (&mut padded[start..], width), [down.len, across.len]);
        }
        for top in (0..down.stops).step_by(band) {
            let rows = band.min(down.stops - top);
            sums.fill(0.0);
            let mut sums = sums.chunks_exact_mut(rows * width).take(sizes.features).collect_vec();
            for (block, part) in shifts.chunks(TERMS).enumerate() {
                let weights = kernel.chunks_exact(shifts.len()).map(|row| &row[block * TERMS..]);
                let read = part.iter().map(|shift| &padded[top * width + shift..]);
                multiply_rows(&weights.collect_vec(), &read.collect_vec(), &mut sums);
            }
            for (sums, plane) in sums.iter().zip(result.chunks_exact_mut(down.stops * across.stops))
            {
                copy_rows(
                    (sums, width),
                    (&mut plane[top * across.stops..], across.stops),
                    [rows, across.stops],
                );
            }
        }
    }
    Ok(())
}

/// Each side comes with the distance from one of its rows to the next.
fn copy_rows(
    (from, read): (&[f32], usize),
    (to, write): (&mut [f32], usize),
    [rows, len]: [usize; 2],
) {
    for row in 0..rows {
        to[row * write..][..len].copy_from_slice(&from[row * read..][..len]);
    }
}
