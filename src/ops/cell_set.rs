//! Sets of cells. Most operators treat axes separately, so a set is kept as a few regions, each a
//! product of one index set per axis. That stays small even where it holds millions of cells.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use crate::error::Result;
use crate::lowering::Block;
use crate::tensor::{memory, shape};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// Whether each index of each axis belongs.
    axes: Vec<Vec<bool>>,
    /// Kept apart from the axes because a scalar has none.
    occupied: bool,
}

impl Region {
    pub fn cell(index: &[usize], shape: &[usize]) -> Self {
        let only = |(&i, &len): (&usize, &usize)| (0..len).map(|j| j == i).collect();
        Self { axes: index.iter().zip(shape).map(only).collect(), occupied: true }
    }

    pub fn all(shape: &[usize]) -> Self {
        Self::cell(&[], &[])
            .edited(|axes| *axes = shape.iter().map(|&len| vec![true; len]).collect())
    }

    /// The region after a change to its axes. An empty region stays empty.
    pub fn edited(&self, edit: impl FnOnce(&mut Vec<Vec<bool>>)) -> Self {
        let mut axes = self.axes.clone();
        edit(&mut axes);
        Self { occupied: self.occupied && axes.iter().all(|axis| axis.contains(&true)), axes }
    }

    /// Whether each index of an axis belongs.
    pub fn members(&self, axis: usize) -> &[bool] {
        &self.axes[axis]
    }

    /// The region of `shape` with these indices on each axis.
    fn of_indices(indices: &[Vec<usize>], shape: &[usize]) -> Self {
        Self::all(shape).edited(|axes| {
            for (members, indices) in axes.iter_mut().zip(indices) {
                members.fill(false);
                indices.iter().for_each(|&i| members[i] = true);
            }
        })
    }

    /// The members of each axis.
    pub fn block(&self) -> Block {
        let members =
            |axis: &Vec<bool>| axis.iter().positions(|&member| member && self.occupied).collect();
        self.axes.iter().map(members).collect()
    }

    fn includes(&self, other: &Self) -> bool {
        let includes = |(own, other): (&Vec<bool>, &Vec<bool>)| {
            own.iter().zip(other).all(|(&own, &other)| own || !other)
        };
        self.axes.iter().zip(&other.axes).all(includes)
    }

    pub fn contains(&self, index: &[usize]) -> bool {
        self.occupied && self.axes.iter().zip(index).all(|(members, &i)| members[i])
    }

    /// Grows to the least region that holds `other` too.
    fn widen(&mut self, other: &Self) {
        for (own, other) in self.axes.iter_mut().zip(&other.axes) {
            own.iter_mut().zip(other).for_each(|(own, &other)| *own |= other);
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.occupied
    }

    pub fn len(&self) -> usize {
        let members = |axis: &Vec<bool>| axis.iter().filter(|&&member| member).count();
        if self.occupied { self.axes.iter().map(members).product() } else { 0 }
    }

    /// The runs of consecutive members along one axis.
    pub fn runs(&self, axis: usize) -> impl Iterator<Item = Range<usize>> + Clone {
        let members = self.axes[axis].iter().positions(|&member| member).map(|i| i..i + 1);
        members.coalesce(|a, b| if a.end == b.start { Ok(a.start..b.end) } else { Err((a, b)) })
    }

    /// Whether each cell belongs, in row-major order.
    pub fn flags(&self) -> Result<Vec<bool>> {
        let mut flags = vec![self.occupied];
        for members in &self.axes {
            let mut longer = memory::reserve(flags.len() * members.len())?;
            for flag in flags {
                longer.extend(members.iter().map(|&member| flag && member));
            }
            flags = longer;
        }
        Ok(flags)
    }

    /// The cells' indices in row-major order.
    pub fn cells(&self) -> impl Iterator<Item = Vec<usize>> + use<> {
        let members = |axis| self.runs(axis).collect_vec().into_iter().flatten();
        (0..self.axes.len()).map(members).multi_cartesian_product().take(self.len())
    }
}

/// Past this many regions, or this many indices in all of them, a set becomes the one around them.
const MAX_REGIONS: usize = 256;
const MAX_INDICES: usize = 1 << 24;
/// A larger set of cells is not followed one by one.
pub const MAX_FOLLOWED_CELLS: usize = 1 << 16;

/// A union of regions, which may overlap.
#[derive(Clone, Debug, Default)]
pub struct CellSet {
    regions: Vec<Region>,
    /// Whether it was too scattered to keep, and so holds more cells than it should.
    pub is_widened: bool,
}

impl From<Region> for CellSet {
    fn from(region: Region) -> Self {
        [region].into_iter().collect()
    }
}

impl FromIterator<Region> for CellSet {
    fn from_iter<I: IntoIterator<Item = Region>>(regions: I) -> Self {
        let mut set = Self::default();
        regions.into_iter().for_each(|region| set.add(region));
        set
    }
}

impl CellSet {
    /// Groups cells into as few regions as their rows allow.
    pub fn of_cells(cells: impl IntoIterator<Item = Vec<usize>>, shape: &[usize]) -> Self {
        let cells = cells.into_iter().sorted_unstable().dedup().collect_vec();
        let blocks = blocks(&cells, 0);
        if blocks.len() <= MAX_REGIONS {
            return Self::of_blocks(&blocks, shape);
        }
        let on_axis = |axis: usize| cells.iter().map(|cell| cell[axis]).collect();
        Self::around(Region::of_indices(&(0..shape.len()).map(on_axis).collect_vec(), shape))
    }

