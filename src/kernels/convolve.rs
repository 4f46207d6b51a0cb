//! A convolution ties together an image, a kernel and the features that the two give. Any one of
//! them is worked out from the other two, which covers the transposed form and every gradient.
//!
//! Windows are laid out as the columns of a matrix, a few at a time, and multiplied by the kernel.

use std::{num::Wrapping, ops::Range};

use simd::product::{Matrix, Multiplier};

use super::number::Number;
use super::{WindowAxis, convert, shifted};
use crate::error::Result;
use crate::tensor::{DType, Tensor, memory};

/// This many cells of windows stay in a processor's cache.
const CACHED_CELLS: usize = 1 << 14;
/// With fewer windows at a time, the matrix product spends its time on repacking the kernel.
const FEWEST_WINDOWS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// batch × channels × the cells of each axis
    Image,
    /// features × a group's channels × the taps of each axis
    Kernel,
    /// batch × features × the stops of each axis
    Features,
}

#[derive(Clone, Debug)]
pub struct Convolution {
    pub batch: usize,
    pub groups: usize,
    /// Of the image and of the features, in each group.
    pub channels: usize,
    pub features: usize,
    /// One to three.
    pub axes: Vec<WindowAxis>,
}

impl Convolution {
    pub fn shape(&self, part: Part) -> Vec<usize> {
        let leading = match part {
            Part::Image => [self.batch, self.groups * self.channels],
            Part::Kernel => [self.groups * self.features, self.channels],
            Part::Features => [self.batch, self.groups * self.features],
        };
        leading.into_iter().chain(self.axes.iter().map(|axis| axis.len_of(part))).collect()
    }

    /// With unit axes in front of its own.
    pub(super) fn three_axes(&self) -> [WindowAxis; 3] {
        let mut axes = [WindowAxis::identity(1); 3];
        axes[3 - self.axes.len()..].copy_from_slice(&self.axes);
        axes
    }

    fn size(&self, part: Part) -> usize {
        self.shape(part).iter().product()
    }

    /// `given` holds the other two parts, in the order of [`Part`]. The result is in float32, float64
    /// or int64, whichever `dtype` is worked in.
    pub fn solve(&self, wanted: Part, given: [&Tensor; 2], dtype: DType) -> Result<Tensor> {
        match dtype {
            DType::Float64 => self.solve_as::<f64>(wanted, given),
            _ if dtype.is_float() => self.solve_as::<f32>(wanted, given),
            _ => self.solve_as::<Wrapping<i64>>(wanted, given),
        }
    }

    fn solve_as<T: Number>(&self, wanted: Part, given: [&Tensor; 2]) -> Result<Tensor> {
        let [a, b] = given.map(|tensor| convert(tensor, T::DTYPE)?.contiguous());
        let (a, b, mut result) = (a?, b?, memory::zeroed::<T>(self.size(wanted))?);
        if a.size() > 0 && b.size() > 0 && !result.is_empty() {
            if wanted == Part::Features && T::DTYPE == DType::Float32 && shifted::suits(self) {
                shifted::convolve(
                    self,
                    a.contiguous_as(),
                    b.contiguous_as(),
                    bytemuck::cast_slice_mut(&mut result),
                )?;
            } else {
                self.add_up(wanted, [a.contiguous_as(), b.contiguous_as()], &mut result)?;
            }
        }
        Ok(Tensor::from_numbers(T::DTYPE, &self.shape(wanted), result))
    }

