//! Allocation that refuses instead of aborting. An abort would leave a wasm module unusable.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Word;
use crate::error::{Result, refuse};
use crate::limits::MAX_LIVE_BYTES;

static LIVE_BYTES: AtomicU64 = AtomicU64::new(0);

/// Counts a tensor's storage as live until it is dropped.
pub struct Lease(u64);

impl Lease {
    pub fn new(bytes: u64) -> Self {
        LIVE_BYTES.fetch_add(bytes, Relaxed);
        Self(bytes)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        LIVE_BYTES.fetch_sub(self.0, Relaxed);
    }
}

/// An empty vector with room for exactly `len` items.
pub fn reserve<T>(len: usize) -> Result<Vec<T>> {
    let (live, wanted) = (LIVE_BYTES.load(Relaxed), len as u64 * size_of::<T>() as u64);
    let mut items = Vec::new();
    if MAX_LIVE_BYTES.checked_sub(live + wanted).is_none() || items.try_reserve_exact(len).is_err()
    {
        refuse!(as Limit,
            "there is no room for {wanted} more bytes beside {live} bytes of live tensors \
             (the limit in wasm is 2 GiB); call free() on tensors and results that are done with"
        );
    }
    Ok(items)
}

pub fn filled<T: Clone>(len: usize, item: T) -> Result<Vec<T>> {
    let mut items = reserve(len)?;
    items.resize(len, item);
    Ok(items)
}

/// Lengthens a vector within the room that it has reserved.
pub fn fill_to<W: Word>(words: &mut Vec<W>, len: usize, word: W) {
    // A literal zero compiles to one bulk instruction, which is quicker than any loop.
    if word.into() == 0 { words.resize(len, W::zeroed()) } else { words.resize(len, word) }
}

pub fn collected<T>(source: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = reserve(source.len())?;
    items.extend(source);
    Ok(items)
}
