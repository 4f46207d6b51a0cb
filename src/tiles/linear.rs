//! PopLibs' linear mapping: consecutive elements on consecutive tiles, in whole grains.

use serde::{Deserialize, Serialize};

use super::Target;
use crate::error::{At, Result, refuse};
use crate::limits::MAX_MAPPED_ELEMENTS;
use crate::tensor::{DType, Signature, Tensor, Whole, memory};

/// The elements from `begin` up to, but not including, `end` lie on `tile`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Interval {
    pub tile: u16,
    pub begin: u64,
    pub end: u64,
}

/// The arguments of [`linear_mapping`].
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct LinearMapping {
    elements: Whole,
    #[serde(default)]
    dtype: Option<DType>,
    #[serde(default)]
    target: Target,
    #[serde(default)]
    offset: Option<Whole>,
    #[serde(default)]
    descending: bool,
}

impl LinearMapping {
    /// Maps `elements` of `dtype` upwards from tile 0.
    pub fn new(elements: u64, dtype: DType, target: Target) -> Self {
        let elements = Whole(elements.try_into().unwrap_or(i64::MAX));
        Self { elements, dtype: Some(dtype), target, offset: None, descending: false }
    }

    /// Starts this many tiles along, wrapping round at the last.
    pub fn offset(self, tiles: u16) -> Self {
        Self { offset: Some(Whole(tiles.into())), ..self }
    }

    /// Counts tiles down from the last.
    pub fn descending(self, descending: bool) -> Self {
        Self { descending, ..self }
    }
}

/// The interval of each used tile, in element order. It needs no data and costs O(tiles).
///
/// ```
/// use tilescope::{DType, LinearMapping, Target, linear_mapping};
///
/// let intervals = linear_mapping(&LinearMapping::new(100, DType::Float32, Target::new(8)))?;
/// let sizes: Vec<u64> = intervals.iter().map(|part| part.end - part.begin).collect();
/// assert_eq!(sizes, [32, 34, 34]);
/// # Ok::<(), tilescope::Error>(())
/// ```
pub fn linear_mapping(request: &LinearMapping) -> Result<Vec<Interval>> {
    let LinearMapping { elements: Whole(elements), dtype, target, offset, descending } = *request;
    target.check().at("target")?;
    if !(0..=MAX_MAPPED_ELEMENTS).contains(&elements) {
        refuse!(at "elements", "{elements} is outside 0 to {MAX_MAPPED_ELEMENTS} (2^40)");
    }
    let (offset, last_tile) = (offset.map_or(0, |offset| offset.0), target.tile_count() as i64 - 1);
    if !(0..=last_tile).contains(&offset) {
        refuse!(at "offset", "{offset} is not a tile: the target has tiles 0 to {last_tile}");
    }
    let spread = Spread::new(elements as u64, dtype.unwrap_or(DType::Float32), &target);
    Ok(Spread { offset: offset as u64, descending, ..spread }.intervals().collect())
}

/// The mapping's inputs. Its methods are the terms of the formula, in order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    pub elements: u64,
    pub tiles: u64,
    pub grain: u64,
    pub minimum: u64,
    pub offset: u64,
    pub descending: bool,
}

impl Spread {
    pub fn new(elements: u64, dtype: DType, target: &Target) -> Self {
        let (grain, minimum) = (target.grain_for(dtype), target.minimum_for(dtype));
        Self { elements, tiles: target.tile_count(), grain, minimum, offset: 0, descending: false }
    }

    pub fn of(tensor: &Signature, target: &Target) -> Self {
        Self::new(tensor.size() as u64, tensor.dtype, target)
    }

    pub fn grains(&self) -> u64 {
        self.elements.div_ceil(self.grain)
    }

    pub fn grains_wanted_per_tile(&self) -> u64 {
        self.minimum.div_ceil(self.grain).max(1)
    }

    pub fn candidate_tiles(&self) -> u64 {
        (self.grains() / self.grains_wanted_per_tile()).clamp(1, self.tiles)
    }

    /// The most grains that any tile gets.
    pub fn largest_share(&self) -> u64 {
        self.grains().div_ceil(self.candidate_tiles())
    }

    /// A tile stays idle if using it would not shrink the largest share.
    pub fn tiles_used(&self) -> u64 {
        self.grains().div_ceil(self.largest_share().max(1))
    }

    pub fn intervals(self) -> impl Iterator<Item = Interval> {
        let (grains, parts) = (self.grains(), self.tiles_used());
        let boundary = move |part: u64| (part * grains / parts * self.grain).min(self.elements);
        (0..parts).map(move |part| {
            let along = (self.offset + part) % self.tiles;
            let tile = if self.descending { self.tiles - 1 - along } else { along };
            Interval { tile: tile as u16, begin: boundary(part), end: boundary(part + 1) }
        })
    }

    /// Each cell's tile, for a tensor of this many elements.
    pub fn layout(self, shape: &[usize]) -> Result<Tensor> {
        let mut tiles = memory::reserve(self.elements as usize)?;
        self.intervals().for_each(|part| tiles.resize(part.end as usize, part.tile));
        Ok(Tensor::from_words(DType::Uint16, shape, tiles))
    }
}
