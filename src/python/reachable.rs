//! Finds the host's things that a program can still reach, so that the host can forget the others.

use super::Machine;
use super::collection::Search;

impl Machine {
    /// It starts from all that the machine itself holds. The host feeds it with whatever values its
    /// own things keep alive.
    pub fn search(&self) -> Search {
        self.heap.search(self.roots())
    }

    /// Follows all that is open, and gives the host's things that it comes to.
    pub fn follow(&self, search: &mut Search) -> Vec<u32> {
        search.follow(&self.heap)
    }
}
