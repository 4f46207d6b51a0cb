//! A list whose items keep their indices when others are removed.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Ledger<T> {
    /// The items that were kept by a [`Self::retain`].
    earlier: FxHashMap<usize, T>,
    /// The number of the first of `recent`.
    first: usize,
    recent: Vec<T>,
}

impl<T> Default for Ledger<T> {
    fn default() -> Self {
        Self { earlier: FxHashMap::default(), first: 0, recent: vec![] }
    }
}

impl<T> Ledger<T> {
    /// The number that the next item will get.
    pub fn end(&self) -> usize {
        self.first + self.recent.len()
    }

    /// How many items it still has.
    pub fn count(&self) -> usize {
        self.earlier.len() + self.recent.len()
    }

    /// How many have been added since it last forgot any.
    pub fn recent_count(&self) -> usize {
        self.recent.len()
    }

    pub fn push(&mut self, item: T) -> usize {
        self.recent.push(item);
        self.end() - 1
    }

    #[inline]
    pub fn get(&self, number: usize) -> Option<&T> {
        match number.checked_sub(self.first) {
            Some(place) => self.recent.get(place),
            None => self.earlier.get(&number),
        }
    }

    /// The items and their numbers, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        let earlier = self.earlier.iter().map(|(&number, item)| (number, item));
        earlier.chain((self.first..).zip(&self.recent))
    }

    /// Adds an item from a longer ledger, under the number that it has there.
    pub fn adopt(&mut self, number: usize, item: T) {
        let end = self.end();
        self.earlier.extend((self.first..).zip(self.recent.drain(..)));
        self.first = end.max(number + 1);
        self.earlier.insert(number, item);
    }

    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        let (first, end) = (self.first, self.end());
        self.earlier.retain(|&number, _| is_kept(number));
        self.earlier.extend((first..).zip(self.recent.drain(..)).filter(|own| is_kept(own.0)));
        self.first = end;
    }
}

impl<T> Index<usize> for Ledger<T> {
    type Output = T;

    #[inline]
    fn index(&self, number: usize) -> &T {
        self.get(number).expect("what can be reached is not forgotten")
    }
}

impl<T> IndexMut<usize> for Ledger<T> {
    #[inline]
    fn index_mut(&mut self, number: usize) -> &mut T {
        match number.checked_sub(self.first) {
            Some(place) => &mut self.recent[place],
            None => self.earlier.get_mut(&number).expect("what can be reached is not forgotten"),
        }
    }
}
