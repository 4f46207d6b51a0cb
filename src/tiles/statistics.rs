//! How evenly a layout fills its tiles.

/// The number of elements on each tile.
#[derive(Clone, Debug)]
pub struct Occupancy {
    pub counts: Vec<u64>,
}

impl Occupancy {
    pub fn new(tile_count: u64, tiles: impl IntoIterator<Item = u16>) -> Self {
        let mut counts = vec![0; tile_count as usize];
        tiles.into_iter().for_each(|tile| counts[usize::from(tile)] += 1);
        Self { counts }
    }

    pub fn tiles_used(&self) -> usize {
        self.counts.iter().filter(|&&count| count > 0).count()
    }

    pub fn heaviest(&self) -> u64 {
        self.counts.iter().copied().max().unwrap_or(0)
    }

    /// What each tile would hold if all of them, idle ones too, shared evenly.
    pub fn even_share(&self) -> u64 {
        self.counts.iter().sum::<u64>().div_ceil(self.counts.len() as u64)
    }

    /// PopLibs' `getTileImbalance` with its default arguments.
    pub fn imbalance(&self) -> u64 {
        self.heaviest().saturating_sub(self.even_share().max(1))
    }
}
