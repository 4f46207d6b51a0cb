//! The random streams of a tile. Saved scenes keep their masks and fills only while every constant
//! here stays as it is, which is why no library supplies them.

use std::array;

use bytemuck::cast;
use wide::{f32x4, i32x4, u64x2};

use crate::quad::splat;

pub const WORKERS: usize = 6;

/// How a seed becomes the state of each worker's generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seeding {
    /// Seed, tile and worker are hashed together, so streams are independent.
    Mixed,
    /// The register values that PopLibs documents, whose streams are correlated.
    Registers,
}

/// Output number `index` of the SplitMix64 generator that starts at `seed`.
pub fn split_mix(seed: u64, index: u64) -> u64 {
    let state = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let state = (state ^ (state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ (state >> 31)
}

/// One xoroshiro128aox generator per worker, two to a vector.
pub struct TileStreams {
    s0: [u64x2; WORKERS / 2],
    s1: [u64x2; WORKERS / 2],
}

impl TileStreams {
    pub fn new(seeding: Seeding, seed: u64, tile: u16) -> Self {
        let tile = u64::from(tile);
        let state = |worker: u64| match seeding {
            Seeding::Mixed => {
                let key = split_mix(split_mix(seed, 0), tile * WORKERS as u64 + worker);
                (split_mix(key, 0), split_mix(key, 1))
            }
            Seeding::Registers => (seed, 0x5555_5555 << 32 | ((16 * tile) ^ 0xAAAA_AAA0) | worker),
        };
        let mut streams = Self::from_states(array::from_fn(|worker| state(worker as u64)));
        if seeding == Seeding::Registers {
            for _discarded in 0..15 {
                streams.draw();
            }
        }
        streams
    }

    pub fn from_states(states: [(u64, u64); WORKERS]) -> Self {
        Self { s0: cast(states.map(|state| state.0)), s1: cast(states.map(|state| state.1)) }
    }

    /// Fills `bits`, which must hold whole rounds of the workers. A draw gives `per_draw` of them.
    #[inline(never)]
    pub fn fill(&mut self, bits: &mut [u16], per_draw: usize) {
        for round in bits.chunks_exact_mut(WORKERS * per_draw) {
            for (bits, draw) in round.chunks_exact_mut(per_draw).zip(self.draw()) {
                bits.iter_mut().enumerate().for_each(|(i, bits)| *bits = (draw >> (16 * i)) as u16);
            }
        }
    }

    /// Appends each of a tile's cells times `kept` if its 16 bits are below `threshold`, and else times
    /// `dropped`. The bits are those that [`Self::fill`] gives at two to a draw.
    #[inline(never)]
    pub fn append_dropped_out(
        mut self,
        cells: &[f32],
        threshold: u32,
        [kept, dropped]: [f32; 2],
        result: &mut Vec<f32>,
    ) {
        let threshold = i32x4::splat(threshold as i32);
        let (kept, dropped) = (splat(kept), splat(dropped));
        let mut next_round = |round: [f32; 2 * WORKERS]| {
            let (cells, draws): ([f32x4; 3], [i32x4; 3]) = (cast(round), cast(self.draw()));
            cast::<[f32x4; 3], [f32; 2 * WORKERS]>(array::from_fn(|i| {
                // A draw decides two cells, by its two lowest sets of 16 bits.
                let [a, b, _, _, c, d, _, _]: [u16; 8] = cast(draws[i]);
                let bits = i32x4::from_array([a.into(), b.into(), c.into(), d.into()]);
                cells[i] * cast::<_, f32x4>(bits.simd_lt(threshold)).select(kept, dropped)
            }))
        };
        let (rounds, rest) = cells.as_chunks();
        result.extend(rounds.iter().flat_map(|&round| next_round(round)));
        let last = array::from_fn(|i| rest.get(i).copied().unwrap_or(0.0));
        result.extend(&next_round(last)[..rest.len()]);
    }

    /// The next 64 bits of every worker.
    #[inline(always)]
    pub fn draw(&mut self) -> [u64; WORKERS] {
        let rotate = |bits: u64x2, by: u32| (bits << by) | (bits >> (64 - by));
        let mut outputs = [u64x2::ZERO; WORKERS / 2];
        for (pair, output) in outputs.iter_mut().enumerate() {
            let (s0, s1) = (self.s0[pair], self.s1[pair]);
            let (either, both) = (s0 ^ s1, s0 & s1);
            self.s0[pair] = rotate(s0, 55) ^ either ^ (either << 14_u32);
            self.s1[pair] = rotate(either, 36);
            *output = either ^ (rotate(both, 1) | rotate(both, 2));
        }
        cast(outputs)
    }
}
