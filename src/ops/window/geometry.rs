//! How many times a window fits an axis, and which cells it joins to which stops.

use itertools::Itertools;

use super::{Padding, SlidingAxis};
use crate::error::{Result, refuse};
use crate::kernels::WindowAxis;
use crate::limits::MAX_CELLS;
use crate::tensor::Whole;

pub fn counted_axes(count: usize) -> String {
    format!("{count} ax{}s", if count == 1 { "i" } else { "e" })
}

/// An option with an entry for each of `count` axes, of which one may stand for all.
pub fn per_axis(
    key: &str,
    written: Option<&[Whole]>,
    count: usize,
    least: i64,
) -> Result<Vec<usize>> {
    let written = written.unwrap_or(&[Whole(least)]).to_vec();
    if written.len() != count && written.len() != 1 {
        refuse!(at "{key}", "the window slides along {}, so this takes one number or one for each, not {}", counted_axes(count), written.len());
    }
    let entry = |i: usize| match written[i % written.len()].0 {
        value if value < least => {
            refuse!(at "{key}[{i}]", "each of these is at least {least}, not {value}")
        }
        value if value > MAX_CELLS as i64 => {
            refuse!(as Limit, at "{key}[{i}]", "{value} is past the limit of {MAX_CELLS}")
        }
        value => Ok(value as usize),
    };
    (0..count).map(entry).collect()
}

/// Such as `strides of 2` or `strides (2, 1)`. None if they are absent or all `usual`.
pub fn in_words(noun: &str, written: Option<&[Whole]>, usual: i64) -> Option<String> {
    match written?.iter().all_equal_value() {
        Ok(only) => (only.0 != usual).then(|| format!("{noun} of {only}")),
        Err(_) => Some(format!("{noun} ({})", written?.iter().join(", "))),
    }
}

/// A window on one axis, before its stops are counted.
#[derive(Clone, Copy)]
pub struct Placing<'a> {
    /// What the window is called, and the option that sets its size.
    pub noun: &'static str,
    pub path: &'static str,
    /// The axis of the input, and which it is of how many that the window slides along.
    pub axis: usize,
    pub among: [usize; 2],
    pub taps: usize,
    pub stride: usize,
    pub dilation: usize,
    pub padding: &'a Padding,
}

impl Placing<'_> {
    fn span(self) -> Result<usize> {
        let Self { noun, path, axis, taps, dilation, .. } = self;
        if taps == 0 {
            refuse!(about "an empty axis", at "{path}", "the {noun} has no cells along axis {axis}");
        }
        match dilation as u64 * (taps as u64 - 1) + 1 {
            span @ ..=MAX_CELLS => Ok(span as usize),
            span => {
                refuse!(as Limit, at "dilations", "the {noun} spans {span} cells, past the limit of {MAX_CELLS}")
            }
        }
    }

    /// With `ceil`, a last window may overhang the pads, if it starts on a cell or before one.
    pub fn over(self, len: usize, ceil: bool) -> Result<WindowAxis> {
        let (Self { noun, path, axis, taps, stride, dilation, .. }, span) = (self, self.span()?);
        let needed = ((len.div_ceil(stride).max(1) - 1) * stride + span).saturating_sub(len);
        let pads = self.padding.amounts(self.among, needed)?;
        let padded = len + pads[0] + pads[1];
        let Some(room) = (padded + if ceil { stride - 1 } else { 0 }).checked_sub(span) else {
            let gaps = if span > taps { ", gaps included," } else { "" };
            let cells =
                if padded > len { format!("{padded} with its pads") } else { len.to_string() };
            refuse!(about "a window larger than its input", at "{path}", "the {noun} spans {span} cells{gaps} along axis {axis}, but the input has only {cells}");
        };
        let is_dropped = ceil && room / stride * stride >= len + pads[0];
        Ok(WindowAxis {
            len,
            stops: room / stride + usize::from(!is_dropped),
            taps,
            stride,
            dilation,
            pads,
        })
    }

    /// The axis that gives `stops` windows, lengthened by `extra` cells.
    pub fn under(self, stops: usize, extra: usize) -> Result<WindowAxis> {
        let (Self { axis, taps, stride, dilation, among: [i, _], .. }, span) = (self, self.span()?);
        if stops == 0 {
            refuse!(about "an empty axis", at "inputs[0]", "axis {axis} of the input is empty");
        }
        let full = (stops as u64 - 1) * stride as u64 + (span + extra) as u64;
        if full > MAX_CELLS {
            refuse!(as Limit, at "strides", "axis {axis} would have {full} cells, past the limit of {MAX_CELLS}");
        }
        let pads = self.padding.amounts(self.among, 0)?;
        match (full as usize).saturating_sub(pads[0] + pads[1]) {
            0 => {
                refuse!(about "to crop this much", at "pads[{i}]", "the pads crop {} cells from axis {axis} of the result, which has only {full}", pads[0] + pads[1])
            }
            len => Ok(WindowAxis { len, stops, taps, stride, dilation, pads }),
        }
    }
}

