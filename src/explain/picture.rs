//! The cells of a window onto a tensor, ready to draw.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::scale::{BLANK_PAINT, Scale, paint_at};
use super::{Explainer, Subject};
use crate::error::{Result, refuse};
use crate::ops::{Mark, NO_ORIGIN};
use crate::tensor::{DType, Scalar, Tensor, shape};
use crate::writing::notation;

/// More than any screen has room to number.
const MAX_CELLS: usize = 1 << 16;
/// The number of colours that tiles cycle through.
const TILE_PAINTS: u16 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Colouring {
    Value,
    Origin,
    Tile,
}

/// A block of a tensor, and how to colour it.
#[derive(Debug, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Window {
    pub tensor: String,
    /// `[begin, end]` on each axis.
    pub ranges: Vec<[usize; 2]>,
    pub colouring: Colouring,
    /// A pinned end for the scale of values.
    #[serde(default)]
    pub limit: Option<f64>,
    /// A tile whose cells stand out in a raster.
    #[serde(default)]
    pub tile: Option<u16>,
    /// Whether to leave out the marks and the shared scale, which reveal something of other
    /// tensors.
    #[serde(default)]
    pub alone: bool,
    /// The axes that run down and across a raster, if they are not the last two.
    #[serde(default)]
    pub plane: Option<[usize; 2]>,
    /// How many characters a cell has room for. Past that, numbers are rounded further.
    #[serde(default)]
    pub letters: Option<usize>,
}

impl Window {
    pub fn size(&self) -> usize {
        self.ranges.iter().map(|[begin, end]| end - begin).product()
    }

