//! Counts fetches where each cell has a key, and a tile reads every cell whose key it holds too.
//!
//! A product of 1024×1024 matrices makes a billion fetches. But a tile wants only a few runs of
//! keys, and running totals tell who holds a run without visiting its cells.

use std::ops::Range;

use itertools::Itertools;

use crate::error::Result;
use crate::tensor::memory;

pub struct Matching {
    /// The sending view's cells, in the order of their keys.
    cells: Vec<u32>,
    /// Each receiver with a run of `cells` that it reads, sorted by receiver.
    wants: Vec<(u16, Range<usize>)>,
}

impl Matching {
    /// `sent` and `wanted` are the keys of either end, and `receivers` the tiles of the second.
    pub fn new(sent: &[u32], wanted: &[u32], receivers: &[u16]) -> Result<Self> {
        let keys = sent.iter().chain(wanted).max().map_or(0, |&last| last as usize + 1);
        let mut starts = memory::filled(keys + 1, 0_u32)?;
        sent.iter().for_each(|&key| starts[key as usize] += 1);
        (1..=keys).for_each(|key| starts[key] += starts[key - 1]);
        let mut cells = memory::filled(sent.len(), 0)?;
        for (cell, &key) in sent.iter().enumerate().rev() {
            starts[key as usize] -= 1;
            cells[starts[key as usize] as usize] = cell as u32;
        }

        let joined = |a: (u16, u32, u32), b: (u16, u32, u32)| match a.0 == b.0
            && (a.1..=a.2).contains(&b.1)
        {
            true => Ok((a.0, a.1, a.2.max(b.2))),
            false => Err((a, b)),
        };
        let asked = receivers.iter().zip(wanted).filter(|&(_, &key)| key != 0);
        let runs = asked.map(|(&tile, &key)| (tile, key, key + 1)).coalesce(joined);
        let run = |(tile, first, end): (u16, u32, u32)| {
            (tile, starts[first as usize] as usize..starts[end as usize] as usize)
        };
        Ok(Self { wants: runs.sorted_unstable().coalesce(joined).map(run).collect(), cells })
    }

    pub fn fetches(&self) -> u64 {
        self.wants.iter().map(|(_, run)| run.len() as u64).sum()
    }

    /// Each receiver with cells that it reads, sorted by receiver.
    pub fn reads(&self) -> impl Iterator<Item = (u16, &[u32])> {
        self.wants.iter().map(|(tile, run)| (*tile, &self.cells[run.clone()]))
    }

    /// Calls `fetch` with a sender, a receiver and a number of cells.
    pub fn count(&self, senders: &[u16], fetch: &mut impl FnMut(u16, u16, u64)) -> Result<()> {
        let senders = memory::collected(self.cells.iter().map(|&cell| senders[cell as usize]))?;
        let tiles = senders.iter().max().map_or(1, |&last| usize::from(last) + 1);

        // Row r says how many of the first r × `tiles` cells each tile holds.
        let mut totals = memory::reserve::<u32>(senders.len() + tiles)?;
        totals.resize(tiles, 0);
        for stretch in senders.chunks_exact(tiles) {
            let row = totals.len();
            totals.extend_from_within(row - tiles..);
            stretch.iter().for_each(|&tile| totals[row + usize::from(tile)] += 1);
        }

        for (to, run) in &self.wants {
            let begin = run.start.next_multiple_of(tiles).min(run.end);
            let end = (run.end / tiles * tiles).max(begin);
            for &from in senders[run.start..begin].iter().chain(&senders[end..run.end]) {
                fetch(from, *to, 1);
            }
            for from in (0..tiles).take_while(|_| begin < end) {
                fetch(from as u16, *to, (totals[end + from] - totals[begin + from]).into());
            }
        }
        Ok(())
    }
}
