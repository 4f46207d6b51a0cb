//! Heat maps of tensors too large for numbers.

use super::picture::{Colouring, Window};
use super::scale::{BLANK_PAINT, MASKED_PAINT};
use super::{Explainer, Scale, Subject};
use crate::error::{Result, refuse};
use crate::tensor::{Tensor, memory, shape};

const MAX_PIXELS: usize = 1 << 24;
/// Cells off the chosen tile keep this much of their opacity.
const FADED_ALPHA: u8 = 40;
/// A tile with less than one pixel in this many would be hard to see in its own colours, so it is
/// drawn in amber.
const SPARSE: usize = 50;
const AMBER: [u8; 4] = [217, 119, 6, 255];

/// RGBA pixels, row by row.
pub struct Raster {
    pub width: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Explainer {
    /// Draws the window's cells, `columns` to a row, in at most `size` pixels. The window spans
    /// only two axes. Where cells share a pixel, the largest magnitude shows. NaN wins over any
    /// number and a mask loses to any, so a single hot or broken cell is never lost.
    pub fn raster(
        &self,
        window: &Window,
        columns: usize,
        size: [usize; 2],
        palette: &[[u8; 4]; 256],
    ) -> Result<Raster> {
        let (subject, painter) = self.painter(window)?;
        let shape = self.shape(subject)?;
        let count = window.size();
        let rows = count.div_ceil(columns.max(1));
        let (width, height) = pixels_for([columns, rows], size)?;
        // Every pixel covers the same number of cells, or a fine pattern would alias into stripes.
        let (across, down) = (columns.div_ceil(width), rows.div_ceil(height));
        let (width, height) = (columns.div_ceil(across), rows.div_ceil(down));
        let corner: Vec<usize> = window.ranges.iter().map(|[begin, _]| *begin).collect();
        let first = shape::offset_of(&corner, &shape);
        let stride = |axis: usize| shape.iter().skip(axis + 1).product();
        let [row_stride, step]: [usize; 2] = match (window.plane, &shape[..]) {
            (Some(plane), _) => plane.map(stride),
            (None, &[_, .., last]) => [last, 1],
            (None, _) => [columns, 1],
        };

        let (table, by_value) = (painter.table.cells()?, painter.colouring == Colouring::Value);
        let layout = window.tile.map(|_| self.tiles(subject)).transpose()?;
        let tiles = layout.as_ref().map(Tensor::words::<u16>).transpose()?;
        let pixel_columns = memory::collected((0..columns).map(|column| column / across))?;
        let mut strongest = memory::filled(width * height, 0_u64)?;
        let mut on_tile = memory::filled(width * height, window.tile.is_none())?;
        for row in 0..rows {
            let (start, pixel_row) = (first + row * row_stride, row / down * width);
            let mut ahead = &pixel_columns[..columns.min(count - row * columns)];
            if let Some(tiles) = &tiles {
                for (i, column) in ahead.iter().enumerate() {
                    on_tile[pixel_row + column] |= window.tile == Some(tiles[start + i * step]);
                }
            }
            if by_value {
                table.in_runs(start, step, ahead.len(), &mut |run| {
                    keep_strongest(&mut strongest[pixel_row..], ahead, run, &painter.scale);
                    ahead = &ahead[run.len()..];
                });
            }
        }
        let is_sparse = on_tile.iter().filter(|&&is_on| is_on).count() * SPARSE < on_tile.len();
        let mut pixels = memory::reserve(width * height)?;
        for row in (0..rows).step_by(down) {
            for column in (0..columns).step_by(across) {
                let paint = match by_value {
                    _ if row * columns + column >= count => BLANK_PAINT,
                    true if strongest[pixels.len()] == 0 => MASKED_PAINT,
                    true => painter.paint(f64::from_bits(strongest[pixels.len()].rotate_right(1))),
                    false => painter.paint(table.number(first + row * row_stride + column * step)),
                };
                let [red, green, blue, alpha] = palette[usize::from(paint)];
                pixels.push(match on_tile[pixels.len()] {
                    true if is_sparse => AMBER,
                    true => [red, green, blue, alpha],
                    false => [red, green, blue, FADED_ALPHA],
                });
            }
        }
        Ok(Raster { width, pixels })
    }

    /// Draws a height × width × channel tensor as grey, RGB or RGBA. White is 1 or 255, whichever
    /// holds the input, or else its largest cell; in a gradient or a mask it is the end of the scale.
    pub fn photo(&self, window: &Window, size: [usize; 2]) -> Result<Raster> {
        let (subject, _) = self.painter(window)?;
        let [[top, bottom], [left, right], [0, channels @ (1 | 3 | 4)]] = window.ranges[..] else {
            refuse!("a picture has a height, a width, and 1, 3 or 4 channels");
        };
        let (width, height) = pixels_for([right - left, bottom - top], size)?;
        let white = match subject {
            Subject::Value(_) if self.scale(subject)?.sequential => 1.0,
            Subject::Value(_) => match Scale::of(&[self.run.value(0)?], false)?.largest {
                ..=1.0 => 1.0,
                largest => largest.max(255.0),
            },
            _ => self.scale(subject)?.limit,
        };
        let values = self.values(subject)?;
        let (cells, shape) = (values.cells()?, values.shape());
        let pixel = |pixel: usize| {
            let (row, column) = (
                scaled(pixel / width, height, bottom - top),
                scaled(pixel % width, width, right - left),
            );
            let first = shape::offset_of(&[top + row, left + column, 0], shape);
            let level = |channel: usize| {
                (cells.number(first + channel % channels).abs() / white * 255.0 + 0.5) as u8
            };
            let is_opaque = channels < 4 || !matches!(subject, Subject::Value(_));
            [level(0), level(1), level(2), if is_opaque { u8::MAX } else { level(3) }]
        };
        Ok(Raster { width, pixels: memory::collected((0..width * height).map(pixel))? })
    }
}

/// Offers each number to its pixel. With the sign moved last, bits sort by magnitude, NaN above all.
/// A pixel stays at 0 if all of its cells are masked, so a zero is offered as −0.
fn keep_strongest(pixels: &mut [u64], places: &[usize], numbers: &[f64], scale: &Scale) {
    for i in 0..numbers.len() {
        let (pixel, bits) = (&mut pixels[places[i]], numbers[i].to_bits().rotate_left(1));
        if bits >= *pixel && !scale.is_masked(numbers[i]) {
            *pixel = if bits == 0 { 1 } else { bits };
        }
    }
}

/// One pixel for each cell, unless there is less room than that.
fn pixels_for([columns, rows]: [usize; 2], room: [usize; 2]) -> Result<(usize, usize)> {
    let (width, height) = (room[0].min(columns), room[1].min(rows));
    if !(1..=MAX_PIXELS).contains(&width.saturating_mul(height)) {
        refuse!("a raster has from 1 to {MAX_PIXELS} pixels");
    }
    Ok((width, height))
}

fn scaled(position: usize, from: usize, to: usize) -> usize {
    (position as u64 * to as u64 / from as u64) as usize
}
