//! PopART's rotating mapper, which keeps small tensors from all piling onto tile 0.

use super::{Spread, Target};
use crate::tensor::Signature;

#[derive(Debug, Default)]
pub struct RotatingMapper {
    cursor: u64,
}

impl RotatingMapper {
    /// Maps a tensor linearly from the tile after the last one used.
    pub fn map(&mut self, tensor: &Signature, target: &Target) -> Spread {
        let spread = Spread { offset: self.cursor, ..Spread::of(tensor, target) };
        self.cursor = (self.cursor + spread.tiles_used()) % spread.tiles;
        spread
    }
}
