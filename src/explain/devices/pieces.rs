//! The cells that one device holds, as pieces that each have one history.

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

impl Piece {
    /// Where a cell of the whole tensor lies in this piece, if the piece has it.
    fn place_of(&self, index: &[usize]) -> Option<Vec<usize>> {
        let within =
            |(i, range): (&usize, &Range<usize>)| range.contains(i).then(|| i - range.start);
        let place: Vec<_> = index.iter().zip(&self.block).map(within).collect::<Option<_>>()?;
        let Some(stretch) = &self.stretch else { return Some(place) };
        let offset = shape::offset_of(&place, &self.block.iter().map(Range::len).collect_vec());
        Some(vec![within((&offset, stretch))?])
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
        let middle = |i: usize, side: usize| {
            ((2 * i as u64 + 1) * self.whole[side] as u64 / (2 * self.matrix[side] as u64)) as usize
        };
        let cell = |(row, column)| {
            let offset = middle(row, 0) * self.whole[1] + middle(column, 1);
            let mut index = shape::index_of(offset, &self.shape);
            index.iter_mut().zip(extent).for_each(|(i, [begin, _])| *i += begin);
            holding.pieces.iter().enumerate().find_map(|(piece, own)| {
                let place = own.place_of(&index)?;
                let before = own.before.as_ref().map(|cells| self.number(cells, &place));
                Some(HeldCell { piece, now: self.number(&own.cells, &place), before })
            })
        };
        Held {
            pieces: holding.pieces.iter().map(|piece| piece.info.clone()).collect(),
            cells: (0..self.matrix[0]).cartesian_product(0..self.matrix[1]).map(cell).collect(),
            sent: holding.sent,
        }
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
