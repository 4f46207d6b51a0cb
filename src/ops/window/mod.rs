//! Operators whose window slides over the input: convolutions and pools.

mod avg_pool;
mod conv;
mod geometry;
mod max_pool;
mod order;
mod pads;
mod pooling;

use serde::Serialize;

pub use self::{
    avg_pool::AvgPool,
    conv::{Conv, ConvTranspose},
    max_pool::MaxPool,
    order::Channels,
    pads::Pads,
};
pub(crate) use self::{conv::ConvLayout, order::AxisOrder, pads::Padding, pooling::Pooling};

/// What the page needs in order to draw a step's window.
#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Sliding {
    pub axes: Vec<SlidingAxis>,
    /// Whether the window lies on the result, and stops once for each cell of the input.
    pub is_transposed: bool,
    /// The kernel's axis for each of `axes`, if there is a kernel.
    pub kernel_axes: Vec<usize>,
    /// What the other axes of the input and of the result are called, and then those of the kernel.
    pub axis_names: [Vec<(usize, &'static str)>; 2],
    /// What the pads count as, such as `0`. It is empty if they do not count.
    pub pad_text: &'static str,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct SlidingAxis {
    pub axis: usize,
    pub pads: [usize; 2],
    pub stride: usize,
    /// From the window's first cell to its last.
    pub span: usize,
    /// The size of the result's axis, worked out.
    pub sizing: String,
}

/// Where a window lies on one channel.
#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Footprint {
    /// The positions of its taps on each axis. Those in a pad lie outside the tensor.
    pub taps: Vec<Vec<i32>>,
    /// The kernel's weight on each tap in row-major order, unless there are too many to read.
    pub weights: Vec<String>,
    /// What this channel adds to the result, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sum: Option<String>,
}
