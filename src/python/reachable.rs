//! Finds the host's things that a program can still reach, so that the host can forget the others.

use super::Machine;
use super::collection::Marking;

impl Machine {
    /// Begins a search from all that the machine holds. The host adds the values that its own
    /// objects keep alive.
    pub fn search(&self) -> Marking {
        self.heap.search(self.roots())
    }

    /// Follows every open value, and returns the host's objects that it finds.
    pub fn follow(&self, search: &mut Marking) -> Vec<u32> {
        search.follow(&self.heap)
    }
}
