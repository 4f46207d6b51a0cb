//! One tensor on the grid of tiles, and the linear mapping worked through.

use itertools::Itertools;
use serde::Serialize;

use super::{Explainer, Subject};
use crate::error::Result;
use crate::lowering::Mapping;
use crate::tensor::Tensor;
use crate::tiles::{Interval, Occupancy, Spread};
use crate::writing::notation::{counted, grouped};

/// A toy target lists the cells on each tile, up to these sizes.
const MAX_LISTED_TILES: u64 = 32;
const MAX_LISTED_CELLS: usize = 256;
/// The formula gives the first grain of this many tiles.
const LISTED_STARTS: usize = 4;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct TileReport {
    pub tensor: String,
    /// The brief form of its title.
    pub title: String,
    /// The bytes on each tile. Aliases of one element count once.
    pub bytes: Vec<u64>,
    pub tiles_used: usize,
    pub heaviest_bytes: u64,
    /// The heaviest tile's count of elements, less an even share.
    pub imbalance: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// The offsets of the cells that refer to the same element as an earlier cell. None if there
    /// are too many cells to list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aliases: Option<Vec<usize>>,
    /// The tensor whose mapping `formula` works through: this one if it is mapped linearly, or else
    /// the input. A tensor that is placed in blocks has no formula.
    pub formula_for: String,
    pub formula: Vec<FormulaLine>,
    /// The grain and minimum in force for that tensor.
    pub grain: u64,
    pub minimum: u64,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct FormulaLine {
    pub name: String,
    pub working: String,
    pub result: String,
}

impl Explainer {
    pub fn tile_report(&self, tensor: &str) -> Result<TileReport> {
        let (subject, target) = (self.named(tensor)?, self.run.scene().target);
        let (layout, width) = (self.tiles(subject)?, self.values(subject)?.dtype().width() as u64);
        let firsts = self.run.full_program()?.graph.first_references(self.view(subject)?)?;
        let is_first = |offset: usize| firsts.as_ref().is_none_or(|firsts| firsts[offset]);
        let occupancy = self.occupancy(&layout, is_first)?;
        let listed = target.tile_count() <= MAX_LISTED_TILES && layout.size() <= MAX_LISTED_CELLS;
        let (mapped, spread) = self.linear_source(subject, &layout)?;
        let is_split =
            |of: Subject| matches!(self.run.plan().placed[of.id()], Some(Mapping::Blocks(_)));
        let is_linear = !is_split(subject) && !is_split(mapped);
        Ok(TileReport {
            tensor: tensor.into(),
            title: self.title(subject).brief,
            bytes: occupancy.counts.iter().map(|count| count * width).collect(),
            tiles_used: occupancy.tiles_used(),
            heaviest_bytes: occupancy.heaviest() * width,
            imbalance: occupancy.imbalance(),
            capacity: target.capacity(),
            warning: self.overflow(subject, &occupancy, width)?,
            aliases: listed.then(|| (0..layout.size()).filter(|&at| !is_first(at)).collect()),
            formula_for: self.title(mapped).brief,
            formula: if is_linear { formula(&spread) } else { vec![] },
            grain: spread.grain,
            minimum: spread.minimum,
        })
    }

    /// The bytes of a tensor on one tile. Aliases of one element count once.
    pub(super) fn bytes_on(&self, subject: Subject, tile: u16) -> Result<u64> {
        let firsts = self.run.full_program()?.graph.first_references(self.view(subject)?)?;
        let is_first = |offset: usize| firsts.as_ref().is_none_or(|firsts| firsts[offset]);
        let cells = self.occupancy(&self.tiles(subject)?, is_first)?.counts;
        Ok(cells.get(usize::from(tile)).unwrap_or(&0)
            * self.values(subject)?.dtype().width() as u64)
    }

    fn occupancy(&self, layout: &Tensor, counts: impl Fn(usize) -> bool) -> Result<Occupancy> {
        let tiles = layout.words::<u16>()?;
        let counted =
            tiles.iter().enumerate().filter(|&(offset, _)| counts(offset)).map(|(_, &tile)| tile);
        Ok(Occupancy::new(self.run.scene().target.tile_count(), counted))
    }

    /// Warns if a tile cannot hold its share of this tensor, or of all that the scene allocates.
    fn overflow(
        &self,
        subject: Subject,
        occupancy: &Occupancy,
        width: u64,
    ) -> Result<Option<String>> {
        let Some(capacity) = self.run.scene().target.capacity() else { return Ok(None) };
        let warn = |what: &str, bytes: &[u64]| {
            let over = bytes.iter().filter(|&&bytes| bytes > capacity).count() as u64;
            let (tile, &most) = bytes.iter().enumerate().rev().max_by_key(|&(_, &bytes)| bytes)?;
            let (tiles, most, capacity) = (counted(over, "tile"), grouped(most), grouped(capacity));
            (over > 0).then(|| format!("{what} exceeds the memory of {tiles}: tile {tile} needs {most} of its {capacity} bytes."))
        };
        let own: Vec<u64> = occupancy.counts.iter().map(|count| count * width).collect();
        if let warning @ Some(_) = warn(&self.title(subject).whole, &own) {
            return Ok(warning);
        }
        let totals = self.tile_totals.get_or_try_init(|| self.totals_past(capacity))?;
        Ok(warn("If it is all live at once, the scene's storage", totals))
    }

    /// The bytes that the scene allocates on each tile, unless they would all fit on one.
    fn totals_past(&self, capacity: u64) -> Result<Vec<u64>> {
        let graph = &self.run.full_program()?.graph;
        let allocated: u64 =
            graph.variables.iter().map(|variable| graph.signature(variable.view).bytes()).sum();
        let mut totals = vec![0; graph.target.tile_count() as usize];
        for variable in graph.variables.iter().filter(|_| allocated > capacity) {
            let width = graph.signature(variable.view).dtype.width() as u64;
            let counts = self.occupancy(&graph.tiles(variable.view)?, |_| true)?.counts;
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count * width);
        }
        Ok(totals)
    }

    /// The linear mapping that explains the subject's layout, or failing that the input's.
    fn linear_source(&self, subject: Subject, layout: &Tensor) -> Result<(Subject, Spread)> {
        let graph = &self.run.full_program()?.graph;
        let size = match (subject, self.dropout(subject.id())) {
            (Subject::Mask(_), Some(op)) => {
                return Ok((subject, Spread::of(&op.mask.mask, &graph.target)));
            }
            _ => layout.size() as u64,
        };
        let tiles = layout.words::<u16>()?;
        let explains = |spread: &Spread| {
            let on_its_tile = |part: Interval| {
                tiles[part.begin as usize..part.end as usize].iter().all(|&tile| tile == part.tile)
            };
            spread.elements == size && spread.intervals().all(on_its_tile)
        };
        let spreads = graph.variables.iter().filter_map(|variable| match variable.mapping {
            Mapping::Linear(spread) => Some(spread),
            Mapping::Like(_) | Mapping::Blocks(_) => None,
        });
        let input = Spread::of(&self.run.value(0)?.signature(), &graph.target);
        Ok(spreads
            .clone()
            .find(explains)
            .map_or((Subject::Value(0), input), |spread| (subject, spread)))
    }
}

