//! Counts fetches where each cell has a key, and a tile reads every cell whose key it holds too.
//!
//! A product of 1024×1024 matrices makes a billion fetches. But a tile wants only a few runs of
//! keys, and running totals tell who holds a run without visiting its cells.

use std::mem::replace;
use std::ops::Range;

use itertools::Itertools;

use super::Focus;
use crate::error::Result;
use crate::tensor::memory;

pub struct Matching {
    /// The sending view's cells, in the order of their keys.
    cells: Vec<u32>,
    /// For each key, where its cells start in `cells`.
    starts: Vec<u32>,
    /// Each receiver with a run of `cells` that it reads, sorted by receiver.
    wants: Vec<(u16, Range<usize>)>,
}

impl Matching {
    /// `sent` and `wanted` are the keys of either end, and `receivers` the tiles of the second.
    pub fn new(sent: &[u32], wanted: &[u32], receivers: &[u16]) -> Result<Self> {
        let (starts, cells) = in_key_order(sent, key_count(sent).max(key_count(wanted)))?;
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
        let wants = runs.sorted_unstable().coalesce(joined).map(run).collect();
        Ok(Self { cells, starts, wants })
    }

    pub fn fetches(&self) -> u64 {
        self.wants.iter().map(|(_, run)| run.len() as u64).sum()
    }

    /// Each receiver with cells that it reads, sorted by receiver.
    pub fn reads(&self) -> impl Iterator<Item = (u16, &[u32])> {
        self.wants.iter().map(|(tile, run)| (*tile, &self.cells[run.clone()]))
    }

    /// A lower bound on the pairs of tiles. A receiver hears from at least as many tiles as hold
    /// any one of its keys, and as it takes to hold all that it reads. One of those tiles may be
    /// the receiver itself.
    pub fn fewest_pairs(&self, senders: &[u16]) -> Result<u64> {
        let (mut held, mut last_key) = (vec![0_usize; 1 << 16], vec![usize::MAX; 1 << 16]);
        // Indexed by the place in `cells` at which a key starts.
        let mut holders = memory::filled(self.cells.len() + 1, 0_u16)?;
        for (key, (&start, &end)) in self.starts.iter().tuple_windows().enumerate() {
            for &cell in &self.cells[start as usize..end as usize] {
                let tile = usize::from(senders[cell as usize]);
                held[tile] += 1;
                holders[start as usize] += u16::from(replace(&mut last_key[tile], key) != key);
            }
        }
        let most = held.into_iter().max().unwrap_or(0).max(1);
        let fewest = |wants: &[(u16, Range<usize>)]| {
            let runs = wants.iter().map(|(_, run)| run).filter(|run| !run.is_empty());
            let of_a_key = runs.clone().map(|run| usize::from(holders[run.start])).max();
            let of_all = runs.map(Range::len).sum::<usize>().div_ceil(most);
            of_all.max(of_a_key.unwrap_or(0)).saturating_sub(1) as u64
        };
        Ok(self.wants.chunk_by(|a, b| a.0 == b.0).map(fewest).sum())
    }

    /// Calls `fetch` with a sender, a receiver and a number of cells that come from other tiles.
    pub fn count(
        &self,
        focus: &Focus,
        senders: &[u16],
        fetch: &mut impl FnMut(u16, u16, u64),
    ) -> Result<()> {
        let senders =
            memory::collected(self.cells.iter().map(|&cell| u32::from(senders[cell as usize])))?;
        let (span, tiles) = (usize::from(focus.span), key_count(&senders));
        let groups = tiles.div_ceil(span).max(1);
        let (starts, places) = in_key_order(&senders, tiles)?;
        let held_by = |tile: usize, run: Range<usize>| {
            let Some(&[first, last]) = starts.get(tile..tile + 2) else { return 0 };
            let own = &places[first as usize..last as usize];
            let before = |end: usize| own.partition_point(|&place| (place as usize) < end);
            (before(run.end) - before(run.start)) as u32
        };

        // Row r says how many of the first r × `groups` cells each group of senders holds.
        let mut totals = memory::reserve::<u32>(senders.len() + groups)?;
        totals.resize(groups, 0);
        for stretch in senders.chunks_exact(groups) {
            let row = totals.len();
            totals.extend_from_within(row - groups..);
            stretch.iter().for_each(|&tile| totals[row + tile as usize / span] += 1);
        }

        for (to, run) in self.wants.iter().filter(|(to, _)| focus.receivers.contains(to)) {
            let begin = run.start.next_multiple_of(groups).min(run.end);
            let end = (run.end / groups * groups).max(begin);
            for &from in senders[run.start..begin].iter().chain(&senders[end..run.end]) {
                let from = from as u16;
                if from != *to {
                    fetch(from - from % focus.span, *to, 1);
                }
            }
            let (home, own) = (usize::from(*to) / span, held_by(usize::from(*to), begin..end));
            for group in (0..groups).take_while(|_| begin < end) {
                let all = totals[end + group] - totals[begin + group];
                let cells = if group == home { all - own } else { all };
                if cells > 0 {
                    fetch((group * span) as u16, *to, cells.into());
                }
            }
        }
        Ok(())
    }
}

fn key_count(keys: &[u32]) -> usize {
    keys.iter().max().map_or(0, |&last| last as usize + 1)
}

/// Sorts a list by key. Returns where each of the `keys` keys starts, and the list's indices in
/// that order.
fn in_key_order(list: &[u32], keys: usize) -> Result<(Vec<u32>, Vec<u32>)> {
    let mut starts = memory::filled(keys + 1, 0_u32)?;
    list.iter().for_each(|&key| starts[key as usize] += 1);
    (1..=keys).for_each(|key| starts[key] += starts[key - 1]);
    let mut places = memory::zeroed(list.len())?;
    for (place, &key) in list.iter().enumerate().rev() {
        starts[key as usize] -= 1;
        places[starts[key as usize] as usize] = place as u32;
    }
    Ok((starts, places))
}
