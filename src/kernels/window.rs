//! A window that slides along one axis, which is all that a convolution or a pool does on each.

use std::ops::Range;

use super::Part;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowAxis {
    /// The cells that it slides over, not counting the pads.
    pub len: usize,
    /// The places at which it stops.
    pub stops: usize,
    /// The cells that it reads at each.
    pub taps: usize,
    pub stride: usize,
    pub dilation: usize,
    pub pads: [usize; 2],
}

impl WindowAxis {
    /// An axis that is left as it is.
    pub fn identity(len: usize) -> Self {
        Self { len, stops: len, taps: 1, stride: 1, dilation: 1, pads: [0; 2] }
    }

    /// How many cells, taps or stops it has.
    pub fn len_of(&self, part: Part) -> usize {
        match part {
            Part::Image => self.len,
            Part::Kernel => self.taps,
            Part::Features => self.stops,
        }
    }

    /// From the first tap to the last, gaps included.
    pub fn span(&self) -> usize {
        self.dilation * (self.taps - 1) + 1
    }

    /// Where a tap falls. It is negative in the lower pad.
    #[inline]
    pub fn position(&self, stop: usize, tap: usize) -> i64 {
        stop as i64 * self.stride as i64 + (tap * self.dilation) as i64 - self.pads[0] as i64
    }

    /// The cell that a tap reads, or none in a pad.
    #[inline]
    pub fn source(&self, stop: usize, tap: usize) -> Option<usize> {
        let position = self.position(stop, tap);
        (0..self.len as i64).contains(&position).then_some(position as usize)
    }

    /// Those of `count` steps of `size` from `start` that land on a cell.
    fn landing(&self, start: i64, size: usize, count: usize) -> Range<usize> {
        let steps_to = |position: i64| {
            let distance = (position - start).max(0) as u64;
            distance.div_ceil(size as u64).min(count as u64) as usize
        };
        steps_to(0)..steps_to(self.len as i64)
    }

    /// The stops at which a tap reads a cell.
    pub fn stops_inside(&self, tap: usize) -> Range<usize> {
        self.landing(self.position(0, tap), self.stride, self.stops)
    }

    /// The taps that read a cell at a stop.
    pub fn taps_inside(&self, stop: usize) -> Range<usize> {
        self.landing(self.position(stop, 0), self.dilation, self.taps)
    }

    /// The tap that reads a cell from a stop, if one does.
    pub fn tap_between(&self, stop: usize, cell: usize) -> Option<usize> {
        let distance = usize::try_from(cell as i64 - self.position(stop, 0)).ok()?;
        let tap = distance / self.dilation;
        (distance.is_multiple_of(self.dilation) && tap < self.taps).then_some(tap)
    }

    /// Each stop that reads a cell, with the tap that does.
    pub fn readers(self, cell: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        let padded = cell + self.pads[0];
        let first = (padded + 1).saturating_sub(self.span()).div_ceil(self.stride);
        (first..self.stops.min(padded / self.stride + 1))
            .filter_map(move |stop| Some((stop, self.tap_between(stop, cell)?)))
    }

    /// How far the last window reaches past the last cell. It is negative if it stops short.
    pub fn overrun(&self) -> i64 {
        self.position(self.stops.saturating_sub(1), self.taps - 1) + 1 - self.len as i64
    }
}
