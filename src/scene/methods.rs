//! The first six operators as methods of [`Tensor`], under the default rules and target.

use crate::error::Result;
use crate::frameworks::{DEFAULT_OPSET, Rules, Setting};
use crate::ops::{Dropout, OneHot, Pad, Slice, Softmax, Step, Subsample};
use crate::tensor::Tensor;
use crate::tiles::Target;

impl Tensor {
    /// Extends or crops each axis.
    pub fn pad(&self, options: &Pad) -> Result<Self> {
        self.apply(&Step::Pad(options.clone()))
    }

    /// Takes a range of each sliced axis.
    pub fn slice(&self, options: &Slice) -> Result<Self> {
        self.apply(&Step::Slice(options.clone()))
    }

    /// Keeps every so many cells along each axis.
    pub fn subsample(&self, options: &Subsample) -> Result<Self> {
        self.apply(&Step::Subsample(options.clone()))
    }

    /// Encodes each cell, read as an index, along a new axis.
    pub fn one_hot(&self, options: &OneHot) -> Result<Self> {
        self.apply(&Step::OneHot(options.clone()))
    }

    /// Zeroes cells at random, and scales up the rest.
    pub fn dropout(&self, options: &Dropout) -> Result<Self> {
        self.apply(&Step::Dropout(options.clone()))
    }

    /// Turns each lane of one axis into probabilities.
    pub fn softmax(&self, options: &Softmax) -> Result<Self> {
        self.apply(&Step::Softmax(options.clone()))
    }

    pub(crate) fn apply(&self, step: &Step) -> Result<Self> {
        let (operands, target) = ([self.signature().into()], Target::default());
        let op = Rules::Default.resolve(step, Setting::new(&operands, DEFAULT_OPSET, &target))?;
        op.forward(std::slice::from_ref(self))
    }
}
