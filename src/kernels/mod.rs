//! The inner loops, and the only place for SIMD. Arguments are valid by the time they get here.

pub mod along;
mod axis_rule;
mod concat;
mod contract;
mod convert;
mod convolve;
mod dropout;
mod exp;
mod gather;
mod interpolate;
pub mod lanes;
pub mod one_hot;
pub mod pool;
mod product;
mod quad;
mod random;
mod scatter;
mod shifted;
pub mod softmax;
mod softmax_f32;
pub mod standardize;
mod strided;
mod sum;
mod take;
mod transpose;
mod window;

pub use self::{
    axis_rule::{AxisRule, Border, output_shape},
    concat::concat,
    contract::{contract, multiplications},
    convert::{bits_as, convert, from_bits},
    convolve::{Convolution, Part},
    dropout::{Bernoulli, multiply_broadcast},
    exp::exponentiate,
    gather::gather,
    interpolate::{Sample, interpolate, spread_samples},
    random::{Seeding, split_mix},
    scatter::{scatter_add, scatter_into},
    strided::{Axes, aligned, labelled, permute, rearrange, stretch, stride_of},
    take::{NOWHERE, add_picked, add_taken, pick, take},
    window::WindowAxis,
};