fn formula(spread: &Spread) -> Vec<FormulaLine> {
    let [grain, minimum, tiles] = [spread.grain, spread.minimum, spread.tiles].map(grouped);
    let terms = [
        spread.grains(),
        spread.grains_wanted_per_tile(),
        spread.candidate_tiles(),
        spread.largest_share(),
        spread.tiles_used(),
    ];
    let [grains, wanted, candidates, share, used] = terms.map(grouped);
    let starts = spread.intervals().map(|part| grouped(part.begin / spread.grain));
    let more = (spread.tiles_used() > LISTED_STARTS as u64).then(|| "…".into());
    let starts = starts.take(LISTED_STARTS).chain(more).join(", ");
    let lines = [
        ("grains", format!("⌈{} ÷ {grain}⌉", counted(spread.elements, "cell")), &grains),
        ("wanted per tile", format!("max(1, ⌈{minimum} ÷ {grain}⌉)"), &wanted),
        ("candidate tiles", format!("⌊{grains} ÷ {wanted}⌋, from 1 to {tiles}"), &candidates),
        ("largest share", format!("⌈{grains} ÷ {candidates}⌉"), &share),
        (
            "tiles used",
            if spread.elements == 0 {
                "no cells".into()
            } else {
                format!("⌈{grains} ÷ {share}⌉")
            },
            &used,
        ),
        ("tile t starts at", format!("⌊t × {grains} ÷ {used}⌋ grains"), &starts),
    ];
    let line = |(name, working, result): (&str, String, &String)| FormulaLine {
        name: name.into(),
        working,
        result: result.clone(),
    };
    lines.into_iter().map(line).filter(|line| !line.result.is_empty()).collect()
}
