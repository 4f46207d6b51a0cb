//! What is noted of each iteration the first time that it runs. A replay adds nothing.

use std::rc::Rc;

use super::clock::Iteration;
use super::curves::Curves;
use super::remarks::Remarks;
use super::snapshots::Snapshots;
use crate::error::Result;
use crate::python::Machine;
use crate::script::runtime::Runtime;

pub struct Journal {
    /// How many iterations it has noted.
    pub count: usize,
    pub curves: Curves,
    pub snapshots: Snapshots,
    pub remarks: Remarks,
}

impl Journal {
    pub fn new(code: Rc<str>) -> Self {
        let (snapshots, remarks) = Default::default();
        Self { count: 0, curves: Curves::new(code), snapshots, remarks }
    }

    pub fn note(&mut self, m: &mut Machine, iteration: &Iteration) -> Result<()> {
        if iteration.number != self.count {
            return Ok(());
        }
        if Runtime::of(m).graph.conditions.has_values {
            self.curves.note(m, Some(iteration));
            self.snapshots.note(&mut Runtime::of(m).graph, iteration)?;
            self.remarks.note(m, iteration)?;
        }
        self.count += 1;
        Ok(())
    }
}
