//! Finds which objects are alive, without going through the libraries each time.

use super::heap::{Handle, Heap};
use super::value::Value;

/// The objects that the libraries held when the last of them had loaded, and that have not changed.
#[derive(Clone, Default)]
pub struct Settled {
    has: Vec<bool>,
    /// Where a search must start: the settled objects that have changed since, and the host's
    /// objects that any of them holds.
    pub roots: Vec<Value>,
    pub bytes: usize,
    /// How many of those bytes the copies of the heap share.
    pub shared_bytes: usize,
}

/// A search for live objects. More roots can be added to `open` as it goes.
pub struct Marking {
    is_found: Vec<bool>,
    pub open: Vec<Value>,
    /// The size of all that has been found.
    pub(super) bytes: usize,
    pub(super) shared_bytes: usize,
}

impl Settled {
    pub fn of(heap: &Heap, roots: Vec<Value>) -> Self {
        let mut search = Self::default().search(heap, roots);
        let roots = search.follow(heap).into_iter().map(Value::Foreign).collect();
        Self { has: search.is_found, roots, bytes: search.bytes, shared_bytes: search.shared_bytes }
    }

    #[inline(always)]
    pub fn has(&self, handle: Handle) -> bool {
        matches!(self.has.get(handle.0 as usize), Some(true))
    }

    pub fn note_change(&mut self, handle: Handle) {
        self.has[handle.0 as usize] = false;
        self.roots.push(handle.into());
    }

    /// Begins a search in which the settled objects count as found.
    pub fn search(&self, heap: &Heap, mut open: Vec<Value>) -> Marking {
        let mut is_found = self.has.clone();
        is_found.resize(heap.len(), false);
        open.extend(&self.roots);
        Marking { is_found, open, bytes: self.bytes, shared_bytes: self.shared_bytes }
    }
}

impl Marking {
    /// Follows every open value, and returns the host's objects that it finds.
    pub(super) fn follow(&mut self, heap: &Heap) -> Vec<u32> {
        let mut foreign = vec![];
        while let Some(value) = self.open.pop() {
            match value {
                Value::Foreign(own) => foreign.push(own),
                Value::Object(handle) if !self.has_found(handle) => {
                    let (object, bytes) = (&heap[handle], heap[handle].bytes());
                    self.is_found[handle.0 as usize] = true;
                    object.reach(&mut self.open);
                    self.bytes += bytes;
                    self.shared_bytes += if object.is_shared() { bytes } else { 0 };
                }
                _ => {}
            }
        }
        foreign
    }

    pub(super) fn has_found(&self, handle: Handle) -> bool {
        self.is_found[handle.0 as usize]
    }
}
