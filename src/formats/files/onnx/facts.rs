//! What is known of each value in a graph. Nothing is guessed.

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};

use super::proto::{TensorProto, ValueInfo};
use super::recorded::Recorded;
use crate::error::Result;
use crate::tensor::{Scalar, Signature, Tensor};

/// Options are short, so nothing larger is ever folded.
pub const MAX_FOLDED_CELLS: usize = 4096;

#[derive(Clone)]
pub enum Fact<'m> {
    Shape(Signature),
    Value(Tensor),
    /// Weights, which are decoded only if they are needed.
    Stored(&'m TensorProto),
}

#[derive(Default)]
pub struct Facts<'m> {
    known: BTreeMap<&'m str, Fact<'m>>,
    /// What the model records of each value, which may be only its type and some sizes.
    recorded: BTreeMap<&'m str, &'m ValueInfo>,
    /// Weights are decoded once, however many nodes and names share them.
    decoded: RefCell<BTreeMap<*const TensorProto, Tensor>>,
}

impl<'m> Facts<'m> {
    pub fn set(&mut self, name: &'m str, fact: Fact<'m>) {
        self.known.insert(name, fact);
    }

    pub fn record(&mut self, info: &'m ValueInfo) {
        self.recorded.insert(&info.name, info);
        if let Some(signature) = info.signature() {
            self.set(&info.name, Fact::Shape(signature));
        }
    }

    pub fn recorded(&self, name: &str) -> Recorded {
        self.recorded.get(name).map_or_else(Recorded::default, |info| Recorded::of(info))
    }

    pub fn signature(&self, name: &str) -> Option<Signature> {
        match self.known.get(name)? {
            Fact::Shape(signature) => Some(signature.clone()),
            Fact::Value(tensor) => Some(tensor.signature()),
            Fact::Stored(proto) => proto.signature().ok(),
        }
    }

    /// A value's cells. None if the file does not hold them, and a refusal if it does but they
    /// cannot be read.
    pub fn value(&self, name: &str) -> Result<Option<Tensor>> {
        match self.known.get(name) {
            Some(Fact::Value(tensor)) => Ok(Some(tensor.clone())),
            Some(&Fact::Stored(proto)) if !proto.external => {
                match self.decoded.borrow_mut().entry(proto) {
                    Entry::Occupied(decoded) => Ok(Some(decoded.get().clone())),
                    Entry::Vacant(slot) => Ok(Some(slot.insert(proto.read()?).clone())),
                }
            }
            Some(Fact::Stored(_) | Fact::Shape(_)) | None => Ok(None),
        }
    }

    pub fn has_cells(&self, name: &str) -> bool {
        matches!(self.known.get(name), Some(Fact::Value(_) | Fact::Stored(_)))
    }

    pub fn fact(&self, name: &str) -> Option<Fact<'m>> {
        self.known.get(name).cloned()
    }

    pub fn small_value(&self, name: &str) -> Option<Tensor> {
        self.signature(name).filter(|of| of.size() <= MAX_FOLDED_CELLS)?;
        self.value(name).ok()?
    }
}

pub fn scalars(tensor: &Tensor) -> Option<Vec<Scalar>> {
    let cells = tensor.cells().ok()?;
    Some((0..tensor.size()).map(|offset| cells.get(offset)).collect())
}

pub fn integers(tensor: &Tensor) -> Option<Vec<i64>> {
    scalars(tensor)?.into_iter().map(|cell| cell.to_integer()?.try_into().ok()).collect()
}