fn written_span(window: &WindowAxis) -> String {
    match window.dilation {
        1 => window.taps.to_string(),
        dilation => format!("({dilation}×{} + 1)", window.taps - 1),
    }
}

fn written_pads(window: &WindowAxis, sign: char) -> String {
    match window.pads {
        [0, 0] => String::new(),
        [before, after] => format!(" {sign} {before} {sign} {after}"),
    }
}

impl SlidingAxis {
    fn new(axis: usize, window: &WindowAxis, sizing: String) -> Self {
        Self { axis, pads: window.pads, stride: window.stride, span: window.span(), sizing }
    }

    pub(super) fn counting_stops(axis: usize, window: &WindowAxis, ceil: bool) -> Self {
        let WindowAxis { len, stops, stride, pads, .. } = *window;
        let room = format!("{len}{} − {}", written_pads(window, '+'), written_span(window));
        let reach = (len + pads[0] + pads[1] + stride - 1).saturating_sub(window.span());
        let sizing = match (stride, ceil) {
            (1, _) => format!("{room} + 1 = {stops}"),
            (_, false) => format!("⌊({room}) ÷ {stride}⌋ + 1 = {stops}"),
            _ if reach / stride == stops => {
                format!("⌈({room}) ÷ {stride}⌉ = {stops}, since one more would start in the pad")
            }
            _ => format!("⌈({room}) ÷ {stride}⌉ + 1 = {stops}"),
        };
        Self::new(axis, window, sizing)
    }

    pub(super) fn counting_cells(axis: usize, window: &WindowAxis) -> Self {
        let WindowAxis { len, stops, stride, pads, .. } = *window;
        let extra = match pads[1] as i64 - window.overrun() {
            0 => String::new(),
            extra => format!(" + {extra}"),
        };
        let (span, pads) = (written_span(window), written_pads(window, '−'));
        Self::new(axis, window, format!("({stops} − 1)×{stride} + {span}{pads}{extra} = {len}"))
    }
}

pub fn distinct(indices: impl Iterator<Item = usize>) -> Vec<usize> {
    indices.sorted_unstable().dedup().collect()
}

/// The cells that these stops read.
pub fn cells_under(window: &WindowAxis, stops: &[usize]) -> Vec<usize> {
    let cells =
        |stop: usize| window.taps_inside(stop).map(move |tap| window.position(stop, tap) as usize);
    if window.dilation > 1 {
        return distinct(stops.iter().copied().flat_map(cells));
    }
    // Windows overlap, and each need add only the cells past the last one's.
    let mut found: Vec<usize> = vec![];
    for &stop in stops {
        let [first, end] = [0, window.taps]
            .map(|tap| window.position(stop, tap).clamp(0, window.len as i64) as usize);
        found.extend(first.max(found.last().map_or(0, |last| last + 1))..end);
    }
    found
}

/// The stops that read these cells.
pub fn stops_over(window: &WindowAxis, cells: &[usize]) -> Vec<usize> {
    distinct(cells.iter().flat_map(|&cell| window.readers(cell)).map(|(stop, _)| stop))
}

/// The positions of a window's taps at a stop. The taps of a very wide one are left out between its ends.
pub fn taps_at(window: &WindowAxis, stop: usize) -> Vec<i32> {
    const MAX_DRAWN_TAPS: usize = 64;
    let every = if window.taps > MAX_DRAWN_TAPS { window.taps - 1 } else { 1 };
    (0..window.taps).step_by(every).map(|tap| window.position(stop, tap) as i32).collect()
}
