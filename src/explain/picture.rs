//! The cells of a window onto a tensor, ready to draw.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::exercise::Task;
use super::scale::{BLANK_PAINT, Scale, paint_at};
use super::subject::NO_ORIGIN;
use super::{Explainer, Subject, notation};
use crate::error::{Result, refuse};
use crate::ops::Op;
use crate::tensor::{DType, Scalar, Tensor, shape};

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
    /// Whether to leave out the marks and the shared scale, which tell of other tensors.
    #[serde(default)]
    pub alone: bool,
    /// The exercise that the cells are in, which says how many digits they need.
    #[serde(default)]
    pub task: Option<Task>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// Constant padding.
    Constant,
    /// Dropped by the mask.
    Dropped,
    /// Read by no cell of the next step.
    Unread,
    /// An index that lights no cell of a one-hot.
    Outside,
    /// A broadcast copy of a mask cell.
    Repeat,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Cell {
    pub text: String,
    pub exact: String,
    /// An index into the colouring's palette.
    pub paint: u8,
    pub tile: u16,
    pub mark: Option<Mark>,
}

impl Cell {
    pub(super) fn new(value: Scalar, dtype: DType, paint: u8, tile: u16) -> Self {
        Self {
            text: notation::brief(value),
            exact: notation::exact(value, dtype),
            paint,
            tile,
            mark: None,
        }
    }
}

pub(super) fn tile_paint(tile: u16) -> u8 {
    (tile % TILE_PAINTS) as u8
}

/// A table of one number per cell, and how those numbers become paints.
pub(super) struct Painter {
    pub table: Tensor,
    pub colouring: Colouring,
    scale: Scale,
    input_size: usize,
}

impl Painter {
    #[inline]
    pub fn paint(&self, number: f64) -> u8 {
        match self.colouring {
            Colouring::Value => self.scale.paint(number),
            Colouring::Tile => tile_paint(number as u16),
            Colouring::Origin if number == f64::from(NO_ORIGIN) => BLANK_PAINT,
            Colouring::Origin => paint_at(number / (self.input_size.max(2) - 1) as f64),
        }
    }
}

impl Explainer {
    /// The window's cells in row-major order.
    pub fn cells(&self, window: &Window) -> Result<Vec<Cell>> {
        let (subject, painter) = self.painter(window)?;
        let ranges = window.ranges.iter().map(|&[begin, end]| begin..end);
        if ranges.clone().map(|range| range.len()).product::<usize>() > MAX_CELLS {
            refuse!("a window lists at most {MAX_CELLS} cells");
        }
        let (values, tiles) = (self.values(subject)?, self.tiles(subject)?);
        let digits = window.task.map(|task| self.digits(task, subject)).transpose()?.flatten();
        let cell = |index: Vec<usize>| {
            let paint = painter.paint(painter.table.at(&index).to_f64());
            let mut cell = Cell::new(
                values.at(&index),
                values.dtype(),
                paint,
                tiles.at(&index).to_f64() as u16,
            );
            if let Some(digits) = digits {
                cell.text = digits.write(values.at(&index), values.dtype());
            }
            let mark =
                self.mark(subject, &index)?.filter(|&mark| !window.alone || mark == Mark::Repeat);
            Ok(Cell { mark, ..cell })
        };
        ranges.multi_cartesian_product().map(cell).collect()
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
            (Colouring::Origin, _) => self.origins(subject.level())?,
        };
        let scale = if window.alone { self.own_scale(subject) } else { self.scale(subject) };
        let (scale, input_size) = (scale?.pinned(window.limit), self.run.value(0)?.size());
        Ok((subject, Painter { table, colouring: window.colouring, scale, input_size }))
    }

    pub(super) fn mark(&self, subject: Subject, index: &[usize]) -> Result<Option<Mark>> {
        let k = subject.level();
        // Going back, a mask strikes the gradient of its step's input.
        let masked = if matches!(subject, Subject::Gradient(_)) { k + 1 } else { k };
        let dropped = || {
            Ok(self.dropout(masked).is_some()
                && self.values(Subject::Mask(masked))?.at(index).to_f64() == 0.0)
        };
        let constant =
            || self.producer(k).and_then(Op::indexed).is_some_and(|op| op.source(index).is_none());
        Ok(match (subject, self.dropout(k)) {
            (Subject::Parameters(_), _) => None,
            (Subject::Mask(_), Some(op))
                if op.broadcast.iter().zip(index).any(|(rule, &i)| i >= rule.input_len) =>
            {
                Some(Mark::Repeat)
            }
            (Subject::Mask(_), _) => None,
            _ if dropped()? => Some(Mark::Dropped),
            _ if constant() => Some(Mark::Constant),
            _ => self.mark_by_next_step(k, index)?,
        })
    }

    fn mark_by_next_step(&self, k: usize, index: &[usize]) -> Result<Option<Mark>> {
        let next = self.run.ops().get(k);
        Ok(match (next, next.and_then(Op::indexed)) {
            (_, Some(op)) => {
                let is_read = op.rules.iter().zip(index).all(|(rule, &i)| rule.reads(i));
                (!is_read).then_some(Mark::Unread)
            }
            (Some(Op::OneHot(op)), _) => {
                let hot = op.hot(self.run.value(k)?.at(index));
                hot.is_none().then_some(Mark::Outside)
            }
            _ => None,
        })
    }
}
