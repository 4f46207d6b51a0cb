//! Tilescope's inner loops, over plain slices of float32 cells or 32-bit words.
//!
//! Cargo sets the optimisation level by crate. This one is always built for speed, so that the rest
//! can be built for size. For the same reason nothing public is generic: a generic function would be
//! compiled in its caller's crate. And every vector is written out, since a build for size that is
//! linked as a whole vectorises no loop by itself.

pub mod copy;
pub mod elementwise;
pub mod exp;
pub mod index;
pub mod interpolate;
pub mod pool;
pub mod product;
mod quad;
pub mod random;
pub mod scan;
pub mod softmax;
pub mod standardize;
pub mod sum;
pub mod transpose;
