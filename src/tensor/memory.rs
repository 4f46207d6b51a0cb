//! Allocation that refuses instead of aborting. An abort would leave a wasm module unusable.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::{Word, append_if_32_bit};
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
    let mut items = Vec::new();
    within_limit(len as u64 * size_of::<T>() as u64, &mut || items.try_reserve_exact(len).is_ok())?;
    Ok(items)
}

/// The allocator clears the memory in one instruction, where a build for size would loop.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let mut items = vec![];
    within_limit(len as u64 * size_of::<T>() as u64, &mut || {
        bytemuck::try_zeroed_vec(len).map(|zeros| items = zeros).is_ok()
    })?;
    Ok(items)
}

/// `allocate` is called only if the limit leaves room, and returns whether it succeeded.
fn within_limit(wanted: u64, allocate: &mut dyn FnMut() -> bool) -> Result<()> {
    let live = LIVE_BYTES.load(Relaxed);
    if MAX_LIVE_BYTES.checked_sub(live.saturating_add(wanted)).is_none() || !allocate() {
        refuse!(as Limit,
            "there is no room for {wanted} more bytes beside {live} bytes of live tensors \
             (the limit in wasm is 2 GiB); call free() on tensors and results that are done with"
        );
    }
    Ok(())
}

pub fn filled<T: Clone>(len: usize, item: T) -> Result<Vec<T>> {
    let mut items = reserve(len)?;
    items.resize(len, item);
    Ok(items)
}

/// Lengthens a vector within the room that it has reserved.
pub fn fill_to<W: Word>(words: &mut Vec<W>, len: usize, word: W) {
    if !append_if_32_bit(words, |words| simd::copy::fill_to(words, len, word.into() as u32)) {
        words.resize(len, word);
    }
}

pub fn collected<T>(source: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = reserve(source.len())?;
    items.extend(source);
    Ok(items)
}
