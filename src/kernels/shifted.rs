//! A float32 convolution with strides of 1, which unfolds no windows. What one tap reads of a padded
//! picture is that picture, shifted. So the rows of the product's second factor overlap in one copy.

use itertools::{Itertools, iproduct};
use simd::copy::copy_rows;
use simd::product::{Matrix, Multiplier, Sums};

use super::{Convolution, WindowAxis};
use crate::error::Result;
use crate::tensor::memory;

/// Each row of stops is a product of its own, which a shorter row would not repay.
const FEWEST_STOPS: usize = 8;

/// The padded copy must not be much larger than the picture.
pub fn suits(convolution: &Convolution) -> bool {
    let is_plain = |axis: &WindowAxis| {
        let is_read_whole = axis.overrun() >= 0;
        axis.stride == 1
            && is_read_whole
            && 2 * axis.span() <= axis.stops
            && axis.stops <= 2 * axis.len
    };
    let has_long_rows = convolution.three_axes()[2].stops >= FEWEST_STOPS;
    convolution.axes.len() <= 2 && has_long_rows && convolution.axes.iter().all(is_plain)
}

/// `result` must hold zeros.
pub fn convolve(
    sizes: &Convolution,
    images: &[f32],
    kernels: &[f32],
    result: &mut [f32],
) -> Result<()> {
    let [_, down, across] = sizes.three_axes();
    let [height, width] = [down, across].map(|axis| axis.stops + axis.span() - 1);
    let mut padded = memory::zeroed(sizes.channels * height * width)?;
    let taps = iproduct!(0..sizes.channels, 0..down.taps, 0..across.taps);
    let shifts = taps.map(|(channel, y, x)| {
        (channel * height + y * down.dilation) * width + x * across.dilation
    });
    let (shifts, mut multiplier) = (shifts.collect_vec(), Multiplier::default());
    let plane = down.stops * across.stops;

    let items = images.chunks_exact(sizes.channels * down.len * across.len);
    let groups = kernels.chunks_exact(sizes.features * shifts.len()).cycle();
    for ((image, result), kernel) in
        items.zip(result.chunks_exact_mut(sizes.features * plane)).zip(groups)
    {
        for (channel, cells) in image.chunks_exact(down.len * across.len).enumerate() {
            let to = &mut padded[(channel * height + down.pads[0]) * width + across.pads[0]..];
            copy_rows((cells, across.len), (to, width), [down.len, across.len]);
        }
        let kernel = Matrix::by_rows(kernel, shifts.len());
        // One feature is little work for a row, so all rows are done as one, gaps and all.
        if sizes.features == 1 {
            let mut flat = memory::zeroed((down.stops - 1) * width + across.stops)?;
            let (shape, sums) = ([1, flat.len()], Sums { cells: &mut flat, stride: 0 });
            multiplier.multiply_add_shifted(kernel, (&padded, &shifts), shape, sums);
            copy_rows((&flat, width), (result, across.stops), [down.stops, across.stops]);
            continue;
        }
        for y in 0..down.stops {
            multiplier.multiply_add_shifted(
                kernel,
                (&padded[y * width..], &shifts),
                [sizes.features, across.stops],
                Sums { cells: &mut result[y * across.stops..], stride: plane },
            );
        }
    }
    Ok(())
}