    /// Moves an index on to the window's next cell in row-major order.
    fn advance(&self, index: &mut [usize]) {
        for (i, &[begin, end]) in index.iter_mut().zip(&self.ranges).rev() {
            *i = if *i + 1 < end { *i + 1 } else { begin };
            if *i > begin {
                return;
            }
        }
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Cell {
    pub text: String,
    pub exact: String,
    /// An index into the colouring's palette.
    pub paint: u8,
    pub tile: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<Mark>,
    /// The offset of the cell of x that it stands for, by which the page moves it to a new place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<u32>,
}

impl Cell {
    /// A product of zero and a negative number is shown as 0, and only `exact` gives its sign.
    pub fn new(value: Scalar, dtype: DType, paint: u8, tile: u16) -> Self {
        let mut cell = Self::with_signed_zero(value, dtype, paint, tile);
        if matches!(value, Scalar::Float(number) if number == 0.0) {
            cell.text = "0".into();
        }
        cell
    }

    pub fn with_signed_zero(value: Scalar, dtype: DType, paint: u8, tile: u16) -> Self {
        Self {
            text: notation::brief(value),
            exact: notation::exact(value, dtype),
            paint,
            tile: tile.into(),
            mark: None,
            origin: None,
        }
    }
}

pub fn tile_paint(tile: u16) -> u8 {
    (tile % TILE_PAINTS) as u8
}

/// A table of one number per cell, and how those numbers become paints.
pub(super) struct Painter {
    pub table: Tensor,
    pub colouring: Colouring,
    pub scale: Scale,
    input_size: usize,
}

impl Painter {
    #[inline(always)]
    pub fn paint(&self, number: f64) -> u8 {
        match self.colouring {
            Colouring::Value => self.scale.paint(number),
            Colouring::Tile => tile_paint((number as u32 % u32::from(TILE_PAINTS)) as u16),
            Colouring::Origin if number == f64::from(NO_ORIGIN) => BLANK_PAINT,
            Colouring::Origin => paint_at(number / (self.input_size.max(2) - 1) as f64),
        }
    }
}

impl Explainer {
    /// The window's cells in row-major order.
    pub fn cells(&self, window: &Window) -> Result<Vec<Cell>> {
        let (subject, painter) = self.painter(window)?;
        let count = window.size();
        if count > MAX_CELLS {
            refuse!(as Limit, "a window lists at most {MAX_CELLS} cells");
        }
        let (values, tiles) = (self.values(subject)?, self.tiles(subject)?);
        let is_small = self.run.values().iter().all(|value| value.size() <= MAX_CELLS);
        let has_origins = is_small && !window.alone && !matches!(subject, Subject::Parameters(_));
        let origins = has_origins.then(|| self.origins(subject.id())).transpose()?;
        let mark_at = self.marker(subject)?;
        let cell = if self.shows_signed_zero(subject) { Cell::with_signed_zero } else { Cell::new };
        let (mut cells, mut numbers) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut index = window.ranges.iter().map(|&[begin, _]| begin).collect_vec();
        for _ in 0..count {
            let (value, tile) = (values.at(&index), tiles.at(&index).to_f64() as u32);
            let paint = painter.paint(painter.table.at(&index).to_f64());
            let mark = mark_at(&index).filter(|&mark| !window.alone || mark == Mark::Repeat);
            let origin = origins.as_ref().map(|origins| origins.at(&index).to_f64() as u32);
            let origin = origin.filter(|&origin| origin != NO_ORIGIN);
            cells.push(Cell { tile, mark, origin, ..cell(value, values.dtype(), paint, 0) });
            numbers.push(value.to_f64());
            window.advance(&mut index);
        }
        let is_long =
            |cell: &Cell| window.letters.is_some_and(|most| cell.text.chars().count() > most);
        let digits = notation::digits_to_tell_apart(&numbers);
        if digits.is_some() || cells.iter().any(is_long) {
            let shown = numbers.iter().filter(|&&n| n.is_finite() && !painter.scale.is_masked(n));
            let largest = shown.fold(0.0, |most, number| number.abs().max(most));
            for (cell, &number) in cells.iter_mut().zip(&numbers).filter(|(_, n)| **n != 0.0) {
                cell.text = match digits {
                    Some(digits) => notation::significant(number, digits),
                    None => notation::terse(number, largest),
                };
            }
        }
        Ok(cells)
    }

    /// Whether the sign of a zero matters: because someone wrote it, or because a step tells −0
    /// from 0.
    fn shows_signed_zero(&self, subject: Subject) -> bool {
        let Subject::Value(id) = subject else { return false };
        let mut uses = self.run.topology().uses(id);
        self.producer(self.scale_leader(subject).id()).is_none()
            || uses.any(|(k, slot)| self.run.ops()[k].tells_zeros_apart(slot))
    }

    /// The positions of the largest cells in a window onto one lane of the last axis, largest
    /// first.
    pub fn largest(&self, window: &Window, count: usize) -> Result<Vec<usize>> {
        let values = self.values(self.painter(window)?.0)?;
        let (Some(&[begin, end]), 1..) = (window.ranges.last(), window.size()) else {
            return Ok(vec![]);
        };
        let corner = window.ranges.iter().map(|&[begin, _]| begin).collect_vec();
        let (cells, first) = (values.cells()?, shape::offset_of(&corner, values.shape()));
        // Magnitudes sort as their bits do, with NaN above all.
        let ranked = (begin..end).map(|at| (!cells.number(first + at - begin).abs().to_bits(), at));
        Ok(ranked.k_smallest(count).map(|(_, at)| at).collect())
    }

    pub(super) fn painter(&self, window: &Window) -> Result<(Subject, Painter)> {
        let subject = self.named(&window.tensor)?;
        let shape = self.shape(subject)?;
        let fits = |(&[begin, end], &len): (&[usize; 2], &usize)| begin <= end && end <= len;
        if window.ranges.len() != shape.len() || !window.ranges.iter().zip(&shape).all(fits) {
            refuse!("the window does not lie within shape {}", shape::describe(&shape));
        }
        let table = match (window.colouring, subject) {
            (Colouring::Value, _) => self.values(subject)?,
            (Colouring::Tile, _) => self.tiles(subject)?,
            (Colouring::Origin, Subject::Parameters(_)) => {
                Tensor::from_vec(&shape, vec![NO_ORIGIN; 2])?
            }
            (Colouring::Origin, _) => self.origins(subject.id())?,
        };
        let scale = if window.alone { self.own_scale(subject) } else { self.scale(subject) };
        let (scale, input_size) = (scale?.pinned(window.limit), self.run.value(0)?.size());
        Ok((subject, Painter { table, colouring: window.colouring, scale, input_size }))
    }

    /// The rule that marks this tensor's cells.
    fn marker(&self, subject: Subject) -> Result<Marker<'_>> {
        let (id, topology) = (subject.id(), self.run.topology());
        let uses = topology.uses(id).collect_vec();
        let masked = match (subject, &uses[..]) {
            (Subject::Parameters(_), _) => return Ok(Box::new(|_| None)),
            (Subject::Mask(_), _) => {
                let rules = self.dropout(id).map_or(&[][..], |op| &op.broadcast);
                return Ok(Box::new(|index| {
                    let is_copy = rules.iter().zip(index).any(|(rule, &i)| i >= rule.input_len);
                    is_copy.then_some(Mark::Repeat)
                }));
            }
            (Subject::Value(_), _) => Some(id),
            // Going back, a mask strikes the gradient of its step's input.
            (Subject::Gradient(_), [(k, _)]) => Some(self.result(*k)),
            (Subject::Gradient(_), _) => None,
        };
        let mask = masked.map(Subject::Mask).filter(|&mask| self.exists(mask));
        let (mask, producer) = (mask.map(|mask| self.values(mask)).transpose()?, self.producer(id));
        Ok(Box::new(move |index| {
            if mask.as_ref().is_some_and(|mask| mask.at(index).to_f64() == 0.0) {
                return Some(Mark::Dropped);
            }
            let by_use = |&(k, slot): &(usize, usize)| {
                self.run.ops()[k].mark_source(slot, &self.run.values()[id], index)
            };
            let by_every_use = || uses.iter().map(by_use).all_equal_value().ok().flatten();
            producer.and_then(|op| op.mark_result(index)).or_else(by_every_use)
        }))
    }
}

type Marker<'a> = Box<dyn Fn(&[usize]) -> Option<Mark> + 'a>;
