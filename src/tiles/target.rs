//! The machines that tensors are laid out on.

use serde::{Deserialize, Serialize};

use crate::error::{Result, refuse};
use crate::limits::{MAX_MAPPED_ELEMENTS, MAX_TILES};
use crate::tensor::{DType, Whole};

/// PopLibs' default grain is one 64-bit vector.
const GRAIN_BYTES: u64 = 8;
const MINIMUM_BYTES: u64 = 128;

/// A machine. The default is a toy: 8 tiles, a grain of 1 and a minimum of 1.
///
/// ```
/// let toy = tilescope::Target::new(4).grain(1).min_elements(1);
/// assert_ne!(toy, tilescope::Target::mk2());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "\"mk1\", \"mk2\" or an object")]
pub struct Target {
    tiles: Whole,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    grain: Option<Whole>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    min_elements: Option<Whole>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bytes_per_tile: Option<Whole>,
}

impl Default for Target {
    fn default() -> Self {
        Self::new(8).grain(1).min_elements(1)
    }
}

impl Target {
    /// A machine whose grain and minimum follow the element type: 8 bytes and 128 bytes.
    pub fn new(tiles: u16) -> Self {
        Self { tiles: Whole(tiles.into()), grain: None, min_elements: None, bytes_per_tile: None }
    }

    /// The Mk1 IPU: 1,216 tiles of 256 KiB.
    pub fn mk1() -> Self {
        Self::new(1216).bytes_per_tile(256 * 1024)
    }

    /// The Mk2 IPU: 1,472 tiles of 624 KiB.
    pub fn mk2() -> Self {
        Self::new(1472).bytes_per_tile(624 * 1024)
    }

    /// Sets how many consecutive elements always stay together.
    pub fn grain(self, elements: u32) -> Self {
        Self { grain: Some(Whole(elements.into())), ..self }
    }

    /// Sets how few elements are worth a tile of their own.
    pub fn min_elements(self, elements: u32) -> Self {
        Self { min_elements: Some(Whole(elements.into())), ..self }
    }

    /// Sets a tile's memory. It changes no layout; the playground warns when it is exceeded.
    pub fn bytes_per_tile(self, bytes: u32) -> Self {
        Self { bytes_per_tile: Some(Whole(bytes.into())), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let fields = [
            ("tiles", Some(self.tiles), 1, MAX_TILES),
            ("grain", self.grain, 1, MAX_MAPPED_ELEMENTS),
            ("minElements", self.min_elements, 0, MAX_MAPPED_ELEMENTS),
            ("bytesPerTile", self.bytes_per_tile, 1, MAX_MAPPED_ELEMENTS),
        ];
        for (name, value, least, greatest) in fields {
            match value {
                Some(Whole(value)) if value < least => {
                    refuse!(at "{name}", "{name} is {value}, but must be at least {least}")
                }
                Some(Whole(value)) if value > greatest => {
                    refuse!(as Limit, at "{name}", "{name} is {value}, past the limit of {greatest}")
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn tile_count(&self) -> u64 {
        self.tiles.0 as u64
    }

    pub(crate) fn grain_for(&self, dtype: DType) -> u64 {
        self.grain.map_or(GRAIN_BYTES / dtype.width() as u64, |grain| grain.0 as u64)
    }

    pub(crate) fn minimum_for(&self, dtype: DType) -> u64 {
        self.min_elements.map_or(MINIMUM_BYTES / dtype.width() as u64, |minimum| minimum.0 as u64)
    }

    pub(crate) fn capacity(&self) -> Option<u64> {
        self.bytes_per_tile.map(|bytes| bytes.0 as u64)
    }
}
