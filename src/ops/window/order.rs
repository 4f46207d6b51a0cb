//! Where a tensor keeps its batch, its channels and its spatial axes.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::kernels::{labelled, rearrange};
use crate::tensor::Tensor;

/// Which axes of a convolution's tensors hold channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Channels {
    /// Every axis is spatial, as on a blackboard.
    None,
    /// The input is N, C, … and the kernel O, C/groups, …, as in PyTorch.
    First,
    /// The input is N, …, C and the kernel …, C/groups, O, as in TensorFlow. A kernel of
    /// rank 2 on an input of H, W, C filters each colour apart.
    Last,
}

impl Channels {
    pub(crate) fn image_order(self, spatial: usize) -> AxisOrder {
        self.order(spatial, &[0], &[1])
    }

    pub(crate) fn kernel_order(self, spatial: usize) -> AxisOrder {
        self.order(spatial, &[], &[1, 0])
    }

    /// With channels last, `before` and `after` stand around the spatial axes.
    fn order(self, spatial: usize, before: &[usize], after: &[usize]) -> AxisOrder {
        let along = (2..2 + spatial).collect_vec();
        let roles = match self {
            Self::None => along,
            Self::First => (0..2 + spatial).collect(),
            Self::Last => [before, &along, after].concat(),
        };
        AxisOrder { roles, count: 2 + spatial }
    }
}

/// The standard order is that of [`Channels::First`]. A tensor may lack some of its axes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AxisOrder {
    /// Each axis's place in the standard order.
    pub roles: Vec<usize>,
    pub count: usize,
}

impl AxisOrder {
    /// The axis that has a place in the standard order.
    pub fn axis(&self, role: usize) -> Option<usize> {
        self.roles.iter().position(|&own| own == role)
    }

    /// Something for each axis, in the standard order. An axis that it lacks gets `absent`.
    pub fn standard<T: Clone>(&self, own: &[T], absent: T) -> Vec<T> {
        (0..self.count)
            .map(|role| self.axis(role).map_or(&absent, |axis| &own[axis]).clone())
            .collect()
    }

    /// The reverse of [`Self::standard`].
    pub fn own<T: Clone>(&self, standard: &[T]) -> Vec<T> {
        self.roles.iter().map(|&role| standard[role].clone()).collect()
    }

    pub fn standard_tensor(&self, tensor: &Tensor) -> Result<Tensor> {
        let all = (0..self.count).map(Some).collect_vec();
        rearrange(tensor, &labelled(&self.roles), &all, &self.standard(tensor.shape(), 1))
    }

    pub fn own_tensor(&self, tensor: &Tensor) -> Result<Tensor> {
        let all = (0..self.count).map(Some).collect_vec();
        rearrange(tensor, &all, &labelled(&self.roles), tensor.shape())
    }
}
