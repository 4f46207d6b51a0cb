//! Draws dropout masks and applies them.

use std::ops::Range;

use simd::random::{Seeding, TileStreams, WORKERS};

use super::axis_rule::AxisRule;
use super::gather::gather_words;
use crate::error::Result;
use crate::tensor::{DType, Float, Signature, Tensor, by_float, memory};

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
    /// The mask, with the factor of a kept or of a dropped cell in each.
    pub fn draw(&self, factors: [f64; 2]) -> Result<Tensor> {
        by_float!(self.mask.dtype, F => {
            Ok(Tensor::from_floats(&self.mask.shape, self.draw_floats(factors.map(F::narrow))?))
        })
    }

    /// The worker that decides the cell at `offset`.
    pub fn worker(&self, offset: usize) -> usize {
        let (_, cells) = &self.tiles[self.tiles.partition_point(|(_, cells)| cells.end <= offset)];
        (offset - cells.start) * self.mask.dtype.width() / 8 % WORKERS
    }

    fn draw_floats<F: Float>(&self, factors: [F; 2]) -> Result<Vec<F>> {
        let (mut mask, choose) = (memory::reserve(self.mask.size())?, self.chooser(factors));
        self.in_runs::<F>(&mut |bits| mask.extend(bits.iter().map(choose)));
        Ok(mask)
    }

    fn chooser<F: Float>(&self, [kept, dropped]: [F; 2]) -> impl Fn(&u16) -> F + Copy {
        let threshold = self.threshold as i32;
        move |&bits| if i32::from(bits) < threshold { kept } else { dropped }
    }

    /// Hands over each cell's random bits, in cell order. One draw decides eight bytes of mask, and
    /// the workers take those groups in turn.
    fn in_runs<F: Float>(&self, visit: &mut dyn FnMut(&[u16])) {
        let per_draw = 8 / size_of::<F>();
        let per_round = WORKERS * per_draw;
        let mut buffer = [0_u16; 4 * WORKERS * 16];
        for (tile, cells) in &self.tiles {
            let mut streams = TileStreams::new(self.seeding, self.seed, *tile);
            for done in (0..cells.len()).step_by(buffer.len()) {
                let len = buffer.len().min(cells.len() - done);
                streams.fill(&mut buffer[..len.next_multiple_of(per_round)], per_draw);
                visit(&buffer[..len]);
            }
        }
    }
}

/// `input` times a fresh mask of `kept` and `dropped` factors, stretched by `broadcast`.
/// The output is the only full-sized allocation.
pub fn multiply_broadcast(
    input: &Tensor,
    mask: &Bernoulli,
    factors: [f64; 2],
    broadcast: &[AxisRule],
) -> Result<Tensor> {
    if input.dtype() == DType::Float32 && mask.mask.size() == input.size() {
        let (cells, mut products) = (input.floats()?, memory::reserve(input.size())?);
        for (tile, held) in &mask.tiles {
            let (streams, cells) =
                (TileStreams::new(mask.seeding, mask.seed, *tile), &cells[held.clone()]);
            streams.append_dropped_out(
                cells,
                mask.threshold,
                factors.map(f32::narrow),
                &mut products,
            );
        }
        return Ok(Tensor::from_floats(input.shape(), products));
    }
    by_float!(input.dtype(), F => {
        let (cells, factors) = (input.floats::<F>()?, factors.map(F::narrow));
        let products = match mask.mask.size() == cells.len() {
            true => multiply_as_drawn(&cells, mask, factors),
            false => multiply_stretched(&cells, &mask.draw_floats(factors)?, broadcast),
        };
        Ok(Tensor::from_floats(input.shape(), products?))
    })
}

fn multiply_as_drawn<F: Float>(cells: &[F], mask: &Bernoulli, factors: [F; 2]) -> Result<Vec<F>> {
    let (mut products, choose) = (memory::reserve(cells.len())?, mask.chooser(factors));
    mask.in_runs::<F>(&mut |bits| {
        let factors = bits.iter().map(choose);
        products.extend(cells[products.len()..].iter().zip(factors).map(|(&cell, by)| cell * by));
    });
    Ok(products)
}

fn multiply_stretched<F: Float>(cells: &[F], mask: &[F], broadcast: &[AxisRule]) -> Result<Vec<F>> {
    let stretched = gather_words(bytemuck::cast_slice(mask), broadcast, F::Word::default())?;
    let mut products: Vec<F> = bytemuck::cast_vec(stretched);
    products.iter_mut().zip(cells).for_each(|(factor, &cell)| *factor = cell * *factor);
    Ok(products)
}