    fn add_up<T: Number>(&self, wanted: Part, [a, b]: [&[T]; 2], result: &mut [T]) -> Result<()> {
        let depth: usize = self.shape(Part::Kernel)[1..].iter().product();
        let stops: usize = self.axes.iter().map(|axis| axis.stops).product();
        let image_len = self.size(Part::Image) / (self.batch * self.groups);
        let room = (self.size(Part::Image) + self.size(Part::Features)) / depth;
        let width = (CACHED_CELLS / depth).max(FEWEST_WINDOWS.min(room)).clamp(1, stops);
        let (mut scratch, mut multiplier) = (memory::zeroed(depth * width)?, Multiplier::default());
        let features = self.features;

        for item in 0..self.batch * self.groups {
            let image = item * image_len..(item + 1) * image_len;
            let kernel_start = item % self.groups * features * depth;
            for first in (0..stops).step_by(width) {
                let (run, features_start) =
                    (first..stops.min(first + width), item * features * stops + first);
                let len = run.len();
                let windows = &mut scratch[..depth * len];
                bytemuck::fill_zeroes(windows);
                if wanted != Part::Image {
                    self.unfold(&a[image.clone()], run.clone(), windows);
                }
                let (factors, shape, sums) = match wanted {
                    Part::Features => (
                        [Matrix::by_rows(&b[kernel_start..], depth), Matrix::by_rows(windows, len)],
                        [features, depth, len],
                        (&mut result[features_start..], stops),
                    ),
                    Part::Kernel => (
                        [
                            Matrix::by_rows(&b[features_start..], stops),
                            Matrix::by_rows(windows, len).transposed(),
                        ],
                        [features, len, depth],
                        (&mut result[kernel_start..], depth),
                    ),
                    Part::Image => (
                        [
                            Matrix::by_rows(&a[kernel_start..], depth).transposed(),
                            Matrix::by_rows(&b[features_start..], stops),
                        ],
                        [depth, features, len],
                        (&mut *windows, len),
                    ),
                };
                T::multiply_add(&mut multiplier, factors, shape, sums);
                if wanted == Part::Image {
                    self.fold(windows, run, &mut result[image.clone()]);
                }
            }
        }
        Ok(())
    }

    /// Copies the windows at a run of stops into columns.
    fn unfold<T: Copy>(&self, image: &[T], run: Range<usize>, windows: &mut [T]) {
        let stride = self.axes[self.axes.len() - 1].stride;
        self.for_each_stretch(run, &mut |columns, start| {
            let (row, cells) = (&mut windows[columns], &image[start..]);
            if stride == 1 {
                row.copy_from_slice(&cells[..row.len()]);
            } else {
                (0..row.len()).for_each(|i| row[i] = cells[i * stride]);
            }
        });
    }

    /// The adjoint of [`Self::unfold`], which adds where windows overlap.
    fn fold<T: Number>(&self, windows: &[T], run: Range<usize>, image: &mut [T]) {
        let stride = self.axes[self.axes.len() - 1].stride;
        self.for_each_stretch(run, &mut |columns, start| {
            let (row, cells) = (&windows[columns], &mut image[start..]);
            if stride == 1 {
                cells.iter_mut().zip(row).for_each(|(cell, &term)| *cell = *cell + term);
            } else {
                (0..row.len()).for_each(|i| cells[i * stride] = cells[i * stride] + row[i]);
            }
        });
    }

    /// A stretch is what one tap reads along one row of the image. `visit` gets its place among
    /// the windows, and where it starts in the image. Pads are passed over.
    fn for_each_stretch(&self, run: Range<usize>, visit: &mut dyn FnMut(Range<usize>, usize)) {
        let [deep, down, across] = self.three_axes();
        let (plane, taps) = (deep.len * down.len * across.len, deep.taps * down.taps * across.taps);
        for tap in 0..taps {
            let (rest, tap_across) = (tap / across.taps, tap % across.taps);
            let inside = across.stops_inside(tap_across);
            for row in run.start / across.stops..run.end.div_ceil(across.stops) {
                let z = deep.source(row / down.stops, rest / down.taps);
                let y = down.source(row % down.stops, rest % down.taps);
                let row_start = row * across.stops;
                let first = run.start.max(row_start + inside.start);
                let end = run.end.min(row_start + inside.end);
                let (Some(z), Some(y), true) = (z, y, first < end) else { continue };
                let x = across.position(first - row_start, tap_across) as usize;
                let start = (z * down.len + y) * across.len + x;
                for channel in 0..self.channels {
                    let column = (channel * taps + tap) * run.len() + first - run.start;
                    visit(column..column + end - first, channel * plane + start);
                }
            }
        }
    }
}
