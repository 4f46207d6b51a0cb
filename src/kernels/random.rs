//! The random streams of a tile. Saved scenes keep their masks and fills only while every constant
//! here stays as it is, which is why no library supplies them.

use std::array;

use wide::u64x2;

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
pub(super) struct TileStreams {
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

    fn from_states(states: [(u64, u64); WORKERS]) -> Self {
        Self {
            s0: bytemuck::cast(states.map(|state| state.0)),
            s1: bytemuck::cast(states.map(|state| state.1)),
        }
    }

    /// The next 64 bits of every worker.
    #[inline]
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
        bytemuck::cast(outputs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::test;

    #[test]
    fn generators_give_their_known_outputs() {
        let mut streams = TileStreams::from_states([(1, 2); WORKERS]);
        for wanted in [0x3, 0x0080_0030_0000_C003, 0x0138_40E0_3800_0363] {
            assert_eq!(streams.draw(), [wanted; WORKERS]);
        }
        assert_eq!(split_mix(0, 0), 0xE220_A839_7B1D_CDAF);
    }
}
