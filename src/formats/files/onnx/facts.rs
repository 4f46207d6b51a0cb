//! What is known of each value in a graph. Nothing is guessed.

use std::collections::BTreeMap;

use super::proto::TensorProto;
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
pub struct Facts<'m>(BTreeMap<&'m str, Fact<'m>>);

impl<'m> Facts<'m> {
    pub fn set(&mut self, name: &'m str, fact: Fact<'m>) {
        self.0.insert(name, fact);
    }

    pub fn signature(&self, name: &str) -> Option<Signature> {
        match self.0.get(name)? {
            Fact::Shape(signature) => Some(signature.clone()),
            Fact::Value(tensor) => Some(tensor.signature()),
            Fact::Stored(proto) => proto.signature().ok(),
        }
    }

    pub fn value(&self, name: &str) -> Option<Tensor> {
        match self.0.get(name)? {
            Fact::Shape(_) => None,
            Fact::Value(tensor) => Some(tensor.clone()),
            Fact::Stored(proto) => proto.read().ok(),
        }
    }

    pub fn small_value(&self, name: &str) -> Option<Tensor> {
        self.signature(name)
            .filter(|of| of.size() <= MAX_FOLDED_CELLS)
            .and_then(|_| self.value(name))
    }
}

pub fn scalars(tensor: &Tensor) -> Option<Vec<Scalar>> {
    let cells = tensor.cells().ok()?;
    Some((0..tensor.size()).map(|offset| cells.get(offset)).collect())
}

pub fn integers(tensor: &Tensor) -> Option<Vec<i64>> {
    scalars(tensor)?.into_iter().map(|cell| cell.to_integer()?.try_into().ok()).collect()
}