    /// From whether each cell belongs, in row-major order.
    pub fn of_flags(flags: &[bool], shape: &[usize]) -> Self {
        let offsets = || flags.iter().positions(|&flag| flag);
        let count = offsets().count();
        if count <= MAX_FOLLOWED_CELLS {
            return Self::of_cells(offsets().map(|offset| shape::index_of(offset, shape)), shape);
        }
        let around = Region::all(shape).edited(|axes| {
            axes.iter_mut().for_each(|members| members.fill(false));
            for mut offset in offsets() {
                for (members, len) in axes.iter_mut().zip(shape).rev() {
                    members[offset % len] = true;
                    offset /= len;
                }
            }
        });
        Self { is_widened: around.len() > count, ..around.into() }
    }

    pub fn of_blocks(blocks: &[Block], shape: &[usize]) -> Self {
        blocks.iter().map(|block| Region::of_indices(block, shape)).collect()
    }

    /// A set of which it is known only that it lies within `region`.
    pub fn around(region: Region) -> Self {
        Self { is_widened: true, ..region.into() }
    }

    pub fn add(&mut self, mut region: Region) {
        if region.is_empty() || self.regions.iter().any(|held| held.includes(&region)) {
            return;
        }
        // Two regions that differ on one axis alone make one.
        let joins = |held: &Region, new: &Region| {
            new.includes(held)
                || held.axes.iter().zip(&new.axes).filter(|(a, b)| a != b).count() == 1
        };
        while let Some(i) = self.regions.iter().position(|held| joins(held, &region)) {
            region.widen(&self.regions.remove(i));
        }
        let indices = region.axes.iter().map(Vec::len).sum::<usize>() * self.regions.len();
        if self.regions.len() >= MAX_REGIONS || indices > MAX_INDICES {
            self.regions.drain(..).for_each(|held| region.widen(&held));
            self.is_widened = true;
        }
        self.regions.push(region);
    }

    pub fn extend(&mut self, other: Self) {
        self.is_widened |= other.is_widened;
        other.regions.into_iter().for_each(|region| self.add(region));
    }

    /// The union of what each region leads to.
    pub fn mapped(&self, map: impl Fn(&Region) -> Result<Self>) -> Result<Self> {
        let mut union = Self { regions: vec![], is_widened: self.is_widened };
        for region in &self.regions {
            union.extend(map(region)?);
        }
        Ok(union)
    }

    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    pub fn is_empty(&self) -> bool {
        self.regions.is_empty()
    }

    pub fn len(&self) -> usize {
        match &self.regions[..] {
            [only] => only.len(),
            _ => self.cells().count(),
        }
    }

    /// Each cell once, region by region.
    pub fn cells(&self) -> impl Iterator<Item = Vec<usize>> + use<> {
        let regions = self.regions.clone();
        (0..regions.len()).flat_map(move |i| {
            let earlier = regions[..i].to_vec();
            regions[i].cells().filter(move |cell| !earlier.iter().any(|held| held.contains(cell)))
        })
    }
}

/// Sorted cells as products of index lists, from `axis` on.
fn blocks(cells: &[Vec<usize>], axis: usize) -> Vec<Vec<Vec<usize>>> {
    if cells.first().is_none_or(|cell| axis == cell.len()) {
        return vec![vec![]; cells.len()];
    }
    let mut rows_with: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for row in cells.chunk_by(|a, b| a[axis] == b[axis]) {
        for block in blocks(row, axis + 1) {
            rows_with.entry(block).or_default().push(row[0][axis]);
        }
    }
    let block = |(rest, rows)| [vec![rows], rest].concat();
    rows_with.into_iter().map(block).sorted().collect()
}
