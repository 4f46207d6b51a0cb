//! Tests of the crate's public API. They run natively, and in browsers through wasm-pack.

mod cases;
mod dropout;
mod fast_paths;
mod gradients;
mod graphs;
mod kernels;
mod layouts;
mod mapping;
mod naive;
mod refusals;
mod support;
#[path = "../../src/testing.rs"]
mod testing;
