//! A cache for frequent look-ups.

use std::cell::Cell;

/// A direct-mapped cache: each key has one place, and evicts whichever key was there.
#[derive(Clone)]
pub struct Recent<K: Copy, V: Copy, const PLACES: usize>(Box<[CacheLine<K, V>; PLACES]>);

type CacheLine<K, V> = Cell<Option<(K, V)>>;

impl<K: Copy + PartialEq, V: Copy, const PLACES: usize> Recent<K, V, PLACES> {
    pub fn new() -> Self {
        Self(Box::new([const { Cell::new(None) }; PLACES]))
    }

    #[inline(always)]
    fn place(&self, hash: u32) -> &CacheLine<K, V> {
        &self.0[(hash.wrapping_mul(0x9e37_79b9) >> 16) as usize % PLACES]
    }

    #[inline(always)]
    pub fn get(&self, hash: u32, key: K) -> Option<V> {
        match self.place(hash).get() {
            Some((own, answer)) if own == key => Some(answer),
            _ => None,
        }
    }

    pub fn keep(&self, hash: u32, key: K, answer: V) -> V {
        self.place(hash).set(Some((key, answer)));
        answer
    }
}
