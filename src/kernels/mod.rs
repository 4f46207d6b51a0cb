//! Loops over whole tensors, of every element type. The hottest are in the `simd` crate. Arguments are
//! valid by the time they get here.

pub mod along;
mod axis_rule;
mod concat;
mod contract;
mod convert;
mod convolve;
mod dropout;
mod gather;
mod interpolate;
pub mod lanes;
mod number;
pub mod one_hot;
pub mod pool;
mod scatter;
mod shifted;
pub mod softmax;
pub mod standardize;
mod strided;
mod take;
#[cfg(test)]
mod tests;
mod window;

pub use simd::{
    exp::exponentiate,
    interpolate::Sample,
    random::{Seeding, split_mix},
};

pub use self::{
    axis_rule::{AxisRule, Border, output_shape},
    concat::concat,
    contract::{contract, multiplications},
    convert::{bits_as, convert, from_bits},
    convolve::{Convolution, Part},
    dropout::{Bernoulli, multiply_broadcast},
    gather::gather,
    interpolate::{interpolate, spread_samples},
    scatter::{scatter_add, scatter_into},
    strided::{Axes, aligned, labelled, permute, rearrange, stretch, stride_of},
    take::{NOWHERE, add_picked, add_taken, indices_of, pick, take, take_in_rows},
    window::WindowAxis,
};
