//! Tensor operators with their gradients, and a model of where each cell lies on a Graphcore IPU.
//!
//! Call one operator as a method of [`Tensor`], or [`run`] a [`Scene`] to get the values,
//! gradients and tiles of a whole graph.
//!
//! ```
//! use tilescope::{Pad, PadMode, Scene, Step, Tensor, run};
//!
//! let x = Tensor::from_vec(&[3], vec![1.0_f32, 2.0, 3.0])?;
//! let result = run(&Scene::new(x).step(Step::Pad(Pad::new([[1, 1]]).mode(PadMode::Reflect))))?;
//!
//! assert_eq!(result.value(1)?.to_vec::<f32>()?, [2.0, 1.0, 2.0, 3.0, 2.0]);
//! assert_eq!(result.layout(1)?.to_vec::<u16>()?, [1, 0, 1, 2, 1]);
//! assert_eq!(result.gradient(0)?.unwrap().to_vec::<f32>()?, [1.0, 3.0, 1.0]);
//! # Ok::<(), tilescope::Error>(())
//! ```

// Much is reached only through the bindings, so only a build with all of them can tell what is used.
#![cfg_attr(
    not(all(target_family = "wasm", feature = "package", feature = "page", feature = "formats")),
    allow(dead_code, unused_imports)
)]

// Each module uses only those above it.
mod error;
mod limits;

mod tensor;

mod progress;

mod kernels;

mod tiles;

mod writing;

mod lowering;

mod ops;

mod mesh;

mod python;

mod frameworks;

mod script;

mod scene;

#[cfg(any(feature = "page", feature = "formats"))]
mod rounding;

#[cfg(feature = "page")]
mod strategy;

#[cfg(feature = "page")]
mod explain;

#[cfg(feature = "page")]
mod compare;

#[cfg(feature = "page")]
mod exercise;

#[cfg(feature = "page")]
mod code;

#[cfg(feature = "page")]
mod learning;

#[cfg(any(feature = "page", feature = "formats"))]
mod formats;

#[cfg(all(
    target_family = "wasm",
    any(feature = "package", feature = "page", feature = "formats")
))]
mod wasm;

#[cfg(test)]
mod testing;

#[cfg(fuzzing)]
#[doc(hidden)]
pub use crate::formats::files::exercise;

pub use crate::{
    error::{Error, ErrorKind},
    frameworks::Rules,
    lowering::Traffic,
    mesh::{Collective, Mesh},
    ops::{
        ArgReduce, AvgPool, Broadcast, Cast, Channels, Combining, Concat, Conv, ConvTranspose,
        Coordinates, Dropout, Einsum, Flip, Gather, Gelu, Index, LogSoftmax, MaxPool, Normalize,
        OneHot, Pad, PadMode, Pads, Reduce, Reshape, Resize, ResizeMode, Roll, Scan, Scatter,
        Slice, Softmax, Sort, Step, Subsample, TakeAlong, Transpose, Triangle,
    },
    scene::{CollectiveCall, Direction, ModuleCounts, Run, Scene, Trainer, run},
    tensor::{DType, Element, Scalar, Tensor},
    tiles::{Interval, LinearMapping, Placement, Target, linear_mapping},
};
