//! Draws dropout masks and applies them.

use std::ops::Range;

use super::axis_rule::AxisRule;
use super::gather::gather_words;
use super::random::{Seeding, TileStreams, WORKERS};
use crate::error::Result;
use crate::tensor::{Float, Signature, Tensor, Word, by_float, by_width, memory};

/// A random choice for each cell of a mask, made on the tile that holds the cell.
#[derive(Clone, Debug)]
pub struct Bernoulli {
    pub mask: Signature,
    /// Each tile with its cells, in cell order.
    pub tiles: Vec<(u16, Range<usize>)>,
    pub seeding: Seeding,
    pub seed: u64,
    /// A cell is kept when its 16 random bits are below this.
    pub threshold: u32,
}

impl Bernoulli {
    /// The mask, with the bits of `kept` or `dropped` in each cell.
    pub fn draw(&self, kept: u64, dropped: u64) -> Result<Tensor> {
        by_width!(self.mask.dtype, W => {
            let words = self.draw_words(W::from_low_bits(kept), W::from_low_bits(dropped))?;
            Ok(Tensor::from_words(self.mask.dtype, &self.mask.shape, words))
        })
    }

    /// The worker that decides the cell at `offset`.
    pub fn worker(&self, offset: usize) -> usize {
        let (_, cells) = &self.tiles[self.tiles.partition_point(|(_, cells)| cells.end <= offset)];
        (offset - cells.start) * self.mask.dtype.width() / 8 % WORKERS
    }

    /// One draw decides eight bytes of mask, and the workers take those groups in turn.
    fn draw_words<W: Word>(&self, kept: W, dropped: W) -> Result<Vec<W>> {
        let per_draw = 8 / size_of::<W>();
        let decide = |round: &mut [W], draws: [u64; WORKERS]| {
            let lanes: [u16; 4 * WORKERS] = bytemuck::cast(draws.map(u64::to_le));
            for (i, cell) in round.iter_mut().enumerate() {
                let lane = u16::from_le(lanes[i / per_draw * 4 + i % per_draw]);
                *cell = if u32::from(lane) < self.threshold { kept } else { dropped };
            }
        };
        let mut mask = memory::filled(self.mask.size(), dropped)?;
        for (tile, cells) in &self.tiles {
            let mut streams = TileStreams::new(self.seeding, self.seed, *tile);
            let mut rounds = mask[cells.clone()].chunks_exact_mut(WORKERS * per_draw);
            rounds.by_ref().for_each(|round| decide(round, streams.draw()));
            decide(rounds.into_remainder(), streams.draw());
        }
        Ok(mask)
    }
}

/// `input` times a fresh mask of `kept` and `dropped` factors, stretched by `broadcast`.
/// The product overwrites the mask, so the output is the only full-sized allocation.
pub fn multiply_broadcast(
    input: &Tensor,
    mask: &Bernoulli,
    [kept, dropped]: [f64; 2],
    broadcast: &[AxisRule],
) -> Result<Tensor> {
    by_float!(input.dtype(), F => {
        let word = |factor| bytemuck::cast(F::narrow(factor));
        let mut factors = mask.draw_words::<<F as crate::tensor::Stored>::Word>(word(kept), word(dropped))?;
        if factors.len() != input.size() {
            factors = gather_words(&factors, broadcast, 0)?;
        }
        let mut products: Vec<F> = bytemuck::cast_vec(factors);
        multiply(&mut products, &input.floats()?);
        Ok(Tensor::from_floats(input.shape(), products))
    })
}

fn multiply<F: Float>(factors: &mut [F], cells: &[F]) {
    for (factor, &cell) in factors.iter_mut().zip(cells) {
        *factor = cell * *factor;
    }
}
