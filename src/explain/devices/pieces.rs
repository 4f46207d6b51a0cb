//! The cells that one device holds, grouped into pieces whose cells arrived in the same way.

use std::ops::Range;

use itertools::Itertools;
use serde::Serialize;

use super::holders::first_copy;
use crate::explain::{Cell, Scale};
use crate::mesh::{Layout, Mesh, Shards};
use crate::tensor::{Scalar, Tensor, shape};
use crate::writing::notation;

/// The most numbers that are shown for one device, and for all together. Past either, a heat map is
/// drawn instead.
const MAX_NUMBERS: [usize; 2] = [256, 2048];
/// The most samples along one side of a device's heat map, and in all the heat maps together.
const MAX_SAMPLES: [usize; 2] = [32, 8192];
const MAX_LETTERS: usize = 5;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Held {
    pub pieces: Vec<PieceInfo>,
    /// The cells of the device's extent, row by row, with None for those that it lacks.
    #[cfg_attr(target_family = "wasm", tsify(type = "(HeldCell | null)[]"))]
    pub cells: Vec<Option<HeldCell>>,
    /// In a collective, the bytes that it has sent so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent: Option<u64>,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PieceInfo {
    /// The first device that held it, or a copy of it.
    pub origin: usize,
    /// Which of the terms of its cells have been added in.
    pub terms: Vec<usize>,
    /// Whether it has been passed on, and is no longer needed on this device.
    pub is_spent: bool,
    /// Whether it came, or was added to, in the latest hop.
    pub is_new: bool,
    /// The device that it went to in that hop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent_to: Option<usize>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct HeldCell {
    pub piece: usize,
    pub now: HeldNumber,
    /// What the latest hop replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<HeldNumber>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct HeldNumber {
    pub paint: u8,
    /// This and `exact` are empty in a heat map.
    pub text: String,
    pub exact: String,
}

#[derive(Default)]
pub struct Holding {
    pub pieces: Vec<Piece>,
    pub sent: Option<u64>,
}

pub struct Piece {
    pub info: PieceInfo,
    /// Where it lies in the whole tensor.
    pub block: Vec<Range<usize>>,
    /// Set if it is only this stretch of the block's cells, in row-major order.
    pub stretch: Option<Range<usize>>,
    pub cells: Tensor,
    pub before: Option<Tensor>,
}

impl Holding {
    pub fn of_shard(
        shards: &Shards,
        layout: &Layout,
        shape: &[usize],
        device: usize,
        mesh: &Mesh,
    ) -> Self {
        let info = PieceInfo {
            origin: first_copy(layout, device, mesh),
            terms: vec![mesh.part(device, &layout.partial)],
            ..Default::default()
        };
        let (block, cells) = (layout.block(shape, mesh, device), shards.on(device, mesh).clone());
        Self { pieces: vec![Piece { info, block, stretch: None, cells, before: None }], sent: None }
    }
}

/// Which cells of an extent are drawn. Its last axis runs across, and all the others down.
pub struct Sampling {
    shape: Vec<usize>,
    whole: [usize; 2],
    pub matrix: [usize; 2],
    has_numbers: bool,
    scale: Scale,
}

/// A cell of a piece. Magnitudes sort as their bits do, with NaN above all.
#[derive(Clone, Copy)]
struct Shown {
    piece: usize,
    offset: usize,
    strength: u64,
}

impl Sampling {
    pub fn new(shape: &[usize], devices: usize, scale: Scale) -> Self {
        let (&columns, outer) = shape.split_last().unwrap_or((&1, &[]));
        let (whole, size) = ([shape::size_of(outer), columns], shape::size_of(shape));
        let has_numbers = size <= MAX_NUMBERS[0] && size * devices <= MAX_NUMBERS[1];
        let side = (MAX_SAMPLES[1] / devices).isqrt().min(MAX_SAMPLES[0]);
        let matrix = if has_numbers { whole } else { whole.map(|len| len.min(side)) };
        Self { shape: shape.into(), whole, matrix, has_numbers, scale }
    }

    pub fn of(&self, holding: &Holding, extent: &[[usize; 2]]) -> Held {
        let cell = |shown: Option<Shown>| {
            let Shown { piece, offset, .. } = shown?;
            let own = &holding.pieces[piece];
            let place = shape::index_of(offset, own.cells.shape());
            let before = own.before.as_ref().map(|cells| self.number(cells, &place));
            Some(HeldCell { piece, now: self.number(&own.cells, &place), before })
        };
        Held {
            pieces: holding.pieces.iter().map(|piece| piece.info.clone()).collect(),
            cells: self.strongest(holding, extent).into_iter().map(cell).collect(),
            sent: holding.sent,
        }
    }

    /// The cell to draw for each patch. As on the stage, it is a NaN, or else the largest that is no mask.
    fn strongest(&self, holding: &Holding, extent: &[[usize; 2]]) -> Vec<Option<Shown>> {
        let mut shown = vec![None::<Shown>; self.matrix[0] * self.matrix[1]];
        let patch = |at: usize, side: usize| {
            (at as u64 * self.matrix[side] as u64 / self.whole[side] as u64) as usize
        };
        for (piece, own) in holding.pieces.iter().enumerate() {
            let Ok(cells) = own.cells.cells() else { continue };
            let lens = own.block.iter().map(Range::len).collect_vec();
            let first = own.stretch.as_ref().map_or(0, |stretch| stretch.start);
            let (width, mut row, mut column) = (lens.last().copied().unwrap_or(1), 0, 0);
            for offset in 0..own.cells.size() {
                if offset == 0 || (first + offset).is_multiple_of(width) {
                    let mut index = shape::index_of(first + offset, &lens);
                    for ((i, range), [begin, _]) in index.iter_mut().zip(&own.block).zip(extent) {
                        *i += range.start - begin;
                    }
                    let at = shape::offset_of(&index, &self.shape);
                    (row, column) = (patch(at / self.whole[1], 0), at % self.whole[1]);
                }
                let value = cells.number(offset);
                let strength =
                    if self.scale.is_masked(value) { 0 } else { value.abs().to_bits() + 1 };
                let best = &mut shown[row * self.matrix[1] + patch(column, 1)];
                if best.is_none_or(|best| strength > best.strength) {
                    *best = Some(Shown { piece, offset, strength });
                }
                column += 1;
            }
        }
        shown
    }

    fn number(&self, cells: &Tensor, place: &[usize]) -> HeldNumber {
        let value: Scalar = cells.at(place);
        let paint = self.scale.paint(value.to_f64());
        if !self.has_numbers {
            return HeldNumber { paint, text: String::new(), exact: String::new() };
        }
        let Cell { mut text, exact, .. } = Cell::new(value, cells.dtype(), paint, 0);
        if text.chars().count() > MAX_LETTERS {
            text = notation::terse(value.to_f64(), self.scale.largest);
        }
        HeldNumber { paint, text, exact }
    }
}
